//! Where text comes from, places in it, and diagnostics. Knows no grammar.

mod diagnostic;
mod directive;
mod files;
mod fix;
mod git;
mod kinds;
mod lexeme;
mod outline;
mod paths;
mod place;
mod read;
mod repair;
mod slashes;
mod sources;
mod spelling;
mod walk;
mod write;

pub use diagnostic::{Diagnostic, DiagnosticKind, Severity};
pub use directive::directive;
pub use files::Files;
pub use fix::{Edit, Fix, edited, edited_file};
pub use kinds::{has_extensions, is_story_source, is_yarn_script};
pub use lexeme::{Lexeme, Lexemes, NameKind, Role};
pub use outline::{Counts, Declaration, Outline, Section, SectionKind};
pub use paths::{has_extension, identity, repository_of};
pub use place::{FileId, Place};
pub use read::{Decoded, ReadError, decode, with_line_feeds};
pub use repair::{Repair, name_causes};
pub use slashes::{Slashed, slashed_from_windows};
pub use sources::{SourceFile, Sources};
pub use spelling::{MAX_SUGGESTIONS, closest_name, did_you_mean};
pub use walk::{expand_pattern, is_foreign_name, pattern_base};
pub use write::{append_to_file, write_file, write_new_file};
