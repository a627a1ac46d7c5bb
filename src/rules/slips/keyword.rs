//! `slip-keyword`: a keyword that is misspelt, in the wrong case, or of another language.

use super::ink::is_test;
use super::spot::{Spot, split_word};
use super::{Ink, Slips, Yarn, warning_if};
use crate::language::ink::syntax::parse_expression;
use crate::project::settings::Rule;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    for (_, text) in ink
        .prose()
        .filter(|(piece, text)| may_be_keyword(text.text()) && piece.opens_line())
    {
        let (word, rest) = split_word(text.text());
        if word.is_empty() {
            foreign_command(text, slips);
        } else if rest.starts_with([' ', '(', ':']) {
            ink_keyword(ink, text.at(word), slips);
        }
    }
}

/// A quick look at the first letters spares most lines the rest.
fn may_be_keyword(text: &str) -> bool {
    let start = text
        .as_bytes()
        .first_chunk()
        .map(|two: &[u8; 2]| two.map(|it| it.to_ascii_lowercase()));
    matches!(
        start.as_ref(),
        Some(b"va" | b"co" | b"li" | b"ex" | b"in" | b"to" | b"if" | b"<<")
    )
}

fn ink_keyword(ink: &Ink, word: Spot, slips: &mut Slips) -> Option<()> {
    let mut keywords = ["VAR", "CONST", "LIST", "EXTERNAL", "INCLUDE", "TODO", "IF"].into_iter();
    let keyword = keywords.find(|it| it.eq_ignore_ascii_case(word.text()))?;
    let rest = word.at(word.after()).onward().text().trim();
    let (name, after_name) = split_word(rest);
    let value = (after_name.trim_start().strip_prefix('=')).filter(|_| !name.is_empty());
    let fits = match keyword {
        "VAR" | "CONST" => parse_expression(value?.trim_end_matches(';')).is_ok(),
        "LIST" => (value?.split(',')).all(|item| item.split('=').next().is_some_and(is_item)),
        "EXTERNAL" => !name.is_empty() && after_name.starts_with('(') && rest.ends_with(')'),
        "INCLUDE" => rest.ends_with(".ink"),
        "TODO" => rest.starts_with(':'),
        _ => return condition(ink, word, rest, slips),
    };
    if fits && word.text() != keyword {
        let message = format!(
            "ink knows `{keyword}` only in capitals, so this line is shown as text. Write `{keyword}`."
        );
        let is_safe = keyword != "TODO" && !rest.ends_with(';');
        (slips.warn(Rule::SlipKeyword, word, message)).fix(is_safe, [word.replace(keyword)]);
    }
    Some(())
}

fn is_item(text: &str) -> bool {
    let (name, rest) = split_word(text.trim_matches([' ', '\t', '(', ')']));
    !name.is_empty() && rest.is_empty()
}

fn condition(ink: &Ink, word: Spot, rest: &str, slips: &mut Slips) -> Option<()> {
    let test = rest.split(':').next()?.trim_end_matches(" then").trim();
    let logic = ink.as_logic(test)?;
    let has_signs = test.contains(['=', '<', '>', '_']);
    if is_test(&logic) && has_signs || ink.is_yes_or_no(&logic) && rest.ends_with(':') {
        let message = format!(
            "ink has no `if`, so this line is shown as text and tests nothing. Write `{{{test}: …}}`."
        );
        slips.warn(Rule::SlipKeyword, word, message);
    }
    Some(())
}

fn foreign_command(text: Spot, slips: &mut Slips) {
    let commands = [("<<set $", "~ name = value"), ("<<if $", "{condition: …}")];
    if let Some((start, cure)) = commands.iter().find(|it| text.text().starts_with(it.0)) {
        let start = start.trim_end_matches([' ', '$']);
        let message = format!(
            "`{start}` is Yarn or Twine, and ink shows it as text. In ink, write `{cure}`."
        );
        slips.warn(Rule::SlipKeyword, text, message);
    }
}

pub fn yarn(yarn: &Yarn, slips: &mut Slips) {
    for &command in &yarn.commands {
        let (word, rest) = split_word(command.text());
        if word.is_empty() && is_assignment(rest) {
            let message = "Without `set`, this goes to the game as a command, and the variable \
                           doesn't change. Write `<<set …>>`.";
            (slips.warn(Rule::SlipKeyword, command, message)).fix(true, [command.prefix("set ")]);
        } else if let Some(keyword) = meant(yarn, word, rest.trim()) {
            yarn_keyword(command, command.at(word), keyword, slips);
        }
    }
}

pub fn is_meant_for_yarn(yarn: &Yarn, command: Spot) -> bool {
    let (word, rest) = split_word(command.text());
    is_assignment(command.text()) || meant(yarn, word, rest.trim()).is_some()
}

/// The keyword that a command of this shape was meant to start with.
fn meant(yarn: &Yarn, word: &str, rest: &str) -> Option<&'static str> {
    let word = word.to_lowercase();
    let tests = rest.contains('$') || rest.contains("visited");
    let (keywords, others): (&[&str], &[&str]) = match rest {
        "" => (&["else", "endif", "endonce", "once", "stop", "return"], &[]),
        "if" if word == "end" => return Some("endif"),
        _ if yarn.titles.contains(rest) => (&["jump", "detour"], &["goto", "divert", "jumpto"]),
        _ if is_assignment(rest) && word != "if" => (&["set", "declare"], &["let", "var"]),
        _ if tests => (&["elseif", "if"], &["elif"]),
        _ => return None,
    };
    // Short words such as `shop` and `stop` are a letter apart by chance.
    let is_near = |keyword: &&str| {
        let may_differ = !rest.is_empty() && keyword.len() > 2 || keyword.starts_with("end");
        word == *keyword
            || may_differ
                && word.len().abs_diff(keyword.len()) <= 1
                && strsim::osa_distance(&word, keyword) == 1
    };
    let near = keywords.iter().copied().find(is_near);
    near.or(others.contains(&&*word).then(|| keywords[0]))
}

fn is_assignment(text: &str) -> bool {
    let rest = (text.strip_prefix('$')).map_or("", |name| split_word(name).1.trim_start());
    let signs = ["to ", "=", "+=", "-="];
    signs.iter().any(|sign| rest.starts_with(sign)) && !rest.starts_with("==")
}

fn yarn_keyword(command: Spot, word: Spot, keyword: &str, slips: &mut Slips) {
    let is_spelt = word.text().eq_ignore_ascii_case(keyword);
    let (at, written) = match command.text().eq_ignore_ascii_case("end if") {
        true => (command, keyword.to_owned()),
        false if word.after().starts_with([' ', '\t', '>']) => (word, keyword.to_owned()),
        false => (word, format!("{keyword} ")),
    };
    if at.text() == written {
        return;
    }
    let why = match (word.text() == keyword, is_spelt) {
        (true, _) => format!("Without a space after it, `{keyword}` isn't Yarn's own word"),
        (_, true) => "Yarn's own words are in small letters".to_owned(),
        _ => format!("`{}` isn't one of Yarn's own words", at.text()),
    };
    let message = format!(
        "{why}, so this goes to the game as a command. Write `<<{keyword}{}>>`.",
        if at.text() == command.text() {
            ""
        } else {
            " …"
        }
    );
    // A game may well have a `Stop` or a `pump` of its own.
    let may_be_games = ["stop", "return", "once"].contains(&keyword);
    let is_safe = !may_be_games && (is_spelt || keyword == "endif");
    let slip = slips.add(Rule::SlipKeyword, warning_if(!may_be_games), at, message);
    slip.fix(is_safe, [at.replace(written)]);
}
