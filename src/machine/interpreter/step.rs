//! What each instruction does. Play, search and proofs all run this one function.

use super::{Ask, Event, Machine, Observer, Stop, Variable};
use crate::machine::arithmetic::truth;
use crate::machine::limits::{MAX_CALL_DEPTH, MAX_OFFERS, MAX_TEXT_BYTES};
use crate::machine::text::compose_string;
use crate::machine::{
    Fault, FaultKind, FrameKind, Limit, LineProgress, MarkId, Op, Pc, Piece, Slot, Target, TempId,
    Value,
};

/// Long text counts as work, so that the limit on a turn's steps also bounds what it writes.
const BYTES_WRITTEN_PER_STEP: usize = 32;

/// Why an instruction didn't go on to another.
enum Halt {
    Stop(Stop),
    Fault(FaultKind),
}

impl From<FaultKind> for Halt {
    fn from(kind: FaultKind) -> Self {
        Self::Fault(kind)
    }
}

impl From<Ask> for Halt {
    fn from(ask: Ask) -> Self {
        Self::Stop(Stop::Ask(ask))
    }
}

impl<'p> Machine<'p> {
    /// Runs one instruction. One that asks for something leaves the state as it was.
    #[inline(always)]
    pub fn step<O: Observer>(&mut self, observer: &mut O) -> Result<(), Stop> {
        self.take_steps(1, observer).map_err(|(_, stop)| stop)
    }

    /// If it stops sooner, it also says at which of the steps.
    #[inline(always)]
    pub(super) fn take_steps<O: Observer>(
        &mut self,
        steps: u32,
        observer: &mut O,
    ) -> Result<(), (u32, Stop)> {
        let (ops, mut pc) = (&self.program.ops[..], self.control.pc);
        for before in 0..steps {
            pc = match self.execute(&ops[pc as usize], pc, observer) {
                Ok(next) => next,
                Err(Halt::Stop(stop)) => return Err((before + 1, stop)),
                Err(Halt::Fault(kind)) => {
                    return Err((before + 1, Stop::Fault(Fault { pc, kind })));
                }
            };
            self.control.pc = pc;
        }
        Ok(())
    }

