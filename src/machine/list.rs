//! Lists: sets of named items, each with a number and the list that declared it (its origin).

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// Items are numbered in the order that they print: by value, then by origin.
pub type ItemId = u32;

/// Every item that a story declares.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    items: Vec<Item>,
    origins: Vec<Origin>,
    by_name: FxHashMap<String, ItemId>,
    order: ItemOrder,
    /// The story can tell the origins of an empty list.
    pub shows_origins: bool,
    /// Some origin has two items of one value.
    has_ties: bool,
}

/// How much of the order in which items were added a story can observe. Keeping no more than
/// that lets equal lists be one state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ItemOrder {
    #[default]
    Unseen,
    /// The least or greatest item is asked for, and the first added wins a tie.
    AmongTies,
    /// Ties also arise between whole origins, which are listed in the order that they appear.
    AmongOrigins,
}

#[derive(Clone, Debug)]
struct Item {
    name: String,
    value: i32,
    origin: u32,
}

#[derive(Clone, Debug)]
struct Origin {
    name: String,
    /// As declared.
    items: Vec<ItemId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct List {
    pub items: SmallVec<[ItemId; 4]>,
    /// Where an empty list's items came from. Empty while it has items.
    pub remembered: SmallVec<[u32; 2]>,
    /// It has `remembered` for `LIST_ALL`, but passes none on to a list that is stored over it.
    pub is_nameless: bool,
    /// Which object an empty list is, once it has been stored.
    pub identity: Option<Identity>,
}

/// The official runtime changes an empty list in place, so all who hold that object see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The variable that it was first stored in, with temps numbered after the slots.
    pub home: u32,
    /// Tells it from older objects of that home which are still held.
    pub generation: u32,
}

