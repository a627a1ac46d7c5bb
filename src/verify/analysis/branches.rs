//! The branches within a line: the sides of `{a: this|that}`, and the elements of a sequence.

use crate::machine::{Cfg, Event, Link, MarkId, Op, Pc, Program};

#[derive(Clone, Debug)]
pub struct Branch {
    /// What leads into it.
    pub event: Event,
    pub line: MarkId,
    /// The instructions that write its own text, up to any branch inside it. Never empty.
    pub texts: Vec<Pc>,
}

/// A function's are left out, since it is written for more than the calls that it gets.
pub fn branches(program: &Program, flow: &Cfg) -> Vec<Branch> {
    let branch = |from: Pc, first: Pc, holds| {
        let place = program
            .place(from)
            .filter(|_| !program.is_in_function(from))?;
        let onward = |&pc: &Pc| {
            let mut edges = flow.after(pc).iter();
            edges
                .find(|edge| matches!(edge.link, Link::Next | Link::Resume))
                .map(|edge| edge.to)
        };
        let own = std::iter::successors(Some(first), onward).take_while(|&pc| {
            flow.before(pc).len() == 1 && program.place(pc).is_none_or(|at| at == place)
        });
        let (mut line, mut texts) = (None, Vec::new());
        for pc in own {
            match program.op(pc) {
                Op::Show(shown) => line = Some(shown),
                Op::Text(id) if line.is_some() && !program.texts[id as usize].trim().is_empty() => {
                    texts.push(pc)
                }
                _ => {}
            }
        }
        Some(Branch {
            event: Event::Tested(from, holds),
            line: line.filter(|_| !texts.is_empty())?,
            texts,
        })
    };
    let found = flow.edges().iter().filter_map(|edge| match edge.link {
        Link::Branch(holds) => branch(edge.from, edge.to, holds),
        _ => None,
    });
    found.collect()
}
