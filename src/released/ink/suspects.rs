//! Every way in which some save could come out of loading other than the writer means it.
//! This looks only at the two stories, so it may list what no save has, but leaves nothing out.

use std::collections::BTreeSet;

use super::matching::{Origin, is_tunnel};
use super::version::{Kind, Version};
use super::versions::Versions;
use crate::language::ink::json::tree::{Command, DivertKind, Item};
use crate::language::ink::lower::index::Id;
use crate::language::ink::save::{Name, Pointer};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// The path of this old container leads elsewhere, or nowhere.
    Path(Id),
    /// This old item has another position.
    Position(Pointer),
    /// The save lacks the visits of this new container, or has another's.
    Visits(Id),
    Age(Id),
    /// This new global is renamed, or has another default.
    Global(usize),
    /// A `ref` parameter names this old global.
    Reference(Name),
    Temp(Name),
    /// The full name of an old list item.
    Entry(String),
    /// An index into the changed constants.
    Constant(usize),
    /// The new story fails here in a state that only old saves have.
    Unforeseen(Pointer),
}

pub fn suspects(versions: &Versions) -> BTreeSet<Cause> {
    let (old, new, names) = (versions.old, versions.new, &versions.matching.names);
    let mut causes = BTreeSet::from_iter(unloadable(versions));
    for (&body, offer) in old.offers.iter().filter(|it| !it.1.is_fallback) {
        if !versions.keeps_path(body) {
            causes.insert(Cause::Path(body));
        } else if let Some(same) = versions.matching.newer(body) {
            let previous = Pointer {
                at: offer.at.at - 1,
                ..offer.at
            };
            let loaded = new
                .code
                .locate(&old.code.path_of(previous))
                .and_then(|it| it.0);
            let counted = |left| versions.counted_on_choosing(left, same);
            if offer.preamble.is_empty() && !versions.keeps_path(offer.at.container)
                || counted(loaded.map(|it| new.code.holder(it)))
                    != counted(Some(new.offers[&same].at.container))
            {
                causes.insert(Cause::Position(offer.at));
            }
        }
    }
    for (at, item) in old.code.pointers() {
        let next = old.code.item(Pointer {
            at: at.at + 1,
            ..at
        });
        match (item, old.target(at)) {
            _ if is_tunnel(item) && versions.loaded_frame(at) != versions.right_frame(at) => {
                causes.insert(Cause::Position(at));
            }
            (Item::DivertTarget(_), Some(id))
                if old.kinds[id] != Kind::Plain
                    && !matches!(
                        next,
                        Some(Item::Command(Command::TurnsSince | Command::ReadCount))
                    )
                    && !versions.keeps_path(id) =>
            {
                causes.insert(Cause::Path(id));
            }
            (Item::VariablePointer { name, .. }, _)
                if old.code.globals.contains(&**name)
                    && !new.code.globals.contains(&**name)
                    && has_knot_parameters(old) =>
            {
                causes.insert(Cause::Reference(Name::from(&**name)));
            }
            _ => {}
        }
    }
    let is_astray = |id, is_age| versions.loaded_from(id, is_age) != versions.matching.older(id);
    let (visits, ages) = (
        versions.new_reads.visits.keys(),
        versions.new_reads.ages.keys(),
    );
    causes.extend(
        visits
            .filter(|&&id| is_astray(id, false))
            .map(|&id| Cause::Visits(id)),
    );
    causes.extend(
        ages.filter(|&&id| is_astray(id, true))
            .map(|&id| Cause::Age(id)),
    );
    for (global, origin) in names
        .globals
        .iter()
        .enumerate()
        .filter(|it| new.is_read[it.0])
    {
        let is_suspect = match origin {
            None => false,
            Some(Origin::Temp(_)) => true,
            &Some(Origin::Global(was)) => {
                let is_renamed = old.code.globals[was] != new.code.globals[global];
                let is_constant = !old.is_written[was] && !new.is_written[global];
                !is_constant
                    && (is_renamed || !old.code.defaults[was].is_like(&new.code.defaults[global]))
            }
        };
        causes.extend(is_suspect.then_some(Cause::Global(global)));
    }
    causes.extend(names.entries.keys().cloned().map(Cause::Entry));
    causes.extend((0..names.constants.len()).map(Cause::Constant));
    causes
}

/// Whether a temp that outlives a turn can be anything but a plain value.
fn has_knot_parameters(version: &Version) -> bool {
    let mut sections = (0..version.kinds.len()).filter(|&id| version.kinds[id] == Kind::Section);
    sections.any(|id| !version.is_in_function(id) && version.code.parameters(id) > 0)
}

/// The lost knots that a thread may have been in last when the game saves.
fn unloadable(versions: &Versions) -> Vec<Cause> {
    let (old, code) = (versions.old, &versions.old.code);
    // Nothing runs before such a choice, so its thread was last at whatever led there.
    let has_bare_choice = old.offers.values().any(|offer| offer.at.at == 0);
    let calls = old.program.game.calls.iter();
    let called: Vec<_> = calls
        .filter_map(|it| code.container_at(&old.program.sections[it.section as usize].name))
        .collect();
    let may_be_last = |&(at, item): &(Pointer, &Item)| match item {
        _ if code.index.entries[at.container]
            .knot
            .is_some_and(|it| called.contains(&it)) =>
        {
            true
        }
        _ if old.is_in_function(at.container) => false,
        Item::Choice { .. } | Item::Command(Command::Done) => true,
        Item::Command(Command::End | Command::ReturnFromTunnel) => false,
        Item::Divert {
            kind: DivertKind::Plain,
            is_conditional: false,
            ..
        } if code.item(Pointer {
            at: at.at - 1,
            ..at
        }) != Some(&Item::Command(Command::StartThread)) =>
        {
            has_bare_choice
        }
        Item::Container(inner) if !inner.content.is_empty() => false,
        _ => code.after(at).is_none(),
    };
    let last = code.pointers().filter(may_be_last).map(|it| it.0);
    let empty =
        (0..old.kinds.len()).filter(|&id| code.content(id).is_empty() && !old.is_in_function(id));
    let last = last.chain(empty.map(|id| Pointer::new(id, 0)));
    let lost = last.filter(|&at| versions.new.code.locate(&code.path_of(at)).is_none());
    lost.map(|at| {
        Cause::Path(
            code.index.entries[at.container]
                .knot
                .unwrap_or(at.container),
        )
    })
    .collect()
}
