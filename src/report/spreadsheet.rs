//! CSV with a row for each line, for voice and translation budgets.

use anyhow::Result;
use csv::{QuoteStyle, Terminator, WriterBuilder};
use rustc_hash::FxHashMap;

use super::human::plain;
use super::wording::{self, Wording};
use super::{Checked, LineStatus, Odds, Run};
use crate::source::Place;

/// Without it, Excel doesn't read the file as UTF-8.
const BYTE_ORDER_MARK: &str = "\u{FEFF}";

pub fn render(run: &Run) -> Result<String> {
    let mut sheet = WriterBuilder::new()
        .terminator(Terminator::CRLF)
        .quote_style(QuoteStyle::Necessary)
        .from_writer(Vec::from(BYTE_ORDER_MARK));
    let has_odds = run.stories.iter().any(|checked| odds(checked).is_some());
    let headings = ["file", "line", "knot", "status", "text", "tags", "words"];
    sheet.write_record(headings.into_iter().chain(has_odds.then_some("share")))?;
    let mut by_story = FxHashMap::default();
    let unknown = Wording::default();
    for (path, file) in run.covered_files() {
        let wordings = by_story
            .entry(&file.checked.report.story)
            .or_insert_with(|| wording::of(&file.checked.story));
        for (line, status) in file.lines {
            let place = Place::new(file.id, line);
            let wording = wordings.get(&place).unwrap_or(&unknown);
            let status = match status {
                LineStatus::Reached => "reached",
                LineStatus::Dead => "dead",
                LineStatus::Undecided => "undecided",
            };
            let tags: Vec<_> = wording.tags.iter().map(|tag| format!("#{tag}")).collect();
            let name = &file.checked.story.sources.file(file.id).name;
            let share = odds(file.checked).and_then(|odds| odds.of_line(name, line));
            let share = share.map(|share| share.to_string()).unwrap_or_default();
            let cells = [
                cell(&path),
                line.to_string(),
                cell(wording.section),
                status.into(),
                cell(&wording.text),
                cell(&tags.join(" ")),
                wording.words().to_string(),
            ];
            sheet.write_record(cells.into_iter().chain(has_odds.then_some(share)))?;
        }
    }
    Ok(String::from_utf8(sheet.into_inner()?)?)
}

fn odds(checked: &Checked) -> Option<&Odds> {
    checked.report.explore.as_ref()?.odds.as_ref()
}

/// An apostrophe keeps a cell from running as a formula. Where the list separator is `;`, a
/// spreadsheet starts a cell after each of those too.
fn cell(text: &str) -> String {
    let text = plain(text);
    let parts = text.split(';').map(|part| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        match start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            true => format!("'{part}"),
            false => part.to_owned(),
        }
    });
    parts.collect::<Vec<_>>().join(";")
}
