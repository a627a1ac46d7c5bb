//! Why each dead line is dead: the place where what can happen ends, and what can't begins.

use std::cell::RefCell;

use fixedbitset::FixedBitSet;

use super::{View, words};
use crate::analysis::{Blame, Edge, Link, Var};
use crate::explore::Status;
use crate::source::{Place, SectionKind};
use crate::vm::{Event, FrameKind, MarkId, Op, Pc, SectionId, Slot, SlotKind, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// A condition never comes out so.
    Condition(Pc, bool),
    /// A choice is offered but can't be taken, or a fallback is never needed.
    NeverTaken(Pc),
    NoReturn(Pc),
    /// The section's address is taken, but no divert goes there.
    NeverComputed(Pc),
    /// Nothing leads to the start of a section.
    Orphan(SectionId),
    /// Flow has gone elsewhere just before.
    After(Pc),
    /// The instruction always fails, or the game's function stands in for its fallback.
    Blocked(Pc),
}

pub struct Causes<'a> {
    view: &'a View<'a>,
    /// For each mark that is dead.
    by_mark: Vec<Option<Cause>>,
    blame: Option<RefCell<Blame<'a>>>,
}

impl<'a> Causes<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        let program = view.program;
        let by_pc = spread(view);
        let mut by_mark = vec![None; program.marks.len()];
        let mut assign = |mark: MarkId, cause: Option<Cause>| {
            let known: &mut Option<Cause> = &mut by_mark[mark as usize];
            if view.line_status(mark) == Status::Dead {
                *known = known
                    .iter()
                    .copied()
                    .chain(cause)
                    .min_by_key(|cause| matches!(cause, Cause::After(_)));
            }
        };
        // Offers come first: a choice's text is dead because of its own condition.
        for (pc, _) in program
            .numbered_ops()
            .filter(|(_, op)| matches!(op, Op::Offer(_)))
        {
            let cause = by_pc[pc as usize].unwrap_or(Cause::Condition(pc, true));
            program
                .offer_at(pc)
                .lines
                .iter()
                .for_each(|&line| assign(line, Some(cause)));
        }
        for (pc, op) in program.numbered_ops() {
            if let Op::Show(mark) | Op::Reach(mark) = op {
                assign(mark, by_pc[pc as usize]);
            }
        }
        let blame = view
            .outcome
            .facts
            .as_ref()
            .map(|facts| RefCell::new(Blame::new(program, facts)));
        Self {
            view,
            by_mark,
            blame,
        }
    }

    pub fn of(&self, mark: MarkId) -> Option<Cause> {
        self.by_mark[mark as usize]
    }

    /// The variable that never takes the value that would bring this back to life.
    pub fn culprit(&self, cause: Cause) -> Option<Slot> {
        let Cause::Condition(pc, holds) = cause else {
            return None;
        };
        self.blame.as_ref()?.borrow_mut().culprit(pc, holds)
    }

    /// Why a line or a section is dead, for a reader at `from`.
    pub fn explain_mark(&self, mark: MarkId, from: Option<Place>) -> String {
        let section = self.view.program.marks[mark as usize].section;
        self.of(mark).map_or("no path leads here".into(), |cause| {
            self.explain(cause, section, from)
        })
    }

    /// `here` is the section that the reader is in.
    pub fn explain(&self, cause: Cause, here: Option<SectionId>, from: Option<Place>) -> String {
        let (view, program) = (self.view, self.view.program);
        let at = |pc| view.locate(pc, from);
        match cause {
            Cause::Condition(pc, holds) => self.explain_condition(pc, holds, from),
            Cause::NeverTaken(pc) if program.offer_at(pc).is_fallback => {
                format!(
                    "the fallback choice {} is never taken, since another choice always comes first",
                    at(pc)
                )
            }
            Cause::NeverTaken(pc) => format!(
                "the story ends or fails before the choice {} can be taken",
                at(pc)
            ),
            Cause::NoReturn(pc) => match program.op(pc) {
                Op::Thread(_) => format!("the thread {} never finishes", at(pc)),
                Op::Call(FrameKind::Tunnel, _) | Op::CallValue(FrameKind::Tunnel) => {
                    format!("the tunnel {} never returns", at(pc))
                }
                _ => format!("the call {} never returns", at(pc)),
            },
            Cause::NeverComputed(pc) => format!(
                "it is named as a divert target {}, but no divert ever goes to that value",
                at(pc)
            ),
            Cause::Orphan(id) => {
                let section = &program.sections[id as usize];
                let verb = if section.kind == SectionKind::Function {
                    "calls"
                } else {
                    "diverts to"
                };
                match here == Some(id) {
                    true if section.kind == SectionKind::Function => "nothing calls it".into(),
                    true if view.section_status(id) == Status::Dead => {
                        "nothing diverts here".into()
                    }
                    true => format!("nothing diverts to the start of `{}`", section.name),
                    false => format!(
                        "only `{}` leads here, and nothing {verb} that",
                        section.name
                    ),
                }
            }
            Cause::After(pc) => match program.op(pc) {
                Op::End | Op::Done => format!("it comes after the story has stopped {}", at(pc)),
                Op::Return | Op::LeaveTunnel => format!("it comes after the return {}", at(pc)),
                Op::RunOut => format!("no choice or line before it, {}, leads on to here", at(pc)),
                _ => format!(
                    "it comes after the divert {}, and nothing leads back",
                    at(pc)
                ),
            },
            Cause::Blocked(pc) if matches!(program.op(pc), Op::External(_)) => {
                "the config lists what the game returns, so this fallback never runs".into()
            }
            Cause::Blocked(pc) => format!("the story always fails before it, {}", at(pc)),
        }
    }

    fn explain_condition(&self, pc: Pc, holds: bool, from: Option<Place>) -> String {
        let (view, program) = (self.view, self.view.program);
        let at = view.locate(pc, from);
        let blame = self.blame.as_ref();
        let vars = blame
            .map(|blame| blame.borrow().variables(pc))
            .unwrap_or_default();
        let kind = |var: &Var| program.slots.get(*var as usize).map(|slot| slot.kind);
        if vars.iter().any(|var| kind(var) == Some(SlotKind::Sequence)) {
            return format!("the sequence {at} never runs often enough to get this far");
        }
        let claim = match (program.op(pc), holds) {
            (Op::Offer(_), _) => format!("the choice {at} is never offered"),
            (_, true) => format!("the condition {at} never holds"),
            (_, false) => format!("the condition {at} always holds"),
        };
        if let Some(slot) = self.culprit(Cause::Condition(pc, holds)) {
            return format!("{claim}: {}", self.explain_culprit(slot));
        }
        // A once-only choice reads its own count, which the writer didn't write.
        let own = matches!(program.op(pc), Op::Offer(_)).then(|| {
            vars.last()
                .filter(|var| kind(var) == Some(SlotKind::Visits) && vars.len() > 1)
        });
        let is_once_only = pc >= 3 && program.op(pc - 2) == Op::Unary(crate::vm::Unary::Not);
        let vars: Vec<Var> = vars
            .iter()
            .copied()
            .filter(|var| !is_once_only || own.flatten() != Some(var))
            .collect();
        let name = |var: Var| {
            program.slots.get(var as usize).map_or_else(
                || &program.temp_names[var as usize - program.slots.len()],
                |slot| &slot.name,
            )
        };
        let is_plain = view
            .outcome
            .facts
            .as_ref()
            .is_some_and(|facts| !facts.possible.contains(Event::Tested(pc, holds)));
        let values = vars.iter().filter(|_| is_plain).filter_map(|&var| {
            let values = blame?.borrow().values_at(pc, var)?;
            Some(match kind(&var) {
                Some(SlotKind::Visits) if values == "0" => {
                    format!("`{}` has never been visited", name(var))
                }
                Some(SlotKind::Visits) => format!("the visits to `{}` are {values}", name(var)),
                _ => format!(
                    "`{}` is {}{values}",
                    name(var),
                    if values.contains(' ') { "" } else { "always " }
                ),
            })
        });
        let values: Vec<String> = values.take(3).collect();
        match vars.len() {
            0 => claim,
            _ if !values.is_empty() => format!("{claim}: by then, {}", values.join(" and ")),
            1 => format!(
                "{claim}: no path gets there with the right `{}`",
                name(vars[0])
            ),
            _ => format!(
                "{claim}: no path gets there with the right {} together",
                words::names(vars.iter().map(|&var| name(var)))
            ),
        }
    }

    pub fn explain_culprit(&self, slot: Slot) -> String {
        let name = &self.view.program.slots[slot as usize].name;
        let values = self
            .blame
            .as_ref()
            .and_then(|blame| blame.borrow().values(slot));
        let fact = values.map_or("never has the value needed".into(), |values| {
            format!("is only ever {values}")
        });
        if self.view.program.game.variables.contains_key(&slot) {
            return format!("`{name}` {fact}");
        }
        let key = toml::Value::String(name.clone()).to_string();
        let key = if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            name
        } else {
            &key
        };
        format!(
            "`{name}` {fact}. If the game sets it, add `{key} = \"any\"` under [game.variables] in inkcheck.toml"
        )
    }
}

