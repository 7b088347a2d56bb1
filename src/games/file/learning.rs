//! Decides which agents play a case of a game file, and has them trained.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexSet;

use super::annotate::ProbeCounts;
use super::backend::Shared;
use super::play::BoundMode;
use crate::agents::{self, Base, Learnt, Players, Policy, Seated, Task, solve_quickly};
use crate::dice::{Dice, Seed};
use crate::engine::Control;
use crate::error::{Error, Result};
use crate::language::program::{Program, SETUP};
use crate::language::tree::Choose;
use crate::model::{Habit, Habits, LearningOptions, Start, Strategy, Unsolved};
use crate::vm::bytecode::{Agent, Code, Inputs, Purpose};
use crate::vm::interpreter::{Asked, Machine, Player};
use crate::vm::lower::lower;

/// The agents of one case, ready to play. A game file's [`Habits`] hold one of these.
#[derive(Default)]
pub struct Trained {
    /// There are none if the code makes its choices itself.
    pub players: Option<Players>,
    pub habits: Vec<Habit>,
    /// Whether a network was fine-tuned from another case's.
    pub is_fine_tuned: bool,
    /// All that the steady agent or the expert has learnt, if either plays.
    pub learnt: Option<Arc<Learnt>>,
}

impl Trained {
    pub fn within(habits: &Habits) -> &Self {
        habits.learnt.downcast_ref().expect("habits are handed only to the mode that they were learnt in")
    }

    pub fn seated<'a>(&'a self, code: &'a Code) -> Option<Seated<'a>> {
        self.players.as_ref().map(|players| players.seated(code, players.plan(code)))
    }
}

pub fn choices(program: &Program, mode: usize) -> impl Iterator<Item = &Choose> {
    program.choices([SETUP, program.modes[mode].routine]).map(|(_, choice)| choice)
}

