//! The lines and choices by which a writer tells one ending from another.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashSet;

use super::role::{Closings, Role};
use super::{Op, Pc, Program};

/// A way back to a hub looks just like a way to play again, so only the words can tell.
const NEW_GAME: &str = "play again|start again|begin again|read again|restart|replay|start over|\
    new game|new story|anew|the beginning|the start|from the top|main menu|title screen|\
    rejouer|recommencer|neustart|nochmal spielen|neues spiel|von vorn|von vorne|jugar de nuevo|\
    volver a jugar|volver a empezar|reiniciar|jogar novamente|jogar de novo|recomeçar|ricomincia|\
    gioca ancora|заново|сначала";
/// These may also mean another go at a puzzle.
const ANOTHER_GO: &str = "try again|go again|retry|once more|one more time|another go|réessayer";
const LAST_WORDS: &str = "the end|game over|fin|ende|конец";

/// The most instructions between two choices of one menu.
const MAX_GAP: usize = 2000;

fn worded_lines(program: &Program) -> FixedBitSet {
    let mut in_tag = FixedBitSet::with_capacity(program.ops.len());
    let tags = program.numbered_ops().filter(|&(_, op)| op == Op::BeginTag);
    let mut waiting: Vec<Pc> = tags.map(|(pc, _)| pc).collect();
    while let Some(pc) = waiting.pop() {
        let op = program.op(pc);
        if !matches!(op, Op::EndTag | Op::Newline) && !in_tag.put(pc as usize) {
            waiting.extend(op.goes_on().then_some(pc + 1));
            if let Op::Jump(to) | Op::JumpIf(to) = op {
                waiting.push(to);
            }
        }
    }
    let mut worded = FixedBitSet::with_capacity(program.marks.len());
    for (pc, op) in program.numbered_ops() {
        let Op::Show(line) = op else { continue };
        let is_blank = match program.op(pc + 1) {
            // An empty text stands before a printed value.
            Op::Text(id) => {
                let text = &program.texts[id as usize];
                !text.is_empty() && text.trim().is_empty()
            }
            next => next == Op::BeginTag,
        };
        if !is_blank && !in_tag.contains(pc as usize) {
            worded.insert(line as usize);
        }
    }
    worded
}

fn is_visible_offer(program: &Program, pc: Pc) -> bool {
    matches!(program.op(pc), Op::Offer(_)) && !program.offer_at(pc).is_fallback
}

/// The visible choices, grouped as they are offered one after another.
fn menus(program: &Program) -> impl Iterator<Item = Vec<Pc>> {
    let offers: Vec<Pc> = (0..program.ops.len() as Pc)
        .filter(|&pc| is_visible_offer(program, pc))
        .collect();
    let mut groups = UnionFind::new(program.ops.len());
    for &offer in &offers {
        let onward = std::iter::successors(Some(offer + 1), |&pc| match program.op(pc) {
            _ if is_visible_offer(program, pc) => None,
            Op::Jump(to) => Some(to),
            op => op.goes_on().then_some(pc + 1),
        });
        groups.union(offer, onward.take(MAX_GAP).last().unwrap_or(offer));
    }
    let mut menus: BTreeMap<Pc, Vec<Pc>> = BTreeMap::new();
    for offer in offers {
        menus.entry(groups.find_mut(offer)).or_default().push(offer);
    }
    menus.into_values()
}

/// The choices that a playthrough can begin with.
struct Opening {
    first: BTreeSet<Pc>,
    /// Those and the next, since the first may be a title screen.
    early: BTreeSet<Pc>,
}

impl Opening {
    fn of(program: &Program) -> Self {
        let first = Turn::from(program, program.start).offers;
        let taken = first.iter().map(|&pc| program.offer_at(pc).pc);
        let early = &Turn::from(program, taken).offers | &first;
        Self { first, early }
    }
}

