//! Plays a loaded save beside the state that it should have given, and judges what each turn shows.

use super::flaws::{Flaw, temp_at};
use super::inquiry::{Inquiry, Witness};
use super::outset::{Outset, Trail, Trial};
use super::suspects::Cause;
use super::turns::Played;
use crate::language::ink::save::{Chance, Failure, State};
use crate::machine::play::Input;
use crate::released::Harm;
use crate::verify::Status;

/// With more flaws than this, the first is blamed for what no single one is found to do.
const MAX_FLAWS_TRIED: usize = 40;

fn look_alike(a: &Played, b: Option<&Played>) -> bool {
    let place = |it: &Played| it.failure.as_ref().map(|it| it.at);
    b.is_some_and(|b| place(a) == place(b) && a.shown == b.shown)
}

impl Inquiry<'_> {
    /// Gives the trial after this turn, if anything can still come of it.
    pub fn judge(&mut self, trial: &Trial, played: Played, jump: Option<usize>) -> Option<Trial> {
        let new = self.versions.new;
        self.note(&played);
        let then = self.extend(trial.then, &played.inputs);
        let right = trial
            .right
            .as_ref()
            .map(|state| new.play(Some(state), &played.inputs, Chance::First));
        right.iter().flatten().for_each(|right| self.note(right));
        let differs = right
            .as_ref()
            .is_some_and(|right| !look_alike(&played, right.as_ref()));
        let mut witness = Witness {
            outset: &trial.outset,
            then,
            failure: None,
        };
        let mut blamed = trial.blamed.clone();
        let is_fault_of_save = |failure: &Failure| match self.faults.status(new, failure) {
            Status::Undecided if !differs && blamed.is_none() => None,
            status => Some(status != Status::Reached),
        };
        let crashes = played
            .failure
            .as_ref()
            .map_or(Some(false), is_fault_of_save);
        if differs {
            let flaw = self.culprit(&trial.outset, then);
            if !flaw.is_sure && crashes != Some(true) {
                self.doubt(Some(&flaw.cause), "a saved value may be wrong, but no new game with the same choices was found to compare it with");
                return None;
            }
            if crashes != Some(true) {
                self.convict(&flaw.cause, flaw.harm(), &witness);
            }
            blamed = Some(flaw.cause);
        } else if let Some(at) = played
            .missing_temp
            .filter(|&at| blamed.is_none() && !self.faults.may_lack_temp(new, at))
            && right.iter().flatten().all(|it| it.missing_temp.is_some())
        {
            blamed = temp_at(new.code.link(at));
            blamed
                .iter()
                .for_each(|cause| self.convict(cause, Harm::WrongState, &witness));
        }
        if let Some(failure) = &played.failure {
            witness.failure = Some(failure);
            match (crashes, blamed) {
                (None, _) => self.doubt(
                    Some(&Cause::Unforeseen(failure.at)),
                    "a loaded save meets a fault, and it is undecided whether a new game can too",
                ),
                (Some(true), Some(cause)) => self.convict(&cause, Harm::Crash, &witness),
                (Some(true), None) if !self.failed_before(&witness) => {
                    self.convict(&Cause::Unforeseen(failure.at), Harm::Crash, &witness)
                }
                _ => {}
            }
            return None;
        }
        self.work += 2 * self.new_keys.work();
        let key = |state: &State| self.new_keys.key(state, true);
        let right = right
            .flatten()
            .map(|it| it.state)
            .filter(|it| blamed.is_none() && key(it) != key(&played.state));
        let is_open = match &blamed {
            Some(cause) => self.harm_of(cause) > Some(Harm::Crash),
            None => right.is_some() || !self.is_simulated,
        };
        is_open.then(|| Trial {
            outset: trial.outset.clone(),
            then,
            state: played.state,
            right,
            blamed,
            spent: trial.spent.iter().copied().chain(jump).collect(),
            has_begun: true,
        })
    }

    /// The flaw that is enough to make these inputs go wrong.
    fn culprit(&mut self, outset: &Outset, then: Trail) -> Flaw {
        let (new, inputs) = (self.versions.new, self.inputs(then));
        let mut play = |but| {
            let played = new.play(Some(&outset.mended(but)), &inputs, Chance::First);
            self.work += played.as_ref().map_or(0, |it| it.work);
            played
        };
        let right = (outset.flaws.len() > 1).then(|| play(None)).flatten();
        let mut tried = 0..outset.flaws.len().min(MAX_FLAWS_TRIED);
        let found = right
            .and_then(|right| tried.find(|&but| !look_alike(&right, play(Some(but)).as_ref())));
        outset.flaws[found.unwrap_or(0)].clone()
    }

    /// Whether the released story fails on these inputs too.
    fn failed_before(&mut self, witness: &Witness) -> bool {
        let (had, mut inputs) = (&witness.outset.had, self.inputs(witness.then));
        if let Some(index) = witness.outset.choice {
            inputs[0] = Input::Choice(
                had.flow.choices[..index]
                    .iter()
                    .filter(|it| !it.is_fallback)
                    .count(),
            );
        }
        let played = self.versions.old.play(Some(had), &inputs, Chance::First);
        played
            .inspect(|it| self.note(it))
            .is_some_and(|it| it.failure.is_some())
    }
}
