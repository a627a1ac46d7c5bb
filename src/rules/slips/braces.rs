//! `slip-braces`: a variable whose name is shown in place of its value.

use super::keyword::is_meant_for_yarn;
use super::spot::{Spot, split_word};
use super::yarn::plain_offsets;
use super::{Ink, Slips, Yarn};
use crate::language::yarn::program::Value;
use crate::language::yarn::syntax::tree::Term;
use crate::machine::Type;
use crate::project::settings::{Level, Rule};

pub fn ink(ink: &Ink, slips: &mut Slips) {
    // A command of Yarn's is `slip-keyword`.
    for (_, text) in ink.prose().filter(|(_, it)| !it.text().starts_with("<<")) {
        for at in dollar_words(text).filter(|at| ink.globals.contains(&at.text()[1..])) {
            let name = &at.text()[1..];
            let message =
                format!("ink shows `${name}` as it stands. For its value, write `{{{name}}}`.");
            let edit = at.replace(format!("{{{name}}}"));
            (slips.warn(Rule::SlipBraces, at, message)).fix(false, [edit]);
        }
    }
}

pub fn yarn(yarn: &Yarn, slips: &mut Slips) {
    let variables = |text| dollar_words(text).filter(|at| yarn.variables.contains(at.text()));
    let braced = |at: Spot| format!("{{{}}}", at.text());
    for &(_, text) in &yarn.lines {
        // A line that shows the value too is for whoever tests the story.
        for at in variables(text).filter(|&at| !text.text().contains(&braced(at))) {
            let message = format!(
                "Without braces, the player reads `{}` as it stands. For its value, write `{}`.",
                at.text(),
                braced(at)
            );
            // Nobody shows players a flag, so such a line may be about the variable itself.
            let is_prose = !text.text().contains(['<', '>', '='])
                && yarn.values.kind(at.text()) != Some(Type::Bool);
            (slips.warn(Rule::SlipBraces, at, message)).fix(is_prose, [at.replace(braced(at))]);
        }
    }
    for &command in (yarn.commands.iter())
        .filter(|it| it.text().contains('$') && !is_meant_for_yarn(yarn, **it))
    {
        for at in variables(command) {
            let message = format!(
                "Without braces, the game is given the name `{}`. For its value, write `{}`.",
                at.text(),
                braced(at)
            );
            // A command may take a variable's name, to set it.
            let slip = slips.add(Rule::SlipBraces, Level::Note, at, message);
            slip.fix(false, [at.replace(braced(at))]);
        }
    }
    for expression in &yarn.script.expressions {
        for term in &expression.terms {
            if let Term::Value(Value::String(text)) = term
                && let Some((_, inside)) = text.split_once("{$")
                && let (name, rest) = split_word(inside)
                && rest.starts_with('}')
                && let Some(at) = yarn.spot(expression.place)
            {
                let message = format!(
                    "Between quotes, Yarn keeps `{{${name}}}` as it stands. Join the pieces: \
                     `\"…\" + string(${name})`."
                );
                slips.warn(Rule::SlipBraces, at, message);
            }
        }
    }
}

/// Each `$word` that is neither escaped nor between braces.
fn dollar_words(text: Spot) -> impl Iterator<Item = Spot> {
    let written = if text.text().contains('$') {
        text.text()
    } else {
        ""
    };
    plain_offsets(written).filter_map(move |at| {
        let word = split_word(written[at..].strip_prefix('$')?).0;
        Some(text.part(at..at + 1 + word.len()))
    })
}
