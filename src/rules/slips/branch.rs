//! `slip-branch`: a branch that lacks its dash or colon, or that compares the wrong things.

use super::ink::{Holder, Piece, Role, is_switch, is_test};
use super::spot::{Spot, head, split_word};
use super::{Ink, Slips};
use crate::language::ink::syntax::ast::{Conditional, Expr, PartKind, Test};
use crate::project::settings::Rule;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    for (piece, text) in ink.prose() {
        match piece.run.holder {
            Holder::Branch(block, 1) if block.is_inline && piece.index == 0 => {
                second_condition(ink, text, slips)
            }
            Holder::Branch(block, _) if piece.opens_line() => match text.before().trim() {
                "" => without_dash(ink, block, text, slips),
                "-" => without_test(ink, piece, text, slips),
                _ => None,
            },
            _ => None,
        };
    }
    for used in &ink.uses {
        if let Role::Case(subject) = used.role
            && is_test(used.expr)
            && !ink.is_yes_or_no(subject)
            && let Some(at) = ink.spot(used.place)
        {
            slips.warn(
                Rule::SlipBranch,
                at,
                "Under `{value:`, each branch is compared with that value, so here it is compared \
                 with `true` or `false`. For conditions, leave the `{` alone on its line.",
            );
        }
    }
    for part in ink.runs.iter().flat_map(|run| run.parts) {
        if let PartKind::Conditional(block) = &part.kind
            && !block.is_inline
            && let Some(opening) = ink.spot(part.place)
            && let Some(inside) = opening.text().strip_prefix('{')
            && inside.trim_start().starts_with("- ")
        {
            let gap = opening.at(&inside[..inside.len() - inside.trim_start().len()]);
            let message = "Beside the `{`, ink reads the dash as a minus sign, and tests the \
                           opposite number. Leave the dash out, or move the branch to the next line.";
            let edit = gap.replace(format!("\n{}", opening.margin().text()));
            (slips.warn(Rule::SlipBranch, opening, message)).fix(false, [edit]);
        }
    }
}

/// What stands before the first colon, if it is a comparison of the story's own names.
fn test_in<'a>(ink: &Ink, text: Spot<'a>) -> Option<(&'a str, Expr)> {
    let (test, _) = text.text().split_once(':')?;
    Some((test.trim(), ink.as_logic(test)?))
}

fn is_surely_test(written: &str, logic: &Expr) -> bool {
    is_test(logic) && (written.contains(['=', '<', '>', '?', '_']) || written.starts_with("not "))
}

fn without_dash(ink: &Ink, block: &Conditional, text: Spot, slips: &mut Slips) -> Option<()> {
    if text.text().trim_end_matches(':') == "else" {
        let message =
            "Without its dash, `else` is shown as text in the branch above. Write `- else:`.";
        // The compiler warns of `else:` itself.
        let slip = (text.text() == "else").then(|| slips.warn(Rule::SlipBranch, text, message))?;
        slip.fix(false, [text.replace("- else:")]);
        return Some(());
    }
    let (test, logic) = test_in(ink, text)?;
    let is_like_case = |branch: &Test| match (branch, &logic) {
        (Test::Equals(Expr::Int(_)), Expr::Int(_)) => {
            !text.text()[test.len() + 1..].starts_with(|it: char| it.is_ascii_digit())
        }
        (Test::Equals(Expr::String(_)), Expr::String(_)) => true,
        (Test::Equals(case), _) => {
            ink.is_item(case) && ink.is_item(&logic) && test.starts_with(char::is_lowercase)
        }
        _ => false,
    };
    let is_sure = is_surely_test(test, &logic);
    let fits = match is_switch(block) {
        true => block.branches.iter().any(|it| is_like_case(&it.test)),
        false => is_sure || ink.is_yes_or_no(&logic) && !test.starts_with(char::is_uppercase),
    };
    if !fits {
        return None;
    }
    let can_be_branch = block.subject.is_none() || is_switch(block);
    let cure = match can_be_branch {
        true => format!("Write `- {test}:`."),
        false => format!("Write `{{{test}: …}}`, or give each condition a dash under a lone `{{`."),
    };
    let message = format!(
        "Without a dash, `{test}:` is shown as text in the branch above, and tests nothing. {cure}"
    );
    let at = text.at(test);
    // After `- else:`, one more branch wouldn't compile.
    let is_last = matches!(block.branches.last(), Some(last)
        if last.place < at.place() && matches!(last.test, Test::Else | Test::NoneEqual));
    let edit = (can_be_branch && !is_last).then(|| at.prefix("- "));
    (slips.warn(Rule::SlipBranch, at, message)).fix(is_sure, edit);
    Some(())
}

/// A dash with no condition that ink can read makes a branch for all other cases.
fn without_test(ink: &Ink, piece: Piece, text: Spot, slips: &mut Slips) -> Option<()> {
    let written = text.text();
    let (word, rest) = split_word(written);
    let shown = |what: &str| format!("so ink shows `{}` as text, and tests nothing", head(what));
    let chained = ["else if ", "elseif ", "elif ", "elsif ", "if "];
    if let Some(start) = chained.iter().find(|it| written.starts_with(**it))
        && let Some((test, _)) = test_in(ink, text.part(start.len()..written.len()))
    {
        let (at, start) = (text.part(0..start.len()), start.trim_end());
        let message = format!(
            "ink has no `{start}`, {}. Write `- {test}:`.",
            shown(written)
        );
        (slips.warn(Rule::SlipBranch, at, message)).fix(false, [at.replace("")]);
    } else if let Some((test, _)) = written.split_once(':')
        && let Some((name, value)) = test.split_once('=')
        && ink.as_logic(&format!("{name}=={value}")).is_some()
    {
        let at = text.part(name.len()..name.len() + 1);
        let message = format!("One `=` doesn't compare, {}. Write `==`.", shown(written));
        (slips.warn(Rule::SlipBranch, at, message)).fix(true, [at.replace("==")]);
    } else if word == "else" && !rest.starts_with(|it: char| it == ',' || it.is_lowercase())
        || piece.closes_line()
            && ink
                .as_logic(written)
                .is_some_and(|it| is_surely_test(written, &it))
    {
        let at = if word == "else" { text.at(word) } else { text };
        let test = at.text();
        let message = format!(
            "This branch lacks its colon, {}. Write `- {test}:`.",
            shown(test)
        );
        (slips.warn(Rule::SlipBranch, at, message)).fix(false, [at.replace(format!("{test}:"))]);
    }
    Some(())
}

/// `{a: this|b: that}`
fn second_condition(ink: &Ink, text: Spot, slips: &mut Slips) -> Option<()> {
    if text.text().starts_with("else:") {
        let at = text.part(0.."else:".len());
        let message =
            "After `|` comes the text for all other cases, so `else:` is shown too. Leave it out.";
        (slips.warn(Rule::SlipBranch, at, message)).fix(true, [at.replace("")]);
        return Some(());
    }
    let (test, logic) = test_in(ink, text)?;
    if is_surely_test(test, &logic) || ink.is_yes_or_no(&logic) && test.contains('_') {
        let message = format!(
            "After `|` comes the text for all other cases, so `{test}:` is shown and tests nothing. \
             Give it braces of its own: `{{{test}: …}}`."
        );
        slips.warn(Rule::SlipBranch, text.at(test), message);
    }
    Some(())
}
