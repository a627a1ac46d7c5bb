//! Visits a syntax tree, notes what each node does, and gives the value of each expression.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::Grammar;
use crate::project::game::read::facts::{Call, Expr, Facts, Role, Scope, Str, Write, WriteKind};
use crate::project::game::read::syntax::{child, children, field, line_of, text_of, unquote};

/// Deeper code is generated, and is passed over.
const MAX_DEPTH: usize = 2000;

pub struct Walk<'a> {
    pub facts: &'a mut Facts,
    pub source: &'a str,
    pub grammar: Grammar,
    pub scope: Scope,
    /// What the string literals here are used for.
    pub role: Role,
    pub is_conditional: bool,
    /// The name of the class here, which is that of its constructor.
    pub class: &'a str,
    /// The names under which the code keeps a story's variables.
    pub aliases: FxHashSet<String>,
    /// What stands before the `?.` that is being visited, and its source.
    pub bound: Option<(Expr, &'a str)>,
    lines_before: u32,
    depth: usize,
}

impl<'a> Walk<'a> {
    pub fn new(facts: &'a mut Facts, source: &'a str, grammar: Grammar, lines_before: u32) -> Self {
        let aliases = ["variablesState", "variables_state", "VariablesState"].map(String::from);
        Self {
            facts,
            source,
            grammar,
            scope: None,
            role: Role::Code,
            is_conditional: false,
            class: "",
            aliases: aliases.into_iter().collect(),
            bound: None,
            lines_before,
            depth: 0,
        }
    }

