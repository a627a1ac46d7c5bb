//! Reads a player's save for a story.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Story;
use crate::language::ink::json::tree;
use crate::language::ink::lower::lower;
use crate::language::ink::save::{self, Chance, Code, Player};
use crate::machine::play::Input;
use crate::source::{Files, Slashed};

/// With fewer names than this, a save of an older version may share none with the story.
const NAMES_TO_TELL_A_STORY: usize = 4;

pub struct SaveFile {
    /// What messages call it.
    pub name: String,
    pub json: Value,
}

impl SaveFile {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.slashed();
        let read = || save::parse(&Files::disk().read_text(path)?.text);
        let json = read().with_context(|| format!("can't load {name}"))?;
        Ok(Self { name, json })
    }

    pub fn load<'c>(&self, code: &'c Code<'c>) -> Result<Player<'c>> {
        let load = || {
            let player = Player::load(code, &self.json)?;
            let keys = |table: &str| {
                self.json[table]
                    .as_object()
                    .into_iter()
                    .flat_map(|it| it.keys())
            };
            let names = keys("visitCounts").chain(keys("variablesState"));
            let names: BTreeSet<&str> = (names.filter_map(|path| path.split('.').next()))
                .filter(|name| name.starts_with(|first: char| !first.is_ascii_digit()))
                .collect();
            let is_known =
                |name: &&str| code.container_at(name).is_some() || code.globals.contains(*name);
            ensure!(
                names.len() < NAMES_TO_TELL_A_STORY || names.iter().any(is_known),
                "it is of another story: this one has none of its {} knots and variables, such as `{}`",
                names.len(),
                names.first().unwrap_or(&"")
            );
            Ok(player)
        };
        load().with_context(|| format!("can't load {}", self.name))
    }
}

impl Story {
    /// The compiled form, which is what a save speaks of.
    pub fn saved_tree(&self) -> Result<&tree::Story> {
        self.tree.as_ref().context(
            "only ink has a save format of its own; in Yarn Spinner, give stored variables as inputs, such as {\"set\": {\"$gold\": 3}}",
        )
    }

    /// What `state.ToJson()` gives after inputs that spell out every draw, as those of a report do.
    pub fn save_after(&self, inputs: &[Input]) -> Result<Value> {
        self.save_with(inputs, Chance::First)
    }

    pub fn save_with(&self, inputs: &[Input], chance: Chance) -> Result<Value> {
        ensure!(!self.starts_at_save(), "these inputs begin at another save");
        let code = Code::new(self.saved_tree()?)?;
        let carried = self.carried(&code);
        let mut player = Player::new(&code);
        (player.feed.chance, player.carried) = (chance, &carried);
        player.play(inputs.iter().cloned())?;
        player.save()
    }

    /// The globals that a fresh story takes over, once the story has met its game.
    pub fn carried(&self, code: &Code) -> Vec<usize> {
        let names = self.program.iter().flat_map(|program| {
            let slots = program.game.carried.iter();
            slots.map(|&slot| &*program.slots[slot as usize].name)
        });
        names
            .filter_map(|name| code.globals.get_index_of(name))
            .collect()
    }

    /// Makes searches begin at the save, once the story has met its game.
    pub fn start_at(&mut self, save: &SaveFile) -> Result<()> {
        if self.program.is_none() {
            return Ok(());
        }
        let mut tree = self.saved_tree()?.clone();
        let cannot_check = || format!("can't check from {}", save.name);
        let code = Code::new(&tree)?;
        tree.start = Some(save::start_of(save.load(&code)?).with_context(cannot_check)?);
        self.program = Some(lower(&tree, &self.outline).with_context(cannot_check)?);
        self.tree = Some(tree);
        Ok(())
    }

    pub fn starts_at_save(&self) -> bool {
        self.tree.as_ref().is_some_and(|tree| tree.start.is_some())
    }
}
