//! Lowers what the game may do into instructions, so that searches and proofs see one program.
//!
//! The game's choices are calls to externals of its own. No instruction of the story changes its
//! address: where the game can break in, a jump to the game's code takes the instruction's place.

mod calls;
mod sites;

use std::collections::BTreeMap;

use crate::machine::{
    Action, Binary, Construct, Decision, Domain, Entry, External, FrameKind, Jump, Moment, Op,
    Origin, Pc, Program, Slot, SlotKind, Trigger, Value,
};

/// Whether the game ever acts in the middle of the story, which changes the story's own code.
pub fn breaks_in(program: &Program) -> bool {
    !program.game.calls.is_empty() || program.game.jumps.iter().any(|jump| jump.trigger.is_some())
}

/// Gives the new address of each instruction that had to move.
pub fn lower(program: &mut Program) -> BTreeMap<Pc, Pc> {
    let story_end = program.driver;
    program.ops.truncate(story_end as usize);
    program.origins.truncate(story_end as usize);
    let mut driver = Driver::new(program);
    driver.write_routines();
    driver.write_entries();
    let moved = sites::attach(&mut driver, story_end);
    let end = driver.here();
    for &pc in &driver.stops {
        driver.program.ops[pc as usize] = Op::Interrupt(end);
    }
    program.driver = end;
    program.ops.push(Op::Enter);
    program.origins.push(Origin::default());
    moved
}

struct Driver<'a> {
    program: &'a mut Program,
    /// Where the instructions that follow come from.
    origin: Origin,
    groups: Vec<Group>,
    /// For each jump that happens once, whether it has.
    spent: Vec<Option<Slot>>,
    /// The routine that makes a fresh story.
    reset: Option<Pc>,
    /// The routine in which the game may call the story's functions.
    calls: Option<Pc>,
    /// The instructions that lead to the game's turn, whose address isn't known yet.
    stops: Vec<Pc>,
}

/// The jumps that share a trigger.
struct Group {
    trigger: Trigger,
    /// Holds from a line with the tag until the game has had its chance.
    armed: Option<Slot>,
    /// For each moment, the routine in which the game may make one of them.
    routines: BTreeMap<Moment, Pc>,
}

impl<'a> Driver<'a> {
    fn new(program: &'a mut Program) -> Self {
        let jumps = program.game.jumps.clone();
        let mut flag =
            |name: &str| program.add_slot(name, SlotKind::Game, Value::Bool(false), None);
        let spent = jumps
            .iter()
            .map(|jump| jump.is_once.then(|| flag("once")))
            .collect();
        let mut groups: Vec<Group> = Vec::new();
        for trigger in jumps.into_iter().filter_map(|jump| jump.trigger) {
            if groups.iter().all(|group| group.trigger != trigger) {
                let armed = trigger.tag.as_deref().map(&mut flag);
                groups.push(Group {
                    trigger,
                    armed,
                    routines: BTreeMap::new(),
                });
            }
        }
        Self {
            program,
            origin: Origin::default(),
            groups,
            spent,
            reset: None,
            calls: None,
            stops: Vec::new(),
        }
    }

    fn here(&self) -> Pc {
        self.program.ops.len() as Pc
    }

    fn emit(&mut self, ops: impl IntoIterator<Item = Op>) {
        self.program.ops.extend(ops);
        let origin = Origin {
            construct: Construct::Game,
            ..self.origin
        };
        self.program.origins.resize(self.program.ops.len(), origin);
    }

    /// Pops a condition, and runs what `write` writes only if that comes out so.
    fn when(&mut self, holds: bool, write: impl FnOnce(&mut Self)) {
        if holds {
            self.emit([Op::JumpIf(self.here() + 2)]);
        }
        let past = self.here() as usize;
        self.emit([Op::Pop]);
        write(self);
        let skip = if holds { Op::Jump } else { Op::JumpIf };
        self.program.ops[past] = skip(self.here());
    }

    /// Pushes what the game decides. Where nothing depends on it, that is the first of the values.
    fn ask(&mut self, decision: Decision, values: Domain) {
        let id = self.program.externals.len() as u32;
        self.program.externals.push(External {
            name: String::new(),
            arguments: 0,
            fallback: None,
            stub: Value::Int(0),
            returns: None,
        });
        self.program.game.results.insert(id, values);
        self.program.game.decisions.insert(id, decision);
        self.emit([Op::External(id)]);
    }

    fn ask_whether(&mut self, action: Action, moment: Moment) {
        let either = Domain::OneOf([false, true].map(Value::Bool).into());
        self.ask(Decision::Act(action, moment), either);
    }

    fn set(&mut self, slot: Slot, value: Value) {
        self.emit([Op::Push(value), Op::Store(slot)]);
    }

    fn call(&mut self, routine: Option<Pc>) {
        self.emit(routine.map(|pc| Op::Call(FrameKind::Function, pc)));
    }

    fn regain(&mut self) {
        self.emit([Op::Regain(self.here() + 1)]);
    }

    fn hand_over(&mut self) {
        self.stops.push(self.here());
        self.emit([Op::End]);
    }

