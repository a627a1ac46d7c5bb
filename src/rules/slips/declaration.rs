//! `slip-declaration`: a declaration in a branch, which holds for every player from the start.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ink::{Holder, Role, choice_depths};
use super::{Ink, Slips, Yarn, warning_if};
use crate::language::ink::syntax::ast::{Expr, Part, PartKind};
use crate::language::yarn::program::Value;
use crate::language::yarn::syntax::tree::{self, StatementKind, Term};
use crate::project::settings::Rule;
use crate::source::Place;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    let usage = LazyCell::new(|| ink_usage(ink));
    let declares = |part: &Part| matches!(part.kind, PartKind::Variable { .. });
    for run in ink.runs.iter().filter(|run| run.parts.iter().any(declares)) {
        let depths = || run.parts.iter().zip(choice_depths(run.parts));
        for (index, (part, depth)) in depths().enumerate() {
            let PartKind::Variable { name, value } = &part.kind else {
                continue;
            };
            let is_blank = matches!(**value, Expr::Bool(false) | Expr::Int(..=0))
                || matches!(&**value, Expr::List(items) if items.is_empty())
                || value.plain_text() == Some("");
            if depth == 0 && matches!(run.holder, Holder::Flow) {
                continue;
            }
            let after = run.parts[index..].iter();
            let own = after.take_while(|it| it.weave_depth().is_none_or(|it| it > depth));
            let branch = part.place..=own.last().map_or(part.place, |last| last.place);
            let (reads, assigned) = &*usage;
            let mut reads = reads.get(name.as_str()).into_iter().flatten();
            let is_assigned = assigned.contains(name.as_str()) || ink.values.is_games(name);
            if reads.any(|read| !branch.contains(read))
                && !(is_assigned && is_blank)
                && let Some(at) = ink.spot(part.place)
            {
                let message = format!(
                    "A `VAR` takes its value before the story starts, wherever it stands, so `{name}` \
                     has it even for players who never come here. Declare it at the top, and here \
                     write `~ {name} = …`."
                );
                slips.add(
                    Rule::SlipDeclaration,
                    warning_if(!is_assigned && !is_blank),
                    at,
                    message,
                );
            }
        }
    }
}

/// Where each name is read, and which are assigned.
fn ink_usage<'a>(ink: &Ink<'a>) -> (FxHashMap<&'a str, Vec<Place>>, FxHashSet<&'a str>) {
    let (mut reads, mut assigned) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
    ink.each_expr(|used, expr| {
        if let Role::Assigned(name) = used.role {
            assigned.insert(name);
        }
        if let Expr::Name(name) = expr {
            reads.entry(name.as_str()).or_default().push(used.place);
            // It may be passed by reference.
            assigned.extend(matches!(used.role, Role::Passed).then_some(name.as_str()));
        }
    });
    (reads, assigned)
}

pub fn yarn(yarn: &Yarn, slips: &mut Slips) {
    let in_branches = yarn.blocks.iter().filter(|block| block.is_branch);
    let declarations: FxHashSet<Place> = (in_branches.flat_map(|block| block.statements))
        .filter(|it| matches!(it.kind, StatementKind::Declaration))
        .map(|it| it.place)
        .collect();
    let expressions = &yarn.script.expressions;
    let assigned: FxHashSet<&str> = (expressions.iter())
        .filter_map(|it| match &it.role {
            tree::Role::Assignment(name) => Some(name.as_str()),
            _ => None,
        })
        .collect();
    for expression in expressions
        .iter()
        .filter(|it| declarations.contains(&it.place))
    {
        if let tree::Role::Declaration { variable, .. } = &expression.role
            && let [Term::Value(value)] = &expression.terms[..]
            && ![
                Value::Bool(false),
                Value::Number(0.0),
                Value::String(String::new()),
            ]
            .contains(value)
            && !assigned.contains(variable.as_str())
            && !yarn.values.is_games(variable)
            && let Some(at) = yarn.spot(expression.place)
        {
            let message = format!(
                "`declare` gives its value before the story starts, wherever it stands, so \
                 `{variable}` has it even for players who never come here. Declare it elsewhere, \
                 and here write `<<set {variable} to …>>`."
            );
            let level = warning_if(*value == Value::Bool(true));
            slips.add(Rule::SlipDeclaration, level, at, message);
        }
    }
}
