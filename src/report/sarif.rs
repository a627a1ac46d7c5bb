//! SARIF 2.1.0, with each repro as a code flow.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode as encode};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::build::location;
use super::human::plain;
use super::json::json_line;
use super::line_hash::line_hashes;
use super::{Checked, Finding, Location, Run};
use crate::project::settings::Rule;
use crate::rules::Repro;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub keeps no more steps of a code flow.
const MAX_FLOW_STEPS: usize = 1000;

pub fn render(run: &Run) -> serde_json::Result<String> {
    let results = run.stories.iter().flat_map(|checked| {
        let findings = checked.report.findings.iter().zip(&checked.findings);
        let mut hashes = LineHashes::default();
        findings.map(move |(finding, found)| {
            let mut result = result(run, checked, finding, found.repro.as_ref());
            result["partialFingerprints"]["primaryLocationLineHash"] =
                hashes.of(checked, finding).into();
            result
        })
    });
    let has_run = run.unchecked.is_none()
        && (run.stories.iter()).all(|checked| checked.report.error.is_none());
    json_line(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "inkcheck",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Rule::ALL.iter().copied().map(rule).collect::<Value>(),
            } },
            "invocations": [{ "executionSuccessful": has_run }],
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Value>(),
        }],
    }))
}

/// By the name of each file of a story. `None` is the story itself.
#[derive(Default)]
struct LineHashes<'a>(FxHashMap<Option<&'a str>, Vec<String>>);

impl<'a> LineHashes<'a> {
    /// The finding's id serves where there is no line to read, as with a compiled story.
    fn of(&mut self, checked: &Checked, finding: &'a Finding) -> String {
        let file = finding.at.file.as_deref();
        let hashes = self.0.entry(file).or_insert_with(|| {
            let path = match file {
                Some(name) => checked.story.sources.folder.join(name),
                None => checked.report.story.clone().into(),
            };
            checked
                .settings
                .store
                .read_bytes(&path)
                .map_or(Vec::new(), |saved| line_hashes(&saved))
        });
        let hash = (finding.at.line).and_then(|line| hashes.get(line.saturating_sub(1) as usize));
        hash.cloned().unwrap_or_else(|| format!("{}:1", finding.id))
    }
}

fn rule(rule: Rule) -> Value {
    let (name, summary) = (rule.name(), rule.summary());
    let help = format!(
        "{summary}. If it is meant, write `// inkcheck: allow {name}` above the line, knot or node."
    );
    json!({
        "id": name,
        "shortDescription": { "text": summary },
        "fullDescription": { "text": format!("{summary}.") },
        "help": { "text": help },
    })
}

fn result(run: &Run, checked: &Checked, finding: &Finding, repro: Option<&Repro>) -> Value {
    let mut result = json!({
        "ruleId": finding.rule,
        "level": finding.severity.name(),
        "message": message(&finding.message),
        "locations": [{ "physicalLocation": physical(run, checked, &finding.at) }],
        "partialFingerprints": { "inkcheck/v1": finding.id },
    });
    if finding.column.is_some() {
        let region = &mut result["locations"][0]["physicalLocation"]["region"];
        region["startColumn"] = json!(finding.column);
        region["endLine"] = json!(finding.end_line);
        region["endColumn"] = json!(finding.end_column);
    }
    if let Some(is_new) = finding.is_new {
        result["baselineState"] = json!(if is_new { "new" } else { "unchanged" });
    }
    if let Some(repro) = repro {
        let step = |at: &Location, text: &str| {
            let physical = physical(run, checked, at);
            json!({ "location": { "physicalLocation": physical, "message": message(text) } })
        };
        let choices = repro.path.iter().enumerate().map(|(index, text)| {
            let place = repro.places.get(index).copied().flatten();
            step(&location(&checked.story, place), &format!("Choose: {text}"))
        });
        let steps = choices
            .skip((repro.path.len() + 1).saturating_sub(MAX_FLOW_STEPS))
            .chain([step(&finding.at, &finding.message)]);
        result["codeFlows"] =
            json!([{ "threadFlows": [{ "locations": steps.collect::<Value>() }] }]);
        result["properties"] =
            json!({ "story": run.path(checked, None), "inputs": finding.inputs });
        if let Some(broken) = &finding.broken {
            result["properties"]["brokenSave"] = json!(broken);
        }
    }
    result
}

/// In a message, `[text](target)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    let mut escaped = String::new();
    for c in plain(text).chars() {
        match c {
            '[' | ']' | '\\' => escaped.extend(['\\', c]),
            '{' | '}' => escaped.extend([c, c]),
            _ => escaped.push(c),
        }
    }
    json!({ "text": escaped })
}

fn physical(run: &Run, checked: &Checked, at: &Location) -> Value {
    json!({
        "artifactLocation": { "uri": uri(&run.path(checked, at.file.as_deref())) },
        "region": { "startLine": at.line.unwrap_or(1).max(1) },
    })
}

fn uri(path: &str) -> String {
    const IN_RELATIVE: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_')
        .remove(b'~');
    // A drive keeps its colon. In a relative path, one would end a scheme.
    const IN_ABSOLUTE: &AsciiSet = &IN_RELATIVE.remove(b':');
    match std::path::Path::new(path).is_absolute() {
        true => format!(
            "file:///{}",
            encode(path.trim_start_matches('/'), IN_ABSOLUTE)
        ),
        false => encode(path, IN_RELATIVE).to_string(),
    }
}
