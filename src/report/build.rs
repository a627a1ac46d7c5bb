//! Fills the wire types.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value};

use super::inputs::{write_inputs, write_literal};
use super::wire::*;
use crate::explore::{Request, Status};
use crate::play::{Literal, Session};
use crate::rules::{self, Causes, Repro, View};
use crate::settings::Rule;
use crate::source::{DiagnosticKind, Place, Severity};
use crate::story::Story;
use crate::vm::{Aside, Fault, Shown};

pub fn build(
    path: &Path,
    story: &Story,
    explore: Option<Explore>,
    findings: &[rules::Finding],
) -> Report {
    let counts = story.counts;
    let stats = Stats {
        words: counts.words,
        knots: counts.knots,
        stitches: counts.stitches,
        functions: counts.functions,
        choices: counts.choices,
        gathers: counts.gathers,
        diverts: counts.diverts,
    };
    Report {
        compile: compile(story),
        stats: story.program.is_some().then_some(stats),
        explore,
        findings: findings.iter().map(|found| finding(story, found)).collect(),
        story: path.display().to_string(),
        schema_version: SCHEMA_VERSION,
        error: None,
        reported_elsewhere: 0,
        baseline: None,
        line_keys: super::baseline::line_keys(story),
    }
}

pub fn location(story: &Story, place: Option<Place>) -> Location {
    Location {
        file: place.map(|place| story.sources.file(place.file).name.clone()),
        line: place.map(|place| place.line),
    }
}

fn by_file(story: &Story, places: impl IntoIterator<Item = Place>) -> BTreeMap<String, Vec<u32>> {
    let mut files: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    for place in places {
        files
            .entry(&story.sources.file(place.file).name)
            .or_default()
            .push(place.line);
    }
    files.values_mut().for_each(|lines| lines.sort_unstable());
    files
        .into_iter()
        .map(|(name, lines)| (name.to_owned(), lines))
        .collect()
}

fn compile(story: &Story) -> Compile {
    let official = story
        .diagnostics
        .iter()
        .filter(|said| said.kind == DiagnosticKind::Compile);
    let issues = official.map(|said| {
        let (severity, label) = match said.severity {
            Severity::Error => (IssueSeverity::Error, "ERROR"),
            Severity::Warning => (IssueSeverity::Warning, "WARNING"),
            Severity::Todo => (IssueSeverity::Todo, "TODO"),
        };
        let place = said.place.map(|place| {
            format!(
                "'{}' line {}: ",
                story.sources.file(place.file).name,
                place.line
            )
        });
        let raw = format!("{label}: {}{}", place.unwrap_or_default(), said.message);
        Issue {
            severity,
            at: location(story, said.place),
            message: said.message.clone(),
            raw,
        }
    });
    let issues: Vec<Issue> = issues.collect();
    let count = |severity| {
        issues
            .iter()
            .filter(|issue| issue.severity == severity)
            .count()
    };
    Compile {
        success: story.program.is_some(),
        compiler: story.compiler.into(),
        errors: count(IssueSeverity::Error),
        warnings: count(IssueSeverity::Warning),
        todos: count(IssueSeverity::Todo),
        issues,
    }
}

fn finding(story: &Story, found: &rules::Finding) -> Finding {
    Finding {
        rule: found.rule.name().into(),
        severity: found.level,
        message: found.message.clone(),
        at: location(story, found.place),
        id: found.id.clone(),
        path: found.repro.as_ref().map(|repro| repro.path.clone()),
        inputs: found
            .repro
            .as_ref()
            .map(|repro| write_inputs(&repro.inputs)),
        lines: by_file(story, found.lines.iter().copied()),
        is_new: None,
    }
}

fn variables<S: Into<String>>(
    values: impl IntoIterator<Item = (S, Literal)>,
) -> Map<String, Value> {
    values
        .into_iter()
        .map(|(name, value)| (name.into(), write_literal(&value)))
        .collect()
}

fn with_place(story: &Story, message: &str, place: Option<Place>) -> String {
    place.map_or(message.into(), |place| {
        format!("{message} ({})", story.sources.describe(place))
    })
}

