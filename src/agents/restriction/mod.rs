//! Restricted play: bans each option of a choice in turn, and measures what the side that chooses then loses.
//!
//! 1. The players play with no ban, which gives each option's [`usage`].
//! 2. They play again under each ban, with the same policy. Only the games in which they took that option can differ,
//!    so only those are played.
//! 3. Where that costs them enough to matter, their network is fine-tuned under the ban. It is then compared with
//!    *controls*: copies that had the same further training with no ban. The controls differ from each other only by
//!    the luck of learning, which is added to the intervals.
//! 4. The trials double for the options whose place in the ranking is still in doubt.
//!
//! A small game is [`solved`] instead. An option that is often [`forced`] may have no worth that a ban can show.

mod forced;
mod solved;
mod usage;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::ban::Ban;
use super::environment::{Draws, Environment, Outcome};
use super::evaluation::{PROOF, Scores, play};
use super::policy::Players;
use super::training::{Adaptation, Pretrained, Snapshot, adapt_to_a_ban};
use crate::dice::Streams;
use crate::engine::{Sample, Stopped};
use crate::exact::Effort;
use crate::model::{Bans, Method, OptionWorth};
use crate::stats::{self, Confidence, Estimate};
use crate::vm::simulator::Decision;
use usage::FreePlay;

const CONTROLS: u64 = 5;
/// The first look has 1/2^2 of the trials.
const DOUBLINGS: u32 = 2;
/// A ban is adapted to only if it costs this many standard deviations of the score. A smaller loss would be hidden by
/// the luck of learning.
const WORTH_ADAPTING_TO: f64 = 0.015;
/// A ban that costs this many may call for a different plan, so a bold adaptation is tried too.
const WORTH_A_NEW_PLAN: f64 = 0.1;
/// Longer training might win back more. So this share of what adapting won back is added to the margin of error.
const DOUBT_IN_ADAPTING: f64 = 0.15;

/// The players, and the choice at which one side of them is to be restricted.
pub struct Restricted<'r, 'a> {
    /// It must be observed by the players' schema.
    pub environment: &'r Environment<'a>,
    pub players: &'r Players,
    /// What their network was trained from, if they have one.
    pub pretrained: Option<&'r Pretrained>,
    /// The choice's questions. They are all of one side.
    pub questions: Arc<[usize]>,
    /// The budget for solving each ban, if that side plays perfectly.
    pub solving: Effort,
}

/// What has been measured of one ban.
#[derive(Default)]
struct Measurement {
    /// Each game's loss, times the number of policies that it is compared with.
    losses: Sample,
    /// The players after adapting, and their mean loss before that.
    adapted: Option<(Players, f64)>,
    has_failed: bool,
}

struct Experiment<'e, 'r, 'a> {
    restricted: &'e Restricted<'r, 'a>,
    bans: &'e Bans<'e>,
    trials: Vec<u64>,
    free: FreePlay,
    /// The sum of the controls' scores in each game, and the 95% margin that the luck of learning adds to a loss.
    controls: Vec<i64>,
    luck: f64,
}

impl Restricted<'_, '_> {
    fn side(&self) -> usize {
        self.environment.problem.code.questions[self.questions[0]].is_opposed.into()
    }

    fn ban(&self, option: i64) -> Ban {
        Ban { questions: Arc::clone(&self.questions), option }
    }

    /// Tests whether a ban would hold at a decision of the game that has these random numbers.
    fn restriction_in(&self, streams: Streams) -> impl Fn(&dyn Decision) -> bool {
        let (environment, hero) = (self.environment, self.environment.hero(streams));
        move |decision| {
            self.questions.contains(&decision.question())
                && (!environment.has_seats() || environment.seat_of(decision) == hero)
        }
    }

    /// Whether the restricted side can change its play to suit a ban.
    pub fn can_adapt(&self) -> bool {
        self.plays_perfectly(self.side()) || self.snapshot().is_some()
    }

    fn snapshot(&self) -> Option<Snapshot> {
        let model = self.players.sides[self.side()].model()?;
        Some(Snapshot { model: (**model).clone(), ..self.pretrained?.snapshot.clone() })
    }

