//! The story, its source map and its summary.

use super::check;
use crate::language::ink::json;
use crate::language::ink::json::tree::{Command, Container, Item, Native, Node, Role};
use crate::source::Counts;

const FERRY: &str = include_str!("ferry.ink");

fn nodes(container: &Container) -> Vec<&Node> {
    let mut found = Vec::new();
    for node in &container.content {
        match &node.item {
            Item::Container(inner) => found.extend(nodes(inner)),
            _ => found.push(node),
        }
    }
    found.extend(container.named.iter().flat_map(nodes));
    found
}

#[test]
fn the_json_is_inklecates() {
    let story = check(FERRY).story.unwrap();
    assert_eq!(json::write(&story), include_str!("ferry.json").trim_end());
}

#[test]
fn braces_below_a_label_are_a_condition_only_if_not_indented() {
    let has_condition = |story| {
        let story = check(story).story.unwrap();
        let mut items = nodes(&story.root).into_iter().map(|node| &node.item);
        items.any(|item| matches!(item, Item::Choice { flags, .. } if flags.has_condition))
    };
    assert!(has_condition("* (go)\n{true} Go"));
    assert!(!has_condition("* (go)\n  {true} Go"));
}

#[test]
fn the_counts_are_inklecates() {
    let expected = Counts {
        words: 46,
        knots: 6,
        stitches: 2,
        functions: 2,
        choices: 7,
        gathers: 4,
        diverts: 26,
    };
    assert_eq!(check(FERRY).counts, expected);
}

#[test]
fn only_scaffolding_has_no_place() {
    let story = check(FERRY).story.unwrap();
    let unplaced = nodes(&story.root)
        .into_iter()
        .filter(|node| node.place.is_none());
    let items: Vec<_> = unplaced.map(|node| node.item.clone()).collect();
    use Command::{BeginLogic, Done, End, EndLogic};
    assert_eq!(
        items,
        [Done, Done, BeginLogic, EndLogic, End].map(Item::Command)
    );
}

#[test]
fn text_has_its_line_and_role() {
    let compiled = check(
        r#"CONST WHO = "Ada"
        * Wave[ now] back #hand
          {WHO == "{&Bo}":
            Hello
          - else: Goodbye
          }"#,
    );
    let story = compiled.story.unwrap();
    let mut texts = Vec::new();
    for node in nodes(&story.root) {
        match &node.item {
            Item::Text(text) if text.trim().is_empty() => assert_eq!(node.role, Role::Logic),
            Item::Text(text) => texts.push((node.place.unwrap().line, text.trim(), node.role)),
            _ => {}
        }
    }
    texts.sort_by_key(|&(line, text, _)| (line, text));
    let expected = [
        (2, "Wave", Role::ChoiceText),
        (2, "back", Role::Prose),
        (2, "hand", Role::Prose),
        (2, "now", Role::ChoiceText),
        (3, "Ada", Role::Logic),
        (3, "Bo", Role::Logic),
        (4, "Hello", Role::Prose),
        (5, "Goodbye", Role::Prose),
    ];
    assert_eq!(texts, expected);
}

#[test]
fn logic_has_the_line_that_it_is_written_on() {
    let compiled = check(
        "VAR n = 1
        * {n > 0}
          {n < 9} Count
          {
          - n / 2: Half
          - n % 2: -> DONE
          }",
    );
    let story = compiled.story.unwrap();
    let nodes = nodes(&story.root);
    let line_of = |wanted: &dyn Fn(&Item) -> bool| {
        let node = nodes.iter().find(|node| wanted(&node.item));
        node.unwrap().place.unwrap().line
    };
    let operators = [
        Native::Greater,
        Native::Less,
        Native::Divide,
        Native::Remainder,
    ];
    let lines = operators.map(|operator| line_of(&|item| *item == Item::Native(operator)));
    assert_eq!(lines, [2, 3, 5, 6]);
    assert_eq!(line_of(&|item| matches!(item, Item::Choice { .. })), 2);
    assert_eq!(line_of(&|item| *item == Item::Command(Command::Done)), 6);
}

#[test]
fn the_outline_gives_each_section_its_own_lines() {
    let outline = check(
        "VAR oil = 1
        EXTERNAL chime()
        == tower
        Stairs.
        -> top(1, 2)

        = top(wind, rain)
        -> END
        == function lit
        ~ return oil",
    )
    .outline;
    let sections: Vec<_> = (outline.sections.iter())
        .map(|each| (&*each.name, each.place.unwrap().line, each.last_line))
        .collect();
    assert_eq!(
        sections,
        [("tower", 3, 5), ("tower.top", 7, 8), ("lit", 9, 10)]
    );
    assert_eq!(outline.variables[0].name, "oil");
    assert_eq!(outline.externals[0].name, "chime");
}
