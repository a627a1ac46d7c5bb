//! Writes a state's calls and flows as bytes to hash.

use super::Step;
use crate::machine::{CallStack, Parked, Pc, Program};
use crate::verify::analysis::{Facts, Slice, has};

/// Buffers that hashing reuses.
#[derive(Default)]
pub struct Keys {
    pub(super) bytes: Vec<u8>,
    pub(super) live: Vec<u64>,
    /// The questions that the path being followed answers, whether they matter here or not.
    pub(super) scripted: Vec<Pc>,
}

impl Keys {
    pub fn script(&mut self, steps: &[Step]) {
        self.scripted.clear();
        self.scripted.extend(steps.iter().map(|step| step.at));
        self.scripted.sort_unstable();
        self.scripted.dedup();
    }

    #[inline]
    pub fn is_scripted(&self, pc: Pc) -> bool {
        self.scripted.binary_search(&pc).is_ok()
    }

    /// Starts a key, with nothing live.
    #[inline]
    pub fn begin(&mut self, slice: &Slice) {
        self.bytes.clear();
        self.live.clear();
        self.live.resize(slice.live(0).len(), 0);
    }

    #[inline(always)]
    pub fn write(&mut self, word: u64) {
        self.bytes.extend_from_slice(&word.to_le_bytes());
    }

    pub fn write_calls(&mut self, calls: &CallStack, slice: &Slice, program: &Program) {
        if let Some(buried) = &calls.buried {
            self.bytes.extend_from_slice(&buried.hash.to_le_bytes());
        }
        for (depth, frame) in (0..).zip(&calls.frames) {
            self.write(u64::from(frame.return_to) << 32 | 1 << 31 | frame.kind as u64);
            for &(temp, value) in &calls.temps[calls.temps_of(depth)] {
                let var = Facts::temp_var(program, temp);
                if has(&self.live, var) {
                    self.write(temp.into());
                    self.write(slice.class(var, value));
                }
            }
        }
    }

    /// Most flows have the calls of the one before, and then those are written once.
    pub fn write_flows(&mut self, flows: &[Parked], slice: &Slice, program: &Program) {
        self.write(flows.len() as u64);
        flows
            .iter()
            .for_each(|flow| self.bytes.extend_from_slice(&flow.pc.to_le_bytes()));
        let mut previous = 0..0;
        for (index, flow) in flows.iter().enumerate() {
            if index > 0 && std::rc::Rc::ptr_eq(&flow.calls, &flows[index - 1].calls) {
                continue;
            }
            let start = self.bytes.len();
            self.write_calls(&flow.calls, slice, program);
            if self.bytes[previous.clone()] == self.bytes[start..] {
                self.bytes.truncate(start);
            } else {
                previous = start..self.bytes.len();
                self.write(u64::MAX - index as u64);
            }
        }
    }
}
