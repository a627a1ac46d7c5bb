//! Which nodes count their visits.
//!
//! This follows Yarn Spinner to the letter, blind spots included: a node that it doesn't count has
//! no visits in the real game either.

use rustc_hash::FxHashSet;

use super::scope::operand_count;
use super::titles::Names;
use crate::language::yarn::library::Standard;
use crate::language::yarn::program::Value;
use crate::language::yarn::syntax::tree::{Role, Script, Term};

pub fn counted_nodes<'a>(script: &'a Script, names: &'a Names) -> FxHashSet<&'a str> {
    let in_bodies = script
        .expressions
        .iter()
        .filter(|expression| expression.role != Role::When);
    let mut counted: FxHashSet<_> = in_bodies
        .flat_map(|expression| asked_about(&expression.terms))
        .collect();
    for (node, name) in script.nodes.iter().zip(&names.nodes) {
        match node.tracking() {
            Some("always") => counted.extend([name.as_str(), node.title.as_str()]),
            Some("never") => drop(counted.remove(name.as_str())),
            _ => {}
        }
    }
    for (title, members) in &names.groups {
        if members
            .iter()
            .all(|&member| script.nodes[member].tracking() == Some("never"))
        {
            counted.remove(title);
        }
    }
    counted
}

/// The quoted names that end the argument of a `visited` or `visited_count`, where that call isn't
/// itself an argument of another function.
fn asked_about(terms: &[Term]) -> Vec<&str> {
    let mut names = Vec::new();
    // For each value on the stack, how many names had been found when its terms began.
    let mut starts: Vec<usize> = Vec::new();
    let mut last_string = None;
    for term in terms {
        let operands = starts.split_off(starts.len() - operand_count(term));
        let start = operands.first().copied().unwrap_or(names.len());
        starts.push(start);
        if let Term::Call { name, .. } = term {
            if Standard::named(name).is_some_and(Standard::reads_visits) {
                names.extend(last_string);
            } else {
                names.truncate(start);
            }
        }
        last_string = match term {
            Term::Value(Value::String(text)) => Some(text.as_str()),
            Term::Operator(_) => last_string,
            _ => None,
        };
    }
    names
}
