//! Passes over what the two stories needn't share: prose, plain diverts, and additions that disturb nothing.

use rustc_hash::FxHashSet;

use super::{Cursor, Drift, Walk};
use crate::language::ink::json::tree::{Command, DivertKind, Item};
use crate::language::ink::save::{Link, Pointer};
use crate::machine::Type;
use crate::released::ink::inert::{Stretch, is_total, stretch_at};
use crate::released::ink::version::{Offer, Version};

fn is_return_temp(item: Option<&Item>) -> bool {
    matches!(item, Some(Item::Assign { name, .. } | Item::Divert { target: name, .. }) if name == "$r")
}

impl Walk<'_> {
    /// Moves on to the next item that has an effect. `old` is given for the new story's cursor.
    pub(super) fn skip(
        &mut self,
        version: &Version,
        cursor: &mut Cursor,
        old: Option<&Cursor>,
    ) -> Option<()> {
        let code = &version.code;
        let mut jumps = FxHashSet::default();
        while let Some(at) = cursor.next {
            let after = code.after(at);
            let Some(item) = code.item(at) else {
                cursor.next = after;
                continue;
            };
            if let Some(offer) = old.and_then(|_| self.added.get(&at)) {
                cursor.next = self.changes_nothing(offer).then(|| code.after(offer.at))?;
                continue;
            }
            if let Some(&last) = self.loose.statements[usize::from(old.is_some())].get(&at) {
                cursor.next = code.after(last);
                continue;
            }
            if let Some(stretch) =
                stretch_at(version, at).filter(|it| self.is_own(old.is_some(), it))
            {
                cursor.next = code.after(stretch.last);
                match old {
                    Some(old) => self.pass_new(stretch, old)?,
                    None => cursor.passed.push(stretch.items),
                }
                continue;
            }
            let ahead = |by| {
                code.item(Pointer {
                    at: at.at + by,
                    ..at
                })
            };
            match (item, code.link(at)) {
                (Item::Container(_), &Link::Container(child)) => {
                    cursor.counted.push(child);
                    cursor.next = Some(Pointer::new(child, 0));
                }
                (Item::Divert { .. }, _) if is_return_temp(Some(item)) => {
                    cursor.next = Some(cursor.back.take()?)
                }
                (
                    Item::Divert {
                        kind: DivertKind::Plain,
                        is_conditional: false,
                        ..
                    },
                    &Link::Divert(to),
                ) => {
                    jumps.insert(at).then_some(())?;
                    if code.index.is_shared_text(to.container) {
                        cursor.back = after;
                    }
                    cursor.jump(version, Some(at.container), to);
                }
                (Item::Command(Command::BeginLogic | Command::EndLogic | Command::Nop), _) => {
                    cursor.next = after
                }
                (Item::DivertTarget(_), _)
                    if is_return_temp(ahead(1)) || is_return_temp(ahead(2)) =>
                {
                    cursor.next = after
                }
                _ if is_return_temp(Some(item)) => cursor.next = after,
                _ if version.is_prose(at) && *item != Item::Command(Command::Print) => {
                    cursor.next = after
                }
                _ => break,
            }
        }
        Some(())
    }

    /// An assignment is passed over only if the other version has no such variable.
    fn is_own(&self, is_new: bool, stretch: &Stretch) -> bool {
        let names = &self.versions.matching.names;
        stretch.sets.is_none_or(|global| match is_new {
            true => names.globals[global].is_none(),
            false => names.newer_global(global).is_none(),
        })
    }

    /// A new game must get past it wherever the released story did.
    fn pass_new(&mut self, stretch: Stretch, old_cursor: &Cursor) -> Option<()> {
        let (old, new) = (self.versions.old, self.versions.new);
        let is_number = |global: usize| {
            self.versions.matching.names.globals[global].is_none()
                && matches!(
                    new.code.defaults[global].kind(),
                    Type::Bool | Type::Int | Type::Float
                )
        };
        self.drifting.extend(stretch.sets.map(Drift::Global));
        if stretch.items.iter().all(|&at| is_total(new, at, is_number)) {
            self.harmless_reads.extend(stretch.items);
            return Some(());
        }
        let is_same = |items: &Vec<Pointer>| {
            let olds = items.iter().filter(|&&at| !old.is_prose(at));
            let news = stretch.items.iter().filter(|&&at| !new.is_prose(at));
            olds.clone().count() == news.clone().count()
                && olds.zip(news).all(|(&a, &b)| {
                    matches!(old.code.item(a), Some(Item::Divert { .. }))
                        || old.code.item(a) == new.code.item(b)
                })
        };
        for &at in &stretch.items {
            if let &Link::Global(global) = new.code.link(at)
                && !self.has_same_default(global)
            {
                return (!self.may_fail(&stretch.items) && !new.is_written[global]).then_some(());
            }
        }
        (!self.may_fail(&stretch.items) || old_cursor.passed.iter().any(is_same)).then_some(())
    }

    fn may_fail(&self, items: &[Pointer]) -> bool {
        items
            .iter()
            .any(|&at| self.faults.is_possible_at(self.versions.new, at))
    }

    /// Whether a new choice leaves the old ones as they were.
    fn changes_nothing(&self, offer: &Offer) -> bool {
        let (new, code) = (self.versions.new, &self.versions.new.code);
        let own = offer
            .preamble
            .clone()
            .map(|at| Pointer::new(offer.at.container, at));
        let shared = own
            .clone()
            .filter_map(|at| new.target(at))
            .filter(|&id| code.index.is_shared_text(id));
        let inner = own
            .clone()
            .filter_map(|at| code.entered_at(at))
            .chain(shared)
            .flat_map(|id| new.within(id));
        let items: Vec<_> = own
            .chain(inner.flat_map(|id| new.items(id)).map(|it| it.0))
            .collect();
        let is_pure = |&at: &Pointer| match (code.item(at), code.link(at)) {
            (item, _) if is_return_temp(item) => true,
            (
                Some(Item::Divert {
                    kind: DivertKind::Plain,
                    ..
                }),
                Link::Divert(to),
            ) => {
                to.container == offer.at.container
                    || items.iter().any(|it| it.container == to.container)
            }
            (
                Some(
                    Item::Divert { .. }
                    | Item::Assign { .. }
                    | Item::Command(Command::SeedRandom | Command::Done | Command::End),
                ),
                _,
            ) => false,
            _ => true,
        };
        // Where it is the only choice, it keeps a fallback from being taken, or the story from stopping.
        let weave = |offer: &Offer| {
            new.target(offer.at)
                .and_then(|body| code.index.entries[body].parent)
        };
        let has_company = new.offers.iter().any(|(&body, other)| {
            weave(other) == weave(offer)
                && self.versions.matching.older(body).is_some()
                && matches!(code.item(other.at), Some(Item::Choice { flags, .. }) if !flags.has_condition && !flags.is_once_only && !flags.is_fallback)
        });
        let is_crossed = new.uses(|it| *it == Item::Command(Command::StartThread));
        let meets = |other: &Offer| {
            let is_in_branch = |it: &Offer| {
                code.index
                    .lineage(it.at.container)
                    .any(|id| code.index.container(id).name.as_deref() == Some("b"))
            };
            is_crossed
                || is_in_branch(offer)
                || is_in_branch(other)
                || new.section(other.at.container) == new.section(offer.at.container)
        };
        let may_block = !new.program.game.jumps.is_empty() && is_crossed
            || new.offers.values().any(|it| it.is_fallback && meets(it));
        let computes = items
            .iter()
            .any(|&at| matches!(code.item(at), Some(Item::Native(_))));
        let disturbs = offer.is_fallback
            || may_block && !has_company
            || computes && self.may_fail(&items)
            || new.uses(|it| *it == Item::Command(Command::ChoiceCount));
        !disturbs && items.iter().all(is_pure)
    }
}