/// Gives each instruction that can't run the cause nearest upstream of it.
fn spread(view: &View) -> Vec<Option<Cause>> {
    let (program, outcome, flow) = (view.program, view.outcome, &view.outcome.flow);
    let is_sure_to_fail = |pc: Pc| {
        outcome
            .facts
            .as_ref()
            .is_some_and(|facts| !facts.trace.ran.contains(pc as usize))
    };
    let is_possible = |edge: Edge| {
        edge.event(flow.game)
            .is_none_or(|event| outcome.possible.contains(event))
            && (edge.to >= flow.game || !is_sure_to_fail(edge.to))
    };
    let running = flow.reach(&flow.roots, is_possible);
    let mut flood = Flood {
        view,
        running: &running,
        causes: vec![None; program.ops.len()],
    };
    for &edge in flow
        .edges()
        .iter()
        .filter(|edge| edge.from < flow.game && running.contains(edge.from as usize))
    {
        let cause = match edge.link {
            Link::Branch(holds) => Cause::Condition(edge.from, holds),
            Link::Choice | Link::Fallback
                if outcome.possible.contains(Event::Tested(edge.from, true)) =>
            {
                Cause::NeverTaken(edge.from)
            }
            Link::Choice | Link::Fallback => Cause::Condition(edge.from, true),
            Link::Resume => Cause::NoReturn(edge.from),
            _ => Cause::Blocked(edge.from),
        };
        flood.fill(edge.to, cause);
    }
    for (pc, op) in program
        .numbered_ops()
        .filter(|(pc, _)| running.contains(*pc as usize))
    {
        let value = match op {
            Op::Push(value) => value,
            Op::Load(slot) => program.slots[slot as usize].initial,
            _ => continue,
        };
        if let Value::Target(id) = value {
            flood.fill(program.targets[id as usize].pc, Cause::NeverComputed(pc));
        }
    }
    flood.fill_orphans();
    flood.causes
}