/// The role of each choice, if the menu only lets the player begin again or quit.
fn closing_roles(
    program: &Program,
    menu: &[Pc],
    opening: &mut Option<Opening>,
) -> Option<Vec<Role>> {
    let said = |phrases: &str, words: &str| {
        (phrases.split('|')).any(|phrase| {
            words.match_indices(phrase).any(|(at, _)| {
                words[..at].ends_with(' ') && words[at + phrase.len()..].starts_with(' ')
            })
        })
    };
    let is_over = words_before(program, menu[0]).1;
    // For each choice that speaks of beginning again, whether it leaves no doubt.
    let hints: Vec<Option<bool>> = (menu.iter())
        .map(|&pc| match words_before(program, pc).0 {
            label if said(NEW_GAME, &label) => Some(true),
            label => (is_over || label == " again " || said(ANOTHER_GO, &label)).then_some(false),
        })
        .collect();
    hints.iter().flatten().next()?;
    let opening = opening.get_or_insert_with(|| Opening::of(program));
    let mut quits = 0;
    let role = |(&pc, hint): (&Pc, Option<bool>)| {
        let turn = Turn::from(program, [program.offer_at(pc).pc]);
        if turn.offers.is_empty() {
            quits += usize::from(!turn.has_restart_tag || hint.is_none());
            return (!turn.is_open).then_some(Role::Quit);
        }
        let start = if hint? {
            &opening.early
        } else {
            &opening.first
        };
        (!turn.offers.is_disjoint(start) && !turn.offers.contains(&pc)).then_some(Role::Restart)
    };
    let roles: Vec<Role> = menu.iter().zip(hints).map(role).collect::<Option<_>>()?;
    // Several ways to stop are endings of their own.
    (quits <= 1 && quits < roles.len()).then_some(roles)
}

/// The words of a choice's label, and whether the text before it closes with "The end" or the like.
fn words_before(program: &Program, offer: Pc) -> (String, bool) {
    let (mut label, mut before) = (Vec::new(), None);
    let (mut in_label, mut in_tag) = (false, false);
    for pc in (0..offer).rev().take(MAX_GAP) {
        match program.op(pc) {
            Op::Offer(_) => break,
            _ if program.owner(pc) != program.owner(offer) => break,
            op @ (Op::EndLabel | Op::BeginLabel) => in_label = op == Op::EndLabel,
            op @ (Op::EndTag | Op::BeginTag) => in_tag = op == Op::EndTag,
            Op::Text(id) if in_label && !in_tag => label.insert(0, &*program.texts[id as usize]),
            Op::Text(id) if !in_tag && !program.texts[id as usize].trim().is_empty() => {
                before = Some(&*program.texts[id as usize]);
                break;
            }
            _ => {}
        }
    }
    // Only a last sentence of its own: "the end of the corridor" ends nothing.
    let sentences = before.unwrap_or("").rsplit(['.', '!', '?', ':']);
    let last = sentences.map(words).find(|words| words.len() > 1);
    let is_over = last.is_some_and(|last| LAST_WORDS.split('|').any(|end| end == last.trim()));
    (words(&label.concat()), is_over)
}

/// In lower case, each between spaces.
fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric());
    (words.filter(|word| !word.is_empty()))
        .fold(" ".into(), |all, word| all + &word.to_lowercase() + " ")
}

/// What a turn may come to, whatever its conditions.
#[derive(Default)]
struct Turn {
    offers: BTreeSet<Pc>,
    /// It may go on at a place that only play can tell.
    is_open: bool,
    /// At `# RESTART`, the web player that Inky exports begins the story again.
    has_restart_tag: bool,
}

impl Turn {
    fn from(program: &Program, starts: impl IntoIterator<Item = Pc>) -> Self {
        let (mut turn, mut seen) = (Self::default(), FxHashSet::default());
        let mut waiting: Vec<_> = starts.into_iter().map(|pc| (pc, false)).collect();
        while let Some((pc, is_called)) = waiting.pop() {
            if !seen.insert((pc, is_called)) {
                continue;
            }
            let op = program.op(pc);
            waiting.extend(op.goes_on().then_some((pc + 1, is_called)));
            match op {
                Op::Jump(to) | Op::JumpIf(to) | Op::Thread(to) => waiting.push((to, is_called)),
                Op::Call(_, to) => waiting.push((to, true)),
                Op::Offer(_) if is_visible_offer(program, pc) => _ = turn.offers.insert(pc),
                Op::Offer(_) => waiting.push((program.offer_at(pc).pc, is_called)),
                Op::JumpToValue | Op::CallValue(_) => turn.is_open = true,
                Op::LeaveTunnel => turn.is_open |= !is_called,
                Op::Text(id) => {
                    turn.has_restart_tag |= program.texts[id as usize].trim() == "RESTART";
                }
                _ => {}
            }
        }
        turn
    }
}

impl Closings {
    pub fn of(program: &Program) -> Self {
        let mut roles = vec![Role::Plain; program.offers.len()];
        let mut opening = None;
        for menu in menus(program) {
            let closing = closing_roles(program, &menu, &mut opening);
            for (index, &pc) in menu.iter().enumerate() {
                if let Op::Offer(id) = program.op(pc) {
                    roles[id as usize] = match &closing {
                        Some(closing) => closing[index],
                        None if menu.len() == 1 => Role::Only,
                        None => Role::Plain,
                    };
                }
            }
        }
        Self {
            worded: worded_lines(program),
            roles,
        }
    }
}
