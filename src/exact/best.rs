//! The best option at every open choice, from the end of the game back.
//!
//! Within a cycle, play starts from options that are sure to lead out of it. One side then changes every option that
//! it can better, until it has none; then the other does so once, and so on. A change is always a real gain, so neither
//! side is led to stall for ever.

use std::sync::Arc;

use super::catalogue::Catalogue;
use super::components::Component;
use super::equations::Equations;
use super::graph::{Decider, END, Edge, START};
use super::{Refusal, Solved};
use crate::vm::interpreter::{Asked, Machine};
use crate::vm::liveness::Liveness;

/// Options that differ by less than this share of their worth are equal, as rounding errors could make the difference.
const TIE: f64 = 1e-12;
/// Where the goal is huge, that share would hide a whole point of it. Then only this share is a tie.
const TIE_AT_LEAST: f64 = 64.0 * f64::EPSILON;
const MOST_CHANGES: usize = 2000;

#[derive(Default)]
pub struct Picks {
    /// For each position. Both are empty if no choice is open.
    options: Vec<u16>,
    /// How much more of the goal the players get from there on. Less is more if they minimise it.
    worths: Vec<f64>,
}

/// What to do at every open choice that play can come to.
pub struct BestPlay {
    /// How its positions are written, and the layout of the code that they are in.
    liveness: Arc<Liveness>,
    pub layout: u64,
    positions: Catalogue,
    /// For each, the best option and where its regrets end.
    choices: Vec<(u16, u32)>,
    regrets: Vec<f32>,
    /// The mean of the goal.
    pub outcome: f64,
}

impl BestPlay {
    /// The best option, and how much worse each is for the side that chooses.
    pub fn at(&self, machine: &mut Machine<'_>, asked: Asked, position: &mut Vec<u8>) -> Option<(usize, &[f32])> {
        position.clear();
        machine.save(&self.liveness, asked.at, position);
        let number = self.positions.find(position)? as usize;
        let (start, (best, end)) =
            (number.checked_sub(1).map_or(0, |before| self.choices[before].1), self.choices[number]);
        let regrets = &self.regrets[start as usize..end as usize];
        (regrets.len() == machine.options().len()).then_some((best.into(), regrets))
    }

    pub fn bytes(&self) -> usize {
        self.positions.bytes() + size_of_val(&self.choices[..]) + size_of_val(&self.regrets[..])
    }
}

