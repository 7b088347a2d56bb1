//! Policy evaluation. In a small game it is exact, by the solver, so that even a one-in-a-million outcome counts.
//! Otherwise policies play the same episodes (common random numbers), and are compared by a z-test on their paired
//! differences.

use std::sync::Arc;

use super::environment::{Draws, Environment, Outcome};
use super::policy::Players;
use crate::dice::Seed;
use crate::engine::{Sample, Stopped};
use crate::exact::{Effort, Problem, Refusal};
use crate::stats::{Confidence, Estimate};
use crate::vm::liveness::Liveness;

/// Episodes are played in rounds, which double in size between these limits, in this many parts each.
const ROUND: (u64, u64) = (8, 4096);
const PARTS: usize = 8;
/// The lead, in standard errors, that is taken as proof.
pub const PROOF: f64 = 2.0;
pub const MOST_TRIALS: u64 = 200_000;
/// A rival does not leave a race until it has differed from the baseline this often.
const FEWEST_DIFFERENCES: usize = 50;
/// It does leave if it has scored just as the baseline did in this many episodes.
const SURELY_THE_SAME: usize = 4000;

#[derive(Clone, Copy)]
pub struct Budget {
    /// For all the policies together.
    pub work: u64,
    /// For each.
    pub trials: u64,
}

/// How a policy scores. See [`Outcome::score`].
#[derive(Clone)]
pub enum Scores {
    /// The mean. `None` if the policy can meet a fault, or stall.
    Exact(Option<f64>),
    Sampled(Vec<Outcome>),
}

/// By how much one policy's mean score beats another's, with its standard error. It is infinite if only one fails.
#[derive(Clone, Copy, Debug)]
pub struct Gain {
    pub mean: f64,
    pub error: f64,
    pub is_exact: bool,
}

impl Gain {
    /// Whether it is above 0 by more than this many standard errors.
    pub fn is_over(self, errors: f64) -> bool {
        self.mean > errors * self.error
    }

    pub fn is_under(self, errors: f64) -> bool {
        self.mean < -errors * self.error
    }

    /// The gain in standard errors.
    pub fn z(self) -> f64 {
        if self.mean == 0.0 { 0.0 } else { self.mean / self.error }
    }
}

impl Scores {
    pub fn trials(&self) -> Option<u64> {
        if let Self::Sampled(outcomes) = self { Some(outcomes.len() as u64) } else { None }
    }

    fn outcomes(&self) -> &[Outcome] {
        if let Self::Sampled(outcomes) = self { outcomes } else { &[] }
    }

    /// The share of episodes that fail. If that is only known to be above 0, it is taken as 1.
    fn failure_rate(&self) -> f64 {
        match self {
            Self::Exact(mean) => f64::from(mean.is_none()),
            Self::Sampled(outcomes) => mean_of(outcomes.iter().map(|it| f64::from(it.has_failed))),
        }
    }

    pub fn mean(&self) -> f64 {
        if let Self::Exact(mean) = self {
            mean.unwrap_or(0.0)
        } else {
            mean_of(self.outcomes().iter().map(|it| it.score as f64))
        }
    }

    /// A number to sort by: the better for this side, the higher.
    pub fn rank_for(&self, side: usize) -> f64 {
        if self.failure_rate() > 0.0 { f64::NEG_INFINITY } else { self.mean() * sign_for(side) as f64 }
    }

    /// The standard deviation of one episode's score. For an exact mean, a tenth of the mean stands in for it.
    pub fn deviation(&self) -> f64 {
        if let Self::Exact(_) = self {
            self.mean().abs() / 10.0
        } else {
            deviation_of(self.outcomes().iter().map(|it| it.score as f64))
        }
    }

    /// Whether every episode had the same score, and it was above 0.
    pub fn is_a_clean_sweep(&self) -> bool {
        self.outcomes()
            .first()
            .is_some_and(|first| self.outcomes().iter().all(|it| it.score == first.score && it.score > 0))
    }

    fn differences<'a>(&'a self, other: &'a Self, side: usize) -> impl Iterator<Item = i64> + Clone + 'a {
        self.outcomes()
            .iter()
            .zip(other.outcomes())
            .map(move |(ours, theirs)| (ours.score - theirs.score) * sign_for(side))
    }

