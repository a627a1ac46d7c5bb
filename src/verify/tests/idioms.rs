//! The ways in which ink is usually written, each decided without playing every state.

use crate::machine::{Cfg, Event, Program};
use crate::project::settings::{Flags, Settings};
use crate::verify::analysis::Facts;
use crate::verify::analysis::abstract_interpretation::{Precision, Shape, analyse};
use crate::verify::{Methods, Request, Status, explore};

pub fn compile(source: &str) -> Program {
    let flags = Flags {
        max_states: Some(1),
        ..Flags::default()
    };
    let checked = crate::api::check_text(source, &Settings::from_flags(&flags));
    checked.story.program.unwrap()
}

pub fn first_analysis(program: &Program) -> Facts {
    let flow = Cfg::of(program);
    analyse(
        program,
        &flow,
        &mut Shape::new(program, &flow),
        100_000_000,
        &|| false,
    )
    .unwrap()
}

/// The dead lines, and the lines of the faults that are shown. Nothing may stay undecided.
fn decided(source: &str) -> (Vec<u32>, Vec<u32>) {
    decided_at(Precision::Full, source)
}

fn decided_at(precision: Precision, source: &str) -> (Vec<u32>, Vec<u32>) {
    let program = compile(source);
    let request = Request {
        max_depth: None,
        max_states: 1_000_000,
        shortens: false,
        jobs: 1,
        only: None,
        methods: Methods {
            exhaustive_search: false,
            precision,
            ..Methods::default()
        },
    };
    let outcome = explore(&program, &request, &());
    let is_goal = |event: &Event| {
        matches!(
            event,
            Event::Reached(_) | Event::Failed(_) | Event::Looped(_)
        )
    };
    let open: Vec<_> = (outcome.possible.iter().filter(is_goal))
        .filter(|&it| outcome.status(it) == Status::Undecided)
        .collect();
    assert_eq!(open, [], "{source}");
    let dead = (0..)
        .zip(&program.marks)
        .filter(|(id, mark)| mark.is_line && outcome.status(Event::Reached(*id)) == Status::Dead);
    let mut dead: Vec<u32> = dead
        .filter_map(|(_, mark)| Some(mark.place?.line))
        .collect();
    dead.sort_unstable();
    let faults = outcome
        .faults
        .keys()
        .filter_map(|&pc| Some(program.place(pc)?.line));
    (dead, faults.collect())
}

#[test]
fn tunnels_that_never_return_do_not_copy_the_story() {
    let points = |stalls: usize| {
        let choices = (0..stalls)
            .map(|stall| format!("+ [Stall {stall}] -> haggle({stall}, -> market) -> market\n"));
        let source = format!(
            "VAR last = 0\n-> market\n=== market ===\n{{last > 1: Busy.}}\n{}+ [Home] -> END\n\
             === haggle(stall, -> back) ===\n~ last = stall\n+ [Buy] ->->\n+ [Storm off] -> back\n",
            String::from_iter(choices)
        );
        first_analysis(&compile(&source))
            .automaton
            .unwrap()
            .points
            .len()
    };
    assert!(points(12) <= 3 * points(4));
}

#[test]
fn a_target_from_a_variable_may_still_return_from_a_tunnel() {
    let source = "VAR way = -> gate\n-> lane ->\nHome again.\n-> END\n=== lane ===\n-> turn(way)\n\
        === turn(-> then) ===\n+ [On] -> then\n=== gate ===\n->->\n";
    assert_eq!(decided(source), (vec![], vec![]));
}

#[test]
fn a_choice_for_each_item_is_for_an_item_of_the_list() {
    let source = "LIST spice = (salt), mace, clove, cumin\n- (shelf)\n<- each(spice)\n\
        + [Buy]\n  ~ spice += LIST_RANDOM(LIST_ALL(spice))\n  -> shelf\n+ [Go] -> END\n\
        === each(rest) ===\n{not rest: -> DONE}\n~ temp jar = LIST_MIN(rest)\n<- each(rest - jar)\n\
        + [Smell {jar}]\n  {spice !? jar: Empty.}\n  -> END\n";
    assert_eq!(decided(source), (vec![13], vec![]));
}

#[test]
fn a_function_without_a_last_case_fails_only_where_that_comes_up() {
    let story = |guard| {
        format!(
            "VAR seat = 0\nVAR row = 0\n~ seat = RANDOM(1, 3)\n~ row = seat\n+ [Sit]\n- {{{guard}: {{fare(seat) + 1}}}}\n-> END\n\
         === function fare(n)\n{{n:\n- 1: ~ return 5\n- 2: ~ return 7\n}}\n"
        )
    };
    assert_eq!(decided(&story("row < 3")).1, [0; 0]);
    assert_eq!(decided(&story("row > 1")).1, [6]);
}

#[test]
fn a_pure_recursion_has_a_result_for_each_argument() {
    let source = "VAR from = 0\n~ from = RANDOM(0, 6)\n+ [Walk]\n- {hops(from, 0) == 3 && from != 1: Lost.}\n-> END\n\
        === function hops(at, count)\n{at == 0:\n~ return count\n}\n~ return hops((at + 2) mod 7, count + 1)\n";
    assert_eq!(decided(source), (vec![4], vec![]));
}

