//! The `tune` command: searches a grid of settings for the one whose metrics come nearest to the targets.
//!
//! The search is a race with successive halving: each round doubles the trials of the surviving settings and drops
//! those that cannot win (see [`race`]). Under several `--across` conditions, the winner has the smallest worst miss
//! (minimax). [`verdict`] then confirms the winner on fresh trials.

mod verdict;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rayon::prelude::*;

use super::candidate::{Candidate, check_used, learn_the_base, name_of, partition_legal};
use super::outline::{BUDGET, CheckedOptions, Outline, StoppingRule, trials_within_budget, varied};
use super::paired_sampler::{CacheBudget, PairedSampler};
use super::plan::Experiment;
use super::race::{self, Contender, Score, Target};
use super::{Watcher, luck};
use crate::error::{Error, Result};
use crate::model::Counts;
use crate::params::Value;
use crate::results::{Case, Command, Results};
use crate::scenario::{Axis, Grid, MAX_ROWS, Scenario, check_case_count};
use crate::stats::Confidence;

/// How many times the trials double: the first round plays 1/2^6 of the trials of the last.
const DOUBLINGS: u32 = 6;
/// The fewest trials in the first round, unless the whole race has fewer.
const FEWEST_TRIALS: u64 = 200;

pub struct Tune {
    outline: Outline,
    options: CheckedOptions,
    /// The scenario under each condition.
    conditions: Vec<Candidate>,
    grid: Grid,
    /// The indices of the grid's cases that break no rule of the game under any condition.
    legal: Vec<usize>,
    targets: Vec<Target>,
    /// Whether each condition is to have a setting of its own.
    each: bool,
}

/// The search for the best setting under some of the conditions.
struct Race {
    /// Indices into [`Tune::conditions`].
    conditions: Vec<usize>,
    /// The survivors, best first.
    contenders: Vec<Contender>,
    /// The eliminated contenders, those of the latest round first.
    dropped: Vec<Contender>,
}

/// The index of a condition, and the index of a case of the grid.
type Cell = (usize, usize);
/// Each cell that the races have played, with its counts so far.
type Screened = BTreeMap<Cell, (Candidate, Counts)>;

impl Experiment for Tune {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let trials = self.outline.max_trials.min(match self.outline.stopping_rule {
            StoppingRule::Trials(trials) => trials,
            StoppingRule::Precision(_) => {
                let mut sampler = PairedSampler::new(&self.conditions[..1], watcher);
                sampler.play(&self.outline)?;
                sampler.trials().max(1)
            }
        });
        let (races, screened) = self.race(trials, watcher)?;
        let screened_case =
            |(candidate, counts): &(Candidate, Counts)| Case { counts: None, ..candidate.case(counts.clone()) };
        let mut results = Results { cases: screened.values().map(screened_case).collect(), ..self.outline.results() };
        if !watcher.control.is_stopped() {
            self.confirm_winners(&races, &screened, trials, &mut results, watcher)?;
        }
        luck::allow_for(&mut results.cases, &self.conditions[0], &self.outline, watcher)?;
        Ok(self.outline.conclude(results, true, watcher.control))
    }
}

impl Tune {
    pub fn plan(
        scenario: &Scenario,
        [vary, across]: [&[String]; 2],
        mut targets: Vec<Target>,
        each: bool,
        options: &CheckedOptions,
    ) -> Result<Self> {
        let (grid, across) = (Grid::parse(scenario, "--vary", vary)?, Grid::parse(scenario, "--across", across)?);
        for target in &mut targets {
            target.metric = scenario.metric(&target.name, None)?;
        }
        check_case_count(grid.len() as u128 * across.len() as u128)?;
        if each && across.len() > MAX_ROWS {
            let excess = format!("--each has {} conditions, and tuned.toml has room for {MAX_ROWS}", across.len());
            return Err(Error::new(excess).help("narrow a range of --across"));
        }
        across.check_apart_from(&grid.changes(0))?;
        let conditions = (0..across.len())
            .map(|index| Candidate::base(scenario).under(&across.changes(index)))
            .collect::<Result<Vec<_>>>()?;

        let under_all = |case| conditions.iter().map(|base| base.at(&grid, case)).collect::<Vec<_>>();
        let scenarios = (0..grid.len()).flat_map(under_all).flatten().map(|candidate| candidate.scenario);
        check_used(&[grid.changes(0), across.changes(0)].concat(), scenarios)?;
        let remarks = |case| {
            Ok(under_all(case).into_iter().map(|candidate| candidate?.remarks()).collect::<Result<Vec<_>>>()?.concat())
        };
        let (legal, warnings) = partition_legal((0..grid.len()).into_par_iter().map(remarks).collect())?;

        let trials = trials_within_budget(scenario, conditions.len() * (legal.len() / 16 + 6), BUDGET);
        let outline = Outline::new(Command::Tune, scenario, trials, options)?;
        let outline = Outline { warnings, varied: varied(&grid), headline: targets[0].metric, ..outline };
        Ok(Self { outline, options: options.clone(), conditions, grid, legal, targets, each })
    }

    fn label(&self, case: usize) -> String {
        name_of(&self.grid.changes(case))
    }

