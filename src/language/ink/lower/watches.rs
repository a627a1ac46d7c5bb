//! Writes the code of watching expressions. It comes before the story's, so that the story counts
//! the visits that they ask about.

use rustc_hash::FxHashMap;

use super::emit::Lowering;
use super::index::{Id, Position, ROOT};
use super::logic::operator;
use crate::language::ink::compile::{SourceNames, builtins};
use crate::language::ink::json::tree::{Command, DivertKind, Item, Node, Role};
use crate::language::ink::json::with_stack;
use crate::language::ink::syntax::ast::{Call, Expr};
use crate::language::ink::syntax::parse_expression;
use crate::language::ink::watch::{Anchor, Watch};
use crate::machine::{Binary, FrameKind, Op, Pc, Slot, SlotKind, Value};
use crate::source::{Place, SectionKind, closest_name, did_you_mean};

/// A place in the story that some watch needs to find in the program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Spot {
    Top(Id),
    Comment(Place),
}

pub struct Written {
    pub routine: Pc,
    pub lends_temp: bool,
    pub spot: Option<Spot>,
    /// The visit count that rises at its anchor.
    pub counter: Option<Slot>,
}

pub struct Watcher<'w, 's> {
    lowering: &'w mut Lowering<'s>,
    source: &'w SourceNames,
    /// Knots, stitches and labels by their full names.
    targets: FxHashMap<String, Id>,
    /// The container that the expression stands in.
    scope: Id,
    sees_temps: bool,
    lends_temp: bool,
}

impl<'w, 's> Watcher<'w, 's> {
    pub fn new(lowering: &'w mut Lowering<'s>, source: &'w SourceNames) -> Self {
        let index = lowering.index;
        let (mut targets, mut shortcuts) = (FxHashMap::default(), Vec::new());
        for (id, entry) in index.entries.iter().enumerate() {
            let label = match (entry.container.name.as_deref(), entry.container.place) {
                _ if entry.section == Some(id) => {
                    targets.insert(index.path(id), id);
                    continue;
                }
                (Some(name), Some(place)) if name.starts_with("c-") => {
                    source.choice_labels.get(&place).map(|label| &**label)
                }
                (name, _) => name.filter(|name| {
                    !name.contains(['-', '$', ' ']) && entry.container.counts_visits
                }),
            };
            let Some(label) = label else { continue };
            let within = |outer: Option<Id>| {
                outer.map_or(label.to_owned(), |outer| {
                    format!("{}.{label}", index.path(outer))
                })
            };
            targets.entry(within(entry.section)).or_insert(id);
            shortcuts.push((within(entry.knot), id));
        }
        for (name, id) in shortcuts {
            targets.entry(name).or_insert(id);
        }
        Self {
            lowering,
            source,
            targets,
            scope: ROOT,
            sees_temps: false,
            lends_temp: false,
        }
    }

    pub fn write(&mut self, watch: &Watch) -> Result<Written, String> {
        (self.scope, self.sees_temps, self.lends_temp) = (ROOT, false, false);
        let (mut spot, mut counter) = (None, None);
        match watch.anchor {
            Anchor::Anywhere => {}
            Anchor::Target(name) => {
                let id = self.target(name)?;
                counter = Some(self.visits(id, name)?);
                // A divert from a knot to its own top counts no visit.
                spot = self
                    .lowering
                    .sections
                    .contains_key(&id)
                    .then_some(Spot::Top(id));
                self.scope = id;
            }
            Anchor::Comment(place) => {
                let is_spot = |node: &Node| node.role == Role::Spot && node.place == Some(place);
                let mut entries = self.lowering.index.entries.iter();
                let holder = entries.position(|entry| entry.container.content.iter().any(is_spot));
                self.scope = holder.ok_or("the story never runs this part of the file; to have it hold everywhere, write `assert always: …`")?;
                (spot, self.sees_temps) = (Some(Spot::Comment(place)), true);
            }
        }
        self.lowering
            .spots
            .extend(spot.map(|spot| (spot, Vec::new())));
        let routine = self.lowering.out.program.ops.len() as Pc;
        let written = self.value(&parse_expression(watch.expression)?);
        self.emit(Op::Return);
        written.map(|()| Written {
            routine,
            lends_temp: self.lends_temp,
            spot,
            counter,
        })
    }

    fn emit(&mut self, op: Op) {
        self.lowering.out.emit(op);
    }

