//! Writes diverts, threads and choices, with the visits that each of them counts.

use anyhow::Result;

use super::index::{Id, Index, Position, ROOT};
use super::names::RETURN_TEMP;
use super::state::{Detour, Instance, Journey, Lowering};
use crate::language::ink::json::tree::{Command, DivertKind, Item};
use crate::machine::{
    Binary, Construct, External, FrameKind, Label, Offer, Op, Target, Unary, Value,
};

impl<'s> Lowering<'s> {
    pub fn label(&mut self, position: Position) -> Label {
        let is_inside = |(text, _)| self.index.lineage(position.container).any(|id| id == text);
        let instance = if self.instance.copy.is_some_and(is_inside) {
            self.instance
        } else {
            Instance::default()
        };
        *self
            .labels
            .entry((position, instance))
            .or_insert_with(|| self.out.label())
    }

    pub fn emit_divert(&mut self, position: Position) -> Result<()> {
        let Some(Item::Divert {
            kind,
            target,
            is_variable,
            is_conditional,
        }) = self.index.item(position)
        else {
            return Ok(());
        };
        let from = position.container;
        let destination = self
            .index
            .find_position(from, target)
            .filter(|_| !is_variable);
        if *is_conditional {
            if let (DivertKind::Plain, Some(destination)) = (kind, destination) {
                let label = self.arrival(from, destination);
                // Compiled ink compares a copy of the subject with each case.
                let construct = match std::mem::take(&mut self.has_copy) {
                    true => Construct::Case,
                    false => Construct::Plain,
                };
                self.out
                    .emit_as(construct, |out| out.emit(Op::JumpIf(label)));
                return Ok(());
            }
            let (taken, skipped) = (self.out.label(), self.out.label());
            self.out.emit_all([Op::JumpIf(taken), Op::Jump(skipped)]);
            self.out.bind(taken);
            self.emit_transfer(position, *kind, target, *is_variable)?;
            self.out.bind(skipped);
            return Ok(());
        }
        self.emit_transfer(position, *kind, target, *is_variable)
    }

    fn emit_transfer(
        &mut self,
        position: Position,
        kind: DivertKind,
        target: &'s str,
        is_variable: bool,
    ) -> Result<()> {
        let from = position.container;
        let frame = match kind {
            DivertKind::Plain => None,
            DivertKind::Function => Some(FrameKind::Function),
            DivertKind::Tunnel => Some(FrameKind::Tunnel),
            DivertKind::External { arguments } => {
                self.emit_external(target, arguments);
                return Ok(());
            }
        };
        if is_variable {
            self.emit_load(target, from);
            self.out.emit(frame.map_or(Op::JumpToValue, Op::CallValue));
            return Ok(());
        }
        match (self.index.find_position(from, target), frame) {
            (None, _) => self.out.emit_failure(&format!(
                "the story diverts to `{target}`, which doesn't exist"
            )),
            (Some(to), Some(frame)) => {
                let label = self.arrival(from, to);
                self.out.emit(Op::Call(frame, label));
            }
            (Some(to), None)
                if self.index.is_shared_text(to.container) && self.instance.copy.is_none() =>
            {
                let outer = self.instance;
                self.instance = Instance {
                    copy: Some((to.container, position)),
                    is_label: self.in_label,
                };
                self.emit_content(
                    to.container,
                    self.index.container(to.container).content.len() - 1,
                )?;
                self.instance = outer;
            }
            (Some(to), None) => self.emit_journey(Journey::From(Some(from), to)),
        }
        Ok(())
    }

    pub fn emit_thread(&mut self, position: Position) -> Result<usize> {
        let resume = self.out.label();
        self.out.emit(Op::Thread(resume));
        self.emit_divert(position.after(1))?;
        self.out.bind(resume);
        Ok(2)
    }

    fn emit_external(&mut self, name: &'s str, arguments: u32) {
        let fallback = self.index.child_named(ROOT, name);
        let id = self
            .externals
            .get(&(name, arguments))
            .copied()
            .unwrap_or_else(|| {
                let external = External {
                    name: name.to_owned(),
                    arguments,
                    fallback: fallback.map(|id| {
                        self.detour(Journey::From(Some(ROOT), Position::start(id)), false)
                    }),
                    stub: Value::Int(0),
                    returns: None,
                };
                self.out.program.externals.push(external);
                self.out.program.externals.len() as u32 - 1
            });
        self.externals.insert((name, arguments), id);
        self.out.emit(Op::External(id));
    }

