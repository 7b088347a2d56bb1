//! The distribution of a metric over single trials: percentiles, histograms, and "at least" curves (the empirical
//! complementary cumulative distribution).

use std::collections::BTreeMap;

use super::glossary::Glossary;
use crate::engine::{Histogram, Sample};
use crate::fraction::Scale;
use crate::model::Metric;
use crate::report::chart::{Axis, Chart, Histograms, Lines, Plot, Point, Series};
use crate::report::document::{Block, Content, Table};
use crate::report::number::Unit;
use crate::results::{Case, Results};
use crate::text;

/// The most cases in one chart. More could not be told apart by colour.
const MAX_CURVES: usize = 7;

/// Formats the median, and the range from the 10th to the 90th percentile. A `~` marks values from a binned histogram.
pub fn middle(histogram: &Histogram) -> Option<[String; 2]> {
    let rough = if histogram.is_exact() { "" } else { "~" };
    let at = |percent| Some(format!("{rough}{}", Unit::stored(histogram.percentile(percent)?, histogram.scale)));
    let (low, high) = (at(10)?, at(90)?);
    Some([at(50)?, if low == high { low } else { format!("{low} to {high}") }])
}

/// A table of the median and the middle 80% of each metric that is a count.
pub fn table(results: &Results, case: &Case) -> Vec<Block> {
    let row = |metric: &Metric| {
        let [median, most] = middle(&results.sample(case, metric)?.histogram)?;
        Some([metric.name.clone(), median, most])
    };
    let rows: Vec<_> = results.listed_metrics().filter(|metric| metric.is_a_count()).filter_map(row).collect();
    let rough = match rows.iter().any(|[_, median, _]| median.starts_with('~')) {
        true => " A figure with ~ is the low end of a bin, whose width is in percentiles.csv.",
        false => "",
    };
    let note =
        format!("At least eight {} in ten are within the middle 80%.{rough}", text::plural(&results.subject.noun));
    let table = Table::new([("count", Content::Name), ("median", Content::Number), ("middle 80%", Content::Number)]);
    if rows.is_empty() { Vec::new() } else { vec![table.rows(rows).into(), Block::Aside(note)] }
}

/// A histogram and an "at least" curve for each count that the user named with `--metric`.
pub fn named_metric_charts(results: &Results, cases: &[&Case]) -> Vec<Block> {
    let counts = results.named.iter().map(|&index| &results.metrics[index]).filter(|metric| metric.is_a_count());
    let both = |(number, metric): (usize, &Metric)| {
        let is_plain = metric.name.len() <= 40 && metric.name.chars().all(|it| it.is_alphanumeric() || it == '_');
        let stem = if is_plain { metric.name.clone() } else { format!("metric_{number}") };
        let spread = Spread::of(results, metric, cases)?;
        Some([spread.histogram(&format!("spread_of_{stem}")), spread.at_least(&format!("at_least_of_{stem}"))])
    };
    (1..).zip(counts).filter_map(both).flatten().map(Block::from).collect()
}

/// One metric's distribution in one case or a few, ready to be charted.
pub struct Spread<'a> {
    results: &'a Results,
    metric: &'a Metric,
    samples: Vec<(String, Sample)>,
    /// Whether there were too many cases to draw them all.
    is_cut: bool,
    /// The bins that all the cases are drawn in.
    pub bins: Bins,
}

impl<'a> Spread<'a> {
    /// `None` if there is nothing to draw.
    pub fn of(results: &'a Results, metric: &'a Metric, cases: &[&Case]) -> Option<Self> {
        let sample = |case: &&Case| {
            let sample = results.sample(case, metric).filter(|sample| sample.count > 0)?;
            Some((Glossary::of(results).case(&case.name), sample.into_owned()))
        };
        let samples: Vec<_> = cases.iter().filter_map(sample).take(MAX_CURVES).collect();
        let bins = Bins::common_to(samples.iter().map(|(_, sample)| &sample.histogram));
        (!samples.is_empty()).then_some(Self { results, metric, samples, is_cut: cases.len() > MAX_CURVES, bins })
    }

