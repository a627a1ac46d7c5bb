//! Expressions compiled by themselves.

use super::{listing, program, start};
use crate::language::yarn::program::Type;
use crate::language::yarn::{Program, compile_expression};

fn harbour() -> Program {
    program(&start(
        "<<enum Tide>>\n<<case Low>>\n<<case High>>\n<<endenum>>\n\
         <<declare $tide = .Low>>\n<<declare $gold = 3>>\n<<declare $broke = $gold <= 0>>",
    ))
}

#[test]
fn they_use_the_declarations_of_the_story() {
    let program = harbour();
    let expression = compile_expression(&program, "$broke or $tide is .High").unwrap();
    assert_eq!(expression.result, Some(Type::Bool));
    assert_eq!(
        listing(&program, &expression.instructions),
        "$gold; 0; Number.LessThanOrEqualTo; $tide; 1; Enum.EqualTo; Bool.Or"
    );
}

#[test]
fn they_name_the_nodes_that_lack_a_counter() {
    let expression = compile_expression(&harbour(), "visited(\"Start\")").unwrap();
    assert_eq!(expression.uncounted_nodes, ["Start"]);
}

#[test]
fn unknown_names_and_slips_are_errors() {
    for (text, words) in [
        ("$glod > 0", "Did you mean `$gold`?"),
        ("gold > 0", "the variable `$gold`"),
        ("visted(\"Start\")", "Did you mean `visited`?"),
        ("visited(\"start\")", "Did you mean `Start`?"),
        ("$gold == \"3\"", "of one type"),
        ("$gold 3", "an operator"),
        ("", "Expected a value"),
    ] {
        let message = compile_expression(&harbour(), text).unwrap_err();
        assert!(message.contains(words), "{text}: {message}");
    }
}
