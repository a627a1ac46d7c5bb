//! Choices on abstract values. Following the whole set on offer would double the paths at each choice,
//! so a path carries only the one that its player will take, and any fallback until then.

use super::AbstractInterpreter;
use crate::machine::{Event, Op, Pc, Stop, Value};
use crate::verify::analysis::Term;
use crate::verify::analysis::automaton::{Action, Holder, Recorder};

impl AbstractInterpreter<'_> {
    pub(super) fn offer(&mut self, pc: Pc) -> bool {
        let [may_hide, may_offer] = self.outcomes(pc);
        let offer = self.program.offer_at(pc);
        let has_picked = self.machine.choices().next().is_some();
        let has_fallback = !self.machine.control.offers.is_empty();
        if has_picked || offer.is_fallback && (has_fallback || self.path.passed) {
            // The outcome changes nothing but the count. Another path tells whether it can be offered.
            if offer.is_fallback && may_offer {
                self.note(Event::Tested(pc, true));
            }
            if may_hide && !has_picked {
                self.note(Event::Tested(pc, false));
            }
            self.count_offer(may_hide, may_offer);
            return (may_hide || may_offer) && self.pass_offer(pc);
        }
        let before = self.save();
        if may_offer && self.decide(pc, true) {
            self.count_offer(false, true);
            if offer.is_fallback {
                self.pick(pc);
            } else {
                self.machine.control.offers.clear();
                self.transcribe(Recorder::let_player_choose);
                self.fork_each([true, false], |interpreter, is_taken| {
                    interpreter.transcribe(|recorder| recorder.act(Action::Nothing));
                    interpreter.path.passed = !is_taken;
                    if is_taken {
                        interpreter.pick(pc)
                    } else {
                        interpreter.pass_offer(pc) && interpreter.meet()
                    }
                });
            }
        }
        self.load(&before);
        may_hide && self.decide(pc, false) && self.pass_offer(pc) && self.meet()
    }

    fn pick(&mut self, pc: Pc) -> bool {
        let op = self.program.op(pc);
        if !self.step_machine(pc, op) {
            return false;
        }
        self.transcribe_temps(pc, Holder::Running, Holder::Offer);
        // The turn may never finish.
        let lines = self.program.offer_at(pc).lines.iter();
        self.transcribe(|recorder| lines.for_each(|&line| recorder.event(Event::Reached(line))));
        if self.focus.is_some() {
            // A smaller story may be left before the turn ends.
            for &line in &self.program.offer_at(pc).lines {
                self.note(Event::Reached(line));
            }
        }
        // The path of the player who passes plays those, so a long list needn't be played for each pick.
        if let Op::Offer(id) = op
            && !self.program.offer_at(pc).is_fallback
            && let Some(end) = self.shape.after_offers(id)
        {
            self.machine.control.pc = end;
        }
        self.can_skip_flow() || self.meet()
    }

    /// Ends the path here, so that it merges with others before it forks again.
    pub(super) fn meet(&mut self) -> bool {
        self.arrive();
        false
    }

    fn pass_offer(&mut self, pc: Pc) -> bool {
        self.drop_shadows(pc, 1);
        self.machine.control.stack.pop();
        self.machine.control.pc += 1;
        true
    }

    fn count_offer(&mut self, may_hide: bool, may_offer: bool) {
        if self.shape.counts_offers && may_offer {
            let (before, heap) = (self.path.offered, &mut self.machine.heap);
            let after = self.abstracts.counted(before, 0, heap);
            self.path.offered = if may_hide {
                self.abstracts.join(before, after, heap)
            } else {
                after
            };
            self.transcribe_offer_count(before, !may_hide);
        }
    }

    /// Ends a thread, a turn or the story.
    pub(super) fn finish_flow(&mut self, pc: Pc, op: Op) -> bool {
        self.record_flow_end(pc);
        self.release(|variable| matches!(variable, crate::machine::Variable::Temp(..)));
        let ends_turn = self.machine.control.threads.is_empty();
        if ends_turn && self.path.passed && op != Op::End {
            // This player has passed over every choice.
            self.transcribe(Recorder::let_player_choose);
            return false;
        }
        match self.machine.step(&mut self.log) {
            Ok(()) if ends_turn => {
                self.clear_offer_count();
                self.transcribe_temps(pc, Holder::Offer, Holder::Running);
            }
            Ok(()) => {
                let thread = Holder::Thread(self.machine.control.threads.len() as u32);
                self.transcribe_temps(pc, thread, Holder::Running);
            }
            Err(Stop::Choices) => self.take_choice(pc),
            Err(Stop::Ended(_)) => {
                if op == Op::RunOut {
                    // Whether it is still excused depends on the lines shown, which aren't followed.
                    self.fail(pc);
                }
                self.transcribe(|recorder| recorder.end(pc, true));
                self.hand_to_game();
                return self.note(Event::Ended(pc)) && self.game_goes_on();
            }
            Err(_) => return self.fail(pc),
        }
        self.landed(self.machine.control.pc)
    }

    /// Takes the choice that the path carries, in a turn that ends at `pc`.
    pub(super) fn take_choice(&mut self, pc: Pc) {
        let choice = self.machine.control.offers[0].clone();
        let (offer, may_be_over) = (choice.pc, self.program.role(choice.pc).closes());
        self.transcribe(|recorder| {
            if may_be_over {
                let tip = recorder.branch_off();
                recorder.end(pc, false);
                recorder.tip = tip;
            }
            recorder.act(Action::Turn(Some((offer, Value::Int(0)))));
        });
        self.machine.choose(choice);
        self.begin_turn();
        self.transcribe_temps(pc, Holder::Offer, Holder::Running);
    }

    pub(super) fn hand_to_game(&mut self) {
        self.transcribe(|recorder| recorder.act(Action::Turn(None)));
        self.path.shadows.clear();
        self.machine.enter(self.program.driver);
        (self.path.hides_values, self.path.onward) = (false, None);
        self.begin_turn();
    }

    pub(super) fn begin_turn(&mut self) {
        self.path.hides_values |= !self.path.shadows.is_empty();
        self.path.shadows.clear();
        self.machine.control.stack.clear();
        (self.path.passed, self.path.same_turn) = (false, false);
        self.clear_offer_count();
        self.let_game_set_variables();
    }

    pub(super) fn enter_from_game(&mut self) {
        self.path.same_turn = false;
        let at = self.machine.control.pc;
        self.fork_each(
            (0..).zip(self.program.entries()),
            |interpreter, (index, pc)| {
                interpreter.transcribe(|recorder| {
                    recorder.act(Action::Turn(Some((at, Value::Int(index)))))
                });
                interpreter.machine.enter(pc);
                interpreter.landed(pc)
            },
        );
    }

    /// Forgets how the values on the stack came about.
    pub(super) fn forget_terms(&mut self) {
        for (shadow, &value) in self
            .path
            .shadows
            .iter_mut()
            .zip(&self.machine.control.stack)
        {
            (shadow.term, shadow.size) = (Term::Known(value), 1);
        }
    }
}
