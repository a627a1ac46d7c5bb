//! `slip-*`: text that compiles, but is read otherwise than it was meant.
//!
//! Each rule has a file, with a function for each language that has the slip. A rule that cries wolf
//! gets switched off, so a warning needs evidence beyond the shape of the text: a name that the story
//! declares, or the values that a variable takes.

mod arithmetic;
mod arrow;
mod backslash;
mod braces;
mod branch;
mod bullet;
mod by_value;
mod choice_condition;
mod comment;
mod declaration;
mod glue;
mod hash;
mod indent;
mod ink;
mod keyword;
mod list;
mod menu;
mod precedence;
mod printed_condition;
mod quotes;
mod sequence;
mod speaker;
mod spelling;
mod spot;
#[cfg(test)]
mod tests;
mod tilde;
mod values;
mod visits;
mod yarn;

use rustc_hash::FxHashSet;

use self::ink::Ink;
use self::spot::Spot;
use self::values::Values;
use self::yarn::Yarn;
use super::{Finding, View};
use crate::project::settings::{Level, Rule};
use crate::project::story::{Story, Syntax};
use crate::source::{Edit, Fix, Severity};

const INK: &[fn(&Ink, &mut Slips)] = &[
    arithmetic::ink,
    arrow::ink,
    backslash::ink,
    braces::ink,
    branch::ink,
    bullet::ink,
    by_value::ink,
    choice_condition::ink,
    comment::ink,
    declaration::ink,
    glue::ink,
    hash::ink,
    indent::ink,
    keyword::ink,
    list::ink,
    menu::ink,
    precedence::ink,
    printed_condition::ink,
    quotes::ink,
    sequence::ink,
    spelling::ink,
    tilde::ink,
    visits::ink,
];

const YARN: &[fn(&Yarn, &mut Slips)] = &[
    arrow::yarn,
    braces::yarn,
    comment::yarn,
    declaration::yarn,
    hash::yarn,
    indent::yarn,
    keyword::yarn,
    menu::yarn,
    precedence::yarn,
    printed_condition::yarn,
    speaker::yarn,
    spelling::yarn,
];

/// Without a `view`, the rules that need a variable's values find nothing.
pub fn findings(story: &Story, view: Option<&View>) -> Vec<Finding> {
    let (values, mut slips) = (Values::new(story, view), Slips::default());
    match &story.syntax {
        Some(Syntax::Ink(script)) => {
            let ink = Ink::new(&story.sources, script, values);
            INK.iter().for_each(|rule| rule(&ink, &mut slips));
        }
        Some(Syntax::Yarn(script)) => {
            let yarn = Yarn::new(&story.sources, script, values);
            YARN.iter().for_each(|rule| rule(&yarn, &mut slips));
        }
        None => {}
    }
    // What the parser made of a line with an error says little.
    let errors = (story.diagnostics.iter()).filter(|said| said.severity == Severity::Error);
    let broken: FxHashSet<_> = errors
        .flat_map(|said| {
            let edits = said.fix.iter().flat_map(|fix| &fix.edits);
            edits.map(|edit| edit.line).chain(said.place)
        })
        .collect();
    let mut told = FxHashSet::default();
    slips.0.retain(|slip| {
        slip.place.is_some_and(|place| {
            !broken.contains(&place) && told.insert((slip.rule, place, place.span()))
        })
    });
    slips.0
}

#[derive(Default)]
struct Slips(Vec<Finding>);

/// A finding that may yet be given its cure.
struct Slip<'a>(&'a mut Finding);

impl Slips {
    /// The story surely doesn't do what was meant.
    fn warn(&mut self, rule: Rule, at: Spot, message: impl Into<String>) -> Slip<'_> {
        self.add(rule, Level::Warning, at, message)
    }

    fn add(&mut self, rule: Rule, level: Level, at: Spot, message: impl Into<String>) -> Slip<'_> {
        Slip((self.0).push_mut(Finding::new(rule, level, Some(at.place()), message)))
    }
}

impl Slip<'_> {
    /// See [`Fix::is_safe`].
    fn fix(self, is_safe: bool, edits: impl IntoIterator<Item = Edit>) {
        let edits: Vec<Edit> = edits.into_iter().collect();
        self.0.fix = (!edits.is_empty()).then_some(Fix { edits, is_safe });
    }
}

fn warning_if(is_sure: bool) -> Level {
    if is_sure { Level::Warning } else { Level::Note }
}
