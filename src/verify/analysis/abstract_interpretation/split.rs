//! Keeps paths apart by the features that a proof focuses on.

use super::AbstractInterpreter;
use crate::machine::{Value, Variable};
use crate::verify::analysis::{Feature, Var};
use crate::verify::tuning::*;

// No value has these bits.
const UNTOLD: u64 = u64::MAX;
const BELOW: u64 = u64::MAX - 1;
const ABOVE: u64 = u64::MAX - 2;

impl AbstractInterpreter<'_> {
    /// Splits the path so that each feature has one value, and visits each piece with its cells.
    pub(super) fn for_each_cell(&mut self, visit: &mut dyn FnMut(&mut Self, &[u64])) {
        let features = self.focus.map(|focus| focus.split).unwrap_or_default();
        self.split_by(features, &mut Vec::with_capacity(features.len()), visit);
    }

    /// The cells that the globals among the features are in now.
    pub(super) fn global_cells(&self) -> Vec<u64> {
        let features = self
            .focus
            .map(|focus| focus.split)
            .unwrap_or_default()
            .iter();
        let cells = features
            .filter(|feature| (feature.var() as usize) < self.program.slots.len())
            .map(|feature| {
                let value = self.machine.slots.get(feature.var());
                match *feature {
                    Feature::Value(_, window) => self.cell(value, window),
                    Feature::Item(_, item) => self
                        .abstracts
                        .holds(value, item, &self.machine.heap)
                        .map(u64::from),
                }
            });
        cells.map(|cell| cell.unwrap_or(UNTOLD)).collect()
    }

    fn split_by(
        &mut self,
        features: &[Feature],
        cells: &mut Vec<u64>,
        visit: &mut dyn FnMut(&mut Self, &[u64]),
    ) {
        let Some(&feature) = features.get(cells.len()) else {
            return visit(self, cells);
        };
        self.work += 8;
        let variable = self.variable_if_live(feature.var());
        let value = variable.and_then(|variable| self.machine.read(variable));
        let (Some(variable), Some(value), Feature::Value(_, window)) = (variable, value, feature)
        else {
            let cell = match (feature, value) {
                (Feature::Item(_, item), Some(value)) => {
                    self.abstracts.holds(value, item, &self.machine.heap)
                }
                _ => None,
            };
            return self.split_on(cell.map_or(UNTOLD, u64::from), features, cells, visit);
        };
        if let Some(cell) = self.cell(value, window) {
            return self.split_on(cell, features, cells, visit);
        }
        let pieces = self
            .abstracts
            .split(value, window, MAX_PIECES, &mut self.machine.heap);
        let before = (pieces.len() > 1).then(|| self.save());
        for piece in pieces {
            if self.work() > self.max_work {
                return;
            }
            before.iter().for_each(|before| self.load(before));
            self.machine.write(variable, piece);
            self.split_on(
                self.cell(piece, window).unwrap_or(UNTOLD),
                features,
                cells,
                visit,
            );
        }
    }

    fn split_on(
        &mut self,
        cell: u64,
        features: &[Feature],
        cells: &mut Vec<u64>,
        visit: &mut dyn FnMut(&mut Self, &[u64]),
    ) {
        cells.push(cell);
        self.split_by(features, cells, visit);
        cells.pop();
    }

    /// Numbers outside the window share a cell on each side.
    fn cell(&self, value: Value, window: (i32, i32)) -> Option<u64> {
        let bounds = if value.is_abstract() {
            self.abstracts.get(value).bounds()
        } else {
            value.number().map(|n| (n, n))
        };
        match bounds {
            Some((_, high)) if high < window.0.into() => Some(BELOW),
            Some((low, _)) if low > window.1.into() => Some(ABOVE),
            _ => (!value.is_abstract()).then(|| value.bits()),
        }
    }

    /// Telling paths apart by a variable that nothing will read again would only cost.
    fn variable_if_live(&self, var: Var) -> Option<Variable> {
        let control = &self.machine.control;
        let slice = self.focus?.slice;
        if !slice
            .continuations(self.program, control)
            .any(|pc| slice.is_live(pc, var))
        {
            return None;
        }
        let Some(temp) = var.checked_sub(self.program.slots.len() as Var) else {
            return Some(Variable::Slot(var));
        };
        let calls = &control.calls;
        let holds_value = |&depth: &u32| {
            calls
                .find(depth, temp)
                .is_some_and(|at| !calls.temps[at].1.is_reference())
        };
        (0..=calls.depth())
            .rfind(holds_value)
            .map(|depth| Variable::Temp(temp, depth))
    }
}
