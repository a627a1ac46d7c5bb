//! Where a game jumps, and which functions it calls.

use std::collections::BTreeMap;

use super::{Inference, Support};
use crate::machine::{Domain, Ground, Jump, Program, SectionId};
use crate::project::game::guess::Reach;
use crate::project::game::read::{Deed, Name, Role, Use};
use crate::project::game::side::Side;
use crate::project::game::values::domain;
use crate::project::language::Language;
use crate::project::settings::Supply;
use crate::source::SectionKind;

impl<'a> Inference<'a> {
    pub(super) fn jumps(&self, program: &mut Program, side: &mut Side) {
        let configured: Vec<SectionId> =
            program.game.jumps.iter().map(|jump| jump.section).collect();
        // A state that is loaded or copied outlasts the new story.
        let can_be_fresh = self.doubtful(Deed::Set).is_empty() && !self.reading.loads_states();
        let mut add = |program: &mut Program, found: BTreeMap<usize, Support>| {
            for (index, support) in found {
                let section = &program.sections[index];
                if section.kind == SectionKind::Function
                    || configured.contains(&(index as SectionId))
                    || side.entries.contains_key(&section.name)
                {
                    continue;
                }
                let name = section.name.clone();
                let is_fresh = can_be_fresh
                    && !support.uses.is_empty()
                    && support.uses.iter().all(|it| it.is_fresh);
                let jump = Jump {
                    is_fresh,
                    ..jump_for(program, index, &support)
                };
                program.game.jumps.push(jump);
                side.entries.insert(name, support.noted());
            }
        };
        let names: Vec<String> = program
            .sections
            .iter()
            .map(|section| section.name.clone())
            .collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let mut found = self.traced(Deed::Jump, &names, &|_| false);
        self.add_approximate(program, &mut found);
        add(program, found);
        let reach = Reach::of(program);
        let found = self.traced(Deed::Jump, &names, &|index| {
            reach.would_gain(program, index as SectionId)
        });
        add(program, found);

        let doubtful = self.doubtful(Deed::Jump);
        // Yarn's components, and plugins whose code isn't here, take names from fields of their own.
        let is_hidden = self.uses(Deed::Jump).next().is_none()
            && (self.story.language == Language::Yarn
                || !self.reading.plays_stories(Language::Ink));
        let (found, is_explained) = self.suggested(program, &doubtful, is_hidden, |kind| {
            kind != SectionKind::Function
        });
        add(program, found);

        let is_in_table = |name: &Name| name.role == Role::Data && names.contains(&&*name.text);
        let is_explained = is_explained
            || doubtful
                .iter()
                .flat_map(|call| &call.names.found)
                .any(is_in_table);
        let lists = doubtful.first().filter(|_| self.reading.lists_sections());
        let lists = lists.map(|call| self.evidence(call.site));
        if let Some(call) = self.opaque(&doubtful).filter(|_| !is_explained).or(lists) {
            let rest = Reach::of(program).unreferenced(program);
            if !rest.is_empty() {
                side.doubts.push(format!(
                    "Where the game jumps at {call} can't be worked out, so it may jump to any {} that nothing else leads to.",
                    self.story.language.knot()
                ));
            }
            let support = || Support {
                evidence: [call.clone()].into(),
                uses: doubtful.clone(),
                is_traced: false,
            };
            add(
                program,
                rest.into_iter()
                    .map(|id| (id as usize, support()))
                    .collect(),
            );
        }
    }

    /// For `knot.missing`, ink plays the knot from its top.
    fn add_approximate(&self, program: &Program, found: &mut BTreeMap<usize, Support<'a>>) {
        for call in self
            .uses(Deed::Jump)
            .filter(|_| self.story.language == Language::Ink)
        {
            for name in call
                .names
                .found
                .iter()
                .filter(|name| !name.is_built && program.find_section(&name.text).is_none())
            {
                let mut outer =
                    std::iter::successors(Some(&*name.text), |path| Some(path.rsplit_once('.')?.0));
                if let Some(id) = outer.find_map(|path| program.find_section(path)) {
                    found.entry(id as usize).or_insert_with(|| Support {
                        evidence: [self.evidence(name.site)].into(),
                        uses: vec![call],
                        is_traced: false,
                    });
                }
            }
        }
    }

    pub(super) fn calls(&self, program: &mut Program, side: &mut Side) {
        let names: Vec<&str> = program
            .sections
            .iter()
            .map(|section| &*section.name)
            .collect();
        let mut found = self.traced(Deed::Call, &names, &|_| false);
        let (suggested, _) = self.suggested(program, &self.doubtful(Deed::Call), false, |kind| {
            kind == SectionKind::Function
        });
        for (index, support) in suggested {
            found.entry(index).or_insert(support);
        }
        for (index, support) in found {
            let (name, kind) = (
                program.sections[index].name.clone(),
                program.sections[index].kind,
            );
            if side.functions.contains_key(&name)
                || !support.is_traced && side.externals.contains_key(&name)
            {
                continue;
            }
            let call = jump_for(program, index, &support);
            match kind {
                SectionKind::Function => program.game.calls.push(call),
                // The runtime plays a knot as a function too, for its text.
                _ => program.game.jumps.push(Jump {
                    ground: Ground::Assumed,
                    ..call
                }),
            }
            side.functions.insert(name, support.noted());
        }
    }

    /// The sections out of reach whose names the game holds, and whether a table or a cue holds one.
    fn suggested(
        &self,
        program: &Program,
        doubtful: &[&'a Use],
        is_hidden: bool,
        is_wanted: fn(SectionKind) -> bool,
    ) -> (BTreeMap<usize, Support<'a>>, bool) {
        let reach = Reach::of(program);
        let (mut found, mut is_explained) = (BTreeMap::new(), false);
        for (index, section) in program.sections.iter().enumerate() {
            if is_wanted(section.kind) && reach.would_gain(program, index as SectionId) {
                let (evidence, explains) =
                    self.suggestions(&section.name, is_hidden || !doubtful.is_empty());
                is_explained |= explains;
                found.extend((!evidence.is_empty()).then(|| {
                    (
                        index,
                        Support {
                            evidence,
                            uses: doubtful.to_vec(),
                            is_traced: false,
                        },
                    )
                }));
            }
        }
        (found, is_explained)
    }
}

fn jump_for(program: &mut Program, section: usize, support: &Support) -> Jump {
    let count = program.sections[section].parameters;
    let values = |position: usize| {
        let each = support
            .uses
            .iter()
            .map(|call| call.values.as_ref().filter(|all| all.len() == count)?[position].clone());
        let all = each
            .collect::<Option<Vec<_>>>()
            .filter(|all| !all.is_empty());
        all.and_then(|all| domain(&Supply::OneOf(all.concat()), None, program).ok())
            .unwrap_or(Domain::Anything)
    };
    let arguments: Vec<Domain> = (0..count).map(values).collect();
    let is_sure = support.is_traced && !arguments.contains(&Domain::Anything);
    Jump {
        arguments,
        ..Jump::to(
            section as SectionId,
            if is_sure {
                Ground::Traced
            } else {
                Ground::Assumed
            },
        )
    }
}
