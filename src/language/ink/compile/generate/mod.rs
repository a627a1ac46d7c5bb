//! Making the story from a script, and checking each use of a name on the way.
//!
//! The shape of the output is inklecate's, item for item, because saved games and other tools refer
//! to content by its path. inklecate keeps a container only if it has a name or a named child, so
//! no others are made here.

mod branches;
mod calls;
mod content;
mod diverts;
mod expressions;
mod globals;
mod outside;
mod suggest;
mod weave;

use std::mem;

use rustc_hash::FxHashSet;

pub use self::outside::Outside;
use super::layout::{ContainerId, Destination, Layout, Position, ROOT};
use super::report::Report;
use super::symbols::{ScopeId, Symbols, TOP};
use crate::language::ink::json::MAX_CONTAINER_DEPTH;
use crate::language::ink::json::tree::{Command, DivertKind, Item, Node, Role, Story};
use crate::language::ink::syntax::ast::{Heading, PartKind};
use crate::source::{Place, Severity};

/// Gives no story if there is an error, here or earlier.
pub fn generate(symbols: &Symbols, report: &mut Report) -> Option<Story> {
    let mut generator = Generator::new(symbols, report);
    generator.top();
    for (id, scope) in symbols.scopes.iter().enumerate() {
        if let (Some(heading), Some(parent)) = (scope.heading, scope.parent) {
            generator.flow(id, heading, parent);
        }
    }
    generator.globals();
    generator.finish()
}

struct Generator<'a, 'r> {
    symbols: &'a Symbols<'a>,
    report: &'a mut Report<'r>,
    layout: Layout,
    /// Where the next item goes.
    out: ContainerId,
    /// The line that the next item or diagnostic comes from.
    place: Option<Place>,
    /// What text is, at this point.
    role: Role,
    scope: ScopeId,
    /// The variables declared so far. A divert sees no others, though an expression does.
    declared: FxHashSet<(&'a str, ScopeId)>,
    weave_nesting: usize,
}

impl<'a, 'r> Generator<'a, 'r> {
    fn new(symbols: &'a Symbols<'a>, report: &'a mut Report<'r>) -> Self {
        Self {
            symbols,
            report,
            // A target's number is also that of its container.
            layout: Layout::new(symbols.targets.len()),
            out: ROOT,
            place: None,
            role: Role::Prose,
            scope: TOP,
            declared: FxHashSet::default(),
            weave_nesting: 0,
        }
    }

    fn top(&mut self) {
        self.layout.container(ROOT).counts_visits = true;
        self.top_weave(self.symbols.scopes[TOP].content);
        (self.out, self.place) = (ROOT, None);
        self.command(Command::Done);
    }

    fn flow(&mut self, id: ScopeId, heading: &Heading, parent: ScopeId) {
        let scopes = &self.symbols.scopes;
        let (scope, outer) = (&scopes[id], scopes[parent].target);
        (self.scope, self.out, self.place) = (id, scope.target, Some(heading.place));
        self.layout
            .attach(self.out, outer, heading.name.clone(), self.place);
        self.layout.container(self.out).counts_visits = true;
        for parameter in heading.parameters.iter().rev() {
            self.declare_temporary(&parameter.name);
        }
        let first_stitch = scopes.get(id + 1).filter(|next| next.parent == Some(id));
        if (scope.content.iter()).any(|part| !matches!(part.kind, PartKind::Spot)) {
            let stitch_below = first_stitch.and_then(|stitch| stitch.heading);
            self.flow_weave(scope.content, heading, stitch_below);
            return;
        }
        self.parts(scope.content);
        if let Some(stitch) = first_stitch.filter(|stitch| stitch.parameters.is_empty()) {
            self.jump_to(Destination::Container(stitch.target));
        }
    }

    fn finish(self) -> Option<Story> {
        if let Some(container) = self.layout.too_deep() {
            let message = format!(
                "The story nests more than {MAX_CONTAINER_DEPTH} deep here, as each gather with no \
                 choice before it lies inside the last. Start a new stitch, or drop some dashes."
            );
            self.report.error(container.place, message);
        }
        (!self.report.has_errors()).then(|| Story {
            lists: globals::list_definitions(self.symbols),
            start: None,
            root: self.layout.finish(),
        })
    }

    fn emit(&mut self, item: Item) -> Position {
        self.emit_as(Role::Logic, item)
    }

    fn emit_as(&mut self, role: Role, item: Item) -> Position {
        let place = self.place;
        self.layout.push(self.out, Node { item, place, role })
    }

    /// Emits an item whose path is still empty, and has it lead to a container.
    fn emit_linked(&mut self, item: Item, container: ContainerId) {
        let position = self.emit(item);
        self.layout
            .link(position, Destination::Container(container));
    }

    fn command(&mut self, command: Command) -> Position {
        self.emit(Item::Command(command))
    }

    fn line_end(&mut self) {
        self.emit(Item::Text("\n".to_owned()));
    }

    fn declare_temporary(&mut self, name: &str) {
        self.emit(Item::Assign {
            name: name.to_owned(),
            is_global: false,
            is_declaration: true,
        });
    }

    /// A divert that is still to be linked.
    fn jump(&mut self, is_conditional: bool) -> Position {
        self.emit(Item::Divert {
            kind: DivertKind::Plain,
            target: String::new(),
            is_variable: false,
            is_conditional,
        })
    }

    fn jump_to(&mut self, destination: Destination) {
        let jump = self.jump(false);
        self.layout.link(jump, destination);
    }

    /// Emits an item that does nothing, for jumps to land on.
    fn land(&mut self, jumps: impl IntoIterator<Item = Position>) {
        let landing = Destination::Item(self.command(Command::Nop));
        for jump in jumps {
            self.layout.link(jump, landing);
        }
    }

    fn in_logic(&mut self, body: impl FnOnce(&mut Self)) {
        self.command(Command::BeginLogic);
        body(self);
        self.command(Command::EndLogic);
    }

    fn in_container<T>(&mut self, container: ContainerId, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.out, container);
        let result = body(self);
        self.out = outer;
        result
    }

    fn on_line<T>(&mut self, place: Place, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.place.replace(place);
        let result = body(self);
        self.place = outer;
        result
    }

    fn in_role(&mut self, role: Role, body: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.role, role);
        body(self);
        self.role = outer;
    }

    /// A new container that the flow runs into.
    fn nested(&mut self, name: Option<&str>) -> ContainerId {
        let container = self.layout.create();
        self.layout
            .nest(container, self.out, name.map(str::to_owned), self.place);
        container
    }

    /// A new container that only a divert enters.
    fn attached(&mut self, name: impl Into<String>) -> ContainerId {
        let container = self.layout.create();
        self.layout
            .attach(container, self.out, name.into(), self.place);
        container
    }

    fn count_entries(&mut self, container: ContainerId) {
        let container = self.layout.container(container);
        (container.counts_visits, container.counts_start_only) = (true, true);
    }

    fn error(&mut self, message: impl Into<String>) {
        self.report.error(self.place, message);
    }

    fn warn(&mut self, message: impl Into<String>) {
        self.report.add(Severity::Warning, self.place, message);
    }
}
