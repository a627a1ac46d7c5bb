//! `inkcheck compile STORY [-o FILE] --json`

use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use inkcheck::ink;
use inkcheck::source::DiagnosticKind;
use serde_json::json;

fn main() -> anyhow::Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().collect();
    let root = arguments.get(2).context("usage: inkcheck compile STORY")?;
    let compiled = ink::compile(Path::new(root))?;
    let output = arguments.iter().skip_while(|flag| *flag != "-o").nth(1);
    if let (Some(output), Some(story)) = (output, &compiled.story) {
        std::fs::write(output, ink::json::write(story))?;
    }
    let mut issues = Vec::new();
    for said in &compiled.diagnostics {
        if said.kind != DiagnosticKind::Compile {
            eprintln!("{said:?}");
            continue;
        }
        issues.push(json!({
            "severity": format!("{:?}", said.severity).to_uppercase(),
            "file": said.place.map(|place| &compiled.sources.file(place.file).name),
            "line": said.place.map(|place| place.line),
            "message": said.message,
        }));
    }
    let (success, counts) = (compiled.story.is_some(), compiled.counts);
    let report = json!({
        "compile": { "success": success, "issues": issues },
        "stats": {
            "words": counts.words, "knots": counts.knots, "stitches": counts.stitches,
            "functions": counts.functions, "choices": counts.choices, "gathers": counts.gathers,
            "diverts": counts.diverts,
        },
    });
    println!("{report}");
    Ok(ExitCode::from(u8::from(!success)))
}
