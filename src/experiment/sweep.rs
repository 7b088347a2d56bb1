//! `sweep`: how does it move over a grid?

use rayon::prelude::*;

use super::Lab;
use super::candidate::{Candidate, check_used, name_of, sift};
use super::lab::{BUDGET, Plan, UNWATCHED, affordable};
use crate::error::Result;
use crate::results::{Command, Results, Varied};
use crate::scenario::{Grid, Scenario};

pub struct Sweep {
    plan: Plan,
    base: Candidate,
    grid: Grid,
    legal: Vec<usize>,
}

/// One case of a grid. They are made as they are needed, since a grid can have very many.
pub fn grid_case(base: &Candidate, grid: &Grid, case: usize) -> Result<Candidate> {
    let changes = grid.changes(case);
    base.changed(name_of(&changes), &changes)
}

impl Sweep {
    pub fn plan(scenario: &Scenario, grid: Grid, lab: &Lab) -> Result<Self> {
        let base = Candidate::base(scenario);
        let candidate = |case| grid_case(&base, &grid, case);
        check_used(&grid.changes(0), (0..grid.len()).flat_map(candidate).map(|candidate| candidate.scenario))?;
        let (legal, warnings) = sift((0..grid.len()).into_par_iter().map(|case| candidate(case)?.remarks()).collect())?;
        let mut plan = lab.plan(Command::Sweep, scenario, affordable(scenario, legal.len(), BUDGET))?;
        (plan.results.warnings, plan.results.varied) = (warnings, Varied::all(&grid));
        Ok(Self { plan, base, grid, legal })
    }

    pub fn play(self, lab: &Lab) -> Result<Results> {
        lab.announce(self.plan.effort, self.legal.len());
        let play = |&case: &usize| {
            let candidate = grid_case(&self.base, &self.grid, case)?;
            let (mut tallies, is_precise) = lab.play(&self.plan, std::slice::from_ref(&candidate), UNWATCHED)?;
            Ok((tallies.pop().map(|tally| candidate.case(&self.plan.results.metrics, tally)), is_precise))
        };
        // Idle threads take whole cases while there are any, and then help with those under way.
        let cases = self.legal.par_iter().with_max_len(1).filter(|_| !lab.control.is_stopped());
        let played = cases.map(play).collect::<Result<Vec<_>>>()?;
        let all_precise = played.iter().all(|(_, is_precise)| *is_precise);
        let cases = played.into_iter().filter_map(|(case, _)| case).collect();
        Ok(lab.finish(Results { cases, ..self.plan.results }, all_precise))
    }
}
