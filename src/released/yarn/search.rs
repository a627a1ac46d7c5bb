//! Plays the released story to the end of a conversation, and then the new one with what it stored.

use serde_json::{Map, Value as Json};

use super::cells::{Cells, Suspect, Trouble, Version};
use crate::language::yarn::program::GENERATED_PREFIX;
use crate::machine::play::{Delay, Input, Literal, Session};
use crate::machine::{Event, Program, Slot, SlotKind, Type, Value};
use crate::monitor::Monitor;
use crate::released::{Broken, Harm, NewGame};
use crate::verify::Status;

/// The most turns of one playthrough, before a save and after it.
const MAX_TURNS: usize = 120;

/// How often one save is played on from.
const TRIES_PER_SAVE: usize = 3;

/// The machine's steps are this much cheaper than those of the search for ink.
const STEPS_PER_WORK: u64 = 4;

/// What setting up a turn costs, in steps.
const TURN_WORK: u64 = 200;

struct Search<'a> {
    old: &'a Version<'a>,
    new: &'a Version<'a>,
    cells: &'a Cells,
    known: &'a NewGame<'a>,
    random: fastrand::Rng,
    work: u64,
}

pub fn harms(
    old: &Version,
    new: &Version,
    cells: &Cells,
    known: &NewGame,
    monitor: &dyn Monitor,
) -> Vec<Broken> {
    let random = fastrand::Rng::with_seed(0);
    let mut search = Search {
        old,
        new,
        cells,
        known,
        random,
        work: 0,
    };
    let mut broken: Vec<Broken> = Vec::new();
    let is_open = |broken: &[Broken], it: &Suspect| {
        broken
            .iter()
            .all(|known| known.edit.change != it.edit.change)
    };
    while cells.suspects.iter().any(|it| is_open(&broken, it))
        && search.work / STEPS_PER_WORK < known.work()
        && !monitor.should_stop()
    {
        let (mut session, mut inputs) = (Session::new(old.program, 0), Vec::new());
        search.work += TURN_WORK;
        // Short playthroughs make short reports.
        for _ in 0..search
            .random
            .usize(1..=MAX_TURNS)
            .min(4 + search.work as usize / 20_000)
        {
            let Some(input) = search.next_input(&session, old.program) else {
                break;
            };
            inputs.push(input.clone());
            if session.feed([input]).is_err() || session.failure.is_some() {
                break;
            }
            for suspect in cells.suspects.iter().filter(|_| session.has_ended()) {
                if is_open(&broken, suspect) {
                    broken.extend(search.try_save(&session, &inputs, suspect));
                }
            }
        }
        search.work += session.machine.work();
    }
    // A renamed node can lose its visits and its name in a variable at once.
    broken.sort_by_key(|it| (it.edit.place, it.harm));
    broken.dedup_by(|a, b| a.edit.place.is_some() && a.edit.place == b.edit.place);
    broken
}

fn stored(session: &Session, slot: Slot) -> Literal {
    let machine = &session.machine;
    Literal::of(machine.slots.get(slot), machine.program, &machine.heap)
}

/// As .NET's `Convert` has it. Where that throws, there is nothing.
fn converted(value: Literal, kind: Type) -> Literal {
    match (value, kind) {
        (Literal::Bool(flag), Type::Float) => Literal::Float(u8::from(flag).into()),
        (Literal::Bool(flag), Type::Text) => {
            Literal::Text(if flag { "True" } else { "False" }.into())
        }
        (Literal::Float(number), Type::Bool) => Literal::Bool(number != 0.0),
        (Literal::Float(number), Type::Text) => Literal::Text(number.to_string()),
        (Literal::Text(text), Type::Float) => {
            text.trim().parse().map_or(Literal::Nothing, Literal::Float)
        }
        (Literal::Text(text), Type::Bool) => text
            .trim()
            .to_lowercase()
            .parse()
            .map_or(Literal::Nothing, Literal::Bool),
        (same, _) => same,
    }
}

fn taken(session: &Session) -> Vec<String> {
    let turns = session.turns.iter();
    turns
        .filter_map(|turn| Some(turn.choices[turn.taken?].text.clone()))
        .collect()
}

impl<'a> Search<'a> {
    /// A choice, or between conversations a node that the game starts.
    fn next_input(&mut self, session: &Session, program: &Program) -> Option<Input> {
        self.work += TURN_WORK;
        if !session.choices().is_empty() {
            return Some(Input::Choice(self.random.usize(..session.choices().len())));
        }
        let jumps = program
            .game
            .jumps
            .iter()
            .map(|it| &*program.sections[it.section as usize].name);
        let names: Vec<&str> = jumps.chain(program.start.map(|_| "")).collect();
        self.random.choice(names).map(Input::enter)
    }

