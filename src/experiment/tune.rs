//! `tune`: which values give the game that I want?

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::candidate::{Candidate, check_used, name_of, sift};
use super::check::judge;
use super::lab::{BUDGET, Effort, Plan, UNWATCHED, affordable};
use super::race::{self, Runner, Score, Target};
use super::sweep::grid_case;
use super::{Lab, Sensitivity};
use crate::engine::Tally;
use crate::error::Result;
use crate::params::{Kind, Value};
use crate::results::{Case, Command, Judgement, Results, Setting, Tuning, Varied, Wish};
use crate::scenario::{Grid, Scenario, check_case_count};
use crate::stats::{Confidence, Estimate};

/// The first look at every candidate is this many halvings short of the last.
const ROUNDS: u32 = 6;
const FEWEST_TRIALS: u64 = 200;
const RUNNERS_UP: usize = 4;
/// How many of the best may try for a confirmation.
const TRIES: usize = 3;

pub struct Tune {
    plan: Plan,
    scenario: Scenario,
    /// The scenario under each condition.
    conditions: Vec<Candidate>,
    grid: Grid,
    legal: Vec<usize>,
    targets: Vec<Target>,
}

/// The search for the best setting under some of the conditions.
struct Race {
    conditions: Vec<usize>,
    runners: Vec<Runner>,
    dropped: Vec<Runner>,
}

/// By condition and case.
type Tallies = BTreeMap<(usize, usize), Tally>;

impl Tune {
    pub fn plan(scenario: &Scenario, grid: Grid, across: &Grid, targets: Vec<Target>, lab: &Lab) -> Result<Self> {
        check_case_count(grid.len() as u128 * across.len() as u128)?;
        across.check_apart_from(&grid.changes(0))?;
        let conditions = (0..across.len())
            .map(|index| Candidate::base(scenario).under(&across.changes(index)))
            .collect::<Result<Vec<_>>>()?;
        let under_all = |case| conditions.iter().map(|base| grid_case(base, &grid, case)).collect::<Vec<_>>();
        let scenarios = (0..grid.len()).flat_map(under_all).flatten().map(|candidate| candidate.scenario);
        check_used(&[grid.changes(0), across.changes(0)].concat(), scenarios)?;
        let remarks = |case| {
            Ok(under_all(case).into_iter().map(|candidate| candidate?.remarks()).collect::<Result<Vec<_>>>()?.concat())
        };
        let (legal, warnings) = sift((0..grid.len()).into_par_iter().map(remarks).collect())?;

        let mut plan =
            lab.plan(Command::Tune, scenario, affordable(scenario, conditions.len() * (legal.len() / 16 + 6), BUDGET))?;
        (plan.results.warnings, plan.results.varied, plan.results.headline) =
            (warnings, Varied::all(&grid), targets[0].metric);
        Ok(Self { plan, scenario: scenario.clone(), conditions, grid, legal, targets })
    }

