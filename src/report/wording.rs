//! The text and tags of each source line, without its logic, whatever the language.

use std::collections::BTreeMap;

use crate::machine::Op;
use crate::project::story::Story;
use crate::source::Place;

#[derive(Default)]
pub struct Wording<'a> {
    pub section: &'a str,
    /// Every alternative, with a name in braces for each value that is printed.
    pub text: String,
    pub tags: Vec<String>,
}

impl Wording<'_> {
    pub fn words(&self) -> usize {
        let words = self.text.split_whitespace();
        words
            .filter(|word| word.chars().any(char::is_alphanumeric))
            .count()
    }
}

#[derive(Default)]
struct Draft<'a> {
    section: &'a str,
    /// Stretches of text with no branch in them.
    runs: Vec<String>,
    tags: Vec<String>,
}

pub fn of(story: &Story) -> BTreeMap<Place, Wording<'_>> {
    let Some(program) = &story.program else {
        return BTreeMap::new();
    };
    let mut drafts: BTreeMap<Place, Draft> = BTreeMap::new();
    let (mut is_in_tag, mut run_at) = (false, None);
    for (pc, op) in program.numbered_ops() {
        let Some(place) = program.place(pc) else {
            is_in_tag &= op != Op::EndTag;
            continue;
        };
        let draft = drafts.entry(place).or_default();
        draft.section = program
            .section_at(pc)
            .map_or(draft.section, |section| &section.name);
        let piece = match op {
            Op::Text(_) if pc > 0 && program.op(pc - 1) == Op::Command => continue,
            Op::Text(id) => program.texts[id as usize].to_string(),
            Op::Print => format!("{{{}}}", program.operand_name(pc).unwrap_or("…")),
            Op::BeginTag => {
                is_in_tag = true;
                draft.tags.push(String::new());
                continue;
            }
            _ => {
                is_in_tag &= op != Op::EndTag;
                let is_break = matches!(
                    op,
                    Op::Newline | Op::EndLabel | Op::EndString | Op::JumpIf(_)
                );
                run_at.take_if(|_| is_break || !op.goes_on());
                continue;
            }
        };
        let continues = run_at.replace(place) == Some(place);
        match (draft.tags.last_mut(), draft.runs.last_mut()) {
            (Some(tag), _) if is_in_tag => *tag += &piece,
            (_, Some(run)) if continues => *run += &piece,
            _ => draft.runs.push(piece),
        }
    }
    let finished = drafts.into_iter();
    let finished = finished.map(|(place, draft)| (place, draft.finish(story.sources.line(place))));
    finished.collect()
}

impl<'a> Draft<'a> {
    fn finish(self, source: &str) -> Wording<'a> {
        let mut runs = Vec::new();
        for run in self.runs.iter().map(|run| run.trim()) {
            // A choice's text may be compiled twice: to offer it, and to echo it.
            let repeats = runs.iter().filter(|&&known| known == run).count();
            if !run.is_empty() && repeats < source.matches(run).count().max(1) {
                runs.push(run);
            }
        }
        let mut text = String::new();
        for run in runs {
            if !text.is_empty() && !run.starts_with(['.', ',', '!', '?', ';', ':']) {
                text.push(' ');
            }
            text += run;
        }
        let mut tags: Vec<String> = Vec::new();
        for tag in self.tags.iter().map(|tag| tag.trim().to_owned()) {
            if !tags.contains(&tag) {
                tags.push(tag);
            }
        }
        Wording {
            section: self.section,
            text,
            tags,
        }
    }
}

impl super::Complete {
    pub(crate) fn in_words(self) -> &'static str {
        match (self.endings, self.softlocks) {
            (true, true) => "these are all the endings, and all the softlocks",
            (true, false) => "these are all the endings, but there may be more softlocks",
            (false, true) => "there may be more endings, but no more softlocks",
            (false, false) => "there may be more endings or softlocks",
        }
    }
}
