//! Enums: their declarations, and looking up cases.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::yarn::program::{Enum, Type, Value};
use crate::language::yarn::report::Report;
use crate::language::yarn::syntax::tree;
use crate::language::yarn::text::show;

const PLAIN_TYPES: [(&str, Type); 6] = [
    ("number", Type::Number),
    ("Number", Type::Number),
    ("string", Type::String),
    ("String", Type::String),
    ("bool", Type::Bool),
    ("Bool", Type::Bool),
];

#[derive(Default)]
pub struct Enums {
    pub list: Vec<Enum>,
    by_name: FxHashMap<String, usize>,
    /// For each name of a case, its value in each enum that has it.
    cases: FxHashMap<String, BTreeMap<usize, Value>>,
}

impl Enums {
    pub fn declare(declared: &[tree::Enum], report: &mut Report) -> Self {
        let mut enums = Self::default();
        for declaration in declared
            .iter()
            .filter(|declaration| !declaration.name.is_empty())
        {
            let name = declaration.name.clone();
            if enums.type_named(&name).is_some() {
                report.error(
                    declaration.place,
                    format!("There is already a type called `{name}`."),
                );
                continue;
            }
            check_cases(declaration, report);
            let numbered = declaration.cases.iter().enumerate();
            let cases = numbered.map(|(index, case)| {
                (
                    case.name.clone(),
                    case.value.clone().unwrap_or(Value::Number(index as f32)),
                )
            });
            enums.add(Enum {
                name,
                cases: cases.collect(),
            });
        }
        enums
    }

    pub fn add(&mut self, new: Enum) {
        let index = self.list.len();
        self.by_name.insert(new.name.clone(), index);
        for (name, value) in &new.cases {
            self.cases
                .entry(name.clone())
                .or_default()
                .insert(index, value.clone());
        }
        self.list.push(new);
    }

    pub fn type_named(&self, name: &str) -> Option<Type> {
        let plain = PLAIN_TYPES.iter().find(|(plain, _)| *plain == name);
        plain
            .map(|&(_, plain)| plain)
            .or_else(|| self.by_name.get(name).copied().map(Type::Enum))
    }

    pub fn type_names(&self) -> impl Iterator<Item = &str> {
        let enums = self.list.iter().map(|known| known.name.as_str());
        enums.chain(["number", "string", "bool"])
    }

    /// The enum that a case belongs to, or `None` if several have a case of that name.
    pub fn owner(
        &self,
        of: Option<&str>,
        case: &str,
        report: &mut Report,
    ) -> Result<Option<Type>, String> {
        if let Some(name) = of {
            let Some(&index) = self.by_name.get(name) else {
                let hint = report.hint(name, self.by_name.keys().map(String::as_str));
                return Err(format!("There is no enum called `{name}`.{hint}"));
            };
            return Ok(Some(Type::Enum(index)));
        }
        let Some(owners) = self.cases.get(case) else {
            let hint = report.hint(case, self.cases.keys().map(String::as_str));
            return Err(format!("No enum has a case called `{case}`.{hint}"));
        };
        Ok(owners
            .keys()
            .next()
            .filter(|_| owners.len() == 1)
            .copied()
            .map(Type::Enum))
    }

    pub fn value(
        &self,
        owner: Option<Type>,
        case: &str,
        report: &mut Report,
    ) -> Result<Value, String> {
        let Some(Type::Enum(index)) = owner else {
            return Err(format!(
                "More than one enum has a case `{case}`. Put the enum's name before the dot."
            ));
        };
        let value = self.cases.get(case).and_then(|owners| owners.get(&index));
        value.cloned().ok_or_else(|| {
            let Enum { name, cases } = &self.list[index];
            let hint = report.hint(case, cases.iter().map(|(name, _)| name.as_str()));
            format!("The enum `{name}` has no case `{case}`.{hint}")
        })
    }

    /// What a variable of that type starts as when it isn't declared.
    pub fn default_value(&self, of: Type) -> Value {
        match of {
            Type::Number => Value::Number(0.0),
            Type::String => Value::String(String::new()),
            Type::Bool => Value::Bool(false),
            Type::Enum(index) => self.list[index].cases[0].1.clone(),
        }
    }

    /// For an enum, the type of its cases' values.
    pub fn plain_type(&self, of: Type) -> Type {
        match of {
            Type::Enum(index) => self.list[index].cases[0].1.plain_type(),
            plain => plain,
        }
    }

    /// A value of that type, as a message calls it.
    pub fn describe(&self, of: Type) -> String {
        match of {
            Type::Number => "a number".into(),
            Type::String => "a string".into(),
            Type::Bool => "true or false".into(),
            Type::Enum(index) => format!("a case of `{}`", self.list[index].name),
        }
    }
}

fn check_cases(declaration: &tree::Enum, report: &mut Report) {
    let cases = &declaration.cases;
    let valued = cases
        .iter()
        .find_map(|case| Some((&case.name, case.value.as_ref()?.plain_type())));
    let mut names = FxHashSet::default();
    let mut values = FxHashMap::default();
    for tree::Case { name, value, place } in cases {
        if !names.insert(name) {
            report.error(
                *place,
                format!("This enum already has a case called `{name}`."),
            );
        }
        let Some((first, value_type)) = valued else {
            continue;
        };
        let Some(value) = value else {
            report.error(
                *place,
                format!("`{name}` needs a value, because `{first}` has one."),
            );
            continue;
        };
        if value.plain_type() != value_type {
            let message = format!(
                "The values of `{first}` and `{name}` must both be numbers, or both be strings."
            );
            report.error(declaration.place, message);
        } else if let Some(other) = values.insert(show(value), name) {
            report.error(
                *place,
                format!("`{name}` has the same value as `{other}`. Each case needs its own."),
            );
        }
    }
}
