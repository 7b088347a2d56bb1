//! From the rules alone to the steady agent and the expert.
//!
//! A teacher comes first: the exact solution if that is quick, and otherwise a trained network. The steady agent's guide
//! is distilled from the teacher. The expert is whichever of the teacher, the guide and the defaults does best in an
//! examination on fresh dice.
//!
//! A variant of a case is learnt from what the case has learnt: see [`Learnt::adapted`].

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::environment::{Environment, SECOND, SIDES};
use super::examination::Examiner;
use super::guide::{Vocabulary, discover, find_guides};
use super::habits::habits_of;
use super::policy::{Players, Policy};
use super::training::{Pretrained, adapt, fine_tune, pretrain};
use crate::codegen::Compiler;
use crate::engine::Stopped;
use crate::exact::{self, Answer, BestPlay, Problem, Refusal};
use crate::model::{Effort, Habit};

/// A variant is fine-tuned again, up to [`MOST_ROUNDS`] times, after a gain of this many standard deviations of the score.
const WORTH_ANOTHER_ROUND: f64 = 0.04;
const MOST_ROUNDS: u64 = 5;

/// One case to learn.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub problem: Problem<'a>,
    /// The same problem, lowered with margin probes.
    pub with_margins: Problem<'a>,
    pub compiler: &'a Compiler,
    pub effort: Effort,
    pub seed: u64,
    /// If false, even a small game is learnt from play.
    pub may_solve: bool,
}

/// The work of each step.
pub(super) struct Budgets {
    pub training: u64,
    guides: u64,
    /// For a second search, where the first guide falls short.
    better_guides: u64,
    examination: u64,
    pub study: u64,
}

impl Task<'_> {
    pub(super) fn budgets(&self) -> Budgets {
        let tenths = match self.effort {
            Effort::Quick => [32, 8, 20, 3, 30],
            Effort::Normal => [320, 25, 650, 15, 240],
            Effort::Long => [2800, 100, 1500, 60, 600],
        };
        let [training, guides, better_guides, examination, study] = tenths.map(|it| it * SECOND / 10);
        Budgets { training, guides, better_guides, examination, study }
    }

    pub(super) fn environment(&self) -> Result<Environment<'_>, Stopped> {
        Environment::new(self.problem, self.compiler, self.seed)
    }

    fn solution(&self) -> Result<Option<Arc<BestPlay>>, Stopped> {
        if self.may_solve { solve_quickly(self.problem) } else { Ok(None) }
    }
}

