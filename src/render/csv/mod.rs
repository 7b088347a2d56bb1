//! Writes results as CSV files: which files each command produces, and the columns of each. Most are in long ("tidy")
//! format, with one observation to a row.

mod balance;
mod writer;

use std::io::{self, Write};

pub use writer::Dialect;
use writer::Rows;

use crate::engine::{Batch, Measure};
use crate::model::{Cell, Metrics, Topic};
use crate::results::{Case, Command, Comparison, Results, Setting, Step};

const PERCENTILES: [u8; 7] = [5, 10, 25, 50, 75, 90, 95];

/// A function that writes one file's header and rows.
type WriteRows = fn(&Results, &mut Rows<'_>) -> io::Result<()>;

pub struct File {
    pub name: &'static str,
    write_rows: WriteRows,
}

impl File {
    pub fn write(&self, results: &Results, dialect: Dialect, sink: &mut dyn Write) -> io::Result<()> {
        let mut rows = Rows::start(sink, dialect)?;
        (self.write_rows)(results, &mut rows)?;
        rows.flush()
    }
}

/// The CSV files for which these results have data.
pub fn tables(results: &Results) -> impl Iterator<Item = File> {
    let is_tallied = !results.summary_only && cases(results).any(|(_, case)| case.counts.is_some());
    let files: [(&str, bool, WriteRows); _] = [
        ("summary.csv", !results.cases.is_empty(), summary),
        ("distributions.csv", is_tallied, distributions),
        ("percentiles.csv", is_tallied, percentiles),
        ("breakdowns.csv", is_tallied, breakdowns),
        ("tuned.csv", results.tuning.as_ref().is_some_and(|tuning| tuning.each), tuned),
        ("changes.csv", results.levelling.is_some(), balance::changes),
        ("levelled.csv", results.levelling.is_some(), balance::levelled),
        ("tiers.csv", !results.tiers.is_empty(), balance::tiers),
        ("tournament.csv", results.tournament.is_some(), balance::matches),
        ("ranking.csv", results.tournament.is_some(), balance::ranking),
        ("playtests.csv", results.playtests.is_some(), balance::playtests),
        ("odds.csv", results.command == Command::Odds, odds),
        ("dice.csv", results.command == Command::Dice, dice),
        ("probabilities.csv", results.command == Command::Solve && !results.distributions.is_empty(), dice),
        ("comparison.csv", results.with_parts().any(|part| part.command == Command::Compare), comparison),
        ("sensitivity.csv", results.with_parts().any(|part| part.command == Command::Sensitivity), sensitivity),
        ("sensitivity_by_agent.csv", results.command == Command::Report && steps(results).next().is_some(), by_agent),
    ];
    files.into_iter().filter(|(_, wanted, _)| *wanted).map(|(name, _, write_rows)| File { name, write_rows })
}

/// Writes the header of `trials.csv`, which has a row for each trial.
pub fn trials_header(metrics: &Metrics, dialect: Dialect, sink: &mut dyn Write) -> io::Result<()> {
    let mut rows = Rows::start(sink, dialect)?;
    let given = metrics.iter().filter(|it| matches!(it.measure, Measure::Given { .. })).map(|it| it.name.as_str());
    rows.header(["case", "trial"].into_iter().chain(metrics.counted()).chain(given))?;
    rows.flush()
}

/// Formats one batch's rows of `trials.csv`. A metric whose condition is not met has an empty cell.
pub fn trials(batch: &Batch<'_>, metrics: &Metrics, dialect: Dialect) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    let mut rows = Rows::resume(&mut text, dialect);
    for (trial, values) in batch.rows() {
        rows.text(Case::BASE)?.whole(trial)?;
        for (index, metric) in metrics.iter().enumerate().filter(|(_, it)| {
            !matches!(it.measure, Measure::Ratio { .. } | Measure::Grouped { .. } | Measure::Gap { .. })
        }) {
            let is_at_the_table = metrics.seat_count().is_none_or(|seats| metric.seat <= Some(values[seats] as usize));
            match metrics.value_in(values, index).filter(|_| is_at_the_table) {
                Some(value) => rows.stored(value, metric.scale)?,
                None => rows.text("")?,
            };
        }
        rows.end()?;
    }
    rows.flush()?;
    Ok(text)
}

/// The cases to export, each with the results that hold it: the experiment's own, and then those of its
/// sub-experiments, except for sensitivity steps and repeats of the base case.
fn cases(results: &Results) -> impl Iterator<Item = (&Results, &Case)> {
    let parts = results.parts.iter().filter(|part| part.command != Command::Sensitivity);
    let others =
        parts.flat_map(|part| part.cases.iter().filter(|case| case.name != Case::BASE).map(move |case| (part, case)));
    results.cases.iter().map(move |case| (results, case)).chain(others)
}

fn summary(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    let varied: indexmap::IndexSet<&str> =
        cases(results).flat_map(|(_, case)| case.settings.keys()).map(String::as_str).collect();
    rows.header(["case", "metric", "estimate", "ci_low", "ci_high", "sd", "trials"].iter().chain(&varied))?;
    for (_, case) in cases(results) {
        for (metric, estimate) in &case.metrics {
            rows.text(&case.name)?.text(metric)?;
            for figure in [estimate.estimate, estimate.ci_low, estimate.ci_high] {
                if results.command == Command::Solve {
                    rows.exact(figure, results.reliable_digits())
                } else {
                    rows.decimal(figure)
                }?;
            }
            rows.decimal(estimate.sd)?.whole(case.trials)?;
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
    for (results, case) in cases(results) {
        for (metric, sample) in results.metrics.iter().filter_map(|it| Some((it, results.sample(case, it)?))) {
            for (value, count) in sample.histogram.bins() {
                rows.text(&case.name)?
                    .text(&metric.name)?
                    .stored(value, metric.scale)?
                    .whole(count)?
                    .stored(sample.histogram.width(), metric.scale)?
                    .end()?;
            }
        }
    }
    Ok(())
}

fn percentiles(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    let shares = PERCENTILES.map(|percent| format!("p{percent}"));
    rows.header(["case", "metric"].into_iter().chain(shares.iter().map(String::as_str)).chain(["width"]))?;
    for (results, case) in cases(results) {
        let counts = results.metrics.iter().filter(|metric| metric.is_a_count());
        for (metric, sample) in counts.filter_map(|it| Some((it, results.sample(case, it)?))) {
            rows.text(&case.name)?.text(&metric.name)?;
            for percent in PERCENTILES {
                rows.value(&sample.histogram.percentile(percent).map_or_else(String::new, |it| metric.scale.show(it)))?;
            }
            rows.stored(sample.histogram.width(), metric.scale)?.end()?;
        }
    }
    Ok(())
}

fn tuned(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    let Some(tuning) = &results.tuning else { return Ok(()) };
    let metrics: indexmap::IndexSet<_> = tuning.targets.iter().map(|target| &target.metric).collect();
    let keys: Vec<&String> = results.cases.iter().take(1).flat_map(|case| case.settings.keys()).collect();
    let figures = metrics.iter().flat_map(|name| ["", "_ci_low", "_ci_high"].map(|part| format!("{name}{part}")));
    let rest = ["trials", "target", "neighbour", "neighbour_estimate"].map(str::to_owned);
    rows.header(keys.iter().copied().cloned().chain(figures).chain(rest))?;
    for setting @ Setting { condition, label, beyond, .. } in &tuning.by_condition {
        let Some(case) = results.tuned(condition, label) else { continue };
        let figure = |case: &Case, metric: &String| case.metrics.get(metric).copied().unwrap_or_default();
        keys.iter().try_for_each(|key| rows.value(case.settings.get(*key).map_or("", String::as_str)).map(drop))?;
        metrics.iter().try_for_each(|metric| rows.estimate(&figure(case, metric)).map(drop))?;
        let next = beyond.as_ref().and_then(|label| results.tuned(condition, label)).zip(metrics.first());
        rows.whole(case.trials)?.text(setting.verdict())?.text(beyond.as_deref().unwrap_or(""))?;
        rows.decimal(next.and_then(|(case, metric)| figure(case, metric).estimate))?.end()?;
    }
    Ok(())
}

fn breakdowns(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["case", "breakdown", "row", "column", "estimate", "ci_low", "ci_high", "count"])?;
    for (_, case) in cases(results) {
        for breakdown in case.counts.iter().flat_map(|counts| &counts.breakdowns) {
            for (row, cells) in breakdown.shown_rows() {
                for (column, cell) in breakdown.columns.iter().zip(cells) {
                    rows.text(&case.name)?.text(&breakdown.name)?.value(row)?.value(column)?;
                    rows.estimate(&cell.estimate())?.whole(cell.count())?.end()?;
                    let sample = cell.sample().filter(|_| breakdown.topic == Topic::Distribution);
                    let scale = sample.map(|sample| sample.histogram.scale).unwrap_or_default();
                    for (value, count) in sample.iter().flat_map(|sample| sample.histogram.bins()) {
                        rows.text(&case.name)?.text(&breakdown.name)?.stored(value, scale)?.text("share")?;
                        rows.estimate(&Cell::Share(count, cell.chances()).estimate())?.whole(count)?.end()?;
                    }
                }
            }
        }
    }
    Ok(())
}

fn comparison(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["case", "baseline", "metric", "difference", "ci_low", "ci_high", "p_value"])?;
    for comparison in
        results.with_parts().filter(|part| part.command == Command::Compare).flat_map(|part| &part.comparisons)
    {
        for (metric, difference) in &comparison.metrics {
            rows.text(&comparison.case)?.text(&comparison.baseline)?.text(metric)?;
            rows.estimate(&difference.estimate)?.decimal(difference.p_value)?.end()?;
        }
    }
    Ok(())
}

fn sensitivity(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["key", "origin", "value", "metric", "difference", "ci_low", "ci_high"])?;
    // This file has no column for the agent, so it holds only the steps that the scenario's own agent played.
    let parts = results.with_parts().filter(|part| part.subject.agent == results.subject.agent);
    for (step, comparison) in parts.flat_map(|part| part.steps.iter().zip(&part.comparisons)) {
        for (metric, difference) in &comparison.metrics {
            rows.text(&step.key)?.text(&step.origin.to_string())?.value(&step.to)?.text(metric)?;
            rows.estimate(&difference.estimate)?.end()?;
        }
    }
    Ok(())
}