    /// A histogram: bars for one case, or an outline for each of several.
    pub fn histogram(&self, name: &str) -> Chart {
        let (width, x, y) = (self.bins.drawn_width(), self.bins.axis(&self.metric.meaning), self.share_axis());
        let shares = |sample: &Sample| self.bins.shares(&sample.histogram, 0, sample.count as f64).collect::<Vec<_>>();
        if let [(_, only)] = &self.samples[..] {
            let columns = Histograms { x, y, width, series: vec![Series::new("Share", shares(only))], marker: None };
            return self.chart(name, format!("The spread of {}", self.metric.name), Plot::Histograms(columns));
        }
        let curves = self.samples.iter().map(|(name, sample)| Series::new(name, shares(sample)).with_zeros(width));
        let plot = Plot::Lines(Lines::new(x, y, curves.collect()));
        self.chart(name, format!("The spread of {} in each case", self.metric.name), plot)
    }

    /// A curve for each case of P(X ≥ x), the share of trials that reach at least each value.
    pub fn at_least(&self, name: &str) -> Chart {
        let curve = |(name, sample): &(String, Sample)| {
            let (histogram, total) = (&sample.histogram, sample.count as f64);
            let (first, last) = histogram.extremes().unwrap_or_default();
            let Bins { width, scale, .. } = self.bins;
            let starts = (first.div_euclid(width)..=last.div_euclid(width)).map(|bin| bin * width);
            let share =
                |start| histogram.bins().filter(|(value, _)| *value >= start).map(|(_, count)| count).sum::<u64>();
            Series::new(
                name,
                starts.map(|start| Point { x: scale.of(start as f64), y: share(start) as f64 / total, range: None }),
            )
        };
        let x = Axis::new(format!("{}: at least this", self.metric.meaning), Unit::Plain);
        let lines = Lines::new(x, self.share_axis(), self.samples.iter().map(curve).collect());
        let title = format!("The chance of at least each value of {}", self.metric.name);
        self.chart(name, title, Plot::Lines(Lines { span: (0.0, 1.0), ..lines }))
    }

    fn share_axis(&self) -> Axis {
        let those = if self.metric.is_counted() { "" } else { "those " };
        Axis::new(format!("Share of {those}{}", text::plural(&self.results.subject.noun)), Unit::Percent)
    }

    fn chart(&self, name: &str, title: String, plot: Plot) -> Chart {
        let chart = super::chart(self.results, name, title, plot);
        chart.note_if(self.is_cut, "Only the first cases are drawn; distributions.csv has them all.")
    }
}

/// Equal-width bins that several histograms share. `width` and `step` are fixed-point integers in `scale`.
#[derive(Clone, Copy)]
pub struct Bins {
    pub width: i64,
    /// Every value is a multiple of this.
    pub step: i64,
    pub scale: Scale,
}

impl Bins {
    /// The narrowest bins in which all these histograms fit one chart.
    pub fn common_to<'a>(histograms: impl Iterator<Item = &'a Histogram> + Clone) -> Self {
        const MAX_BINS: i64 = 80;
        let scale = histograms.clone().next().map(|it| it.scale).unwrap_or_default();
        let values = histograms.clone().flat_map(Histogram::bins).map(|(value, _)| value);
        let span = values.clone().max().unwrap_or(0) - values.min().unwrap_or(0);
        let step = histograms.clone().map(Histogram::step).min().unwrap_or(1);
        let needed =
            histograms.filter(|it| !it.is_exact()).map(Histogram::width).fold(step.max(span / MAX_BINS + 1), i64::max);
        Self { width: Histogram::widths(scale).find(|width| *width >= needed).unwrap_or(needed), step, scale }
    }

    /// The width of a bin in the metric's own units.
    pub fn drawn_width(self) -> f64 {
        self.scale.of(self.width as f64)
    }

    pub fn axis(self, title: &str) -> Axis {
        let steps = if self.width > self.step {
            format!(", in steps of {}", self.scale.show(self.width))
        } else {
            String::new()
        };
        Axis::new(format!("{title}{steps}"), Unit::Plain)
    }

    /// The centre of the bin that starts at `start`, in the metric's own units.
    pub fn middle(self, start: i64) -> f64 {
        self.scale.of(start as f64 + (self.width - self.step) as f64 / 2.0)
    }

    /// Rebins a histogram, into a point at each bin's centre whose y is its count over `total`. The bins are aligned so
    /// that one starts at `edge`.
    pub fn shares(self, histogram: &Histogram, edge: i64, total: f64) -> impl Iterator<Item = Point> + use<> {
        let mut bins = BTreeMap::<i64, f64>::new();
        for (value, count) in histogram.bins() {
            *bins.entry(value - (value - edge).rem_euclid(self.width)).or_default() += count as f64 / total;
        }
        bins.into_iter().map(move |(start, share)| Point { x: self.middle(start), y: share, range: None })
    }
}
