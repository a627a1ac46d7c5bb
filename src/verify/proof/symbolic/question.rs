//! What is asked of the automaton: whether an event can happen, or whether a list is complete.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::answers::with_helpful_game;
use super::escape::Region;
use super::graph::{Graph, Link};
use crate::machine::{Event, Events, MarkId, Op, Pc, Program, Role};
use crate::verify::Find;
use crate::verify::analysis::Facts;
use crate::verify::analysis::automaton::*;
use crate::verify::search::knowledge::Claim;
use crate::verify::tuning::*;

/// A claim holds if play can't come to a target. With a region, it is enough that play can always
/// get out of that from there.
pub struct Question {
    pub graph: Graph,
    pub reversed: Graph,
    pub order: Vec<Node>,
    pub targets: Vec<Node>,
    pub region: Option<Region>,
}

impl Question {
    /// More work than most abstractions take to answer it.
    pub fn dear_work(&self) -> u64 {
        DEAR_ANSWER + DEAR_ANSWER_PER_LINK * self.graph.links.len() as u64
    }
}

/// What has been found, and what has been ruled out.
pub struct Known<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
    pub automaton: &'a Automaton,
    pub possible: &'a Events,
    pub is_found: &'a dyn Fn(Find) -> bool,
}

/// What is known of an ending, on the way back from where the story stops.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tail {
    Silent(Pc),
    /// The last line, which has only tags.
    Tagged(MarkId),
    /// A new ending, unless the turn began by declining to play again.
    UnlessQuit,
}

