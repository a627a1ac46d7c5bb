//! What kind of assertion a text states. The expression in it is left to the story's language.

use std::ops::RangeInclusive;

use anyhow::{Error, Result, anyhow};

use crate::project::settings::{AssertAt, Given};
use crate::source::{Place, closest_name};

#[derive(Clone, Debug)]
pub struct Statement {
    pub text: Given<String>,
    /// Its comment, if it stands in the story.
    pub place: Option<Place>,
    pub claim: Claim,
    pub moment: Moment,
    pub expression: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// On every path.
    Holds,
    /// On some path.
    Possible,
    /// The story has so many endings.
    Endings(RangeInclusive<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Moment {
    Always,
    Choices,
    Endings,
    Entering(String),
    Comment(Place),
}

const KINDS: &str = "start with `always:`, `at KNOT:`, `at choices:`, `at endings:`, `possible:`, \
    `possible at KNOT:` or `endings:`";

impl Statement {
    pub fn parse(text: Given<String>, place: Option<Place>, assert_at: AssertAt) -> Result<Self> {
        let unplaced = match (place, assert_at) {
            (Some(place), _) => Moment::Comment(place),
            (None, AssertAt::Changes) => Moment::Always,
            (None, AssertAt::Choices) => Moment::Choices,
        };
        let (claim, moment, expression) =
            read(&text.value, unplaced).map_err(|problem| mistake(&text, &problem))?;
        let expression = expression.trim().to_owned();
        Ok(Self {
            text,
            place,
            claim,
            moment,
            expression,
        })
    }

    pub fn mistake(&self, problem: &str) -> Error {
        mistake(&self.text, problem)
    }

    /// Whether it uses a name, alone or before a dot.
    pub fn mentions(&self, name: &str) -> bool {
        let target = match &self.moment {
            Moment::Entering(target) => Some(target.as_str()),
            _ => None,
        };
        let is_break = |letter: char| !letter.is_alphanumeric() && !"_.".contains(letter);
        let mut words = self.expression.split(is_break).chain(target);
        words.any(|word| word == name || word.split('.').next() == Some(name))
    }
}

fn mistake(text: &Given<String>, problem: &str) -> Error {
    text.mistake(anyhow!(
        "can't use the assertion `{}`: {problem}",
        text.value
    ))
}

fn read(text: &str, unplaced: Moment) -> Result<(Claim, Moment, &str), String> {
    let is_head = |head: &str| !head.contains(['"', '(', '{']);
    let (head, expression) = text
        .split_once(':')
        .filter(|parts| is_head(parts.0))
        .unwrap_or(("", text));
    if expression.trim().is_empty() {
        return Err("it has no condition; write one such as `gold >= 0`".into());
    }
    let head = head.replace("->", " -> ");
    let words: Vec<&str> = head.split_whitespace().collect();
    let (claim, words) = match &words[..] {
        ["endings"] => return Ok((Claim::Endings(count(expression)?), Moment::Endings, "")),
        ["possible", rest @ ..] => (Claim::Possible, rest),
        all => (Claim::Holds, all),
    };
    let moment = match *words {
        [] => unplaced,
        ["always"] if claim == Claim::Holds => Moment::Always,
        ["at", "choices"] => Moment::Choices,
        ["at", "endings"] => Moment::Endings,
        ["at", name] | ["at", "->", name] => Moment::Entering(name.to_owned()),
        _ => {
            return Err(
                match closest_name(words[0], ["always", "possible", "endings"]) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => KINDS.into(),
                },
            );
        }
    };
    Ok((claim, moment, expression))
}

fn count(text: &str) -> Result<RangeInclusive<usize>, String> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let range = match words[..] {
        [number] | ["exactly", number] => number.parse().map(|count| count..=count).ok(),
        ["at", "least", number] => number.parse().map(|count| count..=usize::MAX).ok(),
        ["at", "most", number] => number.parse().map(|count| 0..=count).ok(),
        _ => None,
    };
    range.ok_or_else(|| "write `endings: 5`, `endings: at least 5` or `endings: at most 5`; for a condition at each ending, `at endings: …`".into())
}
