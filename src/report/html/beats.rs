//! The entries of a transcript: lines, choices, and what chance and the game do, in words.

use serde::Serialize;

use crate::machine::play::{Input, Literal};
use crate::machine::{Aside, Ask, Machine, MarkId, Pc, Program, Shown, Slot, Value};
use crate::report::map::{NodeId, Spot, node_of, spot};
use crate::source::SectionKind;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Beat {
    pub kind: Kind,
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Spot>,
    /// Other lines that it has a tag or words from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    also: Vec<Spot>,
    /// In live play, the index of the input that brought it about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Line,
    /// The player takes it.
    Choice,
    Offer,
    Unavailable,
    Command,
    Chance,
    Game,
    /// A function of the game's gives its default. Only live play shows these, to change them.
    Stub,
    Change,
    Crash,
    End,
    /// Stands for lines that are left out.
    Gap,
}

/// One turn of a transcript, or all that follows from one choice.
#[derive(Default)]
pub struct Told {
    pub beats: Vec<Beat>,
    /// The sections that it enters.
    pub route: Vec<NodeId>,
    /// The variables that it changes, with their new values.
    pub changes: Vec<(Slot, String)>,
}

impl Beat {
    pub fn new(kind: Kind, text: impl Into<String>, at: Option<Spot>) -> Self {
        Self {
            kind,
            text: text.into(),
            tags: Vec::new(),
            at,
            also: Vec::new(),
            input: None,
        }
    }

    pub fn shown(kind: Kind, shown: &Shown, program: &Program) -> Self {
        let at = |mark: MarkId| spot(program.marks[mark as usize].place);
        Self {
            tags: shown.tags.clone(),
            also: shown.also.iter().copied().filter_map(at).collect(),
            ..Self::new(kind, shown.text.trim_end(), shown.line.and_then(at))
        }
    }

    /// `pc` is the instruction that offers it.
    pub fn choice(kind: Kind, shown: &Shown, pc: Pc, program: &Program) -> Self {
        let line = program.offer_at(pc).lines.first();
        let place = line.and_then(|&it| program.marks[it as usize].place);
        Self {
            at: spot(place.or(program.place(pc))),
            ..Self::shown(kind, shown, program)
        }
    }

    /// `ask` is the question that the input answers, where that is known.
    pub fn of_input(input: &Input, ask: Option<Ask>, program: &Program, at: Option<Spot>) -> Self {
        let listed = |values: &[Literal]| {
            let values: Vec<String> = values.iter().map(Literal::to_string).collect();
            values.join(", ")
        };
        let among = match ask {
            Some(Ask::Number(low, high)) => format!(", from {low} to {high}"),
            Some(Ask::Shuffle(_, count) | Ask::Pick(count)) => format!(" of {count}"),
            _ => String::new(),
        };
        let function = match ask {
            Some(Ask::External(id)) => format!("{}()", program.externals[id as usize].name),
            _ => "function".into(),
        };
        let (value, game, chance) = (outcome(input), Kind::Game, Kind::Chance);
        let (kind, text) = match input {
            Input::After(_, deed) => return Self::of_input(deed, ask, program, at),
            Input::Choice(_) | Input::ChoiceText(_) => (Kind::Choice, value),
            Input::Random(_) => (chance, format!("Chance draws {value}{among}")),
            Input::ListItem(_) => (chance, format!("Chance draws {value} from a list")),
            Input::Shuffle(_) => (chance, format!("A shuffle shows {value}{among}")),
            Input::Pick(_) => (chance, format!("The game picks {value}{among}")),
            Input::External(None) => (
                Kind::Stub,
                format!("The game's {function} gives its default"),
            ),
            Input::External(_) => (game, format!("The game's {function} returns {value}")),
            Input::Skip => (game, "The game skips options that can't be taken".into()),
            Input::Enter(name, _) if name.is_empty() => (game, "The game starts the story".into()),
            Input::Enter(name, with) if with.is_empty() => {
                (game, format!("The game jumps to {name}"))
            }
            Input::Enter(name, with) => {
                (game, format!("The game jumps to {name}({})", listed(with)))
            }
            Input::Call(name, with) => (game, format!("The game calls {name}({})", listed(with))),
            Input::Fresh => (game, "The game makes a new story".into()),
            Input::Flow(name) if name.is_empty() => (game, "The game resumes the main flow".into()),
            Input::Flow(name) => (game, format!("The game switches to the flow {name}")),
            Input::Set(values, _) => {
                let values = values.iter().map(|(name, to)| format!("{name} to {to}"));
                let values: Vec<String> = values.collect();
                (game, format!("The game sets {}", values.join(", ")))
            }
        };
        Self::new(kind, text, at)
    }
}

