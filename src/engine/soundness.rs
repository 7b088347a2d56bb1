//! Whether tallies that were read from a file could have come from play. What passes can be merged once, and made into
//! estimates, without an overflow or an index out of range.

use super::sample::Total;
use super::tally::Columns;
use super::{Breakdown, Cell, Figures, Form, Measure, Metric, Sample, Tally, View};

/// See [`Outcome::write`](super::Outcome::write).
const LARGEST_VALUE: i64 = 10_000_000_000_000;
const LARGEST_TOTAL: u128 = 10u128.pow(37);
const LARGEST_COUNT: u64 = 1 << 60;

impl Metric {
    /// The counted metrics come first, and each ratio is of two of them.
    pub fn are_sound(metrics: &[Self]) -> bool {
        let width = metrics.iter().take_while(|metric| metric.is_counted()).count();
        let is_ratio = |metric: &Self| matches!(metric.measure, Measure::Ratio { of, per, .. } if of.max(per) < width);
        let names: std::collections::HashSet<_> = metrics.iter().map(|metric| &metric.name).collect();
        width > 0 && names.len() == metrics.len() && metrics[width..].iter().all(is_ratio)
    }
}

impl Tally {
    pub fn is_sound(&self, metrics: &[Metric]) -> bool {
        let columns = Columns::of(metrics);
        let fits = |totals: &Vec<Total>, length| totals.len() == length && totals.iter().all(Total::is_sound);
        let is_of = |(sample, metric): (&Sample, &Metric)| {
            let is_rate = (0..=i128::from(sample.count)).contains(&sample.sum.0);
            sample.is_sound() && sample.count == self.trials && (is_rate || !metric.is_rate())
        };
        self.trials > 0
            && self.samples.len() == columns.width
            && self.samples.iter().zip(metrics).all(is_of)
            && fits(&self.products, columns.ratios.len())
            && self.pairing.iter().all(|pairing| fits(pairing, columns.paired.len()))
            && self.breakdowns.iter().all(Breakdown::is_sound)
    }

    /// Whether both count the same things, and so can be merged.
    pub fn is_shaped_like(&self, other: &Self) -> bool {
        fn shape(tally: &Tally) -> impl Iterator<Item = impl PartialEq + '_> {
            tally.breakdowns.iter().map(|table| {
                let kinds: Vec<_> = table.cells.iter().map(std::mem::discriminant).collect();
                (&table.name, &table.rows, &table.columns, kinds)
            })
        }
        self.pairing.is_some() == other.pairing.is_some() && shape(self).eq(shape(other))
    }
}

impl Total {
    fn is_sound(&self) -> bool {
        self.0.unsigned_abs() <= LARGEST_TOTAL
    }
}

impl Sample {
    fn is_sound(&self) -> bool {
        let (count, sum, squares) = (self.count as f64, self.sum.0 as f64, self.squares.0 as f64);
        self.count <= LARGEST_COUNT
            && self.squares.is_sound()
            && sum.abs() <= count * LARGEST_VALUE as f64
            && (sum * sum..).contains(&(1.001 * count * squares))
            && self.histogram.is_sound(self.count, LARGEST_VALUE)
    }
}

impl Breakdown {
    fn is_sound(&self) -> bool {
        let is_sound = |cell: &Cell| match cell {
            Cell::Rate(count, of) | Cell::Share(count, of) => count <= of && *of <= LARGEST_COUNT,
            Cell::Frequency(count, per) => *count.max(per) <= LARGEST_COUNT,
            Cell::Mean(sample) | Cell::Pooled(sample) => sample.is_sound(),
        };
        self.cells.len() == self.rows.len() * self.columns.len() && self.cells.iter().all(is_sound)
    }
}

impl View {
    pub fn is_sound(&self) -> bool {
        match &self.form {
            Form::SplitHistogram { marker: Some(marker), .. } => {
                (-LARGEST_VALUE..=LARGEST_VALUE).contains(&marker.value)
            }
            _ => true,
        }
    }
}

impl Figures {
    pub fn is_sound(&self) -> bool {
        self.values.len() == self.rows.len() * self.columns.len()
            && self.values.iter().flatten().all(|value| value.abs() <= LARGEST_VALUE as f64)
    }
}
