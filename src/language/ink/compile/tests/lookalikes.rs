//! Source that isn't what it looks like. In these stories `·` stands for a non-breaking space.

use super::Compiled;

#[track_caller]
fn check(story: &str) -> Compiled {
    super::check(&story.replace('·', "\u{A0}"))
}

#[test]
fn an_odd_space_that_hides_syntax_is_a_warning() {
    let compiled = check(
        "·* Climb // lookalike: reads the choice beside it as text
        ·- Later // lookalike: gather
        \u{200B}== hall == // lookalike: an invisible character (U+200B)
        \u{3000}~ oil = 1 // lookalike: a full-width space
        VAR·oil = 1 // lookalike: `VAR`
        *·* Deeper // lookalike: bullet
        *·{true} Guarded // lookalike: condition
        -·(top) Again // lookalike: label
        ·-> END // lookalike: divert
        Done –> END // lookalike: Type it as `->`",
    );
    assert_eq!((compiled.counts.choices, compiled.counts.knots), (2, 0));
    check("==·hall == // lookalike: part of its name\n-> END");
}

#[test]
fn ordinary_typography_is_left_alone() {
    check(
        "«·Bonjour·!·» dit-elle·: ça va·?
        —·Oui, merci.
        ·–·Et vous·?
        -·Très bien.
        *·Partir
        \u{3000}「こんにちは」
        Paris → Lyon, “vite”
        // ·* in a comment",
    );
}

#[test]
fn an_error_names_the_lookalike_behind_it() {
    check(
        r#"~ mood = “cross” // error: `“` is a single or curly quote
        ~ mood = "cross” // error: `”` is a curly quote
        Now {mood == ‘calm’: calm} // error: curly quote
        ~ oil = oil – 1 // error: type `-`
        ~ temp·oil 1 // error: non-breaking space"#,
    );
    check("->·hall // error: non-breaking space\n== hall\n-> END");
}

#[test]
fn text_that_ink_drops_silently_is_a_warning() {
    let compiled = check("Before\n} // lookalike: leaves out the whole file from here on\nAfter");
    assert_eq!(compiled.counts.words, 1);
    check("A stray brace at the very end loses nothing.\n}\n");
}
