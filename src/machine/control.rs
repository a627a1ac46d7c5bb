//! Where a playthrough stands: everything in its state but the variables and counters.

use std::mem::replace;
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::buried::Buried;
use super::ids::FrameKind;
use super::{LineProgress, MarkId, Pc, Piece, Slot, TempId, Value};

#[derive(Clone, Debug, Default)]
pub struct Control {
    pub pc: Pc,
    /// Shared with the threads and choices that were forked from it, until it is written.
    pub calls: Rc<CallStack>,
    pub stack: Vec<Value>,
    /// The flows that wait for a thread to finish.
    pub threads: Vec<Parked>,
    /// The choices on offer, each by the instruction that offered it.
    pub offers: Vec<Parked>,
    /// What has been written since the outermost unfinished string began.
    pub building: Vec<Piece>,
    /// The game's variables that the story has used since the last line, so the game can't have.
    pub settled: Vec<Slot>,
    /// The last line that this turn reached.
    pub last_line: Option<MarkId>,
    /// The last that had more than tags, or else the choice that turned the page.
    pub last_text: Option<MarkId>,
    /// The turn began by declining to play again, so the ending lies before it.
    pub has_quit: bool,
    pub progress: LineProgress,
    pub in_label: bool,
    /// The game has entered the story at least once.
    pub has_begun: bool,
}

#[derive(Clone, Debug)]
pub struct Parked {
    pub pc: Pc,
    pub calls: Rc<CallStack>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct CallStack {
    /// Never empty.
    pub frames: SmallVec<[Frame; 4]>,
    pub temps: SmallVec<[(TempId, Value); 6]>,
    /// What the first frame stands in for, if it isn't the story's own.
    pub buried: Option<Rc<Buried>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub kind: FrameKind,
    pub return_to: Pc,
    /// Where its temps begin.
    pub first_temp: u32,
}

impl Control {
    /// Like `clone_from`, reusing every buffer.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.pc = other.pc;
        self.calls.clone_from(&other.calls);
        self.stack.clone_from(&other.stack);
        self.threads.clone_from(&other.threads);
        self.offers.clone_from(&other.offers);
        (self.last_text, self.has_quit) = (other.last_text, other.has_quit);
        self.building.clone_from(&other.building);
        self.settled.clone_from(&other.settled);
        (self.last_line, self.progress) = (other.last_line, other.progress);
        (self.in_label, self.has_begun) = (other.in_label, other.has_begun);
    }

    pub(super) fn begin_turn(&mut self, pc: Pc, calls: Rc<CallStack>) {
        (self.pc, self.calls) = (pc, calls);
        self.threads.clear();
        self.offers.clear();
        (self.last_text, self.has_quit) = (None, false);
        self.building.clear();
        self.settled.clear();
        (self.last_line, self.progress) = (None, LineProgress::default());
        (self.in_label, self.has_begun) = (false, true);
    }

    #[inline]
    pub fn calls_mut(&mut self) -> &mut CallStack {
        Rc::make_mut(&mut self.calls)
    }

    pub fn park(&self, pc: Pc) -> Parked {
        Parked {
            pc,
            calls: self.calls.clone(),
        }
    }
}

/// The derived one copies item by item, which shows in profiles.
impl Clone for CallStack {
    fn clone(&self) -> Self {
        Self {
            frames: SmallVec::from_slice(&self.frames),
            temps: SmallVec::from_slice(&self.temps),
            buried: self.buried.clone(),
        }
    }
}

impl Default for CallStack {
    fn default() -> Self {
        let story = Frame {
            kind: FrameKind::Story,
            return_to: 0,
            first_temp: 0,
        };
        Self {
            frames: smallvec![story],
            temps: SmallVec::new(),
            buried: None,
        }
    }
}

impl CallStack {
    /// The index of the running frame.
    #[inline]
    pub fn depth(&self) -> u32 {
        self.frames.len() as u32 - 1
    }

    #[inline]
    pub fn top(&self) -> Frame {
        self.frames[self.frames.len() - 1]
    }

    #[inline(always)]
    pub fn push(&mut self, kind: FrameKind, return_to: Pc) {
        self.frames.push(Frame {
            kind,
            return_to,
            first_temp: self.temps.len() as u32,
        });
    }

    /// Drops the running frame and gives the place to return to.
    #[inline(always)]
    pub fn pop(&mut self) -> Pc {
        let frame = self.top();
        self.frames.pop();
        self.temps.truncate(frame.first_temp as usize);
        if self.buried.is_some() {
            self.unbury();
        }
        frame.return_to
    }

    /// Everywhere that its frames return to.
    #[inline]
    pub fn returns(&self) -> impl Iterator<Item = Pc> + '_ {
        let buried = self
            .buried
            .iter()
            .flat_map(|buried| buried.returns.iter().copied());
        self.frames[1..]
            .iter()
            .map(|frame| frame.return_to)
            .chain(buried)
    }

    /// Where the temps of a frame lie. A frame that is gone has none.
    #[inline]
    pub fn temps_of(&self, depth: u32) -> std::ops::Range<usize> {
        let start = |depth: u32| {
            let frame = self.frames.get(depth as usize);
            frame.map_or(self.temps.len(), |frame| frame.first_temp as usize)
        };
        start(depth)..start(depth + 1)
    }

    #[inline]
    pub fn find(&self, depth: u32, temp: TempId) -> Option<usize> {
        let range = self.temps_of(depth);
        let mut temps = self.temps[range.clone()].iter();
        Some(range.start + temps.position(|entry| entry.0 == temp)?)
    }

    /// What a temp of the running frame holds, which may be a reference.
    #[inline(always)]
    pub fn own(&self, temp: TempId) -> Option<Value> {
        let mut own = self.temps[self.top().first_temp as usize..].iter();
        own.find(|entry| entry.0 == temp).map(|entry| entry.1)
    }

    /// Gives the running frame a temp. They stay sorted, so equal frames look the same.
    #[inline(always)]
    pub fn declare(&mut self, mut temp: TempId, mut value: Value) {
        let first = self.top().first_temp as usize;
        // A frame has few, so moving them up one by one is quicker than inserting.
        for entry in &mut self.temps[first..] {
            if entry.0 == temp {
                entry.1 = value;
                return;
            } else if entry.0 > temp {
                (temp, value) = (replace(&mut entry.0, temp), replace(&mut entry.1, value));
            }
        }
        self.temps.push((temp, value));
    }
}