    fn write_routines(&mut self) {
        if self.program.game.jumps.iter().any(|jump| jump.is_fresh) {
            self.reset = Some(self.here());
            for slot in self.program.forgotten_slots().collect::<Vec<_>>() {
                self.set(slot, self.program.slots[slot as usize].initial);
            }
            self.regain();
            self.emit([Op::Return]);
        }
        if !self.program.game.calls.is_empty() {
            let start = self.here();
            for index in 0..self.program.game.calls.len() {
                self.ask_whether(Action::Call(index), Moment::Line);
                self.when(true, |driver| {
                    driver.regain();
                    driver.write_call(index);
                    driver.emit([Op::Regain(start)]);
                });
            }
            self.emit([Op::Return]);
            self.calls = Some(start);
            self.program.game.harmless_calls =
                self.calls.filter(|_| calls::change_nothing(self.program));
        }
    }

    /// What the function writes goes to the game, and not to the player.
    fn write_call(&mut self, index: usize) {
        let call = self.program.game.calls[index].clone();
        self.emit([Op::BeginString]);
        self.push_arguments(&call);
        self.call(Some(self.program.callee(call.section)));
        self.emit([Op::Pop, Op::EndString, Op::Pop]);
    }

    fn push_arguments(&mut self, jump: &Jump) {
        for values in &jump.arguments {
            self.ask(Decision::Argument, values.clone());
        }
    }

    fn write_entries(&mut self) {
        let mut triggered = Vec::new();
        for (index, jump) in self.program.game.jumps.clone().into_iter().enumerate() {
            let pc = self.write_jump(index, &jump);
            match jump.trigger {
                Some(trigger) => triggered.push((trigger, index, pc)),
                None => self.program.game.entries.push(Entry {
                    pc,
                    action: Action::Jump(index),
                    spent: self.spent[index],
                }),
            }
        }
        self.origin = Origin::default();
        for index in 0..self.program.game.calls.len() {
            let pc = self.here();
            self.write_call(index);
            self.hand_over();
            self.program.game.entries.push(Entry {
                pc,
                action: Action::Call(index),
                spent: None,
            });
        }
        if let Some(top) = self.program.start.filter(|_| self.calls.is_some()) {
            self.program.start = Some(self.here());
            self.call(self.calls);
            self.emit([Op::Jump(top)]);
        }
        for group in 0..self.groups.len() {
            let trigger = self.groups[group].trigger.clone();
            for moment in [Moment::Line, Moment::Choices, Moment::Stop] {
                let start = self.here();
                self.groups[group].routines.insert(moment, start);
                for &(_, index, pc) in triggered.iter().filter(|jump| jump.0 == trigger) {
                    self.emit([self.spent[index].map_or(Op::Push(Value::Bool(false)), Op::Load)]);
                    self.when(false, |driver| {
                        driver.ask_whether(Action::Jump(index), moment);
                        driver.when(true, |driver| driver.emit([Op::Interrupt(pc)]));
                    });
                }
                self.emit([Op::Return]);
            }
        }
    }

    /// Gives where the jump begins, which is the section itself if nothing comes before that.
    fn write_jump(&mut self, index: usize, jump: &Jump) -> Pc {
        let (start, entry) = (
            self.here(),
            self.program.sections[jump.section as usize].entry,
        );
        self.origin = Origin {
            section: Some(jump.section),
            ..Origin::default()
        };
        if let Some(spent) = self.spent[index] {
            // No search takes a spent entry, but a proof learns that only from this.
            self.emit([Op::Load(spent)]);
            self.when(true, Self::hand_over);
            self.set(spent, Value::Bool(true));
        }
        for armed in self
            .groups
            .iter()
            .filter_map(|group| group.armed)
            .collect::<Vec<_>>()
        {
            self.set(armed, Value::Bool(false));
        }
        self.call(self.reset.filter(|_| jump.is_fresh));
        self.push_arguments(jump);
        if !jump.settings.is_empty() {
            let last = jump.settings.len() as i32 - 1;
            self.ask(
                Decision::Setting(index),
                Domain::OneOf((0..=last).map(Value::Int).collect()),
            );
            self.write_settings(&jump.settings);
        }
        self.call(self.calls);
        if self.here() == start {
            return entry;
        }
        self.emit([Op::Jump(entry)]);
        start
    }

    /// Pops the number of one of the settings and makes it.
    fn write_settings(&mut self, settings: &[Vec<(Slot, Value)>]) {
        let mut exits = Vec::new();
        for (number, setting) in (0..).zip(settings) {
            let mut make = |driver: &mut Self| {
                driver.emit([Op::Pop]);
                setting
                    .iter()
                    .for_each(|&(slot, value)| driver.set(slot, value));
                exits.push(driver.here() as usize);
                driver.emit([Op::Pop]);
            };
            if number as usize + 1 == settings.len() {
                make(self);
            } else {
                self.emit([
                    Op::Duplicate,
                    Op::Push(Value::Int(number)),
                    Op::Binary(Binary::Equal),
                ]);
                self.when(true, make);
            }
        }
        for exit in exits {
            self.program.ops[exit] = Op::Jump(self.here());
        }
    }
}
