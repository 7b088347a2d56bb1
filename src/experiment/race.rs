//! The statistics of the racing algorithm behind `tune`: targets, a score for how far a candidate misses them, and
//! elimination. A candidate is dropped once the confidence bounds show that it cannot be the best, and, as in
//! successive halving, the number of survivors is also capped.
//!
//! Every candidate is played in the first round, so the metric need not be monotonic or smooth in the parameters.

use crate::error::{Error, Place, Result};
use crate::model::Metric;
use crate::params::{Data, Kind, Value};
use crate::results;
use crate::scenario::{Expectation, Scenario, is_dashed_range, split_flag};
use crate::stats::Estimate;

/// The half-width of the bounds used for elimination, as a multiple of the 95% half-width. This is 3.3 standard errors,
/// which chance exceeds on a given side about 1 time in 2,000.
const ELIMINATION_MARGIN: f64 = 1.7;

/// One `--target`: the value (a point) or the range (a band) that a metric should have.
#[derive(Clone, Debug)]
pub struct Target {
    /// The metric's name.
    pub name: String,
    /// The metric's index, which must be looked up again after other metrics are added.
    pub metric: usize,
    /// The ends of the band. They are equal for a point target, and an open end is infinite.
    pub low: f64,
    pub high: f64,
    /// How far a value may be from a point target. Also the unit of a miss, so that misses on different metrics
    /// compare.
    tolerance: f64,
}

impl Target {
    /// Reads `METRIC=VALUE` or `METRIC=LOW..HIGH`, where one end may be left out. An expression, or a metric that is
    /// `given` a condition, is added to the scenario's own.
    pub fn parse(scenario: &mut Scenario, argument: &str, given: Option<&str>) -> Result<Self> {
        // A metric that is named by its expression may have an `=` of its own.
        let (first, rest) = split_flag("--target", argument)?;
        let whole = Place::new("--target", argument);
        let (name, wanted) = match argument.rfind('=').filter(|_| rest.text().contains('=')) {
            Some(at) => (whole.part(0..at), whole.part(at + 1..argument.len())),
            None => (first, rest),
        };
        if let Some((metric, sign)) =
            name.text().strip_suffix(['<', '>']).map(|it| (it.trim(), name.text().ends_with('>')))
        {
            let band = if sign { format!("{}..", wanted.text()) } else { format!("..{}", wanted.text()) };
            return Err(Error::new("a target is a value or a band").at(&name).help(format!("write {metric}={band}")));
        }
        let own = scenario.find_or_add_metric(&name, given)?;
        let (metrics, metric) = (scenario.metrics(), scenario.metric(&own, &name)?);
        if is_dashed_range(wanted.text()) {
            return Err(Error::new("a band takes `..` between its ends")
                .at(&wanted)
                .help("write it as 0.6..0.7, or 60%..70%"));
        }
        let number = |place: Place| {
            Kind::Number.check(name.text(), &Value { data: Data::Text(place.text().to_owned()), place: Some(place) })
        };
        let (length, dots) = (wanted.text().len(), wanted.text().find(".."));
        let end = |place: Place| {
            (!place.text().trim().is_empty() || ["", ".."].contains(&wanted.text())).then(|| number(place)).transpose()
        };
        let low = end(wanted.part(0..dots.unwrap_or(length)))?;
        let high = end(wanted.part(dots.map_or(0, |dots| dots + 2)..length))?;
        let Expectation { min, max, .. } = Expectation::new(metrics, metric, low.as_ref(), high.as_ref())?;
        let (low, high) = (min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY));
        let relative = 0.02 * min.into_iter().chain(max).map(f64::abs).fold(0.0, f64::max);
        Ok(Self {
            name: own,
            metric,
            low,
            high,
            tolerance: if metrics[metric].is_percent() || relative == 0.0 { 0.01 } else { relative },
        })
    }

    /// A band that keeps a rate from coming very near to 0 or 1: within 5% of either, unless it is that near already.
    pub fn away_from_certainty(name: String, metric: usize, rate: f64) -> Self {
        let (low, high) = ((rate / 2.0).min(0.05), rate.midpoint(1.0).max(0.95));
        Self { name, metric, low, high, tolerance: (rate.min(1.0 - rate) / 4.0).min(0.01) }
    }

    /// The value that meets the target most safely.
    pub fn aim(&self) -> f64 {
        match (self.low.is_finite(), self.high.is_finite()) {
            (true, true) => self.low.midpoint(self.high),
            (true, false) => self.low + 3.0 * self.tolerance,
            (false, _) => self.high - 3.0 * self.tolerance,
        }
    }

    /// The range of values that meets the target: the band, or the point plus or minus the tolerance.
    pub fn bounds(&self, metric: &Metric) -> Expectation {
        let slack = if self.low == self.high { self.tolerance } else { 0.0 };
        let (min, max) = (self.low - slack, self.high + slack);
        let possible = |bound: &f64| if metric.is_percent() { (0.0..=1.0).contains(bound) } else { bound.is_finite() };
        Expectation { metric: self.metric, min: Some(min).filter(possible), max: Some(max).filter(possible) }
    }

    /// Whether `value` is under, within or over the target.
    pub fn side(&self, value: f64) -> std::cmp::Ordering {
        value.total_cmp(&value.clamp(self.low, self.high))
    }

    pub fn is_met_by(&self, value: f64) -> bool {
        self.miss(value) <= if self.low == self.high { 1.0 } else { 0.0 }
    }

    /// Like [`miss`](Self::miss), but a band is missed by 1 at its very end, as a point is at the end of its tolerance.
    pub fn miss_with_a_margin(&self, value: f64) -> f64 {
        let margin = self.tolerance.min((self.high - self.low) / 2.0);
        if margin == 0.0 {
            self.miss(value)
        } else {
            (self.low + margin - value).max(value - self.high + margin).max(0.0) / margin
        }
    }

    pub fn stored(&self) -> results::Target {
        let [low, high] = [self.low, self.high].map(|end| end.is_finite().then_some(end));
        results::Target { metric: self.name.clone(), low, high }
    }

    /// The distance from `value` to the target, in tolerances. It is 0 inside a band.
    pub fn miss(&self, value: f64) -> f64 {
        (self.low - value).max(value - self.high).max(0.0) / self.tolerance
    }
}

