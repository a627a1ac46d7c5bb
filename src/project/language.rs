//! The story languages, and the words that their writers use.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Ink,
    Yarn,
}

impl Language {
    /// How many of a story's files, from the first, name it.
    pub fn root_files(self) -> usize {
        match self {
            Self::Ink => 1,
            Self::Yarn => usize::MAX,
        }
    }

    /// What its writers call a top-level section.
    pub fn knot(self) -> &'static str {
        self.word("knot", "node")
    }

    pub fn choice(self) -> &'static str {
        self.word("choice", "option")
    }

    /// Both the noun and the verb.
    pub fn divert(self) -> &'static str {
        self.word("divert", "jump")
    }

    pub fn tunnel(self) -> &'static str {
        self.word("tunnel", "detour")
    }

    /// Where play begins.
    pub fn top(self) -> &'static str {
        self.word("the top of the story", "the `Start` node")
    }

    /// What ends the story for good.
    pub fn end(self) -> &'static str {
        self.word("END", "`<<stop>>`")
    }

    fn word(self, ink: &'static str, yarn: &'static str) -> &'static str {
        match self {
            Self::Ink => ink,
            Self::Yarn => yarn,
        }
    }
}
