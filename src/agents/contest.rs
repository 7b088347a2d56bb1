//! Policy evaluation: plays candidate policies on the same trials (common random numbers), and compares two of them by
//! a z-test on their paired differences.

use super::players::Players;
use super::stage::Stage;
use crate::engine::Stopped;

const MOST_TRIALS: usize = 100_000;
/// What a judge takes off for stalling, in which no single choice may lose anything.
const FAILURE: f64 = 1e15;

/// Each entrant's score in each trial, for its own side.
pub struct Contest(Vec<Vec<f64>>);

impl Contest {
    /// A `judge` who knows the best play scores each choice by what it loses, which leaves out the luck of the dice.
    pub fn hold(
        stage: &mut Stage<'_>,
        entrants: &[Players],
        is_opposed: bool,
        judge: Option<&Players>,
        work: u64,
    ) -> Result<Self, Stopped> {
        let (problem, until, mut scores) = (stage.problem, stage.work + work, vec![Vec::new(); entrants.len()]);
        let mut judge = judge.map(|judge| judge.seated(problem.code));
        let mut seated: Vec<_> =
            entrants.iter().map(|players| (players.seated(problem.code), players.price())).collect();
        while stage.work < until && scores[0].len() < MOST_TRIALS {
            let trial = stage.fresh;
            for ((seated, price), scores) in seated.iter_mut().zip(&mut scores) {
                let mut lost = 0.0;
                let score = stage.play(trial, *price, &mut |machine, asked, dice| {
                    let option = seated.pick(machine, asked, dice);
                    if let Some(judge) =
                        judge.as_mut().filter(|_| problem.code.questions[asked.question].is_opposed == is_opposed)
                    {
                        judge.answer(machine, asked);
                        lost += judge.regrets.get(option).map_or(0.0, |&regret| f64::from(regret));
                    }
                    option
                })?;
                let own = if is_opposed { -score } else { score };
                scores.push(if judge.is_none() {
                    own
                } else if stage.has_failed {
                    -FAILURE
                } else {
                    -lost
                });
            }
        }
        Ok(Self(scores))
    }

    /// Whether one entrant is ahead of another by more than so many standard errors.
    pub fn is_ahead(&self, one: usize, other: usize, doubts: f64) -> bool {
        let (gains, trials) = (self.0[one].iter().zip(&self.0[other]).map(|(a, b)| a - b), self.0[one].len() as f64);
        let mean = gains.clone().sum::<f64>() / trials;
        mean > doubts * gains.map(|gain| (gain - mean) * (gain - mean)).sum::<f64>().sqrt() / trials
    }
}
