//! Expressions.

use rustc_hash::FxHashSet;

use super::Generator;
use crate::language::ink::compile::symbols::TargetId;
use crate::language::ink::json::tree::{Command, Item, Native, Role};
use crate::language::ink::json::with_stack;
use crate::language::ink::syntax::ast::Expr;

impl<'a> Generator<'a, '_> {
    pub fn print(&mut self, value: &'a Expr) {
        if let Expr::Name(name) = value
            && let Some(target) = self.counted_target(name)
            && self
                .symbols
                .heading_of(target)
                .is_some_and(|heading| heading.is_function)
        {
            self.warn(format!(
                "This shows how often the function `{name}` has run, and doesn't call it. \
                 Did you mean `{name}()`?"
            ));
        }
        self.in_logic(|this| {
            this.value(value);
            this.command(Command::Print);
        });
    }

    pub fn value(&mut self, value: &'a Expr) {
        match value {
            Expr::Int(value) => _ = self.emit(Item::Int(*value)),
            Expr::Float(value) => _ = self.emit(Item::Float(*value)),
            Expr::Bool(value) => _ = self.emit(Item::Bool(*value)),
            Expr::String(parts) => {
                self.in_role(Role::Logic, |this| this.in_string(|this| this.parts(parts)));
            }
            Expr::List(items) => self.list(items),
            Expr::Name(name) => self.name(name),
            Expr::DivertTarget(call) => self.divert_target(call),
            Expr::Call(call) => with_stack(|| self.function_call(call)),
            Expr::Step(step) => self.error(format!(
                "`{}` can't be changed in the middle of an expression. \
                 Change it on a `~` line of its own.",
                step.name
            )),
            Expr::Unary(operator, operand) => {
                self.operand(operand);
                self.emit(Item::Native(*operator));
            }
            Expr::Chain(first, rest) => with_stack(|| self.chain(first, rest)),
        }
    }

    /// A value to test or calculate with, which a divert target is not.
    pub fn operand(&mut self, operand: &'a Expr) {
        match operand {
            Expr::DivertTarget(call) => self.error(format!(
                "`-> {0}` is a divert target, which can only be stored, passed, or compared with a \
                 variable. To ask whether the story has been there, write `{0}` with no arrow.",
                call.path
            )),
            _ => self.value(operand),
        }
    }

    fn chain(&mut self, first: &'a Expr, mut rest: &'a [(Native, Expr)]) {
        let may_be_target = |side: &Expr| matches!(side, Expr::DivertTarget(_) | Expr::Name(_));
        match rest {
            [
                (operator @ (Native::Equal | Native::NotEqual), second),
                later @ ..,
            ] if may_be_target(first) && may_be_target(second) => {
                self.value(first);
                self.value(second);
                self.emit(Item::Native(*operator));
                rest = later;
            }
            [(Native::Has, _), ..] if matches!(first, Expr::Unary(Native::Not, _)) => self.error(
                "`not` applies only to the value just after it, and not to the whole `?` or `has` \
                 test. Write `not (a ? b)`, or `a !? b`.",
            ),
            _ => self.operand(first),
        }
        for (operator, operand) in rest {
            self.operand(operand);
            self.emit(Item::Native(*operator));
        }
    }

    pub fn in_string(&mut self, body: impl FnOnce(&mut Self)) {
        self.command(Command::BeginString);
        body(self);
        self.command(Command::EndString);
    }

    fn name(&mut self, name: &str) {
        if let Some((constant, _)) = self.symbols.constants.get(name) {
            self.constant(constant);
        } else if let Some(target) = self.counted_target(name) {
            self.emit_linked(Item::ReadCount(String::new()), target);
        } else {
            let is_variable = self.symbols.variable_owner(name, self.scope).is_some();
            if self.list_item(name).is_none() && !is_variable {
                self.unknown_value(name);
            }
            self.emit(Item::Variable(name.to_owned()));
        }
    }

    /// A constant is written out where it is used, and has that line.
    fn constant(&mut self, value: &'a Expr) {
        match (value, value.plain_text()) {
            (_, Some(text)) => {
                self.in_role(Role::Logic, |this| this.in_string(|this| this.text(text)))
            }
            // Refused where it is declared.
            (Expr::DivertTarget(_), _) => {}
            _ => self.value(value),
        }
    }

    /// The knot, stitch or label whose visits a name stands for. That hides any variable.
    pub fn counted_target(&self, name: &str) -> Option<TargetId> {
        let target = self.symbols.find_target(name, self.scope);
        target.filter(|_| !self.symbols.is_fixed_value(name))
    }

    fn list(&mut self, names: &[String]) {
        let (mut items, mut seen) = (Vec::new(), FxHashSet::default());
        for name in names {
            match self.list_item(name) {
                None => self.unknown_list_item(name),
                Some(item) if seen.insert(item.0.clone()) => items.push(item),
                Some(_) => self.warn(format!("`{name}` is in this list twice. Remove one.")),
            }
        }
        let origins = Vec::new();
        self.emit(Item::List { items, origins });
    }

    /// The full name and the value of `item` or `list.item`.
    fn list_item(&mut self, name: &str) -> Option<(String, i32)> {
        if let Some([one, other, ..]) = self.symbols.lists_by_item.get(name).map(Vec::as_slice) {
            self.error(format!(
                "More than one list has an item `{name}`. Write `{one}.{name}` or `{other}.{name}`."
            ));
        }
        let (list, item) = self.symbols.find_list_item(name)?;
        Some((format!("{list}.{}", item.name), item.value))
    }
}
