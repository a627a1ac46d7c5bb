//! A copy of an expression's code, and of the functions that it calls, that leaves no trace on the
//! story: it reaches no line, writes no text, and changes only copies of variables.

use std::collections::{BTreeMap, BTreeSet};

use crate::machine::{
    Builder, FrameKind, Label, Op, Pc, Program, Slot, SlotKind, TempId, Unary, Value, draw_ops,
    stack_ops, text_ops, variable_ops,
};

pub struct Routine {
    /// What runs in the story's own frame, and so sees its temps.
    body: BTreeMap<Pc, Op>,
    functions: BTreeMap<Pc, Op>,
    pub reads: BTreeSet<Slot>,
    pub temps: BTreeSet<TempId>,
    /// The slots that it both reads and writes, each with its copy once that is made.
    copies: BTreeMap<Slot, Slot>,
    labels: BTreeMap<Pc, Label>,
    builds_text: bool,
    pub(super) counts_offers: bool,
}

impl Routine {
    /// Fails, with the reason, for code that can't run unnoticed.
    /// `lends_temp` says that a copy of a temp stands in for a reference to it.
    pub fn at(program: &Program, entry: Pc, lends_temp: bool) -> Result<Self, String> {
        let body = reachable(program, vec![entry], false)?;
        let callees = body.values().filter_map(|&op| match op {
            Op::Call(_, callee) => Some(callee),
            _ => None,
        });
        let functions = reachable(program, callees.collect(), true)?;
        let (mut reads, mut writes) = (BTreeSet::new(), BTreeSet::new());
        for &op in body.values().chain(functions.values()) {
            match op {
                Op::Load(slot) => _ = reads.insert(slot),
                Op::Store(slot) | Op::Count(slot) => _ = writes.insert(slot),
                Op::Push(Value::Global(slot)) => _ = (reads.insert(slot), writes.insert(slot)),
                Op::VisitsOf => {
                    reads.extend(program.targets.iter().filter_map(|target| target.visits))
                }
                Op::AgeOf => reads.extend(program.targets.iter().filter_map(|target| target.age)),
                _ => {}
            }
        }
        let temps = body.values().filter_map(|&op| match op {
            Op::LoadTemp(temp) => Some(temp),
            _ => None,
        });
        let temps: Vec<TempId> = temps.collect();
        // A temp may be a `ref` parameter, and so another name for what is read or written here.
        let is_lent = |slot: &Slot| program.ops.contains(&Op::Push(Value::Global(*slot)));
        let changes_temp =
            lends_temp && functions.values().any(|op| matches!(op, Op::StoreTemp(_)));
        let section_of = |(&pc, &op): (&Pc, &Op)| {
            program
                .section_at(pc)
                .filter(|_| matches!(op, Op::Store(_) | Op::StoreTemp(_)))
        };
        if (changes_temp && (temps.len() > 1 || reads.iter().any(is_lent))
            || !temps.is_empty() && writes.iter().any(is_lent))
            && let Some(section) = functions.iter().find_map(section_of)
        {
            return Err(format!(
                "`{}` changes a variable that may have another name here, through `ref`, which an assertion can't follow",
                section.name
            ));
        }
        Ok(Self {
            temps: temps.into_iter().collect(),
            counts_offers: body
                .values()
                .chain(functions.values())
                .any(|&op| op == Op::CountOffers),
            copies: reads
                .intersection(&writes)
                .map(|&slot| (slot, slot))
                .collect(),
            labels: BTreeMap::new(),
            builds_text: functions.values().any(|&op| op == Op::BeginString),
            body,
            functions,
            reads,
        })
    }

    /// Lets it read the choices that were on offer from a slot.
    pub(super) fn count_offers_in(&mut self, slot: Slot) {
        let ops = self.body.values_mut().chain(self.functions.values_mut());
        ops.filter(|op| **op == Op::CountOffers)
            .for_each(|op| *op = Op::Load(slot));
    }

    /// Comes before anything is written.
    pub(super) fn declare(&mut self, out: &mut Builder) {
        for copy in self.copies.values_mut() {
            *copy = out.add_slot("", SlotKind::Hidden, Value::Int(0));
        }
        self.labels = self.functions.keys().map(|&pc| (pc, out.label())).collect();
    }

