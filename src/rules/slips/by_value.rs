//! `slip-ref`: a function that changes only its own copy of a variable.

use super::ink::{Role, Scope, mentions};
use super::{Ink, Slips};
use crate::language::ink::syntax::ast::{Flow, Logic, PartKind};
use crate::language::ink::syntax::walk::each_part;
use crate::project::settings::Rule;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    let flow_of = |scope: Option<Scope>| scope.map(|it| std::ptr::from_ref(it.flow));
    for uses in (ink.uses).chunk_by(|a, b| flow_of(a.scope) == flow_of(b.scope)) {
        let Some(function) = uses[0].scope.map(|it| it.flow) else {
            continue;
        };
        let heading = &function.heading;
        for name in (heading.parameters.iter())
            .filter(|it| !it.is_ref)
            .map(|it| &*it.name)
        {
            let changes = |role: Role| matches!(role, Role::Assigned(other) if other == name);
            let Some(change) = uses.iter().find(|used| changes(used.role)) else {
                continue;
            };
            let mut reads = (uses.iter()).filter(|it| mentions(it.expr, name) && !changes(it.role));
            let is_idle = reads.next().is_none() || only_changes(function, name);
            if heading.is_function
                && is_idle
                && let Some(at) = ink.spot(change.place)
            {
                let message = format!(
                    "`{name}` is a copy, so `{}` doesn't change the variable that it was given. In \
                     its heading, write `ref {name}`.",
                    heading.name
                );
                let parameter = ink
                    .spot(heading.place)
                    .and_then(|line| line.at(line.text().split_once('(')?.1).find_word(name));
                let edit = parameter.map(|it| it.prefix("ref "));
                (slips.warn(Rule::SlipRef, at, message)).fix(false, edit);
            }
        }
    }
}

/// Whether a function does nothing but test things and change this variable.
fn only_changes(function: &Flow, variable: &str) -> bool {
    let mut only = true;
    each_part(&function.content, |part| {
        only &= match &part.kind {
            PartKind::Logic(logic) => match &**logic {
                Logic::Assign { name, .. } => name == variable,
                Logic::Step(step) => step.name == variable,
                _ => false,
            },
            kind => matches!(kind, PartKind::Conditional(_) | PartKind::LineEnd { .. }),
        }
    });
    only
}
