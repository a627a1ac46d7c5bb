//! Numbers and flags that the two versions set differently.
//!
//! If the story only ever tests such a variable against constants, a few values stand for all that it
//! can hold. A proof that lets each test see any of them needn't care how it is set.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::inert::{is_total, stretch_at};
use super::matching::Origin;
use super::reads::Reads;
use super::version::Version;
use super::versions::Versions;
use crate::language::ink::json::tree::{Command, DivertKind, Item, Native};
use crate::language::ink::save::{Link, Pointer, Value};

#[derive(Default)]
pub struct Loose {
    /// By new global, the values that stand for all.
    pub values: BTreeMap<usize, BTreeSet<i32>>,
    /// In the old story and the new one, the first and last item of each statement that sets one.
    pub statements: [FxHashMap<Pointer, Pointer>; 2],
}

/// All that one version does with a global.
#[derive(Default)]
struct Uses {
    statements: Vec<(Pointer, Pointer)>,
    values: BTreeSet<i32>,
    /// It is used in some other way too.
    is_tangled: bool,
}

impl Loose {
    pub fn of(versions: &Versions) -> Self {
        let (old, new, matching) = (versions.old, versions.new, &versions.matching);
        let (olds, news) = (
            uses(old, &versions.old_reads),
            uses(new, &versions.new_reads),
        );
        let mut loose = Self::default();
        for (global, origin) in matching.names.globals.iter().enumerate() {
            let &Some(Origin::Global(was)) = origin else {
                continue;
            };
            let (before, now) = (&olds[was], &news[global]);
            let is_kept = |&(first, last): &(Pointer, Pointer)| {
                let items = (first.at..=last.at).map(|at| Pointer { at, ..first });
                { items }.all(|at| {
                    matching
                        .newer_item(at)
                        .is_some_and(|it| old.code.item(at) == new.code.item(it))
                })
            };
            let size = |uses: &Uses| {
                uses.statements
                    .iter()
                    .map(|it| 1 + it.1.at - it.0.at)
                    .sum::<i32>()
            };
            let is_same_default = old.code.defaults[was] == new.code.defaults[global];
            if is_same_default
                && !before.is_tangled
                && !now.is_tangled
                && (size(before) != size(now) || !before.statements.iter().all(is_kept))
            {
                let values = before.values.union(&now.values).copied();
                loose.values.insert(global, values.chain([0, 1]).collect());
                loose.statements[0].extend(before.statements.iter().copied());
                loose.statements[1].extend(now.statements.iter().copied());
            }
        }
        loose
    }
}

fn uses(version: &Version, reads: &Reads) -> Vec<Uses> {
    let code = &version.code;
    let is_whole = |global: usize| matches!(code.defaults[global], Value::Bool(_) | Value::Int(_));
    let mut uses: Vec<_> = (0..code.globals.len())
        .map(|global| Uses {
            is_tangled: !is_whole(global) || version.game_variables.contains(&global),
            ..Uses::default()
        })
        .collect();
    let mut setting: Option<(usize, Pointer)> = None;
    for (at, item) in code
        .pointers()
        .filter(|it| Some(it.0.container) != code.declarations())
    {
        if *item == Item::Command(Command::BeginLogic)
            && let Some((global, last)) = statement_at(version, reads, at)
        {
            uses[global].statements.push((at, last));
            setting = Some((global, last));
        }
        let global = match code.link(at) {
            &Link::Global(global) => global,
            Link::Value(Value::Reference(name, _))
                if let Some(global) = code.globals.get_index_of(name) =>
            {
                global
            }
            _ => continue,
        };
        if setting.is_some_and(|(own, last)| own == global && at <= last) {
            continue;
        }
        let ahead = |by| {
            code.item(Pointer {
                at: at.at + by,
                ..at
            })
        };
        match (item, ahead(1), ahead(2)) {
            (
                Item::Variable(_),
                Some(&Item::Int(limit)),
                Some(Item::Native(
                    Native::Equal
                    | Native::NotEqual
                    | Native::Less
                    | Native::LessOrEqual
                    | Native::Greater
                    | Native::GreaterOrEqual,
                )),
            ) => uses[global].values.extend([
                limit.saturating_sub(1),
                limit,
                limit.saturating_add(1),
            ]),
            (Item::Variable(_), Some(Item::Native(Native::Not | Native::And | Native::Or)), _)
            | (
                Item::Variable(_),
                Some(Item::Variable(_) | Item::ReadCount(_)),
                Some(Item::Native(Native::And | Native::Or)),
            ) => {}
            (Item::Variable(_), Some(Item::Command(Command::Print)), _)
                if version.is_prose(Pointer {
                    at: at.at + 1,
                    ..at
                }) => {}
            (Item::Variable(_), Some(Item::Command(Command::EndLogic)), Some(next))
                if tests_truth(next) => {}
            _ => uses[global].is_tangled = true,
        }
    }
    uses
}

fn tests_truth(item: &Item) -> bool {
    match item {
        Item::Choice { flags, .. } => flags.has_condition,
        Item::Divert { is_conditional, .. } => *is_conditional,
        Item::Container(branch) => matches!(
            branch.content.first().map(|it| &it.item),
            Some(Item::Divert {
                is_conditional: true,
                ..
            })
        ),
        _ => false,
    }
}

/// A statement that only gives a global a whole number or a flag: an assignment, or the call of a
/// function that does nothing but change its `ref` parameter.
fn statement_at(version: &Version, reads: &Reads, first: Pointer) -> Option<(usize, Pointer)> {
    let code = &version.code;
    let is_plain = |at, own: Option<usize>| {
        !matches!(code.item(at), Some(Item::Float(_)))
            && is_total(version, at, |it| Some(it) == own)
    };
    if let Some(stretch) = stretch_at(version, first).filter(|it| it.sets.is_some()) {
        let is_simple = stretch.items.iter().all(|&at| is_plain(at, stretch.sets));
        return Some((stretch.sets.filter(|_| is_simple)?, stretch.last));
    }
    let at = |by: i32| Pointer {
        at: first.at + by,
        ..first
    };
    let Link::Value(Value::Reference(name, _)) = code.link(at(1)) else {
        return None;
    };
    let call =
        (2..).find(|&by| !matches!(code.item(at(by)), Some(Item::Int(_) | Item::Bool(_))))?;
    let (
        Item::Divert {
            kind: DivertKind::Function,
            ..
        },
        Item::Command(Command::Pop),
    ) = (code.item(at(call))?, code.item(at(call + 1))?)
    else {
        return None;
    };
    let function = version.target(at(call))?;
    let is_parameter = |name: &str| {
        code.content(function)
            .iter()
            .take(call as usize - 1)
            .any(|it| matches!(&it.item, Item::Assign { name: own, .. } if own == name))
    };
    let only_counts = version
        .items(function)
        .all(|(at, item)| match (item, code.link(at)) {
            (_, Link::Temp(name)) => !matches!(item, Item::Divert { .. }) && is_parameter(name),
            (Item::Divert { .. } | Item::Container(_) | Item::Choice { .. }, _) => false,
            (Item::Text(text), _) => text == "\n",
            _ => is_plain(at, None),
        });
    let is_counted = reads.visits.contains_key(&function) || reads.ages.contains_key(&function);
    (only_counts && !is_counted && code.parameters(function) == call as usize - 1)
        .then_some((code.globals.get_index_of(name)?, at(call + 1)))
}
