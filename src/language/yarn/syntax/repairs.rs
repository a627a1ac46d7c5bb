//! The slips behind Yarn's common syntax errors, likeliest first.

use std::sync::LazyLock;

use crate::source::Repair;

const CONDITION: &str = r"<<\s*(?:if|elseif|once\s+if)\b|^\s*when\s*:";
const LOGIC: &str = r"<<\s*(?:if|elseif|once|set|declare|call)\b|\{|^\s*when\s*:";

pub static REPAIRS: LazyLock<Vec<Repair>> = LazyLock::new(|| {
    let mut repairs = keywords();
    repairs.extend(logic());
    repairs.push(Repair::new(
        r"[^\\](?<it>#)(?:\d|[0-9a-fA-F]{3,8}[>\]\x22]|\s)",
        r"\#",
        "A `#` starts a hashtag, and no text can follow one. To show the sign, write `\\#`.",
    ));
    repairs
});

/// A keyword that isn't one goes to the game, and the error shows where its block should have matched.
fn keywords() -> Vec<Repair> {
    let spelt = |pattern, keyword, message| Repair::new(pattern, keyword, message).safe();
    let repairs = [
        spelt(
            r"<<\s*(?<it>If|IF)\s",
            "if",
            "Yarn's own words are in small letters, so `<<${it}>>` is a command for the game. Write `<<if`.",
        ),
        spelt(
            r"<<\s*(?:else)?if(?<it>)[($!]",
            " ",
            "Without a space after `if`, this is a command for the game. Add the space.",
        ),
        spelt(
            r"<<\s*(?<it>else\s+if|elif|elsif)\s",
            "elseif",
            "Write `elseif` as one word.",
        ),
    ];
    let mut repairs = Vec::from(repairs.map(Repair::showing_below));
    repairs.push(spelt(
        r"<<\s*(?<it>else\s+if)\(",
        "elseif ",
        "Write `elseif` as one word, with a space after it.",
    ));
    repairs
}

fn logic() -> Vec<Repair> {
    vec![
        Repair::new(
            r"[\w\s)\x22](?<it>=)[\w\s($\x22-]",
            "==",
            "One `=` sets a variable, which a condition can't do. To compare, write `==` or `is`.",
        )
        .after(CONDITION)
        .safe(),
        Repair::new(
            r"(?<it>=(?<sign>[<>!]))[^>]",
            "${sign}=",
            "`${it}` has its signs the wrong way round. Write `${sign}=`.",
        )
        .after(LOGIC)
        .safe(),
        Repair::new(
            r"<<\s*(?:set|declare)\s+\$\w+\s*(?<it>==|is\b)",
            "=",
            "`${it}` compares. To give a variable a value, write `=` or `to`.",
        )
        .safe(),
        Repair::new(
            r"<<\s*set\s+\$\w+(?<it>\s*(?<sign>[+-])[+-])\s*>>",
            " ${sign}= 1",
            "Yarn has no `${sign}${sign}`. Write `${sign}= 1`.",
        )
        .safe(),
        Repair::new(
            r"(?:<<\s*(?:set|declare|if|elseif)\s+(?:not\s+|!)?|\{\s*)(?<it>)(?<name>[^\W\d]\w*)\s*[^\w\s(.]",
            "$$",
            "The name of a variable starts with `$$`. Write `$$${name}`.",
        ),
        Repair::new(
            r"<<\s*(?:set|declare)\s+(?<it>)(?<name>[^\W\d]\w*)\s+to\b",
            "$$",
            "The name of a variable starts with `$$`. Write `$$${name}`.",
        ),
        Repair::new(
            r#"(?<it>['‘“](?<inside>[^'‘’“”"]*)['’”])"#,
            "\"${inside}\"",
            "Text in logic goes between straight double quotes, not single or curly ones. Write `\"${inside}\"`.",
        )
        .after(LOGIC)
        .safe(),
        Repair::new(
            r"<<\s*(?:set|declare|if|elseif)\s[^{]*(?<it>\{(?<inside>[^{}]+)\})",
            "${inside}",
            "Braces show a value in text. In logic, write `${inside}` without them.",
        ),
        Repair::new(
            r"<<\s*(?:jump|detour)\s+(?<it>\$\w+)\s*>>",
            "{${it}}",
            "To go to the node that a variable names, put it in braces: `{${it}}`.",
        )
        .safe(),
        Repair::new(
            r#"<<\s*(?:jump|detour)\s+(?<it>"(?<node>\w+)")\s*>>"#,
            "${node}",
            "A node's title goes without quotes here. Write `${node}`.",
        )
        .safe(),
        Repair::new(
            r"<<[^>]*[^>\s]\s*(?<it>>)\s*$",
            ">>",
            "A command ends with two `>`. Write `>>`.",
        )
        .safe(),
    ]
}
