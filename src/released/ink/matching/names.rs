//! Tells renamed variables, list items and constants by the lines that use them.

use std::collections::{BTreeMap, BTreeSet};

use crate::language::ink::json::tree::{Command, Item, Native};
use crate::language::ink::save::{Entry, Link, Name, Pointer, Value};
use crate::released::ink::version::Version;
use crate::source::Place;

#[derive(Default)]
pub struct Names {
    /// For each new global, where a player of the released story had its value.
    pub globals: Vec<Option<Origin>>,
    /// The new name of a temp, and its old one.
    pub temps: Vec<(Name, Name)>,
    /// What has become of each old list item that isn't as it was, by its full name.
    pub entries: BTreeMap<String, Option<Entry>>,
    pub constants: Vec<Constant>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Global(usize),
    Temp(Name),
}

/// A value that the story both stores and compares with, and that is another in the new version.
pub struct Constant {
    pub old: Value,
    pub new: Value,
    /// The new global that is compared with it, if that can be told.
    pub variable: Option<usize>,
    pub at: Pointer,
}

impl Names {
    pub fn of(old: &Version, new: &Version, pairs: &[(Pointer, Pointer)]) -> Self {
        let pairs: Vec<_> = (pairs.iter().copied())
            .filter(|&(a, b)| old.code.item(a) != new.code.item(b))
            .collect();
        Self {
            globals: globals(old, new, &pairs),
            temps: temps(old, new, &pairs),
            entries: entries(old, new, &pairs),
            constants: constants(old, new, &pairs),
        }
    }

    /// The new name of an old global.
    pub fn newer_global(&self, old: usize) -> Option<usize> {
        self.globals
            .iter()
            .position(|it| *it == Some(Origin::Global(old)))
    }
}

fn variable(version: &Version, at: Pointer) -> Option<Origin> {
    let code = &version.code;
    match code.link(at) {
        &Link::Global(global) => Some(Origin::Global(global)),
        Link::Temp(name) if !name.starts_with('$') => Some(Origin::Temp(name.clone())),
        Link::Value(Value::Reference(name, _)) => Some(
            code.globals
                .get_index_of(name)
                .map_or(Origin::Temp(name.clone()), Origin::Global),
        ),
        _ => None,
    }
}

fn globals(old: &Version, new: &Version, pairs: &[(Pointer, Pointer)]) -> Vec<Option<Origin>> {
    let mut votes: BTreeMap<(usize, Origin), usize> = BTreeMap::new();
    for &(a, b) in pairs
        .iter()
        .filter(|it| Some(it.1.container) != new.code.declarations())
    {
        if let (Some(origin), Some(Origin::Global(global))) = (variable(old, a), variable(new, b)) {
            // One that the new story still keeps up has not been renamed.
            let is_kept = matches!(origin, Origin::Global(it)
                if (new.code.globals.get_index_of(&old.code.globals[it])).is_some_and(|same| new.is_written[same]));
            if !is_kept {
                *votes.entry((global, origin)).or_default() += 1;
            }
        }
    }
    let old_temps: BTreeSet<_> = (old.code.pointers())
        .filter(|it| !old.is_in_function(it.0.container))
        .filter_map(|(at, _)| variable(old, at))
        .collect();
    let origin = |(global, name): (usize, &Name)| {
        let voted = votes.range((global, Origin::Global(0))..(global + 1, Origin::Global(0)));
        (old.code.globals.get_index_of(name).map(Origin::Global))
            .or_else(|| old_temps.get(&Origin::Temp(name.clone())).cloned())
            .or_else(|| Some(voted.max_by_key(|vote| vote.1)?.0.1.clone()))
    };
    new.code.globals.iter().enumerate().map(origin).collect()
}

fn temps(old: &Version, new: &Version, pairs: &[(Pointer, Pointer)]) -> Vec<(Name, Name)> {
    let renamed = pairs
        .iter()
        .filter_map(|&(a, b)| match (variable(old, a)?, variable(new, b)?) {
            (Origin::Temp(was), Origin::Temp(is))
                if was != is && !new.is_in_function(b.container) =>
            {
                Some((is, was))
            }
            _ => None,
        });
    Vec::from_iter(renamed.collect::<BTreeSet<_>>())
}

