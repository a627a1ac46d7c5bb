//! Runs one instruction on sets of values. Where its operands are exact, or it only moves them,
//! the machine does that. Otherwise the path forks until they are, or a set operator stands in.

use super::path::Shadow;
use super::{AbstractInterpreter, Failure};
use crate::machine::{
    Ask, Binary, Domain, Event, FrameKind, Op, Pc, Piece, Stop, Unary, Value, Variable,
};
use crate::verify::analysis::abstract_value::Operation;
use crate::verify::analysis::automaton::{Action, Draw, Form, Location};
use crate::verify::analysis::{AbstractValue, Term};
use crate::verify::tuning::*;

impl AbstractInterpreter<'_> {
    /// Says whether the path goes on. One that has forked doesn't.
    pub(super) fn execute(&mut self) -> Result<bool, Failure> {
        let pc = self.machine.control.pc;
        let op = self.program.op(pc);
        let (pops, _) = op.stack_effect(self.program);
        let height = self.machine.control.stack.len();
        self.work += if op == Op::Enter { 0 } else { 5 };
        if height > MAX_STACK + self.shape.most_operands || height < pops && self.path.hides_values
        {
            return Err(Failure::Irregular);
        }
        self.record_run(pc, op);
        if height < pops && op != Op::Print {
            return Ok(self.fail(pc));
        }
        Ok(match op {
            Op::Unary(Unary::ListMin | Unary::ListMax) => self.take_end(pc, op),
            Op::Unary(_) | Op::Binary(_) => self.operate(pc, op),
            Op::Duplicate => {
                let Shadow { source, expr, .. } = self.path.shadows[height - 1];
                self.path.shadows.push(Shadow {
                    term: Term::Copy(height - 1),
                    source,
                    expr,
                    size: 1,
                });
                self.machine.step(&mut self.log).is_ok()
            }
            Op::Load(slot) => self.read(pc, Variable::Slot(slot)),
            Op::LoadTemp(temp) => self.read_temp(pc, temp),
            Op::Store(slot) => self.write(pc, Variable::Slot(slot)),
            Op::StoreTemp(temp) => self.write_temp(pc, temp),
            Op::DeclareTemp(temp) if self.chains_references(temp) => {
                return Err(Failure::Irregular);
            }
            Op::DeclareTemp(temp) => {
                self.write(pc, Variable::Temp(temp, self.machine.control.calls.depth()))
            }
            Op::ReferTemp(shared) => {
                let temp = self.program.shared_temps[shared as usize].0;
                self.require_declared(pc, temp) && self.step_machine(pc, op)
            }
            Op::Count(slot) => self.count(pc, &[slot], i32::MIN),
            Op::NextTurn => self.count(pc, &self.program.ages, 0),
            Op::CountOffers => {
                self.finish(pc, 0, Some(self.path.offered));
                self.explain_top(|recorder| Form::Read(recorder.location(Location::Offered)));
                true
            }
            Op::VisitsOf | Op::AgeOf | Op::JumpToValue | Op::CallValue(_) | Op::LeaveTunnel
                if self.top().is_abstract() =>
            {
                self.fork_on_target(pc, op)
            }
            Op::VisitsOf | Op::AgeOf => self.read_target(pc, op),
            Op::JumpIf(_) | Op::Check => self.branch(pc, op),
            Op::Offer(_) => self.offer(pc),
            Op::Done | Op::End => self.finish_flow(pc, op),
            Op::RunOut if self.machine.control.calls.top().kind != FrameKind::Function => {
                self.finish_flow(pc, op)
            }
            Op::JumpToValue
            | Op::Call(..)
            | Op::CallValue(_)
            | Op::Return
            | Op::LeaveTunnel
            | Op::RunOut
            | Op::Thread(_) => self.transfer(pc, op),
            Op::Random => self.draw_number(pc),
            Op::DrawFraction => {
                let fractions = Domain::Floats(0.0, Ask::MAX_FRACTION);
                self.finish_draw(pc, 0, AbstractValue::from_domain(&fractions), Draw::Any)
            }
            Op::Pick(_) => self.fork_on_member(pc, pops),
            Op::DrawItem => {
                let (item, may_fail) = self.abstracts.draw_item(self.top(), &mut self.machine.heap);
                self.may_fail(pc, may_fail);
                let draw = Draw::Item(self.expr_below_top(0));
                let goes_on = self.finish(pc, 1, item);
                goes_on.then(|| self.transcribe_draw(pc, draw)).is_some()
            }
            Op::Shuffle(slot, branches) => {
                let all = AbstractValue::ints(0, branches as i32 - 1);
                self.finish_draw(pc, 0, all, Draw::Shuffle(slot, branches))
            }
            Op::AskSkip | Op::HasControl(_) => self.finish_draw(
                pc,
                0,
                AbstractValue::of([false, true].map(Value::Bool)),
                Draw::Any,
            ),
            Op::External(id) => self.call_external(pc, id),
            Op::Show(line) => {
                let goes_on = self.note(Event::Reached(line)) && self.skip();
                let text = self.program.closings.has_text(line).then_some(line);
                if !self.machine.is_called_by_game() {
                    self.transcribe(|recorder| recorder.show(line, text));
                }
                goes_on
            }
            Op::Newline => {
                self.let_game_set_variables();
                self.step_machine(pc, op)
            }
            Op::EndString if !self.knows_string() => {
                self.machine.control.building.clear();
                self.finish_with(pc, 0, AbstractValue::any_text())
            }
            Op::Enter => {
                self.enter_from_game();
                false
            }
            Op::Interrupt(to) => {
                self.hand_to_game();
                self.machine.control.pc = to;
                to != self.program.driver || self.game_goes_on()
            }
            Op::Regain(_) => {
                self.transcribe(|recorder| recorder.act(Action::Regain));
                self.path.same_turn = false;
                self.let_game_set_variables();
                self.step_machine(pc, op)
            }
            // These do the same to a set as to one value.
            Op::Push(_) | Op::Pop | Op::Jump(_) | Op::Fail(_) | Op::Reach(_) => {
                self.step_machine(pc, op)
            }
            Op::Text(_) | Op::Print | Op::Command | Op::Glue | Op::BeginTag | Op::EndTag => {
                self.step_machine(pc, op)
            }
            Op::BeginString | Op::EndString | Op::BeginLabel | Op::EndLabel => {
                self.step_machine(pc, op)
            }
        })
    }

    pub(super) fn top(&self) -> Value {
        self.machine
            .control
            .stack
            .last()
            .copied()
            .unwrap_or(Value::Void)
    }

    pub(super) fn fail(&mut self, pc: Pc) -> bool {
        self.note(Event::Failed(pc));
        false
    }

    pub(super) fn may_fail(&mut self, pc: Pc, may_fail: bool) {
        if may_fail {
            self.fail(pc);
        }
    }

    pub(super) fn skip(&mut self) -> bool {
        self.machine.control.pc += 1;
        true
    }

    /// Lets the machine run an instruction, and keeps the shadows in step with its stack.
    pub(super) fn step_machine(&mut self, pc: Pc, op: Op) -> bool {
        self.drop_shadows(
            pc,
            op.stack_effect(self.program).0.min(self.path.shadows.len()),
        );
        if let Err(stop) = self.machine.step(&mut self.log) {
            debug_assert!(matches!(stop, Stop::Fault(_)), "{op:?} is handled apart");
            return self.fail(pc);
        }
        while let Some(&value) = self.machine.control.stack.get(self.path.shadows.len()) {
            let expr = self.known(value);
            self.path.shadows.push(Shadow {
                term: Term::Known(value),
                source: pc,
                size: 1,
                expr,
            });
        }
        true
    }

    pub(super) fn drop_shadows(&mut self, pc: Pc, count: usize) {
        let kept = self.path.shadows.len() - count;
        self.record_uses(pc, kept);
        self.path.shadows.truncate(kept);
    }

    /// Completes an instruction with a result. Without one, the path ends.
    fn finish(&mut self, pc: Pc, pops: usize, result: Option<Value>) -> bool {
        result.is_some_and(|value| self.finish_as(pc, pops, value, Term::Known(value), 1))
    }

    fn finish_draw(&mut self, pc: Pc, pops: usize, results: AbstractValue, draw: Draw) -> bool {
        let goes_on = self.finish_with(pc, pops, results);
        goes_on.then(|| self.transcribe_draw(pc, draw)).is_some()
    }

    fn finish_with(&mut self, pc: Pc, pops: usize, results: AbstractValue) -> bool {
        let result = self.abstracts.intern(results, &mut self.machine.heap);
        self.finish(pc, pops, result)
    }

    pub(super) fn finish_as(
        &mut self,
        pc: Pc,
        pops: usize,
        value: Value,
        term: Term,
        size: u32,
    ) -> bool {
        self.drop_shadows(pc, pops);
        self.machine.control.stack.truncate(self.path.shadows.len());
        self.machine.control.stack.push(value);
        let expr = self.known(value);
        self.path.shadows.push(Shadow {
            term,
            source: pc,
            size,
            expr,
        });
        self.skip()
    }

    /// Stories take an item first and then ask whether there was one, so an empty list gets a path of its own.
    fn take_end(&mut self, pc: Pc, op: Op) -> bool {
        let (list, truth) = (self.top(), Operation::Unary(Unary::Truth));
        let (has_items, may_fail) =
            (self.abstracts).apply(truth, list, Value::Void, &mut self.machine.heap);
        if may_fail
            || !has_items.is_some_and(Value::is_abstract)
            || self.abstracts.get(list).anything
        {
            return self.operate(pc, op);
        }
        self.fork_each([false, true], |interpreter, holds| {
            let list = interpreter.expr_below_top(0);
            interpreter.transcribe(|recorder| recorder.assume(list, holds));
            interpreter.assume_top(holds) && interpreter.operate(pc, op)
        });
        false
    }

    fn operate(&mut self, pc: Pc, op: Op) -> bool {
        let (pops, _) = op.stack_effect(self.program);
        let first = self.path.shadows.len() - pops;
        let (values, shadows) = (
            &self.machine.control.stack[first..],
            &self.path.shadows[first..],
        );
        let (operation, term, operands) = match op {
            Op::Binary(op) => {
                let own_copy = &mut |leaf: &Term| {
                    (*leaf == Term::Copy(first)).then_some(Term::Known(values[0]))
                };
                let right = shadows[1]
                    .term
                    .replace(own_copy)
                    .unwrap_or_else(|| shadows[1].term.clone());
                (
                    Operation::Binary(op),
                    Term::binary(op, shadows[0].term.clone(), right),
                    [values[0], values[1]],
                )
            }
            Op::Unary(op) => (
                Operation::Unary(op),
                Term::Unary(op, shadows[0].term.clone().into()),
                [values[0], Value::Void],
            ),
            _ => unreachable!("only operators come here"),
        };
        let size = 1 + shadows.iter().map(|shadow| shadow.size).sum::<u32>();
        let left = shadows[0].expr;
        let right = shadows.get(1).map(|shadow| shadow.expr);
        let right = right.unwrap_or_else(|| self.known(Value::Void));
        self.work += 12;
        self.record_operands(pc, operands);
        let (result, may_fail) =
            self.abstracts
                .apply(operation, operands[0], operands[1], &mut self.machine.heap);
        let divides = matches!(op, Op::Binary(Binary::Divide | Binary::Remainder));
        if may_fail
            && divides
            && operands
                .iter()
                .all(|&it| self.abstracts.get(it).only_ints())
        {
            self.fail_if(pc, Binary::Equal, Some(Value::Int(0)));
            // The least number has no opposite.
            if self
                .abstracts
                .overlap(operands[0], Value::Int(i32::MIN), &self.machine.heap)
            {
                self.fail_if(pc, Binary::Equal, Some(Value::Int(-1)));
            }
        } else {
            self.may_fail(pc, may_fail);
        }
        let result = self.rounded(&term, operands[0]).or(result);
        let goes_on = match result {
            Some(value) if size <= MAX_TERM_SIZE => self.finish_as(pc, pops, value, term, size),
            _ => self.finish(pc, pops, result),
        };
        match op {
            _ if !goes_on => {}
            // Which of two items with one value wins depends on the order in which they were added.
            Op::Unary(end @ (Unary::ListMin | Unary::ListMax)) if self.may_tie(operands[0]) => {
                self.transcribe_draw(pc, Draw::End(end, left))
            }
            _ => self.explain_top(|_| Form::Apply(operation, left, right)),
        }
        goes_on
    }

    /// The outcomes that the condition on top of the stack can have, as (false, true).
    pub(super) fn outcomes(&mut self, pc: Pc) -> [bool; 2] {
        self.record_condition(pc);
        let truth = Operation::Unary(Unary::Truth);
        let (outcome, may_fail) =
            self.abstracts
                .apply(truth, self.top(), Value::Void, &mut self.machine.heap);
        self.may_fail(pc, may_fail);
        [false, true].map(|holds| outcome.is_some_and(|outcome| outcome != Value::Bool(!holds)))
    }

    /// Makes the condition on top of the stack come out so, if it can.
    pub(super) fn decide(&mut self, pc: Pc, holds: bool) -> bool {
        let condition = self.expr_below_top(0);
        self.transcribe(|recorder| recorder.assume(condition, holds));
        let can = (!self.top().is_abstract() || self.assume_top(holds))
            && self.note(Event::Tested(pc, holds));
        self.machine.control.stack[self.path.shadows.len() - 1] = Value::Bool(holds);
        can
    }

    fn branch(&mut self, pc: Pc, op: Op) -> bool {
        let take = |interpreter: &mut Self, holds| {
            interpreter.decide(pc, holds) && interpreter.step_machine(pc, op)
        };
        match self.outcomes(pc) {
            [true, true] => {
                self.fork_each([false, true], take);
                false
            }
            [may_fail, may_hold] => (may_fail || may_hold) && take(self, may_hold),
        }
    }

    /// Runs the instruction again for each target that the value on top of the stack can be.
    fn fork_on_target(&mut self, pc: Pc, op: Op) -> bool {
        let values = self.top();
        let set = self.abstracts.get(self.top()).into_owned();
        self.may_fail(pc, set.has_ranges());
        let every_target = (0..self.program.targets.len() as u32).map(Value::Target);
        let unknown = every_target
            .chain((op == Op::LeaveTunnel).then_some(Value::Void))
            .filter(|_| set.anything);
        let top = Term::Copy(self.path.shadows.len() - 1);
        self.fork_each(
            set.exact.iter().copied().chain(unknown),
            |interpreter, target| {
                interpreter.transcribe_target(values, target);
                // Playing it here and now keeps the instruction from meeting itself at a point.
                let goes_on =
                    interpreter.assume(&top, target).is_some() && interpreter.execute() == Ok(true);
                goes_on && (!matches!(op, Op::VisitsOf | Op::AgeOf) || interpreter.meet())
            },
        );
        false
    }

    /// Goes on with each member whose condition can hold, and with none if all can fail.
    fn fork_on_member(&mut self, pc: Pc, members: usize) -> bool {
        let first = self.path.shadows.len() - members;
        let assume = move |interpreter: &mut Self, member: usize, holds| {
            let expr = interpreter.path.shadows[first + member].expr;
            interpreter.transcribe(|recorder| recorder.assume(expr, holds));
            let condition = Term::Unary(Unary::Truth, Term::Copy(first + member).into());
            interpreter.assume(&condition, Value::Bool(holds)).is_some()
        };
        self.fork_each(
            (0..members).map(Some).chain([None]),
            |interpreter, picked| {
                let can_be = match picked {
                    Some(member) => assume(interpreter, member, true),
                    None => (0..members).all(|member| assume(interpreter, member, false)),
                };
                let index = picked.map_or(-1, |member| member as i32);
                if picked.is_some() {
                    interpreter
                        .transcribe(|recorder| recorder.act(Action::Answer(pc, Value::Int(index))));
                }
                can_be && interpreter.finish(pc, members, Some(Value::Int(index)))
            },
        );
        false
    }

    fn draw_number(&mut self, pc: Pc) -> bool {
        let stack = &self.machine.control.stack;
        let [low, high] =
            [2, 1].map(|below| self.abstracts.get(stack[stack.len() - below]).into_owned());
        let (Some(lows), Some(highs)) = (low.int_span(), high.int_span()) else {
            return self.fail(pc);
        };
        let is_valid = |low, high| Ask::number(Value::Int(low), Value::Int(high)).is_ok();
        // A bound that only counts up is taken not to reach the largest number.
        let widest = if high.anything {
            highs.1
        } else {
            highs.1.min(i32::MAX - 2).max(highs.0)
        };
        let is_narrow = lows.0 > widest || is_valid(lows.0, widest);
        if !(low.only_ints() && high.only_ints() && is_narrow) {
            self.fail(pc);
        } else if !is_valid(lows.1, highs.0) {
            self.fail_if(pc, Binary::Greater, None);
        }
        let draw = Draw::Between(self.expr_below_top(1), self.expr_below_top(0));
        lows.0 <= highs.1 && self.finish_draw(pc, 2, AbstractValue::ints(lows.0, highs.1), draw)
    }

    fn call_external(&mut self, pc: Pc, id: u32) -> bool {
        let external = &self.program.externals[id as usize];
        let domain = self
            .program
            .game
            .results
            .get(&id)
            .unwrap_or(&Domain::Anything);
        let results = AbstractValue::from_game(domain, external.returns, self.program);
        if external.fallback.is_some() && results.anything {
            let before = self.save();
            self.machine.answer(Ask::External(id), Value::Void);
            self.enter_call(pc);
            self.fork();
            self.load(&before);
        }
        // The game's result is unknown whatever the arguments are, so it doesn't depend on them.
        let kept = self.path.shadows.len() - external.arguments as usize;
        self.path.shadows.truncate(kept);
        self.finish_draw(pc, 0, results, Draw::Any)
    }

    fn knows_string(&self) -> bool {
        let mut pieces = self.machine.control.building.iter().rev();
        pieces.find(|piece| matches!(piece, Piece::BeginString | Piece::Value(Value::Abstract(_))))
            == Some(&Piece::BeginString)
    }
}
