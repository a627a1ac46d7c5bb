//! Counters that move both ways and are only compared with bounded numbers. They are followed within a
//! window round those and what is stored in them, or a set would take in one more of their values in
//! each sweep, without end.
//!
//! Each edge of the window stands for all beyond it, so a step inward from there may or may not come back.

use super::encode::{Encoded, Encoder};
use super::kind::hull;
use super::usage::Usage;
use super::words::Word;
use crate::machine::{Binary, Unary};
use crate::verify::analysis::Operation;
use crate::verify::analysis::automaton::*;
use crate::verify::tuning::*;

type Range = (i64, i64);

impl Usage<'_> {
    /// For a count that goes up or down by a bounded step: its location, its read, and how far it can move.
    fn as_move(&self, expr: ExprId) -> Option<(LocationId, ExprId, Range)> {
        let Form::Apply(Operation::Binary(op @ (Binary::Add | Binary::Subtract)), count, step) =
            self.automaton.expr(expr).form
        else {
            return None;
        };
        let Form::Read(location) = self.automaton.expr(count).form else {
            return None;
        };
        let (low, high) = self.bounds(step)?;
        let moves = if op == Binary::Add {
            (low, high)
        } else {
            (-high, -low)
        };
        // Any other sum may wrap.
        let is_count = self.counts[expr as usize] && self.counts[count as usize];
        is_count.then_some((location, count, hull(moves, (0, 0))))
    }

    fn bounds(&self, expr: ExprId) -> Option<Range> {
        let is_small = |(low, high): &Range| low.abs().max(high.abs()) <= MAX_WINDOW_BOUND as i64;
        let kind = self.kind(expr);
        kind.range()
            .filter(|range| kind.is_whole() && is_small(range))
    }

    /// A counter that starts or leaps out of its window could come back at once, and often it can't.
    fn take_in_stores(&self, windows: &mut [Option<Range>]) {
        let mut take_in = |id: LocationId, range: Range| {
            let window = &mut windows[id as usize];
            let is_near = range.0.abs().max(range.1.abs()) <= MAX_WINDOW_BOUND as i64;
            *window = window.filter(|_| is_near).map(|old| hull(old, range));
        };
        for (id, slot) in (0..).zip(&self.program.slots) {
            let initial = slot.initial.number().map_or(0, |it| it as i64);
            take_in(id, (initial, initial));
        }
        for action in &self.automaton.actions {
            let Action::Assign(pairs) = action else {
                continue;
            };
            for &(to, from) in pairs {
                let range = match self.as_move(from).filter(|it| it.0 == to) {
                    // The margin has room for a small step.
                    Some((_, _, (down, up))) => {
                        Some((down, up)).filter(|_| up.max(-down) >= WINDOW_MARGIN)
                    }
                    None => self.kind(from).range(),
                };
                take_in(to, range.unwrap_or((0, 0)));
            }
        }
    }

    pub(super) fn find_windows(&mut self) {
        let automaton = self.automaton;
        // Each use of an expression, with the numbers that it must be told from.
        let mut uses: Vec<(ExprId, Option<Range>)> = Vec::new();
        for (id, expr) in (0..).zip(&automaton.exprs) {
            let (operation, left, right) = match expr.form {
                Form::Apply(operation, left, right) => (operation, left, right),
                _ => {
                    uses.extend((!self.kind(id).is_whole()).then_some((id, None)));
                    continue;
                }
            };
            let met = |other| match operation {
                Operation::Unary(Unary::Truth | Unary::Not)
                | Operation::Binary(Binary::And | Binary::Or) => Some((0, 0)),
                Operation::Binary(op) if op.is_comparison() => self.bounds(other),
                _ => None,
            };
            uses.push((left, self.as_move(id).map_or(met(right), |_| Some((0, 0)))));
            // A move is no use of the count, but any use of the move is.
            uses.extend(self.as_move(left).map(|_| (left, None)));
            uses.push((right, met(left).filter(|_| self.as_move(right).is_none())));
        }
        for action in &automaton.actions {
            match *action {
                Action::Assign(ref pairs) => {
                    let is_own = |to, from| self.as_move(from).is_some_and(|it| it.0 == to);
                    let others = pairs.iter().filter(|&&(to, from)| !is_own(to, from));
                    uses.extend(others.map(|&(_, from)| (from, None)));
                }
                Action::Assume(condition, _) => uses.push((
                    condition,
                    self.as_move(condition).is_none().then_some((0, 0)),
                )),
                Action::Draw(_, result, draw) => uses.extend(
                    draw.operands()
                        .into_iter()
                        .chain([result])
                        .map(|it| (it, None)),
                ),
                _ => {}
            }
        }
        let mut windows = vec![Some((0, 0)); self.needs.len()];
        for (expr, met) in uses {
            let location = match automaton.expr(expr).form {
                Form::Read(location) => Some(location),
                _ => self.as_move(expr).map(|it| it.0),
            };
            if let Some(window) = location.map(|id| &mut windows[id as usize]) {
                *window = window.zip(met).map(|(old, met)| hull(old, met));
            }
        }
        self.take_in_stores(&mut windows);
        for (needs, window) in self.needs.iter_mut().zip(windows) {
            let is_plain = needs.ceiling.is_none() && needs.period.is_none();
            if let Some(((least, most), (low, high))) = window.zip(needs.range).filter(|_| is_plain)
            {
                let window = (
                    (least - WINDOW_MARGIN).max(low),
                    (most + WINDOW_MARGIN).min(high),
                );
                if window.0 < window.1 && high - low > 4 * (window.1 - window.0) {
                    (needs.window, needs.range) = (Some(window), Some(window));
                }
            }
        }
    }
}

impl Encoder<'_> {
    /// What is stored in a location with a window.
    pub(super) fn windowed(&mut self, to: LocationId, from: ExprId, (low, high): Range) -> Encoded {
        let sets = self.sets;
        let clamp =
            |word: &Word| sets.least(&sets.greatest(word, &sets.number(low)), &sets.number(high));
        let own = self.usage.as_move(from).filter(|it| it.0 == to);
        let (Some((_, count, moves)), Form::Apply(operation, _, step)) =
            (own, self.usage.automaton.expr(from).form)
        else {
            let value = self.encode(from);
            return self.inherit(self.number(clamp(&value.word)), &[&value]);
        };
        let (least, most) = self
            .usage
            .kind(count)
            .range()
            .unwrap_or((i64::MIN, i64::MAX));
        let exact = (low + i64::from(least < low), high - i64::from(most > high));
        let (count, step) = (self.encode(count), self.encode(step));
        let sum = match operation {
            Operation::Binary(Binary::Add) => sets.add(&count.word, &step.word),
            _ => sets.subtract(&count.word, &step.word),
        };
        let [at_least, at_most] =
            [moves.0, moves.1].map(|by| Some(clamp(&sets.add(&count.word, &sets.number(by)))));
        let stored = Encoded {
            vague: sets.not(&sets.within(&count.word, exact)),
            at_least,
            at_most,
            ..self.number(clamp(&sum))
        };
        self.inherit(stored, &[&count, &step])
    }
}
