//! Places the boxes and arrows of one board in layers.

use std::collections::VecDeque;

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use indexmap::IndexSet;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::boards::{Arrows, Item, ItemId, Side};
use crate::report::LineStatus;

/// The page sets labels in a font of fixed width, so that no name is cut.
const LETTER_WIDTH: f64 = 7.9;
const PADDING: f64 = 28.0;
const MIN_WIDTH: f64 = 132.0;
const HEIGHT: f64 = 48.0;
/// Routing takes time that grows faster than the arrows. The rest go straight.
const MAX_ROUTED: usize = 110;

/// A board that is wider goes from left to right, if that brings it within this.
const MAX_WIDTH: i32 = 1600;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Drawing {
    is_sideways: bool,
    boxes: Vec<Placed>,
    arrows: Vec<Arrow>,
}

#[derive(Serialize)]
struct Placed {
    item: ItemId,
    side: Side,
    /// Left, top, width and height.
    frame: [i32; 4],
}

#[derive(Serialize)]
struct Arrow {
    /// Indices into the boxes.
    from: usize,
    to: usize,
    status: LineStatus,
    /// Empty for one that wasn't routed.
    points: Vec<[i32; 2]>,
}

pub fn draw(items: &[Item], inside: &[ItemId], arrows: &Arrows, is_thorough: bool) -> Drawing {
    let upright = lay_out(items, inside, arrows, is_thorough, false);
    if upright.width() <= MAX_WIDTH {
        return upright;
    }
    let sideways = lay_out(items, inside, arrows, is_thorough, true);
    match sideways.width() <= MAX_WIDTH {
        true => sideways,
        false => upright,
    }
}

impl Drawing {
    fn width(&self) -> i32 {
        let frames = || self.boxes.iter().map(|it| it.frame);
        let right = frames().map(|it| it[0] + it[2]).max();
        right.unwrap_or(0) - frames().map(|it| it[0]).min().unwrap_or(0)
    }
}

fn lay_out(
    items: &[Item],
    inside: &[ItemId],
    arrows: &Arrows,
    is_thorough: bool,
    is_sideways: bool,
) -> Drawing {
    let mut boxes: IndexSet<_> = inside.iter().map(|&id| (Side::Inside, id)).collect();
    let arrows = arrows.iter().map(|(&[from, to], &status)| Arrow {
        from: boxes.insert_full(from).0,
        to: boxes.insert_full(to).0,
        status,
        points: Vec::new(),
    });
    let mut arrows: Vec<Arrow> = arrows.collect();
    let mut graph = Graph::with_options(GraphOptions {
        directed: true,
        multigraph: true,
        compound: true,
    });
    for (index, &(_, id)) in boxes.iter().enumerate() {
        let label = NodeLabel {
            width: MIN_WIDTH.max(items[id].label.width() as f64 * LETTER_WIDTH + PADDING),
            height: HEIGHT,
            ..NodeLabel::default()
        };
        graph.set_node(index.to_string(), Some(label));
    }
    let (mut routed, others) = backbone(boxes.len(), &arrows);
    let room = MAX_ROUTED.saturating_sub(routed.len());
    routed.extend(others.into_iter().take(room).filter(|_| is_thorough));
    let ends = |arrow: &Arrow| (arrow.from.to_string(), arrow.to.to_string());
    for &index in &routed {
        let (from, to) = ends(&arrows[index]);
        graph.set_edge(from, to, Some(EdgeLabel::default()), None);
    }
    let options = LayoutOptions {
        rankdir: if is_sideways {
            RankDir::LR
        } else {
            RankDir::TB
        },
        nodesep: if is_sideways { 16.0 } else { 24.0 },
        edgesep: 10.0,
        ranksep: if is_sideways { 72.0 } else { 44.0 },
        ..LayoutOptions::default()
    };
    dagre::layout(&mut graph, Some(options));
    for index in routed {
        let (from, to) = ends(&arrows[index]);
        let points = graph.edge(&from, &to, None).into_iter();
        let points = points.flat_map(|edge| &edge.points);
        arrows[index].points = points.map(|it| [it.x as i32, it.y as i32]).collect();
    }
    let boxes = boxes.iter().enumerate().map(|(index, &(side, item))| {
        let frame = graph.node(&index.to_string()).map(|it| {
            let (x, y) = (it.x.unwrap_or(0.0), it.y.unwrap_or(0.0));
            [x - it.width / 2.0, y - HEIGHT / 2.0, it.width, HEIGHT].map(|number| number as i32)
        });
        let frame = frame.unwrap_or_default();
        Placed { item, side, frame }
    });
    let mut boxes: Vec<Placed> = boxes.collect();
    shelve_loners(&mut boxes, &arrows);
    Drawing {
        is_sideways,
        boxes,
        arrows,
    }
}

/// The arrows by which a breadth-first walk first comes to each box, and then the others.
fn backbone(boxes: usize, arrows: &[Arrow]) -> (Vec<usize>, Vec<usize>) {
    let mut is_met = vec![false; boxes];
    let mut is_chosen = vec![false; arrows.len()];
    for root in 0..boxes {
        let mut waiting = VecDeque::from([root]);
        let is_new = !std::mem::replace(&mut is_met[root], true);
        while let Some(from) = waiting.pop_front().filter(|_| is_new) {
            for (index, arrow) in arrows.iter().enumerate().filter(|it| it.1.from == from) {
                if !std::mem::replace(&mut is_met[arrow.to], true) {
                    is_chosen[index] = true;
                    waiting.push_back(arrow.to);
                }
            }
        }
    }
    // A box that only leads to boxes which were met before needs an arrow too.
    for id in 0..boxes {
        let own = || (0..arrows.len()).filter(|&it| [arrows[it].from, arrows[it].to].contains(&id));
        if own().all(|index| !is_chosen[index]) {
            own().take(1).for_each(|index| is_chosen[index] = true);
        }
    }
    (0..arrows.len()).partition(|&index| is_chosen[index])
}

/// Boxes without an arrow would make one endless row, so they go in rows below the rest.
fn shelve_loners(boxes: &mut [Placed], arrows: &[Arrow]) {
    const GAP: i32 = 24;
    const MIN_ROW: i32 = 900;
    let is_linked = |index: usize| arrows.iter().any(|it| it.from == index || it.to == index);
    let (linked, loners): (Vec<usize>, Vec<usize>) =
        (0..boxes.len()).partition(|&it| is_linked(it));
    let frames = || linked.iter().map(|&index| boxes[index].frame);
    let left = frames().map(|it| it[0]).min().unwrap_or(0);
    let right = frames()
        .map(|it| it[0] + it[2])
        .fold(left + MIN_ROW, i32::max);
    let bottom = frames().map(|it| it[1] + it[3] + 2 * GAP).max();
    let (mut x, mut y) = (left, bottom.unwrap_or(0));
    for index in loners {
        let [_, _, width, height] = boxes[index].frame;
        if x > left && x + width > right {
            (x, y) = (left, y + height + GAP);
        }
        boxes[index].frame = [x, y, width, height];
        x += width + GAP;
    }
}
