//! Values as text.

use super::{Heap, Program, Value};

impl Heap {
    /// The value as a story prints it.
    pub fn print(&self, value: Value, program: &Program) -> String {
        match value {
            Value::Target(id) => {
                format!("DivertTargetValue({})", program.targets[id as usize].name)
            }
            Value::List(id) => self.catalog.print(self.list(id)),
            _ => self.print_plain(value),
        }
    }

    /// The value as a writer would type it.
    pub fn describe(&self, value: Value, program: &Program) -> String {
        match value {
            Value::Text(id) => format!("\"{}\"", self.text(id)),
            Value::List(_) => format!("({})", self.print(value, program)),
            Value::Target(id) => format!("-> {}", program.targets[id as usize].name),
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => self.print_plain(value),
            _ => "nothing".into(),
        }
    }
}
