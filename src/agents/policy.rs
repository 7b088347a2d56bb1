//! Each seat's policy, and the state with which one thread plays those policies.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::environment::{Environment, INTERPRETER_SLOWDOWN, Outcome, SEATS};
use super::guide::{Guide, Preference, Scopes};
use super::network::{Actor, Delta, Model, first_best, sample, softmax};
use super::observation::{Options, Schema};
use crate::dice::{Dice, Streams};
use crate::exact::{Answer, BestPlay, ChoiceCallback};
use crate::vm::bytecode::Code;
use crate::vm::interpreter::{Asked, Machine, Paused, Player};
use crate::vm::liveness::Liveness;
use crate::vm::observation::{Observation, Plan};
use crate::vm::simulator::{BailedOut, Decision, Simulator};

/// The work of consulting a decision list, and of looking up a solved position.
const WORK_IN_A_GUIDE: u64 = 200;
const WORK_IN_A_LOOK_UP: u64 = 200;
/// A mixed policy is sampled with a die of this many sides.
const SIDES: u32 = 1 << 24;

#[derive(Clone, Serialize, Deserialize)]
pub enum Policy {
    /// Any legal option is as likely as another.
    Random,
    /// As the fixed agent.
    Default,
    Guide(Arc<Guide>),
    /// The network's likeliest option.
    Greedy(Arc<Model>),
    /// An option drawn by the network's probabilities: a mixed strategy.
    Sampled(Arc<Model>),
    /// The players' exact solution. The guide is for positions that the solution lacks, as under other rules.
    Optimal(Option<Arc<Guide>>),
    /// The exact best response to the other seat's policy.
    BestResponse,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Players {
    pub sides: [Policy; SEATS],
    /// Solutions are too large to cache.
    #[serde(skip)]
    pub solution: Option<Arc<BestPlay>>,
    #[serde(skip)]
    pub best_response: Option<Arc<BestPlay>>,
    /// Rules that overrule either seat wherever they apply, for measuring what a choice or an option is worth.
    pub overrides: Option<Arc<Guide>>,
}

impl Policy {
    pub fn model(&self) -> Option<&Arc<Model>> {
        if let Self::Greedy(model) | Self::Sampled(model) = self { Some(model) } else { None }
    }

    pub fn guide(&self) -> Option<&Arc<Guide>> {
        if let Self::Guide(guide) | Self::Optimal(Some(guide)) = self { Some(guide) } else { None }
    }

    /// Turns perfect play into what it falls back on.
    pub fn do_without_a_solution(&mut self) {
        if let Self::Optimal(guide) = self {
            *self = guide.take().map_or(Self::Default, Self::Guide);
        }
    }
}

impl Players {
    pub fn both(policy: Policy) -> Self {
        Self { sides: [policy.clone(), policy], solution: None, best_response: None, overrides: None }
    }

    pub fn defaults() -> Self {
        Self::both(Policy::Default)
    }

    /// With another policy for one seat.
    pub fn with(&self, seat: usize, policy: Policy) -> Self {
        let mut players = self.clone();
        players.sides[seat] = policy;
        players
    }

    /// A policy in one seat, against these players in the other. If that seat has no choices they are left out, and so is
    /// the work of observing for them.
    pub fn against(&self, environment: &Environment<'_>, seat: usize, policy: Policy) -> Self {
        if environment.seats().len() == 1 { Self::both(policy) } else { self.with(seat, policy) }
    }

    /// The schema that serves both seats' networks. One schema is always an extension of the other.
    pub fn schema(&self) -> Option<&Schema> {
        self.sides.iter().filter_map(Policy::model).map(|model| &model.schema).max_by_key(|schema| schema.width())
    }

    /// How their networks observe this code.
    pub fn plan(&self, code: &Code) -> Arc<Plan> {
        Arc::new(self.schema().and_then(|it| Some(it.plan(code, &Liveness::of(code, &[])?))).unwrap_or_default())
    }

    /// Only the interpreter can put a position in the solver's form.
    pub fn can_be_compiled(&self) -> bool {
        !self.sides.iter().any(|policy| matches!(policy, Policy::Optimal(_) | Policy::BestResponse))
    }

