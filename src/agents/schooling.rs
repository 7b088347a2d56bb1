//! The training pipeline, from the rules alone to the steady agent and the expert. It discovers features, gets a
//! teacher policy by solving the game or by self-play, distils the teacher into decision lists with one round of
//! dataset aggregation (DAgger), and selects each agent's policy by evaluating the candidates.

use std::sync::Arc;

use super::contest::Contest;
use super::guide::Guide;
use super::induction::{Induction, MOST_RULES};
use super::lessons::{Lessons, gather};
use super::notice::notice;
use super::players::{Manner, Players};
use super::stage::{SECOND, Stage};
use super::training::train;
use super::vocabulary::Vocabulary;
use crate::engine::Stopped;
use crate::exact::{Answer, BestPlay, Effort, Problem, Refusal};

const TRAINING: u64 = 4 * SECOND;
const CONTEST: u64 = SECOND;
/// Between the network, the guide and the defaults, where the first contest was too close to call.
const DECIDER: u64 = 2 * SECOND;
/// What a rule must save, as a share of all that choosing evenly would lose. A rule may lead where no lesson went, and a
/// trained teacher is not always right, so plainer guides are tried first.
const FEE: f32 = 0.015;
const FEES: [f32; 3] = [0.15, 0.05, FEE];
/// A scenario has room for this many `[[policy.rule]]`s.
const RULES_IN_ALL: usize = 64;
/// In standard errors: the lead that is taken as proof, and as a fair sign.
const PROOF: f64 = 2.0;
const SIGN: f64 = 1.0;

pub struct Schooling {
    /// Its guide for each side.
    pub steady: Players,
    pub expert: Players,
    /// Whoever can weigh the options: the best play, or else the network.
    pub teacher: Players,
}

impl Schooling {
    /// Without `may_solve`, even a small game is learnt from play.
    pub fn of(problem: Problem<'_>, may_solve: bool) -> Result<Self, Stopped> {
        let stage = &mut Stage::new(problem);
        let vocabulary = Arc::new(notice(stage)?);
        let solution = if may_solve { solve_quickly(problem)? } else { None };
        let manner = match &solution {
            Some(solution) => Manner::Perfect(Arc::clone(solution), Arc::default()),
            None if vocabulary.topics.is_empty() => Manner::Usual,
            None => Manner::Trained(Arc::new(train(stage, &vocabulary, TRAINING)?)),
        };
        let teacher = Players { vocabulary: Arc::clone(&vocabulary), sides: [manner.clone(), manner] };
        let guides = draft_guides(stage, &teacher)?;

        let mut schooling = Self {
            steady: Players { sides: [Manner::Usual, Manner::Usual], ..teacher.clone() },
            expert: teacher.clone(),
            teacher,
        };
        let sides = vocabulary.sides();
        for &is_opposed in &sides {
            schooling.examine(stage, is_opposed, &guides, CONTEST / sides.len() as u64)?;
        }
        Ok(schooling)
    }

    /// Each agent takes the best of what it might be, against the teacher.
    fn examine(
        &mut self,
        stage: &mut Stage<'_>,
        is_opposed: bool,
        guides: &[Arc<Guide>],
        work: u64,
    ) -> Result<(), Stopped> {
        let (side, teacher) = (usize::from(is_opposed), &self.teacher);
        let guides: Vec<_> = guides.iter().cloned().chain([Arc::default()]).collect();
        let mut entrants: Vec<_> =
            guides.iter().map(|guide| teacher.with(is_opposed, Manner::Guided(Arc::clone(guide)))).collect();
        let (usual, trained) = (guides.len() - 1, guides.len());
        let solution = if let Manner::Perfect(solution, _) = &teacher.sides[side] { Some(solution) } else { None };
        entrants.extend(solution.is_none().then(|| teacher.clone()));
        let contest = Contest::hold(
            stage,
            &entrants,
            is_opposed,
            solution.and(Some(teacher)),
            if solution.is_some() { work / 4 } else { work },
        )?;

        let steady =
            (1..guides.len()).fold(0, |best, rival| if contest.is_ahead(rival, best, PROOF) { rival } else { best });
        self.steady.sides[side] = entrants[steady].sides[side].clone();
        self.expert.sides[side] = match solution {
            Some(solution) => Manner::Perfect(Arc::clone(solution), Arc::clone(&guides[steady])),
            None if [steady, usual].iter().all(|&rival| contest.is_ahead(trained, rival, PROOF)) => {
                teacher.sides[side].clone()
            }
            None => {
                let finalists = [trained, steady, usual].map(|place| entrants[place].clone());
                decide(stage, &finalists, is_opposed)?.sides[side].clone()
            }
        };
        Ok(())
    }

