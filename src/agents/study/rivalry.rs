//! Measures how one seat fares when it plays differently from its rivals, and how far the expert can be exploited.
//!
//! If no seat can gain by playing otherwise, self-play has come to an equilibrium. So a best response is trained against
//! the experts. What it gains is a lower bound on their exploitability.

use super::Study;
use crate::agents::environment::Draws;
use crate::agents::evaluation::{Budget, MOST_TRIALS};
use crate::agents::policy::{Players, Policy};
use crate::agents::training::{Snapshot, best_response};
use crate::engine::Stopped;
use crate::model::Rivalry;

/// The best response's training, as a share of the expert's.
const TRAINING: f64 = 0.4;
/// The share of the study's work for measuring it all.
const SHARE: f64 = 0.6;

impl Study<'_, '_> {
    /// `None` in a game without seats. `training` is the work that the expert was given.
    pub(super) fn rivalry(&mut self, training: u64) -> Result<Option<Rivalry>, Stopped> {
        if !self.environment.has_seats() {
            return Ok(None);
        }
        let (environment, learnt, fixed) = (&self.environment, self.learnt, Players::defaults());
        let mut entrants = Vec::from_iter(
            [Policy::Random, Policy::Default, learnt.steady.sides[0].clone(), learnt.expert.sides[0].clone()]
                .map(|hero| learnt.expert.with(0, hero)),
        );
        entrants.extend([fixed, learnt.expert.with(1, Policy::Default)]);
        if let Some((pretrained, model)) = learnt.pretrained.as_ref().zip(learnt.teacher.sides[0].model()) {
            // A small game needs far less than it was given.
            let work = ((training as f64 * TRAINING) as u64).min(10 * pretrained.fine_tuning);
            let start = Snapshot { model: (**model).clone(), ..pretrained.snapshot.clone() };
            environment.problem.control.expect_learning(work);
            entrants.push(learnt.expert.with(0, best_response(&start, environment, &learnt.expert, work)?));
        }
        let budget = Budget { trials: MOST_TRIALS, ..self.share(SHARE) };
        let scores = self.evaluator.compare(environment, &entrants, Draws::Study, budget)?;
        let goal = |entrant: usize| scores[entrant].goal(environment);
        Ok(Some(Rivalry {
            minimises: environment.problem.mode.sign() < 0.0,
            among_experts: [0, 1, 2, 3].map(goal),
            among_fixed: [4, 5].map(goal),
            best_response: scores.get(6).map(|its| its.worth_over(&scores[3], 0, environment)),
        }))
    }
}