    /// The names of the variables that they read.
    pub fn watched(&self) -> Vec<String> {
        let guides = self.sides.iter().filter_map(|it| if let Policy::Guide(guide) = it { Some(guide) } else { None });
        let of_guides = guides.chain(&self.overrides).flat_map(|guide| guide.names());
        self.schema().into_iter().flat_map(Schema::names).chain(of_guides).cloned().collect()
    }

    /// About how much work one of their decisions is, with the rules that lead to it.
    pub fn work(&self, environment: &Environment<'_>) -> u64 {
        let of_a_seat = |&seat: &usize| match &self.sides[seat] {
            Policy::Random | Policy::Default => 0,
            Policy::Guide(_) => WORK_IN_A_GUIDE,
            Policy::Greedy(model) | Policy::Sampled(model) => model.work() + environment.option_work,
            Policy::Optimal(_) | Policy::BestResponse => WORK_IN_A_LOOK_UP,
        };
        let rules = environment.step_work * if self.can_be_compiled() { 1 } else { INTERPRETER_SLOWDOWN };
        rules
            + environment.seats().iter().map(of_a_seat).max().unwrap_or(0)
            + self.overrides.as_ref().map_or(0, |_| WORK_IN_A_GUIDE)
    }

    pub fn bytes(&self) -> usize {
        let networks: usize = self.sides.iter().filter_map(Policy::model).map(|model| 2 * model.network.bytes()).sum();
        (256 << 10) + networks + self.solution.iter().chain(&self.best_response).map(|it| it.bytes()).sum::<usize>()
    }

    /// `plan` must be their [`plan`](Self::plan) for this code, or that of a schema that extends theirs.
    pub fn seated<'a>(&'a self, code: &'a Code, plan: Arc<Plan>) -> Seated<'a> {
        let scopes = |guide: Option<&'a Arc<Guide>>| guide.map(|guide| Scopes::new(code, &guide.vocabulary));
        let valid = |solution: &'a Option<Arc<BestPlay>>| solution.as_deref().filter(|it| it.layout == code.layout());
        let (observation, deltas, logits, probabilities, position) = Default::default();
        Seated {
            players: self,
            code,
            plan,
            solution: valid(&self.solution),
            best_response: valid(&self.best_response),
            actors: self.sides.each_ref().map(|policy| policy.model().map(|model| Actor::new(model))),
            scopes: self.sides.each_ref().map(|policy| scopes(policy.guide())),
            override_scopes: scopes(self.overrides.as_ref()),
            observation,
            deltas,
            logits,
            probabilities,
            position,
            critic_output: 0.0,
        }
    }

    pub fn seated_in<'a, 'e: 'a>(&'a self, environment: &Environment<'e>) -> Seated<'a> {
        self.seated(environment.problem.code, Arc::clone(&environment.plan))
    }

    /// For a solver. It finds the best for the seats that are `open`, and leaves the others to these players.
    pub fn answering<'a>(&'a self, code: &'a Code, plan: &Arc<Plan>, open: [bool; SEATS]) -> ChoiceCallback<'a> {
        let (mut seated, plan) = (self.seated(code, Arc::clone(plan)), Arc::clone(plan));
        Box::new(move |machine, asked| {
            if open[usize::from(code.questions[asked.question].is_opposed)] {
                return Answer::Best;
            }
            // Positions come in no order, and the answer must not depend on the one before.
            seated.begin();
            match seated.pick(&mut Paused { machine, asked, plan: &plan }) {
                Pick::Option(option) => Answer::Option(option),
                Pick::Evenly => Answer::Evenly,
                Pick::ByProbabilities => Answer::Weighted(seated.probabilities.clone()),
            }
        })
    }
}

/// What a policy does at one decision.
enum Pick {
    Option(usize),
    Evenly,
    /// By [`Seated::probabilities`].
    ByProbabilities,
}

/// One thread's state for playing some [`Players`]. Its arrays are by seat.
pub struct Seated<'a> {
    pub players: &'a Players,
    code: &'a Code,
    pub plan: Arc<Plan>,
    /// The players' solutions, if they are valid for this code.
    solution: Option<&'a BestPlay>,
    best_response: Option<&'a BestPlay>,
    actors: [Option<Actor>; SEATS],
    scopes: [Option<Scopes<'a>>; SEATS],
    override_scopes: Option<Scopes<'a>>,
    observation: Observation,
    deltas: Vec<Delta>,
    logits: Vec<f32>,
    probabilities: Vec<f32>,
    position: Vec<u8>,
    /// For the chooser, at the latest decision that was weighed.
    pub critic_output: f32,
}

impl<'a> Seated<'a> {
    /// Plays one episode of learning.
    pub fn play(
        &mut self,
        environment: &Environment<'_>,
        simulator: &mut dyn Simulator,
        streams: Streams,
    ) -> Result<Outcome, BailedOut> {
        let mut dice = streams.agent_dice(0);
        self.begin();
        environment.play(simulator, streams, |decision| self.choose(decision, &mut dice))
    }

