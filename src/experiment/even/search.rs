//! The fine search, for values of many keys at once that bring some figures to where they should be: a trust-region method
//! on a lattice.
//!
//! Each round probes each key a step up and a step down, with the agent's policy held for all but a few. Those effects are
//! taken to add up, and to go on in a straight line for a few steps. The best point under that [model](super::model) is
//! then played in earnest, with the agent adapting, and is kept if it is better. If it is not, the model is corrected by
//! it, and tries again. Each change has a small cost, so the search prefers few and small ones.

use rayon::prelude::*;

use super::model::{Effect, Model, added};
use crate::engine::Stopped;

/// A miss of up to this many tolerances costs nothing. The rest of the tolerance is left for the luck of fresh dice.
pub const SLACK: f64 = 0.4;
/// The search ends when no miss is above this.
pub const GOOD_ENOUGH: f64 = 0.6;
/// The cost of changing a key at all, and of moving it over its whole range. A miss costs its square.
const COST_OF_A_CHANGE: f64 = 0.03;
const COST_OF_A_RANGE: f64 = 0.06;
/// While a target is missed, all misses cost this many times as much. So a target is not given up for a small gain in
/// figures that are far off.
const WITH_A_MISSED_TARGET: f64 = 1.5;
/// How many steps the model is trusted for, in each attempt of a round.
const REACHES: [usize; 3] = [3, 2, 1];
/// The first round begins with a bolder attempt, as one large change may be all that is needed.
const FIRST_REACH: usize = 8;
/// A key's first step is about this share of its range.
const FIRST_STEP: usize = 6;
/// A probe that moves no figure by this many tolerances has shown nothing.
const FLAT: f64 = 0.1;
/// After a round that saves less than this share of the cost, the steps shrink.
const MODEST: f64 = 0.2;
/// A round that saves less than this share ends the search, unless there are other steps to try.
const SLOW: f64 = 0.03;
/// In each round, at most this many keys are probed with the agent adapting.
const MOST_ADAPTED_TO: usize = 3;

/// For each key, the index of its value.
pub type Point = Vec<usize>;

/// The values that one key may take, from the lowest.
#[derive(Clone, Copy)]
pub struct Scale {
    pub count: usize,
    /// The index of the value that it has now.
    pub home: usize,
}

/// What the search can ask about the game.
pub trait Response: Sync {
    /// What is kept of a point beside its figures, such as what the agent has learnt there.
    type State: Clone + Sync;

    /// The figures at a point, once the agent has adapted. `None` if the game cannot be played there.
    fn at(&self, point: &Point) -> Result<Option<Reading<Self::State>>, Stopped>;
    /// The figures with one key moved, and the policy held.
    fn probe(&self, from: &Reading<Self::State>, key: usize, value: usize) -> Result<Option<Vec<f64>>, Stopped>;
    /// How far each figure is from where it should be, in tolerances.
    fn misses(&self, figures: &[f64]) -> Vec<f64>;
    /// Whether one of them is a target, and is missed.
    fn misses_a_target(&self, _figures: &[f64]) -> bool {
        false
    }
    /// Whether a key bears on any of the figures for which `is_missed` holds.
    fn bears_on(&self, key: usize, is_missed: &[bool]) -> bool;
    /// The figure on which the key's effect may not show until the agent adapts, if there is one. A held policy goes on
    /// shunning a weak card, however cheap it has become.
    fn needs_adapting(&self, _key: usize) -> Option<usize> {
        None
    }
    /// Shows how far the search has come.
    fn begin_round(&self, round: usize, worst_miss: f64);
}

#[derive(Clone)]
pub struct Reading<S> {
    pub point: Point,
    pub figures: Vec<f64>,
    pub state: S,
}

pub struct Search<'a, R: Response> {
    pub response: &'a R,
    pub scales: &'a [Scale],
}

