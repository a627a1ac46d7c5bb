//! Functions, variables and enums.

use tree_sitter::Node;

use super::Grammar;
use super::walk::Walk;
use crate::project::game::read::facts::{Enum, Expr, Function, Parameter, Role, WriteKind};
use crate::project::game::read::syntax::{child, children, field};

impl<'a> Walk<'a> {
    /// `None` if the node declares nothing.
    pub fn declaration(&mut self, node: Node) -> Option<Expr> {
        match node.kind() {
            "method_declaration"
            | "constructor_declaration"
            | "local_function_statement"
            | "lambda_expression"
            | "anonymous_method_expression"
            | "function_declaration"
            | "function_expression"
            | "generator_function_declaration"
            | "method_definition"
            | "arrow_function"
            | "function_definition"
            | "constructor_definition"
            | "lambda"
            | "function_item"
            | "closure_expression" => return Some(self.function(node)),
            "property_declaration" => self.property(node),
            "variable_declarator"
            | "init_declarator"
            | "let_declaration"
            | "const_item"
            | "static_item"
            | "public_field_definition"
            | "variable_statement"
            | "export_variable_statement"
            | "onready_variable_statement"
            | "const_statement" => self.variable(node),
            "field_declaration" if self.grammar != Grammar::CSharp => self.variable(node),
            "foreach_statement" | "for_in_statement" | "for_range_loop" | "for_expression" => {
                self.each(node)
            }
            "for_statement" if self.grammar == Grammar::GdScript => self.each(node),
            "enum_declaration" | "enum_definition" | "enum_specifier" | "enum_item" => {
                self.enumeration(node)
            }
            "class_declaration" => {
                let name = self.field_text(node, &["name"]);
                let outer = std::mem::replace(&mut self.class, name);
                self.visit_all(node);
                self.class = outer;
            }
            _ => return None,
        }
        Some(Expr::Unknown)
    }

