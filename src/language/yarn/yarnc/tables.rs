//! `NAME-Lines.csv` and `NAME-Metadata.csv`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use csv::{ReaderBuilder, StringRecord};
use rustc_hash::FxHashMap;

use crate::language::yarn::program::Line;
use crate::source::{Files, Place, Slashed, Sources};

/// Adds the files that the lines come from, by name only.
pub fn read(yarnc: &Path, sources: &mut Sources) -> Result<Vec<Line>> {
    let cannot_read = |path: &Path| {
        format!(
            "can't read {}, which `ysc compile` writes beside it",
            path.slashed()
        )
    };
    let (lines_path, tags_path) = (beside(yarnc, "-Lines.csv"), beside(yarnc, "-Metadata.csv"));
    let mut lines = lines(&lines_path, sources).with_context(|| cannot_read(&lines_path))?;
    let mut by_id = FxHashMap::default();
    for (index, line) in lines.iter().enumerate() {
        let id = line.id.clone().unwrap_or_default();
        ensure!(
            !by_id.contains_key(&id),
            "{} has the line `{id}` twice",
            lines_path.slashed()
        );
        by_id.insert(id, index);
    }
    add_tags(&tags_path, &mut lines, &by_id, &sources.store)
        .with_context(|| cannot_read(&tags_path))?;
    fill_shadows(&mut lines, &by_id)?;
    Ok(lines)
}

fn beside(yarnc: &Path, suffix: &str) -> PathBuf {
    let mut name = yarnc.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    yarnc.with_file_name(name)
}

fn lines(path: &Path, sources: &mut Sources) -> Result<Vec<Line>> {
    let ([id, text, file, number], rows) =
        table(path, ["id", "text", "file", "lineNumber"], &sources.store)?;
    let mut files = FxHashMap::default();
    let mut lines = Vec::new();
    for row in &rows {
        let line = row[number].parse().ok().filter(|&line| line > 0);
        let line = line.with_context(|| format!("`{}` has no valid line number", &row[id]))?;
        let name = &row[file];
        let file = *files
            .entry(name)
            .or_insert_with(|| sources.add(&name.replace('\\', "/"), String::new()));
        lines.push(Line {
            id: Some(row[id].to_owned()),
            text: row[text].to_owned(),
            tags: Vec::new(),
            place: Some(Place::new(file, line)),
        });
    }
    Ok(lines)
}

fn add_tags(
    path: &Path,
    lines: &mut [Line],
    by_id: &FxHashMap<String, usize>,
    store: &Files,
) -> Result<()> {
    let ([id, tags], rows) = table(path, ["id", "tags"], store)?;
    for row in &rows {
        let index = by_id
            .get(&row[id])
            .with_context(|| format!("the line `{}` has tags but no text", &row[id]))?;
        // Tags may share one column or have one each.
        let tags = row.iter().skip(tags).flat_map(|cell| cell.split(' '));
        lines[*index].tags = tags
            .filter(|tag| !matches!(*tag, "" | "lastline") && !tag.starts_with("line:"))
            .map(str::to_owned)
            .collect();
    }
    Ok(())
}

/// Shadows share their source's text in the file, so their copies can be far larger than it.
const MAX_SHADOW_BYTES: usize = 64 << 20;

fn fill_shadows(lines: &mut [Line], by_id: &FxHashMap<String, usize>) -> Result<()> {
    let mut copied_bytes = 0;
    for index in 0..lines.len() {
        if let Some(name) = lines[index]
            .tags
            .iter()
            .find_map(|tag| tag.strip_prefix("shadow:"))
        {
            let source = by_id.get(&format!("line:{name}"));
            let source = source
                .with_context(|| format!("the line `line:{name}` has a shadow, but is missing"))?;
            lines[index].text = lines[*source].text.clone();
            copied_bytes += lines[index].text.len();
            ensure!(
                copied_bytes <= MAX_SHADOW_BYTES,
                "its shadow lines come to more than {} MB",
                MAX_SHADOW_BYTES >> 20
            );
        }
    }
    Ok(())
}

/// The index of each named column, and the rows, each of which has all those columns.
fn table<const N: usize>(
    path: &Path,
    names: [&str; N],
    store: &Files,
) -> Result<([usize; N], Vec<StringRecord>)> {
    let text = store.read_text(path)?.text;
    let mut reader = ReaderBuilder::new()
        .flexible(true)
        .from_reader(text.as_bytes());
    let headings = reader.headers()?.clone();
    let mut columns = [0; N];
    for (column, name) in columns.iter_mut().zip(names) {
        let found = headings.iter().position(|heading| heading == name);
        *column = found.with_context(|| format!("it has no column `{name}`"))?;
    }
    let rows: Vec<_> = reader.into_records().collect::<Result<_, _>>()?;
    for (number, row) in (2..).zip(&rows) {
        ensure!(
            columns.iter().all(|&column| column < row.len()),
            "row {number} is cut short"
        );
    }
    Ok((columns, rows))
}
