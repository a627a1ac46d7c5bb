//! Parses an include once for all the stories of a run that have it.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use twox_hash::XxHash3_128;

use crate::language::ink::syntax::{self, ast::Script};
use crate::source::{Diagnostic, FileId};

type Parsed = (Script, Vec<Diagnostic>);

/// By a hash of the text, and the number that its places give the file.
type Known = FxHashMap<(u128, FileId), Option<Parsed>>;

/// The default keeps nothing.
#[derive(Clone, Debug, Default)]
pub struct Includes(Option<Arc<Mutex<Known>>>);

impl Includes {
    /// Its clones share what it keeps.
    pub fn shared() -> Self {
        Self(Some(Arc::default()))
    }

    pub(super) fn parse(&self, text: &str, file: FileId) -> Parsed {
        let Some(known) = &self.0 else {
            return syntax::parse(text, file);
        };
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (XxHash3_128::oneshot(text.as_bytes()), file);
        // Most files belong to one story, so one is only kept once it comes again.
        match known.get_mut(&key) {
            Some(kept) => kept
                .get_or_insert_with(|| syntax::parse(text, file))
                .clone(),
            None => {
                known.insert(key, None);
                syntax::parse(text, file)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::language::ink::compile::compile;
    use crate::source::Files;

    #[test]
    fn a_shared_include_has_its_own_place_in_each_story() {
        let store = Files::memory()
            .with_text("shared.ink", "VAR tide = 1\nTODO: ebb\n")
            .with_text("other.ink", "VAR wind = 2\n")
            .with_text("first.ink", "INCLUDE shared.ink\n{tide}\n")
            .with_text(
                "second.ink",
                "INCLUDE other.ink\nINCLUDE shared.ink\n{tide + wind}\n",
            );
        let includes = Includes::shared();
        for root in ["first.ink", "second.ink"].repeat(3) {
            let [shared, alone] = [&includes, &Includes::default()]
                .map(|it| compile(Path::new(root), &store, it).unwrap());
            assert_eq!(shared.diagnostics.len(), 1);
            assert_eq!(
                format!("{:?}", (shared.script, shared.diagnostics)),
                format!("{:?}", (alone.script, alone.diagnostics))
            );
        }
        let known = includes.0.unwrap();
        assert!(known.lock().unwrap().values().all(Option::is_some));
    }
}