    fn field_text(&self, node: Node, names: &[&str]) -> &'a str {
        field(node, names).map_or("", |part| self.text(part))
    }

    /// Without what C++ wraps around a name.
    fn declared_name<'t>(&self, node: Node<'t>) -> &'a str {
        let inner = |&node: &Node<'t>| match node.kind() {
            "reference_declarator"
            | "rest_pattern"
            | "typed_parameter"
            | "default_parameter"
            | "typed_default_parameter" => node.named_child(0),
            _ => field(node, &["name", "declarator", "pattern", "left"]),
        };
        std::iter::successors(Some(node), inner)
            .last()
            .map_or("", |name| self.text(name))
    }

    fn function(&mut self, node: Node) -> Expr {
        let id = self.facts.functions.len();
        let is_named = field(node, &["name", "declarator"]).is_some();
        let name = match is_named.then(|| self.declared_name(node)) {
            Some("constructor") => self.class,
            name => name.unwrap_or(""),
        };
        let attributes = self.attributes(node);
        self.facts.functions.push(Function {
            name: name.to_owned(),
            parent: self.scope,
            result_type: self
                .field_text(node, &["returns", "return_type", "type"])
                .to_owned(),
            attributes,
            line: self.line(field(node, &["name"]).unwrap_or(node)),
            ..Function::default()
        });
        let outer = (
            self.scope.replace(id),
            std::mem::take(&mut self.is_conditional),
        );
        let mut declarators = std::iter::successors(Some(node), |&it| field(it, &["declarator"]));
        if let Some(list) = declarators.find_map(|it| field(it, &["parameters", "parameter"])) {
            let all = if list.kind().ends_with("parameters") || list.kind().ends_with("list") {
                children(list)
            } else {
                vec![list]
            };
            let own = all.into_iter().filter(|it| {
                !matches!(
                    it.kind(),
                    "self_parameter" | "attribute_list" | "array_type"
                )
            });
            self.facts.functions[id].parameters = own.map(|it| self.parameter(it)).collect();
        }
        if let Some(body) = field(node, &["body"]).or(child(node, "block")) {
            let value = self.in_role(Role::Code, |walk| walk.visit(body));
            if self.grammar == Grammar::Rust
                || !matches!(
                    body.kind(),
                    "block" | "body" | "statement_block" | "compound_statement"
                )
            {
                self.facts.functions[id].results.push(value);
            }
        }
        (self.scope, self.is_conditional) = outer;
        Expr::Function(id)
    }

    fn parameter(&mut self, node: Node) -> Parameter {
        let default = field(node, &["value", "default_value"]).or_else(|| after_equals(node));
        Parameter {
            name: self.declared_name(node).to_owned(),
            declared_type: self.field_text(node, &["type"]).to_owned(),
            default: match node.kind() {
                "optional_parameter" => Some(Expr::Either(Vec::new())),
                _ => None,
            }
            .into_iter()
            .chain(default.map(|value| self.visit(value)))
            .last(),
            // C# puts a `params` array straight into the list.
            is_rest: self.text(node).starts_with("...")
                || node
                    .prev_named_sibling()
                    .is_some_and(|it| it.kind() == "array_type"),
        }
    }

    fn attributes(&mut self, node: Node) -> Vec<(String, Option<Expr>)> {
        let lists = children(node)
            .into_iter()
            .filter(|part| part.kind() == "attribute_list");
        let attribute = |attribute: Node| {
            let name = self
                .field_text(attribute, &["name"])
                .rsplit('.')
                .next()
                .unwrap_or("");
            let first =
                child(attribute, "attribute_argument_list").and_then(|list| list.named_child(0));
            (
                name.to_owned(),
                first.map(|first| self.in_role(Role::Inert, |walk| walk.visit(first))),
            )
        };
        lists.flat_map(children).map(attribute).collect()
    }

    /// A field that holds whatever its getter gives.
    fn property(&mut self, node: Node) {
        let (id, name) = (self.facts.functions.len(), self.field_text(node, &["name"]));
        self.facts.functions.push(Function {
            name: name.to_owned(),
            parent: self.scope,
            is_property: true,
            line: self.line(node),
            ..Function::default()
        });
        let outer = self.scope.replace(id);
        self.write(
            "value",
            WriteKind::Declaration,
            "",
            Expr::Name(name.to_owned(), None),
        );
        let mut values: Vec<Expr> = field(node, &["value"])
            .map(|value| self.visit(value))
            .into_iter()
            .collect();
        for accessor in field(node, &["accessors"])
            .map(children)
            .unwrap_or_default()
        {
            let value = self.visit(accessor);
            values.extend(
                (self.text(accessor).starts_with("get")
                    && child(accessor, "arrow_expression_clause").is_some())
                .then_some(value),
            );
        }
        values.append(&mut self.facts.functions[id].results);
        self.scope = outer;
        self.write(
            name,
            WriteKind::Declaration,
            self.field_text(node, &["type"]),
            Expr::Either(values),
        );
    }

    fn variable(&mut self, node: Node) {
        let value = field(node, &["value", "default_value"]).or_else(|| after_equals(node));
        let value = value.map_or(Expr::Either(Vec::new()), |value| self.visit(value));
        field(node, &["setget"])
            .into_iter()
            .for_each(|accessors| _ = self.visit(accessors));
        // C# and C++ state the type, and that it is constant, once for several names.
        let holders: Vec<Node> = match node.kind() {
            "variable_declarator" | "init_declarator" => {
                std::iter::successors(Some(node), Node::parent)
                    .take(3)
                    .collect()
            }
            _ => vec![node],
        };
        let declared_type = holders
            .iter()
            .take(2)
            .find_map(|&it| field(it, &["type"]))
            .map_or("", |it| self.text(it));
        let is_constant = holders.iter().any(|holder| {
            let head = self.source[holder.start_byte()..node.end_byte()]
                .split(['=', '{'])
                .next()
                .unwrap_or("");
            head.split_whitespace()
                .any(|word| matches!(word, "const" | "readonly" | "constexpr"))
        });
        let kind = if is_constant {
            WriteKind::Constant
        } else {
            WriteKind::Declaration
        };
        match (field(node, &["name", "pattern", "declarator"]), value) {
            (Some(name), Expr::Function(id)) => {
                self.facts.functions[id].name = self.text(name).to_owned()
            }
            (Some(name), value) => self.bind(name, kind, declared_type, value),
            (None, _) => {}
        }
    }

    /// Declares each name of a pattern.
    fn bind(&mut self, pattern: Node, kind: WriteKind, declared_type: &str, value: Expr) {
        match pattern.kind() {
            "shorthand_property_identifier_pattern" => {
                let name = self.text(pattern);
                self.write(name, kind, "", Expr::Member(value.into(), name.to_owned()));
            }
            kind_of_node if kind_of_node.ends_with("_pattern") => {
                children(pattern)
                    .into_iter()
                    .for_each(|part| self.bind(part, kind, "", value.clone()));
            }
            _ => self.write(self.declared_name(pattern), kind, declared_type, value),
        }
    }

    fn each(&mut self, node: Node) {
        let items = self.visit_field(node, &["right", "value"]);
        // What comes out of a story's variables is no alias of them.
        let items = Expr::Either(vec![items]);
        if let Some(name) = field(node, &["left", "declarator", "pattern"]) {
            self.bind(
                name,
                WriteKind::Declaration,
                self.field_text(node, &["type"]),
                items,
            );
        }
        self.visit_field(node, &["body"]);
    }

    fn enumeration(&mut self, node: Node) {
        let mut variants = Vec::new();
        for member in field(node, &["body"]).map(children).unwrap_or_default() {
            // TypeScript's variants can stand for texts of their own.
            let given = field(member, &["value"]).filter(|value| value.kind() == "string");
            let value = self.in_role(Role::Variant, |walk| match given {
                Some(text) => walk.visit(text),
                None => walk.string(walk.declared_name(member), member),
            });
            if let Expr::Str(id) = value
                && member.kind() != "attribute_item"
            {
                self.facts.strings[id].key = self.declared_name(member).to_owned();
                variants.push(id);
            }
        }
        let name = self.field_text(node, &["name"]).to_owned();
        self.facts
            .enums
            .extend((!variants.is_empty()).then_some(Enum { name, variants }));
    }
}

/// C#'s grammar gives an initial value no name.
fn after_equals(node: Node<'_>) -> Option<Node<'_>> {
    let mut cursor = node.walk();
    let mut parts = node
        .children(&mut cursor)
        .skip_while(|part| part.kind() != "=");
    parts.find(|part| part.is_named() && !part.kind().ends_with("comment"))
}
