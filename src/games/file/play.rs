//! One mode of a game file, under one case's parameters.

use std::ops::Range;
use std::sync::Arc;

use super::annotate;
use super::tracks::{self, Tracks};
use crate::dice::Seed;
use crate::engine::{Control, Fault, MAX_VALUE, Stopped, Tally, Worker};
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
    code: Code,
    inputs: Inputs,
    mode: usize,
    /// The `when` of each `[[policy.rule]]`.
    tactics: Vec<String>,
    has_endings: bool,
}

impl BoundMode {
    pub fn new(program: Arc<Program>, mode: usize, inputs: Inputs, tactics: &[Tactic]) -> Result<Self> {
        if !program.routines[REQUIREMENTS].body.parts.is_empty() {
            let (code, streams) = (lower(&program, &inputs, &[REQUIREMENTS], Purpose::Play)?, Seed::new(0).trial(0));
            Machine::new(&code).play(Table {
                dice: streams.scene(0),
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
        Ok(Self { code, inputs, mode, tactics, has_endings })
    }

    fn mode(&self) -> &program::Mode {
        &self.code.program.modes[self.mode]
    }

    fn code_to(&self, purpose: Purpose) -> Result<Code> {
        lower(&self.code.program, &self.inputs, &[SETUP, self.mode().routine], purpose)
    }

    /// About what a trial costs, in Bananas challenges, going by the loops and calls of the first few.
    pub fn cost(&self) -> u64 {
        const WORK_IN_A_CHALLENGE: u64 = 10;
        let (mut machine, mut work, mut trials) = (Machine::new(&self.code), 0, 0);
        while trials < 20
            && work < 100_000
            && self.trial(&mut machine, Seed::new(0), trials, &mut (), &mut Vec::new()).is_ok()
        {
            (work, trials) = (work + machine.work(), trials + 1);
        }
        1 + work / (WORK_IN_A_CHALLENGE * trials.max(1))
    }

    /// Adds the trial's metrics to `rows`, and returns its ending.
    fn trial(
        &self,
        machine: &mut Machine<'_>,
        seed: Seed,
        trial: u64,
        witness: &mut impl Witness,
        rows: &mut Vec<i64>,
    ) -> Result<Option<usize>, Fault> {
        let (program, streams, start) = (&self.code.program, seed.trial(trial), rows.len());
        let fault = |cause: Error| Fault { trial, cause };
        let ending = machine
            .play(Table { dice: streams.scene(0), agent_dice: streams.agent_dice(0), witness })
            .map_err(fault)?;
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
                    let (value, name) = (machine.global(global), &figure.name);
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
        Ok(ending)
    }
}

struct Narrator<'a> {
    story: &'a mut Story,
    tactics: &'a [String],
}

impl Witness for Narrator<'_> {
    const LISTENS: bool = true;

    fn is_listening(&self) -> bool {
        !self.story.is_full()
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

    fn worker<'a>(&'a self, _: &'a Habits) -> Box<dyn Worker<Counts> + 'a> {
        Box::new(Playing {
            mode: self,
            machine: Machine::new(&self.code),
            tracks: Tracks::new(&self.code, &self.tactics),
        })
    }

    fn replay(&self, _: &Habits, seed: Seed, trial: u64, story: &mut Story) -> Result<Vec<i64>, Fault> {
        let (code, mut row) = (self.code_to(Purpose::Narrate).map_err(|cause| Fault { trial, cause })?, Vec::new());
        let ending = self.trial(
            &mut Machine::new(&code),
            seed,
            trial,
            &mut Narrator { story, tactics: &self.tactics },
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
        let (mut machine, mut marks, mut row) = (Machine::new(&code), annotate::Marks::default(), Vec::new());
        for trial in 0..trials {
            row.clear();
            control.go_on().ok().and_then(|()| self.trial(&mut machine, seed, trial, &mut marks, &mut row).ok())?;
        }
        Some(marks.annotated(&code, trials))
    }
}

struct Playing<'a> {
    mode: &'a BoundMode,
    machine: Machine<'a>,
    tracks: Tracks<'a>,
}

impl Worker<Counts> for Playing<'_> {
    fn play(&mut self, seed: Seed, mut trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        rows.clear();
        trials.try_for_each(|trial| self.mode.trial(&mut self.machine, seed, trial, &mut self.tracks, rows).map(drop))
    }

    fn finish(self: Box<Self>, tally: Tally) -> Counts {
        Counts { breakdowns: self.tracks.breakdowns(tally.trials), tally }
    }
}
