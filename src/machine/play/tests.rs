//! What the machine shows for each part of ink.

use super::Input::{self, Choice};
use super::{Literal, Session};
use crate::project::story::Story;

/// The text of a playthrough, with `# tags`, `[choices]` and `! faults`.
fn play(source: &str, inputs: &[Input]) -> String {
    let program = Story::from_ink(source).program.unwrap();
    let mut session = Session::new(&program, 0);
    if let Err(mistake) = session.feed(inputs.iter().cloned()) {
        return format!("mistake: {mistake}");
    }
    let tags = |tags: &[String]| {
        tags.iter()
            .map(|tag| format!("#{tag} "))
            .collect::<String>()
    };
    let mut shown = String::new();
    for turn in &session.turns {
        shown.extend(turn.lines.iter().map(|line| tags(&line.tags) + &line.text));
        shown.extend(
            turn.choices
                .iter()
                .map(|choice| format!("[{}{}]", tags(&choice.tags), choice.text)),
        );
    }
    shown.extend(
        session
            .failure
            .map(|failure| format!("! {}", failure.message)),
    );
    shown
}

#[test]
fn glue_and_functions_trim_line_ends() {
    assert_eq!(
        play(
            "One  <>\n two\n<> three.\nFour {f()} six.\n=== function f ===\nfive\n",
            &[]
        ),
        "One two three.\nFour five six.\n"
    );
}

#[test]
fn a_tag_above_a_line_belongs_to_it_and_a_choice_keeps_its_own() {
    assert_eq!(
        play("A #a\n#b\nB\n* [Go #c] Gone #d\n", &[Choice(0)]),
        "#a A\n#b B\n[#c Go]#d Gone\n"
    );
}

#[test]
fn sequences_step_and_a_shuffle_finishes_its_round() {
    let source = "{f()} {f()} {f()}\n=== function f ===\n{a|b}{&1|2}{!x}{~p|q}\n";
    assert_eq!(
        play(source, &[1, 0, 0].map(Input::Shuffle)),
        "a1xq b2p b1p\n"
    );
    assert!(play(source, &[1, 1].map(Input::Shuffle)).starts_with("mistake"));
}

#[test]
fn numbers_behave_as_in_the_c_sharp_runtime() {
    assert_eq!(
        play(
            "{7 / 2} {7.0 / 2} {-7 % 3} {2147483647 + 1} {true + 1} {POW(2, 3)} {\"a\" + 1}\n",
            &[]
        ),
        "3 3.5 -1 -2147483648 2 8 a1\n"
    );
    assert_eq!(
        play("VAR oil = 0\n{1 / oil}\n", &[]),
        "! division by zero: `oil` is 0"
    );
}

#[test]
fn lists_keep_their_origin_and_the_order_of_ties() {
    let lists = "LIST a = x, y\nLIST b = p, q\nVAR bag = ()\n";
    assert_eq!(
        play(
            &format!("{lists}~ bag = x\n~ bag -= x\n{{LIST_ALL(bag)}} / {{(q, x) + 1}}\n"),
            &[]
        ),
        "x, y / y\n"
    );
    assert_eq!(
        play(
            &format!("{lists}{{LIST_MAX(x + p)}} {{LIST_MAX(p + x)}}\n"),
            &[]
        ),
        "x p\n"
    );
}

#[test]
fn a_choice_from_a_thread_returns_through_its_tunnel() {
    let source = "-> room ->\nOut.\n-> END\n=== room ===\n<- door(2)\n+ [Stay] -> room\n=== door(n) ===\n* [Door {n}] Through {n}.\n->->\n";
    assert_eq!(
        play(source, &[Choice(1), Input::ChoiceText("Door 2".into())]),
        "[Door 2][Stay][Door 2][Stay]Through 2.\nOut.\n"
    );
}

#[test]
fn a_ref_reaches_a_global_or_a_temp_of_the_top() {
    let source = "VAR g = 1\n~ temp t = 10\n~ twice(g)\n~ twice(t)\n{g} {t}\n=== function twice(ref x) ===\n~ add(x, x)\n=== function add(ref x, by) ===\n~ x += by\n";
    assert_eq!(play(source, &[]), "2 20\n");
}

#[test]
fn a_knot_counts_a_visit_only_from_outside_and_a_gather_always() {
    let source = "-> k\n=== k ===\n- (g) {k} {g} {TURNS_SINCE(-> g)} {TURNS()}\n+ [Again] -> k\n";
    assert_eq!(
        play(source, &[Choice(0)]),
        "1 1 0 0\n[Again]1 2 0 1\n[Again]"
    );
}

#[test]
fn an_external_runs_its_fallback_unless_given_a_result() {
    let source = "EXTERNAL a()\nEXTERNAL b()\n{a()} {a()} {b()}\n=== function a ===\n~ return 4\n";
    assert_eq!(
        play(source, &[Input::External(Some(Literal::Int(9)))]),
        "9 4 0\n"
    );
}

#[test]
fn the_game_sets_a_variable_after_some_lines_and_jumps_in() {
    let source = "VAR x = 0\nTop.\n=== k ===\nA{x}\nB{x}\nC{x}\n-> DONE\n";
    let set = Input::Set(
        vec![("x".into(), Literal::Int(5))],
        super::Delay {
            lines: 2,
            breaks: 0,
        },
    );
    assert_eq!(play(source, &[Input::enter("k"), set]), "A0\nB0\nC5\n");
}

#[test]
fn a_choice_that_is_not_on_offer_lists_those_that_are() {
    assert_eq!(
        play("* [A]\n* [B]\n", &[Choice(2)]),
        "mistake: there is no choice 2 after turn 1; the choices are 0: \"A\", 1: \"B\""
    );
}
