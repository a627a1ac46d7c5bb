//! Writes the instructions that rebuild a loaded save's choices, each with its calls and temps.

use anyhow::{Context, Result};

use super::index::{Position, ROOT};
use super::names::share_temp;
use super::state::{Instance, Journey, Lowering};
use crate::language::ink::json::start::{Held, SavedChoice, Start};
use crate::machine::play::Literal;
use crate::machine::{Ask, FrameKind, Identity, List, Offer, Op, Resumption, Slot, TempId, Value};

impl<'s> Lowering<'s> {
    /// The places that a save leads to need labels, so this comes before the story is written.
    pub(super) fn expect(&mut self, start: &Start) {
        for choice in &start.choices {
            let backs = choice.frames.iter().filter_map(|frame| frame.back);
            let places = backs.chain(choice.to.clone()).map(position);
            self.names.destinations.extend(places);
        }
    }

    pub(super) fn emit_resumption(&mut self, start: &'s Start) -> Result<()> {
        (self.out.place, self.out.section, self.instance) = (None, None, Instance::default());
        let pc = self.out.program.ops.len() as u32;
        let mut values = self.saved_counts(start);
        for (name, held) in &start.globals {
            let slot = self.names.globals[&**name];
            let identity = Identity {
                home: slot,
                generation: 1,
            };
            let value = self.emit_held(held)?;
            values.push((slot, self.out.program.heap.identified(value, identity)));
            self.out.emit(Op::Pop);
        }
        if let Some(message) = &start.failure {
            self.out.emit_failure(message);
        }
        for choice in &start.choices {
            let next = self.out.label();
            self.out.emit(Op::Thread(next));
            self.emit_saved_choice(choice)?;
            self.out.bind(next);
        }
        (self.out.place, self.out.section) = (None, None);
        self.out.emit(Op::Done);
        self.out.program.resumption = Some(Resumption { pc, values });
        Ok(())
    }

    fn saved_counts(&self, start: &Start) -> Vec<(Slot, Value)> {
        let visits = self
            .names
            .visits
            .iter()
            .map(|(&id, &slot)| (slot, start.counts[id].0));
        let ages = self
            .names
            .ages
            .iter()
            .map(|(&id, &slot)| (slot, start.counts[id].1));
        // A save doesn't say which branches a shuffle has used, so any may come.
        let steps = self
            .steppers
            .iter()
            .map(|&(id, slot, branches)| match branches {
                Some(branches) => (
                    Ask::shuffle_slots(slot, branches).end - 1,
                    start.counts[id].0.rem_euclid(branches as i32),
                ),
                None => (slot, start.counts[id].0),
            });
        let turns = self.names.turns.map(|slot| (slot, start.turns));
        let counts = visits.chain(ages).chain(steps).chain(turns);
        counts
            .map(|(slot, count)| (slot, Value::Int(count)))
            .collect()
    }

    /// Pushes a value that refers to no temp.
    fn emit_held(&mut self, held: &Held) -> Result<Value> {
        let heap = &mut self.out.program.heap;
        let value = match held {
            Held::Plain(Literal::Divert(path)) => {
                self.emit_target(ROOT, path);
                return match self.out.program.ops.last() {
                    Some(&Op::Push(target)) => Ok(target),
                    _ => anyhow::bail!("it holds a divert to `{path}`, which this story lacks"),
                };
            }
            Held::Plain(literal) => literal.to_value(&Default::default(), heap)?,
            Held::EmptyList(origins) => {
                let mut list = List::default();
                for origin in origins.iter().filter_map(|it| heap.catalog.find_origin(it)) {
                    list.remembered.retain(|known| *known != origin);
                    list.remembered.push(origin);
                }
                heap.add_list(list)
            }
            Held::Reference(name, _) => Value::Global(
                *(self.names.globals.get(&**name))
                    .with_context(|| format!("it refers to `{name}`, which this story lacks"))?,
            ),
        };
        self.out.emit(Op::Push(value));
        Ok(value)
    }

    fn emit_saved_choice(&mut self, choice: &'s SavedChoice) -> Result<()> {
        let body = choice.to.as_ref().ok().map(|to| to.0);
        self.out.place = body.and_then(|id| self.index.container(id).place);
        self.out.section = body.and_then(|id| self.section_of(id));
        // Each `ref` is made in the frame of its temp, and handed down from call to call.
        let mut carriers: Vec<((usize, &str), TempId)> = Vec::new();
        for (depth, frame) in (1..).zip(&choice.frames) {
            self.out
                .emit_all(carriers.iter().rev().map(|it| Op::DeclareTemp(it.1)));
            let mut temps: Vec<_> = frame.temps.iter().collect();
            temps.sort_by_key(|temp| matches!(temp.1, Held::Reference(..)));
            for (name, held) in temps {
                match held {
                    Held::Reference(other, owner @ 1..) => {
                        let carrier = carriers.iter().find(|it| it.0 == (*owner, other));
                        let temp = carrier.map_or_else(|| self.temp(other, ROOT), |it| it.1);
                        self.emit_reference(temp)?;
                    }
                    _ => _ = self.emit_held(held)?,
                }
                let temp = self.temp(name, ROOT);
                self.out.emit(Op::DeclareTemp(temp));
            }
            if depth == choice.frames.len() {
                break;
            }
            for temp in carriers.iter().map(|it| it.1) {
                self.emit_reference(temp)?;
            }
            for (_, held) in choice.frames[depth..].iter().flat_map(|it| &it.temps) {
                if let Held::Reference(name, owner) = held
                    && *owner == depth
                {
                    let temp = self.temp(name, ROOT);
                    self.emit_reference(temp)?;
                    let names = &mut self.out.program.temp_names;
                    carriers.push(((depth, name), names.len() as TempId));
                    names.push(name.clone());
                }
            }
            let inner = self.out.label();
            let back = frame.back.map(|back| self.label(position(back)));
            self.out.emit(Op::Call(FrameKind::Tunnel, inner));
            self.out.emit(back.map_or(Op::RunOut, Op::Jump));
            self.out.bind(inner);
        }
        self.out.emit(Op::BeginLabel);
        self.out.emit_text(&choice.text);
        self.out
            .emit_all([Op::EndLabel, Op::Push(Value::Bool(true))]);
        let failure = self.out.label();
        let offer = Offer {
            pc: match choice.to {
                Ok(to) => self.detour(Journey::From(choice.from, position(to)), true),
                Err(_) => failure,
            },
            is_fallback: false,
            lines: Vec::from_iter(self.out.place.is_some().then(|| self.out.line())),
            once: None,
        };
        self.out.emit_offer(offer);
        self.out.emit(Op::Done);
        if let Err(message) = &choice.to {
            self.out.bind(failure);
            self.out.emit_failure(message);
        }
        Ok(())
    }

    fn emit_reference(&mut self, temp: TempId) -> Result<()> {
        let shared = share_temp(temp, &mut self.out)?;
        self.out.emit(Op::ReferTemp(shared));
        Ok(())
    }
}

fn position((container, at): (usize, usize)) -> Position {
    Position { container, at }
}
