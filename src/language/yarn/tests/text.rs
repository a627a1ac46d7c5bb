//! Lines as a player sees them.

use crate::language::yarn::program::Value;
use crate::language::yarn::text::{compose, show};

#[test]
fn markup_is_read_after_the_values_go_in() {
    let fish = r#"[plural value={0} one="a fish" other="% fish"/] left"#;
    let place = r#"[ordinal value={0} one="%st" two="%nd" few="%rd" other="%th"/]"#;
    for (text, value, expected) in [
        ("Ana: {0} {1}", "[b]Hi[/b]", "Ana: Hi {1}"),
        ("[a=1][b c=\"]\"]x[/]y", "", "xy"),
        ("Wait [pause/] now", "", "Wait now"),
        ("Wait [pause trimwhitespace=false/] now", "", "Wait  now"),
        ("9\\:30 \\[sic\\]", "", "9:30 [sic]"),
        ("[nomarkup][b][/nomarkup]", "", "[b]"),
        (
            "[select value={0} sea=\"wet\" land=\"dry\"/]",
            "land",
            "dry",
        ),
        (fish, "1", "a fish left"),
        (fish, "3", "3 fish left"),
        (place, "22", "22nd"),
        (place, "12", "12th"),
        ("[b]never closed", "", "[b]never closed"),
    ] {
        assert_eq!(compose(text, &[value.into()]), expected);
    }
}

#[test]
fn numbers_are_written_briefly() {
    for (number, expected) in [
        (3.0, "3"),
        (0.1, "0.1"),
        (-2.5, "-2.5"),
        (1e20, "1E+20"),
        (1.5e-7, "1.5E-07"),
        (f32::NAN, "NaN"),
    ] {
        assert_eq!(show(&Value::Number(number)), expected);
    }
}
