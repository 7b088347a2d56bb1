//! The coarse search, for the worths of a choice's options: in each round it weakens the options that are worth most,
//! strengthens those that are worth least, and then restores the targets with a key that belongs to no option.
//!
//! It goes by the sign of each miss, as in resilient propagation (Rprop), and moves on even from a better point to a worse.
//! So it crosses ground where a slope says nothing. A card that the game cannot be won without is worth the whole win rate,
//! and one that nobody can afford is worth 0, at any cost near their own. A round measures the worths only once.

use super::search::{GOOD_ENOUGH, Point, Reading, Response, SLACK, Search, with};
use crate::engine::Stopped;

/// A key's first full step is this share of its range.
const FIRST_STEP: f64 = 1.0 / 6.0;
/// A step is multiplied by these when its key goes on the same way, and when it turns back.
const ONWARD: f64 = 1.2;
const BACK: f64 = 0.5;
/// An option takes a full step if its [excess](Options::excesses) is this large, and less of one if it is smaller.
const FULL_EXCESS: f64 = 1.5;
/// An option is moved only if its excess is this share of the largest.
const WORTH_MOVING: f64 = 0.5;
/// Which way a column strengthens its options is learnt from this many of the strongest.
const PROBED_ROWS: usize = 2;

/// What a key belongs to.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner<'k> {
    /// The option with this index, and the name of the key's column.
    Option(usize, &'k str),
    /// The whole game, as a goal does.
    Game,
    /// A row that is not being levelled.
    Nobody,
}

/// What the coarse search can ask. A reading's figures are the options' worths, and then the targets' metrics.
pub trait Options: Response {
    fn owner(&self, key: usize) -> Owner<'_>;
    /// For each option, the logarithm of its worth over the middle option's. It is 0 for one that is near enough.
    fn excesses(&self, figures: &[f64]) -> Vec<f64>;
    /// For each target, the value of its metric that meets it most safely.
    fn aims(&self) -> Vec<f64>;
    /// The targets' metrics at another point, with the policy held.
    fn metrics(&self, from: &Reading<Self::State>, point: &Point) -> Result<Option<Vec<f64>>, Stopped>;
}

/// A key that makes its option stronger or weaker, with its own step size.
struct Coordinate {
    key: usize,
    option: usize,
    /// By how much a rise over its column's range moves the option's worth, and each target's metric.
    on_the_worth: f64,
    on_the_targets: Vec<f64>,
    step: f64,
    /// 1 if it last rose, -1 if it last fell, and 0 at first.
    direction: f64,
}

impl Coordinate {
    /// The direction that mends this excess.
    fn against(&self, excess: f64) -> f64 {
        -(excess * self.on_the_worth).signum()
    }

    /// By how many places to move now.
    fn offset(&mut self, excess: f64) -> isize {
        let direction = self.against(excess);
        if self.direction != 0.0 {
            self.step *= if direction == self.direction { ONWARD } else { BACK };
        }
        self.direction = direction;
        (direction * (self.step * (excess.abs() / FULL_EXCESS).min(1.0)).round().max(1.0)) as isize
    }
}

