//! Analyses of a function's control-flow graph: predecessors, dominators and loops. They rely on the order of the
//! blocks.

use super::Function;

impl Function {
    /// For each block, the source of each edge that leads to it.
    pub fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for (from, block) in self.blocks.iter().enumerate() {
            block.exit.edges().iter().for_each(|edge| predecessors[edge.to].push(from));
        }
        predecessors
    }
}

/// The immediate dominator of each block, by the method of Cooper, Harvey and Kennedy. As the graph is reducible, one
/// sweep over the forward edges is enough.
pub struct Dominators(Vec<usize>);

impl Dominators {
    pub fn of_an_entry() -> Self {
        Self(vec![0])
    }

    pub fn of(function: &Function) -> Self {
        let mut dominators = Self::of_an_entry();
        for (block, predecessors) in function.predecessors().into_iter().enumerate().skip(1) {
            dominators.add(predecessors.into_iter().filter(|from| *from < block));
        }
        dominators
    }

    pub fn last(&self) -> usize {
        self.0.len() - 1
    }

    /// Adds the next block.
    pub fn add(&mut self, predecessors: impl Iterator<Item = usize>) {
        let common = |mut one: usize, mut other: usize| {
            while one != other {
                (one, other) = (one.min(other), self.0[one.max(other)]);
            }
            one
        };
        self.0.push(predecessors.reduce(common).unwrap_or(0));
    }

    pub fn dominates(&self, earlier: usize, mut block: usize) -> bool {
        while block > earlier {
            block = self.0[block];
        }
        block == earlier
    }
}

/// The range of blocks that each loop takes up. The ranges nest. One may hold blocks that lead out of its loop.
pub struct Loops {
    /// For a loop's header, the block just past the loop.
    ends: Vec<Option<usize>>,
    /// For each block, the header of the innermost loop that holds it. A loop holds its own header.
    headers: Vec<Option<usize>>,
}

impl Loops {
    pub fn of(function: &Function) -> Self {
        let count = function.blocks.len();
        let (mut ends, mut headers) = (vec![None; count], vec![None; count]);
        for (from, block) in function.blocks.iter().enumerate() {
            block.exit.edges().iter().filter(|edge| edge.to <= from).for_each(|edge| ends[edge.to] = Some(from + 1));
        }
        for header in (0..count).rev() {
            let (Some(end), mut block) = (ends[header], header + 1) else { continue };
            headers[header] = Some(header);
            while block < end {
                headers[block].get_or_insert(header);
                block = ends[block].unwrap_or(block + 1);
            }
            ends[header] = Some(block);
        }
        Self { ends, headers }
    }

    pub fn end_of(&self, header: usize) -> Option<usize> {
        self.ends[header]
    }

    pub fn around(&self, block: usize) -> Option<usize> {
        self.headers[block]
    }
}
