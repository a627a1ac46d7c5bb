//! The line table: ids, shadow lines and markup.

use rustc_hash::FxHashMap;

use crate::language::yarn::program::Line;
use crate::language::yarn::report::Report;
use crate::language::yarn::syntax::tree::{self, Script};
use crate::language::yarn::text::markup_fault;
use crate::source::Sources;

/// One entry for each of the script's lines, in the same order.
pub fn table(script: &Script, sources: &Sources, report: &mut Report) -> Vec<Line> {
    let mut by_id: FxHashMap<&str, &tree::Line> = FxHashMap::default();
    for line in &script.lines {
        if tagged(line, "line:").chain(tagged(line, "shadow:")).count() > 1 {
            report.error(
                line.place,
                "A line can have one `#line:` or one `#shadow:` tag, and no more.",
            );
        } else if let Some(id) = tagged(line, "line:").next()
            && let Some(other) = by_id.insert(id, line)
        {
            let other = sources.describe(other.place);
            report.error(
                line.place,
                format!("The id `#line:{id}` is already used at {other}. Each line needs its own."),
            );
        }
    }
    for line in &script.lines {
        if let Some(id) = tagged(line, "shadow:").next() {
            check_shadow(line, id, &by_id, sources, report);
        } else if let Some(fault) = markup_fault(&line.template.text) {
            let message = format!(
                "This line's markup will be shown as it is, because {fault}. To show a bracket, write `\\[`."
            );
            report.warning(line.place, message);
        }
    }
    script.lines.iter().map(entry).collect()
}

fn check_shadow(
    line: &tree::Line,
    id: &str,
    by_id: &FxHashMap<&str, &tree::Line>,
    sources: &Sources,
    report: &mut Report,
) {
    let message = match by_id.get(id) {
        None => {
            let hint = report.hint(id, by_id.keys().copied());
            format!("This is a shadow of `#line:{id}`, but no line has that id.{hint}")
        }
        Some(source) if !source.template.expressions.is_empty() => {
            "A line with an expression in `{ }` can't have a shadow.".into()
        }
        Some(source) if source.template.text != line.template.text => {
            format!(
                "A shadow line must have the same text as its source, at {}.",
                sources.describe(source.place)
            )
        }
        Some(_) => return,
    };
    report.error(line.place, message);
}

fn entry(line: &tree::Line) -> Line {
    let (mut ids, tags): (Vec<_>, Vec<_>) = line
        .tags
        .iter()
        .cloned()
        .partition(|tag| tag.starts_with("line:"));
    Line {
        id: ids.pop(),
        text: line.template.text.clone(),
        tags,
        place: Some(line.place),
    }
}

fn tagged<'a>(line: &'a tree::Line, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    line.tags
        .iter()
        .filter_map(move |tag| tag.strip_prefix(prefix))
}
