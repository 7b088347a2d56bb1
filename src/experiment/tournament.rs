//! The `tournament` command: a round robin among the agents, or among a designer's strategies.
//!
//! Each pair plays every seating in which both have a seat. Those are symmetric, so no seat's advantage counts, and two
//! entrants that play alike score evenly however many seats there are.

use std::sync::{Mutex, PoisonError};

use super::Watcher;
use super::candidate::{Candidate, first_few};
use super::ladder::agents_for;
use super::outline::{BUDGET, CheckedOptions, Outline, trials_within_budget};
use super::plan::Experiment;
use crate::dice::Seed;
use crate::engine::{Batch, CaseFault, Control, Job, MAX_TRIALS, Measure, Sample, Watch};
use crate::error::{Error, Result};
use crate::fraction::{self, Scale};
use crate::model::{Rivals, Simulation, Unsolved};
use crate::params::Section;
use crate::results::{self, Command, Match, Results};
use crate::scenario::{Scenario, Variant, parse_changes};
use crate::stats::{Confidence, Estimate};
use crate::text;

const MOST_ENTRANTS: usize = 24;
const DEFAULT_TRIALS_CAP: u64 = 100_000;
/// The name of the scenario's own policy, which plays if there is only one strategy.
const UNCHANGED: &str = "as written";

pub struct Tournament {
    outline: Outline,
    entrants: Vec<(String, Scenario)>,
    are_strategies: bool,
    rivals: Rivals,
    /// For each pair, in all its seatings together.
    trials: u64,
}

impl Tournament {
    /// `added` holds the `--variant` flags.
    pub fn plan(scenario: &Scenario, added: &[String], options: &CheckedOptions) -> Result<Self> {
        let rivals = scenario.rivals()?;
        let (strategies, warnings) = strategies(scenario, added)?;
        let base = Candidate::base(scenario);
        let (are_strategies, mut entrants) = (!strategies.is_empty(), Vec::new());
        for Variant { name, changes } in strategies {
            let entrant = base.changed(name.clone(), &changes)?;
            entrant.remarks()?;
            if let Some(idle) = entrant.scenario.ineffective_settings().into_iter().next() {
                return Err(idle.about(&name));
            }
            entrants.push((name, entrant.scenario));
        }
        for agent in agents_for(&base).into_iter().filter(|agent| !are_strategies && !agent.solves) {
            entrants.push((agent.name.clone(), base.played_by(agent)?.scenario));
        }
        entrants.extend((entrants.len() == 1).then(|| (UNCHANGED.to_owned(), scenario.clone())));
        if entrants.len() > MOST_ENTRANTS {
            let cause = format!("that is {} strategies, and the limit is {MOST_ENTRANTS}", entrants.len());
            return Err(Error::new(cause).help("play them in groups"));
        } else if let Some((name, _)) = entrants.iter().find(|(_, it)| it.agent().is_none()) {
            let help = "a tournament seats the strategies itself; to pick a strategy's agent, set `policy.name`";
            return Err(Error::new(format!("“{name}” sets `policy.seats`")).help(help));
        }
        let pairs = entrants.len() * (entrants.len() - 1) / 2;
        let trials = trials_within_budget(scenario, pairs, BUDGET).min(DEFAULT_TRIALS_CAP);
        let outline = Outline { warnings, ..Outline::new(Command::Tournament, scenario, trials, options)? };
        Ok(Self { trials: outline.fixed_trials(MAX_TRIALS)?, outline, entrants, are_strategies, rivals })
    }

    /// For each seat, which of a pair sits there.
    fn seatings(&self) -> Vec<Vec<usize>> {
        let sides = self.rivals.sides;
        (1..(1 << sides) - 1).map(|bits: usize| (0..sides).map(|seat| bits >> seat & 1).collect()).collect()
    }

    /// Whether the goal is to win, so that a score is a share of the wins.
    fn is_for_wins(&self) -> bool {
        let goal = &self.outline.scenario.mode.metrics[0];
        if self.rivals.are_seats { goal.measure == Measure::Share } else { goal.is_rate() }
    }

    /// The score of the first of a pair, in a trial with this row of metrics. The goal comes first in it, for each seat.
    fn score(&self, seating: &[usize], row: &[i64]) -> f64 {
        let Rivals { are_seats, minimises, .. } = self.rivals;
        let goal = |seat: usize| self.outline.scenario.mode.metrics[0].scale.of(row[seat] as f64);
        let seats_of = |entrant: usize| (0..seating.len()).filter(move |&seat| seating[seat] == entrant);
        let mean_of = |entrant: usize| seats_of(entrant).map(goal).sum::<f64>() / seats_of(entrant).count() as f64;
        // Without seats, the goal is the players', and the opponent wants the opposite.
        let wants_it_high = minimises != (are_seats || seating[0] == 0);
        let sign = if wants_it_high { 1.0 } else { -1.0 };
        match (are_seats, self.is_for_wins()) {
            (true, true) => seats_of(0).map(goal).sum(),
            (true, false) => sign * (mean_of(0) - mean_of(1)),
            (false, true) => f64::from(!wants_it_high) + sign * goal(0),
            // The mean over the two seatings is then one's goal as the players, less the other's.
            (false, false) => 2.0 * sign * goal(0),
        }
    }

