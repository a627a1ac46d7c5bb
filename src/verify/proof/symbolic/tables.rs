//! The unique table and the computed table, for whole diagrams.
//!
//! The crate keeps nothing between two operations, and about half of those in a fixed point have been
//! done before, at another node or in an earlier sweep.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use biodivine_lib_bdd::Bdd;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::verify::analysis::automaton::ActionId;
use crate::verify::tuning::*;

/// Two are equal if they hold the same states.
#[derive(Clone)]
pub struct Diagram(Rc<(Bdd, u64)>);

/// What is worked out from a diagram.
#[derive(PartialEq, Eq, Hash)]
pub enum Operation {
    /// By its truth table.
    Binary([Option<bool>; 4], Diagram),
    Exists(Vec<usize>),
    Given(Vec<(usize, bool)>),
    /// The states from which the action may lead into it.
    Before(ActionId),
}

#[derive(Default)]
pub struct Tables {
    unique: FxHashSet<Diagram>,
    computed: FxHashMap<(Diagram, Operation), Diagram>,
    /// About how many nodes the two hold, or would take as much memory.
    weight: usize,
    hashes: Vec<u64>,
}

impl Tables {
    pub fn intern(&mut self, bdd: Bdd) -> Diagram {
        // Operations list the same nodes in different orders, though always children first.
        self.hashes.clear();
        for node in bdd.pointers() {
            let hash = match node.as_bool() {
                Some(holds) => u64::from(holds),
                None => {
                    let links = [bdd.low_link_of(node), bdd.high_link_of(node)];
                    let [low, high] = links.map(|link| self.hashes[link.to_index()]);
                    FxBuildHasher.hash_one((low, bdd.var_of(node), high))
                }
            };
            self.hashes.push(hash);
        }
        let hash = self.hashes[bdd.root_pointer().to_index()];
        let diagram = Diagram(Rc::new((bdd, hash)));
        if let Some(known) = self.unique.get(&diagram) {
            return known.clone();
        }
        self.make_room(diagram.size());
        self.unique.insert(diagram.clone());
        diagram
    }

    pub fn recall(&self, question: &(Diagram, Operation)) -> Option<Diagram> {
        self.computed.get(question).cloned()
    }

    pub fn remember(&mut self, question: (Diagram, Operation), result: Diagram) {
        self.make_room(NODES_PER_TABLE_ENTRY);
        self.computed.insert(question, result);
    }

    fn make_room(&mut self, weight: usize) {
        if self.weight + weight > MAX_NODES_IN_TABLES {
            *self = Self::default();
        }
        self.weight += weight;
    }
}

impl Deref for Diagram {
    type Target = Bdd;

    fn deref(&self) -> &Bdd {
        &self.0.0
    }
}

impl PartialEq for Diagram {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
            || self.0.1 == other.0.1 && (**self == **other || self.xor(other).is_false())
    }
}

impl Eq for Diagram {}

impl Hash for Diagram {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.1);
    }
}
