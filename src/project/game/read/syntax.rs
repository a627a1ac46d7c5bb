//! Parsing with tree-sitter, and the few ways of looking at a tree that every reader needs.

use anyhow::{Context, Result};
use tree_sitter::{Language, Node, Parser, Tree};

pub fn parse(text: &str, language: impl Into<Language>) -> Result<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&language.into())?;
    parser.parse(text, None).context("its parser gave up")
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = node.walk();
    node.named_children(&mut cursor)
        .filter(|child| !child.kind().ends_with("comment"))
        .collect()
}

/// The first of these fields that a node has. Grammars name the same part differently.
pub fn field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}

pub fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    children(node)
        .into_iter()
        .find(|child| child.kind() == kind)
}

pub fn line_of(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

pub fn text_of<'a>(node: Node, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or("")
}

/// A string literal of any of the languages, without its prefix and quotes.
pub fn unquote(literal: &str) -> &str {
    let quotes = ['"', '\'', '`'];
    let start = literal.find(quotes).unwrap_or(0);
    literal[start..].trim_end_matches('#').trim_matches(quotes)
}
