//! Finds the game of each story in a run, and reads each game once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::engine::Engine;
use super::read::Reading;
use crate::monitor::Monitor;
use crate::project::settings::{GameFolder, Settings};
use crate::source::identity;

#[derive(Default)]
pub struct Games(Mutex<BTreeMap<PathBuf, Arc<Reading>>>);

impl Games {
    /// `home` is the folder of a file of the story, and `given` the folder that it was found in.
    pub fn around(
        &self,
        home: &Path,
        given: Option<&Path>,
        settings: &Settings,
        monitor: &dyn Monitor,
    ) -> Result<Option<Arc<Reading>>> {
        let store = &settings.store;
        let (folder, engine) = match (&settings.game.folder, given) {
            (GameFolder::None, _) => return Ok(None),
            (GameFolder::At(folder), _) => (
                folder.clone(),
                Engine::above(folder, store).map(|found| found.1),
            ),
            (GameFolder::Auto, _) if let Some((top, engine)) = Engine::above(home, store) => {
                (top, Some(engine))
            }
            (GameFolder::Auto, Some(given)) => (given.to_owned(), None),
            (GameFolder::Auto, None) => return Ok(None),
        };
        let key = identity(&folder);
        let mut read = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !read.contains_key(&key) {
            let shown = pathdiff::diff_paths(&key, identity(Path::new("."))).unwrap_or(key.clone());
            let shown = Some(shown).filter(|path| *path != Path::new(""));
            let reading = Reading::of(
                shown.as_deref().unwrap_or(Path::new(".")),
                engine,
                store,
                monitor,
            )?;
            read.insert(key.clone(), Arc::new(reading));
        }
        Ok(read.get(&key).cloned())
    }
}
