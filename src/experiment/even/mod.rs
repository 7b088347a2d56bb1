//! The `tune --even` command: moves many [`keys`] at once, to level the figures of a [`subject`].
//!
//! It measures the scenario as it is, runs the [`coarse`] search and the fine [`search`] on the game's [`response`], and
//! then confirms the answer on trials that had no part in finding it. That may take several [`attempts`].

mod attempts;
mod coarse;
mod keys;
mod model;
mod response;
mod search;
mod subject;

pub use subject::Subject;

use super::Watcher;
use super::candidate::{Candidate, check_used};
use super::outline::{CheckedOptions, Outline};
use super::plan::Experiment;
use super::race::Target;
use super::tiers;
use crate::engine::Control;
use crate::error::{Error, Place, Result};
use crate::model::{Bans, Method};
use crate::params::{Data, Entry, Kind, Param, Section, Value, percent_advice};
use crate::results::{Change, Command, Levelled, Levelling, Limit, Results};
use crate::scenario::Scenario;
use crate::stats::Estimate;
use crate::text;
use attempts::Answer;
use keys::Key;
use response::Game;
use search::Point;
use subject::{Figure, Measured, Ranked, Sample};

const MOST_TRIALS: u64 = 2_000_000;
/// The confirmation plays this many times the trials of each point of the search.
const CONFIRMATION: u64 = 5;
/// Answers are ranked by their worst miss, in tolerances. A missed target counts as 1, so that the answer fails, plus this
/// share of its own miss.
const WEIGHT_OF_A_TARGET: f64 = 0.25;

pub struct Even {
    outline: Outline,
    subject: Subject,
    keys: Vec<Key>,
    targets: Vec<Target>,
    /// `--within`.
    tolerance: Option<f64>,
    trials: u64,
    search_trials: u64,
}

impl Even {
    pub fn plan(
        scenario: &Scenario,
        subject: Subject,
        (vary, within): (&[String], Option<&str>),
        mut targets: Vec<Target>,
        options: &CheckedOptions,
    ) -> Result<Self> {
        let (keys, passed_over) = keys::parse(scenario, vary)?;
        let entry = |Key { axis, .. }: &Key| Entry {
            key: axis.key.clone(),
            place: Some(axis.place.clone()),
            value: axis.values[0].clone(),
        };
        check_used(&Vec::from_iter(keys.iter().map(entry)), [scenario.clone()].into_iter())?;
        for target in &mut targets {
            target.metric = scenario.metric(&target.name, None)?;
        }
        let tolerance = within.map(|typed| tolerance(typed, subject.metric(scenario).is_percent())).transpose()?;
        let outline = Outline::new(Command::Tune, scenario, tiers::default_trials(scenario), options)?;
        let mut warnings = Candidate::base(scenario).remarks()?;
        warnings.extend((!passed_over.is_empty()).then(|| {
            let keys = Vec::from_iter(passed_over.iter().map(|key| format!("`{key}`")));
            format!("Not varied, as only numbers can be: {}.", text::some_of(&keys, 8))
        }));
        let (trials, outline) = (outline.fixed_trials(MOST_TRIALS)?, Outline { warnings, ..outline });
        Ok(Self { outline, subject, keys, targets, tolerance, trials, search_trials: trials.div_ceil(CONFIRMATION) })
    }

    fn home(&self) -> Point {
        self.keys.iter().map(|key| key.scale.home).collect()
    }

    fn scenario_at(&self, point: &Point) -> Result<Scenario> {
        let mut scenario = self.outline.scenario.clone();
        scenario.apply(&keys::changes(&self.keys, point)).map(|()| scenario)
    }

    /// Fills in the figures after the changes, the tolerance and the missed targets. Returns the worst miss in tolerances,
    /// which is over 1 unless all is met. It goes by the measured game alone, so the same rules get the same verdict
    /// wherever the search began.
    fn judge(&self, levelling: &mut Levelling, figures: &[Figure], measured: &Measured) -> f64 {
        for (levelled, figure) in levelling.figures.iter_mut().zip(figures) {
            levelled.after =
                Some(measured.estimate(figure)).filter(|it| it.estimate.is_some()).unwrap_or(levelled.after);
        }
        let metric = self.subject.metric(&self.outline.scenario);
        let usual = two_digits(self.subject.tolerance(&metric, measured, levelling.centre()));
        let is_met = |target: &Target| measured.value_of(target).is_some_and(|value| target.is_met_by(value));
        let missed = Vec::from_iter(self.targets.iter().filter(|it| !is_met(it)));
        levelling.tolerance = self.tolerance.unwrap_or(usual);
        levelling.missed_targets = missed.iter().map(|it| it.name.clone()).collect();
        let miss =
            |target: &Target| measured.value_of(target).map_or(f64::MAX, |value| target.miss_with_a_margin(value));
        let of_targets = missed.into_iter().map(|it| 1.0 + WEIGHT_OF_A_TARGET * miss(it)).fold(0.0, f64::max);
        levelling.distances().into_iter().map(|distance| distance / levelling.tolerance).fold(of_targets, f64::max)
    }

