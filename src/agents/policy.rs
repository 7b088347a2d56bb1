//! Each side's policy, and the state with which one thread plays those policies.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ban::Ban;
use super::environment::{Environment, INTERPRETER_SLOWDOWN, Outcome, SIDES};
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
const FACES: u32 = 1 << 24;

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
    /// The exact best response to the other side's policy.
    BestResponse,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Players {
    /// One for each side or, if `is_by_seat`, for each seat.
    pub sides: Vec<Policy>,
    pub is_by_seat: bool,
    /// Solutions are too large to cache.
    #[serde(skip)]
    pub solution: Option<Arc<BestPlay>>,
    #[serde(skip)]
    pub best_response: Option<Arc<BestPlay>>,
    /// Rules that overrule either side, or only the hero, wherever they apply, for measuring what a choice or an option is worth.
    pub overrides: Option<Arc<Guide>>,
    #[serde(skip)]
    pub ban: Option<Ban>,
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
        let (solution, best_response, overrides, ban) = Default::default();
        Self { sides: vec![policy; SIDES], is_by_seat: false, solution, best_response, overrides, ban }
    }

    pub fn defaults() -> Self {
        Self::both(Policy::Default)
    }

    /// With another policy for one side.
    pub fn with(&self, side: usize, policy: Policy) -> Self {
        let mut players = self.clone();
        players.sides[side] = policy;
        players
    }

    /// A policy in one side, against these players in the other. If that side has no choices they are left out, and so is
    /// the work of observing for them.
    pub fn against(&self, environment: &Environment<'_>, side: usize, policy: Policy) -> Self {
        if environment.has_rivals() { self.with(side, policy) } else { Self::both(policy) }
    }

    /// In a game with seats, gives the rivals the policy that was picked for the hero.
    pub fn shared_by_all(self, environment: &Environment<'_>) -> Self {
        if environment.has_seats() { self.with(1, self.sides[0].clone()) } else { self }
    }

    /// The schema that serves both sides' networks. One schema is always an extension of the other.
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
        let of_a_side = |&side: &usize| match &self.sides[side] {
            Policy::Random | Policy::Default => 0,
            Policy::Guide(_) => WORK_IN_A_GUIDE,
            Policy::Greedy(model) | Policy::Sampled(model) => model.work() + environment.option_work,
            Policy::Optimal(_) | Policy::BestResponse => WORK_IN_A_LOOK_UP,
        };
        let rules = environment.step_work * if self.can_be_compiled() { 1 } else { INTERPRETER_SLOWDOWN };
        let playing = if environment.has_seats() { vec![0, 1] } else { environment.sides() };
        rules
            + playing.iter().map(of_a_side).max().unwrap_or(0)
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
            actors: self.sides.iter().map(|policy| policy.model().map(|model| Actor::new(model))).collect(),
            scopes: self.sides.iter().map(|policy| scopes(policy.guide())).collect(),
            hero: None,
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

    /// For a solver. It finds the best for the sides that are `open`, and leaves the others to these players.
    pub fn answering<'a>(&'a self, code: &'a Code, plan: &Arc<Plan>, open: [bool; SIDES]) -> ChoiceCallback<'a> {
        let (mut seated, plan) = (self.seated(code, Arc::clone(plan)), Arc::clone(plan));
        Box::new(move |machine, asked| {
            let mut paused = Paused { machine, asked, plan: &plan };
            if open.get(seated.side(&paused)) == Some(&true) {
                return Answer::Best;
            }
            // Positions come in no order, and the answer must not depend on the one before.
            seated.begin();
            match seated.pick(&mut paused) {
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

/// One thread's state for playing some [`Players`]. Its arrays are by side.
pub struct Seated<'a> {
    pub players: &'a Players,
    code: &'a Code,
    pub plan: Arc<Plan>,
    /// The players' solutions, if they are valid for this code.
    solution: Option<&'a BestPlay>,
    best_response: Option<&'a BestPlay>,
    /// The hero's seat. Without one, every seat plays as the hero would.
    hero: Option<usize>,
    actors: Vec<Option<Actor>>,
    scopes: Vec<Option<Scopes<'a>>>,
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
        self.play_watched(environment, simulator, streams, |_, _| {})
    }

    /// The same, and shows `watch` each decision with the index of the option that is taken.
    pub fn play_watched(
        &mut self,
        environment: &Environment<'_>,
        simulator: &mut dyn Simulator,
        streams: Streams,
        mut watch: impl FnMut(&dyn Decision, usize),
    ) -> Result<Outcome, BailedOut> {
        let mut dice = streams.agent_dice(0);
        self.begin();
        self.hero = Some(environment.hero(streams));
        environment.play(simulator, streams, |decision| {
            let option = if decision.options().len() == 1 { 0 } else { self.choose(decision, &mut dice) };
            watch(decision, option);
            option
        })
    }

    /// The index of the option that the chooser's policy takes. A ban changes nothing until the policy would break it.
    pub fn choose(&mut self, decision: &mut dyn Decision, dice: &mut impl Dice) -> usize {
        let option = match self.pick(decision) {
            Pick::Option(option) => option,
            Pick::Evenly => dice.pick(decision.options().len()),
            Pick::ByProbabilities => self.sample(dice),
        };
        let is_banned = self.players.ban.as_ref().is_some_and(|ban| {
            ban.index_at(decision) == Some(option) && (self.code.seats == 0 || self.side(decision) == 0)
        });
        if is_banned { self.choose_another(decision, option, dice) } else { option }
    }

    fn sample(&self, dice: &mut impl Dice) -> usize {
        sample(&self.probabilities, (dice.roll(FACES) - 1) as f32 / FACES as f32).unwrap_or(0)
    }

    /// The policy's next preference. One that has none takes the default, or else the first other option.
    fn choose_another(&mut self, decision: &mut dyn Decision, banned: usize, dice: &mut impl Dice) -> usize {
        let among_the_others = |index: usize| index + usize::from(index >= banned);
        match self.pick(decision) {
            Pick::Evenly => among_the_others(dice.pick(decision.options().len() - 1)),
            Pick::ByProbabilities => {
                self.probabilities.remove(banned);
                among_the_others(self.sample(dice))
            }
            Pick::Option(_) if self.weigh(decision).is_some() => {
                self.logits.remove(banned);
                among_the_others(first_best(&self.logits))
            }
            Pick::Option(_) if decision.default_option() != banned => decision.default_option(),
            Pick::Option(_) => among_the_others(0),
        }
    }

    fn side(&self, decision: &dyn Decision) -> usize {
        match self.code.chooser().map(|chooser| decision.register(chooser) as usize - 1) {
            Some(seat) if self.players.is_by_seat => seat,
            Some(seat) => self.hero.is_some_and(|hero| hero != seat).into(),
            None => self.code.questions[decision.question()].is_opposed.into(),
        }
    }

    fn pick(&mut self, decision: &mut dyn Decision) -> Pick {
        let (players, side) = (self.players, self.side(decision));
        if let Some((guide, scopes)) = players.overrides.as_ref().zip(self.override_scopes.as_mut())
            && (side == 0 || self.code.seats == 0)
            && let Some((rule, option)) = guide.consult(scopes, decision)
        {
            return if rule.preference == Preference::Random { Pick::Evenly } else { Pick::Option(option) };
        }
        let own = match &players.sides[side] {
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
        let by_the_guide = || Some(players.sides[side].guide()?.consult(self.scopes[side].as_mut()?, decision)?.1);
        Pick::Option(own.or_else(by_the_guide).unwrap_or_else(|| decision.default_option()))
    }

    /// The logit of each option, if the chooser has a network that knows this choice.
    pub fn weigh(&mut self, decision: &mut dyn Decision) -> Option<&[f32]> {
        let side = self.side(decision);
        let (model, actor) = self.players.sides[side].model().zip(self.actors[side].as_mut())?;
        let (_, choice) = model.schema.choices.get_index(self.plan.choice_at(decision.question())?)?;
        decision.observe(&mut self.observation);
        self.deltas.clear();
        self.logits.clear();
        let hidden = actor.advance(model, &self.observation.state, &mut self.deltas);
        self.critic_output = model.network.output(if self.code.seats > 0 { 0 } else { side }, &hidden);
        let options = Options {
            values: decision.options(),
            features: &self.observation.options,
            default: decision.default_option(),
        };
        actor.head.logits(&hidden, choice, options, &mut self.logits);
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
