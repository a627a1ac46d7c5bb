//! What a name may look like.

/// ink takes whole Unicode blocks as letters, so a non-breaking space and `«` count too.
pub fn is_name_character(character: char) -> bool {
    match character {
        '\u{374}' | '\u{375}' | '\u{378}'..='\u{385}' => false,
        '\u{387}' | '\u{38B}' | '\u{38D}' | '\u{3A2}' | '\u{482}'..='\u{489}' => false,
        '\u{557}'..='\u{560}' | '\u{588}'..='\u{58E}' => false,
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => true,
        // Latin, Greek and Cyrillic
        '\u{80}'..='\u{24F}' | '\u{370}'..='\u{4FF}' => true,
        // Armenian, Hebrew and Arabic
        '\u{531}'..='\u{6FF}' => true,
        // Hiragana and katakana
        '\u{3041}'..='\u{3096}' | '\u{30A0}'..='\u{30FC}' => true,
        // Han and Hangul
        '\u{4E00}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' => true,
        _ => false,
    }
}

/// The name that a text starts with. It may start with digits, but can't be only digits.
pub fn leading_name(text: &str) -> Option<&str> {
    let end = text.find(|character| !is_name_character(character));
    let name = &text[..end.unwrap_or(text.len())];
    (!name.bytes().all(|byte| byte.is_ascii_digit())).then_some(name)
}

pub fn is_reserved(name: &str) -> bool {
    matches!(
        name,
        "true"
            | "false"
            | "not"
            | "return"
            | "else"
            | "temp"
            | "function"
            | "VAR"
            | "CONST"
            | "LIST"
    )
}
