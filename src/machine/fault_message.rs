//! Tells a writer of a fault.

use super::fault::{Fault, FaultKind, Limit};
use super::limits::{MAX_CALL_DEPTH, MAX_OFFERS, MAX_TEXT_BYTES};
use super::{Construct, FrameKind, Heap, MAX_TURN_STEPS, Op, Pc, Program, Type, Value};

impl Fault {
    pub fn message(self, program: &Program, heap: &Heap) -> String {
        let operand = program.operand_name(self.pc);
        let show = |value| heap.describe(value, program);
        match self.kind {
            FaultKind::OutOfContent(frame) => out_of_content(program, self.pc, frame).into(),
            FaultKind::DivisionByZero => match operand {
                Some(name) => format!("division by zero: `{name}` is 0"),
                None => "division by zero".into(),
            },
            FaultKind::DivisionOverflow => "the result of this division is too large".into(),
            FaultKind::BadOperand(op, Type::Nothing) => no_value(op.spelling()),
            FaultKind::BadOperands(op, Type::Nothing, _)
            | FaultKind::BadOperands(op, _, Type::Nothing) => no_value(op.spelling()),
            FaultKind::BadOperand(op, kind) => {
                format!("`{}` doesn't work on {}", op.spelling(), kind.describe())
            }
            FaultKind::BadOperands(op, left, right) => format!(
                "`{}` doesn't work on {} and {}",
                op.spelling(),
                left.describe(),
                right.describe()
            ),
            FaultKind::Refused(id, value) => match heap.natives[usize::from(id)].demand {
                Some(demand) => format!("{}, not {}", demand.text, show(value)),
                None => format!("a function here can't work with {}", show(value)),
            },
            FaultKind::NotAnInt(value) => format!(
                "this needs a number that fits in a 32-bit integer, not {}",
                show(value)
            ),
            FaultKind::TargetAsCondition => {
                "a divert target is used as a condition; without the arrow it tests for a visit"
                    .into()
            }
            FaultKind::NotATarget(value) => format!(
                "{} is {}, not a divert target; a knot's name needs `->` before it to be stored or passed",
                operand.map_or("the value".into(), |name| format!("`{name}`")),
                show(value)
            ),
            FaultKind::Uncounted(target) => {
                format!(
                    "the compiled story doesn't count visits to `{}`",
                    show(target)
                )
            }
            FaultKind::WrongReturn(frame) => wrong_return(program.op(self.pc), frame).into(),
            FaultKind::BadRandom(low, high) => {
                let problem = match (low, high) {
                    (Value::Int(low), Value::Int(high)) if low > high => {
                        "the first number is the larger"
                    }
                    (Value::Int(_), Value::Int(_)) => "the range is too wide",
                    _ => "both must be whole numbers",
                };
                format!(
                    "can't draw a number from {} to {}: {problem}",
                    show(low),
                    show(high)
                )
            }
            FaultKind::NotAList(kind) => {
                format!("LIST_RANDOM needs a list, not {}", kind.describe())
            }
            FaultKind::BadSeed(value) => {
                format!("SEED_RANDOM needs a whole number, not {}", show(value))
            }
            FaultKind::ItemsCollide(list) => format!(
                "two items of {} have the same value, so adding or subtracting a number moves both onto one item, which crashes the official runtime",
                show(list)
            ),
            FaultKind::UndeclaredTemp => format!(
                "`{}` is changed, but its `~ temp` line hasn't run on this path",
                temp_name(program, self.pc)
            ),
            FaultKind::CircularReference => format!(
                "`{}` refers to itself, which crashes the official runtime: a `temp` was passed by `ref` to a knot's parameter of the same name. Rename one of them",
                temp_name(program, self.pc)
            ),
            FaultKind::MissingValue => {
                "a value is missing: this place has parameters, but was entered without arguments"
                    .into()
            }
            FaultKind::Stated(value) => match program.op(self.pc) {
                Op::Fail(text) => program.texts[text as usize].replace("{value}", &show(value)),
                _ => "the story fails here".into(),
            },
            FaultKind::Loop => "the story loops forever here without offering a choice".into(),
            FaultKind::Limit(Limit::Steps) => format!(
                "the story is still looping here after {} million steps without offering a choice",
                MAX_TURN_STEPS / 1_000_000
            ),
            FaultKind::Limit(Limit::CallDepth) => {
                format!("this keeps calling itself, {MAX_CALL_DEPTH} calls deep, without returning")
            }
            FaultKind::Limit(Limit::Offers) => {
                format!("this keeps offering choices, past {MAX_OFFERS} in one turn")
            }
            FaultKind::Limit(Limit::TextLength) => {
                format!("text keeps growing here, past {} MB", MAX_TEXT_BYTES >> 20)
            }
        }
    }

    /// The warning for a temp that the instruction at `pc` reads before it is declared.
    pub fn unset_temp_message(program: &Program, pc: Pc) -> String {
        format!(
            "`{}` is read, but its `~ temp` line hasn't run on this path, so it counts as 0",
            temp_name(program, pc)
        )
    }
}

fn temp_name(program: &Program, pc: Pc) -> &str {
    let temp = match program.op(pc) {
        Op::LoadTemp(temp) | Op::StoreTemp(temp) => temp,
        Op::ReferTemp(shared) => program.shared_temps[shared as usize].0,
        _ => return "a temp",
    };
    &program.temp_names[temp as usize]
}

fn no_value(operator: &str) -> String {
    format!("`{operator}` is given no value: a function here ends without `~ return` and a result")
}

fn out_of_content(program: &Program, pc: Pc, frame: FrameKind) -> &'static str {
    match frame {
        _ if program.construct(pc) == Construct::EndOfChoices => {
            "ran out of content: none of these choices is on offer; add a sticky choice (`+`) or a fallback (`* ->`)"
        }
        FrameKind::Tunnel => "ran out of content in a tunnel: it needs `->->` to return",
        _ => {
            "ran out of content: the story stops after this without a divert, `-> DONE` or `-> END`"
        }
    }
}

fn wrong_return(op: Op, frame: FrameKind) -> &'static str {
    match (op, frame) {
        (Op::Return, _) => "`~ return` outside a function call: flow came here by a divert",
        (_, FrameKind::Function) => "`->->` in a function, which must leave with `~ return`",
        _ => {
            "`->->` has no tunnel to return from: flow came here by a plain divert, not `-> name ->`"
        }
    }
}
