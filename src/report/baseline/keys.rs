//! Gives each source line a key that stays when the line moves.

use std::collections::BTreeMap;

use twox_hash::XxHash3_64;

use crate::project::story::Story;
use crate::source::Place;

/// By file, a key for each line with a space after it. That of a blank line is empty.
pub fn line_keys(story: &Story) -> BTreeMap<String, String> {
    let sections = story.outline.sections.iter();
    let headings: BTreeMap<Place, &str> = sections
        .filter_map(|section| Some((section.place?, &*section.name)))
        .collect();
    let files = story
        .sources
        .iter()
        .filter(|(_, file)| !file.text.is_empty());
    let files = files.map(|(id, file)| {
        let mut section = "";
        let keys = file.lines().map(|(line, text)| {
            section = headings.get(&Place::new(id, line)).unwrap_or(&section);
            let hash = XxHash3_64::oneshot(format!("{section}\n{}", text.trim()).as_bytes());
            match text.trim() {
                "" => " ".into(),
                _ => format!("{:08x} ", hash as u32),
            }
        });
        (file.name.clone(), keys.collect())
    });
    files.collect()
}
