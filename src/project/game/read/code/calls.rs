//! Calls, members and keys.

use tree_sitter::Node;

use super::walk::Walk;
use crate::project::game::read::facts::{Call, Expr, Role};
use crate::project::game::read::syntax::{child, children, field};

/// Calls whose strings are messages, or name something of the engine's. In lower case, without `_`.
const FOREIGN_STARTS: [&str; 19] = [
    "log",
    "print",
    "pusherror",
    "pushwarning",
    "uelog",
    "writeline",
    "assert",
    "loadscene",
    "changescene",
    "settrigger",
    "resettrigger",
    "playoneshot",
    "playsound",
    "playsfx",
    "playmusic",
    "crossfade",
    "comparetag",
    "getnode",
    "isaction",
];
const FOREIGN_RECEIVERS: [&str; 9] = [
    "debug", "console", "anim", "sound", "audio", "music", "sfx", "input", "document",
];
const ADDERS: [&str; 9] = [
    "add",
    "addrange",
    "push",
    "pushback",
    "pushfront",
    "append",
    "enqueue",
    "insert",
    "unshift",
];

/// A receiver and its source.
type Receiver<'a> = Option<(Expr, &'a str)>;

impl<'a> Walk<'a> {
    pub fn split_member(&mut self, node: Node) -> (Receiver<'a>, &'a str) {
        let (receiver, name) = member_parts(node);
        let receiver = receiver.map(|receiver| match receiver.kind() {
            "namespace_identifier" | "type_identifier" => {
                (self.name(self.text(receiver)), self.text(receiver))
            }
            _ => (self.visit(receiver), self.text(receiver)),
        });
        (
            receiver.or_else(|| self.bound.take()),
            name.map_or("", |name| self.text(without_type_arguments(name))),
        )
    }

    pub fn split_index(&mut self, node: Node) -> (Receiver<'a>, Expr) {
        match children(node)[..] {
            [receiver, .., key] => (
                Some((self.visit(receiver), self.text(receiver))),
                self.visit(key),
            ),
            _ => (None, Expr::Unknown),
        }
    }

    pub fn member(&mut self, receiver: Receiver, name: &str, node: Node) -> Expr {
        self.facts.mentioned.insert(name.to_owned());
        match receiver {
            Some((_, "this" | "self" | "Self")) | None => Expr::Name(name.to_owned(), None),
            // inkjs offers each variable as a property.
            Some((ref holder, _))
                if self.grammar.is_web()
                    && self.holds_variables(holder)
                    && name != "variableChangedEvent" =>
            {
                let key = self.in_role(Role::Inert, |walk| walk.string(name, node));
                self.access(Call::INDEX, receiver, vec![key], node)
            }
            Some((holder, _)) => Expr::Member(holder.into(), name.to_owned()),
        }
    }

    fn holds_variables(&self, holder: &Expr) -> bool {
        holder
            .last_name()
            .is_some_and(|name| self.aliases.contains(name))
    }

    /// GDScript's grammar keeps `a.b(c).d[e]` as one flat list.
    pub fn chain(&mut self, links: &[Node]) -> Expr {
        let Some((&first, links)) = links.split_first() else {
            return Expr::Unknown;
        };
        let (mut value, mut end) = (self.visit(first), first.end_byte());
        for &link in links {
            let receiver = Some((value, &self.source[first.start_byte()..end]));
            let name = self.text(child(link, "identifier").unwrap_or(link));
            value = match (link.kind(), field(link, &["arguments"])) {
                ("attribute_call", arguments) => self.invoke(name, receiver, arguments, link),
                (_, Some(key)) => {
                    let (holder, key) = (self.member(receiver, name, link), self.visit(key));
                    self.access(Call::INDEX, Some((holder, name)), vec![key], link)
                }
                _ => self.member(receiver, name, link),
            };
            end = link.end_byte();
        }
        value
    }

    pub fn call(&mut self, node: Node) -> Expr {
        let Some(mut callee) =
            field(node, &["function", "constructor", "type"]).or(node.named_child(0))
        else {
            return Expr::Unknown;
        };
        if callee.kind() == "generic_function" {
            callee = field(callee, &["function"]).unwrap_or(callee);
        }
        let (receiver, name, named) = match member_parts(callee) {
            (_, Some(named)) => {
                let (receiver, name) = self.split_member(callee);
                (receiver, name, named)
            }
            _ if callee.kind().ends_with("expression") => {
                self.visit(callee);
                (None, "", callee)
            }
            _ => (None, self.text(without_type_arguments(callee)), callee),
        };
        let value = self.invoke(name, receiver, field(node, &["arguments"]), named);
        if let (Expr::Call(id), Some(types)) = (&value, child(named, "type_argument_list")) {
            self.facts.calls[*id].type_arguments = children(types)
                .into_iter()
                .map(|it| self.text(it).to_owned())
                .collect();
        }
        field(node, &["initializer"]).map_or(value, |items| self.visit(items))
    }

