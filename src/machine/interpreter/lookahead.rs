//! Where the game gets control within a turn.
//!
//! ink's runtime reads on past a line end, to see whether glue follows. If it meets more text, a
//! call to the game or an error, it goes back and hands the line over. If it comes to the choices
//! or the end first, all that it ran stands, and the game gets the line too late to change it.

use super::{Ask, Machine, Quiet, Stop};
use crate::machine::{Binary, FaultKind, FrameKind, Moment, Op, Piece, Value};

/// Past this, the game is taken to get control, which can only make fewer lines dead.
const MAX_STEPS: usize = 10_000;

/// The result of a draw, and whatever is worked out from one.
const UNKNOWN: Value = Value::Abstract(u32::MAX);

impl Machine<'_> {
    /// Whether the game can set variables at the line break that the machine stands at. If that
    /// depends on what it has set before, this asks for that first.
    #[inline(always)]
    pub(super) fn is_opening(&mut self) -> Result<bool, Ask> {
        match self.program.verbatim {
            Some(_) => Ok(true),
            // With none of its variables used since the last opening, that one serves as well.
            None if self.control.settled.is_empty() => Ok(false),
            None => self.goes_back(),
        }
    }

    /// Answers [`Op::HasControl`], which the machine stands at.
    pub(super) fn has_control(&mut self, moment: Moment) -> Result<bool, Ask> {
        let control = &self.control;
        if moment != Moment::Line {
            let ends = self.program.op(control.pc + 2) == Op::End;
            return Ok(ends || control.threads.is_empty() && control.offers.is_empty());
        }
        let is_break = self.writes_to_player() && { control.progress }.end().is_break;
        if !is_break || self.program.verbatim.is_some() {
            return Ok(is_break);
        }
        // The line end is next, and what follows it is played as if the game did nothing.
        self.control.stack.push(Value::Bool(false));
        let goes_back = self.goes_back();
        self.control.stack.pop();
        goes_back
    }

    #[cold]
    fn goes_back(&mut self) -> Result<bool, Ask> {
        let written: Vec<_> = self.slots.written().collect();
        let before = self.save();
        self.control.pc += 1;
        let verdict = (0..MAX_STEPS).find_map(|_| self.look_ahead());
        self.restore(&before);
        written.into_iter().for_each(|slot| self.slots.touch(slot));
        verdict.unwrap_or(Ok(true))
    }

    /// Takes one step, unless that tells whether the runtime goes back.
    fn look_ahead(&mut self) -> Option<Result<bool, Ask>> {
        self.steps += 2;
        let op = self.program.op(self.control.pc);
        let (stack, is_shown) = (&self.control.stack, self.writes_to_player());
        let kept = stack.len().saturating_sub(op.stack_effect(self.program).0);
        let is_unknown = stack[kept..].contains(&UNKNOWN);
        let leaves_function = self.control.calls.top().kind == FrameKind::Function
            && !self.control.progress.is_in_silent_call();
        match op {
            Op::Text(id) if is_shown && self.has_words(Piece::Text(id)) => return Some(Ok(true)),
            Op::Print
                if is_shown
                    && self.has_words(Piece::Value(*stack.last().unwrap_or(&Value::Void))) =>
            {
                return Some(Ok(true));
            }
            Op::BeginTag if is_shown => return Some(Ok(true)),
            Op::Glue if is_shown => return Some(Ok(false)),
            Op::Return | Op::RunOut if is_shown && leaves_function => return Some(Ok(false)),
            Op::Newline => self.control.pc += 1,
            Op::HasControl(_) => {
                self.control.stack.push(Value::Bool(false));
                self.control.pc += 1;
            }
            Op::Store(_) | Op::StoreTemp(_) | Op::DeclareTemp(_) | Op::Pop | Op::Duplicate => {
                return self.step_ahead(kept);
            }
            Op::Print if self.control.building.is_empty() => return self.step_ahead(kept),
            _ if !is_unknown => return self.step_ahead(kept),
            Op::Binary(Binary::Divide | Binary::Remainder) if stack.last() == Some(&UNKNOWN) => {
                return Some(Ok(true));
            }
            Op::Unary(_) | Op::Binary(_) => self.give_unknown(kept),
            _ => return Some(Ok(true)),
        }
        None
    }

    fn step_ahead(&mut self, kept: usize) -> Option<Result<bool, Ask>> {
        match self.step(&mut Quiet).err()? {
            Stop::Ask(ask @ Ask::Variable(_)) => Some(Err(ask)),
            Stop::Ask(Ask::External(_)) => Some(Ok(true)),
            Stop::Ask(_) => {
                self.give_unknown(kept);
                None
            }
            // A failed division is no error of ink's: it is thrown at the game at once.
            Stop::Fault(fault) => Some(Ok(!matches!(
                fault.kind,
                FaultKind::OutOfContent(_)
                    | FaultKind::DivisionByZero
                    | FaultKind::DivisionOverflow
            ))),
            Stop::Choices | Stop::Ended(_) | Stop::Paused => Some(Ok(false)),
        }
    }

    fn give_unknown(&mut self, kept: usize) {
        self.control.stack.truncate(kept);
        self.control.stack.push(UNKNOWN);
        self.control.pc += 1;
    }
}