    pub fn emit_target(&mut self, from: Id, path: &str) {
        let Some(id) = self.index.find_container(from, path) else {
            return self.out.emit_failure(&format!(
                "the story refers to `{path}`, which doesn't exist"
            ));
        };
        let target = self.targets.get(&id).copied().unwrap_or_else(|| {
            let target = Target {
                name: self.index.path(id),
                pc: self.detour(Journey::Stored(id), false),
                visits: self.names.visits.get(&id).copied(),
                age: self.names.ages.get(&id).copied(),
            };
            self.out.program.targets.push(target);
            self.out.program.targets.len() as u32 - 1
        });
        self.targets.insert(id, target);
        self.out.emit(Op::Push(Value::Target(target)));
    }

    /// `previous` holds the item that ran before the choice: taking it counts visits from there.
    pub fn emit_choice(&mut self, position: Position, previous: Option<Id>) {
        let Some(Item::Choice { target, flags }) = self.index.item(position) else {
            return;
        };
        let Some(to) = self.index.find_position(position.container, target) else {
            return self.out.emit_failure(&format!(
                "this choice leads to `{target}`, which doesn't exist"
            ));
        };
        let visits = self
            .names
            .visits
            .get(&to.container)
            .copied()
            .filter(|_| flags.is_once_only);
        match (flags.has_condition, visits) {
            (true, Some(slot)) => self.out.emit_all([
                Op::Unary(Unary::Truth),
                Op::Load(slot),
                Op::Unary(Unary::Not),
                Op::Binary(Binary::And),
            ]),
            (false, Some(slot)) => self.out.emit_all([Op::Load(slot), Op::Unary(Unary::Not)]),
            (false, None) => self.out.emit(Op::Push(Value::Bool(true))),
            (true, None) => {}
        }
        let mut lines = std::mem::take(&mut self.label_lines);
        if !flags.is_fallback {
            lines.push(self.out.line());
        }
        lines.sort_unstable();
        lines.dedup();
        let offer = Offer {
            pc: self.detour(Journey::From(previous, to), !flags.is_fallback),
            is_fallback: flags.is_fallback,
            lines,
            once: visits,
        };
        self.out.emit_offer(offer);
        if !std::mem::replace(&mut self.after_choice, true) {
            self.dry_place = self.out.place;
        }
    }

    pub fn detour_from_game(&mut self, section: Id) -> Label {
        self.detour(Journey::From(None, Position::start(section)), true)
    }

    /// The label to jump to, which is the destination itself when there is nothing to count.
    fn arrival(&mut self, from: Id, to: Position) -> Label {
        let is_direct = self.section_of(from) == self.section_of(to.container)
            && !self
                .index
                .entered(Some(from), to)
                .iter()
                .any(|&id| self.names.is_counted(id))
            && self.index.bare_choice_at(to).is_none();
        if is_direct {
            self.label(to)
        } else {
            self.detour(Journey::From(Some(from), to), false)
        }
    }

    pub(super) fn detour(&mut self, journey: Journey, takes_turn: bool) -> Label {
        let label = self.out.label();
        let (place, section) = (self.out.place, self.out.section);
        self.detours.push(Detour {
            label,
            place,
            section,
            instance: self.instance,
            takes_turn,
            journey,
        });
        label
    }

    pub fn emit_detours(&mut self) {
        while let Some(detour) = self.detours.pop() {
            (self.out.place, self.out.section) = (detour.place, detour.section);
            self.instance = detour.instance;
            self.out.bind(detour.label);
            if detour.takes_turn && !self.out.program.ages.is_empty() {
                self.out
                    .emit_as(Construct::Arrival, |out| out.emit(Op::NextTurn));
            }
            self.emit_journey(detour.journey);
        }
    }

