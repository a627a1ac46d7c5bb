//! The list of formats.

use anyhow::Result;
use clap::ValueEnum;

use super::json::json_line;
use super::log_commands::{defuse, defuse_hashes};
use super::{Run, github, html, human, junit, lcov, markdown, sarif, spreadsheet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For a terminal
    Human,
    /// One line of JSON for each story
    Json,
    /// Annotations for GitHub Actions, and a job summary
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, for a CI server's test view
    Junit,
    /// Line coverage
    Lcov,
    /// For a comment on a pull request
    Markdown,
    /// Each line with its status, text, tags and word count
    Csv,
    /// One page that works offline
    Html,
    /// The map of knots, for Graphviz
    Dot,
    /// The map of knots, as a Mermaid flowchart
    Mermaid,
}

impl Format {
    /// Any format may be printed to a CI log, so each breaks log commands in its own way.
    pub fn render(self, run: &Run) -> Result<String> {
        Ok(match self {
            Self::Human => defuse(&human::render_run(run)),
            Self::Json => (run.stories.iter())
                .map(|checked| Ok(json_line(&checked.report)?))
                .collect::<Result<_>>()?,
            Self::Github => defuse_hashes(&github::render(run), "# ").into(),
            Self::Sarif => sarif::render(run)?,
            Self::Junit => defuse_hashes(&junit::render(run)?, "&#35;").into(),
            Self::Lcov => defuse(&lcov::render(run)),
            Self::Markdown => defuse(&markdown::render(run)),
            Self::Csv => defuse(&spreadsheet::render(run)?),
            Self::Html => defuse_hashes(&html::render(run)?, "&#35;").into(),
            Self::Dot => defuse(&super::map::export::dot(run)),
            Self::Mermaid => super::map::export::mermaid(run),
        })
    }
}
