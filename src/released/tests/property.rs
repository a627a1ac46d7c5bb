//! The property test: random stories get random edits, and the verdict is held against saving at
//! every turn of random play, loading, and playing on beside a new game.
//!
//! `PATCHES=20000 cargo test --release verdicts_hold` runs it long, and `FIRST_PATCH` picks the first seed.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use fastrand::Rng;

use super::{compared, explored, met, summary};
use crate::language::ink::save::{Chance, Code, FailureKind, Player};
use crate::machine::Event;
use crate::machine::play::Input;
use crate::project::story::{Language, Story};
use crate::released::{Broken, Harm};
use crate::verify::Outcome;
use crate::verify::tests::generate;

const PLAYTHROUGHS: u64 = 25;
const MAX_TURNS: usize = 12;
const PATIENCE: u64 = 20_000;

/// Gives the edited story, and whether a new game still does with the old choices what it did.
fn edit(source: &str, random: &mut Rng) -> (String, bool) {
    let mut lines: Vec<String> = source.lines().map(String::from).collect();
    let body = lines
        .iter()
        .position(|line| line.starts_with("==="))
        .unwrap_or(0);
    // What a function writes can become a value.
    let end = lines
        .iter()
        .position(|line| line.contains("function"))
        .unwrap_or(lines.len());
    let kind = random
        .choice([0, 0, 1, 1, 2, 3, 4, 5, 5, 6, 7, 7, 7, 8, 9, 10, 11, 12])
        .unwrap();
    let mut pick = |fits: &dyn Fn(&str) -> bool| {
        random.choice(
            (body..end)
                .filter(|&at| fits(&lines[at]))
                .collect::<Vec<_>>(),
        )
    };
    let is_prose = |line: &str| line.starts_with("Line") && !line.contains(['{', '<']);
    let is_choice = |line: &str| line.starts_with("* ") || line.starts_with("+ ");
    let Some(at) = (match kind {
        0..=2 => {
            pick(&|line| is_prose(line) || line.starts_with("- Line") || line.starts_with("==="))
        }
        3 | 4 => pick(&is_prose),
        5 => pick(&is_choice),
        6 | 12 => pick(&|line| line.starts_with("- Line")),
        8 | 9 => pick(&|line| line.starts_with('~') || line.starts_with('{') || is_choice(line)),
        _ => pick(&|line| line.starts_with('~')),
    }) else {
        return (source.replace("Line", "Row"), true);
    };
    match kind {
        0 => lines.insert(at + 1, "A new line.".into()),
        1 => lines.insert(at + 1, "{Once|Twice|Often} and {flag: up|down}.".into()),
        2 => lines.insert(at + 1, "#mood".into()),
        3 => _ = lines.remove(at),
        4 => lines[at] += " And more.",
        5 | 6 => lines.insert(at, format!("+ [New way {}] -> END", random.u8(..))),
        12 => lines[at] = lines[at].replacen("- ", &format!("- (label{at}) "), 1),
        7 => {
            let names = [
                "k0", "k1", "k2", "hub", "flag", "tunnel0", "aside", "a", "t", "next",
            ];
            let name =
                regex::Regex::new(&format!(r"\b{}\b", names[random.usize(..names.len())])).unwrap();
            return (name.replace_all(source, "renamed").into(), true);
        }
        8 | 9 => {
            lines[at] = regex::Regex::new(r"([ (])[0-3]\b([^.])")
                .unwrap()
                .replace(&lines[at], "${1}0$2")
                .into()
        }
        10 => _ = lines.remove(at),
        _ => lines.insert(
            at,
            ["~ b = 1", "~ flag = not flag", "~ c++"][random.usize(..3)].into(),
        ),
    }
    let offers_count = source.contains("CHOICE_COUNT") || source.contains(" ->\n");
    (
        lines.join("\n") + "\n",
        kind < 5 || kind == 12 || kind < 7 && !offers_count,
    )
}

fn texts(player: &Player) -> Vec<String> {
    player.state.choices().map(|it| it.text.clone()).collect()
}

fn last_turn(player: &Player) -> (String, Vec<String>, bool) {
    let lines = player.turns.last().into_iter().flat_map(|turn| &turn.lines);
    let text: String = lines
        .map(|line| format!("{}{}", line.text, line.tags.concat()))
        .collect();
    (
        text.split_whitespace().collect(),
        texts(player),
        player.failure.is_some(),
    )
}

