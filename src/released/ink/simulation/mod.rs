//! Proves that a new game can do all that the released story does, with the same choices and values.
//!
//! Both stories are walked in step, past whatever only writes to the player. If they never part,
//! a save that is loaded rightly is a state of a new game, and can meet no fault that those don't.

mod skip;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::faults::Faults;
use super::loose::Loose;
use super::matching::{Origin, is_tunnel};
use super::version::{Offer, Version};
use super::versions::Versions;
use crate::language::ink::json::tree::{ChoiceFlags, Command, DivertKind, Item, Native};
use crate::language::ink::lower::index::{Id, ROOT};
use crate::language::ink::save::{Link, Name, Pointer, Value};
use crate::machine::Type;

/// A number of the new story that was another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tuning {
    pub at: Pointer,
    pub old: i32,
    pub new: i32,
}

/// `None` if the stories part. Otherwise they differ only in these numbers, and in how they set what is loose.
pub fn simulate(versions: &Versions, faults: &Faults, loose: &Loose) -> Option<BTreeSet<Tuning>> {
    let (old, new) = (versions.old, versions.new);
    let added = new
        .offers
        .iter()
        .filter(|it| versions.matching.older(*it.0).is_none());
    let mut walk = Walk {
        versions,
        faults,
        loose,
        added: added
            .map(|(_, offer)| {
                (
                    Pointer::new(offer.at.container, offer.preamble.start),
                    offer,
                )
            })
            .collect(),
        waiting: vec![[
            Cursor::at(Some(Pointer::new(ROOT, 0))),
            Cursor::at(Some(Pointer::new(ROOT, 0))),
        ]],
        temps: FxHashMap::default(),
        tunings: BTreeSet::new(),
        drifting: FxHashSet::default(),
        harmless_reads: FxHashSet::default(),
    };
    walk.lists_agree().then_some(())?;
    walk.add_ways_in()?;
    let mut seen = FxHashSet::default();
    while let Some([mut a, mut b]) = walk.waiting.pop() {
        walk.skip(old, &mut a, None)?;
        walk.skip(new, &mut b, Some(&a))?;
        walk.counts_agree(&a, &b).then_some(())?;
        if seen.insert((a.next, a.back, b.next, b.back)) {
            walk.compare(&a, &b)?;
        }
    }
    let is_safe = |(at, item): (Pointer, &Item)| {
        let read = match (item, new.code.link(at)) {
            (Item::Assign { .. }, _) if Some(at.container) == new.code.declarations() => None,
            (_, &Link::Global(global)) => Some(Drift::Global(global)),
            (_, Link::Value(Value::Reference(name, _))) => {
                new.code.globals.get_index_of(name).map(Drift::Global)
            }
            (Item::ReadCount(_) | Item::DivertTarget(_), _) => new.target(at).map(Drift::Count),
            _ => None,
        };
        read.is_none_or(|it| !walk.drifting.contains(&it)) || walk.harmless_reads.contains(&at)
    };
    new.code.pointers().all(is_safe).then_some(walk.tunings)
}

/// What a new game changes on the way, and an old save lacks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Drift {
    Global(usize),
    Count(Id),
}

#[derive(Default)]
struct Cursor {
    /// `None` where the content ends.
    next: Option<Pointer>,
    /// Where a choice's shared text goes back to.
    back: Option<Pointer>,
    /// The visits that were counted since the last effect.
    counted: Vec<Id>,
    /// The stretches that were passed since then.
    passed: Vec<Vec<Pointer>>,
}

struct Walk<'a> {
    versions: &'a Versions<'a>,
    faults: &'a Faults,
    loose: &'a Loose,
    /// The new choices, by their first item.
    added: FxHashMap<Pointer, &'a Offer>,
    waiting: Vec<[Cursor; 2]>,
    /// For each side, the other's name for a temp of a function.
    temps: FxHashMap<(bool, Id, Name), Name>,
    tunings: BTreeSet<Tuning>,
    drifting: FxHashSet<Drift>,
    /// The items of stretches that can't fail.
    harmless_reads: FxHashSet<Pointer>,
}

impl Cursor {
    fn at(next: Option<Pointer>) -> Self {
        Self {
            next,
            ..Self::default()
        }
    }

    fn jump(&mut self, version: &Version, left: Option<Id>, to: Pointer) {
        let entered = version.code.entered(left, to);
        let counted = entered.filter(|&(id, at_start)| {
            at_start || !version.code.index.container(id).counts_start_only
        });
        self.counted.extend(counted.map(|it| it.0));
        self.next = Some(to);
    }
}

