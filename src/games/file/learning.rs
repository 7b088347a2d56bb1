//! Decides which agents play a case of a game file, has them trained, and caches what they have learnt.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::annotate::ProbeCounts;
use super::backend::Shared;
use super::play::BoundMode;
use crate::agents::{Manner, Players, Schooling, Seated, solve_quickly, study};
use crate::dice::{Dice, Seed};
use crate::engine::Control;
use crate::error::{Error, Result};
use crate::language::program::{Program, SETUP};
use crate::language::tree::Choose;
use crate::model::{Habit, Habits, Strategy, Unsolved};
use crate::vm::bytecode::{Agent, Code, Inputs, Purpose};
use crate::vm::interpreter::{Asked, Machine, Player};
use crate::vm::lower::lower;

/// A case's agents share their schooling, and so do cases that differ only in tactics.
const SCHOOLINGS_KEPT: usize = 4;

#[derive(Default)]
pub struct Learnt {
    /// There are none if the code makes its choices itself.
    pub players: Option<Players>,
    pub habits: Vec<Habit>,
}

/// A mode, and its inputs.
type Case = (usize, Inputs);

/// What was learnt lately.
#[derive(Default)]
pub struct School(Mutex<VecDeque<(Case, Arc<Schooling>)>>);

impl School {
    fn kept(&self) -> MutexGuard<'_, VecDeque<(Case, Arc<Schooling>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Learnt {
    pub fn within(habits: &Habits) -> &Self {
        habits.learnt.downcast_ref().expect("habits are handed only to the mode that they were learnt in")
    }

    pub fn seated<'a>(&'a self, code: &'a Code) -> Option<Seated<'a>> {
        self.players.as_ref().map(|players| players.seated(code))
    }
}

fn choices(program: &Program, mode: usize) -> impl Iterator<Item = &Choose> {
    program.choices([SETUP, program.modes[mode].routine]).map(|(_, choice)| choice)
}

fn needs_a_goal(program: &Program, mode: usize, what: &str) -> Result<()> {
    let mode = &program.modes[mode];
    let error = mode.name.span.error(format!("{what} must know what the players want, and this `play` does not say"));
    let help = "make its first line `maximise win` or `minimise turns`, with an ending or a metric of your own";
    if mode.goal.is_some() { Ok(()) } else { Err(error.help(help).into_error(&program.sources)) }
}

impl BoundMode {
    /// An agent that has nothing to choose has nothing to learn.
    pub(super) fn played_by(
        program: &Arc<Program>,
        mode: usize,
        mut inputs: Inputs,
        tactics: Vec<String>,
        shared: Arc<Shared>,
    ) -> Result<Self> {
        if inputs.need_a_player() {
            let players_choose = choices(program, mode).any(|choice| !choice.is_always_opposed());
            let opponent_chooses = choices(program, mode).any(|choice| choice.opposed.is_some());
            (inputs.player, inputs.opponent) = match (players_choose, opponent_chooses) {
                (false, false) => (Agent::Fixed, Agent::Fixed),
                (false, true) => (inputs.opponent, inputs.opponent),
                (true, false) => (inputs.player, inputs.player),
                (true, true) => (inputs.player, inputs.opponent),
            };
        }
        let best = inputs.player.max(inputs.opponent);
        if inputs.need_a_player() {
            needs_a_goal(program, mode, &format!("the {best} agent"))?;
        }
        let code = lower(program, &inputs, &[SETUP, program.modes[mode].routine], Purpose::Play)?;
        if best == Agent::Optimal && code.has_secrets() {
            let help = "the expert learns to play by what it can see: --set policy.name=expert";
            return Err(Error::new("perfect play cannot be worked out for a game with hidden variables").help(help));
        }
        Ok(Self { code, shared, inputs, mode, tactics })
    }

    /// The same case, with one agent on both sides.
    pub(super) fn with_agent(&self, agent: Agent, program: &Arc<Program>, tactics: Vec<String>) -> Result<Self> {
        let inputs = Inputs { player: agent, opponent: agent, ..self.inputs.clone() };
        Self::played_by(program, self.mode, inputs, tactics, Arc::clone(&self.shared))
    }

    pub(super) fn can_be_learnt(&self) -> Result<()> {
        if choices(&self.code.program, self.mode).next().is_none() {
            let help = "`choose` gives the players a decision";
            return Err(Error::new("this game has no choices, so it has no strategy").help(help));
        }
        needs_a_goal(&self.code.program, self.mode, "a strategy")
    }

    /// The case as it is learnt: without tactics, and against itself.
    fn classroom(&self) -> Result<Self> {
        self.with_agent(Agent::Expert, &self.shared.program, Vec::new())
    }

