//! Official instructions to ours, checking all that [`program`](crate::language::yarn::program) promises.

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::offers;
use super::offers::computes;
use super::stack::{Pushed, Stack};
use super::wire::{self, Op as Wire};
use crate::language::yarn::library::{Family, Operator, Standard};
use crate::language::yarn::program::{
    Destination, External, Instruction, Line, Op, Type, Value, Variable,
};

pub struct Decoder<'a> {
    lines: &'a [Line],
    line_ids: FxHashMap<&'a str, usize>,
    variables: FxHashMap<&'a str, Type>,
    externals: Vec<External>,
    external_ids: FxHashMap<String, usize>,
    stack: Stack,
}

/// Instructions of ours, each with the index of the first official one that it stands for.
type Decoded = Vec<(usize, Op)>;

impl<'a> Decoder<'a> {
    pub fn new(lines: &'a [Line], variables: &'a [Variable]) -> Self {
        Self {
            lines,
            line_ids: lines
                .iter()
                .map(|line| line.id.as_deref().unwrap_or_default())
                .zip(0..)
                .collect(),
            variables: variables
                .iter()
                .map(|variable| (variable.name.as_str(), variable.holds))
                .collect(),
            externals: Vec::new(),
            external_ids: FxHashMap::default(),
            stack: Stack::default(),
        }
    }

    pub fn body(&mut self, node: &wire::Node) -> Result<Vec<Instruction>> {
        let decoded = self.decode(node)?;
        ensure!(
            matches!(
                decoded.last(),
                Some((_, Op::Return | Op::Stop | Op::Jump(_)))
            ),
            "it is cut short"
        );
        offers::check(&decoded)?;
        self.assemble(decoded)
    }

    /// A smart variable or a `when` header, with the type of its value.
    pub fn formula(
        &mut self,
        node: &wire::Node,
        wanted: Option<Type>,
    ) -> Result<(Vec<Instruction>, Option<Type>)> {
        let decoded = self.decode(node)?;
        ensure!(
            decoded.iter().all(|(_, op)| computes(op)),
            "it isn't an expression"
        );
        let holds = self.read(wanted)?;
        Ok((self.assemble(decoded)?, holds))
    }

    pub fn externals(mut self) -> Vec<External> {
        self.externals.sort_by(|a, b| a.name.cmp(&b.name));
        self.externals
    }

    pub fn variable(&self, name: &str) -> Result<Type> {
        self.variables
            .get(name)
            .copied()
            .with_context(|| format!("the variable `{name}` is missing"))
    }

    fn decode(&mut self, node: &wire::Node) -> Result<Decoded> {
        let ops: Option<Vec<_>> = node
            .instructions
            .iter()
            .map(|instruction| instruction.op.as_ref())
            .collect();
        let ops =
            ops.context("it has an unknown instruction, perhaps from a newer Yarn Spinner")?;
        let (mut decoded, mut targets) = (Vec::new(), FxHashSet::default());
        let mut at = 0;
        while at < ops.len() {
            if targets.contains(&at) {
                self.stack.end_run();
            }
            if *ops[at] == Wire::Pop(wire::Empty {}) {
                self.stack.discard();
                at += 1;
                continue;
            }
            let (op, length) = self
                .instruction(&ops[at..], at)
                .with_context(|| format!("at instruction {at}"))?;
            ensure!(
                (at + 1..at + length).all(|inside| !targets.contains(&inside)),
                "a jump lands inside instruction {at}"
            );
            if let Some(target) = op.target() {
                ensure!(
                    (at + length..ops.len()).contains(&target),
                    "instruction {at} jumps out of range"
                );
                targets.insert(target);
            }
            decoded.push((at, op));
            at += length;
        }
        Ok(decoded)
    }

