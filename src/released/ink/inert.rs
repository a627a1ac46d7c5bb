//! Stretches of a story that only write to the player, and so decide nothing that comes later.

use super::version::{Kind, Version};
use crate::language::ink::json::tree::{Command, DivertKind, Item, Native};
use crate::language::ink::save::{Link, Pointer};

/// Some items in a row of one container.
pub struct Stretch {
    pub last: Pointer,
    /// With all that is inside them.
    pub items: Vec<Pointer>,
    /// The global that it sets, if it is an assignment.
    pub sets: Option<usize>,
}

/// A printed value, a conditional or sequence of text, or an assignment, that begins here and
/// has no other effect.
pub fn stretch_at(version: &Version, first: Pointer) -> Option<Stretch> {
    let code = &version.code;
    let at = |at: i32| Pointer { at, ..first };
    let is = |index, command| code.item(at(index)) == Some(&Item::Command(command));
    let is_plain = |index| {
        code.node(at(index))
            .and(code.entered_at(at(index)))
            .is_some_and(|id| version.kinds[id] == Kind::Plain)
    };
    version.is_prose(first).then_some(())?;
    let (mut last, mut sets) = (first.at, None);
    let mut is_whole = code
        .entered_at(first)
        .is_some_and(|id| version.kinds[id] == Kind::Sequence);
    if is(last, Command::BeginLogic) {
        let mut depth = 1;
        while depth > 0 {
            last += 1;
            code.item(at(last))?;
            depth +=
                i32::from(is(last, Command::BeginLogic)) - i32::from(is(last, Command::EndLogic));
        }
        sets = [last - 1, last + 1].into_iter().find_map(|index| {
            match (code.item(at(index))?, code.link(at(index))) {
                (Item::Assign { .. }, &Link::Global(global)) => Some((index, global)),
                _ => None,
            }
        });
        is_whole = sets.is_some() || is(last - 1, Command::Print);
        last = last.max(sets.map_or(last, |it| it.0));
    } else if !is_whole && !is_plain(last) {
        return None;
    }
    if !is_whole {
        // The branches of a conditional, which all come together at a `nop`.
        last = (last + 1..).find(|&index| !is_plain(index) && !is(index, Command::Pop))?;
        (is(last, Command::Nop) && (first.at..last).any(is_plain)).then_some(())?;
    }
    let own = (first.at..=last).map(at);
    let inner: Vec<_> = own
        .clone()
        .filter_map(|it| code.entered_at(it))
        .flat_map(|id| version.within(id))
        .collect();
    let items: Vec<_> = own
        .chain(
            inner
                .iter()
                .flat_map(|&id| version.items(id))
                .map(|it| it.0),
        )
        .collect();
    let is_pure = |&item: &Pointer| match (code.item(item), code.link(item)) {
        (Some(Item::Assign { .. }), _) => sets.is_some_and(|it| at(it.0) == item),
        (
            Some(Item::Divert {
                kind: DivertKind::Plain,
                is_variable: false,
                ..
            }),
            &Link::Divert(to),
        ) => to == at(last) || inner.contains(&to.container),
        (Some(Item::Divert { .. } | Item::Choice { .. } | Item::VariablePointer { .. }), _) => {
            false
        }
        (Some(Item::Command(command)), _) => !matches!(
            command,
            Command::ReturnFromFunction
                | Command::ReturnFromTunnel
                | Command::SeedRandom
                | Command::StartThread
                | Command::Done
                | Command::End
        ),
        _ => true,
    };
    let has_no_place = inner
        .iter()
        .all(|&id| matches!(version.kinds[id], Kind::Plain | Kind::Sequence));
    // Branches without the value that they test would leave it on the stack.
    let takes_value = !is(first.at, Command::BeginLogic) && is_plain(first.at) && {
        let opening = code
            .entered_at(first)
            .and_then(|id| code.content(id).first());
        opening.is_none_or(|node| node.item != Item::Command(Command::BeginLogic))
    };
    (has_no_place && !takes_value && items.iter().all(is_pure)).then_some(Stretch {
        last: at(last),
        items,
        sets: sets.map(|it| it.1),
    })
}

/// Whether an item can't fail, if the variables that pass `is_number` hold numbers.
pub fn is_total(version: &Version, at: Pointer, is_number: impl Fn(usize) -> bool) -> bool {
    let code = &version.code;
    match (code.item(at), code.link(at)) {
        (_, &Link::Global(global)) => is_number(global),
        (Some(Item::Text(_)), _) => version.is_prose(at),
        (Some(Item::Native(Native::Remainder)), _) => {
            matches!(
                code.item(Pointer {
                    at: at.at - 1,
                    ..at
                }),
                Some(Item::Int(1..))
            )
        }
        (Some(Item::Native(native)), _) => matches!(
            native,
            Native::Add
                | Native::Subtract
                | Native::Multiply
                | Native::Negate
                | Native::Min
                | Native::Max
                | Native::Equal
                | Native::NotEqual
                | Native::Less
                | Native::LessOrEqual
                | Native::Greater
                | Native::GreaterOrEqual
                | Native::Not
                | Native::And
                | Native::Or
        ),
        (Some(Item::Command(command)), _) => matches!(
            command,
            Command::BeginLogic
                | Command::EndLogic
                | Command::Print
                | Command::Duplicate
                | Command::Pop
                | Command::Nop
                | Command::BeginTag
                | Command::EndTag
                | Command::VisitIndex
                | Command::ShuffleIndex
        ),
        (Some(Item::Variable(_) | Item::List { .. } | Item::DivertTarget(_) | Item::Void), _) => {
            false
        }
        _ => true,
    }
}
