//! Keeps the tools' schemas to standard JSON Schema.

use std::sync::Arc;

use rmcp::model::Tool;
use serde_json::{Map, Value};

/// schemars marks integers with formats such as `uint32`, and clients warn about each one.
pub fn drop_number_formats(tool: &mut Tool) {
    for schema in [&mut tool.input_schema]
        .into_iter()
        .chain(&mut tool.output_schema)
    {
        drop_within(Arc::make_mut(schema));
    }
}

fn drop_within(schema: &mut Map<String, Value>) {
    if schema.get("format").is_some_and(Value::is_string) {
        schema.shift_remove("format");
    }
    for value in schema.values_mut() {
        let inner = match value {
            Value::Array(items) => items,
            one => std::slice::from_mut(one),
        };
        inner
            .iter_mut()
            .filter_map(Value::as_object_mut)
            .for_each(drop_within);
    }
}