impl<R: Response> Search<'_, R> {
    pub fn worst_miss(&self, figures: &[f64]) -> f64 {
        self.response.misses(figures).into_iter().fold(0.0, f64::max)
    }

    /// What the search minimises.
    pub fn cost(&self, point: &Point, figures: &[f64]) -> f64 {
        let of_a_change = |(&value, scale): (&usize, &Scale)| match value.abs_diff(scale.home) {
            0 => 0.0,
            distance => COST_OF_A_CHANGE + COST_OF_A_RANGE * distance as f64 / (scale.count - 1) as f64,
        };
        let of_misses = self.response.misses(figures).into_iter().map(|miss| (miss - SLACK).max(0.0).powi(2));
        let weight = if self.response.misses_a_target(figures) { WITH_A_MISSED_TARGET } else { 1.0 };
        weight * of_misses.sum::<f64>() + point.iter().zip(self.scales).map(of_a_change).sum::<f64>()
    }

    /// Improves `best` for up to so many rounds, and returns whether it has settled. After a stop, it is the best so far.
    pub fn improve(&self, best: &mut Reading<R::State>, rounds: usize) -> Result<bool, Stopped> {
        let mut steps = Vec::from_iter(self.scales.iter().map(|scale| (scale.count / FIRST_STEP).max(1)));
        lengthen_to_half_the_move(&mut steps, &self.scales.iter().map(|scale| scale.home).collect(), &best.point);
        let mut has_shown = vec![false; self.scales.len()];
        let (mut tried, mut has_settled) = (vec![best.point.clone()], self.worst_miss(&best.figures) <= GOOD_ENOUGH);
        for round in 1..=rounds {
            if has_settled {
                break;
            }
            let (start, cost) = (best.point.clone(), self.cost(&best.point, &best.figures));
            self.response.begin_round(round, self.worst_miss(&best.figures));
            let effects = self.probe(best, &steps)?;
            self.mark_keys_with_an_effect(best, &effects, &mut has_shown);
            if let Some(better) = self.better_point(best, &effects, round == 1, &mut tried)? {
                *best = better;
            }
            // Near the answer, or after a poor round, the steps shrink. A key that has shown nothing yet tries a longer one.
            let saved = 1.0 - self.cost(&best.point, &best.figures) / cost;
            let (before, shrinks) = (steps.clone(), saved < MODEST || self.worst_miss(&best.figures) < 2.0);
            for key in effects.iter().map(|it| it.key) {
                steps[key] = match has_shown[key] {
                    false => (2 * before[key]).min(self.scales[key].count - 1),
                    true if shrinks => before[key].div_ceil(2),
                    true => before[key],
                };
            }
            lengthen_to_half_the_move(&mut steps, &start, &best.point);
            has_settled = self.worst_miss(&best.figures) <= GOOD_ENOUGH || (saved < SLOW && steps == before);
        }
        self.undo_needless_changes(best).map(|()| has_settled)
    }

    /// Plays the model's best points, from the boldest, until one is better. The last moves only one key, as a probe did.
    fn better_point(
        &self,
        from: &Reading<R::State>,
        effects: &[Effect],
        is_first: bool,
        tried: &mut Vec<Point>,
    ) -> Result<Option<Reading<R::State>>, Stopped> {
        let mut model = Model::new(self, from, effects);
        for reach in is_first.then_some(FIRST_REACH).into_iter().chain(REACHES).map(Some).chain([None]) {
            let point = reach.map_or_else(|| model.best_single_move(), |reach| model.minimum(reach));
            if point == from.point || tried.contains(&point) {
                continue;
            }
            let reading = self.response.at(&point)?;
            tried.push(point);
            match reading {
                Some(reading) if self.is_better(&reading, from) => return Ok(Some(reading)),
                Some(reading) => model.correct_by(&reading),
                None => {}
            }
        }
        Ok(None)
    }

    pub fn is_better(&self, one: &Reading<R::State>, other: &Reading<R::State>) -> bool {
        self.cost(&one.point, &one.figures) < self.cost(&other.point, &other.figures)
    }

    /// Moves keys back to their own values, where the probes say that this is better.
    fn undo_needless_changes(&self, best: &mut Reading<R::State>) -> Result<(), Stopped> {
        for (key, scale) in self.scales.iter().enumerate() {
            let mut undone = best.point.clone();
            undone[key] = scale.home;
            if undone != best.point
                && let Some(figures) = self.response.probe(best, key, scale.home)?
                && self.cost(&undone, &figures) < self.cost(&best.point, &best.figures)
                && let Some(better) = self.response.at(&undone)?.filter(|it| self.is_better(it, best))
            {
                *best = better;
            }
        }
        Ok(())
    }

    /// Of the keys that need the agent to adapt, those whose figures are furthest off.
    fn keys_to_adapt_to(&self, misses: &[f64]) -> Vec<usize> {
        let miss = |key: usize| self.response.needs_adapting(key).map_or(0.0, |figure| misses[figure]);
        let mut keys = Vec::from_iter((0..self.scales.len()).filter(|&key| miss(key) > GOOD_ENOUGH));
        keys.sort_by(|a, b| miss(*b).total_cmp(&miss(*a)));
        keys.truncate(MOST_ADAPTED_TO);
        keys
    }

    fn probe(&self, from: &Reading<R::State>, steps: &[usize]) -> Result<Vec<Effect>, Stopped> {
        let misses = self.response.misses(&from.figures);
        let (is_missed, adapted_to) =
            (Vec::from_iter(misses.iter().map(|miss| *miss > SLACK)), self.keys_to_adapt_to(&misses));
        let both_ways = |key: usize| {
            let (now, last) = (from.point[key], self.scales[key].count - 1);
            let values = [now.saturating_sub(steps[key]), last.min(now + steps[key])];
            values.into_iter().filter(move |value| *value != now).map(move |value| (key, value))
        };
        let keys = (0..self.scales.len()).filter(|&key| self.response.bears_on(key, &is_missed));
        let effect = |(key, value): (usize, usize)| {
            let offset = value as isize - from.point[key] as isize;
            let changes = |figures: Vec<f64>| figures.iter().zip(&from.figures).map(|(now, was)| now - was).collect();
            let figures = match adapted_to.contains(&key) {
                true => self.response.at(&with(&from.point, key, value))?.map(|it| it.figures),
                false => self.response.probe(from, key, value)?,
            };
            Ok(figures.map(|figures| Effect { key, offset, changes: changes(figures) }))
        };
        let effects = Vec::from_iter(keys.flat_map(both_ways)).into_par_iter().with_max_len(1).map(effect);
        Ok(effects.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    fn mark_keys_with_an_effect(&self, from: &Reading<R::State>, effects: &[Effect], marks: &mut [bool]) {
        let misses = self.response.misses(&from.figures);
        for Effect { key, changes, .. } in effects {
            let moved = self.response.misses(&added(&from.figures, changes, 1.0));
            marks[*key] |= moved.iter().zip(&misses).any(|(now, was)| (now - was).abs() > FLAT);
        }
    }
}

/// A long move may overshoot, onto ground where a short step shows nothing: a card that costs 0 is no better than one that
/// costs 2, if both can always be bought. A probe halfway back finds that out.
fn lengthen_to_half_the_move(steps: &mut [usize], from: &Point, to: &Point) {
    for (step, (from, to)) in steps.iter_mut().zip(from.iter().zip(to)) {
        *step = (*step).max(from.abs_diff(*to) / 2);
    }
}

pub fn with(point: &Point, key: usize, value: usize) -> Point {
    let mut moved = point.clone();
    moved[key] = value;
    moved
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shares of the wins, of sides whose strength grows with their own key.
    struct Sides(Vec<f64>);

    impl Sides {
        fn shares(&self, point: &Point) -> Vec<f64> {
            let strengths = Vec::from_iter(self.0.iter().zip(point).map(|(own, key)| (own + 0.1 * *key as f64).exp()));
            strengths.iter().map(|it| it / strengths.iter().sum::<f64>()).collect()
        }

        fn levelled(&self) -> (Point, f64) {
            let scales = vec![Scale { count: 21, home: 10 }; self.0.len()];
            let (search, mut best) =
                (Search { response: self, scales: &scales }, self.at(&vec![10; self.0.len()]).unwrap().unwrap());
            search.improve(&mut best, 20).unwrap();
            (best.point, search.worst_miss(&best.figures))
        }
    }

    impl Response for Sides {
        type State = ();

        fn at(&self, point: &Point) -> Result<Option<Reading<()>>, Stopped> {
            Ok(Some(Reading { point: point.clone(), figures: self.shares(point), state: () }))
        }

        fn probe(&self, from: &Reading<()>, key: usize, value: usize) -> Result<Option<Vec<f64>>, Stopped> {
            Ok(Some(self.shares(&with(&from.point, key, value))))
        }

        fn misses(&self, shares: &[f64]) -> Vec<f64> {
            shares.iter().map(|it| (it - 1.0 / shares.len() as f64).abs() / 0.03).collect()
        }

        fn bears_on(&self, _: usize, _: &[bool]) -> bool {
            true
        }

        fn begin_round(&self, _: usize, _: f64) {}
    }

    /// One card, whose worth should be 4. That rises slowly as it gets cheaper, then fast, and then no more.
    struct Card;

    impl Response for Card {
        type State = ();

        fn at(&self, point: &Point) -> Result<Option<Reading<()>>, Stopped> {
            let cost = point[0] as f64;
            let worth = (10.0 - 1.5 * (cost - 5.0)).clamp(0.0, 5.5) + 0.15 * (18.0 - cost.max(5.0));
            Ok(Some(Reading { point: point.clone(), figures: vec![worth], state: () }))
        }

        fn probe(&self, _: &Reading<()>, _: usize, value: usize) -> Result<Option<Vec<f64>>, Stopped> {
            Ok(self.at(&vec![value])?.map(|it| it.figures))
        }

        fn misses(&self, worths: &[f64]) -> Vec<f64> {
            vec![(worths[0] - 4.0).abs()]
        }

        fn bears_on(&self, _: usize, _: &[bool]) -> bool {
            true
        }

        fn begin_round(&self, _: usize, _: f64) {}
    }

    #[test]
    fn the_model_learns_from_an_overshoot() {
        let search = Search { response: &Card, scales: &[Scale { count: 21, home: 10 }] };
        let reading = |cost, worth| Reading { point: vec![cost], figures: vec![worth], state: () };
        let (from, effects) = (reading(10, 0.0), [Effect { key: 0, offset: -1, changes: vec![1.0] }]);
        let mut model = Model::new(&search, &from, &effects);
        assert_eq!(model.minimum(8), [6]);
        model.correct_by(&reading(6, 16.0));
        assert_eq!(model.minimum(8), [9]);
    }

    /// A card that is worth 4 once it costs 2 or less, but only to an agent that has learnt to take it.
    struct ShunnedCard;

    impl Response for ShunnedCard {
        type State = ();

        fn at(&self, point: &Point) -> Result<Option<Reading<()>>, Stopped> {
            let worth = if point[0] <= 2 { 4.0 } else { 0.0 };
            Ok(Some(Reading { point: point.clone(), figures: vec![worth], state: () }))
        }

        fn probe(&self, from: &Reading<()>, _: usize, _: usize) -> Result<Option<Vec<f64>>, Stopped> {
            Ok(Some(from.figures.clone()))
        }

        fn misses(&self, worths: &[f64]) -> Vec<f64> {
            Card.misses(worths)
        }

        fn bears_on(&self, _: usize, _: &[bool]) -> bool {
            true
        }

        fn needs_adapting(&self, _: usize) -> Option<usize> {
            Some(0)
        }

        fn begin_round(&self, _: usize, _: f64) {}
    }

    #[test]
    fn it_finds_a_change_that_shows_only_once_the_agent_adapts() {
        let search = Search { response: &ShunnedCard, scales: &[Scale { count: 13, home: 6 }] };
        let mut best = ShunnedCard.at(&vec![6]).unwrap().unwrap();
        search.improve(&mut best, 7).unwrap();
        assert_eq!(best.point, [2]);
    }

    #[test]
    fn it_comes_back_from_an_overshoot_onto_flat_ground() {
        let (search, mut best) = (
            Search { response: &Card, scales: &[Scale { count: 21, home: 18 }] },
            Card.at(&vec![18]).unwrap().unwrap(),
        );
        search.improve(&mut best, 7).unwrap();
        assert_eq!(best.point, [10]);
    }

    #[test]
    fn only_the_side_that_is_out_of_line_is_changed() {
        let (point, miss) = Sides(vec![0.0, 0.8, 0.0, 0.0]).levelled();
        assert!(matches!(point[..], [10, 2 | 3, 10, 10]) && miss < 1.0, "{point:?} misses by {miss}");
        assert_eq!(Sides(vec![0.0; 4]).levelled().0, [10; 4]);
    }

    #[test]
    fn the_others_move_when_one_reaches_its_limit() {
        let (point, miss) = Sides(vec![0.0, 1.6, 0.0, -0.3]).levelled();
        assert!(miss < 1.0, "{point:?} misses by {miss}");
        assert_eq!(Sides(vec![0.0, 4.0, 0.0]).levelled().0, [20, 0, 20]);
    }
}
