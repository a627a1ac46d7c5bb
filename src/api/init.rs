//! Drafts a first `inkcheck.toml` from what a story shows of its game. Every guess is commented
//! out, so that the file changes no result until the writer agrees with it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use super::loaded::Loaded;
use crate::machine::play::Literal;
use crate::machine::{Domain, Program, Type};
use crate::project::game::{Games, Named, Side, never_written};
use crate::project::roots;
use crate::project::settings::{Flags, toml_key, toml_string};
use crate::rules::{Survey, looks_like_ids};
use crate::source::Slashed;

/// A key with more values than this is taken to hold free text.
const MAX_LISTED_VALUES: usize = 12;

/// A first config for the stories at `target`, which it lists as `name`.
pub fn draft(target: &Path, name: &str, flags: &Flags) -> Result<String> {
    let mut seen = Seen::default();
    let games = Games::default();
    for root in roots::find(&[target.to_owned()], &flags.store, |_| {})? {
        let mut loaded = Loaded::of_root(&root, flags, Some(&games), Instant::now(), &())?;
        loaded.story.meet_game(&loaded.settings)?;
        let program = loaded.program().with_context(|| root.path.slashed())?;
        seen.add(
            loaded.story.undriven.as_ref().unwrap_or(program),
            &loaded.story.game,
        );
    }
    Ok(seen.config(name))
}

/// What the stories suggest, as lines or values of TOML.
#[derive(Default)]
struct Seen {
    /// Something was read from a game's code.
    has_game: bool,
    /// Each with what to say beside it.
    entries: BTreeMap<String, String>,
    jumps: BTreeMap<String, String>,
    variables: BTreeMap<String, String>,
    functions: BTreeMap<String, String>,
    externals: BTreeMap<String, String>,
    keys: BTreeSet<String>,
    unique: BTreeSet<String>,
    /// `None` for a key whose values aren't from a short list.
    values: BTreeMap<String, Option<BTreeSet<String>>>,
    /// The keys that nearly all lines have, and those that nearly all choices have.
    required: [Option<BTreeSet<String>>; 2],
}

impl Seen {
    fn add(&mut self, program: &Program, game: &Side) {
        self.has_game |= game.is_known;
        let remark = |named: &Named, name: &str| {
            let found = named
                .get(name)
                .and_then(|it| Some((it.evidence.first()?, it.is_assumed)));
            found.map_or(String::new(), |(place, is_assumed)| {
                format!(
                    "  # {}{}",
                    if is_assumed { "perhaps: " } else { "" },
                    place.to_string().replace(char::is_control, " ")
                )
            })
        };
        let lists = |domains: &[Domain]| {
            domains
                .iter()
                .map(|it| values(it, program))
                .collect::<Vec<_>>()
                .join(", ")
        };
        for jump in &program.game.jumps {
            let name = &program.sections[jump.section as usize].name;
            let (to, remark) = (toml_string(name), remark(&game.entries, name));
            match &jump.arguments[..] {
                [] => self.entries.insert(format!("{to},"), remark),
                with => self.jumps.insert(
                    format!("[[game.jumps]]\nwith = [{}]\nto = {to}", lists(with)),
                    remark,
                ),
            };
        }
        for call in &program.game.calls {
            let name = &program.sections[call.section as usize].name;
            self.functions.insert(
                format!("{} = [{}]", toml_key(name), lists(&call.arguments)),
                remark(&game.functions, name),
            );
        }
        let unwritten = never_written(program)
            .into_iter()
            .filter(|_| !game.is_known);
        for slot in unwritten.chain(program.game.variables.keys().copied()) {
            let info = &program.slots[slot as usize];
            let values = match program.game.variables.get(&slot) {
                Some(domain) => values(domain, program),
                None if info.initial.kind() == Type::Bool => "[false, true]".into(),
                None => ANY.into(),
            };
            let key = format!("{} = ", toml_key(&info.name));
            if self.variables.keys().all(|known| !known.starts_with(&key)) {
                self.variables
                    .insert(key + &values, remark(&game.variables, &info.name));
            }
        }
        for (_, external) in program.story_externals() {
            self.externals.insert(
                format!("{} = {ANY}", toml_key(&external.name)),
                remark(&game.externals, &external.name),
            );
        }
        self.add_tags(&Survey::of(program));
    }

    fn add_tags(&mut self, survey: &Survey) {
        let (by_key, slips) = (survey.by_key(), survey.slips());
        let by_key: Vec<_> = by_key
            .into_iter()
            .filter(|(key, _)| !slips.contains(key))
            .collect();
        for (key, tags) in &by_key {
            self.keys.insert((*key).to_owned());
            self.unique
                .extend(looks_like_ids(key, tags).then(|| (*key).to_owned()));
            let values: Option<BTreeSet<String>> = tags
                .iter()
                .map(|tag| tag.value.clone().filter(|value| !value.is_empty()))
                .collect();
            let known = self
                .values
                .entry((*key).to_owned())
                .or_insert(Some(BTreeSet::new()));
            let values = values.filter(|values| 2 * values.len() <= tags.len());
            *known = known
                .take()
                .zip(values)
                .map(|(known, values)| &known | &values)
                .filter(|all| all.len() <= MAX_LISTED_VALUES);
        }
        for (required, of_choices) in self.required.iter_mut().zip([false, true]) {
            let is_usual = |key: &&str| {
                let (having, all) = survey.coverage(key, of_choices);
                having > 0 && 10 * having >= 9 * all
            };
            let usual: BTreeSet<String> = by_key
                .iter()
                .map(|entry| entry.0)
                .filter(is_usual)
                .map(String::from)
                .collect();
            *required = Some(
                required
                    .take()
                    .map_or(usual.clone(), |known| &known & &usual),
            );
        }
    }

