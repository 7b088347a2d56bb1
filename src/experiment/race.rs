//! Ranks candidates by how far they are from their targets, and drops those that cannot win.
//!
//! Every candidate gets a first look, so nothing is assumed about the shape of the response.

use crate::error::{Error, Place, Result};
use crate::model::Metric;
use crate::params::{Data, Kind, Value};
use crate::scenario::{Expectation, Scenario, is_dashed_range, split_flag};
use crate::stats::Estimate;

/// In 95% half-widths: how far luck is allowed to have moved a candidate before it is dropped. About 1 in 2,000.
const DOUBT: f64 = 1.7;

#[derive(Clone, Debug)]
pub struct Target {
    /// The metric's name, and its position, which moves as others are added.
    pub name: String,
    pub metric: usize,
    /// The same for a point, and infinite for an open end.
    pub low: f64,
    pub high: f64,
    /// How far off a point may be, and the unit in which misses on different metrics are compared.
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
        let own = scenario.ask_about(&name, given)?;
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

    /// The values that meet it.
    pub fn bounds(&self, metric: &Metric) -> Expectation {
        let slack = if self.low == self.high { self.tolerance } else { 0.0 };
        let (min, max) = (self.low - slack, self.high + slack);
        let possible = |bound: &f64| if metric.is_percent() { (0.0..=1.0).contains(bound) } else { bound.is_finite() };
        Expectation { metric: self.metric, min: Some(min).filter(possible), max: Some(max).filter(possible) }
    }

    /// Whether a figure is under it, on it or over it.
    pub fn side(&self, value: f64) -> std::cmp::Ordering {
        value.total_cmp(&value.clamp(self.low, self.high))
    }

    /// How far a figure is from it, in tolerances.
    pub fn miss(&self, value: f64) -> f64 {
        (self.low - value).max(value - self.high).max(0.0) / self.tolerance
    }
}

/// A candidate's worst miss over its targets and conditions, in tolerances.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub least: f64,
    pub likely: f64,
    pub most: f64,
    /// One standard error of the miss.
    noise: f64,
}

impl Score {
    pub fn of(target: &Target, estimate: &Estimate) -> Self {
        let Some(value) = estimate.estimate else {
            return Self { least: f64::MAX, likely: f64::MAX, most: f64::MAX, noise: 0.0 };
        };
        let half_width = estimate.reach().unwrap_or(f64::MAX / 8.0);
        let (low, high) = (value - DOUBT * half_width, value + DOUBT * half_width);
        let is_point = target.low == target.high;
        Self {
            least: target.miss(target.low.clamp(low, high)),
            // A band is met only by a candidate that is surely inside it.
            likely: if is_point {
                target.miss(value)
            } else {
                target.miss(value - half_width).max(target.miss(value + half_width))
            },
            most: target.miss(low).max(target.miss(high)),
            noise: if is_point { (half_width / 2.0 / target.tolerance).min(0.25) } else { 0.0 },
        }
    }

    pub fn worst(self, other: Self) -> Self {
        let noise = if other.likely > self.likely { other.noise } else { self.noise };
        Self {
            least: self.least.max(other.least),
            likely: self.likely.max(other.likely),
            most: self.most.max(other.most),
            noise,
        }
    }
}

/// A case of the grid, still in the race.
#[derive(Clone, Copy)]
pub struct Runner {
    pub case: usize,
    /// How far it is from the scenario as it stands.
    pub change: f64,
    pub score: Score,
}

/// Puts the best first. Among those that the trials cannot tell from the nearest, the smallest change is best.
pub fn rank(runners: &mut [Runner]) {
    runners.sort_by(|a, b| a.score.likely.total_cmp(&b.score.likely));
    let Some(nearest) = runners.first().map(|runner| runner.score) else { return };
    let equals = runners.partition_point(|runner| runner.score.likely <= nearest.likely + nearest.noise);
    runners[..equals].sort_by(|a, b| a.change.total_cmp(&b.change));
}

/// Keeps those that could still be best, and returns the rest. Where more than `room` could, it keeps that many of the
/// nearest and that many of the smallest changes.
pub fn narrow(runners: &mut Vec<Runner>, room: usize) -> Vec<Runner> {
    rank(runners);
    let bar = runners.iter().map(|runner| runner.score.most).fold(f64::MAX, f64::min);
    let mut changes: Vec<_> =
        runners.iter().filter(|runner| runner.score.least <= bar).map(|runner| (runner.change, runner.case)).collect();
    changes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let modest: std::collections::HashSet<_> = changes.iter().take(room).map(|(_, case)| *case).collect();
    let mut places = 0..;
    runners
        .extract_if(.., |runner| {
            (places.next() >= Some(room) && !modest.contains(&runner.case)) || runner.score.least > bar
        })
        .collect()
}
