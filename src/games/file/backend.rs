//! Tiered execution of one thread's trials. A worker starts in the bytecode interpreter, measures what a trial costs,
//! and switches to compiled code if the remaining trials will repay the compilation. A trial that the compiled code
//! bails out of is played again by the interpreter.

use std::ops::Range;
use std::sync::Arc;

use super::play::BoundMode;
use super::policy_cache::Recent;
use super::tracks::Tracks;
use crate::agents::Seated;
use crate::codegen::{Compiled, Compiler, NotCompiled, Parameters, Resumable, Tools, Unit};
use crate::dice::Seed;
use crate::engine::{Backend, Control, Fault, Tally, Worker, WorkerContext};
use crate::error::Error;
use crate::language::limits::PASSES;
use crate::language::program::Program;
use crate::model::Counts;
use crate::vm::bytecode::Register;
use crate::vm::interpreter::{Machine, Player};
use crate::vm::observation::Plan;
use crate::vm::simulator::{BailedOut, Decision, Simulator, Status};
use crate::vm::tabulation::SharedTables;

/// The program and the caches that all cases of one game share.
pub struct Shared {
    /// The checked rules, without any tactics.
    pub program: Arc<Program>,
    pub tables: SharedTables,
    /// What was learnt lately: from scratch, and from a base.
    pub bases: Recent,
    pub variants: Recent,
    pub compiler: Compiler,
}

impl Shared {
    pub fn of(program: &Arc<Program>) -> Self {
        Self {
            program: Arc::clone(program),
            tables: SharedTables::default(),
            bases: Recent::default(),
            variants: Recent::default(),
            compiler: Compiler::default(),
        }
    }
}

impl BoundMode {
    pub(super) fn unit<'a>(&'a self, plan: &'a Plan, parameters: Parameters) -> Unit<'a> {
        Unit { code: &self.code, plan, figures: &self.mode().figures, parameters }
    }

    /// Returns an error if `--backend compiled` was given and these rules cannot be compiled.
    pub(super) fn check_backend(&self, control: &Control) -> Result<(), Error> {
        if control.backend != Some(Backend::Compiled) {
            return Ok(());
        }
        let Some(runtime) = control.runtime else {
            return Err(cannot_compile(&"this tabletune was built without its compiler"));
        };
        let (tools, plan) = (Tools { runtime, tables: &self.shared.tables }, Plan::default());
        let cause = match self.shared.compiler.instantiate(tools, self.unit(&plan, Parameters::Folded), || true) {
            Ok(_) | Err(NotCompiled::NotWorthIt) => return Ok(()),
            Err(NotCompiled::Failed(cause)) => cause,
        };
        Err(cannot_compile(&cause))
    }
}

fn cannot_compile(cause: &impl std::fmt::Display) -> Error {
    Error::new(format!("these rules cannot be compiled: {cause}"))
        .help("leave out `--backend compiled`, and they are interpreted, with the same results")
}

/// What executes a worker's trials.
enum Tier {
    /// Too few trials have been interpreted to estimate what a trial costs.
    Undecided,
    Interpreter,
    Compiled(Box<Compiled>),
    /// Compiled code that pauses at each choice, for the agents to answer.
    Resumable(Box<Resumable>),
}

/// Plays one thread's trials of one case.
pub struct TieredWorker<'a> {
    mode: &'a BoundMode,
    context: WorkerContext<'a>,
    machine: Machine<'a>,
    /// The agents, unless the bytecode makes the choices itself.
    seated: Option<Seated<'a>>,
    tracks: Tracks<'a>,
    /// How many trials have been interpreted.
    trials: u64,
    /// The loop passes and calls in all the interpreted trials.
    work: u64,
    tier: Tier,
    /// What compiled code has been made with.
    plan: Arc<Plan>,
    parameters: Parameters,
}

impl<'a> TieredWorker<'a> {
    pub fn new(mode: &'a BoundMode, seated: Option<Seated<'a>>, context: WorkerContext<'a>) -> Self {
        Self {
            plan: seated.as_ref().map(|it| Arc::clone(&it.plan)).unwrap_or_default(),
            parameters: Parameters::Folded,
            seated,
            mode,
            context,
            machine: mode.machine(&mode.code),
            tracks: Tracks::new(&mode.code, &mode.tactics, &mode.groups, context.control),
            trials: 0,
            work: 0,
            tier: Tier::Undecided,
        }
    }

    /// Plays trials in compiled code, and removes them from the front of `trials`. Stops at the first that it bails out
    /// of. Plays none if this worker is interpreting.
    fn play_compiled(&mut self, seed: Seed, trials: &mut Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        if matches!(self.tier, Tier::Undecided) {
            self.tier = self.choose_tier().map_err(|cause| Fault { trial: trials.start, cause })?;
        }
        let (tools, compiled) = (self.tools(), &mut self.tier);
        let compiled = match compiled {
            Tier::Undecided | Tier::Interpreter => return Ok(()),
            Tier::Compiled(compiled) => compiled,
            Tier::Resumable(resumable) => &mut resumable.compiled,
        };
        let unit = self.mode.unit(&self.plan, self.parameters);
        if !tools.is_some_and(|tools| compiled.catch_up(tools, unit, self.machine.cached_tables())) {
            self.tier = Tier::Interpreter;
        }
        if let (Tier::Resumable(_), Some(Tools { runtime, .. })) = (&self.tier, tools) {
            let mut played = Ok(());
            runtime.on_the_main_stack(&mut || played = self.play_with_agents(seed, trials, rows));
            return played;
        }
        let Tier::Compiled(compiled) = &mut self.tier else { return Ok(()) };
        while !trials.is_empty() {
            let (finished, bailed_out) = compiled.play(seed, trials.clone());
            for (outcome, trial) in finished.zip(&mut *trials) {
                let start = rows.len();
                rows.extend_from_slice(outcome.row);
                self.tracks.add(outcome.events);
                self.tracks.end_trial(trial, rows, start)?;
            }
            if bailed_out {
                break;
            }
        }
        Ok(())
    }

