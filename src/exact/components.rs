//! Finds the strongly connected components of the state graph, by Tarjan's algorithm with an explicit stack.
//! A node of the graph is a position of the game.

use super::graph::{Edge, START};

const UNSEEN: u32 = u32::MAX;

/// The components in reverse topological order: an edge stays in its component or goes to an earlier one. Within a
/// component, nodes are in depth-first post-order.
pub struct Components {
    /// The nodes, one component after another.
    order: Vec<u32>,
    /// Where each component ends in `order`.
    ends: Vec<u32>,
    /// Each node's index in `order`, or [`UNSEEN`] if it is in no component.
    places: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct Component<'a> {
    pub nodes: &'a [u32],
    /// Where this component starts in `Components::order`.
    first: u32,
    places: &'a [u32],
}

impl Component<'_> {
    /// The node's index within this component, or `None` if the node is outside it.
    #[inline]
    pub fn place_of(&self, node: u32) -> Option<usize> {
        Some(self.places[node as usize].wrapping_sub(self.first) as usize).filter(|place| *place < self.nodes.len())
    }
}

impl Components {
    /// Finds the components that can be reached from [`START`], in a graph of `count` nodes.
    pub fn of<'a>(count: usize, edges: impl Fn(u32) -> &'a [Edge]) -> Self {
        let mut all = Self { order: Vec::new(), ends: Vec::new(), places: vec![UNSEEN; count] };
        // Nodes are indexed in order of discovery. A node's low link is the least index that it is known to reach,
        // among the nodes that are not yet in a component.
        let (mut low_link, mut last_index) = (vec![UNSEEN; count], 0);
        // `stack` is the depth-first path, as (node, index, next edge). `finished` is Tarjan's stack of nodes awaiting
        // a component, except that a node is pushed when its search ends, as in Pearce's variant.
        let (mut stack, mut finished) = (vec![(START, 0, 0)], Vec::new());
        low_link[START as usize] = 0;
        while let Some((node, index, next)) = stack.last_mut() {
            let (node, index) = (*node, *index);
            match edges(node).get(*next as usize).map(|edge| edge.to) {
                Some(to) if low_link[to as usize] == UNSEEN => {
                    // `next` stays, so this edge is seen again on return, and the next arm takes the child's low link.
                    last_index += 1;
                    low_link[to as usize] = last_index;
                    stack.push((to, last_index, 0u32));
                }
                Some(to) => {
                    *next += 1;
                    if all.places[to as usize] == UNSEEN {
                        low_link[node as usize] = low_link[node as usize].min(low_link[to as usize]);
                    }
                }
                None => {
                    stack.pop();
                    finished.push(node);
                    if low_link[node as usize] == index {
                        // `node` is a root. Its component is the top of `finished`, above the last lower low link.
                        let others =
                            finished.iter().rposition(|&it| low_link[it as usize] < index).map_or(0, |last| last + 1);
                        all.add(finished.drain(others..));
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

    /// The components, from the end of the game back to its start.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Component<'_>> {
        (0..self.ends.len()).map(|number| {
            let first = number.checked_sub(1).map_or(0, |before| self.ends[before]);
            Component { nodes: &self.order[first as usize..self.ends[number] as usize], first, places: &self.places }
        })
    }
}
