//! What the plans of all experiments share: what is asked about, and how long to play.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};

use super::candidate::few;
use super::request::Options;
use crate::engine::{Control, MAX_TRIALS};
use crate::error::{Error, Place, Result};
use crate::model::Metrics;
use crate::params::{Data, Kind, Listing, Param, Value};
use crate::results::{Case, Command, Parameter, Results, Shard, Subject, Varied};
use crate::scenario::{Grid, Scenario};
use crate::text;

pub const DEFAULT_TRIALS: u64 = 1_000_000;
pub const FIRST_LOOK: u64 = 10_000;
/// A metric that has not varied is not believed to be constant before this many trials.
pub const LONG_RUN: u64 = 1_000_000;
/// What an experiment with many cases spends unless told, in the units of a mode's `cost`: a few seconds' worth.
pub const BUDGET: u64 = 40_000_000;
const DEFAULT_MAX_TRIALS: u64 = 100_000_000;
const MAX_SHARDS: u64 = 100_000;

/// The options that are no keys of a scenario.
#[derive(Clone)]
pub struct Terms {
    /// For each case, where the number of trials is not fixed.
    pub max_trials: u64,
    /// The names of the metrics that the user asked about.
    pub metrics: Vec<String>,
    /// Which share to play, from 1, and of how many.
    shard: Option<(u64, u64)>,
    summary_only: bool,
}

/// How long each case is played.
#[derive(Clone, Copy)]
pub enum Effort {
    Trials(u64),
    /// Until the interval's half-width is this or less.
    Precision(f64),
}

#[derive(Clone)]
pub struct Outline {
    pub command: Command,
    pub scenario: Scenario,
    /// The position of the metric that is asked about.
    pub headline: usize,
    /// The positions of all that are asked about or, if none is, of the scenario's own.
    pub named: Vec<usize>,
    pub effort: Effort,
    pub max_trials: u64,
    pub shard: Option<Shard>,
    pub summary_only: bool,
    pub varied: Vec<Varied>,
    pub warnings: Vec<String>,
}

impl Terms {
    pub fn of(options: &Options) -> Result<Self> {
        let shard = |shard: &String| {
            let malformed = || Error::new("--shard takes two numbers, as in 3/8").at(&Place::new("--shard", shard));
            let (number, of) = shard.split_once('/').ok_or_else(malformed)?;
            let of = count("--shard N", of, 1, MAX_SHARDS)?;
            Ok((count("--shard K", number, 1, of)?, of))
        };
        let most = options.max_trials.as_ref();
        Ok(Self {
            max_trials: most.map_or(Ok(DEFAULT_MAX_TRIALS), |most| count("--max-trials", most, 1, MAX_TRIALS))?,
            metrics: Vec::new(),
            shard: options.shard.as_ref().map(shard).transpose()?,
            summary_only: options.summary_only,
        })
    }
}

/// A flag's whole number, in any of the spellings that a scenario accepts.
pub fn count(flag: &str, typed: &str, least: u64, most: u64) -> Result<u64> {
    let value = Value { data: Data::Text(typed.to_owned()), place: Some(Place::new(flag, typed)) };
    Ok(Kind::Whole(least as i64..=most as i64).check(flag, &value)?.whole().map_or(least, |number| number as u64))
}

/// A round number of trials for each of `cases`, which `budget` pays for.
pub fn affordable(scenario: &Scenario, cases: usize, budget: u64) -> u64 {
    let most = budget / (scenario.mode.cost * cases.max(1) as u64);
    let round = [1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000, 500_000, 1_000_000];
    round.into_iter().rfind(|trials| *trials <= most).unwrap_or(round[0])
}

pub fn varied(grid: &Grid) -> Vec<Varied> {
    let axes = grid.axes.iter();
    axes.map(|axis| Varied { key: axis.key.clone(), values: axis.values.iter().map(Value::bare).collect() }).collect()
}

