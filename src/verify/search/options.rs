//! The ways to go on from a state.

use super::Step;
use super::player::{Halt, Player};
use crate::machine::{Ask, Domain, Heap, Op, Pc, Type, Value};
use crate::verify::tuning::*;

/// How the listed options relate to all that there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    Whole,
    /// Those that rest on a guess are left out.
    WithoutGuesses,
    /// No proof may rest on this state.
    Sampled,
}

impl Player<'_> {
    /// Whether the answer to a question can matter. If not, the default one serves.
    #[inline]
    pub fn is_decision(&self, ask: Ask) -> bool {
        let (pc, slice) = (self.machine.control.pc, self.setting.slice);
        let matters = match ask {
            Ask::Entry { .. } => true,
            Ask::External(_) => slice.matters(pc) || slice.fallback_matters(pc),
            // The answer stands until the next line, and a later read may matter.
            Ask::Variable(slot) => {
                // A line end may ask for several, which only their order tells apart.
                slice.follows(slot)
                    || slice.tells_lines()
                        && matches!(self.setting.program.op(pc), Op::Newline | Op::HasControl(_))
            }
            _ => slice.matters(pc),
        };
        matters || self.keys.is_scripted(pc)
    }

    pub fn options(&mut self, options: &mut Vec<Step>) -> Listing {
        options.clear();
        match self.halt {
            Halt::Failed | Halt::Cut => Listing::Whole,
            Halt::Choices => {
                // A thread can offer one choice several times, and only then can a place come again.
                let is_repeated = !self.machine.choices().is_sorted_by(|a, b| a.pc < b.pc);
                self.offered.clear();
                for choice in self.machine.choices() {
                    let mut same = 0;
                    if is_repeated {
                        let count = self.offered.entry(choice.pc).or_default();
                        (same, *count) = (*count, *count + 1);
                    }
                    options.push(Step {
                        at: choice.pc,
                        answer: Value::Int(same),
                    });
                }
                Listing::Whole
            }
            Halt::Ask(ask) => {
                let mut answers = Vec::new();
                let listing = self.answers(ask, &mut answers);
                options.extend(answers.into_iter().map(|answer| Step {
                    at: self.machine.control.pc,
                    answer,
                }));
                listing
            }
        }
    }

    pub fn random_option(
        &mut self,
        options: &mut Vec<Step>,
        random: &mut fastrand::Rng,
    ) -> Option<Step> {
        self.options(options);
        self.finds.work += 20 + 2 * options.len() as u64;
        // A choice that is offered for each item of a list is no likelier than another.
        let firsts = options.iter().filter(|it| it.answer == Value::Int(0));
        let count = firsts.clone().count();
        if self.halt == Halt::Choices && count < options.len() {
            let at = { firsts }.nth(random.usize(..count))?.at;
            options.retain(|option| option.at == at);
        }
        random.choice(&*options).copied()
    }

    /// Plays one turn. Says whether play can go on from there.
    pub fn play_at_random(&mut self, options: &mut Vec<Step>, random: &mut fastrand::Rng) -> bool {
        let mut draws = 0;
        while !self.is_spent()
            && !self.is_at_max_depth()
            && let Some(step) = self.random_option(options, random)
        {
            self.take(step);
            self.finds.states += 1;
            let goes_on = self.watch_draws(&mut draws);
            if !goes_on || draws == 0 {
                return goes_on;
            }
        }
        false
    }

    /// Roughly where it stands between two turns, by the last choice on offer. 0 between two runs.
    pub fn place(&self) -> Pc {
        let last = self.machine.choices().last();
        last.filter(|_| self.halt == Halt::Choices)
            .map_or(0, |choice| choice.pc + 1)
    }

    fn answers(&self, ask: Ask, answers: &mut Vec<Value>) -> Listing {
        let (setting, pc) = (&self.setting, self.machine.control.pc);
        let game = &setting.program.game;
        let fixed_type = self.machine.fixed_type(ask);
        let supplied = |domain: &Domain, samples, typical, answers: &mut _| match fixed_type {
            Some(kind) if *domain == Domain::Anything => {
                list_type(kind, samples, typical, &setting.program.heap, answers)
            }
            _ => list(domain, samples, typical, answers),
        };
        match ask {
            Ask::Skip => {
                answers.extend([false, true].map(Value::Bool));
                Listing::Whole
            }
            Ask::Fraction => list(
                &Domain::Floats(0.0, Ask::MAX_FRACTION),
                setting.samples.at(pc),
                Value::float(0.0),
                answers,
            ),
            Ask::Number(low, high) => list(
                &Domain::Ints(low, high),
                setting.samples.at(pc),
                Value::Int(0),
                answers,
            ),
            Ask::Variable(slot) => {
                answers.push(Value::Void);
                if !setting.guesses && game.guessed.contains(&slot) {
                    return Listing::WithoutGuesses;
                }
                // Text or a list that this task has made means nothing to another.
                let typical = match self.machine.slots.get(slot) {
                    Value::Text(_) | Value::List(_) => setting.program.slots[slot as usize].initial,
                    held => held,
                };
                // A list is also compared with numbers, by its size, but the game is taken to keep it a list.
                let mut samples = setting.samples.of(slot).to_vec();
                samples
                    .retain(|sample| typical.kind() != Type::List || sample.kind() == Type::List);
                supplied(&game.variables[&slot], &samples, typical, answers)
            }
            Ask::External(id) => {
                let stub = setting.program.externals[id as usize].stub;
                let domain = game.results.get(&id);
                if domain.is_none_or(|domain| *domain == Domain::Anything) {
                    answers.push(Value::Void);
                }
                match domain {
                    None if !setting.guesses => Listing::WithoutGuesses,
                    Some(Domain::Anything) | None if !setting.slice.matters(pc) => {
                        // The result is unused, but the game's function doesn't do what the fallback does.
                        answers.push(stub);
                        Listing::Whole
                    }
                    _ => supplied(
                        domain.unwrap_or(&Domain::Anything),
                        setting.samples.at(pc),
                        stub,
                        answers,
                    ),
                }
            }
            _ => {
                answers.extend(self.machine.answers(ask));
                let all = answers.len();
                answers.retain(|&answer| setting.guesses || !setting.program.is_guess(pc, answer));
                if answers.len() == all {
                    Listing::Whole
                } else {
                    Listing::WithoutGuesses
                }
            }
        }
    }
}

