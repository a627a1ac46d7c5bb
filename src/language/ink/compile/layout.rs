//! The container tree while it is being built. Anything can be added to any container at any time,
//! and paths are spelled out at the end, when all that they lead to has its position.

use std::mem;

use smallvec::SmallVec;

use crate::language::ink::json::MAX_CONTAINER_DEPTH;
use crate::language::ink::json::tree::{Container, Item, Node, Role};
use crate::source::Place;

pub type ContainerId = usize;

pub const ROOT: ContainerId = 0;

/// An item in a container's content.
#[derive(Clone, Copy)]
pub struct Position {
    container: ContainerId,
    index: usize,
}

#[derive(Clone, Copy)]
pub enum Destination {
    Container(ContainerId),
    Item(Position),
}

#[derive(Default)]
struct Draft {
    container: Container,
    parent: ContainerId,
    /// Its position in the parent's content, unless only a divert enters it.
    index: Option<usize>,
    /// The last component of its path.
    component: String,
    /// The number of components in its path.
    depth: usize,
}

pub struct Layout {
    drafts: Vec<Draft>,
    /// Each container comes after its parent.
    placed: Vec<ContainerId>,
    links: Vec<(Position, Destination)>,
    first_too_deep: Option<ContainerId>,
}

impl Layout {
    /// The first containers, the root among them, can be linked to before they are placed.
    pub fn new(reserved: usize) -> Self {
        Self {
            drafts: (0..reserved).map(|_| Draft::default()).collect(),
            placed: Vec::new(),
            links: Vec::new(),
            first_too_deep: None,
        }
    }

    pub fn create(&mut self) -> ContainerId {
        self.drafts.push(Draft::default());
        self.drafts.len() - 1
    }

    pub fn container(&mut self, id: ContainerId) -> &mut Container {
        &mut self.drafts[id].container
    }

    pub fn push(&mut self, container: ContainerId, node: Node) -> Position {
        let content = &mut self.container(container).content;
        content.push(node);
        let index = content.len() - 1;
        Position { container, index }
    }

    /// Puts a container at the end of its parent's content, where the flow runs into it.
    pub fn nest(
        &mut self,
        id: ContainerId,
        parent: ContainerId,
        name: Option<String>,
        place: Option<Place>,
    ) {
        let (item, role) = (Item::Void, Role::Logic);
        let index = self.push(parent, Node { item, place, role }).index;
        self.drafts[id].index = Some(index);
        self.drafts[id].component = name.clone().unwrap_or_else(|| index.to_string());
        self.place(id, parent, name, place);
    }

    /// Puts a container where only a divert enters it.
    pub fn attach(
        &mut self,
        id: ContainerId,
        parent: ContainerId,
        name: String,
        place: Option<Place>,
    ) {
        self.drafts[id].component.clone_from(&name);
        self.place(id, parent, Some(name), place);
    }

    fn place(
        &mut self,
        id: ContainerId,
        parent: ContainerId,
        name: Option<String>,
        place: Option<Place>,
    ) {
        let depth = self.drafts[parent].depth + 1;
        let draft = &mut self.drafts[id];
        (draft.parent, draft.depth) = (parent, depth);
        (draft.container.name, draft.container.place) = (name, place);
        self.placed.push(id);
        if depth >= MAX_CONTAINER_DEPTH {
            self.first_too_deep.get_or_insert(id);
        }
    }

    /// Has the item at `from` lead to `to`.
    pub fn link(&mut self, from: Position, to: Destination) {
        self.links.push((from, to));
    }

    /// The first container that lies deeper than a story may go.
    pub fn too_deep(&self) -> Option<&Container> {
        Some(&self.drafts[self.first_too_deep?].container)
    }

    pub fn finish(mut self) -> Container {
        for (from, to) in mem::take(&mut self.links) {
            self.spell_path(from, to);
        }
        for id in mem::take(&mut self.placed).into_iter().rev() {
            let child = self.take(id);
            let Draft { parent, index, .. } = self.drafts[id];
            let parent = self.container(parent);
            match index {
                Some(index) => parent.content[index].item = Item::Container(Box::new(child)),
                None => parent.named.push(child),
            }
        }
        self.take(ROOT)
    }

    fn take(&mut self, id: ContainerId) -> Container {
        let mut container = mem::take(self.container(id));
        // Its children arrived last first.
        container.named.reverse();
        container
    }

    fn spell_path(&mut self, from: Position, to: Destination) {
        let item = &self.drafts[from.container].container.content[from.index].item;
        // A value travels, so its path can't depend on where it was made.
        let is_value = matches!(item, Item::DivertTarget(_));
        let path = self.path(if is_value { ROOT } else { from.container }, to);
        match &mut self.container(from.container).content[from.index].item {
            Item::Divert { target, .. }
            | Item::Choice { target, .. }
            | Item::DivertTarget(target)
            | Item::ReadCount(target) => *target = path,
            _ => {}
        }
    }

    /// The path from an item in `from`: relative if that is shorter, as inklecate has it.
    fn path(&self, from: ContainerId, to: Destination) -> String {
        let (container, index) = match to {
            Destination::Container(container) => (container, None),
            Destination::Item(item) => (item.container, Some(item.index.to_string())),
        };
        let (here, there) = (self.ancestry(from), self.ancestry(container));
        let shared = here.iter().zip(&there).take_while(|(a, b)| a == b).count();
        let names = there.iter().map(|&id| self.drafts[id].component.as_str());
        let components: SmallVec<[&str; 16]> = names.chain(index.as_deref()).collect();
        let ups = here.len() - shared + 1;
        let skipped = components[..shared].iter();
        let saved: usize = skipped.map(|name| name.encode_utf16().count() + 1).sum();
        if 2 * ups + 1 >= saved {
            return components.join(".");
        }
        let mut path = ".^".repeat(ups);
        path.extend(components[shared..].iter().flat_map(|name| [".", name]));
        path
    }

    /// From just below the root down to the container itself.
    fn ancestry(&self, mut id: ContainerId) -> SmallVec<[ContainerId; 16]> {
        let mut ancestry = SmallVec::new();
        while id != ROOT {
            ancestry.push(id);
            id = self.drafts[id].parent;
        }
        ancestry.reverse();
        ancestry
    }
}
