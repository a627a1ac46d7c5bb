//! Visiting everything in a piece of the syntax tree.

use std::slice;

use super::ast::{Call, Expr, Logic, Part, PartKind, Test};
use crate::language::ink::json::with_stack;

#[derive(Clone, Copy)]
pub enum Visit<'a> {
    Part(&'a Part),
    /// A call of a function, in an expression or on a `~` line.
    FunctionCall,
    DivertTarget,
}

/// Visits each part before what it holds, in source order.
pub fn walk<'a>(parts: &'a [Part], visit: &mut impl FnMut(Visit<'a>)) {
    with_stack(|| parts.iter().for_each(|part| walk_part(part, visit)));
}

pub fn each_part<'a>(parts: &'a [Part], mut visit: impl FnMut(&'a Part)) {
    walk(parts, &mut |visited| {
        if let Visit::Part(part) = visited {
            visit(part);
        }
    });
}

pub fn calls_function(part: &Part) -> bool {
    let mut found = false;
    walk(slice::from_ref(part), &mut |visited| {
        found |= matches!(visited, Visit::FunctionCall);
    });
    found
}

fn walk_part<'a>(part: &'a Part, visit: &mut impl FnMut(Visit<'a>)) {
    visit(Visit::Part(part));
    match &part.kind {
        PartKind::Print(value) => walk_expr(value, visit),
        PartKind::Variable { value, .. } | PartKind::Constant { value, .. } => {
            walk_expr(value, visit);
        }
        PartKind::Divert(_, call) | PartKind::TunnelReturn(Some(call)) => {
            walk_arguments(call, visit);
        }
        PartKind::Conditional(conditional) => {
            if let Some(subject) = &conditional.subject {
                walk_expr(subject, visit);
            }
            for branch in &conditional.branches {
                if let Test::Equals(test) | Test::Holds(test) = &branch.test {
                    walk_expr(test, visit);
                }
                walk(&branch.content, visit);
            }
        }
        PartKind::Sequence(sequence) => {
            for (element, _) in &sequence.elements {
                walk(element, visit);
            }
        }
        PartKind::Choice(choice) => {
            for (condition, _) in &choice.conditions {
                walk_expr(condition, visit);
            }
            for text in [&choice.start, &choice.bracketed, &choice.rest] {
                walk(text, visit);
            }
        }
        PartKind::Logic(logic) => walk_logic(logic, visit),
        PartKind::Included(content) => walk(content, visit),
        _ => {}
    }
}

fn walk_logic<'a>(logic: &'a Logic, visit: &mut impl FnMut(Visit<'a>)) {
    match logic {
        Logic::Return(None) => {}
        Logic::Return(Some(value))
        | Logic::Temporary { value, .. }
        | Logic::Assign { value, .. } => walk_expr(value, visit),
        Logic::Step(step) => walk_expr(&step.amount, visit),
        Logic::Call(call) => {
            visit(Visit::FunctionCall);
            walk_arguments(call, visit);
        }
    }
}

fn walk_expr<'a>(expr: &'a Expr, visit: &mut impl FnMut(Visit<'a>)) {
    match expr {
        Expr::String(parts) => walk(parts, visit),
        Expr::Call(call) => {
            visit(Visit::FunctionCall);
            walk_arguments(call, visit);
        }
        Expr::DivertTarget(call) => {
            visit(Visit::DivertTarget);
            walk_arguments(call, visit);
        }
        Expr::Unary(_, operand) => walk_expr(operand, visit),
        Expr::Chain(first, rest) => with_stack(|| {
            walk_expr(first, visit);
            for (_, operand) in rest {
                walk_expr(operand, visit);
            }
        }),
        _ => {}
    }
}

fn walk_arguments<'a>(call: &'a Call, visit: &mut impl FnMut(Visit<'a>)) {
    for argument in &call.arguments {
        walk_expr(argument, visit);
    }
}
