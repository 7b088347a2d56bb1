//! Variants against their baseline.

use super::glossary::Glossary;
use super::spread::{self, Spread};
use super::{case, habits, ranking};
use crate::engine::Measure;
use crate::model::Metric;
use crate::report::chart::{Axis, BarStyle, Bars, Chart, Plot, Series};
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{Case, Part, Results};
use crate::stats::{Difference, Verdict};

/// More than this would not fit a chart.
const MOST_ROWS: usize = 40;

pub fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Higher => "higher",
        Verdict::Lower => "lower",
        Verdict::Unseen => "no difference that these trials can see",
        Verdict::Identical => "identical in every trial",
    }
}

pub fn add(page: &mut Document, results: &Results) {
    page.summary("What the variants change", table(results).into_iter().chain(changes(results)));
    let forests = (1..).zip(results.featured()).filter_map(|(number, metric)| {
        let name = if number == 1 { "differences".to_owned() } else { format!("differences_{number}") };
        forest_of(results, metric, &name, Glossary::of(results))
    });
    let mut spreads = spread::of_the_named(results, &ranking::in_order(results, results.headline()));
    if spreads.is_empty() {
        spreads.extend(overlay(results).map(Block::from));
    }
    page.detail("The differences", forests.map(Block::from).chain(spreads));
    page.detail("Every metric", all_metrics(results));
}

fn figures(results: &Results, metric: &Metric) -> [Block; 2] {
    let unit = Unit::of(metric);
    let columns = [
        ("case", Content::Prose),
        (&metric.name, Content::Number),
        ("difference", Content::Number),
        ("95% interval", Content::Number),
        ("verdict", Content::Verdict),
    ];
    let rows = ranking::in_order(results, metric).into_iter().map(|case| {
        // Each condition heads its own variants.
        let name = if results.is_a_ranking && case.name == Case::BASE {
            format!("{} ({})", case.name, crate::text::some_of(&Vec::from_iter(case.settings.values()), 3))
        } else if case.condition.is_empty() || case.label.is_empty() {
            case.name.clone()
        } else {
            format!("with {}", case.label)
        };
        let figure = [name.replace(';', "; "), unit.figure(&case.estimate(metric))];
        figure.into_iter().chain(
            results.difference(case, metric).map_or_else(Default::default, |difference| cells(metric, difference)),
        )
    });
    [Block::Paragraph(format!("{}: {}.", metric.name, metric.meaning)), Table::new(columns).rows(rows).into()]
}

pub fn table(results: &Results) -> Vec<Block> {
    let (metric, unit) = (results.headline(), Unit::of(results.headline()));
    let mut blocks: Vec<_> = results.featured().flat_map(|metric| figures(results, metric)).collect();
    blocks.extend(results.featured().filter_map(|it| case::left_out(results, it, &Vec::from_iter(&results.cases))));
    blocks.extend(results.featured().filter_map(|metric| lacking(results, metric)));
    blocks.extend(ranking::set_apart(results));

    let is_inert = |case: &&Case| {
        results.metrics.iter().all(|metric| results.difference(case, metric).is_some_and(|it| it.identical))
    };
    let inert = results.cases.iter().filter(|case| !case.is_not_modelled).filter(is_inert);
    let more = left_off(inert.clone().count(), "identical cases; comparison.csv has them all");
    blocks.extend(inert.take(MOST_ROWS).map(|case| {
        let hidden = results.difference(case, metric).map(Difference::at_most).filter(|most| most.is_finite());
        let hidden = hidden.map_or_else(String::new, |most| {
            format!(" A difference in {} of up to {} could still hide.", metric.name, unit.of_differences().amount(most))
        });
        Block::Paragraph(match case.is_unchanged {
            true => format!("{} is the same scenario as its baseline, so there is no difference.", case.name),
            false => format!(
                "{} was identical to its baseline in every trial: either it cannot come into play here, or it is too rare for these trials.{hidden}",
                case.name
            ),
        })
    }));
    blocks.extend(more.into_iter().chain(habits::differences(results, [])));
    let disagreements = disagreements(results);
    let more = left_off(disagreements.len(), "disagreements; comparison.csv has every figure");
    blocks.extend(disagreements.into_iter().take(MOST_ROWS).map(Block::Warning).chain(more));
    let is_borderline = |it: &Difference| {
        it.verdict() == Verdict::Unseen && it.estimate.interval().is_some_and(|(low, high)| low > 0.0 || high < 0.0)
    };
    let mut differences =
        results.cases.iter().flat_map(|case| results.featured().filter_map(|it| results.difference(case, it)));
    blocks.extend(differences.any(is_borderline).then(|| {
        Block::Aside("An interval may just miss zero by luck, and more easily among many. More trials would settle those verdicts.".into())
    }));
    let points = if results.featured().any(Metric::is_percent) { "Differences are in percentage points. " } else { "" };
    let verdicts =
        if results.plays_the_same_dice() { "All cases play the same dice, and the verdicts" } else { "The verdicts" };
    blocks.push(Block::Aside(format!(
        "{points}{verdicts} allow for how many are compared. --metric picks another metric."
    )));
    blocks
}

