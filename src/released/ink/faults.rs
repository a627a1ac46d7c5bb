//! What a new game of the new story is known to meet, so that no save is blamed for it.

use rustc_hash::FxHashSet;

use super::version::Version;
use crate::language::ink::lower::index::{Id, ROOT};
use crate::language::ink::save::{Failure, FailureKind, Player, Pointer};
use crate::machine::{Event, Pc};
use crate::released::NewGame;
use crate::source::Place;
use crate::verify::{Find, Status};

/// A line, or in a story without its source a whole section.
type Site = Result<Place, Id>;

#[derive(Default)]
pub struct Faults {
    seen: FxHashSet<(FailureKind, Site)>,
    /// Where a fault is seen or undecided, and where a temp may be read unset.
    possible: FxHashSet<Site>,
    unset: FxHashSet<Site>,
    /// The sections with an undecided fault.
    doubtful: FxHashSet<Id>,
    runs_away: Option<Status>,
}

fn site(version: &Version, at: Pointer) -> Site {
    version.code.place(at).ok_or(version.section(at.container))
}

/// Content runs out at the end of a container that nothing follows, whichever line was last.
fn key(version: &Version, failure: &Failure) -> (FailureKind, Site) {
    let index = &version.code.index;
    let outermost = || {
        index
            .lineage(failure.at.container)
            .find(|&id| index.entries[id].at.is_none())
    };
    match failure.kind {
        FailureKind::RanOut => (failure.kind, Err(outermost().unwrap_or(ROOT))),
        _ => (
            failure.kind,
            version.code.place(failure.at).ok_or(failure.at.container),
        ),
    }
}

impl Faults {
    pub fn of(new: &Version, known: &NewGame) -> Self {
        let (program, outcome) = (new.program, known.outcome);
        let section = |pc: Pc| {
            program
                .section_at(pc)
                .and_then(|it| new.code.container_at(&it.name))
                .unwrap_or(ROOT)
        };
        let mut faults = Self::default();
        for event in outcome.possible.iter().chain(outcome.seen.iter()) {
            let status = outcome.status(event);
            match event {
                Event::Unset(pc) => _ = faults.unset.insert(program.place(pc).ok_or(section(pc))),
                Event::Looped(_) => {
                    faults.runs_away = faults.runs_away.into_iter().chain([status]).min()
                }
                Event::Failed(pc) => {
                    faults.possible.insert(program.place(pc).ok_or(section(pc)));
                    faults
                        .doubtful
                        .extend((status == Status::Undecided).then(|| section(pc)));
                }
                _ => {}
            }
        }
        for (&pc, kind) in &outcome.faults {
            if kind.is_runaway() {
                faults.runs_away = Some(Status::Reached);
                continue;
            }
            let mut player = Player::new(&new.code);
            player.carried = &new.carried;
            let inputs = known.inputs_to(program, Find::Event(Event::Failed(pc)));
            match inputs
                .and_then(|inputs| player.play(inputs).ok())
                .and(player.failure)
            {
                Some(failure) => _ = faults.seen.insert(key(new, &failure)),
                None => _ = faults.doubtful.insert(section(pc)),
            }
        }
        faults
    }

    /// Whether a new game meets this failure.
    pub fn status(&self, new: &Version, failure: &Failure) -> Status {
        match failure.kind {
            FailureKind::Runaway => self.runs_away.unwrap_or(Status::Dead),
            _ if self.seen.contains(&key(new, failure)) => Status::Reached,
            _ if self.doubtful.contains(&new.section(failure.at.container)) => Status::Undecided,
            _ => Status::Dead,
        }
    }

    pub fn is_possible_at(&self, new: &Version, at: Pointer) -> bool {
        self.possible.contains(&site(new, at))
    }

    pub fn may_lack_temp(&self, new: &Version, at: Pointer) -> bool {
        self.unset.contains(&site(new, at))
    }
}
