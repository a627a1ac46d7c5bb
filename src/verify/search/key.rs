//! The 128 bits by which a search knows a state: a hash of what can still matter in it.

use twox_hash::XxHash3_128;

use super::player::{Halt, Player};
use crate::machine::Piece;
use crate::verify::analysis::unite;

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