    /// The instruction that `ops` start with, and how many of them it stands for.
    fn instruction(&mut self, ops: &[&Wire], at: usize) -> Result<(Op, usize)> {
        let (op, length) = match ops {
            [Wire::PushNumber(count), Wire::Call(function), ..] => {
                (call(&function.text, count.number)?, 2)
            }
            [Wire::ShowOptions(_), Wire::GotoPeeked(_), ..] => {
                (Op::ShowOptions { otherwise: None }, 2)
            }
            [
                choose @ (Wire::ShowOptions(_) | Wire::SelectCandidate(_)),
                Wire::GotoIfFalse(exit),
                Wire::Pop(_),
                Wire::GotoPeeked(_),
                ..,
            ] => {
                let otherwise = exit.target as usize;
                match choose {
                    Wire::ShowOptions(_) => (
                        Op::ShowOptions {
                            otherwise: Some(otherwise),
                        },
                        4,
                    ),
                    _ => (Op::SelectCandidate { otherwise }, 4),
                }
            }
            _ => (self.single(ops[0])?, 1),
        };
        self.follow_stack(&op, at)?;
        if !computes(&op) {
            self.stack.end_run();
        }
        Ok((op, length))
    }

    fn single(&self, op: &Wire) -> Result<Op> {
        Ok(match op {
            Wire::PushString(value) => Op::Push(Value::String(value.text.clone())),
            Wire::PushNumber(value) => Op::Push(Value::Number(value.number)),
            Wire::PushBool(value) => Op::Push(Value::Bool(value.truth)),
            Wire::Load(variable) => Op::Load(variable.text.clone()),
            Wire::Store(variable) => Op::Store(variable.text.clone()),
            Wire::Goto(jump) => Op::Goto(jump.target as usize),
            Wire::GotoIfFalse(jump) => Op::GotoIfFalse(jump.target as usize),
            Wire::ShowLine(line) => Op::ShowLine {
                line: self.line(&line.text)?,
                substitutions: line.substitutions as usize,
            },
            Wire::RunCommand(command) => Op::RunCommand {
                text: command.text.clone(),
                substitutions: command.substitutions as usize,
            },
            Wire::AddOption(offer) => Op::AddOption {
                line: self.line(&offer.line)?,
                substitutions: offer.substitutions as usize,
                conditional: offer.conditional,
                target: offer.target as usize,
            },
            Wire::AddLineCandidate(offer) => Op::AddLineCandidate {
                line: self.line(&offer.line)?,
                complexity: offer.complexity,
                target: offer.target as usize,
            },
            Wire::AddNodeCandidate(offer) => Op::AddNodeCandidate {
                node: offer.node.clone(),
                target: offer.target as usize,
            },
            Wire::Jump(node) => Op::Jump(Destination::Named(node.text.clone())),
            Wire::JumpToPeeked(_) => Op::Jump(Destination::Computed),
            Wire::Detour(node) => Op::Detour(Destination::Named(node.text.clone())),
            Wire::DetourToPeeked(_) => Op::Detour(Destination::Computed),
            Wire::Return(_) => Op::Return,
            Wire::Stop(_) => Op::Stop,
            Wire::Pop(_)
            | Wire::Call(_)
            | Wire::GotoPeeked(_)
            | Wire::ShowOptions(_)
            | Wire::SelectCandidate(_) => {
                bail!("it lacks the instructions that go with it")
            }
        })
    }

    fn line(&self, id: &str) -> Result<usize> {
        self.line_ids
            .get(id)
            .copied()
            .with_context(|| format!("the line `{id}` is missing"))
    }

    fn follow_stack(&mut self, op: &Op, at: usize) -> Result<()> {
        let mut external = None;
        let holds = match op {
            Op::Push(value) => Some(value.plain_type()),
            Op::Load(name) => Some(self.variable(name)?),
            Op::Apply(family, operator) => {
                let operands = family_type(*family);
                self.read_all(std::iter::repeat_n(operands, operator.operands()))?;
                if operator.is_arithmetic() {
                    operands
                } else {
                    Some(Type::Bool)
                }
            }
            Op::CallStandard(function) => {
                self.read_all(function.parameters().iter().copied())?;
                Some(function.returns())
            }
            Op::CallGame { name, arguments } => {
                let index = self.call_game(name, *arguments)?;
                external = Some(index);
                self.externals[index].returns
            }
            _ => return self.read_all(self.operands(op)?),
        };
        self.stack.push(Pushed {
            by: at,
            holds,
            external,
        });
        Ok(())
    }

