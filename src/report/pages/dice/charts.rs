//! Charts of the exact distributions of dice expressions: the probability mass function and the "at least" curve
//! (complementary cumulative distribution) of numbers, and bar charts for booleans and words.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{bands, chance_of, name};
use crate::fraction::{ONE, Scale};
use crate::report::chart::{Axis, BarStyle, Bars, Chart, Histograms, Lines, Plot, Point, Series};
use crate::report::number::Unit;
use crate::results::distribution::Distribution;
use crate::text;

const MAX_POINTS: usize = 1000;
/// More columns than this are too thin to see.
const MAX_COLUMNS: usize = 150;

fn chart(file: &str, title: &str, about: &[&Distribution], plot: Plot) -> Chart {
    let names: Vec<_> = about.iter().map(|it| name(it)).collect();
    let subtitle = format!("{} · worked out exactly", text::some_of(&names, 4));
    Chart {
        name: file.to_owned(),
        is_from_breakdown: false,
        title: title.to_owned(),
        subtitle,
        notes: Vec::new(),
        plot,
    }
}

fn point(x: f64, y: f64) -> Point {
    Point { x, y, range: None }
}

/// The range from the distribution's lowest outcome to its highest.
fn support(distribution: &Distribution) -> RangeInclusive<i64> {
    distribution.outcomes[0].number()..=distribution.outcomes[distribution.outcomes.len() - 1].number()
}

/// Two charts, with all the distributions overlaid: P(X = x) and P(X ≥ x). `noun` names one sample, such as "roll".
pub fn of_numbers(all: &[&Distribution], noun: &str) -> [Chart; 2] {
    if all.iter().any(|it| !it.scale.is_whole()) {
        return of_fractions(all, noun);
    }
    let cores = all.iter().map(|it| bands::core(it));
    let shown = cores.reduce(|a, b| *a.start().min(b.start())..=*a.end().max(b.end())).unwrap_or(0..=0);
    let width = bands::width(&shown, MAX_POINTS);
    let starts = || (0..).map(|band| shown.start() + band * width).take_while(|start| start <= shown.end());

    let exactly = |it: &&Distribution| {
        let own = starts().filter(|start| start <= support(it).end() && start + width > *support(it).start());
        let chance = |start| it.chance(it.place_of(start)..it.place_of(start + width));
        Series::new(name(it), own.map(|start| point(start as f64 + (width - 1) as f64 / 2.0, chance(start))))
    };
    let or_more = |it: &&Distribution| {
        let lowest = *support(it).start().max(shown.start());
        let own = [lowest].into_iter().chain(starts().filter(|start| *start > lowest));
        let point_at = |start| Some(point(start as f64, it.outcomes.get(it.place_of(start))?.at_least?));
        Series::new(name(it), own.filter_map(point_at))
    };
    let title = match width {
        1 => "The chance of each result".to_owned(),
        _ => format!("The chance of each band of {} results", Unit::stored(width, Scale::Whole)),
    };
    let is_cropped = all.iter().any(|it| !shown.contains(support(it).start()) || !shown.contains(support(it).end()));
    build_charts(
        all,
        (all.iter().map(exactly).collect(), width as f64, title),
        all.iter().map(or_more).collect(),
        is_cropped.then_some(noun),
    )
}

/// [`of_numbers`] for distributions that include fractions. Values are plotted singly if they are far enough apart, and
/// otherwise in bands that start at multiples of a round width.
fn of_fractions(all: &[&Distribution], noun: &str) -> [Chart; 2] {
    let in_billionths =
        |it: &Distribution, value: i64| value.saturating_mul(ONE / it.scale.one()).clamp(-ONE * ONE, ONE * ONE);
    let results = |it: &Distribution| {
        let core = bands::core(it);
        Vec::from_iter(
            it.outcomes
                .iter()
                .filter(|outcome| core.contains(&outcome.number()))
                .map(|outcome| (in_billionths(it, outcome.number()), outcome.clone())),
        )
    };
    let results: Vec<_> = all.iter().map(|it| results(it)).collect();
    let values = Vec::from_iter(results.iter().flatten().map(|(value, _)| *value).collect::<BTreeSet<_>>());
    let (shown, closest) =
        (values[0]..=values[values.len() - 1], values.windows(2).map(|pair| pair[1] - pair[0]).min().unwrap_or(ONE));
    let are_apart = (shown.end() - shown.start()) / closest < MAX_COLUMNS as i64;
    let width = if are_apart { closest } else { bands::width(&shown, MAX_COLUMNS / 2) };
    let (real, mut each, mut or_more) = (|value: i64| Scale::Billionths.of(value as f64), Vec::new(), Vec::new());
    for (it, results) in all.iter().zip(&results) {
        let bands = results.chunk_by(|a, b| !are_apart && a.0.div_euclid(width) == b.0.div_euclid(width));
        let middle = |value: i64| real(if are_apart { value } else { value - value.rem_euclid(width) + width / 2 });
        each.push(Series::new(
            name(it),
            bands.clone().map(|band| point(middle(band[0].0), band.iter().map(|it| it.1.probability).sum())),
        ));
        or_more.push(Series::new(name(it), bands.filter_map(|band| Some(point(real(band[0].0), band[0].1.at_least?)))));
    }
    let title = if are_apart {
        "The chance of each result".to_owned()
    } else {
        format!("The chance of each band of {}", Unit::stored(width, Scale::Billionths))
    };
    let is_cropped = all.iter().zip(&results).any(|(it, shown)| shown.len() < it.outcomes.len());
    build_charts(all, (each, real(width), title), or_more, is_cropped.then_some(noun))
}

/// Builds both charts from their series. If tails are cropped, `cropped` is the noun for the note that says so.
fn build_charts(
    all: &[&Distribution],
    (series, width, title): (Vec<Series>, f64, String),
    or_more: Vec<Series>,
    cropped: Option<&str>,
) -> [Chart; 2] {
    let (x, y) = (Axis::new("Result", Unit::Plain), Axis::new("Chance", Unit::Percent));
    let each = match &series[..] {
        [only] if only.points.len() <= MAX_COLUMNS => {
            Plot::Histograms(Histograms { x: x.clone(), y: y.clone(), width, series, marker: None })
        }
        _ => Lines::new(x.clone(), y.clone(), series).into_plot(),
    };
    let at_least = Lines { span: (0.0, 1.0), ..Lines::new(x, y, or_more) }.into_plot();
    let note = format!(
        "Results beyond the ends of the chart come up in under 0.01% of {}.",
        text::plural(cropped.unwrap_or_default())
    );
    [chart("chance", &title, all, each), chart("at_least", "The chance of at least each result", all, at_least)]
        .map(|chart| chart.note_if(cropped.is_some(), &note))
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
        reference: None,
    })
}

/// A bar chart of the probability that each boolean expression is true.
pub fn of_tests(all: &[&Distribution]) -> Chart {
    let plot = bars("Expression", all.iter().map(|test| (name(test), chance_of(test, true))));
    chart("true", "The chance of being true", all, plot)
}

/// A bar chart of the probability of each word. `number` is the section's number, which makes the chart's name unique.
pub fn of_words(number: usize, distribution: &Distribution, words: &[(String, f64)]) -> Chart {
    chart(
        &format!("words_{number}"),
        "The chance of each result",
        &[distribution],
        bars("Result", words.iter().cloned()),
    )
}
