//! One version of an ink story, with what each of its parts is to the writer.

use std::ops::Range;

use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::ink::json::tree::{Command, DivertKind, Item};
use crate::language::ink::lower::index::{Id, Position, ROOT};
use crate::language::ink::save::{Code, Link, Pointer, Value};
use crate::machine::{Jump, Program};
use crate::project::story::Story;
use crate::source::SectionKind;

pub struct Version<'s> {
    pub story: &'s Story,
    pub program: &'s Program,
    pub code: Code<'s>,
    pub kinds: Vec<Kind>,
    pub children: Vec<Vec<Id>>,
    /// By the body of each choice.
    pub offers: FxHashMap<Id, Offer>,
    /// The text, glue, tags, edges of labels and starts of blocks whose words only the player gets.
    prose: FxHashSet<Pointer>,
    /// The knots that are called as functions.
    pub functions: FxHashSet<Id>,
    /// For each global, whether the story may read it and whether it may change it.
    pub is_read: Vec<bool>,
    pub is_written: Vec<bool>,
    /// Where the game may jump.
    pub jumps: Vec<Jump>,
    pub carried: Vec<usize>,
    pub game_variables: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A knot, a stitch or the top.
    Section,
    Gather,
    /// The body of a choice.
    Choice,
    Sequence,
    /// The compiler's own.
    Plain,
}

pub struct Offer {
    pub at: Pointer,
    /// The items before it that work out its label and condition.
    pub preamble: Range<usize>,
    pub is_fallback: bool,
}

impl<'s> Version<'s> {
    pub fn new(story: &'s Story) -> Result<Self> {
        let program = story.program.as_ref().context("it doesn't compile")?;
        let code = Code::new(story.saved_tree()?)?;
        let mut children = vec![Vec::new(); code.paths.len()];
        for (id, entry) in code.index.entries.iter().enumerate() {
            entry.parent.inspect(|&parent| children[parent].push(id));
        }
        let names = program
            .game
            .variables
            .keys()
            .map(|&slot| &*program.slots[slot as usize].name);
        let mut version = Self {
            story,
            program,
            kinds: Vec::new(),
            children,
            offers: FxHashMap::default(),
            prose: FxHashSet::default(),
            functions: FxHashSet::default(),
            is_read: vec![false; code.globals.len()],
            is_written: vec![false; code.globals.len()],
            jumps: program.game.jumps.clone(),
            carried: story.carried(&code),
            game_variables: names
                .filter_map(|name| code.globals.get_index_of(name))
                .collect(),
            code,
        };
        version.survey();
        version.kinds = (0..version.code.paths.len())
            .map(|id| version.classify(id))
            .collect();
        version.find_prose();
        Ok(version)
    }

    fn survey(&mut self) {
        let code = &self.code;
        for (at, item) in code.pointers() {
            match (item, code.link(at)) {
                (Item::Choice { flags, .. }, &Link::Container(body)) => {
                    let has_preamble = flags.has_condition
                        || flags.has_start_content
                        || flags.has_choice_only_content;
                    let start = has_preamble.then(|| logic_start(code, at)).flatten();
                    let offer = Offer {
                        at,
                        preamble: start.unwrap_or(at.at as usize)..at.at as usize,
                        is_fallback: flags.is_fallback,
                    };
                    self.offers.insert(body, offer);
                }
                (Item::Assign { .. }, &Link::Global(global)) => {
                    self.is_written[global] |= Some(at.container) != code.declarations();
                }
                (_, &Link::Global(global)) => self.is_read[global] = true,
                (Item::VariablePointer { name, .. }, _) => {
                    if let Some(global) = code.globals.get_index_of(&**name) {
                        (self.is_read[global], self.is_written[global]) = (true, true);
                    }
                }
                (
                    Item::Divert {
                        kind: DivertKind::Function | DivertKind::External { .. },
                        ..
                    },
                    Link::Divert(to),
                ) => {
                    self.functions.insert(to.container);
                }
                _ => {}
            }
        }
        let program = self.program;
        let declared = program
            .sections
            .iter()
            .filter(|it| it.kind == SectionKind::Function);
        self.functions
            .extend(declared.filter_map(|it| code.container_at(&it.name)));
        for (slot, info) in program.variables() {
            if let Some(global) = code.globals.get_index_of(&*info.name) {
                self.is_written[global] |= program.game.writes(slot);
            }
        }
    }

    fn classify(&self, id: Id) -> Kind {
        let (code, entry) = (&self.code, &self.code.index.entries[id]);
        let steps = |id| {
            code.content(id)
                .iter()
                .any(|node| node.item == Item::Command(Command::VisitIndex))
        };
        let is_compilers = |name: &str, parent: Id| {
            let is_branch = name == "b"
                && entry.at.is_none()
                && code.index.container(parent).name.is_none()
                && (code.content(parent).iter()).any(
                    |node| matches!(&node.item, Item::Divert { target, .. } if target == ".^.b"),
                )
                && !entry.container.counts_visits;
            name.starts_with('$')
                || is_branch
                || steps(parent)
                || code.index.is_shared_text(id)
                || Some(id) == code.declarations()
        };
        match (&entry.container.name, entry.parent) {
            _ if self.offers.contains_key(&id) => Kind::Choice,
            _ if id == ROOT || entry.section == Some(id) => Kind::Section,
            _ if steps(id) => Kind::Sequence,
            (Some(name), Some(parent)) if !is_compilers(name, parent) => Kind::Gather,
            _ => Kind::Plain,
        }
    }

