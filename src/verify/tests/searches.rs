//! Each search that aims at one line, alone on the kind of story that it is for.

use super::idioms::{compile, first_analysis};
use crate::machine::{Cfg, Event, Events, MAX_TURN_STEPS, Machine, Program, Quiet};
use crate::verify::analysis::{DependenceGraph, Influences, Samples, Slice};
use crate::verify::search::climb::Climb;
use crate::verify::search::player::{Budget, Player, Setting};
use crate::verify::search::read_through::read_through;
use crate::verify::search::replay::replay;
use crate::verify::search::target::Target;
use crate::verify::search::variation::Variation;
use crate::verify::{Find, Step};

fn line_with(text: &str, source: &str, program: &Program) -> Event {
    let line = 1 + source.lines().position(|it| it.trim() == text).unwrap() as u32;
    let mut marks = program.marks.iter();
    let mark = marks.position(|it| it.is_line && it.place.is_some_and(|it| it.line == line));
    Event::Reached(mark.unwrap() as u32)
}

/// How many choices lead to `Goal.` after a search that has a read-through's way to `Near.` for a lead.
fn choices_to_goal(
    source: &str,
    search: impl Fn(&mut Player, Target, &[Vec<Step>]),
) -> Option<u32> {
    let program = compile(source);
    let (flow, facts) = (Cfg::of(&program), first_analysis(&program));
    let graph = DependenceGraph::new(&program, &flow, &facts);
    let setting = Setting {
        program: &program,
        heap: &facts.heap,
        slice: &Slice::whole(&program),
        samples: &Samples::default(),
        known: &Events::none(&program),
        checkpoints: &Default::default(),
        guesses: true,
        max_depth: None,
        monitor: &(),
    };
    let player = |work| {
        Player::new(
            setting,
            Budget {
                work,
                states: u64::MAX,
            },
        )
    };
    let [near, event] = ["Near.", "Goal."].map(|text| line_with(text, source, &program));
    let mut reader = player(1_000_000);
    read_through(&mut reader, 1);
    assert!(!reader.has_seen(event));
    let lead = reader
        .finds
        .trail
        .steps(reader.finds.paths[&Find::Event(near)]);

    let influences = Influences::of(&graph, event, 20);
    let target = Target {
        graph: &graph,
        event,
        features: &Vec::from_iter(influences.features.iter().map(|it| it.0)),
        guards: &influences.guards,
        chained: &influences.chained,
        decisions: &influences.decisions,
    };
    let mut searcher = player(5_000_000);
    search(&mut searcher, target, &[lead]);
    let cursor = *searcher.finds.paths.get(&Find::Event(event))?;
    let mut machine = Machine::with_heap(&program, facts.heap.clone());
    let steps = searcher.finds.trail.steps(cursor);
    assert!(replay(&mut machine, &steps, MAX_TURN_STEPS, &mut Quiet).is_some());
    Some(cursor.depth)
}

fn vary(player: &mut Player, target: Target, leads: &[Vec<Step>]) {
    Variation::new(player, target, 0).run(leads);
}

/// Random play all but never gets through these.
fn corridor() -> String {
    "+ [On]\n+ [Flee] -> END\n+ [Hide] -> END\n- Dark.\n".repeat(30)
}

#[test]
fn early_choices_are_changed_without_losing_the_way_on() {
    let source = format!(
        "VAR pack = 0\n{}{}Near.\n{{pack == 7:\nGoal.\n}}\n-> END\n",
        "+ [Take]\n~ pack++\n+ [Leave]\n- A shelf.\n".repeat(20),
        corridor()
    );
    assert_eq!(choices_to_goal(&source, vary), Some(50));
}

#[test]
fn a_lap_that_helps_is_repeated_as_often_as_it_takes() {
    let source = format!(
        "VAR trust = 0\n- (camp)\n+ [Visit]\n{}~ trust++\n-> camp\n+ [Leave]\n- Away.\n{}Near.\n{{trust >= 100:\nGoal.\n}}\n-> END\n",
        "++ [Listen]\n++ [Yawn] -> camp\n++ [Boast] -> camp\n-- Talk.\n".repeat(5),
        corridor()
    );
    assert!(choices_to_goal(&source, vary).is_some_and(|count| count >= 631));
}

#[test]
fn a_maze_is_climbed_level_by_level_with_little_to_spare() {
    let source = "VAR level = 1\nVAR x = 0\nVAR y = 0\nVAR air = 80\nNear.\n- (cave)\n{air < 0: -> END}\n\
        {x == 3 and y == 3:\n~ level++\n~ x = 0\n~ y = 0\n}\n{level == 11:\nGoal.\n-> END\n}\n\
        + {x > 0} [West]\n~ x--\n+ {y > 0} [South]\n~ y--\n+ [Rest]\n+ {x < 5} [East]\n~ x++\n+ {y < 5} [North]\n~ y++\n\
        - ~ air--\n-> cave\n";
    let climb = |player: &mut Player, target: Target, leads: &[Vec<Step>]| {
        Climb::new(player, target, 0).run(leads)
    };
    let count = choices_to_goal(source, climb);
    assert!(count.is_some_and(|it| (60..=80).contains(&it)), "{count:?}");
}

#[test]
fn a_flag_is_approached_by_the_condition_that_sets_it() {
    let source = format!(
        "VAR pack = 0\nVAR is_light = false\n{}{{pack <= 2:\n~ is_light = true\n}}\n{}Near.\n{{is_light:\nGoal.\n}}\n-> END\n",
        "+ [Take]\n~ pack++\n+ [Leave]\n- A shelf.\n".repeat(24),
        corridor()
    );
    assert_eq!(choices_to_goal(&source, vary), Some(54));
}

#[test]
fn the_one_choice_that_matters_is_found_in_a_long_way() {
    let way = corridor().repeat(10);
    let source = format!(
        "VAR knows = false\n{way}+ [Pass]\n+ [Nod]\n+ [Ask]\n~ knows = true\n- Quiet.\n{way}Near.\n{{knows:\nGoal.\n}}\n-> END\n"
    );
    assert_eq!(choices_to_goal(&source, vary), Some(601));
}

#[test]
fn a_lead_that_was_followed_once_is_taken_up_near_its_end() {
    let source = format!(
        "VAR sum = 0\nVAR name = \"\"\n{}Near.\n+ [Flee] -> END\n+ [Stay]\n- {{sum == 30000 and name ? \"ab\":\nGoal.\n}}\n-> END\n\
         == function toil(n)\n{{n > 0:\n~ sum++\n~ toil(n - 1)\n}}\n",
        "+ [On]\n- Dark.\n~ toil(500)\n~ name += \"ba\"\n".repeat(60)
    );
    let follow_twice = |player: &mut Player, _: Target, leads: &[Vec<Step>]| {
        let start = player.position();
        let [first, second] = [(); 2].map(|()| {
            let before = player.work();
            assert_eq!(player.follow(&start, &leads[0], 1).len(), 1);
            player.work() - before
        });
        assert!(4 * second < first, "{second} after {first}");
        let mut options = Vec::new();
        player.options(&mut options);
        player.take(options[1]);
    };
    assert_eq!(choices_to_goal(&source, follow_twice), Some(61));
}
