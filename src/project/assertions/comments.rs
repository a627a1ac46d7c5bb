//! `// inkcheck: assert …` in the story's source.

use super::Site;
use crate::machine::{Op, Program, SlotKind};
use crate::project::settings::Given;
use crate::source::{Place, Sources, directive};

/// `comments` gives the text after each `//` of a file, with its line.
pub fn in_comments(
    sources: &Sources,
    comments: fn(&str) -> Vec<(u32, &str)>,
) -> Vec<(Given<String>, Place)> {
    let mut found = Vec::new();
    for (file, source) in sources
        .iter()
        .filter(|(_, source)| source.text.contains("inkcheck"))
    {
        for (line, comment) in comments(&source.text) {
            let place = Place::new(file, line);
            found.extend(assertion_in(comment).map(|text| {
                (
                    Given {
                        value: text.to_owned(),
                        origin: Some(sources.describe(place)),
                    },
                    place,
                )
            }));
        }
    }
    found
}

fn assertion_in(comment: &str) -> Option<&str> {
    directive(comment, "assert")?
        .split(" //")
        .next()
        .map(str::trim)
}

/// Yarn's compiled form has a place for each statement, so a comment is tied to the statement
/// below it in its block, or else to the one above or beside it.
pub fn yarn_sites(
    program: &Program,
    sources: &Sources,
    comment: Place,
) -> Result<Vec<Site>, String> {
    let file = sources.file(comment.file);
    let code = |line: u32| {
        let text = file.line(line)?;
        let statement = text.split("//").next().unwrap_or(text).trim();
        Some((line, text.len() - text.trim_start().len(), statement))
    };
    let command = |statement: &str, names: &[&str]| {
        let inside = statement.strip_prefix("<<").map(str::trim_start);
        inside.is_some_and(|inside| {
            names.contains(&inside.split([' ', '>']).next().unwrap_or(inside))
        })
    };
    let is_statement =
        |found: &(u32, usize, &str)| !found.2.is_empty() && !command(found.2, &["declare"]);
    let closes = |statement: &str| {
        statement == "===" || command(statement, &["else", "elseif", "endif", "endonce"])
    };
    let at = |line| Place::new(comment.file, line);
    let (_, indent, beside) = code(comment.line).unwrap_or_default();
    let below = (comment.line + 1..).map_while(code).find(is_statement);
    let above = (1..=comment.line).rev().map_while(code).find(is_statement);
    let sites = match (above, below) {
        _ if command(beside, &["jump", "stop", "return"]) => before(program, comment),
        (_, Some((line, depth, statement)))
            if beside.is_empty() && depth >= indent && !closes(statement) =>
        {
            before(program, at(line))
        }
        (Some((line, depth, statement)), _)
            if statement.starts_with("->") && (depth < indent || !beside.is_empty()) =>
        {
            let offers = program
                .numbered_ops()
                .filter(|&(pc, _)| program.place(pc) == Some(at(line)));
            let taken = offers.filter_map(|(_, op)| match op {
                Op::Offer(id) if !program.offers[id as usize].is_fallback => Some(Site::Taken(id)),
                _ => None,
            });
            taken.collect()
        }
        (Some((line, depth, _)), _) if depth == indent => {
            let ends = program.numbered_ops().filter(|&(pc, op)| {
                program.place(pc) == Some(at(line)) && matches!(op, Op::Newline | Op::Store(_))
            });
            let ends = ends.filter(|&(_, op)| !matches!(op, Op::Store(slot) if program.slots[slot as usize].kind != SlotKind::Variable));
            ends.map(|(pc, _)| Site::After(pc)).collect()
        }
        _ => Vec::new(),
    };
    if sites.is_empty() {
        return Err(
            "it isn't clear when this comment would run; put it just above a line or command, \
             or write `assert always: …` to have it hold everywhere"
                .into(),
        );
    }
    Ok(sites)
}

/// The first instruction of a line, in each copy of its node.
fn before(program: &Program, place: Place) -> Vec<Site> {
    let (mut sites, mut is_found) = (Vec::new(), false);
    for (pc, op) in program.numbered_ops() {
        if matches!(op, Op::Reach(_)) {
            is_found = false;
        } else if !is_found && program.place(pc) == Some(place) && program.owner(pc).is_some() {
            is_found = true;
            sites.push(Site::Before(pc));
        }
    }
    sites
}
