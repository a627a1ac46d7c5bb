//! Errors, warnings and TODOs, each on the line where inklecate has it.

use super::check;

#[test]
fn each_syntax_error_is_reported_in_one_run() {
    check(
        r#"VAR bare // error: `=` and a first value for `bare`
        VAR sum = 1 + 2 // error: has to start as
        VAR pair = a, b // error: use `LIST`
        CONST WHO = "{bare}" // error: with no logic
        LIST moods = (glad // error: `)` to close the list item
        EXTERNAL roll // error: just `()`
        ~ bare == 1 // error: two compare
        ~ bare + 1 // error: has no effect
        ~ bare = 3000000000 // error: too large
        ~ bare = "a # b" // error: starts a tag
        ~ bare = "open // error: to close the string
        Count {bare++} // error: a `~` line of its own
        Pick {bare: a|b|c} // error: two texts at most
        Ask {Well?|Go on} // error: a value after `?`
        Mix {&!a|b} // error: don't go together
        Left | right // error: belongs between
        * [Open the door // error: `]` to close
        * (two words) Hi // error: A label is one word
        * {Hi|Ho} there // error: are its condition
        * Go ~ on [now] ~ bare++ // error: a line of its own
        -> // error: after `->`
        -> a ->->-> b // error: too many arrows
        == two words // error: should end before `words`
        Text"#,
    );
}

#[test]
fn reading_goes_on_at_the_next_heading_after_a_broken_block() {
    check(
        "{oil // error: can't read what follows this `{`
        Lost
        == hall
        {oil:
            Lit
        == cellar // error: `}` to close the `{` of line 4
        == attic // error: `cellar` has no content
        Dust",
    );
}

#[test]
fn branches_must_be_in_order() {
    check(
        "{
        - else: Dark // error: Only the last branch
        - true: Lit
        }
        {true:
            Lit
        - false: Dark // error: only one `- else:` may follow
        }
        {true:
        - else: // error: This branch is empty
        }",
    );
}

#[test]
fn unknown_names_come_with_a_guess() {
    check(
        "VAR lantern = 1
        LIST moods = glad, weary
        {lanturn} // error: Did you mean `lantern`?
        ~ lanter = 2 // error: Did you mean `lantern`?
        {moods.waery} // error: Did you mean `moods.weary`?
        {(gald)} // error: Did you mean `glad`?
        {RANDON(1, 2)} // error: Did you mean `RANDOM`?
        * [A] -> harbor // error: Did you mean `harbour`?
        * [B] -> harbour.peir // error: Did you mean `harbour.pier`?
        * [C] -> pier // error: Did you mean `harbour.pier`?
        * [D] -> end // error: Did you mean `END`?
        * [E] -> later // error: only below its declaration
        VAR later = -> harbour
        == harbour
        ~ temp tide = 1
        -> pier
        = pier
        {tide} -> END // error: only in its own knot or stitch",
    );
}

#[test]
fn names_may_not_clash() {
    check(
        "VAR oil = 1
        VAR oil = 2 // error: already declared, at story.ink:1
        VAR hall = 0 // error: also the name of the knot at story.ink:10
        VAR RANDOM = 0 // error: ink's own functions
        CONST N = 1
        CONST N = 2 // error: another value at story.ink:5
        LIST a = red, red // error: has `red` twice
        LIST b = red
        {red} // error: Write `a.red` or `b.red`
        == hall(oil) // error: also the name of the variable
        ~ temp else = 1 // error: ink's own words
        - (door)
        - (door) -> END // error: The label `door` is already declared
        = stairs
        - (door) -> END // error: also the name of the label at story.ink:12",
    );
}

#[test]
fn calls_must_fit_what_they_call() {
    check(
        "VAR n = 0
        CONST MAX_N = 3
        EXTERNAL roll(sides)
        ~ bump() // error: takes 1 argument, but is given no arguments
        ~ bump(2) // error: needs the name of a variable
        ~ MAX_N = 4 // error: is a constant
        ~ hall(-> hall) // error: can't be called
        {roll()} // error: takes 1 argument
        {RANDOM(1, 2.5)} // error: whole numbers
        {TURNS_SINCE(hall)} // error: `TURNS_SINCE(-> hall)`
        {-> hall: Seen} // error: with no arrow
        {not n ? n} // error: `not (a ? b)`
        * [A] -> bump(n) // error: is a function
        * [B] -> hall(hall) // error: needs a divert target
        == hall(-> next)
        ->-> END // error: crashes
        == yard(next) // error: write it as `-> next`
        -> next
        == function bump(ref x)
        ~ x++",
    );
}

#[test]
fn functions_and_knots_keep_to_their_own_ways_out() {
    check(
        "== hall
        ~ return // error: works only in a function
        -> END
        == function greet
        -> hall // error: can only return
        * Wave // error: can't wait for the player
        = aside // error: can't have stitches
        -> END",
    );
    check("~ return\n// error: on line 1 is outside any function");
}

#[test]
fn loose_ends_are_found() {
    check(
        "The top may just stop.
        == hall
        * Wait
          You wait. // warning: run out here, in `hall`
        * Leave -> END
        == yard
        Mud. // warning: add `-> well`
        = well
        -> hall -> // warning: The tunnel `hall` comes back to nothing
        == roof
        {hall: // warning: run out
            Wind.
        }
        == cellar
        {hall: -> END}
        == attic
        Dust.
        TODO: finish this // todo: finish this",
    );
    check(
        "{true:
            * Knock // error: has to end in a divert
            * Leave -> END
        }",
    );
}

#[test]
fn likely_slips_are_warnings() {
    check(
        "LIST keys = brass
        return home // warning: `~ return`
        {(brass, keys.brass)} // warning: twice
        {greet} // warning: Did you mean `greet()`?
        {true:
            Lit
        else: Dark // warning: Did you mean `- else:`?
        }
        * // warning: has no text
        * [] Hm // warning: brackets of this choice are empty
        * ->
        == function greet
        Hello",
    );
}
