//! One mode of a game file, under one case's parameters.

use std::sync::Arc;

use super::annotate;
use super::backend::{Playing, Shared};
use super::tracks;
use crate::dice::Seed;
use crate::engine::{Control, Fault, MAX_VALUE, Shift, Stopped, Worker};
use crate::error::{Error, Result};
use crate::language::check::Tactic;
use crate::language::code::{Code, Inputs, Purpose};
use crate::language::lower::lower;
use crate::language::machine::{Machine, Table, Witness};
use crate::language::program::{self, Counts as Counted, Program, REQUIREMENTS, SETUP};
use crate::language::types::Type;
use crate::model::{
    Annotated, Binding, Counts, ExactTable, Habit, Habits, Solution, Story, Unsolved, View, unsolvable,
};
use crate::text;

pub struct BoundMode {
    pub code: Code,
    pub shared: Arc<Shared>,
    inputs: Inputs,
    mode: usize,
    /// The `when` of each `[[policy.rule]]`.
    pub tactics: Vec<String>,
    has_endings: bool,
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
            Machine::new(&code).play(Table {
                dice: &mut streams.scene(0),
                agent_dice: streams.agent_dice(0),
                witness: &mut (),
            })?;
        }
        let when =
            |tactic: &Tactic| Some((tactic.rule?, tactic.when.as_ref().map_or("true", |when| when.text()).to_owned()));
        let tactics =
            tactics.iter().filter_map(when).collect::<std::collections::BTreeMap<_, _>>().into_values().collect();
        let has_endings =
            program.modes[mode].figures.iter().any(|&figure| program.figures[figure].counts == Counted::Ending);
        let code = lower(&program, &inputs, &[SETUP, program.modes[mode].routine], Purpose::Play)?;
        Ok(Self { code, shared, inputs, mode, tactics, has_endings })
    }

    fn mode(&self) -> &program::Mode {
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
            self.trial(&mut machine, Seed::new(0), trials, &mut (), &mut Vec::new()).ok();
            (work, trials) = (work + machine.work(), trials + 1);
        }
        1 + work / (WORK_IN_A_CHALLENGE * trials)
    }

    /// Adds the trial's metrics to `rows`, and returns its ending.
    pub fn trial(
        &self,
        machine: &mut Machine<'_>,
        seed: Seed,
        trial: u64,
        witness: &mut impl Witness,
        rows: &mut Vec<i64>,
    ) -> Result<Option<usize>, Fault> {
        let streams = seed.trial(trial);
        let table = Table { dice: &mut streams.scene(0), agent_dice: streams.agent_dice(0), witness };
        let ending = machine.play(table).map_err(|cause| Fault { trial, cause })?;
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
        let (program, start, fault) = (&self.code.program, rows.len(), |cause: Error| Fault { trial, cause });
        if ending.is_none() && self.has_endings {
            let complaint = self.mode().name.span.says("the trial came to the end of this `play` without an ending");
            return Err(fault(
                complaint
                    .help("where a `play` has endings, every trial needs one: add an `end` as its last line")
                    .placed(&program.sources),
            ));
        }
        for (&at, figure) in self.mode().figures.iter().map(|at| (at, &program.figures[*at])) {
            match figure.counts {
                Counted::Ending => rows.push((ending == Some(at)).into()),
                Counted::Global(global) => {
                    let (value, name) = (value_of(global), &figure.name);
                    let misfit = match value {
                        0 | 1 => None,
                        _ if program.types.get(program.globals[global].type_id) == Type::Truth => {
                            Some("but it started as true or false, which makes it a rate")
                        }
                        _ => {
                            (value.unsigned_abs() > MAX_VALUE as u64).then_some("past the limit of ±10^13 for a metric")
                        }
                    };
                    if let Some(misfit) = misfit {
                        rows.truncate(start);
                        return Err(fault(
                            name.span
                                .says(format!("`{}` ended at {value}, {misfit}", name.text))
                                .placed(&program.sources),
                        ));
                    }
                    rows.push(value);
                }
                Counted::Ratio(..) => {}
            }
        }
        Ok(())
    }
}

struct Narrator<'a> {
    story: &'a mut Story,
    tactics: &'a [String],
    control: &'a Control,
}

impl Witness for Narrator<'_> {
    const LISTENS: bool = true;

    fn is_listening(&self) -> bool {
        !self.story.is_full()
    }

    fn is_called_off(&self) -> bool {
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
    fn learn(&self, control: &Control) -> Result<Habits, Stopped> {
        let bytes = 32 * self.code.instructions.len()
            + self.code.objects.iter().map(|it| 64 + 48 * it.items.len()).sum::<usize>();
        control.go_on().map(|()| Habits { learnt: Arc::new(()), bytes })
    }

    fn describe(&self, _: &Habits) -> Vec<Habit> {
        Vec::new()
    }

    fn blind_spots(&self, _: &Habits) -> Vec<String> {
        Vec::new()
    }

    fn worker<'a>(&'a self, _: &'a Habits, shift: Shift<'a>) -> Box<dyn Worker<Counts> + 'a> {
        Box::new(Playing::new(self, shift))
    }

    fn replay(
        &self,
        _: &Habits,
        seed: Seed,
        trial: u64,
        story: &mut Story,
        control: &Control,
    ) -> Result<Vec<i64>, Fault> {
        let (code, mut row) = (self.code_to(Purpose::Narrate).map_err(|cause| Fault { trial, cause })?, Vec::new());
        let ending = self.trial(
            &mut self.machine(&code).with_spare_dice(seed.trial(trial).scene(1)),
            seed,
            trial,
            &mut Narrator { story, tactics: &self.tactics, control },
            &mut row,
        )?;
        if let Some(ending) = ending.map(|ending| &code.program.figures[ending]) {
            let meaning = if ending.meaning.is_empty() {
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

    fn solve(&self, _: bool, _: &Control) -> Result<Solution, Unsolved> {
        Err(unsolvable("game files cannot be solved"))
    }

    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }

    fn annotate(&self, _: &Habits, seed: Seed, trials: u64, control: &Control) -> Option<Annotated> {
        let code = self.code_to(Purpose::Annotate).ok()?;
        let (mut machine, mut marks, mut row) = (Machine::new(&code), annotate::Marks::new(control), Vec::new());
        for trial in 0..trials {
            row.clear();
            // These dice are not the run's, so they may meet a rare fault that it did not. What came before it counts.
            self.trial(&mut machine, seed, trial, &mut marks, &mut row).ok();
            control.go_on().ok()?;
        }
        Some(marks.annotated(&code, trials))
    }
}
