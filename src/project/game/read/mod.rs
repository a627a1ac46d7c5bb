//! Reads a game's code, scenes and data. It gives evidence, not proof.

mod code;
mod facts;
mod files;
mod flow;
mod names;
mod runtimes;
mod scenes;
mod syntax;
mod tables;
mod unity;
mod unreal;
mod uses;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub use self::facts::{Role, could_be_name};
use self::facts::{names_story_file, same_key};
pub use self::files::words;
use self::files::{Format, GameFiles};
pub use self::names::{Doubt, Name, Site};
pub use self::runtimes::Deed;
pub use self::uses::Use;
use super::engine::Engine;
use super::foreign::{Foreign, name_of};
use crate::language::yarn::program::Type;
use crate::language::yarn::project::{Definition, read_definitions};
use crate::monitor::Monitor;
use crate::project::language::Language;
use crate::source::{Files, Slashed, has_extension, identity, is_yarn_script};

pub struct Reading {
    pub folder: PathBuf,
    pub engine: Engine,
    pub uses: Vec<Use>,
    /// Every ink and Yarn source of the game.
    pub scripts: Vec<Script>,
    /// The Yarn functions that its `.ysls.json` files list.
    pub listed: Vec<Definition>,
    pub left_out: Vec<String>,
    pub store: Files,
    files: GameFiles,
}

pub struct Script {
    /// Its identity.
    pub path: PathBuf,
    pub text: String,
    /// What Unity knows it and its compiled form by.
    pub guids: Vec<String>,
    /// It is a plugin's demo.
    pub is_foreign: bool,
}

impl Reading {
    pub fn of(
        folder: &Path,
        engine: Option<Engine>,
        store: &Files,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let all = store.listing(folder).files;
        let foreign = Foreign::among(&all);
        let is_script = |name: &&PathBuf| has_extension(name, "ink") || is_yarn_script(name);
        let scripts = all.iter().filter(is_script).filter_map(|name| {
            let path = folder.join(name);
            Some(Script {
                text: store.read_text(&path).ok()?.text,
                guids: guids(&path, store),
                path: identity(&path),
                is_foreign: foreign.holder(name).is_some(),
            })
        });
        let scripts = scripts.collect();
        let own: Vec<PathBuf> = all
            .iter()
            .filter(|name| foreign.holder(name).is_none())
            .cloned()
            .collect();
        let listings = own
            .iter()
            .filter(|name| name_of(name).ends_with(".ysls.json"));
        let listed = listings.flat_map(|name| {
            let definitions = read_definitions(&folder.join(name), store).unwrap_or_default();
            definitions.into_iter().map(|it| Definition {
                file: name.slashed(),
                ..it
            })
        });
        let files = GameFiles::read(folder, &own, store, monitor)?;
        let uses = uses::find(&files);
        let below = || {
            let marks = own.iter().filter(|name| {
                [
                    "project.godot",
                    "package.json",
                    "Cargo.toml",
                    "ProjectSettings",
                ]
                .iter()
                .any(|mark| name.iter().any(|part| part == *mark))
                    || has_extension(name, "uproject")
            });
            let folders: BTreeSet<&Path> = marks
                .flat_map(|name| name.ancestors().skip(1).take(2))
                .collect();
            folders
                .into_iter()
                .find_map(|top| Engine::at(&folder.join(top), store))
        };
        let mut reading = Self {
            folder: folder.to_owned(),
            engine: engine.or_else(below).unwrap_or(Engine::Unknown),
            listed: listed.collect(),
            left_out: foreign.folders().map(Slashed::slashed).collect(),
            store: store.clone(),
            uses,
            scripts,
            files,
        };
        let is_web = |&file: &usize| match reading.files.all[file].format {
            Format::Code(grammar) => grammar.is_web(),
            format => format == Format::Markup,
        };
        if reading.engine == Engine::Unknown && reading.files.with_word("inkjs").iter().any(is_web)
        {
            reading.engine = Engine::Web;
        }
        Ok(reading)
    }

    pub fn file_name(&self, site: Site) -> &str {
        &self.files.all[site.file].name
    }

    pub fn uses(&self, language: Language, deed: Deed) -> impl Iterator<Item = &Use> + Clone {
        self.uses
            .iter()
            .filter(move |it| it.language == language && it.deed == deed)
    }

    /// Whether its code holds any of these words, outside of comments.
    fn has_any(&self, list: &str) -> bool {
        list.split(' ').any(|word| {
            self.files.with_word(word).into_iter().any(|file| {
                let facts = self.files.facts(file);
                let types = facts.writes.iter().map(|write| &write.declared_type);
                let names = facts
                    .calls
                    .iter()
                    .map(|call| &call.name)
                    .chain(&facts.mentioned)
                    .chain(types);
                let binary = facts
                    .strings
                    .iter()
                    .filter(|it| it.role == Role::Binary)
                    .map(|it| &it.text);
                names.chain(binary).any(|name| same_key(name, word))
            })
        })
    }

    pub fn plays_stories(&self, language: Language) -> bool {
        self.uses
            .iter()
            .any(|it| it.language == language && it.is_strict)
            || self.has_any(runtimes::PLAYERS)
    }

