use fixedbitset::FixedBitSet;

use super::words::Word;
use super::*;
use crate::machine::{Binary, Program, Value};
use crate::verify::analysis::Facts;

/// Whether a claim is proven with every location followed, where the sets have most to get wrong.
pub fn proves(
    program: &Program,
    facts: &Facts,
    claim: Claim,
    is_found: &dyn Fn(Find) -> bool,
) -> bool {
    const WORK: u64 = 300_000;
    let Some(automaton) = &facts.automaton else {
        return false;
    };
    let known = Known {
        program,
        facts,
        automaton,
        possible: &facts.possible,
        is_found,
    };
    let (question, usage) = (known.question(claim), Usage::new(program, facts, automaton));
    let all = (0..automaton.locations.len() as LocationId).collect();
    let answer = ask(
        &question,
        &usage,
        &all,
        &mut facts.heap.clone(),
        WORK,
        &|| false,
    );
    matches!(answer.0, Answer::Holds)
}

#[test]
fn words_agree_with_the_exact_operators() {
    let sets = Sets::new(8, u64::MAX);
    let [a, b] = [0, 1].map(|first| Word((0..4).map(|bit| sets.bit(first + 2 * bit)).collect()));
    let (quotient, remainder) = sets.divide(&a, &b);
    let results = [
        (Binary::Add, sets.add(&a, &b)),
        (Binary::Subtract, sets.subtract(&a, &b)),
        (Binary::Multiply, sets.multiply(&a, &b)),
        (Binary::Divide, quotient),
        (Binary::Remainder, remainder),
        (Binary::Min, sets.least(&a, &b)),
        (Binary::Max, sets.greatest(&a, &b)),
        (Binary::Less, sets.flag(sets.less(&a, &b))),
        (Binary::Equal, sets.flag(sets.equal(&a, &b))),
    ];
    for bits in 0..256 {
        let state: FixedBitSet = (0..8).filter(|bit| bits >> bit & 1 == 1).collect();
        let number = |word: &Word| {
            (0..32).fold(0, |low, at| {
                low | i32::from(word.bit(at).contains(&state)) << at
            })
        };
        let operands = [&a, &b].map(|word| Value::Int(number(word)));
        for (op, result) in &results {
            if let Ok(exact) = op.apply(operands[0], operands[1], &mut Heap::default()) {
                assert_eq!(
                    exact.number(),
                    Some(number(result).into()),
                    "{op:?} of {operands:?}"
                );
            }
        }
    }
}

#[test]
fn a_claim_borrows_only_from_a_like_proof_that_it_can_afford() {
    let precedents = [(0..20, 1000), (100..120, 10)].map(|(followed, spent)| Abstraction {
        followed: followed.collect(),
        spent,
    });
    let after = |own: std::ops::Range<LocationId>, spent| {
        let mut followed = own.collect();
        culprits::borrow(&mut followed, spent, &precedents);
        followed.len()
    };
    assert_eq!(after(10..22, 500), 22);
    assert_eq!(after(10..22, 499), 12, "its own proof may be cheaper");
    assert_eq!(after(10..30, 500), 20, "too much is its own");
    assert_eq!(after(0..3, 500), 3, "too little is in common");
}

#[test]
fn sets_are_equal_however_they_were_made_and_cheap_to_make_again() {
    let sets = Sets::new(9, u64::MAX);
    let parity = |bits: &[usize]| {
        let odd = |odd, &bit| sets.xor(&odd, &sets.bit(bit));
        bits.iter().fold(sets.constant(false), odd)
    };
    let (of_all, of_eight) = (
        parity(&[0, 1, 2, 3, 4, 5, 6, 7, 8]),
        parity(&[8, 7, 6, 5, 3, 2, 1, 0]),
    );
    assert!(sets.given(&of_all, &[(4, false)]) == of_eight);
    assert!(sets.given(&of_all, &[(4, true)]) != of_eight);
    let [first, second] = [(); 2].map(|()| {
        let before = sets.work();
        (sets.and(&of_all, &of_eight), sets.work() - before)
    });
    assert!(first.0 == second.0 && first.0 != sets.or(&of_all, &of_eight));
    assert!(10 * second.1 < first.1);
}
