//! Why each dead line is dead: the place where what can happen ends, and what can't begins.

mod condition;
mod explain;
mod flood;
mod kind;
mod need;
mod origin;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use self::flood::Flood;
pub use self::kind::Cause;
use self::origin::Origins;
use super::View;
use crate::machine::{Event, MarkId, Op, Slot, Value};
use crate::verify::Status;
use crate::verify::analysis::{Blame, Term, Var};

pub struct Causes<'a> {
    view: &'a View<'a>,
    /// For each mark that is dead.
    by_mark: Vec<Option<Cause>>,
    /// For each instruction that can't run.
    by_pc: Vec<Option<Cause>>,
    origins: Origins,
    /// The conditions that fail only because what would satisfy them is dead, and why that is.
    deeper: FxHashMap<Cause, Cause>,
    blame: Option<RefCell<Blame<'a>>>,
}

impl<'a> Causes<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        let program = view.program;
        let blame = view
            .outcome
            .facts
            .as_ref()
            .map(|facts| Blame::new(program, facts));
        let Flood {
            causes: by_pc,
            deeper,
            ..
        } = Flood::run(view, blame.as_ref());
        let mut by_mark = vec![None; program.marks.len()];
        let mut assign = |mark: MarkId, cause: Option<Cause>| {
            let known: &mut Option<Cause> = &mut by_mark[mark as usize];
            if view.line_status(mark) == Status::Dead {
                *known = known
                    .iter()
                    .copied()
                    .chain(cause)
                    .min_by_key(|cause| matches!(cause, Cause::After(_)));
            }
        };
        // Offers come first: a choice's text is dead because of its own condition.
        for (pc, _) in program
            .numbered_ops()
            .filter(|(_, op)| matches!(op, Op::Offer(_)))
        {
            let own = match view.outcome.status(Event::Tested(pc, true)) {
                Status::Dead => Cause::Condition(pc, true),
                _ => Cause::NeverTaken(pc),
            };
            let cause = by_pc[pc as usize].unwrap_or(own);
            program
                .offer_at(pc)
                .lines
                .iter()
                .for_each(|&line| assign(line, Some(cause)));
        }
        for (pc, op) in program.numbered_ops() {
            if let Op::Show(mark) | Op::Reach(mark) = op {
                assign(mark, by_pc[pc as usize]);
            }
        }
        // Flow may only ever have entered a knot by one of its stitches.
        for stitch in program.sections.iter().rev() {
            let (Some(knot), Some(cause)) = (stitch.parent, by_mark[stitch.mark as usize]) else {
                continue;
            };
            let own = &mut by_mark[program.sections[knot as usize].mark as usize];
            let is_from_outside = !matches!(cause, Cause::Orphan(id) if id == knot || program.sections[id as usize].parent == Some(knot));
            if is_from_outside
                && view.section_status(knot) == Status::Dead
                && own.is_none_or(|own| own == Cause::Orphan(knot))
            {
                *own = Some(cause);
            }
        }
        Self {
            view,
            by_mark,
            by_pc,
            origins: Origins::default(),
            deeper,
            blame: blame.map(RefCell::new),
        }
    }

    /// What to mend first.
    pub fn root(&self, cause: Cause) -> Cause {
        self.deeper.get(&cause).copied().unwrap_or(cause)
    }

    pub fn of(&self, mark: MarkId) -> Option<Cause> {
        self.by_mark[mark as usize]
    }

    /// The variable that never takes the value that would bring this back to life.
    pub fn culprit(&self, cause: Cause) -> Option<Slot> {
        let Cause::Condition(pc, holds) = cause else {
            return None;
        };
        self.blame
            .as_ref()
            .filter(|_| !self.deeper.contains_key(&cause))?
            .borrow_mut()
            .culprit(pc, holds)
    }

    /// What a cause shares with those that test variables of the same names in the same way.
    pub fn likeness(&self, cause: Cause) -> Option<impl Hash + Eq + use<'a>> {
        let (Cause::Condition(pc, holds), Some(blame)) = (cause, &self.blame) else {
            return None;
        };
        let blame = blame.borrow();
        let names: Vec<_> = blame
            .variables(pc)
            .into_iter()
            .map(|var| self.name(var))
            .collect();
        let blank =
            &mut |leaf: &Term| matches!(leaf, Term::Read(_)).then_some(Term::Known(Value::Void));
        Some((blame.forms(pc).first()?.replace(blank)?, names, holds))
    }

    fn name(&self, var: Var) -> &'a str {
        let program = self.view.program;
        match program.slots.get(var as usize) {
            Some(slot) => &slot.name,
            None => &program.temp_names[var as usize - program.slots.len()],
        }
    }
}