    /// `None` if it is stopped.
    fn play_a_match(&self, pair: [usize; 2], control: &Control) -> Result<Option<Match>> {
        let (seatings, scenario) = (self.seatings(), &self.outline.scenario);
        let (each, layout) = (self.trials.div_ceil(seatings.len() as u64), scenario.mode.metrics.layout());
        let mut scores = Vec::new();
        for (number, seating) in (0..).zip(&seatings) {
            let names = Vec::from_iter(seating.iter().map(|&it| self.entrants[pair[it]].0.as_str()));
            let seated = format!("with the seats {}", names.join(", "));
            let binding = Scenario::seated(pair.map(|it| &self.entrants[it].1), seating);
            let learnt = binding.and_then(|binding| Unsolved::settle(Simulation::learn(binding, control)));
            let Some(simulation) = learnt.map_err(|error| error.about(&seated))? else { return Ok(None) };

            let (seed, trials) = (Seed::new(scenario.seed()), number * each..(number + 1) * each);
            let job = Job { cases: &[simulation], layout: &layout, seed, trials, control };
            let shares = job.divided(|share, watch| self.scores(seating, share, watch));
            let shares =
                shares.map_err(|(_, fault)| fault.cause.about(format!("{seated}, in trial {}", fault.trial)))?;
            let mut sample = Sample::of(Scale::Billionths);
            shares.iter().for_each(|share| sample.merge(share));
            scores.push(Estimate::mean(&sample, Confidence::USUAL));
        }
        let score = Estimate::mean_of(&scores);
        let score = if self.is_for_wins() { score.clamped_to(0.0, 1.0) } else { score };
        Ok((!control.is_stopped()).then_some(Match { pair, score, trials: each * seatings.len() as u64 }))
    }

    /// Plays a job, and gives the first entrant's score in each of its trials.
    fn scores(&self, seating: &[usize], job: &Job<'_, Simulation>, watch: Watch<'_>) -> Result<Sample, CaseFault> {
        let (sample, limit) = (Mutex::new(Sample::of(Scale::Billionths)), Scale::Billionths.limit());
        job.run(&|batch: &Batch<'_>| {
            let mut sample = sample.lock().unwrap_or_else(PoisonError::into_inner);
            let stored = |row| (self.score(seating, row) * fraction::ONE as f64).round() as i64;
            batch.rows().for_each(|(_, row)| sample.add(stored(row).clamp(-limit, limit), 1));
            watch(batch)
        })?;
        Ok(sample.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The variants that change only how the game is played, and warnings about the scenario's other variants.
fn strategies(scenario: &Scenario, added: &[String]) -> Result<(Vec<Variant>, Vec<String>)> {
    let is_about_play =
        |key: &str| matches!(scenario.section_of(key), Some(Section::Agent | Section::Choices | Section::Tactics));
    let is_a_strategy = |variant: &Variant| variant.changes.iter().all(|change| is_about_play(&change.key));
    let (mut strategies, others): (Vec<_>, Vec<_>) = scenario.variants()?.into_iter().partition(is_a_strategy);
    for typed in added {
        let variants = match scenario.every_choice(typed)? {
            Some(choices) => choices,
            None => vec![scenario.variant(None, &parse_changes("--variant", typed)?)?],
        };
        if let Some(change) = variants.iter().flat_map(|it| &it.changes).find(|change| !is_about_play(&change.key)) {
            let error =
                Error::new(format!("`{}` is no part of a strategy, as it holds for the whole table", change.key));
            return Err(error
                .at(&change.place)
                .help("give it to --set; a strategy sets `policy.name`, a choice's key or tactics"));
        }
        strategies.extend(variants);
    }
    let left_out = |it: &Variant| {
        format!("“{}” is left out, as it changes more than one side's play.", text::shorten(&it.name, 80))
    };
    Ok((strategies, first_few(others.iter().map(left_out), "such variant")))
}

impl Experiment for Tournament {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let (control, count) = (watcher.control, self.entrants.len());
        let mut tournament = results::Tournament {
            entrants: self.entrants.iter().map(|(name, _)| name.clone()).collect(),
            are_strategies: self.are_strategies,
            is_a_share: self.is_for_wins(),
            seatings: self.seatings().len() as u64,
            matches: Vec::new(),
        };
        control.expect(self.trials.saturating_mul(tournament.pairs() as u64));
        for pair @ [one, other] in (0..count).flat_map(|other| (0..other).map(move |one| [one, other])) {
            let (number, names) = (tournament.matches.len() + 1, &tournament.entrants);
            control.set_activity(format!(
                "Match {number} of {}: {} against {}",
                tournament.pairs(),
                names[one],
                names[other]
            ));
            let Some(played) = self.play_a_match(pair, control)? else { break };
            tournament.matches.push(played);
        }
        let total_trials = tournament.matches.iter().map(|it| it.trials).sum();
        let results = Results { tournament: Some(tournament), ..self.outline.results() };
        Ok(Results { total_trials, ..self.outline.conclude(results, true, control) })
    }
}
