//! Files as people really save them give the same findings.

use crate::Project;

const FILES: [(&str, &str); 5] = [
    (
        "Mon récit/début.ink",
        "INCLUDE la cave.ink\nVAR clé = 0\nCafé. # line: a\n{clé > 1: -> cave}\n-> END\n",
    ),
    (
        "Mon récit/la cave.ink",
        "== cave\nÉté {1 / (clé - 2)}. # line: b\n-> END\n== grenier\nNoël. # line: c\n-> END\n",
    ),
    (
        "Mon récit/quai.yarn",
        "title: Start\n---\n<<declare $clé = 0>>\nCafé. #line:q\n<<stop>>\nJamais.\n===\n",
    ),
    (
        "inkcheck.toml",
        "stories = [\"Mon récit\"]\n[game.variables]\n\"clé\" = [2]\n[rules]\nportability = \"off\"\n[localisation]\nkey = \"line\"\ntables = [\"textes.csv\"]\n",
    ),
    ("textes.csv", "id,français\na,Café.\nq,Café.\nc,Noël.\n"),
];

type Form = fn(&str) -> Vec<u8>;

const FORMS: [(&str, Form); 8] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("trailing blanks", |text| {
        (text.replace('\n', " \t\n") + "\n\n").into()
    }),
    ("no last line end", |text| text.trim_end().into()),
    ("UTF-8 with a mark", |text| format!("\u{FEFF}{text}").into()),
    ("UTF-16LE", |text| {
        marked_utf16(text).flat_map(u16::to_le_bytes).collect()
    }),
    ("UTF-16BE", |text| {
        marked_utf16(text).flat_map(u16::to_be_bytes).collect()
    }),
    ("Windows-1252", |text| {
        text.chars().map(|letter| letter as u8).collect()
    }),
];

fn marked_utf16(text: &str) -> impl Iterator<Item = u16> {
    [0xFEFF].into_iter().chain(text.encode_utf16())
}

#[test]
fn each_form_gives_the_same_findings_and_fits_the_same_baseline() {
    let project = Project::new(&FILES);
    let plain = project.run("--json");
    assert_eq!(
        plain.findings(),
        [
            "runtime-error la cave.ink:2",
            "dead-content la cave.ink:4",
            "tag-table la cave.ink:2",
            "dead-content quai.yarn:6"
        ]
    );
    for (form, save) in FORMS {
        for (name, text) in FILES.into_iter().chain([("base.json", &*plain.out)]) {
            std::fs::write(project.0.path().join(name), save(text)).unwrap();
        }
        let ran = project.run("--json");
        assert_eq!(ran.findings(), plain.findings(), "{form}: {}", ran.err);
        let ran = project.run("--json --strict --baseline base.json");
        assert_eq!(
            (ran.code, ran.findings()),
            (0, vec![]),
            "{form}: {}",
            ran.err
        );
    }
}
