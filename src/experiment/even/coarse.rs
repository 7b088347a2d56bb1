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

/// A cell that makes its option stronger or weaker.
struct Lever {
    key: usize,
    option: usize,
    /// By how much a rise over its column's range moves the option's worth, and each target's metric.
    on_the_worth: f64,
    on_the_targets: Vec<f64>,
    step: f64,
    /// 1 if it last rose, -1 if it last fell, and 0 at first.
    direction: f64,
}

impl Lever {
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
        let (mut levers, mut now) = (self.levers(best)?, best.clone());
        let mut can_restore = self.keys_of_the_game().next().is_some();
        let mut tried = vec![now.point.clone()];
        for round in 1..=if levers.is_empty() { 0 } else { rounds } {
            self.response.begin_round(round, self.worst_miss(&best.figures));
            // A target that is missed from the start is restored first, as that may be all that is needed.
            let mut point = now.point.clone();
            if round == 1 && self.response.misses_a_target(&now.figures) {
                can_restore = self.restore_targets(&now, &mut point)?;
            }
            if point == now.point {
                point = self.move_options(&now, &mut levers, can_restore, &tried);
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

    /// The options' keys, but for those in a column that has no effect on a held policy.
    fn levers(&self, from: &Reading<R::State>) -> Result<Vec<Lever>, Stopped> {
        let mut columns = indexmap::IndexMap::<_, Vec<_>>::new();
        for key in (0..self.scales.len()).filter(|&key| self.scales[key].count > 1) {
            if let Owner::Option(option, column) = self.response.owner(key) {
                columns.entry(column).or_default().push((key, option));
            }
        }
        let (options, mut levers) = (from.figures.len() - self.response.aims().len(), Vec::new());
        for mut cells in columns.into_values() {
            cells.sort_by(|a, b| from.figures[b.1].total_cmp(&from.figures[a.1]));
            let (mut on_the_worth, mut on_the_targets) = (0.0, vec![0.0; from.figures.len() - options]);
            for &(key, option) in cells.iter().take(PROBED_ROWS) {
                let at = |value| Ok(self.response.probe(from, key, value)?.unwrap_or_else(|| from.figures.clone()));
                let (lowest, highest): (Vec<f64>, Vec<f64>) = (at(0)?, at(self.scales[key].count - 1)?);
                on_the_worth += highest[option] - lowest[option];
                (options..).zip(&mut on_the_targets).for_each(|(at, sum)| *sum += highest[at] - lowest[at]);
            }
            levers.extend(cells.into_iter().filter(|_| on_the_worth != 0.0).map(|(key, option)| Lever {
                key,
                option,
                on_the_worth,
                on_the_targets: on_the_targets.clone(),
                step: FIRST_STEP * self.scales[key].count as f64,
                direction: 0.0,
            }));
        }
        Ok(levers)
    }

    /// Moves the options that are furthest off, each by the first of its levers that has room. More are moved if the point
    /// would be one that was `tried`. Unless a key of the game `can_restore` a missed target, no move may harm that.
    fn move_options(
        &self,
        from: &Reading<R::State>,
        levers: &mut [Lever],
        can_restore: bool,
        tried: &[Point],
    ) -> Point {
        let excesses = self.response.excesses(&from.figures);
        let overshoots = self.overshoots(&from.figures, &from.figures[excesses.len()..]);
        let is_of_use = |lever: &Lever| {
            let direction = lever.against(excesses[lever.option]);
            let end = if direction > 0.0 { self.scales[lever.key].count - 1 } else { 0 };
            let harms = lever.on_the_targets.iter().zip(&overshoots).any(|(by, over)| direction * by * over > 0.0);
            excesses[lever.option] != 0.0 && from.point[lever.key] != end && (can_restore || !harms)
        };
        let size = |lever: &Lever| excesses[lever.option].abs();
        let mut moving = Vec::from_iter(levers.iter_mut().filter(|it| is_of_use(it)));
        moving.sort_by(|a, b| size(b).total_cmp(&size(a)).then(a.option.cmp(&b.option)));
        moving.dedup_by_key(|lever| lever.option);
        let (mut point, largest) = (from.point.clone(), moving.first().map_or(0.0, |it| size(it)));
        for lever in moving {
            if size(lever) < WORTH_MOVING * largest && !tried.contains(&point) {
                break;
            }
            let moved = point[lever.key].saturating_add_signed(lever.offset(excesses[lever.option]));
            point[lever.key] = moved.min(self.scales[lever.key].count - 1);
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
        let mut is_enough = self.keys_of_the_game().next().is_some();
        for target in 0..if is_enough { self.response.aims().len() } else { 0 } {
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
