//! Writes the instructions for containers and text. Diverts and choices are in `flow`, the rest in `logic`.

use std::collections::VecDeque;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::index::{DECLARATIONS, Id, Index, Position, ROOT};
use super::logic::operator;
use super::names::{Names, RETURN_TEMP, share_temp};
use super::state::{Instance, Lowering};
use super::watches::Spot;
use crate::language::ink::json::start::Start;
use crate::language::ink::json::tree::{Command, Item, Node, Role, Story};
use crate::machine::{
    Ask, Builder, Construct, Op, Pc, Program, Section, SectionId, Slot, SlotKind, Value,
};
use crate::source::{Outline, SectionKind};

/// No story has a shuffle this long; a damaged file might.
const MAX_SHUFFLE_BRANCHES: i32 = 100_000;

impl<'s> Lowering<'s> {
    pub fn new(story: &Story, index: &'s Index<'s>, outline: &Outline) -> Self {
        let mut out = Builder::default();
        let mut lowering = Self {
            index,
            names: Names::new(story, index, outline, &mut out),
            out,
            sections: FxHashMap::default(),
            labels: FxHashMap::default(),
            targets: FxHashMap::default(),
            externals: FxHashMap::default(),
            detours: Vec::new(),
            instance: Instance::default(),
            label_lines: Vec::new(),
            in_label: false,
            in_logic: false,
            dry_place: None,
            after_choice: false,
            has_copy: false,
            spots: FxHashMap::default(),
            branch_of: None,
            waiting: VecDeque::from([(ROOT, Instance::default(), None)]),
            sequences: FxHashMap::default(),
            steppers: Vec::new(),
            unmapped_line: None,
            literal_depth: 0,
            redeal: None,
            dealt: Vec::new(),
        };
        lowering.add_sections(outline);
        lowering
    }

    /// Gives the program, and where its declarations start.
    pub fn run(&mut self, start: Option<&'s Start>) -> Result<(Program, Option<Pc>)> {
        (self.out.place, self.out.section) = (None, None);
        self.out.program.start = Some(self.out.here());
        let mut setup = None;
        while let Some((id, instance, branch_of)) = self.waiting.pop_front() {
            if self.index.child_named(ROOT, DECLARATIONS) == Some(id) {
                setup = Some(self.out.program.ops.len() as Pc);
            }
            let before = self.waiting.len();
            (self.instance, self.branch_of) = (instance, branch_of);
            self.emit_to_the_end(id)?;
            // Children come right after their parent, which keeps the program in reading order.
            self.waiting.rotate_right(self.waiting.len() - before);
        }
        if let Some(start) = start {
            self.emit_resumption(start)?;
        }
        self.emit_detours();
        self.emit_redeal();
        Ok((std::mem::take(&mut self.out).finish(), setup))
    }

    fn add_sections(&mut self, outline: &Outline) {
        let index = self.index;
        let outlined: FxHashMap<_, _> = outline.sections.iter().map(|s| (&*s.name, s)).collect();
        let mut found: Vec<_> = (0..index.entries.len())
            .filter(|&id| index.entries[id].section == Some(id))
            .map(|id| (id, index.path(id)))
            .map(|(id, name)| (outlined.get(name.as_str()).copied(), id, name))
            .collect();
        let place_of = |id, known: Option<&crate::source::Section>| {
            known
                .and_then(|section| section.place)
                .or(index.container(id).place)
        };
        found.sort_by_key(|&(known, id, _)| (place_of(id, known), index.entries[id].knot, id));
        self.sections = found.iter().map(|entry| entry.1).zip(0..).collect();
        let functions = super::functions::by_their_bodies(index);
        for (known, id, name) in found {
            let knot = index.entries[id].knot.filter(|&knot| knot != id);
            let kind = match knot {
                Some(_) => SectionKind::Stitch,
                None if self.names.called.contains(&id) || functions.contains(&id) => {
                    SectionKind::Function
                }
                None => SectionKind::Knot,
            };
            let content = index.container(id).content.iter();
            let parameters = content.take_while(|node| matches!(node.item, Item::Assign { .. }));
            (self.out.place, self.out.section) = (place_of(id, known), Some(self.sections[&id]));
            let section = Section {
                name,
                kind: known.map_or(kind, |section| section.kind),
                parameters: parameters.count(),
                parent: knot.map(|knot| self.sections[&knot]),
                place: self.out.place,
                mark: self.out.add_mark(false),
                entry: self.detour_from_game(id),
            };
            self.out.program.sections.push(section);
        }
    }

