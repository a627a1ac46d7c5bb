//! The process's surroundings as a value, so that tests can make their own.

use std::collections::HashMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

#[derive(Clone)]
pub struct Environment {
    variables: HashMap<OsString, OsString>,
    /// Where downloads are kept.
    pub(super) cache: Option<PathBuf>,
    pub(super) os: &'static str,
    pub(super) architecture: &'static str,
    /// Whether the proxy in the system's settings applies when no variable names one.
    pub(super) uses_system_proxy: bool,
}

impl Environment {
    pub fn of_process() -> Self {
        let folders = directories::ProjectDirs::from("", "", "inkcheck");
        let bare = Self {
            cache: folders.map(|folders| folders.cache_dir().to_owned()),
            uses_system_proxy: true,
            ..Self::empty()
        };
        env::vars_os().fold(bare, |all, (name, value)| all.with(name, value))
    }

    /// This platform with no variables, no cache and no proxy.
    pub fn empty() -> Self {
        Self {
            variables: HashMap::new(),
            cache: None,
            os: env::consts::OS,
            architecture: env::consts::ARCH,
            uses_system_proxy: false,
        }
    }

    pub fn with(mut self, name: impl AsRef<OsStr>, value: impl Into<OsString>) -> Self {
        self.variables.insert(key(name.as_ref()), value.into());
        self
    }

    /// An empty variable counts as unset, since CI systems pass unset inputs that way.
    pub(super) fn variable(&self, name: &str) -> Option<&OsStr> {
        let value = self.variables.get(&key(name.as_ref()))?;
        (!value.is_empty()).then_some(value)
    }
}

/// Windows ignores the case of a name, and usually spells `PATH` as `Path`.
fn key(name: &OsStr) -> OsString {
    if cfg!(windows) {
        name.to_ascii_uppercase()
    } else {
        name.to_owned()
    }
}
