//! Estimates the size of an experiment's output files, by extrapolating from a short pilot run of one case.

use crate::render::{self, csv};
use crate::results::Results;

/// The bytes that each case adds to `results.json` and the CSV files.
pub fn of_case(results: &Results) -> f64 {
    let written = |results: &Results| {
        let mut bytes = Vec::new();
        render::json(results, &mut bytes).ok();
        csv::tables(results).try_for_each(|table| table.write(results, csv::Dialect::Plain, &mut bytes)).ok();
        bytes.len() as f64
    };
    written(results) - written(&Results { cases: Vec::new(), ..results.clone() })
}

/// The estimated bytes of a `trials.csv` with `trials` rows, from the mean width of each metric's values.
pub fn of_raw_trials(results: &Results, trials: u64) -> f64 {
    let cell = |number: i64| number.to_string().len() as f64 + 1.0;
    let samples = results.cases.iter().flat_map(|case| &case.counts).flat_map(|counts| &counts.tally.samples);
    let average = samples.map(|it| {
        let cell =
            |value: i64| it.histogram.scale.show(value + it.histogram.width() - it.histogram.step()).len() as f64 + 1.0;
        it.histogram.bins().map(|(value, n)| cell(value) * n as f64).sum::<f64>() / it.count as f64
    });
    // Without tallies, a cell is taken to hold one digit.
    let cells = average.sum::<f64>().max(2.0 * results.metrics.counted().count() as f64);
    ("base,".len() as f64 + cell(trials as i64 / 2) + cells) * trials as f64
}
