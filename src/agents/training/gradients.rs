//! The gradients of one episode.
//!
//! The critic regresses on lambda-returns. The policy follows the policy gradient with generalised advantage estimation
//! (GAE), less a penalty on its KL divergence from the prior. Where a decision has branches, the policy also regresses
//! on their values. Nothing is discounted, and lambda applies only where dice were rolled: other steps add no noise.

use serde::{Deserialize, Serialize};

use super::objective::Objective;
use super::rollout::{Branch, Episode, Step};
use crate::agents::network::{FIRST, Model, Network, PolicyHead, VALUES, backward, forward, policy_rows};
use crate::language::limits::SEATS;

/// For the advantages and for the critic. Where something is hidden, an observation says less, so the critic is trusted less.
const LAMBDAS: (f32, f32) = (0.5, 0.7);
const LAMBDAS_WITH_SECRETS: (f32, f32) = (0.95, 0.95);
/// What the policy's objective counts for, beside the critic's.
const POLICY_WEIGHT: f32 = 0.3;
/// What the policy gradient, and the regression, count for at a decision with branches.
const GAE_WEIGHT_BESIDE_BRANCHES: f32 = 0.3;
const BRANCH_WEIGHT: f32 = 0.6;
/// An option whose log-probability is below this is pushed no further down, or the logits would run away.
const RULED_OUT: f32 = -14.0;

/// A weighted mean, kept as two sums.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Mean {
    sum: f32,
    pub weight: f32,
}

impl Mean {
    pub fn add(&mut self, value: f32) {
        *self = Self { sum: self.sum + value, weight: self.weight + 1.0 };
    }

    /// Adds another's values, after multiplying the weight of its own by `decay`.
    fn merge(&mut self, decay: f32, other: Self) {
        *self = Self { sum: decay * self.sum + other.sum, weight: decay * self.weight + other.weight };
    }

    pub fn get(self) -> Option<f32> {
        (self.weight > 1e-3).then(|| self.sum / self.weight)
    }

    /// 1 over the root of a mean of squares, or 0 while there are none.
    fn normaliser(self) -> f32 {
        self.get().map_or(0.0, |square| 1.0 / (square.sqrt() + 1e-4))
    }
}

/// Means over recent episodes, by which the gradients are normalised.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    /// The squares of the advantages, of the differences between branches, and of what was still to be scored.
    advantage: Mean,
    branch: Mean,
    pub still_to_score: Mean,
    /// For each choice, how often dice come before the next decision.
    pub dice_follow: Vec<Mean>,
    /// For each episode: its decisions, and whether it scored above 0.
    pub decisions: Mean,
    pub successes: Mean,
    pub unknown_choices: Mean,
}

impl Statistics {
    pub fn merge(&mut self, decay: f32, other: &Self) {
        self.advantage.merge(decay, other.advantage);
        self.branch.merge(decay, other.branch);
        self.still_to_score.merge(decay, other.still_to_score);
        self.decisions.merge(decay, other.decisions);
        self.successes.merge(decay, other.successes);
        self.unknown_choices.merge(decay, other.unknown_choices);
        self.dice_follow.resize(other.dice_follow.len(), Mean::default());
        self.dice_follow.iter_mut().zip(&other.dice_follow).for_each(|(ours, theirs)| ours.merge(decay, *theirs));
    }
}

/// The policy's objective at one decision, as a function of its logits. Advantages and gains are normalised.
pub struct PolicyObjective<'a> {
    pub log_probabilities: &'a [f32],
    pub probabilities: &'a [f32],
    pub prior_logits: &'a [f32],
    pub action: usize,
    pub advantage: f32,
    /// Each branch's value is its gain over the action that was taken.
    pub branches: &'a [Branch],
    pub kl_weight: f32,
}

