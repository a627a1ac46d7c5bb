//! The names that an expression can use, and the type of each of its terms.
//!
//! Types flow both ways: `<<if $lit>>` makes an undeclared `$lit` a bool. So [`Scope::infer`] sees
//! every expression before [`Scope::ops`] turns any into instructions.

use rustc_hash::FxHashMap;

use super::enums::Enums;
use super::slots::{Slot, Slots};
use crate::language::yarn::library::{Family, Operator, Standard};
use crate::language::yarn::program::{External, Op, Type};
use crate::language::yarn::project::Definition;
use crate::language::yarn::report::Report;
use crate::language::yarn::syntax::tree::Term;
use crate::source::Place;

#[derive(Default)]
pub struct Scope {
    pub slots: Slots,
    pub enums: Enums,
    variables: FxHashMap<String, Slot>,
    functions: FxHashMap<String, Signature>,
}

/// What the calls to one of the game's functions show of it.
#[derive(Clone)]
struct Signature {
    parameters: Vec<Slot>,
    returns: Slot,
    first_call: Option<Place>,
}

pub struct Inferred {
    pub result: Slot,
    /// One for each term: for an operator the type of its operands, else that of its value.
    terms: Vec<Slot>,
}

impl Scope {
    pub fn new(enums: Enums) -> Self {
        Self {
            enums,
            ..Self::default()
        }
    }

    pub fn variable(&mut self, name: &str) -> Slot {
        if let Some(&slot) = self.variables.get(name) {
            return slot;
        }
        let slot = self.slots.add(None);
        self.variables.insert(name.to_owned(), slot);
        slot
    }

    pub fn add_variable(&mut self, name: &str, holds: Option<Type>) {
        let slot = self.slots.add(holds);
        self.variables.insert(name.to_owned(), slot);
    }

    pub fn add_external(&mut self, external: &External) {
        let signature = Signature {
            parameters: external
                .parameters
                .iter()
                .map(|&known| self.slots.add(known))
                .collect(),
            returns: self.slots.add(external.returns),
            first_call: external.place,
        };
        self.functions.insert(external.name.clone(), signature);
    }

    /// Gives a function the types that its calls left open, and reports calls that don't fit.
    pub fn hold_to(&mut self, definition: &Definition, report: &mut Report) {
        let Definition { name, file, .. } = definition;
        let Some(used) = self.functions.get(name) else {
            return;
        };
        let (defined, given) = (definition.parameters.len(), used.parameters.len());
        if definition.has_fixed_count && defined != given {
            let message = format!("`{name}` takes {} in {file}, not {given}.", values(defined));
            return report.error(used.first_call, message);
        }
        let parameters = (1..).zip(used.parameters.iter().zip(&definition.parameters));
        let parts = parameters
            .map(|(number, (&slot, &defined))| (format!("Value {number}"), slot, defined))
            .chain([("The result".into(), used.returns, definition.returns)]);
        for (part, slot, defined) in parts {
            if let Some(defined) = defined
                && let Err(found) = self.slots.require(slot, defined)
                && self.enums.plain_type(found) != defined
            {
                let (defined, found) = (self.enums.describe(defined), self.enums.describe(found));
                let message = format!(
                    "{part} of `{name}` is {defined} in {file}, but the story has it as {found}."
                );
                report.error(used.first_call, message);
            }
        }
    }

    pub fn externals(&self) -> Vec<External> {
        let external = |(name, signature): (&String, &Signature)| External {
            name: name.clone(),
            parameters: signature
                .parameters
                .iter()
                .map(|&slot| self.slots.get(slot))
                .collect(),
            returns: self.slots.get(signature.returns),
            place: signature.first_call,
        };
        let mut externals: Vec<_> = self.functions.iter().map(external).collect();
        externals.sort_by(|a, b| a.name.cmp(&b.name));
        externals
    }

