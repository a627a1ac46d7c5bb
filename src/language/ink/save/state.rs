//! All that a save holds.

use std::rc::Rc;

use super::code::{Code, Pointer};
use super::list::List;
use super::output::Output;
use super::value::{Name, Value};
use crate::language::ink::lower::index::{Id, ROOT};

pub const DEFAULT_FLOW: &str = "DEFAULT_FLOW";

/// How many counts a copy of the state shares as one piece.
const COUNTS_PER_PAGE: usize = 32;

#[derive(Clone, Debug)]
pub struct State {
    pub flow: Flow,
    /// The flows that wait.
    pub others: Vec<Flow>,
    pub globals: Rc<Vec<Value>>,
    pub stack: Vec<Value>,
    /// Of every container, also those that the story doesn't count.
    counts: Rc<Vec<Rc<[Count; COUNTS_PER_PAGE]>>>,
    /// Loaded visits and turn indices that belong to nothing here. They are saved again.
    pub strays: Rc<[Vec<(String, i32)>; 2]>,
    pub turn: i32,
    pub seed: i32,
    pub previous_random: i32,
    /// The branches that shuffles have shown in their current round. Not saved.
    pub dealt: Vec<(Id, u32)>,
    /// The empty lists of the story's text that have taken on origins. Not saved.
    pub literals: Vec<(Pointer, Rc<List>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    pub visits: i32,
    /// The turn of the last visit.
    pub turn: Option<i32>,
}

#[derive(Clone, Debug)]
pub struct Flow {
    pub name: Name,
    pub thread: Thread,
    /// The threads that go on when it is done, the oldest first.
    pub waiting: Vec<Thread>,
    pub thread_counter: i32,
    pub output: Output,
    /// Fallbacks are among them.
    pub choices: Vec<Rc<Choice>>,
}

#[derive(Clone, Debug)]
pub struct Thread {
    pub number: i32,
    pub frame: Frame,
    /// The frames that it returns to, the oldest first.
    pub callers: Vec<Frame>,
    /// The item that ran last. Taking a choice counts the visits on the way from there.
    pub previous: Option<Pointer>,
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub kind: FrameType,
    pub pointer: Option<Pointer>,
    pub in_logic: bool,
    pub temps: Rc<Vec<(Name, Value)>>,
    /// Where a function's output begins, until it has written words.
    pub output_start: Option<usize>,
}

/// With the numbers that a save gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameType {
    Tunnel = 0,
    Function = 1,
    CalledByGame = 2,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub text: String,
    pub tags: Vec<String>,
    /// The path of the item that offered it.
    pub source: Source,
    pub target: Name,
    /// A save doesn't say, so after loading none is.
    pub is_fallback: bool,
    pub thread: Thread,
}

#[derive(Clone, Debug)]
pub enum Source {
    Offered(Pointer),
    Loaded(String),
}

impl State {
    pub fn new(code: &Code) -> Self {
        let mut state = Self::blank(code);
        // The runtime enters the story once to run its declarations.
        if code.declarations().is_some() {
            state.count_mut(ROOT).visits = 1;
        }
        state
    }

    pub(super) fn blank(code: &Code) -> Self {
        let pages = code.paths.len().div_ceil(COUNTS_PER_PAGE);
        let blank = Rc::new([Count::default(); COUNTS_PER_PAGE]);
        Self {
            flow: Flow::new(DEFAULT_FLOW),
            others: Vec::new(),
            globals: Rc::new(code.defaults.clone()),
            stack: Vec::new(),
            counts: Rc::new(vec![blank; pages]),
            strays: Rc::default(),
            turn: -1,
            seed: 0,
            previous_random: 0,
            dealt: Vec::new(),
            literals: Vec::new(),
        }
    }

    pub fn count(&self, id: Id) -> Count {
        self.counts[id / COUNTS_PER_PAGE][id % COUNTS_PER_PAGE]
    }

    pub fn count_mut(&mut self, id: Id) -> &mut Count {
        let page = &mut Rc::make_mut(&mut self.counts)[id / COUNTS_PER_PAGE];
        &mut Rc::make_mut(page)[id % COUNTS_PER_PAGE]
    }

    pub fn turns_since(&self, id: Id) -> i32 {
        (self.count(id).turn).map_or(-1, |turn| self.turn.wrapping_sub(turn))
    }

    pub fn can_continue(&self) -> bool {
        self.flow.thread.frame.pointer.is_some()
    }