impl Catalog {
    pub fn new<'a>(
        lists: impl IntoIterator<Item = (&'a str, &'a [(String, i32)])>,
        order: ItemOrder,
    ) -> Self {
        let mut catalog = Self {
            order,
            ..Self::default()
        };
        let mut declared = Vec::new();
        for (origin, (name, items)) in (0..).zip(lists) {
            catalog.origins.push(Origin {
                name: name.to_owned(),
                items: Vec::new(),
            });
            declared.extend(items.iter().map(|(name, value)| Item {
                name: name.clone(),
                value: *value,
                origin,
            }));
        }
        let mut sorted: Vec<usize> = (0..declared.len()).collect();
        sorted.sort_by_cached_key(|&index| {
            let item = &declared[index];
            let origin = &catalog.origins[item.origin as usize].name;
            (item.value, origin.to_lowercase(), item.origin)
        });
        let mut ids = vec![0; declared.len()];
        for (id, &index) in (0..).zip(&sorted) {
            ids[index] = id;
            catalog.items.push(declared[index].clone());
        }
        for (item, id) in declared.iter().zip(ids) {
            catalog.origins[item.origin as usize].items.push(id);
            catalog.by_name.insert(item.name.clone(), id);
            catalog.by_name.insert(catalog.full_name(id), id);
        }
        let key = |item: &Item| (item.value, item.origin);
        catalog.has_ties = (catalog.items.windows(2)).any(|pair| key(&pair[0]) == key(&pair[1]));
        catalog
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    /// Finds `item` or `list.item`.
    pub fn find(&self, name: &str) -> Option<ItemId> {
        self.by_name.get(name).copied()
    }

    pub fn find_origin(&self, name: &str) -> Option<u32> {
        let position = self.origins.iter().position(|origin| origin.name == name);
        position.map(|index| index as u32)
    }

    pub fn name(&self, item: ItemId) -> &str {
        &self.items[item as usize].name
    }

    pub fn full_name(&self, item: ItemId) -> String {
        let origin = &self.origins[self.origin(item) as usize];
        format!("{}.{}", origin.name, self.name(item))
    }

    pub fn full_names(&self) -> Vec<String> {
        (0..self.items.len() as ItemId)
            .map(|item| self.full_name(item))
            .collect()
    }

    pub fn value(&self, item: ItemId) -> i32 {
        self.items[item as usize].value
    }

    pub fn origin(&self, item: ItemId) -> u32 {
        self.items[item as usize].origin
    }

    pub fn items_of(&self, origin: u32) -> &[ItemId] {
        &self.origins[origin as usize].items
    }

    pub fn item_with_value(&self, origin: u32, value: i32) -> Option<ItemId> {
        let items = self.items_of(origin).iter();
        items.copied().find(|&item| self.value(item) == value)
    }

    /// The item that lies `by` further along the same origin.
    pub fn shifted(&self, item: ItemId, by: i32) -> Option<ItemId> {
        self.item_with_value(self.origin(item), self.value(item).wrapping_add(by))
    }

    /// Whether two of the items would be shifted onto one, which the official runtime fails on.
    /// Without `by`, whether any shift would.
    pub fn collide(&self, items: impl Iterator<Item = ItemId>, by: Option<i32>) -> bool {
        if !self.has_ties {
            return false;
        }
        let mut met = FxHashSet::default();
        let mut shifted = items.filter_map(|item| self.shifted(item, by.unwrap_or(0)));
        shifted.any(|item| !met.insert(item))
    }

    pub fn origins(&self, list: &List) -> SmallVec<[u32; 2]> {
        let mut origins = list.remembered.clone();
        for &item in &list.items {
            if !origins.contains(&self.origin(item)) {
                origins.push(self.origin(item));
            }
        }
        origins
    }

    /// Forgets the part of a list's history that the story can't observe.
    pub(super) fn normalise(&self, list: &mut List) {
        if !list.items.is_empty() || !self.shows_origins {
            list.remembered.clear();
        }
        list.is_nameless &= !list.remembered.is_empty();
        let mixed = |items: &[ItemId]| {
            items
                .iter()
                .any(|&i| self.origin(i) != self.origin(items[0]))
        };
        match self.order {
            ItemOrder::Unseen => {
                list.items.sort_unstable();
                list.remembered.sort_unstable();
            }
            ItemOrder::AmongOrigins if mixed(&list.items) => {}
            _ => list.items.sort_by_key(|&item| self.value(item)),
        }
    }

    /// The first of the items with the least value.
    pub fn least(&self, list: &List) -> Option<ItemId> {
        list.items
            .iter()
            .copied()
            .min_by_key(|&item| self.value(item))
    }

    /// The first of the items with the greatest value.
    pub fn greatest(&self, list: &List) -> Option<ItemId> {
        let items = list.items.iter().copied();
        items.rev().max_by_key(|&item| self.value(item))
    }

    /// The least and the greatest value.
    pub fn span(&self, list: &List) -> Option<(i32, i32)> {
        Some((
            self.value(self.least(list)?),
            self.value(self.greatest(list)?),
        ))
    }

    /// Every item of the list's origins.
    pub fn all(&self, list: &List) -> List {
        let origins = self.origins(list);
        List::of(
            origins
                .iter()
                .flat_map(|&origin| self.items_of(origin))
                .copied(),
        )
    }

    /// The items that pass, remembering the origins in case none does.
    pub fn filter(&self, list: &List, keep: impl Fn(ItemId) -> bool) -> List {
        List {
            remembered: self.origins(list),
            is_nameless: list.is_nameless,
            ..List::of(list.items.iter().copied().filter(|&item| keep(item)))
        }
    }

    pub fn print(&self, list: &List) -> String {
        let mut items = list.items.clone();
        items.sort_unstable();
        let names: Vec<&str> = items.iter().map(|&item| self.name(item)).collect();
        names.join(", ")
    }
}

impl List {
    pub fn of(items: impl IntoIterator<Item = ItemId>) -> Self {
        Self {
            items: items.into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn has(&self, item: ItemId) -> bool {
        self.items.contains(&item)
    }

    pub fn has_all(&self, other: &Self) -> bool {
        other.items.iter().all(|&item| self.has(item))
    }

    pub fn with(&self, more: impl IntoIterator<Item = ItemId>) -> Self {
        let mut union = Self {
            identity: None,
            ..self.clone()
        };
        for item in more {
            if !union.has(item) {
                union.items.push(item);
            }
        }
        union
    }
}
