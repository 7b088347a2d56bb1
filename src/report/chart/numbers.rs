//! Text alternatives to a chart: alt text for screen readers, and a table of the plotted data.

use super::{Axis, Chart, Plot, Point, Series};
use crate::report::document::{Content, Table};
use crate::report::number::{UNKNOWN, Unit};

/// Longer tables are cut; the CSV files have every figure.
const MAX_ROWS: usize = 200;
const MAX_COLUMNS: usize = 30;

impl Chart {
    /// The chart's alt text: its title and its most extreme value.
    pub fn in_words(&self) -> String {
        match self.plot.peak() {
            Some(peak) if peak.starts_with('-') => format!("{}. The lowest figure is {peak}.", self.title),
            Some(peak) => format!("{}. The highest figure is {peak}.", self.title),
            None => format!("{}.", self.title),
        }
    }

    /// The chart's data as a table. `None` for a map.
    pub fn numbers(&self) -> Option<Table> {
        let mut table = self.plot.numbers()?;
        if table.rows.len() > MAX_ROWS || table.columns.len() > MAX_COLUMNS {
            table.rows.truncate(MAX_ROWS);
            table.columns.truncate(MAX_COLUMNS);
            table.rows.push(vec!["The CSV files have the rest.".to_owned()]);
        }
        Some(table)
    }
}

/// Whether the panels are one line chart that was split up: all are line plots, and no series name repeats.
fn are_one_set_of_lines(panels: &[(String, Plot)]) -> bool {
    let mut names = std::collections::HashSet::new();
    panels
        .iter()
        .all(|(_, plot)| matches!(plot, Plot::Lines(lines) if lines.series.iter().all(|it| names.insert(&it.name))))
}

/// What histograms, line charts and bar charts have in common: series of points, and labels for their axes.
struct SeriesData<'a> {
    series: Vec<&'a Series>,
    x_title: &'a str,
    axis: &'a Axis,
    /// Formats a point's x, as a number or as a category's name.
    x_label: Box<dyn Fn(&Point) -> String + 'a>,
}

