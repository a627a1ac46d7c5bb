//! Choices and gathers.

use super::ast::{Choice, Expr, Part, PartKind};
use super::parser::Parser;
use crate::source::{NameKind, Place, Role};

impl Parser<'_> {
    /// The cursor must be at a bullet.
    pub fn choice(&mut self) -> Part {
        let place = self.place();
        let is_sticky = self.sees("+");
        let depth = self.weave_marks(|parser| parser.eat_mark(if is_sticky { "+" } else { "*" }));
        let label = self.attempt(Self::label);
        self.spaces();
        // The choice may go on below its label, but an indented `{` there is no condition.
        if label.is_some() {
            self.newline();
        }
        let mut choice = Box::new(Choice {
            depth,
            is_sticky,
            label,
            conditions: self.choice_conditions(),
            start: Vec::new(),
            bracketed: Vec::new(),
            rest: Vec::new(),
            is_fallback: false,
        });
        self.at.in_choice = true;
        self.choice_text(&mut choice);
        self.at.in_choice = false;
        let line_end = PartKind::LineEnd { began: place.line };
        choice.rest.push(self.part(line_end));
        let kind = PartKind::Choice(choice);
        Part { kind, place }
    }

    fn choice_conditions(&mut self) -> Vec<(Expr, Place)> {
        let mut conditions = Vec::new();
        while let Some(condition) = self.attempt(Self::choice_condition) {
            conditions.push((condition, self.place()));
            self.newline();
            self.spaces();
        }
        self.spaces();
        conditions
    }

    fn choice_condition(&mut self) -> Option<Expr> {
        const ADVICE: &str = "Braces at the start of a choice are its condition. \
                              To start it with changing text, put `\\ ` before the `{`.";
        self.eat_mark("{").then_some(())?;
        let Some(condition) = self.attempt(Self::expression) else {
            self.missing_with_advice("a condition", ADVICE);
            return None;
        };
        self.refuse_step(&condition);
        if !self.eat_mark("}") {
            let advice = if self.sees("|") || self.sees(":") {
                ADVICE
            } else {
                ""
            };
            self.missing_with_advice("`}` to close the choice's condition", advice);
        }
        Some(condition)
    }

    fn choice_text(&mut self, choice: &mut Choice) {
        choice.start = self.content().unwrap_or_default();
        self.end_tag(&mut choice.start);
        let has_brackets = self.eat_mark("[");
        if has_brackets {
            choice.bracketed = self.content().unwrap_or_default();
            let end = self.at.offset;
            self.require("]", "to close the `[` of this choice");
            self.note_since(end, Role::Keyword);
            self.end_tag(&mut choice.bracketed);
            choice.rest = self.content().unwrap_or_default();
            self.end_tag(&mut choice.rest);
        }
        let shows_nothing = choice.start.is_empty() && choice.bracketed.is_empty();
        choice.is_fallback = shows_nothing && choice.rest.is_empty();
        let diverts = self.attempt(Self::diverts);
        self.spaces();
        if choice.is_fallback && diverts.is_none() {
            self.warning(
                "This choice has no text, so ink takes it by itself when no other is left. \
                 If you mean that, write `* ->`.",
            );
        } else if shows_nothing && has_brackets {
            self.warning(
                "The brackets of this choice are empty, so the player has nothing to read. \
                 For a choice that ink takes by itself, write `* ->`.",
            );
        }
        choice.rest.extend(diverts.into_iter().flatten());
    }

    pub fn gather(&mut self) -> Option<Part> {
        let depth = self.dashes()?;
        let label = self.attempt(Self::label);
        let gather = self.part(PartKind::Gather { depth, label });
        self.newline();
        Some(gather)
    }

    pub fn dashes(&mut self) -> Option<usize> {
        self.spaces();
        Some(self.weave_marks(Self::dash)).filter(|&depth| depth > 0)
    }

    pub fn dash(&mut self) -> bool {
        !self.sees("->") && self.eat_mark("-")
    }

    /// Counts bullets or dashes.
    fn weave_marks(&mut self, mark: impl Fn(&mut Self) -> bool) -> usize {
        let mut depth = 0;
        while mark(self) {
            depth += 1;
            self.spaces();
        }
        depth
    }

    fn label(&mut self) -> Option<String> {
        self.take("(")?;
        self.spaces();
        let name = self.name_as(Role::Declares(NameKind::Label))?;
        self.spaces();
        if !self.eat(")") {
            let advice = "A label is one word; to show a bracket here, write `\\(`.";
            self.missing_with_advice(&format!("`)` to close the label `{name}`"), advice);
        }
        Some(name.to_owned())
    }
}