    /// Pushes the value.
    pub(super) fn write_body(&self, out: &mut Builder) {
        for (&slot, &copy) in &self.copies {
            out.emit_all([Op::Load(slot), Op::Store(copy)]);
        }
        // What a function writes may go into a string of its caller, so it is caught, not dropped.
        out.emit_all(self.builds_text.then_some(Op::BeginString));
        let own: BTreeMap<Pc, Label> = self.body.keys().map(|&pc| (pc, out.label())).collect();
        for (pc, &op) in &self.body {
            out.bind(own[pc]);
            match op {
                // The compilers give an expression one return, at its end.
                Op::Return => {}
                Op::Call(..) => out.emit_all(self.harmless(op, &self.labels)),
                _ => out.emit_all(self.harmless(op, &own)),
            }
        }
        if self.builds_text {
            out.emit_all([Op::EndString, Op::Pop]);
        }
        for &copy in self.copies.values() {
            out.emit_all([Op::Push(Value::Int(0)), Op::Store(copy)]);
        }
    }

    pub(super) fn write_functions(&self, out: &mut Builder) {
        for (pc, &op) in &self.functions {
            out.bind(self.labels[pc]);
            out.emit_all(self.harmless(op, &self.labels));
        }
    }

    fn harmless(&self, mut op: Op, labels: &BTreeMap<Pc, Label>) -> Option<Op> {
        if let Some(address) = op.address_mut() {
            *address = labels[address];
        }
        let copy = |slot| self.copies.get(&slot).copied();
        match op {
            Op::Load(slot) => Some(copy(slot).map_or(op, Op::Load)),
            Op::Store(slot) => Some(copy(slot).map_or(Op::Pop, Op::Store)),
            Op::Count(slot) => copy(slot).map(Op::Count),
            Op::Push(Value::Global(slot)) => copy(slot).map(Value::Global).map(Op::Push),
            Op::Show(_) | Op::Reach(_) | Op::BeginTag | Op::EndTag => None,
            Op::Print if !self.builds_text => Some(Op::Pop),
            _ if op.is_output() && !self.builds_text => None,
            _ => Some(op),
        }
    }
}

fn reachable(
    program: &Program,
    mut waiting: Vec<Pc>,
    enters_calls: bool,
) -> Result<BTreeMap<Pc, Op>, String> {
    let mut code = BTreeMap::new();
    while let Some(pc) = waiting.pop() {
        let mut op = program.op(pc);
        if code.insert(pc, op).is_some() {
            continue;
        }
        if let Some(deed) = noticeable(op, program) {
            let who = program
                .section_at(pc)
                .map_or("it".into(), |section| format!("`{}`", section.name));
            return Err(format!("{who} {deed}, which an assertion can't do"));
        }
        waiting.extend(op.goes_on().then_some(pc + 1));
        if enters_calls || !matches!(op, Op::Call(..)) {
            waiting.extend(op.address_mut().copied());
        }
    }
    Ok(code)
}

fn noticeable(op: Op, program: &Program) -> Option<String> {
    Some(match op {
        Op::Unary(Unary::Seed) => "changes the story's draws".into(),
        draw_ops!() => "draws at random".into(),
        Op::External(id) => format!("calls the game's `{}`", program.externals[id as usize].name),
        Op::JumpToValue | Op::CallValue(_) => "goes to a target that is kept in a variable".into(),
        Op::Call(FrameKind::Tunnel, _)
        | Op::LeaveTunnel
        | Op::Thread(_)
        | Op::Offer(_)
        | Op::Done
        | Op::End
        | Op::AskSkip
        | Op::HasControl(_)
        | Op::Interrupt(_)
        | Op::Regain(_)
        | Op::Enter => "moves the story on".into(),
        Op::Jump(_) | Op::JumpIf(_) | Op::Call(..) | Op::Return | Op::RunOut => return None,
        Op::Fail(_) | Op::Check | stack_ops!() | variable_ops!() | text_ops!() => return None,
    })
}
