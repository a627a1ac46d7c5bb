//! A file as a whole: its top, and its knots and stitches.

use super::ast::{Flow, Heading, Parameter, Part, PartKind, Script};
use super::parser::Parser;
use super::statements::Level;
use crate::source::{NameKind, Role};

impl Parser<'_> {
    pub fn script(&mut self) -> Script {
        let mut script = Script {
            content: self.statements(Level::Top).0,
            flows: Vec::new(),
        };
        loop {
            self.spaces_and_blank_lines();
            if self.only_braces_are_left() {
                return script;
            }
            if let Some(heading) = self.heading() {
                script.flows.push(self.flow(heading));
            } else if self.has_errors() {
                self.skip_to_heading();
            } else {
                self.warn_of_lost_text(format!(
                    "ink can't read a line that starts `{}`, and silently leaves out the whole \
                     file from here on. Remove its first character, or put a `\\` before it.",
                    self.upcoming()
                ));
                return script;
            }
        }
    }

    /// inklecate stops at a stray `}`, which at the very end loses nothing.
    fn only_braces_are_left(&self) -> bool {
        (self.rest().bytes()).all(|byte| byte == b'}' || byte.is_ascii_whitespace())
    }

    fn skip_to_heading(&mut self) {
        while !self.rest().is_empty() && !self.sees_heading() {
            self.skip_line();
        }
    }

    fn flow(&mut self, heading: Heading) -> Flow {
        self.end_of_heading(&heading);
        let below_heading = self.place();
        let (content, last_line) = self.statements(Level::Flow);
        let mut stitches = Vec::new();
        while heading.is_knot
            && let Some(stitch) = self.attempt(Self::stitch_heading)
        {
            stitches.push(self.flow(stitch));
        }
        if content.is_empty() && stitches.is_empty() {
            let message = format!(
                "`{}` has no content. Put at least one line under its heading, such as `-> DONE`.",
                heading.name
            );
            self.error_at(below_heading, message);
        }
        Flow {
            last_line: last_line.unwrap_or(heading.place.line),
            heading,
            content,
            stitches,
        }
    }

    fn end_of_heading(&mut self, heading: &Heading) {
        if self.newline() || self.rest().is_empty() {
            return;
        }
        let advice = match (self.sees("="), heading.is_knot) {
            (true, true) => "End a knot's heading with `==` or more, or with nothing.",
            (true, false) => "A knot starts with `==`, and a stitch has no `=` after its name.",
            (false, _) => "A name has only letters, digits and `_`; text goes on the next line.",
        };
        let problem = format!(
            "The heading of `{}` should end before `{}`.",
            heading.name,
            self.upcoming()
        );
        self.error_with_advice(problem, advice);
        self.skip_line();
    }

    pub fn sees_heading(&mut self) -> bool {
        self.peek(Self::heading).is_some()
    }

    fn heading(&mut self) -> Option<Heading> {
        (self.attempt(Self::knot_heading)).or_else(|| self.attempt(Self::stitch_heading))
    }

    fn knot_heading(&mut self) -> Option<Heading> {
        self.spaces();
        self.knot_marker()?;
        self.spaces();
        let is_function = self.keyword("function");
        self.spaces();
        let name = self.needed("a name for the knot or function", Self::name);
        let heading = self.rest_of_heading(name.unwrap_or_default(), true, is_function);
        self.attempt(Self::knot_marker);
        self.spaces();
        Some(heading)
    }

    fn knot_marker(&mut self) -> Option<()> {
        let marker = self.take_while(|byte| byte == b'=');
        (marker.len() >= 2).then(|| self.note(marker, Role::Keyword))
    }

    fn stitch_heading(&mut self) -> Option<Heading> {
        self.spaces();
        self.eat_mark("=").then_some(())?;
        self.spaces();
        // inklecate takes even `= functional` for a function.
        let is_function = self.eat("function");
        self.spaces();
        let name = self.name()?;
        Some(self.rest_of_heading(name, false, is_function))
    }

    fn rest_of_heading(&mut self, name: &str, is_knot: bool, is_function: bool) -> Heading {
        self.spaces();
        let kind = match (is_function, is_knot) {
            (true, _) => NameKind::Function,
            (false, true) => NameKind::Knot,
            (false, false) => NameKind::Stitch,
        };
        self.note(name, Role::Declares(kind));
        let parameters = self
            .parameters(Some(NameKind::Parameter))
            .unwrap_or_default();
        self.spaces();
        Heading {
            name: name.to_owned(),
            is_knot,
            is_function,
            parameters,
            place: self.place(),
        }
    }

    fn parameters(&mut self, kind: Option<NameKind>) -> Option<Vec<Parameter>> {
        self.take("(")?;
        let mut parameters = Vec::new();
        while let Some(parameter) = self.attempt(|parser| parser.parameter(kind)) {
            parameters.push(parameter);
            if !self.eat(",") {
                break;
            }
        }
        self.require(")", "to close the parameters");
        Some(parameters)
    }

    fn parameter(&mut self, kind: Option<NameKind>) -> Option<Parameter> {
        self.spaces();
        let first = self.name();
        self.spaces();
        let is_divert = self.eat("->");
        self.spaces();
        let second = self.name();
        self.spaces();
        first.or(second)?;
        let is_ref = first == Some("ref");
        let name = if is_ref || is_divert { second } else { first };
        if name.is_none() {
            self.missing("a name for the parameter");
        }
        self.note(name.unwrap_or_default(), kind.map(Role::Declares));
        Some(Parameter {
            name: name.unwrap_or_default().to_owned(),
            is_ref,
            is_divert,
        })
    }

    /// What follows `EXTERNAL`, which reads like a heading.
    pub fn external(&mut self) -> Option<Part> {
        self.spaces();
        let name = self.needed("the name of the game's function", Self::name)?;
        self.note(name, Role::Declares(NameKind::External));
        self.spaces();
        let what = format!("parameters, or just `()`, after `{name}`");
        let parameters = self.needed(&what, |parser| parser.parameters(None))?.len();
        let name = name.to_owned();
        Some(self.part(PartKind::External { name, parameters }))
    }
}