impl Walk<'_> {
    /// An added item changes what comes after the last one, and what all of a list is.
    fn lists_agree(&self) -> bool {
        let (old, new) = (&self.versions.old.code, &self.versions.new.code);
        let is_kept =
            |(name, entries): &(Name, Vec<_>)| new.lists.of(name).is_ok_and(|now| now == entries);
        let is_number = |at| matches!(new.link(at), &Link::Global(it) if matches!(new.defaults[it].kind(), Type::Int | Type::Float));
        let asks_definition = |(at, item): (Pointer, &Item)| {
            let before = |by| Pointer {
                at: at.at - by,
                ..at
            };
            match item {
                Item::Native(Native::ListAll | Native::ListInvert)
                | Item::Command(Command::ListFromInt) => true,
                Item::Native(Native::Add | Native::Subtract) => match new.link(before(1)) {
                    Link::Value(Value::Int(_)) => !is_number(before(2)),
                    link => !matches!(link, Link::Value(_)),
                },
                _ => false,
            }
        };
        old.lists.0.iter().all(is_kept)
            || self.versions.matching.names.entries.is_empty()
                && !new.pointers().any(asks_definition)
    }

    /// Where the game jumps or calls, and where declared diverts lead.
    fn add_ways_in(&mut self) -> Option<()> {
        let (old, new) = (self.versions.old, self.versions.new);
        let [olds, news] = [old, new].map(|version| {
            let (program, game) = (version.program, &version.program.game);
            let ways = version.jumps.iter().chain(&game.calls);
            ways.filter_map(|it| {
                version
                    .code
                    .container_at(&program.sections[it.section as usize].name)
            })
            .collect::<Vec<_>>()
        });
        for id in olds {
            let same = self
                .versions
                .matching
                .newer(id)
                .filter(|it| news.contains(it))?;
            self.enter(id, same);
        }
        (old.program.start.is_some() <= new.program.start.is_some()).then_some(())?;
        // When the game may act depends on the lines and their tags, which the walk passes over.
        let game = &old.program.game;
        let is_timed = game
            .jumps
            .iter()
            .any(|it| it.trigger.as_ref().is_some_and(|it| it.tag.is_some()));
        let tags = |version: &Version| {
            version
                .code
                .pointers()
                .filter(|it| *it.1 == Item::Command(Command::BeginTag))
                .count()
        };
        (!is_timed || tags(old) <= tags(new)).then_some(())
    }

    fn enter(&mut self, old: Id, new: Id) {
        let sides = [(self.versions.old, old), (self.versions.new, new)];
        self.waiting.push(sides.map(|(version, id)| {
            let mut cursor = Cursor::default();
            cursor.jump(version, None, Pointer::new(id, 0));
            cursor
        }));
    }

    fn counts_agree(&mut self, old: &Cursor, new: &Cursor) -> bool {
        let (matching, reads) = (&self.versions.matching, &self.versions.new_reads);
        let is_read = |id: &Id| reads.visits.contains_key(id) || reads.ages.contains_key(id);
        let mut olds: Vec<_> = old
            .counted
            .iter()
            .filter_map(|&id| matching.newer(id))
            .filter(is_read)
            .collect();
        let (mut news, added): (Vec<_>, Vec<_>) = (new.counted.iter().copied().filter(is_read))
            .partition(|&id| matching.older(id).is_some());
        self.drifting.extend(added.into_iter().map(Drift::Count));
        olds.sort_unstable();
        news.sort_unstable();
        olds == news
    }

    fn has_same_default(&self, global: usize) -> bool {
        let (old, new) = (&self.versions.old.code, &self.versions.new.code);
        match (
            &self.versions.matching.names.globals[global],
            &new.defaults[global],
        ) {
            (&Some(Origin::Global(was)), Value::Target(path)) => {
                matches!(&old.defaults[was], Value::Target(it) if old.container_at(it).and_then(|id| self.versions.matching.newer(id)) == new.container_at(path))
            }
            (&Some(Origin::Global(was)), default) => old.defaults[was] == *default,
            _ => true,
        }
    }

    /// Holds two effects to be one, and queues what follows them.
    fn compare(&mut self, old_cursor: &Cursor, new_cursor: &Cursor) -> Option<()> {
        let (old, new, matching) = (
            self.versions.old,
            self.versions.new,
            &self.versions.matching,
        );
        let (Some(a), Some(b)) = (old_cursor.next, new_cursor.next) else {
            return (old_cursor.next == new_cursor.next).then_some(());
        };
        let sides = [(old, a, old_cursor.back), (new, b, new_cursor.back)];
        let later = |by: i32| {
            sides.map(|(version, at, back)| Cursor {
                back,
                ..Cursor::at(version.code.after(Pointer {
                    at: at.at + by,
                    ..at
                }))
            })
        };
        let has_same_target = old
            .target(a)
            .is_some_and(|id| matching.newer(id) == new.target(b) && new.target(b).is_some());
        let (x, y) = (old.code.item(a)?, new.code.item(b)?);
        match (x, y) {
            (Item::Choice { flags, .. }, Item::Choice { flags: other, .. }) => {
                let logic = |it: &ChoiceFlags| (it.has_condition, it.is_fallback, it.is_once_only);
                (has_same_target && logic(flags) == logic(other)).then_some(())?;
                self.follow(sides)?;
            }
            (
                Item::Divert {
                    kind,
                    target,
                    is_variable,
                    is_conditional,
                },
                Item::Divert {
                    kind: other,
                    target: name,
                    is_variable: is_held,
                    is_conditional: is_tested,
                },
            ) => {
                ((kind, is_variable, is_conditional) == (other, is_held, is_tested))
                    .then_some(())?;
                (!is_tunnel(x) || matching.newer_item(a) == Some(b)).then_some(())?;
                match kind {
                    _ if *is_variable => self.same_variable(a, b)?,
                    DivertKind::External { .. } if target != name => return None,
                    DivertKind::External { .. }
                        if old.target(a).is_none() && new.target(b).is_none() => {}
                    _ => self.follow(sides)?,
                }
                if *kind == DivertKind::Plain && !is_conditional {
                    return Some(());
                }
            }
            (Item::ReadCount(_), Item::ReadCount(_)) => has_same_target.then_some(())?,
            (Item::DivertTarget(_), Item::DivertTarget(_)) if has_same_target => {
                self.enter(old.target(a)?, new.target(b)?)
            }
            (Item::DivertTarget(_), _) => return None,
            (Item::Variable(_), Item::Variable(_))
            | (Item::VariablePointer { .. }, Item::VariablePointer { .. }) => {
                self.same_variable(a, b)?
            }
            (
                Item::Assign { is_declaration, .. },
                Item::Assign {
                    is_declaration: other,
                    ..
                },
            ) if is_declaration == other => self.same_variable(a, b)?,
            (&Item::Int(old), &Item::Int(new)) if old != new => {
                _ = self.tunings.insert(Tuning { at: b, old, new })
            }
            _ if x != y => return None,
            (Item::Command(Command::VisitIndex), _) => {
                (matching.newer(a.container) == Some(b.container)).then_some(())?
            }
            (Item::Command(Command::StartThread), _) => self.waiting.push(later(1)),
            (
                Item::Command(
                    Command::Done
                    | Command::End
                    | Command::ReturnFromFunction
                    | Command::ReturnFromTunnel,
                ),
                _,
            ) => return Some(()),
            _ => {}
        }
        self.waiting.push(later(0));
        Some(())
    }

    fn follow(&mut self, sides: [(&Version, Pointer, Option<Pointer>); 2]) -> Option<()> {
        let [a, b] = sides.map(|(version, at, back)| {
            let (to, back) = match (version.code.item(at)?, version.code.link(at)) {
                (
                    Item::Divert {
                        kind: DivertKind::Plain,
                        ..
                    },
                    &Link::Divert(to),
                ) => (to, back),
                _ => (Pointer::new(version.target(at)?, 0), None),
            };
            let mut cursor = Cursor {
                back,
                ..Cursor::default()
            };
            cursor.jump(version, Some(at.container), to);
            Some(cursor)
        });
        self.waiting.push([a?, b?]);
        Some(())
    }

    fn same_variable(&mut self, a: Pointer, b: Pointer) -> Option<()> {
        let (old, new) = (self.versions.old, self.versions.new);
        let variable = |version: &Version, at| match version.code.link(at) {
            Link::Value(Value::Reference(name, _)) => (version.code.globals.get_index_of(name))
                .map_or(Link::Temp(name.clone()), Link::Global),
            link => link.clone(),
        };
        match (variable(old, a), variable(new, b)) {
            (Link::Global(was), Link::Global(is)) => {
                let names = &self.versions.matching.names;
                (names.globals[is] == Some(Origin::Global(was))
                    && names.newer_global(was) == Some(is))
                .then_some(())?;
                match (&old.code.defaults[was], &new.code.defaults[is]) {
                    (&Value::Int(old_number), &Value::Int(number))
                        if old_number != number && !new.is_written[is] && !old.is_written[was] =>
                    {
                        self.tunings.insert(Tuning {
                            at: b,
                            old: old_number,
                            new: number,
                        });
                    }
                    _ if !self.has_same_default(is) => return None,
                    (Value::Target(from), Value::Target(to)) => {
                        self.enter(old.code.container_at(from)?, new.code.container_at(to)?)
                    }
                    _ => {}
                }
                Some(())
            }
            (Link::Temp(was), Link::Temp(is))
                if old.is_in_function(a.container) && new.is_in_function(b.container) =>
            {
                let [from, to] = [old.section(a.container), new.section(b.container)];
                let is_steady = *self
                    .temps
                    .entry((false, from, was.clone()))
                    .or_insert(is.clone())
                    == is;
                (is_steady && *self.temps.entry((true, to, is)).or_insert(was.clone()) == was)
                    .then_some(())
            }
            (was, is) => (was == is).then_some(()),
        }
    }
}
