//! The reinforcement learning environment: plays episodes of one case, on whichever back end is best, and gives each
//! seat its return.
//!
//! A policy is learnt and judged for a *side*. Without seats, the sides are the players and their opponent. With seats,
//! all share one policy, and the first side is the *hero*: one seat, drawn afresh for each episode, whose score is
//! measured. The second side is then all its rivals.
//!
//! Learning uses its own random numbers, so it never sees the trials that are reported. Its budgets are counted in work
//! and never timed, so every machine learns the same policy.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::observation::Schema;
use crate::codegen::{Compiler, Parameters, Resumable, Tools, Unit};
use crate::dice::{Dice, Seed, Stream, Streams};
use crate::engine::{Backend, Stopped};
use crate::exact::Problem;
use crate::language::program::Counts;
use crate::vm::bytecode::Register;
use crate::vm::interpreter::{Interpreted, Machine};
use crate::vm::observation::Plan;
use crate::vm::simulator::{BailedOut, Decision, Simulator, Status};

/// The players' side and the opponent's, or the hero's and its rivals'.
pub const SIDES: usize = 2;

/// The work that one core does in a second, or in somewhat less.
pub const SECOND: u64 = 500_000_000;
/// The work of one loop iteration or call in compiled rules, and of pausing at a choice.
const WORK_IN_AN_ITERATION: u64 = 3;
const WORK_IN_A_PAUSE: u64 = 70;
const WORK_IN_AN_OPTION: u64 = 10;
/// How many times slower the interpreter is.
pub const INTERPRETER_SLOWDOWN: u64 = 4;

/// An episode that is longer than either limit is given up, as the players are probably stalling.
const MOST_ITERATIONS: u64 = 1_000_000;
pub const MOST_DECISIONS: u64 = 20_000;

/// What random numbers are used for. Each use has a seed of its own.
#[derive(Clone, Copy)]
pub enum Draws {
    Pilot,
    Weights,
    Training,
    FineTuning,
    Checkpoints,
    Examples,
    Candidates,
    Pruning,
    Examination,
    Study,
    Search,
    Confirmation,
    BestResponse,
    Ban,
}

/// How an episode came out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The first side's goal metric as it is stored, negated if it is minimised. After a failure, its value so far.
    pub score: i64,
    /// Whether it met a fault in the rules, or was given up.
    pub has_failed: bool,
    pub decisions: u64,
}

pub struct Environment<'a> {
    pub problem: Problem<'a>,
    pub compiler: &'a Compiler,
    pub plan: Arc<Plan>,
    /// Selects the random numbers of learning.
    pub seed: u64,
    /// The work of playing the rules from one choice to the next.
    pub step_work: u64,
    /// The work that a network takes to weigh the options of one decision.
    pub option_work: u64,
    pub has_secrets: bool,
    /// Back ends that no thread is using. They give the same results, whichever a thread gets.
    idle: Mutex<Vec<Backends<'a>>>,
}

/// One thread's simulators.
pub struct Backends<'a> {
    interpreted: Interpreted<'a>,
    /// `None` until it is first wanted, and `Some(None)` if the rules are not to be compiled.
    compiled: Option<Option<Resumable>>,
}

impl<'a> Environment<'a> {
    /// An environment that observes nothing yet.
    pub fn new(problem: Problem<'a>, compiler: &'a Compiler, seed: u64) -> Result<Self, Stopped> {
        let ((plan, idle), has_secrets) = (Default::default(), problem.code.has_secrets());
        let mut environment = Self { problem, compiler, plan, seed, step_work: 0, option_work: 0, has_secrets, idle };
        let (mut backends, mut iterations, mut steps, mut options) = (environment.backends(), 0, 0, 0);
        for trial in 0..50 {
            let streams = environment.draws(Draws::Pilot).trial(trial);
            let mut dice = streams.scene(1);
            let played = environment.play(&mut backends.interpreted, streams, |decision| {
                options += decision.options().len() as u64;
                dice.pick(decision.options().len())
            });
            steps += 1 + played.map_or(0, |outcome| outcome.decisions);
            iterations += backends.interpreted.machine().work();
            problem.control.check_stopped()?;
            if iterations > MOST_ITERATIONS {
                break;
            }
        }
        environment.step_work = WORK_IN_A_PAUSE + WORK_IN_AN_ITERATION * iterations / steps;
        environment.option_work = WORK_IN_AN_OPTION * options / steps;
        Ok(environment)
    }

    /// The same environment, observed by this schema.
    pub fn observed_by(&self, schema: &Schema) -> Self {
        let plan = Arc::new(schema.plan(self.problem.code, self.problem.liveness));
        Self { plan, idle: Mutex::default(), ..*self }
    }

    /// A scenario's seed is below 2^63, so it is never one of these.
    pub fn draws(&self, purpose: Draws) -> Seed {
        self.draws_in_round(purpose, 0)
    }

