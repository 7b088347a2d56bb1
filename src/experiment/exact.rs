//! `odds` and `solve`: answers with no sampling.

use super::Lab;
use crate::error::Result;
use crate::results::{Case, Command, Results};
use crate::scenario::Scenario;
use crate::stats::Estimate;

pub fn odds(scenario: &Scenario, lab: &Lab) -> Result<Results> {
    Ok(Results { tables: scenario.simulation()?.odds(), ..lab.plan(Command::Odds, scenario, 0)?.results })
}

pub fn solve(scenario: &Scenario, optimal: bool, lab: &Lab) -> Result<Results> {
    let mut results = lab.plan(Command::Solve, scenario, 0)?.results;
    let solution = scenario.simulation()?.solve(optimal, &lab.control)?;
    if optimal {
        results.subject.agent = "optimal".into();
    }
    let exactly = |value| Estimate { estimate: Some(value), ci_low: Some(value), ci_high: Some(value), sd: None };
    let metrics = solution.metrics.into_iter().map(|(name, value)| (name, exactly(value))).collect();
    Ok(Results {
        cases: vec![Case::exact(Case::BASE.into(), results.subject.agent.clone(), metrics)],
        tables: solution.tables,
        ..results
    })
}
