//! Declarations, and the types of all of a script's expressions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checked::{Checked, Declared};
use super::enums::Enums;
use super::scope::{Inferred, Scope};
use super::slots::Slot;
use super::smart;
use crate::language::yarn::library::Operator;
use crate::language::yarn::program::{Op, Type, Value, Variable};
use crate::language::yarn::project::Definition;
use crate::language::yarn::report::Report;
use crate::language::yarn::syntax::tree::{Expression, Role, Script, Term};
use crate::source::{Place, Sources};

pub fn check<'a>(
    script: &'a Script,
    sources: &Sources,
    definitions: &[Definition],
    report: &mut Report,
) -> Checked<'a> {
    let had_syntax_errors = report.has_errors();
    let mut checker = Checker {
        expressions: &script.expressions,
        scope: Scope::new(Enums::declare(&script.enums, report)),
        inferred: script.expressions.iter().map(|_| None).collect(),
        smart_names: FxHashSet::default(),
        report,
    };
    let (stored, smart) = checker.declarations(sources);
    checker.infer_all(stored.iter().chain(&smart));
    for definition in definitions {
        checker.scope.hold_to(definition, checker.report);
    }
    let code = checker.code();
    let mut variables = checker.stored_variables(&stored, &code);
    // A declaration may have been lost with its line.
    if !had_syntax_errors {
        variables.extend(checker.undeclared_variables(&stored));
    }
    Checked {
        code,
        variables,
        smart_variables: smart
            .into_iter()
            .map(|declared| checker.with_type(declared))
            .collect(),
        externals: checker.scope.externals(),
        enums: checker.scope.enums.list,
    }
}

struct Checker<'a, 'r> {
    expressions: &'a [Expression],
    scope: Scope,
    /// For each expression that has no error.
    inferred: Vec<Option<Inferred>>,
    smart_names: FxHashSet<&'a str>,
    report: &'r mut Report,
}