fn begin<'c>(code: &'c Code, state: Option<&Player>) -> Player<'c> {
    let mut player = state.map_or_else(
        || Player::new(code),
        |it| Player::at(code, it.state.clone()),
    );
    (player.patience, player.feed.is_lenient) = (PATIENCE, true);
    player
}

/// Takes the choice with this text, with the draws that the leader made. Says whether there is just one.
fn follow(player: &mut Player, text: Option<&str>, draws: &[Input]) -> bool {
    let same = texts(player)
        .into_iter()
        .enumerate()
        .filter(|it| Some(&*it.1) == text);
    let same: Vec<_> = same.map(|it| Input::Choice(it.0)).collect();
    same.len() == usize::from(text.is_some())
        && player
            .play(same.into_iter().chain(draws.iter().cloned()))
            .is_ok()
}

/// Takes a choice at random, and gives its text and the draws after it.
fn lead(player: &mut Player, among: &[String], random: &mut Rng) -> Option<(String, Vec<Input>)> {
    let text = random.choice(among)?;
    let used = player.feed.used().len();
    player.feed.chance = Chance::Seeded(random.fork());
    follow(player, Some(text), &[]).then(|| (text.clone(), player.feed.used()[used + 1..].to_vec()))
}

struct Patch<'a> {
    old: Code<'a>,
    new: Code<'a>,
    keeps_logic: bool,
    story: &'a Story,
    outcome: &'a Outcome,
}

impl Patch<'_> {
    /// Fails at the first harm.
    fn play(&self, random: &mut Rng) -> Result<()> {
        let (mut old, mut twin) = (begin(&self.old, None), begin(&self.new, None));
        old.feed.chance = Chance::Seeded(random.fork());
        old.play([])?;
        let mut has_twin = self.keeps_logic && follow(&mut twin, None, old.feed.used());
        for _ in 0..MAX_TURNS {
            if old.failure.is_some() {
                break;
            }
            let path = format!("{:?}", old.feed.used());
            let played = self.play_on(
                &old,
                Some(&twin).filter(|it| has_twin && it.failure.is_none()),
                random,
            );
            played.map_err(|error| error.context(format!("the save after {path}")))?;
            let among = texts(&old);
            let Some((text, draws)) = lead(&mut old, &among, random) else {
                break;
            };
            has_twin = has_twin && follow(&mut twin, Some(&text), &draws);
        }
        Ok(())
    }

    fn play_on(&self, saved: &Player, twin: Option<&Player>, random: &mut Rng) -> Result<()> {
        let mut loaded = Player::load(&self.new, &saved.save()?)?;
        (loaded.patience, loaded.feed.is_lenient) = (PATIENCE, true);
        loaded.play([])?;
        loaded.state.dealt = twin.map(|it| it.state.dealt.clone()).unwrap_or_default();
        let (mut twin, mut old) = (
            twin.map(|it| begin(&self.new, Some(it))),
            begin(&self.old, Some(saved)),
        );
        let mut among = texts(saved);
        for _ in 0..MAX_TURNS {
            let Some((text, draws)) = lead(&mut loaded, &among, random) else {
                break;
            };
            let is_old_fault = follow(&mut old, Some(&text), &draws) && old.failure.is_some();
            twin = twin.and_then(|mut it| follow(&mut it, Some(&text), &draws).then_some(it));
            if let Some(twin) = &twin {
                let (got, wanted) = (last_turn(&loaded), last_turn(twin));
                ensure!(
                    got == wanted || got.2 && wanted.2,
                    "after {:?} it shows {got:?}, not {wanted:?}",
                    loaded.feed.used()
                );
            }
            if let Some(failure) = loaded
                .failure
                .as_ref()
                .filter(|it| it.kind == FailureKind::Error && !is_old_fault)
            {
                let (program, place) = (
                    self.story.program.as_ref().unwrap(),
                    self.new.place(failure.at),
                );
                let is_known =
                    |event| matches!(event, Event::Failed(pc) if program.place(pc) == place);
                ensure!(
                    self.outcome.possible.iter().any(is_known),
                    "after {:?} it crashes: {}",
                    loaded.feed.used(),
                    failure.message
                );
            }
            among = texts(&loaded);
        }
        Ok(())
    }

    /// Where the logic is kept, a harmed save must go otherwise than a new game.
    fn confirm(&self, broken: &Broken) -> Result<()> {
        let (mut twin, mut old) = (begin(&self.new, None), begin(&self.old, None));
        if broken.harm == Harm::NoLoad || !self.keeps_logic {
            return Ok(());
        }
        old.play(broken.inputs.iter().cloned())?;
        let mut paths = broken.path.iter().chain(&broken.then_path);
        let by_text = broken
            .inputs
            .iter()
            .chain(&broken.then)
            .map(|input| match input {
                Input::Choice(_) => Input::ChoiceText(paths.next().cloned().unwrap_or_default()),
                other => other.clone(),
            });
        let mut loaded = Player::load(&self.new, &broken.save)?;
        loaded.play(broken.then.iter().cloned())?;
        let is_ambiguous = |player: &Player| {
            player.turns.iter().any(|turn| {
                turn.taken.is_some_and(|at| {
                    turn.choices
                        .iter()
                        .filter(|it| it.text == turn.choices[at].text)
                        .count()
                        > 1
                })
            })
        };
        let is_same = twin.play(by_text).is_ok()
            && last_turn(&twin) == last_turn(&loaded)
            && loaded.failure.is_none();
        ensure!(
            !is_same || is_ambiguous(&old) || is_ambiguous(&loaded),
            "a new game shows the same: {broken:?}"
        );
        Ok(())
    }
}

