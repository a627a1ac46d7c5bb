//! Finds where in a compiled story an expression from outside stands, and what its names lead to.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::index::{Id, Index, ROOT};
use crate::language::ink::compile::{Outside, choice_labels};
use crate::language::ink::json::tree::{Container, DivertKind, Item, Node, Role, Story};
use crate::language::ink::syntax::ast::{Expr, Script};
use crate::language::ink::syntax::{parse, parse_expression};
use crate::machine::Pc;
use crate::source::{FileId, Place};

pub struct Watch<'a> {
    pub expression: &'a str,
    pub anchor: Anchor<'a>,
}

/// Where an expression is worked out, which decides what its names mean.
#[derive(Clone, Copy)]
pub enum Anchor<'a> {
    Anywhere,
    /// On entering this knot, stitch or label.
    Target(&'a str),
    /// Where a `~` line would run, in place of this comment.
    Comment(Place),
}

pub struct Watched {
    /// Pushes the value and returns. It reads temps of the frame that it runs in.
    pub routine: Pc,
    /// It passes a copy of a temp to a `ref` parameter.
    pub lends_temp: bool,
    /// The instructions after which flow is at the anchor.
    pub after: Vec<Pc>,
}

/// A place in the story that some watch needs to find in the program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Spot {
    Top(Id),
    Comment(Place),
}

pub struct Graft {
    pub code: Container,
    /// The container that it stands in.
    pub scope: Id,
    pub lends_temp: bool,
    pub spot: Option<Spot>,
    /// The container whose visits rise at its anchor.
    pub counted: Option<Id>,
}

/// Knots, stitches and labels by their full names.
type Targets = BTreeMap<String, Id>;

/// `script` is absent for a story that came compiled.
pub fn grafts(
    story: &Story,
    index: &Index,
    watches: &[Watch],
    script: Option<Script>,
) -> Vec<Result<Graft, String>> {
    if watches.is_empty() {
        return Vec::new();
    }
    let targets = targets(
        index,
        &script.as_ref().map(choice_labels).unwrap_or_default(),
    );
    let has_source = script.is_some();
    let script =
        script.unwrap_or_else(|| parse(&declarations(story, index, &targets), FileId(0)).0);
    let outside = Outside::new(&script);
    let advise = |problem: String| match has_source
        || !problem.starts_with("there is no")
        || problem.ends_with('?')
    {
        true => problem,
        false => format!(
            "{problem} Compiled JSON keeps no constants or choice labels, so check the .ink file to use those."
        ),
    };
    let graft = |watch| graft(watch, index, &targets, &outside).map_err(advise);
    watches.iter().map(graft).collect()
}

fn graft(
    watch: &Watch,
    index: &Index,
    targets: &Targets,
    outside: &Outside,
) -> Result<Graft, String> {
    let find = |name: &str| {
        targets
            .get(name)
            .copied()
            .ok_or_else(|| format!("the compiled story doesn't count visits to `{name}`"))
    };
    let (scope, spot, counted) = match watch.anchor {
        Anchor::Anywhere => (ROOT, None, None),
        Anchor::Target(name) => {
            let id = match &outside.compile(&Expr::Name(name.to_owned()), "")?[1].item {
                Item::ReadCount(name) => find(name)?,
                _ => return Err(format!("`{name}` isn't a knot, stitch or label")),
            };
            // A divert from a knot to its own top counts no visit.
            let is_section = index.entries[id].section == Some(id);
            (id, is_section.then_some(Spot::Top(id)), Some(id))
        }
        Anchor::Comment(place) => {
            let is_spot = |node: &Node| node.role == Role::Spot && node.place == Some(place);
            let holder = (index.entries.iter())
                .position(|entry| entry.container.content.iter().any(is_spot));
            let holder = holder.ok_or("the story never runs this part of the file; to have it hold everywhere, write `assert always: …`")?;
            (holder, Some(Spot::Comment(place)), None)
        }
    };
    let section = (index.entries[scope].section).map_or(String::new(), |id| index.path(id));
    let mut content = outside.compile(&parse_expression(watch.expression)?, &section)?;
    let mut lends_temp = false;
    for Node { item, .. } in &mut content {
        match item {
            Item::ReadCount(path)
            | Item::DivertTarget(path)
            | Item::Divert {
                target: path,
                kind: DivertKind::Function,
                is_variable: false,
                ..
            } => *path = index.path(find(path)?),
            Item::Variable(name) | Item::VariablePointer { name, .. }
                if outside.is_temp(name, &section) =>
            {
                if !matches!(watch.anchor, Anchor::Comment(_)) {
                    return Err(format!(
                        "`{name}` is a temp, which only an `inkcheck: assert` comment beside it can read"
                    ));
                }
                // The assertion gets copies of the globals that it changes. A temp is copied here.
                let copy = Item::Variable(name.clone());
                lends_temp |= std::mem::replace(item, copy.clone()) != copy;
            }
            _ => {}
        }
    }
    // This never runs, but has the story count those visits.
    let reading = counted.map(|id| Item::ReadCount(index.path(id)));
    content.extend(reading.map(|item| Node {
        item,
        place: None,
        role: Role::Logic,
    }));
    Ok(Graft {
        code: Container {
            content,
            ..Container::default()
        },
        scope,
        lends_temp,
        spot,
        counted,
    })
}