    /// The types that an instruction reads, if it pushes nothing.
    fn operands(&self, op: &Op) -> Result<impl DoubleEndedIterator<Item = Option<Type>> + use<>> {
        let (first, shown) = match *op {
            Op::Store(ref name) => (Some(self.variable(name)?), 0),
            Op::GotoIfFalse(_) | Op::AddLineCandidate { .. } => (Some(Type::Bool), 0),
            Op::Jump(Destination::Computed) | Op::Detour(Destination::Computed) => {
                (Some(Type::String), 0)
            }
            Op::ShowLine { substitutions, .. } | Op::RunCommand { substitutions, .. } => {
                (None, substitutions)
            }
            Op::AddOption {
                substitutions,
                conditional,
                ..
            } => (conditional.then_some(Type::Bool), substitutions),
            _ => (None, 0),
        };
        Ok(first
            .map(Some)
            .into_iter()
            .chain(std::iter::repeat_n(None, shown)))
    }

    fn read_all(&mut self, wanted: impl DoubleEndedIterator<Item = Option<Type>>) -> Result<()> {
        wanted
            .rev()
            .try_for_each(|wanted| self.read(wanted).map(drop))
    }

    /// Pops a value and returns its type. A game function's result has the one that its reader wants.
    fn read(&mut self, wanted: Option<Type>) -> Result<Option<Type>> {
        let value = self.stack.pop()?;
        if let Some(external) = value.external {
            let returns = &mut self.externals[external].returns;
            *returns = returns.or(wanted);
        }
        Ok(value.holds)
    }

    fn call_game(&mut self, name: &str, arguments: usize) -> Result<usize> {
        let mut given: Vec<_> = (0..arguments)
            .map(|_| self.read(None))
            .collect::<Result<_>>()?;
        given.reverse();
        let index = *self
            .external_ids
            .entry(name.to_owned())
            .or_insert(self.externals.len());
        match self.externals.get_mut(index) {
            Some(known) => known
                .parameters
                .iter_mut()
                .zip(given)
                .for_each(|(known, given)| *known = known.or(given)),
            None => self.externals.push(External {
                name: name.to_owned(),
                parameters: given,
                returns: None,
                place: None,
            }),
        }
        Ok(index)
    }

    /// Discards each unread value at once, and renumbers the targets.
    fn assemble(&mut self, decoded: Decoded) -> Result<Vec<Instruction>> {
        self.stack.end_run();
        let unread: FxHashSet<_> = self.stack.unread.drain(..).collect();
        let mut instructions: Vec<Instruction> = Vec::new();
        let mut renumbered = Vec::new();
        for (at, op) in decoded {
            renumbered.resize(at + 1, instructions.len());
            let place = op.line().and_then(|line| self.lines[line].place);
            let is_negation = op == Op::Apply(Family::Number, Operator::UnaryMinus);
            if !(is_negation && instructions.last_mut().is_some_and(|last| last.op.negate())) {
                instructions.push(Instruction { op, place });
            }
            // The official compiler pushes the value of each of an enum's cases, and leaves it.
            if unread.contains(&at)
                && instructions
                    .pop_if(|last| matches!(last.op, Op::Push(_)))
                    .is_none()
            {
                instructions.push(Instruction {
                    op: Op::Discard,
                    place: None,
                });
            }
        }
        for target in instructions
            .iter_mut()
            .filter_map(|instruction| instruction.op.target_mut())
        {
            *target = *renumbered
                .get(*target)
                .context("a jump goes past its end")?;
        }
        Ok(instructions)
    }
}

fn call(name: &str, count: f32) -> Result<Op> {
    ensure!(
        count >= 0.0 && count.fract() == 0.0,
        "`{name}` is given {count} values"
    );
    let arguments = count as usize;
    if name.contains('.') {
        let operator = Operator::from_function_name(name)
            .filter(|(_, operator)| operator.operands() == arguments);
        let (family, operator) = operator
            .with_context(|| format!("there is no operator `{name}` for {arguments} values"))?;
        return Ok(Op::Apply(family, operator));
    }
    Ok(
        match Standard::named(name).filter(|function| function.parameters().len() == arguments) {
            Some(function) => Op::CallStandard(function),
            None => Op::CallGame {
                name: name.to_owned(),
                arguments,
            },
        },
    )
}

fn family_type(family: Family) -> Option<Type> {
    match family {
        Family::Number => Some(Type::Number),
        Family::String => Some(Type::String),
        Family::Bool => Some(Type::Bool),
        Family::Enum => None,
    }
}
