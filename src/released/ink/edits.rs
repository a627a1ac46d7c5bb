//! From what is wrong in a save to the edit that made it so, and how to mend that.

use super::matching::{Origin, declaration_of_constant, is_tunnel};
use super::suspects::Cause;
use super::version::{Kind, Version};
use super::versions::Versions;
use crate::language::ink::json::tree::Item;
use crate::language::ink::lower::index::{Id, ROOT};
use crate::language::ink::save::{Entry, Link, Pointer};
use crate::released::Edit;
use crate::source::Place;

const MAX_QUOTED: usize = 40;

pub fn edit_behind(versions: &Versions, cause: &Cause) -> Edit {
    let (old, new, matching) = (versions.old, versions.new, &versions.matching);
    match cause {
        &Cause::Path(id) => moved(versions, id),
        &Cause::Position(at) if !versions.keeps_path(at.container) => moved(versions, at.container),
        &Cause::Position(at) => shifted(versions, at),
        &Cause::Visits(id) | &Cause::Age(id) => {
            let is_age = matches!(cause, Cause::Age(_));
            let was = matching.older(id).filter(|&was| !versions.keeps_path(was));
            let taken = versions
                .loaded_from(id, is_age)
                .filter(|&it| !versions.keeps_path(it));
            was.or(taken).map_or_else(
                || uncounted(versions, id, is_age),
                |was| moved(versions, was),
            )
        }
        &Cause::Global(global) => changed_global(versions, global),
        Cause::Reference(name) => match old
            .code
            .globals
            .get_index_of(name)
            .and_then(|it| matching.names.newer_global(it))
        {
            Some(global) => changed_global(versions, global),
            None => Edit::new(
                top(new),
                format!("the variable `{name}` is gone, and saves refer to it"),
                "Keep it declared",
            ),
        },
        Cause::Temp(name) => {
            let declarations = new.code.pointers().filter(|&(at, item)| {
                matches!(
                    item,
                    Item::Assign {
                        is_declaration: true,
                        ..
                    }
                ) && *new.code.link(at) == Link::Temp(name.clone())
            });
            let is_old = |at| {
                matching
                    .older_item(at)
                    .is_some_and(|it| old.code.item(it) == new.code.item(at))
            };
            let at = declarations.map(|it| it.0).min_by_key(|&at| is_old(at));
            let place = at.and_then(|at| new.code.place(at));
            match matching.names.temps.iter().find(|it| it.0 == *name) {
                Some((_, was)) => Edit::new(
                    place,
                    format!("the temp `{was}` is now `{name}`"),
                    format!("Keep the name `{was}`"),
                ),
                None => Edit::new(
                    place,
                    format!("saves that were made below this line don't have this `{name}`"),
                    "Set it after the choices that come before its use, or make it a VAR with a fitting default",
                ),
            }
        }
        Cause::Entry(name) => changed_entry(versions, name),
        &Cause::Constant(index) => {
            let constant = &matching.names.constants[index];
            let (was, is) = (constant.old.literal(), constant.new.literal());
            match declaration_of_constant(new, constant.at) {
                Some((place, name)) => Edit::new(
                    Some(place),
                    format!("`{name}` was {was} and is now {is}, and saves hold the old value"),
                    format!("Keep it at {was}"),
                ),
                None => Edit::new(
                    new.code.place(constant.at),
                    format!("the story now stores and tests {is} where saves hold {was}"),
                    format!("Keep {was}, or test for both"),
                ),
            }
        }
        &Cause::Unforeseen(at) => Edit::new(
            new.code.place(at),
            "this relies on something that a new game does on the way here, and that older saves have missed",
            "Make it work with the values that those have, such as a new variable's default",
        ),
    }
}

fn top(version: &Version) -> Option<Place> {
    version
        .code
        .place_of(ROOT)
        .or_else(|| Some(Place::new(version.story.sources.iter().next()?.0, 1)))
}

/// A container in the writer's words.
fn describe(version: &Version, id: Id) -> String {
    let within = match &*version.code.paths[version.section(id)] {
        "" => String::new(),
        section => format!(" in `{section}`"),
    };
    let name = version
        .code
        .index
        .container(id)
        .name
        .as_deref()
        .filter(|name| !name.contains('-'));
    match (version.kinds[id], name) {
        (Kind::Section, _) => format!("`{}`", version.code.paths[id]),
        (Kind::Choice, _) => match version.label(id) {
            label if label.is_empty() => format!("a fallback choice{within}"),
            label if label.chars().count() > MAX_QUOTED => format!(
                "the choice \"{}…\"",
                label.chars().take(MAX_QUOTED).collect::<String>()
            ),
            label => format!("the choice \"{label}\""),
        },
        (Kind::Gather, Some(name)) => format!("the gather `({name})`"),
        (Kind::Gather, None) => format!("a gather{within}"),
        (Kind::Sequence, _) => format!("a sequence{within}"),
        (Kind::Plain, _) => format!("a block{within}"),
    }
}

