//! Symbolic model checking of the automaton, with counterexample-guided refinement.
//!
//! An abstraction follows a few locations bit by bit, and lets all others have any value that the first
//! analysis allows. It can do all that the story does, so what it can't reach is out of reach. A path
//! that it finds is tried on exact values: either it plays, or it names locations to follow as well.
//! See Clarke, Grumberg, Jha, Lu and Veith, "Counterexample-guided abstraction refinement" (2000).

mod ages;
mod answers;
mod counts;
mod culprits;
mod encode;
mod escape;
mod graph;
mod kind;
mod layout;
mod operators;
mod periods;
mod prices;
mod question;
mod reach;
mod reduced;
mod sets;
mod shrinking;
mod tables;
#[cfg(test)]
pub mod tests;
mod transition;
mod trial;
mod usage;
mod walk;
mod windows;
mod words;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use self::encode::Encoder;
use self::layout::Layout;
use self::question::{Known, Question};
use self::reach::{Reach, reach};
use self::sets::Sets;
use self::transition::Transitions;
pub use self::usage::Usage;
use super::{Tools, confirm};
use crate::machine::Heap;
use crate::verify::analysis::DependenceGraph;
use crate::verify::analysis::automaton::LocationId;
use crate::verify::search::knowledge::{Abstraction, Claim, Standing};
use crate::verify::search::player::{Halt, Player};
use crate::verify::tuning::*;
use crate::verify::{Find, Step};

/// What one abstraction has to say.
enum Answer {
    Holds,
    Follow(BTreeSet<LocationId>),
    /// No more is to be learnt from this path but by playing it.
    Play(Vec<Step>),
    OutOfWork,
    TooLarge,
}

/// Tries to prove a claim, or to play what refutes it. A list that is found to lack something gets
/// that, and is tried again.
pub fn decide<'a>(
    player: &mut Player,
    tools: &Tools<'_, 'a>,
    graph: &'a DependenceGraph<'a>,
    claim: Claim,
    work: u64,
) -> Standing {
    let (program, knowledge) = (graph.program, tools.knowledge);
    let Some(automaton) = &graph.facts.automaton else {
        return Standing::Hopeless;
    };
    let standing = knowledge.claims.get(&claim);
    let Abstraction {
        mut followed,
        spent: mut all_spent,
    } = match standing {
        Some(Standing::Open(abstraction)) => abstraction.clone(),
        _ => Abstraction::default(),
    };
    let usage = (tools.usage).get_or_init(|| Usage::new(program, graph.facts, automaton));
    let mut heap = graph.facts.heap.clone();
    let (start, most) = (player.position(), player.work() + work);
    player.finds.work += heap.size();
    loop {
        let is_found =
            |find| knowledge.paths.contains_key(&find) || player.finds.paths.contains_key(&find);
        let known = Known {
            program,
            facts: graph.facts,
            automaton,
            possible: &knowledge.possible,
            is_found: &is_found,
        };
        let question = known.question(claim);
        player.finds.work += QUESTION_WORK_PER_EDGE * automaton.edges.len() as u64;
        let should_stop = || tools.setting.monitor.should_stop();
        if standing.is_none() && question.region.is_none() && matches!(claim, Claim::Never(_)) {
            let nearby = culprits::nearby(usage, &question);
            let work = NEARBY_WORK + QUESTION_WORK_PER_EDGE * question.graph.links.len() as u64;
            let (answer, spent) = ask(&question, usage, &nearby, &mut heap, work, &should_stop);
            player.finds.work += spent;
            if matches!(answer, Answer::Holds) {
                return Standing::Proven;
            }
        }
        let steps = loop {
            culprits::borrow(&mut followed, all_spent, &knowledge.precedents);
            let left = most.saturating_sub(player.work());
            let (answer, spent) = ask(&question, usage, &followed, &mut heap, left, &should_stop);
            player.finds.work += spent;
            all_spent += spent;
            match answer {
                Answer::Holds => {
                    let was_dear = all_spent > question.dear_work();
                    player.finds.precedent = was_dear.then_some(Abstraction { followed, spent });
                    return Standing::Proven;
                }
                Answer::Follow(more) => followed.extend(more),
                Answer::Play(steps) => break steps,
                Answer::OutOfWork => return Standing::Open(Abstraction { followed, spent }),
                Answer::TooLarge => return Standing::Hopeless,
            }
        };
        let listed = |player: &Player| {
            let finds = player
                .finds
                .paths
                .keys()
                .filter(|find| !knowledge.paths.contains_key(find));
            finds
                .filter(|find| {
                    matches!(
                        find,
                        Find::Ending(_) | Find::SilentEnding(_) | Find::Softlock(_)
                    )
                })
                .count()
        };
        let before = listed(player);
        player.follow(&start, &steps, 0);
        let offered = player.machine.choices().next().map(|choice| choice.pc);
        if let Some(pc) =
            offered.filter(|_| claim == Claim::AllSoftlocks && player.halt == Halt::Choices)
        {
            let lead = player.finds.trail.steps(player.cursor);
            confirm(player, tools, graph, pc, &lead, work);
        }
        if matches!(claim, Claim::Never(_)) || listed(player) == before {
            return Standing::Hopeless;
        }
    }
}