    fn config(&self, story: &str) -> String {
        let mut page = Page(String::from(
            "## Settings for inkcheck. A line with one # is a suggestion: remove the # to use it.\n",
        ));
        page.note("What `inkcheck` checks when no story is named.");
        page.0 += &format!("stories = {}\n", array([story]));
        let remarked = |lines: &BTreeMap<String, String>| -> Vec<String> {
            lines
                .iter()
                .map(|(line, remark)| format!("{line}{remark}"))
                .collect()
        };
        page.note("What a folder holds that is no story of yours.");
        page.suggest([format!("exclude = {}", array(["drafts/**"]))]);
        if self.has_game {
            page.note("Where the game jumps in. inkcheck reads this from the game on every run, so a name\n## needs to stand here only if it is missing, or if you want to say more of it.");
        } else {
            page.note(
                "Where the game jumps in. Without this, inkcheck starts at the top, or guesses.",
            );
        }
        let names = self
            .entries
            .keys()
            .map(|entry| entry.trim_matches(['"', ',']));
        page.suggest([match (self.entries.is_empty(), self.has_game) {
            (true, _) => format!("entries = {}", array(["*"])),
            (_, false) => format!("entries = {}", array(names)),
            (_, true) => format!("entries = [\n  {}\n]", remarked(&self.entries).join("\n  ")),
        }]);
        page.note("Your own rules, such as \"gold >= 0\" or \"at endings: has_map\".");
        page.suggest(["assertions = []"]);
        if !self.jumps.is_empty() {
            page.note("Where the game jumps with arguments, and the values of each.");
            page.suggest(remarked(&self.jumps));
        }
        if !self.variables.is_empty() {
            let which = if self.has_game {
                "The game sets these. Narrow each to what it can be"
            } else {
                "The story reads these and never sets them. Keep those that the game sets"
            };
            page.note(&format!("{which}, as\n## \"any\", as values such as [1, 2], or as a range such as {{ min = 0, max = 9 }}."));
            page.0 += "[game.variables]\n";
            page.suggest(remarked(&self.variables));
        }
        if !self.functions.is_empty() {
            page.note(
                "The story's functions that the game calls, and the values of each parameter.",
            );
            page.0 += "[game.functions]\n";
            page.suggest(remarked(&self.functions));
        }
        if !self.externals.is_empty() {
            page.note("The functions that the game provides, and what each returns. With this list, a call\n## to any other that has no fallback is a warning.");
            page.suggest(["[game.externals]"]);
            page.suggest(remarked(&self.externals));
        }
        if !self.keys.is_empty() {
            self.suggest_tag_rules(&mut page);
        }
        page.note(
            "For a story that is translated: every line needs an id, and each table those ids.",
        );
        page.suggest(["[localisation]", "tables = []"]);
        page.note("More work decides more of a large story.");
        page.suggest(["[budget]", "max-states = 50_000_000"]);
        page.note("\"error\", \"warning\", \"note\" or \"off\", for any rule.");
        page.suggest(["[rules]", "dead-content = \"error\""]);
        page.0
    }

    fn suggest_tag_rules(&self, page: &mut Page) {
        page.note("The tags that the story has now.");
        page.0 += "[tags]\n";
        page.suggest([format!("allowed = {}", array(&self.keys))]);
        page.suggest(
            (!self.unique.is_empty()).then(|| format!("unique = {}", array(&self.unique))),
        );
        let listed = self.values.iter();
        page.suggest(listed.filter_map(|(name, values)| {
            Some(format!(
                "values.{} = {}",
                toml_key(name),
                array(values.as_ref()?)
            ))
        }));
        for (keys, on) in self
            .required
            .iter()
            .flatten()
            .zip(["lines", "choices"])
            .filter(|(keys, _)| !keys.is_empty())
        {
            page.note(&format!("Nearly all {on} have these."));
            page.suggest([
                "[[tags.require]]",
                &format!("keys = {}", array(keys)),
                &format!("on = \"{on}\""),
            ]);
        }
    }
}

const ANY: &str = "\"any\"";

fn values(domain: &Domain, program: &Program) -> String {
    let Domain::OneOf(values) = domain else {
        return ANY.into();
    };
    let each = values
        .iter()
        .map(|&value| match Literal::of(value, program, &program.heap) {
            Literal::Text(text) => toml_string(&text),
            Literal::List(items) => format!("{{ list = {} }}", array(items)),
            other => other.to_string(),
        });
    format!("[{}]", each.collect::<Vec<_>>().join(", "))
}

struct Page(String);

impl Page {
    fn note(&mut self, text: &str) {
        self.0 += &format!("\n## {text}\n");
    }

    fn suggest(&mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        for text in lines {
            self.0
                .extend(text.as_ref().lines().map(|line| format!("# {line}\n")));
        }
    }
}

fn array(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const WIDTH: usize = 80;
    let items: Vec<String> = items
        .into_iter()
        .map(|item| toml_string(item.as_ref()))
        .collect();
    match items.join(", ") {
        line if line.len() <= WIDTH => format!("[{line}]"),
        _ => format!("[\n  {},\n]", items.join(",\n  ")),
    }
}