fn targets(index: &Index, choice_labels: &FxHashMap<Place, String>) -> Targets {
    let mut targets = Targets::new();
    for (id, entry) in index.entries.iter().enumerate() {
        let label = match (entry.container.name.as_deref(), entry.container.place) {
            _ if entry.section == Some(id) => {
                targets.insert(index.path(id), id);
                continue;
            }
            (Some(name), Some(place)) if name.starts_with("c-") => {
                choice_labels.get(&place).map(|label| &**label)
            }
            (name, _) => {
                name.filter(|name| !name.contains(['-', '$', ' ']) && entry.container.counts_visits)
            }
        };
        let Some(label) = label else { continue };
        let name = (entry.section).map_or(label.to_owned(), |outer| {
            format!("{}.{label}", index.path(outer))
        });
        targets.entry(name).or_insert(id);
    }
    targets
}

/// ink source that declares what a compiled story has.
fn declarations(story: &Story, index: &Index, targets: &Targets) -> String {
    let parameters = |count| {
        (0..count)
            .map(|number| format!("_{number}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut lines = Vec::from_iter(story.lists.iter().map(|list| {
        let items: Vec<_> = list
            .items
            .iter()
            .map(|(name, value)| format!("{name} = {value}"))
            .collect();
        format!("LIST {} = {}", list.name, items.join(", "))
    }));
    lines.extend(index.items().filter_map(|(_, item)| match item {
        Item::Assign {
            name,
            is_global: true,
            is_declaration: true,
        } => Some(format!("VAR {name} = 0")),
        Item::Divert {
            kind: DivertKind::External { arguments },
            target,
            ..
        } => Some(format!(
            "EXTERNAL {target}({})",
            parameters(*arguments as usize)
        )),
        _ => None,
    }));
    let mut targets: Vec<_> = targets
        .iter()
        .map(|(name, &id)| {
            (
                index.entries[id].section.map(|id| index.path(id)),
                index.entries[id].section != Some(id),
                name,
                id,
            )
        })
        .collect();
    targets.sort_unstable();
    for (_, is_label, name, id) in targets {
        let content = index.container(id).content.iter();
        let count = content
            .take_while(|node| matches!(node.item, Item::Assign { .. }))
            .count();
        lines.push(match (is_label, name.rsplit_once('.')) {
            (true, inner) => format!("- ({})", inner.map_or(&**name, |inner| inner.1)),
            (false, Some((_, stitch))) => format!("= {stitch}({})", parameters(count)),
            // Compiled ink doesn't say what is a function, so any knot may be called.
            (false, None) => format!("== function {name}({})", parameters(count)),
        });
    }
    lines.join("\n")
}