#[test]
fn a_number_less_its_remainder_is_a_whole_hundred() {
    let story = |between| {
        format!(
            "VAR eggs = 0\n~ eggs = RANDOM(100, 900)\n~ temp odd = eggs mod 100\n{between}\n{{(eggs - odd) / 100 == 0: None.}}\n-> END\n"
        )
    };
    let is_possible = |between| {
        let program = compile(&story(between));
        let mark = program
            .marks
            .iter()
            .position(|it| it.place.is_some_and(|it| it.line == 5));
        first_analysis(&program)
            .possible
            .contains(Event::Reached(mark.unwrap() as u32))
    };
    assert!(!is_possible("Counted."));
    assert!(is_possible("~ eggs = RANDOM(100, 900)"));
}

#[test]
fn a_purse_that_only_pays_what_it_holds_is_never_in_debt() {
    let source = "VAR purse = 0\n- (fair)\n{purse < 0: In debt.}\n~ temp price = RANDOM(1, 500)\n\
        + [Work]\n  ~ purse += RANDOM(1, 300)\n+ {price <= purse} [Buy]\n  ~ purse -= price\n+ [Go] -> END\n- -> fair\n";
    assert_eq!(decided(source), (vec![3], vec![]));
}

#[test]
fn turn_counts_keep_their_order_however_long_ago() {
    let source = "- (hall)\n{TURNS_SINCE(-> soup) > TURNS_SINCE(-> fish) && TURNS_SINCE(-> fish) > 4: In order.}\n\
        {TURNS_SINCE(-> cake) > TURNS_SINCE(-> soup): Cake first.}\n\
        * (soup) [Soup]\n* (fish) {soup} [Fish]\n* (cake) {fish} [Cake]\n+ [Wait]\n+ [Go] -> END\n- -> hall\n";
    assert_eq!(decided(source), (vec![3], vec![]));
}

#[test]
fn a_loop_that_empties_a_list_ends_and_one_that_refills_it_does_not() {
    let story = |refill| {
        format!(
            "LIST flock = {}\n~ flock += LIST_RANDOM(LIST_ALL(flock))\n- (field)\n+ [Buy]\n  ~ flock += LIST_RANDOM(LIST_ALL(flock))\n  -> field\n+ [Shear]\n\
         - (pen)\n{{not flock: -> END}}\n~ flock -= LIST_MIN(flock)\n{refill}\n-> pen\n",
            Vec::from_iter((0..60).map(|sheep| format!("s{sheep}"))).join(", ")
        )
    };
    assert_eq!(decided(&story("")).1, [0; 0]);
    assert_eq!(decided(&story("~ flock += s7")).1.len(), 1);
}

#[test]
fn a_loop_over_what_the_game_counts_has_a_way_out() {
    let source = "EXTERNAL crates()\n-> unload(0)\n=== unload(done) ===\n~ temp all = crates()\n\
        {done >= all: -> END}\nHeave.\n-> unload(done + 1)\n";
    assert_eq!(decided(source), (vec![], vec![]));
}

#[test]
fn a_hub_whose_guards_call_functions_is_not_played_again_for_each_choice() {
    let points = |topics: usize| {
        let choices =
            (0..topics).map(|it| format!("+ {{knows({it})}} [Topic {it}]\n~ lore++\n-> hub\n"));
        let source = format!(
            "VAR lore = 0\n-> hub\n=== hub ===\n{}+ [Go] -> END\n\
             === function knows(least)\n{{lore >= least:\n~ return true\n}}\n~ return false\n",
            String::from_iter(choices)
        );
        let facts = first_analysis(&compile(&source));
        facts.automaton.unwrap().points.len()
    };
    assert!(points(40) <= 5 * points(10));
}

#[test]
fn a_function_that_writes_still_runs_after_an_earlier_choice_is_offered() {
    let source = "VAR rung = false\n+ [Wait]\n{rung: Heard.}\n{not rung: Silence.}\n+ {ring()} [Leave]\n- -> END\n\
        === function ring()\n~ rung = true\n~ return true\n";
    assert_eq!(decided(source), (vec![4], vec![]));
}

#[test]
fn a_function_that_gives_a_number_for_no_item_fails_only_where_that_comes_up() {
    let story = |guard| {
        format!(
            "LIST key = brass, iron\nVAR door = 0\nVAR seen = 0\n~ door = RANDOM(1, 3)\n~ seen = door\n+ [Try]\n\
             - {{{guard}: {{key_for(door) ? brass: Brass.|Iron.}}}}\n-> END\n\
             === function key_for(n)\n{{n:\n- 1: ~ return brass\n- 2: ~ return iron\n}}\n~ return -1.5\n"
        )
    };
    assert_eq!(decided(&story("seen < 3")).1, [0; 0]);
    assert_eq!(decided(&story("seen > 0")).1, [7]);
}

#[test]
fn a_coarse_first_analysis_leaves_the_same_answers() {
    let source = "VAR lit = false\nVAR oil = 0\nVAR ghost = false\n{lit: Lit too soon.}\n- (hall)\n{ghost: A ghost.}\n\
        + {oil < 9} [Fill] -> fill ->\n+ {oil > 6} [Light]\n~ lit = true\n+ {lit} [Share] {12 / (oil - 8)}\n+ [Go] -> END\n- -> hall\n\
        === fill ===\n~ add(oil, 1)\n{oil > 9: Spilt.}\n->->\n=== function add(ref to, more)\n~ to += same(more)\n\
        === function same(n)\n~ return n\n";
    for precision in [Precision::Full, Precision::OneStore, Precision::Least] {
        assert_eq!(
            decided_at(precision, source),
            (vec![4, 6, 15], vec![10]),
            "{precision:?}"
        );
    }
}
