//! Plays one episode with the current policy, and records all that its gradients need.
//!
//! At some decisions it also plays *branches*, as in the vine method of TRPO: from a copy of the state it takes other
//! options on the same dice (common random numbers), and asks the critic what each is worth at the next decision.

use std::ops::Range;

use super::objective::{Objective, Returns};
use crate::agents::environment::{MOST_DECISIONS, Outcome};
use crate::agents::network::{Accumulator, Actor, Delta, Hidden, Model, exp, first_best, sample, softmax};
use crate::agents::observation::Options;
use crate::agents::policy::Seated;
use crate::dice::{Stream, Streams};
use crate::vm::interpreter::Player;
use crate::vm::observation::Observation;
use crate::vm::simulator::{BailedOut, Simulator, Status};

/// The most other options that are tried at a decision. They are drawn in proportion to `probability ^ BRANCH_TEMPER`.
const BRANCHES: usize = 3;
const BRANCH_TEMPER: f32 = 0.6;
/// The share of decisions that branch, at a choice where any do.
const BRANCH_CHANCE: f32 = 0.4;
/// A banned option's logit is this far under the best. Minus infinity would give gradients that are not numbers.
const MASKED: f32 = 30.0;

/// One decision. Its ranges are into the buffers of its [`Episode`].
pub struct Step {
    pub choice: usize,
    pub seat: usize,
    pub accumulator: Accumulator,
    pub hidden: Hidden,
    pub default: usize,
    pub action: usize,
    /// The critic's estimate of each seat's return, and the part of it that has been scored already.
    pub values: Returns,
    pub so_far: Returns,
    pub is_followed_by_dice: bool,
    pub deltas: Range<usize>,
    pub options: Range<usize>,
    pub option_features: Range<usize>,
    pub branches: Range<usize>,
}

/// An option that was not taken, and the value to the chooser of where it would have led.
#[derive(Clone, Copy)]
pub struct Branch {
    pub action: usize,
    pub value: f32,
}

#[derive(Default)]
pub struct Episode {
    pub steps: Vec<Step>,
    pub deltas: Vec<Delta>,
    /// These three have an entry for each option of each step.
    options: Vec<i64>,
    pub log_probabilities: Vec<f32>,
    pub probabilities: Vec<f32>,
    option_features: Vec<i32>,
    pub branches: Vec<Branch>,
    pub returns: Returns,
    /// How many decisions were at choices that the schema does not know. Those took their defaults.
    pub unknown_choices: u64,
}

impl Episode {
    pub fn options_at(&self, step: &Step) -> Options<'_> {
        let (values, features) =
            (&self.options[step.options.clone()], &self.option_features[step.option_features.clone()]);
        Options { values, features, default: step.default }
    }

    /// About how much work it was to weigh the options.
    pub fn option_work(&self) -> u64 {
        (12 * self.options.len() + self.option_features.len()) as u64
    }

    fn clear(&mut self) {
        self.steps.clear();
        self.deltas.clear();
        self.options.clear();
        self.log_probabilities.clear();
        self.probabilities.clear();
        self.option_features.clear();
        self.branches.clear();
        self.unknown_choices = 0;
    }
}

pub struct Rollout<'r, 'a> {
    model: &'r Model,
    objective: &'r Objective<'r, 'a>,
    /// For each choice, whether its decisions have branches.
    branching: &'r [bool],
    actor: Actor,
    rivals: Option<Seated<'r>>,
    observation: Observation,
    scratch: Vec<f32>,
    pub episode: Episode,
}

impl<'r, 'a> Rollout<'r, 'a> {
    /// `episode` is only for its buffers.
    pub fn new(model: &'r Model, objective: &'r Objective<'r, 'a>, branching: &'r [bool], episode: Episode) -> Self {
        let (observation, scratch) = Default::default();
        let rivals = objective.rivals.map(|rivals| rivals.seated_in(objective.environment));
        Self { model, objective, branching, actor: Actor::new(model), rivals, observation, scratch, episode }
    }

    pub fn play(&mut self, simulator: &mut dyn Simulator, streams: Streams) -> Result<Outcome, BailedOut> {
        self.episode.clear();
        self.actor.reset(self.model);
        let (mut status, mut dice, mut decisions) = (simulator.begin(streams)?, streams.scene(1), 0);
        let (environment, hero) = (self.objective.environment, self.objective.environment.hero(streams));
        self.rivals.iter_mut().for_each(Player::begin);
        while status == Status::Choosing && decisions < MOST_DECISIONS {
            let action = match self.rivals.as_mut().filter(|_| environment.seat_of(simulator) != hero) {
                Some(rivals) => Seated::choose(rivals, simulator, &mut dice),
                None => self.act(simulator, &mut dice)?,
            };
            (status, decisions) = (simulator.answer(action)?, decisions + 1);
            self.episode.steps.last_mut().into_iter().for_each(|it| it.is_followed_by_dice |= simulator.has_rolled());
        }
        let outcome = environment.outcome(simulator, status, (hero, decisions));
        self.episode.returns = self.objective.returns(simulator, outcome);
        Ok(outcome)
    }

