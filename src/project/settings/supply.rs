//! The values that the game may give a variable or return from a function.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use toml::Value;

use crate::machine::play::Literal;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub enum Supply {
    Any,
    /// Never empty.
    OneOf(Vec<Literal>),
    Ints(i32, i32),
    Floats(f32, f32),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Single(pub Literal);

impl TryFrom<Value> for Single {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        literal(&value).map(Self)
    }
}

impl JsonSchema for Single {
    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["boolean", "number", "string", "object"] })
    }
}

const FORMS: &str =
    "write \"any\", values such as [1, 2, 3], or a range such as { min = 0, max = 9 }";

impl TryFrom<Value> for Supply {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(word) if word.eq_ignore_ascii_case("any") => Ok(Self::Any),
            Value::Array(values) if values.is_empty() => {
                Err(format!("no value is listed; {FORMS}"))
            }
            Value::Array(values) => {
                let values = values.iter().map(literal);
                Ok(Self::OneOf(values.collect::<Result<_, _>>()?))
            }
            Value::Table(ends) => match (ends.get("min"), ends.get("max"), ends.len()) {
                (Some(min), Some(max), 2) => range(literal(min)?, literal(max)?),
                _ => Err(format!("a range has just `min` and `max`; {FORMS}")),
            },
            other => Err(format!(
                "for this one value write [{other}]; or else {FORMS}"
            )),
        }
    }
}

fn range(min: Literal, max: Literal) -> Result<Supply, String> {
    let number = |end: &Literal| match *end {
        Literal::Int(number) => Ok(f64::from(number)),
        Literal::Float(number) => Ok(f64::from(number)),
        _ => Err("`min` and `max` must be numbers, without quotes".to_owned()),
    };
    let (low, high) = (number(&min)?, number(&max)?);
    match (min, max) {
        _ if low > high => Err("`min` is greater than `max`".into()),
        (Literal::Int(low), Literal::Int(high)) => Ok(Supply::Ints(low, high)),
        _ => Ok(Supply::Floats(low as f32, high as f32)),
    }
}

fn literal(value: &Value) -> Result<Literal, String> {
    let only = |key| {
        value
            .get(key)
            .filter(|_| value.as_table().is_some_and(|table| table.len() == 1))
    };
    let names = |items: &Value| -> Option<Vec<String>> {
        let items = items.as_array()?.iter();
        items.map(|item| Some(item.as_str()?.to_owned())).collect()
    };
    match *value {
        Value::Boolean(flag) => Ok(Literal::Bool(flag)),
        Value::Integer(number) => i32::try_from(number)
            .map(Literal::Int)
            .map_err(|_| format!("{number} doesn't fit the 32 bits of a story's numbers")),
        Value::Float(number) if (number as f32).is_finite() => Ok(Literal::Float(number as f32)),
        Value::String(ref text) => Ok(Literal::Text(text.clone())),
        _ => (only("list").and_then(names).map(Literal::List))
            .or_else(|| Some(Literal::Divert(only("divert")?.as_str()?.to_owned())))
            .ok_or_else(|| {
                format!(
                    "a story can't hold {value}; write a number, true or false, text, \
                         {{ list = [\"red\"] }} or {{ divert = \"knot\" }}"
                )
            }),
    }
}

impl JsonSchema for Supply {
    fn schema_name() -> Cow<'static, str> {
        "Values".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let table = |properties: serde_json::Value, required: &[&str]| {
            json_schema!({
                "type": "object", "properties": properties,
                "required": required, "additionalProperties": false,
            })
        };
        let (number, text) = (
            json_schema!({ "type": "number" }),
            json_schema!({ "type": "string" }),
        );
        json_schema!({
            "description": "\"any\", an array of values, or a range.",
            "oneOf": [
                { "const": "any" },
                { "type": "array", "minItems": 1, "items": { "oneOf": [
                    { "type": ["boolean", "number", "string"] },
                    table(serde_json::json!({ "list": { "type": "array", "items": text } }), &["list"]),
                    table(serde_json::json!({ "divert": text }), &["divert"]),
                ] } },
                table(serde_json::json!({ "min": number, "max": number }), &["min", "max"]),
            ],
        })
    }
}
