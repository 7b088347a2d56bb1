//! The configuration that all experiments share: the scenario, the metrics asked about, the stopping rule and the
//! shard. Also fills in the parts of the results that are the same for every command.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};

use super::candidate::first_few;
use super::request::Options;
use crate::engine::{Control, MAX_TRIALS};
use crate::error::{Error, Place, Result};
use crate::model::Metrics;
use crate::params::{Data, Kind, Listing, Param, Value};
use crate::results::{Case, Command, Parameter, Results, Shard, Subject, Varied};
use crate::scenario::{Grid, Scenario};
use crate::text;

pub const DEFAULT_TRIALS: u64 = 1_000_000;
/// The trials played before the first look. As in sequential analysis, a look is an interim test of whether to stop.
pub const FIRST_LOOK: u64 = 10_000;
/// A metric that has not varied is not believed to be constant before this many trials.
pub const MIN_TRIALS_IF_CONSTANT: u64 = 1_000_000;
/// The default work of an experiment with many cases, as trials times the mode's `cost`. It takes a few seconds.
pub const BUDGET: u64 = 40_000_000;
const DEFAULT_MAX_TRIALS: u64 = 100_000_000;
const MAX_SHARDS: u64 = 100_000;

/// The shared options that do not set a scenario key, parsed and checked.
#[derive(Clone)]
pub struct CheckedOptions {
    /// The limit on each case's trials, where their number is not fixed.
    pub max_trials: u64,
    /// The names of the metrics that the user asked about.
    pub metrics: Vec<String>,
    /// `--shard K/N` as `(K, N)`, with `K` counted from 1.
    shard: Option<(u64, u64)>,
    summary_only: bool,
}

/// When a case has played enough trials.
#[derive(Clone, Copy)]
pub enum StoppingRule {
    /// After a fixed number of trials.
    Trials(u64),
    /// Once the 95% interval's half-width is this or less.
    Precision(f64),
}

/// What an experiment plays and reports, apart from its list of cases.
#[derive(Clone)]
pub struct Outline {
    pub command: Command,
    pub scenario: Scenario,
    /// The index of the main metric: the first `--metric`, or else the game's first.
    pub headline: usize,
    /// The indices of all the `--metric`s or, if there is none, of the scenario's own `[[metric]]`s.
    pub named: Vec<usize>,
    pub stopping_rule: StoppingRule,
    pub max_trials: u64,
    pub shard: Option<Shard>,
    pub summary_only: bool,
    pub varied: Vec<Varied>,
    pub warnings: Vec<String>,
}

