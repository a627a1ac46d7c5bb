//! Smart variables, which are written out in full wherever they are used.

use rustc_hash::FxHashMap;

use super::checked::{Checked, Declared};
use crate::language::yarn::program::{Instruction, Op, SmartVariable, Value};
use crate::language::yarn::report::Report;
use crate::language::yarn::syntax::tree::Expression;

/// Thirty smart variables that each use the next one twice would come to a billion instructions.
const MAX_COPIED_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    New,
    Open,
    Done,
}

/// Puts each after those that it uses, and reports loops.
pub fn in_order_of_use<'a>(
    smart: &[Declared<'a>],
    expressions: &[Expression],
    report: &mut Report,
) -> Vec<Declared<'a>> {
    let by_name: FxHashMap<_, _> = smart
        .iter()
        .map(|declared| declared.name)
        .zip(0..)
        .collect();
    let uses = |index: usize| {
        let variables = expressions[smart[index].expression].variables();
        variables.filter_map(|name| by_name.get(name).copied())
    };
    let mut marks = vec![Mark::New; smart.len()];
    let mut ordered = Vec::new();
    for root in 0..smart.len() {
        if marks[root] != Mark::New {
            continue;
        }
        marks[root] = Mark::Open;
        let mut path = vec![(root, uses(root))];
        while let Some((current, rest)) = path.last_mut() {
            let declared = smart[*current];
            match rest.next() {
                None => {
                    marks[*current] = Mark::Done;
                    ordered.push(declared);
                    path.pop();
                }
                Some(used) if marks[used] == Mark::New => {
                    marks[used] = Mark::Open;
                    path.push((used, uses(used)));
                }
                Some(used) if marks[used] == Mark::Open => {
                    report.error(
                        expressions[declared.expression].place,
                        in_a_loop(declared.name, smart[used].name),
                    );
                }
                Some(_) => {}
            }
        }
    }
    ordered
}

fn in_a_loop(name: &str, used: &str) -> String {
    if name == used {
        return format!("`{name}` is worked out from itself. To change a variable, use `set`.");
    }
    format!("`{name}` is worked out from `{used}`, which in turn depends on `{name}`.")
}

/// Writes smart variables out in every expression, and returns their own code. `None` after an error.
pub fn expand_all(
    expressions: &[Expression],
    checked: &mut Checked,
    report: &mut Report,
) -> Option<Vec<SmartVariable>> {
    let mut expander = Expander::default();
    let mut expand = |expander: &mut Expander, ops: &mut Vec<Op>, place| {
        let expanded = expander.expand(std::mem::take(ops));
        expanded
            .map(|expanded| *ops = expanded)
            .map_err(|message| report.error(place, message))
            .ok()
    };
    let mut smart_variables = Vec::new();
    for &Declared {
        name,
        expression,
        holds,
    } in &checked.smart_variables
    {
        let place = Some(expressions[expression].place);
        let mut ops = std::mem::take(&mut checked.code[expression]);
        expand(&mut expander, &mut ops, place)?;
        let instructions = ops
            .iter()
            .map(|op| Instruction {
                op: op.clone(),
                place,
            })
            .collect();
        smart_variables.push(SmartVariable {
            name: name.to_owned(),
            holds,
            instructions,
            place,
        });
        expander.define(name, ops);
    }
    for (ops, expression) in checked.code.iter_mut().zip(expressions) {
        expand(&mut expander, ops, Some(expression.place))?;
    }
    Some(smart_variables)
}

#[derive(Default)]
pub struct Expander<'a> {
    definitions: FxHashMap<&'a str, (Vec<Op>, usize)>,
    copied_bytes: usize,
}

impl<'a> Expander<'a> {
    /// `ops` must be expanded already.
    pub fn define(&mut self, name: &'a str, ops: Vec<Op>) {
        let bytes = ops.iter().map(size_in_bytes).sum();
        self.definitions.insert(name, (ops, bytes));
    }

    pub fn expand(&mut self, ops: Vec<Op>) -> Result<Vec<Op>, String> {
        let mut expanded = Vec::with_capacity(ops.len());
        for op in ops {
            let definition = match &op {
                Op::Load(name) => self.definitions.get_key_value(name.as_str()),
                _ => None,
            };
            let Some((name, (ops, bytes))) = definition else {
                expanded.push(op);
                continue;
            };
            self.copied_bytes += bytes;
            if self.copied_bytes > MAX_COPIED_BYTES {
                return Err(format!(
                    "Written out in full, `{name}` and the other smart variables are too long. \
                     Keep some in ordinary variables."
                ));
            }
            expanded.extend_from_slice(ops);
        }
        Ok(expanded)
    }
}

fn size_in_bytes(op: &Op) -> usize {
    size_of::<Op>()
        + match op {
            Op::Push(Value::String(text)) | Op::Load(text) | Op::CallGame { name: text, .. } => {
                text.len()
            }
            _ => 0,
        }
}
