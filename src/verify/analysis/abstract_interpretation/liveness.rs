//! What play can still use of the running frame, at each instruction: its temps, and its way back.
//!
//! This comes before the first analysis, so where a divert to a parameter leads is only foreseen. The
//! analysis checks each such divert that it takes, and starts again if one leads elsewhere.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::machine::{Cfg, Edge, FrameKind, Link, Op, Pc, Program, SectionId, TempId, Value};
use crate::verify::tuning::*;

pub struct Liveness {
    /// Where `->->` may yet leave the running frame.
    leaving: FixedBitSet,
    live: FxHashSet<(Pc, TempId)>,
    /// The temps that are taken to be live everywhere.
    everywhere: FixedBitSet,
    /// Those that are passed by reference.
    shared: FixedBitSet,
    foreseen: Foreseen,
}

/// The computed diverts that are taken to lead to a few targets only.
#[derive(Default)]
struct Foreseen {
    sites: FxHashSet<Pc>,
    /// By the target, and then the divert.
    edges: BTreeSet<(Pc, Pc)>,
}

impl Foreseen {
    /// A parameter mostly holds a target that is named in its knot, or in one that hands it arguments.
    fn new(program: &Program, flow: &Cfg) -> Self {
        let knot = |pc| program.owner(pc).map(|section| program.knot_of(section));
        let takes_arguments = |pc| program.section_at(pc).is_some_and(|it| it.parameters > 0);
        let mut named: FxHashMap<Option<SectionId>, Vec<Pc>> = FxHashMap::default();
        let mut callers: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
        let mut sites = Vec::new();
        for (pc, op) in program.numbered_ops() {
            match op {
                Op::Push(Value::Target(id)) => named
                    .entry(knot(pc))
                    .or_default()
                    .push(program.targets[id as usize].pc),
                Op::Jump(to) | Op::Call(_, to) if takes_arguments(to) => {
                    callers.entry(knot(to)).or_default().insert(knot(pc));
                }
                Op::JumpToValue
                    if matches!(pushed_for(program, flow, pc), Some(Op::LoadTemp(_))) =>
                {
                    sites.push(pc)
                }
                _ => {}
            }
        }
        let mut foreseen = Self::default();
        for site in sites.into_iter().take(MAX_FORESEEN_DIVERTS) {
            let (mut seen, mut waiting) = (FxHashSet::default(), vec![knot(site)]);
            while let Some(knot) = waiting.pop() {
                if seen.insert(knot) {
                    waiting.extend(callers.get(&knot).into_iter().flatten());
                    let targets = named.get(&knot).into_iter().flatten();
                    foreseen.edges.extend(targets.map(|&target| (target, site)));
                }
            }
            foreseen.sites.insert(site);
        }
        foreseen
    }
}

/// The instruction that always runs just before this one, if one does.
fn pushed_for(program: &Program, flow: &Cfg, pc: Pc) -> Option<Op> {
    match flow.before(pc) {
        [edge] if edge.link == Link::Next => Some(program.op(edge.from)),
        _ => None,
    }
}

/// The edges that stay in one frame.
struct Within<'a> {
    program: &'a Program,
    flow: &'a Cfg,
    foreseen: &'a Foreseen,
    /// A tunnel can be left for a target, which then runs in the frame of any of these calls.
    left_onward: Vec<Pc>,
}

impl<'a> Within<'a> {
    fn new(program: &'a Program, flow: &'a Cfg, foreseen: &'a Foreseen) -> Self {
        let has_onward = program.numbered_ops().any(|(pc, op)| {
            op == Op::LeaveTunnel && pushed_for(program, flow, pc) != Some(Op::Push(Value::Void))
        });
        let calls = program.numbered_ops().filter(|(_, op)| {
            has_onward
                && matches!(
                    op,
                    Op::Call(FrameKind::Tunnel, _) | Op::CallValue(FrameKind::Tunnel)
                )
        });
        Self {
            program,
            flow,
            foreseen,
            left_onward: calls.map(|call| call.0).collect(),
        }
    }

