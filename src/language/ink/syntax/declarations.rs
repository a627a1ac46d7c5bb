//! `~` lines, and `VAR`, `CONST` and `LIST`. Each rule starts after its keyword, and reports why
//! if it fails.

use super::ast::{Expr, List, ListItem, Logic, Part, PartKind, Step};
use super::parser::Parser;
use crate::language::ink::json::tree::Native;
use crate::source::{NameKind, Role};

impl Parser<'_> {
    pub fn logic_line(&mut self) -> Option<Part> {
        let place = self.place();
        self.spaces();
        let logic = if self.keyword("return") {
            Logic::Return(self.attempt(Self::expression))
        } else if let Some(assignment) = self.attempt(Self::assignment) {
            assignment
        } else {
            self.action()?
        };
        let kind = PartKind::Logic(Box::new(logic));
        Some(Part { kind, place })
    }

    fn assignment(&mut self) -> Option<Logic> {
        let is_temporary = self.keyword("temp");
        self.spaces();
        let name = if is_temporary {
            let name = |parser: &mut Self| parser.name_as(Role::Declares(NameKind::Temporary));
            self.needed("a name for the temporary variable", name)?
        } else {
            self.name_as(Role::Value)?
        };
        self.spaces();
        let operator = match (self.eat("+"), self.eat("-")) {
            (false, false) => None,
            (true, false) => Some(Native::Add),
            (false, true) => Some(Native::Subtract),
            (true, true) => {
                self.error("`+-` is no operator. Use `+=` to add, or `-=` to take away.");
                None
            }
        };
        if is_temporary && !self.sees("=") {
            self.missing(&format!("`=` and a first value for `{name}`"));
        }
        self.take("=")?;
        let value = self.value_for(name)?;
        let name = name.to_owned();
        Some(match operator {
            Some(operator) => Logic::Step(Step {
                name,
                operator,
                amount: value,
            }),
            None if is_temporary => Logic::Temporary { name, value },
            None => Logic::Assign { name, value },
        })
    }

    fn value_for(&mut self, name: &str) -> Option<Expr> {
        let value = self.attempt(Self::expression);
        if value.is_none() {
            let advice = if self.sees("=") {
                "One `=` sets a variable; two compare."
            } else {
                ""
            };
            self.missing_with_advice(&format!("a value for `{name}`"), advice);
        }
        value
    }

    /// An expression that is run for its effect.
    fn action(&mut self) -> Option<Logic> {
        let message = match self.needed("some logic after `~`", Self::expression)? {
            Expr::Call(call) => return Some(Logic::Call(call)),
            Expr::Step(step) => return Some(Logic::Step(*step)),
            Expr::Name(name) if name == "include" => {
                "To include a file, write `INCLUDE file.ink`, in capitals and with no `~`."
            }
            _ => {
                "This logic has no effect. A `~` line sets a variable (`~ x = 1`, `~ x++`), \
                 calls a function (`~ greet()`) or returns from one."
            }
        };
        self.error_with_advice(message.to_owned(), "");
        None
    }

    pub fn variable(&mut self) -> Option<Part> {
        let place = self.place();
        let name = self.declared_name("variable", NameKind::Variable)?;
        let value = Box::new(self.value_for(&name)?);
        let may_name_a_value = matches!(*value, Expr::Name(_) | Expr::List(_));
        if !may_name_a_value && !is_literal(&value) {
            self.error(format!(
                "`{name}` has to start as a number, plain text, a constant, a list or a divert \
                 target. Work out anything else afterwards, with `~ {name} = …`."
            ));
        }
        if self.attempt(Self::comma_between_items).is_some() {
            self.error("A `VAR` holds one value. To declare a list of items, use `LIST`.");
        }
        let kind = PartKind::Variable { name, value };
        Some(Part { kind, place })
    }

    pub fn constant(&mut self) -> Option<Part> {
        let name = self.declared_name("constant", NameKind::Constant)?;
        let value = Box::new(self.value_for(&name)?);
        if !is_literal(&value) {
            self.error(format!(
                "The constant `{name}` has to be a number, `true`, `false` or plain text in \
                 quotes, with no logic."
            ));
        }
        Some(self.part(PartKind::Constant { name, value }))
    }

    /// Reads `name =`.
    fn declared_name(&mut self, noun: &str, kind: NameKind) -> Option<String> {
        self.spaces();
        let name = self.needed(&format!("a name for the {noun}"), Self::name)?;
        self.note(name, Role::Declares(kind));
        self.spaces();
        if !self.eat("=") {
            self.missing(&format!("`=` and a first value for `{name}`"));
            return None;
        }
        Some(name.to_owned())
    }

    pub fn list(&mut self) -> Option<Part> {
        let place = self.place();
        let name = self.declared_name("list", NameKind::List)?;
        let mut items = vec![self.needed("the list's first item", |parser| {
            parser.spaces_and_blank_lines();
            parser.list_item(1)
        })?];
        while let Some(item) = self.attempt(|parser| {
            parser.comma_between_items()?;
            parser.list_item(items.last()?.value.wrapping_add(1))
        }) {
            items.push(item);
        }
        let kind = PartKind::List(List { name, items });
        Some(Part { kind, place })
    }

    fn comma_between_items(&mut self) -> Option<()> {
        self.spaces_and_blank_lines();
        self.take(",")?;
        self.spaces_and_blank_lines();
        Some(())
    }

    /// `item`, `item = 2`, `(item)`, `(item) = 2` or `(item = 2)`.
    fn list_item(&mut self, mut value: i32) -> Option<ListItem> {
        let starts_in_list = self.eat("(");
        self.spaces();
        let name = self.name_as(Role::Declares(NameKind::Item))?.to_owned();
        self.spaces();
        let is_open = starts_in_list && !self.eat(")");
        self.spaces();
        if self.eat("=") {
            self.spaces();
            let number = self.needed("a whole number for the item", Self::integer);
            value = number.unwrap_or(value);
        }
        if is_open {
            self.spaces();
            self.require(")", "to close the list item");
        }
        Some(ListItem {
            name,
            value,
            starts_in_list,
            place: self.place(),
        })
    }
}

fn is_literal(value: &Expr) -> bool {
    match value {
        Expr::Int(_) | Expr::Float(_) | Expr::Bool(_) | Expr::DivertTarget(_) => true,
        _ => value.plain_text().is_some(),
    }
}