    pub fn has_flows(&self) -> bool {
        self.has_any(runtimes::FLOWS)
    }

    pub fn loads_states(&self) -> bool {
        self.has_any(runtimes::LOADERS)
    }

    pub fn copies_variables(&self) -> bool {
        self.has_any(runtimes::COPIERS)
    }

    pub fn lists_sections(&self) -> bool {
        self.has_any(runtimes::LISTERS)
    }

    pub fn allows_fallbacks(&self) -> bool {
        self.has_any(runtimes::FALLBACKS)
    }

    /// Each place that holds this very string, and in what role.
    pub fn holders(&self, name: &str) -> Vec<(Site, Role)> {
        let strings = self
            .files
            .mentioning(name)
            .flat_map(|(file, facts)| facts.strings.iter().map(move |it| (file, it)));
        let same = strings.filter(|(_, it)| {
            it.text == name || it.role == Role::Variant && same_key(&it.text, name)
        });
        same.map(|(file, it)| {
            (
                Site {
                    file,
                    line: it.line,
                },
                it.role,
            )
        })
        .collect()
    }

    /// Where the game names a story's file, its compiled form or its asset.
    pub fn mentions_of(&self, story: &Path) -> Vec<Site> {
        let stem = name_of(story).split('.').next().unwrap_or("");
        let is_named = |text: &str| {
            names_story_file(text)
                && text
                    .rsplit('/')
                    .next()
                    .and_then(|name| name.split('.').next())
                    == Some(stem)
        };
        let mut sites = Vec::new();
        for word in guids(story, &self.store)
            .iter()
            .map(String::as_str)
            .chain([stem])
        {
            let mut numbers = self.files.with_word(word);
            numbers.retain(|&it| {
                self.files.all[it].text.is_empty()
                    || self.files.all[it].text.contains(&format!("{stem}."))
            });
            for (file, facts) in self.files.facts_of(numbers) {
                let texts = facts.strings.iter().map(|it| (&it.text, it.line));
                let texts = texts.chain(facts.references.iter().map(|it| (&it.0, Some(it.1))));
                let named = texts.filter(|(text, _)| {
                    if word == stem {
                        is_named(text)
                    } else {
                        *text == word
                    }
                });
                sites.extend(named.map(|(_, line)| Site { file, line }));
            }
        }
        sites
    }

    /// A sentence for each file that couldn't be read or parsed.
    pub fn failures(&self) -> Vec<String> {
        let garbled = self
            .uses
            .iter()
            .filter(|it| it.site.line.is_none())
            .map(|it| (self.file_name(it.site), "a call in it can't be parsed"));
        let failures = self
            .files
            .failures()
            .map(|(file, why)| (&*file.name, why))
            .chain(garbled);
        failures
            .map(|(name, why)| format!("{name}: {why}"))
            .collect()
    }

    /// Whether some code or scene, which may name anything, couldn't be read.
    pub fn is_partial(&self) -> bool {
        self.files
            .failures()
            .any(|(file, _)| file.format.is_scene() || matches!(file.format, Format::Code(_)))
    }

    /// The types of the functions that it gives to Yarn Spinner.
    pub fn definitions(&self) -> Vec<Definition> {
        let bound = self
            .uses(Language::Yarn, Deed::Bind)
            .filter(|it| it.names.found.len() == 1);
        let typed = bound.filter_map(|it| {
            let signature = it.signature.as_ref()?;
            Some(Definition {
                name: it.names.found.first()?.text.clone(),
                file: self.file_name(it.site).to_owned(),
                returns: yarn_type(&signature.result),
                parameters: signature
                    .parameters
                    .iter()
                    .map(|name| yarn_type(name))
                    .collect(),
                has_fixed_count: false,
            })
        });
        let mut definitions: Vec<Definition> = typed.collect();
        // A listing may be older than the code.
        let unknown = self
            .listed
            .iter()
            .filter(|it| definitions.iter().all(|known| known.name != it.name));
        let unknown: Vec<_> = unknown
            .map(|it| Definition {
                has_fixed_count: false,
                ..it.clone()
            })
            .collect();
        definitions.extend(unknown);
        definitions
    }
}

fn yarn_type(name: &str) -> Option<Type> {
    match name.trim_start_matches('&') {
        "bool" => Some(Type::Bool),
        "string" | "String" | "str" => Some(Type::String),
        "int" | "uint" | "long" | "float" | "double" | "f32" | "i32" | "u32" | "usize" => {
            Some(Type::Number)
        }
        _ => None,
    }
}

fn guids(script: &Path, store: &Files) -> Vec<String> {
    let metas = [
        script.with_added_extension("meta"),
        script.with_extension("json.meta"),
    ];
    let texts = metas.iter().filter_map(|meta| store.read_text(meta).ok());
    texts
        .filter_map(|meta| {
            Some(
                meta.text
                    .lines()
                    .find_map(|line| line.strip_prefix("guid: "))?
                    .trim()
                    .to_owned(),
            )
        })
        .collect()
}
