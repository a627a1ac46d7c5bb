//! Lays out headings, lists, paths and snippets, and keeps story text from acting on the terminal.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use serde_json::Value;

use crate::project::story::Story;
use crate::report::quoting::quote_inputs;
use crate::report::{Finding, Level};
use crate::source::Place;

const MAX_ITEMS: usize = 10;
const MAX_IN_BRACKETS: usize = 3;
/// A longer path shows its start and its end.
const MAX_CHOICES: usize = 8;
const MAX_CHOICE_CHARS: usize = 40;
const MAX_SNIPPET_CHARS: usize = 110;

pub const DIM: Style = Style::new().dimmed();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    Bad,
    Warning,
    Note,
}

impl From<Level> for Tone {
    fn from(level: Level) -> Self {
        match level {
            Level::Error => Self::Bad,
            Level::Warning => Self::Warning,
            Level::Note => Self::Note,
        }
    }
}

impl Tone {
    pub fn sign(self) -> char {
        match self {
            Self::Good => '✓',
            Self::Bad => '✗',
            Self::Warning => '⚠',
            Self::Note => '•',
        }
    }

    pub fn line(self, text: &str) -> String {
        let colour = match self {
            Self::Good => AnsiColor::Green,
            Self::Bad => AnsiColor::Red,
            Self::Warning => AnsiColor::Yellow,
            Self::Note => AnsiColor::Blue,
        };
        let sign = self.sign();
        let style = colour.on_default().bold();
        format!("{style}{sign}{style:#} {}\n", plain(text))
    }
}

pub struct Page<'a> {
    story: &'a Story,
    pub shows_all: bool,
    has_cut_repro: bool,
    text: String,
}

