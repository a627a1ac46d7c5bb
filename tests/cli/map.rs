use std::collections::BTreeMap;

use regex::Regex;

use crate::Project;

/// Each arrow of the DOT export, as `from to style`.
fn arrows(name: &str, story: &str) -> Vec<String> {
    let out = Project::new(&[(name, story)])
        .run(&format!("{name} --format dot"))
        .out;
    let knot = Regex::new(r#"(\w+) \[label="([^"\\]*)"#).unwrap();
    let knots = knot.captures_iter(&out).map(|it| it.extract().1);
    let names: BTreeMap<_, _> = knots.map(|[id, name]| (id, name)).collect();
    let arrow = Regex::new(r"(\w+) -> (\w+) \[style=(\w+)").unwrap();
    let arrows = arrow.captures_iter(&out).map(|it| it.extract().1);
    (arrows.map(|[from, to, style]| format!("{} {} {style}", names[from], names[to]))).collect()
}

#[test]
fn a_divert_that_is_never_taken_differs_even_if_its_target_is_reached() {
    let story = "VAR key = false\n-> hall\n== hall\n{key: -> cellar}\n* [Up] -> tower.top\n\
                 == tower\n= top\n{twice(1)}\n-> cellar\n== cellar\nDark.\n-> END\n\
                 == function twice(x)\n~ return 2 * x\n";
    let expected = [
        "(top) hall solid",
        "hall tower solid",
        "hall cellar dashed",
        "tower cellar solid",
    ];
    assert_eq!(arrows("s.ink", story), expected);
}

#[test]
fn tunnels_threads_and_diverts_in_variables_are_drawn_but_counts_are_not() {
    let story = "VAR next = -> pier\n-> hall\n== hall\n-> aside ->\n<- talk\n{TURNS_SINCE(-> attic)}\n\
                 * [Go] -> next\n== aside\nHm.\n->->\n== talk\n* [Chat] -> END\n\
                 == pier\nSea.\n-> END\n== attic\nDust.\n-> END\n";
    let expected = [
        "(top) hall solid",
        "hall aside solid",
        "hall talk solid",
        "hall pier solid",
    ];
    assert_eq!(arrows("s.ink", story), expected);
}

#[test]
fn yarn_has_no_top() {
    let story = "title: Start\n---\n<<jump Quay>>\n===\ntitle: Quay\n---\nHello.\n===\n\
                 title: Lost\n---\n<<jump Quay>>\n===\n";
    assert_eq!(
        arrows("s.yarn", story),
        ["Start Quay solid", "Lost Quay dashed"]
    );
}

#[cfg(unix)]
#[test]
fn a_name_stays_a_label() {
    let project = Project::new(&[(
        "a\"<b>&\\.ink",
        "{false: -> end}\nHi.\n== end\nBye.\n-> END\n",
    )]);
    let dot = project.run(". --format dot").out;
    assert!(dot.contains("a\\\"<b>&amp;"), "{dot}");
    let mermaid = project.run(". --format mermaid").out;
    assert!(mermaid.starts_with("flowchart TD\n") && mermaid.contains("a#34;#60;b#62;#38;"));
    assert!(mermaid.contains("s0k1(\"end<br>(dead)\"):::dead"));
    assert!(mermaid.contains("s0k0 -. never .-> s0k1"));
}

#[test]
fn the_page_is_the_same_from_run_to_run() {
    let knots =
        (0..120).map(|n| format!("== k{n}\n+ [A] -> k{}\n+ [B] -> END\n", (n * 7 + 1) % 120));
    let project = Project::new(&[(
        "s.ink",
        &("-> k0\n".to_owned() + &knots.collect::<String>()),
    )]);
    let page = |jobs| {
        project
            .run(&format!("s.ink --format html --jobs {jobs}"))
            .out
    };
    assert!(page(1).contains("k40 … k79") || page(1).contains("k40 … k80"));
    assert!(page(1) == page(3));
}
