//! Which parts of a story nothing in it leads to, so that only the game can.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::side::Start;
use crate::machine::{
    Cfg, Construct, Ground, Jump, Op, Pc, Program, SectionId, components, target_named_at,
};

/// Where the top leads to little of the story, takes the game to jump wherever nothing else leads.
pub fn guess_entries(program: &mut Program) -> Option<Start> {
    let reach = Reach::of(program);
    let lines = program.marks.iter().filter(|mark| mark.is_line).count();
    let lines_from_top = lines_at(program, &reach.reached);
    if 2 * lines_from_top >= lines {
        return None;
    }
    let guessed = reach
        .unreferenced(program)
        .into_iter()
        .map(|section| Jump::to(section, Ground::Guessed));
    program.game.jumps.extend(guessed);
    (!program.game.jumps.is_empty()).then_some(Start {
        lines_from_top,
        lines,
    })
}

/// What the top and the game's known jumps and calls lead to, whatever the conditions.
pub struct Reach {
    flow: Cfg,
    reached: FixedBitSet,
}

impl Reach {
    pub fn of(program: &Program) -> Self {
        let flow = Cfg::of(program);
        let jumps = program.game.specs();
        let entries = jumps.map(|jump| program.sections[jump.section as usize].entry);
        let reached = referred_from(
            program,
            &flow,
            &program.start.into_iter().chain(entries).collect::<Vec<_>>(),
        );
        Self { flow, reached }
    }

    pub fn has_lines(&self, program: &Program) -> bool {
        lines_at(program, &self.reached) > 0
    }

    /// Whether going to a section would lead to anything that is out of reach so far.
    pub fn would_gain(&self, program: &Program, section: SectionId) -> bool {
        let (mut seen, mut waiting) = (
            FxHashSet::default(),
            vec![program.sections[section as usize].entry],
        );
        while let Some(pc) = waiting.pop() {
            if self.reached.contains(pc as usize) || !seen.insert(pc) {
                continue;
            }
            if matches!(
                program.ops.get(pc as usize),
                Some(Op::Show(_) | Op::Offer(_) | Op::Store(_) | Op::Done | Op::End | Op::Return)
            ) {
                return true;
            }
            waiting.extend(references(program, &self.flow, pc));
        }
        false
    }

    pub fn unreferenced(&self, program: &Program) -> Vec<SectionId> {
        unreferenced(program, &self.flow, &self.reached)
    }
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
