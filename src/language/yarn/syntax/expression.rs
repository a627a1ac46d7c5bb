//! Expressions, read into postfix order.

use super::cursor::{Cursor, Parsed, starts_name};
use super::tree::Term;
use crate::language::yarn::library::{Operator, Standard};
use crate::language::yarn::program::Value;
use crate::source::Role;

/// How deep brackets, calls and signs may nest.
const MAX_DEPTH: usize = 100;

/// Each spelling with how tightly it binds. `and`, `or` and `xor` bind alike. A symbol comes before
/// any that it begins with.
const BINARY_OPERATORS: [(&str, Operator, u8); 24] = [
    ("&&", Operator::And, 0),
    ("and", Operator::And, 0),
    ("||", Operator::Or, 0),
    ("or", Operator::Or, 0),
    ("^", Operator::Xor, 0),
    ("xor", Operator::Xor, 0),
    ("==", Operator::EqualTo, 1),
    ("is", Operator::EqualTo, 1),
    ("eq", Operator::EqualTo, 1),
    ("!=", Operator::NotEqualTo, 1),
    ("neq", Operator::NotEqualTo, 1),
    ("<=", Operator::LessThanOrEqualTo, 2),
    ("lte", Operator::LessThanOrEqualTo, 2),
    (">=", Operator::GreaterThanOrEqualTo, 2),
    ("gte", Operator::GreaterThanOrEqualTo, 2),
    ("<", Operator::LessThan, 2),
    ("lt", Operator::LessThan, 2),
    (">", Operator::GreaterThan, 2),
    ("gt", Operator::GreaterThan, 2),
    ("+", Operator::Add, 3),
    ("-", Operator::Minus, 3),
    ("*", Operator::Multiply, 4),
    ("/", Operator::Divide, 4),
    ("%", Operator::Modulo, 4),
];

/// Reads as much as makes one expression.
pub fn expression(cursor: &mut Cursor) -> Parsed<Vec<Term>> {
    let mut parser = Parser {
        cursor,
        terms: Vec::new(),
        depth: 0,
    };
    parser.binary(0)?;
    let terms = parser.terms;
    let mut ahead = *cursor;
    if ahead.eat("=") {
        return Err("To compare two values, write `==`. A single `=` only sets a variable.".into());
    }
    Ok(terms)
}

/// Reads a text that is one expression and nothing else.
pub fn whole_expression(text: &str) -> Parsed<Vec<Term>> {
    let mut cursor = Cursor::new(text.trim());
    let terms = expression(&mut cursor)?;
    if !cursor.is_done() {
        return Err(cursor.expected("an operator such as `and` or `==`"));
    }
    Ok(terms)
}

pub fn variable(cursor: &mut Cursor, role: Role) -> Parsed<String> {
    let (mut ahead, start) = (*cursor, cursor.rest);
    if !(ahead.eat("$") && ahead.rest.starts_with(starts_name)) {
        return Err(cursor.expected("a variable, which is a `$` and a name"));
    }
    *cursor = ahead;
    let name = cursor.name().unwrap_or_default();
    cursor.note_since(start, role);
    Ok(format!("${name}"))
}

struct Parser<'a, 'text> {
    cursor: &'a mut Cursor<'text>,
    terms: Vec<Term>,
    depth: usize,
}

impl Parser<'_, '_> {
    fn binary(&mut self, weakest: u8) -> Parsed<()> {
        self.unary()?;
        while let Some((operator, strength)) = self.binary_operator(weakest) {
            self.binary(strength + 1)?;
            self.terms.push(Term::Operator(operator));
        }
        Ok(())
    }

    fn binary_operator(&mut self, weakest: u8) -> Option<(Operator, u8)> {
        let mut ahead = *self.cursor;
        if ahead.is_done() || ahead.rest.starts_with(">>") {
            return None;
        }
        let word = ahead.name();
        let &(_, operator, strength) =
            BINARY_OPERATORS.iter().find(|(spelling, ..)| match word {
                Some(word) => word == *spelling,
                None => ahead.eat_adjacent(spelling),
            })?;
        if strength < weakest {
            return None;
        }
        *self.cursor = ahead;
        Some((operator, strength))
    }

