//! How alike two parts of a story read.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use twox_hash::XxHash3_64;

use crate::language::ink::json::tree::{Command, Item};
use crate::language::ink::lower::index::Id;
use crate::language::ink::save::Pointer;
use crate::released::ink::version::{Kind, Version};

pub struct Likeness<'a> {
    pub version: &'a Version<'a>,
    /// Equal for containers that are written alike, wherever they stand and whatever their name.
    pub prints: Vec<u64>,
    bags: Vec<OnceCell<Bag>>,
    labels: Vec<OnceCell<Bag>>,
}

/// Sorted hashes of each three letters in a row, and of each name.
#[derive(Default, PartialEq)]
pub struct Bag(Vec<u64>);

impl Bag {
    fn add_text(&mut self, text: &str) {
        for word in text.to_lowercase().split_whitespace() {
            let letters: Vec<char> = [' '].into_iter().chain(word.chars()).chain([' ']).collect();
            self.0
                .extend(letters.windows(3).map(|it| FxBuildHasher.hash_one(it)));
        }
    }

    pub fn of_text(text: &str) -> Self {
        let mut bag = Self::default();
        bag.add_text(text);
        bag.0.sort_unstable();
        bag
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Dice's coefficient, from 0 to 1.
    pub fn overlap(&self, other: &Self) -> f32 {
        let (mut a, mut b, mut shared) = (&self.0[..], &other.0[..], 0);
        while let (Some(x), Some(y)) = (a.first(), b.first()) {
            shared += usize::from(x == y);
            (a, b) = (&a[usize::from(x <= y)..], &b[usize::from(y <= x)..]);
        }
        match self.0.len() + other.0.len() {
            0 => 1.0,
            all => 2.0 * shared as f32 / all as f32,
        }
    }
}

impl<'a> Likeness<'a> {
    pub fn new(version: &'a Version<'a>) -> Self {
        let count = version.kinds.len();
        let mut likeness = Self {
            version,
            prints: vec![0; count],
            bags: (0..count).map(|_| OnceCell::new()).collect(),
            labels: (0..count).map(|_| OnceCell::new()).collect(),
        };
        // Children are numbered after their parents.
        for id in (0..count).rev() {
            let items = version.items(id).map(|(at, _)| likeness.print(at));
            let named = version.code.index.entries[id].named.iter();
            let named = named.filter(|&&it| version.kinds[it] != Kind::Section);
            let label = XxHash3_64::oneshot(version.label(id).as_bytes());
            let parts = items
                .chain(named.map(|&it| likeness.prints[it]))
                .chain([label]);
            let bytes: Vec<u8> = parts.flat_map(u64::to_le_bytes).collect();
            likeness.prints[id] = XxHash3_64::oneshot(&bytes);
        }
        likeness
    }

    /// The name that the writer typed to refer to a place.
    fn typed_target(&self, at: Pointer) -> Option<&'a str> {
        let version = self.version;
        let id = version
            .target(at)
            .filter(|&id| matches!(version.kinds[id], Kind::Section | Kind::Gather))?;
        version
            .code
            .index
            .container(id)
            .name
            .as_deref()
            .filter(|name| !name.contains('-'))
    }

    pub fn print(&self, at: Pointer) -> u64 {
        let code = &self.version.code;
        let target = || self.typed_target(at).unwrap_or_default();
        let text = match code.item(at) {
            Some(Item::Container(_)) => return code.entered_at(at).map_or(0, |id| self.prints[id]),
            Some(Item::Text(text)) => return XxHash3_64::oneshot(text.as_bytes()),
            Some(Item::Command(command)) => return *command as u64,
            Some(Item::Divert {
                kind,
                is_variable: false,
                is_conditional,
                ..
            }) => {
                format!("{kind:?} {is_conditional} {}", target())
            }
            Some(Item::Choice { flags, .. }) => format!("{flags:?}"),
            Some(Item::ReadCount(_)) => format!("visits {}", target()),
            Some(Item::DivertTarget(_)) => format!("target {}", target()),
            other => format!("{other:?}"),
        };
        XxHash3_64::oneshot(text.as_bytes())
    }

    pub fn bag(&self, id: Id) -> &Bag {
        self.bags[id].get_or_init(|| {
            let version = self.version;
            let mut within = version.within(id);
            // A knot is also known by its stitches.
            let stitches = version.children[id]
                .iter()
                .filter(|&&it| version.kinds[it] == Kind::Section);
            within.extend(stitches.flat_map(|&it| version.within(it)));
            let mut bag = Bag::default();
            for (at, item) in within.into_iter().flat_map(|id| version.items(id)) {
                match item {
                    Item::Text(text) => bag.add_text(text),
                    Item::Assign { name, .. } if name.starts_with('$') => {}
                    Item::Variable(name) | Item::Assign { name, .. } => bag.add_text(name),
                    Item::Int(_)
                    | Item::Bool(_)
                    | Item::Native(_)
                    | Item::Command(Command::End | Command::Done | Command::ReturnFromTunnel) => {
                        bag.0.push(self.print(at))
                    }
                    _ => bag.add_text(self.typed_target(at).unwrap_or_default()),
                }
            }
            bag.0.sort_unstable();
            bag
        })
    }

    /// What a container sets, and the named places that it leads to.
    pub fn effects(&self, id: Id) -> Vec<&'a str> {
        let effects = self.version.items(id).filter_map(|(at, item)| match item {
            Item::Assign { name, .. } => Some(&**name).filter(|name| !name.starts_with('$')),
            Item::Divert { .. } => self.typed_target(at),
            Item::Command(Command::End) => Some("END"),
            _ => None,
        });
        effects.collect()
    }

    pub fn label(&self, body: Id) -> &Bag {
        self.labels[body].get_or_init(|| Bag::of_text(&self.version.label(body)))
    }

    /// From 0 to 1. A choice is known more by what it says than by where it leads.
    pub fn between(&self, id: Id, other: &Self, other_id: Id) -> f32 {
        const LABEL_WEIGHT: f32 = 0.6;
        let body = self.bag(id).overlap(other.bag(other_id));
        let (label, other_label) = (self.label(id), other.label(other_id));
        match label.is_empty() && other_label.is_empty() {
            true => body,
            false => LABEL_WEIGHT * label.overlap(other_label) + (1.0 - LABEL_WEIGHT) * body,
        }
    }
}