impl<'a> Page<'a> {
    pub fn new(story: &'a Story, shows_all: bool) -> Self {
        Self {
            story,
            shows_all,
            has_cut_repro: false,
            text: String::new(),
        }
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn heading(&mut self, tone: Tone, text: &str) {
        self.text += &tone.line(text);
    }

    pub fn item(&mut self, text: &str) {
        _ = writeln!(self.text, "    {}", plain(text));
    }

    pub fn detail(&mut self, text: &str) {
        _ = writeln!(self.text, "      {}", plain(text));
    }

    pub fn aside(&mut self, text: &str) {
        _ = writeln!(self.text, "    {DIM}{}{DIM:#}", plain(text));
    }

    pub fn list<T>(&mut self, items: &[T], mut show: impl FnMut(&mut Self, &T)) {
        let count = if self.shows_all || items.len() <= MAX_ITEMS + 1 {
            items.len()
        } else {
            MAX_ITEMS
        };
        items[..count].iter().for_each(|item| show(self, item));
        if count < items.len() {
            self.aside(&format!(
                "… and {} more (--all shows them)",
                items.len() - count
            ));
        }
    }

    pub fn clip(&self, text: &str, most: usize) -> String {
        if self.shows_all {
            text.to_owned()
        } else {
            clip(text, most)
        }
    }

    pub fn path(&self, choices: &[String], inputs: &[Value]) -> String {
        path(choices, inputs, self.shows_all)
    }

    /// The first that is cut says how to get it whole.
    pub fn repro(&mut self, choices: &[String], inputs: &[Value]) {
        let shown = self.path(choices, inputs);
        self.detail(&format!("repro: {shown}"));
        if shown != path(choices, inputs, true) && !std::mem::replace(&mut self.has_cut_repro, true)
        {
            self.aside(
                "  --all shows it whole, and --json has its `inputs` for `inkcheck play --inputs`",
            );
        }
    }

    /// " (a, b, c and 9 more)", or nothing.
    pub fn in_brackets(&self, items: &[String]) -> String {
        match items.split_at(if self.shows_all {
            items.len()
        } else {
            items.len().min(MAX_IN_BRACKETS)
        }) {
            ([], _) => String::new(),
            (shown, []) => format!(" ({})", shown.join(", ")),
            (shown, rest) => format!(" ({} and {} more)", shown.join(", "), rest.len()),
        }
    }

    /// The finding's line, with its span underlined where that is only a part of it.
    pub fn snippet(&mut self, finding: &Finding) {
        let (sources, at) = (&self.story.sources, &finding.at);
        let place = at
            .file
            .as_ref()
            .and_then(|name| Some(Place::new(sources.find(name)?, at.line?)));
        let Some(place) = place.filter(|&place| !sources.line(place).trim().is_empty()) else {
            return;
        };
        let line = plain(&clip(sources.line(place).trim(), MAX_SNIPPET_CHARS));
        let whole = sources.line(place);
        let indent = whole.chars().take_while(|c| c.is_whitespace()).count();
        let byte_of = |column: Option<u32>| {
            let before = whole
                .trim()
                .chars()
                .take((column? as usize).saturating_sub(1 + indent));
            Some(line.floor_char_boundary(plain(&before.collect::<String>()).len()))
        };
        let mark = match (byte_of(finding.column), byte_of(finding.end_column)) {
            (Some(start), Some(end)) if start < end && end - start < line.len() => {
                AnnotationKind::Primary.span(start..end)
            }
            _ => AnnotationKind::Visible.span(0..line.len()),
        };
        let source = Snippet::source(&line)
            .line_start(place.line as usize)
            .annotation(mark);
        let drawn = Renderer::plain()
            .term_width(2 * MAX_SNIPPET_CHARS + 20)
            .render(&[Group::with_level(annotate_snippets::Level::NOTE).element(source)]);
        for row in drawn.lines().filter(|row| row.trim() != "|") {
            _ = writeln!(self.text, "      {DIM}{row}{DIM:#}");
        }
    }
}

/// The choices of a playthrough, with the game's jumps among them and the chance that it needs.
pub fn path(choices: &[String], inputs: &[Value], shows_all: bool) -> String {
    let mut choices = choices.iter().map(|text| {
        if shows_all {
            text.clone()
        } else {
            clip(text, MAX_CHOICE_CHARS)
        }
    });
    let step = |input: &Value| {
        let with = input["with"].as_array().into_iter().flatten();
        let with: Vec<String> = with.map(Value::to_string).collect();
        let with = if with.is_empty() {
            String::new()
        } else {
            format!(" with {}", with.join(", "))
        };
        let when = match input["after"].as_u64() {
            Some(lines @ 1..) => format!("after {lines} line(s), "),
            _ => String::new(),
        };
        match (input["enter"].as_str(), input["call"].as_str()) {
            (Some(""), _) => Some("(the top)".into()),
            (Some(name), _) => Some(format!("({when}enter {name}{with})")),
            (_, Some(name)) => Some(format!("({when}call {name}{with})")),
            _ if input["fresh"] == true => Some(format!("({when}a new story)")),
            _ => input.is_number().then(|| choices.next())?,
        }
    };
    let mut steps: Vec<String> = inputs.iter().filter_map(step).collect();
    if !shows_all && steps.len() > MAX_CHOICES {
        let hidden = 2..steps.len() - (MAX_CHOICES - 3);
        steps.splice(hidden.clone(), [format!("… {} more …", hidden.len())]);
    }
    if steps.is_empty() {
        steps.push("(no choice)".into());
    }
    let is_drawn = |input: &&Value| {
        ["random", "shuffle", "list", "pick", "skip", "set"]
            .iter()
            .any(|key| input.get(key).is_some())
            || !input["external"].is_null()
    };
    let drawn: Vec<&Value> = inputs.iter().filter(is_drawn).collect();
    let with = match drawn.len() {
        0 => String::new(),
        1 | 2 => format!(
            " with {}",
            drawn
                .iter()
                .map(|input| input.to_string())
                .collect::<Vec<_>>()
                .join(", ")
        ),
        _ if shows_all => format!(" with --inputs {}", quote_inputs(inputs)),
        count => format!(" with {count} draws or values"),
    };
    format!("[{}]{with}", steps.join(" → "))
}

fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// Text on one line, with anything that a terminal would act on made visible.
pub fn plain(text: &str) -> String {
    let reorders = |c: char| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' | '\n' => plain.push(' '),
            _ if c.is_control() || reorders(c) => plain.extend(c.escape_default()),
            _ => plain.push(c),
        }
    }
    plain
}

pub fn thousands(number: u64) -> String {
    match number {
        0..10_000 => number.to_string(),
        _ => indicatif::HumanCount(number).to_string(),
    }
}
