//! Finds the optimal policy: the best option at every open choice (a choice that is left to the solver).
//!
//! Components are solved from the end of the game back, by backward induction. A component with a cycle is solved by
//! policy iteration, starting from a proper policy: one under which play is sure to leave the cycle. With an opponent
//! this is Hoffman and Karp's strategy iteration: the opponent improves its policy until it is a best response, then
//! the players improve theirs once, and so on. Only strict improvements are made, so a tie never leads to endless play.

use std::sync::Arc;

use super::components::Component;
use super::equations::Equations;
use super::graph::{Decider, END, Edge, START};
use super::interner::Interner;
use super::{Refusal, Solved};
use crate::vm::liveness::Liveness;
use crate::vm::simulator::Decision;

/// The relative tolerance within which two options' values are tied, as rounding errors could make the difference.
const TIE_TOLERANCE: f64 = 1e-12;
/// For huge values, [`TIE_TOLERANCE`] could hide a whole point of the goal. So the tolerance is capped at a thousandth
/// of a point, but never falls below this relative one.
const LEAST_TIE_TOLERANCE: f64 = 64.0 * f64::EPSILON;
const MOST_ITERATIONS: usize = 2000;

/// A deterministic policy and its value function, both indexed by position. Both are empty if no choice is open.
#[derive(Default)]
pub struct Policy {
    /// The index of the chosen option.
    options: Vec<u16>,
    /// The expected gain in the goal from the position to the end. It is negated if the players minimise the goal.
    values: Vec<f64>,
}

/// The optimal policy as a look-up table for an agent: the best option and the regrets at every reachable open choice.
pub struct BestPlay {
    /// Says which variables are saved in a position.
    liveness: Arc<Liveness>,
    /// A hash of the code's layout. The positions are valid only for code with the same hash.
    pub layout: u64,
    positions: Interner,
    /// For each position: the index of the best option, and the end of the position's range in `regrets`.
    choices: Vec<(u16, u32)>,
    regrets: Vec<f32>,
    /// The mean of the goal under optimal play.
    pub outcome: f64,
}

impl BestPlay {
    /// Looks up a decision's position. Returns the best option's index, and each option's regret: how much worse than
    /// the best it is for the side that chooses. `position` is a scratch buffer.
    pub fn at(&self, decision: &mut dyn Decision, position: &mut Vec<u8>) -> Option<(usize, &[f32])> {
        position.clear();
        decision.save_position(&self.liveness, position).then_some(())?;
        let number = self.positions.find(position)? as usize;
        let (start, (best, end)) =
            (number.checked_sub(1).map_or(0, |before| self.choices[before].1), self.choices[number]);
        let regrets = &self.regrets[start as usize..end as usize];
        (regrets.len() == decision.options().len()).then_some((best.into(), regrets))
    }

    pub fn bytes(&self) -> usize {
        self.positions.bytes() + size_of_val(&self.choices[..]) + size_of_val(&self.regrets[..])
    }
}

