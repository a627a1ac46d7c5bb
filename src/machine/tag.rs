//! The tags that a program holds, each split into a key and a value.

use std::collections::BTreeMap;

use super::{MarkId, Op, Pc, Program};
use crate::source::Place;

#[derive(Clone, Debug)]
pub struct Tag {
    pub place: Option<Place>,
    /// The instruction after its end.
    pub end: Pc,
    /// `None` where `{…}` makes it.
    pub key: Option<String>,
    /// `:`, `=` or a space. A bare tag has none.
    pub separator: Option<char>,
    /// `None` where `{…}` makes it.
    pub value: Option<String>,
    /// The source line that it stands on. A choice's own tags have none, and run with it.
    pub line: Option<MarkId>,
}

/// By the instruction that begins each.
pub fn all(program: &Program) -> BTreeMap<Pc, Tag> {
    let starts = program.numbered_ops().filter(|&(_, op)| op == Op::BeginTag);
    starts.map(|(pc, _)| (pc, Tag::read(program, pc))).collect()
}

impl Tag {
    fn read(program: &Program, start: Pc) -> Self {
        let (mut text, mut is_computed, mut end) = (String::new(), false, start + 1);
        // Branches lie out of line and come back, so the end of the tag is straight ahead.
        for &op in &program.ops[end as usize..] {
            match op {
                // A tag in a branch is closed only where the branches meet.
                Op::Jump(_) if program.op(end + 1) == Op::RunOut => break,
                Op::Newline | Op::RunOut | Op::BeginTag | Op::EndLabel | Op::Fail(_) => break,
                Op::Text(id) if !is_computed => text += &program.texts[id as usize],
                Op::Show(_) | Op::EndTag => {}
                _ => is_computed = true,
            }
            end += 1;
            if op == Op::EndTag {
                break;
            }
        }
        let text = text.trim_start();
        let (key, rest) = text.split_at(
            text.find(|letter: char| letter.is_whitespace() || ":=".contains(letter))
                .unwrap_or(text.len()),
        );
        let (separator, value) = match rest.trim_start().strip_prefix([':', '=']) {
            Some(value) => (rest.trim_start().chars().next(), value.trim()),
            None => (
                (is_computed || !rest.trim().is_empty()).then_some(' '),
                rest.trim(),
            ),
        };
        Self {
            place: program.place(start),
            end,
            key: (!is_computed || !rest.is_empty()).then(|| key.to_owned()),
            separator,
            value: (!is_computed).then(|| value.to_owned()),
            line: match start.checked_sub(1).map(|pc| program.op(pc)) {
                Some(Op::Show(line)) => Some(line),
                _ => None,
            },
        }
    }

    /// Whether it can be the tag that is `written`: a key alone, or a key with its value.
    pub fn may_be(&self, written: &str) -> bool {
        let (key, value) = written.split_once([':', '=', ' ']).unwrap_or((written, ""));
        let value = value.trim_start_matches([':', '=', ' ']).trim_end();
        self.key.as_ref().is_none_or(|own| own == key)
            && (value.is_empty() || self.value.as_ref().is_none_or(|own| own == value))
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.key.as_deref() == Some(key)
    }
}
