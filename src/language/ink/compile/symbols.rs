//! What a script declares, and what a name means in each scope.

use std::collections::hash_map::Entry;
use std::iter::successors;

use rustc_hash::FxHashMap;

use super::report::Report;
use crate::language::ink::syntax::ast::{
    Expr, Flow, Heading, List, ListItem, Logic, Parameter, Part, PartKind, Script,
};
use crate::language::ink::syntax::walk::each_part;
use crate::source::Place;

/// An index into [`Symbols::scopes`].
pub type ScopeId = usize;

/// An index into [`Symbols::targets`].
pub type TargetId = usize;

/// The scope of the story's top, which also holds the global variables.
pub const TOP: ScopeId = 0;

type Names<'a, T> = FxHashMap<&'a str, T>;

#[derive(Default)]
pub struct Symbols<'a> {
    /// The top, then each knot followed by its stitches.
    pub scopes: Vec<Scope<'a>>,
    pub targets: Vec<Target<'a>>,
    /// Each `VAR` and `LIST`, in order, with the scope that it is written in.
    pub globals: Vec<(&'a Part, ScopeId)>,
    pub constants: Names<'a, (&'a Expr, Place)>,
    pub lists: Names<'a, Names<'a, &'a ListItem>>,
    /// The lists that have an item of each name.
    pub lists_by_item: Names<'a, Vec<&'a str>>,
    /// The number of parameters of each.
    pub externals: Names<'a, (usize, Place)>,
}

/// The top of the story, a knot or a stitch. A stitch doesn't see its knot's variables.
#[derive(Default)]
pub struct Scope<'a> {
    pub heading: Option<&'a Heading>,
    pub content: &'a [Part],
    pub parent: Option<ScopeId>,
    pub target: TargetId,
    pub flows: Names<'a, TargetId>,
    pub labels: Names<'a, TargetId>,
    /// In a knot, the first label of each name in its stitches.
    pub labels_below: Names<'a, TargetId>,
    pub parameters: Names<'a, &'a Parameter>,
    /// The part that declares each.
    pub variables: Names<'a, &'a Part>,
}

/// Something that can be diverted to and counted.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Scope(ScopeId),
    Label(&'a Part),
}

impl<'a> Symbols<'a> {
    /// Reports what is declared twice.
    pub fn collect(script: &'a Script, report: &mut Report) -> Self {
        let mut symbols = Self::default();
        symbols.add_scope(None, &script.content, None, report);
        for flow in &script.flows {
            symbols.add_flow(flow, TOP, report);
        }
        symbols
    }

    fn add_flow(&mut self, flow: &'a Flow, parent: ScopeId, report: &mut Report) {
        let heading = &flow.heading;
        let scope = self.add_scope(Some(heading), &flow.content, Some(parent), report);
        let target = self.scopes[scope].target;
        let first = *self.scopes[parent]
            .flows
            .entry(&heading.name)
            .or_insert(target);
        if first != target {
            let (noun, place) = self.describe(first);
            declared_twice(noun, &heading.name, place, heading.place, report);
        }
        for stitch in &flow.stitches {
            self.add_flow(stitch, scope, report);
        }
    }

    fn add_scope(
        &mut self,
        heading: Option<&'a Heading>,
        content: &'a [Part],
        parent: Option<ScopeId>,
        report: &mut Report,
    ) -> ScopeId {
        let scope = self.scopes.len();
        let parameters = heading.into_iter().flat_map(|heading| &heading.parameters);
        self.scopes.push(Scope {
            heading,
            content,
            parent,
            target: self.targets.len(),
            parameters: parameters.map(|each| (each.name.as_str(), each)).collect(),
            ..Scope::default()
        });
        self.targets.push(Target::Scope(scope));
        each_part(content, |part| self.declare(part, scope, report));
        scope
    }

