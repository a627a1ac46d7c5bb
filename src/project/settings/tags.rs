//! The rules for tags, with their patterns compiled and their string tables read.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use globset::GlobMatcher;
use regex::Regex;

use super::config::{Config, Given};
use super::file::{Carriers, Spanned};
use super::stories::path_pattern;
use super::string_table::StringTable;

#[derive(Clone, Debug, Default)]
pub struct TagRules {
    pub allowed: Option<Vec<String>>,
    pub unique: Vec<String>,
    pub values: BTreeMap<String, Vec<String>>,
    /// As written, and compiled to match in full.
    pub patterns: BTreeMap<String, (String, Regex)>,
    pub required: Vec<Requirement>,
    pub localisation: Option<Localisation>,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub keys: Vec<String>,
    pub on: Carriers,
    pub files: Vec<Given<GlobMatcher>>,
    pub knots: Vec<Given<GlobMatcher>>,
}

#[derive(Clone, Debug)]
pub struct Localisation {
    pub key: Option<String>,
    pub tables: Vec<StringTable>,
}

impl TagRules {
    pub(super) fn read(config: &Config) -> Result<Self> {
        let tags = &config.file.tags;
        let mut rules = Self {
            allowed: tags.allowed.clone(),
            unique: tags.unique.clone(),
            values: tags.values.clone(),
            ..Self::default()
        };
        for (key, pattern) in &tags.patterns {
            let pattern = config.given(pattern);
            let whole = Regex::new(&pattern.value)
                .and_then(|_| Regex::new(&format!("^(?:{})$", pattern.value)));
            let whole = whole.map_err(|error| {
                let error = error.to_string();
                let cause = error.rsplit("error: ").next().unwrap_or_default();
                pattern.mistake(format!(
                    "`{}` isn't a regular expression: {cause}",
                    pattern.value
                ))
            })?;
            rules.patterns.insert(key.clone(), (pattern.value, whole));
        }
        let globs = |patterns: &[Spanned<String>]| {
            let given = patterns.iter().map(|pattern| config.given(pattern));
            given
                .map(|given| {
                    Ok(Given {
                        value: path_pattern(&given)?,
                        origin: given.origin,
                    })
                })
                .collect::<Result<Vec<_>>>()
        };
        for require in &tags.require {
            rules.required.push(Requirement {
                keys: require.keys.clone(),
                on: require.on,
                files: globs(&require.files)?,
                knots: globs(&require.knots)?,
            });
        }
        if let Some(localisation) = &config.file.localisation {
            let tables = localisation.tables.iter().map(|table| {
                let table = config.given(table);
                let name = table.value.replace('\\', "/");
                StringTable::read(
                    &config.store,
                    config.folder(),
                    &name,
                    localisation.id_column.as_deref(),
                )
                .map_err(|error| {
                    table.mistake(format!("can't read the string table `{name}`: {error}"))
                })
            });
            rules.localisation = Some(Localisation {
                key: localisation.key.clone(),
                tables: tables.collect::<Result<_>>()?,
            });
        }
        Ok(rules)
    }

    /// Every key that some setting names, and that is therefore meant.
    pub fn named_keys(&self) -> BTreeSet<&str> {
        (self.allowed.iter().flatten())
            .chain(&self.unique)
            .chain(self.values.keys())
            .chain(self.patterns.keys())
            .chain(self.required.iter().flat_map(|required| &required.keys))
            .chain(self.localisation.iter().flat_map(|it| &it.key))
            .map(String::as_str)
            .collect()
    }
}
