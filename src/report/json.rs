//! JSON, as one line.

use super::log_commands::defuse_hashes;

/// JSON may hold the controls from U+007F to U+009F as they are, but some terminals act on them.
/// A CI service acts on its log commands, so those are escaped too.
pub fn json_line(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)?;
    let mut line = String::with_capacity(json.len() + 1);
    for c in defuse_hashes(&json, r"\u0023").chars() {
        match c.is_control() {
            true => line += &format!("\\u{:04x}", c as u32),
            false => line.push(c),
        }
    }
    Ok(line + "\n")
}
