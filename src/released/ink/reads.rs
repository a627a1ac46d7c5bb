//! Which counts a story can read, and how far it can tell their values apart.

use std::collections::BTreeMap;

use super::version::{Kind, Version};
use crate::language::ink::json::tree::{Command, Item, Native};
use crate::language::ink::lower::index::Id;
use crate::language::ink::save::{Link, Pointer, Value};

/// From `start` on, numbers that lie a multiple of `period` apart are alike to the story.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cap {
    start: i32,
    period: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct Read {
    pub cap: Cap,
    /// The same, if what is only printed doesn't matter.
    pub logic_cap: Cap,
    /// One item that reads it.
    pub at: Pointer,
}

#[derive(Default)]
pub struct Reads {
    pub visits: BTreeMap<Id, Read>,
    pub ages: BTreeMap<Id, Read>,
    pub turns: Option<Read>,
    /// For each global, whether the story does more than print it and add to it.
    pub steers: Vec<bool>,
}

impl Cap {
    const BLIND: Self = Self::from(0);
    const EXACT: Self = Self::from(i32::MAX);

    const fn from(start: i32) -> Self {
        Self { start, period: 1 }
    }

    pub fn apply(self, number: i32) -> i32 {
        match number.checked_sub(self.start) {
            Some(beyond @ 0..) => self.start + beyond % self.period,
            _ => number,
        }
    }

    fn and(self, other: Self) -> Self {
        match self.period.checked_mul(if self.period % other.period == 0 {
            1
        } else {
            other.period
        }) {
            Some(period) => Self {
                start: self.start.max(other.start),
                period,
            },
            None => Self::EXACT,
        }
    }
}

impl Read {
    pub fn and(self, other: Self) -> Self {
        Self {
            cap: self.cap.and(other.cap),
            logic_cap: self.logic_cap.and(other.logic_cap),
            at: self.at,
        }
    }

    fn at(at: Pointer, cap: Cap) -> Self {
        let logic_cap = cap;
        Self { cap, logic_cap, at }
    }

    /// By what the items after it do with the number.
    fn by_use(version: &Version, at: Pointer) -> Self {
        use Native::{
            And, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Not, NotEqual, Or, Remainder,
        };
        let ahead = |by| {
            version.code.item(Pointer {
                at: at.at + by,
                ..at
            })
        };
        let cap = match (ahead(1), ahead(2)) {
            _ if is_printed(version, at) => {
                let logic_cap = Cap::BLIND;
                return Self {
                    logic_cap,
                    ..Self::at(at, Cap::EXACT)
                };
            }
            (
                Some(&Item::Int(limit)),
                Some(Item::Native(
                    Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual,
                )),
            ) => Cap::from(limit.max(0).saturating_add(1)),
            (Some(&Item::Int(period @ 1..)), Some(Item::Native(Remainder))) => {
                Cap { start: 0, period }
            }
            (Some(Item::Native(Not | And | Or)), _)
            | (Some(Item::ReadCount(_) | Item::Variable(_)), Some(Item::Native(And | Or))) => {
                Cap::from(1)
            }
            (Some(Item::Command(Command::EndLogic)), Some(Item::Choice { flags, .. }))
                if flags.has_condition =>
            {
                Cap::from(1)
            }
            (
                Some(Item::Command(Command::EndLogic)),
                Some(Item::Divert {
                    is_conditional: true,
                    ..
                }),
            ) => Cap::from(1),
            (Some(Item::Command(Command::EndLogic)), Some(Item::Container(branch)))
                if matches!(
                    branch.content.first().map(|it| &it.item),
                    Some(Item::Divert {
                        is_conditional: true,
                        ..
                    })
                ) =>
            {
                Cap::from(1)
            }
            _ => Cap::EXACT,
        };
        Self::at(at, cap)
    }
}