    /// For a use that is repeated on fresh random numbers, up to 16 times.
    pub fn draws_in_round(&self, purpose: Draws, round: u64) -> Seed {
        Seed::new(1 << 63 | self.seed << 12 | round << 4 | purpose as u64)
    }

    /// Whether the players got anywhere: met the goal, or scored above 0.
    pub fn is_a_success(&self, outcome: Outcome) -> bool {
        let least = if self.has_a_rate_goal() && self.problem.mode.sign() < 0.0 { 0 } else { 1 };
        outcome.score >= least && !outcome.has_failed
    }

    /// A failed episode is played by the interpreter, and may have run up to its limit.
    pub fn work_of_a_failure(&self, outcome: Outcome) -> u64 {
        if outcome.has_failed { INTERPRETER_SLOWDOWN * self.step_work * (10 + outcome.decisions) } else { 0 }
    }

    /// Shows the user the goal's mean under the latest policy.
    pub fn report_strength(&self, mean: Option<f64>) {
        let name = self.problem.code.program.figures[self.problem.mode.figures[0]].name.text.trim_end_matches(".1");
        let shown =
            |mean: f64| if self.has_a_rate_goal() { format!("{:.1}%", 100.0 * mean) } else { format!("{mean:.2}") };
        self.problem.control.set_strength(mean.map(|mean| format!("{name} {}", shown(mean))));
    }

    /// Whether the goal is met or not in each episode, as a win is.
    pub fn has_a_rate_goal(&self) -> bool {
        let (program, goal) = (&self.problem.code.program, self.problem.mode.figures[0]);
        program.seats.iter().any(|seats| seats.figures[0] == goal)
            || self.goal_register().is_none_or(|global| program.is_a_rate(global.into()))
    }

    pub fn has_seats(&self) -> bool {
        self.problem.code.seats > 0
    }

    /// The hero's seat in the episode that has these random numbers.
    pub fn hero(&self, streams: Streams) -> usize {
        if self.has_seats() { streams.scene(2).pick(self.problem.code.seats) } else { 0 }
    }

    /// One seat's score, in a game with seats that has ended.
    pub fn score_of(&self, seat: usize, ended: &dyn Decision) -> i64 {
        let first = self.goal_register().expect("a seat's goal is a metric");
        ended.register(first + seat as Register) * self.problem.mode.sign() as i64
    }

    fn goal_register(&self) -> Option<Register> {
        match self.problem.code.program.figures[self.problem.mode.figures[0]].counts {
            Counts::Global(global) => Some(global as Register),
            Counts::Ending | Counts::Ratio(..) => None,
        }
    }

    pub fn side_of(&self, decision: &dyn Decision) -> usize {
        self.problem.code.questions[decision.question()].is_opposed.into()
    }

    /// The chooser's seat, from 0. In a game without seats, each side counts as one.
    pub fn seat_of(&self, decision: &dyn Decision) -> usize {
        self.problem.code.chooser().map_or_else(|| self.side_of(decision), |it| decision.register(it) as usize - 1)
    }

    /// The seats that have a return to be estimated.
    pub fn seats(&self) -> Vec<usize> {
        if self.has_seats() { (0..self.problem.code.seats).collect() } else { self.sides() }
    }

    /// Whether some choices are made by others, who have their own ends.
    pub fn has_rivals(&self) -> bool {
        self.seats().len() > 1
    }

    /// The sides that a policy is learnt for.
    pub fn sides(&self) -> Vec<usize> {
        let questions = &self.problem.code.questions;
        (0..SIDES).filter(|&side| questions.iter().any(|it| usize::from(it.is_opposed) == side)).collect()
    }

    /// Whether a predictable player could be exploited, so that good play may need chance.
    pub fn needs_mixed_play(&self) -> bool {
        self.has_secrets && self.has_rivals()
    }

    /// The score so far. It may rest on what is hidden, so no choice goes by it.
    pub fn score_so_far(&self, decision: &dyn Decision) -> i64 {
        let value = self.goal_register().map_or(0, |global| decision.register(global));
        value.saturating_mul(self.problem.mode.sign() as i64)
    }

    /// The outcome of an episode that has stopped with this status. One that is still choosing has been given up.
    pub fn outcome(&self, simulator: &dyn Simulator, status: Status, (hero, decisions): (usize, u64)) -> Outcome {
        let (Problem { code, mode, .. }, mut row) = (self.problem, Vec::new());
        let value_of = |global| simulator.register(global as Register);
        match status {
            Status::Ended(ending) if code.program.measure(mode, Some(ending), true, value_of, &mut row).is_ok() => {
                Outcome { score: row[hero] * mode.sign() as i64, has_failed: false, decisions }
            }
            Status::Ended(_) | Status::Choosing | Status::Failed => {
                Outcome { score: self.score_so_far(simulator), has_failed: true, decisions }
            }
        }
    }

