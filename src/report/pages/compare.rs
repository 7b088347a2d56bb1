//! The page for `compare`: each variant's paired difference from its baseline, with a confidence interval and a
//! verdict, as tables and forest plots. The verdicts come from p-values that already have Holm's correction.

use super::findings::HOUSE_RULE;
use super::glossary::Glossary;
use super::spread::{self, Spread};
use super::{breakdowns, case, changes, habits, ranking};
use crate::engine::Measure;
use crate::model::{Metric, View};
use crate::report::chart::{Axis, BarStyle, Bars, Chart, Plot, Series};
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{Case, Part, Results};
use crate::stats::{Difference, Verdict};

/// The most rows in a forest plot, and the most items in a list of notes or changes.
const MAX_ROWS: usize = 40;

pub fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Higher => "higher",
        Verdict::Lower => "lower",
        Verdict::Unseen => "no difference that these trials can see",
        Verdict::Identical => "identical in every trial",
    }
}

pub fn add(page: &mut Document, results: &Results) {
    page.summary("What the variants change", table(results).into_iter().chain(settings(results)));
    // A built-in game's few metrics are all in the report.
    if results.metrics.iter().any(Metric::is_grouped) {
        page.summary("What else changes", changes::tables(results, None));
    }
    let forests = (1..).zip(results.featured()).filter_map(|(number, metric)| {
        let name = if number == 1 { "differences".to_owned() } else { format!("differences_{number}") };
        forest_of(results, metric, &name, Glossary::of(results))
    });
    let mut spreads = spread::named_metric_charts(results, &ranking::in_order(results, results.headline()));
    if spreads.is_empty() {
        spreads.extend(overlay(results).map(Block::from));
    }
    page.detail("The differences", forests.map(Block::from).chain(spreads));
    page.detail("Every metric", all_metrics(results));
}

