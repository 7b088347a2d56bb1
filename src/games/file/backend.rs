//! One thread's share of a game file's trials, and the choice of what plays them.

use std::ops::Range;
use std::sync::Arc;

use super::learning::School;
use super::play::BoundMode;
use super::tracks::Tracks;
use crate::agents::Seated;
use crate::dice::Seed;
use crate::engine::{Backend, Control, Fault, Shift, Tally, Worker};
use crate::error::Error;
#[cfg(feature = "compiler")]
use crate::language::compile::{Compiled, Compiler, NotCompiled, Parameters};
use crate::language::machine::Machine;
use crate::language::program::Program;
use crate::language::shortcut::SharedTables;
use crate::model::Counts;

/// What all the cases of one game have in common.
pub struct Shared {
    /// Without any tactics.
    pub program: Arc<Program>,
    pub tables: SharedTables,
    pub school: School,
    #[cfg(feature = "compiler")]
    compiler: Compiler,
}

impl Shared {
    pub fn of(program: &Arc<Program>) -> Self {
        Self {
            program: Arc::clone(program),
            tables: SharedTables::default(),
            school: School::default(),
            #[cfg(feature = "compiler")]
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
        #[cfg(feature = "compiler")]
        let cause = match self.shared.compiler.start(&self.code, Parameters::Folded, || true) {
            Ok(_) | Err(NotCompiled::HasQuestions | NotCompiled::NotWorthIt) => return Ok(()),
            Err(NotCompiled::Failed(cause)) => cause,
        };
        #[cfg(not(feature = "compiler"))]
        let cause = "this tabletune was built without its compiler";
        Err(cannot_compile(&cause))
    }
}

fn cannot_compile(cause: &impl std::fmt::Display) -> Error {
    Error::new(format!("these rules cannot be compiled: {cause}"))
        .help("leave out `--backend compiled`, and they are interpreted, with the same results")
}

/// Who plays a worker's trials.
#[cfg(feature = "compiler")]
enum Chosen {
    /// Too little has been interpreted to tell what a trial costs.
    NotYet,
    Interpreter,
    Compiled(Box<Compiled>),
}

#[cfg_attr(not(feature = "compiler"), allow(dead_code))]
pub struct Playing<'a> {
    mode: &'a BoundMode,
    shift: Shift<'a>,
    machine: Machine<'a>,
    seated: Option<Seated<'a>>,
    tracks: Tracks<'a>,
    /// The trials that have been interpreted, and their passes of loops and calls.
    trials: u64,
    work: u64,
    #[cfg(feature = "compiler")]
    chosen: Chosen,
}

impl<'a> Playing<'a> {
    pub fn new(mode: &'a BoundMode, seated: Option<Seated<'a>>, shift: Shift<'a>) -> Self {
        Self {
            seated,
            mode,
            shift,
            machine: mode.machine(&mode.code),
            tracks: Tracks::new(&mode.code, &mode.tactics, shift.control),
            trials: 0,
            work: 0,
            #[cfg(feature = "compiler")]
            chosen: Chosen::NotYet,
        }
    }

    /// Plays trials from the start of the range, up to one that is left to the interpreter.
    #[cfg(feature = "compiler")]
    fn play_compiled(&mut self, seed: Seed, trials: &mut Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        if matches!(self.chosen, Chosen::NotYet) {
            self.chosen = self.choose().map_err(|cause| Fault { trial: trials.start, cause })?;
        }
        let Chosen::Compiled(compiled) = &mut self.chosen else { return Ok(()) };
        if !compiled.take_tables(self.machine.tables_found()) {
            self.chosen = Chosen::Interpreter;
            return Ok(());
        }
        while !trials.is_empty() {
            let (finished, gave_up) = compiled.play(seed, trials.clone(), &mut self.tracks);
            for (outcome, trial) in finished.zip(&mut *trials) {
                self.mode.add_row(trial, outcome.ending(), |global| outcome.global(global), rows)?;
            }
            if gave_up {
                break;
            }
        }
        Ok(())
    }

    #[cfg(feature = "compiler")]
    fn choose(&self) -> Result<Chosen, Error> {
        use Parameters::{Folded, Open};

        /// Roughly, in nanoseconds: to interpret a pass of a loop or a call, and to set up code that is compiled already.
        const STEP: u64 = 25;
        const SETTING_UP: u64 = 500_000;
        /// A case has code of its own when it would take so many times as long as compiling that does.
        const WORTH_FOLDING: u64 = 100;

        let (Shift { control, trials }, code, compiler) = (self.shift, &self.mode.code, &self.mode.shared.compiler);
        let compiled = match control.backend {
            Some(Backend::Interpreted) => Err(NotCompiled::NotWorthIt),
            Some(Backend::Compiled) => compiler.start(code, Folded, || true),
            None if self.trials < 8 && self.work < 10_000 => return Ok(Chosen::NotYet),
            None => {
                // While one thread compiles, the others wait.
                let (threads, each) = (rayon::current_num_threads() as u64, STEP * (2 + self.work / self.trials));
                let (ahead, price) = (trials.saturating_mul(each) / threads, Compiler::price(code));
                if ahead > WORTH_FOLDING * price {
                    compiler.start(code, Folded, || true)
                } else if ahead > SETTING_UP {
                    compiler.start(code, Open, || control.affords(price * threads / each))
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
            #[cfg(feature = "compiler")]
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
