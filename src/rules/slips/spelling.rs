//! `slip-spelling`: a text, node or variable that is a letter away from the one that was meant.

use rustc_hash::FxHashSet;

use super::ink::Role;
use super::spot::Spot;
use super::values::Values;
use super::{Ink, Slips, Yarn, warning_if};
use crate::language::ink::json::tree::Native;
use crate::language::yarn::library::Operator;
use crate::language::yarn::program::Value;
use crate::language::yarn::syntax::tree::{self, Term};
use crate::project::settings::Rule;
use crate::rules::words;
use crate::source::{MAX_SUGGESTIONS, closest_name};

/// Pairs of a variable and a text that some line gives it, whether or not that line can run.
type Given<'a> = FxHashSet<(&'a str, &'a str)>;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    let given = ink.uses.iter().filter_map(|used| match used.role {
        Role::Assigned(name) => Some((name, used.expr.plain_text()?)),
        _ => None,
    });
    let given: Given = given.collect();
    ink.each_comparison(|used, name, operator, other| {
        if let (Native::Equal | Native::NotEqual, Some(text)) = (operator, other.plain_text())
            && ink.variables.contains(name)
            && let Some(line) = ink.spot(used.place)
        {
            compared(&ink.values, &given, (name, text), line, slips);
        }
    });
}

fn compared(values: &Values, given: &Given, pair: (&str, &str), line: Spot, slips: &mut Slips) {
    let (name, text) = pair;
    let Some(mut held) = values.texts(name).filter(|held| !held.contains(&text)) else {
        return;
    };
    let Some(meant) = near_miss(text, held.iter().copied()).filter(|_| !given.contains(&pair))
    else {
        return;
    };
    held.sort_unstable();
    let held = words::names(held.iter().map(|it| format!("\"{it}\""))).replace('`', "");
    let message = format!(
        "`{name}` is never \"{text}\": its only values are {held}. Did you mean \"{meant}\"?"
    );
    // The slip may as well be in the line that sets it.
    let quoted = line.find(&format!("\"{text}\""));
    let edit = quoted.map(|at| at.replace(format!("\"{meant}\"")));
    (slips.warn(Rule::SlipSpelling, quoted.unwrap_or(line), message)).fix(false, edit);
}

/// Words that differ only in a number, or in a last capital, are a series and no slip.
fn near_miss<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let stem = |word: &str| -> String {
        let letters = word.trim_end_matches(char::is_uppercase).chars();
        letters.filter(|it| !it.is_ascii_digit()).collect()
    };
    let is_same = |other: &str| other.trim().to_lowercase() == word.trim().to_lowercase();
    let is_slip = |other: &&str| {
        let (short, long) = (word.len().min(other.len()), word.len().max(other.len()));
        let is_opposite = long - short == 2 && (word.ends_with(*other) || other.ends_with(word));
        is_same(other) || long > 3 && !is_opposite && stem(word) != stem(other)
    };
    let known: Vec<&str> = known.filter(is_slip).collect();
    (known.iter().copied().find(|other| is_same(other))).or_else(|| closest_name(word, known))
}

pub fn yarn(yarn: &Yarn, slips: &mut Slips) {
    let expressions = &yarn.script.expressions;
    let given = expressions
        .iter()
        .filter_map(|it| match (&it.role, &it.terms[..]) {
            (tree::Role::Assignment(name), [Term::Value(Value::String(text))]) => {
                Some((&**name, &**text))
            }
            _ => None,
        });
    let given: Given = given.collect();
    let mut suggestions = 0..MAX_SUGGESTIONS;
    for expression in expressions {
        let line = || yarn.spot(expression.place);
        for terms in expression.terms.windows(3) {
            if let [
                Term::Variable(name),
                Term::Value(Value::String(text)),
                Term::Operator(operator),
            ]
            | [
                Term::Value(Value::String(text)),
                Term::Variable(name),
                Term::Operator(operator),
            ] = terms
                && matches!(operator, Operator::EqualTo | Operator::NotEqualTo)
                && let Some(line) = line()
            {
                compared(&yarn.values, &given, (name, text), line, slips);
            }
        }
        for terms in expression.terms.windows(2) {
            if let [
                Term::Value(Value::String(title)),
                Term::Call { name, arguments: 1 },
            ] = terms
                && ["visited", "visited_count"].contains(&&**name)
                && !yarn
                    .titles
                    .contains(title.split('.').next().unwrap_or(title))
                && !yarn.titles.contains(&**title)
                && let Some(line) = line()
            {
                let meant = (suggestions.next())
                    .and_then(|_| closest_name(title, yarn.titles.iter().copied()));
                unknown_node(name, title, meant, line, slips);
            }
        }
    }
    lone_variables(yarn, slips);
}