    fn declare(&mut self, part: &'a Part, scope: ScopeId, report: &mut Report) {
        if let Some(label) = part.label() {
            self.add_label(label, part, scope, report);
        }
        if let Some((name, owner)) = declared_variable(part, scope) {
            self.add_variable(name, part, owner, report);
        }
        match &part.kind {
            PartKind::Variable { .. } => self.globals.push((part, scope)),
            PartKind::List(list) => {
                self.globals.push((part, scope));
                self.add_list(list, part.place, report);
            }
            PartKind::Constant { name, value } => {
                self.add_constant(name, value, part.place, report)
            }
            PartKind::External { name, parameters } => {
                if let Some((_, first)) = self.externals.insert(name, (*parameters, part.place)) {
                    declared_twice("EXTERNAL", name, Some(first), part.place, report);
                }
            }
            _ => {}
        }
    }

    fn add_label(&mut self, name: &'a str, part: &'a Part, scope: ScopeId, report: &mut Report) {
        let target = self.targets.len();
        self.targets.push(Target::Label(part));
        let first = *self.scopes[scope].labels.entry(name).or_insert(target);
        if first != target {
            declared_twice("label", name, self.describe(first).1, part.place, report);
        }
        if let Some(knot) = self.scopes[scope].parent.filter(|&parent| parent != TOP) {
            self.scopes[knot].labels_below.entry(name).or_insert(target);
        }
    }

    fn add_variable(&mut self, name: &'a str, part: &'a Part, owner: ScopeId, report: &mut Report) {
        match self.scopes[owner].variables.entry(name) {
            Entry::Vacant(free) => _ = free.insert(part),
            Entry::Occupied(first) if matches!(part.kind, PartKind::Logic(_)) => {
                let first = report.describe(first.get().place);
                let message = format!(
                    "The variable `{name}` is already declared, at {first}. \
                     To give it a new value, leave out `temp`."
                );
                report.error(part.place, message);
            }
            Entry::Occupied(first) => {
                declared_twice(
                    "variable",
                    name,
                    Some(first.get().place),
                    part.place,
                    report,
                );
            }
        }
    }

    fn add_list(&mut self, list: &'a List, place: Place, report: &mut Report) {
        if self.lists.contains_key(list.name.as_str()) {
            return;
        }
        let items = self.lists.entry(&list.name).or_default();
        for item in &list.items {
            if items.insert(&item.name, item).is_none() {
                self.lists_by_item
                    .entry(&item.name)
                    .or_default()
                    .push(&list.name);
            } else {
                let (list, item) = (&list.name, &item.name);
                let message =
                    format!("The list `{list}` has `{item}` twice. Remove or rename one.");
                report.error(place, message);
            }
        }
    }

    fn add_constant(&mut self, name: &'a str, value: &'a Expr, place: Place, report: &mut Report) {
        if matches!(value, Expr::DivertTarget(_)) {
            let message = format!(
                "The official compiler crashes on a constant that holds a divert target. \
                 Declare `{name}` with `VAR`."
            );
            report.error(place, message);
        }
        if let Some((earlier, at)) = self.constants.insert(name, (value, place))
            && !same_literal(earlier, value)
        {
            let at = report.describe(at);
            let message = format!(
                "The constant `{name}` has another value at {at}. Make them agree, or remove one."
            );
            report.error(place, message);
        }
    }

    /// What a path such as `knot.stitch.label` leads to, seen from a scope.
    pub fn find_target(&self, path: &str, from: ScopeId) -> Option<TargetId> {
        let mut names = path.split('.');
        let first = names.next()?;
        let start = self.outwards(from).find_map(|scope| {
            let itself = scope.heading.filter(|heading| heading.name == first);
            (scope.labels.get(first).copied())
                .or(itself.map(|_| scope.target))
                .or_else(|| scope.inner_target(first))
        })?;
        names.try_fold(start, |outer, name| {
            self.scope_of(outer)?.inner_target(name)
        })
    }

