//! Where the draws come from that no input gives.

use std::collections::VecDeque;

use crate::machine::play::Input;

/// `System.Random` keeps this many numbers, and subtracts those that lie a fixed way apart.
const LAG: usize = 55;

#[derive(Clone, Debug, Default)]
pub enum Chance {
    /// The first that is possible.
    #[default]
    First,
    Seeded(fastrand::Rng),
    /// Those that another playthrough of the same inputs made.
    Repeated(VecDeque<Input>),
    /// What the C# runtime draws, from the seed in the state.
    Official,
}

/// The numbers of .NET's `new Random(seed)`: Knuth's subtractive generator.
pub fn dotnet_numbers(seed: i32) -> impl Iterator<Item = i32> {
    let minus = |a: i32, b: i32| match a.wrapping_sub(b) {
        negative if negative < 0 => negative.wrapping_add(i32::MAX),
        difference => difference,
    };
    let mut table = [0; LAG + 1];
    let (mut previous, mut next) = (161_803_398 - seed.saturating_abs(), 1);
    table[LAG] = previous;
    for step in 1..LAG {
        table[21 * step % LAG] = next;
        (previous, next) = (next, minus(previous, next));
    }
    for at in (0..4).flat_map(|_| 1..=LAG) {
        table[at] = minus(table[at], table[1 + (at + 30) % LAG]);
    }
    (0..).map(move |drawn: usize| {
        let (at, other) = (drawn % LAG + 1, (drawn + 21) % LAG + 1);
        table[at] = minus(table[at], table[other]).min(i32::MAX - 1);
        table[at]
    })
}

/// The branch that the C# runtime shows on a shuffle's visit, counted from 0.
pub fn official_branch(path: &str, visit: i32, branches: i32, seed: i32) -> u32 {
    let parts = path.encode_utf16().map(i32::from);
    let seed = (parts.chain([visit / branches])).fold(seed, i32::wrapping_add);
    let mut left: Vec<u32> = (0..branches as u32).collect();
    let drawn = dotnet_numbers(seed).take(visit.rem_euclid(branches) as usize + 1);
    let shown = drawn.map(|number| left.remove(number as usize % left.len()));
    shown.last().unwrap_or(0)
}
