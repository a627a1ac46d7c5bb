//! Nodes to instructions, in the order that Yarn Spinner gives them.

mod statement;

use rustc_hash::FxHashSet;

use super::checked::Checked;
use super::smart;
use super::titles::Names;
use super::visits::counted_nodes;
use crate::language::yarn::library::{Family, Operator};
use crate::language::yarn::program::{
    Destination, GENERATED_PREFIX, Instruction, Line, Node, NodeKind, Op, Program, Value, Variable,
};
use crate::language::yarn::report::Report;
use crate::language::yarn::syntax::tree::{self, ExpressionId, Guard, Script, Term};
use crate::source::Place;

/// Stands for a target until [`Emitter::land`] fills it in.
const LATER: usize = usize::MAX;

pub fn program(
    script: &Script,
    names: &Names,
    lines: Vec<Line>,
    mut checked: Checked,
    report: &mut Report,
) -> Program {
    let smart_variables =
        smart::expand_all(&script.expressions, &mut checked, report).unwrap_or_default();
    let mut emitter = Emitter {
        script,
        counted: counted_nodes(script, names),
        code: checked.code,
        variables: checked.variables,
        instructions: Vec::new(),
    };
    let mut program = Program {
        lines,
        smart_variables,
        enums: checked.enums,
        externals: checked.externals,
        ..Program::default()
    };
    let mut once_flags = Vec::new();
    for (node, name) in script.nodes.iter().zip(&names.nodes) {
        let flag = emitter.once_flag(node.when.iter().any(|(guard, _)| guard.once), node.place);
        if node.body.is_empty() {
            program.empty_nodes.push(name.clone());
        } else {
            program
                .nodes
                .push(emitter.node(node, name, flag.as_deref()));
        }
        once_flags.push(flag);
    }
    for (title, members) in &names.groups {
        let members = members.iter().map(|&index| Member {
            name: &names.nodes[index],
            once_flag: once_flags[index].as_deref(),
            place: script.nodes[index].place,
        });
        program
            .nodes
            .push(emitter.group(title, &members.collect::<Vec<_>>()));
    }
    program.variables = emitter.variables;
    program
}

struct Member<'a> {
    name: &'a str,
    once_flag: Option<&'a str>,
    place: Place,
}

struct Emitter<'a> {
    script: &'a Script,
    counted: FxHashSet<&'a str>,
    /// Each expression's instructions. They are taken when used, as each is used once.
    code: Vec<Vec<Op>>,
    variables: Vec<Variable>,
    instructions: Vec<Instruction>,
}

