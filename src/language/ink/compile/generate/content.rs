//! Text, tags and `~` lines.

use super::Generator;
use crate::language::ink::compile::symbols::{TOP, declared_variable};
use crate::language::ink::json::tree::{Command, Item, Role};
use crate::language::ink::json::with_stack;
use crate::language::ink::syntax::ast::{Logic, Part, PartKind, Step};
use crate::language::ink::syntax::walk::calls_function;
use crate::source::Severity;

impl<'a> Generator<'a, '_> {
    pub fn parts(&mut self, parts: &'a [Part]) {
        with_stack(|| parts.iter().for_each(|part| self.part(part)));
    }

    pub fn part(&mut self, part: &'a Part) {
        self.declared.extend(declared_variable(part, self.scope));
        self.on_line(part.place, |this| match &part.kind {
            PartKind::Text(text) => this.text(text),
            PartKind::LineEnd { .. } => this.line_end(),
            PartKind::Glue => _ = this.emit(Item::Glue),
            PartKind::BeginTag => _ = this.emit_as(this.role, Item::Command(Command::BeginTag)),
            PartKind::EndTag => this.end_tag(),
            PartKind::Print(value) => this.print(value),
            PartKind::Conditional(conditional) => this.conditional(conditional),
            PartKind::Sequence(sequence) => this.sequence(sequence),
            PartKind::Divert(style, call) => this.divert(*style, call),
            PartKind::TunnelReturn(onward) => this.tunnel_return(onward.as_ref()),
            PartKind::Logic(logic) => {
                this.logic(logic);
                // A function may print, and what it prints is a line of its own.
                if calls_function(part) {
                    this.line_end();
                }
            }
            PartKind::Todo(note) => {
                let note = if note.is_empty() {
                    "(no details)"
                } else {
                    note
                };
                this.report.add(Severity::Todo, this.place, note);
            }
            PartKind::Spot => _ = this.emit_as(Role::Spot, Item::Command(Command::Nop)),
            // The weave deals with these.
            PartKind::Choice(_) | PartKind::Gather { .. } | PartKind::Included(_) => {}
            PartKind::Variable { .. }
            | PartKind::Constant { .. }
            | PartKind::List(_)
            | PartKind::External { .. }
            | PartKind::Include(_) => {}
        });
    }

    pub fn text(&mut self, text: &str) {
        let mut text = text.to_owned();
        // Control characters don't survive inklecate's JSON.
        if text.bytes().any(|byte| byte < b' ') {
            text.retain(|character| character >= ' ' || matches!(character, '\t' | '\n'));
        }
        let is_blank = text.trim().is_empty();
        let role = if is_blank { Role::Logic } else { self.role };
        self.emit_as(role, Item::Text(text));
    }

    fn end_tag(&mut self) {
        // An empty tag shows nothing.
        if let Some(last) = self.layout.container(self.out).content.last_mut()
            && last.item == Item::Command(Command::BeginTag)
        {
            last.role = Role::Logic;
        }
        self.command(Command::EndTag);
    }

    fn logic(&mut self, logic: &'a Logic) {
        match logic {
            Logic::Return(value) => {
                self.in_logic(|this| match value {
                    Some(value) => this.value(value),
                    None => _ = this.emit(Item::Void),
                });
                self.command(Command::ReturnFromFunction);
            }
            Logic::Temporary { name, value } => {
                self.in_logic(|this| this.value(value));
                self.declare_temporary(name);
            }
            Logic::Assign { name, value } => {
                self.in_logic(|this| this.value(value));
                self.assign(name);
            }
            Logic::Step(step) => self.in_logic(|this| this.step(step)),
            Logic::Call(call) => self.in_logic(|this| {
                this.function_call(call);
                this.command(Command::Pop);
            }),
        }
    }

    fn step(&mut self, step: &'a Step) {
        self.emit(Item::Variable(step.name.clone()));
        self.operand(&step.amount);
        self.emit(Item::Native(step.operator));
        self.assign(&step.name);
    }

    fn assign(&mut self, name: &str) {
        let owner = self.symbols.variable_owner(name, self.scope);
        if owner.is_none() {
            self.not_a_variable(name);
        }
        self.emit(Item::Assign {
            name: name.to_owned(),
            is_global: owner == Some(TOP),
            is_declaration: false,
        });
    }
}
