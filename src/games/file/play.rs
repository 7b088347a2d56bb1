//! [`BoundMode`]: one mode of a game file, lowered to bytecode with one case's parameters. It plays single trials, and
//! implements [`Binding`], through which experiments run, replay, solve and annotate the case.

use std::sync::Arc;

use super::backend::{Shared, TieredWorker};
use super::learning::{Script, Trained};
use super::tracks::Tracks;
use super::{annotate, tracks};
use crate::dice::Seed;
use crate::engine::{Control, Fault, Worker, WorkerContext};
use crate::error::Result;
use crate::language::check::Tactic;
use crate::language::program::{self, Program, REQUIREMENTS, SETUP};
use crate::model::{
    Annotated, Binding, Counts, ExactTable, Group, Habit, Habits, LearningOptions, Rankable, Rivals, Solution, Spread,
    Start, Story, Strategy, Unsolved, View,
};
use crate::text;
use crate::vm::bytecode::{Code, Inputs, Purpose};
use crate::vm::event::{EventKey, Notice};
use crate::vm::interpreter::{Context, Machine, Observer, Player};
use crate::vm::lower::lower;

pub struct BoundMode {
    /// The bytecode for ordinary trials, lowered for [`Purpose::Play`].
    pub code: Code,
    pub shared: Arc<Shared>,
    pub inputs: Inputs,
    /// An index into the program's modes.
    pub mode: usize,
    /// The `when` of each `[[policy.rule]]`.
    pub tactics: Vec<String>,
    pub learning: LearningOptions,
    /// The figures by group whose columns end each trial's row.
    pub groups: Vec<Group>,
}

