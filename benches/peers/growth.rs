//! How time and memory grow with the size of a story.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use inkcheck::measure::in_phases;

use crate::generated::Size;
use crate::inkjs::Inkjs;

/// Makes the benchmark measure one story, in a process whose memory nothing else has used.
pub const CHILD_FLAG: &str = "--phases-of=";

const REPEATS: usize = 9;

/// Seconds for each of the three phases, and then the megabytes held at most by the end of each.
type Figures = [f64; 6];

const PAIRS: [[(&str, Size); 2]; 2] = [
    [
        (
            "1,000 knots",
            Size {
                scenes: 1000,
                words: 10,
            },
        ),
        (
            "10,000 knots",
            Size {
                scenes: 10_000,
                words: 10,
            },
        ),
    ],
    [
        (
            "100,000 words",
            Size {
                scenes: 200,
                words: 500,
            },
        ),
        (
            "1,000,000 words",
            Size {
                scenes: 2000,
                words: 500,
            },
        ),
    ],
];

pub fn print_table(inkjs: &Inkjs) -> Result<()> {
    println!(
        "| Story | Compile, s | Analysis, s | Report, s | Compile, MB | Analysis, MB | Report, MB | inkjs compile, s |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let folder = tempfile::tempdir()?;
    for (language, write) in [
        ("ink", Size::ink as fn(Size) -> String),
        ("yarn", Size::yarn),
    ] {
        for pair in PAIRS {
            let roots =
                ["small", "large"].map(|name| folder.path().join(name).with_extension(language));
            for (root, (_, size)) in roots.iter().zip(pair) {
                std::fs::write(root, write(size))?;
            }
            let rows = least_of_runs(&roots)?;
            for ((root, (name, _)), figures) in roots.iter().zip(pair).zip(rows) {
                let peer = match language {
                    "ink" => inkjs.compile_seconds(root)?,
                    _ => None,
                };
                let [seconds, megabytes] = [(&figures[..3], 3), (&figures[3..], 0)]
                    .map(|(figures, digits)| cells(figures, digits));
                println!(
                    "| {language}, {name} | {seconds} | {megabytes} | {} |",
                    crate::cell(peer, 1)
                );
            }
            let ratios: Figures = std::array::from_fn(|index| rows[1][index] / rows[0][index]);
            println!("| × | {} | |", cells(&ratios, 1));
        }
    }
    Ok(())
}

fn cells(figures: &[f64], digits: usize) -> String {
    let cell = |&figure: &f64| crate::cell((figure > 0.0).then_some(figure), digits);
    figures.iter().map(cell).collect::<Vec<_>>().join(" | ")
}

/// The two take turns, so that a slow spell of the machine falls on both.
fn least_of_runs(roots: &[PathBuf; 2]) -> Result<[Figures; 2]> {
    let mut rows = [[f64::MAX; 6]; 2];
    for _ in 0..REPEATS {
        for (root, least) in roots.iter().zip(&mut rows) {
            let mut child = Command::new(std::env::current_exe()?);
            let output = child
                .arg(format!("{CHILD_FLAG}{}", root.display()))
                .output()?;
            let figures: Figures = serde_json::from_slice(&output.stdout)
                .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
            *least = std::array::from_fn(|index| least[index].min(figures[index]));
        }
    }
    Ok(rows)
}

pub fn print_figures(root: &Path) -> Result<()> {
    let (mut seconds, mut megabytes, mut started) = (Vec::new(), Vec::new(), Instant::now());
    let undecided = in_phases(root, || {
        seconds.push(started.elapsed().as_secs_f64());
        megabytes.push(peak_megabytes().unwrap_or(0.0));
        started = Instant::now();
    })?;
    // A search that gives up would look fast.
    ensure!(undecided == 0, "{undecided} lines are undecided");
    println!("{}", serde_json::to_string(&[seconds, megabytes].concat())?);
    Ok(())
}

/// Only Linux tells.
fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<f64>().ok()? / 1024.0)
}
