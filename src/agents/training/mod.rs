//! Trains the network by self-play, with an on-policy actor-critic method.
//!
//! | module | job |
//! |---|---|
//! | [`objective`] | gives each side its return |
//! | [`rollout`] | plays an episode, with branches |
//! | [`gradients`] | works out an episode's gradients |
//! | [`trainer`] | sums them over a batch, and takes a step |
//! | [`proxies`] | stands in for a goal that is never reached |
//!
//! Training has two phases. The main one is evaluated at checkpoints, and may stop early. Fine-tuning then brings the
//! learning rate down to 0. A variant of a case skips the main phase, and is fine-tuned from the case's snapshot.

mod gradients;
mod objective;
mod proxies;
mod rollout;
#[cfg(test)]
pub mod tests;
mod trainer;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use trainer::Snapshot;

use super::ban::Ban;
use super::environment::{Draws, Environment, Outcome, SECOND};
use super::evaluation::{Budget, Evaluator, PROOF, Scores};
use super::network::{Model, Network};
use super::observation::Schema;
use super::policy::{Players, Policy};
use crate::engine::{CurvePoint, Stopped};
use crate::exact::Problem;
use crate::stats::Estimate;
use gradients::Statistics;
use objective::ScoreScale;
use proxies::Proxy;
use trainer::{Phase, Trainer};

/// The share of a phase in which only the critic learns, unless it has been trained before.
const WARM_UP: f32 = 0.02;
/// The share of all training that is fine-tuning, and the strength at which the main phase hands over to it.
const FINE_TUNING: f64 = 0.1;
const HANDOVER: f32 = 0.15;
/// A variant's network has more to change than the last steps of training would.
const FINE_TUNING_STRENGTH: f32 = 0.25;
const BEST_RESPONSE_STRENGTH: f32 = 0.5;
/// What a policy's logits are multiplied by before a bold adaptation.
const SOFTENING: f32 = 0.1;
/// The shares of the main phase at which the policy is evaluated.
const CHECKPOINTS: [f32; 10] = [1. / 32., 1. / 16., 0.125, 0.1875, 0.25, 0.375, 0.5, 0.625, 0.8125, 1.0];
/// Those at which the schema is extended, if play has outgrown it.
const LOOKS_FOR_OUTGROWN_FEATURES: [f32; 3] = [CHECKPOINTS[0], CHECKPOINTS[2], CHECKPOINTS[5]];
/// The share of the work that each checkpoint's evaluation takes.
const EVALUATION: f64 = 0.008;
/// The share of the work that each proxy may take at a time.
const PROXY: f64 = 0.08;
/// A goal gives no gradient if fewer episodes than this reach it. Proxies are dropped when this many do.
const TOO_RARE: f32 = 0.003;
const OFTEN_ENOUGH: f32 = 0.1;
/// In a game with only a few states to tell apart, training takes no more than this for each.
const WORK_FOR_AN_OBSERVATION: u64 = SECOND / 8;
/// Training has stopped gaining if doubling it surely added less than this many standard deviations of the score.
const PLATEAU: f64 = 0.01;

/// The policy after some share of the main phase, and how it scored.
struct Checkpoint {
    share: f32,
    scores: Scores,
    snapshot: Snapshot,
}

/// The result of the main phase.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pretrained {
    pub snapshot: Snapshot,
    /// The checkpoint that scored best, unless that is the last.
    pub best: Option<Arc<Model>>,
    /// The learning curve, from the defaults on.
    pub curve: Vec<CurvePoint>,
    /// Whether the second half of the phase clearly gained.
    pub was_still_rising: bool,
    /// The work of fine-tuning it, which is less if the phase stopped early.
    pub fine_tuning: u64,
}

