//! Checks the options and candidates of loaded code.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use crate::language::yarn::program::Op;

/// Offers come in one straight run, which ends in the instruction that chooses among them.
pub fn check(decoded: &[(usize, Op)]) -> Result<()> {
    // Whether the offers so far are options, once there are any.
    let mut pending: Option<bool> = None;
    let mut targets = BTreeSet::new();
    let mut first_offer = 0;
    for (at, op) in decoded {
        let is_option = matches!(op, Op::AddOption { .. } | Op::ShowOptions { .. });
        let is_sound = match op {
            Op::AddOption { .. } | Op::AddLineCandidate { .. } | Op::AddNodeCandidate { .. } => {
                if pending.is_none() {
                    first_offer = *at;
                }
                *pending.get_or_insert(is_option) == is_option
            }
            Op::ShowOptions { .. } | Op::SelectCandidate { .. } => {
                pending.take() == Some(is_option)
                    && targets.range(first_offer + 1..at + 1).next().is_none()
            }
            _ => pending.is_none() || computes(op),
        };
        ensure!(
            is_sound,
            "the options or candidates around instruction {at} are incomplete"
        );
        targets.extend(op.target());
    }
    Ok(())
}

/// Whether it can be part of an expression.
pub fn computes(op: &Op) -> bool {
    matches!(
        op,
        Op::Push(_) | Op::Load(_) | Op::Apply(..) | Op::CallStandard(_) | Op::CallGame { .. }
    )
}
