//! `--inputs` in one form for every shell, since a report from Linux is often replayed on Windows.
//!
//! No way of escaping `"` suits both cmd and each version of PowerShell, so `'` stands for it.

use serde_json::Value;

/// What sh, cmd or PowerShell acts on between double quotes, or once those are taken off for a
/// batch file. PowerShell takes curly quotes for straight ones.
const SPECIAL: &str = "'$`!%^&|<>()“”„";

pub fn quote_inputs(inputs: &[Value]) -> String {
    let (json, mut quoted) = (Value::from(inputs).to_string(), String::new());
    let mut characters = json.chars().peekable();
    while let Some(next) = characters.next() {
        let escaped = characters.next_if(|c| next == '\\' && matches!(c, '"' | '\\'));
        match escaped.or(SPECIAL.contains(next).then_some(next)) {
            Some(c) => quoted += &format!("\\u{:04x}", u32::from(c)),
            None if next == '"' => quoted.push('\''),
            None => quoted.push(next),
        }
    }
    format!("\"{quoted}\"")
}

/// Takes JSON, or what a shell leaves of [`quote_inputs`].
pub fn unquote_inputs(text: &str) -> serde_json::Result<Vec<Value>> {
    match text.contains('"') {
        true => serde_json::from_str(text),
        false => serde_json::from_str(&text.replace('\'', "\"")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn quoted_inputs_come_back_the_same() {
        let name = "O'Hara \"&\" $5 \\n\n“é”\\";
        let inputs = [json!({ "set": { "$name": name } }), json!(0), json!("1")];
        let words = shlex::split(&quote_inputs(&inputs)).unwrap();
        assert_eq!(words.len(), 1);
        assert_eq!(unquote_inputs(&words[0]).unwrap(), inputs);
    }

    #[test]
    fn nothing_is_left_for_a_shell_to_act_on() {
        assert_eq!(
            quote_inputs(&[json!({ "external": "a&b %c% $d”" })]),
            r#""[{'external':'a\u0026b \u0025c\u0025 \u0024d\u201d'}]""#
        );
    }

    #[test]
    fn an_apostrophe_in_json_stays_one() {
        assert_eq!(unquote_inputs(r#"["Don't"]"#).unwrap(), [json!("Don't")]);
    }
}
