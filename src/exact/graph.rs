//! A game's state graph, in compressed sparse row form. A node is a position. An edge is a transition, with a
//! probability and with *gains*: the amounts that it adds to the metrics.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::interner::Interner;

/// The terminal node, where every trial ends. Like [`START`], it is a sentinel, and holds no state of the interpreter.
pub const END: u32 = 0;
pub const START: u32 = 1;
/// The bytes that solving needs for each position, on top of the graph itself.
pub const BYTES_TO_SOLVE: usize = 44;

/// Who picks the edge out of a position. A choice that is not left to the solver counts as `Chance`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decider {
    Chance,
    Players,
    Opponent,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: u32,
    /// An index into the graph's `labels`.
    label: u32,
}

#[derive(Default)]
pub struct Graph {
    /// Every position found so far, serialised. A position's number here is its node.
    pub positions: Interner,
    /// Who decides at each explored position.
    pub deciders: Vec<Decider>,
    /// Where each explored position's edges end in `edges`. An open choice has one edge for each option, in order.
    ends: Vec<u32>,
    edges: Vec<Edge>,
    /// The distinct edge labels: a probability's bits, and an index into `gains`. They are interned, as few are
    /// distinct.
    labels: IndexSet<(u64, u32), FxBuildHasher>,
    /// The distinct vectors of gains, each with one amount for each of the mode's counted figures.
    gains: IndexSet<Vec<i64>, FxBuildHasher>,
    /// Whether the infinite tail of an exploding die's distribution was truncated.
    pub is_cut: bool,
    /// The indices of the code's preferences whose preferred option is illegal in some position.
    pub fallbacks: std::collections::BTreeSet<usize>,
}

impl Graph {
    /// The number of positions that have been explored.
    pub fn len(&self) -> usize {
        self.deciders.len()
    }

    #[inline]
    pub fn edges(&self, node: u32) -> &[Edge] {
        let start = (node as usize).checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.edges[start as usize..self.ends[node as usize] as usize]
    }

    /// The mean number of edges out of an explored position.
    pub fn edges_each(&self) -> usize {
        self.edges.len() / self.len()
    }

    /// The edge's probability. It is 1 for an option of an open choice.
    #[inline]
    pub fn chance(&self, edge: Edge) -> f64 {
        f64::from_bits(self.labels[edge.label as usize].0)
    }

    #[inline]
    pub fn gains(&self, edge: Edge) -> &[i64] {
        &self.gains[self.labels[edge.label as usize].1 as usize]
    }

    pub fn add_edge(&mut self, to: u32, chance: f64, gains: &[i64]) {
        let gains = self.gains.get_index_of(gains).unwrap_or_else(|| self.gains.insert_full(gains.to_vec()).0);
        let label = self.labels.insert_full((chance.to_bits(), gains as u32)).0 as u32;
        self.edges.push(Edge { to, label });
    }

    /// Marks the next position as explored. Its edges are those added since the previous call.
    pub fn close(&mut self, decider: Decider) {
        self.deciders.push(decider);
        self.ends.push(self.edges.len() as u32);
    }

    /// An estimate of the memory that the graph uses, plus what solving it will need.
    pub fn bytes(&self) -> usize {
        const IN_A_SET: usize = 64;
        let gains = self.gains.len() * (IN_A_SET + self.gains.first().map_or(0, |gains| size_of_val(&gains[..])));
        let positions = self.positions.bytes() + self.positions.len() * BYTES_TO_SOLVE;
        positions + size_of_val(&self.edges[..]) + self.labels.len() * IN_A_SET + gains
    }
}
