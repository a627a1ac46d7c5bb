//! Counters of which only a remainder is ever asked, as those of cycles are. That remainder stands for them.

use super::usage::Usage;
use crate::machine::{Binary, Value};
use crate::verify::analysis::Operation;
use crate::verify::analysis::automaton::*;
use crate::verify::tuning::*;

/// A period that says that the whole number matters.
const WHOLE: i64 = 0;

fn join(known: &mut i64, period: i64) {
    let multiples = (1..=MAX_FACTOR).filter(|_| *known != WHOLE && period != WHOLE);
    let least = { multiples }.find(|it| it % *known == 0 && it % period == 0);
    *known = least.unwrap_or(WHOLE);
}

impl Usage<'_> {
    pub(super) fn find_periods(&mut self) {
        let mut periods = vec![1; self.needs.len()];
        self.settle(&mut periods);
        // One that nothing asks about is kept whole, and so must be all that is stored in it.
        (periods.iter_mut().filter(|it| **it == 1)).for_each(|it| *it = WHOLE);
        self.settle(&mut periods);
        for (needs, period) in self.needs.iter_mut().zip(periods) {
            if period != WHOLE {
                (needs.period, needs.ceiling) = (Some(period), None);
                needs.range = Some((0, period - 1));
            }
        }
    }

    /// Whether its bits may hold only a remainder of its value.
    pub fn is_periodic(&self, id: ExprId) -> bool {
        match self.automaton.expr(id).form {
            Form::Read(location) => self.needs[location as usize].period.is_some(),
            Form::Apply(Operation::Binary(Binary::Add), left, right) => {
                self.is_periodic(left) || self.is_periodic(right)
            }
            _ => false,
        }
    }

    /// Passes what is asked of each expression back to the locations that it reads.
    fn settle(&self, periods: &mut [i64]) {
        let automaton = self.automaton;
        let is_natural = |id: ExprId| {
            let kind = self.kind(id);
            kind.is_whole() && kind.range().is_some_and(|range| range.0 >= 0)
        };
        loop {
            let (before, mut asked) = (periods.to_vec(), vec![1; automaton.exprs.len()]);
            let mut ask = |id: ExprId, period| join(&mut asked[id as usize], period);
            for action in &automaton.actions {
                match *action {
                    Action::Assume(condition, _) => ask(condition, WHOLE),
                    Action::Assign(ref pairs) => {
                        (pairs.iter()).for_each(|&(to, from)| ask(from, periods[to as usize]))
                    }
                    Action::Draw(_, result, draw) => {
                        (draw.operands().into_iter().chain([result])).for_each(|id| ask(id, WHOLE))
                    }
                    _ => {}
                }
            }
            for id in (0..automaton.exprs.len() as ExprId).rev() {
                let own = if is_natural(id) {
                    asked[id as usize]
                } else {
                    WHOLE
                };
                match automaton.expr(id).form {
                    Form::Known => {}
                    Form::Read(location) => join(&mut periods[location as usize], own),
                    Form::Apply(operation, left, right) => {
                        let wanted = match (operation, automaton.expr(right).value) {
                            (Operation::Binary(Binary::Add), _)
                                if is_natural(left) && is_natural(right) =>
                            {
                                [own, own]
                            }
                            (Operation::Binary(Binary::Remainder), Value::Int(divisor @ 2..)) => {
                                [divisor.into(), WHOLE]
                            }
                            _ => [WHOLE, WHOLE],
                        };
                        join(&mut asked[left as usize], wanted[0]);
                        join(&mut asked[right as usize], wanted[1]);
                    }
                }
            }
            if periods == before {
                return;
            }
        }
    }
}
