//! A request that has been checked, and is ready to be played.

use std::cmp::Reverse;

use super::Watcher;
use super::candidate::{Candidate, few};
use super::check::Check;
use super::compare::Compare;
use super::exact::{Odds, Solve};
use super::lineup::Lineup;
use super::outline::{Effort, Outline, Terms};
use super::race::Target;
use super::replay::Replay;
use super::report::Report;
use super::request::{Options, Question, Request};
use super::run::Run;
use super::sensitivity::Sensitivity;
use super::strategy::Strategy;
use super::sweep::Sweep;
use super::tune::Tune;
use crate::engine::Control;
use crate::error::{Error, Place, Result};
use crate::results::{Asked, Command, Flags, Results, Shard};
use crate::scenario::{Scenario, split_flag};
use crate::system;

/// Enough to meet most of the values and rows that a case will have.
const TASTING_TRIALS: u64 = 2000;

/// One kind of question, planned.
pub(super) trait Experiment: Send {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results>;

    /// The share of the trials that it will play, if not all.
    fn shard(&self) -> Option<Shard> {
        None
    }

    /// How many cases it will keep in full, with the outline and one case that are typical of them.
    fn bulk(&self) -> Option<(usize, &Outline, Candidate)> {
        None
    }
}

/// A little of an experiment, from which to tell the size of all of it.
pub struct Foretaste {
    /// With one case.
    pub results: Results,
    pub cases: usize,
    /// The least that each case will play.
    pub trials: u64,
}

pub struct Plan {
    /// The first scenario, with the options laid over it.
    pub scenario: Scenario,
    /// Doubts about the rules, and settings that can have no effect.
    pub cautions: Vec<Error>,
    /// What the results will hold of those, and of the request's cautions.
    cautions_in_words: Vec<String>,
    notes: Vec<String>,
    options: Options,
    asked: Asked,
    command_line: String,
    experiment: Box<dyn Experiment>,
}

impl Plan {
    pub fn of(request: &Request) -> Result<Self> {
        let mut terms = Terms::of(&request.options)?;
        request.options.set.iter().try_for_each(|change| check_key_shared(&request.scenarios, change))?;
        let scenarios = request.scenarios.iter().map(|scenario| with_options(scenario, &request.options));
        let mut scenarios = scenarios.collect::<Result<Vec<_>>>()?;
        let (mut targets, Options { metric, given, .. }) = (Vec::new(), &request.options);
        if let Question::Tune { target, .. } = &request.question {
            let read = |typed: &String| Target::parse(&mut scenarios[0], typed, given.as_deref());
            targets = target.iter().map(read).collect::<Result<Vec<_>>>()?;
        }
        if metric.is_empty() && given.is_some() && targets.is_empty() {
            return Err(Error::new("--given applies to each --metric, and there is none")
                .help("add one, as in --metric turns --given win"));
        }
        let is_a_comparison = request.question.command() == Command::Compare;
        if is_a_comparison {
            share_own_metrics(&mut scenarios)?;
        }
        let ask = |typed: &String| ask_about(&mut scenarios, typed, given.as_deref(), is_a_comparison);
        terms.metrics = metric.iter().map(ask).collect::<Result<_>>()?;
        scenarios.iter().try_for_each(Scenario::validate)?;
        let (scenario, terms) = (&scenarios[0], &terms);
        let experiment: Box<dyn Experiment> = match &request.question {
            Question::Sweep { vary } | Question::Tune { vary, .. } if vary.is_empty() => {
                return Err(missing("--vary", "KEY=VALUES, with values such as 1..6 or a,b,c"));
            }
            Question::Tune { target, .. } if target.is_empty() => {
                return Err(missing("--target", "METRIC=VALUE, or a band such as METRIC=0.55..0.65"));
            }
            Question::Run => Box::new(Run::plan(scenario, terms)?),
            Question::Compare { variant, across } => Box::new(Compare::plan(&scenarios, variant, across, terms)?),
            Question::Sweep { vary } => Box::new(Sweep::plan(scenario, vary, terms)?),
            Question::Tune { each: true, across, .. } if across.is_empty() => {
                return Err(Error::new("--each tunes each condition of --across, and there is none")
                    .help("add one, as in --across party.players=2..6"));
            }
            Question::Tune { vary, across, each, .. } => {
                Box::new(Tune::plan(scenario, [vary, across], targets, *each, terms)?)
            }
            Question::Sensitivity { origin } => Box::new(Sensitivity::plan(scenario, origin, terms)?),
            Question::Check { across } => Box::new(Check::plan(&scenarios, across, terms)?),
            Question::Report => Box::new(Report::plan(scenario, terms)?),
            Question::Replay(which) => Box::new(Replay::plan(scenario, which, terms)?),
            Question::Strategy => Box::new(Strategy::plan(scenario, terms)?),
            Question::Odds => Box::new(Odds::plan(scenario, terms)?),
            Question::Solve { optimal } => Box::new(Solve::plan(scenario, *optimal, terms)?),
        };
        let cautions =
            Vec::from_iter(scenarios.iter().flat_map(|it| it.doubts.iter().cloned().chain(it.idle_settings())));
        Ok(Self {
            scenario: scenario.clone(),
            cautions_in_words: few(request.cautions.iter().chain(&cautions).map(Error::in_a_sentence), "such warning"),
            cautions,
            notes: request.notes.clone(),
            options: request.options.clone(),
            asked: request.asked(&scenarios),
            command_line: request.command_line(),
            experiment,
        })
    }

