//! Decides whether the saves of a released ink story survive in a new one.
//!
//! `matching` says what is the same in both, and `suspects` lists where loading would disagree.
//! With no suspect, and `simulation` showing that the logic is the same, the patch is safe.
//! Otherwise `search` loads real saves, and `trial` plays each beside the state that it should be.

mod edits;
mod faults;
mod flaws;
mod inert;
mod inquiry;
mod keys;
mod loose;
mod matching;
mod outset;
mod reads;
mod search;
mod simulation;
mod sites;
mod suspects;
mod trial;
mod tuning;
mod turns;
mod version;
mod versions;

use std::collections::BTreeSet;

use anyhow::Result;

use self::faults::Faults;
use self::inquiry::Inquiry;
use self::loose::Loose;
use self::matching::Matching;
use self::search::Search;
use self::suspects::Cause;
use self::version::Version;
use self::versions::Versions;
use super::{Doubt, NewGame, Survival};
use crate::language::ink::json;
use crate::language::ink::save::Pointer;
use crate::machine::{Event, Ground, Jump, MarkId};
use crate::monitor::Monitor;
use crate::project::story::Story;
use crate::verify::Find;

/// The share of the work, as a divisor, in which every save is tried.
const EXHAUSTIVE_SHARE: u64 = 3;

/// The same, for looking on after a finding.
const AFTERWARDS_SHARE: u64 = 12;

/// How many known paths are tried for each place where a suspect can show, and how many such places.
const PATHS_PER_SITE: usize = 3;
const MAX_SITES: usize = 12;

pub fn compare(
    old: &Story,
    new: &Story,
    known: &NewGame,
    monitor: &dyn Monitor,
) -> Result<Survival> {
    if let Some((a, b)) = old.tree.as_ref().zip(new.tree.as_ref())
        && json::write(a) == json::write(b)
    {
        return Ok(Survival::default());
    }
    let (mut old, new) = (Version::new(old)?, Version::new(new)?);
    let matching = Matching::of(&old, &new);
    let has_every_jump = add_renamed_jumps(&mut old, &new, &matching);
    let versions = Versions::new(&old, &new, matching);
    let suspects = suspects::suspects(&versions);
    let faults = Faults::of(&new, known);
    let mut loose = Loose::default();
    let mut tunings = simulation::simulate(&versions, &faults, &loose);
    if tunings.is_none() {
        loose = Loose::of(&versions);
        tunings = simulation::simulate(&versions, &faults, &loose);
    }
    let tunings = tunings.filter(|_| known.uses_proofs());
    let mut inquiry = Inquiry::new(&versions, &suspects, &faults, monitor);
    inquiry.is_simulated =
        tunings.as_ref().is_some_and(BTreeSet::is_empty) && loose.values.is_empty();
    inquiry.is_sampled = !has_every_jump;
    if let Some(guess) = versions.matching.guess {
        inquiry.doubt = Some(Doubt {
            reason: "it can't be told which of the choices here is the old one reworded".into(),
            place: new.code.place_of(guess),
        });
    }
    let budget = known.work();
    let mut search = Search::new(inquiry, budget);
    let is_proven = suspects.is_empty() && search.inquiry.is_simulated
        || search.try_every_save(budget / EXHAUSTIVE_SHARE) && !search.inquiry.is_sampled
        || suspects.is_empty()
            && search.inquiry.found.is_empty()
            && tunings.is_some_and(|it| tuning::brings_no_fault(&new, &it, &loose, known, monitor));
    if !is_proven {
        look_for_harm(&mut search, known, budget);
        let inquiry = &mut search.inquiry;
        let reason = match (suspects.first(), inquiry.is_sampled) {
            (Some(cause), _) => format!("{}; no save was found that this harms, but not all were tried", inquiry.edit(cause).change),
            (None, true) => "every save loads as it should, but the logic has changed, and not all that the game can do was tried for a crash".into(),
            (None, false) => "every save loads as it should, but the logic has changed, and there are too many to try them all for a crash".into(),
        };
        inquiry.doubt(suspects.first(), &reason);
    }
    Ok(Survival {
        broken: search.inquiry.found.into_values().collect(),
        doubt: search.inquiry.doubt,
    })
}

/// The game's side is today's, so where it names a knot that has been renamed, the released game
/// named the old one. Says whether each such jump could be carried back.
fn add_renamed_jumps(old: &mut Version, new: &Version, matching: &Matching) -> bool {
    let mut has_all = true;
    for jump in new.jumps.iter().filter(|it| it.ground != Ground::Guessed) {
        let name = &new.program.sections[jump.section as usize].name;
        let was = new
            .code
            .container_at(name)
            .and_then(|id| matching.older(id));
        let section = was.and_then(|id| old.program.find_section(&old.code.paths[id]));
        if let Some(section) =
            section.filter(|&it| old.jumps.iter().all(|known| known.section != it))
        {
            let is_plain = jump.trigger.is_none()
                && jump.arguments.is_empty()
                && jump.settings.is_empty()
                && old.program.sections[section as usize].can_be_entered();
            has_all &= is_plain;
            old.jumps.extend(is_plain.then(|| Jump {
                section,
                ..jump.clone()
            }));
        }
    }
    has_all
}

fn look_for_harm(search: &mut Search, known: &NewGame, budget: u64) {
    let (versions, suspects) = (search.inquiry.versions, search.inquiry.suspects);
    let mut tried = BTreeSet::new();
    for cause in suspects {
        for site in sites::sites(versions, cause).into_iter().take(MAX_SITES) {
            for mark in marks_near(versions.new, site, known) {
                let is_open = search.inquiry.harm_of(cause).is_none()
                    && search.inquiry.may_work_until(budget - budget / 4);
                if is_open && tried.insert(mark) {
                    let inputs =
                        known.inputs_to(versions.new.program, Find::Event(Event::Reached(mark)));
                    search.try_path(&inputs.unwrap_or_default());
                }
            }
        }
    }
    let is_settled = |inquiry: &mut Inquiry| {
        let is_convicted = |cause: &Cause| inquiry.harm_of(cause).is_some();
        let share = if suspects.iter().all(is_convicted) {
            1
        } else {
            4
        };
        !inquiry.found.is_empty()
            && inquiry.work
                > inquiry.last_found.max(budget / EXHAUSTIVE_SHARE)
                    + share * budget / AFTERWARDS_SHARE
    };
    while search.inquiry.may_work_until(budget) && !is_settled(&mut search.inquiry) {
        search.try_at_random();
    }
}

/// The reached lines that come soonest after an item.
fn marks_near(new: &Version, at: Pointer, known: &NewGame) -> Vec<MarkId> {
    let place = new.code.place(at);
    let section = new
        .program
        .find_section(&new.code.paths[new.section(at.container)]);
    let marks = (0..).zip(&new.program.marks).filter(|(id, mark)| {
        mark.is_line && mark.section == section && known.outcome.seen.contains(Event::Reached(*id))
    });
    let mut marks: Vec<_> = marks
        .map(|(id, mark)| (mark.place < place, mark.place, id))
        .collect();
    marks.sort_unstable();
    marks
        .into_iter()
        .take(PATHS_PER_SITE)
        .map(|it| it.2)
        .collect()
}
