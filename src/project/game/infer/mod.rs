//! Holds what was read of a game against one story's names, and fills the model that the config fills.
//!
//! Where a name can't be worked out, the model is widened: more entries and more values can only make
//! fewer lines dead. What the config says of a name wins.

mod externals;
mod sections;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::cues::{self, Cue};
use super::engine::Engine;
use super::read::{Deed, Doubt, Name, Reading, Role, Script, Site, Use};
use super::side::{self, Evidence, Side, Subject};
use crate::machine::Program;
use crate::project::language::Language;
use crate::project::settings::Settings;
use crate::source::{Place, Slashed, identity};

pub fn apply(
    program: &mut Program,
    story: &Subject,
    settings: &Settings,
    reading: &Reading,
    side: &mut Side,
) {
    let inference = Inference {
        story,
        reading,
        cues: cues::all(program),
        own: story.sources.identities().collect(),
    };
    inference.externals(program, side);
    inference.variables(program, side);
    inference.jumps(program, side);
    inference.calls(program, side);
    if settings.game.has_flows.is_none() && story.language == Language::Ink {
        program.game.has_flows = reading.has_flows();
    }
    let roots = story.sources.paths().take(story.language.root_files());
    side.played = roots
        .flat_map(|root| reading.mentions_of(&root))
        .map(|site| inference.evidence(site))
        .collect();
    let has_evidence = [&side.entries, &side.variables]
        .iter()
        .flat_map(|named| named.values())
        .any(|it| it.is_assumed);
    side.is_known = has_evidence || reading.plays_stories(story.language);
}

struct Inference<'a> {
    story: &'a Subject<'a>,
    reading: &'a Reading,
    cues: Vec<Cue>,
    /// The identities of the story's files.
    own: BTreeSet<PathBuf>,
}

/// What speaks for one name.
#[derive(Default)]
struct Support<'a> {
    evidence: BTreeSet<Evidence>,
    /// The calls that are, or may be, given the name.
    uses: Vec<&'a Use>,
    is_traced: bool,
}

impl Support<'_> {
    fn noted(self) -> side::Use {
        side::Use {
            evidence: self.evidence,
            is_assumed: !self.is_traced,
        }
    }
}

impl<'a> Inference<'a> {
    fn uses(&self, deed: Deed) -> impl Iterator<Item = &'a Use> + Clone + use<'a> {
        self.reading.uses(self.story.language, deed)
    }

    /// The calls that may be given names which weren't found.
    fn doubtful(&self, deed: Deed) -> Vec<&'a Use> {
        self.uses(deed)
            .filter(|it| it.names.doubt.is_some())
            .collect()
    }

    fn others(&self) -> impl Iterator<Item = &'a Script> + Clone {
        self.reading
            .scripts
            .iter()
            .filter(|script| !script.is_foreign && !self.own.contains(&script.path))
    }

    fn evidence(&self, site: Site) -> Evidence {
        Evidence {
            file: self.reading.file_name(site).to_owned(),
            line: site.line,
        }
    }

    fn evidence_in_story(&self, place: Place) -> Evidence {
        let sources = self.story.sources;
        let path = identity(&sources.folder.join(&sources.file(place.file).name));
        let file = pathdiff::diff_paths(&path, identity(&self.reading.folder)).unwrap_or(path);
        Evidence {
            file: file.slashed(),
            line: Some(place.line),
        }
    }

    /// For each of these names, by its index, the traces that lead to it. A vague pattern
    /// counts only for those that `is_open` accepts.
    fn traced(
        &self,
        deed: Deed,
        names: &[&str],
        is_open: &dyn Fn(usize) -> bool,
    ) -> BTreeMap<usize, Support<'a>> {
        let indices: BTreeMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let mut found: BTreeMap<usize, Support> = BTreeMap::new();
        for (call, name) in self
            .uses(deed)
            .flat_map(|call| call.names.found.iter().map(move |name| (call, name)))
        {
            let fits =
                |&index: &usize| name.matches(names[index]) && (!name.is_vague() || is_open(index));
            let matched: Vec<usize> = match name.has_hole() {
                true => (0..names.len()).filter(fits).collect(),
                false => indices.get(&*name.text).copied().into_iter().collect(),
            };
            for index in matched.into_iter().filter(|_| !self.is_for_another(name)) {
                let support = found.entry(index).or_default();
                support.evidence.insert(self.evidence(name.site));
                support.uses.push(call);
                support.is_traced |= !name.has_hole();
            }
        }
        found
    }

    /// Whether the object that holds the name holds another story with such a name, and not this one.
    fn is_for_another(&self, name: &Name) -> bool {
        let is_held = |script: &&Script| script.guids.iter().any(|guid| name.assets.contains(guid));
        let mut held = self.reading.scripts.iter().filter(is_held);
        !name.assets.is_empty()
            && held.clone().all(|script| !self.own.contains(&script.path))
            && held.any(|script| script.text.contains(&name.text))
    }

    /// Where the game or the story holds a name in a way that a doubtful call may be given. Also says
    /// whether one of them is a table or a cue, which is where worked-out names come from.
    fn suggestions(&self, name: &str, is_doubtful: bool) -> (BTreeSet<Evidence>, bool) {
        let asked = self
            .uses(Deed::Ask)
            .chain(self.uses(Deed::Read))
            .flat_map(|it| &it.names.found);
        let asked: Vec<Site> = asked
            .filter(|it| it.text == name)
            .map(|it| it.site)
            .collect();
        let counts = |&(site, role): &(Site, Role)| match role {
            Role::Binary => true,
            Role::Code | Role::Compared | Role::Variant | Role::Field | Role::Data => {
                is_doubtful && !asked.contains(&site)
            }
            Role::Inert | Role::Dormant | Role::Label => false,
        };
        let may_count = is_doubtful || self.reading.engine == Engine::Unreal;
        let held: Vec<_> = may_count
            .then(|| self.reading.holders(name))
            .into_iter()
            .flatten()
            .filter(counts)
            .collect();
        let cues: Vec<&Cue> = self
            .cues
            .iter()
            .filter(|cue| is_doubtful && cue.names(name))
            .collect();
        let evidence = held.iter().map(|it| self.evidence(it.0));
        let evidence = evidence.chain(
            cues.iter()
                .filter_map(|cue| Some(self.evidence_in_story(cue.place?))),
        );
        (
            evidence.collect(),
            !cues.is_empty() || held.iter().any(|it| it.1 == Role::Data),
        )
    }

    /// The first call whose names come from outside the game's code.
    fn opaque(&self, doubtful: &[&Use]) -> Option<Evidence> {
        let is_opaque =
            |call: &&&Use| call.names.doubt == Some(Doubt::Opaque) || self.reading.is_partial();
        doubtful
            .iter()
            .find(is_opaque)
            .map(|call| self.evidence(call.site))
    }
}