    /// A scope, then those around it.
    pub fn outwards(&self, from: ScopeId) -> impl Iterator<Item = &Scope<'a>> {
        successors(Some(&self.scopes[from]), |scope| {
            Some(&self.scopes[scope.parent?])
        })
    }

    pub fn scope_of(&self, target: TargetId) -> Option<&Scope<'a>> {
        match self.targets[target] {
            Target::Scope(scope) => Some(&self.scopes[scope]),
            Target::Label(_) => None,
        }
    }

    pub fn heading_of(&self, target: TargetId) -> Option<&'a Heading> {
        self.scope_of(target)?.heading
    }

    /// What kind of thing a target is, and where.
    pub fn describe(&self, target: TargetId) -> (&'static str, Option<Place>) {
        match (self.targets[target], self.heading_of(target)) {
            (Target::Label(part), _) => ("label", Some(part.place)),
            (_, Some(heading)) => (heading.noun(), Some(heading.place)),
            (_, None) => ("story", None),
        }
    }

    /// The scope that holds a variable. A `temp` at the top of the story is seen everywhere.
    pub fn variable_owner(&self, name: &str, from: ScopeId) -> Option<ScopeId> {
        [from, TOP].into_iter().find(|&owner| {
            let scope = &self.scopes[owner];
            scope.parameters.contains_key(name) || scope.variables.contains_key(name)
        })
    }

    /// What `item` or `list.item` names, with the name of its list.
    pub fn find_list_item(&self, name: &str) -> Option<(&'a str, &'a ListItem)> {
        let bare = || Some((*self.lists_by_item.get(name)?.first()?, name));
        let (list, item) = name.split_once('.').or_else(bare)?;
        let (list, items) = self.lists.get_key_value(list)?;
        Some((list, items.get(item)?))
    }

    /// Whether a name is that of a constant or a list item.
    pub fn is_fixed_value(&self, name: &str) -> bool {
        self.constants.contains_key(name) || self.find_list_item(name).is_some()
    }

    /// Every name that has a value in a scope.
    pub fn value_names(&self, from: ScopeId) -> impl Iterator<Item = &'a str> {
        let (own, top) = (&self.scopes[from], &self.scopes[TOP]);
        let variables = own.variables.keys().chain(top.variables.keys());
        let fixed = self.constants.keys().chain(self.lists_by_item.keys());
        variables.chain(own.parameters.keys()).chain(fixed).copied()
    }
}

impl<'a> Scope<'a> {
    pub fn inner_target(&self, name: &str) -> Option<TargetId> {
        let tables = [&self.flows, &self.labels, &self.labels_below];
        tables.iter().find_map(|table| table.get(name).copied())
    }

    pub fn inner_names(&self) -> impl Iterator<Item = &'a str> {
        let labels = self.labels.keys().chain(self.labels_below.keys());
        self.flows.keys().chain(labels).copied()
    }
}

/// The variable that a part declares, and the scope that it then belongs to.
pub fn declared_variable(part: &Part, written_in: ScopeId) -> Option<(&str, ScopeId)> {
    match &part.kind {
        PartKind::Variable { name, .. } | PartKind::List(List { name, .. }) => Some((name, TOP)),
        PartKind::Logic(logic) => match &**logic {
            Logic::Temporary { name, .. } => Some((name, written_in)),
            _ => None,
        },
        _ => None,
    }
}

fn same_literal(one: &Expr, other: &Expr) -> bool {
    match (one, other) {
        (Expr::Int(one), Expr::Int(other)) => one == other,
        (Expr::Float(one), Expr::Float(other)) => one == other,
        (Expr::Bool(one), Expr::Bool(other)) => one == other,
        _ => one.plain_text().is_some() && one.plain_text() == other.plain_text(),
    }
}

fn declared_twice(noun: &str, name: &str, first: Option<Place>, again: Place, report: &mut Report) {
    let message = match first.filter(|&first| first != again) {
        Some(first) => format!(
            "The {noun} `{name}` is already declared, at {}. Rename or remove one of them.",
            report.describe(first)
        ),
        None => format!(
            "The {noun} `{name}` is declared twice by this line. If its file is included twice, \
             remove one INCLUDE: every file sees what any other includes."
        ),
    };
    report.error(again, message);
}
