//! Expressions.

use super::ast::{Call, Expr, PartKind, Step};
use super::parser::Parser;
use super::{lookalike, names};
use crate::language::ink::json::tree::Native;
use crate::source::Role;

/// Each operator with how tightly it binds, longer spellings before those that they start with.
/// In ink `-` binds tighter than `+`, and `/` than `*`.
const OPERATORS: [(&str, Native, u8); 21] = [
    ("&&", Native::And, 1),
    ("and", Native::And, 1),
    ("||", Native::Or, 1),
    ("or", Native::Or, 1),
    ("==", Native::Equal, 2),
    ("!=", Native::NotEqual, 2),
    (">=", Native::GreaterOrEqual, 2),
    ("<=", Native::LessOrEqual, 2),
    (">", Native::Greater, 2),
    ("<", Native::Less, 2),
    ("!?", Native::Hasnt, 3),
    ("hasnt", Native::Hasnt, 3),
    ("?", Native::Has, 3),
    ("has", Native::Has, 3),
    ("^", Native::Intersect, 3),
    ("+", Native::Add, 4),
    ("-", Native::Subtract, 5),
    ("*", Native::Multiply, 6),
    ("/", Native::Divide, 7),
    ("%", Native::Remainder, 8),
    ("mod", Native::Remainder, 8),
];