impl Solved<'_> {
    /// The edges that play can take from a position under the policy: all of a chance node's, or the chosen option's.
    #[inline]
    pub(super) fn taken<'s>(&'s self, policy: &Policy, node: u32) -> &'s [Edge] {
        match self.graph.deciders[node as usize] {
            Decider::Chance => self.graph.edges(node),
            Decider::Players | Decider::Opponent => {
                &self.graph.edges(node)[policy.options[node as usize].into()..][..1]
            }
        }
    }

    /// Loads `equations` with the cycle's transition probabilities under the policy.
    pub(super) fn set_equations(
        &self,
        equations: &mut Equations<'_>,
        policy: &Policy,
        cycle: Component<'_>,
    ) -> Result<(), Refusal> {
        let way = |&edge: &Edge| (cycle.place_of(edge.to), self.graph.chance(edge));
        equations.set(cycle.nodes.iter().map(|&node| self.taken(policy, node).iter().map(way)))
    }

    /// The value of taking an edge: its reward, which is its gain in the goal (figure 0), plus the next position's
    /// value.
    #[inline]
    fn edge_value(&self, policy: &Policy, edge: Edge) -> f64 {
        self.problem.mode.sign() * self.graph.gains(edge)[0] as f64 + policy.values[edge.to as usize]
    }

    /// The action value (Q-value) of each option, for the side that chooses.
    fn action_values(&self, policy: &Policy, node: u32) -> impl Iterator<Item = f64> + Clone {
        let side = if self.graph.deciders[node as usize] == Decider::Opponent { -1.0 } else { 1.0 };
        self.graph.edges(node).iter().map(move |&edge| side * self.edge_value(policy, edge))
    }

    /// For each option, whether it is tied for the best.
    fn are_best(&self, policy: &Policy, node: u32) -> impl Iterator<Item = bool> + Clone {
        let best = self.action_values(policy, node).fold(f64::MIN, f64::max);
        let (size, cap) = (best.abs().max(1e-3), 1e-3 * self.problem.goal_scale().one() as f64);
        let tolerance = (TIE_TOLERANCE * size).min(cap.max(LEAST_TIE_TOLERANCE * size));
        self.action_values(policy, node).map(move |value| value >= best - tolerance)
    }

    fn first_best(&self, policy: &Policy, node: u32) -> u16 {
        self.are_best(policy, node).position(|is_best| is_best).unwrap_or(0) as u16
    }

    fn is_open(&self, node: u32) -> bool {
        self.graph.deciders[node as usize] != Decider::Chance
    }

    /// Solves every component, from the end of the game back. Fails if play can enter a component that has no way out.
    pub(super) fn find_the_best(&self) -> Result<Policy, Refusal> {
        let count = if (0..self.graph.len() as u32).any(|node| self.is_open(node)) { self.graph.len() } else { 0 };
        let mut policy = Policy { options: vec![0; count], values: vec![0.0; count] };
        let mut equations = Equations::new(self.effort, self.problem.control);
        for component in self.components.iter().filter(|component| component.nodes != [END]) {
            let (node, edges) = (component.nodes[0], || component.nodes.iter().flat_map(|&it| self.graph.edges(it)));
            if edges().all(|edge| component.place_of(edge.to).is_some()) {
                let help = "from some position that can come up, no roll and no choice leads to an end";
                return Err(self.flaw(node, "this game may never end: it can come back here for ever", help));
            } else if count == 0 {
                continue;
            } else if edges().any(|edge| component.place_of(edge.to).is_some()) {
                self.policy_iteration(&mut policy, &mut equations, component)?;
                continue;
            }
            policy.options[node as usize] = if self.is_open(node) { self.first_best(&policy, node) } else { 0 };
            let taken = self.taken(&policy, node).iter();
            policy.values[node as usize] =
                taken.map(|&edge| self.graph.chance(edge) * self.edge_value(&policy, edge)).sum();
        }
        Ok(policy)
    }

    /// Finds the optimal policy and its values within a component that has a cycle.
    fn policy_iteration(
        &self,
        policy: &mut Policy,
        equations: &mut Equations<'_>,
        cycle: Component<'_>,
    ) -> Result<(), Refusal> {
        let open: Vec<_> = cycle.nodes.iter().copied().filter(|&node| self.is_open(node)).collect();
        let reverse_edges = ReverseEdges::of(self, cycle);
        reverse_edges.make_proper(policy, |_, _, _| true);
        for _ in 0..MOST_ITERATIONS {
            self.evaluate_policy(policy, equations, cycle)?;
            let improvements = |side: Decider| {
                let can_improve =
                    |node: u32| self.are_best(policy, node).nth(policy.options[node as usize].into()) == Some(false);
                let own = open.iter().filter(|&&node| self.graph.deciders[node as usize] == side && can_improve(node));
                Some(own.map(|&node| (node, self.first_best(policy, node))).collect::<Vec<_>>())
                    .filter(|it| !it.is_empty())
            };
            let Some(changes) = improvements(Decider::Opponent).or_else(|| improvements(Decider::Players)) else {
                // Converged. Ties go to the first option, unless play would then never leave the cycle.
                open.iter().for_each(|&node| policy.options[node as usize] = self.first_best(policy, node));
                reverse_edges
                    .make_proper(policy, |policy, node, option| self.are_best(policy, node).nth(option) == Some(true));
                return Ok(());
            };
            changes.iter().for_each(|&(node, option)| policy.options[node as usize] = option);
            let leaves = reverse_edges.make_proper(policy, |_, _, _| false);
            if let Some(&(node, _)) =
                changes.iter().find(|(node, _)| cycle.place_of(*node).is_some_and(|it| !leaves[it]))
            {
                let message = "this game may never end: whoever chooses here can go on gaining for ever";
                return Err(self.flaw(node, message, "limit the turns, or make it cost something to go on"));
            }
        }
        Err(Refusal::TooLarge("the two sides' best play does not settle".into()))
    }

    /// Policy evaluation: solves for the values of the cycle's positions under the current policy.
    fn evaluate_policy(
        &self,
        policy: &mut Policy,
        equations: &mut Equations<'_>,
        cycle: Component<'_>,
    ) -> Result<(), Refusal> {
        cycle.nodes.iter().for_each(|&node| policy.values[node as usize] = 0.0);
        let step = |&node: &u32| {
            self.taken(policy, node).iter().map(|&it| self.graph.chance(it) * self.edge_value(policy, it)).sum()
        };
        let mut values: Vec<f64> = cycle.nodes.iter().map(step).collect();
        self.set_equations(equations, policy, cycle)?;
        equations.solve_values(&mut values)?;
        cycle.nodes.iter().zip(values).for_each(|(&node, value)| policy.values[node as usize] = value);
        Ok(())
    }

    /// The mean of the goal under optimal play. It is not a number if no choice is open.
    pub fn outcome(&self) -> f64 {
        let value = self.policy.values.get(START as usize);
        value.map_or(f64::NAN, |value| self.problem.mode.sign() * self.problem.goal_scale().of(*value))
    }

    /// Extracts the optimal policy as a table that does not need the graph.
    pub fn best_play(&self) -> BestPlay {
        let (liveness, layout, (positions, choices, regrets)) =
            (Arc::clone(self.problem.liveness), self.problem.code.layout(), Default::default());
        let mut play = BestPlay { liveness, layout, positions, choices, regrets, outcome: self.outcome() };
        for node in (0..self.graph.len() as u32).filter(|&node| self.is_open(node)) {
            let (action_values, are_best) = (self.action_values(&self.policy, node), self.are_best(&self.policy, node));
            let best = action_values.clone().fold(f64::MIN, f64::max);
            play.positions.add(self.graph.positions.get(node));
            play.regrets.extend(
                action_values.zip(are_best).map(|(value, is_best)| if is_best { 0.0 } else { (best - value) as f32 }),
            );
            play.choices.push((self.policy.options[node as usize], play.regrets.len() as u32));
        }
        play
    }
}

