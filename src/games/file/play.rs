//! One mode of a game file, under one case's parameters.

use std::sync::Arc;

use super::backend::{Playing, Shared};
use super::learning::{Learnt, Script};
use super::{annotate, tracks};
use crate::dice::Seed;
use crate::engine::{Control, Fault, Worker, WorkerContext};
use crate::error::Result;
use crate::language::check::Tactic;
use crate::language::program::{self, Program, REQUIREMENTS, SETUP};
use crate::model::{
    Annotated, Binding, Counts, ExactTable, Habit, Habits, Solution, Spread, Story, Strategy, Unsolved, View,
};
use crate::text;
use crate::vm::bytecode::{Code, Inputs, Purpose};
use crate::vm::interpreter::{Context, Machine, Observer, Player};
use crate::vm::lower::lower;

pub struct BoundMode {
    pub code: Code,
    pub shared: Arc<Shared>,
    pub inputs: Inputs,
    pub mode: usize,
    /// The `when` of each `[[policy.rule]]`.
    pub tactics: Vec<String>,
}

impl BoundMode {
    pub fn new(
        program: Arc<Program>,
        mode: usize,
        inputs: Inputs,
        tactics: &[Tactic],
        shared: Arc<Shared>,
    ) -> Result<Self> {
        if !program.routines[REQUIREMENTS].body.parts.is_empty() {
            let (code, streams) = (lower(&program, &inputs, &[REQUIREMENTS], Purpose::Play)?, Seed::new(0).trial(0));
            Machine::new(&code).play(Context {
                dice: &mut streams.scene(0),
                agent_dice: streams.agent_dice(0),
                observer: &mut (),
            })?;
        }
        let when =
            |tactic: &Tactic| Some((tactic.rule?, tactic.when.as_ref().map_or("true", |when| when.text()).to_owned()));
        let tactics =
            tactics.iter().filter_map(when).collect::<std::collections::BTreeMap<_, _>>().into_values().collect();
        Self::played_by(&program, mode, inputs, tactics, shared)
    }

    pub fn mode(&self) -> &program::Mode {
        &self.code.program.modes[self.mode]
    }

    pub fn machine<'a>(&'a self, code: &'a Code) -> Machine<'a> {
        Machine::new(code).sharing(&self.shared.tables)
    }

    pub fn code_to(&self, purpose: Purpose) -> Result<Code> {
        lower(&self.code.program, &self.inputs, &[SETUP, self.mode().routine], purpose)
    }

    /// About what a trial costs, in Bananas challenges, going by the loops and calls of the first few.
    pub fn cost(&self) -> u64 {
        const WORK_IN_A_CHALLENGE: u64 = 10;
        const ENOUGH: u64 = 5000;
        let (mut machine, mut work, mut trials) = (self.machine(&self.code).with_most_passes(ENOUGH), 0, 0);
        while trials < 20 && work < ENOUGH {
            self.trial(&mut machine, &mut (), (Seed::new(0), trials), &mut (), &mut Vec::new()).ok();
            (work, trials) = (work + machine.work(), trials + 1);
        }
        1 + work / (WORK_IN_A_CHALLENGE * trials)
    }

    /// Adds the trial's metrics to `rows`, and returns its ending.
    pub fn trial(
        &self,
        machine: &mut Machine<'_>,
        player: &mut impl Player,
        (seed, trial): (Seed, u64),
        observer: &mut impl Observer,
        rows: &mut Vec<i64>,
    ) -> Result<Option<usize>, Fault> {
        let streams = seed.trial(trial);
        let table = Context { dice: &mut streams.scene(0), agent_dice: streams.agent_dice(0), observer };
        let ending = machine.play_with(table, player).map_err(|cause| Fault { trial, cause })?;
        self.add_row(trial, ending, |global| machine.global(global), rows).map(|()| ending)
    }

    #[inline]
    pub fn add_row(
        &self,
        trial: u64,
        ending: Option<usize>,
        value_of: impl Fn(usize) -> i64,
        rows: &mut Vec<i64>,
    ) -> Result<(), Fault> {
        self.code
            .program
            .measure(self.mode(), Some(ending), true, value_of, rows)
            .map_err(|cause| Fault { trial, cause })
    }
}

struct Narrator<'a> {
    story: &'a mut Story,
    tactics: &'a [String],
    control: &'a Control,
}

