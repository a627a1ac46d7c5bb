//! Tells the findings that an earlier report has too from the new ones.

use std::collections::BTreeSet;

use super::moves::{Moves, Spot, spot, statuses};
use crate::project::settings::Rule;
use crate::report::{Finding, LineStatus, Report};

#[derive(Clone)]
pub enum Novelty {
    Known,
    New,
    /// Some of its lines are new. This is the first.
    Grown {
        count: usize,
        file: String,
        line: u32,
    },
}

/// One for each finding of `new`, held against some of the findings of `old`.
pub fn novelties<'a>(
    old: &'a Report,
    mut candidates: Vec<&'a Finding>,
    new: &'a Report,
    moves: &Moves<'a>,
) -> Vec<Novelty> {
    // Dead lines are grouped by cause, and an edit can regroup them, so they are compared one by
    // one. Whether a line is proven dead or only not reached may turn on the budget.
    let undecided = statuses(old).into_iter();
    let undecided =
        undecided.filter_map(|(line, status)| (status == LineStatus::Undecided).then_some(line));
    let unseen: BTreeSet<Spot> = (candidates.iter().filter(|old| is_about_lines(old)))
        .flat_map(|old| lines(old))
        .chain(undecided)
        .collect();
    let mut novelties: Vec<Novelty> = (new.findings.iter())
        .map(|finding| match is_about_lines(finding) {
            true => by_lines(finding, &unseen, moves),
            false => Novelty::New,
        })
        .collect();
    let same_line = |old: &Finding, new: &'a Finding| {
        let origin = spot(&new.at).and_then(|line| moves.origin(line));
        spot(&old.at) == origin && wording(old).eq(wording(new))
    };
    // Each old finding excuses only one new one.
    for by_id in [false, true] {
        for (finding, novelty) in new.findings.iter().zip(&mut novelties) {
            if is_about_lines(finding) || matches!(novelty, Novelty::Known) {
                continue;
            }
            let same = candidates.iter().position(|old| {
                old.severity <= finding.severity
                    && if by_id {
                        old.id == finding.id
                    } else {
                        old.rule == finding.rule && same_line(old, finding)
                    }
            });
            if let Some(index) = same {
                candidates.remove(index);
                *novelty = Novelty::Known;
            }
        }
    }
    novelties
}

fn by_lines<'a>(finding: &'a Finding, unseen: &BTreeSet<Spot<'a>>, moves: &Moves<'a>) -> Novelty {
    let is_new = |&line: &Spot<'a>| {
        moves
            .origin(line)
            .is_none_or(|origin| !unseen.contains(&origin))
    };
    let new: Vec<Spot> = lines(finding).filter(is_new).collect();
    match new.first() {
        None => Novelty::Known,
        Some(_) if new.len() == lines(finding).count() => Novelty::New,
        Some(&(file, line)) => Novelty::Grown {
            count: new.len(),
            file: file.to_owned(),
            line,
        },
    }
}

fn is_about_lines(finding: &Finding) -> bool {
    let rule = Rule::from_name(&finding.rule);
    matches!(rule, Some(Rule::DeadContent | Rule::NotReached)) && !finding.lines.is_empty()
}

fn lines(finding: &Finding) -> impl Iterator<Item = Spot<'_>> {
    let files = finding.lines.iter();
    files.flat_map(|(file, lines)| lines.iter().map(move |&line| (&**file, line)))
}

/// A message without its numbers, since those may be lines.
fn wording(finding: &Finding) -> impl Iterator<Item = char> {
    finding.message.chars().filter(|c| !c.is_ascii_digit())
}