    /// Writes a container that nothing follows.
    pub fn emit_to_the_end(&mut self, id: Id) -> Result<()> {
        self.out.section = self.section_of(id);
        (self.in_logic, self.in_label, self.after_choice) = (false, false, false);
        self.dry_place = self.index.container(id).place;
        self.emit_content(id, self.index.container(id).content.len())?;
        self.out.place = self.dry_place;
        let construct = match self.after_choice {
            true => Construct::EndOfChoices,
            false => Construct::Plain,
        };
        self.out.emit_as(construct, |out| out.emit(Op::RunOut));
        Ok(())
    }

    pub fn section_of(&self, id: Id) -> Option<SectionId> {
        self.index.entries[id]
            .section
            .map(|section| self.sections[&section])
    }

    /// Writes the first `count` items of a container. Whoever enters it has counted the visit.
    pub fn emit_content(&mut self, id: Id, count: usize) -> Result<()> {
        let named = self.index.entries[id].named.iter();
        let separate = named.filter(|&&child| !self.index.is_shared_text(child));
        let next_offer =
            (self.in_label || self.instance.is_label).then_some(self.out.program.offers.len());
        let branch_of = self.branch_of.or(next_offer);
        self.waiting
            .extend(separate.map(|&child| (child, self.instance, branch_of)));
        let mut position = Position::start(id);
        let mut labels = Vec::new();
        loop {
            if position.at == 0 || self.names.destinations.contains(&position) {
                let label = self.label(position);
                self.out.bind(label);
            }
            if position.at == 0 {
                self.mark(Spot::Top(id));
            }
            if position.at >= count {
                return Ok(());
            }
            let node = &self.index.container(id).content[position.at];
            self.out.place = node.place;
            if node.item == Item::Command(Command::BeginLogic) && labels.last() < Some(&position.at)
            {
                labels = self.index.choice_labels(position);
            }
            let is_label_edge = labels.contains(&position.at);
            position.at += stacker::maybe_grow(64 << 10, 1 << 20, || match is_label_edge {
                true => Ok(self.emit_label_edge(node)),
                false => self.emit_item(position, node),
            })?;
        }
    }

    /// Gives a watched spot instructions of its own, so that no jump to what follows passes it.
    fn mark(&mut self, spot: Spot) {
        if let Some(marks) = self.spots.get_mut(&spot) {
            marks.push(self.out.program.ops.len() as Pc + 1);
            self.out.emit_all([Op::Push(Value::Void), Op::Pop]);
        }
    }

    fn emit_label_edge(&mut self, node: &Node) -> usize {
        self.in_label = node.item == Item::Command(Command::BeginString);
        self.in_logic = !self.in_label;
        self.out.emit(if self.in_label {
            Op::BeginLabel
        } else {
            Op::EndLabel
        });
        1
    }