/// A candidate's worst miss over its targets and conditions, in tolerances.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    /// The lower confidence bound on the miss.
    pub lower: f64,
    /// The miss by which candidates are ranked.
    pub likely: f64,
    /// The upper confidence bound on the miss.
    pub upper: f64,
    /// The gap within which another candidate counts as tied: one standard error, at most 0.25, and 0 for a band.
    noise: f64,
}

impl Score {
    /// Scores one estimate against one target. A metric with no estimate gets the worst possible score.
    pub fn of(target: &Target, estimate: &Estimate) -> Self {
        let Some(value) = estimate.estimate else {
            return Self { lower: f64::MAX, likely: f64::MAX, upper: f64::MAX, noise: 0.0 };
        };
        let half_width = estimate.reach().unwrap_or(f64::MAX / 8.0);
        let (low, high) = (value - ELIMINATION_MARGIN * half_width, value + ELIMINATION_MARGIN * half_width);
        let is_point = target.low == target.high;
        Self {
            lower: target.miss(target.low.clamp(low, high)),
            // A band is met only if the whole 95% interval is inside it.
            likely: if is_point {
                target.miss(value)
            } else {
                target.miss(value - half_width).max(target.miss(value + half_width))
            },
            upper: target.miss(low).max(target.miss(high)),
            noise: if is_point { (half_width / 2.0 / target.tolerance).min(0.25) } else { 0.0 },
        }
    }

    /// Combines two scores by taking the larger miss, bound by bound.
    pub fn worst(self, other: Self) -> Self {
        let noise = if other.likely > self.likely { other.noise } else { self.noise };
        Self {
            lower: self.lower.max(other.lower),
            likely: self.likely.max(other.likely),
            upper: self.upper.max(other.upper),
            noise,
        }
    }
}

/// A candidate in a race: one case of the grid, with its latest score.
#[derive(Clone, Copy)]
pub struct Contender {
    pub case: usize,
    /// How far the case's settings are from the scenario's current ones.
    pub change: f64,
    pub score: Score,
}

/// Sorts the best first, by miss. Candidates that are tied with the leader, within noise, are sorted by smallest
/// change.
pub fn rank(contenders: &mut [Contender]) {
    contenders.sort_by(|a, b| a.score.likely.total_cmp(&b.score.likely));
    let Some(nearest) = contenders.first().map(|contender| contender.score) else { return };
    let tied = contenders.partition_point(|contender| contender.score.likely <= nearest.likely + nearest.noise);
    contenders[..tied].sort_by(|a, b| a.change.total_cmp(&b.change));
}

/// Ranks the contenders, then removes and returns each whose lower bound is above the lowest upper bound.
///
/// Of the rest, it keeps only the `capacity` best ranked and the `capacity` with the smallest changes.
pub fn eliminate(contenders: &mut Vec<Contender>, capacity: usize) -> Vec<Contender> {
    rank(contenders);
    let lowest_upper = contenders.iter().map(|contender| contender.score.upper).fold(f64::MAX, f64::min);
    let mut changes: Vec<_> = contenders
        .iter()
        .filter(|contender| contender.score.lower <= lowest_upper)
        .map(|contender| (contender.change, contender.case))
        .collect();
    changes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let smallest_changes: std::collections::HashSet<_> = changes.iter().take(capacity).map(|(_, case)| *case).collect();
    let mut places = 0..;
    contenders
        .extract_if(.., |contender| {
            (places.next() >= Some(capacity) && !smallest_changes.contains(&contender.case))
                || contender.score.lower > lowest_upper
        })
        .collect()
}
