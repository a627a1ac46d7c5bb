//! Gives each variable, counter and temp of a story its index.

use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{Id, Index, Position};
use crate::language::ink::json::tree::{Command, DivertKind, Item, Native, Story};
use crate::machine::{Builder, Catalog, Heap, ItemOrder, Slot, SlotKind, TempId, Value};
use crate::source::Outline;

/// The temp in which compiled choices keep the way back from their shared text.
pub const RETURN_TEMP: &str = "$r";

#[derive(Default)]
pub struct Names<'s> {
    pub globals: FxHashMap<&'s str, Slot>,
    /// Only containers whose count the story can read have a slot.
    pub visits: FxHashMap<Id, Slot>,
    pub ages: FxHashMap<Id, Slot>,
    pub turns: Option<Slot>,
    /// The knots that are called as functions.
    pub called: FxHashSet<Id>,
    /// The positions that something diverts to.
    pub destinations: FxHashSet<Position>,
    /// The knots that flow enters or leaves within one frame. They share their temps.
    open_knots: FxHashSet<Id>,
    temps: FxHashMap<(Option<Id>, &'s str), TempId>,
}

impl<'s> Names<'s> {
    pub fn new(story: &Story, index: &Index<'s>, outline: &Outline, out: &mut Builder) -> Self {
        out.program.heap = Heap::new(catalog(story, index));
        let mut names = Self::default();
        names.add_globals(index, outline, out);
        if out.program.heap.catalog.shows_origins {
            out.program.list_holders = (0..out.program.slots.len() as Slot).collect();
            out.program.given_origins = Some(out.add_slot("", SlotKind::Summary, Value::Unset));
        }
        names.add_counters(index, out);
        names.follow_diverts(index);
        names
    }

    fn add_globals(&mut self, index: &Index<'s>, outline: &Outline, out: &mut Builder) {
        let places: FxHashMap<_, _> = outline
            .variables
            .iter()
            .map(|v| (&*v.name, v.place))
            .collect();
        for (_, item) in index.items() {
            if let Item::Assign {
                name,
                is_global: true,
                is_declaration: true,
            } = item
            {
                out.place = places.get(name.as_str()).copied().flatten();
                let slot = || out.add_slot(name, SlotKind::Variable, Value::Int(0));
                self.globals.entry(name).or_insert_with(slot);
            }
        }
    }

    fn add_counters(&mut self, index: &Index<'s>, out: &mut Builder) {
        // One pass for all three, since a large story doesn't fit the processor's caches.
        let counting = index.items().filter_map(|(_, item)| match item {
            Item::Command(
                command @ (Command::ReadCount | Command::TurnsSince | Command::Turns),
            ) => Some(*command),
            _ => None,
        });
        let counting: Vec<Command> = counting.collect();
        let uses = |command| counting.contains(&command);
        let (reads_visits, reads_ages) = (uses(Command::ReadCount), uses(Command::TurnsSince));
        for (from, item) in index.items() {
            let (path, visits, age) = match item {
                Item::ReadCount(path) => (path, true, false),
                Item::Choice { target, flags } if flags.is_once_only => (target, true, false),
                Item::DivertTarget(path) => (path, reads_visits, reads_ages),
                _ => continue,
            };
            let Some(id) = index.find_container(from, path) else {
                continue;
            };
            let container = index.container(id);
            out.place = container.place;
            let mut add =
                |kind, initial| out.add_slot(&index.readable_path(id), kind, Value::Int(initial));
            let is_graft = index.entries[from].is_graft;
            if visits && (container.counts_visits || is_graft) {
                self.visits
                    .entry(id)
                    .or_insert_with(|| add(SlotKind::Visits, 0));
            }
            if age && (container.counts_turns || is_graft) {
                self.ages
                    .entry(id)
                    .or_insert_with(|| add(SlotKind::Age, -1));
            }
        }
        out.place = None;
        self.turns =
            (uses(Command::Turns)).then(|| out.add_slot("TURNS()", SlotKind::Age, Value::Int(0)));
        out.program.ages = self.ages.values().copied().chain(self.turns).collect();
        out.program.ages.sort_unstable();
    }

