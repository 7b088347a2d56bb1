//! The last stage of `tune`: confirms each race's winner on held-out trials, so that selection bias (the winner's
//! curse) does not flatter it. Then writes the verdict, the warnings and the tuned scenario into the results.

use std::collections::BTreeMap;

use super::{Cell, Race, Screened, Tune};
use crate::error::Result;
use crate::experiment::Watcher;
use crate::experiment::candidate::{Candidate, first_few};
use crate::experiment::check::judge;
use crate::experiment::race::Target;
use crate::experiment::sensitivity::Sensitivity;
use crate::params::{Data, Entry, Kind, Value};
use crate::results::{Case, Judgement, Results, Setting, Tuning};
use crate::scenario::Axis;
use crate::text;

/// About how many runners-up the results list. With several conditions they list fewer.
const RUNNERS_UP: usize = 4;
/// How many of a race's leaders are tested, at most, in search of one that meets the targets.
const MAX_CONFIRMATIONS: usize = 3;

/// Tests cells against the targets on held-out trials, which played no part in choosing them.
struct Validator<'a> {
    tune: &'a Tune,
    screened: &'a Screened,
    trials: u64,
    watcher: &'a Watcher<'a>,
    /// The outcome for each cell that has been tested, so that none is tested twice.
    validated: BTreeMap<Cell, (Case, Judgement)>,
}

