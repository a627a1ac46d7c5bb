//! The functions that ink provides.

use crate::language::ink::json::tree::{Command, Item, Native};

/// Each function with its number of arguments and the instruction that runs it.
static FUNCTIONS: [(&str, usize, Item); 22] = [
    ("CHOICE_COUNT", 0, Item::Command(Command::ChoiceCount)),
    ("TURNS", 0, Item::Command(Command::Turns)),
    ("TURNS_SINCE", 1, Item::Command(Command::TurnsSince)),
    ("READ_COUNT", 1, Item::Command(Command::ReadCount)),
    ("RANDOM", 2, Item::Command(Command::Random)),
    ("SEED_RANDOM", 1, Item::Command(Command::SeedRandom)),
    ("LIST_RANGE", 3, Item::Command(Command::ListRange)),
    ("LIST_RANDOM", 1, Item::Command(Command::ListRandom)),
    ("LIST_MIN", 1, Item::Native(Native::ListMin)),
    ("LIST_MAX", 1, Item::Native(Native::ListMax)),
    ("LIST_ALL", 1, Item::Native(Native::ListAll)),
    ("LIST_COUNT", 1, Item::Native(Native::ListCount)),
    ("LIST_VALUE", 1, Item::Native(Native::ListValue)),
    ("LIST_INVERT", 1, Item::Native(Native::ListInvert)),
    ("MIN", 2, Item::Native(Native::Min)),
    ("MAX", 2, Item::Native(Native::Max)),
    ("POW", 2, Item::Native(Native::Pow)),
    ("FLOOR", 1, Item::Native(Native::Floor)),
    ("CEILING", 1, Item::Native(Native::Ceiling)),
    ("INT", 1, Item::Native(Native::Int)),
    ("FLOAT", 1, Item::Native(Native::Float)),
    ("_", 1, Item::Native(Native::Negate)),
];

/// A function's number of arguments and its instruction.
pub fn find(name: &str) -> Option<(usize, &'static Item)> {
    let (_, arguments, instruction) = FUNCTIONS.iter().find(|function| function.0 == name)?;
    Some((*arguments, instruction))
}

/// Whether a story is barred from using this name. inklecate leaves `LIST_RANGE` free.
pub fn is_taken(name: &str) -> bool {
    find(name).is_some() && name != "LIST_RANGE"
}

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    FUNCTIONS.iter().map(|function| function.0)
}
