//! Writes a save where `--save` says.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::overwrite::{Inputs, Product};
use crate::api::Loaded;
use crate::project::roots::Root;
use crate::source::write_file;

/// Fails before any work is done, if the save can't be had or would replace a writer's file.
pub fn vet(loaded: &Loaded, path: &Path) -> Result<()> {
    loaded.program()?;
    loaded.story.saved_tree()?;
    Inputs::of(&[Root::from(&*loaded.path)], None).spare(path, Product::Save)
}

pub fn write(path: &Path, save: &Value) -> Result<()> {
    write_file(path, save.to_string().as_bytes())
}
