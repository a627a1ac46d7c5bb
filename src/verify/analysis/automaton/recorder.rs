//! Builds the automaton while the first analysis plays each of its paths for the last time.

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxBuildHasher;

use super::*;
use crate::verify::tuning::*;

pub struct Recorder {
    pub tip: Tip,
    automaton: Automaton,
    actions: IndexSet<Action, FxBuildHasher>,
    exprs: IndexSet<Expr, FxBuildHasher>,
    sizes: Vec<u32>,
    locations: IndexSet<Location, FxBuildHasher>,
    /// Places on the stack that only hand a value on, and so can be one.
    same: Vec<(LocationId, LocationId)>,
}

/// Where the path that is being played stands.
#[derive(Clone, Copy, Default)]
pub struct Tip {
    node: Node,
    shown: Shown,
    /// Another path goes on from this node, so what happens next needs one of its own.
    is_shared: bool,
}

impl Recorder {
    pub fn new(slots: usize, points: Vec<Pc>) -> Self {
        let root = points.len() as Node;
        Self {
            tip: Tip {
                node: root,
                ..Tip::default()
            },
            automaton: Automaton {
                node_count: root + 1,
                root,
                points,
                ..Automaton::default()
            },
            actions: [Action::Nothing].into_iter().collect(),
            exprs: IndexSet::default(),
            sizes: Vec::new(),
            locations: (0..slots as Slot).map(Location::Slot).collect(),
            same: Vec::new(),
        }
    }

    pub fn has_point(&self, point: Node) -> bool {
        point < self.automaton.root
    }

    pub fn is_too_large(&self) -> bool {
        self.automaton.edges.len() > MAX_AUTOMATON_EDGES
    }

    pub fn finish(self) -> Automaton {
        let mut classes = UnionFind::new(self.locations.len());
        for (one, other) in self.same {
            classes.union(one, other);
        }
        let class = |location: &mut LocationId| *location = classes.find(*location);
        let mut automaton = self.automaton;
        automaton.exprs.extend(self.exprs);
        for expr in &mut automaton.exprs {
            if let Form::Read(location) = &mut expr.form {
                class(location);
            }
        }
        automaton.actions.extend(self.actions);
        for action in &mut automaton.actions {
            if let Action::Assign(pairs) = action {
                pairs.iter_mut().for_each(|pair| class(&mut pair.0));
                let changes = |&(to, from): &(LocationId, ExprId)| {
                    automaton.exprs[from as usize].form != Form::Read(to)
                };
                *pairs = pairs.iter().copied().filter(changes).collect();
            }
        }
        automaton.locations.extend(self.locations);
        automaton.events.sort_unstable();
        automaton.events.dedup();
        automaton.choosing.grow(automaton.node_count as usize);
        automaton
    }

    pub fn location(&mut self, location: Location) -> LocationId {
        self.locations.insert_full(location).0 as LocationId
    }

    /// One that has a single value, or that is too large to walk, is only known by its values.
    pub fn expr(&mut self, form: Form, value: Value) -> ExprId {
        let size = match form {
            Form::Apply(_, left, right) => self.sizes[left as usize] + self.sizes[right as usize],
            _ => 1,
        };
        let (form, size) = match value.is_abstract() && size <= MAX_TERM_SIZE {
            true => (form, size),
            false => (Form::Known, 1),
        };
        let (id, is_new) = self.exprs.insert_full(Expr { form, value });
        self.sizes.extend(is_new.then_some(size));
        id as ExprId
    }

    pub fn read(&mut self, location: Location, value: Value) -> ExprId {
        let form = match value.is_abstract() {
            true => Form::Read(self.location(location)),
            false => Form::Known,
        };
        self.expr(form, value)
    }

    pub fn reads(&self, id: ExprId, is_meant: &impl Fn(Location) -> bool) -> bool {
        match self.exprs[id as usize].form {
            Form::Known => false,
            Form::Read(location) => is_meant(self.locations[location as usize]),
            Form::Apply(_, a, b) => self.reads(a, is_meant) || self.reads(b, is_meant),
        }
    }

    pub fn act(&mut self, action: Action) {
        let to = self.automaton.node_count;
        self.automaton.node_count += 1;
        self.link(self.tip.node, to, action);
        self.tip = Tip {
            node: to,
            ..Tip::default()
        };
    }

    fn link(&mut self, from: Node, to: Node, action: Action) {
        self.automaton.edges.push(Edge {
            from,
            to,
            action: self.actions.insert_full(action).0 as ActionId,
            shown: self.tip.shown,
        });
    }

    pub fn assume(&mut self, condition: ExprId, holds: bool) {
        if self.exprs[condition as usize].form != Form::Known {
            self.act(Action::Assume(condition, holds));
        }
    }

    pub fn assign(&mut self, pairs: Vec<(LocationId, ExprId)>) {
        if !pairs.is_empty() {
            self.act(Action::Assign(pairs.into()));
        }
    }

    pub fn event(&mut self, event: Event) {
        if self.tip.is_shared {
            self.act(Action::Nothing);
        }
        self.automaton.events.push((event, self.tip.node));
    }

    /// `text` is the line too, unless it has only tags.
    pub fn show(&mut self, line: MarkId, text: Option<MarkId>) {
        let shown = &mut self.tip.shown;
        (shown.last_line, shown.last_text) = (Some(line), text.or(shown.last_text));
    }

    /// Gives the tip, to come back to.
    pub fn branch_off(&mut self) -> Tip {
        self.tip.is_shared = true;
        self.tip
    }

    /// The edges that follow are the player's to choose from.
    pub fn let_player_choose(&mut self) {
        self.act(Action::Nothing);
        (self.automaton.choosing).grow_and_insert(self.tip.node as usize);
    }

    pub fn end(&mut self, pc: Pc, has_stopped: bool) {
        self.act(Action::Nothing);
        self.automaton.endings.push(Ending {
            node: self.tip.node,
            pc,
            has_stopped,
        });
    }

    pub fn leave(&mut self, point: Node) {
        self.tip = Tip {
            node: point,
            is_shared: true,
            shown: Shown::default(),
        };
    }

    /// `stack` has the indices at which the point holds more than one value, with what this path brings.
    pub fn arrive(&mut self, point: Node, stack: Vec<(u32, ExprId)>) {
        let pc = self.automaton.points[point as usize];
        let mut pairs = Vec::new();
        for (index, expr) in stack {
            let to = self.location(Location::Stack(pc, index));
            if let Form::Read(from) = self.exprs[expr as usize].form
                && matches!(self.locations[from as usize], Location::Stack(_, at) if at == index)
            {
                self.same.push((from, to));
            }
            pairs.push((to, expr));
        }
        let action = match pairs.is_empty() {
            true => Action::Nothing,
            false => Action::Assign(pairs.into()),
        };
        self.link(self.tip.node, point, action);
    }

    pub fn return_to(&mut self, caller: Node, callee: Callee) {
        self.act(Action::Return(callee));
        if callee != Callee::Other {
            self.link(caller, self.tip.node, Action::Summary(callee));
        }
    }
}
