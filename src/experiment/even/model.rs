//! The search's model: it predicts the figures near a point from the probes there, and finds the best point by them.

use super::search::{Point, Reading, Response, Search, with};

/// With up to this many keys, the model also tries moving two at once.
const FEW_KEYS: usize = 30;

/// What moving one key by `offset` places added to each figure.
pub struct Effect {
    pub key: usize,
    pub offset: isize,
    pub changes: Vec<f64>,
}

/// By how much the model was wrong in each figure, after a move of each key by so many places.
struct Residual {
    offsets: Vec<f64>,
    errors: Vec<f64>,
}

pub struct Model<'m, R: Response> {
    search: &'m Search<'m, R>,
    from: &'m Reading<R::State>,
    effects: &'m [Effect],
    residuals: Vec<Residual>,
}

pub fn added(figures: &[f64], changes: &[f64], times: f64) -> Vec<f64> {
    figures.iter().zip(changes).map(|(figure, change)| figure + times * change).collect()
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

impl<'m, R: Response> Model<'m, R> {
    pub fn new(search: &'m Search<'m, R>, from: &'m Reading<R::State>, effects: &'m [Effect]) -> Self {
        Self { search, from, effects, residuals: Vec::new() }
    }

    /// Broyden's update: the model becomes right at this point, and is as it was across the way there.
    pub fn correct_by(&mut self, reading: &Reading<R::State>) {
        let errors = added(&reading.figures, &self.figures(&reading.point), -1.0);
        self.residuals.push(Residual { offsets: self.offsets(&reading.point), errors });
    }

    fn offsets(&self, point: &Point) -> Vec<f64> {
        point.iter().zip(&self.from.point).map(|(to, from)| *to as f64 - *from as f64).collect()
    }

    fn figures(&self, point: &Point) -> Vec<f64> {
        let (offsets, mut figures) = (self.offsets(point), self.from.figures.clone());
        for Effect { key, offset, changes } in self.effects {
            let times = offsets[*key] / *offset as f64;
            if times > 0.0 {
                figures = added(&figures, changes, times);
            }
        }
        let corrected = |figures: Vec<f64>, it: &Residual| {
            added(&figures, &it.errors, dot(&offsets, &it.offsets) / dot(&it.offsets, &it.offsets))
        };
        self.residuals.iter().fold(figures, corrected)
    }

    fn cost(&self, point: &Point) -> f64 {
        self.search.cost(point, &self.figures(point))
    }

    /// Each key and value within so many steps.
    fn moves(&self, reach: usize) -> Vec<(usize, usize)> {
        let within_reach = |&Effect { key, offset, .. }: &Effect| {
            let offsets = (0..=offset.abs() * reach as isize).map(move |distance| distance * offset.signum());
            let values = offsets.filter_map(move |offset| self.from.point[key].checked_add_signed(offset));
            values.filter(move |value| *value < self.search.scales[key].count).map(move |value| (key, value))
        };
        self.effects.iter().flat_map(within_reach).collect()
    }

    /// The best point that is one move from this one, with its cost.
    fn best_move(&self, point: &Point, moves: &[(usize, usize)]) -> Option<(Point, f64)> {
        let moved =
            moves.iter().filter(|(key, value)| point[*key] != *value).map(|&(key, value)| with(point, key, value));
        moved
            .map(|point| (self.cost(&point), point))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(cost, point)| (point, cost))
    }

    /// The best point that moves one key by up to one step.
    pub fn best_single_move(&self) -> Point {
        self.best_move(&self.from.point, &self.moves(1)).map_or_else(|| self.from.point.clone(), |(point, _)| point)
    }

    /// The best point within so many steps, by steepest descent. Where no single move helps, it tries pairs.
    pub fn minimum(&self, reach: usize) -> Point {
        let (moves, mut point) = (self.moves(reach), self.from.point.clone());
        loop {
            let is_better = |(_, cost): &(Point, f64)| *cost < self.cost(&point) - 1e-9;
            let of_pairs = || {
                let firsts = moves.iter().filter(|_| self.search.scales.len() <= FEW_KEYS);
                let pairs = firsts.filter_map(|&(key, value)| self.best_move(&with(&point, key, value), &moves));
                pairs.min_by(|a, b| a.1.total_cmp(&b.1)).filter(is_better)
            };
            match self.best_move(&point, &moves).filter(is_better).or_else(of_pairs) {
                Some((better, _)) => point = better,
                None => return point,
            }
        }
    }
}
