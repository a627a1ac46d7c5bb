//! The text that a player sees for a line.
//!
//! The official runtime puts the substitutions in first and reads the markup afterwards, so a value
//! can hold markup. A speaker's name, as in `Mae: Hello`, stays in the text.
//!
//! - `[a]`, `[a=1]`, `[a b="c"]`, `[/a]`, `[/]` and `[a/]` are removed. A marker that closes itself
//!   also takes one space after it, unless it says `trimwhitespace=false`.
//! - `\[`, `\]` and `\:` lose their backslash. Any other backslash stays.
//! - `[nomarkup]` shows everything up to `[/nomarkup]`.
//! - `[select value=x x="…"/]` shows the property that `value` names. `[plural value=2 one="…"
//!   other="…"/]` and `[ordinal …/]` show the one for the number's class. In each, `%` is the value.
//!   The classes depend on the player's language; here they are those of English.
//! - If any markup is faulty, the whole line is shown with its markup. That is not a runtime error.

use super::program::Value;
use crate::machine::print_float_to;

/// As in Unity.
const PRECISION: usize = 7;

/// A value as it appears in a line or a command, as .NET writes it.
pub fn show(value: &Value) -> String {
    match value {
        Value::Number(number) => print_float_to(*number, PRECISION),
        Value::String(text) => text.clone(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
    }
}

/// The text of a line, from [`Line::text`](super::program::Line::text) and its values as shown.
pub fn compose(text: &str, substitutions: &[String]) -> String {
    let text = substitute(text, substitutions).replace("\\:", ":");
    Markup::new(&text, true).plain_text().unwrap_or(text)
}

/// Replaces `{0}`, `{1}` and so on. This is all that happens to a command's text.
pub fn substitute(text: &str, substitutions: &[String]) -> String {
    let mut pieces = text.split('{');
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let filled = piece.split_once('}').and_then(|(index, rest)| {
            Some([
                substitutions.get(index.parse::<usize>().ok()?)?.as_str(),
                rest,
            ])
        });
        result.extend(filled.unwrap_or(["{", piece]));
    }
    result
}

/// What is wrong with a line's markup whatever its values are, as the end of a sentence.
pub(super) fn markup_fault(text: &str) -> Option<String> {
    text.contains('[')
        .then(|| Markup::new(text, false).plain_text().err())?
}

/// How many markers may be open at once.
const MAX_OPEN_MARKERS: usize = 100;

struct Markup<'a> {
    rest: &'a str,
    has_values: bool,
    open: Vec<Marker<'a>>,
    trims_next_space: bool,
    shown: String,
}

struct Marker<'a> {
    name: &'a str,
    properties: Vec<(&'a str, &'a str)>,
}

impl<'a> Markup<'a> {
    fn new(rest: &'a str, has_values: bool) -> Self {
        Self {
            rest,
            has_values,
            open: Vec::new(),
            trims_next_space: false,
            shown: String::new(),
        }
    }

    fn plain_text(mut self) -> Result<String, String> {
        while let Some(start) = unescaped(self.rest, '[') {
            self.text(&self.rest[..start]);
            self.rest = &self.rest[start + 1..];
            if self.eat('/') {
                self.closing()
            } else {
                self.opening()
            }?;
        }
        self.text(self.rest);
        match self.open.last() {
            Some(marker) => Err(format!("`[{}]` is never closed", marker.name)),
            None => Ok(self.shown),
        }
    }

    fn text(&mut self, mut text: &str) {
        if !text.is_empty() && std::mem::take(&mut self.trims_next_space) {
            text = text.strip_prefix(char::is_whitespace).unwrap_or(text);
        }
        self.shown += &text.replace("\\[", "[").replace("\\]", "]");
    }

    fn opening(&mut self) -> Result<(), String> {
        let marker = self.marker()?;
        let closes_itself = self.eat('/');
        if !self.eat(']') {
            return Err(format!("`[{}` has no `]`", marker.name));
        }
        if closes_itself {
            return self.finish(&marker, true);
        }
        if marker.name == "nomarkup" {
            let (text, rest) = self
                .rest
                .split_once("[/nomarkup]")
                .ok_or("`[nomarkup]` is never closed")?;
            self.text(text);
            self.rest = rest;
        } else if self.open.len() == MAX_OPEN_MARKERS {
            return Err(format!("more than {MAX_OPEN_MARKERS} markers are open"));
        } else {
            self.open.push(marker);
        }
        Ok(())
    }