    fn follow_diverts(&mut self, index: &Index<'s>) {
        for container in 0..index.entries.len() {
            if let Some(Item::Choice { .. }) = index.item(Position::start(container)) {
                // A divert here may offer the choice itself, and go on after it.
                self.destinations.insert(Position { container, at: 1 });
            }
        }
        for (from, item) in index.items() {
            let own_knot = index.entries[from].knot;
            let (path, kind) = match item {
                Item::Divert {
                    target,
                    is_variable: true,
                    kind: DivertKind::Plain,
                    ..
                } => {
                    self.open_knots
                        .extend(own_knot.filter(|_| target != RETURN_TEMP));
                    continue;
                }
                Item::Command(Command::ReturnFromTunnel) => {
                    self.open_knots.extend(own_knot);
                    continue;
                }
                Item::Divert {
                    target,
                    kind,
                    is_variable: false,
                    ..
                } => (target, *kind),
                Item::Choice { target, .. } | Item::DivertTarget(target) => {
                    (target, DivertKind::Plain)
                }
                _ => continue,
            };
            let Some(position) = index.find_position(from, path) else {
                continue;
            };
            self.destinations.insert(position);
            if let Some(Item::Choice { .. }) = index.item(position) {
                self.destinations.insert(position.after(1));
            }
            let knot = index.entries[position.container].knot;
            match kind {
                DivertKind::Function | DivertKind::External { .. } => self.called.extend(knot),
                _ if index.entries[from].is_graft => {}
                _ if knot != own_knot || matches!(item, Item::DivertTarget(_)) => {
                    self.open_knots.extend(knot.into_iter().chain(own_knot));
                }
                _ => {}
            }
        }
    }

    pub fn is_counted(&self, id: Id) -> bool {
        self.visits.contains_key(&id) || self.ages.contains_key(&id)
    }

    /// Temps of one name are one temp, except in functions, whose frames nothing else can use.
    pub fn temp(&mut self, name: &'s str, knot: Option<Id>, out: &mut Builder) -> TempId {
        let scope =
            knot.filter(|knot| self.called.contains(knot) && !self.open_knots.contains(knot));
        *self.temps.entry((scope, name)).or_insert_with(|| {
            out.program.temp_names.push(name.to_owned());
            out.program.temp_names.len() as TempId - 1
        })
    }
}

/// The index of a temp among those that are passed by reference.
pub fn share_temp(temp: TempId, out: &mut Builder) -> Result<u16> {
    let known = out
        .program
        .shared_temps
        .iter()
        .position(|shared| shared.0 == temp);
    let index = known.unwrap_or_else(|| {
        let name = out.program.temp_names[temp as usize].clone();
        let slot = out.add_slot(&name, SlotKind::Summary, Value::Unset);
        out.program.shared_temps.push((temp, slot));
        out.program.shared_temps.len() - 1
    });
    u16::try_from(index).context("it passes more than 65,536 different temps by `ref`")
}

fn catalog(story: &Story, index: &Index) -> Catalog {
    let uses = |natives: [Native; 2]| {
        index
            .items()
            .any(|(_, item)| matches!(item, Item::Native(native) if natives.contains(native)))
    };
    let shows_origins = uses([Native::ListAll, Native::ListInvert]);
    let order = match (uses([Native::ListMin, Native::ListMax]), shows_origins) {
        (false, _) => ItemOrder::Unseen,
        (true, false) => ItemOrder::AmongTies,
        (true, true) => ItemOrder::AmongOrigins,
    };
    let mut catalog = Catalog::new(
        story.lists.iter().map(|list| (&*list.name, &*list.items)),
        order,
    );
    catalog.shows_origins = shows_origins;
    catalog
}
