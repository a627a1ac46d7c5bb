//! The values that a variable can bring along from another story.
//!
//! Going by the look of the other stories' text spares checking each of them first.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::read::words;
use crate::machine::play::Literal;
use crate::project::settings::Supply;

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"(?m)(?:~|^\s*(?:VAR|LIST)\s|<<\s*(?:set|declare)\s+\$)\s*(?<name>\w+)\s*(?<operator>=|to\s|[-+*/%]=|\+\+|--)[ \t]*(?<value>[^\r\n]*)";
    Regex::new(forms).expect("the pattern is fixed")
});

static CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\w\s*\(([^\r\n]*)\)").expect("the pattern is fixed"));

/// By the name of each variable that these texts change, without a `$`, the values that they give it.
pub fn assigned<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> BTreeMap<String, Supply> {
    let mut changed: BTreeMap<&str, Option<Vec<Literal>>> = BTreeMap::new();
    let mut declared = Vec::new();
    for found in texts
        .clone()
        .flat_map(|text| ASSIGNMENT.captures_iter(text))
    {
        let name = found.name("name").map_or("", |name| name.as_str());
        let value =
            literal(&found["value"]).filter(|_| matches!(found["operator"].trim(), "=" | "to"));
        let statement = found[0].trim_start().trim_start_matches(['<', ' ']);
        if ["VAR", "LIST", "declare"]
            .iter()
            .any(|start| statement.starts_with(start))
        {
            declared.push((name, value));
        } else {
            add(changed.entry(name).or_insert(Some(Vec::new())), value);
        }
    }
    // A function can change what it is given by `ref`.
    if texts.clone().any(|text| text.contains("ref ")) {
        let arguments = texts
            .flat_map(|text| CALL.captures_iter(text))
            .filter_map(|call| call.get(1));
        changed.extend(
            arguments
                .flat_map(|list| words(list.as_str()))
                .map(|name| (name, None)),
        );
    }
    for (name, value) in declared {
        changed.entry(name).and_modify(|values| add(values, value));
    }
    let supplies = changed
        .into_iter()
        .map(|(name, values)| (name.to_owned(), values.map_or(Supply::Any, Supply::OneOf)));
    supplies.collect()
}

fn add(values: &mut Option<Vec<Literal>>, value: Option<Literal>) {
    match (values.as_mut(), value) {
        (Some(values), Some(value)) => values.extend((!values.contains(&value)).then_some(value)),
        _ => *values = None,
    }
}

fn literal(text: &str) -> Option<Literal> {
    let text = text.split(">>").next()?.split(" //").next()?.trim();
    let quoted = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    (text.parse().ok().map(Literal::Bool))
        .or(text.parse().ok().map(Literal::Int))
        .or(quoted
            .filter(|inner| !inner.contains(['"', '{', '\\']))
            .map(|inner| Literal::Text(inner.into())))
}
