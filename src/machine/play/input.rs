//! What the player, chance and the game put into a playthrough, by name.

use anyhow::{Context, Result};

use crate::machine::{Heap, ItemId, LineEnd, List, Program, Value};
use crate::source::closest_name;

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Choice(usize),
    ChoiceText(String),
    Random(f64),
    Shuffle(u32),
    ListItem(String),
    /// `None` runs the fallback, or gives the stub.
    External(Option<Literal>),
    Pick(u32),
    /// The game goes on past choices of which none can be taken.
    Skip,
    /// An empty name stands for the top of the story.
    Enter(String, Vec<Literal>),
    /// The game calls a function of the story.
    Call(String, Vec<Literal>),
    /// The game makes a new story.
    Fresh,
    /// The game switches to a flow. The default one has no name.
    Flow(String),
    /// The game does this in the middle of a turn, and not at its end.
    After(Delay, Box<Self>),
    /// The game sets variables.
    Set(Vec<(String, Literal)>, Delay),
}

impl Input {
    pub fn enter(name: &str) -> Self {
        Self::Enter(name.to_owned(), Vec::new())
    }

    /// What is done, whenever that is.
    pub fn deed(&self) -> &Self {
        match self {
            Self::After(_, deed) => deed,
            _ => self,
        }
    }

    /// Whether the game takes over the story with it.
    pub fn is_move(&self) -> bool {
        matches!(
            self.deed(),
            Self::Enter(..) | Self::Call(..) | Self::Fresh | Self::Flow(_)
        )
    }
}

/// How long the game waits before it acts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Delay {
    pub lines: u32,
    /// Line breaks after those. A line whose words came from a function ends at one.
    pub breaks: u32,
}

impl Delay {
    pub fn extend(&mut self, end: LineEnd) {
        match end.is_counted {
            true => (self.lines, self.breaks) = (self.lines + 1, 0),
            false => self.breaks += 1,
        }
    }

    pub fn pass(&mut self, end: LineEnd) {
        match self.lines {
            0 => self.breaks = self.breaks.saturating_sub(1),
            _ => self.lines -= u32::from(end.is_counted),
        }
    }
}

/// A value that stands on its own, without a heap.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Nothing,
    Bool(bool),
    Int(i32),
    Float(f32),
    Text(String),
    /// Full names, sorted.
    List(Vec<String>),
    Divert(String),
}

impl Literal {
    pub fn of(value: Value, program: &Program, heap: &Heap) -> Self {
        match value {
            Value::Bool(flag) => Self::Bool(flag),
            Value::Int(number) => Self::Int(number),
            Value::Float(bits) => Self::Float(f32::from_bits(bits)),
            Value::Text(id) => Self::Text(heap.text(id).to_owned()),
            Value::List(id) => {
                let mut names: Vec<_> = heap
                    .list(id)
                    .items
                    .iter()
                    .map(|&item| heap.catalog.full_name(item))
                    .collect();
                names.sort_unstable();
                Self::List(names)
            }
            Value::Target(id) => Self::Divert(program.targets[id as usize].name.clone()),
            _ => Self::Nothing,
        }
    }

    pub fn to_value(&self, program: &Program, heap: &mut Heap) -> Result<Value> {
        Ok(match self {
            Self::Nothing => Value::Void,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Int(number) if program.has_only_floats => Value::float(*number as f32),
            Self::Int(number) => Value::Int(*number),
            Self::Float(number) => Value::float(*number),
            Self::Text(text) => heap.add_text(text),
            Self::List(names) => {
                let items: Vec<_> = names
                    .iter()
                    .map(|name| find_item(name, heap))
                    .collect::<Result<_>>()?;
                heap.add_list(List::default().with(items))
            }
            Self::Divert(name) => {
                let known = program
                    .targets
                    .iter()
                    .position(|target| target.name == *name);
                Value::Target(
                    known.with_context(|| format!("the story never uses `-> {name}` as a value"))?
                        as u32,
                )
            }
        })
    }
}

/// As a writer would type it.
impl std::fmt::Display for Literal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Nothing => write!(f, "nothing"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "\"{text}\""),
            Self::List(names) => write!(f, "({})", names.join(", ")),
            Self::Divert(name) => write!(f, "-> {name}"),
        }
    }
}

pub(super) fn find_item(name: &str, heap: &Heap) -> Result<ItemId> {
    let catalog = &heap.catalog;
    catalog.find(name).with_context(|| {
        let names = catalog.full_names();
        let hint = closest_name(name, names.iter().map(String::as_str));
        format!(
            "no LIST has an item `{name}`{}",
            crate::source::did_you_mean(hint)
        )
    })
}