    fn before(&self, pc: Pc) -> impl Iterator<Item = Pc> {
        let stays = |edge: &&Edge| match edge.link {
            Link::Indirect => {
                self.program.op(edge.from) != Op::LeaveTunnel
                    && !self.foreseen.sites.contains(&edge.from)
            }
            link => link != Link::Call && edge.is_within_run(),
        };
        let is_any_target = pc as usize == self.program.ops.len();
        let onward = if is_any_target {
            &self.left_onward[..]
        } else {
            &[]
        };
        let computed = self.foreseen.edges.range((pc, 0)..=(pc, Pc::MAX));
        let edges = self.flow.before(pc).iter().filter(stays);
        (edges.map(|edge| edge.from))
            .chain(onward.iter().copied())
            .chain(computed.map(|edge| edge.1))
    }
}

impl Liveness {
    /// Unless it `foresees`, a computed divert may lead to any target.
    pub fn new(program: &Program, flow: &Cfg, foresees: bool) -> Self {
        let foreseen = if foresees {
            Foreseen::new(program, flow)
        } else {
            Foreseen::default()
        };
        let within = Within::new(program, flow, &foreseen);
        let mut liveness = Self {
            leaving: FixedBitSet::with_capacity(flow.vertex_count()),
            live: FxHashSet::default(),
            everywhere: FixedBitSet::new(),
            shared: program
                .shared_temps
                .iter()
                .map(|it| it.0 as usize)
                .collect(),
            foreseen: Foreseen::default(),
        };
        let (mut waiting, mut uses) = (Vec::new(), FxHashMap::<_, Vec<Pc>>::default());
        for (pc, op) in program.numbered_ops() {
            match op {
                Op::LeaveTunnel => waiting.push(pc),
                Op::LoadTemp(temp) | Op::StoreTemp(temp) => uses.entry(temp).or_default().push(pc),
                Op::ReferTemp(shared) => uses
                    .entry(program.shared_temps[shared as usize].0)
                    .or_default()
                    .push(pc),
                _ => {}
            }
        }
        while let Some(pc) = waiting.pop() {
            if !liveness.leaving.put(pc as usize) {
                waiting.extend(within.before(pc));
            }
        }
        for (temp, uses) in uses {
            liveness.add_uses(&within, temp, uses);
        }
        Self {
            foreseen,
            ..liveness
        }
    }

    fn add_uses(&mut self, within: &Within, temp: TempId, mut waiting: Vec<Pc>) {
        let declares =
            |pc: &Pc| within.program.ops.get(*pc as usize) == Some(&Op::DeclareTemp(temp));
        let most = self.live.len() + MAX_LIVE_RANGE;
        while let Some(pc) = waiting.pop() {
            if self.live.len() > most {
                return self.everywhere.grow_and_insert(temp as usize);
            }
            if self.live.insert((pc, temp)) {
                waiting.extend(within.before(pc).filter(|pc| !declares(pc)));
            }
        }
    }

    /// Whether all this still holds if the divert at `site` leads to `target`.
    pub fn allows(&self, site: Pc, target: Pc) -> bool {
        !self.foreseen.sites.contains(&site) || self.foreseen.edges.contains(&(target, site))
    }

    pub fn may_leave(&self, pc: Pc) -> bool {
        self.leaving.contains(pc as usize)
    }

    pub fn is_live(&self, pc: Pc, temp: TempId) -> bool {
        self.live.contains(&(pc, temp)) || self.everywhere.contains(temp as usize)
    }

    /// Whether it is known to be live, and not only taken to be.
    pub fn is_read(&self, pc: Pc, temp: TempId) -> bool {
        self.live.contains(&(pc, temp)) && !self.everywhere.contains(temp as usize)
    }

    pub fn is_shared(&self, temp: TempId) -> bool {
        self.shared.contains(temp as usize)
    }
}
