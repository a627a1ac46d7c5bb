//! A read-through: plays once from the start, always taking the first of the options that it has
//! taken least.
//!
//! Writers tend to put content in the order in which it can be played, so this passes long chains of
//! conditions that random play breaks. It plays only real states, and proves nothing.

use rustc_hash::FxHashMap;

use super::Step;
use super::player::Player;

/// A move that shows something new is free, so one walk can take in a story of any size.
pub fn read_through(player: &mut Player) {
    let mut taken: FxHashMap<Step, u32> = FxHashMap::default();
    let (mut options, mut draws) = (Vec::new(), 0);
    while !player.is_spent() && !player.is_at_max_depth() {
        let before = player.work();
        player.options(&mut options);
        player.finds.work += 30 + 6 * options.len() as u64;
        let Some(&step) = options.iter().min_by_key(|step| taken.get(step)) else {
            return;
        };
        *taken.entry(step).or_default() += 1;
        player.take(step);
        player.finds.states += 1;
        if !player.watch_draws(&mut draws) {
            return;
        }
        if player.is_novel {
            player.grant(player.work() - before);
        }
    }
}
