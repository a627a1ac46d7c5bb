//! Cuts a reply to the size that an agent can read, and says how to get the rest.

use std::marker::PhantomData;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const DEFAULT_MAX_CHARS: usize = 25_000;
const LEAST_MAX_CHARS: usize = 4_000;
/// Enough for one item of `more`.
const CHARS_FOR_A_CUT: usize = 150;
const CHARS_OF_FEW_VARIABLES: usize = 300;
const CHOICES_IN_A_SHORT_PATH: usize = 6;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Paging {
    /// Fill just this list of the reply, with whole items. Take it from `more` in an earlier reply.
    only: Option<String>,
    /// With `only`: how many items to skip.
    #[serde(default)]
    offset: usize,
    /// The size that the reply stays under. The default is 25000.
    #[schemars(range(min = LEAST_MAX_CHARS))]
    max_chars: Option<usize>,
}

/// A reply with arrays or maps that may be long.
pub trait Pageable: Serialize {
    /// Their keys, the most important first.
    const LISTS: &[&str];
    /// Those that lose their start when they are cut.
    const ENDS_MATTER_MOST: &[&str] = &[];
}

/// A `T` whose lists may be cut.
#[derive(Serialize, JsonSchema)]
#[schemars(bound = "T: JsonSchema")]
#[serde(bound = "")]
pub struct Page<T> {
    #[serde(flatten)]
    #[schemars(with = "T")]
    reply: Map<String, Value>,
    /// The lists that were cut. Absent when the reply is whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    more: Vec<Cut>,
    #[serde(skip)]
    shape: PhantomData<T>,
}

#[derive(Serialize, JsonSchema)]
struct Cut {
    list: &'static str,
    shown: usize,
    total: usize,
    /// Repeat the call with these arguments added, to get what is missing.
    next: Next,
}

#[derive(Serialize, JsonSchema)]
struct Next {
    only: &'static str,
    offset: usize,
}

impl Paging {
    /// Called before the work, so that a slip doesn't cost a search.
    pub fn validate<T: Pageable>(&self) -> Result<()> {
        match &self.only {
            Some(only) => ensure!(
                T::LISTS.contains(&only.as_str()),
                "`only` can't be `{only}`; the lists are {}",
                T::LISTS.join(", ")
            ),
            None => ensure!(
                self.offset == 0,
                "`offset` needs `only`, to name one of {}",
                T::LISTS.join(", ")
            ),
        }
        ensure!(
            self.max_chars.is_none_or(|most| most >= LEAST_MAX_CHARS),
            "`maxChars` must be at least {LEAST_MAX_CHARS}"
        );
        Ok(())
    }

    pub fn cut<T: Pageable>(&self, whole: &T) -> Result<Page<T>> {
        let max_chars = self.max_chars.unwrap_or(DEFAULT_MAX_CHARS);
        let mut reply: Map<String, Value> =
            serde_json::from_value(json!(whole)).context("a reply must be an object")?;
        let mut more = Vec::new();
        if self.only.is_some() || chars(&reply) >= max_chars {
            let mut lists = List::take_all::<T>(&mut reply);
            let room = max_chars.saturating_sub(chars(&reply) + lists.len() * CHARS_FOR_A_CUT);
            match &self.only {
                Some(only) => {
                    lists.retain(|list| list.name == only);
                    for list in &mut lists {
                        list.show_from(self.offset, room);
                    }
                }
                None => share(&mut lists, room),
            }
            more.extend(lists.iter().filter_map(List::cut));
            lists.into_iter().for_each(|list| list.put_back(&mut reply));
        }
        Ok(Page {
            reply,
            more,
            shape: PhantomData,
        })
    }
}

/// The first list gets half of the room, then each a little, then each in turn what is left.
fn share(lists: &mut [List], mut room: usize) {
    let (half, little) = (room / 2, room / 2 / lists.len().max(1));
    for list in lists.iter_mut() {
        list.abridge(half);
    }
    if let Some(first) = lists.first_mut() {
        room -= first.show_more(half);
    }
    for allowance in [little, usize::MAX] {
        for list in lists.iter_mut() {
            room -= list.show_more(allowance.min(room));
        }
    }
}

struct List {
    name: &'static str,
    /// The items of a map have keys.
    items: Vec<(Option<String>, Value)>,
    shown: Range<usize>,
    grows_backward: bool,
    first_abridged: Option<usize>,
}