    /// Text inside a string is a value, unless the string is a label. So is what a function writes there.
    fn find_prose(&mut self) {
        let code = &self.code;
        let mut edges = FxHashSet::default();
        for offer in self
            .offers
            .values()
            .filter(|offer| !offer.preamble.is_empty())
        {
            let (container, at) = (offer.at.container, offer.preamble.start);
            let own = code.index.choice_labels(Position { container, at });
            edges.extend(own.into_iter().map(|at| Pointer::new(container, at)));
        }
        let mut begins_in_value = vec![false; code.paths.len()];
        let mut calls_in_value = false;
        for id in 0..code.paths.len() {
            let mut depth = usize::from(begins_in_value[id]);
            for &child in &code.index.entries[id].named {
                begins_in_value[child] = depth > 0;
            }
            for (at, node) in code.content(id).iter().enumerate() {
                let at = Pointer::new(id, at);
                match (&node.item, code.link(at)) {
                    _ if edges.contains(&at) => {}
                    (Item::Command(Command::BeginString), _) => depth += 1,
                    (Item::Command(Command::EndString), _) => depth = depth.saturating_sub(1),
                    (Item::Container(_), &Link::Container(child)) if depth > 0 => {
                        begins_in_value[child] = true
                    }
                    (Item::Divert { kind, .. }, _) => {
                        calls_in_value |= depth > 0 && *kind != DivertKind::Plain
                    }
                    (
                        Item::Text(_)
                        | Item::Glue
                        | Item::LegacyTag(_)
                        | Item::Container(_)
                        | Item::Command(
                            Command::BeginTag
                            | Command::EndTag
                            | Command::Print
                            | Command::BeginLogic,
                        ),
                        _,
                    ) if depth == 0 => {
                        self.prose.insert(at);
                    }
                    _ => {}
                }
            }
        }
        if calls_in_value {
            let functions = &self.functions;
            let is_in_function = |at: &Pointer| {
                code.index.entries[at.container]
                    .knot
                    .is_some_and(|it| functions.contains(&it))
            };
            self.prose.retain(|at| !is_in_function(at));
        }
        self.prose.extend(edges);
    }

    pub fn is_prose(&self, at: Pointer) -> bool {
        self.prose.contains(&at)
    }

    pub fn is_in_function(&self, id: Id) -> bool {
        let knot = self.code.index.entries[id].knot;
        knot.is_some_and(|knot| self.functions.contains(&knot))
    }

    pub fn section(&self, id: Id) -> Id {
        self.code.index.entries[id].section.unwrap_or(ROOT)
    }

    /// The nearest container around this one that the writer made.
    pub fn around(&self, id: Id) -> Id {
        let mut outward = self.code.index.lineage(id).skip(1);
        outward
            .find(|&it| self.kinds[it] != Kind::Plain)
            .unwrap_or(ROOT)
    }

    /// A container and all in it, but for other sections.
    pub fn within(&self, id: Id) -> Vec<Id> {
        let (mut found, mut next) = (vec![id], 0);
        while let Some(&parent) = found.get(next) {
            let children = self.children[parent].iter();
            found.extend(children.filter(|&&child| self.kinds[child] != Kind::Section));
            next += 1;
        }
        found
    }

    pub fn items(&self, id: Id) -> impl Iterator<Item = (Pointer, &'s Item)> + use<'s> {
        let content = self.code.content(id).iter().enumerate();
        content.map(move |(at, node)| (Pointer::new(id, at), &node.item))
    }

    /// The container that an item diverts to, counts or stores.
    pub fn target(&self, at: Pointer) -> Option<Id> {
        match (self.code.item(at)?, self.code.link(at)) {
            (Item::Container(_), _) => None,
            (_, Link::Divert(to)) => Some(to.container),
            (_, &Link::Container(id)) => Some(id),
            (_, Link::Value(Value::Target(path))) => self.code.container_at(path),
            _ => None,
        }
    }

    /// The fixed words of a choice.
    pub fn label(&self, body: Id) -> String {
        let Some(offer) = self.offers.get(&body) else {
            return String::new();
        };
        let mut label = String::new();
        for at in offer
            .preamble
            .clone()
            .map(|at| Pointer::new(offer.at.container, at))
        {
            let inner = self.code.entered_at(at).or(self
                .target(at)
                .filter(|&it| self.code.index.is_shared_text(it)));
            let inner = inner
                .into_iter()
                .flat_map(|id| self.within(id))
                .flat_map(|id| self.items(id));
            for (at, item) in self
                .code
                .item(at)
                .map(|item| (at, item))
                .into_iter()
                .chain(inner)
            {
                match item {
                    Item::Text(text) if self.is_prose(at) => label.push_str(text),
                    Item::Command(Command::BeginTag) => return label.trim().to_owned(),
                    _ => {}
                }
            }
        }
        label.trim().to_owned()
    }

    pub fn uses(&self, is_wanted: impl Fn(&Item) -> bool) -> bool {
        self.code.pointers().any(|(_, item)| is_wanted(item))
    }
}

/// Where the logic begins that ends just before an item.
fn logic_start(code: &Code, at: Pointer) -> Option<usize> {
    let mut depth = 0;
    code.content(at.container)[..at.at as usize]
        .iter()
        .rposition(|node| {
            match node.item {
                Item::Command(Command::EndLogic) => depth += 1,
                Item::Command(Command::BeginLogic) => depth -= 1,
                _ => {}
            }
            depth == 0
        })
}
