//! Statements to instructions.

use super::{Emitter, LATER};
use crate::language::yarn::program::{Destination, Op};
use crate::language::yarn::syntax::tree::{
    self, Branch, Clause, ExpressionId, Guard, LineId, Statement, StatementKind, Template,
};
use crate::source::Place;

impl Emitter<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for Statement { kind, place } in statements {
            if let Some(op) = self.statement(kind, *place) {
                self.emit(op, *place);
            }
        }
    }

    /// A simple statement returns its last instruction.
    fn statement(&mut self, kind: &StatementKind, place: Place) -> Option<Op> {
        match kind {
            StatementKind::Line(line) => self.line(*line),
            StatementKind::Options(options) => self.options(options, place),
            StatementKind::LineGroup(members) => self.line_group(members, place),
            StatementKind::If(clauses) => self.if_statement(clauses),
            StatementKind::Once {
                condition,
                body,
                otherwise,
            } => self.once(*condition, body, otherwise.as_deref(), place),
            StatementKind::Set(name, value) => {
                self.expression(*value);
                return Some(Op::Store(name.clone()));
            }
            StatementKind::Call(call) => {
                self.expression(*call);
                return Some(Op::Discard);
            }
            StatementKind::Command(template) => {
                let substitutions = self.substitutions(template);
                return Some(Op::RunCommand {
                    text: template.text.clone(),
                    substitutions,
                });
            }
            StatementKind::Jump(destination) => {
                return Some(Op::Jump(self.destination(destination)));
            }
            StatementKind::Detour(destination) => {
                return Some(Op::Detour(self.destination(destination)));
            }
            StatementKind::Return => return Some(Op::Return),
            StatementKind::Stop => return Some(Op::Stop),
            StatementKind::Declaration => {}
        }
        None
    }

    fn line(&mut self, line: LineId) {
        let tree::Line { guard, place, .. } = self.script.lines[line];
        let mut skip = None;
        if guard.is_present() {
            let flag = self.guard(guard, place);
            skip = Some(self.emit(Op::GotoIfFalse(LATER), place));
            self.use_up(flag.as_deref(), place);
        }
        self.show_line(line);
        self.land(skip);
    }

    fn show_line(&mut self, line: LineId) {
        let tree::Line {
            template, place, ..
        } = &self.script.lines[line];
        let substitutions = self.substitutions(template);
        self.emit(
            Op::ShowLine {
                line,
                substitutions,
            },
            *place,
        );
    }

    fn options(&mut self, options: &[Branch], place: Place) {
        let mut offers = Vec::new();
        for &Branch { line, .. } in options {
            let tree::Line {
                ref template,
                guard,
                place,
                ..
            } = self.script.lines[line];
            let conditional = guard.is_present();
            let flag = if conditional {
                self.guard(guard, place)
            } else {
                None
            };
            let substitutions = self.substitutions(template);
            let offer = Op::AddOption {
                line,
                substitutions,
                conditional,
                target: LATER,
            };
            offers.push((self.emit(offer, place), flag));
        }
        let choose = self.emit(
            Op::ShowOptions {
                otherwise: Some(LATER),
            },
            place,
        );
        self.branches(options, offers, choose);
    }

    fn line_group(&mut self, members: &[Branch], place: Place) {
        let mut offers = Vec::new();
        for &Branch { line, .. } in members {
            let tree::Line { guard, place, .. } = self.script.lines[line];
            let flag = self.guard(guard, place);
            let offer = Op::AddLineCandidate {
                line,
                complexity: self.complexity(guard),
                target: LATER,
            };
            offers.push((self.emit(offer, place), flag));
        }
        let choose = self.emit(Op::SelectCandidate { otherwise: LATER }, place);
        self.branches(members, offers, choose);
    }

    /// `offers` has the instruction that offers each branch, and its `once` flag.
    fn branches(
        &mut self,
        branches: &[Branch],
        offers: Vec<(usize, Option<String>)>,
        choose: usize,
    ) {
        let mut exits = vec![choose];
        for (branch, (offer, flag)) in branches.iter().zip(offers) {
            let place = self.script.lines[branch.line].place;
            self.land([offer]);
            self.use_up(flag.as_deref(), place);
            if matches!(self.instructions[offer].op, Op::AddLineCandidate { .. }) {
                self.show_line(branch.line);
            }
            self.statements(&branch.body);
            exits.push(self.emit(Op::Goto(LATER), place));
        }
        self.land(exits);
    }

    fn if_statement(&mut self, clauses: &[Clause]) {
        let mut exits = Vec::new();
        for clause in clauses {
            let skip = clause.condition.map(|condition| {
                self.expression(condition);
                self.emit(Op::GotoIfFalse(LATER), clause.place)
            });
            self.statements(&clause.body);
            exits.push(self.emit(Op::Goto(LATER), clause.place));
            self.land(skip);
        }
        self.land(exits);
    }

    fn once(
        &mut self,
        condition: Option<ExpressionId>,
        body: &[Statement],
        otherwise: Option<&[Statement]>,
        place: Place,
    ) {
        let flag = self.guard(
            Guard {
                once: true,
                condition,
            },
            place,
        );
        let skip = self.emit(Op::GotoIfFalse(LATER), place);
        self.use_up(flag.as_deref(), place);
        self.statements(body);
        let exit = otherwise.map(|_| self.emit(Op::Goto(LATER), place));
        self.land([skip]);
        self.statements(otherwise.unwrap_or_default());
        self.land(exit);
    }

    fn destination(&mut self, destination: &tree::Destination) -> Destination {
        match destination {
            tree::Destination::Named(title) => Destination::Named(title.clone()),
            tree::Destination::Computed(title) => {
                self.expression(*title);
                Destination::Computed
            }
        }
    }

    fn substitutions(&mut self, template: &Template) -> usize {
        for &expression in &template.expressions {
            self.expression(expression);
        }
        template.expressions.len()
    }
}