impl Emitter<'_> {
    fn node(&mut self, node: &tree::Node, name: &str, once_flag: Option<&str>) -> Node {
        let kind = if node.when.is_empty() {
            NodeKind::Plain
        } else {
            self.member(node, once_flag)
        };
        self.statements(&node.body);
        self.emit(Op::Return, node.end);
        Node {
            name: name.to_owned(),
            kind,
            instructions: std::mem::take(&mut self.instructions),
            visit_counter: self.visit_counter(name, node.place),
            place: Some(node.place),
            last_line: node.end.line,
        }
    }

    fn member(&mut self, node: &tree::Node, once_flag: Option<&str>) -> NodeKind {
        let conditions = node
            .when
            .iter()
            .map(|&(guard, place)| self.when(guard, once_flag, place));
        NodeKind::Member {
            group: node.title.clone(),
            conditions: conditions.collect(),
            complexity: node
                .when
                .iter()
                .map(|&(guard, _)| self.complexity(guard))
                .sum(),
        }
    }

    /// Unlike on a line, the condition comes before the `once`.
    fn when(&mut self, guard: Guard, once_flag: Option<&str>, place: Place) -> Vec<Instruction> {
        if let Some(condition) = guard.condition {
            self.expression(condition);
        }
        if let Some(flag) = once_flag.filter(|_| guard.once) {
            self.is_unused(flag, place);
        }
        self.join(guard, place);
        std::mem::take(&mut self.instructions)
    }

    fn group(&mut self, title: &str, members: &[Member]) -> Node {
        let place = members[0].place;
        let mut offers = Vec::new();
        for member in members {
            let node = member.name.to_owned();
            offers.push(self.emit(
                Op::AddNodeCandidate {
                    node,
                    target: LATER,
                },
                member.place,
            ));
        }
        let select = self.emit(Op::SelectCandidate { otherwise: LATER }, place);
        self.land([select]);
        self.emit(Op::Return, place);
        for (member, offer) in members.iter().zip(offers) {
            self.land([offer]);
            self.use_up(member.once_flag, member.place);
            self.emit(
                Op::Detour(Destination::Named(member.name.to_owned())),
                member.place,
            );
            self.emit(Op::Return, member.place);
        }
        Node {
            name: title.to_owned(),
            kind: NodeKind::Group,
            instructions: std::mem::take(&mut self.instructions),
            visit_counter: self.visit_counter(title, place),
            place: Some(place),
            last_line: place.line,
        }
    }

    /// Leaves one bool, and returns the flag if there is a `once`.
    fn guard(&mut self, guard: Guard, place: Place) -> Option<String> {
        let flag = self.once_flag(guard.once, place);
        if let Some(flag) = &flag {
            self.is_unused(flag, place);
        }
        if let Some(condition) = guard.condition {
            self.expression(condition);
        }
        self.join(guard, place);
        flag
    }

    /// Makes one bool of the none, one or two that a guard's parts have left.
    fn join(&mut self, guard: Guard, place: Place) {
        if !guard.is_present() {
            self.emit(Op::Push(Value::Bool(true)), place);
        } else if guard.once && guard.condition.is_some() {
            self.emit(Op::Apply(Family::Bool, Operator::And), place);
        }
    }

    fn complexity(&self, guard: Guard) -> u32 {
        let is_join = |term: &&Term| {
            matches!(
                term,
                Term::Operator(Operator::And | Operator::Or | Operator::Xor)
            )
        };
        let tests = guard.condition.map(|id| {
            1 + self.script.expressions[id]
                .terms
                .iter()
                .filter(is_join)
                .count()
        });
        u32::from(guard.once) + tests.unwrap_or(0) as u32
    }

    fn is_unused(&mut self, flag: &str, place: Place) {
        self.emit(Op::Load(flag.to_owned()), place);
        self.emit(Op::Apply(Family::Bool, Operator::Not), place);
    }

    fn use_up(&mut self, flag: Option<&str>, place: Place) {
        if let Some(flag) = flag {
            self.emit(Op::Push(Value::Bool(true)), place);
            self.emit(Op::Store(flag.to_owned()), place);
        }
    }

    fn once_flag(&mut self, is_wanted: bool, place: Place) -> Option<String> {
        let number = self.variables.len();
        is_wanted.then(|| self.generate(&format!("Once.{number}"), Value::Bool(false), place))
    }

    fn visit_counter(&mut self, node: &str, place: Place) -> Option<String> {
        let is_counted = self.counted.contains(node);
        is_counted.then(|| self.generate(&format!("Visiting.{node}"), Value::Number(0.0), place))
    }

    fn generate(&mut self, suffix: &str, initial: Value, place: Place) -> String {
        let name = format!("{GENERATED_PREFIX}{suffix}");
        self.variables.push(Variable {
            name: name.clone(),
            holds: initial.plain_type(),
            initial,
            place: Some(place),
        });
        name
    }

    fn expression(&mut self, id: ExpressionId) {
        for op in std::mem::take(&mut self.code[id]) {
            self.emit(op, self.script.expressions[id].place);
        }
    }

    fn emit(&mut self, op: Op, place: Place) -> usize {
        self.instructions.push(Instruction {
            op,
            place: Some(place),
        });
        self.instructions.len() - 1
    }

    /// Makes the next instruction the target of these.
    fn land(&mut self, sources: impl IntoIterator<Item = usize>) {
        let here = self.instructions.len();
        for source in sources {
            if let Some(target) = self.instructions[source].op.target_mut() {
                *target = here;
            }
        }
    }
}
