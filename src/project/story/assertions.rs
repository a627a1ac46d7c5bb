//! Compiles the assertions with the story's own language.

use anyhow::Result;

use super::{Language, Neighbours, Story};
use crate::language::ink::{self, Anchor, Watch};
use crate::language::yarn;
use crate::machine::{Op, Pc, Program};
use crate::project::assertions::{
    Claim, Moment, Routine, Site, Statement, in_comments, yarn_sites,
};
use crate::project::settings::Settings;
use crate::source::{Sources, closest_name, did_you_mean};

/// An expression's code, whether it lends a temp, and the sites of its anchor. Or what is wrong.
type Compiled = Result<(Pc, bool, Vec<Site>), String>;

/// The story lowered anew, with what each assertion needs in order to be written into it.
pub struct Prepared {
    pub program: Program,
    pub assertions: Vec<(Statement, Routine, Vec<Site>)>,
}

/// `None` if there are no assertions, or the story doesn't compile.
pub fn prepare(
    story: &Story,
    settings: &Settings,
    neighbours: &Neighbours,
) -> Result<Option<Prepared>> {
    let comments = match story.language {
        Language::Ink => ink::line_comments,
        Language::Yarn => yarn_comments,
    };
    let commented = in_comments(&story.sources, comments).into_iter();
    // Marking a comment's spot moves the positions that a save names.
    let commented = commented.filter(|_| !story.starts_at_save() && !story.is_released);
    let statements = (settings.assertions.iter().map(|text| (text.clone(), None)))
        .chain(commented.map(|(text, place)| (text, Some(place))))
        .map(|(text, place)| Statement::parse(text, place, settings.assert_at))
        .collect::<Result<Vec<_>>>()?;
    let (program, compiled) = match (&story.tree, &story.yarn) {
        _ if statements.is_empty() => return Ok(None),
        (Some(tree), _) => in_ink(tree, story, &statements)?,
        (_, Some(source)) => in_yarn(source, &story.sources, &statements)?,
        _ => return Ok(None),
    };
    let mut assertions = Vec::new();
    for (statement, compiled) in statements.into_iter().zip(compiled) {
        let is_for_another = || {
            statement.place.is_none()
                && neighbours.explain(&statement.text, |name| statement.mentions(name))
        };
        match compiled {
            Ok((entry, lends_temp, sites)) => {
                let routine = Routine::at(&program, entry, lends_temp)
                    .map_err(|problem| statement.mistake(&problem))?;
                assertions.push((statement, routine, sites));
            }
            Err(_) if is_for_another() => {}
            Err(problem) => return Err(statement.mistake(&problem)),
        }
    }
    Ok(Some(Prepared {
        program,
        assertions,
    }))
}

/// A count of endings has no expression of its own.
fn expression(statement: &Statement) -> &str {
    match statement.claim {
        Claim::Endings(_) => "true",
        _ => &statement.expression,
    }
}

fn in_ink(
    tree: &ink::json::tree::Story,
    story: &Story,
    statements: &[Statement],
) -> Result<(Program, Vec<Compiled>)> {
    let watches = statements.iter().map(|statement| Watch {
        expression: expression(statement),
        anchor: match &statement.moment {
            Moment::Entering(name) => Anchor::Target(name),
            Moment::Comment(place) => Anchor::Comment(*place),
            _ => Anchor::Anywhere,
        },
    });
    let watches: Vec<_> = watches.collect();
    let (program, watched) = ink::lower_watched(tree, &story.sources, &story.outline, &watches)?;
    let compiled = watched.into_iter().map(|watched| {
        watched.map(|watched| {
            (
                watched.routine,
                watched.lends_temp,
                watched.after.into_iter().map(Site::After).collect(),
            )
        })
    });
    Ok((program, compiled.collect()))
}

fn in_yarn(
    source: &yarn::Program,
    sources: &Sources,
    statements: &[Statement],
) -> Result<(Program, Vec<Compiled>)> {
    let mut expressions = Vec::new();
    let mut compile = |statement| -> Result<usize, String> {
        let compiled = yarn::compile_expression(source, expression(statement))?;
        if compiled
            .result
            .is_some_and(|result| result != yarn::program::Type::Bool)
        {
            return Err("it must be true or false; compare it with something".into());
        }
        expressions.push(compiled);
        Ok(expressions.len() - 1)
    };
    let indices: Vec<_> = statements.iter().map(&mut compile).collect();
    let lowered = yarn::lower(source, &expressions)?;
    let compiled = statements.iter().zip(indices).map(|(statement, index)| {
        let sites = match &statement.moment {
            Moment::Entering(name) => node_sites(&lowered.program, name)?,
            Moment::Comment(place) => yarn_sites(&lowered.program, sources, *place)?,
            _ => Vec::new(),
        };
        Ok((lowered.expressions[index?], false, sites))
    });
    let compiled = compiled.collect();
    Ok((lowered.program, compiled))
}

fn node_sites(program: &Program, name: &str) -> Result<Vec<Site>, String> {
    let node = program.find_section(name).ok_or_else(|| {
        let hint = closest_name(name, program.sections.iter().map(|section| &*section.name));
        format!("there is no node called `{name}`{}", did_you_mean(hint))
    })?;
    let arrival = Op::Reach(program.sections[node as usize].mark);
    let arrivals = program.numbered_ops().filter(|&(_, op)| op == arrival);
    Ok(arrivals.map(|(pc, _)| Site::After(pc)).collect())
}

fn yarn_comments(text: &str) -> Vec<(u32, &str)> {
    let lines = (1..).zip(text.lines());
    lines
        .filter_map(|(number, line)| Some((number, line.split_once("//")?.1)))
        .collect()
}
