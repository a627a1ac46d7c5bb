use std::fs;

use super::*;

fn mistake(text: &str) -> String {
    Settings::from_toml(text).unwrap_err().to_string()
}

#[test]
fn mistakes_have_a_line_and_a_suggestion() {
    for (text, line, advice) in [
        ("\nentrys = []", 2, "did you mean `entries`?"),
        ("[budget]\nmax_states = 5", 2, "did you mean `max-states`?"),
        ("max-states = 5", 1, "it belongs under [budget]"),
        ("[budget]\nentries = []", 2, "above the first [heading]"),
        ("[budget]\nmax-states = 0", 2, "a whole number above 0"),
        ("[budget]\nmax-time = -1", 2, "seconds above 0"),
        ("[rules]\n\nsoftlok = 'off'", 3, "did you mean `softlock`?"),
        ("[rules]\nsoftlock = 'of'", 2, "did you mean `off`?"),
        ("entries = 'shop'", 1, "[square brackets]"),
        ("entries = [“shop”]", 1, "straight quotes"),
        ("[game.variables]\ngold = 3", 2, "write [3]"),
        ("[game.variables]\ngold = []", 2, "no value is listed"),
        (
            "[game.variables]\ngold = { min = 3, max = 1 }",
            2,
            "greater than",
        ),
        ("[game.variables]\ngold = [9999999999]", 2, "32 bits"),
        ("[tags.patterns]\nid = '('", 2, "unclosed group"),
        ("[localisation]\ntables = ['none.csv']", 2, "no such file"),
    ] {
        let said = mistake(text);
        assert!(
            said.starts_with(&format!("inkcheck.toml:{line}: ")) && said.contains(advice),
            "{said}"
        );
    }
}

#[test]
fn the_nearest_config_is_read_in_any_encoding_and_flags_override_it() {
    let folder = tempfile::tempdir().unwrap();
    let story = folder.path().join("act/one/story.ink");
    let text = "entries = ['café']\r\nassertions = ['a']\r\n[budget]\r\nmax-states = 7\r\nmax-depth = 3\r\nmax-time = 2\r\n";
    let marked = format!("\u{feff}{text}");
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let flags = Flags {
        max_depth: Some(9),
        assertions: vec!["b".into()],
        ..Flags::default()
    };
    for bytes in [text.into(), marked.into_bytes(), utf16] {
        fs::write::<_, Vec<u8>>(folder.path().join(FILE_NAME), bytes).unwrap();
        let settings = Settings::load(&story, &flags).unwrap();
        assert_eq!(settings.entries[0].value, "café");
        assert_eq!(
            (settings.max_states, settings.max_depth),
            (Some(7), Some(9))
        );
        assert_eq!(settings.max_time, Some(Duration::from_secs(2)));
        assert_eq!(settings.assertions.len(), 2);
    }
}

#[test]
fn a_named_rule_overrides_the_pattern_for_tag_rules() {
    let levels = Settings::from_toml("[rules]\ntag-typo = 'error'\n'tag-*' = 'off'")
        .unwrap()
        .levels;
    assert_eq!(
        (levels[&Rule::TagTypo], levels[&Rule::TagMissing]),
        (Some(Level::Error), None)
    );
}

#[test]
fn stories_may_be_patterns_and_must_exist() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    for name in ["amy.ink", "bob.ink"] {
        fs::write(path(name), "").unwrap();
    }
    fs::write(path(FILE_NAME), "stories = ['bob.ink', '*.ink']").unwrap();
    assert_eq!(
        configured_stories(folder.path()).unwrap(),
        [path("bob.ink"), path("amy.ink")]
    );
    fs::write(path(FILE_NAME), "stories = ['boc.ink']").unwrap();
    let said = configured_stories(folder.path()).unwrap_err().to_string();
    assert!(
        said.ends_with(":1: there is no story `boc.ink`; did you mean `bob.ink`?"),
        "{said}"
    );
}

#[test]
fn the_schema_is_fresh() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("inkcheck.schema.json");
    let schema = schemars::schema_for!(file::File).to_value();
    if std::env::var_os("INKCHECK_REGENERATE").is_some() {
        fs::write(&path, format!("{schema:#}\n")).unwrap();
    }
    let saved: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert!(
        saved == schema,
        "run `INKCHECK_REGENERATE=1 cargo test is_fresh`"
    );
    let is_valid = |text| jsonschema::is_valid(&schema, &toml::from_str(text).unwrap());
    assert!(is_valid(
        "[game.variables]\na = 'any'\nb = [1, { list = ['red'] }]\nc = { min = 0, max = 1 }\n[rules]\nsoftlock = 'off'"
    ));
    assert!(!is_valid("[rules]\nsoftlok = 'off'"));
}