impl CheckedOptions {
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

/// Parses a flag's whole number, from `least` to `most`, in any of the spellings that a scenario accepts.
pub fn count(flag: &str, typed: &str, least: u64, most: u64) -> Result<u64> {
    let value = Value { data: Data::Text(typed.to_owned()), place: Some(Place::new(flag, typed)) };
    Ok(Kind::Whole(least as i64..=most as i64).check(flag, &value)?.whole().map_or(least, |number| number as u64))
}

/// The largest round number of trials for each of `cases` that fits in `budget`, from 1,000 to 1,000,000.
pub fn trials_within_budget(scenario: &Scenario, cases: usize, budget: u64) -> u64 {
    let most = budget / (scenario.mode.cost * cases.max(1) as u64);
    let round = [1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000, 500_000, 1_000_000];
    round.into_iter().rfind(|trials| *trials <= most).unwrap_or(round[0])
}

/// The grid's keys and their values, as the results store them.
pub fn varied(grid: &Grid) -> Vec<Varied> {
    let axes = grid.axes.iter();
    axes.map(|axis| Varied { key: axis.key.clone(), values: axis.values.iter().map(Value::bare).collect() }).collect()
}

impl Outline {
    pub fn new(command: Command, scenario: &Scenario, default_trials: u64, options: &CheckedOptions) -> Result<Self> {
        let asked = options.metrics.iter().map(|name| scenario.metric(name, None)).collect::<Result<IndexSet<_>>>()?;
        let headline = asked.first().copied().or(scenario.metrics().gap()).unwrap_or(0);
        let trials = StoppingRule::Trials(scenario.trials().unwrap_or(default_trials));
        let stopping_rule = scenario.precision(headline)?.map_or(trials, StoppingRule::Precision);
        let shard = match (options.shard, stopping_rule) {
            (None, _) => None,
            (Some(_), _) if !matches!(command, Command::Run | Command::Compare | Command::Sweep) => {
                return Err(
                    Error::new(format!("`{command}` cannot be split into shards")).help("run, compare and sweep can")
                );
            }
            (Some(_), StoppingRule::Precision(_)) => {
                return Err(Error::new("--shard needs a fixed number of trials, not a precision").help("give --trials"));
            }
            (Some((_, of)), StoppingRule::Trials(trials)) if of > trials => {
                return Err(Error::new(format!("{} cannot be split into {of} shards", text::count(trials, "trial"))));
            }
            (Some((number, of)), StoppingRule::Trials(trials)) => Some(Shard { number, of, trials }),
        };
        if options.summary_only && command == Command::Report {
            return Err(Error::new("a report cannot be --summary-only, as its findings rest on the breakdowns")
                .help("leave the flag out, or use `run` or `compare`"));
        }
        Ok(Self {
            command,
            scenario: scenario.clone(),
            headline,
            named: if asked.is_empty() { scenario.own_metrics() } else { Vec::from_iter(asked) },
            stopping_rule,
            max_trials: options.max_trials,
            shard,
            summary_only: options.summary_only,
            varied: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// With `--summary-only`, saves memory by dropping a finished case's breakdowns. The tally is dropped too, unless
    /// it is still needed for a comparison or for merging shards.
    pub fn trimmed(&self, mut case: Case) -> Case {
        if self.summary_only {
            case.counts.take_if(|_| self.command == Command::Sweep && self.shard.is_none());
            case.counts.iter_mut().for_each(|counts| counts.breakdowns = Vec::new());
        }
        case
    }

    pub fn metrics(&self) -> &Metrics {
        self.scenario.metrics()
    }

    /// The number of trials, for an experiment that cannot play to a precision.
    pub fn fixed_trials(&self, most: u64) -> Result<u64> {
        let what = if self.command == Command::Tune { "tune --even".to_owned() } else { self.command.to_string() };
        match self.stopping_rule {
            StoppingRule::Trials(trials) if trials <= most => Ok(trials),
            StoppingRule::Trials(_) => {
                Err(Error::new(format!("`{what}` plays at most {} trials", text::thousands(most)))
                    .help("give fewer --trials"))
            }
            StoppingRule::Precision(_) => {
                Err(Error::new(format!("`{what}` needs a number of trials, not a precision")).help("give --trials"))
            }
        }
    }

    /// The results of an experiment that was stopped before it had anything to tell.
    pub fn interrupted(&self) -> Results {
        Results { partial: true, ..self.results() }
    }

    /// The trial numbers that each case is sure to play: all of a fixed number, or else those before the first look.
    pub fn minimum_trials(&self) -> Range<u64> {
        match self.stopping_rule {
            StoppingRule::Trials(trials) => self.shard.map_or(0..trials, Shard::share),
            StoppingRule::Precision(_) => 0..FIRST_LOOK.min(self.max_trials),
        }
    }

    /// The trials that each case is sure to play, if all its shards are counted.
    pub fn trials_in_all_shards(&self) -> u64 {
        if let StoppingRule::Trials(trials) = self.stopping_rule { trials } else { self.minimum_trials().end }
    }

    /// The total number of trials that `cases` cases are sure to play.
    pub fn minimum_total_trials(&self, cases: usize) -> u64 {
        let Range { start, end } = self.minimum_trials();
        (end - start) * cases as u64
    }

    /// Results with no cases yet: they describe the experiment, which then adds what it finds.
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

    /// Finishes the results: records the trials played, any stop and any missed precision, adds warnings, and works out
    /// the comparisons.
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
        let cases_to_warn_of = if self.command == Command::Sensitivity { 1 } else { usize::MAX };
        let warnings = blind_spots(&results.cases[..cases_to_warn_of.min(results.cases.len())]);
        results.warnings = results.warnings.into_iter().chain(warnings).collect::<IndexSet<_>>().into_iter().collect();
        results.conclude();
        results
    }
}

/// Warnings about rules that the agents never meet. Each names the cases that it applies to, unless it applies to all.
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
    first_few(spots.into_iter().map(warning), "such remark")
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

/// The parameters in use, as the results list them. A table with only a few changed cells is listed at its default,
/// followed by those cells.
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

/// The key, default and value of each changed cell of a table. `None` if the table is unchanged, has different rows, or
/// has more than a few changed cells.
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