fn entries(
    old: &Version,
    new: &Version,
    pairs: &[(Pointer, Pointer)],
) -> BTreeMap<String, Option<Entry>> {
    let is_new = |entry: &&Entry| old.code.list_item(&entry.full_name()).is_none();
    let added: Vec<&Entry> = new.code.lists.entries().filter(is_new).collect();
    let mut voted = BTreeMap::new();
    for &(a, b) in pairs {
        if let (Link::Value(Value::List(a)), Link::Value(Value::List(b))) =
            (old.code.link(a), new.code.link(b))
            && a.entries.len() == b.entries.len()
        {
            let both = a
                .entries
                .iter()
                .zip(&b.entries)
                .filter(|it| added.contains(&it.1));
            voted.extend(both.map(|(a, b)| (a.full_name(), b)));
        }
    }
    let changed = old.code.lists.entries().filter_map(|entry| {
        let name = entry.full_name();
        let same = match new.code.list_item(&name) {
            Some(Value::List(list)) => list.entries.first(),
            _ => None,
        };
        let now = same
            .or_else(|| added.iter().find(|it| it.name == entry.name).copied())
            .or_else(|| voted.get(&name).copied())
            .or_else(|| {
                added
                    .iter()
                    .find(|it| (&it.origin, it.number) == (&entry.origin, entry.number))
                    .copied()
            });
        (now != Some(entry)).then(|| (name, now.cloned()))
    });
    changed.collect()
}

fn constants(old: &Version, new: &Version, pairs: &[(Pointer, Pointer)]) -> Vec<Constant> {
    let (mut compared, mut stored) = (Vec::new(), Vec::new());
    // Then any `CONST` that is stored or passed may be compared.
    let compares_variables = (0..new.kinds.len()).any(|id| {
        new.code.content(id).windows(3).any(|it| {
            matches!(
                [&it[0].item, &it[1].item, &it[2].item],
                [Item::Variable(_), Item::Variable(name), Item::Native(Native::Equal | Native::NotEqual)]
                    if new.code.list_item(name).is_none()
            )
        })
    });
    for &(a, b) in pairs
        .iter()
        .filter(|it| !old.is_prose(it.0) && !new.is_prose(it.1))
    {
        let (Link::Value(was), Link::Value(is)) = (old.code.link(a), new.code.link(b)) else {
            continue;
        };
        if !matches!(is, Value::Int(_) | Value::Float(_) | Value::Text(_)) {
            continue;
        }
        let quotes = i32::from(matches!(is, Value::Text(_)));
        let near = |by: i32| Pointer {
            at: b.at + by + by.signum() * quotes,
            ..b
        };
        let global = |at| match (new.code.item(at), new.code.link(at)) {
            (Some(Item::Variable(_)), &Link::Global(global)) => Some(global),
            _ => None,
        };
        let (operator, variable) = match (new.code.item(near(1)), new.code.item(near(2))) {
            (Some(Item::Native(operator)), _) => (Some(operator), global(near(-1))),
            (Some(Item::Variable(_)), Some(Item::Native(operator))) => {
                (Some(operator), global(near(1)))
            }
            (Some(Item::Command(Command::Print)), _) => continue,
            _ => (None, None),
        };
        let is_compared = match operator {
            Some(Native::Equal | Native::NotEqual) => true,
            // Two tuned numbers can agree by chance, so order counts only with a `CONST`.
            Some(Native::Less | Native::LessOrEqual | Native::Greater | Native::GreaterOrEqual) => {
                declaration_of_constant(new, b).is_some()
            }
            Some(_) => false,
            None => {
                stored.push((was, is));
                compares_variables && declaration_of_constant(new, b).is_some()
            }
        };
        compared.extend(is_compared.then(|| Constant {
            old: was.clone(),
            new: is.clone(),
            variable,
            at: b,
        }));
    }
    compared.retain(|it| stored.contains(&(&it.old, &it.new)));
    compared
}

/// The `CONST` that an item's line names, and that has the item's value.
pub fn declaration_of_constant<'v>(version: &Version<'v>, at: Pointer) -> Option<(Place, &'v str)> {
    let sources = &version.story.sources;
    let Link::Value(value) = version.code.link(at) else {
        return None;
    };
    let (usage, value) = (
        sources.line(version.code.place(at)?),
        value.literal().to_string(),
    );
    sources.iter().find_map(|(id, file)| {
        (1..).zip(file.text.lines()).find_map(|(number, line)| {
            let (name, given) = line.trim_start().strip_prefix("CONST")?.split_once('=')?;
            let given = given.split("//").next()?.trim();
            let is_used = usage
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .any(|it| it == name.trim());
            (is_used && given == value).then(|| (Place::new(id, number), name.trim()))
        })
    })
}
