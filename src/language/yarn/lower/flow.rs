//! Jumps, detours and the ways out of a node.

use std::collections::BTreeSet;

use super::{Depth, Lowering, NodeId, Part, RETURNED};
use crate::language::yarn::program::{self as yarn, Destination};
use crate::machine::{Construct, FrameKind, Label, Op, Value};
use crate::source::{closest_name, did_you_mean};

/// A way out that also leaves every open detour.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Stop,
    Jump(NodeId),
}

impl Exit {
    fn value(self) -> Value {
        Value::Int(match self {
            Self::Stop => -1,
            Self::Jump(node) => node as i32 + 1,
        })
    }
}

impl Lowering<'_> {
    pub(super) fn leave(&mut self, node: NodeId, depth: Depth) {
        self.count_visit(node);
        match depth {
            Depth::Top => self.out.emit(Op::Done),
            Depth::InDetour => self.close_detour(),
        }
    }

    pub(super) fn take_exit(&mut self, node: NodeId, depth: Depth, exit: Exit) {
        self.count_visit(node);
        match (depth, exit) {
            (Depth::Top, Exit::Stop) => self.out.emit(Op::End),
            (Depth::Top, Exit::Jump(to)) => self.go_to(to, depth),
            (Depth::InDetour, _) => {
                self.out
                    .emit_all([Op::Push(exit.value()), Op::Store(self.exit)]);
                self.close_detour();
            }
        }
    }

    pub(super) fn jump(&mut self, node: NodeId, depth: Depth, destination: &Destination) {
        self.resolve(destination, |this, to| {
            this.take_exit(node, depth, Exit::Jump(to));
        });
    }

    /// `index` is that of the instruction in its node.
    pub(super) fn detour(
        &mut self,
        node: NodeId,
        depth: Depth,
        destination: &Destination,
        index: usize,
    ) {
        if self.is_last_deed(node, index) {
            return self.resolve(destination, |this, to| this.go_to(to, depth));
        }
        let back = self.out.label();
        self.resolve(destination, |this, to| {
            let callee = this.reach(to, Depth::InDetour);
            this.out.emit(Op::Call(FrameKind::Tunnel, callee));
            if *destination == Destination::Computed {
                this.out.emit(Op::Jump(back));
            }
        });
        self.out.bind(back);
        self.pass_exits_on(node, depth, &self.exits_from(destination));
    }

    /// Whether a node has nothing left to do after a detour, which then needs no frame. Most node
    /// groups haven't, so their members need no second copy.
    fn is_last_deed(&self, node: NodeId, mut index: usize) -> bool {
        let code = &self.nodes[node].instructions;
        index += 1;
        while let yarn::Op::Goto(target) = code[index].op {
            index = target;
        }
        code[index].op == yarn::Op::Return && self.visits[node].is_none()
    }

    /// The nodes that a detour opens a frame for.
    pub(super) fn detour_targets(&self) -> BTreeSet<NodeId> {
        let mut targets = BTreeSet::new();
        for (id, node) in self.nodes.iter().enumerate() {
            for (index, instruction) in node.instructions.iter().enumerate() {
                if let yarn::Op::Detour(to) = &instruction.op
                    && !self.is_last_deed(id, index)
                {
                    targets.extend(self.candidates(to));
                }
            }
        }
        targets
    }

    fn pass_exits_on(&mut self, node: NodeId, depth: Depth, exits: &BTreeSet<Exit>) {
        let Some(&last) = exits.last() else { return };
        let (exiting, returned) = (self.out.label(), self.out.label());
        self.out
            .emit_all([Op::Load(self.exit), Op::JumpIf(exiting), Op::Jump(returned)]);
        self.out.bind(exiting);
        if depth == Depth::InDetour {
            self.leave(node, depth);
        } else {
            self.out.emit_all([
                Op::Load(self.exit),
                Op::Push(RETURNED),
                Op::Store(self.exit),
            ]);
            let others = exits.range(..last).map(|&exit| (exit.value(), exit));
            self.switch(Construct::Case, others, |this, exit| {
                this.take_exit(node, depth, exit)
            });
            self.out.emit(Op::Pop);
            self.take_exit(node, depth, last);
        }
        self.out.bind(returned);
    }

    /// Those of the nodes that a detour can run.
    fn exits_from(&self, destination: &Destination) -> BTreeSet<Exit> {
        let mut waiting = self.candidates(destination);
        let mut seen: BTreeSet<NodeId> = waiting.iter().copied().collect();
        let mut exits = BTreeSet::new();
        while let Some(node) = waiting.pop() {
            for instruction in &self.nodes[node].instructions {
                match &instruction.op {
                    yarn::Op::Stop => _ = exits.insert(Exit::Stop),
                    yarn::Op::Jump(to) => {
                        exits.extend(self.candidates(to).into_iter().map(Exit::Jump));
                    }
                    yarn::Op::Detour(to) => {
                        let callees = self.candidates(to).into_iter();
                        waiting.extend(callees.filter(|&callee| seen.insert(callee)));
                    }
                    _ => {}
                }
            }
        }
        exits
    }

    fn candidates(&self, destination: &Destination) -> Vec<NodeId> {
        match destination {
            Destination::Named(name) => Vec::from_iter(self.ids.get(&**name).copied()),
            Destination::Computed => (0..self.nodes.len()).collect(),
        }
    }

    /// Runs `then` for the node that is meant, or fails.
    fn resolve(&mut self, destination: &Destination, mut then: impl FnMut(&mut Self, NodeId)) {
        let Destination::Named(name) = destination else {
            let (spelt_out, others): (Vec<_>, Vec<_>) =
                (0..self.nodes.len()).partition(|&id| self.is_spelt_out(&self.nodes[id].name));
            let cases = self.named(spelt_out);
            self.switch(Construct::Case, cases, &mut then);
            // These belong to no section, so that no report shows them as its links.
            let (section, cases) = (self.out.section.take(), self.named(others));
            self.switch(Construct::BlindCase, cases, &mut then);
            self.out.section = section;
            return self
                .out
                .emit_failure("there is no node called {value} to go to");
        };
        match self.ids.get(&**name) {
            Some(&to) => then(self, to),
            None => self.fail_for_missing(name),
        }
    }

    /// Whether the story has a string that is this name, or that it may be built on, as `"Day" + $day`.
    fn is_spelt_out(&self, name: &str) -> bool {
        let mut ends = name
            .char_indices()
            .map(|(at, letter)| at + letter.len_utf8());
        ends.any(|end| self.strings.contains(&name[..end]))
    }

    pub(super) fn fail_for_missing(&mut self, name: &str) {
        let message = if self.source.empty_nodes.iter().any(|empty| empty == name) {
            format!("the node `{name}` is empty, so Yarn Spinner leaves it out and can't run it")
        } else {
            let hint = closest_name(name, self.nodes.iter().map(|node| &*node.name));
            format!(
                "there is no node called `{name}` to go to{}",
                did_you_mean(hint)
            )
        };
        self.out.emit_failure(&message);
    }

    /// Marks a node as reached from here, which also tells reports what leads to it.
    fn reach(&mut self, node: NodeId, depth: Depth) -> Label {
        self.out
            .emit(Op::Reach(self.out.program.sections[node].mark));
        self.label_of(Part::Node(node, depth))
    }

    pub(super) fn go_to(&mut self, node: NodeId, depth: Depth) {
        let label = self.reach(node, depth);
        self.out.emit(Op::Jump(label));
    }

    fn close_detour(&mut self) {
        self.out.emit_all([Op::Push(Value::Void), Op::LeaveTunnel]);
    }

    fn count_visit(&mut self, node: NodeId) {
        let count = self.visits[node].map(Op::Count);
        self.out
            .emit_as(Construct::Arrival, |out| out.emit_all(count));
    }
}