/// One metric's table: each case's estimate, and its difference from the baseline.
fn metric_table(results: &Results, metric: &Metric) -> [Block; 2] {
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

/// A table for each featured metric, followed by the warnings and notes that are needed to read them.
pub fn table(results: &Results) -> Vec<Block> {
    let (metric, unit) = (results.headline(), Unit::of(results.headline()));
    let mut blocks: Vec<_> = results.featured().flat_map(|metric| metric_table(results, metric)).collect();
    blocks.extend(
        results.featured().filter_map(|it| case::excluded_trials_warning(results, it, &Vec::from_iter(&results.cases))),
    );
    blocks.extend(results.featured().filter_map(|metric| missing_metric_note(results, metric)));
    blocks.extend(ranking::not_modelled_note(results));

    let is_inert = |case: &&Case| {
        results.listed_metrics().all(|metric| results.difference(case, metric).is_some_and(|it| it.identical))
    };
    let inert = results.cases.iter().filter(|case| !case.is_not_modelled).filter(is_inert);
    let more = truncation_note(inert.clone().count(), "identical cases; comparison.csv has them all");
    blocks.extend(inert.take(MAX_ROWS).map(|case| {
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
    let more = truncation_note(disagreements.len(), "disagreements; comparison.csv has every figure");
    blocks.extend(disagreements.into_iter().take(MAX_ROWS).map(Block::Warning).chain(more));
    // The intervals are not corrected for multiple comparisons, so one may exclude zero without being significant.
    let is_borderline = |it: &Difference| {
        it.verdict() == Verdict::Unseen && it.estimate.interval().is_some_and(|(low, high)| low > 0.0 || high < 0.0)
    };
    let mut differences =
        results.cases.iter().flat_map(|case| results.featured().filter_map(|it| results.difference(case, it)));
    blocks.extend(differences.any(is_borderline).then(|| {
        Block::Aside("An interval may just miss zero by luck, and more easily among many. More trials would settle those verdicts.".into())
    }));
    let points = match (results.featured().all(Metric::is_percent), results.featured().any(Metric::is_percent)) {
        (true, true) => "Differences are in percentage points. ",
        (false, true) => "Differences between percentages are in percentage points. ",
        (_, false) => "",
    };
    let verdicts =
        if results.plays_the_same_dice() { "All cases play the same dice, and the verdicts" } else { "The verdicts" };
    blocks.push(Block::Aside(format!(
        "{points}{verdicts} allow for how many are compared. --metric picks another metric."
    )));
    blocks
}

/// Says which cases have no figure because their rules lack the metric, if any.
fn missing_metric_note(results: &Results, metric: &Metric) -> Option<Block> {
    let without = results.cases.iter().filter(|case| !case.has(metric) && !case.holds_habits);
    let names: indexmap::IndexSet<_> =
        without.map(|case| if case.label.is_empty() { Case::BASE } else { &case.label }).collect();
    (!names.is_empty()).then(|| {
        let names = crate::text::some_of(&Vec::from_iter(names), 4);
        Block::Paragraph(format!("The rules of {names} do not count `{}`, so it has no figure there.", metric.name))
    })
}

/// A note that a list of `count` items was truncated, if it was. `what` completes "These are the first 40 of 50 …".
fn truncation_note(count: usize, what: &str) -> Option<Block> {
    (count > MAX_ROWS).then(|| Block::Aside(format!("These are the first {MAX_ROWS} of {count} {what}.")))
}

/// A table of the settings in which each case differs from its baseline, apart from those that its name gives.
fn settings(results: &Results) -> Vec<Block> {
    let mut rows = indexmap::IndexSet::new();
    for case in &results.cases {
        let Some(baseline) = case.baseline.filter(|_| !case.holds_habits).map(|index| &results.cases[index]) else {
            continue;
        };
        for (key, value) in case.settings.iter().filter(|(key, _)| !case.label.contains(&format!("{key}="))) {
            let was = baseline.settings.get(key).filter(|was| *was != value);
            let short = |value: &str| crate::text::shorten(&value.replace('"', "").replace(',', ", "), 200);
            let row = |was: &String| {
                let [from, to] = [(was, value), (value, was)].map(|(own, other)| short(&differing_rows(own, other)));
                [case.label.clone(), key.clone(), from, to]
            };
            rows.extend(was.map(row));
        }
    }
    let columns =
        [("case", Content::Prose), ("changes", Content::Name), ("from", Content::Prose), ("to", Content::Prose)];
    let more = truncation_note(rows.len(), "changes; summary.csv has them all");
    let table = (!rows.is_empty()).then(|| Table::new(columns).rows(rows.into_iter().take(MAX_ROWS)).into());
    table.into_iter().chain(more).collect()
}

/// Abridges a table-valued setting to the rows of `own` that `other` lacks. Returns all of `own` if they share no rows,
/// and only a count of its rows if `other` has them all.
fn differing_rows(own: &str, other: &str) -> String {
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

/// Three table cells: the difference, its confidence interval and its verdict.
pub fn cells(metric: &Metric, difference: &Difference) -> [String; 3] {
    let unit = Unit::of(metric).of_differences();
    let interval = if difference.at_most() == 0.0 { String::new() } else { unit.interval(&difference.estimate) };
    let has_a_figure = difference.estimate.estimate.is_some() || difference.identical;
    let verdict = if has_a_figure { verdict(difference.verdict()) } else { "nothing to compare" };
    [unit.figure(&difference.estimate), interval, verdict.to_owned()]
}

/// A sentence for each variant whose verdict differs between the `--across` conditions.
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

/// A forest plot of the headline metric: each case's difference as a dot on its confidence interval.
pub fn forest(results: &Results, name: &str, glossary: Glossary<'_>) -> Option<Chart> {
    forest_of(results, results.headline(), name, glossary)
}

fn forest_of(results: &Results, metric: &Metric, name: &str, glossary: Glossary<'_>) -> Option<Chart> {
    let mut rows: Vec<_> = ranking::in_order(results, metric)
        .into_iter()
        .filter_map(|case| Some((case, results.difference(case, metric)?)))
        .filter(|(_, difference)| difference.estimate.estimate.is_some() || difference.identical)
        .collect();
    let is_cut = rows.len() > MAX_ROWS;
    if is_cut {
        rows.sort_by(|a, b| b.1.size().total_cmp(&a.1.size()));
        rows.truncate(MAX_ROWS);
    }
    // Conditions, and cases with held habits, belong beside their own variants.
    if results.cases.iter().all(|case| case.condition.is_empty()) && !results.is_a_ranking {
        let mut variants = Vec::from_iter(rows.chunk_by(|_, next| next.0.holds_habits));
        let size = |variant: &[(&Case, &Difference)]| variant[0].1.estimate.estimate.unwrap_or(0.0);
        variants.sort_by(|a, b| size(b).total_cmp(&size(a)));
        rows = variants.concat();
    }
    let bars = Bars {
        axis: difference_axis(metric),
        category_title: String::new(),
        categories: rows.iter().map(|(case, _)| glossary.case(&case.name)).collect(),
        series: vec![Series::of("difference", rows.iter().map(|(_, difference)| difference.estimate))],
        style: BarStyle::Dots,
        reference: None,
    };
    let each = match results.part {
        Some(Part::Removals) => "leaving out each part of the party",
        Some(Part::Builds) => "losing each role or perk",
        _ => "each variant",
    };
    let chart = super::chart(results, name, format!("What {each} does to {}", metric.name), Plot::Bars(bars));
    let chart =
        chart.note("Whiskers show 95% intervals. One that crosses zero is a difference that these trials cannot see.");
    (!rows.is_empty()).then(|| chart.note_if(is_cut, "Only the largest are drawn; comparison.csv has them all."))
}

/// The first two cases' charts of the first few breakdowns, each laid over the other. They are named after the house rule.
pub fn breakdown_overlays(results: &Results, views: &[View], names: [&str; 2]) -> Vec<Block> {
    const MOST: usize = 3;
    let overlay = |view: &View| {
        let chart = |case: &Case| breakdowns::chart(results, case.counts.as_ref()?.breakdown(&view.name)?, view);
        let [first, second] = [0, 1].map(|at| chart(results.cases.get(at)?));
        let (first, second) = first.zip(second)?;
        let plot = Plot::overlay(vec![(names[0].to_owned(), first.plot), (names[1].to_owned(), second.plot)]);
        let title = format!("{}, with and without the house rule", first.title);
        Some(Chart { title, plot, ..first }).filter(|it| !matches!(it.plot, Plot::Panels(_)))
    };
    let name = |at: usize| if at == 0 { HOUSE_RULE.to_owned() } else { format!("{HOUSE_RULE}_{}", at + 1) };
    views
        .iter()
        .filter_map(overlay)
        .take(MOST)
        .enumerate()
        .map(|(at, it)| Chart { name: name(at), is_from_breakdown: false, ..it }.into())
        .collect()
}

pub fn difference_axis(metric: &Metric) -> Axis {
    let points = if metric.is_percent() { " (percentage points)" } else { "" };
    Axis::new(format!("Change in {}{points}", metric.name), Unit::of(metric).of_differences())
}

/// Overlays the cases' histograms of the headline metric or, if that is not a mean, of the count that best shows the
/// change.
fn overlay(results: &Results) -> Option<Chart> {
    // Prefer the headline or its numerator, then a count with many distinct values, then the largest standardised
    // effect size (the difference over the baseline's standard deviation).
    let priority = |index: usize| {
        let metric = &results.metrics[index];
        let spread =
            results.cases.first().and_then(|base| base.estimate(metric).sd).filter(|sd| *sd > 0.0).unwrap_or(f64::MAX);
        let distinct_values = results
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
        (index == results.headline || is_numerator, distinct_values >= 8, (most / spread * 1e6) as u64)
    };
    let index = (0..results.metrics.len())
        .rev()
        .filter(|&index| {
            results.listed_metrics().any(|it| *it == results.metrics[index] && it.measure == Measure::Mean)
        })
        .max_by_key(|&index| priority(index))?;
    let spread = Spread::of(results, &results.metrics[index], &ranking::in_order(results, results.headline()))?;
    let why =
        format!("{} has no spread to draw, so this is the count that shows the change best.", results.headline().name);
    Some(spread.histogram("distributions").note_if(index != results.headline, &why))
}

/// A collapsed table for each variant, which compares it with its baseline on every metric.
fn all_metrics(results: &Results) -> Vec<Block> {
    let table = |case: &Case| {
        let baseline = results.cases.get(case.baseline?)?;
        let row = |metric: &Metric| {
            let estimates = [baseline, case].map(|case| Unit::of(metric).figure(&case.estimate(metric)));
            Some(
                [metric.name.clone()]
                    .into_iter()
                    .chain(estimates)
                    .chain(cells(metric, results.difference(case, metric)?)),
            )
        };
        let is_seen = |metric: &&Metric| {
            !metric.is_grouped() || [baseline, case].iter().any(|it| it.estimate(metric).estimate.is_some())
        };
        let numbers = ["baseline", "this case", "difference", "95% interval"].map(|title| (title, Content::Number));
        let columns = [("metric", Content::Name)].into_iter().chain(numbers).chain([("verdict", Content::Verdict)]);
        Some(Block::Folded(
            case.name.clone(),
            vec![Table::new(columns).rows(results.listed_metrics().filter(is_seen).filter_map(row)).into()],
        ))
    };
    let rest = truncation_note(results.comparisons.len(), "cases; comparison.csv has them all");
    results.cases.iter().filter(|case| !case.is_not_modelled).filter_map(table).take(MAX_ROWS).chain(rest).collect()
}
