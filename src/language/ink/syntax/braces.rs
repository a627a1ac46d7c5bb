//! Telling what stands between `{` and `}`: a sequence, a conditional or a value to print.

use super::ast::{Part, PartKind};
use super::parser::Parser;

impl Parser<'_> {
    /// Leaves the cursor where it was if it fails.
    pub fn braces(&mut self) -> Option<Vec<Part>> {
        let start = self.at;
        if let Some(known) = self.known_braces.get(&start) {
            let (parts, end) = known.clone()?;
            self.at = end;
            return Some(parts);
        }
        let parts = self.nested(Self::unknown_braces);
        // Braces are read again only if they are in a string or something around them fails.
        if start.in_string || parts.is_none() {
            let known = parts.clone().map(|parts| (parts, self.at));
            self.known_braces.insert(start, known);
        }
        parts
    }

    fn unknown_braces(&mut self) -> Option<Vec<Part>> {
        let (place, outside) = (self.place(), self.at);
        self.eat_mark("{").then_some(())?;
        self.spaces();
        let Some(kind) = self.attempt(Self::inside_braces) else {
            self.error_with_advice(
                "ink can't read what follows this `{` as a value, a condition or alternatives."
                    .to_owned(),
                "Check that a `}` closes it; to show a brace, write `\\{`.",
            );
            return None;
        };
        self.spaces();
        if !self.eat_mark("}") {
            self.missing(&format!("`}}` to close the `{{` of line {}", place.line));
            // The next heading isn't text that follows the block.
            if self.sees_heading() {
                self.unread_line_end();
            }
        }
        self.at.in_string = outside.in_string;
        let place = self.place_since(outside);
        let mut parts = vec![Part { kind, place }];
        if !outside.in_tag {
            self.end_tag(&mut parts);
        }
        Some(parts)
    }

    fn inside_braces(&mut self) -> Option<PartKind> {
        if let Some(marks) = self.sequence_marks() {
            return self.marked_sequence(marks);
        }
        if let Some(subject) = self.attempt(Self::condition) {
            let what = "text to show when the condition holds";
            return self.needed(what, |parser| parser.conditional(Some(subject)));
        }
        let printed = (self.whole_braces(|parser| parser.conditional(None)))
            .or_else(|| self.whole_braces(Self::unmarked_sequence))
            .or_else(|| self.whole_braces(|parser| parser.expression().map(PartKind::Print)))?;
        if let PartKind::Print(value) = &printed {
            self.refuse_step(value);
        }
        Some(printed)
    }

    /// Attempts a rule that has to reach the closing brace.
    fn whole_braces(&mut self, rule: fn(&mut Self) -> Option<PartKind>) -> Option<PartKind> {
        self.attempt(|parser| {
            let kind = rule(parser)?;
            parser.spaces();
            parser.sees("}").then_some(kind)
        })
    }

    /// One or more items that each start with a dash.
    pub fn dashed<T>(&mut self, item: impl Fn(&mut Self) -> T) -> Option<Vec<T>> {
        let dash = |parser: &mut Self| {
            parser.spaces();
            parser.dash().then(|| parser.spaces())
        };
        let mut items = Vec::new();
        self.blank_lines();
        while self.attempt(dash).is_some() {
            items.push(item(self));
        }
        (!items.is_empty()).then_some(items)
    }
}