    /// Gives the instruction to run next.
    #[inline(always)]
    fn execute<O: Observer>(&mut self, op: &Op, pc: Pc, observer: &mut O) -> Result<Pc, Halt> {
        match *op {
            Op::Push(value) => self.push(value),
            Op::Pop => _ = self.pop()?,
            Op::Duplicate => self.push(self.peek(0)?),
            Op::Unary(op) => {
                let result = op.apply(self.pop()?, &mut self.heap)?;
                self.push(result);
            }
            Op::Binary(op) => {
                let (right, left) = (self.pop()?, self.pop()?);
                let result = match op.on_alike(left, right, &mut self.heap) {
                    Some(result) => result,
                    None => op.apply(left, right, &mut self.heap)?,
                };
                self.push(result);
            }

            Op::Load(slot) => self.load::<O>(slot)?,
            Op::Store(slot) => self.store::<O>(Variable::Slot(slot))?,
            Op::LoadTemp(temp) => match self.control.calls.own(temp) {
                Some(value) if !value.is_reference() => self.push(value),
                _ => self.load_temp(pc, temp, observer)?,
            },
            Op::StoreTemp(temp) => {
                self.store::<O>(self.resolve(temp).ok_or(FaultKind::UndeclaredTemp)?)?
            }
            Op::DeclareTemp(temp) => {
                let variable = Variable::Temp(temp, self.control.calls.depth());
                let value = self.pop_assigned::<O>(variable)?;
                self.own_calls().declare(temp, value);
            }
            Op::ReferTemp(shared) => {
                let temp = self.program.shared_temps[shared as usize].0;
                let depth = self.control.calls.depth();
                let held = self.control.calls.own(temp);
                let held = held.ok_or(FaultKind::UndeclaredTemp)?;
                self.push(if held.is_reference() {
                    held
                } else {
                    Value::Local(shared, depth)
                });
            }
            Op::Count(slot) => self.count(slot, i32::MIN),
            Op::NextTurn => self
                .program
                .ages
                .iter()
                .for_each(|&slot| self.count(slot, 0)),
            Op::VisitsOf => self.read_target(|target| target.visits)?,
            Op::AgeOf => self.read_target(|target| target.age)?,
            Op::CountOffers => self.push(Value::Int(self.control.offers.len() as i32)),

            Op::Jump(to) => return Ok(to),
            Op::JumpIf(to) => return Ok(if self.test(pc, observer)? { to } else { pc + 1 }),
            Op::JumpToValue => return Ok(land(self.pop_target()?.pc, observer)),
            Op::Call(kind, to) => return self.call(kind, pc, to, observer),
            Op::CallValue(kind) => {
                let to = land(self.pop_target()?.pc, observer);
                return self.call(kind, pc, to, observer);
            }
            Op::Return => return Ok(land(self.leave(FrameKind::Function, observer)?, observer)),
            Op::LeaveTunnel => {
                let onward = match self.peek(0)? {
                    Value::Void => self.pop().map(|_| None)?,
                    _ => Some(self.pop_target()?.pc),
                };
                let back = self.leave(FrameKind::Tunnel, observer)?;
                return Ok(land(onward.unwrap_or(back), observer));
            }
            Op::Thread(resume) => {
                if self.control.threads.len() >= MAX_CALL_DEPTH {
                    return Err(FaultKind::Limit(Limit::CallDepth).into());
                }
                self.control.threads.push(self.control.park(resume));
            }
            Op::Offer(id) => self.offer(pc, id, observer)?,
            Op::Done => return self.finish_flow(pc, true, observer),
            Op::End => return Err(self.stop_story(pc)),
            Op::RunOut if self.control.calls.top().kind == FrameKind::Function => {
                self.push(Value::Void);
                return Ok(land(self.leave(FrameKind::Function, observer)?, observer));
            }
            Op::RunOut => return self.finish_flow(pc, false, observer),
            Op::Fail(_) => {
                return Err(FaultKind::Stated(self.peek(0).unwrap_or(Value::Void)).into());
            }
            Op::Check => _ = self.test(pc, observer)?,

            Op::Random => return Err(Ask::number(self.peek(1)?, self.peek(0)?)?.into()),
            Op::DrawFraction => return Err(Ask::Fraction.into()),
            Op::Pick(members) => self.pick(members)?,
            Op::DrawItem => match self.peek(0)? {
                Value::List(id) if self.heap.list(id).items.is_empty() => {
                    self.pop()?;
                    let empty = self.heap.add_list(Default::default());
                    self.push(empty);
                }
                Value::List(id) => return Err(Ask::Item(id).into()),
                other => return Err(FaultKind::NotAList(other.kind()).into()),
            },
            Op::Shuffle(slot, branches) => return Err(Ask::Shuffle(slot, branches).into()),
            Op::AskSkip => return Err(Ask::Skip.into()),
            Op::Enter => {
                let is_first = !self.control.has_begun;
                return Err(Ask::Entry { is_first }.into());
            }
            Op::HasControl(moment) => {
                let has_control = O::ASKS_GAME && self.has_control(moment)?;
                self.push(Value::Bool(has_control));
            }
            Op::Interrupt(to) => {
                self.enter(to);
                return Ok(to);
            }
            Op::Regain(to) => {
                self.control.settled.clear();
                return Ok(to);
            }
            Op::External(id) => {
                if self.control.stack.len() < self.program.externals[id as usize].arguments as usize
                {
                    return Err(FaultKind::MissingValue.into());
                }
                return Err(Ask::External(id).into());
            }

            Op::Show(line) => {
                observer.event(Event::Reached(line));
                if !self.is_called_by_game() {
                    if self.program.closings.has_text(line) {
                        self.control.last_text = Some(line);
                    }
                    self.control.last_line = Some(line);
                }
                if O::READS {
                    observer.piece(Piece::Line(line));
                }
            }
            Op::Reach(mark) => observer.event(Event::Reached(mark)),
            Op::Text(id) => self.write_text(Piece::Text(id), observer),
            Op::Print => match self.control.stack.pop() {
                None | Some(Value::Void) => {}
                Some(value) => self.write_text(Piece::Value(value), observer),
            },
            Op::Newline => return self.end_line(pc, observer),
            Op::Command => self.emit(Piece::Command, observer),
            Op::Glue => {
                self.advance::<O>(LineProgress::glue);
                self.emit(Piece::Glue, observer);
            }
            Op::BeginTag => self.emit(Piece::BeginTag, observer),
            Op::EndTag => self.emit(Piece::EndTag, observer),
            Op::BeginString => {
                self.control.building.push(Piece::BeginString);
                if O::READS {
                    observer.piece(Piece::BeginString);
                }
            }
            Op::EndString => self.end_string(observer)?,
            Op::BeginLabel => {
                self.control.in_label = true;
                if O::READS {
                    observer.piece(Piece::BeginString);
                }
            }
            Op::EndLabel => {
                self.control.in_label = false;
                if O::READS {
                    observer.piece(Piece::EndLabel);
                }
            }
        }
        Ok(pc + 1)
    }

