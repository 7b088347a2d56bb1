//! The same chart of several cases, as one.

use std::collections::BTreeMap;

use super::{BarStyle, Bars, Histograms, Lines, Plot, Point, Series};

impl Plot {
    /// On the same axes where they can still be told apart, and else side by side.
    pub fn overlay(plots: Vec<(String, Self)>) -> Self {
        lines(&plots).or_else(|| bars(&plots)).unwrap_or(Self::Panels(plots))
    }
}

fn named(case: &str, series: &[Series]) -> Vec<Series> {
    let name = |it: &Series| if series.len() == 1 { case.to_owned() } else { format!("{case}: {}", it.name) };
    series.iter().map(|it| Series { name: name(it), ..it.clone() }).collect()
}

/// The top of a stack of histograms.
fn outline(case: &str, columns: &Histograms) -> Series {
    let mut heights = BTreeMap::<i64, f64>::new();
    for point in columns.series.iter().flat_map(|series| &series.points) {
        *heights.entry((2.0 * point.x) as i64).or_default() += point.y;
    }
    Series::new(case, heights.into_iter().map(|(twice, y)| Point { x: twice as f64 / 2.0, y, range: None }))
        .with_zeros(columns.width)
}

fn lines(plots: &[(String, Plot)]) -> Option<Plot> {
    let (x, y, width) = match &plots.first()?.1 {
        Plot::Lines(Lines { x, y, .. }) => (x, y, 0.0),
        Plot::Histograms(Histograms { x, y, width, .. }) => (x, y, *width),
        _ => return None,
    };
    let curves = |(case, plot): &(String, Plot)| match plot {
        Plot::Lines(lines) if !lines.layered => Some(named(case, &lines.series)),
        Plot::Histograms(columns) if columns.width == width => Some(vec![outline(case, columns)]),
        _ => None,
    };
    let series = plots.iter().map(curves).collect::<Option<Vec<_>>>()?.concat();
    (series.len() <= Lines::MOST).then(|| Plot::Lines(Lines::new(x.clone(), y.clone(), series)))
}

fn bars(plots: &[(String, Plot)]) -> Option<Plot> {
    let Plot::Bars(Bars { axis, category_title, categories, .. }) = &plots.first()?.1 else { return None };
    let own = |(case, plot): &(String, Plot)| match plot {
        Plot::Bars(bars) if bars.series.len() == 1 && bars.categories == *categories => Some(named(case, &bars.series)),
        _ => None,
    };
    let series = plots.iter().map(own).collect::<Option<Vec<_>>>()?.concat();
    let (axis, category_title, categories) = (axis.clone(), category_title.clone(), categories.clone());
    Some(Plot::Bars(Bars { axis, category_title, categories, series, style: BarStyle::Grouped }))
}
