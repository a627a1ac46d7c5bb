//! Code that only shows text and offers choices. A path that has picked its choice skips that, since the
//! path of the player who passes plays it. Otherwise a hub would be played once for each of its choices.

use fixedbitset::FixedBitSet;

use super::AbstractInterpreter;
use crate::machine::{Cfg, Edge, FrameKind, Link, Op, Pc, Program, stack_ops, text_ops};
use crate::verify::analysis::automaton::Holder;

impl AbstractInterpreter<'_> {
    pub(super) fn can_skip_flow(&self) -> bool {
        let control = &self.machine.control;
        let mut waiting = control.threads.iter().map(|thread| thread.pc);
        self.shape.is_inert(control.pc)
            && (self.machine.choices().next()).is_some_and(|it| !self.program.role(it.pc).closes())
            && control.calls.top().kind != FrameKind::Function
            && control.stack.is_empty()
            && control.building.is_empty()
            // The choices that are skipped aren't counted.
            && (!self.shape.counts_offers || waiting.all(|pc| self.shape.is_inert(pc)))
    }

    /// Ends the running thread, or else the turn. Says whether the path goes on.
    pub(super) fn skip_flow(&mut self) -> bool {
        let control = &mut self.machine.control;
        let pc = control.pc;
        self.work += 5;
        let Some(thread) = control.threads.pop() else {
            self.machine.reach_choices(&mut self.log);
            self.take_choice(pc);
            return self.landed(self.machine.control.pc) && self.meet();
        };
        (control.pc, control.calls) = (thread.pc, thread.calls);
        let holder = Holder::Thread(control.threads.len() as u32);
        self.transcribe_temps(pc, holder, Holder::Running);
        self.landed(thread.pc)
    }
}

fn is_inert(program: &Program, pc: Pc) -> bool {
    match program.op(pc) {
        stack_ops!() | text_ops!() => true,
        Op::Load(_) | Op::LoadTemp(_) | Op::CountOffers | Op::VisitsOf | Op::AgeOf => true,
        Op::Jump(_) | Op::JumpIf(_) | Op::Thread(_) | Op::Offer(_) | Op::Done | Op::RunOut => true,
        Op::Call(FrameKind::Function, _) | Op::Return => true,
        // A choice keeps its own temps, but an empty list that is stored over another changes for all who hold it.
        Op::DeclareTemp(_) => program.given_origins.is_none() || program.is_in_function(pc),
        _ => false,
    }
}

/// Where all that is left of a flow is inert, and has no loop.
pub fn inert(program: &Program, flow: &Cfg) -> FixedBitSet {
    let is_own = |edge: &&Edge| !matches!(edge.link, Link::Choice | Link::Fallback | Link::Stop);
    let mut unsure: Vec<usize> = (0..program.driver)
        .map(|pc| flow.after(pc).iter().filter(is_own).count())
        .collect();
    let mut waiting: Vec<Pc> = (0..program.driver)
        .filter(|&pc| unsure[pc as usize] == 0)
        .collect();
    let mut inert = FixedBitSet::with_capacity(program.ops.len());
    // How many values each leaves on the stack by the end, where the next turn would find them.
    let mut left = vec![0_isize; program.ops.len()];
    while let Some(pc) = waiting.pop() {
        let op = program.op(pc);
        let (pops, pushes) = op.stack_effect(program);
        let mut onward = (flow.after(pc).iter().filter(is_own)).map(|edge| left[edge.to as usize]);
        let after = match op {
            // Both these and what follows them run.
            Op::Thread(_) | Op::Call(..) => Some(onward.sum()),
            // A function that returns nothing leaves a value that says so.
            Op::RunOut => Some(program.is_in_function(pc).into()),
            _ => {
                Some(onward.next().unwrap_or(0)).filter(|&first| onward.all(|other| other == first))
            }
        };
        if let Some(after) = after.filter(|_| is_inert(program, pc)) {
            left[pc as usize] = after + pushes as isize - pops as isize;
            inert.set(pc as usize, left[pc as usize] == 0);
            let earlier = flow.before(pc).iter().filter(is_own);
            for edge in earlier.filter(|edge| edge.from < program.driver) {
                unsure[edge.from as usize] -= 1;
                waiting.extend((unsure[edge.from as usize] == 0).then_some(edge.from));
            }
        }
    }
    inert
}

/// For each choice, what follows the last of those after it that do nothing but offer themselves.
pub fn ends_of_offers(program: &Program) -> Vec<Pc> {
    let mut ends = vec![0; program.offers.len()];
    // The end for the next choice, and how many values the code up to it needs from before.
    let mut next: Option<(Pc, usize)> = None;
    let mut in_label = false;
    for (pc, &op) in program.ops.iter().enumerate().rev() {
        let is_plain = match op {
            Op::Offer(id) => {
                let end = next.filter(|next| next.1 == 0 && !in_label);
                ends[id as usize] = end.map_or(pc as Pc + 1, |next| next.0);
                (next, in_label) = (Some((ends[id as usize], 1)), false);
                continue;
            }
            Op::BeginLabel | Op::EndLabel => {
                in_label = op == Op::EndLabel;
                true
            }
            Op::Text(_) | Op::Print | Op::BeginTag | Op::EndTag | Op::Show(_) => in_label,
            Op::Push(_) | Op::Load(_) | Op::LoadTemp(_) | Op::Unary(_) | Op::Binary(_) => true,
            _ => false,
        };
        let (pops, pushes) = op.stack_effect(program);
        next = next
            .filter(|_| is_plain)
            .and_then(|(end, needed)| Some((end, needed.checked_sub(pushes)? + pops)));
    }
    ends
}
