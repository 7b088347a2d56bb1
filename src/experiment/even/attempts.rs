//! Runs the search, and checks what it finds: with an agent that learns the answer from scratch, and then on fresh dice.
//! Where a check shows a near miss, the search goes on from there.

use super::Even;
use super::response::{Game, State};
use super::search::{Point, Reading, Response, Search};
use super::subject::Measured;
use crate::engine::Stopped;
use crate::error::Result;
use crate::experiment::candidate::Candidate;
use crate::results::Levelling;

/// The rounds of each coarse search.
const COARSE_ROUNDS: usize = 10;
/// The rounds of the fine search, for an agent that learns nothing.
const ROUNDS: usize = 30;
/// For one that learns, the rounds after each time that it has learnt from scratch. They cost far more than coarse ones,
/// so they are played only when those have found nothing better.
const ROUNDS_OF_A_LEARNER: [usize; 3] = [7, 3, 3];
/// An answer whose worst miss is under this many tolerances is likely to hold on fresh dice.
const LIKELY_TO_HOLD: f64 = 0.85;
/// An answer that fails is improved on if its worst miss is under this many tolerances, on the search's dice or on
/// fresh ones.
const NEAR_MISS: f64 = 2.5;
const MOST_CONFIRMATIONS: u64 = 3;
/// The label of the case with the changes.
const TUNED: &str = "tuned";

/// The search's answer, with the figures that it found there.
pub struct Found {
    pub point: Point,
    pub figures: Vec<f64>,
    worst_miss: f64,
}

impl Found {
    fn of(Reading { point, figures, state }: &Reading<State>, search: &Search<'_, Game<'_>>) -> Self {
        let worst_miss = search.worst_miss(figures);
        Self { point: point.clone(), figures: figures.iter().map(|it| it * state.shrinkage).collect(), worst_miss }
    }
}

/// An answer, with what came of it on fresh dice. That is `None` if the command was stopped first.
pub struct Answer {
    pub found: Found,
    pub confirmation: Option<Measured>,
}

impl Even {
    /// Searches and confirms, and leaves the best answer in `best`, if one misses by less than the game does as it is.
    /// `levelling` is what each answer is judged as.
    ///
    /// The search plays fewer trials, and its agent does not adapt to a ban, so it may take a figure for level that is
    /// not. A confirmation knows better. So after a near miss the search is corrected by it, and goes on.
    pub(super) fn level(
        &self,
        mut game: Game<'_>,
        (levelling, mut least_miss): (&Levelling, f64),
        best: &mut Option<Answer>,
    ) -> Result<()> {
        let mut start = self.home();
        if least_miss < NEAR_MISS && game.correct(&start, game.before).is_err() {
            return Ok(());
        }
        for attempt in 0..MOST_CONFIRMATIONS {
            let mut found = None;
            // After a stop, the best point so far is still written down.
            let rounds = if attempt == 0 { &ROUNDS_OF_A_LEARNER[..] } else { &ROUNDS_OF_A_LEARNER[1..2] };
            self.search(&mut game, &start, rounds, &mut found).ok();
            let Some(found) = found.filter(|it| it.point != start) else { break };
            game.start = Candidate::base(&self.scenario_at(&found.point)?);
            let tuned = game.start.changed(TUNED.to_owned(), &[])?;
            let Some(after) = self.on_fresh_dice(&tuned, attempt, "with the changes", game.control)? else {
                best.get_or_insert(Answer { found, confirmation: None });
                break;
            };
            let miss = self.judge(&mut levelling.clone(), game.figures, &after);
            start.clone_from(&found.point);
            let is_a_near_miss = miss > 1.0 && miss.min(found.worst_miss) < NEAR_MISS;
            let goes_on = is_a_near_miss && attempt + 1 < MOST_CONFIRMATIONS && game.correct(&start, &after).is_ok();
            if miss < least_miss {
                (least_miss, *best) = (miss, Some(Answer { found, confirmation: Some(after) }));
            }
            if !goes_on {
                break;
            }
        }
        Ok(())
    }

    /// Searches from `start`, and leaves the best point in `best`.
    ///
    /// A policy that has adapted from other rules plays a little differently from one that was learnt from scratch, which
    /// is what the designer will get. So the agent learns each answer from scratch, and the search goes on from there.
    fn search(
        &self,
        game: &mut Game<'_>,
        start: &Point,
        rounds_of_a_learner: &[usize],
        best: &mut Option<Found>,
    ) -> Result<(), Stopped> {
        let scales = Vec::from_iter(self.keys.iter().map(|key| key.scale));
        let Some(mut now) = game.at(start)? else { return Ok(()) };
        let (learns, mut least_cost) = (now.state.habits.is_some(), f64::INFINITY);
        for &rounds in if learns { rounds_of_a_learner } else { &[ROUNDS] } {
            let start = now.point.clone();
            let search = Search { response: &*game, scales: &scales };
            let improved = search.improve_coarsely(&mut now, COARSE_ROUNDS).and_then(|()| {
                let rounds = if learns && now.point != start { 0 } else { rounds };
                search.improve(&mut now, rounds)
            });
            best.get_or_insert_with(|| Found::of(&now, &search));
            let (has_settled, adapted_miss) = (improved?, search.worst_miss(&now.figures));
            if learns && now.point != start {
                game.control.set_activity("Learning the changed game from scratch".to_owned());
                game.start = self.scenario_at(&now.point).map_or(game.start.clone(), |it| Candidate::base(&it));
                now = game.at(&now.point)?.unwrap_or(now);
            }
            let search = Search { response: &*game, scales: &scales };
            let cost = search.cost(&now.point, &now.figures);
            if cost < least_cost {
                (least_cost, *best) = (cost, Some(Found::of(&now, &search)));
            }
            let miss = search.worst_miss(&now.figures);
            let is_out_of_reach = has_settled && adapted_miss > 1.0 && miss < adapted_miss + 1.0;
            if now.point == start || miss < LIKELY_TO_HOLD || is_out_of_reach {
                break;
            }
        }
        Ok(())
    }
}
