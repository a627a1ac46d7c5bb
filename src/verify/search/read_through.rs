//! A read-through: plays once from the start, always taking the first of the options that it has
//! taken least, or staying with one for a while.
//!
//! Writers tend to put content in the order in which it can be played, so this passes long chains of
//! conditions that random play breaks. It plays only real states, and proves nothing.

use rustc_hash::FxHashMap;

use super::Step;
use super::player::{Halt, Player};

/// Moves that lead to something new are free, so one walk can take in a story of any size.
/// Each choice is taken `repeats` times before the next gets its turn.
pub fn read_through(player: &mut Player, repeats: u32) {
    let mut taken: FxHashMap<Step, u32> = FxHashMap::default();
    let (mut options, mut draws) = (Vec::new(), 0);
    let mut last_news = player.work();
    while !player.is_spent() && !player.is_at_max_depth() {
        player.options(&mut options);
        player.finds.work += 30 + 6 * options.len() as u64;
        let repeats = if player.halt == Halt::Choices {
            repeats
        } else {
            1
        };
        let rounds = |step: &&Step| taken.get(step).map_or(0, |count| count / repeats);
        let Some(&step) = options.iter().min_by_key(rounds) else {
            return;
        };
        *taken.entry(step).or_default() += 1;
        player.take(step);
        player.finds.states += 1;
        if !player.watch_draws(&mut draws) {
            return;
        }
        if player.is_novel {
            player.grant(player.work() - last_news);
            last_news = player.work();
        }
    }
}
