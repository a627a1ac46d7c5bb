//! `inkcheck explain`

use std::fmt::Write;

use anstyle::Style;
use anyhow::{Result, anyhow};
use clap::Args;

use super::exit::Exit;
use super::output;
use crate::project::settings::Rule;
use crate::report::manual_page;
use crate::source::{closest_name, did_you_mean};

#[derive(Args, Debug)]
#[group(id = "explain")]
pub struct Arguments {
    /// A rule, such as dead-content [default: list them all]
    rule: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let name = arguments.rule.as_deref().unwrap_or("*");
    let text = match (Rule::from_name(name), name.strip_suffix('*').map(list)) {
        (Some(rule), _) => for_terminal(&manual_page(rule)),
        (None, Some(list)) if !list.is_empty() => list,
        _ => return Err(unknown(name)),
    };
    output::print(&text).map(|()| Exit::Fine)
}

fn list(start: &str) -> String {
    let rules = || Rule::ALL.iter().filter(|it| it.name().starts_with(start));
    let width = rules().map(|rule| rule.name().len()).max().unwrap_or(0);
    let row = |rule: &Rule| format!("{:width$}  {}\n", rule.name(), rule.summary());
    rules().map(row).collect()
}

fn unknown(name: &str) -> anyhow::Error {
    let rules = || Rule::ALL.iter().map(|rule| rule.name());
    let meant = closest_name(name, rules())
        .or_else(|| rules().find(|rule| rule.split('-').any(|word| word == name)));
    let hint = match meant {
        None => "; `inkcheck explain` lists them".to_owned(),
        meant => did_you_mean(meant),
    };
    anyhow!("there is no rule `{name}`{hint}")
}

/// Headings are bold, and examples indented.
fn for_terminal(markdown: &str) -> String {
    let (mut text, mut in_example, bold) = (String::new(), false, Style::new().bold());
    for line in markdown.lines() {
        _ = match line {
            _ if line.starts_with("```") => {
                in_example = !in_example;
                Ok(())
            }
            "" => writeln!(text),
            _ if in_example => writeln!(text, "    {line}"),
            _ if line.starts_with('#') => {
                writeln!(
                    text,
                    "{bold}{}{bold:#}",
                    line.trim_start_matches(['#', ' '])
                )
            }
            _ => writeln!(text, "{line}"),
        };
    }
    text
}
