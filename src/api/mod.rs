//! Load, check, play and why. Knows nothing of who calls them.

mod allow;
pub mod init;
mod judge;
mod loaded;
mod mend;
mod odds;
mod public;
mod saves;
mod several;
mod shared;
mod watchdog;
mod why;

#[cfg(test)]
pub use self::judge::check_text;
pub use self::loaded::{DoesNotCompile, Loaded};
pub use self::mend::{Mended, Mending};
pub use self::odds::add_odds;
pub use self::public::{Error, Story};
pub use self::several::{check_all, compile_all, search_all};
pub use crate::monitor::{Monitor, Progress};
pub use crate::report::Checked;