impl<'a> Checker<'a, '_> {
    /// Those of stored variables, and those of smart ones.
    fn declarations(&mut self, sources: &Sources) -> (Vec<Declared<'a>>, Vec<Declared<'a>>) {
        let mut seen: FxHashMap<&str, Place> = FxHashMap::default();
        let (mut stored, mut smart) = (Vec::new(), Vec::new());
        for (expression, Expression { terms, role, place }) in self.expressions.iter().enumerate() {
            let Role::Declaration { variable: name, .. } = role else {
                continue;
            };
            if let Some(&first) = seen.get(name.as_str()) {
                let message = format!(
                    "`{name}` is already declared at {}. To change it, use `set`.",
                    sources.describe(first)
                );
                self.report.error(*place, message);
                continue;
            }
            seen.insert(name, *place);
            let list = if is_constant(terms) {
                &mut stored
            } else {
                &mut smart
            };
            list.push(Declared {
                name,
                expression,
                holds: None,
            });
        }
        self.smart_names = smart.iter().map(|declared| declared.name).collect();
        (
            stored,
            smart::in_order_of_use(&smart, self.expressions, self.report),
        )
    }

    /// Declarations go first, so that a clash is reported where a variable is misused.
    fn infer_all<'d>(&mut self, declarations: impl Iterator<Item = &'d Declared<'d>>) {
        let expressions = self.expressions;
        let others = (0..expressions.len())
            .filter(|&id| !matches!(expressions[id].role, Role::Declaration { .. }));
        for id in declarations
            .map(|declared| declared.expression)
            .chain(others)
        {
            match self.infer(&expressions[id]) {
                Ok(inferred) => self.inferred[id] = Some(inferred),
                Err(message) => self.report.error(expressions[id].place, message),
            }
        }
    }

    fn infer(&mut self, expression: &Expression) -> Result<Inferred, String> {
        let inferred = self
            .scope
            .infer(&expression.terms, Some(expression.place), self.report)?;
        let value = inferred.result;
        match &expression.role {
            Role::Free => {}
            Role::Condition | Role::When => self.scope.slots.require(value, Type::Bool).map_err(|found| {
                let found = self.scope.enums.describe(found);
                format!("A condition must be true or false, but this is {found}. Compare it with something.")
            })?,
            Role::Destination => {
                let title = self.scope.slots.add(Type::String);
                self.scope.convert(value, title).map_err(|(found, _)| {
                    format!("A node's title is a string, but this is {found}.")
                })?;
            }
            Role::Assignment(name) => self.assignment(name, value)?,
            Role::Declaration { variable, type_name } => self.declaration(variable, type_name.as_deref(), value)?,
        }
        Ok(inferred)
    }

    fn assignment(&mut self, name: &str, value: Slot) -> Result<(), String> {
        if self.smart_names.contains(name) {
            return Err(format!(
                "`{name}` can't be set: it is declared with an expression, so it always follows that expression."
            ));
        }
        let variable = self.scope.variable(name);
        let converted = self.scope.convert(value, variable);
        converted.map_err(|(found, holds)| {
            format!("`{name}` holds {holds}, so it can't be set to {found}.")
        })
    }

    fn declaration(
        &mut self,
        name: &str,
        type_name: Option<&str>,
        value: Slot,
    ) -> Result<(), String> {
        if let Some(type_name) = type_name {
            let declared = self.scope.enums.type_named(type_name).ok_or_else(|| {
                let hint = self.report.hint(type_name, self.scope.enums.type_names());
                format!("There is no type called `{type_name}`.{hint}")
            })?;
            self.scope.add_variable(name, Some(declared));
        }
        let variable = self.scope.variable(name);
        self.scope
            .slots
            .unify(variable, value)
            .map_err(|(declared, found)| {
                let (declared, found) = (
                    self.scope.enums.describe(declared),
                    self.scope.enums.describe(found),
                );
                format!("`{name}` is declared to hold {declared}, but its value is {found}.")
            })
    }

    fn code(&mut self) -> Vec<Vec<Op>> {
        let ops = |(expression, inferred): (&Expression, &Option<Inferred>)| {
            let ops = self
                .scope
                .ops(&expression.terms, inferred.as_ref()?, self.report);
            ops.map_err(|message| self.report.error(expression.place, message))
                .ok()
        };
        self.expressions
            .iter()
            .zip(&self.inferred)
            .map(ops)
            .map(Option::unwrap_or_default)
            .collect()
    }

    fn with_type(&mut self, declared: Declared<'a>) -> Declared<'a> {
        Declared {
            holds: self.type_of(declared.name),
            ..declared
        }
    }

    fn type_of(&mut self, variable: &str) -> Option<Type> {
        let slot = self.scope.variable(variable);
        self.scope.slots.get(slot)
    }

    fn stored_variables(&mut self, stored: &[Declared], code: &[Vec<Op>]) -> Vec<Variable> {
        let variable = |declared: &Declared| {
            let [Op::Push(initial)] = code[declared.expression].as_slice() else {
                return None;
            };
            Some(Variable {
                name: declared.name.to_owned(),
                holds: self.type_of(declared.name)?,
                initial: initial.clone(),
                place: Some(self.expressions[declared.expression].place),
            })
        };
        stored.iter().filter_map(variable).collect()
    }

    fn undeclared_variables(&mut self, stored: &[Declared<'a>]) -> Vec<Variable> {
        let mut declared = self.smart_names.clone();
        declared.extend(stored.iter().map(|declared| declared.name));
        let mut seen = declared.clone();
        // An expression with an error says less of its variables than it would have.
        let types_are_complete = !self.report.has_errors();
        let mut variables = Vec::new();
        for (name, place) in self
            .expressions
            .iter()
            .flat_map(uses)
            .filter(|&(name, _)| seen.insert(name))
        {
            let hint = self.report.hint(name, declared.iter().copied());
            if let Some(holds) = self.type_of(name) {
                let initial = self.scope.enums.default_value(holds);
                let start = self.default_as_written(holds);
                self.report.warning(
                    place,
                    format!("`{name}` is never declared, so it starts as `{start}`.{hint}"),
                );
                variables.push(Variable {
                    name: name.to_owned(),
                    holds,
                    initial,
                    place: Some(place),
                });
            } else if types_are_complete {
                let message = format!(
                    "Nothing shows what type of value `{name}` holds. Declare it, as in `<<declare {name} = 0>>`.{hint}"
                );
                self.report.error(place, message);
            }
        }
        variables
    }

    fn default_as_written(&self, holds: Type) -> String {
        match holds {
            Type::Number => "0".into(),
            Type::String => "\"\"".into(),
            Type::Bool => "false".into(),
            Type::Enum(index) => format!(".{}", self.scope.enums.list[index].cases[0].0),
        }
    }
}

/// Any other declaration makes a smart variable.
fn is_constant(terms: &[Term]) -> bool {
    matches!(
        terms,
        [Term::Value(_) | Term::Case { .. }]
            | [
                Term::Value(Value::Number(_)),
                Term::Operator(Operator::UnaryMinus)
            ]
    )
}

fn uses(expression: &Expression) -> impl Iterator<Item = (&str, Place)> {
    let assigned = match &expression.role {
        Role::Assignment(name) => Some(name.as_str()),
        _ => None,
    };
    assigned
        .into_iter()
        .chain(expression.variables())
        .map(|name| (name, expression.place))
}