struct Flood<'a> {
    view: &'a View<'a>,
    running: &'a FixedBitSet,
    causes: Vec<Option<Cause>>,
}

impl Flood<'_> {
    fn is_open(&self, pc: Pc) -> bool {
        self.causes.get(pc as usize) == Some(&None) && !self.running.contains(pc as usize)
    }

    fn fill(&mut self, from: Pc, cause: Cause) {
        let program = self.view.program;
        let mut waiting = vec![from];
        while let Some(pc) = waiting.pop() {
            if self.is_open(pc) {
                self.causes[pc as usize] = Some(cause);
                waiting.extend(self.view.outcome.flow.after(pc).iter().map(|edge| edge.to));
                if let Op::Push(Value::Target(id)) = program.op(pc) {
                    waiting.push(program.targets[id as usize].pc);
                }
            }
        }
    }

    /// What no edge from running code leads to: first what nothing at all leads to, then loops of such.
    fn fill_orphans(&mut self) {
        let (program, flow) = (self.view.program, &self.view.outcome.flow);
        let mut references = vec![0; program.marks.len()];
        for (pc, op) in program.numbered_ops() {
            if let Op::Reach(mark) = op {
                references[mark as usize] += usize::from(
                    program.owners[pc as usize] != program.marks[mark as usize].section,
                );
            }
        }
        let has_cause = |flood: &Self, section: &crate::vm::Section| {
            let body = std::iter::successors(Some(section.entry), |&pc| {
                flow.after(pc).first().map(|edge| edge.to)
            });
            let first = body
                .skip_while(|&pc| !matches!(program.op(pc), Op::Jump(_)))
                .nth(1);
            first.is_none_or(|pc| !flood.is_open(pc))
        };
        for only_unreferenced in [true, false] {
            for (id, section) in (0..).zip(&program.sections) {
                if (!only_unreferenced || references[section.mark as usize] == 0)
                    && !has_cause(self, section)
                {
                    self.fill(section.entry, Cause::Orphan(id));
                }
            }
            for pc in 1..program.ops.len() as Pc {
                let is_written = self.running.contains(pc as usize - 1)
                    || self.causes[pc as usize - 1].is_some();
                let is_body = !matches!(program.op(pc), Op::Reach(_) | Op::NextTurn | Op::RunOut);
                if self.is_open(pc)
                    && is_written
                    && is_body
                    && (!only_unreferenced || flow.before(pc).is_empty())
                    && program.owners[pc as usize] == program.owners[pc as usize - 1]
                {
                    let inherited = self.causes[pc as usize - 1];
                    self.fill(pc, inherited.unwrap_or(Cause::After(pc - 1)));
                }
            }
        }
    }
}
