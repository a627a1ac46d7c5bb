//! The values in a game's JSON, YAML and CSV files, each under its key or column.

use anyhow::Result;
use jsonc_parser::ast::Value;
use saphyr_parser::Event;

use super::facts::{Facts, Role};

pub fn json(text: &str) -> Result<Facts> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())?;
    let ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line = |at: usize| Some(ends.partition_point(|&end| end < at) as u32 + 1);
    let mut facts = Facts::default();
    let mut waiting: Vec<(&str, &Value)> = parsed.value.iter().map(|value| ("", value)).collect();
    while let Some((key, value)) = waiting.pop() {
        match value {
            Value::StringLit(text) => {
                facts.add_value(key, &text.value, Role::Data, line(text.range.start))
            }
            Value::Array(items) => {
                waiting.extend(items.elements.iter().rev().map(|item| (key, item)))
            }
            Value::Object(object) => {
                for property in object.properties.iter().rev() {
                    let name = property.name.as_str();
                    // A table may be keyed by the names of knots.
                    if matches!(property.value, Value::Object(_)) {
                        facts.add_value("", name, Role::Data, line(property.range.start));
                    }
                    waiting.push((name, &property.value));
                }
            }
            _ => {}
        }
    }
    Ok(facts)
}

pub fn yaml(text: &str) -> Result<Facts> {
    struct Level {
        key: String,
        /// `None` in a sequence.
        wants_key: Option<bool>,
    }
    let (mut facts, mut levels) = (Facts::default(), Vec::<Level>::new());
    for event in saphyr_parser::Parser::new_from_str(text) {
        let (event, span) = event?;
        let line = Some(span.start.line() as u32);
        let key = levels
            .last()
            .map_or(String::new(), |level| level.key.clone());
        match event {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                let wants_key = matches!(event, Event::MappingStart(..)).then_some(true);
                levels.push(Level { key, wants_key });
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => _ = levels.pop(),
            Event::Scalar(text, ..) => match levels.last_mut() {
                Some(level) if level.wants_key == Some(true) => level.key = text.into(),
                _ => facts.add_value(&key, &text, Role::Data, line),
            },
            Event::Alias(_) => {}
            _ => continue,
        }
        if let Some(Level {
            wants_key: Some(wants_key),
            ..
        }) = levels.last_mut()
        {
            *wants_key = !*wants_key;
        }
    }
    Ok(facts)
}

pub fn csv(text: &str) -> Result<Facts> {
    let heading = text.lines().next().unwrap_or("");
    // Spreadsheets in much of Europe save with semicolons.
    let delimiter = [b'\t', b';', b',']
        .into_iter()
        .max_by_key(|&it| heading.matches(char::from(it)).count());
    let mut reader = csv::ReaderBuilder::new()
        .flexible(true)
        .has_headers(false)
        .delimiter(delimiter.unwrap_or(b','))
        .from_reader(text.as_bytes());
    let rows = reader.records().collect::<Result<Vec<_>, _>>()?;
    let mut facts = Facts::default();
    let Some(columns) = rows.first() else {
        return Ok(facts);
    };
    // Yarn's string tables name every node.
    if ["id", "node", "lineNumber"]
        .iter()
        .all(|&name| columns.iter().any(|column| column == name))
    {
        return Ok(facts);
    }
    for (index, row) in rows.iter().enumerate() {
        let line = row.position().map(|position| position.line() as u32);
        for (column, cell) in row.iter().enumerate() {
            let key = columns.get(column).filter(|_| index > 0).unwrap_or("");
            facts.add_value(key.trim(), cell, Role::Data, line);
        }
    }
    Ok(facts)
}
