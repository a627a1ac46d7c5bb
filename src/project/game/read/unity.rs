//! Unity's scenes, prefabs and assets. Unity writes one value a line, in a YAML that other parsers refuse.

use super::facts::{Facts, Role, is_auto_start};

const GAME_OBJECT: &str = "1";
const SCRIPT: &str = "114";
const PREFAB_INSTANCE: &str = "1001";

/// A prefab's instances may switch on what it has switched off.
pub fn read(text: &str, is_prefab: bool) -> Facts {
    let mut facts = Facts::default();
    let (mut line, mut counted) = (1, 0);
    let mut starts = memchr::memmem::find_iter(text.as_bytes(), "--- !u!").peekable();
    while let Some(start) = starts.next() {
        let document = &text[start..starts.peek().copied().unwrap_or(text.len())];
        let class = document["--- !u!".len()..].split(' ').next().unwrap_or("");
        if [GAME_OBJECT, SCRIPT, PREFAB_INSTANCE].contains(&class) {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..start]).count() as u32;
            counted = start;
            read_document(document, line, class, is_prefab, &mut facts);
        }
    }
    facts
}

fn read_document(document: &str, first_line: u32, class: &str, is_prefab: bool, facts: &mut Facts) {
    let (first, first_reference) = (facts.strings.len(), facts.references.len());
    let (mut list, mut overridden, mut method, mut is_dormant) = ("", "", "", false);
    for (line, text) in (first_line..).zip(document.lines()).skip(1) {
        let text = text.trim_ascii().trim_start_matches("- ");
        let (key, value) = match text.split_once(':') {
            Some((key, "")) => {
                list = key;
                continue;
            }
            Some((key, value)) if !key.starts_with('{') => (key, value.trim_ascii()),
            _ => (list, text),
        };
        if value.starts_with('{') {
            let guid = value
                .split_once("guid: ")
                .and_then(|(_, rest)| rest.split([',', '}']).next());
            let is_asset = !key.starts_with("m_") && key != "target";
            facts.references.extend(
                guid.filter(|_| is_asset)
                    .map(|guid| (guid.to_owned(), line)),
            );
            continue;
        }
        let value = value.trim_matches(['"', '\'']);
        let key = match key {
            "propertyPath" => {
                overridden = value;
                continue;
            }
            "value" if class == PREFAB_INSTANCE => field_of(overridden),
            _ => field_of(key),
        };
        is_dormant |= is_auto_start(key) && value == "0";
        match key {
            "m_MethodName" => method = value,
            "m_StringArgument" => {
                facts.add_value(&format!("{method}()"), value, Role::Field, Some(line))
            }
            "m_Name" => facts.add_value("name", value, Role::Label, Some(line)),
            "m_TagString" => facts.add_value("tag", value, Role::Label, Some(line)),
            "m_Text" | "m_text" | "m_EditorClassIdentifier" => {}
            _ => facts.add_value(key, value, Role::Field, Some(line)),
        }
    }
    if is_dormant && !is_prefab {
        facts.put_start_to_sleep(first);
    }
    // An instance lists only what it overrides, so it may take its story from its prefab.
    if class == SCRIPT {
        let assets: Vec<String> = facts.references[first_reference..]
            .iter()
            .map(|it| it.0.clone())
            .collect();
        if assets.len() <= MAX_ASSETS {
            facts.strings[first..]
                .iter_mut()
                .for_each(|value| value.assets.clone_from(&assets));
        }
    }
}

/// An object with more is a table, whose rows have a story each.
const MAX_ASSETS: usize = 16;

/// `knot` in `talks.Array.data[0].knot`, `knot.Array.data[1]` or `<knot>k__BackingField`.
fn field_of(path: &str) -> &str {
    let mut parts = path.rsplit('.');
    let field = parts
        .find(|part| *part != "Array" && !part.starts_with("data["))
        .unwrap_or(path);
    field
        .trim_start_matches('<')
        .trim_end_matches(">k__BackingField")
}
