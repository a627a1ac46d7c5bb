//! A story together with the outcome of searching it, as the rules read them.

use super::Repro;
use crate::machine::play::Session;
use crate::machine::{Event, MAX_TURN_STEPS, MarkId, Pc, Program, Section, SectionId};
use crate::project::story::Story;
use crate::source::{Place, SectionKind};
use crate::verify::{Cursor, Outcome, Status, to_inputs};

/// Thousands of paths that are each thousands of choices long would fill the memory.
const MAX_CHOICES_LISTED: usize = 300_000;

pub struct View<'a> {
    pub story: &'a Story,
    pub program: &'a Program,
    pub outcome: &'a Outcome,
    marks: Vec<Status>,
    sections: Vec<Status>,
}

impl<'a> View<'a> {
    pub fn new(story: &'a Story, program: &'a Program, outcome: &'a Outcome) -> Self {
        Self::with_statuses(story, program, outcome, [])
    }

    /// For some marks, what other stories of the run know stands in for this one's own outcome.
    pub fn with_statuses(
        story: &'a Story,
        program: &'a Program,
        outcome: &'a Outcome,
        given: impl IntoIterator<Item = (MarkId, Status)>,
    ) -> Self {
        let own = (0..program.marks.len() as MarkId).map(|id| outcome.status(Event::Reached(id)));
        let mut marks: Vec<Status> = own.collect();
        given
            .into_iter()
            .for_each(|(id, status)| marks[id as usize] = status);
        let mut sections = vec![Status::Dead; program.sections.len()];
        for (&status, mark) in marks.iter().zip(&program.marks) {
            let parent = mark
                .section
                .and_then(|section| program.sections[section as usize].parent);
            for section in mark.section.into_iter().chain(parent) {
                sections[section as usize] = sections[section as usize].min(status);
            }
        }
        Self {
            story,
            program,
            outcome,
            marks,
            sections,
        }
    }

    pub fn line_status(&self, line: MarkId) -> Status {
        self.marks[line as usize]
    }

    /// Every line in source order. Those of a story without a source map have no place.
    pub fn lines(&self) -> Vec<(Option<Place>, MarkId)> {
        let marks = (0..)
            .zip(&self.program.marks)
            .filter(|(_, mark)| mark.is_line);
        let mut lines: Vec<_> = marks.map(|(id, mark)| (mark.place, id)).collect();
        lines.sort_unstable();
        lines
    }

    /// A knot counts as reached if any of its stitches is.
    pub fn section_status(&self, section: SectionId) -> Status {
        self.sections[section as usize]
    }

    pub fn knots(&self) -> impl Iterator<Item = (SectionId, &'a Section)> {
        (0..)
            .zip(&self.program.sections)
            .filter(|(_, section)| section.kind == SectionKind::Knot)
    }

    /// The knot or function that holds a line.
    pub fn knot_of(&self, line: MarkId) -> Option<SectionId> {
        let section = self.program.marks[line as usize].section?;
        Some(self.program.knot_of(section))
    }

    /// How many of these paths, from the first on, one list in a report has room for.
    pub fn room_for(&self, paths: impl Iterator<Item = Cursor>) -> usize {
        // Each replay also sets up the story's variables, and an ending lists them.
        let overhead = self.program.variables().count() / 10;
        let mut listed = 0;
        let fits = |cursor: &Cursor| {
            let before = listed;
            listed += cursor.depth as usize + overhead;
            before < MAX_CHOICES_LISTED
        };
        paths.take_while(fits).count()
    }

    /// Replays a path on the unreduced machine. `None` if it doesn't play.
    pub fn replay(&self, cursor: Cursor) -> Option<(Repro, Session<'a>)> {
        self.replay_with(cursor, MAX_TURN_STEPS)
    }

    /// Gives up on the last turn after so many steps.
    pub fn replay_with(&self, cursor: Cursor, patience: u64) -> Option<(Repro, Session<'a>)> {
        let steps = self.outcome.trail.steps(cursor);
        let inputs = to_inputs(
            self.program,
            self.outcome.heap(self.program),
            &steps,
            patience,
        );
        let mut session = Session::new(self.program, 0);
        session.feed.patience = patience;
        session.feed(inputs.iter().cloned()).ok()?;
        let path = session
            .turns
            .iter()
            .filter_map(|turn| Some(turn.choices[turn.taken?].text.clone()))
            .collect();
        let taken = session.turns.iter().filter_map(|turn| turn.taken_at);
        let places = taken.map(|pc| self.program.place(pc)).collect();
        Some((
            Repro {
                inputs,
                path,
                places,
            },
            session,
        ))
    }

    /// Where an instruction is, for a sentence in a finding at `from`.
    pub fn locate(&self, pc: Pc, from: Option<Place>) -> String {
        match (self.program.place(pc), self.program.section_at(pc)) {
            (Some(place), _) if from.is_some_and(|from| from.file == place.file) => {
                format!("at line {}", place.line)
            }
            (Some(place), _) => format!("at {}", self.story.sources.describe(place)),
            (None, Some(section)) => format!("in `{}`", section.name),
            (None, None) => format!("at {}", self.story.language.top()),
        }
    }

    /// A message about an instruction, which says where it is if no place can.
    pub fn placed(&self, pc: Pc, message: &str) -> String {
        match self.program.place(pc) {
            Some(_) => message.to_owned(),
            None => format!("{message} ({})", self.locate(pc, None)),
        }
    }
}