    /// In a game that is always won or always lost, all options are worth the same. If no target rules that answer out,
    /// this is one that does.
    fn implicit_target(&self, before: &Measured) -> Option<Target> {
        let metrics = self.outline.scenario.metrics();
        let goal = metrics.objective();
        let rate = before.case.as_ref()?.estimate(&goal).estimate.filter(|it| 0.0 < *it && *it < 1.0)?;
        let is_a_rate_of_all = goal.is_percent() && metrics.seat_count().is_none();
        let is_needed = before.ranking.is_some() && self.targets.iter().all(|it| it.name != goal.name);
        (is_a_rate_of_all && is_needed).then(|| Target::away_from_certainty(goal.name, 0, rate))
    }

    /// The numbers of the rules, if none of them is varied.
    fn other_numbers(&self) -> Option<Vec<String>> {
        let scenario = &self.outline.scenario;
        let is_a_number =
            |it: &Param| it.section == Section::Rules && it.used && scenario.value_of(it).number().is_some();
        let numbers = Vec::from_iter(scenario.params().into_iter().filter(is_a_number).map(|it| it.key));
        self.keys.iter().all(|it| !numbers.contains(&it.axis.key)).then_some(numbers)
    }

    /// The keys that are at an end of their range, and hold back a row that is not level or have been moved there for the
    /// sake of others. An option's cells hardly bear on another's worth, so those of an option that is level are left out.
    fn limits(&self, game: &Game<'_>, point: &Point, levelling: &Levelling) -> Vec<Limit> {
        let uneven = levelling.uneven();
        let is_high = |figure: usize| levelling.figures[figure].after.estimate > Some(levelling.centre());
        let figure_of = |key: usize| game.figures.iter().position(|figure| figure.is_of(&self.keys[key]));
        let (mut stuck, mut of_uneven_rows) = (Vec::new(), Vec::new());
        for (key, (Key { scale, .. }, &at)) in self.keys.iter().zip(point).enumerate() {
            match figure_of(key) {
                _ if at > 0 && at + 1 < scale.count => {}
                Some(figure) if uneven.contains(&figure) => of_uneven_rows.push((key, figure, is_high(figure))),
                Some(_) if matches!(self.subject, Subject::Choice(_)) => {}
                _ => stuck.extend((at != scale.home).then_some(key)),
            }
        }
        stuck.extend(game.held_back(point, of_uneven_rows).unwrap_or_default());
        stuck.sort_unstable();
        let limit = |key: usize| {
            let (axis, at) = (&self.keys[key].axis, point[key]);
            Limit {
                key: axis.key.clone(),
                value: axis.values[at].bare(),
                is_the_lowest: at == 0,
                figure: figure_of(key),
            }
        };
        stuck.into_iter().map(limit).collect()
    }

    /// Fills in the changes at this point, the scenario with them, and the copies of the tables.
    fn write_down(&self, point: &Point, levelling: &mut Levelling, warnings: &mut Vec<String>) -> Result<()> {
        let change = |(key, after): (&Key, &Value)| Change {
            key: key.axis.key.clone(),
            before: key.axis.values[key.scale.home].bare(),
            after: after.bare(),
        };
        levelling.changes = keys::changed(&self.keys, point).map(change).collect();
        let (scenario, mut tuned) = (&self.outline.scenario, self.scenario_at(point)?.without_stopping_flags());
        let title = text::shorten(scenario.title().trim_end_matches(", tuned"), 200);
        tuned.set("name", None, &format!("{title}, tuned").into())?;
        levelling.scenario = tuned.to_toml();
        let changes_a_cell = keys::changed(&self.keys, point).any(|(key, _)| key.cell.is_some());
        match if changes_a_cell { tuned.changed_files() } else { Some(Vec::new()) } {
            Some(files) => levelling.files = files,
            None => warnings.push("There is no changed copy of the table, as some of its changes cannot be written into its file. tuned.toml has them all.".into()),
        }
        let others = keys::changed(&self.keys, point).filter(|(key, _)| key.cell.is_none());
        let others = Vec::from_iter(others.map(|(key, after)| format!("`{}` to {}", key.axis.key, after.bare())));
        warnings.extend((!levelling.files.is_empty() && !others.is_empty()).then(|| {
            let others = text::some_of(&others, 8);
            format!("The changed copy of the table has only the changes to its cells. If you use it, also change {others} in your rules. tuned.toml has every change.")
        }));
        Ok(())
    }