/// Both sides' best play, if that takes under a second.
pub fn solve_quickly(problem: Problem<'_>) -> Result<Option<Arc<BestPlay>>, Stopped> {
    if problem.code.has_secrets() || problem.code.seats > SIDES {
        return Ok(None);
    }
    match problem.solve(exact::Effort::Quick, &|| Box::new(|_, _| Answer::Best)) {
        Ok(solved) => Ok(Some(Arc::new(solved.best_play()))),
        Err(Refusal::Stopped) => Err(Stopped),
        Err(Refusal::TooLarge(_) | Refusal::Flawed(_)) => Ok(None),
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Learnt {
    pub vocabulary: Arc<Vocabulary>,
    pub steady: Players,
    pub expert: Players,
    /// The exact solution, or else the fine-tuned network.
    pub teacher: Players,
    /// What variants start from. `None` if the game was solved.
    pub pretrained: Option<Arc<Pretrained>>,
    /// For each side, how the expert makes each choice, in words.
    pub habits: [Vec<(String, String)>; SIDES],
}

/// What a variant starts from.
#[derive(Clone, Copy)]
pub struct Base<'b> {
    pub learnt: &'b Learnt,
    /// Whether only parameters and tables differ, so that the base's guide and solution can be played.
    pub has_the_same_rules: bool,
}

impl Learnt {
    pub fn from_scratch(task: Task<'_>) -> Result<Self, Stopped> {
        let (budgets, environment) = (task.budgets(), task.environment()?);
        let (teacher, pretrained) = match task.solution()? {
            Some(solution) => (Players::optimal(solution), None),
            None => {
                task.problem.control.expect_learning(budgets.training + budgets.guides + budgets.examination);
                let pretrained = pretrain(&environment, task.with_margins, budgets.training)?;
                let tuned = fine_tune(&pretrained.snapshot, &environment, pretrained.fine_tuning, 0)?;
                (Players::trained(&environment, &tuned.model), Some(Arc::new(pretrained)))
            }
        };
        let mut examiner = Examiner::new(&environment, &teacher, budgets.examination);
        let vocabulary = Arc::new(discover(&examiner.environment, &teacher)?);
        let steady =
            find_guides(&examiner.environment, &mut examiner.evaluator, (&vocabulary, &teacher), None, budgets.guides)?;
        let checkpoint = pretrained.as_ref().and_then(|it| it.best.clone()).map(Policy::Greedy);
        let expert = examiner.expert(&teacher, &steady, checkpoint.map(Players::both).as_ref())?;
        Ok(Self { habits: habits_of(&examiner.environment, &expert)?, vocabulary, steady, expert, teacher, pretrained })
    }

    /// Learns a variant. It is fine-tuned from the base's snapshot, on the same random numbers as the base itself was,
    /// so a change that no rule reads gives the very same policy. The guide is sought again only if it `is_wanted`.
    pub fn adapted(task: Task<'_>, base: Base<'_>, guide_is_wanted: bool) -> Result<Self, Stopped> {
        let (budgets, environment, Problem { code, liveness, control, .. }) =
            (task.budgets(), task.environment()?, task.problem);
        let pretrained = base.learnt.pretrained.as_ref().filter(|it| it.snapshot.model.schema.fits(code, liveness));
        let teacher = match (task.solution()?, pretrained) {
            (Some(solution), _) => Players::optimal(solution),
            (None, Some(pretrained)) => {
                control.expect_learning(budgets.training / 10 + budgets.examination);
                adapted_network(&environment, pretrained, &base.learnt.teacher, &budgets)?
            }
            (None, None) => return Self::from_scratch(Task { may_solve: false, ..task }),
        };
        let mut examiner = Examiner::new(&environment, &teacher, budgets.examination / 2);
        let own = Some(base.learnt).filter(|_| base.has_the_same_rules);
        let (vocabulary, steady) = match own {
            Some(own) if !guide_is_wanted => (Arc::clone(&own.vocabulary), own.steady.clone()),
            _ => {
                let (vocabulary, incumbent) =
                    (Arc::new(discover(&examiner.environment, &teacher)?), own.map(|it| &it.steady));
                let Examiner { environment, evaluator, .. } = &mut examiner;
                let steady = find_guides(environment, evaluator, (&vocabulary, &teacher), incumbent, budgets.guides)?;
                (vocabulary, steady)
            }
        };
        let incumbent = own.map(|it| &it.expert).filter(|it| it.schema().is_none() || teacher.schema().is_some());
        let expert = match incumbent {
            Some(incumbent) if teacher.has_the_same_network_as(&base.learnt.teacher) => {
                examiner.unless_beaten(incumbent, &steady)?
            }
            _ => examiner.expert(&teacher, &steady, incumbent.filter(|it| it.schema().is_some()))?,
        };
        let habits = match incumbent {
            Some(incumbent) if !examiner.differ(&expert, incumbent)? => base.learnt.habits.clone(),
            _ => {
                let mut habits = habits_of(&examiner.environment, &expert)?;
                habits[0].extend(incumbent.map(|_| (Habit::ADAPTED.to_owned(), "to these rules".to_owned())));
                habits
            }
        };
        Ok(Self { vocabulary, steady, expert, teacher, pretrained: pretrained.cloned(), habits })
    }

    /// Searches longer for the steady agent's guide, if it falls short. A first search has only to give the expert a rival.
    pub fn with_a_better_guide(&self, task: Task<'_>) -> Result<Self, Stopped> {
        let budgets = task.budgets();
        task.problem.control.expect_learning(budgets.better_guides);
        let mut examiner = Examiner::new(&task.environment()?, &self.teacher, budgets.examination);
        if !examiner.falls_short(&self.steady, &self.expert)? {
            return Ok(self.clone());
        }
        let Examiner { environment, evaluator, .. } = &mut examiner;
        let steady = find_guides(
            environment,
            evaluator,
            (&self.vocabulary, &self.teacher),
            Some(&self.steady),
            budgets.better_guides,
        )?;
        Ok(Self { steady, ..self.clone() })
    }

    pub fn is_solved(&self) -> bool {
        matches!(self.teacher.sides[0], Policy::Optimal(_))
    }

    /// Finds the exact solution again, after this has been read from the cache. `None` if there should be one and is not.
    pub fn with_its_solution(mut self, problem: Problem<'_>) -> Result<Option<Self>, Stopped> {
        if self.is_solved() {
            self.teacher.solution = solve_quickly(problem)?;
            self.expert.solution.clone_from(&self.teacher.solution);
        }
        Ok((self.is_solved() == self.teacher.solution.is_some()).then_some(self))
    }
}

/// Fine-tunes the base's snapshot, and does so again for as long as each round gains much.
fn adapted_network(
    environment: &Environment<'_>,
    pretrained: &Pretrained,
    teacher: &Players,
    budgets: &Budgets,
) -> Result<Players, Stopped> {
    let (mut snapshot, mut before) =
        (adapt(&pretrained.snapshot, environment, pretrained.fine_tuning, 0)?, teacher.clone());
    for round in 1..MOST_ROUNDS {
        let after = Players::trained(environment, &snapshot.model);
        let mut examiner = Examiner::new(environment, &after, budgets.examination / 4);
        if after.has_the_same_network_as(&before) || !examiner.has_gained(&after, &before, WORTH_ANOTHER_ROUND)? {
            break;
        }
        (snapshot, before) = (adapt(&snapshot, environment, budgets.training / 10, round)?, after);
    }
    Ok(Players::trained(environment, &snapshot.model))
}

impl Players {
    fn optimal(solution: Arc<BestPlay>) -> Self {
        Self { solution: Some(solution), ..Self::both(Policy::Optimal(None)) }
    }

    fn has_the_same_network_as(&self, other: &Self) -> bool {
        self.sides[0].model().is_some_and(|ours| other.sides[0].model() == Some(ours))
    }
}
