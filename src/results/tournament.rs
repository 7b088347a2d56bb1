//! The stored results of `tournament`, and what follows from them: who beats whom, the ranking, and any cycle.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::stored;
use crate::stats::{Confidence, Estimate};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tournament {
    pub entrants: Vec<String>,
    /// Whether they are the designer's variants, and not the agents.
    pub are_strategies: bool,
    /// Whether a score is a share of the wins. Otherwise it is a lead in the goal, and is positive for the better side.
    pub is_a_share: bool,
    /// The ways in which each pair was seated.
    pub seatings: u64,
    /// Each pair once. After an interruption, some are missing.
    pub matches: Vec<Match>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Match {
    /// Indices into the entrants.
    pub pair: [usize; 2],
    /// The first one's.
    #[serde(with = "stored::Estimate")]
    pub score: Estimate,
    pub trials: u64,
}

impl Tournament {
    /// The score of two entrants that are as good as each other.
    pub fn even(&self) -> f64 {
        if self.is_a_share { 0.5 } else { 0.0 }
    }

    pub fn pairs(&self) -> usize {
        self.entrants.len() * self.entrants.len().saturating_sub(1) / 2
    }

    pub fn match_of(&self, one: usize, other: usize) -> Option<&Match> {
        self.matches.iter().find(|it| it.pair == [one, other] || it.pair == [other, one])
    }

    /// One entrant's score against another.
    pub fn score(&self, one: usize, other: usize) -> Option<Estimate> {
        let Match { pair, score, .. } = self.match_of(one, other)?;
        let mirrored = |figure: Option<f64>| figure.map(|it| 2.0 * self.even() - it);
        let [estimate, ci_low, ci_high] = [score.estimate, score.ci_high, score.ci_low].map(mirrored);
        Some(if pair[0] == one { *score } else { Estimate { estimate, ci_low, ci_high, ..*score } })
    }

    /// Whether the lead is beyond chance, allowing for the number of pairs (Bonferroni's correction).
    pub fn beats(&self, one: usize, other: usize) -> bool {
        let widening = Confidence::USUAL.shared_among(self.pairs().max(1)).z() / Confidence::USUAL.z();
        let figures = self.score(one, other).and_then(|it| it.estimate.zip(it.ci_low));
        figures.is_some_and(|(score, low)| score - widening * (score - low) > self.even() + 1e-9)
    }

    pub fn beaten_by(&self, entrant: usize) -> Vec<usize> {
        (0..self.entrants.len()).filter(|&other| self.beats(entrant, other)).collect()
    }

    /// Each entrant that has played, with its mean score against the others, from the best.
    pub fn ranking(&self) -> Vec<(usize, Estimate)> {
        let all = 0..self.entrants.len();
        let mean = |one| Estimate::mean_of(&Vec::from_iter(all.clone().filter_map(|other| self.score(one, other))));
        let mut ranking = Vec::from_iter(all.clone().map(|it| (it, mean(it))).filter(|it| it.1.estimate.is_some()));
        ranking.sort_by(|a, b| b.1.estimate.partial_cmp(&a.1.estimate).unwrap_or(std::cmp::Ordering::Equal));
        ranking
    }

    /// The entrant that beats every other: a Condorcet winner.
    pub fn champion(&self) -> Option<usize> {
        (0..self.entrants.len()).find(|&entrant| self.beaten_by(entrant).len() + 1 == self.entrants.len())
    }

    /// The shortest list of entrants in which each beats the next, and the last beats the first.
    pub fn cycle(&self) -> Option<Vec<usize>> {
        let through = |start: usize| {
            let (mut paths, mut reached) = (VecDeque::from([vec![start]]), vec![start]);
            while let Some(path) = paths.pop_front() {
                for next in self.beaten_by(path[path.len() - 1]) {
                    if next == start {
                        return Some(path);
                    } else if !reached.contains(&next) {
                        reached.push(next);
                        paths.push_back([&path[..], &[next]].concat());
                    }
                }
            }
            None
        };
        (0..self.entrants.len()).filter_map(through).min_by_key(Vec::len)
    }
}
