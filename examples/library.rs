//! Checks an edit before it is saved: `cargo run --example library`.

use inkcheck::{Files, Story};

const PATH: &str = "examples/lighthouse.ink";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let edited = std::fs::read_to_string(PATH)? + "\n== cellar\nNobody comes down here.\n-> END\n";
    let story = Story::load(PATH, &Files::disk().with_text(PATH, edited))?;

    for finding in story.check()?.findings {
        let line = finding.at.line.unwrap_or_default();
        println!("line {line}: {}", finding.message);
        if let Some(inputs) = finding.inputs {
            let played = story.play(&inputs, 0)?;
            println!("    it shows after {} turn(s)", played.steps.len());
        }
    }
    println!("the cellar: {}", story.why("cellar")?.reason);
    Ok(())
}
