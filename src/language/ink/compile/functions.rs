//! What only a function may do, and what a function may not.

use super::report::Report;
use super::symbols::Symbols;
use crate::language::ink::syntax::ast::{Heading, Logic, Part, PartKind};
use crate::language::ink::syntax::walk::each_part;

pub fn check(symbols: &Symbols, report: &mut Report) {
    for scope in &symbols.scopes {
        let Some(heading) = scope.heading else {
            continue;
        };
        let outer = scope
            .parent
            .and_then(|parent| symbols.scopes[parent].heading);
        check_heading(heading, outer, report);
        each_part(scope.content, |part| {
            if let Some(message) = misplaced(part, heading) {
                report.error(part.place, message);
            }
        });
    }
}

fn check_heading(heading: &Heading, outer: Option<&Heading>, report: &mut Report) {
    if heading.is_function && !heading.is_knot {
        let message = "A stitch can't be a function, nor have a name that starts with `function`. \
                       Start a function with `== function`.";
        report.error(heading.place, message);
    }
    if let Some(function) = outer.filter(|outer| outer.is_function) {
        let message = format!(
            "The stitch `{}` is inside the function `{}`, and a function can't have stitches. \
             Make it a knot or a function of its own.",
            heading.name, function.name
        );
        report.error(heading.place, message);
    }
}

fn misplaced(part: &Part, heading: &Heading) -> Option<String> {
    let name = &heading.name;
    match (&part.kind, heading.is_function) {
        (PartKind::Divert(_, call) | PartKind::TunnelReturn(Some(call)), true) => Some(format!(
            "The function `{name}` diverts to `{}`, but a function can only return. \
             Divert after calling it, or make it a knot and use it as a tunnel.",
            call.path
        )),
        (PartKind::Choice(_), true) => Some(format!(
            "The function `{name}` offers a choice, but a function can't wait for the player. \
             Make it a knot and use it as a tunnel."
        )),
        (PartKind::Logic(logic), false) if matches!(**logic, Logic::Return(_)) => Some(format!(
            "`~ return` works only in a function, and `{name}` is a {}. \
             Head it `== function {name}`, or leave it with a divert or `->->`.",
            heading.noun()
        )),
        _ => None,
    }
}
