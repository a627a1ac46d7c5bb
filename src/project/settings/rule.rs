//! The names of the rules, and how much their findings weigh.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    Error,
    Warning,
    Note,
}

macro_rules! rules {
    ($($variant:ident = $name:literal, $summary:literal;)*) => {
        /// In the order that a report lists them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $($variant,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// What it finds.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary,)*
                }
            }
        }
    };
}

rules! {
    Compile = "compile", "Compiler errors, warnings and TODOs";
    RuntimeError = "runtime-error", "A fault on some path";
    InfiniteLoop = "infinite-loop", "Flow or recursion that never comes back to the player";
    Assertion = "assertion", "An assertion that some path breaks, or a goal that none can meet";
    Softlock = "softlock", "The player still has choices, but none can lead to an ending";
    BrokenSave = "broken-save", "A save of the released story that this one doesn't load, or goes on wrongly from";
    RuntimeWarning = "runtime-warning", "A warning on some path, such as a temp read before it is set";
    AssumedFault = "assumed-fault", "A fault that needs an entry, a value or a setting which inkcheck guessed for the game";
    NoStart = "no-start", "The top leads to little or none of the story, and no entries are given";
    GameMismatch = "game-mismatch", "The game names a knot, variable or function that the story lacks, or binds an external wrongly or not at all";
    UnboundExternal =  "unbound-external", "A call to an external that the config doesn't list and that has no fallback";
    Portability = "portability", "Works here, but not with the official compiler on every system";
    Lookalike = "lookalike", "A character that turns syntax into text, or text that ink drops";
    DeadContent = "dead-content", "Lines or a knot that no player can see, with the cause";
    DeadBranch = "dead-branch", "A part of a reached line, such as one side of `{a: this|that}`, that no player can see";
    NotReached = "not-reached", "Lines that were neither reached nor proven dead";
    TagTypo = "tag-typo", "A rare tag key that is a near miss of a common one";
    TagSeparator = "tag-separator", "A tag whose key is set off from its value differently than elsewhere";
    TagDuplicate = "tag-duplicate", "A line id, or another value that must be unique, that is used twice";
    TagMissing = "tag-missing", "A line or choice without a tag that the config requires, or that nearly all others have";
    TagUnknown = "tag-unknown", "A tag key that the config doesn't allow";
    TagValue = "tag-value", "A tag value that the config doesn't allow";
    TagUntranslatable = "tag-untranslatable", "A line built from glue or alternatives, which one id can't cover";
    TagTable = "tag-table", "An id that a string table lacks, or that only it has";
    UnusedAllow = "unused-allow", "An `inkcheck: allow` comment that silences nothing";
}

impl Rule {
    /// The first rule set that has it. A release that adds rules gives them the next number.
    pub fn set(self) -> u32 {
        match self {
            Self::GameMismatch | Self::DeadBranch | Self::BrokenSave => 2,
            _ => 1,
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }
}

impl Level {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}
