//! Reading the JSON that inklecate writes.

use std::fmt;

use serde::Deserialize;
use serde_json::{Map, Number, Value};

use super::tree::{
    ChoiceFlags, Command, Container, DivertKind, Item, ListDefinition, Native, Node, Role, Story,
};
use super::{CURRENT_VERSION, MAX_CONTAINER_DEPTH, OLDEST_VERSION, with_stack};

/// A named container costs two levels of JSON, and the story and its leaves a few more.
const MAX_JSON_DEPTH: usize = 2 * MAX_CONTAINER_DEPTH + 4;

/// More than serde_json uses for one level, even unoptimised.
const STACK_BYTES_PER_LEVEL: usize = 8 << 10;

/// Why a text isn't a story. It displays as the end of a sentence that names the file.
#[derive(Debug)]
pub enum JsonError {
    Syntax(serde_json::Error),
    NotAStory,
    Version(i64),
    TooDeep,
    /// Holds the start of the offending JSON.
    Unexpected(String),
}

type Result<T> = std::result::Result<T, JsonError>;
type Object = Map<String, Value>;

pub fn read(text: &str) -> Result<Story> {
    let text = text.trim_start_matches('\u{FEFF}');
    let depth = json_depth(text);
    if depth > MAX_JSON_DEPTH {
        return Err(JsonError::TooDeep);
    }
    let needed = (depth + 32) * STACK_BYTES_PER_LEVEL;
    stacker::maybe_grow(needed, needed, || {
        story(&parse(text).map_err(JsonError::Syntax)?)
    })
}

fn json_depth(text: &str) -> usize {
    let (mut depth, mut deepest, mut in_string) = (0usize, 0, false);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => _ = bytes.next(),
            b'[' | b'{' if !in_string => {
                depth += 1;
                deepest = deepest.max(depth);
            }
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    deepest
}

fn parse(text: &str) -> serde_json::Result<Value> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let value = Value::deserialize(&mut parser)?;
    parser.end()?;
    Ok(value)
}

fn story(json: &Value) -> Result<Story> {
    let version = json["inkVersion"].as_i64().ok_or(JsonError::NotAStory)?;
    if !(OLDEST_VERSION..=CURRENT_VERSION).contains(&version) {
        return Err(JsonError::Version(version));
    }
    let root = json.get("root").ok_or(JsonError::NotAStory)?;
    Ok(Story {
        root: container(root, 1, false)?,
        lists: json.get("listDefs").map_or(Ok(Vec::new()), lists)?,
        start: None,
    })
}

fn lists(json: &Value) -> Result<Vec<ListDefinition>> {
    let list = |(name, items): (&String, &Value)| {
        Ok(ListDefinition {
            name: name.clone(),
            items: list_items(items)?,
        })
    };
    object(json)?.iter().map(list).collect()
}

fn list_items(json: &Value) -> Result<Vec<(String, i32)>> {
    let item = |(name, value): (&String, &Value)| Ok((name.clone(), integer(value)?));
    object(json)?.iter().map(item).collect()
}

fn container(json: &Value, depth: usize, starts_in_logic: bool) -> Result<Container> {
    if depth > MAX_CONTAINER_DEPTH {
        return Err(JsonError::TooDeep);
    }
    let parts = json.as_array().and_then(|array| array.split_last());
    let (last, content) = parts.ok_or_else(|| unexpected(json))?;
    let mut made = Container::default();
    let mut logic_depth = usize::from(starts_in_logic);
    for json in content {
        let item = item(json, depth, logic_depth > 0)?;
        let mut role = Role::Logic;
        match &item {
            Item::Command(Command::BeginLogic) => logic_depth += 1,
            Item::Command(Command::EndLogic) => logic_depth = logic_depth.saturating_sub(1),
            _ if logic_depth > 0 => {}
            Item::Text(text) if text.trim().is_empty() => {}
            Item::Text(_) | Item::LegacyTag(_) | Item::Command(Command::BeginTag) => {
                role = Role::Prose;
            }
            _ => {}
        }
        let place = None;
        made.content.push(Node { item, place, role });
    }
    if !last.is_null() {
        attributes(&mut made, object(last)?, depth, starts_in_logic)?;
    }
    Ok(made)
}

/// The object that ends a container holds its flags, its name and its named children.
fn attributes(of: &mut Container, json: &Object, depth: usize, in_logic: bool) -> Result<()> {
    for (key, value) in json {
        match key.as_str() {
            "#n" => of.name = Some(string(value)?),
            "#f" => {
                let flags = integer(value)?;
                of.counts_visits = flags & 1 != 0;
                of.counts_turns = flags & 2 != 0;
                of.counts_start_only = flags & 4 != 0;
            }
            _ => {
                let mut child = with_stack(|| container(value, depth + 1, in_logic))?;
                child.name = Some(key.clone());
                of.named.push(child);
            }
        }
    }
    Ok(())
}