impl BoundMode {
    /// Runs the game's top-level `require` lines against the inputs, and then lowers the mode.
    pub fn new(
        program: Arc<Program>,
        mode: usize,
        inputs: Inputs,
        tactics: &[Tactic],
        shared: (Arc<Shared>, LearningOptions),
    ) -> Result<Self> {
        if !program.routines[REQUIREMENTS].body.statements.is_empty() {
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

    /// Returns an interpreter for `code` that shares the game's cache of outcome tables.
    pub fn machine<'a>(&'a self, code: &'a Code) -> Machine<'a> {
        Machine::new(code).sharing(&self.shared.tables)
    }

    /// Lowers this mode again for another purpose, such as narration.
    pub fn code_to(&self, purpose: Purpose) -> Result<Code> {
        lower(&self.code.program, &self.inputs, &[SETUP, self.mode().routine], purpose)
    }

    /// Estimates what a trial costs, from the loop passes and calls in the first few trials. The unit is the cost of
    /// one trial of `bananas/challenge`.
    pub fn cost(&self) -> u64 {
        const WORK_IN_A_CHALLENGE: u64 = 10;
        const ENOUGH: u64 = 5000;
        let (mut machine, mut work, mut trials) = (self.machine(&self.code).with_iteration_limit(ENOUGH), 0, 0);
        while trials < 20 && work < ENOUGH {
            self.trial(&mut machine, &mut (), (Seed::new(0), trials), &mut (), &mut Vec::new()).ok();
            (work, trials) = (work + machine.work(), trials + 1);
        }
        1 + work / (WORK_IN_A_CHALLENGE * trials)
    }

    fn habits(&self, start: Option<Start<'_>>, control: &Control) -> Result<Habits, Unsolved> {
        let bytes = 32 * self.code.instructions.len()
            + self.code.objects.iter().map(|it| 64 + 48 * it.items.len()).sum::<usize>();
        self.check_backend(control)?;
        let trained = self.trained(start, control)?;
        Ok(Habits {
            bytes: bytes + trained.players.as_ref().map_or(0, |players| players.bytes()),
            is_fine_tuned: trained.is_fine_tuned,
            learnt: Arc::new(trained),
        })
    }

    /// Plays one trial, appends its metrics to `rows`, and returns its ending.
    pub fn trial(
        &self,
        machine: &mut Machine<'_>,
        player: &mut impl Player,
        (seed, trial): (Seed, u64),
        observer: &mut impl Observer,
        rows: &mut Vec<i64>,
    ) -> Result<Option<usize>, Fault> {
        let streams = seed.trial(trial);
        let context = Context { dice: &mut streams.scene(0), agent_dice: streams.agent_dice(0), observer };
        let ending = machine.play_with(context, player).map_err(|cause| Fault { trial, cause })?;
        self.add_row(trial, ending, |global| machine.global(global), rows).map(|()| ending)
    }

    /// Appends the metrics of a finished trial to `rows`. `value_of` gives the final value of a global.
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

/// An observer that writes the events of a trial into the story of a replay.
struct Narrator<'a, 't> {
    story: &'a mut Story,
    tracks: &'a mut Tracks<'t>,
    tactics: &'a [String],
    control: &'a Control,
}

impl Observer for Narrator<'_, '_> {
    const LISTENS: bool = true;

    fn track(&mut self, cell: EventKey, value: i64) {
        self.tracks.track(cell, value);
    }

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

    fn notice(&mut self, notice: Notice, rule: usize, _: i64) {
        if notice == Notice::Fired {
            self.story.detail(format!(
                "Your rule {} applies: when {}",
                rule + 1,
                text::shorten(&self.tactics[rule], 80)
            ));
        }
    }
}

impl Binding for BoundMode {
    fn learn(&self, control: &Control) -> Result<Habits, Unsolved> {
        self.habits(None, control)
    }

    fn learns_from_a_base(&self) -> bool {
        self.has_a_learner()
    }

    fn learn_from(&self, start: Start<'_>, control: &Control) -> Result<Habits, Unsolved> {
        self.habits(Some(start), control)
    }

    fn describe(&self, habits: &Habits) -> Vec<Habit> {
        Trained::within(habits).habits.clone()
    }

    fn blind_spots(&self, _: &Habits) -> Vec<String> {
        Vec::new()
    }

    fn worker<'a>(&'a self, habits: &'a Habits, context: WorkerContext<'a>) -> Box<dyn Worker<Counts> + 'a> {
        Box::new(TieredWorker::new(self, Trained::within(habits).seated(&self.code), context))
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
        let mut seated = Trained::within(habits).seated(&self.code);
        let mut tracks = Tracks::new(&code, &self.tactics, &self.groups, control);
        let ending = self.trial(
            &mut self.machine(&code).with_spare_dice(seed.trial(trial).scene(1)),
            &mut Script::of(self, &mut self.machine(&self.code), &mut seated, (seed, trial), control),
            (seed, trial),
            &mut Narrator { story, tracks: &mut tracks, tactics: &self.tactics, control },
            &mut row,
        )?;
        tracks.end_trial(trial, &mut row, 0)?;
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

    fn groups(&self) -> Vec<Group> {
        tracks::groups(&self.code)
    }

    fn group(&self, name: &str) -> Result<Group, Vec<String>> {
        tracks::find_group(&self.code, name)
    }

    fn report_groups(&mut self, groups: &[Group]) {
        self.groups = groups.to_vec();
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

    fn as_rankable(&self) -> Option<&dyn Rankable> {
        Some(self)
    }

    fn rivals(&self) -> Result<Rivals> {
        Self::rivals(self)
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        if optimal { self.played_perfectly()?.solution(control) } else { self.solution(control) }
    }

    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }

    fn annotate(&self, habits: &Habits, seed: Seed, trials: u64, control: &Control) -> Option<Annotated> {
        let code = self.code_to(Purpose::Annotate).ok()?;
        let (mut machine, mut marks, mut row) = (Machine::new(&code), annotate::ProbeCounts::new(control), Vec::new());
        let (as_written, mut seated) = (self.code.as_written(), Trained::within(habits).seated(&self.code));
        let mut recording_machine = Machine::new(&self.code).following(&as_written);
        for trial in 0..trials {
            let script = &mut Script::of(self, &mut recording_machine, &mut seated, (seed, trial), control);
            row.clear();
            // Annotated code rolls each die in place of drawing from outcome tables, so its trials differ from the
            // run's and may meet a rare fault that the run did not. The counts up to such a fault are kept.
            self.trial(&mut machine, script, (seed, trial), &mut marks, &mut row).ok();
            control.check_stopped().ok()?;
        }
        Some(marks.annotated(&code, trials))
    }
}
