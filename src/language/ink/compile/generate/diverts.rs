//! Diverts, tunnels, threads and divert targets, and finding what they lead to.

use super::Generator;
use crate::language::ink::compile::builtins;
use crate::language::ink::compile::symbols::{TOP, TargetId};
use crate::language::ink::json::tree::{Command, DivertKind, Item};
use crate::language::ink::syntax::ast::{Call, DivertStyle};

/// What is done with a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Divert,
    Call,
    Value,
}

#[derive(Clone, Copy)]
pub enum Callee<'a> {
    /// `END` or `DONE`.
    Stop(Command),
    Variable(&'a str),
    Target(TargetId),
    /// An external with no fallback.
    Game,
}

impl Callee<'_> {
    pub fn target(self) -> Option<TargetId> {
        match self {
            Self::Target(target) => Some(target),
            _ => None,
        }
    }
}

impl<'a> Generator<'a, '_> {
    pub fn divert(&mut self, style: DivertStyle, call: &'a Call) {
        let Some(callee) = self.resolve(call, Use::Divert) else {
            return;
        };
        if let Callee::Stop(command) = callee {
            self.command(command);
            return;
        }
        if call.arguments.is_empty() {
            self.arguments(call, callee.target());
        } else {
            self.in_logic(|this| this.arguments(call, callee.target()));
        }
        if style == DivertStyle::Thread {
            self.command(Command::StartThread);
        }
        let kind = match style {
            DivertStyle::Tunnel => DivertKind::Tunnel,
            DivertStyle::Plain | DivertStyle::Thread => DivertKind::Plain,
        };
        self.go_to(callee, kind, call);
    }

    pub fn go_to(&mut self, callee: Callee, kind: DivertKind, call: &Call) {
        let divert = |target: &str, is_variable| Item::Divert {
            kind,
            target: target.to_owned(),
            is_variable,
            is_conditional: false,
        };
        match callee {
            Callee::Stop(command) => _ = self.command(command),
            Callee::Variable(name) => _ = self.emit(divert(name, true)),
            Callee::Game => _ = self.emit(divert(&call.path, false)),
            Callee::Target(target) => self.emit_linked(divert("", false), target),
        }
    }

    pub fn tunnel_return(&mut self, onward: Option<&'a Call>) {
        self.in_logic(|this| match onward {
            Some(call) => this.onward_target(call),
            None => _ = this.emit(Item::Void),
        });
        self.command(Command::ReturnFromTunnel);
    }

    fn onward_target(&mut self, call: &'a Call) {
        match self.resolve(call, Use::Divert) {
            Some(Callee::Target(target)) => {
                self.arguments(call, Some(target));
                self.emit_linked(Item::DivertTarget(String::new()), target);
            }
            Some(Callee::Variable(name)) if call.arguments.is_empty() => {
                self.emit(Item::Variable(name.to_owned()));
            }
            Some(_) => self.error(format!(
                "The official compiler crashes on this `->-> {0}`. Send `->->` to a knot that \
                 diverts to `{0}`.",
                call.path
            )),
            None => {}
        }
    }

    pub fn divert_target(&mut self, call: &'a Call) {
        let path = &call.path;
        match self.resolve(call, Use::Value) {
            Some(Callee::Target(target)) => self.stored_target(call, target),
            Some(Callee::Variable(name)) => self.error(format!(
                "`{name}` is a variable that already holds a divert target, so leave out the `->`."
            )),
            Some(_) => self.error(format!(
                "`-> {path}` can't be stored or passed. Use a knot that has just `-> {path}` in it."
            )),
            None => {}
        }
    }

    fn stored_target(&mut self, call: &Call, target: TargetId) {
        let path = &call.path;
        if !call.arguments.is_empty() {
            self.error(format!(
                "A stored divert target can't hold arguments. Store `-> {path}` alone, \
                 and pass them when you divert to it."
            ));
        }
        let heading = self.symbols.heading_of(target);
        if heading.is_some_and(|heading| heading.parameters.iter().any(|each| each.is_ref)) {
            self.error(format!(
                "`{path}` has a `ref` parameter, so it can't be stored or passed as a divert target."
            ));
        }
        // The value may reach `TURNS_SINCE`.
        self.layout.container(target).counts_turns = true;
        self.emit_linked(Item::DivertTarget(String::new()), target);
    }

    /// Gives `None` after reporting why the path can't be used so.
    pub fn resolve(&mut self, call: &'a Call, usage: Use) -> Option<Callee<'a>> {
        let path = call.path.as_str();
        let is_external = self.symbols.externals.contains_key(path);
        match path {
            "END" => return Some(Callee::Stop(Command::End)),
            "DONE" => return Some(Callee::Stop(Command::Done)),
            _ if usage != Use::Call && (is_external || builtins::is_taken(path)) => {
                self.refuse_divert_to_function(path);
                return None;
            }
            _ => {}
        }
        let first_name = path.split('.').next().unwrap_or(path);
        if self.is_divert_variable(first_name) {
            return Some(Callee::Variable(first_name));
        }
        match self.symbols.find_target(path, self.scope) {
            Some(target) => self
                .suits(target, path, usage)
                .then_some(Callee::Target(target)),
            None if is_external => Some(Callee::Game),
            None => {
                self.unknown_target(path, usage);
                None
            }
        }
    }

    fn is_divert_variable(&mut self, name: &'a str) -> bool {
        let scope = &self.symbols.scopes[self.scope];
        let Some(parameter) = scope.parameters.get(name) else {
            return [self.scope, TOP]
                .iter()
                .any(|&owner| self.declared.contains(&(name, owner)));
        };
        if !parameter.is_divert {
            let message = format!(
                "The parameter `{name}` is diverted to or called below, \
                 so write it as `-> {name}` in this heading."
            );
            self.report
                .error(scope.heading.map(|heading| heading.place), message);
        }
        true
    }

    fn suits(&mut self, target: TargetId, path: &str, usage: Use) -> bool {
        let Some(heading) = self.symbols.heading_of(target) else {
            return true;
        };
        match (usage, heading.is_function) {
            (Use::Divert, true) => self.refuse_divert_to_function(path),
            (Use::Call, false) => self.error(format!(
                "`{path}` is a {}, so it can't be called. Divert to it with `-> {path}`, \
                 or head it `== function {path}`.",
                heading.noun()
            )),
            _ => return true,
        }
        false
    }

    fn refuse_divert_to_function(&mut self, name: &str) {
        self.error(format!(
            "`{name}` is a function, so it can't follow an arrow. Call it with `~ {name}()`."
        ));
    }
}
