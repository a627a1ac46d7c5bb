//! A story's tree with its names looked up, and how a saved path is followed in it.

use anyhow::{Context, Result, bail};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::list::{Definitions, Entry, List};
use super::value::{Name, Value};
use crate::language::ink::json::tree::{Command, Item, Node, Story};
use crate::language::ink::lower::index::{DECLARATIONS, Id, Index, Position, ROOT};
use crate::machine::play::Literal;
use crate::source::{Place, closest_name, did_you_mean};

pub struct Code<'s> {
    pub index: Index<'s>,
    /// Of each container, as a save spells it.
    pub paths: Vec<Name>,
    /// One for each item of each container.
    pub links: Vec<Vec<Link>>,
    pub globals: IndexSet<Name, FxBuildHasher>,
    pub defaults: Vec<Value>,
    pub lists: Definitions,
    by_path: FxHashMap<Name, Id>,
    /// A list of one item, by its name and by its full name.
    items: FxHashMap<String, Value>,
}

/// What an item refers to.
#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    None,
    /// A child, a counted container or the body of a choice.
    Container(Id),
    Divert(Pointer),
    Global(usize),
    Temp(Name),
    Value(Value),
}

/// An item of a container, or with -1 the container itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pointer {
    pub container: Id,
    pub at: i32,
}

/// How far a path could be followed.
pub struct Found {
    /// `None` if it leads to an item that is no container.
    pub container: Option<Id>,
    pub is_exact: bool,
}

impl Pointer {
    pub fn new(container: Id, at: usize) -> Self {
        let at = at as i32;
        Self { container, at }
    }
}

impl<'s> Code<'s> {
    pub fn new(story: &'s Story) -> Result<Self> {
        let index = Index::new(&story.root);
        let paths = (0..index.entries.len()).map(|id| Name::from(index.path(id)));
        let paths: Vec<Name> = paths.collect();
        let lists = story.lists.iter().map(|list| {
            let origin = Name::from(&*list.name);
            let entries = list.items.iter().map(|(name, number)| Entry {
                origin: origin.clone(),
                name: Name::from(&**name),
                number: *number,
            });
            (origin.clone(), entries.collect())
        });
        let lists = Definitions(lists.collect());
        let items = lists.entries().flat_map(|entry| {
            let value = Value::list(List::of([entry.clone()]));
            [entry.name.to_string(), entry.full_name()].map(|name| (name, value.clone()))
        });
        let globals = index.items().filter_map(|(_, item)| match item {
            Item::Assign {
                name,
                is_global: true,
                is_declaration: true,
            } => Some(Name::from(&**name)),
            _ => None,
        });
        let mut code = Self {
            globals: globals.collect(),
            by_path: paths.iter().cloned().zip(0..).collect(),
            items: items.collect(),
            links: Vec::new(),
            defaults: Vec::new(),
            index,
            paths,
            lists,
        };
        let links = (0..code.paths.len()).map(|id| {
            let positions = 0..code.content(id).len();
            positions.map(|at| code.link_at(id, at)).collect()
        });
        code.links = links.collect();
        code.defaults = code.declared_values()?;
        Ok(code)
    }

    fn link_at(&self, id: Id, at: usize) -> Link {
        let container = |path| self.index.find_container(id, path);
        let variable = |name: &str| match (self.globals.get_index_of(name), self.items.get(name)) {
            (Some(global), _) => Link::Global(global),
            (None, Some(item)) => Link::Value(item.clone()),
            (None, None) => Link::Temp(name.into()),
        };
        let value = match &self.content(id)[at].item {
            Item::Container(_) => {
                let child = self.index.child_at(Position { container: id, at });
                return child.map_or(Link::None, Link::Container);
            }
            Item::Choice { target: path, .. } | Item::ReadCount(path) => {
                return container(path).map_or(Link::None, Link::Container);
            }
            Item::Divert {
                target: name,
                is_variable: true,
                ..
            }
            | Item::Variable(name) => return variable(name),
            Item::Divert { target, .. } => {
                let to = self.index.find_position(id, target);
                return to.map_or(Link::None, |to| {
                    Link::Divert(Pointer::new(to.container, to.at))
                });
            }
            Item::Assign {
                name,
                is_global,
                is_declaration,
            } => {
                let global = self.globals.get_index_of(&**name);
                let global = global.filter(|_| *is_global || !is_declaration);
                return global.map_or_else(|| Link::Temp(Name::from(&**name)), Link::Global);
            }
            Item::Command(_) | Item::Native(_) | Item::Glue => return Link::None,
            Item::Text(text) => Value::Text(Name::from(&**text)),
            Item::LegacyTag(text) => Value::Tag(Name::from(&**text)),
            Item::Int(number) => Value::Int(*number),
            Item::Float(number) => Value::float(*number),
            Item::Bool(flag) => Value::Bool(*flag),
            Item::Void => Value::Void,
            Item::VariablePointer { name, context } => {
                Value::Reference(Name::from(&**name), *context)
            }
            Item::DivertTarget(path) => Value::Target(
                container(path).map_or_else(|| Name::from(&**path), |to| self.paths[to].clone()),
            ),
            Item::List { items, origins } => {
                let items = items.iter().map(|(name, number)| (&**name, *number));
                Value::list(List::named(items, origins.iter().map(|it| &**it)))
            }
        };
        Link::Value(value)
    }