    pub(super) fn schooling(&self, may_solve: bool, control: &Control) -> Result<Arc<Schooling>, Unsolved> {
        let (classroom, school) = (self.classroom()?, &self.shared.school);
        let case = (self.mode, classroom.inputs.clone());
        if let Some((_, schooling)) = school.kept().iter().find(|(known, _)| *known == case) {
            return Ok(Arc::clone(schooling));
        }
        let schooling =
            classroom.as_a_problem(&classroom.code, &[], control, |problem| Ok(Schooling::of(problem, may_solve)?))?;
        let (schooling, mut kept) = (Arc::new(schooling), school.kept());
        kept.push_front((case, Arc::clone(&schooling)));
        kept.truncate(SCHOOLINGS_KEPT);
        Ok(schooling)
    }

    pub(super) fn studied(&self, trials: u64, control: &Control) -> Result<Strategy, Unsolved> {
        let (schooling, classroom) = (self.schooling(true, control)?, self.classroom()?);
        classroom.as_a_problem(&classroom.code, &[], control, |problem| Ok(study(problem, &schooling, trials)?))
    }

    /// Whether each side is played perfectly.
    pub(super) fn open_sides(&self) -> [bool; 2] {
        [self.inputs.player, self.inputs.opponent].map(|agent| agent == Agent::Optimal)
    }

    /// All but the sides that are played perfectly, which are left as the fixed agent.
    pub(super) fn schooled(&self, control: &Control) -> Result<(Players, Vec<Habit>), Unsolved> {
        let agents = [self.inputs.player, self.inputs.opponent];
        let sides = agents.map(|agent| if agent == Agent::Novice { Manner::Careless } else { Manner::Usual });
        let (mut players, mut habits) = (Players { vocabulary: Arc::default(), sides }, Vec::new());
        for (side, agent) in
            agents.into_iter().enumerate().filter(|(_, it)| matches!(it, Agent::Steady | Agent::Expert))
        {
            let schooling = self.schooling(true, control)?;
            let Players { vocabulary, sides } =
                if agent == Agent::Steady { &schooling.steady } else { &schooling.expert };
            players.vocabulary = Arc::clone(vocabulary);
            players.sides[side] = match &sides[side] {
                Manner::Perfect(best, guide)
                    if best.layout != self.code.layout() || !self.code.program.tactics.is_empty() =>
                {
                    let around_tactics =
                        self.as_a_problem(&self.code, &[], control, |problem| Ok(solve_quickly(problem)?))?;
                    around_tactics
                        .map_or(Manner::Guided(Arc::clone(guide)), |best| Manner::Perfect(best, Arc::clone(guide)))
                }
                manner @ (Manner::Careless
                | Manner::Usual
                | Manner::Guided(_)
                | Manner::Trained(_)
                | Manner::Perfect(..)) => manner.clone(),
            };
            habits.extend(match &sides[side] {
                Manner::Guided(_) => players.habits(side == 1, "by rule"),
                Manner::Careless | Manner::Usual | Manner::Trained(_) | Manner::Perfect(..) => {
                    schooling.steady.habits(side == 1, "roughly by rule")
                }
            });
        }
        Ok((players, habits))
    }

    pub(super) fn learnt(&self, control: &Control) -> Result<Learnt, Unsolved> {
        control.check_stopped()?;
        if !self.inputs.need_a_player() {
            return Ok(Learnt::default());
        }
        let (mut players, habits) = self.schooled(control)?;
        if self.open_sides().contains(&true) {
            let perfect = Manner::Perfect(Arc::new(self.best_play(&players, control)?), Arc::default());
            (0..2).filter(|&side| self.open_sides()[side]).for_each(|side| players.sides[side] = perfect.clone());
        }
        Ok(Learnt { players: Some(players), habits })
    }
}

/// One trial's choices. What an agent has learnt is tied to the code for play, so a trial that is to be told or counted
/// is played by that first.
pub struct Script(VecDeque<usize>);

struct Recording<'a, P>(&'a mut P, Script);

impl Script {
    pub fn of(
        mode: &BoundMode,
        machine: &mut Machine<'_>,
        seated: &mut Option<Seated<'_>>,
        trial: (Seed, u64),
        control: &Control,
    ) -> Self {
        let mut recording = Recording(seated, Self(VecDeque::new()));
        if recording.0.is_some() {
            mode.trial(machine, &mut recording, trial, &mut ProbeCounts::new(control), &mut Vec::new()).ok();
        }
        recording.1
    }
}

impl<P: Player> Player for Recording<'_, P> {
    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, dice: &mut impl Dice) -> Option<usize> {
        self.0.choose(machine, asked, dice).inspect(|option| self.1.0.push_back(*option))
    }
}

impl Player for Script {
    fn choose(&mut self, machine: &mut Machine<'_>, _: Asked, _: &mut impl Dice) -> Option<usize> {
        self.0.pop_front().filter(|option| *option < machine.options().len())
    }
}
