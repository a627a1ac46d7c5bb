//! Reading files as people save them.

use std::io::{self, Read};
use std::path::Path;
use std::{fmt, fs};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// The largest file that inkcheck reads. A story of a million words is under 10 MB.
pub(super) const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Debug)]
pub struct Decoded {
    /// Without a byte order mark. Line ends are as saved.
    pub text: String,
    /// The name of its encoding, if that isn't a form of Unicode.
    pub legacy_encoding: Option<&'static str>,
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

pub(super) fn read_from_disk(path: &Path) -> Result<Vec<u8>, ReadError> {
    let bytes = read_start_from_disk(path, MAX_FILE_BYTES + 1)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge);
    }
    Ok(bytes)
}

pub(super) fn read_start_from_disk(path: &Path, most: u64) -> Result<Vec<u8>, ReadError> {
    // Opening a pipe would block, so look before opening.
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(ReadError::Folder);
    }
    if !metadata.is_file() {
        return Err(ReadError::NotAFile);
    }
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Makes every line end a line feed. A second conversion to CRLF leaves CR CR LF.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

pub fn decode(bytes: &[u8]) -> Result<Decoded, ReadError> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // It is slow, and has nothing to learn from UTF-8.
    detector.feed(str::from_utf8(bytes).map_or(bytes, |_| &[]), true);
    // A Western hint settles the doubt that a few accents or curly quotes leave.
    let (text, encoding, _) = detector
        .guess(Some(b"uk"), Utf8Detection::Allow)
        .decode(bytes);
    if text.contains('\0') {
        return Err(ReadError::Binary);
    }
    Ok(Decoded {
        text: text.into_owned(),
        legacy_encoding: (encoding.output_encoding() != encoding_rs::UTF_8)
            .then(|| encoding.name()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_encoding_gives_the_same_text() {
        for (bytes, legacy) in [
            (&b"caf\xC3\xA9"[..], None),
            (b"\xEF\xBB\xBFcaf\xC3\xA9", None),
            (b"\xFF\xFEc\0a\0f\0\xE9\0", None),
            (b"\xFE\xFF\0c\0a\0f\0\xE9", None),
            (b"caf\xE9", Some("windows-1252")),
        ] {
            let decoded = decode(bytes).unwrap();
            assert_eq!((&*decoded.text, decoded.legacy_encoding), ("café", legacy));
        }
    }

    #[test]
    fn older_code_pages_are_read_as_they_were_written() {
        for (text, encoding) in [
            ("It’s late.", encoding_rs::WINDOWS_1252),
            ("“Go,” he said… £5 — naïve", encoding_rs::WINDOWS_1252),
            ("* [Été] Où ça ? Größe, señor", encoding_rs::WINDOWS_1252),
            (
                "Маяк погас, и корабли ждут у берега.",
                encoding_rs::WINDOWS_1251,
            ),
            (
                "灯台の明かりが消えて、船は港で待っている。",
                encoding_rs::SHIFT_JIS,
            ),
        ] {
            assert_eq!(decode(&encoding.encode(text).0).unwrap().text, text);
        }
    }

    #[test]
    fn binary_data_is_refused() {
        assert!(matches!(decode(b"\x7FELF\0\0"), Err(ReadError::Binary)));
    }
}
