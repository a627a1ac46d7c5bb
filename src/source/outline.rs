//! What a compiler knows about a story's source, whatever the language.

use super::Place;

/// The counts that `inklecate -s` prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub words: usize,
    pub knots: usize,
    pub stitches: usize,
    pub functions: usize,
    pub choices: usize,
    pub gathers: usize,
    pub diverts: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// In source order, each knot before its stitches.
    pub sections: Vec<Section>,
    /// Global variables, lists among them.
    pub variables: Vec<Declaration>,
    /// Functions that the game provides.
    pub externals: Vec<Declaration>,
}

/// A knot, a stitch, a function or a node.
#[derive(Clone, Debug)]
pub struct Section {
    /// `knot` or `knot.stitch`.
    pub name: String,
    pub kind: SectionKind,
    /// The heading.
    pub place: Option<Place>,
    /// The last line of its own content, in the heading's file, or 0 when unknown.
    pub last_line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    Knot,
    Stitch,
    Function,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub place: Option<Place>,
}