/// A cycle's edges, indexed by their targets, for searching backwards from the cycle's exits.
struct ReverseEdges<'s> {
    solved: &'s Solved<'s>,
    cycle: Component<'s>,
    /// Sorted triples of target, source, and the edge's index at its source. Target and source are indices within the
    /// cycle, and every target outside the cycle has the index one past the last.
    edges: Vec<[u32; 3]>,
    /// For each target, where its edges start in `edges`.
    starts: Vec<usize>,
}

impl<'s> ReverseEdges<'s> {
    fn of(solved: &'s Solved<'s>, cycle: Component<'s>) -> Self {
        let (outside, mut edges) = (cycle.nodes.len(), Vec::new());
        for (from, &node) in (0..).zip(cycle.nodes) {
            let reversed =
                |(option, edge): (u32, &Edge)| [cycle.place_of(edge.to).unwrap_or(outside) as u32, from, option];
            edges.extend((0..).zip(solved.graph.edges(node)).map(reversed));
        }
        edges.sort_unstable();
        let starts = (0..outside as u32 + 2).map(|place| edges.partition_point(|[to, ..]| *to < place)).collect();
        Self { solved, cycle, edges, starts }
    }

    /// Searches backwards from the exits, and returns for each position whether play can leave the cycle from there.
    /// Where the policy would trap play, it is switched to an option that leads out, if `is_allowed` accepts one.
    fn make_proper(&self, policy: &mut Policy, is_allowed: impl Fn(&Policy, u32, usize) -> bool) -> Vec<bool> {
        let (mut leaves, mut reached) = (vec![false; self.cycle.nodes.len()], vec![self.cycle.nodes.len()]);
        let mut switches = std::collections::VecDeque::new();
        loop {
            while let Some(place) = reached.pop() {
                for &[_, from, option] in &self.edges[self.starts[place]..self.starts[place + 1]] {
                    let (from, node) = (from as usize, self.cycle.nodes[from as usize]);
                    if self.solved.is_open(node) && u32::from(policy.options[node as usize]) != option {
                        switches.push_back((from, node, option as usize));
                    } else if !std::mem::replace(&mut leaves[from], true) {
                        reached.push(from);
                    }
                }
            }
            let mut switches = std::iter::from_fn(|| switches.pop_front());
            let Some((from, node, option)) =
                switches.find(|&(from, node, option)| !leaves[from] && is_allowed(policy, node, option))
            else {
                return leaves;
            };
            (policy.options[node as usize], leaves[from]) = (option as u16, true);
            reached.push(from);
        }
    }
}