/// The edit that changed an old container's path. The outermost change is the one that counts.
fn moved(versions: &Versions, id: Id) -> Edit {
    let (old, new, matching) = (versions.old, versions.new, &versions.matching);
    let index = &old.code.index;
    let Some(same) = matching.newer(id) else {
        let parent = index.entries[id].parent.filter(|&it| {
            old.kinds[id] == Kind::Plain
                || matching.newer(it).is_none() && old.kinds[it] != Kind::Plain
        });
        return match parent {
            Some(parent) if matching.newer(parent).is_none() => moved(versions, parent),
            _ => removed(versions, id),
        };
    };
    let (entry, now) = (&index.entries[id], &new.code.index.entries[same]);
    let parent = entry.parent.unwrap_or(ROOT);
    let has_parent = matching.newer(parent) == now.parent;
    if has_parent && !versions.keeps_path(parent) {
        return moved(versions, parent);
    }
    let place = new.code.place_of(same);
    let (was, is) = (describe(old, id), describe(new, same));
    if old.kinds[id] == Kind::Section {
        let (name, path) = (&old.code.paths[id], &new.code.paths[same]);
        let within = || {
            index
                .entries
                .iter()
                .enumerate()
                .filter(|it| index.lineage(it.0).any(|it| it == id))
        };
        let is_passed_through = within().all(|(it, _)| {
            let is_counted = matching.newer(it).is_some_and(|it| {
                versions.new_reads.visits.contains_key(&it)
                    || versions.new_reads.ages.contains_key(&it)
            });
            !is_counted && old.kinds[it] != Kind::Choice && old.items(it).all(|it| !is_tunnel(it.1))
        });
        let advice = match is_passed_through {
            true => format!("Keep `{name}` as a knot that diverts to `{path}`"),
            false => format!(
                "Keep the name `{name}`, and if you like, add `{path}` as a knot that diverts to it"
            ),
        };
        return Edit::new(
            place,
            format!("{was} is now {is}"),
            advice.replace(
                "a knot",
                if path.contains('.') {
                    "a stitch"
                } else {
                    "a knot"
                },
            ),
        );
    }
    if !has_parent {
        let mut around = new.code.index.lineage(same).skip(1);
        let added = around
            .find(|&it| new.kinds[it] != Kind::Plain)
            .filter(|&it| new.kinds[it] == Kind::Gather && matching.older(it).is_none());
        return match (
            added,
            matching.newer(old.section(id)) == Some(new.section(same)),
        ) {
            (Some(gather), true) => added_gather(new, gather),
            _ => {
                let first = siblings(new, same)
                    .into_iter()
                    .find(|&it| matching.older(it).is_some())
                    .unwrap_or(same);
                Edit::new(
                    new.code.place_of(first),
                    format!("{} has moved", describe(new, first)),
                    "Leave it where it was, and put only new content in the new place",
                )
            }
        };
    }
    match (entry.at, &entry.container.name, &now.container.name) {
        (Some(at), None, _) => shifted(versions, Pointer::new(parent, at)),
        (_, Some(a), Some(b)) if a.contains('-') && b.contains('-') => {
            renumbered(versions, id, same)
        }
        _ => relabelled(versions, id, same),
    }
}

fn relabelled(versions: &Versions, id: Id, same: Id) -> Edit {
    let label = |version: &Version, id| {
        version
            .code
            .index
            .container(id)
            .name
            .clone()
            .filter(|name| !name.contains('-'))
    };
    let (change, advice) = match (label(versions.old, id), label(versions.new, same)) {
        (Some(was), Some(is)) => (
            format!("the label `({was})` is now `({is})`"),
            format!("Keep the label `({was})`"),
        ),
        (Some(was), None) => (
            format!("the label `({was})` is gone"),
            format!("Keep the label `({was})`"),
        ),
        (None, is) => (
            format!(
                "a gather has gained the label `({})`, which renames it and renumbers those below",
                is.unwrap_or_default()
            ),
            "Leave it without a label, and use a variable or a new knot for what needs one".into(),
        ),
    };
    Edit::new(versions.new.code.place_of(same), change, advice)
}

fn added_gather(new: &Version, gather: Id) -> Edit {
    Edit::new(
        new.code.place_of(gather),
        format!(
            "{} is new, and moves the choices and gathers below it",
            describe(new, gather)
        ),
        "Put the new beat in a knot of its own, and call that as a tunnel from the end of the choices above",
    )
}

