//! What a writer is told, and on which line.

use super::{check, start};
use crate::language::yarn::compile_text;

#[test]
fn each_slip_spoils_only_its_own_line() {
    check(&start(
        r#"<<declare $oil = 1>>
<<set oil = 2>> // error: a variable
<<if $oil = 2>> // error: write `==`
<<else if true>> // error: one word
<<endif>>
<<set $oil = True>> // error: Did you mean `true`?
<<set $oil = .5>> // error: `0.5`
<<set $oil = 'low'>> // error: straight double quotes
{$oil + } // error: Expected a value
Go <<jump Start>> // error: a line of its own
Room #1 please // error: no text can follow one
C:\games // error: To show a backslash
-> // error: needs some text
<<wait 1> // error: `>>`"#,
    ));
}

#[test]
fn blocks_must_be_closed_where_they_were_opened() {
    check(&start("<<if true>> // error: no `<<endif>>`\nText"));
    check(&start("<<endonce>> // error: no `<<once>>`\nText"));
    check(&start(
        "<<if true>>\n<<else>>\n<<else>> // error: must be the last\n<<endif>>",
    ));
    check(&start(
        "-> Go\n  <<if true>> // error: blank line 6\n  A\n\n  <<endif>>",
    ));
}

#[test]
fn types_must_agree() {
    check(&start(
        r#"<<set $oil = "low">> // error: holds a number
<<declare $oil = 1>>
<<declare $oil = 2>> // error: story.yarn:4
<<declare $lit = 1 as bool>> // error: declared to hold true or false
<<declare $fee = 1 as numbr>> // error: Did you mean `number`?
<<if $oil>> // error: must be true or false
<<endif>>
{"Oil: " + $oil} // error: `string(…)`
{true + false} // error: numbers or strings
{dice("six")} // error: must be a number
{dice()} // error: takes 1 value
{ring(1)} {ring()} // error: 1 value elsewhere
<<jump {$oil}>> // error: title is a string"#,
    ));
}

#[test]
fn undeclared_variables() {
    check(&start(
        "<<declare $lantern = true>>\nGlow <<if $lanturn>> // warning: Did you mean `$lantern`?",
    ));
    check(&start("{$who} // error: Nothing shows what type"));
}

#[test]
fn smart_variables_cannot_loop_or_be_set() {
    check(&start(
        "<<declare $a = $b + 1>>\n<<declare $b = $a>> // error: depends on `$b`\n<<set $a = 1>> // error: can't be set",
    ));
}

#[test]
fn enums() {
    check(&start(
        r#"<<enum Tide>>
<<case Low = 1>>
<<case Ebb = 1>> // error: same value
<<case High>> // error: needs a value
<<case Low = 2>> // error: already has a case
<<endenum>>
<<enum Mood>>
<<case High>>
<<case Flat = 0.5>> // error: whole number
<<endenum>>
{Tide.Hihg} // error: Did you mean `High`?
{Tyde.Low} // error: Did you mean `Tide`?
{.High} // error: More than one enum
{Tide.Low == Mood.High} // error: of one type"#,
    ));
}

#[test]
fn line_ids_and_shadows() {
    check(&start(
        "Ahoy #line:ahoy
Ahoy #line:ahoy2 #shadow:ahoy // error: and no more
Ahoy #shadow:ahoy
Ahoy! #shadow:ahoy // error: same text
Ahoy #shadow:ahoi // error: Did you mean `ahoy`?
Bye #line:bye
Bye #line:bye // error: already used at story.yarn:8",
    ));
}

#[test]
fn titles_and_headers() {
    check(
        "title: Dock
---
<<jump Dokc>> // warning: Did you mean `Dock`?
===
title: Dock // error: story.yarn:1
---
A
===
Title: Pier // error: Did you mean `title`?
---
A
===
title: Old Pier // error: can't be a title
when: // error: needs a condition
---
A
===
title: Gull
when: always
subtitle: 1st // error: can't be a subtitle
---
A
===
title: Gull // error: needs one too
---
A
===
title: Later // warning: is empty
---
===
title: Last
---
A // error: ends inside a node",
    );
}

#[test]
fn dialogue_that_looks_like_something_else() {
    check(&start(
        "<wait 1> // warning: between `<` and `>`
jump Start // warning: reads like a command
set $oil to 2 // warning: reads like a command
jump for joy
<<wait 1>> now // warning: follows a command
\u{A0}-> Go // warning: U+00A0
–> Go // warning: type `->`
[wave]Hello // warning: never closed",
    ));
}

#[test]
fn a_story_needs_a_node() {
    let compiled = compile_text("story.yarn", "// Soon.\n");
    assert!(compiled.program.is_none());
    assert!(compiled.diagnostics[0].message.contains("no nodes"));
}