impl Known<'_> {
    pub fn question(&self, claim: Claim) -> Question {
        let automaton = self.automaton;
        let closed = self.closed_nodes();
        let edges: Vec<&Edge> = (automaton.edges.iter())
            .filter(|edge| !closed[edge.to as usize])
            .collect();
        // Stepping over a function keeps its callers apart, but misses the lines that it shows.
        let is_real = |edge: &&Edge| match automaton.action(edge.action) {
            Action::Summary(callee) => *callee == Callee::Function && claim != Claim::AllEndings,
            Action::Return(callee) => *callee != Callee::Function || claim == Claim::AllEndings,
            _ => true,
        };
        let real: Vec<&Edge> = edges.iter().copied().filter(is_real).collect();
        let mut links: Vec<Link> = real.iter().copied().map(Link::from).collect();
        let mut nodes = automaton.node_count as usize;
        let (targets, region) = match claim {
            Claim::Never(Event::Looped(pc)) => self.loop_at(pc, &edges),
            Claim::Never(event) => (automaton.nodes_of(event).collect(), None),
            Claim::AllEndings => (self.add_new_endings(real, &mut links, &mut nodes), None),
            Claim::AllSoftlocks => self.play(&edges),
        };
        let graph = Graph::new(nodes, &links).between(automaton.root, &targets);
        Question {
            order: graph.postorder(&[automaton.root]),
            reversed: graph.reversed(),
            graph,
            targets,
            region,
        }
    }

    /// Those just past a branch that is never taken.
    fn closed_nodes(&self) -> FixedBitSet {
        let mut closed = FixedBitSet::with_capacity(self.automaton.node_count as usize);
        for &(event, node) in &self.automaton.events {
            if let Event::Tested(pc, _) = event
                && !self.possible.contains(event)
                && !matches!(self.program.op(pc), Op::Offer(_) if self.program.offer_at(pc).is_fallback)
            {
                closed.insert(node as usize);
            }
        }
        closed
    }

    /// The cycles within a turn that pass an instruction.
    fn loop_at(&self, pc: Pc, edges: &[&Edge]) -> (Vec<Node>, Option<Region>) {
        let (automaton, loops) = (self.automaton, self.automaton.loops());
        let heads = (0..).zip(&automaton.points).filter(|point| *point.1 == pc);
        let heads: Vec<Node> = heads.map(|point| point.0).collect();
        let is_inner = |edge: &&&Edge| {
            loops[edge.from as usize] == loops[edge.to as usize] && automaton.keeps_turn(edge)
        };
        let links: Vec<Link> = edges
            .iter()
            .filter(is_inner)
            .map(|&edge| edge.into())
            .collect();
        let graph = Graph::new(loops.len(), &links).after_any(&heads);
        let graph = with_helpful_game(self.program, self.facts, automaton, graph, &heads);
        let region = Region::new(graph, &heads, FixedBitSet::new());
        (heads, Some(region))
    }

    /// All of play up to an ending, a fault or a softlock that is known, from the start of each turn.
    fn play(&self, edges: &[&Edge]) -> (Vec<Node>, Option<Region>) {
        let automaton = self.automaton;
        let mut stops = FixedBitSet::with_capacity(automaton.node_count as usize);
        let endings = automaton.endings.iter().filter(|ending| ending.has_stopped);
        stops.extend(endings.map(|ending| ending.node as usize));
        for &(event, node) in &automaton.events {
            if matches!(event, Event::Tested(pc, true) if (self.is_found)(Find::Softlock(pc))) {
                stops.insert(node as usize);
            }
        }
        // A function returns or fails, so it can be stepped over.
        let goes_on = |edge: &&&Edge| {
            !stops[edge.from as usize]
                && !matches!(
                    automaton.action(edge.action),
                    Action::Call
                        | Action::Return(Callee::Function)
                        | Action::Summary(Callee::Tunnel)
                )
        };
        let links: Vec<Link> = edges
            .iter()
            .filter(goes_on)
            .map(|&edge| edge.into())
            .collect();
        let begins_turn =
            |edge: &&&Edge| matches!(automaton.action(edge.action), Action::Turn(Some(_)));
        let turns: Vec<Node> = edges
            .iter()
            .filter(begins_turn)
            .map(|edge| edge.to)
            .collect();
        let mut choosing = automaton.choosing.clone();
        choosing.difference_with(&stops);
        let region = Region::new(Graph::new(stops.len(), &links), &turns, choosing);
        (turns, Some(region))
    }

    /// Copies the end of each last turn, back to the line that the ending is known by. Play can only
    /// get into the copy where that makes an ending which hasn't been found.
    fn add_new_endings(
        &self,
        mut edges: Vec<&Edge>,
        links: &mut Vec<Link>,
        nodes: &mut usize,
    ) -> Vec<Node> {
        edges.sort_by_key(|edge| edge.to);
        let stops = self.automaton.endings.iter().filter(|ending| {
            !ending.has_stopped || self.possible.contains(Event::Ended(ending.pc))
        });
        let can_quit = (0..self.program.driver).any(|pc| self.program.role(pc) == Role::Quit);
        let mut copies: IndexSet<(Node, Tail, bool), FxBuildHasher> = stops
            .map(|ending| {
                (
                    ending.node,
                    Tail::Silent(ending.pc),
                    can_quit && ending.has_stopped,
                )
            })
            .collect();
        let copy = |index: usize| (*nodes + index) as Node;
        let targets = (0..copies.len()).map(copy).collect();
        let mut index = 0;
        while let Some(&(node, tail, may_have_quit)) = copies.get_index(index) {
            let first = edges.partition_point(|edge| edge.to < node);
            for edge in edges[first..].iter().take_while(|edge| edge.to == node) {
                let from = match self.step_back(edge, tail, may_have_quit) {
                    Ok(true) => edge.from,
                    Ok(false) => continue,
                    Err(tail) => copy(copies.insert_full((edge.from, tail, may_have_quit)).0),
                };
                links.push(Link {
                    from,
                    to: copy(index),
                    action: edge.action,
                });
            }
            index += 1;
        }
        *nodes += copies.len();
        targets
    }

    /// Whether the ending is new, if this edge settles that, and otherwise what is known before it.
    fn step_back(&self, edge: &Edge, tail: Tail, may_have_quit: bool) -> Result<bool, Tail> {
        let is_new = |tail, text| match tail {
            Tail::Silent(pc) => !(self.is_found)(Find::SilentEnding((text, pc))),
            Tail::Tagged(line) => !(self.is_found)(Find::Ending((text, line))),
            Tail::UnlessQuit => true,
        };
        if let Action::Turn(step) = *self.automaton.action(edge.action) {
            return Ok(match step.map(|(pc, _)| (pc, self.program.role(pc))) {
                Some((_, Role::Quit)) if may_have_quit => false,
                Some((pc, Role::Only)) => {
                    is_new(tail, self.program.offer_at(pc).lines.last().copied())
                }
                _ => is_new(tail, None),
            });
        }
        let tail = match (tail, edge.shown.last_line) {
            (Tail::Silent(_), Some(line)) => Tail::Tagged(line),
            _ => tail,
        };
        match edge.shown.last_text.map(|text| is_new(tail, Some(text))) {
            Some(true) if may_have_quit => Err(Tail::UnlessQuit),
            verdict => verdict.ok_or(tail),
        }
    }
}
