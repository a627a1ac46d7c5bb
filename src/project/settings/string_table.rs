//! The ids in a CSV string table, read as spreadsheets save it.

use std::path::Path;

use anyhow::{Result, bail};

use crate::source::{Files, with_line_feeds};

/// The usual headings of the column of ids, best first, in lower case and without punctuation.
const ID_HEADINGS: [&str; 7] = [
    "id",
    "lineid",
    "stringid",
    "locid",
    "key",
    "keys",
    "identifier",
];

const DELIMITERS: [u8; 4] = *b",;\t|";

/// How many rows of titles and notes may stand above the headings.
const MAX_TITLE_ROWS: usize = 20;

#[derive(Clone, Debug)]
pub struct StringTable {
    pub name: String,
    /// Each id with its line in the file.
    pub ids: Vec<(String, u64)>,
}

type Row = (u64, Vec<String>);

impl StringTable {
    /// Whether the text has a column of ids under one of the usual headings.
    pub fn is_in(text: &str) -> bool {
        ids(text, None).is_ok()
    }

    pub fn read(store: &Files, folder: &Path, name: &str, id_column: Option<&str>) -> Result<Self> {
        let text = store.read_text(&folder.join(name))?.text;
        Ok(Self {
            name: name.to_owned(),
            ids: ids(&text, id_column)?,
        })
    }
}

fn ids(text: &str, id_column: Option<&str>) -> Result<Vec<(String, u64)>> {
    let text = with_line_feeds(text);
    let wanted = id_column.map_or(ID_HEADINGS.map(String::from).to_vec(), |name| {
        vec![plain(name)]
    });
    // A title can look like a heading, and a wrong delimiter gives one wide column: the row with
    // the most cells is the real one.
    let mut best: Option<(usize, u8, usize, usize)> = None;
    for delimiter in DELIMITERS {
        for (at, (_, cells)) in rows(&text, delimiter).take(MAX_TITLE_ROWS).enumerate() {
            let column = wanted
                .iter()
                .find_map(|name| cells.iter().position(|cell| plain(cell) == *name));
            let width = cells.iter().filter(|cell| !cell.is_empty()).count().min(2);
            if let Some(column) = column.filter(|_| best.is_none_or(|best| width > best.0)) {
                best = Some((width, delimiter, at, column));
            }
        }
    }
    let Some((_, delimiter, at, column)) = best else {
        match id_column {
            Some(name) => bail!("no column is headed `{name}`"),
            None => bail!(
                "no column is headed `id` or `key`; name the column of ids with `id-column` under [localisation]"
            ),
        }
    };
    let mut rows = rows(&text, delimiter).skip(at);
    let headings = rows.next().map(|row| row.1);
    let mut ids = Vec::new();
    for (line, cells) in rows.filter(|row| Some(&row.1) != headings.as_ref()) {
        if let Some(id) = cells.get(column).filter(|id| !id.is_empty()) {
            if id.contains('\n') {
                bail!(
                    "the id on line {line} runs over several lines; look for a quote that isn't closed"
                );
            }
            ids.push((id.clone(), line));
        }
    }
    Ok(ids)
}

/// The rows that hold anything.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let rows = reader.into_records().flatten().map(|record| {
        let (line, byte) = record
            .position()
            .map_or((1, 0), |at| (at.line(), at.byte()));
        // The reader's position is before the blank lines that it skipped.
        let blank = text
            .bytes()
            .skip(byte as usize)
            .take_while(|&byte| byte == b'\n');
        let tidy = |cell: &str| cell.trim().trim_matches(['"', '\u{feff}']).to_owned();
        (
            line + blank.count() as u64,
            record.iter().map(tidy).collect::<Vec<_>>(),
        )
    });
    rows.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
}

fn plain(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(|letter: char| !letter.is_alphanumeric(), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<String> {
        ids(text, None)
            .unwrap()
            .into_iter()
            .map(|id| id.0)
            .collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_ids() {
        for text in [
            "id,text\na,\"Hello, you\"\nb,Bye\n",
            "Text;ID\r\nHello, you;a\r\n;\r\n\r\nBye;b",
            "Key,,\nsaved today,,\n\n Line ID ,en,fr\na,x,y\n,,\nb,x,y\n",
            "sep=;\nkeys;en\na;\"two\nlines\"\nkeys;en\nb;x\n",
            "id\ttext\ra\tx\rb\ty\r",
            "id\na\nb\n",
        ] {
            assert_eq!(names(text), ["a", "b"], "{text:?}");
        }
    }

    #[test]
    fn ids_know_their_lines() {
        let found = ids("ref,text\n\n\na,x\n", Some("Ref")).unwrap();
        assert_eq!(found, [("a".to_owned(), 4)]);
    }

    #[test]
    fn a_table_without_ids_says_what_to_set() {
        let error = ids("ref,text\na,x\n", None).unwrap_err();
        assert!(error.to_string().contains("`id-column`"));
    }
}