/// Also gives the work that it took.
fn ask(
    question: &Question,
    usage: &Usage,
    followed: &BTreeSet<LocationId>,
    heap: &mut Heap,
    work: u64,
    should_stop: &dyn Fn() -> bool,
) -> (Answer, u64) {
    if question.graph.links.is_empty() {
        return (Answer::Holds, 0);
    }
    let layout = Layout::new(usage, followed);
    if followed.len() > MAX_FOLLOWED || layout.bit_count > MAX_BITS {
        return (Answer::TooLarge, 0);
    }
    let sets = Sets::new(layout.bit_count, work);
    sets.charge(3 * (usage.automaton.exprs.len() + usage.automaton.actions.len()) as u64);
    let mut transitions = Transitions::new(Encoder::new(usage, &layout, &sets, heap));
    let answer = answer(question, &mut transitions, should_stop);
    let otherwise = if sets.has_burst() {
        Answer::TooLarge
    } else {
        Answer::OutOfWork
    };
    (
        answer.filter(|_| !sets.is_spent()).unwrap_or(otherwise),
        sets.work(),
    )
}

fn answer(
    question: &Question,
    transitions: &mut Transitions,
    should_stop: &dyn Fn() -> bool,
) -> Option<Answer> {
    let sets = transitions.encoder.sets;
    let mut targets: FxHashMap<_, _> = (question.targets.iter())
        .map(|&node| (node, sets.constant(true)))
        .collect();
    if let Some(region) = &question.region {
        let caught = region.solve(transitions)?;
        targets
            .iter_mut()
            .for_each(|(&node, states)| *states = caught.at(node).clone());
        targets.retain(|_, states| !states.is_empty());
        if targets.is_empty() {
            return Some(Answer::Holds);
        }
        let more = region.unfollowed(&caught, transitions);
        if !more.is_empty() {
            return Some(Answer::Follow(more));
        }
    }
    let verdict = match reach(transitions, question, &targets, should_stop) {
        Reach::Never => return Some(Answer::Holds),
        Reach::By(verdict) => verdict,
        Reach::Unknown => return None,
    };
    let encoder = &transitions.encoder;
    let mut more = culprits::choose(encoder.usage, encoder.layout, &verdict.culprits);
    // Otherwise each link of a chain takes an abstraction of its own.
    if sets.work() > question.dear_work() {
        let chains = more.iter().filter_map(|id| verdict.chains.get(id));
        more.extend(Vec::from_iter(chains.flat_map(|chain| chain.iter())));
    }
    Some(if more.is_empty() {
        Answer::Play(verdict.steps)
    } else {
        Answer::Follow(more)
    })
}