impl Outline {
    pub fn new(command: Command, scenario: &Scenario, default_trials: u64, terms: &Terms) -> Result<Self> {
        let asked = terms.metrics.iter().map(|name| scenario.metric(name, None)).collect::<Result<IndexSet<_>>>()?;
        let headline = asked.first().copied().unwrap_or(0);
        let trials = Effort::Trials(scenario.trials().unwrap_or(default_trials));
        let effort = scenario.precision(headline)?.map_or(trials, Effort::Precision);
        let shard = match (terms.shard, effort) {
            (None, _) => None,
            (Some(_), _) if !matches!(command, Command::Run | Command::Compare | Command::Sweep) => {
                return Err(
                    Error::new(format!("`{command}` cannot be split into shards")).help("run, compare and sweep can")
                );
            }
            (Some(_), Effort::Precision(_)) => {
                return Err(Error::new("--shard needs a fixed number of trials, not a precision").help("give --trials"));
            }
            (Some((_, of)), Effort::Trials(trials)) if of > trials => {
                return Err(Error::new(format!("{} cannot be split into {of} shards", text::count(trials, "trial"))));
            }
            (Some((number, of)), Effort::Trials(trials)) => Some(Shard { number, of, trials }),
        };
        if terms.summary_only && command == Command::Report {
            return Err(Error::new("a report cannot be --summary-only, as its findings rest on the breakdowns")
                .help("leave the flag out, or use `run` or `compare`"));
        }
        Ok(Self {
            command,
            scenario: scenario.clone(),
            headline,
            named: if asked.is_empty() { scenario.own_metrics() } else { Vec::from_iter(asked) },
            effort,
            max_trials: terms.max_trials,
            shard,
            summary_only: terms.summary_only,
            varied: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// What is kept of a case while the others play. A summary needs its tally only to compare it or to join it.
    pub fn kept(&self, mut case: Case) -> Case {
        if self.summary_only {
            case.counts.take_if(|_| self.command == Command::Sweep && self.shard.is_none());
            case.counts.iter_mut().for_each(|counts| counts.breakdowns = Vec::new());
        }
        case
    }

    pub fn metrics(&self) -> &Metrics {
        self.scenario.metrics()
    }

    /// The trials of each case that are played whatever they show.
    pub fn certain_trials(&self) -> Range<u64> {
        match self.effort {
            Effort::Trials(trials) => self.shard.map_or(0..trials, Shard::share),
            Effort::Precision(_) => 0..FIRST_LOOK.min(self.max_trials),
        }
    }

    /// How many trials that is for so many cases.
    pub fn certain_work(&self, cases: usize) -> u64 {
        let Range { start, end } = self.certain_trials();
        (end - start) * cases as u64
    }

    /// Results that say what was asked, for the experiment to add what it found.
    pub fn results(&self) -> Results {
        let scenario = &self.scenario;
        Results {
            seed: scenario.seed(),
            shard: self.shard,
            summary_only: self.summary_only,
            scenario: scenario.resolved(),
            parameters: parameters(scenario),
            headline: self.headline,
            named: self.named.clone(),
            varied: self.varied.clone(),
            warnings: self.warnings.clone(),
            ..Results::new(self.command, subject(scenario), self.metrics().clone())
        }
    }

    /// Notes how the playing ended, and works out the comparisons.
    pub fn conclude(&self, mut results: Results, is_precise: bool, control: &Control) -> Results {
        results.total_trials = control.played();
        results.partial = control.is_stopped();
        if !is_precise && !results.partial {
            results.met = false;
            let limit = text::count(text::thousands(self.max_trials), "trial");
            results
                .warnings
                .push(format!("The precision was not reached within the limit of {limit}; --max-trials raises it."));
        }
        let told = if self.command == Command::Sensitivity { 1 } else { usize::MAX };
        let warnings = blind_spots(&results.cases[..told.min(results.cases.len())]);
        results.warnings = results.warnings.into_iter().chain(warnings).collect::<IndexSet<_>>().into_iter().collect();
        results.conclude();
        results
    }
}

/// What the agents never meet, each with the cases that it is true of unless that is all.
fn blind_spots(cases: &[Case]) -> Vec<String> {
    let adapted = cases.iter().filter(|case| !case.holds_habits);
    let mut spots = IndexMap::<&str, Vec<&str>>::new();
    for case in adapted.clone() {
        case.blind_spots.iter().for_each(|spot| spots.entry(spot).or_default().push(&case.name));
    }
    let warning = |(spot, names): (&str, Vec<&str>)| match names.len() == adapted.clone().count() {
        true => spot.to_owned(),
        false => format!("In {}: {}", text::some_of(&names, 3), text::uncapitalize(spot)),
    };
    few(spots.into_iter().map(warning), "such remark")
}

fn subject(scenario: &Scenario) -> Subject {
    let (game, mode) = (&scenario.game, &scenario.mode);
    Subject {
        title: scenario.title(),
        short_name: scenario.short_name(),
        notes: scenario.notes().map(str::to_owned),
        game: game.name.clone(),
        game_title: game.title.clone(),
        mode: mode.name.clone(),
        noun: mode.noun.clone(),
        agent: scenario.agent_name(),
        agents: game.agents.clone(),
        credit: game.credit.clone(),
        caveat: game.caveat.clone(),
    }
}

fn parameters(scenario: &Scenario) -> Vec<Parameter> {
    let is_listed = |param: &&Param| param.used && (!param.is_seat() || *scenario.value_of(param) != param.default);
    let describe = |param: &Param| Parameter {
        key: param.key.clone(),
        value: scenario.value_of(param).to_string(),
        default: param.default.to_string(),
        origin: param.origin,
        section: param.section,
        meaning: param.meaning.clone(),
    };
    let with_cells = |param: &Param| {
        let (whole, cells) = (describe(param), changed_cells(param, scenario.value_of(param)));
        let cell = |(key, default, value): (String, &Value, &Value)| Parameter {
            key,
            value: value.to_string(),
            default: default.to_string(),
            ..whole.clone()
        };
        let cells: Vec<_> = cells.into_iter().flatten().map(cell).collect();
        let table = if cells.is_empty() { whole } else { Parameter { value: whole.default.clone(), ..whole } };
        [table].into_iter().chain(cells)
    };
    scenario.params().iter().filter(is_listed).flat_map(with_cells).collect()
}

/// Each with its key, its default and its value. `None` unless this is a table of which just a few cells have changed.
fn changed_cells<'a>(table: &'a Param, rows: &'a Value) -> Option<Vec<(String, &'a Value, &'a Value)>> {
    const FEW: usize = 20;
    let (was, mut changed) = (&table.default, Vec::new());
    if table.listing != Listing::Cells || was == rows || was.row_keys() != rows.row_keys() {
        return None;
    }
    for ((name, old), new) in was.row_keys().iter().zip(was.items()).zip(rows.items()) {
        for cell in old.entries() {
            let value = new.field(&cell.key)?;
            changed.extend(
                (*value != cell.value).then(|| (format!("{}.{name}.{}", table.key, cell.key), &cell.value, value)),
            );
        }
    }
    (changed.len() <= FEW).then_some(changed)
}
