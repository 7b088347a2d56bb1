//! Expressions drawn over each other.

use std::ops::RangeInclusive;

use super::{bands, chance_of, name, whole};
use crate::report::chart::{Axis, BarStyle, Bars, Chart, Histograms, Lines, Plot, Point, Series};
use crate::report::number::Unit;
use crate::results::distribution::Distribution;
use crate::text;

const MOST_POINTS: usize = 1000;
/// More columns than this are too thin to see.
const MOST_COLUMNS: usize = 150;

fn chart(file: &str, title: &str, about: &[&Distribution], plot: Plot) -> Chart {
    let names: Vec<_> = about.iter().map(|it| name(it)).collect();
    let subtitle = format!("{} · worked out exactly", text::some_of(&names, 4));
    Chart {
        name: file.to_owned(),
        is_of_a_breakdown: false,
        title: title.to_owned(),
        subtitle,
        notes: Vec::new(),
        plot,
    }
}

fn point(x: f64, y: f64) -> Point {
    Point { x, y, range: None }
}

fn listed(distribution: &Distribution) -> RangeInclusive<i64> {
    distribution.outcomes[0].number()..=distribution.outcomes[distribution.outcomes.len() - 1].number()
}

/// The chance of each result, and of each result or more.
pub fn of_numbers(all: &[&Distribution], noun: &str) -> [Chart; 2] {
    let cores = all.iter().map(|it| bands::core(it));
    let shown = cores.reduce(|a, b| *a.start().min(b.start())..=*a.end().max(b.end())).unwrap_or(0..=0);
    let width = bands::width(&shown, MOST_POINTS);
    let starts = || (0..).map(|band| shown.start() + band * width).take_while(|start| start <= shown.end());

    let exactly = |it: &&Distribution| {
        let own = starts().filter(|start| start <= listed(it).end() && start + width > *listed(it).start());
        let chance = |start| it.chance(it.place_of(start)..it.place_of(start + width));
        Series::new(name(it), own.map(|start| point(start as f64 + (width - 1) as f64 / 2.0, chance(start))))
    };
    let or_more = |it: &&Distribution| {
        let lowest = *listed(it).start().max(shown.start());
        let own = [lowest].into_iter().chain(starts().filter(|start| *start > lowest));
        let drawn = |start| Some(point(start as f64, it.outcomes.get(it.place_of(start))?.at_least?));
        Series::new(name(it), own.filter_map(drawn))
    };
    let (x, y) = (Axis::new("Result", Unit::Plain), Axis::new("Chance", Unit::Percent));
    let series: Vec<_> = all.iter().map(exactly).collect();
    let each = match &series[..] {
        [only] if only.points.len() <= MOST_COLUMNS => {
            Plot::Histograms(Histograms { x: x.clone(), y: y.clone(), width: width as f64, series, marker: None })
        }
        _ => Lines::new(x.clone(), y.clone(), series).into_plot(),
    };
    let at_least = Lines { span: (0.0, 1.0), ..Lines::new(x, y, all.iter().map(or_more).collect()) }.into_plot();

    let title = match width {
        1 => "The chance of each result".to_owned(),
        _ => format!("The chance of each band of {} results", whole(width)),
    };
    let is_cropped = all.iter().any(|it| !shown.contains(listed(it).start()) || !shown.contains(listed(it).end()));
    let cropped = &format!("Results beyond the ends of the chart come up in under 0.01% of {}.", text::plural(noun));
    [chart("chance", &title, all, each), chart("at_least", "The chance of at least each result", all, at_least)]
        .map(|chart| chart.note_if(is_cropped, cropped))
}

fn bars(category_title: &str, chances: impl Iterator<Item = (String, f64)>) -> Plot {
    let (categories, points): (_, Vec<_>) =
        (0..).zip(chances).map(|(place, (name, chance))| (name, point(f64::from(place), chance))).unzip();
    Plot::Bars(Bars {
        axis: Axis::new("Chance", Unit::Percent),
        category_title: category_title.to_owned(),
        categories,
        series: vec![Series::new("Chance", points)],
        style: BarStyle::Grouped,
    })
}

pub fn of_tests(all: &[&Distribution]) -> Chart {
    let plot = bars("Expression", all.iter().map(|test| (name(test), chance_of(test, true))));
    chart("true", "The chance of being true", all, plot)
}

/// `number` is that of its section.
pub fn of_words(number: usize, distribution: &Distribution, words: &[(String, f64)]) -> Chart {
    chart(
        &format!("words_{number}"),
        "The chance of each result",
        &[distribution],
        bars("Result", words.iter().cloned()),
    )
}
