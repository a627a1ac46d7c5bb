//! `inkcheck STORY --fix`

use anyhow::Result;
use clap::Args;
use similar::TextDiff;

use super::output;
use crate::api::{Mended, Mending};
use crate::project::roots::Root;
use crate::project::settings::Flags;
use crate::report::human::plain;
use crate::source::Slashed;

#[derive(Args, Debug)]
pub struct FixFlags {
    /// Mend the slips that have only one cure, and then check
    #[arg(long, conflicts_with = "watch", help_heading = "Fixes")]
    pub fix: bool,
    /// With --fix, print what it would change as a diff, and change nothing
    #[arg(long, requires = "fix", help_heading = "Fixes")]
    dry_run: bool,
}

impl FixFlags {
    /// Whether to go on and check. A dry run does so only for a report that `is_asked_for`, and
    /// leaves standard output to that.
    pub fn run(&self, stories: &[Root], flags: &Flags, is_asked_for: bool) -> Result<bool> {
        let mending = Mending::of(stories, flags)?;
        let names: Vec<_> = mending.files().map(|file| file.path.slashed()).collect();
        let what = format!("{} slip(s) in {}", mending.fixes, plain(&names.join(", ")));
        if !self.dry_run {
            mending.save()?;
        } else if is_asked_for {
            mending.files().for_each(|file| output::remark(&diff(file)));
        } else {
            output::print(&mending.files().map(diff).collect::<String>())?;
        }
        output::remark(&match (mending.fixes, self.dry_run) {
            (0, _) => "note: there is nothing that --fix can safely mend".to_owned(),
            (_, true) => format!("--fix would mend {what}"),
            (_, false) => format!("mended {what}"),
        });
        Ok(!self.dry_run || is_asked_for)
    }
}

fn diff(file: &Mended) -> String {
    let name = path_clean::clean(&file.path).slashed();
    let lines = TextDiff::from_lines(&file.before.text, &file.after.text);
    let diff = lines.unified_diff().header(&name, &name).to_string();
    // Tabs and line ends stay, so that `patch` can read it.
    let keeps = ['\t', '\r', '\n'];
    let pieces = diff.split_inclusive(keeps).flat_map(|piece| {
        let text = piece.trim_end_matches(keeps);
        [plain(text), piece[text.len()..].to_owned()]
    });
    pieces.collect()
}
