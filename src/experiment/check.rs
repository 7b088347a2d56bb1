//! The `check` command: tests a scenario's `[[expect]]` bounds with a group sequential test.
//!
//! At each look (an interim analysis), an expectation holds or fails if its confidence interval is wholly inside or
//! outside the bounds; otherwise more trials are played. There are at most ten looks, each with a 99.5% interval, so by
//! the Bonferroni bound they together err at most 5% of the time.

use std::sync::Arc;

use super::Watcher;
use super::candidate::{Candidate, check_used};
use super::outline::{CheckedOptions, FIRST_LOOK, MIN_TRIALS_IF_CONSTANT, Outline};
use super::paired_sampler::{CacheBudget, PairedSampler};
use super::plan::Experiment;
use crate::engine::{Measure, Tally};
use crate::error::{Error, Result};
use crate::model::{Metrics, Mode};
use crate::results::{Case, Checked, Command, Judgement, Results};
use crate::scenario::{Expectation, Grid, Scenario, check_case_count};
use crate::stats::Confidence;

/// Each look is another chance of a false verdict. [`Confidence::STRICT`] allows for this many.
const MOST_LOOKS: i32 = 10;

/// The trials played of a game file with no expectations, only to see whether it meets a fault.
const SMOKE_TEST_TRIALS: u64 = 1000;

pub struct Check {
    /// For each scenario: its outline, its cases, and what is expected of them.
    jobs: Vec<(Outline, Vec<Candidate>, Vec<Expectation>)>,
}

impl Check {
    pub fn plan(scenarios: &[Scenario], across: &[String], options: &CheckedOptions) -> Result<Self> {
        // A game file that is named alone is tried in each of its modes.
        let in_each_mode = |scenario: &Scenario| {
            let is_whole = scenario.source == scenario.game.name && scenario.game.modes.len() > 1;
            let in_mode = |mode: &Arc<Mode>| {
                let mut moded = scenario.clone();
                (moded.source, moded.mode) = (format!("{}/{}", scenario.source, mode.name), Arc::clone(mode));
                moded.measured()
            };
            if is_whole { scenario.game.modes.iter().map(in_mode).collect() } else { vec![Ok(scenario.clone())] }
        };
        let scenarios = &scenarios.iter().flat_map(in_each_mode).collect::<Result<Vec<_>>>()?;
        let grids = scenarios.iter().map(|scenario| Grid::parse(scenario, "--across", across));
        let grids = grids.collect::<Result<Vec<_>>>()?;
        check_case_count(grids.iter().map(|across| across.len() as u128).sum())?;
        let job = |(scenario, across): (&Scenario, &Grid)| {
            let expectations = scenario.expectations()?;
            if expectations.is_empty() && !scenario.is_a_game_file() {
                return Err(Error::new(format!("{} has no expectations to check", scenario.source))
                    .help("add an [[expect]] heading to it, with lines such as metric = \"win\" and min = 0.55"));
            }
            let label = if scenarios.len() > 1 { scenario.source.clone() } else { String::new() };
            let base = Candidate::base(scenario).changed(label, &[])?;
            let cases = (0..across.len())
                .map(|condition| base.under(&across.changes(condition)))
                .collect::<Result<Vec<_>>>()?;
            check_used(&across.changes(0), cases.iter().map(|case| case.scenario.clone()))?;
            cases.iter().try_for_each(|case| case.remarks().map(drop))?;
            Ok((Outline::new(Command::Check, scenario, FIRST_LOOK, options)?, cases, expectations))
        };
        Ok(Self { jobs: scenarios.iter().zip(&grids).map(job).collect::<Result<_>>()? })
    }
}

impl Experiment for Check {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let mut all = Vec::new();
        for (outline, cases, expectations) in &self.jobs {
            let mut results = outline.results();
            results.readings =
                outline.scenario.game.written().map(|written| written.readings.clone()).unwrap_or_default();
            for candidate in cases {
                let first_look = candidate.scenario.trials().unwrap_or(if expectations.is_empty() {
                    SMOKE_TEST_TRIALS
                } else {
                    FIRST_LOOK
                });
                if let Some((case, checks)) =
                    judge(candidate, expectations, 0, (first_look, outline.max_trials), watcher)?
                {
                    results.cases.push(outline.trimmed(case));
                    results.checks.extend(checks);
                }
                candidate.evict_simulation();
            }
            all.push(results);
        }
        let met = all.iter().flat_map(|results| &results.checks).all(|check| check.judgement == Judgement::Holds);
        let first = all.remove(0);
        Ok(self.jobs[0].0.conclude(Results { met, parts: all, ..first }, true, watcher.control))
    }

    fn size_sample(&self) -> Option<(usize, &Outline, Candidate)> {
        let (outline, cases, _) = &self.jobs[0];
        Some((self.jobs.iter().map(|(_, cases, _)| cases.len()).sum(), outline, cases[cases.len() / 2].clone()))
    }
}

