//! From a compiled Yarn program to the flat machine.
//!
//! A detour is a tunnel. What `return`, `jump` and `stop` do depends on whether one is open, so a
//! node that is detoured to is lowered once more for that case.

mod expression;
mod flow;
mod format;
mod natives;
mod standard;
mod statement;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Expression;
use super::program::{self as yarn, Node, NodeKind, Type};
use crate::machine::{
    self, Builder, Construct, External, Label, Op, Pc, Section, Slot, SlotKind, Value,
};
use crate::source::SectionKind;

/// A computed name is compared with that of every node, so the code can outgrow its source by far.
const MAX_INSTRUCTIONS: usize = 10_000_000;

/// An index into the nodes, which is also that of the node's section.
type NodeId = usize;

pub struct Lowered {
    pub program: machine::Program,
    /// For each expression, a function without arguments that gives its value.
    pub expressions: Vec<Pc>,
}

pub fn lower(source: &yarn::Program, expressions: &[Expression]) -> Result<Lowered> {
    let mut lowering = Lowering::new(source, expressions);
    // A report explains a dead line by its first copy, and the other may be one that nothing runs.
    let top_level = std::mem::take(&mut lowering.waiting);
    for node in lowering.detour_targets() {
        lowering.label_of(Part::Node(node, Depth::InDetour));
    }
    lowering.lower_waiting()?;
    lowering.waiting = top_level;
    lowering.lower_waiting()?;
    let mut functions = Vec::new();
    lowering.in_assertion = true;
    (lowering.out.place, lowering.out.section) = (None, None);
    for expression in expressions {
        functions.push(lowering.out.program.ops.len() as Pc);
        lowering.expression(&expression.instructions)?;
        lowering.out.emit(Op::Return);
    }
    lowering.in_assertion = false;
    lowering.lower_waiting()?;
    Ok(Lowered {
        program: lowering.out.finish(),
        expressions: functions,
    })
}

/// Code that is lowered once something refers to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Node(NodeId, Depth),
    /// A function that says whether a member of this group is eligible.
    HasContent(NodeId),
}

struct Lowering<'a> {
    source: &'a yarn::Program,
    /// Groups come before their members, so that a guessed entry is never a member.
    nodes: Vec<&'a Node>,
    ids: FxHashMap<&'a str, NodeId>,
    out: Builder,
    variables: FxHashMap<&'a str, (Slot, Type)>,
    /// By name and number of arguments.
    externals: FxHashMap<(String, usize), u32>,
    visits: Vec<Option<Slot>>,
    /// Every string that the story spells out.
    strings: FxHashSet<&'a str>,
    /// How the innermost detour was left, until its callers have acted on that.
    exit: Slot,
    labels: FxHashMap<Part, Label>,
    waiting: Vec<Part>,
    in_assertion: bool,
}

impl<'a> Lowering<'a> {
    fn new(source: &'a yarn::Program, expressions: &[Expression]) -> Self {
        let mut nodes: Vec<&Node> = source.nodes.iter().collect();
        nodes.sort_by_key(|node| (matches!(node.kind, NodeKind::Member { .. }), node.place));
        let mut out = Builder::default();
        out.program.has_only_floats = true;
        out.program.has_fixed_types = true;
        out.program.verbatim = Some(natives::VERBATIM);
        out.program.heap.natives = &natives::TABLE;
        let mut lowering = Self {
            source,
            ids: nodes.iter().map(|node| &*node.name).zip(0..).collect(),
            nodes,
            exit: out.add_slot("detour", SlotKind::Exit, RETURNED),
            out,
            variables: FxHashMap::default(),
            externals: FxHashMap::default(),
            visits: Vec::new(),
            strings: strings(source),
            labels: FxHashMap::default(),
            waiting: Vec::new(),
            in_assertion: false,
        };
        lowering.declare_variables();
        lowering.declare_nodes(expressions);
        for external in &source.externals {
            lowering.external(&external.name, external.parameters.len());
        }
        lowering
    }

    fn declare_variables(&mut self) {
        // Lets a search try a string that the story compares nothing with.
        self.out.program.heap.add_text("0");
        for variable in &self.source.variables {
            let (name, kind) = match variable.is_generated() {
                true => ("once", SlotKind::Once),
                false => (&*variable.name, SlotKind::Variable),
            };
            self.out.place = variable.place;
            let initial = self.value(&variable.initial);
            let slot = self.out.add_slot(name, kind, initial);
            self.variables
                .insert(&variable.name, (slot, variable.initial.plain_type()));
        }
    }

