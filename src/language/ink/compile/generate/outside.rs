//! An expression that isn't part of the story, compiled as if it stood there.

use super::Generator;
use crate::language::ink::compile::report::Report;
use crate::language::ink::compile::symbols::{Symbols, TOP, Target};
use crate::language::ink::json::tree::{Command, Item, Node};
use crate::language::ink::syntax::ast::{Expr, PartKind, Script};
use crate::source::{Severity, Sources};

/// Compiles expressions against the names that a script declares.
pub struct Outside<'a>(Symbols<'a>);

impl<'a> Outside<'a> {
    pub fn new(script: &'a Script) -> Self {
        Self(Symbols::collect(
            script,
            &mut Report::new(&Sources::default(), Vec::new()),
        ))
    }

    /// Code that returns the value, or the first mistake. Its paths are full names as a writer
    /// spells them, so they serve for any compiler's story.
    pub fn compile(&self, expression: &Expr, section: &str) -> Result<Vec<Node>, String> {
        let (symbols, sources) = (&self.0, Sources::default());
        let mut report = Report::new(&sources, Vec::new());
        let mut generator = Generator::new(symbols, &mut report);
        for scope in &symbols.scopes {
            for (&name, &target) in scope.flows.iter().chain(&scope.labels) {
                (generator.layout).attach(target, scope.target, name.to_owned(), None);
            }
        }
        generator.scope = self.scope(section);
        generator.in_logic(|this| this.value(expression));
        generator.command(Command::ReturnFromFunction);
        let code = generator.layout.finish().content;
        let mut said = report.finish().into_iter();
        if let Some(error) = said.find(|said| said.severity == Severity::Error) {
            let problem = error.message.replace(". Did you", "; did you");
            return Err(problem.replacen("There is", "there is", 1));
        }
        let is_woven = |node: &Node| {
            matches!(
                node.item,
                Item::Container(_) | Item::Command(Command::Print)
            )
        };
        match code.iter().any(is_woven) {
            true => Err("text with `{…}` in it can't be used here; join the parts with `+`".into()),
            false => Ok(code),
        }
    }

    pub fn is_temp(&self, name: &str, section: &str) -> bool {
        let owner = self.0.variable_owner(name, self.scope(section));
        let declaration = |owner: usize| self.0.scopes[owner].variables.get(name);
        owner.is_some_and(|owner| {
            declaration(owner).is_none_or(|part| matches!(part.kind, PartKind::Logic(_)))
        })
    }

    fn scope(&self, section: &str) -> usize {
        match self
            .0
            .find_target(section, TOP)
            .map(|target| self.0.targets[target])
        {
            Some(Target::Scope(scope)) => scope,
            _ => TOP,
        }
    }
}
