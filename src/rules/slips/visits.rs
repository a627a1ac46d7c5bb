//! `slip-visits`: a count of visits that isn't what the writer takes it for.

use super::ink::{Role, Scope, Use, compares};
use super::{Ink, Slips};
use crate::language::ink::json::tree::Native;
use crate::language::ink::syntax::ast::{Expr, Flow, PartKind};
use crate::language::ink::syntax::walk::each_part;
use crate::project::settings::Rule;
use crate::source::Place;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    ink.each_expr(|used, expr| {
        if let Expr::Name(name) = expr
            && ink.knots.get(name.as_str()).is_some_and(|it| it.heading.is_function)
            && ![&ink.variables, &ink.items, &ink.targets].iter().any(|names| names.contains(name.as_str()))
            && let Some(line) = ink.spot(used.place)
            && let Some(at) = line.find_word(name)
        {
            let message = format!(
                "Without brackets, `{name}` is how often the function has run, and not its result. Write `{name}()`."
            );
            (slips.warn(Rule::SlipVisits, at, message)).fix(false, [at.replace(format!("{name}()"))]);
        }
    });
    for used in (ink.uses.iter()).filter(|used| matches!(used.role, Role::Condition)) {
        let tested = match used.expr {
            Expr::Unary(Native::Not, operand) => operand,
            other => other,
        };
        if let Expr::Name(name) = tested {
            already_counted(ink, used, name, slips);
        }
    }
    for used in &ink.uses {
        if let (Role::Printed, Expr::Name(name)) = (used.role, used.expr) {
            never_counted(ink, used, name, slips);
        }
    }
    ink.each_comparison(
        |used, name, operator, other| match (operator, ink.constant(other)) {
            (Native::Equal | Native::NotEqual | Native::Greater, Expr::Int(0))
            | (Native::Less | Native::GreaterOrEqual, Expr::Int(1)) => {
                already_counted(ink, used, name, slips);
            }
            (_, Expr::Int(1..)) if compares(operator) => _ = never_counted(ink, used, name, slips),
            _ => {}
        },
    );
}

/// The knot or stitch of this name that holds the expression, with its path.
fn own<'a>(ink: &Ink, used: &Use<'a>, name: &str) -> Option<(&'a Flow, String)> {
    let Scope { knot, flow } = used.scope.filter(|_| !ink.variables.contains(name))?;
    let is_named = |flow: &Flow| flow.heading.name == name && !flow.heading.is_function;
    let last = name.rsplit('.').next()?;
    if !flow.heading.is_knot && flow.heading.name == last && !std::ptr::eq(knot, flow) {
        let path = format!("{}.{last}", knot.heading.name);
        return (is_named(flow) || path == name).then_some((flow, path));
    }
    // A stitch of the same name is what the name means.
    (is_named(knot) && !knot.stitches.iter().any(is_named)).then(|| (knot, name.to_owned()))
}

fn already_counted(ink: &Ink, used: &Use, name: &str, slips: &mut Slips) -> Option<()> {
    let (flow, path) = own(ink, used, name)?;
    let message = format!(
        "A {} is counted as it is entered, so inside `{path}` its count is never 0. For the first \
         visit, test `{name} == 1`.",
        flow.heading.noun()
    );
    slips.warn(Rule::SlipVisits, ink.spot(used.place)?, message);
    Some(())
}

fn never_counted(ink: &Ink, used: &Use, name: &str, slips: &mut Slips) -> Option<()> {
    let elsewhere =
        || Some((*ink.knots.get(name)?, name.to_owned())).filter(|_| !ink.variables.contains(name));
    let (flow, path) = own(ink, used, name).or_else(elsewhere)?;
    ink.values.bounds(&path).filter(|&(_, most)| most <= 1.0)?;
    let message = format!(
        "The divert at {} goes to `{path}` from inside it, which doesn't count as a visit, so \
         the count stays 1. Loop to a labelled gather such as `- (again)`, and test that.",
        ink.sources.describe(divert_to_itself(flow, &path)?)
    );
    slips.warn(Rule::SlipVisits, ink.spot(used.place)?, message);
    Some(())
}

fn divert_to_itself(flow: &Flow, path: &str) -> Option<Place> {
    let mut found = None;
    for inner in flow.with_stitches() {
        each_part(&inner.content, |part| {
            if let PartKind::Divert(_, call) = &part.kind
                && (call.path == flow.heading.name || call.path == path)
            {
                found = found.or(Some(part.place));
            }
        });
    }
    found
}