    fn declare_nodes(&mut self, expressions: &[Expression]) {
        let watched: FxHashSet<&String> = expressions
            .iter()
            .flat_map(|expression| &expression.uncounted_nodes)
            .collect();
        for id in 0..self.nodes.len() {
            let node = self.nodes[id];
            (self.out.place, self.out.section) = (node.place, Some(id as u32));
            let is_counted = node.visit_counter.is_some() || watched.contains(&node.name);
            let add_counter = || {
                self.out
                    .add_slot(&node.name, SlotKind::Visits, Value::Int(0))
            };
            let counter = is_counted.then(add_counter);
            self.visits.push(counter);
            let parent = match &node.kind {
                NodeKind::Member { group, .. } => self.ids.get(&**group).map(|&id| id as u32),
                _ => None,
            };
            let section = Section {
                name: node.name.clone(),
                kind: parent.map_or(SectionKind::Knot, |_| SectionKind::Stitch),
                parameters: 0,
                parent,
                place: node.place,
                mark: self.out.add_mark(false),
                entry: self.out.here(),
            };
            if node.name == "Start" {
                self.out.program.start = Some(section.entry);
            }
            self.out.program.sections.push(section);
            self.go_to(id, Depth::Top);
        }
    }

    fn external(&mut self, name: &str, arguments: usize) -> u32 {
        let key = (name.to_owned(), arguments);
        if let Some(&id) = self.externals.get(&key) {
            return id;
        }
        let returns = self.result_of(name);
        let stub = self.value(&match returns {
            Some(Type::Bool) => yarn::Value::Bool(false),
            Some(Type::String) => yarn::Value::String("0".into()),
            Some(Type::Enum(id)) => self.source.enums[id].cases[0].1.clone(),
            Some(Type::Number) | None => yarn::Value::Number(0.0),
        });
        let id = self.out.program.externals.len() as u32;
        self.out.program.externals.push(External {
            name: name.to_owned(),
            arguments: arguments as u32,
            fallback: None,
            stub,
            returns: returns.map(|_| stub.kind()),
        });
        self.externals.insert(key, id);
        id
    }

    fn result_of(&self, function: &str) -> Option<Type> {
        let mut externals = self.source.externals.iter();
        externals.find(|known| known.name == function)?.returns
    }

    fn value(&mut self, value: &yarn::Value) -> Value {
        match value {
            yarn::Value::Number(number) => Value::float(*number),
            yarn::Value::String(text) => self.out.program.heap.add_text(text),
            yarn::Value::Bool(flag) => Value::Bool(*flag),
        }
    }

    fn label_of(&mut self, part: Part) -> Label {
        *self.labels.entry(part).or_insert_with(|| {
            self.waiting.push(part);
            self.out.label()
        })
    }

    fn lower_waiting(&mut self) -> Result<()> {
        while !self.waiting.is_empty() {
            for part in std::mem::take(&mut self.waiting) {
                self.out.bind(self.labels[&part]);
                match part {
                    Part::Node(node, depth) => self.node(node, depth)?,
                    Part::HasContent(group) => self.has_content_function(group)?,
                }
            }
        }
        Ok(())
    }

    fn check_size(&self) -> Result<()> {
        ensure!(
            self.out.program.ops.len() <= MAX_INSTRUCTIONS,
            "it comes to more than {} million instructions; each computed node name costs a few for every node",
            MAX_INSTRUCTIONS / 1_000_000
        );
        Ok(())
    }

    /// Pops a value and runs `then` for the case that it equals. With no such case it stays on the
    /// stack, and flow goes on. `then` must not let flow go on.
    fn switch<T>(
        &mut self,
        construct: Construct,
        cases: impl IntoIterator<Item = (Value, T)>,
        mut then: impl FnMut(&mut Self, T),
    ) {
        for (value, case) in cases {
            let (matched, next) = (self.out.label(), self.out.label());
            self.out.emit_all([
                Op::Duplicate,
                Op::Push(value),
                Op::Binary(machine::Binary::Equal),
            ]);
            self.out
                .emit_as(construct, |out| out.emit(Op::JumpIf(matched)));
            self.out.emit(Op::Jump(next));
            self.out.bind(matched);
            self.out.emit(Op::Pop);
            then(self, case);
            self.out.bind(next);
        }
    }

    /// Each of these nodes, under its name as a value.
    fn named(&mut self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<(Value, NodeId)> {
        let heap = &mut self.out.program.heap;
        let named = |id: NodeId| (heap.add_text(&self.nodes[id].name), id);
        nodes.into_iter().map(named).collect()
    }
}

fn strings(source: &yarn::Program) -> FxHashSet<&str> {
    let instructions = source.nodes.iter().flat_map(|node| &node.instructions);
    let pushed = instructions.filter_map(|instruction| match &instruction.op {
        yarn::Op::Push(value) => Some(value),
        _ => None,
    });
    let initial = source.variables.iter().map(|variable| &variable.initial);
    let strings = pushed.chain(initial).filter_map(|value| match value {
        yarn::Value::String(text) => Some(text.as_str()),
        _ => None,
    });
    strings.collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Depth {
    Top,
    InDetour,
}

/// What [`Lowering::exit`] holds while no [`Exit`] is under way.
pub const RETURNED: Value = Value::Int(0);
