//! Huge, deep and mangled stories.

use super::{program, start};
use crate::language::yarn::compile_text;
use crate::source::Severity;

#[track_caller]
fn fails_once_with(body: &str, words: &str) {
    let diagnostics = compile_text("story.yarn", &start(body)).diagnostics;
    assert_eq!(diagnostics.len(), 1, "{:?}", diagnostics.first());
    assert!(
        diagnostics[0].message.contains(words),
        "{}",
        diagnostics[0].message
    );
}

#[test]
fn nesting_is_capped() {
    fails_once_with(&"<<if true>>\n".repeat(10_000), "nested more than");
    for opener in ["(", "-", "not ", "f("] {
        fails_once_with(&format!("{{{}", opener.repeat(100_000)), "nests more than");
    }
}

#[test]
fn the_deepest_nesting_allowed_fits_on_the_stack() {
    let options: String = (0..200)
        .map(|depth| format!("{}-> Down\n", " ".repeat(depth)))
        .collect();
    let expression = format!("{{{}1{}}}", "(".repeat(99), ")".repeat(99));
    let story = start(&format!("{options}{}{expression}", " ".repeat(200)));
    assert_eq!(program(&story).lines.len(), 201);
}

#[test]
fn long_chains_need_no_stack() {
    let sum = program(&start(&format!("{{1{}}}", " + 1".repeat(50_000))));
    assert_eq!(sum.nodes[0].instructions.len(), 100_003);
    let chain: String = (0..20_000)
        .map(|n| format!("<<declare $v{n} = $v{}>>\n", n + 1))
        .collect();
    let chain = program(&start(&format!("{chain}<<declare $v20000 = 1>>\n{{$v0}}")));
    assert_eq!(chain.nodes[0].instructions.len(), 3);
}

#[test]
fn smart_variables_cannot_fill_the_memory() {
    let doubling: String = (0..60)
        .map(|n| format!("<<declare $v{n} = $v{0} + $v{0}>>\n", n + 1))
        .collect();
    fails_once_with(&format!("{doubling}<<declare $v60 = 1>>"), "too long");
}

#[test]
fn a_mangled_story_gives_a_program_or_an_error() {
    let story = "#file\ntitle: Gull\nwhen: once if $fed\nsubtitle: é\n---\n<<enum E>>\n<<case A = \"a\">>\n<<endenum>>\n\
        <<declare $e = .A as E>>\n<<declare $s = -(1 + $n) * 2>>\n<<if f($e, \"x\\\"\") and not $fed>>\n\
        -> [b]Café[/b] {$s} <<once if $n > 1>> #line:a\n    <<set $n += dice(6)>>\n    => Hi \\[ <<if visited(\"Gull\")>>\n\
        \t<<jump {$e}>>\n<<else>>\n<<once>>\nBye #line:b\nBye #shadow:b\n<<endonce>>\n<<endif>>\n<<wave {$n}>>\n===\n";
    program(story);
    let original: Vec<char> = story.chars().collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3_000 {
        let mut text = original.clone();
        for _ in 0..random.usize(1..4) {
            let (to, from) = (
                random.usize(..text.len() - 12),
                random.usize(..original.len() - 12),
            );
            text.splice(
                to..to + random.usize(..12),
                original[from..from + random.usize(..12)].iter().copied(),
            );
        }
        let text = String::from_iter(text);
        let compiled = compile_text("story.yarn", &text);
        let has_error = compiled
            .diagnostics
            .iter()
            .any(|diagnostic| diagnostic.severity == Severity::Error);
        assert_eq!(compiled.program.is_none(), has_error, "{text}");
        for node in compiled.program.iter().flat_map(|program| &program.nodes) {
            let mut targets = (1..)
                .zip(&node.instructions)
                .filter_map(|(next, step)| Some((next, step.op.target()?)));
            assert!(
                targets.all(|(next, target)| (next..node.instructions.len()).contains(&target)),
                "{text}"
            );
        }
    }
}
