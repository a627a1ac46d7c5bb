//! Compiled JSON doesn't say which knots are functions, and one that nothing calls shows it only
//! by its body.

use rustc_hash::FxHashSet;

use super::index::{Id, Index, Position};
use crate::language::ink::json::tree::{Command, DivertKind, Item};

/// The knots that return, and those that no story could use as a knot: nothing leads in or out,
/// and they take parameters or have no text. Any other may be a knot that lacks its divert.
pub fn by_their_bodies(index: &Index) -> FxHashSet<Id> {
    let [mut returning, mut linked, mut worded] = <[FxHashSet<Id>; 3]>::default();
    for (from, item) in index.items() {
        let own = index.entries[from].knot;
        let knot_at = |path| index.entries[index.find_position(from, path)?.container].knot;
        match item {
            Item::Command(Command::ReturnFromFunction) => returning.extend(own),
            Item::Command(Command::Done | Command::End | Command::ReturnFromTunnel)
            | Item::Choice { .. } => linked.extend(own),
            Item::Divert {
                kind: DivertKind::Plain | DivertKind::Tunnel,
                target,
                is_variable,
                ..
            } => match knot_at(target).filter(|_| !is_variable) {
                to if to == own => {}
                to => linked.extend(own.into_iter().chain(to)),
            },
            Item::DivertTarget(path) => linked.extend(knot_at(path)),
            Item::Text(text) if !text.trim().is_empty() => worded.extend(own),
            _ => {}
        }
    }
    let is_function = |&id: &Id| {
        let begins_with = index.item(Position::start(id));
        let has_parameters = matches!(begins_with, Some(Item::Assign { .. }));
        let is_logic = begins_with.is_some() && !worded.contains(&id);
        returning.contains(&id) || !linked.contains(&id) && (has_parameters || is_logic)
    };
    let knots = (0..index.entries.len()).filter(|&id| index.entries[id].knot == Some(id));
    knots.filter(is_function).collect()
}
