//! Cuts a map into boards that are small enough to read: files, then knots, then stitches.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::layout::{self, Drawing};
use super::{Map, NodeId, livelier};
use crate::report::LineStatus;
use crate::source::{FileId, Sources};

/// The most boxes on a board, besides those that stand for other boards.
const MAX_BOXES: usize = 48;
/// A story with more knots starts by file, and one with more files by folder.
const FEW: usize = 24;
/// The most boxes that stand for others, for each of the ways in and the ways out.
const MAX_OUTSIDERS: usize = 8;
/// In a larger story, the layout routes only the fewest arrows, which is much quicker.
const MAX_NODES_FULLY_ROUTED: usize = 2000;

/// An index into the list of items. The first is the whole story.
pub type ItemId = usize;

/// What a box stands for: one node, or a group that opens as a board.
#[derive(Serialize)]
pub struct Item {
    pub label: String,
    /// `story`, `folder`, `file`, `run`, `knot` for one with stitches, or `node`.
    pub kind: &'static str,
    pub parent: Option<ItemId>,
    pub node: Option<NodeId>,
    #[serde(skip)]
    pub children: Vec<ItemId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    board: Option<Drawing>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Inside,
    /// On another board, and leads to this one.
    Before,
    After,
}

pub type Arrows = BTreeMap<[(Side, ItemId); 2], LineStatus>;

struct Tree {
    label: String,
    kind: &'static str,
    node: Option<NodeId>,
    children: Vec<Self>,
}

pub fn boards(map: &Map, sources: &Sources) -> Vec<Item> {
    let mut items = Vec::new();
    flatten(tree(map, sources), None, &mut items);
    let mut leaves = vec![0; map.nodes.len()];
    for (id, item) in items.iter().enumerate() {
        if let Some(node) = item.node.filter(|_| item.children.is_empty()) {
            leaves[node] = id;
        }
    }
    let arrows = arrows(map, &items, &leaves);
    let is_thorough = map.nodes.len() <= MAX_NODES_FULLY_ROUTED;
    let draw = |(item, arrows): (&Item, Arrows)| {
        (!item.children.is_empty())
            .then(|| layout::draw(&items, &item.children, &trimmed(arrows), is_thorough))
    };
    let drawings: Vec<_> = items.par_iter().zip(arrows).map(draw).collect();
    (items.iter_mut().zip(drawings)).for_each(|(item, drawing)| item.board = drawing);
    items
}

fn tree(map: &Map, sources: &Sources) -> Tree {
    let leaf = |id: NodeId, label: &str| Tree {
        label: label.to_owned(),
        kind: "node",
        node: Some(id),
        children: Vec::new(),
    };
    let mut knots: BTreeMap<NodeId, Vec<Tree>> = BTreeMap::new();
    for (id, node) in map.nodes.iter().enumerate() {
        if map.is_drawn(id) {
            let knot = map.knot_of(id);
            let own = node.name.strip_prefix(&map.nodes[knot].name);
            let label = own.and_then(|name| name.strip_prefix('.'));
            (knots.entry(knot).or_default()).push(leaf(id, label.unwrap_or(&node.name)));
        }
    }
    let count = knots.len();
    let mut files: BTreeMap<u32, Vec<Tree>> = BTreeMap::new();
    for (id, parts) in knots {
        let knot = &map.nodes[id];
        let tree = match parts.len() {
            1 => leaf(id, &knot.name),
            _ => Tree {
                node: Some(id),
                ..group(&knot.name, "knot", parts)
            },
        };
        (files.entry(knot.at.map_or(0, |at| at[0])).or_default()).push(tree);
    }
    if count <= FEW || files.len() == 1 {
        return group("Story", "story", files.into_values().flatten().collect());
    }
    let has_many_files = files.len() > FEW;
    let mut folders: BTreeMap<&str, Vec<Tree>> = BTreeMap::new();
    for (file, mut knots) in files {
        let name = &*sources.file(FileId(file)).name;
        let folder = name.rsplit_once('/').filter(|_| has_many_files);
        (folders.entry(folder.map_or("", |it| it.0)).or_default()).push(match knots.len() {
            1 => knots.remove(0),
            _ => group(name, "file", knots),
        });
    }
    let is_alone = folders.len() == 1;
    let folders = folders.into_iter().flat_map(|(name, files)| {
        match is_alone || name.is_empty() || files.len() == 1 {
            true => files,
            false => vec![group(&format!("{name}/"), "folder", files)],
        }
    });
    group("Story", "story", folders.collect())
}

/// Too many children are put into runs, in the order of the source.
fn group(label: &str, kind: &'static str, mut children: Vec<Tree>) -> Tree {
    while children.len() > MAX_BOXES {
        let length = children.len().div_ceil(children.len().div_ceil(MAX_BOXES));
        let mut rest = std::mem::take(&mut children).into_iter().peekable();
        while rest.peek().is_some() {
            let run: Vec<Tree> = rest.by_ref().take(length).collect();
            let first = run[0].label.split(" … ").next().unwrap_or("");
            let last = run[run.len() - 1].label.rsplit(" … ").next().unwrap_or("");
            children.push(group(&format!("{first} … {last}"), "run", run));
        }
    }
    Tree {
        label: label.to_owned(),
        kind,
        node: None,
        children,
    }
}

fn flatten(tree: Tree, parent: Option<ItemId>, items: &mut Vec<Item>) -> ItemId {
    let id = items.len();
    items.push(Item {
        label: tree.label,
        kind: tree.kind,
        parent,
        node: tree.node,
        children: Vec::new(),
        board: None,
    });
    let children = tree.children.into_iter();
    items[id].children = children.map(|it| flatten(it, Some(id), items)).collect();
    id
}

/// A divert is an arrow on the board that holds both its ends, and leaves or enters each one below.
fn arrows(map: &Map, items: &[Item], leaves: &[ItemId]) -> Vec<Arrows> {
    let lineage = |node: NodeId| {
        let upwards = std::iter::successors(Some(leaves[node]), |&id| items[id].parent);
        let mut lineage: Vec<ItemId> = upwards.collect();
        lineage.reverse();
        lineage
    };
    let mut boards = vec![Arrows::new(); items.len()];
    for divert in &map.diverts {
        let (from, to) = (lineage(divert.from), lineage(divert.to));
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let mut add = |board: ItemId, ends| {
            let status = boards[board].entry(ends).or_insert(divert.status);
            *status = livelier(*status, divert.status);
        };
        let (source, target) = (from[shared], to[shared]);
        add(
            from[shared - 1],
            [(Side::Inside, source), (Side::Inside, target)],
        );
        for pair in from[shared..].windows(2) {
            add(pair[0], [(Side::Inside, pair[1]), (Side::After, target)]);
        }
        for pair in to[shared..].windows(2) {
            add(pair[0], [(Side::Before, source), (Side::Inside, pair[1])]);
        }
    }
    boards
}

/// Keeps the outsiders that have the most arrows. The page lists all for each knot.
fn trimmed(mut arrows: Arrows) -> Arrows {
    for side in [Side::Before, Side::After] {
        let mut counts: BTreeMap<(Side, ItemId), usize> = BTreeMap::new();
        for &end in arrows.keys().flatten().filter(|end| end.0 == side) {
            *counts.entry(end).or_default() += 1;
        }
        let mut kept: Vec<_> = counts.keys().copied().collect();
        kept.sort_by_key(|end| std::cmp::Reverse(counts[end]));
        kept.truncate(MAX_OUTSIDERS);
        arrows.retain(|ends, _| ends.iter().all(|end| end.0 != side || kept.contains(end)));
    }
    arrows
}