/// Gives the verdict, if the story and its patch compile.
fn try_patch(seed: u64) -> Result<Option<&'static str>> {
    let (case, random) = (generate::case(seed), &mut Rng::with_seed(seed));
    if case.language != Language::Ink {
        return Ok(None);
    }
    let (mut source, mut keeps_logic) = (case.source.clone(), true);
    for _ in 0..random.u8(1..=2) {
        let edited = edit(&source, random);
        (source, keeps_logic) = (edited.0, keeps_logic && edited.1);
    }
    let [Some(old), Some(new)] =
        [&case.source, &source].map(|text| met(Story::from_ink(text), &case.config))
    else {
        return Ok(None);
    };
    let outcome = explored(&new);
    let survival = compared(&old, &new, &outcome, true);
    let verdict = ["safe", "undecided"]
        .into_iter()
        .find(|&it| it == summary(&survival))
        .unwrap_or("broken");
    let mut check = || {
        if verdict == "safe" {
            let searched = compared(&old, &new, &outcome, false);
            ensure!(
                searched.broken.is_empty(),
                "the search alone finds {:?}",
                searched.broken
            );
        }
        // Plain play knows nothing of the game.
        if !case.config.trim().is_empty()
            || !old
                .program
                .as_ref()
                .is_some_and(|it| it.game.jumps.is_empty())
        {
            return Ok(());
        }
        let patch = Patch {
            old: Code::new(old.saved_tree()?)?,
            new: Code::new(new.saved_tree()?)?,
            keeps_logic,
            story: &new,
            outcome: &outcome,
        };
        survival
            .broken
            .iter()
            .try_for_each(|it| patch.confirm(it))?;
        (0..PLAYTHROUGHS)
            .filter(|_| verdict == "safe")
            .try_for_each(|_| patch.play(random))
    };
    match check() {
        Ok(()) => Ok(Some(verdict)),
        Err(error) => {
            bail!("patch {seed} is {verdict}, but {error:#}\n{case}--- patched\n{source}")
        }
    }
}

#[test]
fn verdicts_hold_against_saving_and_loading() {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, count): (u64, u64) = (number("FIRST_PATCH", 0), number("PATCHES", 40));
    let mut verdicts: BTreeMap<&str, u64> = BTreeMap::new();
    let mut failures = Vec::new();
    for seed in first..first + count {
        match try_patch(seed) {
            Ok(verdict) => *verdicts.entry(verdict.unwrap_or("left out")).or_default() += 1,
            Err(error) => failures.push(error.to_string()),
        }
    }
    println!("{verdicts:?}");
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    let share = |verdict| verdicts.get(verdict).map_or(0, |it| 100 * it / count);
    assert!(
        count < 40 || share("safe") > 20 && share("broken") > 0,
        "{verdicts:?}"
    );
}