    /// A declaration is one constant, or a negated one, and then its name.
    fn declared_values(&self) -> Result<Vec<Value>> {
        let mut values = vec![Value::Int(0); self.globals.len()];
        let Some(id) = self.declarations() else {
            return Ok(values);
        };
        let mut stack = Vec::new();
        let mut text: Option<String> = None;
        for (node, link) in self.content(id).iter().zip(&self.links[id]) {
            match (&node.item, link, &mut text) {
                (Item::Command(Command::BeginString), ..) => text = Some(String::new()),
                (Item::Command(Command::EndString), ..) => {
                    stack.push(Value::Text(text.take().unwrap_or_default().into()));
                }
                (Item::Text(part), _, Some(text)) => text.push_str(part),
                (Item::Assign { .. }, &Link::Global(global), _) => {
                    values[global] = stack.pop().context("a declaration has no value")?;
                }
                (Item::Native(native), ..) => {
                    let heap = &mut Default::default();
                    super::operators::operate(*native, &mut stack, &self.lists, heap)
                        .map_err(anyhow::Error::msg)?;
                }
                (_, &Link::Global(global), _) => stack.push(values[global].clone()),
                (_, Link::Value(value), _) => stack.push(value.clone()),
                (Item::Command(Command::BeginLogic | Command::EndLogic | Command::End), ..) => {}
                _ => bail!("its variables can't be set up: a declaration isn't a constant"),
            }
        }
        Ok(values)
    }

    pub fn declarations(&self) -> Option<Id> {
        self.index.child_named(ROOT, DECLARATIONS)
    }

    pub fn parameters(&self, section: Id) -> usize {
        let content = self.content(section).iter();
        content
            .take_while(|node| matches!(node.item, Item::Assign { .. }))
            .count()
    }

