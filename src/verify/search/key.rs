//! The 128 bits by which a search knows a state: a hash of what can still matter in it.

use twox_hash::XxHash3_128;

use super::Step;
use super::player::{Halt, Player};
use crate::machine::{CallStack, Parked, Pc, Piece, Program};
use crate::verify::analysis::{Facts, Slice, has, unite};

/// Buffers that hashing reuses.
#[derive(Default)]
pub struct Keys {
    bytes: Vec<u8>,
    live: Vec<u64>,
    /// The questions that the path being followed answers, whether they matter here or not.
    scripted: Vec<Pc>,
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
    fn begin(&mut self, slice: &Slice) {
        self.bytes.clear();
        self.live.clear();
        self.live.resize(slice.live(0).len(), 0);
    }

    #[inline(always)]
    fn write(&mut self, word: u64) {
        self.bytes.extend_from_slice(&word.to_le_bytes());
    }

    fn write_calls(&mut self, calls: &CallStack, slice: &Slice, program: &Program) {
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
    fn write_flows(&mut self, flows: &[Parked], slice: &Slice, program: &Program) {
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

impl Player<'_> {
    pub fn key(&mut self) -> u128 {
        let (program, slice, control) = (
            self.setting.program,
            self.setting.slice,
            &self.machine.control,
        );
        let keys = &mut self.keys;
        keys.begin(slice);
        match self.halt {
            halt if halt.is_between_runs() => {
                unite(&mut keys.live, slice.live(control.pc));
                keys.write(u64::MAX - u64::from(self.cursor.is_start()));
            }
            Halt::Choices => {
                for choice in self.machine.choices() {
                    unite(&mut keys.live, slice.live(program.offer_at(choice.pc).pc));
                    choice
                        .calls
                        .returns()
                        .for_each(|pc| unite(&mut keys.live, slice.live(pc)));
                }
                keys.write_flows(&control.offers, slice, program);
                control
                    .stack
                    .iter()
                    .for_each(|value| keys.write(value.bits()));
            }
            _ => return self.key_within_turn(),
        }
        self.hash_with_slots()
    }

    pub fn key_within_turn(&mut self) -> u128 {
        let (program, slice, control) = (
            self.setting.program,
            self.setting.slice,
            &self.machine.control,
        );
        let keys = &mut self.keys;
        keys.begin(slice);
        slice
            .continuations(program, control)
            .for_each(|pc| unite(&mut keys.live, slice.live(pc)));
        keys.write(
            u64::from(control.pc) | 1 << 63 | u64::from(control.progress.is_excused()) << 32,
        );
        keys.write(
            control
                .last_line
                .filter(|&line| slice.may_be_last(line))
                .map_or(u64::MAX, u64::from),
        );
        let last_text = control.last_text.filter(|&line| slice.may_be_last(line));
        keys.write(u64::from(last_text.unwrap_or(u32::MAX)) | u64::from(control.has_quit) << 32);
        keys.write_calls(&control.calls, slice, program);
        keys.write_flows(&control.threads, slice, program);
        keys.write_flows(&control.offers, slice, program);
        keys.write(control.stack.len() as u64 | (control.building.len() as u64) << 32);
        control
            .stack
            .iter()
            .for_each(|value| keys.write(value.bits()));
        for piece in &control.building {
            keys.write(match *piece {
                Piece::Value(value) => value.bits(),
                other => std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, other),
            });
        }
        if slice.tells_lines() {
            keys.write(control.progress.bits() << 1 | u64::from(control.in_label));
            control
                .settled
                .iter()
                .for_each(|&slot| keys.write(slot.into()));
        }
        self.hash_with_slots()
    }

    /// Only the live slots that aren't as they began are written, which is few of them.
    fn hash_with_slots(&mut self) -> u128 {
        let (program, slice, slots) = (
            self.setting.program,
            self.setting.slice,
            &self.machine.slots,
        );
        let keys = &mut self.keys;
        keys.write(u64::MAX);
        for (index, changed) in slots.changed().iter().enumerate().take(keys.live.len()) {
            let mut word = changed & keys.live[index];
            while word != 0 {
                let slot = index as u32 * 64 + word.trailing_zeros();
                word &= word - 1;
                let class = slice.class(slot, slots.get(slot));
                if class != slice.class(slot, program.slots[slot as usize].initial) {
                    keys.bytes.extend_from_slice(&slot.to_le_bytes());
                    keys.write(class);
                }
            }
        }
        self.finds.work += 30 + (keys.bytes.len() / 4 + keys.live.len()) as u64;
        XxHash3_128::oneshot(&keys.bytes)
    }
}