    fn value(&mut self, value: &Expr) -> Result<(), String> {
        match value {
            Expr::Int(number) => self.emit(Op::Push(Value::Int(*number))),
            Expr::Float(number) => self.emit(Op::Push(Value::float(*number))),
            Expr::Bool(flag) => self.emit(Op::Push(Value::Bool(*flag))),
            Expr::String(parts) => {
                let text = value.plain_text().or(parts.is_empty().then_some(""));
                self.text(
                    text.ok_or(
                        "text with `{…}` in it can't be used here; join the parts with `+`",
                    )?,
                );
            }
            // ink reads a name alone in brackets as a list.
            Expr::List(names) => {
                let items: Vec<_> = names.iter().map(|name| (name.clone(), 0)).collect();
                let catalog = &self.lowering.out.program.heap.catalog;
                if let Some(unknown) = names.iter().find(|name| catalog.find(name).is_none()) {
                    return Err(self.unknown("list item", unknown));
                }
                self.lowering
                    .emit_list(&items, &[])
                    .map_err(|error| error.to_string())?;
            }
            Expr::Name(name) => self.name(name)?,
            Expr::DivertTarget(call) => {
                let id = self.target(&call.path)?;
                self.visits(id, &call.path)?;
                self.age(id);
                self.lowering
                    .emit_target(ROOT, &self.lowering.index.path(id));
            }
            Expr::Call(call) => with_stack(|| self.call(call))?,
            Expr::Step(step) => return Err(format!("it would change `{}`", step.name)),
            Expr::Unary(native, operand) => {
                self.value(operand)?;
                self.emit(operator(*native));
            }
            Expr::Chain(first, rest) => {
                with_stack(|| self.value(first))?;
                for (native, operand) in rest {
                    self.value(operand)?;
                    self.emit(operator(*native));
                }
            }
        }
        Ok(())
    }

    fn text(&mut self, text: &str) {
        let value = self.lowering.out.program.heap.add_text(text);
        self.emit(Op::Push(value));
    }

    fn name(&mut self, name: &str) -> Result<(), String> {
        let catalog = &self.lowering.out.program.heap.catalog;
        let mut holders = catalog
            .full_names()
            .into_iter()
            .filter(|full| full.split_once('.').is_some_and(|parts| parts.1 == name));
        if let Some(constant) = self.source.constants.get(name) {
            self.value(constant)?;
        } else if let Some(&slot) = self.lowering.names.globals.get(name) {
            self.emit(Op::Load(slot));
        } else if let (Some(one), Some(other)) = (holders.next(), holders.next()) {
            return Err(format!(
                "more than one list has an item `{name}`; write `{one}` or `{other}`"
            ));
        } else if catalog.find(name).is_some() {
            self.value(&Expr::List(vec![name.to_owned()]))?;
        } else if let Some(temp) = self.temps().into_iter().find(|&temp| temp == name) {
            self.lowering.emit_load(temp, self.scope);
        } else {
            let id = self
                .find_target(name)
                .ok_or_else(|| self.unknown("variable, knot or list item", name))?;
            let slot = self.visits(id, name)?;
            self.emit(Op::Load(slot));
        }
        Ok(())
    }