/// The main phase. `with_margins` is the same problem, lowered with margin probes. `work` is for both phases.
pub fn pretrain(environment: &Environment<'_>, with_margins: Problem<'_>, work: u64) -> Result<Pretrained, Stopped> {
    let (schema, pilot) = Schema::default().extended(environment, &Players::defaults())?;
    let has_no_gradient = gives_no_gradient(environment, &pilot);
    let observations = schema.few_observations(environment)?.filter(|_| !has_no_gradient);
    // Mixed play takes many steps to settle, however small the game.
    let fewest = if environment.needs_mixed_play() { 40 } else { 8 };
    let work = observations.map_or(work, |count| work.min(WORK_FOR_AN_OBSERVATION * count.max(fewest) as u64));
    let network = Network::new(&schema, &mut environment.draws(Draws::Weights).trial(0).scene(0));
    let scale = ScoreScale::of(pilot.iter().filter(|it| !it.has_failed).map(|it| it.score as f64));
    let initial = network.clone();
    let mut snapshot = Snapshot { model: Model { schema, network }, scale, statistics: Statistics::default() };
    let mut main_work = work - (work as f64 * FINE_TUNING) as u64;
    if has_no_gradient {
        let probed = Environment::new(with_margins, environment.compiler, environment.seed)?;
        main_work -= train_on_proxies(&mut snapshot, &probed, (work as f64 * PROXY) as u64)?;
        extend(&mut snapshot, environment)?;
    }
    let phase = Phase { work: main_work, warm_up: WARM_UP, strength: (1.0, HANDOVER) };
    let trainer = Trainer::new(snapshot, phase, environment.draws(Draws::Training));
    let mut pretrained = train_with_checkpoints(trainer, environment, work)?;
    for model in pretrained.best.iter_mut().map(Arc::make_mut).chain([&mut pretrained.snapshot.model]) {
        model.network.ignore_untrained_inputs(&initial);
    }
    // A case's schema is settled here, so that the schemas of all its variants extend it, and can play its networks.
    extend(&mut pretrained.snapshot, environment)?;
    Ok(pretrained)
}

/// The last phase. It keeps the snapshot's schema.
pub fn fine_tune(
    snapshot: &Snapshot,
    environment: &Environment<'_>,
    work: u64,
    round: u64,
) -> Result<Snapshot, Stopped> {
    let observed = environment.observed_by(&snapshot.model.schema);
    let phase = Phase { work, warm_up: 0.0, strength: (FINE_TUNING_STRENGTH, 0.0) };
    let mut trainer = Trainer::new(snapshot.clone(), phase, environment.draws_in_round(Draws::FineTuning, round));
    trainer.train_to(1.0, &observed, None)?;
    Ok(trainer.result())
}

/// Fine-tunes another case's snapshot, with any further features that this case needs.
pub fn adapt(snapshot: &Snapshot, environment: &Environment<'_>, work: u64, round: u64) -> Result<Snapshot, Stopped> {
    let mut snapshot = snapshot.clone();
    extend(&mut snapshot, environment)?;
    fine_tune(&snapshot, environment, work, round)
}

/// Trains a best response: the hero learns, from this snapshot on, while its rivals keep to their policy.
pub fn best_response(
    snapshot: &Snapshot,
    environment: &Environment<'_>,
    rivals: &Players,
    work: u64,
) -> Result<Policy, Stopped> {
    let phase = Phase { work, warm_up: WARM_UP, strength: (BEST_RESPONSE_STRENGTH, 0.0) };
    let mut trainer =
        Trainer::new(snapshot.clone(), phase, environment.draws(Draws::BestResponse)).against(Some(rivals));
    trainer.train_to(1.0, environment, None)?;
    Ok(Policy::Greedy(Arc::new(trainer.result().model)))
}

/// How a network is trained further under a ban.
#[derive(Clone, Copy)]
pub enum Adaptation {
    /// Fine-tuning, on the random numbers of this replica.
    Gentle(u64),
    /// A trained policy hardly explores, so fine-tuning cannot find a wholly different plan. This softens the policy
    /// first, and trains it for longer and at full strength.
    Bold,
}