    fn closing(&mut self) -> Result<(), String> {
        let name = self.word();
        if !self.eat(']') {
            return Err(format!("`[/{name}` has no `]`"));
        }
        let closed = match self.open.iter().rposition(|marker| marker.name == name) {
            Some(index) => vec![self.open.remove(index)],
            None if name.is_empty() => std::mem::take(&mut self.open),
            None => return Err(format!("`[/{name}]` has no `[{name}]` before it")),
        };
        closed
            .iter()
            .rev()
            .try_for_each(|marker| self.finish(marker, false))
    }

    fn marker(&mut self) -> Result<Marker<'a>, String> {
        let name = self.word();
        if name.is_empty() {
            return Err("a `[` has no name after it".into());
        }
        let mut properties = Vec::new();
        if self.eat('=') {
            properties.push((name, self.value(name)?));
        }
        while let Some(key) = Some(self.word()).filter(|key| !key.is_empty()) {
            if !self.eat('=') {
                return Err(format!("`{key}` in `[{name} …]` has no `=` and value"));
            }
            properties.push((key, self.value(key)?));
        }
        Ok(Marker { name, properties })
    }

    fn value(&mut self, key: &str) -> Result<&'a str, String> {
        let end = if self.eat('"') {
            unescaped(self.rest, '"').map(|end| (end, 1))
        } else if self.eat('{') {
            self.rest.find('}').map(|end| (end, 1))
        } else {
            let end = self
                .rest
                .find(|c: char| !c.is_alphanumeric() && !"-._".contains(c));
            end.filter(|&end| end > 0).map(|end| (end, 0))
        };
        let (end, closer) =
            end.ok_or_else(|| format!("the value of `{key}` is missing or unfinished"))?;
        let value = &self.rest[..end];
        self.rest = &self.rest[end + closer..];
        Ok(value)
    }

    fn finish(&mut self, marker: &Marker, closes_itself: bool) -> Result<(), String> {
        if !matches!(marker.name, "select" | "plural" | "ordinal") {
            let asked = marker.property("trimwhitespace");
            self.trims_next_space =
                asked.map_or(closes_itself, |value| value.eq_ignore_ascii_case("true"));
        } else if self.has_values {
            self.shown += &marker.replacement().ok_or("a replacement is missing")?;
        }
        Ok(())
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !c.is_alphanumeric() && !"_|".contains(c));
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    fn eat(&mut self, sign: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest
            .strip_prefix(sign)
            .map(|rest| self.rest = rest)
            .is_some()
    }
}

impl Marker<'_> {
    fn property(&self, name: &str) -> Option<&str> {
        let found = self
            .properties
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|&(_, value)| value)
    }

    fn replacement(&self) -> Option<String> {
        let value = self.property("value")?;
        let class = match self.name {
            "select" => value,
            "plural" => plural_class(value.parse().ok()?),
            _ => ordinal_class(value.parse().ok()?),
        };
        let pieces = self
            .property(class)?
            .split("\\%")
            .map(|piece| piece.replace('%', value));
        Some(pieces.collect::<Vec<_>>().join("\\%").replace("\\\"", "\""))
    }
}

fn plural_class(number: f64) -> &'static str {
    if number.abs() == 1.0 { "one" } else { "other" }
}

fn ordinal_class(number: f64) -> &'static str {
    match (number.abs() % 10.0, number.abs() % 100.0) {
        (_, 11.0..=13.0) => "other",
        (1.0, _) => "one",
        (2.0, _) => "two",
        (3.0, _) => "few",
        _ => "other",
    }
}

fn unescaped(text: &str, sign: char) -> Option<usize> {
    text.match_indices(sign)
        .map(|(at, _)| at)
        .find(|&at| !text[..at].ends_with('\\'))
}