    /// The index of the option that the chooser's policy takes.
    pub fn choose(&mut self, decision: &mut dyn Decision, dice: &mut impl Dice) -> usize {
        match self.pick(decision) {
            Pick::Option(option) => option,
            Pick::Evenly => dice.pick(decision.options().len()),
            Pick::ByProbabilities => {
                sample(&self.probabilities, (dice.roll(SIDES) - 1) as f32 / SIDES as f32).unwrap_or(0)
            }
        }
    }

    fn seat(&self, decision: &dyn Decision) -> usize {
        self.code.questions[decision.question()].is_opposed.into()
    }

    fn pick(&mut self, decision: &mut dyn Decision) -> Pick {
        let (players, seat) = (self.players, self.seat(decision));
        if let Some((guide, scopes)) = players.overrides.as_ref().zip(self.override_scopes.as_mut())
            && let Some((rule, option)) = guide.consult(scopes, decision)
        {
            return if rule.preference == Preference::Random { Pick::Evenly } else { Pick::Option(option) };
        }
        let own = match &players.sides[seat] {
            Policy::Random => return Pick::Evenly,
            Policy::Default | Policy::Guide(_) => None,
            Policy::Greedy(_) => self.weigh(decision).map(first_best),
            Policy::Sampled(_) if self.weigh(decision).is_some() => {
                self.probabilities.clear();
                softmax(&mut self.logits, &mut self.probabilities);
                return Pick::ByProbabilities;
            }
            Policy::Sampled(_) => None,
            Policy::Optimal(_) => self.look_up(decision).map(|(best, _)| best),
            Policy::BestResponse => self.best_response.and_then(|it| Some(it.at(decision, &mut self.position)?.0)),
        };
        let by_the_guide = || Some(players.sides[seat].guide()?.consult(self.scopes[seat].as_mut()?, decision)?.1);
        Pick::Option(own.or_else(by_the_guide).unwrap_or_else(|| decision.default_option()))
    }

    /// The logit of each option, if the chooser has a network that knows this choice.
    pub fn weigh(&mut self, decision: &mut dyn Decision) -> Option<&[f32]> {
        let seat = self.seat(decision);
        let (model, actor) = self.players.sides[seat].model().zip(self.actors[seat].as_mut())?;
        let (_, choice) = model.schema.choices.get_index(self.plan.choice_at(decision.question())?)?;
        decision.observe(&mut self.observation);
        self.deltas.clear();
        self.logits.clear();
        let activations = actor.evaluate(model, &self.observation.state, &mut self.deltas);
        actor.advance(&self.observation.state, &activations);
        self.critic_output = model.network.output(seat, &activations.hidden);
        let options = Options {
            values: decision.options(),
            features: &self.observation.options,
            default: decision.default_option(),
        };
        actor.logits(model, &activations, choice, options, &mut self.logits);
        Some(&self.logits)
    }

    /// The best option and each option's regret, if the exact solution has this position.
    pub fn look_up(&mut self, decision: &mut dyn Decision) -> Option<(usize, &'a [f32])> {
        self.solution?.at(decision, &mut self.position)
    }
}

impl Player for Seated<'_> {
    fn begin(&mut self) {
        for (actor, policy) in self.actors.iter_mut().zip(&self.players.sides) {
            actor.as_mut().zip(policy.model()).into_iter().for_each(|(actor, model)| actor.reset(model));
        }
    }

    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, dice: &mut impl Dice) -> Option<usize> {
        let plan = Arc::clone(&self.plan);
        Some(Seated::choose(self, &mut Paused { machine, asked, plan: &plan }, dice))
    }
}
