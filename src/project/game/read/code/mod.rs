//! Turns code into facts. One walk serves every language, since their grammars seldom use one name
//! for two things.

mod calls;
mod declarations;
mod walk;

use anyhow::Result;

use self::walk::Walk;
use super::facts::Facts;
use super::syntax::parse;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    CSharp,
    GdScript,
    TypeScript,
    /// Also reads JavaScript.
    Tsx,
    Cpp,
    Rust,
}

impl Grammar {
    pub fn is_web(self) -> bool {
        matches!(self, Self::TypeScript | Self::Tsx)
    }
}

/// `lines_before` is for a script within another file.
pub fn read_into(
    facts: &mut Facts,
    source: &str,
    grammar: Grammar,
    lines_before: u32,
) -> Result<()> {
    let tree = parse(
        source,
        match grammar {
            Grammar::CSharp => tree_sitter_c_sharp::LANGUAGE,
            Grammar::GdScript => tree_sitter_gdscript::LANGUAGE,
            Grammar::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Grammar::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Grammar::Cpp => tree_sitter_cpp::LANGUAGE,
            Grammar::Rust => tree_sitter_rust::LANGUAGE,
        },
    )?;
    let mut walk = Walk::new(facts, source, grammar, lines_before);
    walk.visit(tree.root_node());
    Ok(())
}

/// A copy of ink's runtime, a compiled story, or a minified bundle.
pub fn is_library(source: &str) -> bool {
    const MINIFIED_LINE: usize = 2000;
    let lines = memchr::memchr_iter(b'\n', source.as_bytes()).count() + 1;
    source.len() / lines > MINIFIED_LINE
        || [
            "inkVersionMinimumCompatible",
            "INK_VERSION_MINIMUM_COMPATIBLE",
        ]
        .iter()
        .any(|mark| source.contains(mark))
}
