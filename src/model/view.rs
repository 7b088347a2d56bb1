//! A game's description of the charts to draw from its breakdowns. The chart types are common to all games.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The breakdown to draw, and the name of the chart's files.
    pub name: String,
    pub form: Form,
}

/// The type of chart.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// A stacked histogram, with one series for each of the breakdown's rows. `noun` is what was counted.
    SplitHistogram {
        noun: String,
        marker: Option<Marker>,
    },
    /// A line for each column, across numbered rows.
    Curve,
    /// The median of each numbered row, inside a band from the 10th to the 90th percentile.
    Spread,
    /// Grouped bars, with one group for each row.
    Bars,
    /// One bar for each row, with one segment for each column.
    StackedBars,
    /// A stacked area chart of shares across numbered rows. It ends where the first column's share has fallen to nearly
    /// 0.
    Layers,
    HeatMap,
}

/// A labelled line on a histogram, between `value` and the next higher value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    pub value: i64,
    pub label: String,
}

impl View {
    pub fn new(name: &str, form: Form) -> Self {
        Self { name: name.to_owned(), form }
    }
}
