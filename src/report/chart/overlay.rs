//! Merges the same chart from several cases into one, so that the cases can be compared.

use std::collections::BTreeMap;

use super::{BarStyle, Bars, Histograms, Lines, Plot, Point, Series};

impl Plot {
    /// Merges `(case name, plot)` pairs: on shared axes if the result is readable, and otherwise as panels
    /// (small multiples).
    pub fn overlay(plots: Vec<(String, Self)>) -> Self {
        lines(&plots).or_else(|| bars(&plots)).unwrap_or(Self::Panels(plots))
    }
}

/// Copies the series, with the case's name in their legend entries.
fn named(case: &str, series: &[Series]) -> Vec<Series> {
    let name = |it: &Series| if series.len() == 1 { case.to_owned() } else { format!("{case}: {}", it.name) };
    series.iter().map(|it| Series { name: name(it), ..it.clone() }).collect()
}

/// The total height of stacked histograms, as a line (a frequency polygon).
fn outline(case: &str, columns: &Histograms) -> Series {
    // Bin centres are keyed by twice their x, since they may fall on halves.
    let mut heights = BTreeMap::<i64, f64>::new();
    for point in columns.series.iter().flat_map(|series| &series.points) {
        *heights.entry((2.0 * point.x) as i64).or_default() += point.y;
    }
    Series::new(case, heights.into_iter().map(|(twice, y)| Point { x: twice as f64 / 2.0, y, range: None }))
        .with_zeros(columns.width)
}

/// Overlays line plots, or histograms with equal bins, as lines. `None` if they are incompatible or too many.
fn lines(plots: &[(String, Plot)]) -> Option<Plot> {
    let (x, y, width) = match &plots.first()?.1 {
        Plot::Lines(Lines { x, y, .. }) => (x, y, 0.0),
        Plot::Histograms(Histograms { x, y, width, .. }) => (x, y, *width),
        Plot::Scatter(_) | Plot::Bars(_) | Plot::HeatMap(_) | Plot::Map(_) | Plot::Panels(_) => return None,
    };
    let curves = |(case, plot): &(String, Plot)| match plot {
        Plot::Lines(lines) if !lines.layered => Some(named(case, &lines.series)),
        Plot::Histograms(columns) if columns.width == width => Some(vec![outline(case, columns)]),
        Plot::Lines(_)
        | Plot::Histograms(_)
        | Plot::Scatter(_)
        | Plot::Bars(_)
        | Plot::HeatMap(_)
        | Plot::Map(_)
        | Plot::Panels(_) => None,
    };
    let series = plots.iter().map(curves).collect::<Option<Vec<_>>>()?.concat();
    (series.len() <= Lines::MAX_SERIES).then(|| Plot::Lines(Lines::new(x.clone(), y.clone(), series)))
}

/// Merges bar charts into grouped bars. `None` unless each has one series and all have the same categories.
fn bars(plots: &[(String, Plot)]) -> Option<Plot> {
    let Plot::Bars(Bars { axis, category_title, categories, .. }) = &plots.first()?.1 else { return None };
    let series_of_case = |(case, plot): &(String, Plot)| {
        let Plot::Bars(bars) = plot else { return None };
        (bars.series.len() == 1 && bars.categories == *categories).then(|| named(case, &bars.series))
    };
    let series = plots.iter().map(series_of_case).collect::<Option<Vec<_>>>()?.concat();
    let (axis, category_title, categories) = (axis.clone(), category_title.clone(), categories.clone());
    Some(Plot::Bars(Bars { axis, category_title, categories, series, style: BarStyle::Grouped, reference: None }))
}
