//! What training maximises: each seat's return for an episode, and how the critic's outputs estimate it.
//!
//! A goal that is met or not, such as a win, has returns of 0 and 1, and a logistic critic. Any other goal is measured in
//! standard deviations of the pilot run's scores, and the critic predicts what is still to be scored.

use serde::{Deserialize, Serialize};

use super::proxies::Proxy;
use crate::agents::ban::Ban;
use crate::agents::environment::{Environment, Outcome};
use crate::agents::network::{Hidden, Network, logistic};
use crate::agents::policy::Players;
use crate::language::limits::SEATS;
use crate::vm::simulator::{Decision, Simulator};

pub type Returns = [f32; SEATS];

/// An episode that fails scores this many standard deviations worse than the pilot run's mean, or its score if worse.
const FAILURE_PENALTY: f32 = 3.0;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ScoreScale {
    /// The score that counts as 1, and the pilot run's mean in that unit.
    unit: f64,
    mean: f32,
    /// What the critic's outputs are multiplied by. It follows the size of the returns, as in PopArt.
    pub critic: f32,
}

impl ScoreScale {
    pub fn of(scores: impl Iterator<Item = f64> + Clone) -> Self {
        let count = scores.clone().count().max(1) as f64;
        let mean = scores.clone().sum::<f64>() / count;
        let deviation = (scores.map(|it| (it - mean) * (it - mean)).sum::<f64>() / count).sqrt();
        let unit = if deviation > 0.0 { deviation } else { mean.abs().max(1.0) };
        Self { unit, mean: (mean / unit) as f32, critic: 1.0 }
    }
}

pub struct Objective<'e, 'a> {
    pub environment: &'e Environment<'a>,
    /// If present, it is maximised in place of the goal.
    pub proxy: Option<&'e Proxy>,
    pub scale: ScoreScale,
    pub is_logistic: bool,
    /// The seats that have a choice. The others' returns are not estimated.
    pub seats: &'e [usize],
    /// If present, only the hero learns, and these players make its rivals' choices.
    pub rivals: Option<&'e Players>,
    /// An option that the learner may not take.
    pub ban: Option<&'e Ban>,
}

impl Objective<'_, '_> {
    /// A game without seats is zero-sum.
    fn for_each_side(&self, score: f64) -> Returns {
        let players = (score / self.scale.unit) as f32;
        of_two([players, -players])
    }

    pub fn returns(&self, simulator: &mut dyn Simulator, outcome: Outcome) -> Returns {
        if self.environment.has_seats() {
            return std::array::from_fn(|seat| self.return_of(seat, simulator, outcome.has_failed));
        } else if self.is_logistic {
            // The score is 0 or -1 if the players minimise the goal.
            let is_met = outcome.score == i64::from(self.environment.problem.mode.sign() > 0.0);
            return of_two([is_met, !is_met].map(|has_won| f32::from(has_won && !outcome.has_failed)));
        }
        let score = self.proxy.map_or(outcome.score as f64, |proxy| proxy.score(simulator, outcome));
        let (returns, means) = (self.for_each_side(score), of_two([self.scale.mean, -self.scale.mean]));
        std::array::from_fn(|seat| {
            if outcome.has_failed { returns[seat].min(means[seat] - FAILURE_PENALTY) } else { returns[seat] }
        })
    }

    /// In a game with seats. A share of a win lies between a loss and a win.
    fn return_of(&self, seat: usize, ended: &dyn Decision, has_failed: bool) -> f32 {
        let mode = self.environment.problem.mode;
        let score = || self.environment.score_of(seat, ended) as f64;
        match (self.is_logistic, has_failed) {
            (true, true) => 0.0,
            (true, false) => (self.environment.problem.goal_scale().of(score()) + f64::from(mode.sign() < 0.0)) as f32,
            (false, true) => -FAILURE_PENALTY,
            (false, false) => (score() / self.scale.unit) as f32 - self.scale.mean,
        }
    }

    /// Whether a seat's return is estimated only at its own decisions. A rival's observation is no guide to it if the
    /// rival cannot see what this seat can.
    pub fn goes_by_own_decisions(&self) -> bool {
        self.environment.has_seats() && (self.environment.has_secrets || self.rivals.is_some())
    }

    /// The critic's output for a seat. With seats, the first is the chooser's, and the rest go round the table.
    #[inline]
    pub fn head(&self, seat: usize, chooser: usize) -> usize {
        match self.environment.problem.code.seats {
            0 => seat,
            count => (seat + count - chooser) % count,
        }
    }

    /// The part of each return that has been scored already.
    pub fn so_far(&self, decision: &dyn Decision) -> Returns {
        let is_cumulative = !self.is_logistic && self.proxy.is_none() && !self.environment.has_seats();
        if is_cumulative { self.for_each_side(self.environment.score_so_far(decision) as f64) } else { [0.0; SEATS] }
    }

    /// The critic's estimate of each seat's return.
    #[inline]
    pub fn values(&self, network: &Network, hidden: &Hidden, chooser: usize, so_far: Returns) -> Returns {
        let mut values = [0.0; SEATS];
        for &seat in self.seats {
            let output = network.output(self.head(seat, chooser), hidden);
            values[seat] = match self.is_logistic {
                true => logistic(output),
                false => so_far[seat] + self.scale.critic * output,
            };
        }
        values
    }
}

fn of_two(sides: [f32; 2]) -> Returns {
    std::array::from_fn(|seat| sides.get(seat).copied().unwrap_or(0.0))
}
