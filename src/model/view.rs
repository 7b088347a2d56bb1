//! How a game wants its tallies charted, in terms that name no game.

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The breakdown to draw, and the name of the chart's files.
    pub name: String,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// The distributions of the breakdown's rows, stacked. `noun` is what was counted.
    SplitHistogram {
        noun: String,
        marker: Option<Marker>,
    },
    /// A line for each column, across numbered rows.
    Curve,
    /// The median of each numbered row, in a band of most of its values.
    Spread,
    /// Bars for each row, side by side.
    Bars,
    /// One bar for each row, made of its columns.
    StackedBars,
    /// Shares of a whole, layered across numbered rows until the first column has dwindled away.
    Layers,
    HeatMap,
}

/// A line just above `value`, dividing the values up to it from those beyond.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    pub value: i64,
    pub label: String,
}

impl View {
    pub fn new(name: &str, form: Form) -> Self {
        Self { name: name.to_owned(), form }
    }
}
