//! The `sweep` command: plays every combination of the `--vary` values (a full factorial grid), in parallel.

use rayon::prelude::*;

use super::candidate::{Candidate, check_used, learn_the_base, partition_legal};
use super::outline::{BUDGET, CheckedOptions, Outline, trials_within_budget, varied};
use super::paired_sampler::PairedSampler;
use super::plan::Experiment;
use super::{Watcher, luck};
use crate::error::Result;
use crate::results::{Command, Results, Shard};
use crate::scenario::{Grid, Scenario};

pub struct Sweep {
    outline: Outline,
    base: Candidate,
    grid: Grid,
    /// The indices of the grid's cases that break no rule of the game.
    legal: Vec<usize>,
}

impl Sweep {
    pub fn plan(scenario: &Scenario, vary: &[String], options: &CheckedOptions) -> Result<Self> {
        let (base, grid) = (Candidate::base(scenario), Grid::parse(scenario, "--vary", vary)?);
        let candidate = |case| base.at(&grid, case);
        check_used(&grid.changes(0), (0..grid.len()).flat_map(candidate).map(|candidate| candidate.scenario))?;
        let (legal, warnings) =
            partition_legal((0..grid.len()).into_par_iter().map(|case| candidate(case)?.remarks()).collect())?;
        let outline =
            Outline::new(Command::Sweep, scenario, trials_within_budget(scenario, legal.len(), BUDGET), options)?;
        Ok(Self { outline: Outline { warnings, varied: varied(&grid), ..outline }, base, grid, legal })
    }
}

impl Experiment for Sweep {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let control = watcher.control;
        control.expect(self.outline.minimum_total_trials(self.legal.len()));
        learn_the_base(self.base.learners_in(&self.grid, &self.legal), control)?;
        let play = |&case: &usize| {
            let candidate = [self.base.at(&self.grid, case)?];
            let mut sampler = PairedSampler::new(&candidate, watcher);
            let is_precise = sampler.play(&self.outline)?;
            Ok((sampler.into_cases().next().map(|case| self.outline.trimmed(case)), is_precise))
        };
        // Idle threads take whole cases while any are left, and then help with the cases under way.
        let cases = self.legal.par_iter().with_max_len(1).filter(|_| !control.is_stopped());
        let played = cases.map(play).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        let is_precise = played.iter().all(|(_, is_precise)| *is_precise);
        let mut cases = Vec::from_iter(played.into_iter().filter_map(|(case, _)| case));
        luck::allow_for(&mut cases, &self.base, &self.outline, watcher)?;
        Ok(self.outline.conclude(Results { cases, ..self.outline.results() }, is_precise, control))
    }

    fn shard(&self) -> Option<Shard> {
        self.outline.shard
    }

    fn size_sample(&self) -> Option<(usize, &Outline, Candidate)> {
        let middle = self.base.at(&self.grid, *self.legal.get(self.legal.len() / 2)?).ok()?;
        Some((self.legal.len(), &self.outline, middle))
    }
}
