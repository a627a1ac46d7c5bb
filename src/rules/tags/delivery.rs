//! Follows the flow to learn which tags come with which line or choice, as the player gets them.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::machine::tag::Tag;
use crate::machine::{Event, FrameKind, LineProgress, MarkId, Op, Pc, Program, SectionId};

/// Text that is nested in more calls than this is taken as one piece.
const MAX_CALL_DEPTH: usize = 3;

/// Each independent `{…}` around a tag doubles the forms of a line, so the walk needs an end.
const MAX_STEPS: usize = 500_000;
const MAX_STEPS_PER_OP: usize = 20;

/// One form in which a line or a choice can reach the player.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Delivery {
    pub is_choice: bool,
    /// The first instruction that writes its text.
    pub text: Option<Pc>,
    /// The source line of that text.
    pub line: Option<MarkId>,
    /// Where each of its tags begins, sorted.
    pub tags: SmallVec<[Pc; 4]>,
    /// Its text comes from several source lines.
    pub is_glued: bool,
    /// A branch in the middle decides some of its text.
    pub has_alternatives: bool,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    pc: Pc,
    returns: SmallVec<[Pc; MAX_CALL_DEPTH]>,
    draft: Delivery,
    has_branched: bool,
    progress: LineProgress,
}

impl State {
    fn has_ended(&self) -> bool {
        self.draft.text.is_some() && self.progress.is_broken()
    }
}

/// `can_happen` rules out the branches that are never taken.
pub fn deliveries(
    program: &Program,
    tags: &BTreeMap<Pc, Tag>,
    roots: &[Pc],
    can_happen: &dyn Fn(Event) -> bool,
) -> BTreeSet<Delivery> {
    let mut walk = Walk {
        program,
        tags,
        can_happen,
        waiting: Vec::new(),
        seen: FxHashSet::default(),
        found: BTreeSet::new(),
        writers: FxHashMap::default(),
        tunnel_returns: tunnel_returns(program),
        suspended: Vec::new(),
        resumed: FxHashSet::default(),
    };
    roots.iter().for_each(|&pc| walk.begin(pc));
    for _ in 0..MAX_STEPS + MAX_STEPS_PER_OP * program.ops.len() {
        if let Some(state) = walk.waiting.pop() {
            walk.step(state);
            continue;
        }
        // A tunnel may be left from another knot than the one that it began in.
        match walk.suspended.pop() {
            Some(back) if walk.resumed.insert(back) => walk.begin(back),
            Some(_) => {}
            None => break,
        }
    }
    walk.found
}

struct Walk<'a> {
    program: &'a Program,
    tags: &'a BTreeMap<Pc, Tag>,
    can_happen: &'a dyn Fn(Event) -> bool,
    waiting: Vec<State>,
    seen: FxHashSet<State>,
    found: BTreeSet<Delivery>,
    /// Whether the function at each address can write anything.
    writers: FxHashMap<Pc, bool>,
    tunnel_returns: FxHashMap<Option<SectionId>, Vec<Pc>>,
    /// What follows each tunnel call so far, and those of them that flow has come back to.
    suspended: Vec<Pc>,
    resumed: FxHashSet<Pc>,
}