    pub fn text(&self, node: Node) -> &'a str {
        text_of(node, self.source)
    }

    pub fn line(&self, node: Node) -> u32 {
        self.lines_before + line_of(node)
    }

    pub fn visit(&mut self, node: Node) -> Expr {
        if self.depth >= MAX_DEPTH {
            return Expr::Unknown;
        }
        self.depth += 1;
        let value = stacker::maybe_grow(64 << 10, 1 << 20, || self.visit_kind(node));
        self.depth -= 1;
        value
    }

    pub fn visit_all(&mut self, node: Node) -> Vec<Expr> {
        children(node)
            .into_iter()
            .map(|child| self.visit(child))
            .collect()
    }

    pub fn visit_field(&mut self, node: Node, names: &[&str]) -> Expr {
        field(node, names).map_or(Expr::Unknown, |part| self.visit(part))
    }

    pub fn in_role<T>(&mut self, role: Role, visit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.role, role);
        let value = visit(self);
        self.role = outer;
        value
    }

    fn visit_kind(&mut self, node: Node) -> Expr {
        let text = self.text(node);
        match node.kind() {
            "string"
            | "string_name"
            | "string_literal"
            | "verbatim_string_literal"
            | "raw_string_literal" => self.string(unquote(text), node),
            "interpolated_string_expression" | "template_string" => self.template(node),
            "number" | "integer" | "float" | "integer_literal" | "real_literal"
            | "float_literal" | "number_literal" => number(text),
            "true" | "false" | "boolean_literal" => Expr::Bool(text == "true"),
            "null" | "null_literal" | "undefined" | "nullptr" => Expr::Either(Vec::new()),
            "identifier" | "this" | "self" => self.name(text),
            "member_access_expression"
            | "member_expression"
            | "field_expression"
            | "scoped_identifier"
            | "qualified_identifier"
            | "member_binding_expression" => {
                let (receiver, name) = self.split_member(node);
                self.member(receiver, name, node)
            }
            "conditional_access_expression" => {
                let [receiver, .., rest] = children(node)[..] else {
                    return Expr::Unknown;
                };
                self.bound = Some((self.visit(receiver), self.text(receiver)));
                self.visit(rest)
            }
            "element_binding_expression" if self.bound.is_some() => {
                let (receiver, key) = (self.bound.take(), self.visit_all(node));
                self.access(
                    Call::INDEX,
                    receiver,
                    vec![key.into_iter().next().unwrap_or_default()],
                    node,
                )
            }
            "attribute" if self.grammar == Grammar::GdScript => self.chain(&children(node)),
            "invocation_expression"
            | "call_expression"
            | "call"
            | "object_creation_expression"
            | "new_expression" => self.call(node),
            "element_access_expression"
            | "subscript_expression"
            | "subscript"
            | "index_expression" => {
                let (receiver, key) = self.split_index(node);
                self.access(Call::INDEX, receiver, vec![key], node)
            }
            "macro_invocation" => self.rust_macro(node),
            "binary_expression" | "binary_operator" => self.binary(node),
            "assignment_expression"
            | "assignment"
            | "augmented_assignment_expression"
            | "augmented_assignment"
            | "compound_assignment_expr" => self.assignment(node),
            "update_expression" | "postfix_unary_expression" | "prefix_unary_expression"
                if text.contains("++") || text.contains("--") =>
            {
                children(node)
                    .into_iter()
                    .for_each(|target| self.store(target, Expr::Number(f64::NAN)));
                Expr::Unknown
            }
            "unary_expression" | "prefix_unary_expression" | "unary_operator"
                if text.starts_with(['-', '!']) || text.starts_with("not") =>
            {
                self.visit_all(node);
                number(text)
            }
            "conditional_expression"
            | "ternary_expression"
            | "if_expression"
            | "match_expression"
            | "switch_expression" => self.branches(node),
            "if_statement" | "switch_statement" | "match_statement" => {
                self.branches(node);
                Expr::Unknown
            }
            "match_arm" | "switch_expression_arm" => {
                let mut parts = children(node);
                let value = parts.pop();
                self.in_role(Role::Compared, |walk| {
                    parts.into_iter().for_each(|part| _ = walk.visit(part))
                });
                value.map_or(Expr::Unknown, |value| self.visit(value))
            }
            "constant_pattern" => {
                self.in_role(Role::Compared, |walk| Expr::Either(walk.visit_all(node)))
            }
            "pair" | "field_initializer" | "jsx_attribute" => self.pair(node),
            "shorthand_property_identifier" | "shorthand_field_initializer" => {
                let value = self.name(text);
                self.write(text, WriteKind::Member, "", value.clone());
                value
            }
            "array"
            | "dictionary"
            | "object"
            | "array_expression"
            | "initializer_expression"
            | "initializer_list"
            | "collection_expression"
            | "tuple_expression"
            | "match_block" => Expr::Either(self.visit_all(node)),
            "cast_expression" | "type_cast_expression" => self.visit_field(node, &["value"]),
            "as_expression" | "satisfies_expression" => {
                self.visit_all(node).into_iter().next().unwrap_or_default()
            }
            "return_statement" | "return_expression" | "yield_statement" => {
                let results = self.visit_all(node);
                self.scope
                    .into_iter()
                    .for_each(|id| self.facts.functions[id].results.extend(results.clone()));
                Expr::Either(Vec::new())
            }
            "attribute_list" | "attribute_item" | "annotations" | "import_statement"
            | "using_directive" | "use_declaration" | "preproc_include" => Expr::Unknown,
            "ERROR" => {
                let names = children(node)
                    .into_iter()
                    .filter(|part| part.kind().ends_with("identifier"));
                let names: Vec<String> = names.map(|name| self.text(name).to_owned()).collect();
                self.facts.garbled.extend(names);
                self.visit_all(node);
                Expr::Unknown
            }
            // Brackets, `await`, `&` and a block all have the value of their last part.
            _ => self
                .declaration(node)
                .unwrap_or_else(|| self.visit_all(node).pop().unwrap_or_default()),
        }
    }

    pub fn string(&mut self, text: &str, node: Node) -> Expr {
        self.facts.strings.push(Str {
            text: text.into(),
            role: self.role,
            line: Some(self.line(node)),
            ..Str::default()
        });
        Expr::Str(self.facts.strings.len() - 1)
    }

    pub fn name(&mut self, name: &str) -> Expr {
        self.facts.mentioned.insert(name.to_owned());
        Expr::Name(name.to_owned(), self.scope)
    }

    pub fn write(&mut self, name: &str, kind: WriteKind, declared_type: &str, value: Expr) {
        if value
            .last_name()
            .is_some_and(|last| self.aliases.contains(last))
        {
            self.aliases.insert(name.to_owned());
        }
        self.facts.writes.push(Write {
            name: name.to_owned(),
            kind,
            scope: self.scope,
            declared_type: declared_type.to_owned(),
            value,
        });
    }

    fn template(&mut self, node: Node) -> Expr {
        let mut parts = Vec::new();
        let is_whole = !self.text(node).contains('{');
        for part in children(node) {
            parts.push(match part.kind() {
                "string_content" | "string_fragment" if is_whole => {
                    return self.string(self.text(part), part);
                }
                "string_content" | "string_fragment" => {
                    self.in_role(Role::Inert, |walk| walk.string(walk.text(part), part))
                }
                "interpolation" | "template_substitution" => {
                    let value = children(part)
                        .into_iter()
                        .find(|it| !it.kind().starts_with("interpolation_"));
                    value.map_or(Expr::Unknown, |value| self.visit(value))
                }
                _ => continue,
            });
        }
        Expr::Join(parts, self.line(node))
    }

    fn binary(&mut self, node: Node) -> Expr {
        let operator = field(node, &["operator", "op"]).map_or("", |it| self.text(it));
        let role = if operator.starts_with("==") || operator.starts_with("!=") {
            Role::Compared
        } else {
            self.role
        };
        let [left, right] = self.in_role(role, |walk| {
            ["left", "right"].map(|side| walk.visit_field(node, &[side]))
        });
        match (operator, right) {
            ("+", right) => Expr::Join(vec![left, right], self.line(node)),
            ("%", Expr::Either(values)) => Expr::Format(left.into(), values, self.line(node)),
            ("%", value) if self.grammar == Grammar::GdScript => {
                Expr::Format(left.into(), vec![value], self.line(node))
            }
            ("??" | "||", right) => Expr::Either(vec![left, right]),
            ("as", _) => left,
            ("-" | "*" | "/" | "%", _) => Expr::Number(f64::NAN),
            _ => Expr::Unknown,
        }
    }

    fn branches(&mut self, node: Node) -> Expr {
        let subject = field(node, &["condition", "value"]).or(node.named_child(0));
        let outer = self.is_conditional;
        let mut values = Vec::new();
        for part in children(node) {
            self.is_conditional = outer || Some(part) != subject;
            let value = self.visit(part);
            values.extend((Some(part) != subject).then_some(value));
        }
        self.is_conditional = outer;
        Expr::Either(values)
    }

    fn pair(&mut self, node: Node) -> Expr {
        let [key, .., value] = children(node)[..] else {
            return Expr::Unknown;
        };
        self.visit(key);
        let (name, value) = (unquote(self.text(key)), self.visit(value));
        match value {
            Expr::Function(id) => self.facts.functions[id].name = name.to_owned(),
            _ => self.write(name, WriteKind::Member, "", value.clone()),
        }
        value
    }

    fn assignment(&mut self, node: Node) -> Expr {
        let (Some(left), Some(right)) = (field(node, &["left"]), field(node, &["right"])) else {
            return Expr::Unknown;
        };
        let operator = self
            .source
            .get(left.end_byte()..right.start_byte())
            .unwrap_or("")
            .trim();
        let value = match (operator, self.visit(right)) {
            ("=" | "??=" | "||=", value) => value,
            ("+=", value) => Expr::Join(vec![self.visit(left), value], self.line(node)),
            _ => Expr::Number(f64::NAN),
        };
        match node
            .parent()
            .is_some_and(|parent| parent.kind() == "initializer_expression")
        {
            true => self.write(
                unquote(self.text(left).trim_end_matches(']')),
                WriteKind::Member,
                "",
                value.clone(),
            ),
            false => self.store(left, value.clone()),
        }
        value
    }

    /// Reading the target shows what it is. A read of a key then becomes a write.
    fn store(&mut self, target: Node, value: Expr) {
        match self.visit(target) {
            Expr::Name(name, Some(_)) => self.write(&name, WriteKind::Assignment, "", value),
            Expr::Name(name, None) | Expr::Member(_, name) => {
                self.write(&name, WriteKind::Member, "", value)
            }
            Expr::Call(id) if self.facts.calls[id].name == Call::INDEX => {
                let call = &mut self.facts.calls[id];
                call.name = Call::STORE.into();
                call.arguments.push(value.clone());
                let (receiver, key) = (call.receiver.clone(), call.arguments[0].clone());
                self.add_item(receiver.as_ref(), value.clone());
                if let Expr::Str(key) = key {
                    self.write(
                        &self.facts.strings[key].text.clone(),
                        WriteKind::Member,
                        "",
                        value,
                    );
                }
            }
            _ => {}
        }
    }

    /// A collection holds whatever is put into it.
    pub fn add_item(&mut self, collection: Option<&Expr>, value: Expr) {
        match collection {
            Some(Expr::Name(name, _)) => self.write(name, WriteKind::Assignment, "", value),
            Some(Expr::Member(_, name)) => self.write(name, WriteKind::Member, "", value),
            _ => {}
        }
    }

    /// Of the tokens in a macro, only strings and names can be told.
    fn rust_macro(&mut self, node: Node) -> Expr {
        let name = field(node, &["macro"]).map_or("", |it| self.text(it));
        let Some(tokens) = child(node, "token_tree") else {
            return Expr::Unknown;
        };
        let role = if name == "vec" {
            self.role
        } else {
            Role::Inert
        };
        let values = self.in_role(role, |walk| walk.visit_all(tokens));
        match (name, values.first()) {
            ("format", Some(format)) => {
                Expr::Format(format.clone().into(), Vec::new(), self.line(node))
            }
            ("vec", _) => Expr::Either(values),
            _ => Expr::Unknown,
        }
    }
}

fn number(text: &str) -> Expr {
    let digits = text.trim_end_matches("f32").trim_end_matches(['f', 'F']);
    match digits.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
        true => Expr::Number(digits.parse().unwrap_or(f64::NAN)),
        false => Expr::Unknown,
    }
}
