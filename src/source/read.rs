//! Reading files as people save them.

use std::io::{self, Read};
use std::path::Path;
use std::{fmt, fs};

/// The largest file that inkcheck reads. A story of a million words is under 10 MB.
const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    /// Assumed for a file that isn't valid UTF-8.
    Windows1252,
}

#[derive(Debug)]
pub struct Decoded {
    /// Without a byte order mark. Line ends are as saved.
    pub text: String,
    pub encoding: Encoding,
}

/// Why a file can't be read. It displays as the end of a sentence that names the file.
#[derive(Debug)]
pub enum ReadError {
    Missing,
    Folder,
    NotAFile,
    TooLarge,
    Binary,
    Io(io::Error),
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => write!(f, "there is no such file"),
            Self::Folder => write!(f, "it is a folder, not a file"),
            Self::NotAFile => write!(f, "it is a pipe or a device, not a file"),
            Self::TooLarge => write!(f, "it is larger than {} MB", MAX_FILE_BYTES >> 20),
            Self::Binary => write!(f, "it holds binary data, not text"),
            Self::Io(error) => write!(f, "{error}"),
        }
    }
}

impl std::error::Error for ReadError {}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Io(error),
        }
    }
}

pub fn read_text(path: &Path) -> Result<Decoded, ReadError> {
    decode(&read_bytes(path)?)
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    // Opening a pipe would block, so look before opening.
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(ReadError::Folder);
    }
    if !metadata.is_file() {
        return Err(ReadError::NotAFile);
    }
    let mut bytes = Vec::new();
    fs::File::open(path)?
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge);
    }
    Ok(bytes)
}

/// Makes every line end a line feed. A second conversion to CRLF leaves CR CR LF.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

fn decode(bytes: &[u8]) -> Result<Decoded, ReadError> {
    let (codec, encoding) = match encoding_rs::Encoding::for_bom(bytes) {
        Some((codec, _)) if codec != encoding_rs::UTF_8 => (codec, Encoding::Utf16),
        None if std::str::from_utf8(bytes).is_err() => {
            (encoding_rs::WINDOWS_1252, Encoding::Windows1252)
        }
        _ => (encoding_rs::UTF_8, Encoding::Utf8),
    };
    let text = codec.decode_with_bom_removal(bytes).0.into_owned();
    if text.contains('\0') {
        return Err(ReadError::Binary);
    }
    Ok(Decoded { text, encoding })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_encoding_gives_the_same_text() {
        let saved: [(&[u8], Encoding); 5] = [
            (b"caf\xC3\xA9", Encoding::Utf8),
            (b"\xEF\xBB\xBFcaf\xC3\xA9", Encoding::Utf8),
            (b"\xFF\xFEc\0a\0f\0\xE9\0", Encoding::Utf16),
            (b"\xFE\xFF\0c\0a\0f\0\xE9", Encoding::Utf16),
            (b"caf\xE9", Encoding::Windows1252),
        ];
        for (bytes, encoding) in saved {
            let decoded = decode(bytes).unwrap();
            assert_eq!((&*decoded.text, decoded.encoding), ("café", encoding));
        }
    }

    #[test]
    fn binary_data_is_refused() {
        assert!(matches!(decode(b"\x7FELF\0\0"), Err(ReadError::Binary)));
    }
}
