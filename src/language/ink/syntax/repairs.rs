//! The slips behind ink's common syntax errors, likeliest first.

use std::sync::LazyLock;

use crate::source::Repair;

/// A `{`, or the dash of a branch, after which logic may stand.
const CONDITION: &str = r"\{|^\s*-[^>]";
const LOGIC: &str = r"\{|^\s*-[^>]|^\s*(?:~|VAR\b|CONST\b)";
const TAG: &str = r"(?:^|[^\\])#";

const ONE_EQUALS: &str =
    "One `=` sets a variable, which a condition can't do. To compare, write `==`.";

pub static REPAIRS: LazyLock<Vec<Repair>> = LazyLock::new(|| {
    let mut repairs = vec![
        Repair::new(
            r"\{(?<it>[ \t]*)-[^>{}|][^{}]*:[^{}]*$",
            "\n",
            "Beside the `{`, ink reads the dash as a minus sign, and not as the first branch. \
             Leave the `{` alone, and move that branch to the next line.",
        )
        .safe()
        .showing_below(),
        Repair::new(
            r"^\s*-\s*(?<it>else\s*$|(?:Else|ELSE):)",
            "else:",
            "The branch for all other cases starts `- else:`, in small letters and with a colon.",
        )
        .safe(),
    ];
    repairs.extend(operators());
    repairs.extend(habits());
    repairs.extend(text());
    // It hides other slips too, since a last branch may be any text.
    repairs.push(
        Repair::new(
            r"\{(?<it>[ \t]*)[^-\s{}|][^{}|]*:\s*(?://.*)?$",
            "\n- ",
            "With a condition beside the `{`, only one `- else:` may follow. For several \
             conditions, leave the `{` alone, and start each on its own line with a dash.",
        )
        .showing_below(),
    );
    repairs
});

fn operators() -> Vec<Repair> {
    vec![
        Repair::new(r"[\w\s)\x22](?<it>=)[\w\s(\x22-][^{}]*:", "==", ONE_EQUALS)
            .after(CONDITION)
            .safe()
            .showing_below(),
        Repair::new(r"[\w\s)\x22](?<it>=)[\w\s(\x22-][^{}]*\}", "==", ONE_EQUALS)
            .after(r"^[\s*+]*[*+]\s*(?:\(\w+\)\s*)?\{")
            .safe(),
        Repair::new(
            r"^\s*(?<it>\{\s*(?<logic>\w+\s*[+-]?=[^={}:|]+?)\s*\})\s*$",
            "~ ${logic}",
            "Braces can't set a variable. Write `~ ${logic}`, or `==` and a colon to test it.",
        ),
        Repair::new(
            r"\{\s*(?<it>!\s*)[\w(][^{}]*:",
            "not ",
            "`{!` starts a sequence that is shown once. For a condition, write `{not …:`.",
        )
        .safe()
        .showing_below(),
        Repair::new(
            r"(?<it>=(?<sign>[<>!]))",
            "${sign}=",
            "`${it}` has its signs the wrong way round. Write `${sign}=`.",
        )
        .after(LOGIC)
        .safe(),
        Repair::new(
            r"(?<it>(?<sign>[=!])==|(?<apart>[=!<>]) =)",
            "${sign}${apart}=",
            "ink has no `${it}`. To compare, write `${sign}${apart}=`.",
        )
        .after(LOGIC)
        .safe(),
        Repair::new(
            r"[\w\s)](?<it>&)[\w\s(]",
            "&&",
            "ink has no single `&`. To need both conditions, write `&&` or `and`.",
        )
        .after(LOGIC)
        .safe(),
        Repair::new(
            r"\s(?<it>AND|And)\s",
            "and",
            "ink knows `and` only in small letters.",
        )
        .after(LOGIC)
        .safe(),
        Repair::new(
            r"\s(?<it>OR|Or)\s",
            "or",
            "ink knows `or` only in small letters.",
        )
        .after(LOGIC)
        .safe(),
        Repair::new(
            r"\b(?<it>NOT|Not)\s",
            "not",
            "ink knows `not` only in small letters.",
        )
        .after(LOGIC)
        .safe(),
        Repair::new(
            r"^\s*(?:~(?:\s*temp\b)?|VAR\b|CONST\b)\s*\w+\s*(?<it>==)",
            "=",
            "One `=` sets a variable, and two compare. Write one `=`.",
        )
        .safe(),
        Repair::new(
            r"^\s*~\s*\w+\s*(?<it>=\+)",
            "+=",
            "`=+` has its signs the wrong way round. To add, write `+=`.",
        ),
        Repair::new(
            r"^\s*~\s*(?<name>\w+)\s*(?<it>(?<sign>[*/%])=)\s*[\w.]+\s*$",
            "= ${name} ${sign}",
            "ink has `+=` and `-=`, but no `${it}`. Write `~ ${name} = ${name} ${sign} …`.",
        )
        .safe(),
    ]
}