/// The choices, or the gathers, that are numbered together with this one, in reading order.
pub fn siblings(version: &Version, id: Id) -> Vec<Id> {
    let owner = |id| {
        version
            .code
            .index
            .lineage(id)
            .skip(1)
            .find(|&it| matches!(version.kinds[it], Kind::Section | Kind::Choice))
    };
    let mut found = version.within(owner(id).unwrap_or(ROOT));
    found.retain(|&it| version.kinds[it] == version.kinds[id] && owner(it) == owner(id));
    let number = |it: Id| {
        version
            .code
            .index
            .container(it)
            .name
            .as_deref()?
            .split_once('-')?
            .1
            .parse::<u32>()
            .ok()
    };
    found.sort_by_key(|&it| (version.code.place_of(it), number(it)));
    found
}

fn renumbered(versions: &Versions, id: Id, same: Id) -> Edit {
    let (old, new, matching) = (versions.old, versions.new, &versions.matching);
    let (olds, news) = (siblings(old, id), siblings(new, same));
    let name = |version: &Version, id| version.code.index.container(id).name.clone();
    let is_steady = |it: &(&Id, &Id)| {
        matching.newer(*it.0) == Some(*it.1) && name(old, *it.0) == name(new, *it.1)
    };
    let (&was, &is) = olds
        .iter()
        .zip(&news)
        .find(|it| !is_steady(it))
        .unwrap_or((&id, &same));
    let around = new.around(is);
    match (matching.newer(was), matching.older(is)) {
        (Some(it), _)
            if it == is
                && name(old, was)
                    .zip(name(new, is))
                    .is_some_and(|it| !it.0.contains('-') || !it.1.contains('-')) =>
        {
            relabelled(versions, was, is)
        }
        (_, None) if new.kinds[is] == Kind::Gather => added_gather(new, is),
        (_, None) if new.kinds[around] == Kind::Gather && matching.older(around).is_none() => {
            added_gather(new, around)
        }
        (_, None) => Edit::new(
            new.code.place_of(is),
            format!(
                "{} is new, and has taken the number of {} below it",
                describe(new, is),
                describe(old, was)
            ),
            "Give the old choices their old places: add it below the last choice of its weave, or offer it from a thread",
        ),
        (None, _) => removed(versions, was),
        _ => Edit::new(
            new.code.place_of(is),
            format!(
                "{} has taken the place of {}",
                describe(new, is),
                describe(old, was)
            ),
            "Give them their old order",
        ),
    }
}

fn removed(versions: &Versions, id: Id) -> Edit {
    let (old, new, matching) = (versions.old, versions.new, &versions.matching);
    let peers = siblings(old, id);
    let (before, after) = peers.split_at(peers.iter().position(|&it| it == id).unwrap_or(0));
    let mut near = after
        .iter()
        .chain(before.iter().rev())
        .copied()
        .chain(old.code.index.lineage(id));
    let place = near.find_map(|it| new.code.place_of(matching.newer(it)?));
    let advice = match old.kinds[id] {
        Kind::Choice => "Keep it in its old place, and hide it with the condition `{false}`",
        Kind::Section => {
            "Keep it for the players whose saves lead there, even if nothing else does"
        }
        _ => "Keep it in its old place",
    };
    Edit::new(
        place.or_else(|| top(new)),
        format!("{} is gone", describe(old, id)),
        advice,
    )
}

/// The edit that moved an item within its container.
fn shifted(versions: &Versions, at: Pointer) -> Edit {
    let (old, new, matching) = (versions.old, versions.new, &versions.matching);
    let container = matching.newer(at.container).unwrap_or(ROOT);
    let is_steady = |index: &i32| {
        matching.newer_item(Pointer { at: *index, ..at })
            == Some(Pointer {
                container,
                at: *index,
            })
    };
    let first = Pointer {
        container,
        at: (0..at.at).find(|it| !is_steady(it)).unwrap_or(at.at),
    };
    let later =
        (first.at..new.code.content(container).len() as i32).map(|at| Pointer { container, at });
    let added = later
        .take_while(|&it| Some(it) != matching.newer_item(at))
        .find(|&it| matching.older_item(it).is_none());
    let inner = old.code.entered_at(at);
    let what = match old.code.item(at) {
        Some(item) if is_tunnel(item) => "the call of a tunnel",
        _ if inner.is_some_and(|id| old.kinds[id] == Kind::Sequence) => "a sequence",
        _ if inner.is_some_and(|id| {
            old.within(id)
                .iter()
                .all(|&it| old.kinds[it] != Kind::Choice)
                && old.items(id).all(|it| !matches!(it.1, Item::Choice { .. }))
        }) =>
        {
            "a block"
        }
        _ => "the choices",
    };
    let section = describe(new, new.section(container));
    let is_parameter = |at: Pointer| {
        new.kinds[container] == Kind::Section && (at.at as usize) < new.code.parameters(container)
    };
    let (change, advice) = match added {
        _ if new.kinds[container] == Kind::Section
            && old.code.parameters(at.container) != new.code.parameters(container)
            || added.is_some_and(is_parameter) =>
        {
            (
                format!("{section} has other parameters, which moves all that is in it"),
                "Keep its old parameters, and pass the value in a variable",
            )
        }
        Some(_) => (
            format!("what is added here moves {what} below it, which saves know by position"),
            "Put the addition into an existing line, below what it moves, or before the divert that leads here",
        ),
        None => (
            format!("what is cut here moves {what} below it, which saves know by position"),
            "Keep as many lines, tags and statements above it as there were",
        ),
    };
    let place = new
        .code
        .place(added.unwrap_or(first))
        .or_else(|| new.code.place_of(container));
    let change = if place.is_some() {
        change
    } else {
        format!("in {section}, {change}")
    };
    Edit::new(place, change, advice)
}