impl List {
    /// Leaves each list empty in `reply`.
    fn take_all<T: Pageable>(reply: &mut Map<String, Value>) -> Vec<Self> {
        let take = |&name: &&'static str| {
            let items: Vec<_> = match reply.get_mut(name)? {
                Value::Array(items) => items.drain(..).map(|item| (None, item)).collect(),
                Value::Object(map) => (std::mem::take(map).into_iter())
                    .map(|(key, item)| (Some(key), item))
                    .collect(),
                _ => return None,
            };
            let grows_backward = T::ENDS_MATTER_MOST.contains(&name);
            let start = if grows_backward { items.len() } else { 0 };
            Some(Self {
                name,
                items,
                shown: start..start,
                grows_backward,
                first_abridged: None,
            })
        };
        T::LISTS.iter().filter_map(take).collect()
    }

    /// Shows one item even if it doesn't fit, since there is no other way to get it.
    fn show_from(&mut self, offset: usize, room: usize) {
        let start = offset.min(self.items.len());
        self.shown = start..(start + 1).min(self.items.len());
        self.grows_backward = false;
        self.show_more(room.saturating_sub(self.items.get(start).map_or(0, item_chars)));
    }

    /// Returns how much of the allowance was used.
    fn show_more(&mut self, allowance: usize) -> usize {
        let mut used = 0;
        loop {
            let next = match self.grows_backward {
                true => self.shown.start.checked_sub(1),
                false => Some(self.shown.end),
            };
            match next.and_then(|next| self.items.get(next)).map(item_chars) {
                Some(size) if size <= allowance - used => used += size,
                _ => return used,
            }
            match self.grows_backward {
                true => self.shown.start -= 1,
                false => self.shown.end += 1,
            }
        }
    }

    /// Makes items smaller, so that more of them show. `inputs` stay whole or go, since a part of
    /// them would replay to some other place.
    fn abridge(&mut self, most_chars: usize) {
        for (index, (key, item)) in self.items.iter_mut().enumerate() {
            let (None, Value::Object(item)) = (key, item) else {
                continue;
            };
            let before = chars(item);
            if let Some(path) = item.get_mut("path")
                && let Ok(mut choices) = Vec::deserialize(&*path)
            {
                shorten_path(&mut choices);
                *path = json!(choices);
            }
            if let Some(variables) = item.get_mut("variables")
                && chars(variables) > CHARS_OF_FEW_VARIABLES
            {
                *variables = json!({});
            }
            let is_finding = item.contains_key("rule");
            for optional in ["lines", "inputs"] {
                if is_finding && chars(item) >= most_chars {
                    item.shift_remove(optional);
                }
            }
            if chars(item) != before {
                self.first_abridged.get_or_insert(index);
            }
        }
    }

    fn cut(&self) -> Option<Cut> {
        let first_missing = match self.grows_backward {
            true => (self.shown.start > 0).then_some(0),
            false => (self.shown.end < self.items.len()).then_some(self.shown.end),
        };
        let offset = first_missing.into_iter().chain(self.first_abridged).min()?;
        Some(Cut {
            list: self.name,
            shown: self.shown.len(),
            total: self.items.len(),
            next: Next {
                only: self.name,
                offset,
            },
        })
    }

    fn put_back(mut self, reply: &mut Map<String, Value>) {
        let shown = self.items.drain(self.shown);
        match &mut reply[self.name] {
            Value::Object(map) => map.extend(shown.filter_map(|(key, item)| Some((key?, item)))),
            array => *array = shown.map(|(_, item)| item).collect(),
        }
    }
}

pub fn fits(reply: &impl Serialize) -> bool {
    chars(reply) < DEFAULT_MAX_CHARS
}

/// Keeps the last choices, which tell the most about where a path leads.
pub fn shorten_path(path: &mut Vec<String>) {
    let earlier = path.len().saturating_sub(CHOICES_IN_A_SHORT_PATH);
    if earlier > 1 {
        path.splice(..earlier, [format!("… {earlier} earlier choices")]);
    }
}

fn item_chars((key, item): &(Option<String>, Value)) -> usize {
    key.as_ref().map_or(0, |key| chars(key) + ":".len()) + chars(item) + ",".len()
}

/// As JavaScript counts them, since most clients are written in it.
fn chars(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| json.encode_utf16().count())
}
