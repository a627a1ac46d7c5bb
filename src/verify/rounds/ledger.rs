//! What each method has achieved on this story, so that the work goes to those that pay.

use std::collections::BTreeMap;

use crate::machine::Event;
use crate::verify::search::frontier::Gate;
use crate::verify::tuning::*;

/// A way to decide a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    /// Directed search, and then refinement.
    Directed,
    /// Sets of states.
    Check,
    Variation,
    Climb,
}

impl Method {
    pub const ALL: [Self; 4] = [Self::Directed, Self::Check, Self::Variation, Self::Climb];
}

/// A method, whether the gate leads to a line, and roughly how often the method has failed there.
type Account = (Method, bool, u32);

#[derive(Default)]
pub struct Ledger {
    tries: BTreeMap<(Event, Method), u32>,
    /// The tries and the successes.
    accounts: BTreeMap<Account, (u64, u64)>,
    /// The tries of this round.
    pending: Vec<(Event, Account)>,
}

impl Ledger {
    pub fn tries(&self, gate: &Gate, method: Method) -> u32 {
        self.tries.get(&(gate.event, method)).copied().unwrap_or(0)
    }

    fn account(&self, gate: &Gate, method: Method) -> Account {
        (
            method,
            gate.leads_to_line,
            self.tries(gate, method).min(TRIES_TOLD_APART),
        )
    }

    /// The work that one success is likely to take, by Laplace's rule of succession.
    pub fn price(&self, gate: &Gate, method: Method, work: u64) -> u64 {
        let account = self.accounts.get(&self.account(gate, method));
        let (tries, successes) = account.copied().unwrap_or_default();
        work.saturating_mul(tries + 2) / (successes + 1)
    }

    pub fn enter(&mut self, gate: &Gate, method: Method) {
        let account = self.account(gate, method);
        self.accounts.entry(account).or_default().0 += 1;
        *self.tries.entry((gate.event, method)).or_default() += 1;
        self.pending.push((gate.event, account));
    }

    /// Takes the tries of the round that have shown or ruled out something.
    pub fn settle(&mut self, paid: &[(Event, Method)]) {
        for (gate, account) in self.pending.drain(..) {
            self.accounts.entry(account).or_default().1 +=
                u64::from(paid.contains(&(gate, account.0)));
        }
    }
}
