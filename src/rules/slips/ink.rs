//! An ink story as the slip rules read it: its text, its logic and its names, each in one flat list.

use rustc_hash::{FxHashMap, FxHashSet};

use super::spot::Spot;
use super::values::Values;
use crate::language::ink::json::tree::Native;
use crate::language::ink::syntax::ast::{
    Choice, Conditional, Expr, Flow, Logic, Part, PartKind, Script, Step, Test,
};
use crate::language::ink::syntax::parse_expression;
use crate::machine::Type;
use crate::source::{Place, Sources};

pub struct Ink<'a> {
    pub sources: &'a Sources,
    pub values: Values<'a>,
    pub runs: Vec<Run<'a>>,
    /// Every piece of text, with its place in the source. Those in tags and strings are among them.
    pub texts: Vec<(Piece<'a>, Spot<'a>)>,
    /// What is printed between braces, but not in a tag or a string.
    pub prints: Vec<(Piece<'a>, &'a Expr)>,
    /// Every expression that isn't part of another.
    pub uses: Vec<Use<'a>>,
    /// Each `++`, `--`, `+=` and `-=`.
    pub steps: Vec<(&'a Step, Place)>,
    pub knots: FxHashMap<&'a str, &'a Flow>,
    /// Globals, temps and parameters.
    pub variables: FxHashSet<&'a str>,
    pub globals: FxHashSet<&'a str>,
    pub constants: FxHashMap<&'a str, &'a Expr>,
    pub items: FxHashSet<&'a str>,
    pub functions: FxHashSet<&'a str>,
    /// For each function that returns something, whether that is always true or false.
    predicates: FxHashMap<&'a str, bool>,
    /// The names of knots, stitches and labels, without their paths.
    pub targets: FxHashSet<&'a str>,
}

/// Parts that follow one another.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub parts: &'a [Part],
    pub holder: Holder<'a>,
    pub scope: Option<Scope<'a>>,
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub knot: &'a Flow,
    /// The knot again, or one of its stitches.
    pub flow: &'a Flow,
}

#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Flow,
    /// The branch with this index.
    Branch(&'a Conditional, usize),
    Alternative,
    /// The text of a choice: before, between and after its brackets.
    ChoiceStart(&'a Choice),
    ChoiceBrackets,
    ChoiceRest,
    String,
}

/// One part of a run.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub run: Run<'a>,
    pub index: usize,
    pub in_tag: bool,
}

#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub expr: &'a Expr,
    pub role: Role<'a>,
    pub place: Place,
    pub scope: Option<Scope<'a>>,
}

