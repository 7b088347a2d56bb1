//! Computes each metric's exact mean and distribution under the policy, by pushing probability forward from the start
//! through the components in topological order.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::components::{Component, Components};
use super::equations::Equations;
use super::graph::{END, START};
use super::{Refusal, Solved};

/// Limits on computing one metric's distribution: the pairs of position and running total that may be held at once, and
/// the number of updates to them.
const MOST_PENDING: usize = 2_000_000;
const MOST_UPDATES: usize = 150_000_000;

/// The exact results. `means` and `odds` have an entry for each of the mode's counted figures.
pub struct Figures {
    pub means: Vec<f64>,
    pub odds: Vec<Odds>,
    /// How many rolls and choices a trial takes, on average.
    pub steps: f64,
}

/// A figure's probability distribution, or the reason that it cannot be listed.
pub enum Odds {
    /// Each value with its probability, in ascending order.
    Listed(Vec<(i64, f64)>),
    /// The figure changes within a cycle, so its values may be unbounded.
    Endless,
    /// Listing the values would exceed [`MOST_PENDING`] or [`MOST_UPDATES`].
    TooMany,
}

impl Solved<'_> {
    pub fn figures(&self) -> Result<Figures, Refusal> {
        let components = Components::of(self.graph.len(), |node| self.taken(&self.policy, node));
        let mut equations = Equations::new(self.effort, self.problem.control);
        let width = self.graph.gains(self.graph.edges(START)[0]).len();
        let mut visits = vec![0.0; self.graph.len()];
        visits[START as usize] = 1.0;
        let mut steps = 0.0;
        // For each figure: its mean, the distribution of its gain on the last edge of the game, whether it gains on any
        // earlier edge, and whether it gains within a cycle.
        let (mut means, mut last_gains) = (vec![0.0; width], vec![BTreeMap::<i64, f64>::new(); width]);
        let (mut gains_early, mut gains_in_a_cycle) = (vec![false; width], vec![false; width]);
        for component in components.iter().rev() {
            let mut here: Vec<_> = component.nodes.iter().map(|&node| visits[node as usize]).collect();
            if self.is_a_cycle(component) {
                self.set_equations(&mut equations, &self.policy, component)?;
                equations.count_visits(&mut here)?;
            }
            self.problem.control.check_stopped()?;
            for (&node, times) in component.nodes.iter().zip(here) {
                steps += times;
                for &edge in self.taken(&self.policy, node) {
                    let times = times * self.graph.chance(edge);
                    visits[edge.to as usize] += times;
                    for (figure, &gain) in self.graph.gains(edge).iter().enumerate() {
                        means[figure] += times * gain as f64;
                        if edge.to == END {
                            *last_gains[figure].entry(gain).or_default() += times;
                        } else if gain != 0 {
                            gains_early[figure] = true;
                            gains_in_a_cycle[figure] |= component.place_of(edge.to).is_some();
                        }
                    }
                }
            }
        }
        let odds = |(figure, last_gains): (usize, BTreeMap<i64, f64>)| match gains_early[figure] {
            _ if gains_in_a_cycle[figure] => Ok(Odds::Endless),
            true => self.distribution_of_total(figure, &components, &mut equations),
            false => Ok(Odds::Listed(last_gains.into_iter().collect())),
        };
        let odds: Vec<Odds> = last_gains.into_iter().enumerate().map(odds).collect::<Result<_, _>>()?;
        // Prefer the distribution's mean. Large gains and losses cancel exactly in the integer totals, but cost the
        // floating-point running sum its precision.
        for (mean, odds) in means.iter_mut().zip(&odds) {
            if let Odds::Listed(totals) = odds {
                *mean = totals.iter().map(|&(total, chance)| total as f64 * chance).sum();
            }
        }
        Ok(Figures { means, odds, steps })
    }

    fn is_a_cycle(&self, component: Component<'_>) -> bool {
        let first = component.nodes[0];
        component.nodes.len() > 1 || self.taken(&self.policy, first).iter().any(|edge| edge.to == first)
    }

    /// Computes a figure's distribution by dynamic programming: each position passes the distribution of the running
    /// total on to its successors. The figure must gain nothing within a cycle.
    fn distribution_of_total(
        &self,
        figure: usize,
        components: &Components,
        equations: &mut Equations<'_>,
    ) -> Result<Odds, Refusal> {
        let mut pending = FxHashMap::from_iter([(START, vec![(0i64, 1.0)])]);
        let (mut pending_count, mut updates) = (1, 0);
        for component in components.iter().rev().filter(|component| component.nodes != [END]) {
            self.problem.control.check_stopped()?;
            let entering: Vec<_> =
                component.nodes.iter().map(|node| pending.remove(node).unwrap_or_default()).collect();
            pending_count -= entering.iter().map(Vec::len).sum::<usize>();
            let is_a_cycle = self.is_a_cycle(component);
            if is_a_cycle {
                self.set_equations(equations, &self.policy, component)?;
            }
            let mut here = Vec::new();
            for total in entering.iter().flatten().map(|&(total, _)| total).collect::<BTreeSet<_>>() {
                here.clear();
                here.extend(entering.iter().map(|odds| place_of(odds, total).map_or(0.0, |place| odds[place].1)));
                if is_a_cycle {
                    equations.count_visits(&mut here)?;
                }
                for (&node, times) in component.nodes.iter().zip(&here).filter(|(_, times)| **times > 0.0) {
                    for &edge in
                        self.taken(&self.policy, node).iter().filter(|edge| component.place_of(edge.to).is_none())
                    {
                        let (odds, total) =
                            (pending.entry(edge.to).or_default(), total.saturating_add(self.graph.gains(edge)[figure]));
                        let place = place_of(odds, total).unwrap_or_else(|place| {
                            odds.insert(place, (total, 0.0));
                            (pending_count, updates) = (pending_count + 1, updates + (odds.len() - place) / 16);
                            place
                        });
                        odds[place].1 += times * self.graph.chance(edge);
                        updates += 1;
                    }
                }
                if pending_count > MOST_PENDING || updates > MOST_UPDATES {
                    return Ok(Odds::TooMany);
                }
            }
        }
        Ok(Odds::Listed(pending.remove(&END).unwrap_or_default()))
    }
}

fn place_of(odds: &[(i64, f64)], total: i64) -> Result<usize, usize> {
    odds.binary_search_by_key(&total, |&(known, _)| known)
}