impl PolicyObjective<'_> {
    fn log_ratio(&self, option: usize) -> f32 {
        self.log_probabilities[option] - self.prior_logits[option]
    }

    fn gae_weight(&self) -> f32 {
        if self.branches.is_empty() { 1.0 } else { GAE_WEIGHT_BESIDE_BRANCHES }
    }

    /// The best regularised policy has `kl_weight * log(policy / prior)` equal to an option's value, plus a constant.
    /// These are the errors in that, for the options that were tried on the same dice.
    fn residuals(&self) -> impl Iterator<Item = (usize, f32)> + Clone {
        let is_open = |it: &Branch| it.value > 0.0 || self.log_probabilities[it.action] > RULED_OUT;
        let tried = self.branches.iter().copied().filter(is_open).chain([Branch { action: self.action, value: 0.0 }]);
        let errors = tried.map(|it| (it.action, it.value - self.kl_weight * self.log_ratio(it.action)));
        let mean = errors.clone().map(|it| it.1).sum::<f32>() / errors.clone().count() as f32;
        errors.map(move |(action, error)| (action, error - mean))
    }

    /// The objective itself, which only the test of its gradient needs.
    #[cfg(test)]
    pub fn value(&self) -> f32 {
        let divergence: f32 = self.probabilities.iter().enumerate().map(|(it, p)| p * self.log_ratio(it)).sum();
        let squared_error: f32 = self.residuals().map(|(_, residual)| residual * residual).sum();
        let surrogate = self.advantage * self.log_probabilities[self.action] - self.kl_weight * divergence;
        POLICY_WEIGHT * (self.gae_weight() * surrogate - BRANCH_WEIGHT * squared_error / (2.0 * self.kl_weight))
    }

    /// Sets `gradients` to the objective's gradient for each logit.
    pub fn gradients(&self, gradients: &mut Vec<f32>) {
        let (weight, probabilities) = (POLICY_WEIGHT * self.gae_weight(), self.probabilities);
        gradients.clear();
        gradients.extend(self.log_probabilities.iter().zip(self.prior_logits).map(|(log, prior)| log - prior));
        let divergence: f32 = gradients.iter().zip(probabilities).map(|(log_ratio, p)| p * log_ratio).sum();
        for (gradient, probability) in gradients.iter_mut().zip(probabilities) {
            *gradient = -weight * probability * (self.advantage + self.kl_weight * (*gradient - divergence));
        }
        gradients[self.action] += weight * self.advantage;
        // Unlike the policy gradient, this does not fade as an option becomes unlikely.
        if !self.branches.is_empty() {
            let weight = POLICY_WEIGHT * BRANCH_WEIGHT;
            self.residuals().for_each(|(action, residual)| gradients[action] += weight * residual);
        }
    }
}

/// The KL penalty. It is towards the magnet's policy if there is one, and otherwise towards the prior.
#[derive(Clone, Copy)]
pub struct Penalty<'a> {
    pub weight: f32,
    pub magnet: Option<&'a Network>,
}

/// Sums the gradients and the statistics of some episodes.
#[derive(Default, Serialize, Deserialize)]
pub struct Accumulator {
    pub gradients: Network,
    pub statistics: Statistics,
    /// For each option of each step of the episode.
    #[serde(skip)]
    prior_logits: Vec<f32>,
    #[serde(skip)]
    branches: Vec<Branch>,
    #[serde(skip)]
    of_logits: Vec<f32>,
    #[serde(skip)]
    of_weights: Vec<f32>,
    /// The magnet's head, which must be set for each batch.
    #[serde(skip)]
    pub magnet_head: PolicyHead,
}