    fn try_save(&mut self, had: &Session, inputs: &[Input], suspect: &Suspect) -> Option<Broken> {
        let (old, new) = (self.old.program, self.new.program);
        let is_stored =
            |slot: Slot| had.machine.slots.get(slot) != old.slots[slot as usize].initial;
        let kept = self.cells.loaded.iter().filter(|it| is_stored(it.0));
        let loaded: Vec<_> = kept
            .map(|&(was, slot)| {
                (
                    slot,
                    converted(stored(had, was), new.slots[slot as usize].initial.kind()),
                )
            })
            .collect();
        let actual = loaded
            .iter()
            .find(|it| it.0 == suspect.slot)
            .map(|it| &it.1);
        let mut twin = Session::new(new, 0);
        let has_twin = twin.feed(inputs.iter().cloned()).is_ok() && twin.failure.is_none();
        self.work += twin.machine.work() + TURN_WORK * inputs.len() as u64;
        let twins = has_twin.then(|| stored(&twin, suspect.slot));
        let right = match &suspect.trouble {
            Trouble::Renamed(was) if is_stored(*was) => converted(
                stored(had, *was),
                new.slots[suspect.slot as usize].initial.kind(),
            ),
            Trouble::Retyped if actual.is_some() => twins.clone()?,
            Trouble::Uncounted(name)
                if had
                    .reached
                    .contains(&old.sections[old.find_section(name)? as usize].mark) =>
            {
                twins.clone()?
            }
            Trouble::Means(was, now) if actual == Some(was) => now.clone().unwrap_or(was.clone()),
            _ => return None,
        };
        let fresh = Session::new(new, 0);
        let is_as_new = twins
            == Some(
                actual
                    .cloned()
                    .unwrap_or_else(|| stored(&fresh, suspect.slot)),
            );
        (!is_as_new || matches!(suspect.trouble, Trouble::Means(_, None))).then_some(())?;
        let (harm, session, then) =
            (0..TRIES_PER_SAVE).find_map(|_| self.play_on(&loaded, suspect, &right))?;
        let settable = loaded.iter().filter(|it| {
            new.slots[it.0 as usize].kind == SlotKind::Variable && it.1 != Literal::Nothing
        });
        let values: Vec<_> = settable
            .map(|it| (new.slots[it.0 as usize].name.clone(), it.1.clone()))
            .collect();
        let failure = session
            .failure
            .as_ref()
            .filter(|_| harm == Harm::Crash)
            .map(|it| match actual {
                Some(Literal::Nothing) => (
                    "the stored text can't be converted".into(),
                    new.place(it.fault.pc),
                ),
                _ => (it.message.clone(), new.place(it.fault.pc)),
            });
        Some(Broken {
            harm,
            edit: suspect.edit.clone(),
            inputs: inputs.to_vec(),
            path: taken(had),
            save: storage(had),
            then: (!values.is_empty())
                .then(|| Input::Set(values, Delay::default()))
                .into_iter()
                .chain(then)
                .collect(),
            then_path: taken(&session),
            failure,
        })
    }

    /// Plays with the loaded values, beside a game in which the suspect one is right.
    fn play_on(
        &mut self,
        loaded: &[(Slot, Literal)],
        suspect: &Suspect,
        right: &Literal,
    ) -> Option<(Harm, Session<'a>, Vec<Input>)> {
        let program = self.new.program;
        let [actual, mended] = [None, Some((suspect.slot, right.clone()))].map(|mend| {
            let mut session = Session::new(program, 0);
            for (slot, literal) in loaded.iter().chain(&mend) {
                let value = match (program.slots[*slot as usize].kind, literal) {
                    (SlotKind::Visits, &Literal::Int(count)) => Value::Int(count),
                    _ => literal.to_value(program, &mut session.machine.heap).ok()?,
                };
                session.machine.slots.set(*slot, value);
            }
            Some(session)
        });
        let (mut actual, mut mended, mut then) = (actual?, mended?, Vec::new());
        let shown = |session: &Session| {
            let turn = session.turns.last().cloned().unwrap_or_default();
            let all = turn
                .lines
                .into_iter()
                .chain(turn.choices)
                .chain(turn.commands.into_iter().map(|it| it.shown));
            all.map(|it| (it.text, it.tags)).collect::<Vec<_>>()
        };
        let mut harm = None;
        while harm.is_none() && then.len() < MAX_TURNS && actual.failure.is_none() {
            let Some(input) = self.next_input(&actual, program) else {
                break;
            };
            then.push(input.clone());
            if actual
                .feed([input.clone()])
                .and(mended.feed([input]))
                .is_err()
            {
                break;
            }
            let is_new_fault = |pc| self.known.outcome.status(Event::Failed(pc)) != Status::Reached;
            let is_lost = matches!(suspect.trouble, Trouble::Means(_, None));
            harm = match &actual.failure {
                Some(failure)
                    if is_new_fault(failure.fault.pc) && (is_lost || mended.failure.is_none()) =>
                {
                    Some(Harm::Crash)
                }
                _ => (shown(&actual) != shown(&mended)).then_some(suspect.harm),
            };
        }
        self.work += actual.machine.work() + mended.machine.work();
        Some((harm?, actual, then))
    }
}

/// What the game's variable storage holds, by Yarn Spinner's names.
fn storage(session: &Session) -> Json {
    let slots = (0..).zip(&session.machine.program.slots);
    let changed = slots.filter(|(slot, info)| session.machine.slots.get(*slot) != info.initial);
    let named = changed.filter_map(|(slot, info)| {
        let name = match info.kind {
            SlotKind::Variable => info.name.clone(),
            SlotKind::Visits => format!("{GENERATED_PREFIX}Visiting.{}", info.name),
            _ => return None,
        };
        let value = match stored(session, slot) {
            Literal::Bool(flag) => flag.into(),
            Literal::Int(number) => number.into(),
            Literal::Float(number) => number.into(),
            Literal::Text(text) => text.into(),
            _ => Json::Null,
        };
        Some((name, value))
    });
    Json::Object(Map::from_iter(named))
}
