//! Each reduction, on a story where the number of states is known.

use crate::project::story::Story;
use crate::verify::analysis::Reductions;
use crate::verify::{Methods, Request, explore};

/// The states of a complete search, if one fits.
fn states(source: &str, liveness: bool, caps: bool) -> Option<u64> {
    let program = Story::from_ink(source).program.unwrap();
    let methods = Methods {
        reductions: Reductions { liveness, caps },
        proofs: false,
        symbolic: false,
        ..Methods::default()
    };
    let outcome = explore(
        &program,
        &Request {
            max_depth: None,
            max_states: 500,
            shortens: false,
            jobs: 1,
            only: None,
            methods,
        },
        &(),
    );
    outcome.is_complete.then_some(outcome.states)
}

#[test]
fn a_variable_that_nothing_reads_again_is_forgotten() {
    let source = "VAR mood = 0\n+ [A]\n ~ mood = 1\n+ [B]\n ~ mood = 2\n- {mood == 1: Hm.}\n+ [On]\n- Bye.\n-> END\n";
    // The start, two sets of choices and the end, against twice the last two.
    assert_eq!(states(source, true, true), Some(4));
    assert_eq!(states(source, false, false), Some(6));
}

#[test]
fn a_counter_is_capped_past_the_last_number_that_it_meets() {
    let source = "- (hub)\n+ [Wait] -> hub\n+ {hub > 3} [Go] -> END\n";
    // The start, four counts and the end.
    assert_eq!(states(source, true, true), Some(6));
    assert_eq!(states(source, true, false), None);
}

#[test]
fn a_cycle_is_kept_modulo_its_length() {
    let source = "-> hub\n=== hub ===\n{&a|b|-> END}\n+ [Wait] -> hub\n";
    assert_eq!(states(source, true, true), Some(4));
}

#[test]
fn a_draw_that_only_picks_words_adds_no_states() {
    let source = "Rolled {RANDOM(1, 100)}.\n+ [On]\n- Bye.\n-> END\n";
    assert_eq!(states(source, true, true), Some(3));
}
