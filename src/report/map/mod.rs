//! The map of a story: its knots and stitches, and the diverts between them.

mod boards;
pub mod export;
mod layout;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use self::boards::boards;
use super::{Checked, LineStatus, Location};
use crate::machine::{self, Cfg, Construct, Event, FrameKind, Link, Op, Pc, Program, SectionId};
use crate::rules::View;
use crate::source::{Place, SectionKind};
use crate::verify::Status;

/// An index into [`Map::nodes`].
pub type NodeId = usize;

/// The top of the story, which comes before the sections.
const TOP: NodeId = 0;

#[derive(Default, Serialize)]
pub struct Map {
    pub nodes: Vec<Node>,
    pub diverts: Vec<Divert>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub name: String,
    pub kind: NodeKind,
    /// The knot of a stitch.
    pub parent: Option<NodeId>,
    pub at: Option<Spot>,
    /// A knot is reached if any of its stitches is.
    pub status: LineStatus,
    /// How many of its own lines are reached, dead and undecided.
    pub lines: [u32; 3],
    /// Play begins here, or the game jumps here.
    pub is_entry: bool,
    /// Nobody has said that it does.
    pub is_guess: bool,
    pub endings: u32,
    pub crashes: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NodeKind {
    Top,
    Knot,
    Stitch,
    Function,
    /// The top of a Yarn story, which is one of its nodes.
    Absent,
}

/// A file's index, and a line in it.
pub type Spot = [u32; 2];

pub fn spot(place: Option<Place>) -> Option<Spot> {
    place.map(|place| [place.file.0, place.line])
}

#[derive(Serialize)]
pub struct Divert {
    pub from: NodeId,
    pub to: NodeId,
    pub at: Option<Spot>,
    /// Whether a player takes it.
    pub status: LineStatus,
    /// It is a tunnel, so flow comes back.
    pub returns: bool,
}

pub fn node_of(section: Option<SectionId>) -> NodeId {
    section.map_or(TOP, |id| id as usize + 1)
}

pub fn line_status(status: Status) -> LineStatus {
    match status {
        Status::Reached => LineStatus::Reached,
        Status::Dead => LineStatus::Dead,
        Status::Undecided => LineStatus::Undecided,
    }
}

/// The more alive of two.
fn livelier(one: LineStatus, other: LineStatus) -> LineStatus {
    match one {
        LineStatus::Dead => other,
        LineStatus::Undecided if other == LineStatus::Reached => other,
        _ => one,
    }
}

impl Checked {
    /// Absent if the story doesn't compile.
    pub(crate) fn view(&self) -> Option<View<'_>> {
        let (program, outcome) = (self.story.program.as_ref()?, self.outcome.as_ref()?);
        let elsewhere = self.elsewhere.iter().copied();
        Some(View::with_statuses(
            &self.story,
            program,
            outcome,
            elsewhere,
        ))
    }
}

/// Which instructions a playthrough has run, and which may yet be run.
pub struct Running {
    flow: Cfg,
    seen: fixedbitset::FixedBitSet,
    possible: fixedbitset::FixedBitSet,
}

impl Running {
    pub fn of(view: &View) -> Self {
        let flow = Cfg::of(view.program);
        Self {
            seen: flow.running(&view.outcome.seen),
            possible: flow.running(&view.outcome.possible),
            flow,
        }
    }

    pub fn status(&self, pc: Pc) -> Status {
        if self.seen.contains(pc as usize) {
            Status::Reached
        } else if self.possible.contains(pc as usize) {
            Status::Undecided
        } else {
            Status::Dead
        }
    }
}

impl Map {
    pub fn of(checked: &Checked, view: &View, running: &Running) -> Self {
        let mut map = Self {
            nodes: nodes(view),
            diverts: Vec::new(),
        };
        map.add_diverts(view, running);
        let mut headings: BTreeMap<Spot, NodeId> = BTreeMap::new();
        headings.extend(
            (0..)
                .zip(&map.nodes)
                .filter_map(|(id, it)| Some((it.at?, id))),
        );
        let holder = |at: &Location| {
            let file = checked.story.sources.find(at.file.as_ref()?)?.0;
            let above = headings.range([file, 0]..=[file, at.line?]).next_back();
            Some(above.map_or(TOP, |(_, &id)| id))
        };
        if let Some(explore) = &checked.report.explore {
            for id in explore.endings_found.iter().filter_map(|it| holder(&it.at)) {
                map.nodes[id].endings += 1;
            }
            for id in (explore.runtime_errors.iter()).filter_map(|it| holder(&it.at)) {
                map.nodes[id].crashes += 1;
            }
        }
        map
    }

    /// Functions aren't places that a player goes to.
    fn is_drawn(&self, id: NodeId) -> bool {
        !matches!(self.nodes[id].kind, NodeKind::Function | NodeKind::Absent)
    }

    fn knot_of(&self, id: NodeId) -> NodeId {
        self.nodes[id].parent.unwrap_or(id)
    }

