//! One step through the tree: containers and their counts, diverts, threads, choices and text.

use std::rc::Rc;

use super::code::{Link, Pointer};
use super::output::{Piece, has_words, split_ends, tidy};
use super::player::{FailureKind, Halt, Player};
use super::state::{Choice, FrameType, Source};
use super::value::{Name, Value};
use crate::language::ink::json::tree::{ChoiceFlags, Command, DivertKind, Item, Node, Role};
use crate::language::ink::lower::index::Id;
use crate::machine::LineProgress;
use crate::source::Place;

/// Each is copied for every line, so this is far less than the machine allows.
const MAX_NESTING: usize = 5_000;

impl Player<'_> {
    pub(super) fn step(&mut self) -> Result<(), Halt> {
        let code = self.code;
        let Some(mut pointer) = self.state.flow.thread.frame.pointer else {
            return Ok(());
        };
        while let Some(id) = code.entered_at(pointer) {
            self.visit(id, true);
            if code.content(id).is_empty() {
                break;
            }
            pointer = Pointer::new(id, 0);
        }
        (self.state.flow.thread.frame.pointer, self.at) = (Some(pointer), pointer);
        let node = code.node(pointer);
        let diverted = match node {
            Some(node) => self.run(node, code.link(pointer))?,
            None => None,
        };
        if self.state.can_continue() {
            self.advance(diverted);
        }
        let flow = &mut self.state.flow;
        if let Some(Item::Command(Command::StartThread)) = node.map(|node| &node.item) {
            let thread = flow.fork();
            flow.waiting
                .push(std::mem::replace(&mut flow.thread, thread));
        }
        match flow
            .waiting
            .len()
            .max(flow.thread.callers.len())
            .max(flow.choices.len())
        {
            ..MAX_NESTING => Ok(()),
            _ => Err(Halt::Runaway),
        }
    }

    /// Gives where the item diverts to.
    fn run(&mut self, node: &Node, link: &Link) -> Result<Option<Pointer>, Halt> {
        if node.role == Role::Prose && self.keeps_places {
            self.reached.extend(node.place);
        }
        match (&node.item, link) {
            (Item::Container(_), _) => {}
            (
                Item::Divert {
                    kind,
                    target,
                    is_variable,
                    is_conditional,
                },
                _,
            ) => {
                return match !is_conditional || self.pop_condition()? {
                    true => self.divert(*kind, target, *is_variable, link),
                    false => Ok(None),
                };
            }
            (Item::Choice { flags, .. }, &Link::Container(body)) => self.offer(*flags, body)?,
            (Item::ReadCount(_), &Link::Container(id)) => {
                let visits = self.visits(id)?;
                self.state.stack.push(Value::Int(visits));
            }
            (Item::Choice { target: path, .. } | Item::ReadCount(path), _) => {
                return Err(format!("the story refers to `{path}`, which doesn't exist").into());
            }
            (Item::Command(command), _) => return self.command(*command),
            (Item::Native(native), _) => self.operate(*native)?,
            (Item::Variable(name), _) => self.read(name, link)?,
            (Item::Assign { is_declaration, .. }, _) => self.store(link, *is_declaration)?,
            (Item::Glue, _) => {
                self.note(LineProgress::glue);
                self.output().glue();
            }
            (_, Link::Value(value)) if self.state.flow.thread.frame.in_logic => {
                let value = self.constant(value);
                self.state.stack.push(value);
            }
            (_, Link::Value(Value::Text(text))) => {
                self.write(text, node.place.filter(|_| node.role != Role::Logic))?;
            }
            (_, Link::Value(Value::Tag(text))) => self.output().0.push(Piece::Tag(text.clone())),
            (_, Link::Value(value)) => self.output().0.push(Piece::Other(value.clone())),
            _ => {}
        }
        Ok(None)
    }

    fn divert(
        &mut self,
        kind: DivertKind,
        target: &str,
        is_variable: bool,
        link: &Link,
    ) -> Result<Option<Pointer>, Halt> {
        let to = match (kind, link) {
            (DivertKind::External { arguments }, _)
                if !self.runs_fallback(target, arguments)? =>
            {
                return Ok(None);
            }
            (_, &Link::Divert(to)) => Some(to),
            _ if !is_variable => None,
            _ => match self.variable(link)? {
                Some(Value::Target(path)) => self.locate(&path)?,
                Some(other) => {
                    let value = other.literal();
                    return Err(format!("`{target}` is {value}, not a divert target").into());
                }
                None => return Err(format!("`{target}` has no value to divert to").into()),
            },
        };
        let to =
            to.ok_or_else(|| format!("the story diverts to `{target}`, which doesn't exist"))?;
        let start = self.state.flow.output.0.len();
        match kind {
            DivertKind::Plain => {}
            DivertKind::Tunnel => self.state.flow.thread.push(FrameType::Tunnel, start),
            DivertKind::Function | DivertKind::External { .. } => {
                self.note(LineProgress::enter_function);
                self.state.flow.thread.push(FrameType::Function, start);
            }
        }
        Ok(Some(to))
    }

    /// Follows a path that a value or a choice holds.
    pub(super) fn locate(&mut self, path: &str) -> Result<Option<Pointer>, Halt> {
        let lost = || format!("the story has no `{path}` to go to");
        let (pointer, is_exact) = self.code.locate(path).ok_or_else(lost)?;
        if !is_exact {
            // The C# runtime throws when it looks up the line for its warning, if the thread is nowhere too.
            let standing = self.state.flow.thread.frame.pointer;
            if standing.is_some_and(|it| {
                self.code.node(it).is_none() && self.code.entered_at(it).is_none()
            }) {
                return Err(lost().into());
            }
            self.warn(super::read::approximated(self.code, path, pointer), false);
        }
        Ok(pointer)
    }

    fn command(&mut self, command: Command) -> Result<Option<Pointer>, Halt> {
        let flow = &mut self.state.flow;
        match command {
            Command::BeginLogic | Command::EndLogic | Command::BeginString => {
                let begins = command == Command::BeginLogic;
                if std::mem::replace(&mut flow.thread.frame.in_logic, begins) == begins {
                    return Err("the story goes on in the middle of an expression".into());
                }
                if command == Command::BeginString {
                    self.output().0.push(Piece::BeginString);
                }
            }
            Command::EndString => {
                flow.thread.frame.in_logic = true;
                let text = self.output().take_from(&Piece::BeginString);
                self.state.stack.push(Value::Text(text.into()));
            }
            Command::BeginTag => self.output().0.push(Piece::BeginTag),
            Command::EndTag if flow.output.in_string() => {
                let text = self.output().take_from(&Piece::BeginTag);
                self.state.stack.push(Value::Tag(tidy(&text).into()));
            }
            Command::EndTag => self.output().0.push(Piece::EndTag),
            Command::Print => match self.state.stack.pop() {
                None | Some(Value::Void) => {}
                Some(value) => self.write(&value.print(), None)?,
            },
            Command::ReturnFromFunction => return self.leave(FrameType::Function, None),
            Command::ReturnFromTunnel => {
                return match self.pop()? {
                    Value::Void => self.leave(FrameType::Tunnel, None),
                    Value::Target(path) => self.leave(FrameType::Tunnel, Some(path)),
                    other => Err(format!("{} is no divert target", other.literal()).into()),
                };
            }
            Command::Done => {
                if !self.finish_thread() {
                    self.state.flow.thread.frame.pointer = None;
                    self.may_stop = true;
                }
            }
            Command::End => {
                flow.end();
                self.may_stop = true;
            }
            Command::Nop | Command::StartThread => {}
            _ => self.work_out(command)?,
        }
        Ok(None)
    }

    fn leave(&mut self, kind: FrameType, onward: Option<Name>) -> Result<Option<Pointer>, Halt> {
        if self.leave_to_game() {
            return Ok(None);
        }
        if !self.state.flow.thread.is_in(kind) {
            return Err(match kind {
                FrameType::Tunnel => "`->->` has no tunnel to return from".into(),
                _ => "`~ return` outside a function call".into(),
            });
        }
        self.pop_frame();
        onward.map_or(Ok(None), |path| self.locate(&path))
    }

    fn leave_to_game(&mut self) -> bool {
        let frame = &mut self.state.flow.thread.frame;
        let is_called = frame.kind == FrameType::CalledByGame;
        if is_called {
            (frame.pointer, self.may_stop) = (None, true);
        }
        is_called
    }

    pub(super) fn pop_frame(&mut self) {
        let thread = &mut self.state.flow.thread;
        let Some(caller) = thread.callers.pop() else {
            return;
        };
        let left = std::mem::replace(&mut thread.frame, caller);
        if left.kind == FrameType::Function {
            self.note(LineProgress::leave_function);
            self.output().trim(left.output_start.unwrap_or(0));
        }
    }

    fn finish_thread(&mut self) -> bool {
        let flow = &mut self.state.flow;
        let is_called = flow.thread.frame.kind == FrameType::CalledByGame;
        let resumed = flow.waiting.pop_if(|_| !is_called);
        resumed.map(|thread| flow.thread = thread).is_some()
    }

    /// Moves to the next item, out of the functions and threads that end here.
    fn advance(&mut self, mut diverted: Option<Pointer>) {
        while let Some(pointer) = self.state.flow.thread.frame.pointer {
            let thread = &mut self.state.flow.thread;
            thread.previous = Some(pointer);
            if let Some(to) = diverted.take() {
                return self.arrive(to);
            }
            thread.frame.pointer = self.code.after(pointer);
            if thread.frame.pointer.is_some() {
                return;
            }
            if thread.is_in(FrameType::Function) {
                self.pop_frame();
                if self.state.flow.thread.frame.in_logic {
                    self.state.stack.push(Value::Void);
                }
            } else if !self.finish_thread() {
                self.leave_to_game();
            }
        }
    }

    /// Goes somewhere, and counts the containers that the thread wasn't in.
    fn arrive(&mut self, to: Pointer) {
        let (code, thread) = (self.code, &mut self.state.flow.thread);
        thread.frame.pointer = Some(to);
        let left = thread.previous.map(|it| code.holder(it));
        code.entered(left, to)
            .for_each(|(id, at_start)| self.visit(id, at_start));
    }

    fn visit(&mut self, id: Id, at_start: bool) {
        let (entry, turn) = (&self.code.index.entries[id], self.state.turn);
        let container = entry.container;
        let is_counted = container.counts_visits || container.counts_turns;
        // What the story doesn't count is still kept for a later version that does.
        let start_only = container.counts_start_only || !is_counted && entry.section != Some(id);
        if (is_counted || container.name.is_some()) && (at_start || !start_only) {
            let count = self.state.count_mut(id);
            (count.visits, count.turn) = (count.visits.wrapping_add(1), Some(turn));
        }
    }

    pub(super) fn go_to(&mut self, path: &str, takes_turn: bool) -> Result<(), Halt> {
        self.state.flow.choices.clear();
        let to = self.locate(path)?;
        self.state.turn = self.state.turn.wrapping_add(takes_turn.into());
        self.state.flow.thread.frame.pointer = None;
        if let Some(to) = to {
            self.arrive(Pointer::new(to.container, to.at.max(0) as usize));
        }
        Ok(())
    }

    fn offer(&mut self, flags: ChoiceFlags, body: Id) -> Result<(), Halt> {
        let mut is_shown = !flags.has_condition || self.pop_condition()?;
        let (mut text, mut tags) = (String::new(), Vec::new());
        for _ in 0..u8::from(flags.has_start_content) + u8::from(flags.has_choice_only_content) {
            let Value::Text(part) = self.pop()? else {
                return Err("this choice has lost its text".into());
            };
            text.insert_str(0, &part);
            while let Some(tag) = self.state.stack.pop_if(|it| matches!(it, Value::Tag(_))) {
                tags.insert(0, tag.print().to_string());
            }
        }
        is_shown &= !flags.is_once_only || self.visits(body)? <= 0;
        if is_shown {
            let choice = Choice {
                text: text.trim_matches([' ', '\t']).to_owned(),
                tags,
                source: Source::Offered(self.at),
                target: self.code.paths[body].clone(),
                is_fallback: flags.is_fallback,
                thread: self.state.flow.fork(),
            };
            self.work += 10 + choice.thread.callers.len() as u64;
            self.state.flow.choices.push(Rc::new(choice));
        }
        Ok(())
    }

    /// Where only fallbacks are on offer, the first is taken.
    pub(super) fn fall_back(&mut self, is_reading_ahead: bool) -> Result<(), Halt> {
        let flow = &mut self.state.flow;
        let is_due = flow.thread.frame.kind != FrameType::CalledByGame
            && flow.choices.iter().all(|choice| choice.is_fallback);
        let Some(choice) = flow.choices.first().filter(|_| is_due).cloned() else {
            return Ok(());
        };
        flow.waiting.clear();
        flow.thread = choice.thread.clone();
        if is_reading_ahead {
            flow.thread = flow.fork();
        }
        self.go_to(&choice.target, false)
    }

    /// The error of a flow that has stopped where it may not.
    pub(super) fn check_stop(&self) -> Result<(), Halt> {
        let flow = &self.state.flow;
        if self.may_stop || !flow.choices.is_empty() {
            return Ok(());
        }
        let message = match flow.thread.is_in(FrameType::Tunnel) {
            true => "ran out of content in a tunnel: it needs `->->` to return",
            false => {
                "ran out of content: the story stops after this without a choice, a divert, `-> DONE` or `-> END`"
            }
        };
        Err(Halt::Fails(FailureKind::RanOut, message.into()))
    }

    fn write(&mut self, text: &Name, place: Option<Place>) -> Result<(), Halt> {
        self.work += text.len() as u64 / 32;
        match split_ends(text) {
            Some(parts) => {
                (parts.into_iter()).for_each(|part| self.write_piece(part.into(), place))
            }
            None => self.write_piece(text.clone(), place),
        }
        match &**text {
            "\n" => return self.end_line(),
            _ => self.note(|progress| progress.write(has_words(text))),
        }
        Ok(())
    }

    fn write_piece(&mut self, text: Name, place: Option<Place>) {
        let frame = &self.state.flow.thread.frame;
        let start = frame
            .output_start
            .filter(|_| frame.kind == FrameType::Function);
        if self.output().write(text, place, start) {
            let thread = &mut self.state.flow.thread;
            let frames = [&mut thread.frame]
                .into_iter()
                .chain(thread.callers.iter_mut().rev());
            let functions = frames.take_while(|frame| frame.kind == FrameType::Function);
            functions.for_each(|frame| frame.output_start = None);
        }
    }
}