    fn unary(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!(
                "This expression nests more than {MAX_DEPTH} deep. Split it up."
            ));
        }
        let term = if self.cursor.eat("-") {
            self.unary()?;
            Term::Operator(Operator::UnaryMinus)
        } else if self.cursor.eat("!") || self.cursor.eat_word("not") {
            self.unary()?;
            Term::Operator(Operator::Not)
        } else {
            self.primary()?
        };
        self.terms.push(term);
        self.depth -= 1;
        Ok(())
    }

    /// Returns the last term, after pushing any that come before it.
    fn primary(&mut self) -> Parsed<Term> {
        if self.cursor.eat("(") {
            self.binary(0)?;
            self.cursor.expect(")", "to close the bracket")?;
            return Ok(Term::Parentheses);
        }
        if let Some(name) = self.cursor.name() {
            return self.named(name);
        }
        match self.cursor.rest.chars().next() {
            Some('$') => variable(self.cursor, Role::Value).map(Term::Variable),
            Some('"') => self.string(),
            Some('0'..='9') => Ok(self.number()),
            Some('.') => self.case(None),
            Some('\'' | '‘' | '’' | '“' | '”') => Err(
                "Text in an expression goes between straight double quotes: \"like this\".".into(),
            ),
            _ => Err(self.cursor.expected("a value")),
        }
    }

    fn named(&mut self, name: &str) -> Parsed<Term> {
        if let Ok(value) = name.parse() {
            self.cursor.note(name, Role::Keyword);
            return Ok(Term::Value(Value::Bool(value)));
        }
        if self.cursor.eat("(") {
            self.cursor.note(name, Role::Call);
            return self.call(name);
        }
        if self.cursor.rest.starts_with('.') {
            self.cursor.note(name, Role::Value);
            return self.case(Some(name));
        }
        let lower = name.to_lowercase();
        Err(match lower.as_str() {
            "null" => "Yarn has no `null`. Use a number, a string, `true` or `false`.".into(),
            "true" | "false" => format!("`{name}` isn't a value. Did you mean `{lower}`?"),
            _ => format!(
                "`{name}` isn't a value. Did you mean the variable `${name}`, or the text `\"{name}\"`?"
            ),
        })
    }

    fn call(&mut self, name: &str) -> Parsed<Term> {
        let mut arguments = 0;
        while !self.cursor.eat(")") {
            if arguments > 0 && !self.cursor.eat(",") {
                return Err(self
                    .cursor
                    .expected(&format!("`,` or `)` in the call to `{name}`")));
            }
            let mut node = *self.cursor;
            self.binary(0)?;
            arguments += 1;
            let takes_node = matches!(
                Standard::named(name),
                Some(Standard::Visited | Standard::VisitedCount | Standard::HasAnyContent)
            );
            if takes_node && node.eat("\"") {
                let title = node.take_while(|c| c != '"');
                node.note(title, Role::Target);
            }
        }
        let name = name.to_owned();
        Ok(Term::Call { name, arguments })
    }

    fn case(&mut self, of: Option<&str>) -> Parsed<Term> {
        self.cursor.take_char();
        if self.cursor.rest.starts_with(|c: char| c.is_ascii_digit()) {
            return Err("A number needs a digit before its point, as in `0.5`.".into());
        }
        let name = self.cursor.name_as(Role::Value);
        let name = name.ok_or_else(|| self.cursor.expected("an enum's case after the `.`"))?;
        Ok(Term::Case {
            of: of.map(str::to_owned),
            name: name.to_owned(),
        })
    }

    fn number(&mut self) -> Term {
        let start = self.cursor.rest;
        self.cursor.take_while(|c| c.is_ascii_digit());
        let mut ahead = *self.cursor;
        if ahead.eat_adjacent(".") && !ahead.take_while(|c| c.is_ascii_digit()).is_empty() {
            *self.cursor = ahead;
        }
        let digits = &start[..start.len() - self.cursor.rest.len()];
        Term::Value(Value::Number(digits.parse().unwrap_or_default()))
    }

    fn string(&mut self) -> Parsed<Term> {
        let start = self.cursor.rest;
        self.cursor.take_char();
        loop {
            match self.cursor.take_char() {
                Some('"') => break,
                Some('\\') if !matches!(self.cursor.take_char(), Some('"' | '\\')) => {
                    return Err(
                        "In a string, a backslash can only come before `\"` or `\\`.".into(),
                    );
                }
                Some(_) => {}
                None => return Err("This string has no closing `\"`.".into()),
            }
        }
        // Yarn Spinner keeps the backslashes, and strips every quote from both ends.
        let quoted = &start[..start.len() - self.cursor.rest.len()];
        self.cursor.note(quoted, Role::String);
        Ok(Term::Value(Value::String(
            quoted.trim_matches('"').to_owned(),
        )))
    }
}