/// Says which cases have no figure because their rules lack the metric, if any.
fn lacking(results: &Results, metric: &Metric) -> Option<Block> {
    let without = results.cases.iter().filter(|case| !case.has(metric) && !case.holds_habits);
    let names: indexmap::IndexSet<_> =
        without.map(|case| if case.label.is_empty() { Case::BASE } else { &case.label }).collect();
    (!names.is_empty()).then(|| {
        let names = crate::text::some_of(&Vec::from_iter(names), 4);
        Block::Paragraph(format!("The rules of {names} do not count `{}`, so it has no figure there.", metric.name))
    })
}

/// `what` completes "These are the first 40 of 50".
fn left_off(count: usize, what: &str) -> Option<Block> {
    (count > MOST_ROWS).then(|| Block::Aside(format!("These are the first {MOST_ROWS} of {count} {what}.")))
}

/// How each case differs from its baseline, unless its name already says so.
fn changes(results: &Results) -> Vec<Block> {
    let mut rows = indexmap::IndexSet::new();
    for case in &results.cases {
        let Some(baseline) = case.baseline.filter(|_| !case.holds_habits).map(|index| &results.cases[index]) else {
            continue;
        };
        for (key, value) in case.settings.iter().filter(|(key, _)| !case.label.contains(&format!("{key}="))) {
            let was = baseline.settings.get(key).filter(|was| *was != value);
            let short = |value: &str| crate::text::shorten(&value.replace('"', "").replace(',', ", "), 200);
            let row = |was: &String| {
                let [from, to] = [(was, value), (value, was)].map(|(own, other)| short(&rows_apart(own, other)));
                [case.label.clone(), key.clone(), from, to]
            };
            rows.extend(was.map(row));
        }
    }
    let columns =
        [("case", Content::Prose), ("changes", Content::Name), ("from", Content::Prose), ("to", Content::Prose)];
    let more = left_off(rows.len(), "changes; summary.csv has them all");
    let table = (!rows.is_empty()).then(|| Table::new(columns).rows(rows.into_iter().take(MOST_ROWS)).into());
    table.into_iter().chain(more).collect()
}

/// Of a table, only the rows that another lacks, if they share any.
fn rows_apart(own: &str, other: &str) -> String {
    fn rows(table: &str) -> Vec<&str> {
        let inside = table.strip_prefix("[{").and_then(|rest| rest.strip_suffix("}]"));
        inside.map_or_else(Vec::new, |rows| rows.split("},{").map(str::trim).collect())
    }
    let (ours, theirs) = (rows(own), rows(other));
    let apart: Vec<_> = ours.iter().copied().filter(|row| !theirs.contains(row)).collect();
    match apart.len() {
        count if count == ours.len() => own.to_owned(),
        0 => crate::text::count(ours.len(), "row"),
        _ => apart.join("; ").replace(", ", ","),
    }
}

/// The difference, its interval and its verdict.
pub fn cells(metric: &Metric, difference: &Difference) -> [String; 3] {
    let unit = Unit::of(metric).of_differences();
    let interval = if difference.at_most() == 0.0 { String::new() } else { unit.interval(&difference.estimate) };
    let has_a_figure = difference.estimate.estimate.is_some() || difference.identical;
    let verdict = if has_a_figure { verdict(difference.verdict()) } else { "nothing to compare" };
    [unit.figure(&difference.estimate), interval, verdict.to_owned()]
}

/// A sentence for each variant whose verdict depends on the condition.
fn disagreements(results: &Results) -> Vec<String> {
    let mut by_variant: indexmap::IndexMap<&str, indexmap::IndexMap<&str, Vec<&str>>> = Default::default();
    for case in results.cases.iter().filter(|case| !case.is_not_modelled) {
        if let Some(difference) = results.difference(case, results.headline()) {
            by_variant
                .entry(&case.label)
                .or_default()
                .entry(verdict(difference.verdict()))
                .or_default()
                .push(&case.condition);
        }
    }
    let sentence = |(variant, verdicts): (&str, indexmap::IndexMap<&str, Vec<&str>>)| {
        let parts: Vec<_> = verdicts
            .iter()
            .map(|(verdict, under)| {
                format!("{verdict} with {}", crate::text::shorten(&crate::text::and_list(under), 200))
            })
            .collect();
        format!("The verdicts on {variant} disagree: {}.", parts.join("; "))
    };
    by_variant.into_iter().filter(|(_, verdicts)| verdicts.len() > 1).map(sentence).collect()
}

