mod checking;
mod plans;
mod playing;

use crate::play::Session;
use crate::vm::{Aside, Shown};

/// One thing that the game gets.
#[derive(Debug)]
enum Delivery<'a> {
    Line(&'a Shown),
    Command(&'a Shown),
    Option(&'a Shown),
    Unavailable(&'a Shown),
}

fn deliveries<'s>(session: &'s Session, turn: usize) -> Vec<Delivery<'s>> {
    fn merged<'a>(
        main: impl Iterator<Item = Delivery<'a>>,
        asides: &'a [Aside],
        wrap: fn(&'a Shown) -> Delivery<'a>,
    ) -> Vec<Delivery<'a>> {
        let mut all: Vec<_> = main.collect();
        for aside in asides.iter().rev() {
            all.insert(aside.after, wrap(&aside.shown));
        }
        all
    }
    let turn = &session.turns[turn];
    let lines = turn.lines.iter().map(Delivery::Line);
    let options = turn.choices.iter().map(Delivery::Option);
    let mut all = merged(lines, &turn.commands, Delivery::Command);
    all.extend(merged(options, &turn.unavailable, Delivery::Unavailable));
    all
}

fn node(title: &str, body: &str) -> String {
    format!("title: {title}\n---\n{body}\n===\n")
}