impl Plot {
    fn series_data<'a>(&'a self) -> Option<SeriesData<'a>> {
        let over = |series: &'a [Series], x: &'a Axis, axis| SeriesData {
            series: series.iter().collect(),
            x_title: &x.title,
            axis,
            x_label: Box::new(|point| x.unit.exactly(point.x)),
        };
        match self {
            Self::Histograms(columns) => Some(over(&columns.series, &columns.x, &columns.y)),
            Self::Lines(lines) => Some(over(&lines.series, &lines.x, &lines.y)),
            Self::Scatter(plot) => Some(over(std::slice::from_ref(&plot.series), &plot.x, &plot.y)),
            Self::Bars(bars) => Some(SeriesData {
                series: bars.series.iter().collect(),
                x_title: &bars.category_title,
                axis: &bars.axis,
                x_label: Box::new(|point| bars.categories[point.x as usize].clone()),
            }),
            Self::Panels(panels) if !are_one_set_of_lines(panels) => None,
            Self::Panels(panels) => panels.iter().filter_map(|(_, plot)| plot.series_data()).reduce(|mut all, more| {
                all.series.extend(more.series);
                all
            }),
            Self::HeatMap(_) | Self::Map(_) => None,
        }
    }

    /// Describes the value of largest magnitude and where it is, such as "16.7%, at 7".
    fn peak(&self) -> Option<String> {
        if let Self::HeatMap(grid) = self
            && grid.kinds.is_empty()
        {
            let cells = grid.values.iter().enumerate().filter_map(|(at, value)| Some((at, (*value)?)));
            let (at, value) = cells.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
            let (row, column) = (&grid.rows[at / grid.columns.len()], &grid.columns[at % grid.columns.len()]);
            let what = crate::text::uncapitalize(&grid.axis.title);
            return Some(format!(
                "{} ({what}), in the row “{row}” and the column “{column}”",
                grid.axis.unit.short(value)
            ));
        }
        let SeriesData { series, axis, x_label, x_title } = self.series_data()?;
        let points = series.iter().flat_map(|series| series.points.iter().map(move |point| (series, point)));
        let (of, point) = points.max_by(|a, b| a.1.y.abs().total_cmp(&b.1.y.abs()))?;
        let name = if series.len() > 1 { format!(" ({})", of.name) } else { String::new() };
        let (what, place) = (crate::text::uncapitalize(&axis.title), x_label(point));
        let place = match self {
            Self::Bars(_) if place.parse::<f64>().is_err() || x_title.is_empty() => format!("for “{place}”"),
            Self::Bars(_)
            | Self::Histograms(_)
            | Self::Lines(_)
            | Self::Scatter(_)
            | Self::HeatMap(_)
            | Self::Map(_)
            | Self::Panels(_) => {
                format!("where “{}” is {place}", crate::text::uncapitalize(x_title))
            }
        };
        Some(format!("{} ({what}), {place}{name}", axis.unit.short(point.y)))
    }

    fn numbers(&self) -> Option<Table> {
        match self {
            Self::HeatMap(grid) => {
                let corner = (format!("{} \\ {}", grid.row_title, grid.column_title), Content::Prose);
                let columns =
                    [corner].into_iter().chain(grid.columns.iter().map(|name| (name.clone(), Content::Number)));
                let cell = |value: &Option<f64>| {
                    value.map_or_else(
                        || UNKNOWN.to_owned(),
                        |value| grid.kind(value).map_or_else(|| grid.axis.unit.short(value), str::to_owned),
                    )
                };
                let rows = grid.rows.iter().zip(grid.values.chunks(grid.columns.len().max(1)));
                Some(
                    Table::new(columns)
                        .rows(rows.map(|(name, values)| [name.clone()].into_iter().chain(values.iter().map(cell)))),
                )
            }
            Self::Panels(panels) if self.series_data().is_none() => {
                let titled = |(title, plot): &(String, Plot)| {
                    let mut table = plot.numbers()?;
                    table.rows.insert(0, vec![title.clone()]);
                    Some(table)
                };
                let headings = |table: &Table| Vec::from_iter(table.columns.iter().map(|column| column.title.clone()));
                panels.iter().filter_map(titled).reduce(|mut all, mut more| {
                    if headings(&all) != headings(&more) {
                        more.rows.insert(1, headings(&more));
                        let wider = more.columns.iter().skip(all.columns.len());
                        all.columns.extend(Table::new(wider.map(|_| ("", Content::Number))).columns);
                    }
                    all.rows(more.rows)
                })
            }
            Self::Histograms(_)
            | Self::Lines(_)
            | Self::Scatter(_)
            | Self::Bars(_)
            | Self::Map(_)
            | Self::Panels(_) => self.series_data().map(|data| data.table()),
        }
    }
}

impl SeriesData<'_> {
    /// A table with a row for each x and a column for each series.
    fn table(&self) -> Table {
        let drawn: Vec<&Series> = self.series.iter().copied().filter(|series| !series.points.is_empty()).collect();
        let title = |series: &&Series| (if self.series.len() > 1 { &series.name } else { &self.axis.title }).clone();
        let mut points: Vec<_> = drawn
            .iter()
            .enumerate()
            .flat_map(|(column, series)| {
                series.points.iter().enumerate().map(move |(at, point)| (column, series.labels.get(at), point))
            })
            .collect();
        points.sort_by(|a, b| a.2.x.total_cmp(&b.2.x));
        let mut rows = indexmap::IndexMap::new();
        for (column, label, point) in points {
            let name =
                label.map_or_else(|| (self.x_label)(point), |label| format!("{}, {label}", (self.x_label)(point)));
            let row = rows.entry((point.x.to_bits(), name)).or_insert_with(|| vec![String::new(); drawn.len()]);
            row[column] = format_point(self.axis.unit, point);
        }
        let columns = drawn.iter().map(|series| (title(series), Content::Number));
        Table::new([(self.x_title.to_owned(), Content::Prose)].into_iter().chain(columns))
            .rows(rows.into_iter().map(|((_, name), cells)| [name].into_iter().chain(cells)))
    }
}

fn format_point(unit: Unit, point: &Point) -> String {
    match point.range {
        Some((low, high)) if low < high => {
            format!("{} ({} to {})", unit.short(point.y), unit.short(low), unit.short(high))
        }
        _ => unit.short(point.y),
    }
}