    /// Measures each option that comes up and `is_wanted`. Also returns the standard deviation of one game's goal.
    pub fn measure(
        &self,
        bans: &Bans<'_>,
        is_wanted: &dyn Fn(i64) -> bool,
    ) -> Result<(BTreeMap<i64, OptionWorth>, f64), Stopped> {
        let trials = Vec::from_iter(bans.trials.clone());
        let free = self.play_freely(bans.seed, &trials)?;
        let deviation = self.environment.problem.goal_scale().of(Scores::Sampled(free.outcomes.clone()).deviation());
        let (forcings, mut options) = (self.forcings(bans.seed, &trials, is_wanted)?, BTreeMap::new());
        for (&option, usage) in free.usages.iter().filter(|(option, _)| is_wanted(**option)) {
            let when_taken = Scores::Sampled(usage.taken_in.iter().map(|&game| free.outcomes[game]).collect());
            let counted = OptionWorth {
                offered: usage.offered,
                taken: usage.taken,
                is_seldom_offered: OptionWorth::is_seldom(usage.games_offered, trials.len() as u64),
                when_taken: when_taken.goal(self.environment),
                still_taken: forcings.get(&option).map_or(0.0, |it| it.still_taken),
                ..OptionWorth::default()
            };
            options.insert(option, counted);
        }
        let (mut unbannable, mut options): (BTreeMap<_, _>, _) =
            options.into_iter().partition(|(option, _)| forcings.get(option).is_some_and(|it| it.defeats_the_ban));
        unbannable.values_mut().for_each(|it| it.method = Method::Unbannable);
        let mut experiment = Experiment { restricted: self, bans, trials, free, controls: Vec::new(), luck: 0.0 };
        // After a stop, the options keep what has been measured of them.
        match self.plays_perfectly(self.side()) {
            true => experiment.solve(&mut options).ok(),
            false => experiment.play(&mut options, deviation).ok(),
        };
        options.append(&mut unbannable);
        Ok((options, deviation))
    }
}

