//! The sentence that a report ends with: what was found. Only a clean, complete check gets a tick.

use super::human::{Tone, thousands};
use super::{Checked, Level, Run, StopReason, Verdict};

pub struct Conclusion {
    pub tone: Tone,
    pub text: String,
}

impl std::fmt::Display for Conclusion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.tone.sign(), self.text)
    }
}

impl Checked {
    /// The conclusion and the search, on one line.
    pub fn summary(&self) -> String {
        let found = self.conclusion().text;
        let saves = self
            .report
            .saves
            .iter()
            .map(|it| format!("; {}", it.summary()));
        let found = found + &saves.collect::<String>();
        match &self.report.explore {
            Some(explore) => format!("{found}; {}", explore.summary()),
            None => found,
        }
    }

    pub fn conclusion(&self) -> Conclusion {
        let report = &self.report;
        let new = report.baseline.as_ref().map_or("", |_| "new ");
        let counts = [Level::Error, Level::Warning].map(|level| {
            let findings = report.counted_findings();
            (
                level,
                findings.filter(|found| found.severity == level).count(),
            )
        });
        let found: Vec<String> = (counts.iter().filter(|(_, count)| *count > 0))
            .map(|(level, count)| format!("{} {new}{}(s)", thousands(*count as u64), level.name()))
            .collect();
        let mut text = match found.is_empty() {
            true => format!("found no {new}errors or warnings"),
            false => format!("found {}", found.join(" and ")),
        };
        let doubt = match &report.explore {
            None if report.error.is_some() => {
                text = "could not be checked".into();
                ""
            }
            None => "; the story doesn't compile",
            Some(explore) if explore.stopped_by == Some(StopReason::Interrupted) => {
                " before the search was interrupted"
            }
            Some(explore) if explore.verdict == Verdict::Partial => " in a partial search",
            Some(_) if report.doubts_saves() => ", but whether old saves survive is undecided",
            Some(_) if report.reported_elsewhere > 0 => ", apart from those in shared files",
            Some(_) => "",
        };
        text += doubt;
        if self.lacks_proof() {
            text += "; with --require-proof, that fails";
        } else if self.fails() && report.compile.success && counts[0].1 == 0 {
            text += "; with --strict, that fails";
        }
        let tone = match self.fails() {
            true => Tone::Bad,
            false if found.is_empty() && doubt.is_empty() => Tone::Good,
            false => Tone::Warning,
        };
        Conclusion { tone, text }
    }
}

impl Run<'_> {
    /// Absent where the only story's own says it all.
    pub fn conclusion(&self) -> Option<Conclusion> {
        let count = self.stories.len();
        let with = |tone: Tone| {
            let stories = self.stories.iter();
            stories
                .filter(|story| story.conclusion().tone == tone)
                .count()
        };
        let (failed, doubtful) = (with(Tone::Bad), with(Tone::Warning));
        let (tone, text) = match self.unchecked {
            Some(0) | None if count == 1 => return None,
            Some(unchecked) => (
                if failed > 0 { Tone::Bad } else { Tone::Warning },
                format!(
                    "interrupted: {unchecked} of {} stories were not begun, and {failed} of the others fail so far",
                    count + unchecked
                ),
            ),
            None if failed > 0 => (Tone::Bad, format!("{failed} of {count} stories fail")),
            None if doubtful > 0 => (
                Tone::Warning,
                format!(
                    "no errors in {count} stories, but {doubtful} with warnings or a partial search"
                ),
            ),
            None => (Tone::Good, format!("all {count} stories pass")),
        };
        Some(Conclusion { tone, text })
    }
}
