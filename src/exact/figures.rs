//! What the metrics come to, by following play forward from its start.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::components::{Component, Components};
use super::equations::Equations;
use super::graph::{END, START};
use super::{Refusal, Solved};

/// For the odds of one metric: how many amounts may be waiting at once, and how many may be carried along an edge.
const MOST_WAITING: usize = 2_000_000;
const MOST_CARRIED: usize = 150_000_000;

/// For each of the mode's counted figures.
pub struct Figures {
    pub means: Vec<f64>,
    pub odds: Vec<Odds>,
    /// How many rolls and choices a trial takes, on average.
    pub steps: f64,
}

pub enum Odds {
    /// Each value from the lowest, with its chance.
    Listed(Vec<(i64, f64)>),
    /// It can grow for as long as the game goes round.
    Endless,
    TooMany,
}

impl Solved<'_> {
    pub fn figures(&self) -> Result<Figures, Refusal> {
        let components = Components::of(self.graph.len(), |node| self.taken(&self.picks, node));
        let mut equations = Equations::new(self.effort, self.problem.control);
        let width = self.graph.gains(self.graph.edges(START)[0]).len();
        let mut visits = vec![0.0; self.graph.len()];
        visits[START as usize] = 1.0;
        let mut steps = 0.0;
        // For each figure: its mean; the odds of its last gain; and whether it has others, and any in a cycle.
        let (mut means, mut last_gains) = (vec![0.0; width], vec![BTreeMap::<i64, f64>::new(); width]);
        let (mut gains_early, mut goes_round) = (vec![false; width], vec![false; width]);
        for component in components.iter().rev() {
            let mut here: Vec<_> = component.nodes.iter().map(|&node| visits[node as usize]).collect();
            if self.is_a_cycle(component) {
                self.set_equations(&mut equations, &self.picks, component)?;
                equations.count_visits(&mut here)?;
            }
            self.problem.control.go_on()?;
            for (&node, times) in component.nodes.iter().zip(here) {
                steps += times;
                for &edge in self.taken(&self.picks, node) {
                    let times = times * self.graph.chance(edge);
                    visits[edge.to as usize] += times;
                    for (figure, &gain) in self.graph.gains(edge).iter().enumerate() {
                        means[figure] += times * gain as f64;
                        if edge.to == END {
                            *last_gains[figure].entry(gain).or_default() += times;
                        } else if gain != 0 {
                            gains_early[figure] = true;
                            goes_round[figure] |= component.place_of(edge.to).is_some();
                        }
                    }
                }
            }
        }
        let odds = |(figure, last_gains): (usize, BTreeMap<i64, f64>)| match gains_early[figure] {
            _ if goes_round[figure] => Ok(Odds::Endless),
            true => self.add_up(figure, &components, &mut equations),
            false => Ok(Odds::Listed(last_gains.into_iter().collect())),
        };
        let odds: Vec<Odds> = last_gains.into_iter().enumerate().map(odds).collect::<Result<_, _>>()?;
        // Large gains and losses on the way cost the running mean its digits, and cancel exactly in the totals.
        for (mean, odds) in means.iter_mut().zip(&odds) {
            if let Odds::Listed(totals) = odds {
                *mean = totals.iter().map(|&(total, chance)| total as f64 * chance).sum();
            }
        }
        Ok(Figures { means, odds, steps })
    }

    fn is_a_cycle(&self, component: Component<'_>) -> bool {
        let first = component.nodes[0];
        component.nodes.len() > 1 || self.taken(&self.picks, first).iter().any(|edge| edge.to == first)
    }

    /// Carries the odds of a figure's total so far from position to position. It gains nothing within a cycle.
    fn add_up(&self, figure: usize, components: &Components, equations: &mut Equations<'_>) -> Result<Odds, Refusal> {
        let mut waiting = FxHashMap::from_iter([(START, vec![(0i64, 1.0)])]);
        let (mut held, mut carried) = (1, 0);
        for component in components.iter().rev().filter(|component| component.nodes != [END]) {
            self.problem.control.go_on()?;
            let entering: Vec<_> =
                component.nodes.iter().map(|node| waiting.remove(node).unwrap_or_default()).collect();
            held -= entering.iter().map(Vec::len).sum::<usize>();
            let is_a_cycle = self.is_a_cycle(component);
            if is_a_cycle {
                self.set_equations(equations, &self.picks, component)?;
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
                        self.taken(&self.picks, node).iter().filter(|edge| component.place_of(edge.to).is_none())
                    {
                        let (odds, total) =
                            (waiting.entry(edge.to).or_default(), total.saturating_add(self.graph.gains(edge)[figure]));
                        let place = place_of(odds, total).unwrap_or_else(|place| {
                            odds.insert(place, (total, 0.0));
                            (held, carried) = (held + 1, carried + (odds.len() - place) / 16);
                            place
                        });
                        odds[place].1 += times * self.graph.chance(edge);
                        carried += 1;
                    }
                }
                if held > MOST_WAITING || carried > MOST_CARRIED {
                    return Ok(Odds::TooMany);
                }
            }
        }
        Ok(Odds::Listed(waiting.remove(&END).unwrap_or_default()))
    }
}

fn place_of(odds: &[(i64, f64)], total: i64) -> Result<usize, usize> {
    odds.binary_search_by_key(&total, |&(known, _)| known)
}
