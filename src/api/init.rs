//! Drafts a first `inkcheck.toml` from what a story shows of its game. Every guess is commented
//! out, so that the file changes no result until the writer agrees with it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use super::loaded::Loaded;
use crate::machine::{Cfg, Op, Program, Type, Value};
use crate::project::roots;
use crate::project::settings::{Flags, toml_key, toml_string};
use crate::rules::{Survey, looks_like_ids};
use crate::source::Slashed;

/// A key with more values than this is taken to hold free text.
const MAX_LISTED_VALUES: usize = 12;

/// A first config for the stories at `target`, which it lists as `name`.
pub fn draft(target: &Path, name: &str, flags: &Flags) -> Result<String> {
    let mut seen = Seen::default();
    for root in roots::find(&[target.to_owned()], &flags.store, |_| {})? {
        let mut loaded = Loaded::of_root(&root, flags, Instant::now(), &())?;
        loaded.story.meet_game(&loaded.settings)?;
        seen.add(loaded.program().with_context(|| root.path.slashed())?);
    }
    Ok(seen.config(name))
}

/// What the stories suggest, as lines or values of TOML.
#[derive(Default)]
struct Seen {
    entries: BTreeSet<String>,
    variables: BTreeSet<String>,
    externals: BTreeSet<String>,
    keys: BTreeSet<String>,
    unique: BTreeSet<String>,
    /// `None` for a key whose values aren't from a short list.
    values: BTreeMap<String, Option<BTreeSet<String>>>,
    /// The keys that nearly all lines have, and those that nearly all choices have.
    required: [Option<BTreeSet<String>>; 2],
}

impl Seen {
    fn add(&mut self, program: &Program) {
        let entries = program.game.entries.iter().filter(|entry| entry.is_guess);
        self.entries
            .extend(entries.map(|entry| program.sections[entry.section as usize].name.clone()));
        let (mut read, mut written) = (BTreeSet::new(), BTreeSet::new());
        let flow = Cfg::of(program);
        let starts: Vec<_> = program
            .start
            .into_iter()
            .chain(program.sections.iter().map(|section| section.entry))
            .collect();
        // The declarations set every variable, but no flow leads to them.
        for pc in flow.reach(&starts, |_| true).ones() {
            match program.ops.get(pc) {
                Some(&Op::Load(slot)) => _ = read.insert(slot),
                Some(&(Op::Store(slot) | Op::Push(Value::Global(slot)))) => {
                    _ = written.insert(slot)
                }
                _ => {}
            }
        }
        for (_, info) in program
            .variables()
            .filter(|(slot, _)| read.contains(slot) && !written.contains(slot))
        {
            // A list that is only read is mostly a set of names, and no state of the game.
            let values = match info.initial.kind() {
                Type::List => continue,
                Type::Bool => "[false, true]",
                _ => "\"any\"",
            };
            self.variables
                .insert(format!("{} = {values}", toml_key(&info.name)));
        }
        self.externals.extend(
            program
                .externals
                .iter()
                .map(|external| format!("{} = \"any\"", toml_key(&external.name))),
        );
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
        page.note("Where the game jumps in. Without this, inkcheck starts at the top, or guesses.");
        let entries = if self.entries.is_empty() {
            array(["*"])
        } else {
            array(&self.entries)
        };
        page.suggest([format!("entries = {entries}")]);
        page.note("Your own rules, such as \"gold >= 0\" or \"at endings: has_map\".");
        page.suggest(["assertions = []"]);
        if !self.variables.is_empty() {
            page.note("The story reads these and never sets them. Keep those that the game sets, as\n## \"any\", as values such as [1, 2], or as a range such as { min = 0, max = 9 }.");
            page.0 += "[game.variables]\n";
            page.suggest(&self.variables);
        }
        if !self.externals.is_empty() {
            page.note("The functions that the game provides, and what each returns. With this list, a call\n## to any other that has no fallback is a warning.");
            page.suggest(["[game.externals]"]);
            page.suggest(&self.externals);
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
