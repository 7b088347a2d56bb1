//! The `playtests` command: sets real sessions against the model. It reads their [`sheet`], has each agent play under
//! each of their settings, and measures the [`fit`].

mod fit;
pub mod sheet;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::Watcher;
use super::candidate::{Candidate, name_of};
use super::ladder::agents_for;
use super::outline::{BUDGET, CheckedOptions, Outline, trials_within_budget};
use super::paired_sampler::{CacheBudget, PairedSampler};
use super::plan::Experiment;
use crate::dice::Seed;
use crate::engine::{Batch, Sample};
use crate::error::Result;
use crate::language::source::Source;
use crate::results::{self, Command, Fit, Results, Session, SheetMean};
use crate::scenario::Scenario;
use crate::stats::{Confidence, Estimate};
use fit::{Comparison, Distribution, Placing};
use sheet::Sheet;

const DEFAULT_TRIALS_CAP: u64 = 50_000;
/// Each trial's values are kept in memory.
const MOST_TRIALS: u64 = 1_000_000;

pub struct Playtests {
    outline: Outline,
    file: String,
    sheet: Sheet,
    /// For each agent, from the scenario's own: a case for each of the sheet's settings.
    cases: Vec<Vec<Candidate>>,
    trials: u64,
}

impl Playtests {
    pub fn plan(scenario: &Scenario, source: &Source, options: &CheckedOptions) -> Result<Self> {
        let (sheet, base) = (Sheet::read(scenario, source)?, Candidate::base(scenario));
        let under_each_setting = |played: &Candidate| {
            let case = |(changes, sessions): &(Vec<_>, Vec<usize>)| {
                let case = played.changed(name_of(changes), changes)?;
                let row = format!("row {} of {}", sheet.sessions[sessions[0]].row, source.name);
                case.remarks().map(|_| case).map_err(|error| error.about(row))
            };
            sheet.settings.iter().map(case).collect::<Result<Vec<_>>>()
        };
        let others = agents_for(&base).into_iter().filter(|agent| !agent.solves && scenario.agent() != Some(*agent));
        let mut cases = vec![under_each_setting(&base)?];
        // Another agent may be unable to play some setting.
        cases.extend(others.filter_map(|agent| under_each_setting(&base.played_by(agent).ok()?).ok()));
        let trials = trials_within_budget(scenario, cases.len() * sheet.settings.len(), BUDGET).min(DEFAULT_TRIALS_CAP);
        let outline = Outline::new(Command::Playtests, scenario, trials, options)?;
        Ok(Self { trials: outline.fixed_trials(MOST_TRIALS)?, outline, file: source.name.clone(), sheet, cases })
    }

    /// A session's values, or a trial's, as real numbers.
    fn unscaled(&self, stored: impl Iterator<Item = Option<i64>>) -> Vec<Option<f64>> {
        let scales = self.sheet.metrics.iter().map(|&metric| self.outline.metrics()[metric].scale);
        stored.zip(scales).map(|(value, scale)| Some(scale.of(value? as f64))).collect()
    }

    fn values_of(&self, session: usize) -> Vec<Option<f64>> {
        self.unscaled(self.sheet.sessions[session].values.iter().copied())
    }

