//! A Yarn story as the slip rules read it.

use rustc_hash::FxHashSet;

use super::spot::Spot;
use super::values::Values;
use crate::language::yarn::syntax::tree::{Line, Role, Script, Statement, StatementKind};
use crate::source::{Place, Sources};

pub struct Yarn<'a> {
    pub sources: &'a Sources,
    pub script: &'a Script,
    pub values: Values<'a>,
    /// The statements of each node, option and branch.
    pub blocks: Vec<Block<'a>>,
    /// Each line of dialogue or option, with its text as it is written.
    pub lines: Vec<(&'a Line, Spot<'a>)>,
    /// What stands between `<<` and `>>`, for each command that goes to the game.
    pub commands: Vec<Spot<'a>>,
    pub titles: FxHashSet<&'a str>,
    /// With their `$`.
    pub variables: FxHashSet<&'a str>,
}

pub struct Block<'a> {
    pub statements: &'a [Statement],
    /// It isn't a whole node.
    pub is_branch: bool,
}

impl<'a> Yarn<'a> {
    pub fn new(sources: &'a Sources, script: &'a Script, values: Values<'a>) -> Self {
        let mut yarn = Self {
            sources,
            script,
            values,
            blocks: Vec::new(),
            lines: Vec::new(),
            commands: Vec::new(),
            titles: script.nodes.iter().map(|node| &*node.title).collect(),
            variables: FxHashSet::default(),
        };
        (script.nodes.iter()).for_each(|node| yarn.block(&node.body, false));
        for line in &script.lines {
            let written = yarn.spot(line.place).and_then(written_text);
            yarn.lines.extend(written.map(|at| (line, at)));
        }
        for expression in &script.expressions {
            yarn.variables.extend(expression.variables());
            if let Role::Assignment(variable) | Role::Declaration { variable, .. } =
                &expression.role
            {
                yarn.variables.insert(variable);
            }
        }
        yarn
    }

    fn block(&mut self, statements: &'a [Statement], is_branch: bool) {
        self.blocks.push(Block {
            statements,
            is_branch,
        });
        for statement in statements {
            match &statement.kind {
                StatementKind::Options(branches) | StatementKind::LineGroup(branches) => {
                    branches.iter().for_each(|it| self.block(&it.body, true));
                }
                StatementKind::If(clauses) => {
                    clauses.iter().for_each(|it| self.block(&it.body, true));
                }
                StatementKind::Once {
                    body, otherwise, ..
                } => (otherwise.iter().chain([body])).for_each(|it| self.block(it, true)),
                StatementKind::Command(_) => {
                    let inside = self.spot(statement.place).and_then(|line| {
                        let (inside, _) = line.text().strip_prefix("<<")?.split_once(">>")?;
                        Some(line.at(inside.trim()))
                    });
                    self.commands.extend(inside);
                }
                _ => {}
            }
        }
    }

    pub fn spot(&self, place: Place) -> Option<Spot<'a>> {
        Spot::of(self.sources, place)
    }
}

/// A line from after its arrow up to its condition, hashtags or comment.
fn written_text(line: Spot) -> Option<Spot> {
    let mut arrows = ["->", "=>"].into_iter();
    let text = (arrows.find_map(|arrow| line.text().strip_prefix(arrow))).unwrap_or(line.text());
    let ends = |&at: &usize| {
        ["#", "<<", "//"]
            .iter()
            .any(|it| text[at..].starts_with(it))
    };
    let end = plain_offsets(text).find(ends).unwrap_or(text.len());
    Some(line.at(&text[..end]).trim()).filter(|it| !it.text().is_empty())
}

/// Where each character stands that is neither escaped nor between braces.
pub fn plain_offsets(text: &str) -> impl Iterator<Item = usize> {
    let (mut is_escaped, mut in_braces) = (false, false);
    text.char_indices().filter_map(move |(at, character)| {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '{' | '}' => in_braces = character == '{',
            _ if !in_braces => return Some(at),
            _ => {}
        }
        None
    })
}