pub fn forest(results: &Results, name: &str, glossary: Glossary<'_>) -> Option<Chart> {
    forest_of(results, results.headline(), name, glossary)
}

fn forest_of(results: &Results, metric: &Metric, name: &str, glossary: Glossary<'_>) -> Option<Chart> {
    let mut rows: Vec<_> = ranking::in_order(results, metric)
        .into_iter()
        .filter_map(|case| Some((glossary.case(&case.name), results.difference(case, metric)?)))
        .filter(|(_, difference)| difference.estimate.estimate.is_some() || difference.identical)
        .collect();
    if rows.len() > MOST_ROWS {
        rows.sort_by(|a, b| b.1.size().total_cmp(&a.1.size()));
    }
    let bars = Bars {
        axis: difference_axis(metric),
        category_title: String::new(),
        categories: rows.iter().take(MOST_ROWS).map(|(name, _)| name.clone()).collect(),
        series: vec![Series::of("difference", rows.iter().take(MOST_ROWS).map(|(_, difference)| difference.estimate))],
        style: BarStyle::Dots,
    };
    let chart = super::chart(
        results,
        name,
        format!(
            "What each {} does to {}",
            if matches!(results.part, Some(Part::Removals | Part::Builds)) { "removal" } else { "variant" },
            metric.name
        ),
        Plot::Bars(bars),
    );
    let chart =
        chart.note("Whiskers show 95% intervals. One that crosses zero is a difference that these trials cannot see.");
    (!rows.is_empty())
        .then(|| chart.note_if(rows.len() > MOST_ROWS, "Only the largest are drawn; comparison.csv has them all."))
}

pub fn difference_axis(metric: &Metric) -> Axis {
    let points = if metric.is_percent() { " (percentage points)" } else { "" };
    Axis::new(format!("Change in {}{points}", metric.name), Unit::of(metric).of_differences())
}

/// The distribution of the headline metric, or if that is a rate, of the count that the variants move most.
fn overlay(results: &Results) -> Option<Chart> {
    let moved = |index: usize| {
        let metric = &results.metrics[index];
        let spread =
            results.cases.first().and_then(|base| base.estimate(metric).sd).filter(|sd| *sd > 0.0).unwrap_or(f64::MAX);
        let range = results
            .cases
            .first()
            .and_then(|base| Some(base.counts.as_ref()?.tally.samples[index].histogram.bins().count()))
            .unwrap_or(0);
        let most = results
            .cases
            .iter()
            .filter_map(|case| results.difference(case, metric))
            .map(Difference::size)
            .fold(0.0, f64::max);
        let is_numerator = matches!(results.headline().measure, Measure::Ratio { of, .. } if of == index);
        (index == results.headline || is_numerator, range >= 8, (most / spread * 1e6) as u64)
    };
    let index = (0..results.metrics.len())
        .rev()
        .filter(|&index| results.metrics[index].measure == Measure::Mean)
        .max_by_key(|&index| moved(index))?;
    let spread = Spread::of(results, &results.metrics[index], &ranking::in_order(results, results.headline()))?;
    let why =
        format!("{} has no spread to draw, so this is the count that shows the change best.", results.headline().name);
    Some(spread.histogram("distributions").note_if(index != results.headline, &why))
}

fn all_metrics(results: &Results) -> Vec<Block> {
    let table = |case: &Case| {
        let baseline = results.cases.get(case.baseline?)?;
        let row = |metric: &Metric| {
            let figures = [baseline, case].map(|case| Unit::of(metric).figure(&case.estimate(metric)));
            Some(
                [metric.name.clone()]
                    .into_iter()
                    .chain(figures)
                    .chain(cells(metric, results.difference(case, metric)?)),
            )
        };
        let numbers = ["baseline", "this case", "difference", "95% interval"].map(|title| (title, Content::Number));
        let columns = [("metric", Content::Name)].into_iter().chain(numbers).chain([("verdict", Content::Verdict)]);
        Some(Block::Folded(
            case.name.clone(),
            vec![Table::new(columns).rows(results.metrics.iter().filter_map(row)).into()],
        ))
    };
    let rest = left_off(results.comparisons.len(), "cases; comparison.csv has them all");
    results.cases.iter().filter(|case| !case.is_not_modelled).filter_map(table).take(MOST_ROWS).chain(rest).collect()
}
