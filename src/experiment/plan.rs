//! Validates a request and builds the experiment for its command. The resulting [`Plan`] is ready to be played.

use std::cmp::Reverse;

use super::Watcher;
use super::candidate::{Candidate, first_few};
use super::check::Check;
use super::compare::Compare;
use super::even::{Even, Subject};
use super::exact::{Odds, Solve};
use super::outline::{CheckedOptions, Outline, StoppingRule};
use super::paired_sampler::PairedSampler;
use super::playtests::Playtests;
use super::race::Target;
use super::replay::Replay;
use super::report::Report;
use super::request::{Options, Question, Request};
use super::run::Run;
use super::sensitivity::Sensitivity;
use super::strategy::Strategy;
use super::sweep::Sweep;
use super::tiers::{self, Tiers};
use super::tournament::Tournament;
use super::tune::Tune;
use crate::engine::Control;
use crate::error::{Error, Place, Result};
use crate::results::{Asked, Command, Flags, Results, Shard};
use crate::scenario::{Scenario, split_flag};
use crate::system;

/// The most trials in a pilot run: enough to meet most of the values and breakdown rows that a case will have.
const PILOT_TRIALS: u64 = 2000;

/// The planned experiment of one command.
pub(super) trait Experiment: Send {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results>;

    /// The shard that this process plays, if the trials are split into shards.
    fn shard(&self) -> Option<Shard> {
        None
    }

    /// For estimating the size of the output: the number of cases stored in full, the outline, and one typical case.
    fn size_sample(&self) -> Option<(usize, &Outline, Candidate)> {
        None
    }
}

/// A pilot run: a few trials of one case, from which the size of the whole experiment's output is estimated.
pub struct PilotRun {
    /// The results of the one case that was played.
    pub results: Results,
    /// The number of cases in the whole experiment.
    pub cases: usize,
    /// The fewest trials that each case will play.
    pub trials: u64,
}

pub struct Plan {
    /// The first scenario, with the options applied.
    pub scenario: Scenario,
    /// Warnings about the game's files, and about settings that have no effect.
    pub cautions: Vec<Error>,
    /// The request's cautions and the plan's, as the sentences that the results store.
    cautions_in_words: Vec<String>,
    notes: Vec<String>,
    options: Options,
    asked: Asked,
    command_line: String,
    experiment: Box<dyn Experiment>,
}