/// The choices that the machine stands at, which read as given.
pub fn offers(choices: &[Shown], machine: &Machine) -> Vec<Beat> {
    let offers = choices.iter().zip(machine.choices());
    (offers.map(|(shown, it)| Beat::choice(Kind::Offer, shown, it.pc, machine.program))).collect()
}

/// How a draw came out, counted from 1 as people do.
pub fn outcome(input: &Input) -> String {
    match input {
        Input::Choice(index) => format!("Choice {}", index + 1),
        Input::Random(number) if number.fract() == 0.0 => number.to_string(),
        Input::Random(number) => (*number as f32).to_string(),
        Input::Shuffle(branch) => format!("alternative {}", branch + 1),
        Input::Pick(member) => format!("candidate {}", member + 1),
        Input::ChoiceText(text) | Input::ListItem(text) => text.clone(),
        Input::External(Some(value)) => value.to_string(),
        _ => String::new(),
    }
}

impl Told {
    /// Each aside comes after so many of the lines.
    pub fn add_lines(
        &mut self,
        (lines, commands): (&[Shown], &[Aside]),
        mut asides: Vec<(usize, Beat)>,
        program: &Program,
    ) {
        let command = |it: &Aside| (it.after, Beat::shown(Kind::Command, &it.shown, program));
        asides.extend(commands.iter().map(command));
        let numbered = lines.iter().enumerate();
        let shown = numbered.filter(|(_, it)| !it.text.trim().is_empty() || !it.tags.is_empty());
        asides.extend(shown.map(|(index, it)| (index, Beat::shown(Kind::Line, it, program))));
        asides.sort_by_key(|aside| aside.0);
        self.beats.extend(asides.into_iter().map(|aside| aside.1));
    }

    pub fn add_route(&mut self, marks: &[MarkId], program: &Program) {
        let marks = marks.iter().map(|&mark| &program.marks[mark as usize]);
        let entered = marks.filter(|mark| match mark.section {
            Some(id) => {
                !mark.is_line && program.sections[id as usize].kind != SectionKind::Function
            }
            None => true,
        });
        self.route.extend(entered.map(|it| node_of(it.section)));
        self.route.dedup();
    }

    pub fn add_changes(&mut self, before: &[(Slot, Value)], machine: &Machine) {
        for &(slot, old) in before {
            let now = machine.slots.get(slot);
            if now == old {
                continue;
            }
            let [old, now] = [old, now].map(|value| written(value, machine));
            if old != now {
                let name = &machine.program.slots[slot as usize].name;
                let text = format!("{name}: {old} → {now}");
                self.beats.push(Beat::new(Kind::Change, text, None));
                self.changes.push((slot, now));
            }
        }
    }
}

/// What the writer's variables hold now.
pub fn values(machine: &Machine) -> Vec<(Slot, Value)> {
    let slots = machine.program.variables().map(|(slot, _)| slot);
    slots.map(|slot| (slot, machine.slots.get(slot))).collect()
}

/// As a writer would type it.
pub fn written(value: Value, machine: &Machine) -> String {
    match Literal::of(value, machine.program, &machine.heap) {
        Literal::List(names) => {
            let items = names.iter().filter_map(|name| name.rsplit('.').next());
            format!("({})", items.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
