//! Makes one result of two compilers' results. inklecate decides; ours explains.

use std::collections::{HashMap, HashSet, VecDeque};

use super::output::Issue;
use super::source_map::{self, Difference};
use crate::language::ink::Compiled;
use crate::language::ink::json::tree::Story;
use crate::source::{Diagnostic, DiagnosticKind, FileId, Files, Place, Severity, Sources};

/// How many differing knots the warning names.
const NAMED_DIFFERENCES: usize = 10;

pub(super) fn reconcile(
    issues: Vec<Issue>,
    mut story: Option<Story>,
    mut builtin: Compiled,
) -> Compiled {
    let official = issues.into_iter().map(|issue| {
        let place = issue
            .location
            .map(|(name, line)| Place::new(file_named(&name, &mut builtin.sources), line));
        Diagnostic::compile(issue.severity, place, issue.message)
    });
    // inklecate says some things twice, as for a file that is included twice.
    let mut seen = HashSet::new();
    let official: Vec<_> = official
        .filter(|it| seen.insert((it.place, it.message.clone())))
        .collect();
    let disagreement = match (builtin.story, &mut story) {
        (Some(ours), Some(story)) => compiled_differently(&source_map::apply(ours, story)),
        (Some(_), None) => only_inklecate_rejects(&official),
        (None, Some(_)) => only_builtin_rejects(&builtin.diagnostics),
        (None, None) => None,
    };
    let mut diagnostics = merge(official, builtin.diagnostics);
    diagnostics.extend(disagreement);
    diagnostics.sort_by_key(|diagnostic| diagnostic.place);
    Compiled {
        diagnostics,
        story,
        ..builtin
    }
}

/// inklecate spells a file as its INCLUDE does, and may have read one that we didn't.
fn file_named(spelled: &str, sources: &mut Sources) -> FileId {
    let name = spelled.replace('\\', "/");
    let real_path = |name: &str| sources.folder.join(name).canonicalize().ok();
    let known = sources.find(&name).or_else(|| {
        let wanted = real_path(&name)?;
        let is_wanted = |name: &str| real_path(name).as_ref() == Some(&wanted);
        (sources.iter()).find_map(|(id, file)| is_wanted(&file.name).then_some(id))
    });
    known.unwrap_or_else(|| {
        let text = Files::disk()
            .read_text(&sources.folder.join(spelled))
            .map(|decoded| decoded.text);
        sources.add(&name, text.unwrap_or_default())
    })
}

/// Keeps each of inklecate's diagnostics, in our words where we have one of that severity on that
/// line, and the warnings that only we give.
fn merge(official: Vec<Diagnostic>, mut ours: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut unpaired: HashMap<_, VecDeque<usize>> = HashMap::new();
    let key = |diagnostic: &Diagnostic| (diagnostic.place, diagnostic.severity as u8);
    for (index, diagnostic) in official.iter().enumerate() {
        unpaired
            .entry(key(diagnostic))
            .or_default()
            .push_back(index);
    }
    let mut official: Vec<_> = official.into_iter().map(Some).collect();
    ours.retain(|diagnostic| {
        diagnostic.kind != DiagnosticKind::Compile
            || (unpaired.get_mut(&key(diagnostic)))
                .and_then(VecDeque::pop_front)
                .and_then(|index| official[index].take())
                .is_some()
    });
    ours.extend(official.into_iter().flatten());
    ours
}

fn compiled_differently(differences: &[Difference]) -> Option<Diagnostic> {
    if differences.is_empty() {
        return None;
    }
    let named = differences.iter().take(NAMED_DIFFERENCES);
    let mut names = Vec::from_iter(named.map(|it| it.description.as_str())).join(", ");
    if differences.len() > NAMED_DIFFERENCES {
        names += &format!(" and {} more", differences.len() - NAMED_DIFFERENCES);
    }
    let message = format!(
        "inklecate and the built-in compiler differ on {names}. inklecate's version is checked, \
         so findings there have no line numbers."
    );
    let place = differences.iter().find_map(|it| it.place);
    Some(portability(place, message))
}

fn only_inklecate_rejects(official: &[Diagnostic]) -> Option<Diagnostic> {
    let message = "inklecate rejects this story, though the built-in compiler accepts it.";
    Some(portability(first_error(official)?.place, message))
}

fn only_builtin_rejects(ours: &[Diagnostic]) -> Option<Diagnostic> {
    let error = first_error(ours)?;
    let message = format!(
        "inklecate accepts this story, but findings have no line numbers because the built-in \
         compiler rejects it: {}",
        error.message
    );
    Some(portability(error.place, message))
}

fn first_error(diagnostics: &[Diagnostic]) -> Option<&Diagnostic> {
    diagnostics.iter().find(|it| it.severity == Severity::Error)
}

fn portability(place: Option<Place>, message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(DiagnosticKind::Portability, place, message)
}
