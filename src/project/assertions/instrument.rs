//! Writes a program anew, with checks among its instructions.

use std::collections::BTreeMap;
use std::mem::take;

use super::{Assertion, Check, Claim, Moment, Routine, Site, Statement, sites};
use crate::machine::{Binary, Builder, Construct, Label, Op, Pc, Program, Slot, SlotKind, Value};

/// Each statement comes with its code, and with the sites that the story's language found for it.
pub fn instrument(
    program: &mut Program,
    compiled: Vec<(Statement, Routine, Vec<Site>)>,
) -> Vec<Assertion> {
    let mut writer = Writer::default();
    for (index, (statement, mut routine, anchored)) in compiled.into_iter().enumerate() {
        if statement.moment == Moment::Choices && routine.counts_offers {
            routine.count_offers_in(*writer.offered.get_or_insert_with(|| {
                program.add_slot("CHOICE_COUNT()", SlotKind::Hidden, Value::Int(0), None)
            }));
        }
        if !matches!(statement.claim, Claim::Endings(_)) {
            for site in sites::of(&statement.moment, &routine, &anchored, program) {
                writer.sites.entry(site).or_default().push(index);
            }
        }
        writer.assertions.push(Assertion {
            statement,
            checks: Vec::new(),
            code: Vec::new(),
            functions: 0..0,
            reads: routine.reads.iter().copied().collect(),
            temps: routine.temps.iter().copied().collect(),
        });
        writer.routines.push(routine);
    }
    writer.rewrite(take(program));
    *program = writer.out.finish();
    writer.assertions
}

#[derive(Default)]
struct Writer {
    out: Builder,
    sites: BTreeMap<Site, Vec<usize>>,
    routines: Vec<Routine>,
    assertions: Vec<Assertion>,
    /// Counts the threads that wait, since `Done` ends the story only when there is none.
    threads: Option<Slot>,
    /// Keeps how many choices the last turn offered, for the checks that run once one is taken.
    offered: Option<Slot>,
}

impl Writer {
    fn rewrite(&mut self, mut program: Program) {
        program.ops.truncate(program.driver as usize);
        let (ops, origins) = (take(&mut program.ops), take(&mut program.origins));
        self.out.program = program;
        // Each old address is the label of its instruction, so finishing moves them all.
        ops.iter().for_each(|_| _ = self.out.label());
        self.routines
            .iter_mut()
            .for_each(|routine| routine.declare(&mut self.out));
        if self
            .sites
            .keys()
            .any(|site| matches!(site, Site::Ending(_)))
            && ops.iter().any(|op| matches!(op, Op::Thread(_)))
        {
            self.threads = Some(self.out.add_slot("", SlotKind::Hidden, Value::Int(0)));
        }
        let origin = |pc: Pc| (origins[pc as usize].place, origins[pc as usize].section);
        let mut resumptions = Vec::new();
        let mut offered_at = BTreeMap::new();
        for (pc, &op) in (0..).zip(&ops) {
            (self.out.place, self.out.section) = origin(pc);
            self.out.bind(pc);
            self.check(Site::Before(pc));
            self.check_ending(pc, op);
            if let (Op::Done | Op::RunOut, Some(offered)) = (op, self.offered) {
                self.out.emit_all([Op::CountOffers, Op::Store(offered)]);
            }
            match (op, self.threads) {
                (Op::Thread(resume), Some(threads)) => {
                    let label = self.out.label();
                    self.out.emit(Op::Thread(label));
                    self.step(threads, Binary::Add);
                    resumptions.push((pc, label, resume, threads));
                }
                (Op::End, Some(threads)) => {
                    self.out
                        .emit_all([Op::Push(Value::Int(0)), Op::Store(threads), op])
                }
                _ => self
                    .out
                    .emit_as(origins[pc as usize].construct, |out| out.emit(op)),
            }
            if let Op::Offer(id) = op {
                offered_at.insert(id, pc);
            }
            self.check(Site::After(pc));
        }
        for (pc, label, resume, threads) in resumptions {
            (self.out.place, self.out.section) = origin(pc);
            self.out.bind(label);
            self.step(threads, Binary::Subtract);
            self.out.emit(Op::Jump(resume));
        }
        for (id, pc) in offered_at {
            (self.out.place, self.out.section) = origin(pc);
            self.out.program.offers[id as usize].pc =
                self.on_the_way(Site::Taken(id), self.out.program.offers[id as usize].pc);
        }
        for id in 0..self.out.program.sections.len() {
            let entry = self.out.program.sections[id].entry;
            (self.out.place, self.out.section) = origin(entry);
            self.out.program.sections[id].entry = self.on_the_way(Site::Entry(id as u32), entry);
        }
        (self.out.place, self.out.section) = (None, None);
        self.out.program.start = self
            .out
            .program
            .start
            .map(|start| self.on_the_way(Site::Start, start));
        for (routine, assertion) in self.routines.iter().zip(&mut self.assertions) {
            let start = next_pc(&self.out);
            self.out.emit_as(Construct::AssertionFunction, |out| {
                routine.write_functions(out)
            });
            assertion.functions = start..next_pc(&self.out);
        }
    }

    fn check(&mut self, site: Site) {
        for &index in self.sites.get(&site).into_iter().flatten() {
            let (start, assertion) = (next_pc(&self.out), &mut self.assertions[index]);
            self.out.emit_as(Construct::Assertion, |out| {
                self.routines[index].write_body(out)
            });
            assertion.checks.push(Check {
                pc: next_pc(&self.out),
                ending: None,
                is_initial: site == Site::Start,
                is_at_choice: matches!(site, Site::Taken(_)),
            });
            self.out
                .emit_as(Construct::Assertion, |out| out.emit(Op::Check));
            assertion.code.push(start..next_pc(&self.out));
        }
    }

    fn check_ending(&mut self, pc: Pc, op: Op) {
        let site = Site::Ending(pc);
        if !self.sites.contains_key(&site) {
            return;
        }
        let goes_on = self.out.label();
        if op != Op::End {
            if let Some(threads) = self.threads {
                self.out.emit_all([Op::Load(threads), Op::JumpIf(goes_on)]);
            }
            self.out.emit_all([Op::CountOffers, Op::JumpIf(goes_on)]);
        }
        self.check(site);
        self.out.bind(goes_on);
        if op != Op::End {
            for &index in &self.sites[&site] {
                let check = self.assertions[index].checks.last_mut();
                check
                    .into_iter()
                    .for_each(|check| check.ending = Some(next_pc(&self.out)));
            }
        }
    }

    /// Gives the label that leads through a site's checks to `onward`.
    fn on_the_way(&mut self, site: Site, onward: Label) -> Label {
        if !self.sites.contains_key(&site) {
            return onward;
        }
        let label = self.out.here();
        self.check(site);
        self.out.emit(Op::Jump(onward));
        label
    }

    fn step(&mut self, slot: Slot, operator: Binary) {
        self.out.emit_all([
            Op::Load(slot),
            Op::Push(Value::Int(1)),
            Op::Binary(operator),
            Op::Store(slot),
        ]);
    }
}

fn next_pc(out: &Builder) -> Pc {
    out.program.ops.len() as Pc
}
