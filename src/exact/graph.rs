//! Every position of a game, and the ways between them.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::catalogue::Catalogue;

/// Where every trial ends, and where it starts. Neither is a position of the machine's.
pub const END: u32 = 0;
pub const START: u32 = 1;
/// What solving needs for each position, beside the graph.
pub const BYTES_TO_SOLVE: usize = 44;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decider {
    Chance,
    Players,
    Opponent,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: u32,
    step: u32,
}

#[derive(Default)]
pub struct Graph {
    pub positions: Catalogue,
    /// For each position that has been explored: who decides there, and where its edges end. At a choice there is an
    /// edge for each option, in their order.
    pub deciders: Vec<Decider>,
    ends: Vec<u32>,
    edges: Vec<Edge>,
    /// The bits of a chance, and a position among the gains. Few edges differ in these.
    steps: IndexSet<(u64, u32), FxBuildHasher>,
    /// What is added to each of the mode's counted figures.
    gains: IndexSet<Vec<i64>, FxBuildHasher>,
    pub is_cut: bool,
    /// The code's wishes that are illegal in some position.
    pub fallbacks: std::collections::BTreeSet<usize>,
}

impl Graph {
    pub fn len(&self) -> usize {
        self.deciders.len()
    }

    #[inline]
    pub fn edges(&self, node: u32) -> &[Edge] {
        let start = (node as usize).checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.edges[start as usize..self.ends[node as usize] as usize]
    }

    /// On average, so far.
    pub fn edges_each(&self) -> usize {
        self.edges.len() / self.len()
    }

    /// An option's is 1.
    #[inline]
    pub fn chance(&self, edge: Edge) -> f64 {
        f64::from_bits(self.steps[edge.step as usize].0)
    }

    #[inline]
    pub fn gains(&self, edge: Edge) -> &[i64] {
        &self.gains[self.steps[edge.step as usize].1 as usize]
    }

    pub fn add_edge(&mut self, to: u32, chance: f64, gains: &[i64]) {
        let gains = self.gains.get_index_of(gains).unwrap_or_else(|| self.gains.insert_full(gains.to_vec()).0);
        let step = self.steps.insert_full((chance.to_bits(), gains as u32)).0 as u32;
        self.edges.push(Edge { to, step });
    }

    /// The next position has all the edges that were added since the last.
    pub fn close(&mut self, decider: Decider) {
        self.deciders.push(decider);
        self.ends.push(self.edges.len() as u32);
    }

    /// With what solving it will take.
    pub fn bytes(&self) -> usize {
        const IN_A_SET: usize = 64;
        let gains = self.gains.len() * (IN_A_SET + self.gains.first().map_or(0, |gains| size_of_val(&gains[..])));
        let positions = self.positions.bytes() + self.positions.len() * BYTES_TO_SOLVE;
        positions + size_of_val(&self.edges[..]) + self.steps.len() * IN_A_SET + gains
    }
}
