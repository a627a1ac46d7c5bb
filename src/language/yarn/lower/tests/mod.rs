mod checking;
#[cfg(feature = "yarn-plans")]
mod plans;
mod playing;

use crate::machine::play::Session;
use crate::machine::{Aside, Shown};

/// One thing that the game gets.
#[derive(Debug)]
enum Delivery<'a> {
    Line(&'a Shown),
    Command(&'a Shown),
    Option(&'a Shown),
    Unavailable(&'a Shown),
}

fn deliveries<'s>(session: &'s Session, turn: usize) -> Vec<Delivery<'s>> {
    /// Each aside comes before the item of the main list that its number names.
    fn merged<'a>(
        main: impl Iterator<Item = Delivery<'a>>,
        asides: impl Iterator<Item = (usize, Delivery<'a>)>,
    ) -> impl Iterator<Item = Delivery<'a>> {
        let mut all: Vec<_> = asides.chain(main.enumerate()).collect();
        all.sort_by_key(|item| item.0);
        all.into_iter().map(|item| item.1)
    }
    let wrapped = |asides: &'s [Aside], wrap: fn(&'s Shown) -> Delivery<'s>| {
        asides
            .iter()
            .map(move |aside| (aside.after, wrap(&aside.shown)))
    };
    let turn = &session.turns[turn];
    let skipped = wrapped(&turn.skipped, Delivery::Unavailable);
    let lines = merged(
        turn.lines.iter().map(Delivery::Line),
        skipped.chain(wrapped(&turn.commands, Delivery::Command)),
    );
    let options = merged(
        turn.choices.iter().map(Delivery::Option),
        wrapped(&turn.unavailable, Delivery::Unavailable),
    );
    lines.chain(options).collect()
}

fn node(title: &str, body: &str) -> String {
    format!("title: {title}\n---\n{body}\n===\n")
}
