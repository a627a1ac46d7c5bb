//! Where the value that a condition waits for is set, and why it never gets there.

use std::cell::{Cell, OnceCell};

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::need::Need;
use super::{Cause, Causes};
use crate::machine::{Binary, Edge, Link, Op, Pc, Slot, SlotKind, Value};
use crate::source::Place;
use crate::verify::analysis::Term;

/// How many places a sentence names.
const MAX_PLACES: usize = 3;
/// How many edges may be walked for one story, to tell what comes before what.
const MAX_EDGES: usize = 20_000_000;

#[derive(Default)]
pub struct Origins {
    writers: OnceCell<FxHashMap<Slot, Vec<Pc>>>,
    edges_walked: Cell<usize>,
}

impl Causes<'_> {
    /// A sentence on the lines that would meet a need of the condition at `pc`, if they tell something.
    pub(super) fn origin(&self, pc: Pc, need: &Need, from: Option<Place>) -> Option<String> {
        let program = self.view.program;
        let [slot] = self.variables(need)[..] else {
            return None;
        };
        let info = program.slots.get(slot as usize)?;
        let is_count = info.kind == SlotKind::Visits;
        // What holds at the start is lost by a line, and not gained by one.
        if self.can_meet(need, &|_| Some(info.initial)) {
            return self.loss(pc, slot, need, from).filter(|_| !is_count);
        }
        if info.kind == SlotKind::Age || is_count && !self.can_meet(need, &|_| Some(Value::Int(1)))
        {
            return None;
        }
        let all = self.writers(slot);
        let is_ever_met = self.can_meet(need, &|_| None);
        let (dead, live): (Vec<Pc>, Vec<Pc>) = (all.iter().copied())
            .filter(|&writer| self.may_meet(writer, slot, need))
            .partition(|&writer| self.by_pc[writer as usize].is_some());
        let live = if is_ever_met { live } else { Vec::new() };
        let named = if live.is_empty() { &dead } else { &live };
        let name = self.called(slot);
        let resets = |&&it: &&Pc| program.op(it.saturating_sub(1)) == Op::Push(info.initial);
        let changes = all.iter().filter(|it| !resets(it)).count();
        let verb = match named.len() {
            _ if is_count => "starts",
            count if count >= changes => "is only set",
            _ if live.is_empty() || dead.is_empty() => "only gets the value needed",
            _ => "gets the value needed",
        };
        let places = match info.place.filter(|_| is_count && !named.is_empty()) {
            Some(heading) => self.places([heading], from),
            None => self.places(named.iter().filter_map(|&it| program.place(it)), from),
        }?;
        let why = match live.is_empty() {
            true => self.why_dead(pc, dead[0], from)?,
            false => self.order(pc, &live, is_count)?.to_owned(),
        };
        Some(format!("{name} {verb} {places}, {why}"))
    }

    /// The lines on the way that take away a value which the variable starts with.
    fn loss(&self, pc: Pc, slot: Slot, need: &Need, from: Option<Place>) -> Option<String> {
        let program = self.view.program;
        let keeps = |it: Pc| matches!(program.op(it.saturating_sub(1)), Op::Push(value) if self.can_meet(need, &|_| Some(value)));
        let mut writers = self.writers(slot).to_vec();
        writers.retain(|&it| self.by_pc[it as usize].is_none() && !keeps(it));
        let before = writers.first().and_then(|_| self.before(pc))?;
        writers.retain(|&it| before.contains(it as usize));
        let places = self.places(writers.iter().filter_map(|&it| program.place(it)), from)?;
        Some(format!(
            "{} is changed before this, {places}",
            self.called(slot)
        ))
    }

    /// The instructions that change a slot, or pass it by reference.
    fn writers(&self, slot: Slot) -> &[Pc] {
        let program = self.view.program;
        let writers = self.origins.writers.get_or_init(|| {
            let mut writers: FxHashMap<Slot, Vec<Pc>> = FxHashMap::default();
            for (pc, op) in program.numbered_ops().take(program.driver as usize) {
                if let Op::Store(slot) | Op::Count(slot) | Op::Push(Value::Global(slot)) = op {
                    writers.entry(slot).or_default().push(pc);
                }
            }
            writers
        });
        writers.get(&slot).map_or(&[], Vec::as_slice)
    }

    /// False only where it is plain to see what the line does.
    fn may_meet(&self, writer: Pc, slot: Slot, need: &Need) -> bool {
        let program = self.view.program;
        let recent = &program.ops[writer.saturating_sub(3) as usize..=writer as usize];
        match *recent {
            [.., Op::Push(value), Op::Store(_)] => self.can_meet(need, &|_| Some(value)),
            [
                Op::Load(own),
                Op::Push(Value::List(items)),
                Op::Binary(operator),
                Op::Store(_),
            ] if own == slot => {
                let Some((_, _, &Term::Known(Value::List(wanted)))) = self.comparison(need) else {
                    return true;
                };
                let heap = self.view.outcome.heap(program);
                let mut items = heap.list(items).items.iter();
                operator == Binary::Add && items.any(|&item| heap.list(wanted).has(item))
            }
            _ => true,
        }
    }

    fn why_dead(&self, pc: Pc, writer: Pc, from: Option<Place>) -> Option<String> {
        Some(match self.by_pc[writer as usize]? {
            Cause::Condition(own, _) if own == pc => "which lies behind this same condition".into(),
            cause => format!(
                "which no player gets to: {}",
                self.explain_briefly(cause, from)
            ),
        })
    }

    fn order(&self, pc: Pc, writers: &[Pc], is_count: bool) -> Option<&'static str> {
        let has = |set: &FixedBitSet, pc: &Pc| set.contains(*pc as usize);
        let before = self.before(pc)?;
        if writers.iter().any(|it| has(&before, it)) {
            return Some(match is_count {
                true => "but no path from there meets the condition",
                false => "but no path brings the value from there to here",
            });
        }
        let after = (self.view.outcome.flow).reach(&[pc], |edge| self.is_possible(edge));
        Some(match writers.iter().all(|it| has(&after, it)) {
            true => "which comes after this",
            false => "which never comes before this",
        })
    }

    fn is_possible(&self, edge: Edge) -> bool {
        (edge.event()).is_none_or(|event| self.view.outcome.possible.contains(event))
    }

    /// What can run before an instruction. The graph has no edges for returns, so all that a call
    /// on the way may run is added. `None` once the budget is spent.
    fn before(&self, pc: Pc) -> Option<FixedBitSet> {
        let (flow, walked) = (&self.view.outcome.flow, &self.origins.edges_walked);
        if walked.replace(walked.get() + flow.edges().len()) > MAX_EDGES {
            return None;
        }
        let follows = |edge: Edge| self.is_possible(edge);
        let mut before = FixedBitSet::with_capacity(flow.vertex_count());
        let (mut waiting, mut called) = (vec![pc], Vec::new());
        while let Some(pc) = waiting.pop() {
            for edge in flow.before(pc).iter().filter(|edge| follows(**edge)) {
                if edge.link == Link::Resume {
                    let calls = flow
                        .after(edge.from)
                        .iter()
                        .filter(|it| it.link != Link::Resume);
                    called.extend(calls.map(|it| it.to));
                }
                if !before.put(edge.from as usize) {
                    waiting.push(edge.from);
                }
            }
        }
        before.union_with(&flow.reach(&called, |edge| follows(edge) && edge.link != Link::Stop));
        Some(before)
    }

    /// "at line 4", or "at line 4, line 9 and 2 more".
    fn places(
        &self,
        places: impl IntoIterator<Item = Place>,
        from: Option<Place>,
    ) -> Option<String> {
        let mut places: Vec<Place> = places.into_iter().collect();
        places.sort_unstable();
        places.dedup();
        let name = |place: &Place| match from.is_some_and(|from| from.file == place.file) {
            true => format!("line {}", place.line),
            false => self.view.story.sources.describe(*place),
        };
        let mut names: Vec<String> = places.iter().take(MAX_PLACES).map(name).collect();
        if places.len() > MAX_PLACES {
            names.push(format!("{} more", places.len() - MAX_PLACES));
        }
        let (last, rest) = names.split_last()?;
        Some(match rest.is_empty() {
            true => format!("at {last}"),
            false => format!("at {} and {last}", rest.join(", ")),
        })
    }
}
