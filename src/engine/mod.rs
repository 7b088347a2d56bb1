//! Plays trials of any game on all cores, and tallies them in integers.
//!
//! A game implements [`Play`] for each mode. The engine sees it as a [`Simulation`], calls it once per batch of
//! trials, and knows its results only by their [`Metric`] and [`Breakdown`] descriptions.

mod breakdown;
mod cache;
mod exact;
mod histogram;
mod metric;
mod play;
mod runner;
mod sample;
mod soundness;
mod story;
mod tally;
mod view;

pub use breakdown::{Breakdown, Cell, TACTICS, Topic, numbered};
pub use cache::Cache;
pub use exact::{Figures, Solution, expected, unsolvable};
pub use histogram::Histogram;
pub(crate) use metric::metrics;
pub use metric::{Measure, Metric, Outcome};
pub use play::{Log, Play, Simulation};
pub use runner::{Batch, Control, Job};
pub use sample::{Collector, Sample};
pub use story::{Level, Map, Spot, Story};
pub use tally::Tally;
pub use view::{Form, Marker, View};