fn item(json: &Value, depth: usize, in_logic: bool) -> Result<Item> {
    let item = match json {
        Value::Array(_) => {
            let child = with_stack(|| container(json, depth + 1, in_logic))?;
            Some(Item::Container(Box::new(child)))
        }
        Value::Bool(value) => Some(Item::Bool(*value)),
        Value::Number(value) => number(value),
        Value::String(value) => word(value),
        Value::Object(fields) => instruction(fields)?,
        Value::Null => None,
    };
    item.ok_or_else(|| unexpected(json))
}

fn number(json: &Number) -> Option<Item> {
    if json.is_f64() {
        Some(Item::Float(json.as_f64()? as f32))
    } else {
        Some(Item::Int(json.as_i64()?.try_into().ok()?))
    }
}

fn word(word: &str) -> Option<Item> {
    if let Some(text) = word.strip_prefix('^') {
        return Some(Item::Text(text.to_owned()));
    }
    match word {
        "\n" => Some(Item::Text(word.to_owned())),
        "<>" => Some(Item::Glue),
        "void" => Some(Item::Void),
        _ => (Command::from_spelling(word).map(Item::Command))
            .or_else(|| Native::from_spelling(word).map(Item::Native)),
    }
}

fn instruction(fields: &Object) -> Result<Option<Item>> {
    let integer_or = |key, default| fields.get(key).map_or(Ok(default), integer);
    for (key, value) in fields {
        let divert = |kind| -> Result<Item> {
            Ok(Item::Divert {
                kind,
                target: string(value)?,
                is_variable: fields.contains_key("var"),
                is_conditional: fields.contains_key("c"),
            })
        };
        return Ok(Some(match key.as_str() {
            "->" => divert(DivertKind::Plain)?,
            "f()" => divert(DivertKind::Function)?,
            "->t->" => divert(DivertKind::Tunnel)?,
            "x()" => divert(DivertKind::External {
                arguments: integer_or("exArgs", 0)?.max(0) as u32,
            })?,
            "^->" => Item::DivertTarget(string(value)?),
            "^var" => Item::VariablePointer {
                name: string(value)?,
                context: integer_or("ci", -1)?,
            },
            "*" => Item::Choice {
                target: string(value)?,
                flags: choice_flags(integer_or("flg", 16)?),
            },
            "VAR?" => Item::Variable(string(value)?),
            "CNT?" => Item::ReadCount(string(value)?),
            "VAR=" | "temp=" => Item::Assign {
                name: string(value)?,
                is_global: key == "VAR=",
                is_declaration: !fields.contains_key("re"),
            },
            "#" => Item::LegacyTag(string(value)?),
            "list" => Item::List {
                items: list_items(value)?,
                origins: fields.get("origins").map_or(Ok(Vec::new()), strings)?,
            },
            _ => continue,
        }));
    }
    Ok(None)
}

fn choice_flags(bits: i32) -> ChoiceFlags {
    ChoiceFlags {
        has_condition: bits & 1 != 0,
        has_start_content: bits & 2 != 0,
        has_choice_only_content: bits & 4 != 0,
        is_fallback: bits & 8 != 0,
        is_once_only: bits & 16 != 0,
    }
}

fn object(json: &Value) -> Result<&Object> {
    json.as_object().ok_or_else(|| unexpected(json))
}

fn integer(json: &Value) -> Result<i32> {
    let narrow = json.as_i64().and_then(|wide| wide.try_into().ok());
    narrow.ok_or_else(|| unexpected(json))
}

fn string(json: &Value) -> Result<String> {
    Ok(json.as_str().ok_or_else(|| unexpected(json))?.to_owned())
}

fn strings(json: &Value) -> Result<Vec<String>> {
    let array = json.as_array().ok_or_else(|| unexpected(json))?;
    array.iter().map(string).collect()
}

fn unexpected(json: &Value) -> JsonError {
    JsonError::Unexpected(match json {
        Value::Array(_) => "[…]".to_owned(),
        Value::Object(fields) => match fields.keys().next() {
            Some(key) => format!("{{\"{key:.40}\": …}}"),
            None => "{}".to_owned(),
        },
        _ => format!("{:.40}", json.to_string()),
    })
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(error) if error.is_eof() => {
                write!(f, "it is cut short. Export the story again")
            }
            Self::Syntax(error) => write!(f, "it is not valid JSON ({error})"),
            Self::NotAStory => write!(
                f,
                "it is JSON, but not a compiled ink story, which has an `inkVersion` and a `root`"
            ),
            Self::Version(version) if *version > CURRENT_VERSION => write!(
                f,
                "it comes from a newer ink (format {version}), and inkcheck reads formats \
                 {OLDEST_VERSION} to {CURRENT_VERSION}. Check the .ink source instead"
            ),
            Self::Version(version) => write!(
                f,
                "its format ({version}) is too old: inkcheck reads formats {OLDEST_VERSION} to \
                 {CURRENT_VERSION}. Export the story again, or check the .ink source"
            ),
            Self::TooDeep => write!(f, "it is nested more than {MAX_CONTAINER_DEPTH} deep"),
            Self::Unexpected(json) => {
                write!(f, "it holds `{json}` where a compiled ink story can't")
            }
        }
    }
}

impl std::error::Error for JsonError {}