    /// What [`Self::play_compiled`] does with resumable code.
    fn play_with_agents(&mut self, seed: Seed, trials: &mut Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        let (Tier::Resumable(resumable), Some(seated)) = (&mut self.tier, &mut self.seated) else { return Ok(()) };
        while !trials.is_empty() && !self.context.control.is_overdue() {
            let Ok(ending) = play_resumable(resumable, seated, seed, trials.start) else { break };
            self.tracks.add(resumable.events());
            let start = rows.len();
            self.mode.add_row(trials.start, ending, |global| resumable.register(global as Register), rows)?;
            self.tracks.end_trial(trials.start, rows, start)?;
            trials.start += 1;
        }
        Ok(())
    }

    fn tools(&self) -> Option<Tools<'a>> {
        self.context.control.runtime.map(|runtime| Tools { runtime, tables: &self.mode.shared.tables })
    }

    /// Chooses the tier, by comparing the estimated time to interpret the remaining trials with the time to compile.
    fn choose_tier(&mut self) -> Result<Tier, Error> {
        use Parameters::{Folded, Loaded};

        /// Roughly how long the interpreter takes for one loop pass or call, in nanoseconds.
        const STEP_TIME: u64 = 25;
        /// Roughly how long it takes to instantiate a module that is already compiled, in nanoseconds.
        const INSTANTIATION_TIME: u64 = 500_000;
        /// A case gets its own module, with its parameters folded in as constants, if interpreting the case would take
        /// this many times as long as compiling it.
        const WORTH_FOLDING: u64 = 100;

        let (WorkerContext { control, trials }, code, compiler) =
            (self.context, &self.mode.code, &self.mode.shared.compiler);
        let can_be_compiled = self.seated.as_ref().is_none_or(|seated| seated.players.can_be_compiled());
        let Some(tools) = self.tools().filter(|_| can_be_compiled) else { return Ok(Tier::Interpreter) };
        let mut instantiate = |parameters, may_compile: &dyn Fn() -> bool| {
            self.parameters = parameters;
            compiler.instantiate(tools, self.mode.unit(&self.plan, parameters), may_compile)
        };
        let compiled = match control.backend {
            Some(Backend::Interpreted) => Err(NotCompiled::NotWorthIt),
            Some(Backend::Compiled) => instantiate(Folded, &|| true),
            None if self.trials < 8 && self.work < 10_000 => return Ok(Tier::Undecided),
            None => {
                // The other threads wait while one compiles, so the comparison is in wall-clock time.
                let (threads, trial_time) =
                    (rayon::current_num_threads() as u64, STEP_TIME * (2 + self.work / self.trials));
                let (time_left, compile_time) =
                    (trials.saturating_mul(trial_time) / threads, Compiler::estimated_time(code));
                if time_left > WORTH_FOLDING * compile_time {
                    instantiate(Folded, &|| true)
                } else if time_left > INSTANTIATION_TIME {
                    // Earlier trials of this case may have paid for its own module already.
                    instantiate(Folded, &|| false)
                        .or_else(|_| instantiate(Loaded, &|| control.affords(compile_time * threads / trial_time)))
                } else {
                    Err(NotCompiled::NotWorthIt)
                }
            }
        };
        match compiled {
            Ok(compiled) if code.questions.is_empty() => Ok(Tier::Compiled(Box::new(compiled))),
            Ok(compiled) => {
                Ok(Tier::Resumable(Box::new(Resumable::new(compiled, code, Arc::clone(&self.plan), PASSES))))
            }
            Err(NotCompiled::Failed(cause)) if control.backend.is_some() => Err(cannot_compile(&cause)),
            Err(_) => Ok(Tier::Interpreter),
        }
    }
}

/// Plays one trial, and returns its ending. A very long one is left to the interpreter, which can be interrupted.
fn play_resumable(
    resumable: &mut Resumable,
    seated: &mut Seated<'_>,
    seed: Seed,
    trial: u64,
) -> Result<Option<usize>, BailedOut> {
    const MOST_DECISIONS: usize = 100_000;
    let (mut status, mut dice) = (resumable.begin(seed.trial(trial))?, seed.trial(trial).agent_dice(0));
    seated.begin();
    for _ in 0..MOST_DECISIONS {
        if let Status::Ended(ending) = status {
            return Ok(ending);
        }
        let option = Seated::choose(seated, resumable, &mut dice);
        status = resumable.answer(option)?;
    }
    Err(BailedOut)
}

impl Worker<Counts> for TieredWorker<'_> {
    fn play(&mut self, seed: Seed, mut trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        rows.clear();
        loop {
            self.play_compiled(seed, &mut trials, rows)?;
            let Some(trial) = trials.next() else { return Ok(()) };
            let start = rows.len();
            self.mode.trial(&mut self.machine, &mut self.seated, (seed, trial), &mut self.tracks, rows)?;
            self.tracks.end_trial(trial, rows, start)?;
            (self.trials, self.work) = (self.trials + 1, self.work + self.machine.work());
        }
    }

    fn finish(self: Box<Self>, tally: Tally) -> Counts {
        Counts { breakdowns: self.tracks.breakdowns(tally.trials), tally }
    }
}