impl Validator<'_> {
    /// A cell as the tuned scenario would play it. Its agent learns that scenario from scratch, and may then play better
    /// than one that has adapted from the old. With `--each`, the tuned scenario's base is the old one.
    fn as_tuned(&self, cell @ (_, case): Cell) -> Candidate {
        let (Tune { outline, grid, each, .. }, (screened, _)) = (self.tune, &self.screened[&cell]);
        match Candidate::base(&outline.scenario).at(grid, case) {
            Ok(tuned) if !each => screened.with_base(&tuned.scenario),
            _ => screened.clone(),
        }
    }

    /// Tests a cell, unless it has been tested, and returns its worst judgement over the targets.
    fn judge(&mut self, cell: Cell) -> Result<Judgement> {
        let (Tune { targets, outline, .. }, trials) = (self.tune, self.trials);
        let bounds: Vec<_> = targets.iter().map(|target| target.bounds(&outline.metrics()[target.metric])).collect();
        if !self.validated.contains_key(&cell)
            && let Some((case, checks)) =
                judge(&self.as_tuned(cell), &bounds, trials, (trials, outline.max_trials), self.watcher)?
        {
            self.validated
                .insert(cell, (case, checks.iter().map(|it| it.judgement).fold(Judgement::Holds, Judgement::max)));
        }
        Ok(self.validated.get(&cell).map_or(Judgement::Undecided, |(_, judgement)| *judgement))
    }

    /// Tests a race's leaders, and returns the winning case of the grid with its verdict.
    fn winner(&mut self, race: &Race) -> Result<(usize, Setting)> {
        for contender in race.contenders.iter().take(MAX_CONFIRMATIONS) {
            let worst = |worst: Judgement, &condition| self.judge((condition, contender.case)).map(|it| it.max(worst));
            if race.conditions.iter().try_fold(Judgement::Holds, worst)? == Judgement::Holds
                || contender.score.lower > 1.0
            {
                break;
            }
        }
        // Looking for a neighbour across the target tests more cases, and one of them may become the best. So repeat
        // until the best stays the same.
        let (case, judgement, beyond) = loop {
            let best @ (case, judgement) = self.best_validated(race);
            let beyond = match race.conditions[..] {
                [only] if judgement == Judgement::Fails => self.neighbour_across_target(only, case)?,
                _ => None,
            };
            if self.best_validated(race) == best {
                break (case, judgement, beyond);
            }
        };
        let setting = Setting { label: self.tune.label(case), condition: String::new(), judgement, beyond: None };
        let [only] = race.conditions[..] else { return Ok((case, setting)) };
        let (condition, beyond) = (self.tune.conditions[only].condition.clone(), beyond.map(|it| self.tune.label(it)));
        Ok((case, Setting { condition, beyond, ..setting }))
    }

    /// The best of the tested cases: the first in the race's order that meets the targets or, failing that, the one
    /// with the smallest miss among those with the best judgement.
    fn best_validated(&self, race: &Race) -> (usize, Judgement) {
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
                    let (played, judgement) = self.validated.get(&(condition, case))?;
                    let miss = if *judgement == Judgement::Holds { 0.0 } else { miss(played) };
                    Some((case, worst.max(*judgement), most.max(miss)))
                },
            )
        };
        let validated = race.contenders.iter().chain(&race.dropped).filter_map(|contender| standing(contender.case));
        let best = validated.min_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2)));
        best.map_or((race.contenders[0].case, Judgement::Undecided), |(case, judgement, _)| (case, judgement))
    }

    /// Finds a neighbour of `case` in the grid that misses the target on the opposite side, which shows that one step
    /// jumps over the target. `None` if there are several targets.
    fn neighbour_across_target(&mut self, condition: usize, case: usize) -> Result<Option<usize>> {
        let [target] = &self.tune.targets[..] else { return Ok(None) };
        let side = |validator: &Self, case: usize| {
            let (played, _) = validator.validated.get(&(condition, case))?;
            Some(target.side(played.estimate(&validator.tune.outline.metrics()[target.metric]).estimate?))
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
    pub(super) fn confirm_winners(
        &self,
        races: &[Race],
        screened: &Screened,
        trials: u64,
        results: &mut Results,
        watcher: &Watcher<'_>,
    ) -> Result<()> {
        let mut validator = Validator { tune: self, screened, trials, watcher, validated: BTreeMap::new() };
        let mut winners = races.iter().map(|race| validator.winner(race)).collect::<Result<Vec<_>>>()?;
        for (cell, case) in screened.keys().zip(&mut results.cases) {
            if let Some((fresh, _)) = validator.validated.remove(cell) {
                *case = fresh;
            }
        }
        let answers = if self.each { winners.clone() } else { vec![winners.remove(0)] };
        let (case, best) = answers[0].clone();
        results.met = answers.iter().all(|(_, setting)| setting.judgement == Judgement::Holds);
        let is_unexplained_miss = |setting: &Setting| setting.judgement != Judgement::Holds && setting.beyond.is_none();
        let doubtful = answers.iter().filter(|(_, setting)| !self.each || is_unexplained_miss(setting));
        results.warnings.extend(first_few(doubtful.flat_map(|(case, _)| self.edge_warnings(*case)), "such remark"));
        if !results.met && !self.each && !watcher.control.is_stopped() {
            results.parts.extend(self.sensitivity_at(case, watcher));
        }

        let others = races[0].contenders.iter().chain(&races[0].dropped).filter(|it| it.case != case && !self.each);
        let runners_up = others.take(RUNNERS_UP.div_ceil(self.conditions.len()).max(2));
        results.tuning = Some(Tuning {
            targets: self.targets.iter().map(Target::stored).collect(),
            best,
            runners_up: runners_up.map(|contender| self.label(contender.case)).collect(),
            by_condition: winners.into_iter().map(|(_, setting)| setting).collect(),
            each: self.each,
            scenario: self.tuned(&answers)?,
        });
        Ok(())
    }

    /// The text of `tuned.toml`: the scenario with the winning setting or, with `--each`, with a variant for each
    /// condition.
    fn tuned(&self, answers: &[(usize, Setting)]) -> Result<String> {
        let scenario = &self.outline.scenario;
        let mut tuned = scenario.clone().without_stopping_flags();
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
    fn edge_warnings(&self, case: usize) -> Vec<String> {
        let edge = |(axis, position): (&Axis, usize)| {
            let numbers: Vec<f64> = axis.values.iter().map(Value::number).collect::<Option<_>>()?;
            let kind = self.outline.scenario.kind_at(&axis.key)?;
            let (least, most) = if matches!(kind, Kind::Rate) {
                (0.0, 1.0)
            } else if let Kind::Fraction(range) = kind {
                (crate::fraction::to_float(*range.start()), crate::fraction::to_float(*range.end()))
            } else {
                kind.range().map_or((f64::MIN, f64::MAX), |range| (*range.start() as f64, *range.end() as f64))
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

    /// A sensitivity analysis around `case`, to show which other keys would move the first target's metric.
    fn sensitivity_at(&self, case: usize, watcher: &Watcher<'_>) -> Option<Results> {
        let nearest = Candidate::base(&self.outline.scenario).at(&self.grid, case).ok()?.scenario;
        let base = Candidate::base(&nearest.without_stopping_rule());
        let sensitivity =
            Sensitivity::of_params(&base, &|param| !param.section.is_policy(), 10_000, &self.options).ok()??;
        let sensitivity = sensitivity.results(watcher).ok()?;
        Some(Results { headline: self.targets[0].metric, ..sensitivity.into_part() })
    }
}