    pub fn solution(&self) -> Option<&BestPlay> {
        if let Manner::Perfect(solution, _) = &self.teacher.sides[0] { Some(solution) } else { None }
    }

    pub fn vocabulary(&self) -> &Arc<Vocabulary> {
        &self.teacher.vocabulary
    }
}

/// Among the network, the guide and the defaults, in that order. Defaults give way only to proof.
fn decide<'a>(stage: &mut Stage<'_>, finalists: &'a [Players; 3], is_opposed: bool) -> Result<&'a Players, Stopped> {
    let ([trained, steady, usual], topics) = ([0, 1, 2], &finalists[0].vocabulary.topics);
    let contest = Contest::hold(stage, finalists, is_opposed, None, DECIDER)?;
    let best = if contest.is_ahead(trained, steady, SIGN) { trained } else { steady };
    let has_defaults = topics.iter().any(|it| it.is_opposed == is_opposed && it.has_a_default);
    Ok(&finalists[if has_defaults && !contest.is_ahead(best, usual, PROOF) { usual } else { best }])
}

/// Both sides' best play, if that takes about a second.
pub fn solve_quickly(problem: Problem<'_>) -> Result<Option<Arc<BestPlay>>, Stopped> {
    if problem.code.has_secrets() {
        return Ok(None);
    }
    match problem.solve(Effort::Quick, &|| Box::new(|_, _| Answer::Best)) {
        Ok(solved) => Ok(Some(Arc::new(solved.best_play()))),
        Err(Refusal::Stopped) => Err(Stopped),
        Err(_) => Ok(None),
    }
}

/// One for each fee. A first draft is made from the teacher's own trials, and the teacher then judges that draft's too.
fn draft_guides(stage: &mut Stage<'_>, teacher: &Players) -> Result<Vec<Arc<Guide>>, Stopped> {
    let topics = &teacher.vocabulary.topics;
    let (mut lessons, control) = (topics.iter().map(Lessons::new).collect::<Vec<_>>(), stage.problem.control);
    let mut careless: Vec<_> = topics.iter().map(Lessons::new).collect();
    for is_opposed in teacher.vocabulary.sides() {
        gather(stage, &mut careless, teacher, &teacher.with(is_opposed, Manner::Careless), 0.0)?;
    }
    let draft = |lessons: &[Lessons], rounds: f32, fees: &[f32]| {
        let mut guides = vec![Guide::default(); fees.len()];
        for (topic, own) in topics.iter().zip(lessons) {
            let side = || topics.iter().zip(&careless).filter(|(other, _)| other.is_opposed == topic.is_opposed);
            let (stake, most) =
                (side().map(|(_, it)| it.stake).sum::<f32>(), MOST_RULES.min(RULES_IN_ALL / side().count()));
            let mut induction = Induction::new(own);
            for (guide, fee) in guides.iter_mut().zip(fees) {
                control.check_stopped()?;
                guide.0.push(if own.len() == 0 || most == 0 {
                    Vec::new()
                } else {
                    induction.rules(fee * stake * rounds / teacher.vocabulary.sides().len() as f32, most)
                });
            }
        }
        Ok(guides.into_iter().map(Arc::new).collect::<Vec<_>>())
    };
    gather(stage, &mut lessons, teacher, teacher, 0.03)?;
    let first = Manner::Guided(draft(&lessons, 1.0, &[FEE])?.remove(0));
    gather(stage, &mut lessons, teacher, &Players { sides: [first.clone(), first], ..teacher.clone() }, 0.0)?;
    let mut guides = draft(&lessons, 2.0, &FEES)?;
    guides.dedup();
    Ok(guides)
}
