//! Each rule's page of the manual, which `inkcheck explain` prints.

use std::borrow::Cow;

use crate::project::settings::Rule;

macro_rules! pages {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../docs/rules/", $name, ".md"))),)*]
    };
}

/// A test runs the examples of each.
const PAGES: &[(&str, &str)] = pages!["compile",];

/// In Markdown. A rule without a page has its summary.
pub fn manual_page(rule: Rule) -> Cow<'static, str> {
    match PAGES.iter().find(|(name, _)| *name == rule.name()) {
        Some(&(_, page)) => page.into(),
        None => format!("# {}\n\n{}.\n", rule.name(), rule.summary()).into(),
    }
}
