//! The page for `solve` and `odds`, whose figures are computed exactly and so have no confidence intervals. It shows
//! the metrics, their distributions, and two-way tables of probabilities or best choices as heat maps.

use crate::model::ExactTable;
use crate::report::chart::{Axis, HeatMap, Plot};
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::Results;

/// A table with more columns than this is shown only as a chart.
const MAX_COLUMNS: usize = 14;
const OWN_ROLL: &str = " The scenario's own roll is marked with ▶.";

pub fn add(page: &mut Document, results: &Results) {
    for case in &results.cases {
        let row = |metric: &crate::model::Metric| {
            let (unit, value) = (Unit::of(metric), case.estimate(metric).estimate?);
            let reliable_decimals =
                results.reliable_digits().saturating_sub(format!("{:.0}", (value * unit.scale()).abs()).len());
            Some([
                metric.name.clone(),
                unit.with_decimals(value, reliable_decimals.min(if metric.is_percent() { 4 } else { 6 })),
                metric.meaning.clone(),
            ])
        };
        let columns = [("metric", Content::Name), ("exactly", Content::Number), ("meaning", Content::Meaning)];
        page.summary("The exact answer", [Table::new(columns).rows(results.listed_metrics().filter_map(row)).into()]);
    }
    super::dice::add_distributions(page, results);
    for figures in results.tables.iter().map(marked) {
        let figures = &figures;
        let chart = super::chart(results, &figures.name, &figures.title, Plot::HeatMap(heat_map(figures)));
        let chart =
            chart.note_if(!figures.is_probability, "A blank cell is a position where the choice makes no difference.");
        let chart = chart.note_if(figures.own_row.or(figures.own_column).is_some(), OWN_ROLL.trim());
        if figures.is_probability && figures.columns.len() <= MAX_COLUMNS {
            let own = if figures.own_row.or(figures.own_column).is_some() { OWN_ROLL } else { "" };
            let heading = Block::Aside(format!(
                "{} down the side; {} along the top.{own}",
                figures.row_title,
                figures.column_title.to_lowercase()
            ));
            page.summary(&figures.title, [heading, table(figures).into(), chart.into()]);
        } else {
            page.detail(&figures.title, [chart.into()]);
        }
    }
}

/// Copies the table, with ▶ before the row and column that match the scenario's own roll.
fn marked(figures: &ExactTable) -> ExactTable {
    let mut figures = figures.clone();
    for (labels, own) in [(&mut figures.rows, figures.own_row), (&mut figures.columns, figures.own_column)] {
        if let Some(label) = own.and_then(|own| labels.get_mut(own)) {
            label.insert_str(0, "▶ ");
        }
    }
    figures
}

fn heat_map(figures: &ExactTable) -> HeatMap {
    let ExactTable { row_title, rows, column_title, columns, values, .. } = figures.clone();
    HeatMap {
        axis: Axis::new(&figures.unit, Unit::percent_if(figures.is_probability)),
        row_title,
        rows,
        column_title,
        columns,
        values,
        span: None,
        kinds: Vec::new(),
    }
}

fn table(figures: &ExactTable) -> Table {
    let columns = [("", Content::Name)]
        .into_iter()
        .chain(figures.columns.iter().map(|column| (column.as_str(), Content::Number)));
    let cell = |value: &Option<f64>| value.map_or_else(String::new, |value| Unit::Percent.compact(value));
    let rows = figures.rows.iter().zip(figures.values.chunks(figures.columns.len().max(1)));
    Table::new(columns).rows(rows.map(|(name, values)| [name.clone()].into_iter().chain(values.iter().map(cell))))
}