    pub fn infer(
        &mut self,
        terms: &[Term],
        place: Option<Place>,
        report: &mut Report,
    ) -> Result<Inferred, String> {
        let mut stack: Vec<Slot> = Vec::new();
        let mut slots = Vec::with_capacity(terms.len());
        for term in terms {
            let operands = stack.split_off(stack.len() - operand_count(term));
            let result = match term {
                Term::Value(value) => self.slots.add(value.plain_type()),
                Term::Variable(name) => self.variable(name),
                Term::Case { of, name } => {
                    self.slots
                        .add(self.enums.owner(of.as_deref(), name, report)?)
                }
                Term::Call { name, .. } => self.call(name, &operands, place)?,
                Term::Operator(operator) => self.operation(*operator, &operands)?,
                Term::Parentheses => operands[0],
            };
            slots.push(if matches!(term, Term::Operator(_)) {
                operands[0]
            } else {
                result
            });
            stack.push(result);
        }
        let result = stack.pop().unwrap_or_else(|| self.slots.add(None));
        Ok(Inferred {
            result,
            terms: slots,
        })
    }

    /// Lets a value go where `to` is wanted, as an enum's case can where its value could.
    pub fn convert(&mut self, from: Slot, to: Slot) -> Result<(), (String, String)> {
        match self.slots.unify(from, to) {
            Err((from, to)) if self.enums.plain_type(from) != to => {
                Err((self.enums.describe(from), self.enums.describe(to)))
            }
            _ => Ok(()),
        }
    }

    fn operation(&mut self, operator: Operator, operands: &[Slot]) -> Result<Slot, String> {
        let symbol = operator.symbol();
        if let Some(only) = only_type(operator) {
            for &operand in operands {
                self.slots.require(operand, only).map_err(|found| {
                    let (only, found) = (self.enums.describe(only), self.enums.describe(found));
                    format!("`{symbol}` works on {only}, but here it is given {found}.")
                })?;
            }
        } else if let Err((left, right)) = self.slots.unify(operands[0], operands[1]) {
            let joins_text = operator == Operator::Add && [left, right].contains(&Type::String);
            let hint = if joins_text {
                " `string(…)` turns any value into a string."
            } else {
                ""
            };
            let (left, right) = (self.enums.describe(left), self.enums.describe(right));
            return Err(format!(
                "Both sides of `{symbol}` must be of one type, but one is {left} and the other is {right}.{hint}"
            ));
        }
        Ok(if operator.is_arithmetic() {
            operands[0]
        } else {
            self.slots.add(Type::Bool)
        })
    }

    fn call(
        &mut self,
        name: &str,
        arguments: &[Slot],
        place: Option<Place>,
    ) -> Result<Slot, String> {
        let standard = Standard::named(name);
        let signature = match standard {
            Some(function) => self.standard_signature(function),
            None => self.game_signature(name, arguments.len(), place)?,
        };
        if signature.parameters.len() != arguments.len() {
            return Err(format!(
                "`{name}` takes {}, not {}.",
                values(signature.parameters.len()),
                arguments.len()
            ));
        }
        let verb = if standard.is_some() {
            "must be"
        } else {
            "is elsewhere"
        };
        for (index, (&argument, &parameter)) in
            arguments.iter().zip(&signature.parameters).enumerate()
        {
            if standard.is_none() && self.suits_a_plain_parameter(argument, parameter) {
                self.widen(name, index);
                continue;
            }
            self.convert(argument, parameter)
                .map_err(|(found, wanted)| {
                    format!(
                        "Value {} of `{name}` {verb} {wanted}, but here it is {found}.",
                        index + 1
                    )
                })?;
        }
        Ok(signature.returns)
    }

    fn standard_signature(&mut self, function: Standard) -> Signature {
        Signature {
            parameters: function
                .parameters()
                .iter()
                .map(|&known| self.slots.add(known))
                .collect(),
            returns: self.slots.add(function.returns()),
            first_call: None,
        }
    }

