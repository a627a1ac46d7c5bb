//! `unbound-external`: the config lists the game's functions, and the story calls another.

use std::collections::BTreeMap;

use super::{Finding, View};
use crate::machine::Op;
use crate::project::settings::{Level, Rule, Settings};
use crate::source::{closest_name, did_you_mean};

pub fn findings(view: &View, settings: &Settings) -> Vec<Finding> {
    let (program, Some(listed)) = (view.program, &settings.externals) else {
        return Vec::new();
    };
    // Dead calls count too: ink refuses to start a story that has any unbound call in it.
    let mut calls: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for (pc, op) in program.numbered_ops() {
        if let Op::External(id) = op
            && let external = &program.externals[id as usize]
            && external.fallback.is_none()
            && !program.game.results.contains_key(&id)
            && !view.story.game.externals.contains_key(&external.name)
        {
            calls
                .entry(&external.name)
                .or_default()
                .extend(program.place(pc));
        }
    }
    let findings = calls.into_iter().map(|(name, places)| {
        let hint = did_you_mean(closest_name(
            name,
            listed.iter().map(|known| &*known.0.value),
        ));
        let message = format!(
            "the story calls `{name}`, which has no fallback and isn't under [game.externals] in \
             inkcheck.toml. If the game provides it, list it there{hint}"
        );
        Finding::new(
            Rule::UnboundExternal,
            Level::Warning,
            places.into_iter().min(),
            message,
        )
        .about(name)
    });
    findings.collect()
}