#[derive(Clone, Copy)]
pub enum Role<'a> {
    Condition,
    Printed,
    /// What the branches of a block are compared with.
    Subject,
    /// It is compared with this subject.
    Case(&'a Expr),
    /// It is given, or added, to this variable.
    Assigned(&'a str),
    /// A variable's first value.
    Declared(&'a str),
    /// An argument, or what is returned.
    Passed,
}

impl<'a> Ink<'a> {
    pub fn new(sources: &'a Sources, script: &'a Script, values: Values<'a>) -> Self {
        let mut ink = Self {
            sources,
            values,
            runs: Vec::new(),
            texts: Vec::new(),
            prints: Vec::new(),
            uses: Vec::new(),
            steps: Vec::new(),
            knots: FxHashMap::default(),
            variables: FxHashSet::default(),
            globals: FxHashSet::default(),
            constants: FxHashMap::default(),
            items: FxHashSet::default(),
            functions: FxHashSet::default(),
            predicates: FxHashMap::default(),
            targets: FxHashSet::from_iter(["END", "DONE"]),
        };
        ink.run(&script.content, Holder::Flow, None, false);
        for knot in &script.flows {
            ink.knots.insert(&knot.heading.name, knot);
            (knot.with_stitches()).for_each(|flow| ink.flow(Scope { knot, flow }));
        }
        ink.variables.extend(&ink.globals);
        ink
    }

    fn flow(&mut self, scope: Scope<'a>) {
        let heading = &scope.flow.heading;
        match heading.is_function {
            true => self.functions.insert(&heading.name),
            false => self.targets.insert(&heading.name),
        };
        (self.variables).extend(heading.parameters.iter().map(|it| it.name.as_str()));
        self.run(&scope.flow.content, Holder::Flow, Some(scope), false);
    }

    fn run(&mut self, parts: &'a [Part], holder: Holder<'a>, scope: Option<Scope<'a>>, tag: bool) {
        let run = Run {
            parts,
            holder,
            scope,
        };
        self.runs.extend((!parts.is_empty()).then_some(run));
        let mut in_tag = tag;
        for (index, part) in parts.iter().enumerate() {
            match part.kind {
                PartKind::BeginTag => in_tag = true,
                PartKind::EndTag => in_tag = tag,
                _ => self.part(part, Piece { run, index, in_tag }),
            }
        }
    }

    fn part(&mut self, part: &'a Part, piece: Piece<'a>) {
        let (place, scope, in_tag) = (part.place, piece.run.scope, piece.in_tag);
        self.targets.extend(part.label());
        match &part.kind {
            PartKind::Text(_) if place.span().is_some() => {
                self.texts.extend(self.spot(place).map(|at| (piece, at)));
            }
            PartKind::Print(value) => {
                self.prints
                    .extend(piece.is_shown().then_some((piece, value)));
                self.used(value, Role::Printed, place, scope);
            }
            PartKind::Conditional(block) => self.conditional(block, place, piece),
            PartKind::Sequence(sequence) => {
                for (element, _) in &sequence.elements {
                    self.run(element, Holder::Alternative, scope, in_tag);
                }
            }
            PartKind::Divert(_, call) | PartKind::TunnelReturn(Some(call)) => {
                (call.arguments.iter()).for_each(|it| self.used(it, Role::Passed, place, scope));
            }
            PartKind::Choice(choice) => {
                for (condition, place) in &choice.conditions {
                    self.used(condition, Role::Condition, *place, scope);
                }
                self.run(&choice.start, Holder::ChoiceStart(choice), scope, false);
                self.run(&choice.bracketed, Holder::ChoiceBrackets, scope, false);
                self.run(&choice.rest, Holder::ChoiceRest, scope, false);
            }
            PartKind::Logic(logic) => self.logic(logic, place, scope),
            PartKind::Variable { name, value } => {
                self.globals.insert(name);
                self.used(value, Role::Declared(name), place, scope);
            }
            PartKind::Constant { name, value } => _ = self.constants.insert(name, value),
            PartKind::List(list) => {
                self.globals.insert(&list.name);
                (self.items).extend(list.items.iter().map(|item| item.name.as_str()));
            }
            PartKind::Included(top) => self.run(top, Holder::Flow, None, false),
            PartKind::External { name, .. } => _ = self.functions.insert(name),
            _ => {}
        }
    }

    fn conditional(&mut self, block: &'a Conditional, place: Place, piece: Piece<'a>) {
        let scope = piece.run.scope;
        if let Some(subject) = &block.subject {
            let role = match is_switch(block) {
                true => Role::Subject,
                false => Role::Condition,
            };
            self.used(subject, role, place, scope);
        }
        for (index, branch) in block.branches.iter().enumerate() {
            match (&branch.test, &block.subject) {
                (Test::Equals(case), Some(subject)) => {
                    self.used(case, Role::Case(subject), branch.place, scope);
                }
                (Test::Holds(test), _) => self.used(test, Role::Condition, branch.place, scope),
                _ => {}
            }
            let holder = Holder::Branch(block, index);
            self.run(&branch.content, holder, scope, piece.in_tag);
        }
    }

    fn logic(&mut self, logic: &'a Logic, place: Place, scope: Option<Scope<'a>>) {
        match logic {
            Logic::Return(None) => {}
            Logic::Return(Some(value)) => {
                if let Some(function) = scope.map(|it| it.flow.heading.name.as_str()) {
                    *self.predicates.entry(function).or_insert(true) &=
                        is_test(value) || matches!(value, Expr::Bool(_));
                }
                self.used(value, Role::Passed, place, scope);
            }
            Logic::Temporary { name, value } => {
                self.variables.insert(name);
                self.used(value, Role::Declared(name), place, scope);
            }
            Logic::Assign { name, value } => self.used(value, Role::Assigned(name), place, scope),
            Logic::Step(step) => {
                self.steps.push((step, place));
                self.used(&step.amount, Role::Assigned(&step.name), place, scope);
            }
            Logic::Call(call) => {
                (call.arguments.iter()).for_each(|it| self.used(it, Role::Passed, place, scope));
            }
        }
    }

    fn used(&mut self, expr: &'a Expr, role: Role<'a>, place: Place, scope: Option<Scope<'a>>) {
        self.uses.push(Use {
            expr,
            role,
            place,
            scope,
        });
        each_expr(expr, &mut |inner| {
            if let Expr::String(parts) = inner {
                self.run(parts, Holder::String, scope, false);
            }
        });
    }

    pub fn spot(&self, place: Place) -> Option<Spot<'a>> {
        Spot::of(self.sources, place)
    }

    /// The text that the player reads.
    pub fn prose(&self) -> impl Iterator<Item = (Piece<'a>, Spot<'a>)> {
        (self.texts.iter().copied()).filter(|(piece, _)| piece.is_shown())
    }

    /// The prose that ends a line or braces, and whose line has one of these signs. Most has none.
    pub fn closing_prose(&self, [a, b, c]: [u8; 3]) -> impl Iterator<Item = (Piece<'a>, Spot<'a>)> {
        self.prose().filter(move |(piece, text)| {
            memchr::memchr3(a, b, c, text.line().as_bytes()).is_some() && piece.closes_line()
        })
    }

    /// Calls `visit` on every expression, those inside others too.
    pub fn each_expr(&self, mut visit: impl FnMut(&Use<'a>, &'a Expr)) {
        for used in &self.uses {
            each_expr(used.expr, &mut |expr| visit(used, expr));
        }
    }

    /// Calls `visit` on each operator that has a lone name on one side, with the name first. A case
    /// of a block counts as `==`.
    pub fn each_comparison(&self, mut visit: impl FnMut(&Use<'a>, &'a str, Native, &'a Expr)) {
        self.each_expr(|used, expr| {
            let (left, operator, right) = match (expr, used.role) {
                (Expr::Chain(first, rest), _) => (&**first, rest[0].0, &rest[0].1),
                (_, Role::Case(subject)) if std::ptr::eq(expr, used.expr) => {
                    (subject, Native::Equal, expr)
                }
                _ => return,
            };
            if let Expr::Name(name) = left {
                visit(used, name, operator, right);
            }
            if let (Expr::Name(name), Native::Equal | Native::NotEqual) = (right, operator) {
                visit(used, name, operator, left);
            }
        });
    }

    /// Prose as the logic that it spells, if the story declares every name in it.
    pub fn as_logic(&self, text: &str) -> Option<Expr> {
        let (expr, mut is_known) = (parse_expression(text).ok()?, true);
        each_expr(&expr, &mut |inner| {
            is_known &= match inner {
                Expr::Name(name) => self.declares(name),
                Expr::List(names) => names.iter().all(|name| self.declares(name)),
                Expr::Step(step) => self.declares(&step.name),
                Expr::Call(call) => {
                    let name = call.path.as_str();
                    self.functions.contains(name) || !name.contains(char::is_lowercase)
                }
                _ => true,
            }
        });
        is_known.then_some(expr)
    }

    fn declares(&self, path: &str) -> bool {
        path.split('.').all(|name| {
            [&self.variables, &self.items, &self.targets]
                .iter()
                .any(|names| names.contains(name))
                || self.constants.contains_key(name)
        })
    }

    /// Whether it is a comparison, or a variable or function that only ever gives true or false.
    pub fn is_yes_or_no(&self, expr: &Expr) -> bool {
        is_test(expr)
            || self.kind(expr) == Some(Type::Bool)
            || matches!(expr, Expr::Call(call) if self.predicates.get(call.path.as_str()) == Some(&true))
    }

    /// Whether it is a knot, stitch or label, and so stands for a count of visits.
    pub fn is_count(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Name(path) if !self.variables.contains(path.as_str())
            && path.split('.').all(|name| self.targets.contains(name)))
    }

    pub fn is_item(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Name(path) if !self.variables.contains(path.as_str())
            && path.rsplit('.').next().is_some_and(|name| self.items.contains(name)))
    }

    /// The type of a lone value, constant or variable, or of a sum of whole numbers.
    pub fn kind(&self, expr: &Expr) -> Option<Type> {
        match self.constant(expr) {
            Expr::Int(_) => Some(Type::Int),
            Expr::Float(_) => Some(Type::Float),
            Expr::Bool(_) => Some(Type::Bool),
            Expr::String(_) => Some(Type::Text),
            Expr::Name(name) => self.values.kind(name),
            Expr::Call(call) if call.path == "RANDOM" => Some(Type::Int),
            Expr::Chain(first, rest) if !is_test(expr) => {
                let mut operands = rest.iter().map(|it| &it.1).chain([&**first]);
                operands
                    .all(|it| self.kind(it) == Some(Type::Int))
                    .then_some(Type::Int)
            }
            _ => None,
        }
    }

    /// The value of a constant, or else the expression itself.
    pub fn constant<'e>(&'e self, expr: &'e Expr) -> &'e Expr {
        match expr {
            Expr::Name(name) => self.constants.get(name.as_str()).unwrap_or(&expr),
            _ => expr,
        }
    }
}