    pub fn play(self, lab: &Lab) -> Result<Results> {
        let trials = lab.max_trials.min(match self.plan.effort {
            Effort::Trials(trials) => trials,
            Effort::Precision(_) => {
                lab.play(&self.plan, &self.conditions[..1], UNWATCHED)?.0.first().map_or(1, |tally| tally.trials)
            }
        });
        let (races, tallies) = self.race(trials, lab)?;
        let metrics = &self.plan.results.metrics;
        let screened = |(&(condition, case), tally): (&(usize, usize), &Tally)| {
            Ok(Case {
                tally: None,
                ..grid_case(&self.conditions[condition], &self.grid, case)?.case(metrics, tally.clone())
            })
        };
        let mut results =
            Results { cases: tallies.iter().map(screened).collect::<Result<_>>()?, ..self.plan.results.clone() };
        if lab.control.is_stopped() {
            return Ok(lab.finish(results, true));
        }

        let mut confirmed = BTreeMap::new();
        let mut winners =
            races.iter().map(|race| self.confirm(race, trials, &mut confirmed, lab)).collect::<Result<Vec<_>>>()?;
        for (case, _) in confirmed.into_values() {
            results
                .cases
                .iter_mut()
                .filter(|screened| screened.name == case.name)
                .for_each(|screened| *screened = case.clone());
        }
        let (case, best) = winners.remove(0);
        let others = races[0].runners.iter().chain(&races[0].dropped).filter(|runner| runner.case != case);
        let runners_up = others
            .take(RUNNERS_UP.div_ceil(self.conditions.len()).max(2))
            .map(|runner| self.label(runner.case))
            .collect();
        let wish =
            |target: &Target| Wish { metric: metrics[target.metric].name.clone(), low: target.low, high: target.high };

        results.met = best.judgement == Judgement::Holds;
        results.warnings.extend(self.edges(case));
        if !results.met && !lab.control.is_stopped() {
            results.parts.extend(self.levers(case, lab));
        }
        let mut tuned = self.scenario.clone().with_own_effort();
        tuned.apply(&self.grid.changes(case))?;
        tuned.set("name", None, &format!("{}, tuned", crate::text::shorten(&self.scenario.title(), 200)).into())?;
        let by_condition = winners.into_iter().map(|(_, setting)| setting).collect();
        results.tuning = Some(Tuning {
            targets: self.targets.iter().map(wish).collect(),
            best,
            runners_up,
            by_condition,
            scenario: tuned.to_toml(),
        });
        Ok(lab.finish(results, true))
    }

    fn label(&self, case: usize) -> String {
        name_of(&self.grid.changes(case))
    }

    /// Doubles the trials of those still running, up to `trials`. The first race is under all conditions at once.
    fn race(&self, trials: u64, lab: &Lab) -> Result<(Vec<Race>, Tallies)> {
        let now: Vec<Value> = self.grid.axes.iter().map(|axis| self.scenario.value_at(&axis.key)).collect();
        let runners: Vec<_> = self
            .legal
            .iter()
            .map(|&case| Runner { case, change: self.change(case, &now), score: Score::default() })
            .collect();
        let all: Vec<usize> = (0..self.conditions.len()).collect();
        let alone = all.iter().filter(|_| all.len() > 1).map(|&condition| vec![condition]);
        let mut races: Vec<_> = [all.clone()]
            .into_iter()
            .chain(alone)
            .map(|conditions| Race { conditions, runners: runners.clone(), dropped: Vec::new() })
            .collect();

        let (mut tallies, mut played) = (Tallies::new(), 0);
        let mut looks: Vec<u64> =
            (0..=ROUNDS).rev().map(|halvings| (trials >> halvings).max(FEWEST_TRIALS).min(trials)).collect();
        looks.dedup();
        for (round, look) in looks.into_iter().enumerate() {
            let open = |race: &&mut Race| round == 0 || race.runners.len() > 1;
            let cells = |race: &mut Race| {
                race.runners
                    .iter()
                    .flat_map(|runner| race.conditions.iter().map(|&at| (at, runner.case)))
                    .collect::<Vec<_>>()
            };
            let cells: BTreeSet<_> = races.iter_mut().filter(open).flat_map(cells).collect();
            lab.announce(Effort::Trials(look - played), cells.len());
            let play = |(condition, case): (usize, usize)| {
                let mut more = Vec::new();
                lab.extend(
                    &[grid_case(&self.conditions[condition], &self.grid, case)?],
                    &mut more,
                    played..look,
                    UNWATCHED,
                )?;
                Ok(more.pop().map(|tally| ((condition, case), Tally { breakdowns: Vec::new(), ..tally })))
            };
            for (cell, more) in cells
                .into_par_iter()
                .filter(|_| !lab.control.is_stopped())
                .map(play)
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten()
            {
                tallies.entry(cell).and_modify(|tally| tally.merge(&more)).or_insert(more);
            }
            if lab.control.is_stopped() {
                break;
            }
            for race in races.iter_mut().filter(open) {
                race.runners
                    .iter_mut()
                    .for_each(|runner| runner.score = self.score(&race.conditions, runner.case, &tallies));
                let dropped = race::narrow(&mut race.runners, (runners.len() >> (round + 1)).max(4));
                race.dropped.splice(0..0, dropped);
            }
            played = look;
        }
        Ok((races, tallies))
    }

