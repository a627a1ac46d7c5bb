//! The variables and visit counts of two Yarn stories, and which of them a stored value would mislead.

use std::collections::{BTreeMap, BTreeSet};

use crate::language::yarn::library::Operator;
use crate::language::yarn::program::{self, Destination, Node, Op, Value};
use crate::machine::play::Literal;
use crate::machine::{self, Program, Slot, SlotKind, Type};
use crate::project::story::Story;
use crate::released::{Edit, Harm};

pub struct Version<'a> {
    pub story: &'a Story,
    pub source: &'a program::Program,
    pub program: &'a Program,
}

pub struct Suspect {
    /// In the new story.
    pub slot: Slot,
    pub trouble: Trouble,
    pub edit: Edit,
    pub harm: Harm,
}

pub enum Trouble {
    /// The player's value is in this old slot, under another name.
    Renamed(Slot),
    Retyped,
    /// The released story doesn't count the visits to this node.
    Uncounted(String),
    /// This stored value now stands for that one, if for any.
    Means(Literal, Option<Literal>),
}

pub struct Cells {
    /// The old slots and the new ones of the same name.
    pub loaded: Vec<(Slot, Slot)>,
    pub suspects: Vec<Suspect>,
}

/// A constant that is put in a variable, or that the variable is compared with.
type Use<'a> = (&'a str, bool, &'a Value);

fn literal(value: &Value) -> Literal {
    match value {
        Value::Number(number) => Literal::Float(*number),
        Value::String(text) => Literal::Text(text.clone()),
        Value::Bool(flag) => Literal::Bool(*flag),
    }
}

fn ops(node: &Node) -> Vec<&Op> {
    let conditions = match &node.kind {
        program::NodeKind::Member { conditions, .. } => &conditions[..],
        _ => &[],
    };
    conditions
        .iter()
        .flatten()
        .chain(&node.instructions)
        .map(|it| &it.op)
        .collect()
}

fn constants(node: &Node) -> Vec<Use<'_>> {
    let ops = ops(node);
    let uses = (0..ops.len()).filter_map(|at| match ops[at..] {
        [Op::Push(value), Op::Store(name), ..] => Some((&**name, true, value)),
        [Op::Load(name), Op::Push(value), Op::Apply(_, operator), ..]
        | [Op::Push(value), Op::Load(name), Op::Apply(_, operator), ..]
            if matches!(operator, Operator::EqualTo | Operator::NotEqualTo) =>
        {
            Some((&**name, false, value))
        }
        _ => None,
    });
    uses.collect()
}

impl Version<'_> {
    pub fn slot(&self, kind: SlotKind, name: &str) -> Option<Slot> {
        let found = self
            .program
            .slots
            .iter()
            .position(|it| it.kind == kind && it.name == name);
        found.map(|slot| slot as Slot)
    }

    fn node(&self, name: &str) -> Option<&Node> {
        self.source.nodes.iter().find(|it| it.name == name)
    }

    fn words(&self, node: &Node) -> BTreeSet<&str> {
        let lines = node.instructions.iter().filter_map(|it| it.op.line());
        lines
            .flat_map(|line| self.source.lines[line].text.split_whitespace())
            .collect()
    }

    fn is_read(&self, slot: Slot) -> bool {
        self.program.ops.contains(&machine::Op::Load(slot))
    }

    /// The variables that a node uses and the other version lacks, in order.
    fn own_variables<'n>(&self, node: &'n Node, other: &Version) -> Vec<&'n str> {
        let mut names = Vec::new();
        for op in ops(node) {
            if let Op::Load(name) | Op::Store(name) = op
                && self.slot(SlotKind::Variable, name).is_some()
                && other.slot(SlotKind::Variable, name).is_none()
                && !names.contains(&&**name)
            {
                names.push(&**name);
            }
        }
        names
    }
}

/// Each old node with the new one of its name, or else with the new one that reads most like it.
fn match_nodes<'a>(old: &'a Version, new: &'a Version) -> Vec<(&'a Node, &'a Node)> {
    let mut added: Vec<&Node> = new
        .source
        .nodes
        .iter()
        .filter(|it| old.node(&it.name).is_none())
        .collect();
    let mut pairs = Vec::new();
    for node in &old.source.nodes {
        let renamed = || {
            let words = old.words(node);
            let likeness = |other: &Node| {
                let others = new.words(other);
                let all = words.len() + others.len();
                (200 * words.intersection(&others).count())
                    .checked_div(all)
                    .unwrap_or(100)
            };
            let (at, best) = added.iter().enumerate().max_by_key(|it| likeness(it.1))?;
            (likeness(best) >= 50).then(|| added.remove(at))
        };
        pairs.extend(
            new.node(&node.name)
                .or_else(renamed)
                .map(|same| (node, same)),
        );
    }
    pairs
}

impl Cells {
    pub fn of(old: &Version, new: &Version) -> Self {
        let stored = (0..)
            .zip(&old.program.slots)
            .filter(|it| matches!(it.1.kind, SlotKind::Variable | SlotKind::Visits));
        let loaded =
            stored.filter_map(|(slot, info)| Some((slot, new.slot(info.kind, &info.name)?)));
        let mut cells = Self {
            loaded: loaded.collect(),
            suspects: Vec::new(),
        };
        let nodes = match_nodes(old, new);
        cells.add_variables(old, new, &nodes);
        cells.add_visits(old, new, &nodes);
        cells.add_constants(old, new, &nodes);
        cells.suspects.retain(|it| new.is_read(it.slot));
        cells
    }