    /// What the policy in this side gains by scoring so, and not as `other`.
    pub fn gain_over(&self, other: &Self, side: usize) -> Gain {
        let (ours, theirs) = (self.failure_rate(), other.failure_rate());
        if ours.max(theirs) > 2.0 * ours.min(theirs) {
            return Gain { mean: f64::INFINITY.copysign(theirs - ours), error: 0.0, is_exact: false };
        }
        let differences = self.differences(other, side).map(|it| it as f64);
        match differences.clone().count() {
            0 => {
                let (difference, rounding) = (self.mean() - other.mean(), 1e-9 * self.mean().abs());
                Gain {
                    mean: if difference.abs() > rounding { difference * sign_for(side) as f64 } else { 0.0 },
                    error: 0.0,
                    is_exact: true,
                }
            }
            count => Gain {
                mean: mean_of(differences.clone()),
                error: deviation_of(differences) / (count as f64).sqrt(),
                is_exact: false,
            },
        }
    }

    /// [`gain_over`](Self::gain_over) in the goal's own units, with a 95% interval. It is unknown if either fails.
    pub fn worth_over(&self, other: &Self, side: usize, environment: &Environment<'_>) -> Estimate {
        match (self, other) {
            _ if self.failure_rate().max(other.failure_rate()) > 0.0 => Estimate::default(),
            (Self::Sampled(_), Self::Sampled(_)) => estimate(self.differences(other, side), environment),
            _ => exactly(self.gain_over(other, side).mean, environment),
        }
    }

    /// The mean of the goal metric, with a 95% interval. It is unknown if the policy fails.
    pub fn goal(&self, environment: &Environment<'_>) -> Estimate {
        let sign = environment.problem.mode.sign();
        let values = self.outcomes().iter().map(|it| it.score * sign as i64);
        match self {
            _ if self.failure_rate() > 0.0 => Estimate::default(),
            Self::Exact(_) => exactly(self.mean() * sign, environment),
            Self::Sampled(outcomes) if environment.has_a_rate_goal() && !environment.has_seats() => {
                Estimate::rate(values.sum::<i64>() as u64, outcomes.len() as u64, Confidence::USUAL)
            }
            Self::Sampled(_) => estimate(values, environment),
        }
    }

    /// Whether it is this many standard errors from `baseline`, or more episodes would not change how they compare.
    fn is_decided_against(&self, baseline: &Self, decisive: f64) -> bool {
        match self.differences(baseline, 0).filter(|it| *it != 0).count() {
            _ if self.gain_over(baseline, 0).mean.is_infinite() => {
                self.outcomes().iter().filter(|it| it.has_failed).count() > 2
            }
            0 => self.outcomes().len() >= SURELY_THE_SAME,
            count => count >= FEWEST_DIFFERENCES && self.gain_over(baseline, 0).z().abs() > decisive,
        }
    }
}

fn sign_for(side: usize) -> i64 {
    if side == 0 { 1 } else { -1 }
}

fn mean_of(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().sum::<f64>() / values.count().max(1) as f64
}

fn deviation_of(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let mean = mean_of(values.clone());
    mean_of(values.map(|value| (value - mean) * (value - mean))).sqrt()
}

fn estimate(values: impl Iterator<Item = i64>, environment: &Environment<'_>) -> Estimate {
    let mut sample = Sample::default();
    sample.histogram.scale = environment.problem.goal_scale();
    values.for_each(|value| sample.add(value, 1));
    Estimate::mean(&sample, Confidence::USUAL)
}

fn exactly(stored: f64, environment: &Environment<'_>) -> Estimate {
    let value = Some(environment.problem.goal_scale().of(stored));
    Estimate { estimate: value, ci_low: value, ci_high: value, sd: None }
}

/// Evaluates policies in one game. It remembers if the game is too large to evaluate exactly.
#[derive(Default)]
pub struct Evaluator {
    is_too_large: bool,
}

impl Evaluator {
    pub fn scores(
        &mut self,
        environment: &Environment<'_>,
        players: &Players,
        draws: Draws,
        budget: Budget,
    ) -> Result<Scores, Stopped> {
        Ok(self.compare(environment, std::slice::from_ref(players), draws, budget)?.remove(0))
    }

    /// Plays every policy on the same episodes.
    pub fn compare(
        &mut self,
        environment: &Environment<'_>,
        entrants: &[Players],
        draws: Draws,
        budget: Budget,
    ) -> Result<Vec<Scores>, Stopped> {
        self.evaluate(environment, entrants, draws, budget, &|_, _| false)
    }

    /// Compares each policy with the first, and spends the budget on those that are not yet `decisive` standard
    /// errors from it (racing).
    pub fn race(
        &mut self,
        environment: &Environment<'_>,
        entrants: &[Players],
        (draws, decisive): (Draws, f64),
        budget: Budget,
    ) -> Result<Vec<Scores>, Stopped> {
        self.evaluate(environment, entrants, draws, budget, &|rival, first| rival.is_decided_against(first, decisive))
    }

