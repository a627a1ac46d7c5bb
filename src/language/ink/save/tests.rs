//! The format, the draws of the C# runtime, and agreement with the machine.

use anyhow::{Result, ensure};
use serde_json::json;

use super::chance::dotnet_numbers;
use super::{Chance, Code, Player, parse, start_of};
use crate::machine::play::{Input, Session};
use crate::machine::{Event, MAX_TURN_STEPS};
use crate::project::settings::Settings;
use crate::project::story::{Language, SaveFile, Story};
use crate::verify::tests::generate::{self, Case};
use crate::verify::{self, Methods, Outcome, Request, Status};

const DOCK: &str = "\
LIST bag = rope, (knife)
VAR coins = 1.5
-> dock
=== dock ===
~ temp tide = 2
~ bag -= knife
The tide is {tide}. #sea
<- gulls
-> ferryman(coins) ->
You are across, with {coins}.
-> END
=== gulls ===
* [Feed the gulls #birds] -> DONE
=== ferryman(ref purse) ===
+ [Pay]
  ~ purse--
+ ->
- ->->
";

fn explored(story: &Story) -> Outcome {
    let request = Request {
        max_depth: None,
        max_states: 20_000,
        shortens: false,
        jobs: 1,
        only: None,
        methods: Methods::default(),
    };
    verify::explore(story.program.as_ref().unwrap(), &request, &())
}

#[test]
fn a_save_names_threads_frames_and_what_has_changed() {
    let save = Story::from_ink(DOCK).save_after(&[]).unwrap();
    let flow = &save["flows"]["DEFAULT_FLOW"];
    assert_eq!(
        flow["outputStream"],
        json!(["^The tide is ", "^2", "^. ", "#", "^sea", "/#", "\n"])
    );
    assert_eq!(flow["callstack"]["threadCounter"], 4);
    assert_eq!(flow["currentChoices"][0]["tags"], json!(["birds"]));
    assert_eq!(flow["currentChoices"][1]["targetPath"], "ferryman.1.c-0");
    let frames = &flow["choiceThreads"]["3"]["callstack"];
    assert_eq!(frames[0]["temp"], json!({ "tide": 2 }));
    assert_eq!(
        frames[1]["temp"],
        json!({ "purse": { "^var": "coins", "ci": 0 } })
    );
    assert_eq!(
        save["variablesState"],
        json!({ "bag": { "list": {}, "origins": ["bag"] } })
    );
    assert_eq!(
        save["visitCounts"],
        json!({ "": 1, "dock": 1, "gulls": 1, "ferryman": 1 })
    );
}

#[test]
fn a_loaded_save_goes_on_and_shows_its_fallback_as_a_blank_choice() {
    let story = Story::from_ink(DOCK);
    let (code, save) = (
        Code::new(story.saved_tree().unwrap()).unwrap(),
        story.save_after(&[]).unwrap(),
    );
    let mut player = Player::load(&code, &save).unwrap();
    player.play([Input::Choice(1)]).unwrap();
    let offered: Vec<_> = player.turns[0].choices.iter().map(|it| &*it.text).collect();
    assert_eq!(offered, ["Feed the gulls", "Pay", ""]);
    assert_eq!(
        player.turns[1].lines.last().unwrap().text,
        "You are across, with 0.5.\n"
    );
}

#[test]
fn a_save_with_any_part_damaged_is_refused_or_played_without_a_panic() {
    let story = Story::from_ink(DOCK);
    let (code, text) = (
        Code::new(story.saved_tree().unwrap()).unwrap(),
        story.save_after(&[]).unwrap().to_string(),
    );
    let values = regex::Regex::new(r#"-?\d+|"[^"]*"|false|\[\]"#).unwrap();
    let (mut refused, mut played) = (0, 0);
    for found in values.find_iter(&text) {
        for other in [
            "null",
            "-7",
            "2147483647",
            "1",
            "true",
            "\"\"",
            "\"dock.0.99\"",
            "\"^\"",
            "[]",
            "{}",
        ] {
            let damaged = [&text[..found.start()], other, &text[found.end()..]].concat();
            let load = || Player::load(&code, &parse(&damaged)?);
            refused += usize::from(load().is_err());
            for (choice, mut player) in (0..3).filter_map(|it| Some((it, load().ok()?))) {
                player.patience = 10_000;
                played += usize::from(
                    player
                        .play([Input::Choice(choice)])
                        .and_then(|()| player.save())
                        .is_ok(),
                );
            }
            if let Ok(json) = parse(&damaged) {
                _ = story.clone().start_at(&SaveFile {
                    name: String::new(),
                    json,
                });
            }
        }
    }
    assert!(refused > 500 && played > 500, "{refused} {played}");
}

#[test]
fn draws_are_those_of_dotnet() {
    let first = |seed| dotnet_numbers(seed).take(3).collect::<Vec<_>>();
    assert_eq!(first(0), [1_559_595_546, 1_755_192_844, 1_649_316_166]);
    assert_eq!(first(42), [1_434_747_710, 302_596_119, 269_548_474]);
}

/// Every path that the search has found, with the game's moves in it.
fn paths(story: &Story) -> Vec<Vec<Input>> {
    let (program, outcome) = (story.program.as_ref().unwrap(), explored(story));
    let inputs = |&cursor| {
        verify::to_inputs(
            program,
            outcome.heap(program),
            &outcome.trail.steps(cursor),
            MAX_TURN_STEPS,
        )
    };
    let mut paths: Vec<_> = outcome.paths.values().map(inputs).collect();
    paths.dedup();
    paths.retain(|_| outcome.faults.values().all(|it| !it.is_runaway()));
    paths
}

fn plays_as_the_machine(story: &Story, inputs: &[Input]) -> Result<()> {
    let code = Code::new(story.saved_tree()?)?;
    let (mut session, mut player) = (
        Session::new(story.program.as_ref().unwrap(), 0),
        Player::new(&code),
    );
    session.feed(inputs.iter().cloned())?;
    let carried = story.carried(&code);
    (player.carried, player.feed.chance) = (
        &carried,
        Chance::Repeated(session.feed.drawn.clone().into()),
    );
    player.play(inputs.iter().cloned())?;
    ensure!(
        session.failure.is_some() == player.failure.is_some(),
        "{:?} against {:?}",
        session.failure,
        player.failure
    );
    let words = |text: String| text.split_whitespace().collect::<String>();
    let ours = words(
        player
            .turns
            .iter()
            .flat_map(|it| &it.lines)
            .map(|it| &*it.text)
            .collect(),
    );
    let theirs = words(
        session
            .turns
            .iter()
            .flat_map(|it| &it.lines)
            .map(|it| &*it.text)
            .collect(),
    );
    let values = code
        .globals
        .iter()
        .zip(player.state.globals.iter())
        .map(|(name, value)| (&**name, value.literal()));
    let is_alike = ours == theirs
        && values.eq(session.variables())
        && player
            .state
            .choices()
            .map(|it| &it.text)
            .eq(session.choices().iter().map(|it| &it.text));
    ensure!(
        is_alike || player.failure.is_some(),
        "{ours} against {theirs}"
    );
    Ok(())
}

/// What random play shows after a save, the check from that save must not call dead.
fn checks_from_a_save(case: &Case, inputs: &[Input], random: &mut fastrand::Rng) -> Result<()> {
    let mut story = Story::from_ink(&case.source);
    let Ok(json) = story.save_after(inputs) else {
        return Ok(());
    };
    let (tree, save) = (
        story.saved_tree()?.clone(),
        SaveFile {
            name: String::new(),
            json,
        },
    );
    story.start_at(&save)?;
    story.meet_game(&Settings::from_toml(&case.config)?)?;
    let (code, outcome) = (Code::new(&tree)?, explored(&story));
    ensure!(start_of(save.load(&code)?)?.failure.is_none());
    let program = story.program.as_ref().unwrap();
    for _ in 0..10 {
        let (mut player, mut session) = (save.load(&code)?, Session::new(program, 0));
        (player.feed.chance, player.patience) = (Chance::Seeded(random.fork()), 20_000);
        player.play([])?;
        for _ in 0..8 {
            let choice = random.choice(0..player.state.choices().count());
            player.play(choice.map(Input::Choice))?;
        }
        if player.failure.is_none() && session.feed(player.feed.used().iter().cloned()).is_ok() {
            let values = player.state.globals.iter().map(|it| it.literal());
            ensure!(
                values.eq(session.variables().map(|it| it.1)),
                "other values after {:?}",
                player.feed.used()
            );
            let dead = session
                .reached
                .iter()
                .find(|&&it| outcome.status(Event::Reached(it)) == Status::Dead);
            ensure!(
                dead.is_none(),
                "a dead line shows after {:?}",
                player.feed.used()
            );
        }
    }
    Ok(())
}

#[test]
fn random_stories_play_as_on_the_machine() {
    let count = std::env::var("STORIES").map_or(60, |it| it.parse().unwrap());
    let (mut played, mut failures) = (0, Vec::new());
    for seed in 0..count {
        let (case, mut random) = (generate::case(seed), fastrand::Rng::with_seed(seed));
        let Some((story, _)) = case
            .load()
            .ok()
            .filter(|it| case.language == Language::Ink && it.0.program.is_some())
        else {
            continue;
        };
        let paths = paths(&story);
        played += paths.len();
        let mut results = paths
            .iter()
            .map(|it| (it, plays_as_the_machine(&story, it)));
        let saved = random
            .choice(&paths)
            .filter(|_| case.config.trim().is_empty());
        let failed = results
            .find(|it| it.1.is_err())
            .or_else(|| saved.map(|it| (it, checks_from_a_save(&case, it, &mut random))));
        if let Some((inputs, Err(error))) = failed {
            failures.push(format!("story {seed} after {inputs:?}: {error:#}\n{case}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    assert!(played > 2 * count as usize);
}