    fn score(&self, conditions: &[usize], case: usize, tallies: &Tallies) -> Score {
        let score = |target: &Target, condition| {
            Score::of(
                target,
                &Estimate::of_metric(
                    &self.plan.results.metrics,
                    target.metric,
                    &tallies[&(condition, case)],
                    Confidence::USUAL,
                ),
            )
        };
        self.targets
            .iter()
            .flat_map(|target| conditions.iter().map(move |&condition| score(target, condition)))
            .fold(Score::default(), Score::worst)
    }

    /// How far a case is from the values `now`: each number by its share of the range searched, anything else as 1.
    fn change(&self, case: usize, now: &[Value]) -> f64 {
        let along = |((axis, position), now): ((&crate::scenario::Axis, usize), &Value)| {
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

    /// Judges the best of a race on trials that played no part in choosing it.
    fn confirm(
        &self,
        race: &Race,
        trials: u64,
        confirmed: &mut BTreeMap<(usize, usize), (Case, Judgement)>,
        lab: &Lab,
    ) -> Result<(usize, Setting)> {
        let bounds: Vec<_> =
            self.targets.iter().map(|target| target.bounds(&self.plan.results.metrics[target.metric])).collect();
        let mut tried = Vec::new();
        for runner in race.runners.iter().take(TRIES) {
            let mut judgement = Judgement::Holds;
            for &condition in &race.conditions {
                let cell = (condition, runner.case);
                if !confirmed.contains_key(&cell)
                    && let Some((case, checks)) = judge(
                        &grid_case(&self.conditions[condition], &self.grid, runner.case)?,
                        &bounds,
                        trials,
                        trials,
                        lab,
                    )?
                {
                    confirmed.insert(
                        cell,
                        (case, checks.iter().map(|check| check.judgement).fold(Judgement::Holds, Judgement::max)),
                    );
                }
                judgement =
                    judgement.max(confirmed.get(&cell).map_or(Judgement::Undecided, |(_, judgement)| *judgement));
            }
            let condition =
                if let [only] = race.conditions[..] { self.conditions[only].condition.clone() } else { String::new() };
            tried.push((runner.case, Setting { label: self.label(runner.case), condition, judgement }));
            if judgement == Judgement::Holds || runner.score.least > 1.0 {
                break;
            }
        }
        Ok(tried.swap_remove(tried.iter().position(|(_, setting)| setting.judgement == Judgement::Holds).unwrap_or(0)))
    }

    /// A warning for each number that won at an end of its range, where it could have gone further.
    fn edges(&self, case: usize) -> Vec<String> {
        let edge = |(axis, position): (&crate::scenario::Axis, usize)| {
            let numbers: Vec<f64> = axis.values.iter().map(Value::number).collect::<Option<_>>()?;
            let (least, most) = match self.scenario.kind_at(&axis.key)? {
                Kind::Whole(range) | Kind::Formula(range, _) => (*range.start() as f64, *range.end() as f64),
                Kind::Rate => (0.0, 1.0),
                _ => (f64::MIN, f64::MAX),
            };
            let won = numbers[position];
            let is_edge = (won > least && numbers.iter().all(|other| *other >= won))
                || (won < most && numbers.iter().all(|other| *other <= won));
            (is_edge && numbers.len() > 1).then(|| {
                format!("{} = {won} is at the edge of the range searched; a wider range might do better.", axis.key)
            })
        };
        self.grid.axes.iter().zip(self.grid.positions(case)).filter_map(edge).collect()
    }

    /// What else would move the first target's metric from the nearest setting.
    fn levers(&self, case: usize, lab: &Lab) -> Option<Results> {
        let scenario =
            grid_case(&Candidate::base(&self.scenario), &self.grid, case).ok()?.scenario.with_default_effort();
        let levers = Sensitivity::within(&scenario, &|param| !param.key.starts_with("policy."), 10_000, lab)
            .and_then(|it| it.play(lab))
            .ok()?;
        Some(Results { headline: self.targets[0].metric, ..levers.into_part() })
    }
}