    fn evaluate(
        &mut self,
        environment: &Environment<'_>,
        entrants: &[Players],
        draws: Draws,
        budget: Budget,
        is_decided: &dyn Fn(&Scores, &Scores) -> bool,
    ) -> Result<Vec<Scores>, Stopped> {
        // The solver knows nothing of a hero.
        self.is_too_large |= environment.has_seats();
        if let Some(exact) = self.solve_all(environment, entrants)? {
            return Ok(exact);
        }
        let mut scores = vec![Scores::Sampled(Vec::new()); entrants.len()];
        let (mut playing, mut played, mut work) = (Vec::from_iter(0..entrants.len()), 0, 0);
        while played < budget.trials && work < budget.work && (playing.len() > 1 || entrants.len() == 1) {
            // A round is cut to about what the budget has left, at the cost of the rounds so far.
            let affordable =
                if work == 0 { 0 } else { ((budget.work - work) as f64 / work as f64 * played as f64) as u64 };
            let round = played..budget.trials.min(played + played.min(affordable).clamp(ROUND.0, ROUND.1));
            let (seed, trials) = (environment.draws(draws), Vec::from_iter(round.clone()));
            let results =
                play_each(environment, &Vec::from_iter(playing.iter().map(|&it| &entrants[it])), seed, &trials);
            environment.problem.control.check_stopped()?;
            let before = work;
            for (&entrant, outcomes) in playing.iter().zip(results) {
                let each = entrants[entrant].work(environment);
                work += outcomes
                    .iter()
                    .map(|it| (1 + it.decisions) * each + environment.work_of_a_failure(*it))
                    .sum::<u64>();
                if let Scores::Sampled(all) = &mut scores[entrant] {
                    all.extend(outcomes);
                }
            }
            environment.problem.control.add_learning(work - before);
            playing.retain(|&entrant| entrant == 0 || !is_decided(&scores[entrant], &scores[0]));
            played = round.end;
        }
        Ok(scores)
    }

    /// `None` if the game has too many positions under any of these policies.
    fn solve_all(
        &mut self,
        environment: &Environment<'_>,
        entrants: &[Players],
    ) -> Result<Option<Vec<Scores>>, Stopped> {
        let (code, mut scores) = (environment.problem.code, Vec::new());
        for players in entrants {
            let liveness = if self.is_too_large { None } else { Liveness::of(code, &players.watched()) };
            let Some(liveness) = liveness.map(Arc::new) else { return Ok(None) };
            let problem = Problem { liveness: &liveness, ..environment.problem };
            let solved = problem.solve(Effort::Brief, &|| players.answering(code, &environment.plan, [false; 2]));
            match solved.and_then(|solved| solved.figures()) {
                Ok(figures) => scores.push(Scores::Exact(Some(figures.means[0] * problem.mode.sign()))),
                Err(Refusal::Flawed(_)) => scores.push(Scores::Exact(None)),
                Err(Refusal::TooLarge(_)) => self.is_too_large = true,
                Err(Refusal::Stopped) => return Err(Stopped),
            }
        }
        Ok((!self.is_too_large).then_some(scores))
    }
}

/// Plays these trials on all cores. After a stop, some outcomes are missing.
pub fn play(environment: &Environment<'_>, players: &Players, seed: Seed, trials: &[u64]) -> Vec<Outcome> {
    play_each(environment, &[players], seed, trials).concat()
}

/// As [`play`], for each of several policies.
fn play_each(environment: &Environment<'_>, entrants: &[&Players], seed: Seed, trials: &[u64]) -> Vec<Vec<Outcome>> {
    let control = environment.problem.control;
    let chunks = Vec::from_iter(trials.chunks(trials.len().div_ceil(PARTS).max(ROUND.0 as usize)));
    let mut parts = vec![Vec::new(); entrants.len() * chunks.len()];
    control.fill_in_parallel("evaluation", &mut parts, |part, outcomes| {
        let (players, trials) = (entrants[part / chunks.len()], chunks[part % chunks.len()]);
        let (mut seated, own) = (players.seated_in(environment), trials.iter().map(|&it| seed.trial(it)));
        environment.with_backends(|backends| {
            let episode = |streams| {
                environment.run(backends, players.can_be_compiled(), |it| seated.play(environment, it, streams))
            };
            outcomes.extend(own.take_while(|_| !control.is_stopped()).map(episode));
        });
    });
    parts.chunks(chunks.len().max(1)).map(<[_]>::concat).collect()
}
