//! The CSV files.

mod raw;
mod writer;

use std::io;

pub use raw::RawTrials;
pub use writer::Dialect;
use writer::Rows;

use super::Folder;
use crate::error::Result;
use crate::results::Results;
use crate::stats::Estimate;

type Fill = fn(&Results, &mut Rows<'_>) -> io::Result<()>;

pub fn write_all(results: &Results, folder: &Folder, dialect: Dialect) -> Result<()> {
    let is_tallied = results.cases.iter().any(|case| case.tally.is_some());
    let files: [(&str, bool, Fill); _] = [
        ("summary.csv", !results.cases.is_empty(), summary),
        ("distributions.csv", is_tallied, distributions),
        ("breakdowns.csv", is_tallied, breakdowns),
    ];
    for (name, _, fill) in files.into_iter().filter(|(_, wanted, _)| *wanted) {
        folder.add(name, |file| {
            let mut rows = Rows::start(file, dialect)?;
            fill(results, &mut rows)?;
            rows.flush()
        })?;
    }
    Ok(())
}

fn summary(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    let varied: indexmap::IndexSet<&str> =
        results.cases.iter().flat_map(|case| case.settings.keys()).map(String::as_str).collect();
    rows.header(["case", "metric", "estimate", "ci_low", "ci_high", "sd", "trials"].iter().chain(&varied))?;
    for case in &results.cases {
        for (metric, estimate) in &case.metrics {
            rows.text(&case.name)?.text(metric)?.estimate(estimate)?.decimal(estimate.sd)?.whole(case.trials)?;
            for key in &varied {
                rows.value(case.settings.get(*key).map_or("", String::as_str))?;
            }
            rows.end()?;
        }
    }
    Ok(())
}

fn distributions(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["case", "metric", "value", "count", "width"])?;
    for case in &results.cases {
        for (metric, sample) in results.metrics.iter().zip(case.tally.iter().flat_map(|tally| &tally.samples)) {
            for (value, count) in sample.histogram.bins() {
                rows.text(&case.name)?
                    .text(&metric.name)?
                    .whole(value)?
                    .whole(count)?
                    .whole(sample.histogram.width())?
                    .end()?;
            }
        }
    }
    Ok(())
}

fn breakdowns(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["case", "breakdown", "row", "column", "estimate", "ci_low", "ci_high", "count"])?;
    for case in &results.cases {
        for breakdown in case.tally.iter().flat_map(|tally| &tally.breakdowns) {
            for (row, cells) in breakdown.shown_rows() {
                for (column, cell) in breakdown.columns.iter().zip(cells) {
                    rows.text(&case.name)?.text(&breakdown.name)?.value(row)?.value(column)?;
                    rows.estimate(&Estimate::of_cell(cell))?.whole(cell.count())?.end()?;
                }
            }
        }
    }
    Ok(())
}
