//! The names on which a game and its story disagree.
//!
//! Tracing finds too much, so a string is held against the story only where it is sure to be meant
//! as a name: it stands in the call, or most strings that come the same way are names.

use std::collections::{BTreeMap, BTreeSet};

use super::cues;
use super::engine::Engine;
use super::read::{Deed, Name, Reading, Role, Use, could_be_name};
use super::side::{Evidence, Mismatch, Side, Subject};
use crate::machine::{Op, Program};
use crate::project::language::Language;
use crate::project::neighbours::declared;
use crate::source::{closest_name, did_you_mean};

pub fn find(program: &Program, story: &Subject, reading: &Reading, side: &Side) -> Vec<Mismatch> {
    let own: BTreeSet<_> = story.sources.identities().collect();
    let others = reading
        .scripts
        .iter()
        .filter(|script| !own.contains(&script.path));
    let elsewhere = others.flat_map(|script| declared(&script.path, &script.text));
    let judge = Judge {
        program,
        story,
        reading,
        elsewhere: elsewhere
            .map(|name| name.trim_end_matches("()").to_owned())
            .collect(),
    };
    let mut found = Vec::new();
    for deed in [
        Deed::Jump,
        Deed::Ask,
        Deed::Set,
        Deed::Read,
        Deed::Call,
        Deed::Bind,
    ] {
        found.extend(judge.unknown_names(deed));
    }
    found.extend(judge.wrong_arities());
    found.extend(judge.unbound(side));
    found.extend(judge.unknown_in_tags());
    let mut seen = BTreeSet::new();
    found.retain(|it| seen.insert((it.evidence.clone(), it.place, it.name.clone())));
    found
}

struct Judge<'a> {
    program: &'a Program,
    story: &'a Subject<'a>,
    reading: &'a Reading,
    /// What the game's other stories declare. Yarn's variables are without their `$`.
    elsewhere: BTreeSet<String>,
}