    pub fn content(&self, id: Id) -> &'s [Node] {
        &self.index.container(id).content
    }

    pub fn node(&self, pointer: Pointer) -> Option<&'s Node> {
        self.content(pointer.container).get(pointer.at as usize)
    }

    pub fn item(&self, pointer: Pointer) -> Option<&'s Item> {
        self.node(pointer).map(|node| &node.item)
    }

    pub fn link(&self, pointer: Pointer) -> &Link {
        let links = &self.links[pointer.container];
        links.get(pointer.at as usize).unwrap_or(&Link::None)
    }

    /// Every item of the story.
    pub fn pointers(&self) -> impl Iterator<Item = (Pointer, &'s Item)> + '_ {
        (0..self.paths.len()).flat_map(|id| {
            let content = self.content(id).iter().enumerate();
            content.map(move |(at, node)| (Pointer::new(id, at), &node.item))
        })
    }

    /// The container that a pointer stands at, if it stands at one.
    pub fn entered_at(&self, pointer: Pointer) -> Option<Id> {
        match (self.item(pointer), self.link(pointer)) {
            (Some(Item::Container(_)), &Link::Container(child)) => Some(child),
            _ if pointer.at < 0 || self.content(pointer.container).is_empty() => {
                Some(pointer.container)
            }
            _ => None,
        }
    }

    /// The innermost container that a thread is in after running this.
    pub fn holder(&self, pointer: Pointer) -> Id {
        self.entered_at(pointer).unwrap_or(pointer.container)
    }

    /// The containers that a jump from inside `left` enters, each with whether at its start.
    pub fn entered(&self, left: Option<Id>, to: Pointer) -> impl Iterator<Item = (Id, bool)> + '_ {
        let index = &self.index;
        let entry = &index.entries[to.container];
        let (first, mut at_start) = match self.node(to) {
            Some(_) => (Some(to.container), to.at == 0),
            None if to.at < 0 || self.entered_at(to).is_none() => (None, false),
            None => (entry.parent, entry.at == Some(0)),
        };
        let was_in = move |id| left.is_some_and(|left| index.lineage(left).any(|it| it == id));
        let outward = first.into_iter().flat_map(|id| index.lineage(id));
        let entered =
            outward.take_while(move |&id| index.container(id).counts_start_only || !was_in(id));
        entered.map(move |id| {
            let further = at_start && index.entries[id].at == Some(0);
            (id, std::mem::replace(&mut at_start, further))
        })
    }

    /// The item after this one, which may be in a container further out.
    pub fn after(&self, mut pointer: Pointer) -> Option<Pointer> {
        loop {
            pointer.at = pointer.at.saturating_add(1);
            if (pointer.at.max(0) as usize) < self.content(pointer.container).len() {
                return Some(pointer);
            }
            let entry = &self.index.entries[pointer.container];
            pointer = Pointer::new(entry.parent?, entry.at?);
        }
    }

    /// The line of an item, or else of what is nearest before it.
    pub fn place(&self, pointer: Pointer) -> Option<Place> {
        let before =
            (self.content(pointer.container).iter()).take((pointer.at + 1).max(0) as usize);
        let own = before.rev().find_map(|node| node.place);
        own.or_else(|| self.place_of(pointer.container))
    }

    pub fn place_of(&self, id: Id) -> Option<Place> {
        self.index.lineage(id).find_map(|id| {
            let first = || self.content(id).iter().find_map(|node| node.place);
            self.index.container(id).place.or_else(first)
        })
    }

    pub fn path_of(&self, pointer: Pointer) -> String {
        match (self.entered_at(pointer), &*self.paths[pointer.container]) {
            (Some(id), _) => self.paths[id].to_string(),
            (None, "") => pointer.at.to_string(),
            (None, path) => format!("{path}.{}", pointer.at),
        }
    }

    /// The container with just this path.
    pub fn container_at(&self, path: &str) -> Option<Id> {
        self.by_path.get(path).copied()
    }

    /// Where a part of the path is missing, the container before it stands in.
    pub fn find(&self, path: &str) -> Found {
        let found = |container, is_exact| Found {
            container,
            is_exact,
        };
        if let Some(id) = self.container_at(path) {
            return found(Some(id), true);
        }
        let (mut container, mut parts) = (ROOT, path.split('.').peekable());
        while let Some(part) = parts.next() {
            let at = part.parse::<usize>().ok();
            let child = match at {
                Some(at) => self.index.child_at(Position { container, at }),
                None => self.index.child_named(container, part),
            };
            let is_item = at.is_some_and(|at| at < self.content(container).len());
            match child {
                Some(child) => container = child,
                None if is_item && parts.peek().is_none() => return found(None, true),
                None => return found(Some(container), false),
            }
        }
        found(Some(container), true)
    }

    /// Where the path of an item leads, and whether exactly. It is `None` if not even its knot is
    /// there, and has no pointer if something else has taken its container's place.
    pub fn locate(&self, path: &str) -> Option<(Option<Pointer>, bool)> {
        if path.is_empty() {
            return Some((None, true));
        }
        let (parents, last) = path.rsplit_once('.').unwrap_or(("", path));
        let (path, at) = last.parse().map_or((path, -1), |at| (parents, at));
        let found = self.find(path);
        let pointer = found.container.map(|container| Pointer { container, at });
        (found.container != Some(ROOT) || path.is_empty()).then_some((pointer, found.is_exact))
    }

    pub fn list_item(&self, name: &str) -> Option<&Value> {
        self.items.get(name)
    }

    pub fn value_of(&self, literal: &Literal) -> Result<Value> {
        Ok(match literal {
            Literal::Nothing => Value::Void,
            Literal::Bool(flag) => Value::Bool(*flag),
            Literal::Int(number) => Value::Int(*number),
            Literal::Float(number) => Value::float(*number),
            Literal::Text(text) => Value::Text(Name::from(&**text)),
            Literal::Divert(path) => Value::Target(Name::from(&**path)),
            Literal::List(names) => {
                let entries = names.iter().map(|name| match self.items.get(name) {
                    Some(Value::List(list)) => Ok(list.entries[0].clone()),
                    _ => {
                        let hint = closest_name(name, self.lists.entries().map(|it| &*it.name));
                        bail!("no LIST has an item `{name}`{}", did_you_mean(hint))
                    }
                });
                Value::list(List::of(entries.collect::<Result<Vec<_>>>()?))
            }
        })
    }
}
