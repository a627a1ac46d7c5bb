//! What stands between `<<` and `>>`.

use super::Reader;
use super::body::Token;
use super::cursor::{Cursor, KEYWORDS, Parsed, keyword};
use super::expression::{expression, variable};
use super::line::hashtags;
use super::tree::{Case, Destination, ExpressionId, Role, StatementKind, Template, Term};
use crate::language::yarn::library::Operator;
use crate::language::yarn::program::Value;
use crate::source::{self, NameKind, Role::Declares};

const COMPOUND_ASSIGNMENTS: [(&str, Operator); 5] = [
    ("+=", Operator::Add),
    ("-=", Operator::Minus),
    ("*=", Operator::Multiply),
    ("/=", Operator::Divide),
    ("%=", Operator::Modulo),
];

impl Reader<'_> {
    /// Reads what follows a `<<`.
    pub(super) fn command(&mut self, cursor: &mut Cursor) -> Option<Token> {
        let keyword = keyword(cursor);
        let parsed = match keyword {
            Some(keyword) => self.keyword_command(keyword, cursor),
            None => self.game_command(cursor).map(Token::Statement),
        };
        self.recover(cursor, parsed)
            .or_else(|| self.stand_in(keyword))
    }

    fn keyword_command(&mut self, keyword: &str, cursor: &mut Cursor) -> Parsed<Token> {
        let token = match keyword {
            "if" => return self.condition(cursor).map(Token::If),
            "elseif" => return self.condition(cursor).map(Token::ElseIf),
            "once" => return self.once(cursor).map(Token::Once),
            "else" if cursor.eat_word("if") => return Err("Write `elseif` as one word.".into()),
            "else" => Token::Else,
            "endif" => Token::EndIf,
            "endonce" => Token::EndOnce,
            "enum" => self.enum_heading(cursor)?,
            "case" => self.case(cursor)?,
            "endenum" => Token::EndEnum,
            _ => Token::Statement(self.statement(keyword, cursor)?),
        };
        close(cursor)?;
        Ok(token)
    }

    fn statement(&mut self, keyword: &str, cursor: &mut Cursor) -> Parsed<StatementKind> {
        match keyword {
            "set" => self.set(cursor),
            "declare" => self.declare(cursor),
            "call" => self.call(cursor),
            "jump" => self.destination(cursor).map(StatementKind::Jump),
            "detour" => self.destination(cursor).map(StatementKind::Detour),
            "return" => Ok(StatementKind::Return),
            _ => Err(format!(
                "Yarn keeps the word `{keyword}` for itself. Give this command another name."
            )),
        }
    }

    /// Keeps the blocks in step after a slip, so that the `endif` isn't reported as well.
    fn stand_in(&mut self, keyword: Option<&str>) -> Option<Token> {
        Some(match keyword {
            Some("if") => Token::If(self.add_expression(Vec::new(), Role::Free)),
            Some("once") => Token::Once(None),
            Some("enum") => Token::Enum(String::new()),
            Some("endif") => Token::EndIf,
            Some("endonce") => Token::EndOnce,
            Some("endenum") => Token::EndEnum,
            Some("case") => Token::Case(None),
            Some("else" | "elseif") => return None,
            _ => Token::Statement(StatementKind::Declaration),
        })
    }

    /// Reads what follows an `if`, with its `>>`.
    pub(super) fn condition(&mut self, cursor: &mut Cursor) -> Parsed<ExpressionId> {
        let terms = expression(cursor)?;
        close(cursor)?;
        Ok(self.add_expression(terms, Role::Condition))
    }

    /// Reads what follows a `once`, with its `>>`.
    pub(super) fn once(&mut self, cursor: &mut Cursor) -> Parsed<Option<ExpressionId>> {
        self.note_newer_syntax("`once`");
        if cursor.eat_word("if") {
            return self.condition(cursor).map(Some);
        }
        close(cursor).map(|()| None)
    }

    fn set(&mut self, cursor: &mut Cursor) -> Parsed<StatementKind> {
        let name = variable(cursor, source::Role::Value)?;
        let mut terms = Vec::new();
        if let Some(&(_, operator)) = COMPOUND_ASSIGNMENTS
            .iter()
            .find(|(sign, _)| cursor.eat(sign))
        {
            terms.push(Term::Variable(name.clone()));
            terms.extend(expression(cursor)?);
            terms.push(Term::Operator(operator));
        } else {
            terms = assigned_value(cursor, &name)?;
        }
        let value = self.add_expression(terms, Role::Assignment(name.clone()));
        Ok(StatementKind::Set(name, value))
    }

    fn declare(&mut self, cursor: &mut Cursor) -> Parsed<StatementKind> {
        let variable = variable(cursor, Declares(NameKind::Variable))?;
        let terms = assigned_value(cursor, &variable)?;
        let mut type_name = None;
        if cursor.eat_word("as") {
            let name = cursor.name_as(source::Role::Value);
            type_name = Some(
                name.ok_or_else(|| cursor.expected("a type after `as`"))?
                    .to_owned(),
            );
        }
        self.add_expression(
            terms,
            Role::Declaration {
                variable,
                type_name,
            },
        );
        Ok(StatementKind::Declaration)
    }

    fn call(&mut self, cursor: &mut Cursor) -> Parsed<StatementKind> {
        let terms = expression(cursor)?;
        if !matches!(terms.last(), Some(Term::Call { .. })) {
            return Err("`call` takes one function call, as in `<<call ring_bell()>>`.".into());
        }
        Ok(StatementKind::Call(self.add_expression(terms, Role::Free)))
    }

    fn destination(&mut self, cursor: &mut Cursor) -> Parsed<Destination> {
        if cursor.eat("{") {
            let name = self.expression(cursor, Role::Destination)?;
            cursor.expect("}", "to close the `{`")?;
            return Ok(Destination::Computed(name));
        }
        let name = cursor.name_as(source::Role::Target);
        let name =
            name.ok_or_else(|| cursor.expected("a node's title, or an expression in `{ }`"))?;
        self.script.destinations.push((name.to_owned(), self.place));
        Ok(Destination::Named(name.to_owned()))
    }

    fn enum_heading(&mut self, cursor: &mut Cursor) -> Parsed<Token> {
        self.note_newer_syntax("An enum");
        let name = cursor.name_as(Declares(NameKind::List));
        let name = name.ok_or_else(|| cursor.expected("the enum's name"))?;
        Ok(Token::Enum(name.to_owned()))
    }

    fn case(&mut self, cursor: &mut Cursor) -> Parsed<Token> {
        let name = cursor.name_as(Declares(NameKind::Item));
        let name = name
            .ok_or_else(|| cursor.expected("the case's name"))?
            .to_owned();
        let mut value = None;
        if cursor.eat("=") || cursor.eat_word("to") {
            value = Some(match expression(cursor)?.as_slice() {
                [Term::Value(text @ Value::String(_))] => text.clone(),
                [Term::Value(Value::Number(number))] if number.fract() == 0.0 => {
                    Value::Number(*number)
                }
                [
                    Term::Value(Value::Number(number)),
                    Term::Operator(Operator::UnaryMinus),
                ] if number.fract() == 0.0 => Value::Number(-number),
                _ => {
                    return Err(
                        "A case's value must be a whole number, or a string in quotes.".into(),
                    );
                }
            });
        }
        let place = self.place;
        Ok(Token::Case(Some(Case { name, value, place })))
    }

    fn game_command(&mut self, cursor: &mut Cursor) -> Parsed<StatementKind> {
        cursor.skip_spaces();
        let mut template = Template::default();
        loop {
            let words = cursor.take_while(|c| c != '>' && c != '{');
            cursor.note(words, source::Role::String);
            template.text += words;
            if !cursor.eat_adjacent("{") {
                break;
            }
            self.substitution(cursor, &mut template)?;
        }
        close(cursor).map_err(|message| message + run_on_keyword_hint(&template.text))?;
        hashtags(cursor)?;
        if template.text.starts_with('<') {
            self.report
                .warning(self.place, "This command starts with more than two `<`.");
        }
        match template.text.as_str() {
            "" => Err("There is no command between `<<` and `>>`.".into()),
            "stop" => Ok(StatementKind::Stop),
            _ => Ok(StatementKind::Command(template)),
        }
    }
}

fn assigned_value(cursor: &mut Cursor, variable: &str) -> Parsed<Vec<Term>> {
    cursor.skip_spaces();
    if cursor.rest.starts_with("==") || !(cursor.eat("=") || cursor.eat_word("to")) {
        return Err(cursor.expected(&format!("`=` or `to`, and a value for `{variable}`")));
    }
    expression(cursor)
}

fn close(cursor: &mut Cursor) -> Parsed<()> {
    cursor.expect(">>", "to close the command")
}

fn run_on_keyword_hint(command: &str) -> &'static str {
    match Cursor::new(command).name() {
        Some(word) if KEYWORDS.contains(&word) => {
            " The command's first word needs a space after it."
        }
        _ => "",
    }
}
