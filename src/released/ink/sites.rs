//! Where to look for the harm of a suspect.

use super::edits::siblings;
use super::suspects::Cause;
use super::versions::Versions;
use crate::language::ink::json::tree::Item;
use crate::language::ink::lower::index::Id;
use crate::language::ink::save::{Link, Pointer, Value};

/// The items of the new story at which a cause can first show.
pub fn sites(versions: &Versions, cause: &Cause) -> Vec<Pointer> {
    let (old, new, matching) = (versions.old, versions.new, &versions.matching);
    let reading = |is_it: &dyn Fn(&Link) -> bool| -> Vec<Pointer> {
        let reads = new
            .code
            .pointers()
            .filter(|it| !matches!(it.1, Item::Assign { .. }));
        reads
            .map(|it| it.0)
            .filter(|&at| is_it(new.code.link(at)))
            .collect()
    };
    let near = |id: Id| {
        let same = siblings(old, id)
            .into_iter()
            .chain(old.code.index.lineage(id))
            .find_map(|it| matching.newer(it));
        matching.newer(id).or(same).map(|id| Pointer::new(id, 0))
    };
    match cause {
        &Cause::Path(id) => Vec::from_iter(near(id)),
        &Cause::Position(at) => old
            .target(at)
            .and_then(near)
            .into_iter()
            .chain(versions.right_frame(at))
            .collect(),
        Cause::Visits(id) => vec![versions.new_reads.visits[id].at],
        Cause::Age(id) => vec![versions.new_reads.ages[id].at],
        &Cause::Global(global) => reading(&|link| *link == Link::Global(global)),
        Cause::Temp(name) => reading(&|link| *link == Link::Temp(name.clone())),
        Cause::Entry(name) => {
            let now = matching.names.entries[name].as_ref();
            reading(
                &|link| matches!(link, Link::Value(Value::List(list)) if now.is_some_and(|it| list.entries.contains(it))),
            )
        }
        &Cause::Constant(index) => vec![matching.names.constants[index].at],
        Cause::Reference(_) => Vec::new(),
        &Cause::Unforeseen(at) => vec![at],
    }
}
