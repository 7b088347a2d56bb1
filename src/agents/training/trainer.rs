//! The training loop: plays a batch of episodes on all cores, sums their gradients, and takes one step. Each episode is
//! used once (on-policy).
//!
//! A batch is cut into a fixed number of parts, which are summed in order, so the result is the same on any threads.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::gradients::{Accumulator, Penalty, Statistics};
use super::objective::{Objective, ScoreScale};
use super::proxies::Proxy;
use super::rollout::{Episode, Rollout};
use crate::agents::ban::Ban;
use crate::agents::environment::Environment;
use crate::agents::network::{Model, Network, Optimiser, PolicyHead};
use crate::agents::policy::Players;
use crate::dice::Seed;
use crate::engine::Stopped;

/// One step takes at least so many decisions, and so many episodes.
const FEWEST_DECISIONS: f32 = 1000.0;
const FEWEST_EPISODES: f32 = 16.0;
/// Where nearly every episode is won, or lost, the others hold all the information. A step takes about so many of those.
const FEWEST_EXCEPTIONS: f32 = 2.0;
/// None of that makes a step longer than this many decisions, unless two episodes are.
const MOST_DECISIONS: f32 = 16_000.0;
const PARTS: usize = 8;
/// What the statistics of one batch still weigh after the next.
const DECAY: f32 = 0.8;
/// The weight of the KL penalty at full strength, in standard deviations of the advantage.
const KL_WEIGHT: f32 = 0.08;
/// Where play must be mixed, plain self-play goes round in circles. A strong penalty stops that. It is towards a *magnet*
/// network, which trails the policy, so that both still come to an equilibrium (as in magnetic mirror descent).
const MAGNET_WEIGHT: f32 = 0.8;
/// The share of the way to the policy that the magnet moves in a step.
const MAGNET_RATE: f32 = 0.02;
/// What the learning rate is multiplied by, as long steps would set off the circling again.
const SLOWER_WITH_A_MAGNET: f32 = 0.5;
/// The work of copying a state for a branch, and of the backward pass at a decision.
const WORK_IN_A_COPY: u64 = 100;
const WORK_IN_A_BACKWARD_PASS: u64 = 250;

/// All that training carries from one phase to the next.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub model: Model,
    pub scale: ScoreScale,
    pub statistics: Statistics,
}

/// A stretch of training, over which the learning rate falls linearly, and the KL penalty as its square.
#[derive(Clone, Copy)]
pub struct Phase {
    pub work: u64,
    /// The share of the work in which only the critic learns.
    pub warm_up: f32,
    /// What the learning rate is multiplied by, at the start and at the end.
    pub strength: (f32, f32),
}

pub struct Trainer {
    pub snapshot: Snapshot,
    phase: Phase,
    draws: Seed,
    optimiser: Optimiser,
    parts: Vec<Part>,
    magnet: Option<Network>,
    rivals: Option<Players>,
    ban: Option<Ban>,
    episodes: u64,
    pub decisions: u64,
    pub work: u64,
}

/// One part of a batch.
#[derive(Default, Serialize, Deserialize)]
struct Part {
    accumulator: Accumulator,
    #[serde(skip)]
    episode: Episode,
    decisions: u64,
    work: u64,
}

impl Trainer {
    pub fn new(snapshot: Snapshot, phase: Phase, draws: Seed) -> Self {
        let parts = Vec::from_iter((0..PARTS).map(|_| Part::default()));
        Self {
            snapshot,
            phase,
            draws,
            optimiser: Optimiser::default(),
            parts,
            magnet: None,
            rivals: None,
            ban: None,
            episodes: 0,
            decisions: 0,
            work: 0,
        }
    }

    /// If there are rivals, only the hero learns, and they keep to their policy. Otherwise it is self-play.
    pub fn against(self, rivals: Option<&Players>) -> Self {
        Self { rivals: rivals.cloned(), ..self }
    }

    pub fn under(self, ban: Option<&Ban>) -> Self {
        Self { ban: ban.cloned(), ..self }
    }

    /// What has been learnt so far. A magnet is the steadier of the two networks.
    pub fn result(&self) -> Snapshot {
        let mut snapshot = self.snapshot.clone();
        if let Some(magnet) = &self.magnet {
            snapshot.model.network.clone_from(magnet);
        }
        snapshot
    }

    /// The share of the phase's work that is done.
    pub fn progress(&self) -> f32 {
        (self.work as f64 / self.phase.work as f64) as f32
    }

    /// Trains until this share of the phase is done. `environment` must be observed by the model's schema.
    pub fn train_to(
        &mut self,
        share: f32,
        environment: &Environment<'_>,
        proxy: Option<&Proxy>,
    ) -> Result<(), Stopped> {
        let Model { schema, network } = &mut self.snapshot.model;
        *network = std::mem::take(network).grown_to(schema);
        if environment.needs_mixed_play() && self.rivals.is_none() {
            self.magnet = Some(self.magnet.take().unwrap_or_else(|| network.clone()).grown_to(schema));
        }
        self.parts.iter_mut().for_each(|part| part.accumulator.gradients = Network::default().grown_to(schema));
        while self.progress() < share {
            let before = self.work;
            self.step(environment, proxy);
            environment.problem.control.add_learning(self.work - before);
            environment.problem.control.check_stopped()?;
        }
        Ok(())
    }

