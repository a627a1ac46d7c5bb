//! Godot's scenes and resources, and web pages. Both can hold scripts.

use anyhow::Result;
use tree_sitter::Node;

use super::code::{self, Grammar};
use super::facts::{Facts, Role, is_auto_start};
use super::syntax::{child, children, line_of, parse, text_of, unquote};

pub fn godot(source: &str) -> Result<Facts> {
    let tree = parse(source, tree_sitter_godot_resource::LANGUAGE)?;
    let mut facts = Facts::default();
    let text = |node: Node| text_of(node, source);
    for section in children(tree.root_node()) {
        let first = facts.strings.len();
        let mut is_dormant = false;
        for part in children(section) {
            let [key, value] = children(part)[..] else {
                continue;
            };
            match (part.kind(), text(key)) {
                ("attribute", "name") | (_, "resource_name") => {
                    facts.add_value(
                        "name",
                        unquote(text(value)),
                        Role::Label,
                        Some(line_of(value)),
                    );
                }
                ("attribute", "path" | "binds") => add_strings("", value, source, &mut facts),
                ("attribute", _)
                | (_, "text" | "animation" | "bus" | "autoplay" | "animations") => {}
                (_, "script/source") => {
                    let script = unquote(text(value)).replace("\\\"", "\"");
                    code::read_into(&mut facts, &script, Grammar::GdScript, line_of(value) - 1)?;
                }
                (_, key) => {
                    is_dormant |= is_auto_start(key) && text(value) == "false";
                    add_strings(
                        key.rsplit('/').next().unwrap_or(key),
                        value,
                        source,
                        &mut facts,
                    );
                }
            }
        }
        if is_dormant {
            facts.put_start_to_sleep(first);
        }
    }
    Ok(facts)
}

fn add_strings(key: &str, value: Node, source: &str, facts: &mut Facts) {
    let mut waiting = vec![(key, value)];
    while let Some((key, node)) = waiting.pop() {
        match (node.kind(), &children(node)[..]) {
            ("string", _) => facts.add_value(
                key,
                unquote(text_of(node, source)),
                Role::Field,
                Some(line_of(node)),
            ),
            ("pair", &[name, value]) => waiting.extend([
                ("", name),
                (key, value),
                (unquote(text_of(name, source)), value),
            ]),
            ("constructor", &[name, ..])
                if ["ExtResource", "SubResource", "NodePath"].contains(&text_of(name, source)) => {}
            (_, inner) => waiting.extend(inner.iter().rev().map(|&inner| (key, inner))),
        }
    }
}

/// Also reads XML, such as a map of Tiled's.
pub fn markup(source: &str) -> Result<Facts> {
    let tree = parse(source, tree_sitter_html::LANGUAGE)?;
    let mut facts = Facts::default();
    let mut waiting = vec![tree.root_node()];
    while let Some(node) = waiting.pop() {
        let mut script = |code: Node| {
            code::read_into(
                &mut facts,
                text_of(code, source),
                Grammar::Tsx,
                line_of(code) - 1,
            )
        };
        match (node.kind(), &children(node)[..]) {
            ("script_element", _) => {
                let code = child(node, "raw_text");
                code.filter(|&code| !code::is_library(text_of(code, source)))
                    .map(script)
                    .transpose()?;
            }
            ("attribute", &[name, quoted]) => {
                let (name, value) = (
                    text_of(name, source),
                    child(quoted, "attribute_value").unwrap_or(quoted),
                );
                if name.starts_with("on") || name.starts_with('@') {
                    script(value)?;
                } else if name.starts_with("data-") || ["value", "knot", "node"].contains(&name) {
                    let key = name.trim_start_matches("data-").replace('-', "_");
                    facts.add_value(
                        &key,
                        text_of(value, source),
                        Role::Data,
                        Some(line_of(value)),
                    );
                } else if name == "id" {
                    facts.add_value(
                        name,
                        text_of(value, source),
                        Role::Label,
                        Some(line_of(value)),
                    );
                }
            }
            (_, inner) => waiting.extend(inner.iter().rev()),
        }
    }
    Ok(facts)
}