/// What other languages taught the writer.
fn habits() -> Vec<Repair> {
    vec![
        Repair::new(
            r"\{\s*(?<it>(?i:if)\s+)",
            "",
            "ink has no `if`: the braces are enough. Write `{condition: text}`.",
        )
        .safe(),
        Repair::new(
            r"^\s*-\s*(?<it>(?i:else\s*if|elif|elsif)\s+)",
            "",
            "ink has no `else if`. Write each further branch as `- condition:`.",
        )
        .safe()
        .showing_below(),
        Repair::new(
            r"^\s*(?:~|VAR\b|CONST\b|LIST\b|EXTERNAL\b|->).*(?<it>;)\s*(?://.*)?$",
            "",
            "A line of ink doesn't end with `;`. Leave it out.",
        )
        .safe(),
        Repair::new(
            r"(?:^\s*~[^{]*|->\s*)(?<it>\{(?<inside>[^{}:|]+)\})",
            "${inside}",
            "Braces print a value in text. In logic and after `->`, write `${inside}` without them.",
        ),
        Repair::new(
            r#"[=(,?]\s*(?<it>(?<quote>['‘“])(?<inside>[^'‘’“”"]*)['’”])"#,
            "\"${inside}\"",
            "Text in logic goes between straight quotes, and `${quote}` is a single or curly quote. Write `\"${inside}\"`.",
        )
        .after(LOGIC)
        .safe(),
        Repair::new(
            r"(?<it>\$)(?<name>[^\W\d]\w*)",
            "",
            "ink's variables have no `$$`. Write `${name}`.",
        )
        .after(LOGIC),
        Repair::new(
            r"^\s*(?<it>~\s*)(?:VAR|CONST|LIST)\s",
            "",
            "A declaration has no `~` before it. Leave it out.",
        )
        .safe(),
        Repair::new(
            r"^\s*~\s*(?<it>var|let|Temp|TEMP)\s+\w+\s*=",
            "temp",
            "ink has no `~ ${it}`. Write `~ temp` for a passing variable, or `VAR` for one that lasts.",
        ),
    ]
}

/// Prose that holds a mark of ink's.
fn text() -> Vec<Repair> {
    vec![
        Repair::new(
            r"\w:/(?<it>/)[^\s/]",
            r"\/",
            "`//` starts a comment, even in a web address, so the rest of the line is lost. Write `/\\/`.",
        )
        .safe(),
        Repair::new(
            r"(?<it>[|{}]|->|<-)",
            r"\${it}",
            "Since ink 1.1 a tag is read like other text, so its `${it}` is taken for logic. \
             To keep it in the tag, put a backslash before it: `\\${it}`.",
        )
        .after(TAG),
        Repair::new(
            r"^[^{}#]*?[^\\{}#](?<it>\|)[^{}]*$",
            r"\|",
            "A `|` parts alternatives, and belongs between `{` and `}`. To show one, write `\\|`.",
        ),
    ]
}
