//! The training environment: plays one episode under a given policy, and gives its return.
//!
//! Its random numbers come from a seed that no scenario can use, so training never sees the trials that are reported.
//! Its budget is counted in work and never timed, so every run learns the same policy.

use super::training::SHORTLIST;
use crate::dice::{Dice, Seed, Stream};
use crate::engine::{Control, Stopped};
use crate::exact::Problem;
use crate::language::program::Counts;
use crate::vm::interpreter::{Asked, Context, Machine, Observer, Player};

/// Work is counted in rough nanoseconds.
pub const SECOND: u64 = 1_000_000_000;
const WORK_IN_A_PASS: u64 = 25;
const WORK_IN_A_FAULT: u64 = 20_000;
/// A trial with more of these is given up, as the players are probably stalling.
const MOST_PASSES: u64 = 1_000_000;
const MOST_CHOICES: u64 = 20_000;

/// What a way of choosing costs, for each choice and for each option.
#[derive(Clone, Copy)]
pub struct Price(pub u64, pub u64);

impl Price {
    pub const LOW: Self = Self(150, 15);
}

pub type Choosing<'a> = dyn FnMut(&mut Machine<'_>, Asked, &mut Stream) -> usize + 'a;

pub struct Stage<'a> {
    pub problem: Problem<'a>,
    machine: Machine<'a>,
    row: Vec<i64>,
    /// The next trial that has not been played.
    pub fresh: u64,
    pub work: u64,
    /// About what there will be in all, for showing progress.
    pub usual_work: u64,
    /// Whether the last trial met a fault or was given up.
    pub has_failed: bool,
    worst: f64,
}

struct Watch<'a>(&'a Control);

impl Observer for Watch<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_stopped()
    }
}

struct Counting<'a, 'b> {
    choosing: &'a mut Choosing<'b>,
    dice: Stream,
    choices: u64,
    options: u64,
}

impl Player for Counting<'_, '_> {
    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, _: &mut impl Dice) -> Option<usize> {
        // Options past the first few are only glanced at.
        let options = machine.options().len();
        (self.choices, self.options) = (self.choices + 1, self.options + options.min(SHORTLIST + options / 4) as u64);
        (self.choices <= MOST_CHOICES).then(|| (self.choosing)(machine, asked, &mut self.dice))
    }
}

impl<'a> Stage<'a> {
    pub fn new(problem: Problem<'a>) -> Self {
        let machine = Machine::new(problem.code).sharing(problem.tables).with_iteration_limit(MOST_PASSES);
        Self {
            problem,
            machine,
            row: Vec::new(),
            fresh: 0,
            work: 0,
            usual_work: 6 * SECOND,
            has_failed: false,
            worst: f64::MAX,
        }
    }

    /// Returns the score: the goal, with its sign turned if less is better. A trial that meets a fault or is given up
    /// scores as badly as any has.
    pub fn play(&mut self, trial: u64, price: Price, choosing: &mut Choosing<'_>) -> Result<f64, Stopped> {
        let (Problem { code, mode, control, .. }, streams) = (self.problem, Seed::new(u64::MAX).trial(trial));
        let mut player = Counting { choosing, dice: streams.scene(1), choices: 0, options: 0 };
        let table =
            Context { dice: &mut streams.scene(0), agent_dice: streams.agent_dice(0), observer: &mut Watch(control) };
        let ending = self.machine.play_with(table, &mut player);
        self.work += WORK_IN_A_PASS * (10 + self.machine.work()) + price.0 * player.choices + price.1 * player.options;
        self.fresh = self.fresh.max(trial + 1);
        self.row.clear();
        let measure =
            |ending| code.program.measure(mode, Some(ending), true, |it| self.machine.global(it), &mut self.row);
        self.has_failed = ending.and_then(measure).is_err();
        self.work += if self.has_failed { WORK_IN_A_FAULT } else { 0 };
        let score = match self.has_failed {
            true => self.worst.min(score_so_far(self.problem, &self.machine)),
            false => mode.sign() * self.row[0] as f64,
        };
        self.worst = self.worst.min(score);
        control.learn(self.work, self.usual_work);
        control.check_stopped().map(|()| score)
    }

    /// Plays fresh trials, up to so many or so much work, but at least one. Returns how many.
    pub fn play_for(
        &mut self,
        (trials, work): (u64, u64),
        price: Price,
        choosing: &mut Choosing<'_>,
    ) -> Result<u64, Stopped> {
        let (first, until) = (self.fresh, self.work + work.max(1));
        while self.fresh < first + trials && self.work < until {
            self.play(self.fresh, price, choosing)?;
        }
        Ok(self.fresh - first)
    }
}

/// It may rest on what is hidden, so no choice goes by it.
pub fn score_so_far(problem: Problem<'_>, machine: &Machine<'_>) -> f64 {
    match problem.code.program.figures[problem.mode.figures[0]].counts {
        Counts::Global(global) => problem.mode.sign() * machine.global(global) as f64,
        Counts::Ending | Counts::Ratio(..) => 0.0,
    }
}