    #[inline(always)]
    fn push(&mut self, value: Value) {
        self.control.stack.push(value);
    }

    #[inline(always)]
    fn pop(&mut self) -> Result<Value, FaultKind> {
        self.control.stack.pop().ok_or(FaultKind::MissingValue)
    }

    #[inline(always)]
    fn peek(&self, below_top: usize) -> Result<Value, FaultKind> {
        let value = self.control.stack.iter().rev().nth(below_top);
        value.copied().ok_or(FaultKind::MissingValue)
    }

    #[inline(always)]
    fn test(&mut self, pc: Pc, observer: &mut impl Observer) -> Result<bool, FaultKind> {
        let holds = truth(self.pop()?, &self.heap)?;
        observer.event(Event::Tested(pc, holds));
        Ok(holds)
    }

    #[inline(always)]
    fn load<O: Observer>(&mut self, slot: Slot) -> Result<(), Ask> {
        if O::ASKS_GAME && self.game_may_have_set(slot) {
            return Err(Ask::Variable(slot));
        }
        self.push(self.slots.get(slot));
        Ok(())
    }

    #[inline(always)]
    fn game_may_have_set(&self, slot: Slot) -> bool {
        let variables = &self.program.game.variables;
        !variables.is_empty()
            && variables.contains_key(&slot)
            && !self.control.settled.contains(&slot)
    }

    fn load_temp<O: Observer>(
        &mut self,
        pc: Pc,
        temp: TempId,
        observer: &mut O,
    ) -> Result<(), Halt> {
        let variable = self.resolve(temp);
        if let Some(Variable::Slot(slot)) = variable {
            return Ok(self.load::<O>(slot)?);
        }
        let value = variable.and_then(|variable| self.read(variable));
        match value {
            None => observer.event(Event::Unset(pc)),
            Some(value) if value.is_reference() => return Err(FaultKind::CircularReference.into()),
            Some(_) => {}
        }
        self.push(value.unwrap_or(Value::Int(0)));
        Ok(())
    }

    #[inline(always)]
    fn store<O: Observer>(&mut self, variable: Variable) -> Result<(), FaultKind> {
        let old = self.read(variable).ok_or(FaultKind::UndeclaredTemp)?;
        if old.is_reference() && matches!(variable, Variable::Temp(..)) {
            return Err(FaultKind::CircularReference);
        }
        let value = self.pop_assigned::<O>(variable)?;
        self.write(variable, value);
        if let Variable::Slot(slot) = variable
            && self.game_may_have_set(slot)
        {
            self.control.settled.push(slot);
        }
        Ok(())
    }

    /// Sets of values have their own rule for what becomes of an empty list.
    #[inline(always)]
    fn pop_assigned<O: Observer>(&mut self, variable: Variable) -> Result<Value, FaultKind> {
        let new = self.pop()?;
        Ok(if O::IS_EXACT {
            self.assigned(variable, new)
        } else {
            new
        })
    }

    #[inline(always)]
    fn count(&mut self, slot: Slot, from: i32) {
        if let Value::Int(count) = self.slots.get(slot)
            && count >= from
        {
            self.slots.set(slot, Value::Int(count.saturating_add(1)));
        }
    }

