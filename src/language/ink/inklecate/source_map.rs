//! Carries the built-in compiler's source map over to inklecate's story, which has none.

use std::collections::HashMap;
use std::mem;

use crate::language::ink::json::tree::{Container, Item, Story};
use crate::language::ink::json::{self, with_stack};
use crate::source::Place;

/// A part of the story that the two compilers don't compile alike.
pub(super) struct Difference {
    pub description: String,
    pub place: Option<Place>,
}

/// Maps each knot and stitch that both stories have alike, and returns the others.
pub(super) fn apply(ours: Story, official: &mut Story) -> Vec<Difference> {
    let mut differences = Vec::new();
    map_section("", ours.root, &mut official.root, &mut differences);
    if ours.lists != official.lists {
        differences.push(Difference {
            description: "the LIST definitions".to_owned(),
            place: None,
        });
    }
    differences
}

/// A section is judged on its own content, so that one odd stitch doesn't cost its knot the map.
fn map_section(
    path: &str,
    mut ours: Container,
    official: &mut Container,
    differences: &mut Vec<Difference>,
) {
    let our_children = mem::take(&mut ours.named);
    let mut children = mem::take(&mut official.named);
    if spelling(&mut ours) == spelling(official) {
        copy_map(&ours, official);
    } else {
        differences.push(difference(path, ours.place));
    }

    let path_of = |child: &Container| match (path, child.name.as_deref().unwrap_or_default()) {
        ("", name) => name.to_owned(),
        (_, name) => format!("{path}.{name}"),
    };
    let mut unmatched: HashMap<_, _> = children.iter().map(path_of).zip(0..).collect();
    for child in our_children {
        let path = path_of(&child);
        match unmatched.remove(&path) {
            Some(index) => {
                with_stack(|| map_section(&path, child, &mut children[index], differences));
            }
            None => differences.push(difference(&path, child.place)),
        }
    }
    let only_official = (children.iter().map(path_of)).filter(|path| unmatched.contains_key(path));
    differences.extend(only_official.map(|path| difference(&path, None)));
    official.named = children;
}

/// Containers are compared as JSON, which leaves out the map and all else that a game can't see.
fn spelling(container: &mut Container) -> String {
    let alone = Story {
        root: mem::take(container),
        lists: Vec::new(),
        start: None,
    };
    let text = json::write(&alone);
    *container = alone.root;
    text
}

fn copy_map(ours: &Container, official: &mut Container) {
    official.place = ours.place;
    for (ours, official) in ours.content.iter().zip(&mut official.content) {
        official.place = ours.place;
        official.role = ours.role;
        if let (Item::Container(ours), Item::Container(official)) = (&ours.item, &mut official.item)
        {
            with_stack(|| copy_map(ours, official));
        }
    }
    for (ours, official) in ours.named.iter().zip(&mut official.named) {
        with_stack(|| copy_map(ours, official));
    }
}

fn difference(path: &str, place: Option<Place>) -> Difference {
    let description = match path {
        "" => "the top of the story".to_owned(),
        "global decl" => "the VAR declarations".to_owned(),
        _ => format!("`{path}`"),
    };
    Difference { description, place }
}
