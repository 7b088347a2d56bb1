//! `sweep`: how does it move over a grid?

use rayon::prelude::*;

use super::Watcher;
use super::candidate::{Candidate, check_used, sift};
use super::lineup::Lineup;
use super::outline::{BUDGET, Outline, Terms, affordable, varied};
use super::plan::Experiment;
use crate::error::Result;
use crate::results::{Command, Results, Shard};
use crate::scenario::{Grid, Scenario};

pub struct Sweep {
    outline: Outline,
    base: Candidate,
    grid: Grid,
    legal: Vec<usize>,
}

impl Sweep {
    pub fn plan(scenario: &Scenario, vary: &[String], terms: &Terms) -> Result<Self> {
        let (base, grid) = (Candidate::base(scenario), Grid::parse(scenario, "--vary", vary)?);
        let candidate = |case| base.at(&grid, case);
        check_used(&grid.changes(0), (0..grid.len()).flat_map(candidate).map(|candidate| candidate.scenario))?;
        let (legal, warnings) = sift((0..grid.len()).into_par_iter().map(|case| candidate(case)?.remarks()).collect())?;
        let outline = Outline::new(Command::Sweep, scenario, affordable(scenario, legal.len(), BUDGET), terms)?;
        Ok(Self { outline: Outline { warnings, varied: varied(&grid), ..outline }, base, grid, legal })
    }
}

impl Experiment for Sweep {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let control = watcher.control;
        control.expect(self.outline.certain_work(self.legal.len()));
        let play = |&case: &usize| {
            let candidate = [self.base.at(&self.grid, case)?];
            let mut lineup = Lineup::new(&candidate, watcher);
            let is_precise = lineup.play(&self.outline)?;
            Ok((lineup.into_cases().next().map(|case| self.outline.kept(case)), is_precise))
        };
        // Idle threads take whole cases while there are any, and then help with those under way.
        let cases = self.legal.par_iter().with_max_len(1).filter(|_| !control.is_stopped());
        let played = cases.map(play).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        let is_precise = played.iter().all(|(_, is_precise)| *is_precise);
        let cases = played.into_iter().filter_map(|(case, _)| case).collect();
        Ok(self.outline.conclude(Results { cases, ..self.outline.results() }, is_precise, control))
    }

    fn shard(&self) -> Option<Shard> {
        self.outline.shard
    }

    fn bulk(&self) -> Option<(usize, &Outline, Candidate)> {
        let middle = self.base.at(&self.grid, *self.legal.get(self.legal.len() / 2)?).ok()?;
        Some((self.legal.len(), &self.outline, middle))
    }
}