pub fn needs_a_goal(program: &Program, mode: usize, what: &str) -> Result<()> {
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
        (shared, learning): (Arc<Shared>, LearningOptions),
    ) -> Result<Self> {
        if inputs.need_a_player() {
            let players_choose = choices(program, mode).any(|choice| !choice.is_always_opposed());
            let opponent_chooses = choices(program, mode).any(|choice| choice.opposed.is_some());
            (inputs.player, inputs.opponent) = match (players_choose, opponent_chooses) {
                (false, false) => (inputs.seats.fill(Agent::Fixed), (Agent::Fixed, Agent::Fixed)).1,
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
        if best == Agent::Optimal && code.seats > 2 {
            let cause = "perfect play is worked out only for two seats, as with more it depends on who helps whom";
            return Err(Error::new(cause).help("the expert learns to play well: --set policy.name=expert"));
        } else if best == Agent::Optimal && program.has_secrets_among_seats() {
            let cause = "perfect play cannot be worked out where anything is private, or is chosen `together`";
            return Err(
                Error::new(cause).help("the expert learns to play by what it can see: --set policy.name=expert")
            );
        } else if best == Agent::Optimal && code.has_secrets() {
            let help = "the expert learns to play by what it can see: --set policy.name=expert";
            return Err(Error::new("perfect play cannot be worked out for a game with hidden variables").help(help));
        }
        Ok(Self { code, shared, inputs, mode, tactics, learning, groups: Vec::new() })
    }

    /// The same case, with one agent on both sides.
    pub(super) fn with_agent(&self, agent: Agent, program: &Arc<Program>, tactics: Vec<String>) -> Result<Self> {
        let inputs = self.inputs.played_by(agent);
        Self::played_by(program, self.mode, inputs, tactics, (Arc::clone(&self.shared), self.learning))
    }

    pub(super) fn can_be_learnt(&self) -> Result<()> {
        if choices(&self.code.program, self.mode).next().is_none() {
            let help = "`choose` gives the players a decision";
            return Err(Error::new("this game has no choices, so it has no strategy").help(help));
        }
        needs_a_goal(&self.code.program, self.mode, "a strategy")
    }

    /// Whether the steady agent or the expert plays either side.
    pub(super) fn has_a_learner(&self) -> bool {
        self.inputs.have_a_learner()
    }

    /// Calls `work` with the case as it is learnt: without tactics, and against itself.
    pub(super) fn as_a_task<T>(
        &self,
        replica: u64,
        control: &Control,
        work: impl FnOnce(Task<'_>) -> Result<T, Unsolved>,
    ) -> Result<T, Unsolved> {
        let own = self.with_agent(Agent::Expert, &self.shared.program, Vec::new())?;
        let (effort, seed, compiler) = (self.learning.effort, self.seed_of_learning(replica), &self.shared.compiler);
        let probed = own.code_to(Purpose::Margins)?;
        own.as_a_problem(&own.code, &[], control, |problem| {
            own.as_a_problem(&probed, &[], control, |with_margins| {
                work(Task { problem, with_margins, compiler, effort, seed, may_solve: true })
            })
        })
    }

    pub(super) fn seed_of_learning(&self, replica: u64) -> u64 {
        u64::from(self.learning.seed) << 8 | replica
    }

    /// Describes all that learning this case from scratch depends on.
    pub(super) fn learning_key(&self) -> String {
        let (program, Inputs { parameters, tables, .. }) = (&self.shared.program, &self.inputs);
        let files = Vec::from_iter(program.sources.files().iter().map(|file| file.text()));
        format!("{:?}", (files, self.mode, parameters, tables, self.learning))
    }

    /// What is learnt of this case from scratch. The expert is the same whether or not the guide is wanted.
    pub(super) fn learnt(&self, guide_is_wanted: bool, control: &Control) -> Result<Arc<Learnt>, Unsolved> {
        let (bases, key) = (&self.shared.bases, self.learning_key());
        let learnt = self.cached(bases, &key, 0, control, &|task| Learnt::from_scratch(task))?;
        if !guide_is_wanted || learnt.is_solved() {
            return Ok(learnt);
        }
        self.cached(bases, &format!("{key} with a guide"), 0, control, &|task| learnt.with_a_better_guide(task))
    }

    fn wants_a_guide(&self) -> bool {
        self.inputs.agents().contains(&Agent::Steady)
    }

    /// What is learnt of this case from another's policy, and whether that is any different from the other's own.
    fn learnt_from(&self, start: Start<'_>, control: &Control) -> Result<(Arc<Learnt>, bool), Unsolved> {
        let base = start.base_as::<Self>().filter(|base| base.can_be_learnt().is_ok());
        let base = base.filter(|base| base.mode().name.text == self.mode().name.text && base.learning == self.learning);
        let Some(base) = base.filter(|base| start.replica > 0 || base.learning_key() != self.learning_key()) else {
            return Ok((self.learnt(self.wants_a_guide(), control)?, false));
        };
        let guide_is_wanted = self.wants_a_guide();
        let learnt = base.learnt(guide_is_wanted, control)?;
        let has_the_same_rules = Arc::ptr_eq(&self.shared, &base.shared);
        let key = format!(
            "{:?}",
            (self.learning_key(), base.learning_key(), has_the_same_rules, guide_is_wanted, start.replica)
        );
        let learn =
            |task: Task<'_>| Learnt::adapted(task, Base { learnt: &learnt, has_the_same_rules }, guide_is_wanted);
        Ok((self.cached(&self.shared.variants, &key, start.replica, control, &learn)?, true))
    }

    pub(super) fn studied(&self, trials: u64, control: &Control) -> Result<Strategy, Unsolved> {
        let learnt = self.learnt(true, control)?;
        self.as_a_task(0, control, |task| Ok(agents::study(task, &learnt, trials)?))
    }

    /// Whether each side is played perfectly.
    pub(super) fn open_sides(&self) -> [bool; 2] {
        [0, 1].map(|side| self.inputs.agents()[side] == Agent::Optimal)
    }

    /// Trains all but the sides that are played perfectly, which are left as the fixed agent.
    pub(super) fn learners(&self, start: Option<Start<'_>>, control: &Control) -> Result<Trained, Unsolved> {
        let (agents, is_by_seat) = (self.inputs.agents(), self.code.seats > 0);
        let sides =
            agents.iter().map(|it| if *it == Agent::Novice { Policy::Random } else { Policy::Default }).collect();
        let (mut players, mut habits) = (Players { sides, is_by_seat, ..Players::defaults() }, IndexSet::new());
        if !self.has_a_learner() {
            return Ok(Trained { players: Some(players), ..Trained::default() });
        }
        let (learnt, is_a_variant) = match start {
            Some(start) => self.learnt_from(start, control)?,
            None => (self.learnt(self.wants_a_guide(), control)?, false),
        };
        for (seat, agent) in agents.into_iter().enumerate() {
            // Seats all share what was learnt for the first side.
            let side = if is_by_seat { 0 } else { seat };
            if agent == Agent::Steady {
                players.sides[seat] = learnt.steady.sides[side].clone();
                habits.extend(players.sides[seat].rules_in_words(side));
            } else if agent == Agent::Expert {
                players.sides[seat] = learnt.expert.sides[side].clone();
                players.solution.clone_from(&learnt.expert.solution);
                habits.extend(learnt.habits[side].iter().cloned());
            }
        }
        // A solution holds only for the very code that was solved, and perfect play must work around any tactics.
        if players
            .solution
            .as_ref()
            .is_some_and(|it| it.layout != self.code.layout() || !self.code.program.tactics.is_empty())
        {
            players.solution = self.as_a_problem(&self.code, &[], control, |problem| Ok(solve_quickly(problem)?))?;
            players.sides.iter_mut().filter(|_| players.solution.is_none()).for_each(Policy::do_without_a_solution);
        }
        let habits = habits.into_iter().map(|(choice, way)| Habit { choice, way }).collect();
        let is_fine_tuned = is_a_variant && !learnt.is_solved();
        Ok(Trained { players: Some(players), habits, is_fine_tuned, learnt: Some(learnt) })
    }

    pub(super) fn trained(&self, start: Option<Start<'_>>, control: &Control) -> Result<Trained, Unsolved> {
        control.check_stopped()?;
        if !self.inputs.need_a_player() {
            return Ok(Trained::default());
        }
        let mut trained = self.learners(start, control)?;
        if let Some(players) = trained.players.as_mut().filter(|_| self.open_sides().contains(&true)) {
            players.best_response = Some(Arc::new(self.best_play(players, control)?));
            (0..2).filter(|&seat| self.open_sides()[seat]).for_each(|seat| players.sides[seat] = Policy::BestResponse);
        }
        Ok(trained)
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
    fn begin(&mut self) {
        self.0.begin();
    }

    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, dice: &mut impl Dice) -> Option<usize> {
        self.0.choose(machine, asked, dice).inspect(|option| self.1.0.push_back(*option))
    }
}

impl Player for Script {
    fn choose(&mut self, machine: &mut Machine<'_>, _: Asked, _: &mut impl Dice) -> Option<usize> {
        self.0.pop_front().filter(|option| *option < machine.options().len())
    }
}