    fn emit_journey(&mut self, journey: Journey) {
        let (from, to, entered) = match journey {
            Journey::From(from, to) => (from, to, self.index.entered(from, to)),
            Journey::Stored(id) => (None, Position::start(id), vec![id]),
        };
        entered.into_iter().for_each(|id| self.count_visit(id));
        let section = self.section_of(to.container);
        if let Some(section) =
            section.filter(|_| from.is_none_or(|from| self.section_of(from) != section))
        {
            self.out
                .emit(Op::Reach(self.out.program.sections[section as usize].mark));
        }
        match self.index.bare_choice_at(to) {
            Some((passed, choice)) if self.counts_differently(from, choice) => {
                // Nothing runs between the divert and this choice, so the official runtime takes
                // the choice to come from the divert, and counts the knot around it once more.
                passed.into_iter().for_each(|id| self.count_visit(id));
                let place = self.index.container(choice.container).content[choice.at].place;
                let outer = (
                    std::mem::replace(&mut self.out.place, place),
                    self.dry_place,
                );
                self.emit_choice(choice, from);
                let rest = self.label(choice.after(1));
                self.out.emit(Op::Jump(rest));
                (self.out.place, self.dry_place, self.after_choice) = (outer.0, outer.1, false);
            }
            _ => {
                let label = self.label(to);
                self.out.emit(Op::Jump(label));
            }
        }
    }

    fn counts_differently(&self, from: Option<Id>, choice: Position) -> bool {
        let mut around = self
            .index
            .lineage(choice.container)
            .filter(|&id| self.names.is_counted(id));
        around.any(|id| from.is_none_or(|from| self.index.lineage(from).all(|outer| outer != id)))
    }

    pub fn count_visit(&mut self, id: Id) {
        let (visits, age) = (self.names.visits.get(&id), self.names.ages.get(&id));
        self.out.emit_as(Construct::Arrival, |out| {
            out.emit_all(visits.copied().map(Op::Count));
            if let Some(&slot) = age {
                out.emit_all([Op::Push(Value::Int(0)), Op::Store(slot)]);
            }
        });
    }
}

impl Index<'_> {
    /// The containers whose visit a jump counts.
    fn entered(&self, from: Option<Id>, to: Position) -> Vec<Id> {
        let left: Vec<Id> = from
            .into_iter()
            .flat_map(|from| self.lineage(from))
            .collect();
        let mut entered = Vec::new();
        let mut at_start = to.at == 0;
        for id in self.lineage(to.container) {
            let start_only = self.container(id).counts_start_only;
            if left.contains(&id) && !start_only {
                break;
            }
            if at_start || !start_only {
                entered.push(id);
            }
            at_start &= self.entries[id].at == Some(0);
        }
        entered
    }

    /// A choice with no text or condition that is the first thing to run at a position, and the
    /// containers on the way to it.
    fn bare_choice_at(&self, mut position: Position) -> Option<(Vec<Id>, Position)> {
        let mut passed = Vec::new();
        while let Some(child) = self.child_at(position) {
            passed.push(child);
            position = Position::start(child);
        }
        matches!(self.item(position)?, Item::Choice { .. }).then_some((passed, position))
    }

    pub fn is_shared_text(&self, id: Id) -> bool {
        let last = self.container(id).content.last().map(|node| &node.item);
        self.entries[id].at.is_none()
            && matches!(last, Some(Item::Divert { target, is_variable: true, .. }) if target == RETURN_TEMP)
    }

    /// If the logic that starts here ends in a choice, where the strings of its label begin and end.
    pub fn choice_labels(&self, start: Position) -> Vec<usize> {
        let mut edges = Vec::new();
        let mut depth = 0_usize;
        for position in (1..).map(|by| start.after(by)) {
            match self.item(position) {
                Some(Item::Command(Command::BeginString)) => {
                    edges.extend((depth == 0).then_some(position.at));
                    depth += 1;
                }
                Some(Item::Command(Command::EndString)) => {
                    depth = depth.saturating_sub(1);
                    edges.extend((depth == 0).then_some(position.at));
                }
                Some(Item::Command(Command::EndLogic)) if depth == 0 => {
                    if let Some(Item::Choice { flags, .. }) = self.item(position.after(1)) {
                        let parts = usize::from(flags.has_start_content)
                            + usize::from(flags.has_choice_only_content);
                        edges.truncate(2 * parts);
                        return edges;
                    }
                    break;
                }
                Some(_) => {}
                None => break,
            }
        }
        Vec::new()
    }
}
