//! A state at the player's choices, in a form that another machine on another thread can take up.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::buried::Buried;
use super::control::Frame;
use super::{CallStack, Control, Heap, List, Machine, Parked, Pc, Slot, TempId, Value};

#[derive(Default)]
pub struct Portable {
    pc: Pc,
    /// Those that don't hold their initial value.
    slots: Vec<(Slot, Value)>,
    stack: Vec<Value>,
    /// Each with the index of its calls.
    offers: Vec<(Pc, usize)>,
    /// For each, the buried frames first.
    calls: Vec<Vec<Layer>>,
    /// What its text and lists stand for, since no two heaps number them alike.
    texts: FxHashMap<u32, Box<str>>,
    lists: FxHashMap<u32, List>,
}

/// A call stack without what is buried under it.
struct Layer {
    frames: Vec<Frame>,
    temps: Vec<(TempId, Value)>,
}

impl Portable {
    /// About how many values it holds.
    pub fn size(&self) -> usize {
        let layers = self.calls.iter().flatten();
        let calls = layers.map(|layer| layer.frames.len() + layer.temps.len());
        let texts = self.texts.values().map(|text| text.len() / 8);
        let lists = self.lists.values().map(|list| list.items.len());
        self.slots.len() + self.offers.len() + calls.chain(texts).chain(lists).sum::<usize>()
    }

    fn take_in(&mut self, value: Value, heap: &Heap) -> Value {
        match value {
            Value::Text(id) => _ = self.texts.entry(id).or_insert_with(|| heap.text(id).into()),
            Value::List(id) => {
                _ = self
                    .lists
                    .entry(id)
                    .or_insert_with(|| heap.list(id).clone())
            }
            _ => {}
        }
        value
    }

    fn layers(&mut self, calls: &CallStack, heap: &Heap) -> Vec<Layer> {
        let all = std::iter::successors(Some(calls), |it| Some(&it.buried.as_ref()?.calls));
        let mut layers = Vec::from_iter(all.map(|calls| {
            let temps = calls.temps.iter();
            Layer {
                frames: calls.frames.to_vec(),
                temps: Vec::from_iter(temps.map(|it| (it.0, self.take_in(it.1, heap)))),
            }
        }));
        layers.reverse();
        layers
    }

    fn value(&self, value: Value, heap: &mut Heap) -> Value {
        match value {
            Value::Text(id) => heap.add_text(&self.texts[&id]),
            Value::List(id) => heap.add_list(self.lists[&id].clone()),
            _ => value,
        }
    }

    fn call_stack(&self, layers: &[Layer], heap: &mut Heap) -> CallStack {
        let stacked = layers.iter().fold(None, |below: Option<CallStack>, layer| {
            let temps = layer.temps.iter();
            Some(CallStack {
                frames: layer.frames[..].into(),
                temps: temps.map(|it| (it.0, self.value(it.1, heap))).collect(),
                buried: below.map(|below| Buried::new(below, heap)),
            })
        });
        stacked.unwrap_or_default()
    }
}

impl Machine<'_> {
    /// It must stand at choices, where the rest of its control no longer matters.
    pub fn export(&self) -> Portable {
        let (control, heap) = (&self.control, &self.heap);
        let mut portable = Portable {
            pc: control.pc,
            ..Portable::default()
        };
        for (slot, declared) in (0..).zip(&self.program.slots) {
            if self.slots.get(slot) != declared.initial {
                let value = portable.take_in(self.slots.get(slot), heap);
                portable.slots.push((slot, value));
            }
        }
        let stack = control.stack.iter();
        portable.stack = stack.map(|&it| portable.take_in(it, heap)).collect();
        for sharing in (control.offers).chunk_by(|one, next| Rc::ptr_eq(&one.calls, &next.calls)) {
            let (index, layers) = (
                portable.calls.len(),
                portable.layers(&sharing[0].calls, heap),
            );
            portable.calls.push(layers);
            portable
                .offers
                .extend(sharing.iter().map(|it| (it.pc, index)));
        }
        portable
    }

    /// The variables must hold their initial values.
    pub fn import(&mut self, portable: &Portable) {
        let heap = &mut self.heap;
        for &(slot, value) in &portable.slots {
            self.slots.set(slot, portable.value(value, heap));
        }
        let calls = portable.calls.iter();
        let calls = Vec::from_iter(calls.map(|it| Rc::new(portable.call_stack(it, heap))));
        let offers = portable.offers.iter().map(|&(pc, index)| Parked {
            pc,
            calls: calls[index].clone(),
        });
        self.control = Control {
            pc: portable.pc,
            offers: offers.collect(),
            stack: Vec::from_iter(portable.stack.iter().map(|&it| portable.value(it, heap))),
            has_begun: true,
            ..Control::default()
        };
    }
}
