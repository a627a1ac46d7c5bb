//! Variables, counts, draws and calls to the game.

use std::rc::Rc;

use super::chance::{Chance, dotnet_numbers, official_branch};
use super::code::{Link, Pointer};
use super::feed::Question;
use super::list::List;
use super::operators::{MISSING, operate, truth};
use super::player::{Halt, Player};
use super::state::Frame;
use super::value::{Name, Value};
use crate::language::ink::json::tree::{Command, Item, Native};
use crate::language::ink::lower::index::{Id, ROOT};
use crate::machine::play::Input;

/// More `ref` parameters in a row than this go round in a circle.
const MAX_REFERENCES: usize = 1_000;

const MAX_SHUFFLE_BRANCHES: i32 = 100_000;

impl Player<'_> {
    pub(super) fn pop(&mut self) -> Result<Value, Halt> {
        Ok(self.state.stack.pop().ok_or(MISSING)?)
    }

    fn pop_number(&mut self, user: &str) -> Result<i32, Halt> {
        match self.pop()? {
            Value::Int(number) => Ok(number),
            other => Err(format!("{user} needs a whole number, not {}", other.literal()).into()),
        }
    }

    fn pop_list(&mut self, user: &str) -> Result<Rc<List>, Halt> {
        match self.pop()? {
            Value::List(list) => Ok(list),
            other => Err(format!("{user} needs a list, not {}", other.kind().describe()).into()),
        }
    }

    pub(super) fn pop_condition(&mut self) -> Result<bool, Halt> {
        Ok(truth(&self.pop()?)?)
    }

    pub(super) fn operate(&mut self, native: Native) -> Result<(), Halt> {
        let before = self.heap.work;
        operate(
            native,
            &mut self.state.stack,
            &self.code.lists,
            &mut self.heap,
        )?;
        self.work += self.heap.work - before;
        if let Some(Value::List(list)) = self.state.stack.last() {
            self.work += 4 + 2 * list.entries.len() as u64;
        }
        Ok(())
    }

    /// The value that the running item stands for.
    pub(super) fn constant(&mut self, value: &Value) -> Value {
        let thread = &self.state.flow.thread;
        match value {
            Value::Reference(name, -1) => {
                let depth = thread
                    .frame
                    .temp(name)
                    .map_or(0, |_| thread.callers.len() + 1);
                Value::Reference(name.clone(), depth as i32)
            }
            Value::List(list) if list.entries.is_empty() => {
                let literals = &mut self.state.literals;
                let at = literals.binary_search_by_key(&self.at, |it| it.0);
                let at = at.unwrap_or_else(|at| {
                    literals.insert(at, (self.at, list.clone()));
                    at
                });
                Value::List(literals[at].1.clone())
            }
            _ => value.clone(),
        }
    }

    /// The frame that a reference means. Below 1, that is the running one.
    fn frame(&mut self, depth: i32) -> Result<&mut Frame, Halt> {
        let thread = &mut self.state.flow.thread;
        let frame = match depth {
            ..1 => Some(&mut thread.frame),
            _ => thread.frames_mut().nth(depth as usize - 1),
        };
        Ok(frame.ok_or("a `ref` parameter has outlived the temp that it refers to")?)
    }

    fn held(&mut self, name: &str, depth: i32) -> Result<Option<Value>, Halt> {
        let code = self.code;
        Ok(match (depth, code.globals.get_index_of(name)) {
            (..1, Some(global)) => Some(self.state.globals[global].clone()),
            (..1, None) if code.list_item(name).is_some() => code.list_item(name).cloned(),
            (0, None) => return Err(lost_variable(name)),
            _ => self.frame(depth)?.temp(name).cloned(),
        })
    }

    /// The variable that a temp stands for, and its value.
    fn resolve(&mut self, name: &Name) -> Result<(Name, i32, Option<Value>), Halt> {
        let own = self.state.flow.thread.frame.temp(name).cloned();
        let mut found = (name.clone(), -1, own);
        for _ in 0..MAX_REFERENCES {
            let Some(Value::Reference(name, depth)) = found.2 else {
                return Ok(found);
            };
            let value = self.held(&name, depth)?;
            found = (name, depth, value);
        }
        Err(format!("`{name}` refers to itself").into())
    }

    pub(super) fn variable(&mut self, link: &Link) -> Result<Option<Value>, Halt> {
        let (name, depth, value) = match link {
            &Link::Global(global) => {
                self.has_read_game |= self.game_variables.contains(&global);
                return Ok(Some(self.state.globals[global].clone()));
            }
            Link::Value(item) => return Ok(Some(item.clone())),
            Link::Temp(name) => self.resolve(name)?,
            _ => return Ok(None),
        };
        let global = self.code.globals.get_index_of(&name).filter(|_| depth == 0);
        self.has_read_game |= global.is_some_and(|it| self.game_variables.contains(&it));
        Ok(value)
    }

    pub(super) fn read(&mut self, name: &str, link: &Link) -> Result<(), Halt> {
        let value = self.variable(link)?.unwrap_or_else(|| {
            let message = format!(
                "`{name}` is read, but its `~ temp` line hasn't run on this path, so it counts as 0"
            );
            self.warn(message, true);
            Value::Int(0)
        });
        self.state.stack.push(value);
        Ok(())
    }

    pub(super) fn store(&mut self, link: &Link, is_declaration: bool) -> Result<(), Halt> {
        let mut value = self.pop()?;
        let (name, depth, old) = match link {
            &Link::Global(global) => {
                self.state.set_global(global, value);
                return Ok(());
            }
            Link::Temp(name) if is_declaration => {
                // A reference to a reference leads straight to the variable.
                if let Value::Reference(other, depth) = &value
                    && let Some(further @ Value::Reference(..)) = self.held(other, *depth)?
                {
                    value = further;
                }
                (name.clone(), -1, self.frame(-1)?.temp(name).cloned())
            }
            Link::Temp(name) => self.resolve(name)?,
            _ => return Ok(()),
        };
        if depth == 0 {
            let global = self.code.globals.get_index_of(&name);
            self.state
                .set_global(global.ok_or_else(|| lost_variable(&name))?, value);
        } else if old.is_some() || is_declaration {
            let value = self.state.assigned(old.as_ref(), value);
            self.frame(depth)?.set_temp(&name, value);
        } else {
            let message =
                format!("`{name}` is changed, but its `~ temp` line hasn't run on this path");
            return Err(message.into());
        }
        Ok(())
    }

    pub(super) fn visits(&self, id: Id) -> Result<i32, Halt> {
        match self.code.index.container(id).counts_visits {
            true => Ok(self.state.count(id).visits),
            false => Err(self.uncounted(id)),
        }
    }

    fn uncounted(&self, id: Id) -> Halt {
        let path = &self.code.paths[id];
        format!("the compiled story doesn't count visits to `{path}`").into()
    }

    fn count_of_target(&mut self, wants_turns: bool) -> Result<i32, Halt> {
        let path = match self.pop()? {
            Value::Target(path) => path,
            other => return Err(format!("{} is no divert target", other.literal()).into()),
        };
        let found = self.code.find(&path);
        match found.container.filter(|_| found.is_exact) {
            Some(id) if !wants_turns => self.visits(id),
            Some(id) if self.code.index.container(id).counts_turns => {
                Ok(self.state.turns_since(id))
            }
            Some(id) => Err(self.uncounted(id)),
            None => {
                self.warn(
                    format!("the story has no `{path}` to count visits to"),
                    false,
                );
                Ok(-i32::from(wants_turns))
            }
        }
    }

    /// Runs a command that works on the stack.
    pub(super) fn work_out(&mut self, command: Command) -> Result<(), Halt> {
        let result = match command {
            Command::Duplicate => self.state.stack.last().ok_or(MISSING)?.clone(),
            Command::ChoiceCount => Value::Int(self.state.flow.choices.len() as i32),
            Command::Turns => Value::Int(self.state.turn.wrapping_add(1)),
            Command::TurnsSince => Value::Int(self.count_of_target(true)?),
            Command::ReadCount => Value::Int(self.count_of_target(false)?),
            Command::VisitIndex => Value::Int(self.visits(self.at.container)?.wrapping_sub(1)),
            Command::Random => Value::Int(self.draw_number()?),
            Command::ShuffleIndex => Value::Int(self.draw_branch()? as i32),
            Command::ListRandom => Value::list(self.draw_item()?),
            Command::SeedRandom => {
                self.state.seed = self.pop_number("SEED_RANDOM")?;
                self.state.previous_random = 0;
                self.state.dealt.clear();
                Value::Void
            }
            Command::ListFromInt => {
                let number = self.pop_number("a list's name")?;
                let origin = self.pop()?.print();
                Value::list(List::of(
                    self.code.lists.numbered(&origin, number)?.cloned(),
                ))
            }
            Command::ListRange => {
                let (high, low) = (self.pop()?, self.pop()?);
                Value::list(self.pop_list("LIST_RANGE")?.range(&low, &high))
            }
            _ => return self.pop().map(drop),
        };
        self.state.stack.push(result);
        Ok(())
    }

    /// The C# runtime's next number below `size`, if draws are to follow it.
    fn official_index(&mut self, size: u32) -> Option<u32> {
        matches!(self.feed.chance, Chance::Official).then_some(())?;
        let state = &mut self.state;
        let seed = state.seed.wrapping_add(state.previous_random);
        state.previous_random = dotnet_numbers(seed).next()?;
        Some(state.previous_random as u32 % size)
    }

    fn ask(&mut self, question: Question, official: Option<Input>) -> Result<Input, Halt> {
        self.work += 10;
        let answer = self.feed.ask(question, official).map_err(|what| {
            let turn = self.turns.len();
            Halt::Mistake(anyhow::anyhow!(
                "an input in turn {turn} doesn't fit: {what}"
            ))
        })?;
        self.make_settings()?;
        Ok(answer)
    }

    fn draw_number(&mut self) -> Result<i32, Halt> {
        let (high, low) = (self.pop_number("RANDOM")?, self.pop_number("RANDOM")?);
        if !(0..i64::from(i32::MAX)).contains(&(i64::from(high) - i64::from(low))) {
            return Err(format!("can't draw a number from {low} to {high}").into());
        }
        let question = Question::Number(low, high);
        let official = self.official_index(question.size());
        let official = official.map(|index| question.answer(index));
        Ok(match self.ask(question, official)? {
            Input::Random(number) => number as i32,
            _ => low,
        })
    }

    fn draw_item(&mut self) -> Result<List, Halt> {
        let list = self.pop_list("LIST_RANDOM")?;
        if list.entries.is_empty() {
            return Ok(List::default());
        }
        let official = self.official_index(list.entries.len() as u32);
        let official = official.map(|at| Input::ListItem(list.entries[at as usize].full_name()));
        let names = list.in_order().iter().map(|it| it.full_name()).collect();
        let Input::ListItem(name) = self.ask(Question::Item(names), official)? else {
            return Ok(List::default());
        };
        let drawn = (list.entries.iter()).find(|it| *it.name == *name || it.full_name() == name);
        if let Some(entry) = drawn {
            self.code.lists.of(&entry.origin)?;
        }
        Ok(List::of(drawn.cloned()))
    }

    fn draw_branch(&mut self) -> Result<u32, Halt> {
        let (branches, visit) = (self.pop_number("a shuffle")?, self.pop_number("a shuffle")?);
        if !(1..=MAX_SHUFFLE_BRANCHES).contains(&branches) {
            return Err(format!("a shuffle can't have {branches} branches").into());
        }
        let (id, dealt) = (self.at.container, &mut self.state.dealt);
        let is_left = |dealt: &[(Id, u32)], branch| dealt.binary_search(&(id, branch)).is_err();
        if visit % branches == 0 || !(0..branches as u32).any(|it| is_left(dealt, it)) {
            dealt.retain(|it| it.0 != id);
        }
        let left = (0..branches as u32).filter(|&it| is_left(dealt, it));
        let question = Question::Branch(left.collect());
        let official = matches!(self.feed.chance, Chance::Official).then(|| {
            let path = &self.code.paths[id];
            Input::Shuffle(official_branch(path, visit, branches, self.state.seed))
        });
        let Input::Shuffle(branch) = self.ask(question, official)? else {
            return Ok(0);
        };
        let dealt = &mut self.state.dealt;
        match dealt.binary_search(&(id, branch)) {
            _ if visit % branches == branches - 1 => dealt.retain(|it| it.0 != id),
            Err(at) => dealt.insert(at, (id, branch)),
            Ok(_) => {}
        }
        Ok(branch)
    }

    /// Calls the game, unless the story's own function of that name is to run.
    pub(super) fn runs_fallback(&mut self, name: &str, arguments: u32) -> Result<bool, Halt> {
        let height = self.state.stack.len().checked_sub(arguments as usize);
        let height = height.ok_or(MISSING)?;
        let next = Pointer::new(self.at.container, self.at.at as usize + 1);
        let question = Question::External {
            name: name.to_owned(),
            is_used: self.code.item(next) != Some(&Item::Command(Command::Pop)),
        };
        let result = match self.ask(question, None)? {
            Input::External(Some(literal)) => {
                self.code.value_of(&literal).map_err(Halt::Mistake)?
            }
            _ => Value::Void,
        };
        if result == Value::Void && self.code.index.child_named(ROOT, name).is_some() {
            return Ok(true);
        }
        self.state.stack.truncate(height);
        self.state.stack.push(match result {
            Value::Void => Value::Int(0),
            given => given,
        });
        Ok(false)
    }
}

fn lost_variable(name: &str) -> Halt {
    format!("a `ref` parameter refers to `{name}`, which the story lacks").into()
}