    fn game_signature(
        &mut self,
        name: &str,
        arguments: usize,
        place: Option<Place>,
    ) -> Result<Signature, String> {
        let signature = self
            .functions
            .entry(name.to_owned())
            .or_insert_with(|| Signature {
                parameters: (0..arguments).map(|_| self.slots.add(None)).collect(),
                returns: self.slots.add(None),
                first_call: place,
            });
        if signature.parameters.len() != arguments {
            let elsewhere = values(signature.parameters.len());
            return Err(format!(
                "`{name}` is given {elsewhere} elsewhere, but {arguments} here."
            ));
        }
        Ok(signature.clone())
    }

    /// The game's own declaration isn't at hand, so a parameter that was first given an enum's case
    /// may turn out to take any string, or any number.
    fn suits_a_plain_parameter(&self, argument: Slot, parameter: Slot) -> bool {
        let (Some(given), Some(first @ Type::Enum(_))) =
            (self.slots.get(argument), self.slots.get(parameter))
        else {
            return false;
        };
        let plain = self.enums.plain_type(first);
        given != first
            && (given == plain || (plain == Type::String && self.enums.plain_type(given) == plain))
    }

    fn widen(&mut self, function: &str, index: usize) {
        if let Some(signature) = self.functions.get_mut(function) {
            let narrow = self.slots.get(signature.parameters[index]);
            signature.parameters[index] = self
                .slots
                .add(narrow.map(|narrow| self.enums.plain_type(narrow)));
        }
    }

    /// A smart variable is still an [`Op::Load`] in the result.
    pub fn ops(
        &self,
        terms: &[Term],
        inferred: &Inferred,
        report: &mut Report,
    ) -> Result<Vec<Op>, String> {
        let mut ops = Vec::with_capacity(terms.len());
        for (term, &slot) in terms.iter().zip(&inferred.terms) {
            let op = match term {
                Term::Value(value) => Op::Push(value.clone()),
                Term::Variable(name) => Op::Load(name.clone()),
                Term::Case { name, .. } => {
                    Op::Push(self.enums.value(self.slots.get(slot), name, report)?)
                }
                Term::Call { name, arguments } => match Standard::named(name) {
                    Some(function) => Op::CallStandard(function),
                    None => Op::CallGame {
                        name: name.clone(),
                        arguments: *arguments,
                    },
                },
                Term::Operator(Operator::UnaryMinus) if ops.last_mut().is_some_and(Op::negate) => {
                    continue;
                }
                Term::Operator(operator) => self.apply(*operator, slot)?,
                Term::Parentheses => continue,
            };
            ops.push(op);
        }
        Ok(ops)
    }

    fn apply(&self, operator: Operator, operands: Slot) -> Result<Op, String> {
        // Only the game's results can still be of unknown type.
        let operands = self.slots.get(operands).unwrap_or(Type::Number);
        let family = match operands {
            Type::Number => Family::Number,
            Type::String => Family::String,
            Type::Bool => Family::Bool,
            Type::Enum(_) => Family::Enum,
        };
        if !operator.works_on(family) {
            let (symbol, found) = (operator.symbol(), self.enums.describe(operands));
            return Err(format!(
                "`{symbol}` works on numbers or strings, but here it is given {found}."
            ));
        }
        Ok(Op::Apply(family, operator))
    }
}

pub fn operand_count(term: &Term) -> usize {
    match term {
        Term::Value(_) | Term::Variable(_) | Term::Case { .. } => 0,
        Term::Call { arguments, .. } => *arguments,
        Term::Operator(operator) => operator.operands(),
        Term::Parentheses => 1,
    }
}

fn only_type(operator: Operator) -> Option<Type> {
    match operator {
        Operator::EqualTo | Operator::NotEqualTo | Operator::Add => None,
        _ if operator.is_logical() => Some(Type::Bool),
        _ => Some(Type::Number),
    }
}

fn values(count: usize) -> String {
    match count {
        0 => "no values".into(),
        1 => "1 value".into(),
        _ => format!("{count} values"),
    }
}
