//! Burying old frames, and moving a state to another machine, must change nothing in a playthrough.

use anyhow::{Result, ensure};

use super::idioms::compile;
use crate::machine::{Machine, Piece, Program, Stop, compose};

const FUEL: u32 = 5000;

/// What a turn shows, and where it stops.
fn play_turn(machine: &mut Machine, seed: u64) -> (Vec<String>, Option<Stop>) {
    let (mut pieces, mut random) = (Vec::<Piece>::new(), fastrand::Rng::with_seed(seed));
    let stop = (0..100).find_map(|_| match machine.run(&mut pieces, FUEL) {
        Stop::Ask(ask) => {
            machine.answer_aloud(ask, machine.random_answer(ask, &mut random), &mut pieces);
            None
        }
        stop => Some(stop),
    });
    let turn = compose(&pieces, machine.program, &machine.heap);
    let shown = turn.lines.into_iter().chain(turn.choices);
    // A fault may name a value, which each heap numbers in its own way.
    let stop = stop.filter(|stop| !matches!(stop, Stop::Fault(_)));
    (shown.map(|it| it.text.trim().to_owned()).collect(), stop)
}

/// Plays at random beside a machine that does both in every turn. Gives all that was shown.
pub fn compare(program: &Program) -> Result<Vec<String>> {
    let (mut plain, mut carried) = (Machine::new(program), Machine::new(program));
    let (mut random, mut shown) = (fastrand::Rng::with_seed(0), Vec::new());
    for _ in 0..30 {
        let seed = random.u64(..);
        let (expected, turn) = (play_turn(&mut plain, seed), play_turn(&mut carried, seed));
        ensure!(
            turn == expected,
            "a carried state plays differently: {turn:?}, not {expected:?}"
        );
        shown.extend(turn.0);
        match turn.1 {
            Some(Stop::Choices) => {}
            Some(Stop::Ended(_)) => continue,
            _ => break,
        }
        let portable = carried.export();
        carried = Machine::new(program);
        carried.import(&portable);
        let index = random.usize(..plain.choices().count());
        for machine in [&mut plain, &mut carried] {
            let choice = machine.choices().nth(index).cloned();
            machine.choose(choice.expect("both offer the same"));
        }
        let Machine { control, heap, .. } = &mut carried;
        if control.calls.frames.len() > 2 && control.stack.is_empty() {
            control.calls_mut().bury(1, heap);
        }
    }
    Ok(shown)
}

/// `outer` waits two tunnels down, with its frame buried, and then shows the origins of its temp.
fn shown_after(before: &str, meanwhile: &str) -> Vec<String> {
    let source = format!(
        "LIST fruit = (fig)\nLIST tool = (saw)\nVAR shared = ()\n-> outer -> END\n\
         == outer\n{before}\n-> middle ->\nHas {{LIST_ALL(own)}}.\n->->\n== middle\n-> inner ->\n->->\n\
         == inner\n+ [On]\n- (buried)\n{meanwhile}\n+ [On]\n- ->->\n"
    );
    let shown = compare(&compile(&source)).unwrap();
    shown
        .into_iter()
        .filter(|it| it.starts_with("Has"))
        .take(1)
        .collect()
}

#[test]
fn a_buried_empty_list_is_changed_in_place_like_any_other() {
    let shown = shown_after(
        "~ shared = fruit - fig\n~ temp own = shared",
        "~ tool = shared",
    );
    assert_eq!(shown, ["Has saw."]);
}

#[test]
fn a_new_empty_list_is_not_taken_for_a_buried_one() {
    let shown = shown_after(
        "~ shared = fig\n~ shared -= fig\n~ temp own = shared\n~ shared = fig",
        "~ shared -= fig\n~ tool = shared",
    );
    assert_eq!(shown, ["Has fig."]);
}
