//! Decides one line or section, with the whole budget.

use anyhow::{Context, Result, bail};

use super::loaded::Loaded;
use super::saves::BEHIND_SAVE;
use super::watchdog::Watchdog;
use crate::machine::{Event, MarkId, Program};
use crate::monitor::Monitor;
use crate::project::story::Story;
use crate::report::{self, Explained};
use crate::rules::{Causes, View};
use crate::source::{FileId, Place, closest_name, did_you_mean};
use crate::verify::{Find, Outcome, Status};

impl Loaded {
    /// `target` is `FILE:LINE`, a line of the root file, the name of a section, or a piece of a line.
    pub fn why(mut self, target: &str, monitor: &dyn Monitor) -> Result<Explained> {
        self.story.meet_game(&self.settings)?;
        let watchdog = Watchdog::since(self.started, &self.settings, monitor);
        let (story, program) = (&self.story, self.program()?);
        let marks = find_target(story, program, target.trim())?;
        let events: Vec<Event> = marks.iter().map(|&mark| Event::Reached(mark)).collect();
        let status = |outcome: &Outcome| {
            events
                .iter()
                .map(|&event| outcome.status(event))
                .min()
                .unwrap_or(Status::Dead)
        };
        let mut outcome = self
            .explore(program, Some(events.clone()), &watchdog)?
            .outcome;
        if status(&outcome) == Status::Undecided && !watchdog.should_stop() {
            // Deciding the rest of the story can open a way that a search for one line misses.
            outcome = self.explore(program, None, &watchdog)?.outcome;
        }
        let view = View::new(story, program, &outcome);
        let paths = events
            .iter()
            .filter_map(|&event| outcome.paths.get(&Find::Event(event)));
        let replayed = paths
            .min()
            .and_then(|&cursor| Some((view.replay(cursor)?.0, cursor.is_guessed)));
        let reason = match (status(&outcome), &replayed) {
            (Status::Dead, _) if story.starts_at_save() => BEHIND_SAVE.into(),
            (Status::Dead, _) => Causes::new(&view).explain_mark(marks[0], None),
            (_, Some((repro, is_guessed))) => {
                let guess = if *is_guessed {
                    ", if the game does what the inputs guess"
                } else {
                    ""
                };
                match repro.path.len() {
                    0 => format!("it is shown without a choice{guess}"),
                    1 => format!("1 choice leads there{guess}"),
                    count => format!("{count} choices lead there{guess}"),
                }
            }
            _ => "no path was found and none was ruled out; a larger --max-states may decide it"
                .into(),
        };
        Ok(report::explained(
            status(&outcome),
            reason,
            replayed.map(|replayed| replayed.0).as_ref(),
        ))
    }
}

/// The marks of which any will do. The first stands for the target.
fn find_target(story: &Story, program: &Program, target: &str) -> Result<Vec<MarkId>> {
    let (file, line) = target.rsplit_once(':').unwrap_or(("", target));
    let section = match (program.find_section(target), line.parse::<u32>()) {
        (Some(section), _) => section,
        (None, Ok(line)) => {
            let place = Place::new(find_file(story, file)?, line);
            let heading = program
                .sections
                .iter()
                .position(|section| section.place == Some(place));
            match (
                program
                    .marks
                    .iter()
                    .position(|mark| mark.is_line && mark.place == Some(place)),
                heading,
            ) {
                (Some(mark), _) => return Ok(vec![mark as MarkId]),
                (None, Some(section)) => section as u32,
                (None, None) => bail!(no_text_at(story, program, place)),
            }
        }
        (None, Err(_)) => {
            if let Some(line) = find_text(story, program, target)? {
                return Ok(vec![line]);
            }
            let hint = closest_name(
                target,
                program.sections.iter().map(|section| &*section.name),
            );
            bail!(
                "`{target}` is neither FILE:LINE nor a {} of the story, and no line has that text{}",
                story.language.knot(),
                did_you_mean(hint)
            )
        }
    };
    let stitches = program
        .sections
        .iter()
        .filter(|other| other.parent == Some(section));
    Ok([&program.sections[section as usize]]
        .into_iter()
        .chain(stitches)
        .map(|section| section.mark)
        .collect())
}

/// The one line that holds a text. Letter case and the kind of quotes count only to tell several apart.
fn find_text(story: &Story, program: &Program, text: &str) -> Result<Option<MarkId>> {
    const MAX_LISTED: usize = 5;
    let plain = |text: &str| {
        text.to_lowercase()
            .replace(['‘', '’'], "'")
            .replace(['“', '”'], "\"")
    };
    let lines = (0..)
        .zip(&program.marks)
        .filter(|(_, mark)| mark.is_line && !text.is_empty());
    let mut found: Vec<(Place, MarkId)> = lines
        .filter_map(|(id, mark)| Some((mark.place?, id)))
        .collect();
    let wanted = plain(text);
    found.retain(|line| plain(story.sources.line(line.0)).contains(&wanted));
    let is_exact = |line: &(Place, MarkId)| story.sources.line(line.0).contains(text);
    if found.iter().any(is_exact) {
        found.retain(is_exact);
    }
    found.sort_unstable();
    if found.len() > 1 {
        let places: Vec<_> = found
            .iter()
            .take(MAX_LISTED)
            .map(|line| story.sources.describe(line.0))
            .collect();
        let more = if found.len() > MAX_LISTED {
            ", …"
        } else {
            ""
        };
        bail!(
            "{} lines have the text `{text}`; give more of it, or one of {}{more}",
            found.len(),
            places.join(", ")
        );
    }
    Ok(found.first().map(|line| line.1))
}

fn find_file(story: &Story, name: &str) -> Result<FileId> {
    let name = name.replace('\\', "/");
    let ends_with = |long: &str, short: &str| {
        long.strip_suffix(short)
            .is_some_and(|rest| rest.ends_with('/'))
    };
    let mut files = story.sources.iter();
    let similar = files.find(|(_, file)| {
        name.is_empty() || ends_with(&name, &file.name) || ends_with(&file.name, &name)
    });
    story
        .sources
        .find(&name)
        .or(similar.map(|(id, _)| id))
        .with_context(|| {
            let hint = closest_name(&name, story.sources.iter().map(|(_, file)| &*file.name));
            format!(
                "the story has no source file `{name}`{}",
                did_you_mean(hint)
            )
        })
}

fn no_text_at(story: &Story, program: &Program, place: Place) -> String {
    let lines = program
        .marks
        .iter()
        .filter(|mark| mark.is_line)
        .filter_map(|mark| mark.place);
    let nearest = lines
        .filter(|other| other.file == place.file)
        .min_by_key(|other| (other.line.abs_diff(place.line), other.line < place.line));
    let hint = nearest
        .map(|other| format!("; the nearest that does is line {}", other.line))
        .unwrap_or_default();
    format!(
        "{} has no text, tag or choice{hint}",
        story.sources.describe(place)
    )
}