impl<'a> Piece<'a> {
    pub fn part(self) -> &'a Part {
        &self.run.parts[self.index]
    }

    pub fn previous(self) -> Option<&'a PartKind> {
        Some(&self.run.parts[self.index.checked_sub(1)?].kind)
    }

    /// What comes after it in its run, but for blank text.
    pub fn following(self) -> impl Iterator<Item = &'a Part> {
        let rest = self.run.parts[self.index + 1..].iter();
        rest.filter(|part| !matches!(&part.kind, PartKind::Text(text) if text.trim().is_empty()))
    }

    pub fn next(self) -> Option<&'a PartKind> {
        self.following().next().map(|part| &part.kind)
    }

    pub fn is_shown(self) -> bool {
        !self.in_tag && !matches!(self.run.holder, Holder::String)
    }

    /// Whether a statement could stand in its place.
    pub fn opens_line(self) -> bool {
        use PartKind::*;
        let has_lines = match self.run.holder {
            Holder::Flow => true,
            Holder::Branch(block, _) => !block.is_inline,
            Holder::Alternative => matches!(self.run.parts[0].kind, LineEnd { .. }),
            _ => false,
        };
        let goes_on = matches!(
            self.previous(),
            Some(Text(_) | Print(_) | Conditional(_) | Sequence(_) | Glue | BeginTag)
        );
        has_lines && !goes_on
    }

    /// Whether only tags and diverts may follow it in its line or its braces.
    pub fn closes_line(self) -> bool {
        use PartKind::*;
        matches!(
            self.next(),
            None | Some(LineEnd { .. } | BeginTag | Divert(..) | TunnelReturn(_))
        )
    }
}