impl Walk<'_> {
    fn begin(&mut self, pc: Pc) {
        self.go(&State::default(), pc);
    }

    fn go(&mut self, state: &State, pc: Pc) {
        let state = State {
            pc,
            ..state.clone()
        };
        if self.seen.insert(state.clone()) {
            self.waiting.push(state);
        }
    }

    fn step(&mut self, mut state: State) {
        let (program, pc) = (self.program, state.pc);
        let mut next = pc + 1;
        match program.op(pc) {
            Op::Text(id) if program.texts[id as usize].trim().is_empty() => {}
            Op::Text(_) | Op::Print => self.write(&mut state),
            Op::BeginTag => {
                self.cut_if_ended(&mut state);
                if let Err(at) = state.draft.tags.binary_search(&pc) {
                    state.draft.tags.insert(at, pc);
                }
                next = self.tags[&pc].end;
            }
            Op::Newline if !state.draft.is_choice => _ = state.progress.end(),
            Op::Glue => state.progress.glue(),
            Op::Command => next = self.find(pc, |op| op == Op::Newline),
            Op::BeginString => {
                let mut depth = 0;
                next = self.find(pc, |op| {
                    depth += i32::from(op == Op::BeginString) - i32::from(op == Op::EndString);
                    depth == 0
                });
            }
            Op::BeginLabel if !state.draft.is_choice => {
                let mut label = State::default();
                label.draft.is_choice = true;
                self.go(&label, next);
                next = self.find(pc, |op| matches!(op, Op::Offer(_)));
            }
            Op::Offer(id) => {
                let offer = &program.offers[id as usize];
                if state.draft.is_choice {
                    state.draft.line = offer.lines.first().copied();
                    return self.cut(&mut state);
                }
                if (self.can_happen)(Event::Tested(pc, true)) {
                    self.begin(offer.pc);
                }
            }
            Op::Jump(to) => next = to,
            Op::JumpIf(to) => {
                state.has_branched |=
                    state.draft.text.is_some() && !state.has_ended() && !state.progress.is_glued();
                if (self.can_happen)(Event::Tested(pc, true)) {
                    self.go(&state, to);
                }
                if !(self.can_happen)(Event::Tested(pc, false)) {
                    return;
                }
            }
            Op::Call(FrameKind::Function, to) if self.writes(to) => {
                if state.returns.len() == MAX_CALL_DEPTH {
                    self.write(&mut state);
                } else {
                    state.returns.push(next);
                    state.progress.enter_function();
                    next = to;
                }
            }
            Op::Call(FrameKind::Tunnel, to) => {
                self.suspended.push(next);
                next = to;
            }
            Op::Thread(resume) => self.begin(resume),
            Op::Return | Op::RunOut if !state.returns.is_empty() => {
                state.progress.leave_function();
                next = state.returns.pop().unwrap_or(next);
            }
            Op::LeaveTunnel => {
                let returns = self.tunnel_returns.get(&knot_at(program, pc)).cloned();
                for &back in returns.iter().flatten() {
                    self.resumed.insert(back);
                    self.go(&state, back);
                }
                if returns.is_none() {
                    self.cut(&mut state);
                }
                return;
            }
            op if !op.goes_on() => return self.cut(&mut state),
            _ => {}
        }
        // Remembering every state would take far more memory than walking a few twice takes time.
        if next == pc + 1 && !matches!(program.op(pc), Op::Newline | Op::JumpIf(_)) {
            self.waiting.push(State { pc: next, ..state });
        } else {
            self.go(&state, next);
        }
    }

    fn write(&mut self, state: &mut State) {
        let (program, pc) = (self.program, state.pc);
        // A call whose result is printed may well give nothing.
        if program.op(pc) == Op::Print
            && matches!(
                program.op(pc.saturating_sub(1)),
                Op::Call(..) | Op::External(_)
            )
            && program.verbatim.is_none()
        {
            return;
        }
        self.cut_if_ended(state);
        let draft = &mut state.draft;
        match draft.text {
            None => {
                let nearby = program.ops[..pc as usize].iter().rev().take(2);
                draft.line = nearby.into_iter().find_map(|&op| {
                    if let Op::Show(line) = op {
                        Some(line)
                    } else {
                        None
                    }
                });
                draft.text = Some(pc);
            }
            Some(first) => {
                draft.is_glued |=
                    state.progress.is_glued() && program.place(first) != program.place(pc);
                draft.has_alternatives |= state.has_branched;
            }
        }
        state.progress.write(true);
    }

    fn cut_if_ended(&mut self, state: &mut State) {
        if state.has_ended() {
            self.cut(state);
        }
    }

    fn cut(&mut self, state: &mut State) {
        let draft = std::mem::take(&mut state.draft);
        self.found.extend(draft.text.is_some().then_some(draft));
        state.has_branched = false;
    }

    /// The first instruction from `pc` on that is wanted, or else the last of all.
    fn find(&self, pc: Pc, mut is_wanted: impl FnMut(Op) -> bool) -> Pc {
        let ops = &self.program.ops;
        let found = ops[pc as usize..].iter().position(|&op| is_wanted(op));
        found.map_or(ops.len() as Pc - 1, |by| pc + by as Pc)
    }

    fn writes(&mut self, function: Pc) -> bool {
        let program = self.program;
        *self.writers.entry(function).or_insert_with(|| {
            let (mut waiting, mut seen) = (vec![function], FxHashSet::default());
            while let Some(pc) = waiting.pop() {
                let mut op = program.op(pc);
                if matches!(op, Op::Text(_) | Op::Print | Op::Glue | Op::BeginTag) {
                    return true;
                }
                if seen.insert(pc) {
                    waiting.extend(
                        op.goes_on()
                            .then_some(pc + 1)
                            .into_iter()
                            .chain(op.address_mut().copied()),
                    );
                }
            }
            false
        })
    }
}

/// For each knot, where flow goes on after the tunnel calls that lead into it.
fn tunnel_returns(program: &Program) -> FxHashMap<Option<SectionId>, Vec<Pc>> {
    let mut returns: FxHashMap<_, Vec<Pc>> = FxHashMap::default();
    for (pc, op) in program.numbered_ops() {
        if let Op::Call(FrameKind::Tunnel, to) = op {
            // A call counts its visits on the caller's side, and then says where it has arrived.
            let mut ahead = program.ops[to as usize..]
                .iter()
                .take_while(|op| op.goes_on());
            let section = ahead.find_map(|&op| match op {
                Op::Reach(mark) => program.marks[mark as usize].section,
                _ => None,
            });
            let knot = section.map_or(knot_at(program, to), |id| Some(program.knot_of(id)));
            returns.entry(knot).or_default().push(pc + 1);
        }
    }
    returns
}

fn knot_at(program: &Program, pc: Pc) -> Option<SectionId> {
    program.owner(pc).map(|id| program.knot_of(id))
}
