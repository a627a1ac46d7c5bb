//! Keeps the tools' schemas to the part of JSON Schema that every client accepts.
//!
//! Gemini's clients are the strictest, and one schema that they refuse fails every request. They
//! take no `$ref`, no list of types and no bare `true`, and in arguments no keyword that OpenAPI's
//! subset lacks.

use std::sync::Arc;

use rmcp::model::Tool;
use schemars::transform::transform_subschemas;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

pub fn simplify(tool: &mut Tool) {
    rewrite(&mut tool.input_schema, as_argument);
    if let Some(schema) = &mut tool.output_schema {
        rewrite(schema, as_reply);
    }
}

/// The `inputs` of a playthrough, which would otherwise be items of no type.
pub fn inputs(_: &mut SchemaGenerator) -> Schema {
    let of = |name: &str| json!({ "type": name });
    let list_or_divert = json!({ "type": "object", "properties": {
        "list": { "type": "array", "items": of("string") },
        "divert": of("string"),
    }});
    let result = [
        of("boolean"),
        of("number"),
        of("string"),
        list_or_divert,
        of("null"),
    ];
    let step = json!({ "type": "object", "properties": {
        "random": of("number"),
        "shuffle": of("integer"),
        "list": of("string"),
        "pick": of("integer"),
        "skip": of("boolean"),
        "external": { "anyOf": result },
        "enter": of("string"),
        "call": of("string"),
        "with": { "type": "array", "items": { "anyOf": result[..4] } },
        "fresh": of("boolean"),
        "flow": of("string"),
        "set": of("object"),
        "after": of("integer"),
    }});
    json_schema!({ "type": "array", "items": { "anyOf": [of("integer"), of("string"), step] } })
}

pub fn object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object" })
}

type Object = Map<String, Value>;

fn rewrite(root: &mut Arc<Object>, adapt: fn(&mut Object)) {
    let root = Arc::make_mut(root);
    root.shift_remove("$schema");
    let definitions = root.shift_remove("$defs").unwrap_or_default();
    let mut schema = Schema::from(std::mem::take(root));
    rewrite_within(&mut schema, &definitions, adapt);
    *root = std::mem::take(schema.ensure_object());
}

/// No type of a tool holds itself, so this ends.
fn rewrite_within(schema: &mut Schema, definitions: &Value, adapt: fn(&mut Object)) {
    let object = schema.ensure_object();
    if let Some(Value::String(reference)) = object.shift_remove("$ref") {
        let definition = definitions[reference.trim_start_matches("#/$defs/")].as_object();
        for (key, value) in definition.into_iter().flatten() {
            object.entry(key).or_insert(value.clone());
        }
    }
    // schemars marks integers with formats such as `uint32`, and clients warn about each one.
    object.shift_remove("format");
    if let Some(value) = object.shift_remove("const") {
        object.insert("enum".into(), json!([value]));
    }
    if let Some(variants) = object.shift_remove("oneOf") {
        object.insert("anyOf".into(), variants);
    }
    adapt(object);
    let mut inner = |inner: &mut Schema| rewrite_within(inner, definitions, adapt);
    transform_subschemas(&mut inner, schema);
}

/// An optional argument is left out. The server takes null for one all the same.
fn as_argument(schema: &mut Object) {
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(only) = types.iter().find(|name| *name != "null").cloned()
    {
        schema.insert("type".into(), only);
    }
    if schema.get("default").is_some_and(Value::is_null) {
        schema.shift_remove("default");
    }
}

/// A reply does hold nulls, and clients check it against its schema.
fn as_reply(schema: &mut Object) {
    let Some(Value::Array(types)) = schema.get("type").cloned() else {
        return;
    };
    let mut rest = std::mem::take(schema);
    schema.extend(rest.shift_remove_entry("description"));
    let variants = types.into_iter().map(|name| {
        let mut variant = if name == "null" {
            Object::new()
        } else {
            rest.clone()
        };
        variant.insert("type".into(), name);
        variant
    });
    schema.insert("anyOf".into(), variants.collect());
}