/// Trains further under a ban, or with none for comparison. `environment` must be observed by the snapshot's schema, and
/// `work` is that of fine-tuning.
pub fn adapt_to_a_ban(
    snapshot: &Snapshot,
    environment: &Environment<'_>,
    (ban, rivals): (Option<&Ban>, Option<&Players>),
    work: u64,
    adaptation: Adaptation,
) -> Result<Model, Stopped> {
    let mut snapshot = snapshot.clone();
    let (phase, round) = match adaptation {
        Adaptation::Gentle(replica) => (Phase { work, warm_up: 0.0, strength: (FINE_TUNING_STRENGTH, 0.0) }, replica),
        Adaptation::Bold => {
            snapshot.model.network.soften(SOFTENING);
            (Phase { work: (3 * work).max(SECOND), warm_up: WARM_UP, strength: (1.0, 0.0) }, 0)
        }
    };
    let mut trainer =
        Trainer::new(snapshot, phase, environment.draws_in_round(Draws::Ban, round)).against(rivals).under(ban);
    trainer.train_to(1.0, environment, None)?;
    Ok(trainer.result().model)
}

/// Adds to the schema whatever the current policy meets and it lacks.
fn extend(snapshot: &mut Snapshot, environment: &Environment<'_>) -> Result<(), Stopped> {
    let (schema, _) = snapshot.model.schema.extended(environment, &Players::trained(environment, &snapshot.model))?;
    snapshot.model = Model { network: std::mem::take(&mut snapshot.model.network).grown_to(&schema), schema };
    Ok(())
}

fn gives_no_gradient(environment: &Environment<'_>, pilot: &[Outcome]) -> bool {
    let is_all_or_nothing = environment.has_a_rate_goal() || pilot.iter().filter(|it| it.score < 0).count() == 0;
    let successes = pilot.iter().filter(|it| environment.is_a_success(**it)).count();
    is_all_or_nothing && !environment.has_seats() && (successes as f32) < TOO_RARE * pilot.len() as f32
}

/// Keeps the network from the proxy that reached the goal most often, if any did. Returns the work that was done.
fn train_on_proxies(snapshot: &mut Snapshot, environment: &Environment<'_>, each: u64) -> Result<u64, Stopped> {
    let observed = environment.observed_by(&snapshot.model.schema);
    let proxies = Proxy::all(&observed, &Players::sampling(&snapshot.model))?;
    let (mut best, mut work) = ((0.0, snapshot.model.clone()), 0);
    for (number, proxy) in proxies.iter().enumerate() {
        let start = Snapshot { model: best.1.clone(), scale: proxy.scale, statistics: Statistics::default() };
        // The most promising gets the most time.
        let phase = Phase { work: if number == 0 { 3 * each } else { each }, warm_up: WARM_UP, strength: (1.0, 0.3) };
        let (mut trainer, mut reached) = (Trainer::new(start, phase, environment.draws(Draws::Training)), 0.0);
        while trainer.progress() < 1.0 && reached < OFTEN_ENOUGH {
            trainer.train_to(trainer.progress() + 0.05, &observed, Some(proxy))?;
            reached = trainer.snapshot.statistics.successes.get().unwrap_or(0.0);
        }
        work += trainer.work;
        if reached > best.0 {
            best = (reached, trainer.snapshot.model);
        }
        if reached >= 3.0 * TOO_RARE || work > 8 * each {
            break;
        }
    }
    snapshot.model = best.1;
    snapshot.model.network.scale_values(0.0);
    Ok(work.min(9 * each))
}

