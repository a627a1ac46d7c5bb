//! The other stories that share a config. A name that one of them declares is no slip, though this
//! story lacks it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::project::settings::{Given, files_under};
use crate::source::{Sources, has_extension, identity, is_yarn_script};

/// Reading declarations by their look spares compiling every story for each of the others.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"(?m)^[ \t]*(?:={2,}[ \t]*(?:function[ \t]+)?(?<knot>\w+)|=[ \t]*(?<stitch>\w+)|(?:VAR|LIST|CONST|EXTERNAL)[ \t]+(?<name>\w+)|title:[ \t]*(?<node>[\w.]+))|<<[ \t]*(?:declare|set)[ \t]+\$(?<variable>\w+)";
    Regex::new(forms).expect("the pattern is fixed")
});

/// Yarn doesn't declare the game's functions; it only calls them.
static CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\w+)\(").expect("the pattern is fixed"));

pub struct Neighbours<'a> {
    project: Option<&'a Path>,
    own: &'a Sources,
    files: OnceCell<Vec<(PathBuf, String)>>,
    names: OnceCell<BTreeSet<String>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(project: Option<&'a Path>, own: &'a Sources) -> Self {
        Self {
            project,
            own,
            files: OnceCell::new(),
            names: OnceCell::new(),
        }
    }

    /// Whether a setting from the config may be meant for another story, going by its names.
    pub fn explain<T>(&self, setting: &Given<T>, is_meant: impl Fn(&str) -> bool) -> bool {
        setting.origin.is_some() && self.names().iter().any(|name| is_meant(name))
    }

    /// The project's source files that aren't part of this story, from the config's folder, with
    /// their text.
    pub fn files(&self) -> &[(PathBuf, String)] {
        self.files.get_or_init(|| {
            let Some(project) = self.project else {
                return Vec::new();
            };
            let own: BTreeSet<PathBuf> = self.own.identities().collect();
            let is_other = |file: &PathBuf| {
                (has_extension(file, "ink") || is_yarn_script(file))
                    && !own.contains(&identity(&project.join(file)))
            };
            let store = &self.own.store;
            let others = files_under(project, store).into_iter().filter(is_other);
            others
                .filter_map(|file| {
                    Some((
                        file.clone(),
                        store.read_text(&project.join(file)).ok()?.text,
                    ))
                })
                .collect()
        })
    }

    /// What they declare and this story doesn't. Yarn's variables are without their `$`, and its
    /// functions end in `()`.
    fn names(&self) -> &BTreeSet<String> {
        self.names.get_or_init(|| {
            let own = self
                .own
                .iter()
                .flat_map(|(_, file)| declared(Path::new(&file.name), &file.text));
            let own: BTreeSet<String> = own.collect();
            let theirs = self
                .files()
                .iter()
                .flat_map(|(file, text)| declared(file, text));
            theirs.filter(|name| !own.contains(name)).collect()
        })
    }
}

pub fn declared(file: &Path, text: &str) -> Vec<String> {
    let (mut names, mut knot) = (Vec::new(), "");
    for found in DECLARATION.captures_iter(text) {
        knot = found.name("knot").map_or(knot, |name| name.as_str());
        names.extend(match found.name("stitch") {
            Some(stitch) => Some(format!("{knot}.{}", stitch.as_str())),
            None => found
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map(|name| name.as_str().to_owned()),
        });
    }
    if is_yarn_script(file) {
        names.extend(
            CALL.captures_iter(text)
                .map(|call| format!("{}()", &call[1])),
        );
    }
    names
}
