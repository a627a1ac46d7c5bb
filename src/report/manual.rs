//! Each rule's page of the manual, which `inkcheck explain` prints.

use std::borrow::Cow;

use crate::project::settings::Rule;

macro_rules! pages {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../docs/rules/", $name, ".md"))),)*]
    };
}

/// A test runs the examples of each.
const PAGES: &[(&str, &str)] = pages![
    "assertion",
    "assumed-fault",
    "broken-save",
    "compile",
    "dead-branch",
    "dead-content",
    "game-mismatch",
    "infinite-loop",
    "lookalike",
    "no-start",
    "not-reached",
    "portability",
    "runtime-error",
    "runtime-warning",
    "slip-arithmetic",
    "slip-arrow",
    "slip-backslash",
    "slip-braces",
    "slip-branch",
    "slip-bullet",
    "slip-choice-condition",
    "slip-comment",
    "slip-declaration",
    "slip-glue",
    "slip-hash",
    "slip-indent",
    "slip-keyword",
    "slip-list",
    "slip-menu",
    "slip-precedence",
    "slip-printed-condition",
    "slip-quotes",
    "slip-ref",
    "slip-sequence",
    "slip-speaker",
    "slip-spelling",
    "slip-tilde",
    "slip-visits",
    "softlock",
    "tag-duplicate",
    "tag-missing",
    "tag-separator",
    "tag-table",
    "tag-typo",
    "tag-unknown",
    "tag-untranslatable",
    "tag-value",
    "unbound-external",
    "unused-allow",
];

/// In Markdown. A rule without a page has its summary.
pub fn manual_page(rule: Rule) -> Cow<'static, str> {
    match PAGES.iter().find(|(name, _)| *name == rule.name()) {
        Some(&(_, page)) => page.into(),
        None => format!("# {}\n\n{}.\n", rule.name(), rule.summary()).into(),
    }
}
