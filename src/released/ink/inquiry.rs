//! What the searches for a harm share: the saves that they load, and what they have found.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::edits::edit_behind;
use super::faults::Faults;
use super::flaws::Comparison;
use super::keys::Keys;
use super::outset::{Outset, Trail, Trial};
use super::suspects::Cause;
use super::turns::{Played, Step};
use super::versions::Versions;
use crate::language::ink::save::{self, Chance, Failure, Player, State};
use crate::machine::play::Input;
use crate::monitor::Monitor;
use crate::released::{Broken, Doubt, Edit, Harm};
use crate::source::Place;

/// How many new menus in a row a new game passes, to make the choice that an old player made.
const MAX_NEW_MENUS: usize = 4;

/// A place where the released story can be saved.
#[derive(Clone)]
pub struct Save {
    pub state: State,
    /// A new game after the same choices.
    pub twin: Option<State>,
    pub inputs: Trail,
    pub spent: Vec<usize>,
}

pub struct Witness<'w> {
    pub outset: &'w Outset,
    pub then: Trail,
    pub failure: Option<&'w Failure>,
}

pub struct Inquiry<'a> {
    pub versions: &'a Versions<'a>,
    pub suspects: &'a BTreeSet<Cause>,
    pub faults: &'a Faults,
    /// A save that is loaded rightly is a state that can meet no fault of its own.
    pub is_simulated: bool,
    pub old_keys: Keys,
    pub new_keys: Keys,
    pub work: u64,
    /// Of some turn, not every outcome was tried.
    pub is_sampled: bool,
    pub doubt: Option<Doubt>,
    /// By edit, its worst harm.
    pub found: BTreeMap<(Option<Place>, String), Broken>,
    /// The work that had been done when that last changed.
    pub last_found: u64,
    monitor: &'a dyn Monitor,
    edits: FxHashMap<Cause, Rc<Edit>>,
    turns: Vec<(Trail, Vec<Input>)>,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        versions: &'a Versions<'a>,
        suspects: &'a BTreeSet<Cause>,
        faults: &'a Faults,
        monitor: &'a dyn Monitor,
    ) -> Self {
        Self {
            versions,
            suspects,
            faults,
            is_simulated: false,
            old_keys: Keys::of_old(versions),
            new_keys: Keys::of_new(versions),
            work: 0,
            is_sampled: false,
            doubt: None,
            found: BTreeMap::new(),
            last_found: 0,
            monitor,
            edits: FxHashMap::default(),
            turns: Vec::new(),
        }
    }

    pub fn may_work_until(&self, limit: u64) -> bool {
        self.work < limit && !self.monitor.should_stop()
    }

    pub fn note(&mut self, played: &Played) {
        self.work += played.work;
        self.is_sampled |= played.is_sampled;
    }

    pub fn extend(&mut self, trail: Trail, inputs: &[Input]) -> Trail {
        self.turns.push((trail, inputs.to_vec()));
        Some(self.turns.len() - 1)
    }

    pub fn inputs(&self, trail: Trail) -> Vec<Input> {
        let back: Vec<_> = std::iter::successors(trail, |&at| self.turns[at].0).collect();
        back.iter()
            .rev()
            .flat_map(|&at| self.turns[at].1.clone())
            .collect()
    }

    /// The save after a turn of the released story, unless that has failed.
    pub fn save_after(
        &mut self,
        from: Option<&Save>,
        played: Played,
        jump: Option<usize>,
    ) -> Option<Save> {
        self.note(&played);
        played.failure.is_none().then_some(())?;
        let step = self
            .versions
            .old
            .step(from.map(|it| &it.state), &played.inputs);
        let twin = match from {
            Some(from) => from
                .twin
                .clone()
                .and_then(|twin| self.follow(Some(twin), &step)),
            None => self.follow(None, &step),
        };
        Some(Save {
            twin,
            inputs: self.extend(from.and_then(|it| it.inputs), &played.inputs),
            spent: from
                .iter()
                .flat_map(|it| it.spent.clone())
                .chain(jump)
                .collect(),
            state: played.state,
        })
    }

    /// Takes a step of the released story in a new game.
    fn follow(&mut self, mut twin: Option<State>, step: &Step) -> Option<State> {
        let (new, matching) = (self.versions.new, &self.versions.matching);
        let body = step.choice.and_then(|it| matching.newer(it.0));
        for _ in 0..=MAX_NEW_MENUS {
            let wanted = new.inputs_for(twin.as_ref(), step, body);
            let is_new = |target: &str| {
                new.code
                    .container_at(target)
                    .is_some_and(|id| matching.older(id).is_none())
            };
            let detour = || {
                Some(vec![Input::Choice(
                    twin.as_ref()?.choices().position(|it| is_new(&it.target))?,
                )])
            };
            let played = new.play(
                twin.as_ref(),
                &wanted.clone().or_else(detour)?,
                Chance::First,
            )?;
            self.work += played.work;
            twin = Some(played.failure.is_none().then_some(played.state)?);
            if wanted.is_some() {
                return twin;
            }
        }
        None
    }

    /// Loads a save in the new story. Gives a trial for each way on from it that may come to harm.
    pub fn load(&mut self, save: &Save) -> Vec<Trial> {
        let (versions, old, new) = (self.versions, self.versions.old, self.versions.new);
        let json = save::write(&old.code, &save.state);
        let entries = ["visitCounts", "variablesState"]
            .map(|key| json[key].as_object().map_or(0, |it| it.len()));
        self.work += (300
            + 200 * save.state.flow.choices.len()
            + 8 * (entries[0] + entries[1])
            + old.kinds.len() / 8) as u64;
        let outset = |loaded: &State, choice, flaws| Outset {
            inputs: save.inputs,
            had: save.state.clone(),
            loaded: loaded.clone(),
            choice,
            flaws,
        };
        let Ok((mut loaded, _)) = save::read(&new.code, &json) else {
            let threads = save
                .state
                .flow
                .choices
                .iter()
                .map(|it| &it.thread)
                .chain([&save.state.flow.thread]);
            let lost = threads
                .filter_map(|it| it.previous)
                .find(|&at| new.code.locate(&old.code.path_of(at)).is_none());
            let knot = lost.map_or(0, |at| {
                old.code.index.entries[at.container]
                    .knot
                    .unwrap_or(at.container)
            });
            let outset = &outset(&save.state, None, Vec::new());
            self.convict(
                &Cause::Path(knot),
                Harm::NoLoad,
                &Witness {
                    outset,
                    then: None,
                    failure: None,
                },
            );
            return Vec::new();
        };
        // The runtime works out from the seed which branches a shuffle has left.
        let dealt = save
            .state
            .dealt
            .iter()
            .filter_map(|&(id, branch)| Some((versions.matching.newer(id)?, branch)));
        loaded.dealt = BTreeSet::from_iter(dealt).into_iter().collect();
        let comparison = Comparison {
            versions,
            suspects: self.suspects,
            had: &save.state,
            loaded: &loaded,
            twin: save.twin.as_ref(),
        };
        let common = comparison.common_flaws();
        let choices = save
            .state
            .flow
            .choices
            .iter()
            .enumerate()
            .filter(|it| !it.1.is_fallback);
        let mut outsets: Vec<_> = (0..)
            .zip(choices)
            .map(|(shown, (index, _))| {
                let step = old.step(Some(&save.state), &[Input::Choice(shown)]);
                let same = step
                    .choice
                    .and_then(|(body, before)| Some((versions.matching.newer(body)?, before)));
                let twin = save
                    .twin
                    .as_ref()
                    .zip(same)
                    .and_then(|(twin, same)| new.find_choice(twin, same));
                let own = comparison.choice_flaws(index, twin.map(|it| it.1));
                outset(&loaded, Some(index), [own, common.clone()].concat())
            })
            .collect();
        let game = &new.program.game;
        if !game.jumps.is_empty() || !game.calls.is_empty() {
            outsets.push(outset(&loaded, None, common));
        }
        let open = outsets
            .into_iter()
            .filter(|it| !it.flaws.is_empty() || !self.is_simulated);
        let trials = open.map(|outset| Trial {
            then: None,
            state: outset.loaded.clone(),
            right: (!outset.flaws.is_empty()).then(|| outset.mended(None)),
            blamed: None,
            // Which of its jumps the game has made is its own to remember.
            spent: Vec::from_iter(save.spent.iter().filter_map(|&spent| {
                let name = &old.program.sections[old.jumps[spent].section as usize].name;
                game.jumps.iter().position(|it| {
                    it.is_once && new.program.sections[it.section as usize].name == *name
                })
            })),
            has_begun: false,
            outset: Rc::new(outset),
        });
        trials.collect()
    }

    pub fn edit(&mut self, cause: &Cause) -> Rc<Edit> {
        let known = self.edits.entry(cause.clone());
        known
            .or_insert_with(|| Rc::new(edit_behind(self.versions, cause)))
            .clone()
    }

    /// The worst that the edit behind a cause is known to do.
    pub fn harm_of(&mut self, cause: &Cause) -> Option<Harm> {
        let edit = self.edit(cause);
        self.found
            .get(&(edit.place, edit.change.clone()))
            .map(|it| it.harm)
    }

    pub fn doubt(&mut self, cause: Option<&Cause>, reason: &str) {
        if self.doubt.is_none() {
            let place = cause.and_then(|cause| self.edit(cause).place);
            let reason = reason.to_owned();
            self.doubt = Some(Doubt { reason, place });
        }
    }

    /// Keeps a harm if it is the worst of its edit, and shows again in plain play from the top.
    pub fn convict(&mut self, cause: &Cause, harm: Harm, witness: &Witness) {
        if self.harm_of(cause).is_some_and(|known| known <= harm) {
            return;
        }
        let edit = self.edit(cause);
        match self.replay(&edit, harm, witness) {
            Some(broken) => {
                self.found.insert((edit.place, edit.change.clone()), broken);
                self.last_found = self.work;
            }
            None => self.doubt(
                Some(cause),
                "a save seemed to come to harm, but that didn't happen again when it was replayed",
            ),
        }
    }

    fn replay(&mut self, edit: &Edit, harm: Harm, witness: &Witness) -> Option<Broken> {
        let (old, new) = (self.versions.old, self.versions.new);
        let (inputs, then) = (
            self.inputs(witness.outset.inputs),
            self.inputs(witness.then),
        );
        let taken = |player: &Player| -> Vec<String> {
            let turns = player.turns.iter();
            turns
                .filter_map(|turn| Some(turn.choices.get(turn.taken?)?.text.clone()))
                .collect()
        };
        let mut before = Player::new(&old.code);
        before.carried = &old.carried;
        before.play(inputs.iter().cloned()).ok()?;
        let save = before.save().ok()?;
        let mut after = Player::load(&new.code, &save).ok();
        if let Some(after) = &mut after {
            after.carried = &new.carried;
            after.play(then.iter().cloned()).ok()?;
            self.work += after.work;
        }
        let failure = after.as_ref().and_then(|it| it.failure.as_ref());
        (after.is_none() == (harm == Harm::NoLoad)
            && (failure.is_some() || witness.failure.is_none()))
        .then_some(())?;
        Some(Broken {
            harm,
            edit: edit.clone(),
            path: taken(&before),
            then_path: after.as_ref().map(taken).unwrap_or_default(),
            failure: failure
                .filter(|_| harm == Harm::Crash)
                .map(|it| (it.message.clone(), new.code.place(it.at))),
            inputs,
            save,
            then,
        })
    }
}
