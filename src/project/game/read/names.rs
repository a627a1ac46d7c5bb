//! The strings that something may stand for, each with where it comes from.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::facts::{Role, Str};
use super::files::FileNumber;

/// Stands for any text.
pub const HOLE: char = '\0';
/// More combinations than this become a hole.
const MAX_JOINED: usize = 4000;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{(\d*)[^}]*\}|%[-\d.]*[sdif]").expect("the pattern is fixed"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub file: FileNumber,
    pub line: Option<u32>,
}

impl Site {
    pub fn at(file: FileNumber, line: u32) -> Self {
        Self {
            file,
            line: Some(line),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Names {
    pub found: BTreeSet<Name>,
    /// Set if there may be others.
    pub doubt: Option<Doubt>,
    /// It feeds itself, and a later pass will fill it.
    is_pending: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    /// May have [holes](HOLE).
    pub text: String,
    pub site: Site,
    pub role: Role,
    /// The first field or function on its way that was known only by its name.
    pub through: Option<String>,
    /// It is put together, so the game may never make this very one.
    pub is_built: bool,
    /// The assets that its object in a scene refers to.
    pub assets: Vec<String>,
}

/// Where the trail of a value is lost. Worse comes later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// It comes from elsewhere in the game, by a way that can't be followed.
    Unfed,
    /// It is worked out, or comes from outside.
    Opaque,
}

impl Names {
    pub fn of(file: FileNumber, value: &Str) -> Self {
        let name = Name {
            text: value.text.clone(),
            site: Site {
                file,
                line: value.line,
            },
            role: value.role,
            through: None,
            is_built: false,
            assets: value.assets.clone(),
        };
        Self {
            found: [name].into(),
            ..Self::default()
        }
    }

    pub fn hole() -> Self {
        Self {
            found: [Name::built(HOLE.into(), Site::at(0, 0))].into(),
            ..Self::default()
        }
    }

    pub fn lost(doubt: Doubt) -> Self {
        Self {
            doubt: Some(doubt),
            ..Self::default()
        }
    }

    pub fn pending() -> Self {
        Self {
            is_pending: true,
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.found.iter().all(|name| name.text.is_empty())
    }

    /// Something must fill a value that is used, so finding nothing is a doubt.
    pub fn or(mut self, doubt: Doubt) -> Self {
        if self.is_empty() && !self.is_pending {
            self.doubt.get_or_insert(doubt);
        }
        self
    }

    pub fn through(self, holder: &str) -> Self {
        self.map(|name| Name {
            through: name.through.or_else(|| Some(holder.to_owned())),
            ..name
        })
    }

    pub fn changed(self, change: impl Fn(&str) -> String) -> Self {
        self.map(|name| Name {
            text: change(&name.text),
            ..name
        })
    }

    fn map(self, change: impl Fn(Name) -> Name) -> Self {
        Self {
            found: self.found.into_iter().map(change).collect(),
            ..self
        }
    }

    pub fn join(parts: Vec<Self>, site: Site) -> Self {
        let mut texts = BTreeSet::from([String::new()]);
        for part in &parts {
            let mut ends: BTreeSet<&str> = part.found.iter().map(|name| &*name.text).collect();
            if texts.len() * ends.len() > MAX_JOINED {
                ends.clear();
            }
            if part.doubt.is_some() || ends.is_empty() && !part.is_pending {
                ends.insert("\0");
            }
            let joined = texts.iter().flat_map(|start| {
                ends.iter()
                    .map(move |end| format!("{start}{end}").replace("\0\0", "\0"))
            });
            texts = joined.filter(|text| text.len() <= 200).collect();
        }
        // A pattern with nothing fixed says no more than the doubt does.
        let is_blank = texts.contains("\0");
        Self {
            found: texts
                .into_iter()
                .map(|text| Name::built(text, site))
                .collect(),
            doubt: parts
                .iter()
                .filter_map(|part| part.doubt)
                .max()
                .filter(|_| is_blank),
            is_pending: parts.iter().any(|part| part.is_pending),
        }
    }

    /// Takes each of its strings as a format, and fills in the values.
    pub fn format(self, values: &[Self], site: Site) -> Self {
        let text = |text: &str| Self {
            found: [Name::built(text.to_owned(), site)].into(),
            ..Self::default()
        };
        let filled = self.found.iter().map(|format| {
            let (mut parts, mut end) = (Vec::new(), 0);
            for (position, found) in PLACEHOLDER.captures_iter(&format.text).enumerate() {
                let index = found
                    .get(1)
                    .and_then(|digits| digits.as_str().parse().ok())
                    .unwrap_or(position);
                parts.push(text(&format.text[end..found.get_match().start()]));
                parts.push(
                    values
                        .get(index)
                        .cloned()
                        .unwrap_or_else(|| Self::lost(Doubt::Unfed)),
                );
                end = found.get_match().end();
            }
            parts.push(text(&format.text[end..]));
            Self::join(parts, site)
        });
        filled.chain(self.doubt.map(Self::lost)).collect()
    }
}

impl FromIterator<Self> for Names {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        all.into_iter().fold(Self::default(), |mut union, more| {
            union.found.extend(more.found);
            Self {
                found: union.found,
                doubt: union.doubt.max(more.doubt),
                is_pending: union.is_pending || more.is_pending,
            }
        })
    }
}

impl Name {
    fn built(text: String, site: Site) -> Self {
        Self {
            text,
            site,
            role: Role::Code,
            through: None,
            is_built: true,
            assets: Vec::new(),
        }
    }

    pub fn has_hole(&self) -> bool {
        self.text.contains(HOLE)
    }

    /// Whether nothing is fixed of its last part, such as the stitch of `knot.stitch`.
    pub fn is_vague(&self) -> bool {
        let last = self.text.rsplit('.').next().unwrap_or("");
        !last.chars().any(char::is_alphabetic)
    }

    pub fn matches(&self, name: &str) -> bool {
        let mut parts = self.text.split(HOLE);
        let (first, last) = (parts.next().unwrap_or(""), parts.next_back());
        let Some(last) = last else {
            return name == first;
        };
        let middle = name
            .strip_prefix(first)
            .and_then(|rest| rest.strip_suffix(last));
        middle
            .and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)))
            .is_some()
    }
}
