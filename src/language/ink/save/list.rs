//! Lists whose items carry their own numbers, which a changed story may no longer agree with.

use std::rc::Rc;

pub type Name = Rc<str>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub origin: Name,
    pub name: Name,
    pub number: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct List {
    /// In the order that they were added.
    pub entries: Vec<Entry>,
    /// Where an empty list's items came from, once for each.
    pub remembered: Vec<Name>,
    /// It has `remembered` for `LIST_ALL`, but neither saves them nor passes them on.
    pub is_nameless: bool,
}

/// The items of each `LIST`.
#[derive(Debug, Default)]
pub struct Definitions(pub Vec<(Name, Vec<Entry>)>);

impl Entry {
    pub fn full_name(&self) -> String {
        format!("{}.{}", self.origin, self.name)
    }

    pub fn is(&self, other: &Self) -> bool {
        self.name == other.name && self.origin == other.origin
    }
}

impl Definitions {
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().flat_map(|list| &list.1)
    }

    pub fn of(&self, origin: &str) -> Result<&[Entry], String> {
        let found = self.0.iter().find(|list| *list.0 == *origin);
        let lost = || format!("this value belongs to a LIST `{origin}`, which the story lacks");
        Ok(&found.ok_or_else(lost)?.1)
    }

    pub fn numbered(&self, origin: &str, number: i32) -> Result<Option<&Entry>, String> {
        Ok(self.of(origin)?.iter().find(|it| it.number == number))
    }
}

impl List {
    pub fn of(entries: impl IntoIterator<Item = Entry>) -> Self {
        let mut list = Self::default();
        entries.into_iter().for_each(|entry| list.put(entry));
        list
    }

    /// From the full names and numbers that JSON has.
    pub fn named<'a>(
        items: impl Iterator<Item = (&'a str, i32)>,
        origins: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut list = Self::of(items.map(|(full_name, number)| {
            let (origin, name) = full_name.split_once('.').unwrap_or(("?", full_name));
            Entry {
                origin: origin.into(),
                name: name.into(),
                number,
            }
        }));
        if list.entries.is_empty() {
            list.remembered = origins.map(Name::from).collect();
        }
        list
    }

    /// An item that it has already keeps its place, and takes the new number.
    fn put(&mut self, entry: Entry) {
        match self.entries.iter_mut().find(|it| it.is(&entry)) {
            Some(known) => known.number = entry.number,
            None => self.entries.push(entry),
        }
    }

    pub(super) fn has(&self, entry: &Entry) -> bool {
        self.entries.iter().any(|it| it.is(entry))
    }

    pub(super) fn has_all(&self, other: &Self) -> bool {
        other.entries.iter().all(|entry| self.has(entry))
    }

    pub fn has_same_names(&self, other: &Self) -> bool {
        self.entries.len() == other.entries.len() && self.has_all(other)
    }

    pub fn origins(&self) -> Vec<Name> {
        match self.entries.is_empty() {
            true => self.remembered.clone(),
            false => self.entries.iter().map(|it| it.origin.clone()).collect(),
        }
    }

    /// What this empty list turns into when it is stored over `old`.
    pub fn stored_over(&self, old: &Self) -> Self {
        let origins = old.origins();
        let has_names = !old.is_nameless && !origins.is_empty();
        Self {
            entries: Vec::new(),
            is_nameless: !has_names && !self.remembered.is_empty(),
            remembered: if has_names { origins } else { self.origins() },
        }
    }

    pub(super) fn keeping(&self, keep: impl Fn(&Entry) -> bool) -> Self {
        let entries: Vec<_> = self.entries.iter().filter(|it| keep(it)).cloned().collect();
        match entries.is_empty() {
            true => Self {
                entries,
                remembered: self.origins(),
                is_nameless: self.is_nameless,
            },
            false => Self {
                entries,
                ..Self::default()
            },
        }
    }

    pub(super) fn least(&self) -> Option<&Entry> {
        self.entries.iter().min_by_key(|it| it.number)
    }

    pub(super) fn greatest(&self) -> Option<&Entry> {
        self.entries.iter().rev().max_by_key(|it| it.number)
    }

    pub(super) fn span(&self) -> Option<(i32, i32)> {
        Some((self.least()?.number, self.greatest()?.number))
    }

    pub fn in_order(&self) -> Vec<&Entry> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_cached_key(|it| (it.number, it.origin.to_lowercase()));
        entries
    }

    pub fn print(&self) -> String {
        let names: Vec<_> = self.in_order().iter().map(|it| &*it.name).collect();
        names.join(", ")
    }

    pub fn shifted(&self, by: i32, lists: &Definitions) -> Result<Self, String> {
        let mut shifted = Self::default();
        for entry in &self.entries {
            match lists.numbered(&entry.origin, entry.number.wrapping_add(by))? {
                Some(next) if shifted.has(next) => {
                    return Err(format!(
                        "two items of ({}) have the same value, so adding or subtracting a number moves both onto one item",
                        self.print()
                    ));
                }
                next => shifted.entries.extend(next.cloned()),
            }
        }
        Ok(shifted)
    }
}
