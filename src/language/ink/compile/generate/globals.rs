//! Global variables and lists.

use super::Generator;
use crate::language::ink::compile::layout::ROOT;
use crate::language::ink::compile::symbols::{Symbols, TOP};
use crate::language::ink::json::tree::{Command, Item, ListDefinition};
use crate::language::ink::syntax::ast::{Expr, List, Part, PartKind};

impl<'a> Generator<'a, '_> {
    /// The container that the runtime runs once, before the story, to set every global.
    pub fn globals(&mut self) {
        if self.symbols.scopes[TOP].variables.is_empty() {
            return;
        }
        (self.out, self.place) = (ROOT, None);
        self.out = self.attached("global decl");
        self.in_logic(|this| {
            for &(part, scope) in &this.symbols.globals {
                this.scope = scope;
                this.on_line(part.place, |this| this.global(part));
            }
        });
        self.command(Command::End);
    }

    fn global(&mut self, part: &'a Part) {
        let name = match &part.kind {
            PartKind::Variable { name, value } => {
                self.first_value(name, value);
                name
            }
            PartKind::List(list) => {
                self.emit(first_items(list));
                &list.name
            }
            _ => return,
        };
        self.emit(Item::Assign {
            name: name.clone(),
            is_global: true,
            is_declaration: true,
        });
    }

    fn first_value(&mut self, name: &str, value: &'a Expr) {
        if let Expr::Name(other) = value
            && !self.symbols.is_fixed_value(other)
            && (self.counted_target(other).is_some()
                || self.symbols.variable_owner(other, self.scope).is_some())
        {
            self.error(format!(
                "`{name}` can't start as `{other}`, which changes as the story runs. Give it a \
                 fixed value, and write `~ {name} = {other}` in the story."
            ));
        }
        self.value(value);
    }
}

fn first_items(list: &List) -> Item {
    let held = list.items.iter().filter(|item| item.starts_in_list);
    let items: Vec<_> = held
        .map(|item| (format!("{}.{}", list.name, item.name), item.value))
        .collect();
    // Only an empty list has to say where its items come from.
    let origins = Vec::from_iter(items.is_empty().then(|| list.name.clone()));
    Item::List { items, origins }
}

pub fn list_definitions(symbols: &Symbols) -> Vec<ListDefinition> {
    let definition = |(part, _): &(&Part, _)| match &part.kind {
        PartKind::List(List { name, items }) => Some(ListDefinition {
            name: name.clone(),
            items: items
                .iter()
                .map(|item| (item.name.clone(), item.value))
                .collect(),
        }),
        _ => None,
    };
    symbols.globals.iter().filter_map(definition).collect()
}