    /// Gives the number of items that it has dealt with.
    fn emit_item(&mut self, position: Position, node: &'s Node) -> Result<usize> {
        if let Some(taken) = self.emit_idiom(position) {
            return Ok(taken);
        }
        if let (Role::Spot, Some(place)) = (node.role, node.place) {
            self.mark(Spot::Comment(place));
        }
        let is_content = match &node.item {
            Item::Text(text) => !text.trim().is_empty(),
            Item::Container(container) => container.place.is_some(),
            // Branches join here, so the flow runs dry after them all and not in the last one.
            Item::Command(Command::Nop) => !self.after_choice,
            Item::Choice { .. } => false,
            _ => true,
        };
        if is_content && !self.in_label && !(self.after_choice && self.leads_to_choice(node)) {
            self.dry_place = node.place.or(self.dry_place);
            self.after_choice = false;
        }
        let from = position.container;
        match &node.item {
            Item::Container(_) => {
                let child = self
                    .index
                    .child_at(position)
                    .context("a container is out of place")?;
                self.count_visit(child);
                self.emit_content(child, self.index.container(child).content.len())?;
            }
            Item::Text(text) if self.in_logic => {
                let value = self.out.program.heap.add_text(text);
                self.out.emit(Op::Push(value));
            }
            Item::Text(text) => self.emit_text(text, node),
            Item::LegacyTag(text) => {
                self.show(node, true);
                self.out.emit(Op::BeginTag);
                self.out.emit_text(text);
                self.out.emit(Op::EndTag);
            }
            Item::Glue => self.out.emit(Op::Glue),
            Item::Command(Command::StartThread) => return self.emit_thread(position),
            Item::Command(command) => self.emit_command(*command, from, node),
            Item::Native(native) => self.out.emit(operator(*native)),
            Item::Divert { .. } => self.emit_divert(position)?,
            Item::Choice { .. } => self.emit_choice(position, Some(from)),
            Item::Variable(name) => self.emit_load(name, from),
            Item::ReadCount(path) => {
                let counted = self.index.find_container(from, path);
                match counted.and_then(|id| self.names.visits.get(&id)) {
                    Some(&slot) => self.out.emit(Op::Load(slot)),
                    None => self
                        .out
                        .emit_failure(&format!("visits to `{path}` aren't counted")),
                }
            }
            Item::Assign {
                name,
                is_global,
                is_declaration,
            } => {
                let global = self.names.globals.get(name.as_str()).copied();
                let op = match global.filter(|_| *is_global || !is_declaration) {
                    Some(slot) => Op::Store(slot),
                    None if *is_declaration => Op::DeclareTemp(self.temp(name, from)),
                    None => Op::StoreTemp(self.temp(name, from)),
                };
                self.out.emit(op);
            }
            // Outside logic a value is written, and only text shows.
            _ if !self.in_logic => {}
            Item::Int(number) => self.out.emit(Op::Push(Value::Int(*number))),
            Item::Float(number) => self.out.emit(Op::Push(Value::float(*number))),
            Item::Bool(flag) => self.out.emit(Op::Push(Value::Bool(*flag))),
            Item::Void => self.out.emit(Op::Push(Value::Void)),
            Item::List { items, origins } => {
                self.emit_list(items, origins)?;
                let is_used_up =
                    matches!(self.index.item(position.after(1)), Some(Item::Native(_)));
                let declarations = self.index.child_named(ROOT, DECLARATIONS);
                if !is_used_up && self.index.lineage(from).all(|id| Some(id) != declarations) {
                    self.keep_empty_list();
                }
            }
            Item::DivertTarget(path) => self.emit_target(from, path),
            Item::VariablePointer { name, .. } => {
                let op = match self.names.globals.get(name.as_str()) {
                    Some(&slot) => Op::Push(Value::Global(slot)),
                    None => Op::ReferTemp(share_temp(self.temp(name, from), &mut self.out)?),
                };
                self.out.emit(op);
            }
        }
        Ok(1)
    }

    /// Whether an item that follows a choice may only be working out the next one.
    fn leads_to_choice(&self, node: &Node) -> bool {
        self.in_logic
            || matches!(
                node.item,
                Item::Command(Command::BeginLogic) | Item::Container(_)
            )
    }