impl<R: Options> Search<'_, R> {
    /// Improves `best` for up to so many rounds. After a stop, it is the best so far.
    pub fn improve_coarsely(&self, best: &mut Reading<R::State>, rounds: usize) -> Result<(), Stopped> {
        if self.worst_miss(&best.figures) <= GOOD_ENOUGH {
            return Ok(());
        }
        let (mut coordinates, mut now) = (self.coordinates(best)?, best.clone());
        if coordinates.is_empty() {
            return Ok(());
        }
        let mut can_restore = self.has_keys_of_the_game();
        let mut tried = vec![now.point.clone()];
        for round in 1..=rounds {
            self.response.begin_round(round, self.worst_miss(&best.figures));
            // A target that is missed from the start is restored first, as that may be all that is needed.
            let mut point = now.point.clone();
            if round == 1 && self.response.misses_a_target(&now.figures) {
                can_restore = self.restore_targets(&now, &mut point)?;
            }
            if point == now.point {
                point = self.move_options(&now, &mut coordinates, can_restore, &tried);
                can_restore = self.restore_targets(&now, &mut point)?;
            }
            if tried.contains(&point) {
                break;
            }
            now = self.response.at(&point)?.unwrap_or(now);
            tried.push(point);
            if self.is_better(&now, best) {
                best.clone_from(&now);
            }
            if self.worst_miss(&best.figures) <= GOOD_ENOUGH {
                break;
            }
        }
        Ok(())
    }

    fn keys_of_the_game(&self) -> impl Iterator<Item = usize> {
        (0..self.scales.len()).filter(|&key| self.response.owner(key) == Owner::Game)
    }

    fn has_keys_of_the_game(&self) -> bool {
        self.keys_of_the_game().next().is_some()
    }

    /// The options' keys, but for those in a column that has no effect on a held policy.
    fn coordinates(&self, from: &Reading<R::State>) -> Result<Vec<Coordinate>, Stopped> {
        let mut columns = indexmap::IndexMap::<_, Vec<_>>::new();
        for key in (0..self.scales.len()).filter(|&key| self.scales[key].count > 1) {
            if let Owner::Option(option, column) = self.response.owner(key) {
                columns.entry(column).or_default().push((key, option));
            }
        }
        let (options, mut coordinates) = (from.figures.len() - self.response.aims().len(), Vec::new());
        for mut cells in columns.into_values() {
            cells.sort_by(|a, b| from.figures[b.1].total_cmp(&from.figures[a.1]));
            let (mut on_the_worth, mut on_the_targets) = (0.0, vec![0.0; from.figures.len() - options]);
            for &(key, option) in cells.iter().take(PROBED_ROWS) {
                let at = |value| Ok(self.response.probe(from, key, value)?.unwrap_or_else(|| from.figures.clone()));
                let (lowest, highest): (Vec<f64>, Vec<f64>) = (at(0)?, at(self.scales[key].count - 1)?);
                on_the_worth += highest[option] - lowest[option];
                (options..).zip(&mut on_the_targets).for_each(|(at, sum)| *sum += highest[at] - lowest[at]);
            }
            coordinates.extend(cells.into_iter().filter(|_| on_the_worth != 0.0).map(|(key, option)| Coordinate {
                key,
                option,
                on_the_worth,
                on_the_targets: on_the_targets.clone(),
                step: FIRST_STEP * self.scales[key].count as f64,
                direction: 0.0,
            }));
        }
        Ok(coordinates)
    }

    /// Moves the options that are furthest off, each by the first of its coordinates that has room. More are moved if the point
    /// would be one that was `tried`. Unless a key of the game `can_restore` a missed target, no move may harm that.
    fn move_options(
        &self,
        from: &Reading<R::State>,
        coordinates: &mut [Coordinate],
        can_restore: bool,
        tried: &[Point],
    ) -> Point {
        let excesses = self.response.excesses(&from.figures);
        let overshoots = self.overshoots(&from.figures, &from.figures[excesses.len()..]);
        let is_of_use = |coordinate: &Coordinate| {
            let direction = coordinate.against(excesses[coordinate.option]);
            let end = if direction > 0.0 { self.scales[coordinate.key].count - 1 } else { 0 };
            let harms = coordinate.on_the_targets.iter().zip(&overshoots).any(|(by, over)| direction * by * over > 0.0);
            excesses[coordinate.option] != 0.0 && from.point[coordinate.key] != end && (can_restore || !harms)
        };
        let size = |coordinate: &Coordinate| excesses[coordinate.option].abs();
        let mut moving = Vec::from_iter(coordinates.iter_mut().filter(|it| is_of_use(it)));
        moving.sort_by(|a, b| size(b).total_cmp(&size(a)).then(a.option.cmp(&b.option)));
        moving.dedup_by_key(|coordinate| coordinate.option);
        let (mut point, largest) = (from.point.clone(), moving.first().map_or(0.0, |it| size(it)));
        for coordinate in moving {
            if size(coordinate) < WORTH_MOVING * largest && !tried.contains(&point) {
                break;
            }
            let moved = point[coordinate.key].saturating_add_signed(coordinate.offset(excesses[coordinate.option]));
            point[coordinate.key] = moved.min(self.scales[coordinate.key].count - 1);
        }
        point
    }

    /// How far each of these metrics is over its aim, or 0 if it meets its target. The worths are those among `figures`.
    fn overshoots(&self, figures: &[f64], metrics: &[f64]) -> Vec<f64> {
        let worths = &figures[..figures.len() - metrics.len()];
        let misses = self.response.misses(&[worths, metrics].concat()).split_off(worths.len());
        let overshoot = |((metric, aim), miss): ((&f64, f64), f64)| if miss > SLACK { metric - aim } else { 0.0 };
        metrics.iter().zip(self.response.aims()).zip(misses).map(overshoot).collect()
    }

    /// For each target that would be missed at this point, moves the first of the game's keys that can meet it, or else the
    /// one that comes nearest. Returns whether the game has keys, and they were enough.
    fn restore_targets(&self, from: &Reading<R::State>, point: &mut Point) -> Result<bool, Stopped> {
        if !self.has_keys_of_the_game() {
            return Ok(false);
        }
        let mut is_enough = true;
        for target in 0..self.response.aims().len() {
            let Some(metrics) = self.response.metrics(from, point)? else { continue };
            let distance = self.overshoots(&from.figures, &metrics)[target].abs();
            let mut nearest = Crossing { point: point.clone(), distance, is_found: distance == 0.0 };
            for key in self.keys_of_the_game() {
                if nearest.is_found {
                    break;
                }
                let crossing = self.bisect(from, point, key, target)?;
                nearest = crossing.filter(|it| it.is_found || it.distance < nearest.distance).unwrap_or(nearest);
            }
            (*point, is_enough) = (nearest.point, is_enough && nearest.is_found);
        }
        Ok(is_enough)
    }

    /// Moves a key to where a target's metric is nearest to its aim. `None` if the game cannot be played on the way.
    fn bisect(
        &self,
        from: &Reading<R::State>,
        point: &Point,
        key: usize,
        target: usize,
    ) -> Result<Option<Crossing>, Stopped> {
        let aim = self.response.aims()[target];
        let at = |value| Ok(self.response.metrics(from, &with(point, key, value))?.map(|it| (value, it[target] - aim)));
        let (Some(mut low), Some(mut high)) = (at(0)?, at(self.scales[key].count - 1)?) else { return Ok(None) };
        let is_found = low.1 * high.1 <= 0.0;
        while is_found && high.0 - low.0 > 1 {
            let Some(middle) = at(low.0.midpoint(high.0))? else { return Ok(None) };
            *(if middle.1 * low.1 > 0.0 { &mut low } else { &mut high }) = middle;
        }
        let (value, over) = if low.1.abs() < high.1.abs() { low } else { high };
        Ok(Some(Crossing { point: with(point, key, value), distance: over.abs(), is_found }))
    }
}

