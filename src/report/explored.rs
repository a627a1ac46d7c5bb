//! Fills the wire types for what a search found.

use std::collections::BTreeMap;

use super::build::{location, variables, with_place};
use super::inputs::write_inputs;
use super::wire::*;
use crate::project::settings::Rule;
use crate::project::story::Story;
use crate::rules::{self, Causes, View};
use crate::verify::{Request, Status};

pub fn explored(
    view: &View,
    causes: &Causes,
    verdict: rules::Verdict,
    findings: &[rules::Finding],
    request: &Request,
    stopped_by: Option<StopReason>,
) -> Explore {
    let (story, outcome) = (view.story, view.outcome);
    let faults = verdict.undecided_faults.into_iter();
    let undecided_faults: Vec<_> = faults
        .map(|(place, message)| UndecidedFault {
            at: location(story, place),
            message,
        })
        .collect();
    let of_rules = |rules: &'static [Rule]| {
        findings
            .iter()
            .filter(move |found| rules.contains(&found.rule))
    };
    let errors = of_rules(&[Rule::RuntimeError, Rule::InfiniteLoop]).filter_map(|found| {
        let repro = found.repro.as_ref()?;
        Some(RuntimeError {
            path: repro.path.clone(),
            inputs: write_inputs(&repro.inputs),
            message: found.message.clone(),
            at: location(story, found.place),
        })
    });
    let (endings, endings_omitted) = rules::endings(view);
    let endings = endings.into_iter().map(|ending| Ending {
        inputs: write_inputs(&ending.repro.inputs),
        path: ending.repro.path,
        final_text: ending.final_text,
        variables: variables(ending.variables),
        at: location(story, ending.place),
    });
    let (visited, unvisited): (Vec<_>, Vec<_>) = view
        .knots()
        .partition(|&(id, _)| view.section_status(id) == Status::Reached);
    let unvisited = unvisited.into_iter().map(|(id, knot)| {
        let proven = view.section_status(id) == Status::Dead;
        UnvisitedKnot {
            name: knot.name.clone(),
            at: location(story, knot.place),
            proven,
            reason: proven.then(|| causes.explain_mark(knot.mark, knot.place)),
        }
    });
    Explore {
        verdict: if verdict.is_proven {
            Verdict::Proven
        } else {
            Verdict::Partial
        },
        states_explored: outcome.states,
        truncated: stopped_by.is_some(),
        stopped_by,
        exhaustive: outcome.is_complete,
        complete: Complete {
            lines: verdict.has_all_lines,
            faults: undecided_faults.is_empty() && !view.program.game.has_flows,
            endings: outcome.has_all_endings && endings_omitted == 0,
            softlocks: outcome.has_all_softlocks,
        },
        limits: Limits {
            max_depth: request.max_depth,
            max_states: request.max_states,
        },
        assumptions: rules::assumptions(view),
        endings_found: endings.collect(),
        endings_omitted,
        runtime_errors: errors.collect(),
        runtime_warnings: of_rules(&[Rule::RuntimeWarning])
            .map(|found| with_place(story, &found.message, found.place))
            .collect(),
        visited_knots: visited
            .into_iter()
            .map(|(_, knot)| knot.name.clone())
            .collect(),
        unvisited_knots: unvisited.collect(),
        lines: lines(view),
        odds: None,
        undecided_faults,
        assertions: verdict
            .assertions
            .into_iter()
            .map(|judged| assertion(story, judged))
            .collect(),
    }
}

fn assertion(story: &Story, judged: rules::Judged) -> Assertion {
    Assertion {
        assertion: judged.text,
        status: judged.standing.name().into(),
        message: judged.message,
        at: location(story, judged.place),
        inputs: judged
            .repro
            .as_ref()
            .map(|repro| write_inputs(&repro.inputs)),
        path: judged.repro.map(|repro| repro.path),
        values: variables(judged.values),
    }
}

fn lines(view: &View) -> BTreeMap<String, Lines> {
    let placed: Vec<_> = view
        .lines()
        .into_iter()
        .filter_map(|(place, line)| Some((place?, view.line_status(line))))
        .collect();
    let files = placed.chunk_by(|a, b| a.0.file == b.0.file).map(|file| {
        let with = |wanted| {
            file.iter()
                .filter(|line| line.1 == wanted)
                .map(|line| line.0.line)
                .collect()
        };
        let lines = Lines {
            reached: with(Status::Reached),
            dead: with(Status::Dead),
            undecided: with(Status::Undecided),
        };
        (view.story.sources.file(file[0].0.file).name.clone(), lines)
    });
    files.collect()
}
