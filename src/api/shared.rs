//! Files that several stories include. A line there is as alive as in the story that gets furthest,
//! and only that story reports it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::loaded::Searched;
use crate::machine::MarkId;
use crate::project::settings::{Level, Rule};
use crate::project::story::Story;
use crate::rules::{Finding, View};
use crate::source::{FileId, Place};
use crate::verify::Status;

/// A line, whichever story names it: the number of its file, and its own.
pub type Spot = (usize, u32);

/// Gives each file of a run one number.
pub struct FileNumbers {
    by_story: Vec<Vec<usize>>,
}

impl FileNumbers {
    pub fn of<'a>(stories: impl Iterator<Item = &'a Story>) -> Self {
        let mut numbers: FxHashMap<PathBuf, usize> = FxHashMap::default();
        let by_story = stories.map(|story| {
            let files = story.sources.identities().map(|path| {
                let next = numbers.len();
                *numbers.entry(path).or_insert(next)
            });
            files.collect()
        });
        Self {
            by_story: by_story.collect(),
        }
    }

    pub fn spot(&self, story: usize, place: Place) -> Spot {
        (self.by_story[story][place.file.0 as usize], place.line)
    }
}

/// What the other stories know about the lines and sections that one story didn't reach.
#[derive(Default)]
pub struct Elsewhere {
    pub marks: Vec<(MarkId, Status)>,
    /// Its files that another story includes.
    pub files: BTreeSet<FileId>,
}

impl Elsewhere {
    /// One for each story.
    pub fn of(stories: &[Searched], files: &FileNumbers) -> Vec<Self> {
        let unsearched: BTreeSet<usize> = (stories.iter().zip(&files.by_story))
            .filter(|(story, _)| story.search.is_none())
            .flat_map(|(_, files)| files.iter().copied())
            .collect();
        let claims: Vec<Vec<Claim>> = (stories.iter().enumerate())
            .map(|(index, story)| claims(story, index, files).unwrap_or_default())
            .collect();
        let mut best: FxHashMap<(Spot, bool), Rank> = FxHashMap::default();
        for claim in claims.iter().flatten() {
            let known = best.entry(claim.subject).or_insert(claim.rank);
            *known = claim.rank.min(*known);
        }
        let outranked = |claim: &Claim| {
            let best = best[&claim.subject];
            // A story that doesn't compile might show any line of its files.
            if best.own == Status::Dead && unsearched.contains(&claim.subject.0.0) {
                return Some((claim.mark, Status::Undecided));
            }
            (claim.rank.own != Status::Reached && best.story != claim.rank.story)
                .then_some((claim.mark, best.own))
        };
        let mut includers: FxHashMap<usize, usize> = FxHashMap::default();
        for &file in files.by_story.iter().flatten() {
            *includers.entry(file).or_default() += 1;
        }
        let each = claims
            .iter()
            .zip(&files.by_story)
            .map(|(claims, own)| Self {
                files: (0..)
                    .zip(own)
                    .filter(|(_, file)| includers[file] > 1)
                    .map(|(id, _)| FileId(id))
                    .collect(),
                marks: claims.iter().filter_map(outranked).collect(),
            });
        each.collect()
    }
}

struct Claim {
    mark: MarkId,
    /// Where it is, and whether it is a line or a heading.
    subject: (Spot, bool),
    rank: Rank,
}

/// The story that comes nearest to a dead line gives its most useful cause.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    own: Status,
    section: Option<Status>,
    knot: Option<Status>,
    story: usize,
}

fn claims(searched: &Searched, story: usize, files: &FileNumbers) -> Option<Vec<Claim>> {
    let program = searched.loaded.story.program.as_ref()?;
    let view = View::new(
        &searched.loaded.story,
        program,
        &searched.search.as_ref()?.outcome,
    );
    let claims = (0..).zip(&program.marks).filter_map(|(id, mark)| {
        Some(Claim {
            mark: id,
            subject: (files.spot(story, mark.place?), mark.is_line),
            rank: Rank {
                own: view.line_status(id),
                section: mark.section.map(|section| view.section_status(section)),
                knot: view.knot_of(id).map(|knot| view.section_status(knot)),
                story,
            },
        })
    });
    Some(claims.collect())
}

fn is_about_reach(finding: &Finding) -> bool {
    matches!(finding.rule, Rule::DeadContent | Rule::NotReached)
}

/// Remembers which story first reported each finding.
#[derive(Default)]
pub struct Reported(FxHashMap<(Rule, Level, Spot, String), usize>);

impl Reported {
    pub fn is_first(&mut self, finding: &Finding, story: usize, files: &FileNumbers) -> bool {
        let Some(place) = finding.place.filter(|_| !is_about_reach(finding)) else {
            return true;
        };
        // A fault's message quotes values, which differ from story to story.
        let subject = match finding.repro {
            Some(_) => &finding.subject,
            None => &finding.message,
        };
        let spot = files.spot(story, place);
        let key = (finding.rule, finding.level, spot, subject.clone());
        *self.0.entry(key).or_insert(story) == story
    }
}
