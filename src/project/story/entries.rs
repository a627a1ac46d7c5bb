//! Where the game jumps into the story: as configured, or else as guessed.

use anyhow::{Context, Result, bail};
use fixedbitset::FixedBitSet;
use globset::GlobBuilder;

use super::{Language, Neighbours};
use crate::machine::{
    Cfg, Construct, Entry, Op, Pc, Program, SectionId, components, target_named_at,
};
use crate::project::settings::Given;
use crate::source::{closest_name, did_you_mean};

/// Why entries were guessed.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    /// The lines that diverts lead to from the top, whatever the conditions.
    pub lines_from_top: usize,
    pub lines: usize,
}

pub fn choose(
    program: &mut Program,
    patterns: &[Given<String>],
    language: Language,
    neighbours: &Neighbours,
) -> Result<Option<Start>> {
    let mut sections = Vec::new();
    for pattern in patterns {
        let found = matching(program, pattern, language, neighbours);
        sections.extend(found.map_err(|problem| pattern.mistake(problem))?);
    }
    let mut start = None;
    if patterns.is_empty() {
        let flow = Cfg::of(program);
        let top: Vec<Pc> = program.start.into_iter().collect();
        let reached = referred_from(program, &flow, &top);
        let lines = program.marks.iter().filter(|mark| mark.is_line).count();
        let lines_from_top = lines_at(program, &reached);
        if 2 * lines_from_top < lines {
            sections = unreferenced(program, &flow, &reached);
            start = (!sections.is_empty()).then_some(Start {
                lines_from_top,
                lines,
            });
        }
    }
    sections.sort_unstable();
    sections.dedup();
    program.game.entries = sections
        .into_iter()
        .map(|section| Entry {
            section,
            is_guess: start.is_some(),
        })
        .collect();
    Ok(start)
}

fn matching(
    program: &Program,
    given: &Given<String>,
    language: Language,
    neighbours: &Neighbours,
) -> Result<Vec<SectionId>> {
    let pattern = given.value.as_str();
    // As a path, so that `*` doesn't cross a dot.
    let as_path = |name: &str| name.replace('.', "/");
    let glob = GlobBuilder::new(&as_path(pattern))
        .literal_separator(true)
        .build();
    let glob = glob
        .ok()
        .with_context(|| format!("the entry `{pattern}` isn't a name or a pattern like `shop.*`"))?
        .compile_matcher();
    let named = || {
        (0..)
            .zip(&program.sections)
            .filter(|(_, section)| glob.is_match(as_path(&section.name)))
    };
    let found: Vec<SectionId> = named()
        .filter(|(_, section)| section.can_be_entered())
        .map(|(id, _)| id)
        .collect();
    // A project's stories may share one list of patterns, and not all of them have knots.
    if !found.is_empty()
        || pattern == "*"
        || neighbours.explain(given, |name| glob.is_match(as_path(name)))
    {
        return Ok(found);
    }
    if named().next().is_some() {
        bail!(
            "the entry `{pattern}` matches only functions or {}s with parameters, which the game can't jump to",
            language.knot()
        );
    }
    let hint = closest_name(
        pattern,
        program.sections.iter().map(|section| &*section.name),
    );
    bail!(
        "the entry `{pattern}` matches no {}{}",
        language.knot(),
        did_you_mean(hint)
    )
}

/// Where the instruction at `pc` leads or refers to. A target counts from where its address is taken.
fn references<'a>(program: &'a Program, flow: &'a Cfg, pc: Pc) -> impl Iterator<Item = Pc> + 'a {
    let is_blind = program.construct(pc) == Construct::BlindCase;
    let edges = flow
        .after(pc)
        .iter()
        .filter(move |edge| edge.to < program.driver && (!is_blind || edge.to == pc + 1));
    edges
        .map(|edge| edge.to)
        .chain(target_named_at(program, pc))
}

fn referred_from(program: &Program, flow: &Cfg, roots: &[Pc]) -> FixedBitSet {
    let mut reached = FixedBitSet::with_capacity(program.ops.len());
    let mut waiting = roots.to_vec();
    while let Some(pc) = waiting.pop() {
        if !reached.put(pc as usize) {
            waiting.extend(references(program, flow, pc));
        }
    }
    reached
}

fn lines_at(program: &Program, pcs: &FixedBitSet) -> usize {
    let mut lines = FixedBitSet::with_capacity(program.marks.len());
    for pc in pcs.ones() {
        match program.ops[pc] {
            Op::Show(line) => lines.insert(line as usize),
            Op::Offer(id) => lines.extend(
                program.offers[id as usize]
                    .lines
                    .iter()
                    .map(|&line| line as usize),
            ),
            _ => {}
        }
    }
    lines.count_ones(..)
}

/// The sections that nothing else leads to. Of some that only lead to each other, the first.
fn unreferenced(program: &Program, flow: &Cfg, from_top: &FixedBitSet) -> Vec<SectionId> {
    let entries: Vec<Pc> = program
        .sections
        .iter()
        .filter(|s| s.can_be_entered())
        .map(|section| section.entry)
        .collect();
    let live = referred_from(program, flow, &entries);
    let mut links = Vec::new();
    let mut is_referred = vec![false; program.sections.len()];
    for pc in from_top.ones() {
        if let Op::Reach(mark) = program.ops[pc]
            && let Some(to) = program.marks[mark as usize].section
        {
            is_referred[to as usize] = true;
        }
    }
    for pc in live.ones().map(|pc| pc as Pc) {
        let owners = references(program, flow, pc)
            .filter_map(|to| Some((program.owner(pc)?, program.owner(to)?)));
        links.extend(owners.filter(|link| link.0 != link.1));
    }
    let component = components(program.sections.len(), links.iter().copied());
    let mut is_covered = vec![false; program.sections.len()];
    for &(from, to) in &links {
        is_covered[component[to as usize] as usize] |=
            component[from as usize] != component[to as usize];
    }
    for (id, _) in is_referred
        .iter()
        .enumerate()
        .filter(|referred| *referred.1)
    {
        is_covered[component[id] as usize] = true;
    }
    let candidates = (0..)
        .zip(&program.sections)
        .filter(|(_, section)| section.can_be_entered());
    candidates
        .map(|(id, _)| id)
        .filter(|&id: &SectionId| {
            !std::mem::replace(&mut is_covered[component[id as usize] as usize], true)
        })
        .collect()
}
