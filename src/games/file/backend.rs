//! One thread's share of a game file's trials, and the choice of what plays them.

use std::ops::Range;
use std::sync::Arc;

use super::learning::School;
use super::play::BoundMode;
use super::tracks::Tracks;
use crate::agents::Seated;
use crate::codegen::{Compiled, Compiler, NotCompiled, Parameters};
use crate::dice::Seed;
use crate::engine::{Backend, Control, Fault, Tally, Worker, WorkerContext};
use crate::error::Error;
use crate::language::program::Program;
use crate::model::Counts;
use crate::vm::interpreter::Machine;
use crate::vm::tabulation::SharedTables;

/// What all the cases of one game have in common.
pub struct Shared {
    /// Without any tactics.
    pub program: Arc<Program>,
    pub tables: SharedTables,
    pub school: School,
    compiler: Compiler,
}

impl Shared {
    pub fn of(program: &Arc<Program>) -> Self {
        Self {
            program: Arc::clone(program),
            tables: SharedTables::default(),
            school: School::default(),
            compiler: Compiler::default(),
        }
    }
}

impl BoundMode {
    /// Refuses a back end that was asked for by name and cannot play these rules.
    pub(super) fn check_backend(&self, control: &Control) -> Result<(), Error> {
        if control.backend != Some(Backend::Compiled) {
            return Ok(());
        }
        let Some(runtime) = control.runtime else {
            return Err(cannot_compile(&"this tabletune was built without its compiler"));
        };
        let cause = match self.shared.compiler.instantiate(runtime, &self.code, Parameters::Folded, || true) {
            Ok(_) | Err(NotCompiled::HasQuestions | NotCompiled::NotWorthIt) => return Ok(()),
            Err(NotCompiled::Failed(cause)) => cause,
        };
        Err(cannot_compile(&cause))
    }
}

fn cannot_compile(cause: &impl std::fmt::Display) -> Error {
    Error::new(format!("these rules cannot be compiled: {cause}"))
        .help("leave out `--backend compiled`, and they are interpreted, with the same results")
}

/// Who plays a worker's trials.
enum Chosen {
    /// Too little has been interpreted to tell what a trial costs.
    NotYet,
    Interpreter,
    Compiled(Box<Compiled>),
}

pub struct Playing<'a> {
    mode: &'a BoundMode,
    shift: WorkerContext<'a>,
    machine: Machine<'a>,
    seated: Option<Seated<'a>>,
    tracks: Tracks<'a>,
    /// The trials that have been interpreted, and their passes of loops and calls.
    trials: u64,
    work: u64,
    chosen: Chosen,
}

impl<'a> Playing<'a> {
    pub fn new(mode: &'a BoundMode, seated: Option<Seated<'a>>, shift: WorkerContext<'a>) -> Self {
        Self {
            seated,
            mode,
            shift,
            machine: mode.machine(&mode.code),
            tracks: Tracks::new(&mode.code, &mode.tactics, shift.control),
            trials: 0,
            work: 0,
            chosen: Chosen::NotYet,
        }
    }

    /// Plays trials from the start of the range, up to one that is left to the interpreter.
    fn play_compiled(&mut self, seed: Seed, trials: &mut Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        if matches!(self.chosen, Chosen::NotYet) {
            self.chosen = self.choose().map_err(|cause| Fault { trial: trials.start, cause })?;
        }
        let Chosen::Compiled(compiled) = &mut self.chosen else { return Ok(()) };
        if !compiled.copy_tables(self.machine.cached_tables()) {
            self.chosen = Chosen::Interpreter;
            return Ok(());
        }
        while !trials.is_empty() {
            let (finished, bailed_out) = compiled.play(seed, trials.clone(), &mut self.tracks);
            for (outcome, trial) in finished.zip(&mut *trials) {
                self.mode.add_row(trial, outcome.ending(), |global| outcome.global(global), rows)?;
            }
            if bailed_out {
                break;
            }
        }
        Ok(())
    }

    fn choose(&self) -> Result<Chosen, Error> {
        use Parameters::{Folded, Loaded};

        /// Roughly, in nanoseconds: to interpret a pass of a loop or a call, and to set up code that is compiled already.
        const STEP: u64 = 25;
        const SETTING_UP: u64 = 500_000;
        /// A case has code of its own when it would take so many times as long as compiling that does.
        const WORTH_FOLDING: u64 = 100;

        let (WorkerContext { control, trials }, code, compiler) =
            (self.shift, &self.mode.code, &self.mode.shared.compiler);
        let Some(runtime) = control.runtime else { return Ok(Chosen::Interpreter) };
        let compiled = match control.backend {
            Some(Backend::Interpreted) => Err(NotCompiled::NotWorthIt),
            Some(Backend::Compiled) => compiler.instantiate(runtime, code, Folded, || true),
            None if self.trials < 8 && self.work < 10_000 => return Ok(Chosen::NotYet),
            None => {
                // While one thread compiles, the others wait.
                let (threads, each) = (rayon::current_num_threads() as u64, STEP * (2 + self.work / self.trials));
                let (ahead, price) = (trials.saturating_mul(each) / threads, Compiler::estimated_time(code));
                if ahead > WORTH_FOLDING * price {
                    compiler.instantiate(runtime, code, Folded, || true)
                } else if ahead > SETTING_UP {
                    compiler.instantiate(runtime, code, Loaded, || control.affords(price * threads / each))
                } else {
                    Err(NotCompiled::NotWorthIt)
                }
            }
        };
        match compiled {
            Ok(compiled) => Ok(Chosen::Compiled(Box::new(compiled))),
            Err(NotCompiled::Failed(cause)) if control.backend.is_some() => Err(cannot_compile(&cause)),
            Err(_) => Ok(Chosen::Interpreter),
        }
    }
}

impl Worker<Counts> for Playing<'_> {
    fn play(&mut self, seed: Seed, mut trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        rows.clear();
        loop {
            self.play_compiled(seed, &mut trials, rows)?;
            let Some(trial) = trials.next() else { return Ok(()) };
            self.mode.trial(&mut self.machine, &mut self.seated, (seed, trial), &mut self.tracks, rows)?;
            (self.trials, self.work) = (self.trials + 1, self.work + self.machine.work());
        }
    }

    fn finish(self: Box<Self>, tally: Tally) -> Counts {
        Counts { breakdowns: self.tracks.breakdowns(tally.trials), tally }
    }
}
