//! The container tree with parents, so that paths can be followed.

use rustc_hash::FxHashMap;

use crate::language::ink::json::tree::{Container, Item};

pub type Id = usize;

pub const ROOT: Id = 0;
pub const DECLARATIONS: &str = "global decl";

/// An index into a container's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub container: Id,
    pub at: usize,
}

pub struct Entry<'s> {
    pub container: &'s Container,
    pub parent: Option<Id>,
    /// Its index in the parent's content, unless it is only named there.
    pub at: Option<usize>,
    /// The knot that holds it, or that it is.
    pub knot: Option<Id>,
    /// The innermost knot or stitch that holds it, or that it is.
    pub section: Option<Id>,
    /// The children that flow enters only by a divert.
    pub named: Vec<Id>,
    /// It is code from outside the story, which may ask about any visits.
    pub is_graft: bool,
}

pub struct Index<'s> {
    pub entries: Vec<Entry<'s>>,
    by_position: FxHashMap<Position, Id>,
    by_name: FxHashMap<(Id, &'s str), Id>,
}

impl<'s> Index<'s> {
    pub fn new(root: &'s Container) -> Self {
        let mut index = Self {
            entries: Vec::new(),
            by_position: FxHashMap::default(),
            by_name: FxHashMap::default(),
        };
        index.add(root, None, None);
        let mut id = ROOT;
        while let Some(entry) = index.entries.get(id) {
            let container = entry.container;
            for (at, node) in container.content.iter().enumerate() {
                if let Item::Container(child) = &node.item {
                    index.add(child, Some(id), Some(at));
                }
            }
            for child in &container.named {
                index.add(child, Some(id), None);
            }
            id += 1;
        }
        index
    }

    fn add(&mut self, container: &'s Container, parent: Option<Id>, at: Option<usize>) {
        let id = self.entries.len();
        let (mut knot, mut section) = (None, None);
        if let Some(parent) = parent {
            (knot, section) = (self.entries[parent].knot, self.entries[parent].section);
            let name = container.name.as_deref();
            self.by_name.extend(name.map(|name| ((parent, name), id)));
            match at {
                Some(at) => {
                    _ = self.by_position.insert(
                        Position {
                            container: parent,
                            at,
                        },
                        id,
                    )
                }
                None => self.entries[parent].named.push(id),
            }
            if at.is_none() && parent == ROOT && name != Some(DECLARATIONS) {
                (knot, section) = (Some(id), Some(id));
            } else if at.is_none() && knot == Some(parent) {
                section = Some(id);
            }
        }
        self.entries.push(Entry {
            container,
            parent,
            at,
            knot,
            section,
            named: Vec::new(),
            is_graft: false,
        });
    }

    /// Adds code that nothing leads to, and that shares the temps of `scope`.
    pub fn graft(&mut self, container: &'s Container, scope: Id) -> Id {
        self.entries.push(Entry {
            container,
            parent: Some(ROOT),
            at: None,
            knot: self.entries[scope].knot,
            section: None,
            named: Vec::new(),
            is_graft: true,
        });
        self.entries.len() - 1
    }

    pub fn container(&self, id: Id) -> &'s Container {
        self.entries[id].container
    }

    pub fn item(&self, position: Position) -> Option<&'s Item> {
        let content = &self.container(position.container).content;
        content.get(position.at).map(|node| &node.item)
    }

    pub fn child_at(&self, position: Position) -> Option<Id> {
        self.by_position.get(&position).copied()
    }

    pub fn child_named(&self, parent: Id, name: &str) -> Option<Id> {
        self.by_name.get(&(parent, name)).copied()
    }

    /// Every item, with the container that holds it.
    pub fn items(&self) -> impl Iterator<Item = (Id, &'s Item)> + '_ {
        let entries = self.entries.iter().enumerate();
        entries.flat_map(|(id, entry)| {
            entry
                .container
                .content
                .iter()
                .map(move |node| (id, &node.item))
        })
    }

    /// A container, then each that holds it.
    pub fn lineage(&self, id: Id) -> impl Iterator<Item = Id> + '_ {
        std::iter::successors(Some(id), |&id| self.entries[id].parent)
    }

    /// Where a divert leads, from an item of the container `from`.
    pub fn find_position(&self, from: Id, path: &str) -> Option<Position> {
        let (parents, last) = path.rsplit_once('.').unwrap_or(("", path));
        match last.parse() {
            Ok(at) => Some(Position {
                container: self.find_container(from, parents)?,
                at,
            }),
            Err(_) => Some(Position::start(self.find_container(from, path)?)),
        }
    }

    pub fn find_container(&self, from: Id, path: &str) -> Option<Id> {
        // The first `^` of a relative path goes from the item to its own container.
        let (start, path) = path
            .strip_prefix(".^")
            .map_or((ROOT, path), |rest| (from, rest));
        let mut parts = path.split('.').filter(|part| !part.is_empty());
        parts.try_fold(start, |container, part| match part.parse() {
            Ok(at) => self.child_at(Position { container, at }),
            Err(_) if part == "^" => self.entries[container].parent,
            Err(_) => self.child_named(container, part),
        })
    }

    /// The path that the official runtime prints.
    pub fn path(&self, id: Id) -> String {
        let part = |entry: &Entry| {
            entry
                .container
                .name
                .clone()
                .or_else(|| entry.at.map(|at| at.to_string()))
        };
        let mut parts: Vec<String> = self
            .lineage(id)
            .filter_map(|id| part(&self.entries[id]))
            .collect();
        parts.reverse();
        parts.join(".")
    }

    /// The path that a writer would type.
    pub fn readable_path(&self, id: Id) -> String {
        let section = self.entries[id].section.map(|section| self.path(section));
        let label = self
            .container(id)
            .name
            .clone()
            .filter(|name| self.entries[id].section != Some(id) && !name.contains('-'));
        section
            .into_iter()
            .chain(label)
            .collect::<Vec<_>>()
            .join(".")
    }
}

impl Position {
    pub fn start(container: Id) -> Self {
        Self { container, at: 0 }
    }

    pub fn after(self, items: usize) -> Self {
        Self {
            at: self.at + items,
            ..self
        }
    }
}