impl Experiment<'_, '_, '_> {
    fn say(&self, activity: &str) {
        if self.bans.adapts {
            self.restricted
                .environment
                .problem
                .control
                .set_activity(format!("Ranking `{}`: {activity}", self.bans.choice));
        }
    }

    fn solve(&self, options: &mut BTreeMap<i64, OptionWorth>) -> Result<(), Stopped> {
        let (restricted, count) = (self.restricted, options.len());
        let free = restricted.solve(None)?;
        for (number, (&option, it)) in (1..).zip(options) {
            self.say(&format!("solving ban {number} of {count}"));
            let loss = free.zip(restricted.solve(Some(&restricted.ban(option)))?).map(|(free, banned)| free - banned);
            // A ban cannot help perfect play, so a loss that is next to nothing is a rounding error.
            let loss = loss.map(|loss| if loss > 1e-10 * free.unwrap_or(0.0).abs().max(1.0) { loss } else { 0.0 });
            it.worth = Estimate { estimate: loss, ci_low: loss, ci_high: loss, sd: None };
            it.method = if loss.is_some() { Method::Solved } else { Method::Failed };
        }
        Ok(())
    }

    fn play(&mut self, options: &mut BTreeMap<i64, OptionWorth>, deviation: f64) -> Result<(), Stopped> {
        let doublings = if self.bans.adapts { DOUBLINGS } else { 0 };
        let looks = Vec::from_iter((0..=doublings).rev().map(|halvings| self.trials.len().div_ceil(1 << halvings)));
        let mut all = BTreeMap::from_iter(options.keys().map(|&option| (option, Measurement::default())));
        self.say("banning each option");
        self.extend(all.iter_mut().collect(), looks[0])?;
        if let Some(snapshot) = self.restricted.snapshot().filter(|_| self.bans.adapts) {
            let is_costly = |it: &Measurement| !it.has_failed && self.mean_loss(it) > WORTH_ADAPTING_TO * deviation;
            let (costly, cheap): (Vec<_>, Vec<_>) = all.iter_mut().partition(|(_, it)| is_costly(it));
            cheap.into_iter().for_each(|(option, it)| self.record(it, options.get_mut(option)));
            self.adapt(&snapshot, costly, deviation)?;
        }
        for look in looks {
            let is_open = |(option, it): &(&i64, &mut Measurement)| {
                it.losses.count == 0 || (!it.has_failed && self.is_in_doubt(**option, options))
            };
            let open = Vec::from_iter(all.iter_mut().filter(is_open));
            self.say(&format!(
                "playing {} games without each of {} options",
                crate::text::thousands(look as u64),
                open.len()
            ));
            self.extend(open, look)?;
            all.iter().for_each(|(option, it)| self.record(it, options.get_mut(option)));
        }
        Ok(())
    }

    /// Whether the option's interval overlaps another's, or reaches 0.
    fn is_in_doubt(&self, option: i64, options: &BTreeMap<i64, OptionWorth>) -> bool {
        let Some((low, high)) = options[&option].worth.interval() else { return true };
        let others = options.iter().filter(|(other, it)| **other != option && it.can_be_ranked());
        let overlaps = |(other_low, other_high): (f64, f64)| low <= other_high && other_low <= high;
        others.filter_map(|(_, it)| it.worth.interval()).chain([(0.0, 0.0)]).any(overlaps)
    }

    /// Trains the controls, and a network under each of these bans.
    fn adapt(
        &mut self,
        snapshot: &Snapshot,
        costly: Vec<(&i64, &mut Measurement)>,
        deviation: f64,
    ) -> Result<(), Stopped> {
        if costly.is_empty() {
            return Ok(());
        }
        self.say("training with no ban, for comparison");
        let control =
            |replica| Ok(self.scores(&self.adapted(snapshot, None, Adaptation::Gentle(replica))?, &self.trials));
        let controls = (0..CONTROLS).into_par_iter().map(control).collect::<Result<Vec<_>, _>>()?;
        self.restricted.environment.problem.control.check_stopped()?;
        self.controls = (0..self.trials.len()).map(|game| controls.iter().map(|it| it[game].score).sum()).collect();
        self.luck = self.luck_among(controls);

        let (count, started) = (costly.len(), AtomicUsize::new(0));
        costly.into_par_iter().with_max_len(1).try_for_each(|(&option, it)| {
            self.say(&format!("adapting to ban {} of {count}", started.fetch_add(1, Relaxed) + 1));
            let players = self.best_adapted(snapshot, option, self.mean_loss(it) > WORTH_A_NEW_PLAN * deviation)?;
            *it = Measurement { adapted: Some((players, self.mean_loss(it))), ..Measurement::default() };
            Ok(())
        })
    }

    /// The players after adapting gently or, if they `may_start_over` and that is clearly better on other dice, boldly.
    fn best_adapted(&self, snapshot: &Snapshot, option: i64, may_start_over: bool) -> Result<Players, Stopped> {
        let adapted = |adaptation| self.adapted(snapshot, Some(self.restricted.ban(option)), adaptation);
        let (gentle, environment) = (adapted(Adaptation::Gentle(0))?, self.restricted.environment);
        if !may_start_over {
            return Ok(gentle);
        }
        let (bold, trials) = (adapted(Adaptation::Bold)?, &self.trials[..self.trials.len().div_ceil(1 << DOUBLINGS)]);
        let scores =
            |players| Scores::Sampled(play(environment, players, environment.draws(Draws::Examination), trials));
        let is_better = scores(&bold).gain_over(&scores(&gentle), self.restricted.side()).is_over(PROOF);
        Ok(if is_better { bold } else { gentle })
    }

    /// The players after further training. With seats, the hero alone learns. Otherwise each side that has a network does.
    fn adapted(&self, snapshot: &Snapshot, ban: Option<Ban>, adaptation: Adaptation) -> Result<Players, Stopped> {
        let Restricted { environment, players, pretrained, .. } = *self.restricted;
        let (rivals, work) = (environment.has_seats().then_some(players), pretrained.map_or(0, |it| it.fine_tuning));
        let model = adapt_to_a_ban(snapshot, environment, (ban.as_ref(), rivals), work, adaptation)?;
        let (trained, mut adapted) = (Players::trained(environment, &model), Players { ban, ..players.clone() });
        for side in environment.sides().into_iter().filter(|&side| players.sides[side].model().is_some()) {
            adapted.sides[side] = trained.sides[side].clone();
        }
        Ok(adapted)
    }

    /// The margin of the difference between one network's mean score and the mean of these.
    fn luck_among(&self, controls: Vec<Vec<Outcome>>) -> f64 {
        let (environment, controls) =
            (self.restricted.environment, Vec::from_iter(controls.into_iter().map(Scores::Sampled)));
        let means = Vec::from_iter(controls.iter().map(|it| environment.problem.goal_scale().of(it.mean())));
        let deviations = controls[1..].iter().map(|it| it.worth_over(&controls[0], 0, environment).sd);
        let margin = stats::margin_between_replicas(&means, deviations, self.trials.len() as u64);
        margin.unwrap_or(0.0) * (1.0 + 1.0 / CONTROLS as f64).sqrt()
    }

    fn scores(&self, players: &Players, trials: &[u64]) -> Vec<Outcome> {
        play(self.restricted.environment, players, self.bans.seed, trials)
    }

    /// Plays each of these bans up to this many games.
    fn extend(&self, measurements: Vec<(&i64, &mut Measurement)>, games: usize) -> Result<(), Stopped> {
        let extend =
            |(&option, it): (&i64, &mut Measurement)| self.add_games(option, it, it.losses.count as usize..games);
        measurements.into_par_iter().with_max_len(1).try_for_each(extend)
    }

    fn add_games(&self, option: i64, measurement: &mut Measurement, games: Range<usize>) -> Result<(), Stopped> {
        let (restricted, problem) = (self.restricted, self.restricted.environment.problem);
        let held = Players { ban: Some(restricted.ban(option)), ..restricted.players.clone() };
        let (players, changed): (_, Vec<usize>) = match &measurement.adapted {
            Some((adapted, _)) => (adapted, games.clone().collect()),
            None => {
                (&held, self.free.usages[&option].taken_in.iter().copied().filter(|it| games.contains(it)).collect())
            }
        };
        let outcomes = self.scores(players, &Vec::from_iter(changed.iter().map(|&game| self.trials[game])));
        problem.control.check_stopped()?;
        let sign = if restricted.side() == 0 { 1 } else { -1 };
        if measurement.losses.count == 0 {
            measurement.losses = Sample::of(problem.goal_scale());
        }
        for (game, banned) in changed.into_iter().zip(outcomes) {
            let free = self.free.outcomes[game];
            let loss = match measurement.adapted {
                Some(_) => self.controls[game] - CONTROLS as i64 * banned.score,
                None => free.score - banned.score,
            };
            measurement.losses.add(sign * loss, 1);
            measurement.has_failed |= banned.has_failed && !free.has_failed;
        }
        measurement.losses.pad_to(games.end as u64);
        Ok(())
    }

    fn mean_loss(&self, measurement: &Measurement) -> f64 {
        self.worth(measurement).estimate.unwrap_or(0.0)
    }

    fn worth(&self, measurement: &Measurement) -> Estimate {
        let loss = Estimate::mean(&measurement.losses, Confidence::USUAL);
        match measurement.adapted {
            Some((_, unadapted)) => {
                let loss = loss.divided_by(CONTROLS as f64);
                let won_back = (unadapted - loss.estimate.unwrap_or(0.0)).max(0.0);
                loss.widened_by(self.luck.hypot(DOUBT_IN_ADAPTING * won_back))
            }
            // Adapting was not worth trying, but it could have won back all of this small loss.
            None if self.bans.adapts && self.restricted.can_adapt() => {
                Estimate { ci_low: loss.ci_low.map(|low| low.min(0.0)), ..loss }
            }
            None => loss,
        }
    }

    fn record(&self, measurement: &Measurement, option: Option<&mut OptionWorth>) {
        let Some(option) = option else { return };
        (option.worth, option.method) = match measurement.has_failed {
            true => (Estimate::default(), Method::Failed),
            false => (self.worth(measurement), Method::Played),
        };
    }
}