/// Where a metric crosses its aim or, if that is not found, comes nearest to it.
struct Crossing {
    point: Point,
    distance: f64,
    is_found: bool,
}

#[cfg(test)]
mod tests {
    use super::super::search::Scale;
    use super::*;

    /// The keys are three cards' costs, and a goal. A card is worth its value less its cost, but from 0 to 10, so a small
    /// change may show nothing. The target is that the worths add up to the goal.
    struct Shop([f64; 3]);

    impl Shop {
        fn figures(&self, point: &Point) -> Vec<f64> {
            let worth = |(value, cost): (&f64, &usize)| (value - *cost as f64).clamp(0.0, 10.0);
            let mut figures = Vec::from_iter(self.0.iter().zip(point).map(worth));
            figures.push(figures.iter().sum::<f64>() - point[3] as f64);
            figures
        }

        fn levelled(&self, home: [usize; 4]) -> Point {
            let scales = home.map(|home| Scale { count: 21, home });
            let mut best = self.at(&home.to_vec()).unwrap().unwrap();
            Search { response: self, scales: &scales }.improve_coarsely(&mut best, 10).unwrap();
            best.point
        }
    }

    impl Response for Shop {
        type State = ();

        fn at(&self, point: &Point) -> Result<Option<Reading<()>>, Stopped> {
            Ok(Some(Reading { point: point.clone(), figures: self.figures(point), state: () }))
        }

        fn probe(&self, from: &Reading<()>, key: usize, value: usize) -> Result<Option<Vec<f64>>, Stopped> {
            Ok(Some(self.figures(&with(&from.point, key, value))))
        }

        fn misses(&self, figures: &[f64]) -> Vec<f64> {
            figures.iter().zip([4.0, 4.0, 4.0, 0.0]).map(|(figure, aim)| (figure - aim).abs()).collect()
        }

        fn bears_on(&self, _: usize, _: &[bool]) -> bool {
            true
        }

        fn begin_round(&self, _: usize, _: f64) {}
    }

    impl Options for Shop {
        fn owner(&self, key: usize) -> Owner<'_> {
            if key < 3 { Owner::Option(key, "cost") } else { Owner::Game }
        }

        fn excesses(&self, figures: &[f64]) -> Vec<f64> {
            figures[..3].iter().map(|worth| ((worth + 0.5) / 4.5).ln()).collect()
        }

        fn aims(&self) -> Vec<f64> {
            vec![0.0]
        }

        fn metrics(&self, _: &Reading<()>, point: &Point) -> Result<Option<Vec<f64>>, Stopped> {
            Ok(Some(self.figures(point).split_off(3)))
        }
    }

    #[test]
    fn it_crosses_flat_ground_and_restores_the_target() {
        assert_eq!(Shop([22.0, 12.0, 12.0]).levelled([8, 8, 8, 18]), [18, 8, 8, 12]);
        assert_eq!(Shop([12.0, 12.0, 6.0]).levelled([8, 8, 14, 8]), [8, 8, 2, 12]);
    }

    #[test]
    fn a_level_shop_is_left_as_it_is() {
        assert_eq!(Shop([12.0; 3]).levelled([8, 8, 8, 12]), [8, 8, 8, 12]);
    }
}