/// Visits an expression before those inside it. What stands in a string isn't among them.
pub fn each_expr<'a>(expr: &'a Expr, visit: &mut impl FnMut(&'a Expr)) {
    visit(expr);
    match expr {
        Expr::Call(call) | Expr::DivertTarget(call) => {
            (call.arguments.iter()).for_each(|argument| each_expr(argument, visit));
        }
        Expr::Unary(_, operand) => each_expr(operand, visit),
        Expr::Chain(first, rest) => {
            each_expr(first, visit);
            rest.iter().for_each(|(_, it)| each_expr(it, visit));
        }
        _ => {}
    }
}

pub fn mentions(expr: &Expr, name: &str) -> bool {
    let mut found = false;
    each_expr(expr, &mut |inner| {
        found |= matches!(inner, Expr::Name(other) if other == name);
    });
    found
}

pub fn compares(operator: Native) -> bool {
    use Native::*;
    orders(operator) || matches!(operator, Equal | NotEqual | Has | Hasnt)
}

pub fn orders(operator: Native) -> bool {
    use Native::*;
    matches!(operator, Less | LessOrEqual | Greater | GreaterOrEqual)
}

/// Whether its last operator gives true or false.
pub fn is_test(expr: &Expr) -> bool {
    match expr {
        Expr::Unary(operator, _) => *operator == Native::Not,
        Expr::Chain(_, rest) => rest
            .last()
            .is_some_and(|&(last, _)| compares(last) || matches!(last, Native::And | Native::Or)),
        _ => false,
    }
}

/// Whether its branches are values to compare its subject with.
pub fn is_switch(block: &Conditional) -> bool {
    (block.branches.iter()).any(|branch| matches!(branch.test, Test::Equals(_)))
}

/// For each part, the depth of the choice that it belongs to, or 0.
pub fn choice_depths(parts: &[Part]) -> impl Iterator<Item = usize> {
    parts.iter().scan(0, |depth, part| {
        match &part.kind {
            PartKind::Choice(choice) => *depth = choice.depth,
            PartKind::Gather { depth: dashes, .. } => *depth = (dashes - 1).min(*depth),
            _ => {}
        }
        Some(*depth)
    })
}