    fn temps(&self) -> Vec<&'s str> {
        let index = self.lowering.index;
        let in_scope = |id: Id| {
            self.sees_temps && index.entries[id].section == index.entries[self.scope].section
        };
        let declared = index.items().filter_map(|(id, item)| match item {
            Item::Assign {
                name,
                is_global: false,
                is_declaration: true,
            } if in_scope(id) => Some(name.as_str()),
            _ => None,
        });
        declared.collect()
    }

    fn call(&mut self, call: &Call) -> Result<(), String> {
        let (name, arguments) = (call.path.as_str(), &call.arguments[..]);
        let takes = |count: usize| match arguments.len() {
            given if given == count => Ok(()),
            given => Err(format!(
                "`{name}` takes {count} argument(s), but is given {given}"
            )),
        };
        if let Some((count, instruction)) = builtins::find(name) {
            takes(count)?;
            return self.builtin(name, instruction, arguments);
        }
        if self
            .lowering
            .out
            .program
            .heap
            .catalog
            .find_origin(name)
            .is_some()
        {
            if arguments.is_empty() {
                return (self.lowering.emit_list(&[], &[name.to_owned()]))
                    .map_err(|error| error.to_string());
            }
            takes(1)?;
            self.text(name);
            self.value(&arguments[0])?;
            self.emit(Op::Binary(Binary::ListItem));
            return Ok(());
        }
        let calls_game = |item: &Item| matches!(item, Item::Divert { kind: DivertKind::External { .. }, target, .. } if target == name);
        if self
            .lowering
            .index
            .items()
            .any(|(_, item)| calls_game(item))
        {
            return Err(format!(
                "`{name}` is a function of the game, which an assertion can't call"
            ));
        }
        let id = (self.lowering.index.child_named(ROOT, name))
            .filter(|id| self.lowering.sections.contains_key(id))
            .ok_or_else(|| self.unknown("function", name))?;
        let section = &self.lowering.out.program.sections[self.lowering.sections[&id] as usize];
        // Compiled ink doesn't say what is a function, unless the story calls it.
        if section.kind != SectionKind::Function && self.source.has_source {
            return Err(format!(
                "`{name}` is a knot, not a function; for its visits, leave out the brackets"
            ));
        }
        takes(section.parameters)?;
        let by_ref = self.source.references.get(name).into_iter().flatten();
        for (argument, &is_ref) in arguments
            .iter()
            .zip(by_ref.chain(std::iter::repeat(&false)))
        {
            self.value(argument)?;
            // The assertion gets copies of the globals that it changes. A temp is copied here.
            let ops = &mut self.lowering.out.program.ops;
            let last = ops.len() - 1;
            match ops[last] {
                Op::Load(slot) if is_ref => ops[last] = Op::Push(Value::Global(slot)),
                Op::LoadTemp(_) if is_ref => self.lends_temp = true,
                _ => {}
            }
        }
        let label = self.lowering.label(Position::start(id));
        self.emit(Op::Call(FrameKind::Function, label));
        Ok(())
    }

    fn builtin(
        &mut self,
        name: &str,
        instruction: &Item,
        arguments: &[Expr],
    ) -> Result<(), String> {
        let slot = match (instruction, arguments) {
            (Item::Command(Command::SeedRandom), _) => {
                return Err("it would change the story's draws".into());
            }
            (Item::Command(Command::ReadCount), [Expr::DivertTarget(to)]) => {
                self.visits(self.target(&to.path)?, &to.path)?
            }
            (Item::Command(Command::TurnsSince), [Expr::DivertTarget(to)]) => {
                let id = self.target(&to.path)?;
                self.visits(id, &to.path)?;
                self.age(id)
            }
            (Item::Command(Command::ReadCount | Command::TurnsSince), [Expr::Name(to)])
                if self.find_target(to).is_some() =>
            {
                return Err(format!("write `{name}(-> {to})`, with the arrow"));
            }
            _ => {
                arguments
                    .iter()
                    .try_for_each(|argument| self.value(argument))?;
                match *instruction {
                    Item::Native(native) => self.emit(operator(native)),
                    Item::Command(command) => {
                        let node = Node {
                            item: instruction.clone(),
                            place: None,
                            role: Role::Logic,
                        };
                        self.lowering.emit_command(command, self.scope, &node);
                    }
                    _ => {}
                }
                return Ok(());
            }
        };
        self.emit(Op::Load(slot));
        Ok(())
    }

    fn find_target(&self, name: &str) -> Option<Id> {
        let index = self.lowering.index;
        let scope = &index.entries[self.scope];
        let outers = [scope.section, scope.knot].into_iter().flatten();
        let mut paths = outers
            .map(|outer| format!("{}.{name}", index.path(outer)))
            .chain([name.to_owned()]);
        paths.find_map(|path| self.targets.get(&path).copied())
    }

    fn target(&self, name: &str) -> Result<Id, String> {
        self.find_target(name)
            .ok_or_else(|| self.unknown("knot, stitch or label", name))
    }

    fn visits(&mut self, id: Id, name: &str) -> Result<Slot, String> {
        let Lowering {
            index,
            names,
            out,
            sections,
            ..
        } = &mut *self.lowering;
        if !index.container(id).counts_visits && !sections.contains_key(&id) {
            return Err(format!(
                "this story doesn't count visits to `{name}`; compile it with `-c`"
            ));
        }
        Ok(*names
            .visits
            .entry(id)
            .or_insert_with(|| out.add_slot(name, SlotKind::Visits, Value::Int(0))))
    }

    fn age(&mut self, id: Id) -> Slot {
        let Lowering {
            index, names, out, ..
        } = &mut *self.lowering;
        *names.ages.entry(id).or_insert_with(|| {
            let slot = out.add_slot(&index.readable_path(id), SlotKind::Age, Value::Int(-1));
            out.program.ages.push(slot);
            slot
        })
    }

    fn unknown(&self, kind: &str, name: &str) -> String {
        let catalog = &self.lowering.out.program.heap.catalog;
        let items = catalog.full_names();
        let mut paths: Vec<&str> = self
            .targets
            .keys()
            .chain(&items)
            .map(String::as_str)
            .collect();
        paths.sort_unstable();
        let last_part = |path: &'_ str| path.rsplit('.').next().unwrap_or_default().to_owned();
        let known = (self.lowering.names.globals.keys().copied())
            .chain(self.source.constants.keys().map(String::as_str))
            .chain(self.temps())
            .chain(builtins::names())
            .chain(paths.iter().copied());
        let by_last_part = || {
            let is_near = |part: &str| part == name || closest_name(name, [part]).is_some();
            paths
                .iter()
                .copied()
                .find(|path| *path != name && is_near(&last_part(path)))
        };
        let mut hint = did_you_mean(closest_name(name, known).or_else(by_last_part));
        if hint.is_empty() && !self.source.has_source {
            hint = "; compiled JSON keeps no constants or choice labels, so check the .ink file to use those".into();
        }
        format!("there is no {kind} called `{name}`{hint}")
    }
}
