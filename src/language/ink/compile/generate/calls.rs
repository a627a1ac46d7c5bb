//! Function calls and arguments.

use super::Generator;
use super::diverts::{Callee, Use};
use crate::language::ink::compile::builtins;
use crate::language::ink::compile::report::arguments;
use crate::language::ink::compile::symbols::{TOP, TargetId};
use crate::language::ink::json::tree::{Command, DivertKind, Item};
use crate::language::ink::syntax::ast::{Call, Expr, Parameter};

impl<'a> Generator<'a, '_> {
    pub fn function_call(&mut self, call: &'a Call) {
        if let Some((count, instruction)) = builtins::find(&call.path) {
            self.builtin_call(call, count, instruction);
        } else if self.symbols.lists.contains_key(call.path.as_str()) {
            self.list_from_number(call);
        } else if let Some(callee) = self.resolve(call, Use::Call) {
            self.call_of(callee, call);
        }
    }

    fn call_of(&mut self, mut callee: Callee, call: &'a Call) {
        if !matches!(callee, Callee::Stop(_)) {
            self.arguments(call, callee.target());
        }
        let (name, mut kind) = (call.path.as_str(), DivertKind::Function);
        if let Some(&(count, _)) = self.symbols.externals.get(name) {
            self.check_count(call, count);
            let arguments = count as u32;
            kind = DivertKind::External { arguments };
            // A label or stitch of the same name is no fallback.
            let fallback = self.symbols.scopes[TOP].flows.get(name);
            if callee
                .target()
                .is_some_and(|found| Some(&found) != fallback)
            {
                callee = Callee::Game;
            }
        }
        self.go_to(callee, kind, call);
    }

    fn builtin_call(&mut self, call: &'a Call, count: usize, instruction: &Item) {
        self.check_count(call, count);
        let name = &call.path;
        for argument in &call.arguments {
            match instruction {
                Item::Command(Command::TurnsSince | Command::ReadCount)
                    if !self.may_be_target(argument) =>
                {
                    self.error(format!(
                        "`{name}` needs a divert target, arrow included, such as \
                         `{name}(-> {})`, or a variable that holds one.",
                        name_or(argument, "knot")
                    ));
                }
                Item::Command(Command::Random | Command::SeedRandom)
                    if matches!(argument, Expr::Float(_) | Expr::Bool(_)) =>
                {
                    self.error(format!("`{name}` works only with whole numbers."));
                }
                _ => self.value(argument),
            }
        }
        self.emit(instruction.clone());
    }

    fn may_be_target(&self, value: &Expr) -> bool {
        match value {
            Expr::Name(name) => self.counted_target(name).is_none(),
            _ => matches!(value, Expr::DivertTarget(_)),
        }
    }

    /// `colours(2)` is the item with that value, and `colours()` an empty list of colours.
    fn list_from_number(&mut self, call: &'a Call) {
        let list = call.path.clone();
        match call.arguments.as_slice() {
            [] => {
                let (items, origins) = (Vec::new(), vec![list]);
                self.emit(Item::List { items, origins });
            }
            [number] => {
                self.emit(Item::Text(list));
                self.value(number);
                self.command(Command::ListFromInt);
            }
            _ => self.error(format!(
                "`{list}(…)` takes one number and gives the item with that value. \
                 For several items, write `(this, that)`."
            )),
        }
    }

    /// Without a known target, each argument is passed by value.
    pub fn arguments(&mut self, call: &'a Call, target: Option<TargetId>) {
        let heading = target.and_then(|target| self.symbols.heading_of(target));
        let parameters = heading.map_or(&[][..], |heading| &heading.parameters);
        if target.is_some() {
            self.check_count(call, parameters.len());
        }
        for (index, argument) in call.arguments.iter().enumerate() {
            match parameters.get(index) {
                Some(parameter) => self.argument(argument, parameter),
                None => self.value(argument),
            }
        }
    }

    fn argument(&mut self, argument: &'a Expr, parameter: &Parameter) {
        if parameter.is_divert && !self.may_be_target(argument) {
            self.error(format!(
                "The parameter `-> {}` needs a divert target, arrow included, such as `-> {}`.",
                parameter.name,
                name_or(argument, "knot")
            ));
        } else if parameter.is_ref {
            self.reference(argument, parameter);
        } else {
            self.value(argument);
        }
    }

    fn reference(&mut self, argument: &Expr, parameter: &Parameter) {
        match argument {
            Expr::Name(name) if self.symbols.find_target(name, self.scope).is_none() => {
                if self.symbols.variable_owner(name, self.scope).is_none() {
                    self.not_a_variable(name);
                }
                let name = name.clone();
                self.emit(Item::VariablePointer { name, context: -1 });
            }
            _ => self.error(format!(
                "The parameter `ref {}` changes what it is given, so it needs the name of a \
                 variable. Put the value in a `temp` first, or remove `ref`.",
                parameter.name
            )),
        }
    }

    fn check_count(&mut self, call: &Call, wanted: usize) {
        if call.arguments.len() != wanted {
            self.error(format!(
                "`{}` takes {}, but is given {} here.",
                call.path,
                arguments(wanted),
                arguments(call.arguments.len())
            ));
        }
    }
}

fn name_or<'a>(value: &'a Expr, example: &'a str) -> &'a str {
    match value {
        Expr::Name(name) => name,
        _ => example,
    }
}
