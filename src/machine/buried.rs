//! Old frames, set aside so that a story whose tunnels never return doesn't copy them every turn.

use std::collections::BTreeMap;
use std::rc::Rc;

use twox_hash::XxHash3_128;

use super::control::Frame;
use super::{CallStack, Heap, Identity, Pc, Value};

#[derive(Debug, PartialEq, Eq)]
pub struct Buried {
    pub(super) calls: CallStack,
    /// Of these frames and all below.
    pub hash: u128,
    /// Where these frames and all below return to.
    pub returns: Vec<Pc>,
    /// For each home, the latest generation among the empty lists that these frames and all below hold.
    generations: BTreeMap<u32, u32>,
}

impl Buried {
    pub(super) fn new(calls: CallStack, heap: &Heap) -> Rc<Self> {
        let frames = calls.frames.iter().flat_map(|frame| {
            [
                frame.return_to.into(),
                u64::from(frame.first_temp) << 2 | frame.kind as u64,
            ]
        });
        let temps = calls.temps.iter();
        let below = calls.buried.as_deref();
        let bytes: Vec<u8> = frames
            .chain([u64::MAX])
            .chain(temps.flat_map(|&(temp, value)| [temp.into(), value.bits()]))
            .flat_map(u64::to_le_bytes)
            .chain(below.map_or(0, |below| below.hash).to_le_bytes())
            .collect();
        let mut returns: Vec<Pc> = calls.returns().collect();
        returns.sort_unstable();
        returns.dedup();
        let mut generations = below.map(|it| it.generations.clone()).unwrap_or_default();
        for held in calls.temps.iter().filter_map(|temp| heap.identity(temp.1)) {
            let latest = generations.entry(held.home).or_default();
            *latest = held.generation.max(*latest);
        }
        Rc::new(Self {
            calls,
            hash: XxHash3_128::oneshot(&bytes),
            returns,
            generations,
        })
    }

    /// The first generation of a home that is sure not to be buried here.
    pub(super) fn next_generation(&self, home: u32) -> u32 {
        self.generations.get(&home).map_or(0, |latest| latest + 1)
    }

    pub(super) fn may_hold(&self, identity: Identity) -> bool {
        identity.generation < self.next_generation(identity.home)
    }
}

impl CallStack {
    /// Sets aside all but the newest frames, unless one of those refers to a temp by its depth.
    pub fn bury(&mut self, kept: usize, heap: &Heap) {
        let first = self.frames.len() - kept;
        let first_temp = self.frames[first].first_temp;
        if self.temps[first_temp as usize..]
            .iter()
            .any(|temp| matches!(temp.1, Value::Local(..)))
        {
            return;
        }
        let mut rest = Self::default();
        rest.frames
            .extend(self.frames.drain(first..).map(|frame| Frame {
                first_temp: frame.first_temp - first_temp,
                ..frame
            }));
        rest.temps.extend(self.temps.drain(first_temp as usize..));
        rest.buried = Some(Buried::new(std::mem::take(self), heap));
        *self = rest;
    }

    /// Brings the buried frames back, if no others are left.
    #[cold]
    pub(super) fn unbury(&mut self) {
        if let Some(buried) = self.buried.take_if(|_| self.frames.len() == 1) {
            *self = buried.calls.clone();
        }
    }
}
