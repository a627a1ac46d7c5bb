//! The compiled form of an ink story, and its JSON.

mod export;
mod read;
pub mod start;
pub mod tree;
mod write;

pub use export::{in_web_export, is_web_export};
pub use read::read;
pub use write::write;

/// The format that ink 1.1 and 1.2 write.
const CURRENT_VERSION: i64 = 21;

/// The oldest format that the official runtime still plays.
const OLDEST_VERSION: i64 = 18;

/// How deep containers may nest in a story, whether it is read or compiled. Real games stay under
/// 100; this leaves room to drop a tree on a small stack.
pub const MAX_CONTAINER_DEPTH: usize = 2_000;

/// Whether the text is a compiled story, even one that can't be played.
pub fn is_compiled(text: &str) -> bool {
    #[derive(serde::Deserialize)]
    struct Marked {
        #[serde(rename = "inkVersion")]
        _version: serde::de::IgnoredAny,
    }
    text.trim_start().starts_with('{') && serde_json::from_str::<Marked>(text).is_ok()
}

/// Runs one level of a recursive walk, on a fresh stack if this one is running low.
pub(crate) fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, level)
}

#[cfg(test)]
mod tests {
    use super::tree::{Item, Role};
    use super::*;

    fn story(root: &str) -> String {
        format!(r#"{{"inkVersion":21,"root":{root},"listDefs":{{}}}}"#)
    }

    fn refusal(text: &str) -> String {
        read(text).unwrap_err().to_string()
    }

    #[test]
    fn every_kind_of_item_survives_a_round_trip() {
        let text = concat!(
            r#"{"inkVersion":21,"root":[["^a \"b\"\t\\","\n","<>","ev",1,-2.0,1E-05,1.5E+20,true,"#,
            r#""void","L^",{"list":{"keys.brass":1}},{"list":{},"origins":["keys"]},{"^->":"z"},"#,
            r#"{"^var":"x","ci":-1},{"VAR?":"x"},{"CNT?":".^"},{"f()":"z"},{"x()":"roll","exArgs":2},"#,
            r##""/ev",{"VAR=":"x","re":true},{"temp=":"y"},{"->":"y","var":true,"c":true},{"#":"old"},"##,
            r##"{"->t->":"z"},{"*":".^.c-0","flg":22},{"#f":5,"#n":"g-0"}],"done","##,
            r##"{"z":["end",null],"a":["end",{"#f":3}]}],"listDefs":{"keys":{"iron":2,"brass":1}}}"##,
        );
        assert_eq!(write(&read(text).unwrap()), text);
    }

    #[test]
    fn only_text_outside_logic_is_prose() {
        let story = read(&story(r#"["^a","^ ","ev","str","^b","/str","/ev",null]"#)).unwrap();
        let content = story.root.content.iter();
        let prose: Vec<_> = content.filter(|node| node.role == Role::Prose).collect();
        assert_eq!(prose.len(), 1);
        assert_eq!(prose[0].item, Item::Text("a".into()));
    }

    #[test]
    fn other_files_are_refused_with_a_reason() {
        assert!(refusal(r#"{"inkVersion":22,"root":[null]}"#).contains("newer"));
        assert!(refusal(r#"{"inkVersion":17,"root":[null]}"#).contains("too old"));
        assert!(refusal(r#"{"inkVersion":21,"root":["^a"#).contains("cut short"));
        assert!(refusal(r#"{"name":"left-pad"}"#).contains("not a compiled ink story"));
        assert!(refusal("Once upon a time").contains("not valid JSON"));
        assert!(refusal(&story(r#"["jump",null]"#)).contains("jump"));
        assert!(refusal(&story("[4294967296,null]")).contains("4294967296"));
    }

    #[test]
    fn nesting_is_read_up_to_the_limit() {
        let nested =
            |depth| story(&("[".repeat(depth) + "null" + &"],null".repeat(depth - 1) + "]"));
        let deepest = nested(MAX_CONTAINER_DEPTH);
        assert_eq!(write(&read(&deepest).unwrap()), deepest);
        assert!(refusal(&nested(MAX_CONTAINER_DEPTH + 1)).contains("nested"));
        assert!(refusal(&nested(100_000)).contains("nested"));
    }
}
