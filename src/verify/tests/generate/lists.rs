//! Stories about lists, and what the official runtime does with them, where `bladeink` can't tell.
//!
//! There a list is an object that variables share. Storing an empty one changes its origins for
//! all of them, and stepping two items onto one fails.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Case, Known};
use crate::project::story::Language;

const HEAD: &str = "\
LIST fruit = (fig), plum
LIST tool = (awl) = 1, adze = 1, saw = 2
VAR bag = ()
~ temp held = fruit - fig
";

const TAIL: &str = "\
-> END
=== function clear(ref things) ===
~ things = ()
";

const VARIABLES: [&str; 4] = ["fruit", "tool", "bag", "held"];

/// Name, origin and value.
const ITEMS: [(&str, u8, i32); 5] = [
    ("fig", 0, 1),
    ("plum", 0, 2),
    ("awl", 1, 1),
    ("adze", 1, 1),
    ("saw", 1, 2),
];

#[derive(Clone, Default)]
struct List {
    items: BTreeSet<usize>,
    /// The names of its origins, if it has been given any.
    named: Option<BTreeSet<u8>>,
    /// Looked up from the names whenever it is read, and kept if there are none.
    origins: BTreeSet<u8>,
}

type Shared = Rc<RefCell<List>>;

impl List {
    fn of(items: impl IntoIterator<Item = usize>) -> Self {
        Self {
            items: items.into_iter().collect(),
            ..Self::default()
        }
    }

    fn names(&self) -> Option<BTreeSet<u8>> {
        match self.items.is_empty() {
            true => self.named.clone(),
            false => Some(self.items.iter().map(|&item| ITEMS[item].1).collect()),
        }
    }

    fn look_up_origins(&mut self) {
        self.named = self.names();
        if let Some(names) = &self.named {
            self.origins.clone_from(names);
        }
    }
}

/// What is stored in a variable.
#[derive(Clone, Copy)]
enum Source {
    Variable(usize),
    /// The one `()` in `clear`.
    Cleared,
    With(usize, usize),
    Without(usize, usize),
    Stepped(usize),
}

/// Stores, and then a test of whether `LIST_ALL` or `LIST_INVERT` of a variable has an item.
/// They are given with their source lines.
struct Passage {
    stores: Vec<(u32, usize, Source)>,
    variable: usize,
    is_inverted: bool,
    item: usize,
    yes: u32,
    no: u32,
}

/// The variables, and then the `()` in `clear`.
#[derive(Clone)]
struct State(Vec<Shared>);

impl State {
    fn new() -> Self {
        let mut held = List::of([0]);
        held.look_up_origins();
        held.items.clear();
        let lists = [
            List::of([0]),
            List::of([2]),
            List::of([]),
            held,
            List::of([]),
        ];
        Self(lists.map(|list| Rc::new(RefCell::new(list))).into())
    }

    fn read(&self, variable: usize) -> List {
        self.0[variable].borrow_mut().look_up_origins();
        self.0[variable].borrow().clone()
    }

    /// `None` if it fails.
    fn store(&mut self, variable: usize, source: Source) -> Option<()> {
        let changed = |from, change: &dyn Fn(&mut BTreeSet<usize>) -> bool| {
            let mut list = self.read(from);
            change(&mut list.items);
            Rc::new(RefCell::new(list))
        };
        let new = match source {
            Source::Variable(from) => self.0[from].clone(),
            Source::Cleared => self.0[VARIABLES.len()].clone(),
            Source::With(from, item) => changed(from, &|items| items.insert(item)),
            Source::Without(from, item) => changed(from, &|items| items.remove(&item)),
            Source::Stepped(from) => {
                let items = self.read(from).items.into_iter().filter_map(|item| {
                    let (_, origin, value) = ITEMS[item];
                    (ITEMS.iter()).position(|next| (next.1, next.2) == (origin, value + 1))
                });
                let items: Vec<_> = items.collect();
                let list = List::of(items.iter().copied());
                (list.items.len() == items.len()).then(|| Rc::new(RefCell::new(list)))?
            }
        };
        new.borrow_mut().look_up_origins();
        if new.borrow().items.is_empty() {
            let names = self.0[variable].borrow().names();
            new.borrow_mut().named = names;
        }
        self.0[variable] = new;
        Some(())
    }

