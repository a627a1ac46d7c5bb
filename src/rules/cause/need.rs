//! What a condition waits for: the comparisons in it that stand in the way, and those in words.

use super::Causes;
use crate::machine::{Binary, Link, Op, Pc, SlotKind, Unary, Value};
use crate::rules::words;
use crate::verify::analysis::{Term, Var};

/// How far before a condition the reads of its variables are looked for.
const MAX_STEPS_BACK: usize = 500;

/// One comparison or flag of a condition, and how it would have to come out.
#[derive(Clone, PartialEq)]
pub struct Need {
    pub term: Term,
    pub holds: bool,
}

impl Need {
    /// The two sides of an `and` or an `or`, and whether both are needed.
    fn sides(&self) -> Option<([Self; 2], bool)> {
        let Term::Binary(operator @ (Binary::And | Binary::Or), sides) = &self.term else {
            return None;
        };
        let sides = [&sides.0, &sides.1].map(|side| Self::new(side, self.holds));
        Some((sides, (*operator == Binary::And) == self.holds))
    }

    fn new(term: &Term, holds: bool) -> Self {
        match term {
            Term::Unary(Unary::Truth, inner) => Self::new(inner, holds),
            Term::Unary(Unary::Not, inner) => Self::new(inner, !holds),
            _ => Self {
                term: term.clone(),
                holds,
            },
        }
    }

    /// Adds each of its comparisons that is `wanted`, and says if that makes the whole so. A whole
    /// that needs only one of its sides is wanted only if both are.
    fn gather(self, wanted: &mut impl FnMut(&Self) -> bool, found: &mut Vec<Self>) -> bool {
        let Some((sides, needs_both)) = self.sides() else {
            let is_wanted = wanted(&self);
            found.extend(Some(self).filter(|need| is_wanted && !found.contains(need)));
            return is_wanted;
        };
        let before = found.len();
        let [left, right] = sides.map(|side| side.gather(wanted, found));
        let is_wanted = if needs_both {
            left || right
        } else {
            left && right
        };
        if !is_wanted {
            found.truncate(before);
        }
        is_wanted
    }
}