    fn add(&mut self, slot: Slot, trouble: Trouble, harm: Harm, edit: Edit) {
        self.suspects.push(Suspect {
            slot,
            trouble,
            edit,
            harm,
        });
    }

    fn add_variables(&mut self, old: &Version, new: &Version, nodes: &[(&Node, &Node)]) {
        for (was, slot) in self.loaded.clone() {
            let (before, now) = (
                old.program.slots[was as usize].initial.kind(),
                &new.program.slots[slot as usize],
            );
            if before != now.initial.kind() {
                let change = format!(
                    "`{}` held {} and now holds {}",
                    now.name,
                    before.describe_plainly(),
                    now.initial.kind().describe_plainly()
                );
                let edit = Edit::new(
                    now.place,
                    change,
                    "Keep its type, and add a variable with a new name",
                );
                self.add(slot, Trouble::Retyped, Harm::WrongState, edit);
            }
        }
        let mut renamed = BTreeMap::new();
        for (before, now) in nodes {
            renamed.extend(
                new.own_variables(now, old)
                    .into_iter()
                    .zip(old.own_variables(before, new)),
            );
        }
        for (name, was) in renamed {
            if let Some((slot, from)) = new
                .slot(SlotKind::Variable, name)
                .zip(old.slot(SlotKind::Variable, was))
            {
                let change = format!("`{was}` is now `{name}`, so its stored value is not read");
                let edit = Edit::new(
                    new.program.slots[slot as usize].place,
                    change,
                    format!("Keep the name `{was}`"),
                );
                self.add(slot, Trouble::Renamed(from), Harm::WrongState, edit);
            }
        }
    }

    fn add_visits(&mut self, old: &Version, new: &Version, nodes: &[(&Node, &Node)]) {
        for (before, now) in nodes {
            let (was, name) = (&before.name, &now.name);
            let Some(slot) = new.slot(SlotKind::Visits, name) else {
                continue;
            };
            match old.slot(SlotKind::Visits, was) {
                Some(_) if was == name => {}
                Some(from) => {
                    let change =
                        format!("`{was}` is now `{name}`, so its stored visits are not read");
                    self.add(
                        slot,
                        Trouble::Renamed(from),
                        Harm::WrongState,
                        Edit::new(now.place, change, format!("Keep the title `{was}`")),
                    );
                }
                None => {
                    let change = format!(
                        "the story now asks about visits to `{name}`, which the released story doesn't count"
                    );
                    let advice = "Test something that saves do hold, and give nodes `tracking: always` before a release";
                    self.add(
                        slot,
                        Trouble::Uncounted(was.clone()),
                        Harm::WrongState,
                        Edit::new(now.place, change, advice),
                    );
                }
            }
        }
    }

    /// Stored values that name a node, or that the story tests for.
    fn add_constants(&mut self, old: &Version, new: &Version, nodes: &[(&Node, &Node)]) {
        let mut changed = Vec::new();
        for (before, now) in nodes {
            let (mut olds, mut news) = (constants(before), constants(now));
            olds.retain(|it| new.slot(SlotKind::Variable, it.0).is_some());
            news.retain(|it| old.slot(SlotKind::Variable, it.0).is_some());
            if olds.len() == news.len() {
                let both = olds.into_iter().zip(news);
                changed.extend(both.filter(|(a, b)| {
                    (a.0, a.1) == (b.0, b.1) && a.2 != b.2 && a.2.plain_type() == b.2.plain_type()
                }));
            }
        }
        for (before, now) in changed
            .iter()
            .filter(|it| it.0.1 && !matches!(it.0.2, Value::Bool(_)))
        {
            let is_tested = changed
                .iter()
                .any(|(a, b)| !a.1 && (a.0, a.2, b.2) == (before.0, before.2, now.2));
            if let Some(slot) = new.slot(SlotKind::Variable, now.0).filter(|_| is_tested) {
                let (was, is) = (literal(before.2), literal(now.2));
                let change = format!("`{}` now holds {is} where saves hold {was}", now.0);
                let edit = Edit::new(
                    new.program.slots[slot as usize].place,
                    change,
                    "Keep the old value; add the cases of an enum at its end",
                );
                self.add(slot, Trouble::Means(was, Some(is)), Harm::WrongState, edit);
            }
        }
        let is_computed = |op: &&Op| {
            matches!(
                op,
                Op::Jump(Destination::Computed) | Op::Detour(Destination::Computed)
            )
        };
        if !new
            .source
            .nodes
            .iter()
            .any(|node| ops(node).iter().any(is_computed))
        {
            return;
        }
        for gone in old
            .source
            .nodes
            .iter()
            .filter(|it| new.node(&it.name).is_none())
        {
            let now = nodes
                .iter()
                .find(|it| it.0.name == gone.name)
                .map(|it| it.1);
            // Which variable holds the name is left to the search.
            let texts = self
                .loaded
                .iter()
                .filter(|it| new.program.slots[it.1 as usize].initial.kind() == Type::Text);
            for slot in texts.map(|it| it.1).collect::<Vec<_>>() {
                let (was, place) = (
                    &gone.name,
                    now.map_or(new.program.slots[slot as usize].place, |it| it.place),
                );
                let edit = Edit::new(
                    place,
                    format!("the node `{was}` is gone, and a stored value leads there"),
                    format!("Keep `{was}` as a node that jumps on"),
                );
                let trouble = Trouble::Means(
                    Literal::Text(was.clone()),
                    now.map(|it| Literal::Text(it.name.clone())),
                );
                self.add(slot, trouble, Harm::WrongPlace, edit);
            }
        }
    }
}
