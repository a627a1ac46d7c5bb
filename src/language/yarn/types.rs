//! The types of Yarn's values.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    String,
    Bool,
    /// An index into [`Program::enums`].
    Enum(usize),
}