    /// Plays a case, and returns the distribution of each of the sheet's metrics.
    fn model(&self, case: &Candidate, watcher: &Watcher<'_>) -> Result<Vec<Option<Distribution>>> {
        let (metrics, batches) = (self.outline.metrics(), Mutex::new(BTreeMap::new()));
        let keep = |batch: &Batch<'_>| {
            let values = |(_, row): (u64, &[i64])| {
                let is_at_the_table = |metric: usize| {
                    metrics.seat_count().is_none_or(|it| metrics[metric].seat <= Some(row[it] as usize))
                };
                self.unscaled(
                    self.sheet.metrics.iter().map(|&it| metrics.value_in(row, it).filter(|_| is_at_the_table(it))),
                )
            };
            let rows = Vec::from_iter(batch.rows().map(values));
            batches.lock().unwrap_or_else(PoisonError::into_inner).insert(batch.trials.start, rows);
            ControlFlow::Continue(())
        };
        let watcher = Watcher { batch: Some(&keep), ..Watcher::new(watcher.control) };
        PairedSampler::new(std::slice::from_ref(case), &watcher).extend(0..self.trials, &CacheBudget::new(false))?;
        case.evict_simulation();
        let batches = batches.into_inner().unwrap_or_else(PoisonError::into_inner);
        let column = |at: usize| Distribution::of(&Vec::from_iter(batches.values().flatten().map(|row| row[at])));
        Ok((0..self.sheet.metrics.len()).map(column).collect())
    }

    /// One agent's fit, and each session's place in its trials. `None` if it is stopped.
    fn fit(&self, cases: &[Candidate], watcher: &Watcher<'_>) -> Result<Option<(Fit, BTreeMap<usize, Placing>)>> {
        let agent = cases[0].scenario.agent_name();
        let mut comparison = Comparison::new(self.sheet.metrics.len(), Seed::new(self.outline.scenario.seed()));
        let mut placings = BTreeMap::new();
        for (number, (case, (_, sessions))) in (1..).zip(cases.iter().zip(&self.sheet.settings)) {
            let who = if agent.is_empty() { String::new() } else { format!(" with the {agent} agent") };
            watcher.control.set_activity(format!("Playing setting {number} of {}{who}", cases.len()));
            let model = self.model(case, watcher)?;
            if watcher.control.is_stopped() {
                return Ok(None);
            }
            let values = Vec::from_iter(sessions.iter().map(|&session| self.values_of(session)));
            placings.extend(sessions.iter().copied().zip(comparison.add(&values, &model)));
        }
        Ok(Some((Fit { agent, metrics: comparison.fits() }, placings)))
    }

    fn sheet_mean(&self, column: usize) -> SheetMean {
        let metric = &self.outline.metrics()[self.sheet.metrics[column]];
        let mut sample = Sample::of(metric.scale);
        self.sheet.sessions.iter().filter_map(|it| it.values[column]).for_each(|value| sample.add(value, 1));
        let mean = match metric.is_percent() {
            true if metric.scale.is_whole() => Estimate::rate(sample.sum as u64, sample.count, Confidence::USUAL),
            true => Estimate::share(&sample, Confidence::USUAL),
            false => Estimate::mean(&sample, Confidence::USUAL),
        };
        SheetMean { sessions: sample.count, mean }
    }
}

impl Experiment for Playtests {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let (sheet, control) = (&self.sheet, watcher.control);
        control.expect(self.trials * (self.cases.len() * sheet.settings.len()) as u64);
        let Some((own, placings)) = self.fit(&self.cases[0], watcher)? else { return Ok(self.outline.interrupted()) };
        let mut fits = vec![own];
        for cases in &self.cases[1..] {
            fits.extend(self.fit(cases, watcher)?.map(|(fit, _)| fit));
        }
        let session = |(at, Placing { percentiles, rarity }): (usize, Placing)| Session {
            row: sheet.sessions[at].row,
            values: self.values_of(at),
            percentiles,
            rarity,
        };
        let playtests = results::Playtests {
            file: self.file.clone(),
            metrics: sheet.metrics.iter().map(|&metric| self.outline.metrics()[metric].name.clone()).collect(),
            means: (0..sheet.metrics.len()).map(|column| self.sheet_mean(column)).collect(),
            keys: sheet.keys.clone(),
            ignored: sheet.ignored.clone(),
            sessions: placings.into_iter().map(session).collect(),
            trials: self.trials,
            fits,
        };
        Ok(self.outline.conclude(Results { playtests: Some(playtests), ..self.outline.results() }, true, control))
    }
}