    fn add_diverts(&mut self, view: &View, running: &Running) {
        let (program, outcome) = (view.program, view.outcome);
        let owners = owners(program);
        let mut found = BTreeMap::new();
        let mut add = |from: Pc, to: Pc, status: Status| {
            let is_story = |pc: Pc| pc < program.driver && program.construct(pc) != Construct::Game;
            if !is_story(from) || !is_story(to) {
                return;
            }
            let (source, section) = (node_of(owners[from as usize]), owners[to as usize]);
            let (target, at) = (node_of(section), spot(program.place(from)));
            let Some(section) = section.filter(|_| source != target) else {
                return;
            };
            if self.is_drawn(source) && self.is_drawn(target) && (source != TOP || at.is_some()) {
                let status = (status.max(running.status(from))).max(view.section_status(section));
                let returns = matches!(
                    program.op(from),
                    Op::Call(FrameKind::Tunnel, _) | Op::CallValue(FrameKind::Tunnel)
                );
                let known = found.entry((source, at, target, returns)).or_insert(status);
                *known = status.min(*known);
            }
        };
        for edge in running.flow.edges() {
            if edge.is_within_run() && edge.link != Link::Regain {
                let taken = edge.event().map(|event| outcome.status(event));
                add(edge.from, edge.to, taken.unwrap_or(Status::Reached));
            }
        }
        let computed = outcome.facts.iter().flat_map(|facts| &facts.trace.computed);
        let mut sources: BTreeMap<Pc, BTreeSet<Pc>> = BTreeMap::new();
        computed.for_each(|&(from, to)| _ = sources.entry(to).or_default().insert(from));
        for (&to, sources) in &sources {
            // A path tells that flow landed there, but not from which of several places.
            let doubt = match sources.len() {
                1 => Status::Reached,
                _ => Status::Undecided,
            };
            let landed = outcome.status(Event::Landed(to)).max(doubt);
            sources.iter().for_each(|&from| add(from, to, landed));
        }
        for (pc, op) in program.numbered_ops() {
            if let Op::Push(machine::Value::Target(id)) = op
                && let to = program.targets[id as usize].pc
                && !sources.contains_key(&to)
                && !matches!(program.op(pc + 1), Op::VisitsOf | Op::AgeOf)
            {
                let landed = outcome.status(Event::Landed(to));
                add(pc, to, landed.max(Status::Undecided));
            }
        }
        let diverts = found.into_iter();
        let diverts = diverts.map(|((from, at, to, returns), status)| Divert {
            from,
            to,
            at,
            status: line_status(status),
            returns,
        });
        self.diverts = diverts.collect();
    }
}

fn nodes(view: &View) -> Vec<Node> {
    let program = view.program;
    let begins_at = |entry: Pc| view.story.yarn.is_some() && program.start == Some(entry);
    let node = |name: &str, kind, status| Node {
        name: name.to_owned(),
        kind,
        parent: None,
        at: None,
        status: line_status(status),
        lines: [0; 3],
        is_entry: false,
        is_guess: false,
        endings: 0,
        crashes: 0,
    };
    let top = match (&view.story.yarn, program.start) {
        (Some(_), _) => node("(top)", NodeKind::Absent, Status::Dead),
        (None, None) => node("(top)", NodeKind::Top, Status::Dead),
        (None, Some(_)) => Node {
            is_entry: true,
            ..node("(top)", NodeKind::Top, Status::Reached)
        },
    };
    let sections = (0..).zip(&program.sections).map(|(id, section)| {
        let kind = match section.kind {
            SectionKind::Knot => NodeKind::Knot,
            SectionKind::Stitch => NodeKind::Stitch,
            SectionKind::Function => NodeKind::Function,
        };
        Node {
            parent: section.parent.map(|parent| node_of(Some(parent))),
            at: spot(section.place),
            is_entry: begins_at(section.entry),
            ..node(&section.name, kind, view.section_status(id))
        }
    });
    let mut nodes: Vec<Node> = [top].into_iter().chain(sections).collect();
    for jump in &program.game.jumps {
        let node = &mut nodes[node_of(Some(jump.section))];
        node.is_guess = jump.is_guess() && (node.is_guess || !node.is_entry);
        node.is_entry = true;
    }
    for (_, line) in view.lines() {
        let column = match view.line_status(line) {
            Status::Reached => 0,
            Status::Dead => 1,
            Status::Undecided => 2,
        };
        nodes[node_of(program.marks[line as usize].section)].lines[column] += 1;
    }
    nodes
}

/// The section of each instruction. The game and divert values come in by stubs, which may lie in
/// any section, and count as part of the one that they lead to.
fn owners(program: &Program) -> Vec<Option<SectionId>> {
    let mut owners: Vec<_> = program.origins.iter().map(|it| it.section).collect();
    let entries = program.sections.iter().map(|section| section.entry);
    for start in entries.chain(program.targets.iter().map(|target| target.pc)) {
        let stub = &program.ops[(start as usize).min(program.ops.len())..];
        let length = (stub.iter().position(|op| !op.goes_on())).map_or(0, |last| last + 1);
        let reached = stub[..length].iter().find_map(|op| match op {
            Op::Reach(mark) => Some(program.marks[*mark as usize].section),
            _ => None,
        });
        if let Some(section) = reached {
            owners[start as usize..][..length].fill(section);
        }
    }
    owners
}
