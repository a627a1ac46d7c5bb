//! Cuts the detours out of a path, where no breadth-first search has reached its end.

use super::path::turns;
use super::player::{Halt, Player, Position};
use super::{Find, Step};
use crate::vm::{Fault, FaultKind};

/// Leaves the best path that it finds among the player's finds.
pub fn cut_detours(player: &mut Player, find: Find, steps: &[Step]) {
    let program = player.setting.program;
    let start = player.position();
    let mut path: Vec<&[Step]> = turns(program, steps).collect();
    let mut size = (path.len() / 2).max(1);
    let mut has_shrunk = false;
    while !player.is_spent() {
        let mut before = start.clone();
        let mut at = 0;
        while at < path.len() && !player.is_spent() {
            // A detour ends where the choices that it left are on offer again.
            let can_resume = |&end: &usize| path.get(end).is_none_or(|turn| fits(&before, turn[0]));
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
            if !play_turn(player, path[at]) {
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

fn fits(position: &Position, step: Step) -> bool {
    match position.halt {
        Halt::Game => {
            step.at == Step::GAME
                && (position.cursor.is_start() || step.answer != crate::vm::Value::Void)
        }
        Halt::Choices => step.choice(&position.saved.control.offers).is_some(),
        _ => false,
    }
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
        let can_take = match player.halt {
            Halt::Game => turn[0].at == Step::GAME,
            _ => turn[0].choice(&player.machine.control.offers).is_some(),
        };
        if can_take {
            taken.push(turn);
            if !play_turn(player, turn) {
                break;
            }
        }
    }
    let is_reached = player.finds.paths.contains_key(&find);
    best.into_iter()
        .for_each(|cursor| _ = player.finds.note(find, cursor));
    is_reached.then_some(taken)
}

/// Answers each question as the turn did, where it still can. Says whether the turn finished.
fn play_turn(player: &mut Player, turn: &[Step]) -> bool {
    const MAX_EXTRA_DRAWS: usize = 200;
    let mut rest = &turn[1..];
    player.keys.script(rest);
    player.take(turn[0]);
    for asked in 0..turn.len() + MAX_EXTRA_DRAWS {
        let Halt::Ask(ask) = player.halt else { break };
        let at = player.machine.control.pc;
        let index = rest.iter().position(|step| step.at == at);
        let given = index
            .map(|index| rest[index].answer)
            .filter(|&answer| player.machine.allows(ask, answer));
        rest = &rest[index.map_or(0, |index| index + 1)..];
        // A question that comes round again may be a loop with no way out.
        if index.is_none_or(|_| rest.iter().any(|step| step.at == at))
            && asked.is_power_of_two()
            && player.is_caught_in_draws()
        {
            player.halt = player.fail(Fault {
                pc: at,
                kind: FaultKind::Loop,
            });
        } else {
            player.take(Step {
                at,
                answer: given.unwrap_or(player.machine.default_answer(ask)),
            });
        }
    }
    player.keys.script(&[]);
    !matches!(player.halt, Halt::Ask(_))
}
