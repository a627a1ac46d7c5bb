//! One expression by itself, against a compiled program's declarations.

use super::scope::Scope;
use super::smart::Expander;
use crate::language::yarn::library::Standard;
use crate::language::yarn::program::{Instruction, Op, Program, Type, Value};
use crate::language::yarn::report::{Report, did_you_mean};
use crate::language::yarn::syntax::tree::Term;
use crate::language::yarn::syntax::whole_expression;

#[derive(Clone, Debug)]
pub struct Expression {
    /// A straight run that leaves one value. None has a place.
    pub instructions: Vec<Instruction>,
    /// `None` for a result of the game's whose type the story doesn't show.
    pub result: Option<Type>,
    /// Nodes whose visits it asks about, but which have no counter. To answer, count them apart
    /// from the story, where `visited` of such a node stays false.
    pub uncounted_nodes: Vec<String>,
}

/// Compiles an expression such as `$gold >= 0 or visited("Bank")`.
///
/// Unlike in a story, every name must be known. The error is a message for the writer.
pub fn compile_expression(program: &Program, text: &str) -> Result<Expression, String> {
    let terms = whole_expression(text)?;
    terms
        .iter()
        .try_for_each(|term| check_name(program, term))?;
    let mut scope = scope_of(program);
    let report = &mut Report::default();
    let inferred = scope.infer(&terms, None, report)?;
    let ops = scope.ops(&terms, &inferred, report)?;
    let uncounted_nodes = uncounted_nodes(program, &ops)?;
    let ops = expander_of(program).expand(ops)?;
    Ok(Expression {
        instructions: ops
            .into_iter()
            .map(|op| Instruction { op, place: None })
            .collect(),
        result: scope.slots.get(inferred.result),
        uncounted_nodes,
    })
}

fn check_name(program: &Program, term: &Term) -> Result<(), String> {
    match term {
        Term::Variable(name) => {
            let stored = program
                .variables
                .iter()
                .filter(|variable| !variable.is_generated());
            let smart = program
                .smart_variables
                .iter()
                .map(|smart| smart.name.as_str());
            require(
                "variable",
                name,
                stored.map(|variable| variable.name.as_str()).chain(smart),
            )
        }
        Term::Call { name, .. } => {
            let externals = program
                .externals
                .iter()
                .map(|external| external.name.as_str());
            require(
                "function",
                name,
                externals.chain(Standard::all().map(|function| function.name())),
            )
        }
        _ => Ok(()),
    }
}

fn require<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let known: Vec<_> = known.collect();
    if known.contains(&name) {
        return Ok(());
    }
    Err(format!(
        "The story has no {kind} called `{name}`.{}",
        did_you_mean(name, known)
    ))
}

fn uncounted_nodes(program: &Program, ops: &[Op]) -> Result<Vec<String>, String> {
    let mut uncounted = Vec::new();
    for pair in ops.windows(2) {
        if let [Op::Push(Value::String(name)), Op::CallStandard(function)] = pair
            && function.reads_visits()
        {
            require(
                "node",
                name,
                program.nodes.iter().map(|node| node.name.as_str()),
            )?;
            let is_counted = program
                .nodes
                .iter()
                .any(|node| node.name == *name && node.visit_counter.is_some());
            if !is_counted && !uncounted.contains(name) {
                uncounted.push(name.clone());
            }
        }
    }
    Ok(uncounted)
}

fn scope_of(program: &Program) -> Scope {
    let mut scope = Scope::default();
    for declared in &program.enums {
        scope.enums.add(declared.clone());
    }
    for variable in &program.variables {
        scope.add_variable(&variable.name, Some(variable.holds));
    }
    for smart in &program.smart_variables {
        scope.add_variable(&smart.name, smart.holds);
    }
    for external in &program.externals {
        scope.add_external(external);
    }
    scope
}

fn expander_of(program: &Program) -> Expander<'_> {
    let mut expander = Expander::default();
    for smart in &program.smart_variables {
        let ops = smart
            .instructions
            .iter()
            .map(|instruction| instruction.op.clone());
        expander.define(&smart.name, ops.collect());
    }
    expander
}