    /// Writes a run of items that means one simple thing.
    fn emit_idiom(&mut self, position: Position) -> Option<usize> {
        use Command::{BeginLogic, BeginString, EndLogic, EndString, ShuffleIndex, VisitIndex};
        use Item::Command as Do;
        let id = position.container;
        let ahead = |by| {
            let is_entered = by > 0 && self.names.destinations.contains(&position.after(by));
            self.index.item(position.after(by)).filter(|_| !is_entered)
        };
        if !matches!(
            ahead(0)?,
            Do(BeginLogic | BeginString | VisitIndex) | Item::Int(_) | Item::DivertTarget(_)
        ) {
            return None;
        }
        let keeps_return =
            |item: &Item| matches!(item, Item::Assign { name, .. } if name == RETURN_TEMP);
        Some(match (ahead(0)?, ahead(1)?, ahead(2), ahead(3)) {
            (Item::DivertTarget(_), assign, ..) if keeps_return(assign) => 2,
            (Do(BeginLogic), Item::DivertTarget(_), Some(Do(EndLogic)), Some(assign))
                if keeps_return(assign) =>
            {
                4
            }
            (Do(BeginString), Item::Text(text), Some(Do(EndString)), _)
                if !text.contains('\n')
                    && self.index.container(id).content[position.at + 1].role == Role::Logic =>
            {
                let value = self.out.program.heap.add_text(text);
                self.out.emit(Op::Push(value));
                3
            }
            (Do(VisitIndex), Item::Int(branches), Some(Do(ShuffleIndex)), _) => {
                self.emit_shuffle(id, *branches);
                3
            }
            (Item::Int(branches), Do(ShuffleIndex), ..) => {
                self.out.emit(Op::Pop);
                self.emit_shuffle(id, *branches);
                2
            }
            (
                Item::DivertTarget(path),
                Do(command @ (Command::TurnsSince | Command::ReadCount)),
                ..,
            ) => {
                let slots = if *command == Command::TurnsSince {
                    &self.names.ages
                } else {
                    &self.names.visits
                };
                self.out
                    .emit(Op::Load(*slots.get(&self.index.find_container(id, path)?)?));
                2
            }
            _ => return None,
        })
    }

    fn emit_text(&mut self, text: &str, node: &Node) {
        if text == "\n" {
            self.unmapped_line = None;
            return self.out.emit(Op::Newline);
        }
        self.show(node, !text.trim().is_empty());
        self.out.emit_text(text);
    }

    pub(super) fn show(&mut self, node: &Node, is_visible: bool) {
        let line = match (node.place, node.role) {
            (Some(_), Role::Logic) => return,
            (Some(_), _) => self.out.line(),
            (None, _)
                if !is_visible
                    || self.literal_depth > 0
                    || self.in_label
                    || self.branch_of.is_some() =>
            {
                return;
            }
            (None, _) => match self.unmapped_line {
                Some(line) if self.out.program.marks[line as usize].section == self.out.section => {
                    line
                }
                _ => *self.unmapped_line.insert(self.out.line()),
            },
        };
        // A label runs whether or not its choice is offered, and only the offer shows it.
        match self
            .branch_of
            .and_then(|id| self.out.program.offers.get(id))
        {
            Some(offer) if offer.lines.contains(&line) => {}
            None if self.in_label || self.instance.is_label => self.label_lines.push(line),
            _ => self.out.emit(Op::Show(line)),
        }
    }

    fn emit_shuffle(&mut self, id: Id, branches: i32) {
        if !(1..=MAX_SHUFFLE_BRANCHES).contains(&branches) {
            return self
                .out
                .emit_failure(&format!("a shuffle can't have {branches} branches"));
        }
        let slots = Ask::shuffle_slots(0, branches as u32).len();
        let slot = self.sequence_slot(id, SlotKind::Shuffle, slots);
        self.steppers.push((id, slot, Some(branches as u32)));
        self.dealt.extend(slot..slot + slots as Slot - 1);
        self.out.emit(Op::Shuffle(slot, branches as u32));
    }

    /// A new seed orders each shuffle anew. It keeps its place in its round, so what is left of
    /// the round may repeat what came before.
    fn emit_redeal(&mut self) {
        let Some(label) = self.redeal else { return };
        (self.out.place, self.out.section) = (None, None);
        self.out.bind(label);
        for &slot in &self.dealt {
            self.out
                .emit_all([Op::Push(Value::Int(0)), Op::Store(slot)]);
        }
        self.out.emit_all([Op::Push(Value::Void), Op::Return]);
    }

    /// Both copies of a choice's shared text step through one sequence.
    pub(super) fn sequence_slot(&mut self, id: Id, kind: SlotKind, count: usize) -> Slot {
        let out = &mut self.out;
        let mut add = || {
            (0..count)
                .map(|_| out.add_slot("", kind, Value::Int(0)))
                .min()
                .unwrap_or(0)
        };
        if self.instance == Instance::default() {
            return add();
        }
        *self
            .sequences
            .entry((id, kind == SlotKind::Shuffle))
            .or_insert_with(add)
    }
}