impl Observer for Narrator<'_> {
    const LISTENS: bool = true;

    fn is_listening(&self) -> bool {
        !self.story.is_full()
    }

    fn is_cancelled(&self) -> bool {
        self.control.is_overdue()
    }

    fn say(&mut self, line: String) {
        self.story.step(line);
    }

    fn tell(&mut self, detail: String) {
        self.story.detail(detail);
    }

    fn fired(&mut self, rule: usize) {
        self.story.detail(format!("Your rule {} applies: when {}", rule + 1, text::shorten(&self.tactics[rule], 80)));
    }
}

impl Binding for BoundMode {
    fn learn(&self, control: &Control) -> Result<Habits, Unsolved> {
        let bytes = 32 * self.code.instructions.len()
            + self.code.objects.iter().map(|it| 64 + 48 * it.items.len()).sum::<usize>();
        self.check_backend(control)?;
        let learnt = self.learnt(control)?;
        Ok(Habits {
            bytes: bytes + learnt.players.as_ref().map_or(0, |players| players.bytes()),
            learnt: Arc::new(learnt),
        })
    }

    fn describe(&self, habits: &Habits) -> Vec<Habit> {
        Learnt::within(habits).habits.clone()
    }

    fn blind_spots(&self, _: &Habits) -> Vec<String> {
        Vec::new()
    }

    fn worker<'a>(&'a self, habits: &'a Habits, shift: WorkerContext<'a>) -> Box<dyn Worker<Counts> + 'a> {
        Box::new(Playing::new(self, Learnt::within(habits).seated(&self.code), shift))
    }

    fn replay(
        &self,
        habits: &Habits,
        seed: Seed,
        trial: u64,
        story: &mut Story,
        control: &Control,
    ) -> Result<Vec<i64>, Fault> {
        let (code, mut row) = (self.code_to(Purpose::Narrate).map_err(|cause| Fault { trial, cause })?, Vec::new());
        let mut seated = Learnt::within(habits).seated(&self.code);
        let ending = self.trial(
            &mut self.machine(&code).with_spare_dice(seed.trial(trial).scene(1)),
            &mut Script::of(self, &mut self.machine(&self.code), &mut seated, (seed, trial), control),
            (seed, trial),
            &mut Narrator { story, tactics: &self.tactics, control },
            &mut row,
        )?;
        if let Some(ending) = ending.map(|ending| &code.program.figures[ending]) {
            let meaning = if ending.meaning.is_empty() || text::fold(&ending.meaning) == text::fold(&ending.name.text) {
                String::new()
            } else {
                format!(": {}", text::uncapitalize(&ending.meaning))
            };
            story.step(format!("It ends in {}{meaning}", ending.name.text));
        }
        Ok(row)
    }

    fn views(&self) -> Vec<View> {
        tracks::views(&self.code)
    }

    fn odds(&self) -> Vec<ExactTable> {
        Vec::new()
    }

    fn rolls(&self, control: &Control) -> Result<Vec<Spread>, Unsolved> {
        self.each_roll(control)
    }

    fn has_a_strategy(&self) -> Result<()> {
        self.can_be_learnt()
    }

    fn strategy(&self, trials: u64, control: &Control) -> Result<Option<Strategy>, Unsolved> {
        self.studied(trials, control).map(Some)
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        if optimal { self.played_perfectly()?.solution(control) } else { self.solution(control) }
    }

    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }

    fn annotate(&self, habits: &Habits, seed: Seed, trials: u64, control: &Control) -> Option<Annotated> {
        let code = self.code_to(Purpose::Annotate).ok()?;
        let (mut machine, mut marks, mut row) = (Machine::new(&code), annotate::Marks::new(control), Vec::new());
        let (as_written, mut seated) = (self.code.as_written(), Learnt::within(habits).seated(&self.code));
        let mut understudy = Machine::new(&self.code).following(&as_written);
        for trial in 0..trials {
            let script = &mut Script::of(self, &mut understudy, &mut seated, (seed, trial), control);
            row.clear();
            // These dice are not the run's, so they may meet a rare fault that it did not. What came before it counts.
            self.trial(&mut machine, script, (seed, trial), &mut marks, &mut row).ok();
            control.go_on().ok()?;
        }
        Some(marks.annotated(&code, trials))
    }
}