impl Solved<'_> {
    /// The edges that play takes from a position.
    #[inline]
    pub(super) fn taken<'s>(&'s self, picks: &Picks, node: u32) -> &'s [Edge] {
        match self.graph.deciders[node as usize] {
            Decider::Chance => self.graph.edges(node),
            _ => &self.graph.edges(node)[picks.options[node as usize].into()..][..1],
        }
    }

    pub(super) fn set_equations(
        &self,
        equations: &mut Equations<'_>,
        picks: &Picks,
        cycle: Component<'_>,
    ) -> Result<(), Refusal> {
        let way = |&edge: &Edge| (cycle.place_of(edge.to), self.graph.chance(edge));
        equations.set(cycle.nodes.iter().map(|&node| self.taken(picks, node).iter().map(way)))
    }

    /// The goal is the first figure.
    #[inline]
    fn worth(&self, picks: &Picks, edge: Edge) -> f64 {
        self.problem.mode.sign() * self.graph.gains(edge)[0] as f64 + picks.worths[edge.to as usize]
    }

    /// What each option is worth to the side that chooses.
    fn merits(&self, picks: &Picks, node: u32) -> impl Iterator<Item = f64> + Clone {
        let side = if self.graph.deciders[node as usize] == Decider::Opponent { -1.0 } else { 1.0 };
        self.graph.edges(node).iter().map(move |&edge| side * self.worth(picks, edge))
    }

    /// Whether each option is as good as any.
    fn are_best(&self, picks: &Picks, node: u32) -> impl Iterator<Item = bool> + Clone {
        let best = self.merits(picks, node).fold(f64::MIN, f64::max);
        let (size, a_little) = (best.abs().max(1e-3), 1e-3 * self.problem.goal_scale().one() as f64);
        let tie = (TIE * size).min(a_little.max(TIE_AT_LEAST * size));
        self.merits(picks, node).map(move |merit| merit >= best - tie)
    }

    fn first_best(&self, picks: &Picks, node: u32) -> u16 {
        self.are_best(picks, node).position(|is_best| is_best).unwrap_or(0) as u16
    }

    fn is_open(&self, node: u32) -> bool {
        self.graph.deciders[node as usize] != Decider::Chance
    }

    pub(super) fn find_the_best(&self) -> Result<Picks, Refusal> {
        let count = if (0..self.graph.len() as u32).any(|node| self.is_open(node)) { self.graph.len() } else { 0 };
        let mut picks = Picks { options: vec![0; count], worths: vec![0.0; count] };
        let mut equations = Equations::new(self.effort, self.problem.control);
        for component in self.components.iter().filter(|component| component.nodes != [END]) {
            let (node, edges) = (component.nodes[0], || component.nodes.iter().flat_map(|&it| self.graph.edges(it)));
            if edges().all(|edge| component.place_of(edge.to).is_some()) {
                let help = "from some position that can come up, no roll and no choice leads to an end";
                return Err(self.flaw(node, "this game may never end: it can come back here for ever", help));
            } else if count == 0 {
                continue;
            } else if edges().any(|edge| component.place_of(edge.to).is_some()) {
                self.settle_cycle(&mut picks, &mut equations, component)?;
                continue;
            }
            picks.options[node as usize] = if self.is_open(node) { self.first_best(&picks, node) } else { 0 };
            let taken = self.taken(&picks, node).iter();
            picks.worths[node as usize] = taken.map(|&edge| self.graph.chance(edge) * self.worth(&picks, edge)).sum();
        }
        Ok(picks)
    }

    fn settle_cycle(
        &self,
        picks: &mut Picks,
        equations: &mut Equations<'_>,
        cycle: Component<'_>,
    ) -> Result<(), Refusal> {
        let open: Vec<_> = cycle.nodes.iter().copied().filter(|&node| self.is_open(node)).collect();
        let exits = Exits::of(self, cycle);
        exits.lead_out(picks, |_, _, _| true);
        for _ in 0..MOST_CHANGES {
            self.evaluate(picks, equations, cycle)?;
            let betters = |side: Decider| {
                let is_bettered =
                    |node: u32| self.are_best(picks, node).nth(picks.options[node as usize].into()) == Some(false);
                let own = open.iter().filter(|&&node| self.graph.deciders[node as usize] == side && is_bettered(node));
                Some(own.map(|&node| (node, self.first_best(picks, node))).collect::<Vec<_>>())
                    .filter(|it| !it.is_empty())
            };
            let Some(changes) = betters(Decider::Opponent).or_else(|| betters(Decider::Players)) else {
                // Ties go to the first option, unless play would then never leave.
                open.iter().for_each(|&node| picks.options[node as usize] = self.first_best(picks, node));
                exits.lead_out(picks, |picks, node, option| self.are_best(picks, node).nth(option) == Some(true));
                return Ok(());
            };
            changes.iter().for_each(|&(node, option)| picks.options[node as usize] = option);
            let leaves = exits.lead_out(picks, |_, _, _| false);
            if let Some(&(node, _)) =
                changes.iter().find(|(node, _)| cycle.place_of(*node).is_some_and(|it| !leaves[it]))
            {
                let message = "this game may never end: whoever chooses here can go on gaining for ever";
                return Err(self.flaw(node, message, "limit the turns, or make it cost something to go on"));
            }
        }
        Err(Refusal::TooLarge("the two sides' best play does not settle".into()))
    }

    fn evaluate(&self, picks: &mut Picks, equations: &mut Equations<'_>, cycle: Component<'_>) -> Result<(), Refusal> {
        cycle.nodes.iter().for_each(|&node| picks.worths[node as usize] = 0.0);
        let step =
            |&node: &u32| self.taken(picks, node).iter().map(|&it| self.graph.chance(it) * self.worth(picks, it)).sum();
        let mut worths: Vec<f64> = cycle.nodes.iter().map(step).collect();
        self.set_equations(equations, picks, cycle)?;
        equations.look_ahead(&mut worths)?;
        cycle.nodes.iter().zip(worths).for_each(|(&node, worth)| picks.worths[node as usize] = worth);
        Ok(())
    }

    pub fn best_play(&self) -> BestPlay {
        let outcome = self
            .picks
            .worths
            .get(START as usize)
            .map_or(f64::NAN, |worth| self.problem.mode.sign() * self.problem.goal_scale().of(*worth));
        let (liveness, layout, (positions, choices, regrets)) =
            (Arc::clone(self.problem.liveness), self.problem.code.layout(), Default::default());
        let mut play = BestPlay { liveness, layout, positions, choices, regrets, outcome };
        for node in (0..self.graph.len() as u32).filter(|&node| self.is_open(node)) {
            let (merits, are_best) = (self.merits(&self.picks, node), self.are_best(&self.picks, node));
            let best = merits.clone().fold(f64::MIN, f64::max);
            play.positions.add(self.graph.positions.get(node));
            play.regrets
                .extend(merits.zip(are_best).map(|(merit, is_best)| if is_best { 0.0 } else { (best - merit) as f32 }));
            play.choices.push((self.picks.options[node as usize], play.regrets.len() as u32));
        }
        play
    }
}

/// A cycle's edges, backwards.
struct Exits<'s> {
    solved: &'s Solved<'s>,
    cycle: Component<'s>,
    /// The place that each leads to, the place that it leaves and its position there, in order. Outside comes last.
    edges: Vec<[u32; 3]>,
    starts: Vec<usize>,
}

impl<'s> Exits<'s> {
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

    /// Returns whether play leaves the cycle from each place. Where it would not, it turns to an option that it `may`.
    fn lead_out(&self, picks: &mut Picks, may: impl Fn(&Picks, u32, usize) -> bool) -> Vec<bool> {
        let (mut leaves, mut reached) = (vec![false; self.cycle.nodes.len()], vec![self.cycle.nodes.len()]);
        let mut turns = std::collections::VecDeque::new();
        loop {
            while let Some(place) = reached.pop() {
                for &[_, from, option] in &self.edges[self.starts[place]..self.starts[place + 1]] {
                    let (from, node) = (from as usize, self.cycle.nodes[from as usize]);
                    if self.solved.is_open(node) && u32::from(picks.options[node as usize]) != option {
                        turns.push_back((from, node, option as usize));
                    } else if !std::mem::replace(&mut leaves[from], true) {
                        reached.push(from);
                    }
                }
            }
            let mut turns = std::iter::from_fn(|| turns.pop_front());
            let Some((from, node, option)) =
                turns.find(|&(from, node, option)| !leaves[from] && may(picks, node, option))
            else {
                return leaves;
            };
            (picks.options[node as usize], leaves[from]) = (option as u16, true);
            reached.push(from);
        }
    }
}