    /// The choices that the player sees.
    pub fn choices(&self) -> impl Iterator<Item = &Rc<Choice>> {
        let shown = self.flow.choices.iter();
        shown.filter(|choice| !choice.is_fallback && !self.can_continue())
    }

    /// What an assignment leaves in a variable. An empty list takes on the origins of the one that
    /// it replaces, and does so in place, for all who hold it.
    pub fn assigned(&mut self, old: Option<&Value>, new: Value) -> Value {
        let (Some(Value::List(old)), Value::List(empty)) = (old, &new) else {
            return new;
        };
        if !empty.entries.is_empty() {
            return new;
        }
        let changed = Rc::new(empty.stored_over(old));
        if changed == *empty {
            return new;
        }
        let is_it = |value: &Value| matches!(value, Value::List(it) if Rc::ptr_eq(it, empty));
        let replace = |value: &mut Value| {
            if is_it(value) {
                *value = Value::List(changed.clone());
            }
        };
        if self.globals.iter().any(is_it) {
            Rc::make_mut(&mut self.globals).iter_mut().for_each(replace);
        }
        self.stack.iter_mut().for_each(replace);
        let holds = |frame: &Frame| frame.temps.iter().any(|temp| is_it(&temp.1));
        let flow = &mut self.flow;
        let choices = (flow.choices.iter_mut()).filter(|it| it.thread.frames().any(holds));
        let threads = choices.map(|choice| &mut Rc::make_mut(choice).thread);
        for thread in threads.chain(&mut flow.waiting).chain([&mut flow.thread]) {
            for frame in thread.frames_mut().filter(|frame| holds(frame)) {
                (Rc::make_mut(&mut frame.temps).iter_mut()).for_each(|temp| replace(&mut temp.1));
            }
        }
        for (_, literal) in &mut self.literals {
            if Rc::ptr_eq(literal, empty) {
                *literal = changed.clone();
            }
        }
        Value::List(changed)
    }

    pub fn set_global(&mut self, global: usize, value: Value) {
        let old = self.globals[global].clone();
        let value = self.assigned(Some(&old), value);
        if value != old || matches!(value, Value::List(_)) {
            Rc::make_mut(&mut self.globals)[global] = value;
        }
    }
}

impl Flow {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            thread: Thread::at(Some(Pointer::new(ROOT, 0))),
            waiting: Vec::new(),
            thread_counter: 0,
            output: Output::default(),
            choices: Vec::new(),
        }
    }

    /// Drops the calls, threads and choices.
    pub fn end(&mut self) {
        self.thread = Thread::at(None);
        self.waiting.clear();
        self.choices.clear();
    }

    pub fn fork(&mut self) -> Thread {
        self.thread_counter = self.thread_counter.wrapping_add(1);
        Thread {
            number: self.thread_counter,
            ..self.thread.clone()
        }
    }
}

impl Thread {
    fn at(pointer: Option<Pointer>) -> Self {
        Self {
            number: 0,
            frame: Frame::new(FrameType::Tunnel, pointer),
            callers: Vec::new(),
            previous: None,
        }
    }

    /// The oldest first.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.callers.iter().chain([&self.frame])
    }

    pub fn frames_mut(&mut self) -> impl Iterator<Item = &mut Frame> {
        self.callers.iter_mut().chain([&mut self.frame])
    }

    pub fn push(&mut self, kind: FrameType, output_start: usize) {
        let frame = Frame {
            output_start: Some(output_start),
            ..Frame::new(kind, self.frame.pointer)
        };
        self.callers.push(std::mem::replace(&mut self.frame, frame));
    }

    pub fn is_in(&self, kind: FrameType) -> bool {
        self.frame.kind == kind && !self.callers.is_empty()
    }
}

impl Frame {
    pub fn new(kind: FrameType, pointer: Option<Pointer>) -> Self {
        Self {
            kind,
            pointer,
            in_logic: false,
            temps: Rc::default(),
            output_start: Some(0),
        }
    }

    pub fn temp(&self, name: &str) -> Option<&Value> {
        let found = self.temps.iter().find(|temp| *temp.0 == *name);
        found.map(|temp| &temp.1)
    }

    pub fn set_temp(&mut self, name: &Name, value: Value) {
        let temps = Rc::make_mut(&mut self.temps);
        match temps.iter_mut().find(|temp| temp.0 == *name) {
            Some(temp) => temp.1 = value,
            None => temps.push((name.clone(), value)),
        }
    }
}
