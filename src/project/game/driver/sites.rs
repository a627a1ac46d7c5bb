//! Ties the game's routines to the places where it has control.

use std::collections::BTreeMap;

use super::{Driver, breaks_in, calls};
use crate::machine::tag::{self, Tag};
use crate::machine::{Cfg, Construct, Moment, Op, Origin, Pc, Slot, Value};

/// Gives the new address of each instruction that had to move.
pub fn attach(driver: &mut Driver, story_end: Pc) -> BTreeMap<Pc, Pc> {
    let mut moved = BTreeMap::new();
    if !breaks_in(driver.program) {
        return moved;
    }
    let (arming, call_sites) = (arming(driver), call_sites(driver, story_end));
    for pc in 0..story_end {
        let (op, origin) = (driver.program.op(pc), driver.program.origins[pc as usize]);
        if matches!(
            origin.construct,
            Construct::Assertion | Construct::AssertionFunction
        ) {
            continue;
        }
        driver.origin = origin;
        let groups = groups_at(driver, origin);
        let start = driver.here();
        let keep = |driver: &mut Driver| {
            driver.program.ops.push(op);
            driver.program.origins.push(origin);
            driver.here() - 1
        };
        let calls_here = call_sites.binary_search(&pc).is_ok();
        let new_pc = match op {
            Op::BeginTag if arming.contains_key(&pc) => {
                arming[&pc]
                    .iter()
                    .for_each(|&slot| driver.set(slot, Value::Bool(true)));
                keep(driver)
            }
            Op::Newline if calls_here || !groups.is_empty() => {
                driver.emit([Op::HasControl(Moment::Line)]);
                let new_pc = keep(driver);
                driver.when(true, |driver| {
                    act(driver, &groups, Moment::Line, calls_here)
                });
                new_pc
            }
            Op::Done | Op::End if !groups.is_empty() => {
                driver.emit([Op::HasControl(Moment::Stop), Op::JumpIf(start + 3)]);
                let new_pc = keep(driver);
                act(driver, &groups, Moment::Stop, false);
                driver.emit([Op::Jump(new_pc)]);
                new_pc
            }
            Op::Offer(id) if !driver.program.offer_at(pc).is_fallback => {
                act(driver, &groups, Moment::Choices, true);
                if driver.here() > start {
                    let body = std::mem::replace(&mut driver.program.offers[id as usize].pc, start);
                    driver.emit([Op::Jump(body)]);
                }
                continue;
            }
            _ => continue,
        };
        driver.emit(op.goes_on().then_some(Op::Jump(pc + 1)));
        driver.program.ops[pc as usize] = Op::Jump(start);
        moved.insert(pc, new_pc);
    }
    moved
}

/// A tag stays armed wherever flow goes on, so its group is looked at everywhere.
fn groups_at(driver: &Driver, origin: Origin) -> Vec<usize> {
    let stands_in = |&index: &usize| {
        let group = &driver.groups[index];
        group.armed.is_some() || is_in(driver, index, origin)
    };
    (0..driver.groups.len()).filter(stands_in).collect()
}

fn is_in(driver: &Driver, group: usize, origin: Origin) -> bool {
    let from = driver.groups[group].trigger.from.as_ref();
    from.is_none_or(|from| {
        origin
            .section
            .is_some_and(|section| from.contains(&section))
    })
}

/// By the start of each tag that some jump waits for, the flags that it raises.
fn arming(driver: &Driver) -> BTreeMap<Pc, Vec<Slot>> {
    let flags = |(pc, tag): (Pc, Tag)| {
        let groups = driver.groups.iter().enumerate().filter(|(index, group)| {
            group
                .trigger
                .tag
                .as_ref()
                .is_some_and(|wanted| tag.may_be(wanted))
                && is_in(driver, *index, driver.program.origins[pc as usize])
        });
        (
            pc,
            groups
                .filter_map(|(_, group)| group.armed)
                .collect::<Vec<_>>(),
        )
    };
    let tags = tag::all(driver.program).into_iter().map(flags);
    tags.filter(|(_, flags)| !flags.is_empty()).collect()
}

/// The line ends after which the game may call a function, in order.
fn call_sites(driver: &Driver, story_end: Pc) -> Vec<Pc> {
    let program = &*driver.program;
    if driver.calls.is_none() {
        return Vec::new();
    }
    let flow = Cfg::of(program);
    let urgent = calls::urgent(program, &flow, story_end);
    let is_site = |&pc: &Pc| {
        program.op(pc) == Op::Newline
            && urgent.contains(pc as usize)
            && !calls::follows_same_state(program, &flow, pc)
    };
    (0..story_end).filter(is_site).collect()
}

fn act(driver: &mut Driver, groups: &[usize], moment: Moment, may_call: bool) {
    for &group in groups {
        let routine = Some(driver.groups[group].routines[&moment]);
        let Some(armed) = driver.groups[group].armed else {
            driver.call(routine);
            continue;
        };
        driver.emit([Op::Load(armed)]);
        driver.when(true, |driver| {
            driver.set(armed, Value::Bool(false));
            driver.call(routine);
        });
    }
    driver.call(driver.calls.filter(|_| may_call));
}
