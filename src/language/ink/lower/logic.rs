//! Writes the instructions for commands, variables, lists and operators.

use anyhow::{Context, Result};

use super::index::Id;
use super::state::Lowering;
use crate::language::ink::json::tree::{Command, Native, Node};
use crate::machine::{Binary, FrameKind, Identity, List, Op, Slot, SlotKind, Unary, Value};

impl<'s> Lowering<'s> {
    pub fn emit_command(&mut self, command: Command, from: Id, node: &Node) {
        match command {
            Command::BeginLogic | Command::EndString => self.in_logic = true,
            Command::EndLogic | Command::BeginString => self.in_logic = false,
            Command::BeginTag => self.show(node, true),
            Command::Duplicate => self.has_copy = true,
            _ => {}
        }
        let op = match command {
            Command::BeginLogic | Command::EndLogic | Command::Nop | Command::StartThread => return,
            Command::Print => Op::Print,
            Command::Duplicate => Op::Duplicate,
            Command::Pop => Op::Pop,
            Command::ReturnFromFunction => Op::Return,
            Command::ReturnFromTunnel => Op::LeaveTunnel,
            Command::BeginString => {
                self.literal_depth += 1;
                Op::BeginString
            }
            Command::EndString => {
                self.literal_depth = self.literal_depth.saturating_sub(1);
                Op::EndString
            }
            Command::BeginTag => Op::BeginTag,
            Command::EndTag => Op::EndTag,
            Command::ChoiceCount => Op::CountOffers,
            Command::Turns => self.names.turns.map_or(Op::Push(Value::Int(0)), Op::Load),
            Command::TurnsSince => Op::AgeOf,
            Command::ReadCount => Op::VisitsOf,
            Command::Random => Op::Random,
            Command::SeedRandom => {
                self.out.program.is_seeded = true;
                self.out.emit_all([Op::Unary(Unary::Seed), Op::Pop]);
                Op::Call(
                    FrameKind::Function,
                    *self.redeal.get_or_insert_with(|| self.out.label()),
                )
            }
            Command::VisitIndex => {
                // Only sequences read their own count, once for each time that they run.
                let slot = self.sequence_slot(from, SlotKind::Sequence, 1);
                self.steppers.push((from, slot, None));
                self.out.emit(Op::Load(slot));
                Op::Count(slot)
            }
            Command::ShuffleIndex => {
                return self
                    .out
                    .emit_failure("a shuffle doesn't say how long it is");
            }
            Command::Done => Op::Done,
            Command::End => Op::End,
            Command::ListFromInt => Op::Binary(Binary::ListItem),
            Command::ListRange => {
                let upper = self.out.add_slot("", SlotKind::Hidden, Value::Void);
                self.out.emit_all([
                    Op::Store(upper),
                    Op::Binary(Binary::ListFrom),
                    Op::Load(upper),
                ]);
                Op::Binary(Binary::ListUpTo)
            }
            Command::ListRandom => Op::DrawItem,
        };
        self.out.emit(op);
    }

    /// A global hides a list item of the same name, and both hide a temp.
    pub fn emit_load(&mut self, name: &'s str, from: Id) {
        let heap = &mut self.out.program.heap;
        let op = match (self.names.globals.get(name), heap.catalog.find(name)) {
            (Some(&slot), _) => Op::Load(slot),
            (None, Some(item)) => Op::Push(heap.add_list(List::of([item]))),
            (None, None) => Op::LoadTemp(self.temp(name, from)),
        };
        self.out.emit(op);
    }

    pub(super) fn temp(&mut self, name: &'s str, from: Id) -> u32 {
        self.names
            .temp(name, self.index.entries[from].knot, &mut self.out)
    }

    pub fn emit_list(&mut self, items: &[(String, i32)], origins: &[String]) -> Result<()> {
        let heap = &mut self.out.program.heap;
        let find = |name: &String| {
            heap.catalog
                .find(name)
                .with_context(|| format!("no LIST declares `{name}`"))
        };
        let items: Vec<_> = items
            .iter()
            .map(|(name, _)| find(name))
            .collect::<Result<_>>()?;
        let list = List {
            remembered: origins
                .iter()
                .filter_map(|name| heap.catalog.find_origin(name))
                .collect(),
            ..List::default().with(items)
        };
        let value = heap.add_list(list);
        self.out.emit(Op::Push(value));
        Ok(())
    }

    /// An empty list in the story's text is one object, which keeps the origins that it takes on.
    /// So the one that was just written becomes a variable.
    pub fn keep_empty_list(&mut self) {
        let program = &self.out.program;
        let (last, home) = (program.ops.len() - 1, program.slots.len() as Slot);
        if let Op::Push(value) = program.ops[last]
            && program.heap.lacks_identity(value)
        {
            let value = self.out.program.heap.identified(
                value,
                Identity {
                    home,
                    generation: 0,
                },
            );
            self.out.add_slot("()", SlotKind::Hidden, value);
            self.out.program.list_holders.push(home);
            self.out.program.ops[last] = Op::Load(home);
        }
    }
}

pub fn operator(native: Native) -> Op {
    match native {
        Native::Add => Op::Binary(Binary::Add),
        Native::Subtract => Op::Binary(Binary::Subtract),
        Native::Multiply => Op::Binary(Binary::Multiply),
        Native::Divide => Op::Binary(Binary::Divide),
        Native::Remainder => Op::Binary(Binary::Remainder),
        Native::Equal => Op::Binary(Binary::Equal),
        Native::NotEqual => Op::Binary(Binary::NotEqual),
        Native::Less => Op::Binary(Binary::Less),
        Native::LessOrEqual => Op::Binary(Binary::LessOrEqual),
        Native::Greater => Op::Binary(Binary::Greater),
        Native::GreaterOrEqual => Op::Binary(Binary::GreaterOrEqual),
        Native::And => Op::Binary(Binary::And),
        Native::Or => Op::Binary(Binary::Or),
        Native::Min => Op::Binary(Binary::Min),
        Native::Max => Op::Binary(Binary::Max),
        Native::Pow => Op::Binary(Binary::Pow),
        Native::Has => Op::Binary(Binary::Has),
        Native::Hasnt => Op::Binary(Binary::Hasnt),
        Native::Intersect => Op::Binary(Binary::Intersect),
        Native::Negate => Op::Unary(Unary::Negate),
        Native::Not => Op::Unary(Unary::Not),
        Native::Floor => Op::Unary(Unary::Floor),
        Native::Ceiling => Op::Unary(Unary::Ceiling),
        Native::Int => Op::Unary(Unary::ToInt),
        Native::Float => Op::Unary(Unary::ToFloat),
        Native::ListMin => Op::Unary(Unary::ListMin),
        Native::ListMax => Op::Unary(Unary::ListMax),
        Native::ListAll => Op::Unary(Unary::ListAll),
        Native::ListCount => Op::Unary(Unary::ListCount),
        Native::ListValue => Op::Unary(Unary::ListValue),
        Native::ListInvert => Op::Unary(Unary::ListInvert),
    }
}
