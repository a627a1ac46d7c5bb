//! Names that ink refuses because something of another kind already has them.

use rustc_hash::FxHashSet;

use super::builtins;
use super::report::Report;
use super::symbols::{ScopeId, Symbols, TOP, TargetId, declared_variable};
use crate::language::ink::syntax::ast::{Heading, Part, PartKind};
use crate::language::ink::syntax::names::is_reserved;
use crate::language::ink::syntax::walk::each_part;
use crate::source::Place;

/// A name has to give way to the kinds above its own, so the later of two gets the error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Knot,
    List,
    ListItem,
    Global,
    Stitch,
    Label,
    Parameter,
    Temporary,
}

struct Declared<'a> {
    name: &'a str,
    kind: Kind,
    scope: ScopeId,
    place: Place,
}

/// What has the name already, and where.
type Holder = (&'static str, Option<Place>);

pub fn check(symbols: &Symbols, report: &mut Report) {
    for (id, scope) in symbols.scopes.iter().enumerate() {
        let mut check = |name, kind, place| {
            let scope = id;
            check_name(
                &Declared {
                    name,
                    kind,
                    scope,
                    place,
                },
                symbols,
                report,
            );
        };
        if let Some(heading) = scope.heading {
            let kind = if heading.is_knot {
                Kind::Knot
            } else {
                Kind::Stitch
            };
            check(&heading.name, kind, heading.place);
            for parameter in &heading.parameters {
                check(&parameter.name, Kind::Parameter, heading.place);
            }
        }
        each_part(scope.content, |part| names_in(part, &mut check));
        if let Some(heading) = scope.heading {
            check_repeated_parameters(heading, report);
        }
    }
}

fn names_in<'a>(part: &'a Part, check: &mut impl FnMut(&'a str, Kind, Place)) {
    match &part.kind {
        PartKind::List(list) => {
            check(&list.name, Kind::List, part.place);
            for item in &list.items {
                check(&item.name, Kind::ListItem, item.place);
            }
        }
        PartKind::Variable { name, .. } | PartKind::Constant { name, .. } => {
            check(name, Kind::Global, part.place);
        }
        _ => {
            if let Some(label) = part.label() {
                check(label, Kind::Label, part.place);
            } else if let Some((name, _)) = declared_variable(part, TOP) {
                check(name, Kind::Temporary, part.place);
            }
        }
    }
}

fn check_name(declared: &Declared, symbols: &Symbols, report: &mut Report) {
    let name = declared.name;
    let problem = if is_reserved(name) {
        "is one of ink's own words".to_owned()
    } else if builtins::is_taken(name) {
        "is one of ink's own functions".to_owned()
    } else if let Some((noun, place)) = holder(declared, symbols) {
        let at = place.map(|place| format!(" at {}", report.describe(place)));
        format!("is also the name of the {noun}{}", at.unwrap_or_default())
    } else {
        return;
    };
    let message = format!("`{name}` {problem}. Choose another name.");
    report.error(declared.place, message);
}

fn holder(declared: &Declared, symbols: &Symbols) -> Option<Holder> {
    if declared.kind == Kind::Knot {
        return None;
    }
    let knot = symbols.scopes[TOP].flows.get(declared.name).copied();
    let knot = knot.filter(|&knot| {
        symbols
            .heading_of(knot)
            .is_some_and(|heading| heading.is_knot)
    });
    (knot.map(|knot| symbols.describe(knot)))
        .or_else(|| list_or_item(declared, symbols))
        .or_else(|| variable(declared, symbols))
        .or_else(|| Some(symbols.describe(other_target(declared, symbols)?)))
}

fn list_or_item(declared: &Declared, symbols: &Symbols) -> Option<Holder> {
    let name = declared.name;
    if declared.kind != Kind::List && symbols.lists.contains_key(name) {
        let declaration = symbols.scopes[TOP].variables.get(name);
        return Some(("list", declaration.map(|part| part.place)));
    }
    // Two lists may have an item of the same name.
    let lists = symbols.lists_by_item.get(name)?;
    let item = symbols.lists[lists[0]][name];
    (declared.kind != Kind::ListItem).then_some(("list item", Some(item.place)))
}

fn variable(declared: &Declared, symbols: &Symbols) -> Option<Holder> {
    let scope = &symbols.scopes[declared.scope];
    if declared.kind == Kind::Temporary && scope.parameters.contains_key(declared.name) {
        return Some(("parameter", scope.heading.map(|heading| heading.place)));
    }
    let global = symbols.scopes[TOP].variables.get(declared.name)?;
    let clashes = declared.kind > Kind::Global && matches!(global.kind, PartKind::Variable { .. });
    clashes.then_some(("variable", Some(global.place)))
}

fn other_target(declared: &Declared, symbols: &Symbols) -> Option<TargetId> {
    let (name, own) = (declared.name, &symbols.scopes[declared.scope]);
    match declared.kind {
        Kind::Temporary => symbols.find_target(name, declared.scope),
        Kind::Parameter if own.heading?.name == name => None,
        Kind::Parameter => symbols.find_target(name, declared.scope),
        // Labels in sibling stitches may share a name, so only the scopes around this one count.
        Kind::Label => symbols.outwards(declared.scope).find_map(|scope| {
            let is_outer = scope.target != own.target;
            let label = scope.labels.get(name).filter(|_| is_outer);
            label
                .or_else(|| scope.flows.get(name).filter(|_| is_outer))
                .copied()
        }),
        _ => None,
    }
}

fn check_repeated_parameters(heading: &Heading, report: &mut Report) {
    let mut seen = FxHashSet::default();
    for name in heading.parameters.iter().map(|parameter| &parameter.name) {
        if !seen.insert(name) {
            let message = format!("Two parameters here are called `{name}`. Rename one of them.");
            report.error(heading.place, message);
        }
    }
}
