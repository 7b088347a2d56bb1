//! Figures by group, which a game file's `track` lines give: the counts behind one, and its use as a metric.

use ethnum::I256;
use serde::{Deserialize, Serialize};

use super::{LeavesOut, Marker, Metric};
use crate::engine::{Measure, Sample};
use crate::fraction::Scale;
use crate::stats::{Confidence, Estimate};
use crate::text;

/// What a group's figure is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Figure {
    /// The group's part of all the observations, or of those in its row.
    Share,
    /// How often its observations were true.
    Rate,
    /// The mean of its observations.
    Mean,
    /// The mean over trials of their total.
    PerTrial,
}

/// One figure of a track, as a metric: `wins.courtier`.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub name: String,
    pub meaning: String,
    pub track: String,
    /// Its row and its column, as far as the track has them.
    pub labels: Vec<String>,
    pub figure: Figure,
    pub scale: Scale,
    /// Whether it is reported as a metric without being asked for.
    pub is_a_result: bool,
}

/// The counts behind a figure that may have several observations in a trial. A trial's observations are one cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clustered {
    pub figure: Figure,
    /// Each trial's total.
    pub totals: Sample,
    /// Each trial's number of the observations that the figure is over. `None` if it is over the trials.
    pub denominators: Option<Sample>,
    /// The sum over trials of the two multiplied.
    pub products: I256,
    /// How many observations the group has.
    pub observations: u64,
    /// Each of those, for a mean.
    pub values: Option<Sample>,
}

/// What a track's table has beside its cells. It holds only the rows and columns that have come up, so two threads or
/// shards of one case may have different ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grouping {
    pub track: String,
    /// How many labels a figure's name has: none, its row's, or its column's too.
    pub axes: usize,
    /// Where each row comes among all that there could be, and each column.
    pub ranks: [Vec<i64>; 2],
    /// Whether the cells of a row share their denominators.
    pub is_by_row: bool,
    /// A cell in a row that has not come up.
    pub blank: Clustered,
    /// The line of `against` at its lowest, and the highest value that it had.
    pub line: Option<(Marker, i64)>,
}

impl Figure {
    pub fn is_percent(self) -> bool {
        matches!(self, Self::Share | Self::Rate)
    }
}

impl Group {
    pub fn name_of(track: &str, labels: &[impl AsRef<str>]) -> String {
        let part = |label: &str| if label.parse::<f64>().is_ok() { label.to_owned() } else { text::fold(label) };
        labels.iter().fold(track.to_owned(), |name, label| format!("{name}.{}", part(label.as_ref())))
    }

    /// The metric whose total is in this column of a trial's row, with its denominator in the next.
    pub fn as_a_metric(&self, of: usize) -> Metric {
        let (name, meaning) = (self.name.clone(), self.meaning.clone());
        let measure = Measure::Grouped { of, share: self.figure.is_percent() };
        Metric { name, meaning, measure, scale: self.scale, leaves_out: LeavesOut::Unmet, goal: None, seat: None }
    }
}

impl Clustered {
    pub fn estimate(&self) -> Estimate {
        match &self.denominators {
            Some(per) => {
                Estimate::of_totals([&self.totals, per], self.products, self.figure.is_percent(), Confidence::USUAL)
            }
            None => Estimate::mean(&self.totals, Confidence::USUAL),
        }
    }

    /// The same cell with no observations of its own, and with the same denominators.
    pub fn emptied(&self) -> Self {
        let mut totals = Sample::of(self.totals.histogram.scale);
        let values = self.values.as_ref().map(|_| totals.clone());
        totals.pad_to(self.totals.count);
        Self { totals, values, products: I256::ZERO, observations: 0, ..self.clone() }
    }

    pub fn merge(&mut self, other: &Self) {
        self.totals.merge(&other.totals);
        for (ours, theirs) in [(&mut self.denominators, &other.denominators), (&mut self.values, &other.values)] {
            ours.iter_mut().zip(theirs).for_each(|(sample, more)| sample.merge(more));
        }
        self.products += other.products;
        self.observations += other.observations;
    }
}