/// The total number of trials at each look, from `first` to `most`. It grows by a factor of √10, or by more if `most`
/// would otherwise take too many looks.
fn looks(first: u64, most: u64) -> Vec<u64> {
    let most = most.max(1);
    let growth = (most as f64 / first as f64).powf(1.0 / f64::from(MOST_LOOKS - 1)).max(10f64.sqrt());
    let early = (0..MOST_LOOKS - 1).map(|look| (first as f64 * growth.powi(look)).round() as u64);
    early.take_while(|trials| *trials < most).chain([most]).collect()
}

/// Runs the sequential test on trials numbered from `start`, until every expectation is decided or the looks run out. A
/// decided expectation is not tested again. `None` if the test is stopped before any trial.
pub fn judge(
    candidate: &Candidate,
    expectations: &[Expectation],
    start: u64,
    (first_look, last_look): (u64, u64),
    watcher: &Watcher<'_>,
) -> Result<Option<(Case, Vec<Checked>)>> {
    let (metrics, mut checks) = (candidate.scenario.metrics(), Vec::<Checked>::new());
    let mut sampler = PairedSampler::new(std::slice::from_ref(candidate), watcher);
    for look in looks(first_look, last_look) {
        sampler.extend(start + sampler.trials()..start + look, &CacheBudget::new(true))?;
        let Some(tally) = sampler.counts.first().map(|counts| &counts.tally) else { return Ok(None) };
        let decided = |index: usize| checks.get(index).filter(|check| check.judgement != Judgement::Undecided).cloned();
        let check = |(index, expectation)| {
            decided(index).unwrap_or_else(|| judge_expectation(candidate.name(), expectation, metrics, tally))
        };
        checks = expectations.iter().enumerate().map(check).collect();
        if watcher.control.is_stopped() || checks.iter().all(|check| check.judgement != Judgement::Undecided) {
            break;
        }
    }
    Ok(sampler.into_cases().next().map(|case| (case, checks)))
}

/// Judges one expectation at one look, by comparing the metric's confidence interval with the bounds.
fn judge_expectation(
    case: String,
    &Expectation { metric, min, max }: &Expectation,
    metrics: &Metrics,
    tally: &Tally,
) -> Checked {
    let estimate = metrics.estimate(metric, tally, Confidence::STRICT);
    let (value, has_varied) = (estimate.estimate.unwrap_or(f64::NAN), estimate.sd != Some(0.0));
    let (low, high) = match estimate.interval() {
        // A constant figure that sits on a bound, as with `max = 0`, could never be decided by an interval. So a long
        // run without a counterexample is accepted as proof.
        _ if !has_varied && tally.trials >= MIN_TRIALS_IF_CONSTANT && [min, max].contains(&Some(value)) => {
            (value, value)
        }
        // A mean that has not varied yet gives no hint of how large an exception might be, so it stays undecided.
        _ if !has_varied
            && tally.trials < MIN_TRIALS_IF_CONSTANT
            && !metrics[metric].is_rate()
            && !matches!(metrics[metric].measure, Measure::Given { is_rate: true, .. }) =>
        {
            (f64::NAN, f64::NAN)
        }
        interval => interval.unwrap_or((f64::NAN, f64::NAN)),
    };
    let judgement = if min.is_some_and(|min| high < min) || max.is_some_and(|max| low > max) {
        Judgement::Fails
    } else if min.is_none_or(|min| low >= min) && max.is_none_or(|max| high <= max) {
        Judgement::Holds
    } else {
        Judgement::Undecided
    };
    Checked { case, metric: metrics[metric].name.clone(), min, max, estimate, trials: tally.trials, judgement }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_are_at_most_ten_looks_and_the_last_is_at_the_limit() {
        assert_eq!(looks(10_000, 100_000_000)[..5], [10_000, 31_623, 100_000, 316_228, 1_000_000]);
        for (first, most) in [(1, 1_000_000_000_000), (10_000, 100_000_000), (10_000, 500), (7, 7)] {
            let looks = looks(first, most);
            assert!(looks.len() <= 10 && looks.is_sorted_by(|a, b| a < b) && looks.last() == Some(&most));
        }
    }
}
