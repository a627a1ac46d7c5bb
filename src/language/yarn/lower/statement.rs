//! The body of a node: lines, commands, options and groups.

use anyhow::Result;

use super::expression::Run;
use super::flow::Exit;
use super::{Depth, Lowering, NodeId};
use crate::language::yarn::program::{self as yarn, NodeKind};
use crate::machine::{Binary, Construct, Label, Offer, Op, Value};
use crate::source::Place;

const NO_OPTION: &str = "none of these options is available, so the player is stuck \
    unless the game skips them; add one without a condition";
const NO_OPTION_OR_SKIP: &str = "none of these options is available. Yarn Spinner for Unity 3.1 \
    and later skips them by default; in a game that doesn't, the player is stuck unless you add \
    one without a condition";

/// An option or a member of a group, until its list is complete.
struct Pending {
    target: Label,
    place: Option<Place>,
    is_conditional: bool,
}

impl Lowering<'_> {
    pub(super) fn node(&mut self, id: NodeId, depth: Depth) -> Result<()> {
        let node = self.nodes[id];
        (self.out.place, self.out.section) = (node.place, Some(id as u32));
        let code = &node.instructions;
        let labels: Vec<Label> = code.iter().map(|_| self.out.label()).collect();
        let run = Run::new(code);
        let mut pending = Vec::new();
        for (index, instruction) in code.iter().enumerate() {
            self.check_size()?;
            self.out.bind(labels[index]);
            self.out.place = instruction.place;
            let pend = |target: usize, is_conditional| Pending {
                target: labels[target],
                place: instruction.place,
                is_conditional,
            };
            match instruction.op {
                yarn::Op::Goto(target) => self.out.emit(Op::Jump(labels[target])),
                yarn::Op::GotoIfFalse(target) => self
                    .out
                    .emit_all([Op::JumpIf(labels[index + 1]), Op::Jump(labels[target])]),
                yarn::Op::ShowLine {
                    line,
                    substitutions,
                } => {
                    let mark = self.out.line();
                    self.out.emit(Op::Show(mark));
                    self.write_line(line, substitutions);
                    self.out.emit(Op::Newline);
                }
                yarn::Op::RunCommand {
                    ref text,
                    substitutions,
                } => {
                    self.out.emit(Op::Command);
                    self.write(text, substitutions);
                    self.out.emit(Op::Newline);
                }
                yarn::Op::AddOption {
                    line,
                    substitutions,
                    conditional,
                    target,
                } => {
                    self.option(line, substitutions, conditional, labels[target]);
                    pending.push(pend(target, conditional));
                }
                yarn::Op::ShowOptions { otherwise } => self.show_options(
                    &std::mem::take(&mut pending),
                    otherwise.map(|target| labels[target]),
                ),
                yarn::Op::AddLineCandidate { target, .. } => {
                    self.tie_condition_to(labels[target]);
                    pending.push(pend(target, true));
                }
                yarn::Op::AddNodeCandidate { ref node, target } => {
                    self.eligibility(node)?;
                    self.tie_condition_to(labels[target]);
                    let member = self.ids.get(&**node).map(|&id| self.nodes[id]);
                    pending.push(Pending {
                        place: member.map_or(instruction.place, |member| member.place),
                        ..pend(target, true)
                    });
                }
                yarn::Op::SelectCandidate { otherwise } => {
                    self.pick(std::mem::take(&mut pending), labels[otherwise]);
                }
                yarn::Op::Jump(ref to) => self.jump(id, depth, to),
                yarn::Op::Detour(ref to) => self.detour(id, depth, to, index),
                yarn::Op::Return => self.leave(id, depth),
                yarn::Op::Stop => self.take_exit(id, depth, Exit::Stop),
                _ => self.compute(&run, index),
            }
        }
        Ok(())
    }

    fn write(&mut self, text: &str, substitutions: usize) {
        self.out.emit_text(text);
        self.out
            .emit_all(std::iter::repeat_n(Op::Print, substitutions));
    }

    fn write_line(&mut self, line: usize, substitutions: usize) {
        let line = &self.source.lines[line];
        self.write(&line.text, substitutions);
        for tag in line.id.iter().chain(&line.tags) {
            self.out.emit(Op::BeginTag);
            self.out.emit_text(tag);
            self.out.emit(Op::EndTag);
        }
    }

    fn option(&mut self, line: usize, substitutions: usize, conditional: bool, target: Label) {
        self.out.emit(Op::BeginLabel);
        self.write_line(line, substitutions);
        self.out.emit(Op::EndLabel);
        if !conditional {
            self.out.emit(Op::Push(Value::Bool(true)));
        }
        let offer = Offer {
            pc: target,
            is_fallback: false,
            lines: vec![self.out.line()],
            once: None,
        };
        self.out.emit_offer(offer);
    }

    fn show_options(&mut self, options: &[Pending], otherwise: Option<Label>) {
        if options.iter().any(|option| !option.is_conditional) {
            return self.out.emit(Op::Done);
        }
        self.out.place = options.first().and_then(|first| first.place);
        let stuck = self.out.label();
        self.out.emit(Op::Push(Value::Bool(true)));
        self.out.emit_offer(Offer {
            pc: stuck,
            is_fallback: true,
            lines: Vec::new(),
            once: None,
        });
        self.out.emit(Op::Done);
        self.out.bind(stuck);
        // Games differ here, and what follows a skip must not be called dead.
        let Some(otherwise) = otherwise else {
            return self.out.emit_failure(NO_OPTION);
        };
        self.out.emit_all([Op::AskSkip, Op::JumpIf(otherwise)]);
        self.out.emit_as(Construct::UnskippedOptions, |out| {
            out.emit_failure(NO_OPTION_OR_SKIP)
        });
    }

    /// Changes no playthrough. A report blames a dead line on the first impossible branch that
    /// leads to it, and this makes that the member's own condition, which is on top of the stack.
    fn tie_condition_to(&mut self, member: Label) {
        if self.out.program.ops.last() == Some(&Op::Push(Value::Bool(true))) {
            return;
        }
        let (eligible, onward) = (self.out.label(), self.out.label());
        self.out
            .emit_all([Op::Duplicate, Op::JumpIf(eligible), Op::Jump(onward)]);
        self.out.bind(eligible);
        self.out
            .emit_all([Op::Push(Value::Bool(false)), Op::JumpIf(member)]);
        self.out.bind(onward);
    }

    /// The condition of each member is on the stack.
    fn pick(&mut self, members: Vec<Pending>, otherwise: Label) {
        let place = self.out.place;
        self.out.emit(Op::Pick(members.len() as u32));
        for (index, member) in (0..).zip(members) {
            self.out.place = member.place;
            self.switch(
                Construct::Case,
                [(Value::Int(index), member.target)],
                |this, target| {
                    this.out.emit(Op::Jump(target));
                },
            );
        }
        self.out.place = place;
        self.out.emit_all([Op::Pop, Op::Jump(otherwise)]);
    }

    /// Pushes whether all the conditions of a member hold.
    fn eligibility(&mut self, member: &str) -> Result<()> {
        let Some(&id) = self.ids.get(member) else {
            self.fail_for_missing(member);
            return Ok(());
        };
        let conditions = match &self.nodes[id].kind {
            NodeKind::Member { conditions, .. } => conditions.as_slice(),
            _ => &[],
        };
        if conditions.is_empty() {
            self.out.emit(Op::Push(Value::Bool(true)));
        }
        for (index, condition) in conditions.iter().enumerate() {
            self.expression(condition)?;
            self.out
                .emit_all((index > 0).then_some(Op::Binary(Binary::And)));
        }
        Ok(())
    }

    /// It belongs to no section, since asking about a group doesn't lead to it.
    pub(super) fn has_content_function(&mut self, group: NodeId) -> Result<()> {
        let group = self.nodes[group];
        (self.out.place, self.out.section) = (group.place, None);
        self.out.emit(Op::Push(Value::Bool(false)));
        for instruction in &group.instructions {
            if let yarn::Op::AddNodeCandidate { node, .. } = &instruction.op {
                self.eligibility(node)?;
                self.out.emit(Op::Binary(Binary::Or));
            }
        }
        self.out.emit(Op::Return);
        Ok(())
    }
}
