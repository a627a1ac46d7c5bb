//! `slip-speaker`: a colon that makes half of a Yarn line the speaker's name.

use super::spot::head;
use super::yarn::plain_offsets;
use super::{Slips, Yarn};
use crate::project::settings::{Level, Rule};

pub fn yarn(yarn: &Yarn, slips: &mut Slips) {
    let is_digit = |it: char| it.is_ascii_digit();
    for &(_, text) in &yarn.lines {
        let written = text.text();
        if let Some(at) = plain_offsets(written).find(|&at| written[at..].starts_with(':'))
            && written[..at].ends_with(is_digit)
            && written[at + 1..].starts_with(is_digit)
        {
            let colon = text.part(at..at + 1);
            let message = format!(
                "What stands before a line's first colon is its speaker, here `{}`. To keep the \
                 line whole, write `\\:`.",
                head(&written[..at])
            );
            // A game that shows no names shows the whole line.
            let slip = slips.add(Rule::SlipSpeaker, Level::Note, colon, message);
            slip.fix(false, [colon.prefix("\\")]);
        }
    }
}