    /// Runs the races, doubling the survivors' trials each round up to `trials`. Races share the trials of a cell.
    ///
    /// The first race is under all conditions at once, unless `--each` is given. With `--each` or with several
    /// conditions, each condition also has a race of its own.
    fn race(&self, trials: u64, watcher: &Watcher<'_>) -> Result<(Vec<Race>, Screened)> {
        let now: Vec<Value> = self.grid.axes.iter().map(|axis| self.outline.scenario.value_at(&axis.key)).collect();
        let contenders: Vec<_> = self
            .legal
            .iter()
            .map(|&case| Contender { case, change: self.change(case, &now), score: Score::default() })
            .collect();
        let all: Vec<usize> = (0..self.conditions.len()).collect();
        let alone = all.iter().filter(|_| all.len() > 1 || self.each).map(|&condition| vec![condition]);
        let mut races: Vec<_> = (!self.each)
            .then(|| all.clone())
            .into_iter()
            .chain(alone)
            .map(|conditions| Race { conditions, contenders: contenders.clone(), dropped: Vec::new() })
            .collect();

        learn_the_base(self.conditions.iter().flat_map(|it| it.learners_in(&self.grid, &self.legal)), watcher.control)?;
        let (mut screened, mut played) = (Screened::new(), 0);
        let mut looks: Vec<u64> =
            (0..=DOUBLINGS).rev().map(|halvings| (trials >> halvings).max(FEWEST_TRIALS).min(trials)).collect();
        looks.dedup();
        for (round, look) in looks.into_iter().enumerate() {
            let open = |race: &&mut Race| round == 0 || race.contenders.len() > 1;
            let cells = |race: &mut Race| {
                race.contenders
                    .iter()
                    .flat_map(|contender| race.conditions.iter().map(|&at| (at, contender.case)))
                    .collect::<Vec<_>>()
            };
            let cells: BTreeSet<_> = races.iter_mut().filter(open).flat_map(cells).collect();
            self.screen(cells, played..look, &mut screened, watcher)?;
            if watcher.control.is_stopped() {
                break;
            }
            for race in races.iter_mut().filter(open) {
                race.contenders
                    .iter_mut()
                    .for_each(|contender| contender.score = self.score(&race.conditions, contender.case, &screened));
                let dropped = race::eliminate(&mut race.contenders, (contenders.len() >> (round + 1)).max(4));
                race.dropped.splice(0..0, dropped);
            }
            played = look;
        }
        Ok((races, screened))
    }

    /// Plays `trials` of each of `cells`, and adds the counts to `screened`. Frees the cached simulations of all other
    /// cells.
    fn screen(
        &self,
        cells: BTreeSet<Cell>,
        trials: Range<u64>,
        screened: &mut Screened,
        watcher: &Watcher<'_>,
    ) -> Result<()> {
        screened
            .iter()
            .filter(|(cell, _)| !cells.contains(cell))
            .for_each(|(_, (candidate, _))| candidate.evict_simulation());
        watcher.control.expect((trials.end - trials.start) * cells.len() as u64);
        let cache = CacheBudget::new(true);
        let play = |cell @ (condition, case): Cell| {
            let known = screened.get(&cell).map(|(candidate, _)| Ok(candidate.clone()));
            let candidate = known.unwrap_or_else(|| self.conditions[condition].at(&self.grid, case))?;
            let mut sampler = PairedSampler::new(std::slice::from_ref(&candidate), watcher);
            sampler.extend(trials.clone(), &cache)?;
            cache.keep_or_evict(&candidate);
            Ok(sampler.counts.pop().map(|counts| (cell, candidate, Counts { breakdowns: Vec::new(), ..counts })))
        };
        let played: Vec<Result<_>> =
            cells.into_par_iter().filter(|_| !watcher.control.is_stopped()).map(play).collect();
        for (cell, candidate, more) in played.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            screened.entry(cell).and_modify(|(_, counts)| counts.merge(&more)).or_insert((candidate, more));
        }
        Ok(())
    }

    /// A case's worst score over all targets, under the given conditions.
    fn score(&self, conditions: &[usize], case: usize, screened: &Screened) -> Score {
        let score = |target: &Target, condition| {
            let (_, counts) = &screened[&(condition, case)];
            Score::of(target, &self.outline.metrics().estimate(target.metric, &counts.tally, Confidence::USUAL))
        };
        self.targets
            .iter()
            .flat_map(|target| conditions.iter().map(move |&condition| score(target, condition)))
            .fold(Score::default(), Score::worst)
    }

    /// The distance from a case to the current values `now`, summed over the axes. A number adds its change as a share
    /// of the range searched; any other value adds 1 if it differs.
    fn change(&self, case: usize, now: &[Value]) -> f64 {
        let along = |((axis, position), now): ((&Axis, usize), &Value)| {
            let span = axis
                .values
                .first()
                .and_then(Value::number)
                .zip(axis.values.last().and_then(Value::number))
                .map(|(a, b)| (a - b).abs());
            match (axis.values[position].number().zip(now.number()), span) {
                (Some((value, now)), Some(span)) if span > 0.0 => (value - now).abs() / span,
                _ => f64::from(u8::from(axis.values[position] != *now)),
            }
        };
        self.grid.axes.iter().zip(self.grid.positions(case)).zip(now).map(along).sum()
    }
}