    /// Plays one episode. `choose` gives the index of an option.
    pub fn play(
        &self,
        simulator: &mut dyn Simulator,
        streams: Streams,
        mut choose: impl FnMut(&mut dyn Decision) -> usize,
    ) -> Result<Outcome, BailedOut> {
        let (mut status, mut decisions) = (simulator.begin(streams)?, 0);
        while status == Status::Choosing && decisions < MOST_DECISIONS {
            let option = choose(simulator);
            (status, decisions) = (simulator.answer(option)?, decisions + 1);
        }
        Ok(self.outcome(simulator, status, (self.hero(streams), decisions)))
    }

    /// Interprets a few episodes on this thread, for gathering statistics: at least one, and up to so many or so much
    /// work. `choose` is given the episode's number and dice for its own use.
    pub fn sample(
        &self,
        draws: Seed,
        (episodes, work): (u64, u64),
        choose: &mut dyn FnMut(&mut dyn Decision, u64, &mut Stream) -> usize,
    ) -> Result<Vec<Outcome>, Stopped> {
        const WORK_IN_A_CHOICE: u64 = 1500;
        let (mut outcomes, mut spent) = (Vec::new(), 0);
        self.with_backends(|backends| {
            while (outcomes.len() as u64) < episodes.max(1) && spent <= work {
                let trial = outcomes.len() as u64;
                let (streams, simulator) = (draws.trial(trial), &mut backends.interpreted);
                let mut dice = streams.scene(1);
                let played = self.play(simulator, streams, |decision| choose(decision, trial, &mut dice));
                let outcome = played.expect("the interpreter never bails out");
                spent += WORK_IN_A_CHOICE * (1 + outcome.decisions)
                    + INTERPRETER_SLOWDOWN * WORK_IN_AN_ITERATION * simulator.machine().work();
                outcomes.push(outcome);
                self.problem.control.check_stopped()?;
            }
            Ok(outcomes)
        })
    }

    /// Lends this thread a set of back ends.
    pub fn with_backends<T>(&self, work: impl FnOnce(&mut Backends<'a>) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let found = idle().pop();
        let mut backends = found.unwrap_or_else(|| self.backends());
        let result = work(&mut backends);
        idle().push(backends);
        result
    }

    fn backends(&self) -> Backends<'a> {
        Backends { interpreted: self.interpreter(Machine::new(self.problem.code)), compiled: None }
    }

    /// A simulator that also pauses where only one option is legal.
    pub fn interpreter_of_every_choice(&self) -> Interpreted<'a> {
        self.interpreter(Machine::new(self.problem.code).pausing_at_every_choice())
    }

    fn interpreter(&self, machine: Machine<'a>) -> Interpreted<'a> {
        let Problem { tables, control, .. } = self.problem;
        let machine = machine.sharing(tables).with_iteration_limit(MOST_ITERATIONS);
        Interpreted::new(machine, Arc::clone(&self.plan), Box::new(|| control.is_stopped()))
    }

    /// `None` if the rules are not to be compiled.
    fn to_compile(&self) -> Option<(Tools<'_>, Unit<'_>)> {
        let Problem { code, control, tables, .. } = self.problem;
        let runtime =
            control.runtime.filter(|_| control.backend != Some(Backend::Interpreted) && !code.questions.is_empty())?;
        Some((Tools { runtime, tables }, Unit { code, plan: &self.plan, figures: &[], parameters: Parameters::Loaded }))
    }

    fn compile(&self) -> Option<Resumable> {
        let (tools, unit) = self.to_compile()?;
        let compiled = self.compiler.instantiate(tools, unit, || true).ok()?;
        Some(Resumable::new(compiled, unit.code, Arc::clone(&self.plan), MOST_ITERATIONS))
    }

    /// Runs an episode in compiled code if it may, and otherwise in the interpreter. If the compiled code bails out,
    /// `episode` is run again from its start, so it must change nothing for good until it succeeds.
    pub fn run<T>(
        &self,
        backends: &mut Backends<'a>,
        may_compile: bool,
        mut episode: impl FnMut(&mut dyn Simulator) -> Result<T, BailedOut>,
    ) -> T {
        let Backends { interpreted, compiled } = backends;
        if may_compile && let Some(resumable) = compiled.get_or_insert_with(|| self.compile()) {
            let tables = interpreted.machine().cached_tables();
            if !self.to_compile().is_some_and(|(tools, unit)| resumable.compiled.catch_up(tools, unit, tables)) {
                *compiled = Some(None);
            } else if let Ok(result) = episode(resumable) {
                return result;
            }
        }
        episode(interpreted).expect("the interpreter never bails out")
    }
}