/// Every sensitivity step of a report, for all agents, with its case and its comparison.
fn steps(results: &Results) -> impl Iterator<Item = (&Step, (&Case, &Comparison))> {
    results.parts.iter().flat_map(|part| part.steps.iter().zip(part.cases.iter().skip(1).zip(&part.comparisons)))
}

fn by_agent(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["agent", "key", "origin", "value", "metric", "estimate", "difference", "ci_low", "ci_high"])?;
    for (step, (case, comparison)) in steps(results) {
        for (metric, difference) in &comparison.metrics {
            let figure = case.metrics.get(metric).copied().unwrap_or_default();
            rows.text(&case.agent)?.text(&step.key)?.text(&step.origin.to_string())?.value(&step.to)?.text(metric)?;
            rows.decimal(figure.estimate)?.estimate(&difference.estimate)?.end()?;
        }
    }
    Ok(())
}

fn odds(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["table", "row", "column", "probability"])?;
    for table in &results.tables {
        let cells = table.rows.iter().flat_map(|row| table.columns.iter().map(move |column| (row, column)));
        for ((row, column), probability) in cells.zip(&table.values) {
            rows.text(&table.name)?.value(row)?.value(column)?.exact(*probability, results.reliable_digits())?.end()?;
        }
    }
    for (roll, outcome) in results.distributions.iter().flat_map(|roll| roll.outcomes.iter().map(move |it| (roll, it)))
    {
        rows.text("rolls")?.text(&roll.expression)?.value(&roll.show(&outcome.value))?;
        rows.exact(Some(outcome.probability), results.reliable_digits())?.end()?;
    }
    Ok(())
}

fn dice(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header([
        if results.command == Command::Solve { "metric" } else { "expression" },
        "value",
        "probability",
        "at_least",
    ])?;
    for distribution in &results.distributions {
        for outcome in &distribution.outcomes {
            rows.text(&distribution.expression)?.value(&distribution.show(&outcome.value))?;
            rows.exact(Some(outcome.probability), results.reliable_digits())?
                .exact(outcome.at_least, results.reliable_digits())?
                .end()?;
        }
    }
    Ok(())
}