impl Parser<'_> {
    /// Also reads the spaces on both sides.
    pub fn expression(&mut self) -> Option<Expr> {
        self.binding_tighter_than(0)
    }

    fn binding_tighter_than(&mut self, looser: u8) -> Option<Expr> {
        self.spaces();
        let first = self.operand()?;
        let mut rest = Vec::new();
        self.spaces();
        while let Some((spelling, operator, binding)) = self.attempt(|p| p.operator(looser)) {
            let Some(right) = self.attempt(|parser| parser.binding_tighter_than(binding)) else {
                let advice = "If this is text and not logic, put a `\\` before the sign or word.";
                self.missing_with_advice(&format!("a value after `{spelling}`"), advice);
                return None;
            };
            rest.push((operator, right));
        }
        Some(if rest.is_empty() {
            first
        } else {
            Expr::Chain(Box::new(first), rest)
        })
    }

    fn operator(&mut self, looser: u8) -> Option<(&'static str, Native, u8)> {
        let next = self.rest().bytes().next()?;
        let mut operators = OPERATORS.into_iter();
        let found = operators.find(|(word, ..)| word.as_bytes()[0] == next && self.eat(word))?;
        let needs_space = next.is_ascii_alphabetic();
        (found.2 > looser && (!needs_space || self.spaces())).then_some(found)
    }

    fn operand(&mut self) -> Option<Expr> {
        if (self.sees("->") || self.sees("<-"))
            && let Some(target) = self.attempt(Self::divert_target)
        {
            return Some(Expr::DivertTarget(target));
        }
        let operand = match self.sign() {
            Some(sign) => {
                self.spaces();
                let inner = self.attempt(Self::atom).or_else(|| self.signed_operand())?;
                self.apply_sign(sign, inner)
            }
            None => self.atom()?,
        };
        self.spaces();
        Some(self.postfix(operand))
    }

    fn sign(&mut self) -> Option<Native> {
        if self.eat("-") {
            Some(Native::Negate)
        } else {
            (self.eat("!") || self.keyword("not")).then_some(Native::Not)
        }
    }

    fn signed_operand(&mut self) -> Option<Expr> {
        self.peek(Self::sign)?;
        self.nested(Self::operand)
    }

    fn apply_sign(&mut self, sign: Native, operand: Expr) -> Expr {
        match (sign, operand) {
            (Native::Negate, Expr::Int(value)) => Expr::Int(-value),
            (Native::Negate, Expr::Float(value)) => Expr::Float(-value),
            (Native::Negate, Expr::Bool(value)) => {
                self.error(format!(
                    "`-{value}` means nothing. Did you mean `not {value}`?"
                ));
                Expr::Bool(value)
            }
            (_, Expr::Int(value)) => Expr::Bool(value == 0),
            (_, Expr::Float(value)) => Expr::Bool(value == 0.0),
            (_, Expr::Bool(value)) => Expr::Bool(!value),
            (_, operand) => Expr::Unary(sign, Box::new(operand)),
        }
    }

    fn postfix(&mut self, operand: Expr) -> Expr {
        let operator = if self.eat("++") {
            Native::Add
        } else if self.eat("--") {
            Native::Subtract
        } else {
            return operand;
        };
        let Expr::Name(name) = operand else {
            self.error("`++` and `--` work only on a variable.");
            return operand;
        };
        Expr::Step(Box::new(Step {
            name,
            operator,
            amount: Expr::Int(1),
        }))
    }

    pub fn refuse_step(&mut self, value: &Expr) {
        if let Expr::Step(step) = value {
            let (name, sign) = (&step.name, step.operator.spelling());
            self.error(format!(
                "`{name}{sign}{sign}` changes a variable, so it needs a `~` line of its own. \
                 If this is text, put a `\\` before the first `{sign}`."
            ));
        }
    }

    fn atom(&mut self) -> Option<Expr> {
        if self.sees("(") {
            (self.attempt(Self::list_value)).or_else(|| self.nested(Self::parenthesised))
        } else if self.sees("\"") {
            Some(self.string())
        } else if let Some(name) = self.name() {
            self.after_name(name)
        } else {
            self.number()
        }
    }

    fn after_name(&mut self, name: &str) -> Option<Expr> {
        let mut path = name.to_owned();
        let arguments = self.attempt(|parser| {
            parser.spaces();
            parser.arguments()
        });
        if let Some(arguments) = arguments {
            self.note(name, Role::Call);
            return Some(Expr::Call(Call { path, arguments }));
        }
        if names::is_reserved(name) {
            self.note(name, Role::Keyword);
            return name.parse().ok().map(Expr::Bool);
        }
        self.note(name, Role::Value);
        while self.spaced(".")
            && let Some(name) = self.name_as(Role::Value)
        {
            path.extend([".", name]);
        }
        Some(Expr::Name(path))
    }

    /// Reads `expected` and the spaces around it, or nothing.
    fn spaced(&mut self, expected: &str) -> bool {
        let rule = |parser: &mut Self| {
            parser.spaces();
            parser.take(expected).map(|()| parser.spaces())
        };
        self.attempt(rule).is_some()
    }

    pub fn arguments(&mut self) -> Option<Vec<Expr>> {
        self.take("(")?;
        let mut arguments = Vec::new();
        while let Some(argument) = self.nested(Self::expression) {
            arguments.push(argument);
            if !self.eat(",") {
                break;
            }
        }
        self.spaces();
        self.require(")", "to close the arguments");
        Some(arguments)
    }

    fn parenthesised(&mut self) -> Option<Expr> {
        self.take("(")?;
        let inner = self.expression()?;
        self.require(")", "to close a `(`");
        Some(inner)
    }

    /// Any lone name in brackets is a list, even if it names a variable.
    fn list_value(&mut self) -> Option<Expr> {
        self.take("(")?;
        let mut items = Vec::new();
        while let Some(item) = self.attempt(|parser| parser.listed_item(items.is_empty())) {
            items.push(item);
        }
        self.spaces();
        self.take(")")?;
        Some(Expr::List(items))
    }

    fn listed_item(&mut self, is_first: bool) -> Option<String> {
        if !is_first && !self.spaced(",") {
            return None;
        }
        self.spaces();
        let mut item = self.name_as(Role::Value)?.to_owned();
        if self.eat(".") {
            let name = self.needed("the name of a list item after the dot", |parser| {
                parser.name_as(Role::Value)
            });
            item.extend([".", name.unwrap_or_default()]);
        }
        Some(item)
    }

    fn number(&mut self) -> Option<Expr> {
        let whole = self.integer()?;
        if !self.eat(".") {
            return Some(Expr::Int(whole));
        }
        let fraction = self.take_while(|byte| byte.is_ascii_digit());
        format!("{whole}.{fraction}").parse().ok().map(Expr::Float)
    }

    pub fn integer(&mut self) -> Option<i32> {
        let sign = if self.eat("-") { -1 } else { 1 };
        self.spaces();
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let number = digits.parse::<i32>().ok();
        if number.is_none() && !digits.is_empty() {
            self.error(format!(
                "The number {digits:.30} is too large. ink counts up to {}.",
                i32::MAX
            ));
        }
        number.map(|number| sign * number)
    }

    fn string(&mut self) -> Expr {
        self.eat("\"");
        let inside = self.rest();
        self.at.in_string = true;
        let parts = self.nested(Self::content);
        if !self.eat("\"") {
            let hint = lookalike::quote_hint(&inside[..inside.len() - self.rest().len()]);
            self.missing_with_advice("`\"` to close the string", &hint.unwrap_or_default());
        }
        self.at.in_string = false;
        let parts = parts.unwrap_or_else(|| vec![self.part(PartKind::Text(String::new()))]);
        if (parts.iter()).any(|part| matches!(part.kind, PartKind::Divert(..))) {
            self.error("A string can't hold a divert. To show an arrow, put a `\\` before it.");
        }
        Expr::String(parts)
    }
}