impl Judge<'_> {
    fn uses(&self, deed: Deed) -> impl Iterator<Item = &Use> + Clone {
        self.reading.uses(self.story.language, deed)
    }

    fn own_names(&self, deed: Deed) -> BTreeSet<&str> {
        let program = self.program;
        let sections = program.sections.iter();
        match deed {
            Deed::Jump | Deed::Ask | Deed::Call => sections.map(|section| &*section.name).collect(),
            Deed::Set | Deed::Read => program.variables().map(|(_, info)| &*info.name).collect(),
            Deed::Bind => {
                let declared = self.story.outline.externals.iter().map(|it| &*it.name);
                declared
                    .chain(program.externals.iter().map(|it| &*it.name))
                    .collect()
            }
        }
    }

    /// A path can also name a label, or a place by its number.
    fn is_label(&self, name: &str) -> bool {
        name.rsplit_once('.').is_some_and(|(_, last)| {
            let texts = self
                .story
                .sources
                .iter()
                .map(|(_, file)| &file.text)
                .chain(self.reading.scripts.iter().map(|it| &it.text));
            last.parse::<u32>().is_ok()
                || texts
                    .into_iter()
                    .any(|text| text.contains(&format!("({last})")))
        })
    }

    /// Whether a call's script hands over several names, and none is anything like the story's.
    fn is_leftover(&self, call: &Use) -> bool {
        let siblings = self
            .reading
            .uses
            .iter()
            .filter(|other| other.site.file == call.site.file);
        let mut count = 0;
        for other in siblings {
            let own = self.own_names(other.deed);
            for name in &other.names.found {
                if own.contains(&*name.text)
                    || self.elsewhere.contains(&name.text)
                    || closest_name(&name.text, own.iter().copied()).is_some()
                {
                    return false;
                }
                count += 1;
            }
        }
        count >= 3
    }

    fn unknown_names(&self, deed: Deed) -> Vec<Mismatch> {
        let own = self.own_names(deed);
        let is_known = |name: &str| {
            own.contains(name)
                || self.elsewhere.contains(name.trim_start_matches('$'))
                || self.is_label(name)
        };
        let traced = self
            .uses(deed)
            .filter(|call| call.is_strict && !self.is_leftover(call))
            .flat_map(|call| &call.names.found);
        let traced: BTreeSet<&Name> = traced
            .filter(|name| !name.is_built && could_be_name(&name.text))
            .collect();
        // For each way that strings come, how many are names, of how many.
        let mut leads: BTreeMap<&Option<String>, (usize, usize)> = BTreeMap::new();
        for (through, text) in traced
            .iter()
            .map(|name| (&name.through, &name.text))
            .collect::<BTreeSet<_>>()
        {
            let (known, all) = leads.entry(through).or_default();
            (*known, *all) = (*known + usize::from(is_known(text)), *all + 1);
        }
        let mismatch = |name: &&Name| {
            let near = closest_name(&name.text, own.iter().copied())
                .or_else(|| self.near_stitch(&name.text, deed));
            let (known, all) = leads[&name.through];
            let is_meant = name.through.is_none()
                || 3 * known >= 2 * all
                || near.is_some() && name.role != Role::Label;
            let is_for_another = near.is_none()
                && closest_name(&name.text, self.elsewhere.iter().map(String::as_str)).is_some();
            // A runner's start node is `Start` until somebody changes it, and code may test for a placeholder.
            let is_placeholder = name.through.is_some()
                && (name.text == "Start"
                    || self
                        .reading
                        .holders(&name.text)
                        .iter()
                        .any(|it| it.1 == Role::Compared));
            let is_unused_variant = name.role == Role::Variant && near.is_none();
            let is_harmless = near.is_none()
                && (deed == Deed::Bind
                    || self.story.language == Language::Yarn
                        && matches!(deed, Deed::Set | Deed::Read));
            (is_meant && !is_for_another && !is_placeholder && !is_unused_variant).then(|| {
                Mismatch {
                    name: name.text.clone(),
                    message: self.describe(deed, &name.text) + &did_you_mean(near),
                    is_harmless,
                    place: None,
                    evidence: Some(Evidence {
                        file: self.reading.file_name(name.site).to_owned(),
                        line: name.site.line,
                    }),
                }
            })
        };
        traced
            .iter()
            .filter(|name| !is_known(&name.text))
            .filter_map(mismatch)
            .collect()
    }

    /// A stitch needs its knot's name, and a short name may be the start of the one that was meant.
    fn near_stitch(&self, name: &str, deed: Deed) -> Option<&str> {
        let sections = self
            .program
            .sections
            .iter()
            .filter(|_| deed == Deed::Jump)
            .map(|section| &*section.name);
        let stitch = sections.clone().find(|full| {
            full.split_once('.')
                .is_some_and(|(_, stitch)| stitch == name)
        });
        stitch.or_else(|| {
            sections
                .filter(|full| {
                    name.len() >= 3 && full.starts_with(name) && full.len() <= name.len() + 3
                })
                .min()
        })
    }

    fn describe(&self, deed: Deed, name: &str) -> String {
        let knot = self.story.language.knot();
        let has_knot = name
            .split_once('.')
            .is_some_and(|(knot, _)| self.program.find_section(knot).is_some());
        match deed {
            Deed::Jump if has_knot => format!(
                "the game jumps to `{name}`, but that knot has no such stitch, so it plays from its top"
            ),
            Deed::Jump => format!("the game jumps to `{name}`, but the story has no such {knot}"),
            Deed::Ask => format!("the game asks about `{name}`, but the story has no such {knot}"),
            Deed::Set => format!("the game sets `{name}`, but the story has no such variable"),
            Deed::Read => format!("the game reads `{name}`, but the story has no such variable"),
            Deed::Call => format!("the game calls `{name}`, but the story has no such function"),
            Deed::Bind if self.story.language == Language::Ink => {
                format!("the game binds `{name}`, but the story has no such EXTERNAL")
            }
            Deed::Bind => format!("the game provides `{name}`, but the story never calls it"),
        }
    }

    fn wrong_arities(&self) -> Vec<Mismatch> {
        let mut found = Vec::new();
        let mut add = |call: &Use, name: &str, message| {
            let evidence = Evidence {
                file: self.reading.file_name(call.site).to_owned(),
                line: call.site.line,
            };
            found.push(Mismatch {
                name: name.to_owned(),
                message,
                is_harmless: false,
                place: None,
                evidence: Some(evidence),
            });
        };
        for (call, name) in self
            .uses(Deed::Bind)
            .filter_map(|call| Some((call, only_name(call)?)))
        {
            let Some(signature) = &call.signature else {
                continue;
            };
            let is_bound_right = |count: usize| {
                let rivals = self
                    .uses(Deed::Bind)
                    .filter(|other| only_name(other) == Some(name));
                rivals.into_iter().any(|other| {
                    other
                        .signature
                        .as_ref()
                        .is_none_or(|it| it.arity.contains(&count))
                })
            };
            let mut counts = self
                .program
                .externals
                .iter()
                .filter(|it| it.name == name)
                .map(|it| it.arguments as usize);
            if let Some(count) = counts.find(|&count| !is_bound_right(count)) {
                let taken = signature.parameters.len();
                add(
                    call,
                    name,
                    format!(
                        "the game's `{name}` takes {taken} argument(s), but the story calls it with {count}"
                    ),
                );
            }
        }
        for deed in [Deed::Jump, Deed::Call] {
            for (call, name) in self
                .uses(deed)
                .filter(|call| call.is_strict)
                .filter_map(|call| Some((call, only_name(call)?)))
            {
                let section = self
                    .program
                    .find_section(name)
                    .map(|id| &self.program.sections[id as usize]);
                if let (Some(section), Some(given)) = (section, &call.values)
                    && given.len() < section.parameters
                {
                    add(
                        call,
                        name,
                        format!(
                            "`{name}` takes {} argument(s), but the game gives it {}",
                            section.parameters,
                            given.len()
                        ),
                    );
                }
            }
        }
        found
    }

    /// ink refuses to start a story with an unbound call in it, even one that is never reached.
    fn unbound(&self, side: &Side) -> Vec<Mismatch> {
        let reading = self.reading;
        let has_hidden_names =
            reading.is_partial() || self.uses(Deed::Bind).any(|call| call.names.doubt.is_some());
        let is_played = !side.played.is_empty()
            || reading.scripts.iter().filter(|it| !it.is_foreign).count()
                <= self.story.sources.iter().count()
            || side.entries.values().any(|it| !it.is_assumed);
        if has_hidden_names
            || !is_played
            || reading.engine == Engine::Unknown
            || !reading.plays_stories(self.story.language)
        {
            return Vec::new();
        }
        // The other runtimes' wrappers may switch fallbacks on themselves.
        let runs_fallbacks =
            !matches!(reading.engine, Engine::Unity | Engine::Web) || reading.allows_fallbacks();
        let mut found: BTreeMap<&str, Mismatch> = BTreeMap::new();
        for (pc, op) in self.program.numbered_ops() {
            let Op::External(id) = op else { continue };
            let external = &self.program.externals[id as usize];
            let name = &external.name;
            if side.externals.contains_key(name) || external.fallback.is_some() && runs_fallbacks {
                continue;
            }
            let declaration = self
                .story
                .outline
                .externals
                .iter()
                .find(|it| it.name == *name)
                .and_then(|it| it.place);
            let outcome = match (self.story.language, external.fallback) {
                (Language::Yarn, _) => "so the call fails",
                (_, None) => "so ink refuses to start the story",
                (_, Some(_)) => {
                    "and doesn't set `allowExternalFunctionFallbacks`, so ink refuses to start the story"
                }
            };
            let bound = self
                .uses(Deed::Bind)
                .filter_map(only_name)
                .filter(|bound| !side.externals.contains_key(*bound));
            found.entry(name).or_insert_with(|| Mismatch {
                name: name.clone(),
                message: format!(
                    "the game never binds `{name}`, {outcome}{}",
                    did_you_mean(closest_name(name, bound))
                ),
                is_harmless: false,
                place: declaration.or(self.program.place(pc)),
                evidence: None,
            });
        }
        found.into_values().collect()
    }

    /// Where the game takes names from somewhere unknown, and nearly all tags with some key hold one.
    fn unknown_in_tags(&self) -> Vec<Mismatch> {
        let cues = cues::all(self.program);
        let mut by_key: BTreeMap<&str, Vec<&cues::Cue>> = BTreeMap::new();
        for cue in cues.iter().filter(|cue| could_be_name(&cue.text)) {
            cue.key
                .iter()
                .for_each(|key| by_key.entry(key).or_default().push(cue));
        }
        let is_doubtful = |deed| self.uses(deed).any(|call| call.names.doubt.is_some());
        let kinds = [
            (
                Deed::Set,
                "variable",
                is_doubtful(Deed::Set) || is_doubtful(Deed::Read),
            ),
            (
                Deed::Jump,
                self.story.language.knot(),
                is_doubtful(Deed::Jump),
            ),
        ];
        let mut found = Vec::new();
        for (deed, noun, _) in kinds.into_iter().filter(|kind| kind.2) {
            let own = self.own_names(deed);
            for (key, tags) in &by_key {
                let values: BTreeSet<&str> = tags.iter().map(|tag| &*tag.text).collect();
                let known = values.iter().filter(|value| own.contains(**value)).count();
                let is_unknown = |tag: &&&cues::Cue| {
                    !own.contains(&*tag.text) && !self.elsewhere.contains(&tag.text)
                };
                let is_about_names = known >= 3
                    && 4 * known >= 3 * values.len()
                    && !self.reading.holders(key).is_empty();
                found.extend(tags.iter().filter(is_unknown).filter(|_| is_about_names).map(|tag| Mismatch {
                    name: tag.text.clone(),
                    message: format!("other `{key}` tags name a {noun} for the game, but the story has no {noun} `{}`{}", tag.text, did_you_mean(closest_name(&tag.text, own.iter().copied()))),
                    is_harmless: false,
                    place: tag.place,
                    evidence: None,
                }));
            }
        }
        found
    }
}

fn only_name(call: &Use) -> Option<&str> {
    let name = call
        .names
        .found
        .first()
        .filter(|_| call.names.found.len() == 1 && call.names.doubt.is_none());
    name.map(|name| &*name.text)
}
