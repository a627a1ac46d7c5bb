//! Says why a condition never comes out one way.

use super::need::Need;
use super::{Cause, Causes};
use crate::machine::{FrameKind, Op, Pc, Slot, SlotKind, Value};
use crate::project::settings::toml_key;
use crate::source::{Place, SectionKind};
use crate::verify::analysis::Var;

/// How many variables a sentence tells of.
const MAX_FACTS: usize = 3;
/// How many instructions may count visits before a function starts.
const MAX_WAY_IN: usize = 100;

/// Why a condition fails, and a further sentence on what to look at.
pub struct Reason {
    pub text: String,
    /// Where what it waits for is set.
    pub origin: Option<String>,
    advice: Option<String>,
}

impl Reason {
    fn new(text: String) -> Self {
        Self {
            text,
            origin: None,
            advice: None,
        }
    }

    pub fn in_full(self) -> String {
        let sentences = [Some(self.text), self.origin.or(self.advice)];
        Vec::from_iter(sentences.into_iter().flatten()).join(". ")
    }
}

impl Causes<'_> {
    /// Without `traces`, it doesn't look for the origin.
    pub(super) fn condition(
        &self,
        (pc, holds): (Pc, bool),
        from: Option<Place>,
        traces: bool,
    ) -> Reason {
        let (view, language) = (self.view, self.view.story.language);
        let at = view.locate(pc, from);
        let vars = self.blame.iter().flat_map(|it| it.borrow().variables(pc));
        let kinds: Vec<_> = vars.map(|var| self.kind(var)).collect();
        let claim = match (&kinds[..], view.program.op(pc), holds) {
            _ if kinds.contains(&Some(SlotKind::Sequence)) => {
                return Reason::new(format!(
                    "the sequence {at} never runs often enough to get this far"
                ));
            }
            ([Some(SlotKind::Exit)], ..) => {
                return Reason::new(format!("the {} {at} never returns", language.tunnel()));
            }
            ([Some(SlotKind::Once)], _, false) => {
                return Reason::new(format!("no path comes to the `once` {at} a second time"));
            }
            (_, Op::Offer(_), _) => format!("the {} {at} is never offered", language.choice()),
            (.., true) => format!("the condition {at} never holds"),
            (.., false) => format!("the condition {at} always holds"),
        };
        if let Some(slot) = self.culprit(Cause::Condition(pc, holds)) {
            let mut reason = self.only_ever(slot, &[(pc, holds)], from, traces);
            reason.text = format!("{claim}: {}", reason.text);
            return reason;
        }
        let is_hopeless = (self.blame.iter()).any(|it| it.borrow_mut().is_hopeless(pc, holds));
        if is_hopeless && !kinds.is_empty() {
            return Reason::new(format!(
                "{claim}, whatever its variables are; check its constants, and where it needs brackets"
            ));
        }
        let obstacles = self.obstacles(pc, holds);
        let (detail, needs) = match self.by_then(pc, &obstacles) {
            Some(facts) => (Some(format!("by then, {facts}")), obstacles),
            None => {
                let (needs, is_all) = self.needs(pc, holds);
                (self.never_together(&needs, is_all), needs)
            }
        };
        let mut origins = needs.iter().filter(|_| traces);
        Reason {
            origin: origins.find_map(|need| self.origin(pc, need, from)),
            ..Reason::new(match detail.or_else(|| self.results_of_call(pc)) {
                Some(detail) => format!("{claim}: {detail}"),
                None => claim,
            })
        }
    }

    /// What the variables that stand in the way are, where the condition reads them.
    fn by_then(&self, pc: Pc, obstacles: &[Need]) -> Option<String> {
        let mut facts = Vec::new();
        for need in obstacles {
            for var in self.variables(need) {
                let fact = self.fact(var, self.value_at(pc, var)?, need);
                facts.extend(fact.filter(|fact| !facts.contains(fact)));
            }
        }
        facts.truncate(MAX_FACTS);
        (!facts.is_empty()).then(|| facts.join(" and "))
    }

    fn fact(&self, var: Var, values: Value, need: &Need) -> Option<String> {
        let name = self.called(var);
        if let Some(items) = self.missing_items(need, values) {
            return Some(format!("{name} doesn't hold {items}"));
        }
        let (is_count, described) = (
            self.kind(var) == Some(SlotKind::Visits),
            self.describe(values),
        );
        let is_any_visit = is_count && self.comparison(need).is_none();
        Some(match described {
            _ if is_count && values == Value::Int(0) => format!("{name} has never been visited"),
            _ if is_any_visit => format!("{name} has always been visited"),
            Some(one) if !values.is_abstract() => format!("{} is always {one}", self.subject(var)),
            Some(several) => format!("{} is {several}", self.subject(var)),
            None => {
                let (_, operator, other) = self.comparison(need).filter(|it| it.0 == var)?;
                format!(
                    "{} isn't {}",
                    self.subject(var),
                    self.relation(need, operator, other)?
                )
            }
        })
    }

    fn never_together(&self, needs: &[Need], is_all: bool) -> Option<String> {
        let mut wanted = Vec::new();
        for need in needs {
            let vaguely = || {
                let names: Vec<_> = self
                    .variables(need)
                    .into_iter()
                    .map(|it| self.called(it))
                    .collect();
                format!("the right {}", names.join(" and "))
            };
            let words = self.describe_need(need).unwrap_or_else(vaguely);
            wanted.extend(Some(words).filter(|words| !wanted.contains(words)));
        }
        let end = match (wanted.len(), is_all) {
            (0, _) => return None,
            (1, _) => "",
            (_, true) => " together",
            (_, false) => " in a mix that will do",
        };
        let more = wanted.len().saturating_sub(MAX_FACTS + 1);
        wanted.truncate(MAX_FACTS + 1);
        wanted.extend((more > 0).then(|| format!("{more} more")));
        Some(format!(
            "no path gets there with {}{end}",
            wanted.join(" and ")
        ))
    }

    /// For a condition that reads no variable itself.
    fn results_of_call(&self, pc: Pc) -> Option<String> {
        let program = self.view.program;
        let mut own = (0..pc)
            .rev()
            .take_while(|&it| program.place(it) == program.place(pc));
        let called = own.find_map(|it| match program.op(it) {
            Op::Call(FrameKind::Function, target) => {
                let flow = &self.view.outcome.flow;
                let way_in =
                    std::iter::successors(Some(target), |&it| Some(flow.after(it).last()?.to));
                let mut sections = way_in
                    .take(MAX_WAY_IN)
                    .filter_map(|it| program.section_at(it));
                sections.find(|section| section.kind == SectionKind::Function)
            }
            _ => None,
        });
        Some(format!(
            "`{}` never returns what it needs there",
            called?.name
        ))
    }

    /// Tells of a variable that has the value which these conditions need nowhere in the story.
    pub fn only_ever(
        &self,
        slot: Slot,
        conditions: &[(Pc, bool)],
        from: Option<Place>,
        traces: bool,
    ) -> Reason {
        let (program, facts) = (self.view.program, self.view.outcome.facts.as_ref());
        let name = &program.slots[slot as usize].name;
        let values = facts.and_then(|facts| facts.trace.values[slot as usize]);
        let mut unmet = Vec::new();
        for &(pc, holds) in conditions {
            let is_unmet = |need: &Need| {
                self.variables(need).contains(&slot) && !self.can_meet(need, &|_| None)
            };
            unmet.extend(
                (self.needs(pc, holds).0.into_iter().filter(is_unmet)).map(|need| (pc, need)),
            );
        }
        let varies = values.is_some_and(Value::is_abstract);
        let first = unmet.first().map(|(_, need)| need).filter(|_| varies);
        let missing = first.and_then(|need| self.missing_items(need, values?));
        let wanted = first.and_then(|need| {
            let (_, operator, other) = self.comparison(need).filter(|it| it.0 == slot)?;
            self.relation(need, operator, other)
        });
        let mut text = match (missing, values.and_then(|it| self.describe(it)), wanted) {
            _ if first.is_some_and(|need| self.uses_empty_list(need)) => {
                format!(
                    "`{name}` is compared with a list that is empty. For all the items of a LIST, write `LIST_ALL(…)`"
                )
            }
            (Some(items), ..) => format!("`{name}` never holds {items}"),
            (_, Some(values), Some(wanted)) => {
                format!("`{name}` is only ever {values}, where it would have to be {wanted}")
            }
            (_, Some(values), None) => format!("`{name}` is only ever {values}"),
            (_, None, Some(wanted)) => format!("`{name}` is never {wanted}"),
            (_, None, None) => format!("`{name}` never has the value needed"),
        };
        let mut origins = unmet.iter().filter(|_| traces).take(MAX_FACTS);
        let origin = origins.find_map(|(pc, need)| self.origin(*pc, need, from));
        // A variable that the story changes, or means to, is hardly the game's.
        let may_be_games =
            !program.game.variables.contains_key(&slot) && origin.is_none() && !varies;
        let is_read = self.view.story.game.is_known;
        if may_be_games && is_read {
            text += ", and the game's code doesn't set it";
        }
        let advice = (may_be_games && !is_read).then(|| {
            let key = toml_key(name);
            format!(
                "If the game sets it, add `{key} = \"any\"` under [game.variables] in inkcheck.toml"
            )
        });
        Reason {
            text,
            origin,
            advice,
        }
    }
}