    pub fn shard(&self) -> Option<Shard> {
        self.experiment.shard()
    }

    /// Plays a little of one case, if so many cases of so many trials are `worth_it`.
    pub fn foretaste(&self, worth_it: impl Fn(usize, u64) -> bool) -> Option<Foretaste> {
        let (cases, outline, candidate) = self.experiment.bulk()?;
        let trials = outline.certain_work(1);
        if !worth_it(cases, trials) {
            return None;
        }
        let short = Outline { effort: Effort::Trials(trials.min(TASTING_TRIALS)), shard: None, ..outline.clone() };
        let uncounted = Control::default();
        let mut lineup = Lineup::new(std::slice::from_ref(&candidate), &Watcher::new(&uncounted));
        lineup.play(&short).ok()?;
        let mut results = Results { cases: vec![outline.kept(lineup.into_cases().next()?)], ..outline.results() };
        results.shed();
        Some(Foretaste { results, cases, trials })
    }

    /// After a stop the results are partial, and may be empty.
    pub fn play(self, watcher: &Watcher<'_>) -> Result<Results> {
        let mut results = self.experiment.play(watcher).map_err(|error| with_replay(error, &self.options))?;
        results.shed();
        results.warnings.splice(0..0, self.notes);
        Ok(Results {
            reproduce: self.command_line,
            asked: Some(self.asked),
            cautions: self.cautions_in_words,
            ..results
        })
    }
}

/// Adds the command that shows a trial up to its fault.
fn with_replay(error: Error, options: &Options) -> Error {
    let Some(trial) = error.trial() else { return error };
    let changes: indexmap::IndexSet<_> = options.set.iter().chain(&trial.changes).collect();
    let flags = Flags::default().with("set", changes).with("seed", &options.seed).with("trial", [trial.number]);
    let start = ["tabletune".to_owned(), "replay".to_owned(), system::operand(&trial.source)];
    let command = system::command_line(start.into_iter().chain(flags.words()));
    error.note(format!("to see how it came to this: {command}"))
}

fn missing(flag: &str, form: &str) -> Error {
    Error::new(format!("{flag} is required")).help(format!("add {flag} {form}"))
}

fn with_options(scenario: &Scenario, options: &Options) -> Result<Scenario> {
    let mut scenario = scenario.clone();
    options.set.iter().try_for_each(|change| scenario.set_flag("--set", change))?;
    for (flag, key, value) in [
        ("--trials", "run.trials", &options.trials),
        ("--precision", "run.precision", &options.precision),
        ("--seed", "run.seed", &options.seed),
    ] {
        if let Some(value) = value {
            scenario.set_typed(key, None, &Place::new(flag, value.trim()))?;
        }
    }
    scenario.measured()
}

/// Scenarios that are compared all report the own metrics of any of them, as far as their games allow.
fn share_own_metrics(scenarios: &mut [Scenario]) -> Result<()> {
    let as_written = scenarios.to_vec();
    for scenario in scenarios {
        as_written.iter().try_for_each(|other| scenario.take_metrics_of(other))?;
    }
    Ok(())
}

fn check_key_shared(scenarios: &[Scenario], change: &str) -> Result<()> {
    let (key, _) = split_flag("--set", change)?;
    let is_unknown = |it: &Scenario| it.kind_at(key.text()).is_none() && it.clone().set_flag("--set", change).is_err();
    match (scenarios.iter().find(|it| it.kind_at(key.text()).is_some()), scenarios.iter().find(|it| is_unknown(it))) {
        (Some(with), Some(without)) => Err(Error::new(format!(
            "{} has `{}`, but {} has not, and --set changes them all",
            with.source,
            key.text(),
            without.source
        ))
        .at(&key)
        .help("change it in the file that has it")),
        _ => Ok(()),
    }
}

/// Adds what one `--metric` asks about to each scenario, and returns its name. In a comparison it is enough that one
/// scenario has it.
fn ask_about(scenarios: &mut [Scenario], typed: &str, given: Option<&str>, is_a_comparison: bool) -> Result<String> {
    let place = Place::new("--metric", typed.trim());
    let mut answers: Vec<_> =
        scenarios.iter_mut().map(|it| (it.ask_about(&place, given), it.metrics().len())).collect();
    // Of several errors, that of the game with the most metrics is the likeliest to suggest the one that was meant.
    answers.sort_by_key(|(answer, metrics)| {
        (answer.is_ok() != is_a_comparison, answer.is_err().then_some(Reverse(*metrics)))
    });
    answers.swap_remove(0).0
}
