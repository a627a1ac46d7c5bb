//! The functions that a game gives to its story.

use super::{Inference, Support};
use crate::machine::Program;
use crate::project::game::read::Deed;
use crate::project::game::side::{Evidence, Side};

impl Inference<'_> {
    pub(super) fn externals(&self, program: &mut Program, side: &mut Side) {
        let called = program
            .externals
            .iter()
            .map(|external| external.name.clone());
        let mut names: Vec<String> = called
            .chain(
                self.story
                    .outline
                    .externals
                    .iter()
                    .map(|it| it.name.clone()),
            )
            .collect();
        names.sort_unstable();
        names.dedup();
        let borrowed: Vec<&str> = names.iter().map(String::as_str).collect();
        let mut traced = self.traced(Deed::Bind, &borrowed, &|_| true);
        let is_doubtful = !self.doubtful(Deed::Bind).is_empty();
        for (index, name) in names.iter().enumerate() {
            let mut support: Support = traced.remove(&index).unwrap_or_default();
            let listed = self.reading.listed.iter().filter(|it| it.name == *name);
            support.evidence.extend(listed.map(|it| Evidence {
                file: it.file.clone(),
                line: None,
            }));
            support.is_traced |= !support.evidence.is_empty() && support.uses.is_empty();
            if support.evidence.is_empty() {
                support.evidence = self.suggestions(name, is_doubtful).0;
            }
            if support.evidence.is_empty() || side.externals.contains_key(name) {
                continue;
            }
            for (id, external) in (0..).zip(&mut program.externals) {
                if support.is_traced && external.name == *name && external.fallback.take().is_some()
                {
                    program.game.overridden.insert(id);
                }
            }
            side.externals.insert(name.clone(), support.noted());
        }
    }
}
