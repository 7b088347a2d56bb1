//! The groups of positions that can all lead to each other, by Tarjan's method.

use super::graph::{Edge, START};

const UNSEEN: u32 = u32::MAX;

/// Each component leads only to itself and to those before it. Within one, a position comes after those that were
/// first reached from it.
pub struct Components {
    order: Vec<u32>,
    ends: Vec<u32>,
    /// For each position that play can reach, where it is in the order.
    places: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct Component<'a> {
    pub nodes: &'a [u32],
    first: u32,
    places: &'a [u32],
}

impl Component<'_> {
    /// Among its own.
    #[inline]
    pub fn place_of(&self, node: u32) -> Option<usize> {
        Some(self.places[node as usize].wrapping_sub(self.first) as usize).filter(|place| *place < self.nodes.len())
    }
}

impl Components {
    pub fn of<'a>(count: usize, edges: impl Fn(u32) -> &'a [Edge]) -> Self {
        let mut all = Self { order: Vec::new(), ends: Vec::new(), places: vec![UNSEEN; count] };
        // For each position, the earliest that it is known to lead back to. They are counted as they are met.
        let (mut earliest, mut met) = (vec![UNSEEN; count], 0);
        // The way down, with each position's own count and its next edge; and those that are left but in no component.
        let (mut path, mut left) = (vec![(START, 0, 0)], Vec::new());
        earliest[START as usize] = 0;
        while let Some((node, own, next)) = path.last_mut() {
            let (node, own) = (*node, *own);
            match edges(node).get(*next as usize).map(|edge| edge.to) {
                Some(to) if earliest[to as usize] == UNSEEN => {
                    met += 1;
                    earliest[to as usize] = met;
                    path.push((to, met, 0u32));
                }
                Some(to) => {
                    *next += 1;
                    if all.places[to as usize] == UNSEEN {
                        earliest[node as usize] = earliest[node as usize].min(earliest[to as usize]);
                    }
                }
                None => {
                    path.pop();
                    left.push(node);
                    if earliest[node as usize] == own {
                        let others =
                            left.iter().rposition(|&it| earliest[it as usize] < own).map_or(0, |last| last + 1);
                        all.add(left.drain(others..));
                    }
                }
            }
        }
        all
    }

    fn add(&mut self, nodes: impl Iterator<Item = u32>) {
        for node in nodes {
            self.places[node as usize] = self.order.len() as u32;
            self.order.push(node);
        }
        self.ends.push(self.order.len() as u32);
    }

    /// From the end of the game back to its start.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Component<'_>> {
        (0..self.ends.len()).map(|number| {
            let first = number.checked_sub(1).map_or(0, |before| self.ends[before]);
            Component { nodes: &self.order[first as usize..self.ends[number] as usize], first, places: &self.places }
        })
    }
}