    fn pick(&mut self, members: u32) -> Result<(), Halt> {
        let height = self.control.stack.len();
        let below = height.checked_sub(members as usize);
        let below = below.ok_or(FaultKind::MissingValue)?;
        if self.eligible(members).next().is_some() {
            return Err(Ask::Pick(members).into());
        }
        self.control.stack.truncate(below);
        self.push(Value::Int(-1));
        Ok(())
    }

    fn pop_target(&mut self) -> Result<&'p Target, FaultKind> {
        match self.pop()? {
            Value::Target(id) => Ok(&self.program.targets[id as usize]),
            other => Err(FaultKind::NotATarget(other)),
        }
    }

    fn read_target(&mut self, slot_of: impl Fn(&Target) -> Option<Slot>) -> Result<(), FaultKind> {
        let value = self.peek(0)?;
        let slot = slot_of(self.pop_target()?).ok_or(FaultKind::Uncounted(value))?;
        self.push(self.slots.get(slot));
        Ok(())
    }

    #[inline(always)]
    fn call<O: Observer>(
        &mut self,
        kind: FrameKind,
        from: Pc,
        to: Pc,
        observer: &mut O,
    ) -> Result<Pc, Halt> {
        if self.control.calls.frames.len() >= MAX_CALL_DEPTH {
            return Err(FaultKind::Limit(Limit::CallDepth).into());
        }
        self.push_frame(kind, from + 1, observer);
        Ok(to)
    }

    #[inline(always)]
    pub(super) fn push_frame<O: Observer>(
        &mut self,
        kind: FrameKind,
        return_to: Pc,
        observer: &mut O,
    ) {
        self.own_calls().push(kind, return_to);
        if kind == FrameKind::Function {
            self.advance::<O>(LineProgress::enter_function);
            self.emit(Piece::BeginFunction, observer);
        }
    }

    #[inline(always)]
    fn leave<O: Observer>(&mut self, kind: FrameKind, observer: &mut O) -> Result<Pc, FaultKind> {
        let running = self.control.calls.top().kind;
        if running != kind {
            return Err(FaultKind::WrongReturn(running));
        }
        if kind == FrameKind::Function {
            self.advance::<O>(LineProgress::leave_function);
            self.emit(Piece::EndFunction, observer);
        }
        Ok(self.own_calls().pop())
    }

    #[inline]
    fn offer<O: Observer>(&mut self, pc: Pc, id: u32, observer: &mut O) -> Result<(), FaultKind> {
        let holds = self.test(pc, observer)?;
        let offer = &self.program.offers[id as usize];
        if holds {
            if self.control.offers.len() >= MAX_OFFERS {
                return Err(FaultKind::Limit(Limit::Offers));
            }
            if offer.is_fallback {
                reach(&offer.lines, observer);
            }
            self.control.offers.push(self.control.park(pc));
        }
        if O::READS {
            observer.piece(Piece::Offer(holds && !offer.is_fallback));
        }
        Ok(())
    }

    /// Goes back to the flow that started this thread, or else ends the turn.
    #[inline(always)]
    fn finish_flow(
        &mut self,
        pc: Pc,
        is_done: bool,
        observer: &mut impl Observer,
    ) -> Result<Pc, Halt> {
        if let Some(thread) = self.control.threads.pop() {
            self.control.calls = thread.calls;
            return Ok(land(thread.pc, observer));
        }
        if self.choices().next().is_some() {
            // Only now, since `End` or a fault would have thrown the choices away.
            self.reach_choices(observer);
            return Err(Halt::Stop(Stop::Choices));
        }
        let control = &mut self.control;
        if let Some(fallback) = control.offers.drain(..).next() {
            if is_done {
                control.progress.excuse();
            }
            control.calls = fallback.calls;
            return Ok(land(self.program.offer_at(fallback.pc).pc, observer));
        }
        if is_done || control.progress.is_excused() {
            return Err(self.stop_story(pc));
        }
        Err(FaultKind::OutOfContent(control.calls.top().kind).into())
    }

    /// Also for a turn that never finishes, since the game can see its choices between the lines.
    pub fn reach_choices(&self, observer: &mut impl Observer) {
        for choice in self.choices() {
            reach(&self.program.offer_at(choice.pc).lines, observer);
        }
    }

    #[inline(always)]
    fn stop_story(&mut self, pc: Pc) -> Halt {
        self.control.pc = self.program.driver;
        Halt::Stop(Stop::Ended(pc))
    }

    #[inline(always)]
    fn emit<O: Observer>(&mut self, piece: Piece, observer: &mut O) {
        if O::READS {
            observer.piece(piece);
        }
        if !self.control.building.is_empty() {
            self.control.building.push(piece);
        }
    }

    #[inline(always)]
    pub(super) fn writes_to_player(&self) -> bool {
        !self.control.in_label && self.control.building.is_empty()
    }

    #[inline(always)]
    fn advance<O: Observer>(&mut self, change: impl FnOnce(&mut LineProgress)) {
        if O::IS_EXACT && self.writes_to_player() {
            change(&mut self.control.progress);
        }
    }

    #[inline(always)]
    fn write_text<O: Observer>(&mut self, piece: Piece, observer: &mut O) {
        self.steps += (self.length_of(piece) / BYTES_WRITTEN_PER_STEP) as u64;
        let has_words = self.has_words(piece);
        self.advance::<O>(|progress| progress.write(has_words));
        self.emit(piece, observer);
    }

    #[inline(always)]
    pub(super) fn has_words(&self, piece: Piece) -> bool {
        let text = match piece {
            Piece::Text(id) => &self.program.texts[id as usize],
            Piece::Value(Value::Text(id)) => self.heap.text(id),
            Piece::Value(Value::List(id)) => return !self.heap.list(id).items.is_empty(),
            _ => return piece != Piece::Value(Value::Void),
        };
        text.bytes()
            .any(|byte| !matches!(byte, b' ' | b'\t' | b'\n'))
    }

    #[inline(always)]
    fn length_of(&self, piece: Piece) -> usize {
        match piece {
            Piece::Text(id) => self.program.texts[id as usize].len(),
            Piece::Value(Value::Text(id)) => self.heap.text(id).len(),
            Piece::Value(Value::List(id)) => 8 * self.heap.list(id).items.len(),
            _ => 0,
        }
    }

    #[inline(always)]
    fn end_line<O: Observer>(&mut self, pc: Pc, observer: &mut O) -> Result<Pc, Halt> {
        if !(O::IS_EXACT && self.writes_to_player()) {
            self.emit(Piece::Newline, observer);
            return Ok(pc + 1);
        }
        let mut progress = self.control.progress;
        let end = progress.end();
        let is_opening = O::ASKS_GAME && end.is_break && self.is_opening()?;
        self.control.progress = progress;
        self.emit(Piece::Newline, observer);
        if is_opening {
            self.control.settled.clear();
        }
        if (end.is_counted || end.is_break) && observer.line_ended(end, is_opening) {
            self.control.pc = pc + 1;
            return Err(Halt::Stop(Stop::Paused));
        }
        Ok(pc + 1)
    }

    fn end_string<O: Observer>(&mut self, observer: &mut O) -> Result<(), FaultKind> {
        if O::READS {
            observer.piece(Piece::EndString);
        }
        let building = &mut self.control.building;
        let start = building
            .iter()
            .rposition(|&piece| piece == Piece::BeginString);
        let start = start.unwrap_or(0);
        let text = compose_string(&building[start..], self.program, &self.heap);
        self.steps += 16 * (building.len() - start) as u64;
        building.truncate(start);
        if text.len() > MAX_TEXT_BYTES {
            return Err(FaultKind::Limit(Limit::TextLength));
        }
        let value = self.heap.add_text(&text);
        self.push(value);
        Ok(())
    }
}

#[inline(always)]
fn land(pc: Pc, observer: &mut impl Observer) -> Pc {
    observer.event(Event::Landed(pc));
    pc
}

#[inline(always)]
fn reach(lines: &[MarkId], observer: &mut impl Observer) {
    for &line in lines {
        observer.event(Event::Reached(line));
    }
}
