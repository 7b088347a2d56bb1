//! After the races: their winners are confirmed on fresh trials, and written down.

use std::collections::BTreeMap;

use super::{Cell, Race, Screened, Tune};
use crate::error::Result;
use crate::experiment::Watcher;
use crate::experiment::candidate::{Candidate, few};
use crate::experiment::check::judge;
use crate::experiment::race::Target;
use crate::experiment::sensitivity::Sensitivity;
use crate::params::{Data, Entry, Kind, Value};
use crate::results::{self, Case, Judgement, Results, Setting, Tuning};
use crate::scenario::Axis;
use crate::text;

const RUNNERS_UP: usize = 4;
/// How many of the best may try for a confirmation.
const TRIES: usize = 3;

/// Judges cells on trials that played no part in choosing them, each at most once.
struct Jury<'a> {
    tune: &'a Tune,
    screened: &'a Screened,
    trials: u64,
    watcher: &'a Watcher<'a>,
    heard: BTreeMap<Cell, (Case, Judgement)>,
}

impl Jury<'_> {
    fn judge(&mut self, cell: Cell) -> Result<Judgement> {
        let (Tune { targets, outline, .. }, trials) = (self.tune, self.trials);
        let bounds: Vec<_> = targets.iter().map(|target| target.bounds(&outline.metrics()[target.metric])).collect();
        if !self.heard.contains_key(&cell)
            && let Some((case, checks)) =
                judge(&self.screened[&cell].0, &bounds, trials, (trials, outline.max_trials), self.watcher)?
        {
            self.heard
                .insert(cell, (case, checks.iter().map(|it| it.judgement).fold(Judgement::Holds, Judgement::max)));
        }
        Ok(self.heard.get(&cell).map_or(Judgement::Undecided, |(_, judgement)| *judgement))
    }

    /// The case of the grid that wins a race.
    fn winner(&mut self, race: &Race) -> Result<(usize, Setting)> {
        for runner in race.runners.iter().take(TRIES) {
            let worst = |worst: Judgement, &condition| self.judge((condition, runner.case)).map(|it| it.max(worst));
            if race.conditions.iter().try_fold(Judgement::Holds, worst)? == Judgement::Holds || runner.score.least > 1.0
            {
                break;
            }
        }
        // A neighbour that is heard only now may prove better than the race made it look.
        let (case, judgement, beyond) = loop {
            let best @ (case, judgement) = self.best_heard(race);
            let beyond = match race.conditions[..] {
                [only] if judgement == Judgement::Fails => self.beyond(only, case)?,
                _ => None,
            };
            if self.best_heard(race) == best {
                break (case, judgement, beyond);
            }
        };
        let setting = Setting { label: self.tune.label(case), condition: String::new(), judgement, beyond: None };
        let [only] = race.conditions[..] else { return Ok((case, setting)) };
        let (condition, beyond) = (self.tune.conditions[only].condition.clone(), beyond.map(|it| self.tune.label(it)));
        Ok((case, Setting { condition, beyond, ..setting }))
    }

    /// The first in the race's order that holds. Failing that, the nearest of those with the best judgement.
    fn best_heard(&self, race: &Race) -> (usize, Judgement) {
        let metrics = self.tune.outline.metrics();
        let miss = |played: &Case| {
            let miss =
                |it: &Target| played.estimate(&metrics[it.metric]).estimate.map_or(f64::MAX, |value| it.miss(value));
            self.tune.targets.iter().map(miss).fold(0.0, f64::max)
        };
        let standing = |case: usize| {
            race.conditions.iter().try_fold(
                (case, Judgement::Holds, 0.0),
                |(_, worst, most): (_, _, f64), &condition| {
                    let (played, judgement) = self.heard.get(&(condition, case))?;
                    let miss = if *judgement == Judgement::Holds { 0.0 } else { miss(played) };
                    Some((case, worst.max(*judgement), most.max(miss)))
                },
            )
        };
        let heard = race.runners.iter().chain(&race.dropped).filter_map(|runner| standing(runner.case));
        let best = heard.min_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2)));
        best.map_or((race.runners[0].case, Judgement::Undecided), |(case, judgement, _)| (case, judgement))
    }

    /// The next value of some number, if that misses the only target on its other side.
    fn beyond(&mut self, condition: usize, case: usize) -> Result<Option<usize>> {
        let [target] = &self.tune.targets[..] else { return Ok(None) };
        let side = |jury: &Self, case: usize| {
            let (played, _) = jury.heard.get(&(condition, case))?;
            Some(target.side(played.estimate(&jury.tune.outline.metrics()[target.metric]).estimate?))
        };
        for next in self.tune.grid.neighbours(case).into_iter().filter(|it| self.tune.legal.binary_search(it).is_ok()) {
            if self.judge((condition, next))? == Judgement::Fails
                && side(self, next) == side(self, case).map(|it| it.reverse())
            {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }
}

impl Tune {
    /// Confirms each race's winner, and adds the verdict to the results.
    pub(super) fn settle(
        &self,
        races: &[Race],
        screened: &Screened,
        trials: u64,
        results: &mut Results,
        watcher: &Watcher<'_>,
    ) -> Result<()> {
        let mut jury = Jury { tune: self, screened, trials, watcher, heard: BTreeMap::new() };
        let mut winners = races.iter().map(|race| jury.winner(race)).collect::<Result<Vec<_>>>()?;
        for (cell, case) in screened.keys().zip(&mut results.cases) {
            if let Some((fresh, _)) = jury.heard.remove(cell) {
                *case = fresh;
            }
        }
        let answers = if self.each { winners.clone() } else { vec![winners.remove(0)] };
        let (case, best) = answers[0].clone();
        results.met = answers.iter().all(|(_, setting)| setting.judgement == Judgement::Holds);
        let is_at_a_loss = |setting: &Setting| setting.judgement != Judgement::Holds && setting.beyond.is_none();
        let doubtful = answers.iter().filter(|(_, setting)| !self.each || is_at_a_loss(setting));
        results.warnings.extend(few(doubtful.flat_map(|(case, _)| self.edges(*case)), "such remark"));
        if !results.met && !self.each && !watcher.control.is_stopped() {
            results.parts.extend(self.levers(case, watcher));
        }

        let stored = |&Target { metric, low, high, .. }: &Target| results::Target {
            metric: self.outline.metrics()[metric].name.clone(),
            low: low.is_finite().then_some(low),
            high: high.is_finite().then_some(high),
        };
        let others = races[0].runners.iter().chain(&races[0].dropped).filter(|it| it.case != case && !self.each);
        let runners_up = others.take(RUNNERS_UP.div_ceil(self.conditions.len()).max(2));
        results.tuning = Some(Tuning {
            targets: self.targets.iter().map(stored).collect(),
            best,
            runners_up: runners_up.map(|runner| self.label(runner.case)).collect(),
            by_condition: winners.into_iter().map(|(_, setting)| setting).collect(),
            each: self.each,
            scenario: self.tuned(&answers)?,
        });
        Ok(())
    }

    /// The scenario with the one answer, or with each condition's as a variant.
    fn tuned(&self, answers: &[(usize, Setting)]) -> Result<String> {
        let scenario = &self.outline.scenario;
        let mut tuned = scenario.clone().with_own_effort();
        let variant = |(condition, (case, _)): (&Candidate, &(usize, Setting))| {
            let own = |key: &String| Entry { key: key.clone(), place: None, value: condition.scenario.value_at(key) };
            let changes = condition.varied.iter().map(own).chain(self.grid.changes(*case)).collect();
            Value::table([
                ("name", condition.condition.replace(';', ", ").into()),
                ("set", Data::Table(changes).into()),
            ])
        };
        match self.each {
            true => tuned.set("variant", None, &self.conditions.iter().zip(answers).map(variant).collect())?,
            false => tuned.apply(&self.grid.changes(answers[0].0))?,
        }
        let how = if self.each { "with tuned variants" } else { "tuned" };
        tuned.set("name", None, &format!("{}, {how}", text::shorten(&scenario.title(), 200)).into())?;
        Ok(tuned.to_toml())
    }

    /// A warning for each number that won at an end of its range, where it could have gone further.
    fn edges(&self, case: usize) -> Vec<String> {
        let edge = |(axis, position): (&Axis, usize)| {
            let numbers: Vec<f64> = axis.values.iter().map(Value::number).collect::<Option<_>>()?;
            let (least, most) = match self.outline.scenario.kind_at(&axis.key)? {
                Kind::Rate => (0.0, 1.0),
                Kind::Fraction(range) => {
                    (crate::fraction::to_float(*range.start()), crate::fraction::to_float(*range.end()))
                }
                kind => kind.range().map_or((f64::MIN, f64::MAX), |range| (*range.start() as f64, *range.end() as f64)),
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
    fn levers(&self, case: usize, watcher: &Watcher<'_>) -> Option<Results> {
        let nearest = Candidate::base(&self.outline.scenario).at(&self.grid, case).ok()?.scenario;
        let base = Candidate::base(&nearest.with_default_effort());
        let levers = Sensitivity::within(&base, &|param| !param.section.is_policy(), 10_000, &self.terms).ok()??;
        let levers = levers.results(watcher).ok()?;
        Some(Results { headline: self.targets[0].metric, ..levers.into_part() })
    }
}
