//! An LCOV tracefile, in which a line is hit if some playthrough shows it.

use std::fmt::Write;

use super::human::plain;
use super::{LineStatus, Run};

pub fn render(run: &Run) -> String {
    let mut trace = String::new();
    for (path, file) in run.covered_files() {
        _ = writeln!(trace, "TN:\nSF:{}", plain(&path));
        let mut hits = 0;
        for (line, &status) in &file.lines {
            let hit = usize::from(status == LineStatus::Reached);
            hits += hit;
            _ = writeln!(trace, "DA:{line},{hit}");
        }
        _ = writeln!(trace, "LF:{}\nLH:{hits}\nend_of_record", file.lines.len());
    }
    trace
}
