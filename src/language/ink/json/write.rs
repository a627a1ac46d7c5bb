//! Writing a story as inklecate does, down to the spelling of numbers.

use std::fmt::{Display, Write};

use super::tree::{ChoiceFlags, Container, DivertKind, Item, Story};
use super::{CURRENT_VERSION, with_stack};
use crate::machine::print_float;

pub fn write(story: &Story) -> String {
    let mut json = Writer::default();
    json.open('{');
    json.key("inkVersion").literal(CURRENT_VERSION);
    json.key("root").container(&story.root, None);
    json.key("listDefs").open('{');
    for list in &story.lists {
        json.key(&list.name).list_items(&list.items);
    }
    json.close('}');
    json.close('}');
    json.text
}

#[derive(Default)]
struct Writer {
    text: String,
}

impl Writer {
    /// A container that is keyed by its name doesn't repeat it, so the caller says which to write.
    fn container(&mut self, container: &Container, name: Option<&str>) {
        self.open('[');
        for node in &container.content {
            self.item(&node.item);
        }
        let flags = count_flags(container);
        if container.named.is_empty() && flags == 0 && name.is_none() {
            self.literal("null");
        } else {
            self.open('{');
            for child in &container.named {
                self.key(child.name.as_deref().unwrap_or_default());
                with_stack(|| self.container(child, None));
            }
            if flags != 0 {
                self.key("#f").literal(flags);
            }
            if let Some(name) = name {
                self.key("#n").string(name);
            }
            self.close('}');
        }
        self.close(']');
    }

    fn item(&mut self, item: &Item) {
        match item {
            Item::Container(child) => with_stack(|| self.container(child, child.name.as_deref())),
            Item::Text(text) if text == "\n" => self.string(text),
            Item::Text(text) => self.prefixed_string("^", text),
            Item::Int(value) => self.literal(value),
            Item::Float(value) => self.literal(float(*value)),
            Item::Bool(value) => self.literal(value),
            Item::Void => self.string("void"),
            Item::Glue => self.string("<>"),
            Item::Command(command) => self.string(command.spelling()),
            Item::Native(native) => self.string(native.spelling()),
            Item::DivertTarget(path) => self.object(|json| json.key("^->").string(path)),
            Item::Variable(name) => self.object(|json| json.key("VAR?").string(name)),
            Item::ReadCount(path) => self.object(|json| json.key("CNT?").string(path)),
            Item::LegacyTag(text) => self.object(|json| json.key("#").string(text)),
            Item::List { items, origins } => self.object(|json| json.list(items, origins)),
            Item::VariablePointer { name, context } => self.object(|json| {
                json.key("^var").string(name);
                json.key("ci").literal(context);
            }),
            Item::Divert {
                kind,
                target,
                is_variable,
                is_conditional,
            } => self.object(|json| {
                json.key(divert_key(*kind)).string(target);
                json.flag("var", *is_variable);
                json.flag("c", *is_conditional);
                if let DivertKind::External { arguments: n @ 1.. } = kind {
                    json.key("exArgs").literal(n);
                }
            }),
            Item::Choice { target, flags } => self.object(|json| {
                json.key("*").string(target);
                json.key("flg").literal(choice_flags(*flags));
            }),
            Item::Assign {
                name,
                is_global,
                is_declaration,
            } => self.object(|json| {
                let key = if *is_global { "VAR=" } else { "temp=" };
                json.key(key).string(name);
                json.flag("re", !is_declaration);
            }),
        }
    }

    fn list(&mut self, items: &[(String, i32)], origins: &[String]) {
        self.key("list").list_items(items);
        if items.is_empty() && !origins.is_empty() {
            self.key("origins").open('[');
            origins.iter().for_each(|origin| self.string(origin));
            self.close(']');
        }
    }

    fn list_items(&mut self, items: &[(String, i32)]) {
        self.object(|json| {
            for (name, value) in items {
                json.key(name).literal(value);
            }
        });
    }

    fn object(&mut self, fields: impl FnOnce(&mut Self)) {
        self.open('{');
        fields(self);
        self.close('}');
    }

    fn flag(&mut self, key: &str, is_set: bool) {
        if is_set {
            self.key(key).literal(true);
        }
    }

    fn key(&mut self, key: &str) -> &mut Self {
        self.string(key);
        self.text.push(':');
        self
    }

    fn string(&mut self, text: &str) {
        self.prefixed_string("", text);
    }

    fn prefixed_string(&mut self, prefix: &str, text: &str) {
        self.open('"');
        self.text.push_str(prefix);
        for character in text.chars() {
            match character {
                '\n' => self.text.push_str("\\n"),
                '\t' => self.text.push_str("\\t"),
                '"' | '\\' => self.text.extend(['\\', character]),
                // inklecate drops the other control characters.
                ..' ' => {}
                _ => self.text.push(character),
            }
        }
        self.close('"');
    }

    fn literal(&mut self, value: impl Display) {
        self.separate();
        write!(self.text, "{value}").expect("a String takes any text");
    }

    fn open(&mut self, bracket: char) {
        self.separate();
        self.text.push(bracket);
    }

    fn close(&mut self, bracket: char) {
        self.text.push(bracket);
    }

    fn separate(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with(['[', '{', ':']) {
            self.text.push(',');
        }
    }
}

fn divert_key(kind: DivertKind) -> &'static str {
    match kind {
        DivertKind::Plain => "->",
        DivertKind::Function => "f()",
        DivertKind::Tunnel => "->t->",
        DivertKind::External { .. } => "x()",
    }
}

fn count_flags(container: &Container) -> u8 {
    let counts = container.counts_visits || container.counts_turns;
    bits([
        container.counts_visits,
        container.counts_turns,
        container.counts_start_only && counts,
    ])
}

fn choice_flags(flags: ChoiceFlags) -> u8 {
    bits([
        flags.has_condition,
        flags.has_start_content,
        flags.has_choice_only_content,
        flags.is_fallback,
        flags.is_once_only,
    ])
}

/// Packs flags, the first into the lowest bit.
fn bits<const N: usize>(flags: [bool; N]) -> u8 {
    (flags.iter().rev()).fold(0, |bits, &flag| bits << 1 | u8::from(flag))
}

/// Spells a float as .NET does, always with a point or an exponent so that it reads back as one.
fn float(value: f32) -> String {
    let value = match value {
        _ if value.is_nan() => 0.0,
        _ if value.is_infinite() => 3.4e38_f32.copysign(value),
        _ => value,
    };
    let printed = print_float(value);
    if printed.contains(['.', 'E']) {
        printed
    } else {
        printed + ".0"
    }
}