/// The values to try where the game may supply any of one type.
fn list_type(
    kind: Type,
    samples: &[Value],
    typical: Value,
    heap: &Heap,
    answers: &mut Vec<Value>,
) -> Listing {
    if kind == Type::Bool {
        answers.extend([false, true].map(Value::Bool));
        return Listing::Whole;
    }
    let mut fitting: Vec<Value> = match kind {
        Type::Float => with_midpoints(samples).map(Value::float).collect(),
        _ => samples.to_vec(),
    };
    fitting.extend(heap.texts().find(|text| !samples.contains(text)));
    fitting.retain(|sample| sample.kind() == kind);
    list(&Domain::Anything, &fitting, typical, answers)
}

/// The numbers among the samples, and one between each two that are less than a step apart.
fn with_midpoints(samples: &[Value]) -> impl Iterator<Item = f32> {
    let numbers = samples.iter().filter_map(|sample| sample.number());
    let mut numbers: Vec<f32> = numbers.map(|number| number as f32).collect();
    numbers.sort_unstable_by(f32::total_cmp);
    let close = numbers.windows(2).filter(|pair| pair[1] - pair[0] < 1.0);
    let between: Vec<f32> = close.map(|pair| pair[0].midpoint(pair[1])).collect();
    numbers.into_iter().chain(between)
}

/// `typical` tells the type where the samples don't.
fn list(domain: &Domain, samples: &[Value], typical: Value, answers: &mut Vec<Value>) -> Listing {
    let numbers = samples.iter().filter_map(|sample| sample.number());
    let first = answers.len();
    match *domain {
        Domain::OneOf(ref values) => {
            answers.extend(values);
            return Listing::Whole;
        }
        Domain::Ints(low, high) if low.abs_diff(high) < MAX_ENUMERATED => {
            answers.extend((low..=high).map(Value::Int));
            return Listing::Whole;
        }
        Domain::Ints(low, high) => {
            let wanted = numbers.map(|number| number as i32).chain([
                low,
                low + 1,
                low.midpoint(high),
                high - 1,
                high,
                0,
            ]);
            answers.extend(
                wanted
                    .filter(|number| (low..=high).contains(number))
                    .map(Value::Int),
            );
        }
        Domain::Floats(low, high) => {
            let wanted = with_midpoints(samples).chain([low, low.midpoint(high), high]);
            answers.extend(
                wanted
                    .filter(|number| (low..=high).contains(number))
                    .map(Value::float),
            );
        }
        Domain::Anything => {
            answers.extend(samples);
            match samples.first().unwrap_or(&typical).kind() {
                Type::Bool => answers.extend([false, true].map(Value::Bool)),
                Type::Int => answers.extend([0, 1, 2, -1, 100].map(Value::Int)),
                Type::Float => answers.extend([0.0, 1.0, 2.0, -1.0, 100.0].map(Value::float)),
                _ => answers.extend((typical.kind() != Type::Int).then_some(typical)),
            }
        }
    }
    let mut sampled = answers.split_off(first);
    sampled.sort_unstable();
    sampled.dedup();
    answers.extend(sampled);
    Listing::Sampled
}