impl Accumulator {
    /// Adds an episode. `recent` normalises it. Without a penalty, only the critic learns.
    pub fn add(
        &mut self,
        episode: &Episode,
        model: &Model,
        objective: &Objective<'_, '_>,
        recent: &Statistics,
        penalty: Option<Penalty<'_>>,
    ) {
        self.set_prior_logits(episode, model, penalty.and_then(|it| it.magnet));
        let lambdas = if objective.environment.has_secrets { LAMBDAS_WITH_SECRETS } else { LAMBDAS };
        let (per_advantage, per_gain) = (recent.advantage.normaliser(), recent.branch.normaliser());
        let (mut next, mut advantages, mut errors, mut later) =
            (episode.returns, [0.0; SEATS], [0.0; SEATS], [0.0; FIRST]);
        let by_own_decisions = objective.goes_by_own_decisions();
        let heads = if by_own_decisions { 1 } else { objective.seats.last().map_or(0, |last| last + 1) };
        self.statistics.dice_follow.resize(model.schema.choices.len(), Mean::default());
        for step in episode.steps.iter().rev() {
            let (actor_lambda, critic_lambda) = if step.is_followed_by_dice { lambdas } else { (1.0, 1.0) };
            let estimated = if by_own_decisions { std::slice::from_ref(&step.seat) } else { objective.seats };
            let mut of_values = [0.0; SEATS];
            for &seat in estimated {
                let temporal_difference = next[seat] - step.values[seat];
                advantages[seat] = temporal_difference + actor_lambda * advantages[seat];
                errors[seat] = temporal_difference + critic_lambda * errors[seat];
                // Cross-entropy through a sigmoid, and squared error, have the same gradient.
                of_values[objective.head(seat, step.seat)] = per_advantage * errors[seat];
            }
            let (seat, statistics) = (step.seat, &mut self.statistics);
            statistics.advantage.add(square(advantages[seat]));
            statistics.still_to_score.add(square(episode.returns[seat] - step.so_far[seat]));
            statistics.dice_follow[step.choice].add(step.is_followed_by_dice.into());
            self.branches.clear();
            for &Branch { action, value } in &episode.branches[step.branches.clone()] {
                statistics.branch.add(square(value - next[seat]));
                self.branches.push(Branch { action, value: per_gain * (value - next[seat]) });
            }

            self.of_weights.clear();
            if let Some(penalty) = penalty {
                self.policy_gradients(episode, step, model, per_advantage * advantages[seat], penalty.weight);
            }
            let outputs = [
                (VALUES.start..heads, &of_values[..heads]),
                (policy_rows(model.schema.choices[step.choice].rows()), &self.of_weights),
            ];
            let layers = (&episode.deltas[step.deltas.clone()], &step.accumulator, &step.hidden);
            backward(&model.network, &mut self.gradients, layers, outputs, &mut later);
            estimated.iter().for_each(|&seat| next[seat] = step.values[seat]);
        }
        self.gradients.add_bias_gradient(&later);
    }

    fn set_prior_logits(&mut self, episode: &Episode, model: &Model, magnet: Option<&Network>) {
        self.prior_logits.clear();
        let mut accumulator = magnet.map_or([0.0; FIRST], Network::bias);
        for step in &episode.steps {
            let (choice, options) = (&model.schema.choices[step.choice], episode.options_at(step));
            if let Some(magnet) = magnet {
                let hidden = forward(magnet, &mut accumulator, &episode.deltas[step.deltas.clone()]);
                self.magnet_head.logits(&hidden, choice, options, &mut self.prior_logits);
            } else {
                self.prior_logits.extend(choice.prior_logits(options));
            }
        }
    }

    /// Sets `of_weights` to the gradients of the weights of the options' features.
    fn policy_gradients(&mut self, episode: &Episode, step: &Step, model: &Model, advantage: f32, kl_weight: f32) {
        let (choice, options) = (&model.schema.choices[step.choice], episode.options_at(step));
        let objective = PolicyObjective {
            log_probabilities: &episode.log_probabilities[step.options.clone()],
            probabilities: &episode.probabilities[step.options.clone()],
            prior_logits: &self.prior_logits[step.options.clone()],
            action: step.action,
            advantage,
            branches: &self.branches,
            kl_weight,
        };
        objective.gradients(&mut self.of_logits);
        choice.weight_gradients(options, &self.of_logits, &mut self.of_weights);
    }
}

fn square(value: f32) -> f32 {
    value * value
}
