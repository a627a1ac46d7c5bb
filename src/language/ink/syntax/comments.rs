//! Comments go before anything else is read, so `//` starts one even in a string or a tag.

use std::ops::Range;

pub struct Stripped {
    pub text: String,
    /// Where something was cut out of it, and how many bytes are missing from there on.
    cuts: Vec<(usize, usize)>,
    /// As bytes of the text as it was.
    pub comments: Vec<Range<usize>>,
}

impl Stripped {
    /// The same bytes in the text as it was.
    pub fn original(&self, bytes: Range<usize>) -> Range<usize> {
        let missing = |cuts: usize| self.cuts[..cuts].last().map_or(0, |cut| cut.1);
        let start = missing(self.cuts.partition_point(|cut| cut.0 <= bytes.start));
        let end = missing(self.cuts.partition_point(|cut| cut.0 < bytes.end));
        bytes.start + start..bytes.end + end
    }
}

impl From<String> for Stripped {
    fn from(text: String) -> Self {
        Self {
            text,
            cuts: Vec::new(),
            comments: Vec::new(),
        }
    }
}

/// Removes comments and turns CRLF into LF. Every line keeps its number.
pub fn strip(text: &str) -> Stripped {
    let (mut cuts, mut comments) = (Vec::new(), Vec::new());
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'/' | b'\r')) {
        kept.push_str(&rest[..at]);
        rest = &rest[at..];
        let start = text.len() - rest.len();
        if rest.starts_with("//") {
            rest = &rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..];
        } else if let Some((comment, after)) = block_comment(rest) {
            kept.extend(comment.matches('\n'));
            rest = after;
        } else {
            if !rest.starts_with("\r\n") {
                kept.push_str(&rest[..1]);
            }
            rest = &rest[1..];
        }
        let passed = start..text.len() - rest.len();
        comments.extend((passed.len() > 1).then_some(passed));
        cuts.push((kept.len(), text.len() - rest.len() - kept.len()));
    }
    Stripped {
        text: kept + rest,
        cuts,
        comments,
    }
}

/// What follows each `//` that starts a comment, with its line.
pub fn line_comments(text: &str) -> Vec<(u32, &str)> {
    let (mut comments, mut line, mut rest) = (Vec::new(), 1, text);
    while let Some(at) = rest.find(['/', '\n']) {
        rest = &rest[at..];
        if let Some(inside) = rest.strip_prefix("//") {
            let (comment, after) =
                inside.split_at(inside.find(['\n', '\r']).unwrap_or(inside.len()));
            comments.push((line, comment));
            rest = after;
        } else {
            let (passed, after) = block_comment(rest).unwrap_or(rest.split_at(1));
            line += passed.matches('\n').count() as u32;
            rest = after;
        }
    }
    comments
}

/// Where a `/*` stands that nothing closes.
pub fn unclosed_comment(text: &str) -> Option<usize> {
    let mut rest = text;
    loop {
        rest = &rest[rest.find('/')?..];
        if rest.starts_with("//") {
            rest = &rest[rest.find(['\n', '\r'])?..];
        } else if let Some((_, after)) = block_comment(rest) {
            if !rest[2..].contains("*/") {
                return Some(text.len() - rest.len());
            }
            rest = after;
        } else {
            rest = &rest[1..];
        }
    }
}

/// An unclosed comment runs to the end of the file. An empty one, `/**/`, is text to inklecate.
fn block_comment(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix("/*")?;
    let (comment, after) = inside.split_once("*/").unwrap_or((inside, ""));
    (!comment.is_empty()).then_some((comment, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_line_ends_stay() {
        assert_eq!(
            strip("a // b\r\nc /* d\r\ne */ f/g /**/").text,
            "a \nc \n f/g /**/"
        );
        assert_eq!(strip("a /* never\nclosed").text, "a \n");
    }
}