    fn act(&mut self, simulator: &mut dyn Simulator, dice: &mut Stream) -> Result<usize, BailedOut> {
        simulator.observe(&mut self.observation);
        match self.observation.choice {
            Some(choice) => self.decide(simulator, choice, dice),
            None => Ok((simulator.default_option(), self.episode.unknown_choices += 1).0),
        }
    }

    /// Samples an action from the policy, plays any branches, and records the step.
    fn decide(&mut self, simulator: &mut dyn Simulator, choice: usize, dice: &mut Stream) -> Result<usize, BailedOut> {
        let Self { model, objective, actor, observation, episode, .. } = self;
        let starts =
            [episode.deltas.len(), episode.options.len(), episode.option_features.len(), episode.branches.len()];
        let hidden = actor.advance(model, &observation.state, &mut episode.deltas);
        episode.options.extend_from_slice(simulator.options());
        episode.option_features.extend_from_slice(&observation.options);

        let (default, seat) = (simulator.default_option(), objective.environment.seat_of(simulator));
        let options = Options { values: simulator.options(), features: &observation.options, default };
        actor.head.logits(&hidden, &model.schema.choices[choice], options, &mut episode.log_probabilities);
        let (logits, banned) =
            (&mut episode.log_probabilities[starts[1]..], objective.ban.and_then(|it| it.index_at(simulator)));
        if let Some(banned) = banned {
            logits[banned] = f32::NEG_INFINITY;
            logits[banned] = logits[first_best(logits)] - MASKED;
        }
        softmax(logits, &mut episode.probabilities);
        banned.inspect(|banned| episode.probabilities[starts[1] + banned] = 0.0);
        let action = sample(&episode.probabilities[starts[1]..], dice.fraction()).unwrap_or(default);
        let so_far = objective.so_far(simulator);
        let values = objective.values(&model.network, &hidden, seat, so_far);

        if self.branching[choice] && dice.fraction() < BRANCH_CHANCE {
            self.branch(simulator, (seat, action, banned), starts[1], dice)?;
        }
        let episode = &mut self.episode;
        episode.steps.push(Step {
            choice,
            seat,
            accumulator: self.actor.accumulator,
            hidden,
            default,
            action,
            values,
            so_far,
            is_followed_by_dice: false,
            deltas: starts[0]..episode.deltas.len(),
            options: starts[1]..episode.options.len(),
            option_features: starts[2]..episode.option_features.len(),
            branches: starts[3]..episode.branches.len(),
        });
        Ok(action)
    }

    /// Tries some options other than `taken` and `banned`. This decision's options start at `first` in the episode's buffers.
    fn branch(
        &mut self,
        simulator: &mut dyn Simulator,
        (seat, taken, banned): (usize, usize, Option<usize>),
        first: usize,
        dice: &mut Stream,
    ) -> Result<(), BailedOut> {
        self.scratch.clear();
        self.scratch.extend(self.episode.log_probabilities[first..].iter().map(|log| exp(log * BRANCH_TEMPER)));
        [taken].into_iter().chain(banned).for_each(|option| self.scratch[option] = 0.0);
        simulator.save();
        for _ in 0..BRANCHES {
            let Some(action) = sample(&self.scratch, dice.fraction()) else { break };
            self.scratch[action] = 0.0;
            let status = simulator.peek(action)?;
            let value = self.values_at(simulator, status)[seat];
            self.episode.branches.push(Branch { action, value });
            simulator.restore();
        }
        Ok(())
    }

    /// The returns if the episode is over, and otherwise the critic's estimates of them.
    fn values_at(&mut self, simulator: &mut dyn Simulator, status: Status) -> Returns {
        if status != Status::Choosing {
            let outcome = self.objective.environment.outcome(simulator, status, (0, 0));
            return self.objective.returns(simulator, outcome);
        }
        simulator.observe_state(&mut self.observation);
        let hidden = self.actor.peek(self.model, &self.observation.state, &mut self.episode.deltas);
        let (chooser, so_far) = (self.objective.environment.seat_of(simulator), self.objective.so_far(simulator));
        self.objective.values(&self.model.network, &hidden, chooser, so_far)
    }
}