impl Causes<'_> {
    /// The parts of a condition that can't be met with the values that get there. None is to blame
    /// if it is only their combination that never occurs.
    pub(super) fn obstacles(&self, pc: Pc, holds: bool) -> Vec<Need> {
        let mut found = Vec::new();
        let is_unmet = &mut |need: &Need| !self.can_meet(need, &|var| self.value_at(pc, var));
        let mut wholes = self.wholes(pc, holds).into_iter();
        match wholes.all(|whole| whole.gather(is_unmet, &mut found)) {
            true => found,
            false => Vec::new(),
        }
    }

    /// Every part of a condition that the writer wrote, and whether all are needed at once.
    pub(super) fn needs(&self, pc: Pc, holds: bool) -> (Vec<Need>, bool) {
        fn needs_all(need: &Need) -> bool {
            (need.sides()).is_none_or(|(sides, both)| both && sides.iter().all(needs_all))
        }
        let (wholes, mut found) = (self.wholes(pc, holds), Vec::new());
        let is_all = matches!(&wholes[..], [only] if needs_all(only));
        for whole in wholes {
            whole.gather(&mut |_| true, &mut found);
        }
        // A once-only choice reads its own count.
        let program = self.view.program;
        let own = matches!(program.op(pc), Op::Offer(_)).then(|| program.offer_at(pc).once);
        found.retain(|need| self.variables(need).iter().any(|&it| Some(Some(it)) != own));
        (found, is_all)
    }

    fn wholes(&self, pc: Pc, holds: bool) -> Vec<Need> {
        let forms = self.blame.iter().flat_map(|blame| blame.borrow().forms(pc));
        forms.map(|form| Need::new(form, holds)).collect()
    }

    pub(super) fn can_meet(&self, need: &Need, given: &dyn Fn(Var) -> Option<Value>) -> bool {
        (self.blame.as_ref()).is_none_or(|blame| {
            blame
                .borrow_mut()
                .can_be_with(&need.term, need.holds, given)
        })
    }

    /// Those that have a name in the story.
    pub(super) fn variables(&self, need: &Need) -> Vec<Var> {
        use SlotKind::*;
        let mut vars = Vec::new();
        need.term.walk(&mut |term| {
            if let Term::Read(variable) = term
                && let var = self.view.program.number_of(*variable)
                && matches!(self.kind(var), None | Some(Variable | Visits | Age))
                && !vars.contains(&var)
            {
                vars.push(var);
            }
        });
        vars
    }

    /// The values that a variable has where a condition reads it.
    pub(super) fn value_at(&self, pc: Pc, var: Var) -> Option<Value> {
        let (trace, flow) = (
            &self.view.outcome.facts.as_ref()?.trace,
            &self.view.outcome.flow,
        );
        let only_way_back = |&pc: &Pc| match flow.before(pc) {
            [edge] if matches!(edge.link, Link::Next | Link::Branch(_)) => Some(edge.from),
            _ => None,
        };
        let earlier = std::iter::successors(only_way_back(&pc), only_way_back);
        let read = (earlier.take(MAX_STEPS_BACK)).find(|&it| trace.reads.contains(&(it, var)));
        let there = read.and_then(|read| trace.read_values.get(&read).copied());
        there.or(trace.values[var as usize])
    }

    /// "`gold` at least 5", or "`hall` not yet visited".
    pub(super) fn describe_need(&self, need: &Need) -> Option<String> {
        let (var, operator, other) = match self.comparison(need) {
            Some(comparison) => comparison,
            None => {
                let Term::Read(variable) = need.term else {
                    return None;
                };
                let var = self.view.program.number_of(variable);
                let state = match (self.kind(var), need.holds) {
                    (Some(SlotKind::Visits), true) => "visited",
                    (Some(SlotKind::Visits), false) => "not yet visited",
                    (_, true) => "true",
                    (_, false) => "false",
                };
                return Some(format!("{} {state}", self.called(var)));
            }
        };
        Some(format!(
            "{} {}",
            self.subject(var),
            self.relation(need, operator, other)?
        ))
    }

    /// "at least 5"
    pub(super) fn relation(&self, need: &Need, operator: Binary, other: &Term) -> Option<String> {
        use Binary::*;
        let relation = match (operator, need.holds) {
            (Equal, true) | (NotEqual, false) => "equal to",
            (Equal, false) | (NotEqual, true) => "other than",
            (Less, true) | (GreaterOrEqual, false) => "less than",
            (Less, false) | (GreaterOrEqual, true) => "at least",
            (Greater, true) | (LessOrEqual, false) => "more than",
            (Greater, false) | (LessOrEqual, true) => "at most",
            (Has, true) | (Hasnt, false) => "holding",
            (Has, false) | (Hasnt, true) => "lacking",
            _ => return None,
        };
        let other = match *other {
            Term::Known(value) if matches!(operator, Has | Hasnt) => {
                format!("`{}`", self.describe(value)?.trim_matches(['(', ')', '"']))
            }
            Term::Known(value) => self.describe(value)?,
            Term::Read(variable) => self.called(self.view.program.number_of(variable)),
            _ => return None,
        };
        Some(format!("{relation} {other}"))
    }

    /// A need as a variable, an operator and something else, with the variable first.
    pub(super) fn comparison<'n>(&self, need: &'n Need) -> Option<(Var, Binary, &'n Term)> {
        use Binary::*;
        let Term::Binary(operator, sides) = &need.term else {
            return None;
        };
        let (variable, operator, other) = match (&**sides, *operator) {
            ((Term::Read(variable), other), operator) => (variable, operator, other),
            ((other, Term::Read(variable)), Equal | NotEqual) => (variable, *operator, other),
            ((other, Term::Read(variable)), Less) => (variable, Greater, other),
            ((other, Term::Read(variable)), Greater) => (variable, Less, other),
            ((other, Term::Read(variable)), LessOrEqual) => (variable, GreaterOrEqual, other),
            ((other, Term::Read(variable)), GreaterOrEqual) => (variable, LessOrEqual, other),
            _ => return None,
        };
        Some((self.view.program.number_of(*variable), operator, other))
    }

    /// The items that a list would have to hold, of which these values never have one.
    pub(super) fn missing_items(&self, need: &Need, values: Value) -> Option<String> {
        let facts = self.view.outcome.facts.as_ref()?;
        let (_, operator, &Term::Known(Value::List(wanted))) = self.comparison(need)? else {
            return None;
        };
        let wants_all = matches!(
            (operator, need.holds),
            (Binary::Has, true) | (Binary::Hasnt, false)
        );
        let blame = self.blame.as_ref().filter(|_| wants_all)?.borrow();
        let items = facts.heap.list(wanted).items.iter();
        let missing = items.filter(|&&item| !blame.may_hold(values, item));
        let names = words::names(missing.map(|&item| facts.heap.catalog.name(item)));
        (!names.is_empty()).then_some(names)
    }

    /// Whether it measures something against a list with no items, which is then what is wrong.
    pub(super) fn uses_empty_list(&self, need: &Need) -> bool {
        let heap = self.view.outcome.heap(self.view.program);
        let is_empty =
            |side: &Term| matches!(*side, Term::Known(value) if heap.empty_list(value).is_some());
        let mut found = false;
        need.term.walk(&mut |term| {
            found |= matches!(term, Term::Binary(operator, sides)
                if !matches!(operator, Binary::Equal | Binary::NotEqual) && (is_empty(&sides.0) || is_empty(&sides.1)));
        });
        found
    }

    pub(super) fn describe(&self, values: Value) -> Option<String> {
        let facts = self.view.outcome.facts.as_ref()?;
        facts.set(values).describe(self.view.program, &facts.heap)
    }

    pub(super) fn kind(&self, var: Var) -> Option<SlotKind> {
        self.view
            .program
            .slots
            .get(var as usize)
            .map(|slot| slot.kind)
    }

    /// "`gold`", or "the count of `hall`".
    pub(super) fn subject(&self, var: Var) -> String {
        match self.kind(var) {
            Some(SlotKind::Visits) => format!("the count of {}", self.called(var)),
            Some(SlotKind::Age) => format!("the number of turns since {}", self.called(var)),
            _ => self.called(var),
        }
    }

    /// Its name as the writer knows it. Compiling drops a choice's label, so that is read from its line.
    pub(super) fn called(&self, var: Var) -> String {
        let slot = self.view.program.slots.get(var as usize);
        let place = slot.filter(|it| matches!(it.kind, SlotKind::Visits | SlotKind::Age));
        let label = place.and_then(|slot| slot.place).and_then(|place| {
            let line = self
                .view
                .story
                .sources
                .line(place)
                .trim_start_matches([' ', '\t', '-']);
            let after = line
                .strip_prefix(['*', '+'])?
                .trim_start_matches([' ', '\t', '*', '+']);
            Some(after.strip_prefix('(')?.split_once(')')?.0.trim())
        });
        format!("`{}`", label.unwrap_or(self.name(var)))
    }
}