    fn step(&mut self, environment: &Environment<'_>, proxy: Option<&Proxy>) {
        let (Phase { warm_up, strength: (first, last), .. }, progress) = (self.phase, self.progress());
        let (strength, is_warm) = (first + (last - first) * progress, progress >= warm_up);
        let magnet = self.magnet.as_ref();
        // The pull towards the defaults fades faster than the learning rate. In a game that is nearly always won, it
        // would otherwise outweigh the small gains that are left.
        let weight = if magnet.is_some() { MAGNET_WEIGHT } else { strength * strength * KL_WEIGHT };
        let penalty = is_warm.then_some(Penalty { weight, magnet });

        let Snapshot { model, scale, statistics } = &mut self.snapshot;
        let (is_logistic, seats) = (proxy.is_none() && environment.has_a_rate_goal(), &environment.seats());
        let (rivals, ban) = (self.rivals.as_ref(), self.ban.as_ref());
        let objective = Objective { environment, proxy, scale: *scale, is_logistic, seats, rivals, ban };
        // Without dice before the next decision, the critic alone would judge between the options, and its errors would
        // become the policy. Nor can it judge a branch whose effect is hidden.
        let may_branch = is_warm && proxy.is_none() && !environment.has_secrets && self.rivals.is_none();
        let dice_follow = |choice: usize| statistics.dice_follow.get(choice).and_then(|it| it.get()) >= Some(0.5);
        let branching = Vec::from_iter((0..model.schema.choices.len()).map(|it| may_branch && dice_follow(it)));

        let count = batch_size(statistics, is_logistic);
        let boundary = |part: usize| self.episodes + count * part as u64 / PARTS as u64;
        let batch = Batch {
            model,
            objective: &objective,
            recent: statistics,
            branching: &branching,
            penalty,
            draws: self.draws,
        };
        let play = |number, part: &mut Part| batch.play(part, boundary(number)..boundary(number + 1));
        environment.problem.control.fill_in_parallel("training", &mut self.parts, play);

        let (total, others) = self.parts.split_first_mut().expect("there are parts");
        for other in &mut *others {
            total.accumulator.gradients.absorb(&mut other.accumulator.gradients);
            total.accumulator.statistics.merge(1.0, &std::mem::take(&mut other.accumulator.statistics));
        }
        statistics.merge(DECAY, &std::mem::take(&mut total.accumulator.statistics));
        let rate = if self.magnet.is_some() { strength * SLOWER_WITH_A_MAGNET } else { strength };
        self.optimiser.step(&mut model.network, &mut total.accumulator.gradients, rate);
        if let Some(size) = statistics.still_to_score.get().filter(|_| !is_logistic).map(|it| it.sqrt().max(0.01)) {
            model.network.scale_values(scale.critic / size);
            scale.critic = size;
        }
        if let Some(magnet) = &mut self.magnet {
            magnet.move_towards(&mut model.network, MAGNET_RATE);
        }
        self.episodes += count;
        self.decisions += self.parts.iter_mut().map(|part| std::mem::take(&mut part.decisions)).sum::<u64>();
        self.work += self.parts.iter_mut().map(|part| std::mem::take(&mut part.work)).sum::<u64>();
        self.work += Optimiser::work(model.schema.width());
    }
}

/// The number of episodes in the next step.
fn batch_size(statistics: &Statistics, is_logistic: bool) -> u64 {
    let length = statistics.decisions.get().unwrap_or(MOST_DECISIONS / 4.0).max(1.0);
    let exceptions =
        statistics.successes.get().filter(|_| is_logistic).map_or(1.0, |rate| rate.min(1.0 - rate).max(0.01));
    let wanted = (FEWEST_DECISIONS / length).max(FEWEST_EPISODES).max(FEWEST_EXCEPTIONS / exceptions);
    wanted.min(MOST_DECISIONS / length).max(2.0) as u64
}

/// What all the parts of a batch share.
struct Batch<'b, 'a> {
    model: &'b Model,
    objective: &'b Objective<'b, 'a>,
    recent: &'b Statistics,
    branching: &'b [bool],
    penalty: Option<Penalty<'b>>,
    draws: Seed,
}

impl Batch<'_, '_> {
    fn play(&self, part: &mut Part, episodes: Range<u64>) {
        let environment = self.objective.environment;
        let mut rollout = Rollout::new(self.model, self.objective, self.branching, std::mem::take(&mut part.episode));
        let forward_work = environment.step_work + self.model.work();
        part.accumulator.statistics.dice_follow.resize(self.model.schema.choices.len(), Default::default());
        if let Some(magnet) = self.penalty.and_then(|it| it.magnet) {
            part.accumulator.magnet_head = PolicyHead::of(magnet);
        }
        environment.with_backends(|backends| {
            for number in episodes.take_while(|_| !environment.problem.control.is_stopped()) {
                let outcome =
                    environment.run(backends, true, |simulator| rollout.play(simulator, self.draws.trial(number)));
                let (episode, statistics) = (&rollout.episode, &mut part.accumulator.statistics);
                statistics.decisions.add(outcome.decisions as f32);
                statistics.successes.add(environment.is_a_success(outcome).into());
                statistics.unknown_choices.add(episode.unknown_choices as f32);
                part.accumulator.add(episode, self.model, self.objective, self.recent, self.penalty);
                part.decisions += outcome.decisions;
                part.work += (1 + outcome.decisions) * (forward_work + WORK_IN_A_BACKWARD_PASS)
                    + episode.branches.len() as u64 * (forward_work + WORK_IN_A_COPY)
                    + episode.option_work()
                    + environment.work_of_a_failure(outcome);
            }
        });
        part.episode = rollout.episode;
    }
}