    /// Plays trials that the search leaves alone. Each attempt has its own.
    fn on_fresh_dice(
        &self,
        candidate: &Candidate,
        attempt: u64,
        when: &str,
        control: &Control,
    ) -> Result<Option<Measured>> {
        control.set_activity(format!("Measuring the game {when}"));
        let first = self.search_trials + attempt * self.trials;
        let trials = first..first + self.trials;
        self.subject.measure(
            candidate,
            &Sample { trials, has_metrics: true, ranked: Ranked::All, adapts: true },
            control,
        )
    }
}

/// Rounds a tolerance, so that it reads well.
fn two_digits(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}

/// Reads `--within`.
fn tolerance(typed: &str, is_percent: bool) -> Result<f64> {
    let value = Value { data: Data::Text(typed.to_owned()), place: Some(Place::new("--within", typed)) };
    let value = Kind::Number.check("--within", &value)?;
    match value.number().unwrap_or(0.0) {
        ..=0.0 => Err(value.error("--within must be above 0")),
        0.5.. if is_percent => {
            Err(percent_advice(value.error(format!("any rates are within {}", value.as_typed())), &value))
        }
        tolerance => Ok(tolerance),
    }
}

impl Experiment for Even {
    fn play(mut self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let (control, base) = (watcher.control, Candidate::base(&self.outline.scenario));
        let Some(before) = self.on_fresh_dice(&base, 0, "as it is", control)? else {
            return Ok(self.outline.interrupted());
        };
        let given_targets = self.targets.iter().map(Target::stored).collect();
        self.targets.extend(self.implicit_target(&before));
        let (scenario, subject) = (&self.outline.scenario, &self.subject);
        let (metric, fair_share) = (subject.metric(scenario), subject.fair_share(scenario, &before));
        let (mut figures, seldom) = (subject.figures(&before), before.options(|it| it.is_seldom_offered));
        let game = |figures| Game::new(&self, (figures, &before), base.clone(), control);
        let Ok(too_dear) = game(&seldom).within_reach() else { return Ok(self.outline.interrupted()) };
        figures.extend(too_dear);
        let unbannable = before.options(|it| it.method == Method::Unbannable);
        if figures.len() < 2 && !unbannable.is_empty() {
            let cause = "as a banned option is still taken whenever it is the only legal one";
            return Err(Error::new(format!("the worths of `{}` cannot be measured, {cause}", subject.name()))
                .help(Bans::HOW_TO_HOLD));
        } else if figures.len() < 2 {
            let cause = format!(
                "`{}` has nothing to level, as fewer than two of its figures came up often enough",
                subject.name()
            );
            return Err(Error::new(cause)
                .help("play more --trials, or see what comes up with `tabletune run` or `tabletune tiers`"));
        }
        let unchanged =
            |it: &Figure| Levelled { name: it.name.clone(), before: before.estimate(it), after: before.estimate(it) };
        let left_out = before.options(|option| figures.iter().all(|it| it.name != option.name));
        let mut levelling = Levelling {
            left_out: left_out.into_iter().map(|it| it.name).collect(),
            unbannable: unbannable.into_iter().map(|it| it.name).collect(),
            name: subject.name().to_owned(),
            is_a_choice: matches!(subject, Subject::Choice(_)),
            is_percent: metric.is_percent(),
            tolerance: 0.0,
            fair_share,
            figures: figures.iter().map(unchanged).collect(),
            targets: given_targets,
            missed_targets: Vec::new(),
            changes: Vec::new(),
            is_confirmed: true,
            limits: Vec::new(),
            other_numbers: self.other_numbers(),
            scenario: String::new(),
            files: Vec::new(),
        };
        let first_miss = self.judge(&mut levelling, &figures, &before);
        let mut is_met = first_miss <= 1.0;
        let mut results = Results { cases: Vec::from_iter(before.case.clone()), ..self.outline.results() };

        let (mut best, mut point) = (None, self.home());
        if !is_met {
            self.level(game(&figures), (&levelling, first_miss), &mut best)?;
        }
        levelling.is_confirmed = best.as_ref().map_or(!control.is_stopped(), |it| it.confirmation.is_some());
        if let Some(Answer { found, confirmation }) = best {
            for (levelled, figure) in levelling.figures.iter_mut().zip(found.figures) {
                levelled.after = Estimate::bare(Some(figure));
            }
            is_met = confirmation.as_ref().is_some_and(|after| self.judge(&mut levelling, &figures, after) <= 1.0);
            results.cases.extend(confirmation.and_then(|it| it.case));
            point = found.point;
        }
        results.met = levelling.is_confirmed && is_met;
        if levelling.is_confirmed && !results.met {
            let game = Game::new(&self, (&figures, &before), Candidate::base(&self.scenario_at(&point)?), control);
            levelling.limits = self.limits(&game, &point, &levelling);
        }
        self.write_down(&point, &mut levelling, &mut results.warnings)?;
        Ok(self.outline.conclude(Results { levelling: Some(levelling), ..results }, true, control))
    }
}