    /// Gives the line that shows, or else the one that fails.
    fn play(&mut self, passage: &Passage) -> Result<u32, u32> {
        for &(line, variable, source) in &passage.stores {
            self.store(variable, source).ok_or(line)?;
        }
        let list = self.read(passage.variable);
        let has = list.origins.contains(&ITEMS[passage.item].1)
            && !(passage.is_inverted && list.items.contains(&passage.item));
        Ok(if has { passage.yes } else { passage.no })
    }
}

struct Writer {
    random: fastrand::Rng,
    lines: Vec<String>,
}

impl Writer {
    fn write(&mut self, line: String) -> u32 {
        self.lines.push(line);
        self.lines.len() as u32
    }

    fn words(&self) -> String {
        format!("Line {}.", self.lines.len() + 1)
    }

    fn store(&mut self) -> (u32, usize, Source) {
        let [to, from] = [(); 2].map(|()| self.random.usize(..VARIABLES.len()));
        let item = self.random.usize(..ITEMS.len());
        let (left, right, name) = (VARIABLES[to], VARIABLES[from], ITEMS[item].0);
        let (text, source) = match self.random.u8(..8) {
            0 | 1 => (format!("~ {left} = {right}"), Source::Variable(from)),
            2 | 3 => (format!("~ clear({left})"), Source::Cleared),
            4 => (format!("~ {left} += {name}"), Source::With(to, item)),
            5 => (format!("~ {left} = {right} + adze"), Source::With(from, 3)),
            6 => (
                format!("~ {left} = {right} - {name}"),
                Source::Without(from, item),
            ),
            _ => (format!("~ {left} = {right} + 1"), Source::Stepped(from)),
        };
        (self.write(text), to, source)
    }

    fn passage(&mut self) -> Passage {
        let stores = (0..self.random.usize(1..=3)).map(|_| self.store());
        let stores = stores.collect();
        let variable = self.random.usize(..VARIABLES.len());
        let (is_inverted, item) = (self.random.bool(), self.random.usize(..ITEMS.len()));
        let function = if is_inverted { "INVERT" } else { "ALL" };
        self.write(format!(
            "{{LIST_{function}({}) ? {}:",
            VARIABLES[variable], ITEMS[item].0
        ));
        let yes = self.write(self.words());
        self.write("- else:".into());
        let no = self.write(self.words());
        self.write("}".into());
        Passage {
            stores,
            variable,
            is_inverted,
            item,
            yes,
            no,
        }
    }
}

/// Each turn has two choices with a passage each. A passage ends its turn, so the runtime's
/// lookahead never runs a store twice.
pub fn case(random: fastrand::Rng) -> Case {
    let lines = HEAD.lines().map(str::to_owned).collect();
    let mut writer = Writer { random, lines };
    let mut turns = Vec::new();
    for _ in 0..writer.random.usize(1..=3) {
        turns.push([(); 2].map(|()| {
            writer.write(format!("* [{}]", writer.words()));
            writer.passage()
        }));
        writer.write("-".into());
    }
    let mut known = Known::default();
    for path in 0..1 << turns.len() {
        let mut state = State::new();
        for (turn, passages) in turns.iter().enumerate() {
            match state.play(&passages[path >> turn & 1]) {
                Ok(line) => known.shown.insert(line),
                Err(line) => {
                    known.failed.insert(line);
                    break;
                }
            };
        }
    }
    Case {
        language: Language::Ink,
        features: vec!["shared lists"],
        source: writer.lines.join("\n") + "\n" + TAIL,
        config: String::new(),
        is_portable: false,
        known: Some(known),
    }
}