fn is_printed(version: &Version, at: Pointer) -> bool {
    let next = Pointer {
        at: at.at + 1,
        ..at
    };
    version.code.item(next) == Some(&Item::Command(Command::Print)) && version.is_prose(next)
}

pub fn add(reads: &mut BTreeMap<Id, Read>, id: Id, read: Read) {
    reads
        .entry(id)
        .and_modify(|known| *known = known.and(read))
        .or_insert(read);
}

impl Reads {
    pub fn of(version: &Version) -> Self {
        let code = &version.code;
        let mut reads = Self {
            steers: vec![false; code.globals.len()],
            ..Self::default()
        };
        let (mut stored, mut computed) = (Vec::new(), Vec::new());
        for (at, item) in code.pointers() {
            let ahead = |by| Pointer {
                at: at.at + by,
                ..at
            };
            match (item, version.target(at)) {
                (Item::ReadCount(_), Some(id)) => {
                    add(&mut reads.visits, id, Read::by_use(version, at))
                }
                (Item::Choice { flags, .. }, Some(id)) if flags.is_once_only => {
                    add(&mut reads.visits, id, Read::at(at, Cap::from(1)));
                }
                (Item::Command(Command::VisitIndex), _) => {
                    // The index is one less than the count, but the count rises just before.
                    let cap = match (code.item(ahead(1)), code.item(ahead(2))) {
                        (Some(&Item::Int(last)), Some(Item::Native(Native::Min))) => {
                            Cap::from(last.max(0))
                        }
                        (
                            Some(&Item::Int(period @ 1..)),
                            Some(
                                Item::Native(Native::Remainder)
                                | Item::Command(Command::ShuffleIndex),
                            ),
                        ) => Cap { start: 0, period },
                        _ => Cap::EXACT,
                    };
                    add(&mut reads.visits, at.container, Read::at(at, cap));
                }
                (Item::Command(Command::Turns), _) => {
                    let read = Read::by_use(version, at);
                    reads.turns = Some(reads.turns.map_or(read, |known| known.and(read)));
                }
                (Item::Command(command @ (Command::TurnsSince | Command::ReadCount)), _) => {
                    let is_named = matches!(code.item(ahead(-1)), Some(Item::DivertTarget(_)));
                    let id = version.target(ahead(-1)).filter(|_| is_named);
                    computed.push((
                        *command == Command::TurnsSince,
                        id,
                        Read::by_use(version, at),
                    ));
                }
                (Item::DivertTarget(_), Some(id)) if version.kinds[id] != Kind::Plain => {
                    stored.push(id)
                }
                _ => {}
            }
            match (item, code.link(at)) {
                (Item::Variable(_), &Link::Global(global)) => {
                    let is_step = matches!(
                        (code.item(ahead(1)), code.item(ahead(2))),
                        (
                            Some(Item::Int(_)),
                            Some(Item::Native(Native::Add | Native::Subtract))
                        )
                    ) && [3, 4].iter().any(|&by| {
                        matches!(code.item(ahead(by)), Some(Item::Assign { .. }))
                            && *code.link(ahead(by)) == Link::Global(global)
                            && (by == 3
                                || code.item(ahead(3)) == Some(&Item::Command(Command::EndLogic)))
                    });
                    reads.steers[global] |= !is_step && !is_printed(version, at);
                }
                (Item::Divert { .. }, &Link::Global(global)) => reads.steers[global] = true,
                (_, Link::Value(Value::Reference(name, _))) => {
                    code.globals
                        .get_index_of(name)
                        .inspect(|&global| reads.steers[global] = true);
                }
                _ => {}
            }
        }
        stored.sort_unstable();
        stored.dedup();
        for (is_age, named, read) in computed {
            let table = if is_age {
                &mut reads.ages
            } else {
                &mut reads.visits
            };
            match named {
                Some(id) => add(table, id, read),
                None => stored.iter().for_each(|&id| add(table, id, read)),
            }
        }
        reads
    }
}