    fn invoke(&mut self, name: &str, receiver: Receiver, list: Option<Node>, at: Node) -> Expr {
        let plain = name.to_ascii_lowercase().replace('_', "");
        let holder = receiver.as_ref().and_then(|(holder, _)| holder.last_name());
        let holder = holder.unwrap_or("").to_ascii_lowercase();
        let is_foreign = FOREIGN_STARTS.iter().any(|start| plain.starts_with(start))
            || plain.ends_with("exception")
            || FOREIGN_RECEIVERS.iter().any(|part| holder.contains(part));
        let list = list.map(children).unwrap_or_default();
        let role = if is_foreign { Role::Inert } else { Role::Code };
        let mut arguments: Vec<Expr> =
            self.in_role(role, |walk| list.iter().map(|&it| walk.visit(it)).collect());
        match (&*plain, &receiver, arguments.first()) {
            ("nameof", None, Some(named)) => {
                return self.string(named.last_name().unwrap_or(""), at);
            }
            ("format", Some((format @ Expr::Str(_), _)), _) => {
                return Expr::Format(format.clone().into(), Vec::new(), self.line(at));
            }
            ("format" | "printf", _, Some(_)) => {
                return Expr::Format(arguments.remove(0).into(), arguments, self.line(at));
            }
            _ => {}
        }
        if let (true, Some(item)) = (ADDERS.contains(&&*plain), arguments.last()) {
            self.add_item(receiver.as_ref().map(|it| &it.0), item.clone());
        }
        // Godot calls a method by its name.
        let name = match (&*plain, arguments.first()) {
            ("call" | "calldeferred" | "sendmessage", Some(&Expr::Str(method))) => {
                arguments.remove(0);
                self.facts.strings[method].text.clone()
            }
            ("call" | "calldeferred", _) if !holder.is_empty() => receiver
                .as_ref()
                .and_then(|it| it.0.last_name())
                .unwrap_or(name)
                .to_owned(),
            _ => name.to_owned(),
        };
        let label = |&argument: &Node| {
            Some(
                self.text(field(argument, &["name"]).filter(|_| argument.kind() == "argument")?)
                    .to_owned(),
            )
        };
        let labels = list.iter().map(label).collect();
        let value = self.access(&name, receiver, arguments, at);
        if let Some(call) = self.facts.calls.last_mut() {
            call.labels = labels;
        }
        value
    }

    pub fn access(
        &mut self,
        name: &str,
        receiver: Receiver,
        arguments: Vec<Expr>,
        at: Node,
    ) -> Expr {
        const MAX_RECEIVER_BYTES: usize = 120;
        let receiver_text = match &receiver {
            Some((holder, _)) if self.holds_variables(holder) => Call::VARIABLES.to_owned(),
            Some((_, text)) => text
                [text.ceil_char_boundary(text.len().saturating_sub(MAX_RECEIVER_BYTES))..]
                .to_lowercase(),
            None => String::new(),
        };
        self.facts.calls.push(Call {
            name: name.to_owned(),
            receiver: receiver.map(|receiver| receiver.0),
            receiver_text,
            arguments,
            scope: self.scope,
            is_conditional: self.is_conditional,
            line: self.line(at),
            ..Call::default()
        });
        Expr::Call(self.facts.calls.len() - 1)
    }
}

fn member_parts(node: Node<'_>) -> (Option<Node<'_>>, Option<Node<'_>>) {
    match node.kind() {
        "member_access_expression"
        | "member_expression"
        | "field_expression"
        | "scoped_identifier"
        | "qualified_identifier"
        | "qualified_name"
        | "member_binding_expression" => (
            field(
                node,
                &[
                    "expression",
                    "object",
                    "value",
                    "argument",
                    "path",
                    "scope",
                    "qualifier",
                ],
            ),
            field(node, &["name", "property", "field"]),
        ),
        _ => (None, None),
    }
}

fn without_type_arguments(name: Node<'_>) -> Node<'_> {
    match name.kind() {
        "generic_name" | "template_function" | "template_method" => {
            name.named_child(0).unwrap_or(name)
        }
        _ => name,
    }
}
