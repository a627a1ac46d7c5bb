//! Cuts out of a path what it doesn't need: detours, and acts of the game.

use super::path::turns;
use super::player::{Halt, Player, Position};
use super::{Find, Step};
use crate::machine::{Program, Value};

/// Leaves the best path that it finds among the player's finds.
pub fn cut_detours(player: &mut Player, find: Find, steps: &[Step]) {
    let program = player.setting.program;
    let start = player.position();
    let mut path: Vec<&[Step]> = turns(program, steps).collect();
    if let Some(shorter) = same_entry(&path, program)
        .into_iter()
        .find_map(|turns| reaches(player, &start, &turns, find))
    {
        path = shorter;
    }
    let mut size = (path.len() / 2).max(1);
    let mut has_shrunk = false;
    while !player.is_spent() {
        let mut before = start.clone();
        let mut at = 0;
        while at < path.len() && !player.is_spent() {
            // A detour ends where the choices that it left are on offer again.
            player.restore(&before);
            let can_resume =
                |&end: &usize| path.get(end).is_none_or(|turn| player.can_take(turn[0]));
            let ends: Vec<usize> = (at + size..=path.len().min(at + 4 * size))
                .filter(can_resume)
                .take(2)
                .collect();
            let shorter = ends
                .into_iter()
                .find_map(|end| reaches(player, &before, &path[end..], find));
            if let Some(rest) = shorter {
                path.truncate(at);
                path.extend(rest);
                has_shrunk = true;
                continue;
            }
            player.restore(&before);
            if !player.play_turn(path[at]) {
                break;
            }
            before = player.position();
            at += 1;
        }
        match size {
            1 if !std::mem::take(&mut has_shrunk) => return,
            1 => {}
            _ => size /= 2,
        }
    }
}

/// A call that a fault doesn't need would be blamed for it. Leaves only the last path that worked.
pub fn drop_acts(player: &mut Player, find: Find, steps: &[Step]) {
    let program = player.setting.program;
    let start = player.position();
    let acts: Vec<usize> = (0..steps.len())
        .filter(|&at| steps[at].is_act(program))
        .collect();
    let (mut path, mut best) = (steps.to_vec(), None);
    for dropped in std::iter::once(&acts[..]).chain(acts.chunks(1)) {
        let mut trial = path.clone();
        dropped
            .iter()
            .for_each(|&at| trial[at].answer = Value::Bool(false));
        if trial == path || player.is_spent() {
            continue;
        }
        player.finds.paths.clear();
        let turns: Vec<&[Step]> = turns(program, &trial).collect();
        if reaches(player, &start, &turns, find).is_some() {
            best = Some(player.finds.paths[&find]);
            path = trial;
        }
    }
    player.finds.paths.clear();
    player.finds.paths.extend(best.map(|cursor| (find, cursor)));
}

/// Where the game jumps in many times, the likeliest ways to do without most of them: the last
/// jump alone, and all those to the same place.
fn same_entry<'s>(path: &[&'s [Step]], program: &Program) -> Vec<Vec<&'s [Step]>> {
    let runs: Vec<_> = path
        .chunk_by(|_, next| next[0].is_choice(program))
        .collect();
    let [_, .., last] = runs[..] else {
        return Vec::new();
    };
    let same = runs.iter().filter(|run| run[0][0] == last[0][0]);
    vec![
        last.to_vec(),
        same.flat_map(|run| run.iter().copied()).collect(),
    ]
}

/// Plays the turns that fit, and gives those that it took if they lead to the find.
fn reaches<'s>(
    player: &mut Player,
    from: &Position,
    turns: &[&'s [Step]],
    find: Find,
) -> Option<Vec<&'s [Step]>> {
    let best = player.finds.paths.remove(&find);
    if let Find::Event(event) = find {
        player.forget(event);
    }
    player.restore(from);
    let mut taken = Vec::new();
    for &turn in turns {
        if player.finds.paths.contains_key(&find)
            || matches!(player.halt, Halt::Failed | Halt::Cut)
            || player.is_spent()
        {
            break;
        }
        if player.can_take(turn[0]) {
            taken.push(turn);
            if !player.play_turn(turn) {
                break;
            }
        }
    }
    let is_reached = player.finds.paths.contains_key(&find);
    best.into_iter()
        .for_each(|cursor| _ = player.finds.note(find, cursor));
    is_reached.then_some(taken)
}