pub fn explored(
    view: &View,
    causes: &Causes,
    findings: &[rules::Finding],
    request: &Request,
    stopped_by: Option<StopReason>,
) -> Explore {
    let (story, outcome) = (view.story, view.outcome);
    let faults = rules::undecided_faults(view).into_iter();
    let undecided_faults: Vec<_> = faults
        .map(|(place, message)| UndecidedFault {
            at: location(story, place),
            message,
        })
        .collect();
    let judged = rules::judge_assertions(view);
    let is_proven = undecided_faults.is_empty()
        && !(judged.iter()).any(|judged| matches!(judged.standing, rules::Standing::Undecided))
        && view
            .lines()
            .iter()
            .all(|&(_, line)| view.line_status(line) != Status::Undecided);
    let is_safety_stop = |reason: &StopReason| *reason != StopReason::MaxDepth;
    let stopped_by = if is_proven {
        stopped_by.filter(is_safety_stop)
    } else {
        stopped_by.or(Some(StopReason::MaxStates))
    };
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
        verdict: if is_proven {
            Verdict::Proven
        } else {
            Verdict::Partial
        },
        states_explored: outcome.states,
        truncated: stopped_by.is_some(),
        stopped_by,
        exhaustive: outcome.is_complete,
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
        undecided_faults,
        assertions: judged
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

pub fn played(story: &Story, session: &Session) -> Played {
    let program = session.machine.program;
    let place_of = |line: u32| program.marks[line as usize].place;
    let texts = |shown: &[Shown]| {
        shown
            .iter()
            .map(|shown| shown.text.clone())
            .collect::<Vec<_>>()
    };
    let asides = |asides: &[Aside]| {
        let played = asides.iter().map(|aside| PlayedAside {
            text: aside.shown.text.clone(),
            tags: aside.shown.tags.clone(),
            after: aside.after,
        });
        played.collect()
    };
    let steps = session.turns.iter().map(|turn| PlayedTurn {
        text: texts(&turn.lines).concat(),
        tags: turn
            .lines
            .iter()
            .flat_map(|line| line.tags.clone())
            .collect(),
        lines: (turn.lines.iter())
            .map(|line| PlayedLine {
                text: line.text.clone(),
                tags: line.tags.clone(),
                at: location(story, line.line.and_then(place_of)),
            })
            .collect(),
        choices_offered: texts(&turn.choices),
        choice_tags: turn
            .choices
            .iter()
            .map(|choice| choice.tags.clone())
            .collect(),
        commands: asides(&turn.commands),
        choices_unavailable: asides(&turn.unavailable),
        choices_skipped: asides(&turn.skipped),
        choice_taken: turn.taken.map(|index| turn.choices[index].text.clone()),
    });
    let failure = session
        .failure
        .as_ref()
        .map(|failure| (&failure.message, program.place(failure.fault.pc)));
    let warning = |&pc| {
        with_place(
            story,
            &Fault::unset_temp_message(program, pc),
            program.place(pc),
        )
    };
    let lines = session
        .reached
        .iter()
        .filter(|&&mark| program.marks[mark as usize].is_line);
    Played {
        steps: steps.collect(),
        ended: session.has_ended(),
        pending_choices: texts(session.choices()),
        variables: variables(session.variables()),
        runtime_errors: failure
            .iter()
            .map(|(message, place)| with_place(story, message, *place))
            .collect(),
        runtime_warnings: session.warnings.iter().map(warning).collect(),
        shown: by_file(story, lines.filter_map(|&line| place_of(line))),
        fault: failure.map(|(_, place)| location(story, place)),
    }
}

pub fn explained(status: Status, reason: String, repro: Option<&Repro>) -> Explained {
    let status = match status {
        Status::Reached => LineStatus::Reached,
        Status::Dead => LineStatus::Dead,
        Status::Undecided => LineStatus::Undecided,
    };
    Explained {
        status,
        reason,
        path: repro.map(|repro| repro.path.clone()),
        inputs: repro.map(|repro| write_inputs(&repro.inputs)),
    }
}