impl Plan {
    /// Validates the request and plans its experiment. No trial is played.
    pub fn of(request: &Request) -> Result<Self> {
        let mut options = CheckedOptions::of(&request.options)?;
        request.options.set.iter().try_for_each(|change| check_key_shared(&request.scenarios, change))?;
        let scenarios = request.scenarios.iter().map(|scenario| with_options(scenario, &request.options));
        let mut scenarios = scenarios.collect::<Result<Vec<_>>>()?;
        let (mut targets, Options { metric, given, .. }) = (Vec::new(), &request.options);
        let mut subject = None;
        if let Question::Even { even, .. } = &request.question {
            subject = Some(Subject::find(&mut scenarios[0], &Place::new("--even", even.trim()))?);
        } else if let Question::Tiers { .. } = request.question {
            scenarios[0] = scenarios[0].played_unless_set_by(tiers::RANKER)?;
        }
        if let Question::Tune { target, .. } | Question::Even { target, .. } = &request.question {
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
        let ask = |typed: &String| find_or_add_metric(&mut scenarios, typed, given.as_deref(), is_a_comparison);
        options.metrics = metric.iter().map(ask).collect::<Result<_>>()?;
        scenarios.iter().try_for_each(Scenario::validate)?;
        let (scenario, options) = (&scenarios[0], &options);
        let experiment: Box<dyn Experiment> = match &request.question {
            Question::Sweep { vary } | Question::Tune { vary, .. } if vary.is_empty() => {
                return Err(missing("--vary", "KEY=VALUES, with values such as 1..6 or a,b,c"));
            }
            Question::Even { vary, .. } if vary.is_empty() => {
                let key = scenario.columns_of_numbers().into_iter().next().unwrap_or("rules.TABLE.*.COLUMN".to_owned());
                return Err(missing("--vary", &format!("KEY=VALUES for what may change, such as \"{key}=0..10\"")));
            }
            Question::Tune { target, .. } if target.is_empty() => {
                return Err(missing("--target", "METRIC=VALUE, or a band such as METRIC=0.55..0.65"));
            }
            Question::Even { vary, within, .. } => {
                let subject = subject.expect("it was found above");
                Box::new(Even::plan(scenario, subject, (vary, within.as_deref()), targets, options)?)
            }
            Question::Tiers { choice } => Box::new(Tiers::plan(scenario, choice.as_deref(), options)?),
            Question::Tournament { variant } => Box::new(Tournament::plan(scenario, variant, options)?),
            Question::Playtests(sheet) => Box::new(Playtests::plan(scenario, sheet, options)?),
            Question::Run => Box::new(Run::plan(scenario, options)?),
            Question::Compare { variant, across } => Box::new(Compare::plan(&scenarios, variant, across, options)?),
            Question::Sweep { vary } => Box::new(Sweep::plan(scenario, vary, options)?),
            Question::Tune { each: true, across, .. } if across.is_empty() => {
                return Err(Error::new("--each tunes each condition of --across, and there is none")
                    .help("add one, as in --across party.players=2..6"));
            }
            Question::Tune { vary, across, each, .. } => {
                Box::new(Tune::plan(scenario, [vary, across], targets, *each, options)?)
            }
            Question::Sensitivity { origin } => Box::new(Sensitivity::plan(scenario, origin, options)?),
            Question::Check { across } => Box::new(Check::plan(&scenarios, across, options)?),
            Question::Report => Box::new(Report::plan(scenario, options)?),
            Question::Replay(which) => Box::new(Replay::plan(scenario, which, options)?),
            Question::Strategy => Box::new(Strategy::plan(scenario, options)?),
            Question::Odds => Box::new(Odds::plan(scenario, options)?),
            Question::Solve { optimal } => Box::new(Solve::plan(scenario, *optimal, options)?),
        };
        let cautions =
            Vec::from_iter(scenarios.iter().flat_map(|it| it.doubts.iter().cloned().chain(it.ineffective_settings())));
        Ok(Self {
            scenario: scenario.clone(),
            cautions_in_words: first_few(
                request.cautions.iter().chain(&cautions).map(Error::in_a_sentence),
                "such warning",
            ),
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

    /// Plays a pilot run of one typical case, if `worth_it(cases, trials_per_case)` is true of the whole experiment.
    pub fn pilot_run(&self, worth_it: impl Fn(usize, u64) -> bool) -> Option<PilotRun> {
        let (cases, outline, candidate) = self.experiment.size_sample()?;
        let trials = outline.minimum_total_trials(1);
        if !worth_it(cases, trials) {
            return None;
        }
        let short =
            Outline { stopping_rule: StoppingRule::Trials(trials.min(PILOT_TRIALS)), shard: None, ..outline.clone() };
        // A game file's agents take too long to train for a rough estimate, so the fixed agent stands in for them.
        let (game, may_learn) = (&candidate.scenario.game, candidate.scenario.may_learn());
        let plain = game.agents.iter().find(|agent| agent.follows_keys && may_learn && game.written().is_some());
        let (candidate, uncounted) =
            (plain.and_then(|it| candidate.played_by(it).ok()).unwrap_or(candidate.clone()), Control::default());
        let mut sampler = PairedSampler::new(std::slice::from_ref(&candidate), &Watcher::new(&uncounted));
        sampler.play(&short).ok()?;
        let mut results = Results { cases: vec![outline.trimmed(sampler.into_cases().next()?)], ..outline.results() };
        results.drop_tallies();
        Some(PilotRun { results, cases, trials })
    }

    /// Plays the experiment. If it is stopped, the results are partial and may be empty.
    pub fn play(self, watcher: &Watcher<'_>) -> Result<Results> {
        let mut results = self.experiment.play(watcher).map_err(|error| with_replay(error, &self.options))?;
        results.drop_tallies();
        results.warnings.splice(0..0, self.notes);
        Ok(Results {
            reproduce: self.command_line,
            asked: Some(self.asked),
            cautions: self.cautions_in_words,
            ..results
        })
    }
}

/// If the error is a fault in a trial, adds a note with the `replay` command that shows that trial.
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

/// Returns the scenario with `--set`, `--trials`, `--precision` and `--seed` applied.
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

/// Copies each scenario's `[[metric]]` definitions to the other scenarios, as far as their games can compute them.
fn share_own_metrics(scenarios: &mut [Scenario]) -> Result<()> {
    let as_written = scenarios.to_vec();
    for scenario in scenarios {
        as_written.iter().try_for_each(|other| scenario.take_metrics_of(other))?;
    }
    Ok(())
}

/// Refuses a `--set` whose key only some of the scenarios have.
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

/// Adds the metric that one `--metric` names or defines to each scenario, and returns its name. In a comparison it is
/// enough that one scenario has the metric.
fn find_or_add_metric(
    scenarios: &mut [Scenario],
    typed: &str,
    given: Option<&str>,
    is_a_comparison: bool,
) -> Result<String> {
    let place = Place::new("--metric", typed.trim());
    let mut answers: Vec<_> =
        scenarios.iter_mut().map(|it| (it.find_or_add_metric(&place, given), it.metrics().len())).collect();
    // Of several errors, report the one from the game with the most metrics: it is the likeliest to suggest the metric
    // that was meant.
    answers.sort_by_key(|(answer, metrics)| {
        (answer.is_ok() != is_a_comparison, answer.is_err().then_some(Reverse(*metrics)))
    });
    answers.swap_remove(0).0
}