fn train_with_checkpoints(
    mut trainer: Trainer,
    environment: &Environment<'_>,
    work: u64,
) -> Result<Pretrained, Stopped> {
    let evaluation = (work as f64 * EVALUATION) as u64;
    let (mut observed, side) = (environment.observed_by(&trainer.snapshot.model.schema), environment.sides()[0]);
    let (mut evaluator, mut budget) = (Evaluator::default(), Budget { work: evaluation, trials: 20_000 });
    // Each is played against the defaults, as self-play's own score says nothing of its strength.
    let mut evaluate = |observed: &Environment<'_>, policy: Policy| {
        let scores = evaluator.scores(observed, &Players::defaults().with(side, policy), Draws::Checkpoints, budget)?;
        // Later checkpoints play the same trials as the first, unless they take far longer.
        budget = Budget { work: 3 * evaluation, trials: scores.trials().unwrap_or(budget.trials) };
        Ok(scores)
    };
    let (mut defaults, mut curve) = (None, Vec::new());
    let mut add_to_curve = |decisions: u64, scores: &Scores| {
        let Estimate { estimate, ci_low, ci_high, .. } = scores.goal(environment);
        curve.push((decisions, [estimate, ci_low, ci_high]));
        environment.problem.control.add_to_curve(curve[curve.len() - 1]);
        environment.report_strength(estimate);
    };
    let mut history: Vec<Checkpoint> = Vec::new();
    for share in CHECKPOINTS {
        trainer.train_to(share, &observed, None)?;
        let snapshot = trainer.result();
        let scores = evaluate(&observed, Players::trained(environment, &snapshot.model).sides[side].clone())?;
        let defaults = match &defaults {
            Some(known) => known,
            None => defaults.insert(evaluate(&observed, Policy::Default).inspect(|it| add_to_curve(0, it))?),
        };
        add_to_curve(trainer.decisions, &scores);
        history.push(Checkpoint { share, scores, snapshot });
        if has_stopped_gaining(&history, defaults, side) && !environment.needs_mixed_play() {
            break;
        }
        let Snapshot { model, statistics, .. } = &trainer.snapshot;
        let has_outgrown = LOOKS_FOR_OUTGROWN_FEATURES.contains(&share)
            && !model.schema.outgrown(environment, &Players::trained(environment, model))?.is_empty();
        if has_outgrown || (statistics.unknown_choices.get() > Some(0.01) && share <= 0.5) {
            extend(&mut trainer.snapshot, environment)?;
            observed = environment.observed_by(&trainer.snapshot.model.schema);
        }
    }

    let Checkpoint { share: share_used, scores: last, snapshot: latest } =
        history.last().expect("there are checkpoints");
    let best = history
        .iter()
        .rev()
        .reduce(|best, it| if it.scores.gain_over(&best.scores, side).mean > 0.0 { it } else { best });
    // Against an opponent that learns, a better score against the defaults is not better play.
    let best = best.filter(|it| it.share < *share_used && !environment.has_rivals());
    let has_collapsed = best.filter(|it| it.scores.gain_over(last, side).is_over(4.0));
    let halfway = history.iter().rfind(|it| 2.0 * it.share <= *share_used);
    Ok(Pretrained {
        snapshot: has_collapsed.map_or(latest, |it| &it.snapshot).clone(),
        best: best.map(|it| Arc::new(it.snapshot.model.clone())),
        curve,
        was_still_rising: halfway.is_some_and(|it| last.gain_over(&it.scores, side).is_over(2.0)),
        fine_tuning: (work as f64 * FINE_TUNING * f64::from(*share_used)) as u64,
    })
}

/// Whether the score has been flat since half the work so far was done.
///
/// A large game's score often rests for a while and then rises again, so it is given half the phase. One that has never
/// moved may only be held back by the KL penalty, and is given more.
fn has_stopped_gaining(history: &[Checkpoint], defaults: &Scores, side: usize) -> bool {
    let Some(Checkpoint { share, scores: now, .. }) = history.last() else { return false };
    let is_flat = |earlier: &Scores| {
        let gain = now.gain_over(earlier, side);
        gain.mean.abs() + 2.0 * gain.error <= PLATEAU * now.deviation()
    };
    let since_halfway = history.iter().filter(|it| 2.0 * it.share >= *share);
    let least_share = if now.is_a_clean_sweep() {
        CHECKPOINTS[1]
    } else if matches!(now, Scores::Exact(_)) {
        0.125
    } else if now.gain_over(defaults, side).is_over(PROOF) {
        0.5
    } else {
        0.625
    };
    *share >= least_share && since_halfway.into_iter().all(|it| is_flat(&it.scores))
}

impl Players {
    /// Both sides play the model, and take its best option unless play must be mixed.
    pub fn trained(environment: &Environment<'_>, model: &Model) -> Self {
        if environment.needs_mixed_play() {
            Self::sampling(model)
        } else {
            Self::both(Policy::Greedy(Arc::new(model.clone())))
        }
    }

    fn sampling(model: &Model) -> Self {
        Self::both(Policy::Sampled(Arc::new(model.clone())))
    }
}