fn uncounted(versions: &Versions, id: Id, is_age: bool) -> Edit {
    let (reads, target) = (&versions.new_reads, describe(versions.new, id));
    let (read, what) = match is_age {
        true => (reads.ages[&id], "turns since"),
        false => (reads.visits[&id], "visits to"),
    };
    Edit::new(
        versions.new.code.place(read.at),
        format!("this reads the {what} {target}, which the released story doesn't save"),
        "Test something that saves do hold, or treat the count of a player who has never been there as unknown",
    )
}

fn declaration(new: &Version, name: &str) -> Option<Place> {
    let declared = new
        .story
        .outline
        .variables
        .iter()
        .find(|it| it.name == name);
    declared.and_then(|it| it.place)
}

fn changed_global(versions: &Versions, global: usize) -> Edit {
    let (old, new) = (&versions.old.code, &versions.new.code);
    let (name, default) = (&new.globals[global], &new.defaults[global]);
    let (change, advice) = match &versions.matching.names.globals[global] {
        Some(Origin::Temp(temp)) => (
            format!("the temp `{temp}` is now the variable `{name}`, which saves don't have"),
            "Keep it a temp".into(),
        ),
        &Some(Origin::Global(was)) if old.globals[was] != *name => {
            let was = &old.globals[was];
            (
                format!("`{was}` is now `{name}`, so its saved value is dropped"),
                format!("Keep the name `{was}`"),
            )
        }
        &Some(Origin::Global(was))
            if old.defaults[was].kind() == default.kind()
                && !old.defaults[was].is_like(default) =>
        {
            let was = old.defaults[was].literal();
            (
                format!(
                    "the default of `{name}` was {was} and is now {}, and a save leaves out what is at its default",
                    default.literal()
                ),
                format!("Keep the default {was}, and set the new value at the top of the story"),
            )
        }
        _ => (
            format!("`{name}` now holds another type of value than saves have in it"),
            format!("Keep `{name}` as it was, and add a variable with a new name"),
        ),
    };
    Edit::new(declaration(versions.new, name), change, advice)
}

/// All the items of one list are one edit, and the first that has changed stands for it.
fn changed_entry(versions: &Versions, full_name: &str) -> Edit {
    let (old, changes) = (&versions.old.code, &versions.matching.names.entries);
    let origin = full_name.split('.').next().unwrap_or_default();
    let mut entries = old.lists.of(origin).unwrap_or_default().iter();
    let first = entries.find_map(|it| Some((it, changes.get(&it.full_name())?.as_ref())));
    let (change, advice) = match first {
        Some((was, Some(is))) if was.origin != is.origin => (
            format!(
                "`{}` is now `{}`, and saves hold the old name",
                was.full_name(),
                is.full_name()
            ),
            format!("Keep the list `{origin}` with its items"),
        ),
        Some((was, Some(is))) if was.name != is.name => (
            format!(
                "the item `{}` is now `{}`, and saves hold the old name",
                was.name, is.name
            ),
            format!("Keep the name `{}`", was.name),
        ),
        Some((Entry { name, number, .. }, Some(is))) => (
            format!(
                "the item `{name}` was number {number} and is now {}, and saves hold the old number",
                is.number
            ),
            format!(
                "Add new items at the end of `{origin}`, or give the old ones their numbers, as in `{name} = {number}`"
            ),
        ),
        _ => (
            format!(
                "the item `{}` is gone, and saves hold it",
                first.map_or(full_name, |it| &it.0.name)
            ),
            format!("Keep it in `{origin}`"),
        ),
    };
    let now = first.and_then(|it| it.1).map_or(origin, |it| &it.origin);
    Edit::new(
        declaration(versions.new, now).or_else(|| top(versions.new)),
        change,
        advice,
    )
}
