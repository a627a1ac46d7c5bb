//! Plays line by line as a game does, from the top or from a save.

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::code::{Code, Pointer};
use super::feed::{Cursor, Feed};
pub use super::output::Line;
use super::output::Output;
use super::state::{Choice, DEFAULT_FLOW, Flow, FrameType, Source, State};
use crate::language::ink::lower::index::ROOT;
use crate::machine::play::{Input, Literal};
use crate::machine::{Heap, LineProgress, MAX_TURN_STEPS};
use crate::source::{Place, closest_name, did_you_mean};

/// How many lines of a turn that never finishes are kept, to show how it began.
const MAX_RUNAWAY_LINES: usize = 50;

pub struct Player<'c> {
    pub code: &'c Code<'c>,
    pub state: State,
    pub feed: Feed,
    pub turns: Vec<Turn>,
    pub failure: Option<Failure>,
    pub warnings: Vec<Warning>,
    /// The lines that were reached, if it `keeps_places`.
    pub reached: BTreeSet<Place>,
    pub keeps_places: bool,
    /// Whether a jump that ends the inputs is left unplayed.
    pub stops_after_last_jump: bool,
    /// The globals that a fresh story takes over.
    pub carried: &'c [usize],
    /// The globals that the game may set, and whether the story has read one.
    pub game_variables: &'c [usize],
    pub has_read_game: bool,
    /// Steps so far, with text and lists weighed by their size.
    pub work: u64,
    /// The work that a turn may take.
    pub patience: u64,
    /// The item that is running.
    pub(super) at: Pointer,
    pub(super) heap: Heap,
    /// The flow has met `DONE` or `END` since the last line was handed over.
    pub(super) may_stop: bool,
    /// Inputs count lines by this.
    progress: LineProgress,
    has_written: bool,
    has_begun: bool,
    deadline: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Turn {
    pub lines: Vec<Line>,
    pub choices: Vec<Rc<Choice>>,
    pub taken: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    pub at: Pointer,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FailureKind {
    Error,
    RanOut,
    /// The turn took more work than it may.
    Runaway,
}

#[derive(Clone, Debug)]
pub struct Warning {
    pub message: String,
    /// Loading has none.
    pub at: Option<Pointer>,
    pub is_missing_temp: bool,
}

pub(super) enum Halt {
    Fails(FailureKind, String),
    Runaway,
    /// The inputs are wrong.
    Mistake(anyhow::Error),
}

impl From<String> for Halt {
    fn from(message: String) -> Self {
        Self::Fails(FailureKind::Error, message)
    }
}

impl From<&str> for Halt {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

/// A line end to go back to, unless glue follows it.
struct Bookmark {
    line: Line,
    state: State,
    cursor: Cursor,
    progress: LineProgress,
    warnings: usize,
}

impl<'c> Player<'c> {
    pub fn new(code: &'c Code<'c>) -> Self {
        Self {
            has_begun: false,
            ..Self::at(code, State::new(code))
        }
    }

    /// One that goes on from a state, with no turn played yet.
    pub fn at(code: &'c Code<'c>, state: State) -> Self {
        Self {
            code,
            state,
            feed: Feed::default(),
            turns: Vec::new(),
            failure: None,
            warnings: Vec::new(),
            reached: BTreeSet::new(),
            keeps_places: false,
            stops_after_last_jump: false,
            carried: &[],
            game_variables: &[],
            has_read_game: false,
            work: 0,
            patience: MAX_TURN_STEPS,
            at: Pointer::new(ROOT, 0),
            heap: Heap::default(),
            may_stop: false,
            progress: LineProgress::default(),
            has_written: false,
            has_begun: true,
            deadline: 0,
        }
    }

    /// Its first turn is the one at loading.
    pub fn load(code: &'c Code<'c>, save: &serde_json::Value) -> Result<Self> {
        let (state, warnings) = super::read::read(code, save)?;
        let warnings = warnings.into_iter().map(|message| Warning {
            message,
            at: None,
            is_missing_temp: false,
        });
        Ok(Self {
            warnings: warnings.collect(),
            has_begun: false,
            ..Self::at(code, state)
        })
    }

    pub fn save(&self) -> Result<serde_json::Value> {
        if let Some(failure) = &self.failure {
            bail!(
                "there is nothing to save, since the story has failed: {}",
                failure.message
            );
        }
        Ok(super::write::write(self.code, &self.state))
    }

    /// Plays on until the inputs are used up or the story fails. An error is the caller's mistake.
    pub fn play(&mut self, inputs: impl IntoIterator<Item = Input>) -> Result<()> {
        self.feed.inputs.extend(inputs);
        while self.failure.is_none() && self.play_next()? {}
        Ok(())
    }

    /// Plays what the next input begins, and says whether there was any.
    pub fn play_next(&mut self) -> Result<bool> {
        self.deadline = self.work + self.patience;
        let (kind, message) = match self.next_move() {
            Ok(has_moved) => return Ok(has_moved),
            Err(Halt::Mistake(error)) => return Err(error),
            Err(Halt::Fails(kind, message)) => (kind, message),
            Err(Halt::Runaway) => {
                if let Some(turn) = self.turns.last_mut() {
                    turn.lines.truncate(MAX_RUNAWAY_LINES);
                }
                let message = "the story keeps running here without offering a choice";
                (FailureKind::Runaway, message.into())
            }
        };
        let at = self.at;
        self.failure = Some(Failure { kind, at, message });
        self.state.flow.end();
        Ok(true)
    }

    fn next_move(&mut self) -> Result<bool, Halt> {
        self.make_settings()?;
        let is_waiting = !self.has_begun && self.state.can_continue();
        let deed = if let Some(deed) = self.feed.due_move(!is_waiting).cloned() {
            self.feed.cursor.pending.pop_front();
            deed
        } else {
            match self.feed.peek().cloned() {
                // A loaded save shows its choices before anything else happens.
                next if !self.has_begun
                    && next != Some(Input::enter(""))
                    && !(is_waiting && next.as_ref().is_some_and(Input::is_move)) =>
                {
                    return self.play_turn().map(|()| true);
                }
                None => return Ok(false),
                Some(next) => {
                    self.feed.cursor.used += 1;
                    next
                }
            }
        };
        match deed {
            Input::Enter(name, arguments) => self.enter(&name, &arguments)?,
            Input::Call(name, arguments) => self.call(&name, &arguments)?,
            Input::Fresh => self.start_afresh(),
            Input::Flow(name) => self.switch_flow(&name)?,
            Input::Choice(_) | Input::ChoiceText(_) => self.choose(&deed)?,
            _ if self.feed.is_lenient => {
                self.feed.cursor.used -= 1;
                self.feed.inputs.remove(self.feed.cursor.used);
            }
            _ => self.choose(&deed)?,
        }
        Ok(true)
    }

    fn choose(&mut self, input: &Input) -> Result<(), Halt> {
        let choices: Vec<_> = self.state.choices().cloned().collect();
        let (index, wanted) = match input {
            Input::Choice(index) => (Some(*index), format!("there is no choice {index}")),
            Input::ChoiceText(text) => (
                choices.iter().position(|it| it.text == text.trim()),
                format!("there is no choice {text:?}"),
            ),
            _ => (
                None,
                "the next input isn't a choice, and the story asks for no draw or result".into(),
            ),
        };
        let Some(choice) = index.and_then(|index| choices.get(index)) else {
            let listed = (0..)
                .zip(&choices)
                .map(|(index, it)| format!("{index}: {:?}", it.text));
            let state = match listed.collect::<Vec<_>>().join(", ") {
                none if none.is_empty() => ": the story has ended".into(),
                listed => format!("; the choices are {listed}"),
            };
            let turn = self.turns.len();
            return Err(Halt::Mistake(anyhow!("{wanted} after turn {turn}{state}")));
        };
        if let Some(turn) = self.turns.last_mut() {
            turn.taken = index;
        }
        self.state.flow.waiting.clear();
        self.state.flow.thread = choice.thread.clone();
        self.at = choice.thread.frame.pointer.unwrap_or(self.at);
        if let Err(halt) = self.go_to(&choice.target, true) {
            self.turns.push(Turn::default());
            return Err(halt);
        }
        self.play_turn()
    }

    fn push_arguments(&mut self, name: &str, verb: &str, arguments: &[Literal]) -> Result<usize> {
        let code = self.code;
        let id = code.container_at(name).with_context(|| {
            let entries = code.index.entries.iter().enumerate();
            let sections = entries.filter(|(id, entry)| entry.section == Some(*id));
            let hint = closest_name(name, sections.map(|(id, _)| &*code.paths[id]));
            format!(
                "there is nothing called `{name}` to {verb}{}",
                did_you_mean(hint)
            )
        })?;
        let parameters = code.parameters(id);
        ensure!(
            arguments.len() == parameters,
            "`{name}` takes {parameters} argument(s), but \"with\" gives {}",
            arguments.len()
        );
        for argument in arguments {
            self.state.stack.push(code.value_of(argument)?);
        }
        Ok(id)
    }

    /// At the start, the top is wherever a loaded save stands.
    fn enter(&mut self, name: &str, arguments: &[Literal]) -> Result<(), Halt> {
        if name.is_empty() && self.has_begun {
            self.state.flow.end();
            self.state.flow.thread.frame.pointer = Some(Pointer::new(ROOT, 0));
        } else if !name.is_empty() {
            self.state.flow.end();
            (self.push_arguments(name, "enter", arguments)).map_err(Halt::Mistake)?;
            self.go_to(name, true)?;
            if self.stops_after_last_jump && self.feed.peek().is_none() {
                self.has_begun = true;
                return Ok(());
            }
        }
        self.play_turn()
    }

    /// What the function writes goes to the game, and the story stays where it stands.
    fn call(&mut self, name: &str, arguments: &[Literal]) -> Result<(), Halt> {
        let height = self.state.stack.len();
        let id = (self.push_arguments(name, "call", arguments)).map_err(Halt::Mistake)?;
        let (output, progress) = (std::mem::take(self.output()), self.progress);
        let pending = std::mem::take(&mut self.feed.cursor.pending);
        let thread = &mut self.state.flow.thread;
        thread.push(FrameType::CalledByGame, 0);
        thread.frame.pointer = Some(Pointer::new(id, 0));
        while self.state.can_continue() {
            self.next_line()?;
        }
        self.pop_frame();
        self.state.stack.truncate(height);
        (self.state.flow.output, self.progress) = (output, progress);
        let later = std::mem::replace(&mut self.feed.cursor.pending, pending);
        self.feed.cursor.pending.extend(later);
        Ok(())
    }

    fn start_afresh(&mut self) {
        let old = std::mem::replace(&mut self.state, State::new(self.code));
        for &global in self.carried {
            self.state.set_global(global, old.globals[global].clone());
        }
        self.has_begun = false;
    }

    fn switch_flow(&mut self, name: &str) -> Result<(), Halt> {
        let name = if name.is_empty() { DEFAULT_FLOW } else { name };
        let state = &mut self.state;
        if *state.flow.name != *name {
            let known = state.others.iter().position(|flow| *flow.name == *name);
            let flow = known.map_or_else(|| Flow::new(name), |at| state.others.remove(at));
            state.others.push(std::mem::replace(&mut state.flow, flow));
        }
        self.has_begun = true;
        // A new flow waits for the game to jump. One that was saved between two lines goes on.
        if state.can_continue() && state.flow.thread.previous.is_some() {
            return self.play_turn();
        }
        self.turns.push(Turn {
            choices: state.choices().cloned().collect(),
            ..Turn::default()
        });
        Ok(())
    }

    fn play_turn(&mut self) -> Result<(), Halt> {
        (self.has_begun, self.progress) = (true, LineProgress::default());
        let turn = self.turns.len();
        self.turns.push(Turn::default());
        while self.state.can_continue() {
            self.make_settings()?;
            match self.feed.due_move(false).cloned() {
                Some(Input::Call(name, arguments)) => {
                    self.feed.cursor.pending.pop_front();
                    self.call(&name, &arguments)?;
                }
                Some(_) => return Ok(()),
                None => {
                    let line = self.next_line();
                    let lines = &mut self.turns[turn].lines;
                    match line {
                        Ok(line) => lines.push(line),
                        Err(halt) => {
                            lines.push(self.state.flow.output.line());
                            return Err(halt);
                        }
                    }
                }
            }
        }
        let turn = &mut self.turns[turn];
        turn.choices = self.state.choices().cloned().collect();
        if turn.lines.len() > 1 {
            (turn.lines).pop_if(|last| last.text.is_empty() && last.tags.is_empty());
        }
        for choice in turn.choices.iter().filter(|_| self.keeps_places) {
            if let Source::Offered(at) = choice.source {
                self.reached.extend(self.code.place(at));
            }
        }
        Ok(())
    }

    /// Reads on past a line end until it knows that no glue follows, and then goes back to it.
    fn next_line(&mut self) -> Result<Line, Halt> {
        self.may_stop = false;
        self.state.flow.output.0.clear();
        let mut bookmark: Option<Bookmark> = None;
        while self.state.can_continue() {
            self.work += 1;
            if self.work > self.deadline {
                return Err(Halt::Runaway);
            }
            self.step()?;
            if !self.state.can_continue() {
                self.fall_back(bookmark.is_some())?;
            }
            let output = &self.state.flow.output;
            if !std::mem::take(&mut self.has_written) && self.state.can_continue() {
                continue;
            }
            self.work += output.0.len() as u64;
            if output.in_string() {
                continue;
            }
            if let Some(Bookmark { line: cut, .. }) = &bookmark {
                let now = output.line();
                let end = cut.text.len().checked_sub(1);
                if end.is_none_or(|end| now.text.as_bytes().get(end) != Some(&b'\n')) {
                    bookmark = None;
                } else if now.tags.len() > cut.tags.len() || now.text.len() > cut.text.len() {
                    break;
                }
            }
            if output.ends_in_newline() && !self.state.can_continue() {
                bookmark = None;
            } else if output.ends_in_newline() && bookmark.is_none() {
                self.work += 20 + self.state.flow.thread.callers.len() as u64;
                bookmark = Some(Bookmark {
                    line: output.line(),
                    state: self.state.clone(),
                    cursor: self.feed.cursor.clone(),
                    progress: self.progress,
                    warnings: self.warnings.len(),
                });
            }
        }
        let Some(bookmark) = bookmark else {
            self.check_stop()?;
            return Ok(self.state.flow.output.line());
        };
        (self.state, self.progress) = (bookmark.state, bookmark.progress);
        self.feed.rewind(bookmark.cursor);
        self.warnings.truncate(bookmark.warnings);
        Ok(bookmark.line)
    }

    /// The output, to write to.
    pub(super) fn output(&mut self) -> &mut Output {
        self.has_written = true;
        &mut self.state.flow.output
    }

    pub(super) fn note(&mut self, change: impl FnOnce(&mut LineProgress)) {
        if !self.state.flow.output.in_string() {
            change(&mut self.progress);
        }
    }

    pub(super) fn end_line(&mut self) -> Result<(), Halt> {
        if !self.state.flow.output.in_string() {
            let end = self.progress.end();
            let next = self.feed.cursor.pending.front_mut();
            if let Some((_, delay)) = next.filter(|_| end.is_counted || end.is_break) {
                delay.pass(end);
                return self.make_settings();
            }
        }
        Ok(())
    }

    pub(super) fn make_settings(&mut self) -> Result<(), Halt> {
        while let Some(Input::Set(values, _)) = self.feed.due_setting() {
            for (name, literal) in &values {
                self.set_variable(name, literal).map_err(Halt::Mistake)?;
            }
        }
        Ok(())
    }

    fn set_variable(&mut self, name: &str, literal: &Literal) -> Result<()> {
        let globals = &self.code.globals;
        let Some(global) = globals.get_index_of(name) else {
            let hint = closest_name(name, globals.iter().map(|it| &**it));
            ensure!(
                self.feed.is_lenient,
                "the story has no variable `{name}` to set{}",
                did_you_mean(hint)
            );
            return Ok(());
        };
        ensure!(
            *literal != Literal::Nothing,
            "`{name}` can't be set to null"
        );
        self.state.set_global(global, self.code.value_of(literal)?);
        Ok(())
    }

    pub(super) fn warn(&mut self, message: String, is_missing_temp: bool) {
        let at = Some(self.at);
        if self.warnings.iter().all(|known| known.at != at) {
            self.warnings.push(Warning {
                message,
                at,
                is_missing_temp,
            });
        }
    }
}