fn unknown_node(function: &str, title: &str, meant: Option<&str>, line: Spot, slips: &mut Slips) {
    let result = if function == "visited" { "false" } else { "0" };
    let cure = meant.map_or("Use a node's title.".into(), |it| {
        format!("Did you mean `{it}`?")
    });
    let message =
        format!("No node is called `{title}`, so `{function}` is always {result}. {cure}");
    let quoted = line.find(&format!("\"{title}\""));
    let edit = quoted
        .zip(meant)
        .map(|(at, meant)| at.replace(format!("\"{meant}\"")));
    let is_safe = meant.is_some_and(|meant| meant.eq_ignore_ascii_case(title));
    // With no likely title, the node may be in a file that isn't checked.
    let level = warning_if(meant.is_some());
    (slips.add(Rule::SlipSpelling, level, quoted.unwrap_or(line), message)).fix(is_safe, edit);
}

/// Yarn makes a new variable of any name, so a misspelt one is only set or only read.
fn lone_variables(yarn: &Yarn, slips: &mut Slips) {
    let (mut read, mut set) = (FxHashSet::default(), FxHashSet::default());
    let mut declared = FxHashSet::default();
    for expression in &yarn.script.expressions {
        read.extend(expression.variables());
        match &expression.role {
            tree::Role::Assignment(name) => set.insert(name.as_str()),
            tree::Role::Declaration { variable, .. } => declared.insert(variable.as_str()),
            _ => false,
        };
    }
    let mut suggestions = 0..MAX_SUGGESTIONS;
    let mut tried = FxHashSet::default();
    for expression in &yarn.script.expressions {
        let target = match &expression.role {
            tree::Role::Assignment(name) => Some(name.as_str()),
            _ => None,
        };
        for name in expression.variables().chain(target) {
            let is_read = read.contains(name);
            let is_lone = is_read != set.contains(name) && !declared.contains(name);
            if !is_lone || !tried.insert(name) || suggestions.next().is_none() {
                continue;
            }
            // Of two lone names, the one that is read is told.
            let is_partner = |other: &&str| match is_read {
                true => set.contains(other) || declared.contains(other),
                false => read.contains(other) && (set.contains(other) || declared.contains(other)),
            };
            let is_close = |other: &&str| {
                let plain = |name: &str| name.to_lowercase().replace('_', "");
                strsim::osa_distance(&plain(name), &plain(other)) <= 1
            };
            let partners = yarn.variables.iter().copied().filter(is_partner);
            let Some(meant) = near_miss(name, partners).filter(is_close) else {
                continue;
            };
            let Some(at) = yarn
                .spot(expression.place)
                .and_then(|line| line.find_word(name))
            else {
                continue;
            };
            let message = format!(
                "`{name}` isn't declared and nothing {} it, so Yarn makes it a variable of its own. \
                 Did you mean `{meant}`?",
                if is_read { "sets" } else { "reads" }
            );
            let level = warning_if(!yarn.values.is_games(name) || name.eq_ignore_ascii_case(meant));
            (slips.add(Rule::SlipSpelling, level, at, message)).fix(false, [at.replace(meant)]);
        }
    }
}
