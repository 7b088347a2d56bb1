//! Which parameters move the headline metric, ranked.

use super::compare::{cells, difference_axis};
use crate::params::Origin;
use crate::report::chart::{BarStyle, Bars, Chart, Plot, Point, Series};
use crate::report::document::{Block, Content, Document, Table};
use crate::results::{Part, Results, Step};
use crate::stats::Difference;
use crate::text;

const MOST_KEYS: usize = 14;

pub type Effect<'a> = (&'a Step, &'a Difference);

/// Each key's steps, from the key with the largest effect down.
pub fn ranked(results: &Results) -> Vec<Vec<Effect<'_>>> {
    let mut by_key = indexmap::IndexMap::<&str, Vec<Effect<'_>>>::new();
    for (step, comparison) in results.steps.iter().zip(&results.comparisons) {
        by_key
            .entry(&step.key)
            .or_default()
            .extend(comparison.metrics.get(&results.headline().name).map(|difference| (step, difference)));
    }
    let mut keys: Vec<_> = by_key.into_values().filter(|effects| !effects.is_empty()).collect();
    let weight = |effects: &Vec<Effect<'_>>| {
        (is_seen(effects), effects.iter().map(|(_, difference)| difference.size()).fold(0.0, f64::max))
    };
    keys.sort_by(|a, b| weight(b).0.cmp(&weight(a).0).then(weight(b).1.total_cmp(&weight(a).1)));
    keys
}

fn is_seen(effects: &[Effect<'_>]) -> bool {
    effects.iter().any(|(_, difference)| difference.is_seen())
}

pub fn add(page: &mut Document, results: &Results) {
    page.summary("What moves the result", summary(results, "as the scenario stands", MOST_KEYS));
    page.detail("The tornado", details(results, "tornado"));
}

fn table(results: &Results, keys: &[Vec<Effect<'_>>]) -> Table {
    let columns = [
        ("key", Content::Name),
        ("origin", Content::Name),
        ("step", Content::Prose),
        ("difference", Content::Number),
        ("95% interval", Content::Number),
    ];
    Table::new(columns).rows(keys.iter().flatten().map(|(step, difference)| {
        let [figure, interval, _] = cells(results.headline(), difference);
        [
            step.key.clone(),
            step.origin.to_string(),
            format!("{} → {}", text::shorten(&step.from, 24), text::shorten(&step.to, 24)),
            figure,
            interval,
        ]
    }))
}

/// `start` says what the steps were taken from.
pub fn summary(results: &Results, start: &str, most_keys: usize) -> Vec<Block> {
    let (keys, metric) = (ranked(results), results.headline());
    let Some(base) = results.cases.first() else { return Vec::new() };
    let seen = keys.iter().filter(|effects| is_seen(effects)).count();
    let inert = keys.iter().filter(|effects| effects.iter().all(|(_, difference)| difference.identical)).count();
    let unit = crate::report::number::Unit::of(metric);
    let mut blocks = vec![Block::Paragraph(format!(
        "{} is {} {start}. Of {} moved, {seen} clearly change it, {} make no difference that these trials can see, \
         and {inert} changed it in no trial.",
        metric.name,
        unit.figure(&base.estimate(metric)),
        text::count(keys.len(), "key"),
        keys.len().saturating_sub(seen + inert),
    ))];
    blocks.extend((seen > 0).then(|| table(results, &keys[..seen.min(most_keys)]).into()));
    let points = if metric.is_percent() { "Differences are in percentage points. " } else { "" };
    blocks.push(Block::Aside(format!("{points}A step is 1 for a number and 0.05 for a chance. House rules that are off, and words in tables, are not moved.")));
    blocks
}

pub fn details(results: &Results, name: &str) -> Vec<Block> {
    let keys = ranked(results);
    let every_step = Block::Folded("Every step".into(), vec![table(results, &keys).into()]);
    tornado(results, name, &keys).map(Block::from).into_iter().chain([every_step]).collect()
}

fn tornado(results: &Results, name: &str, keys: &[Vec<Effect<'_>>]) -> Option<Chart> {
    let seen = keys.iter().filter(|effects| is_seen(effects)).count();
    let shown = &keys[..seen.clamp(3, MOST_KEYS).min(keys.len())];
    let of_origin = |origin: Origin| {
        let effects =
            shown.iter().enumerate().flat_map(|(row, effects)| effects.iter().map(move |effect| (row, effect)));
        let drawn = effects.filter(|(_, (step, _))| step.origin == origin);
        let (points, labels) = drawn
            .filter_map(|(row, (step, difference))| {
                Some((Point::new(row as f64, &difference.estimate)?, format!("at {}", text::shorten(&step.to, 14))))
            })
            .unzip();
        Series { name: text::title(origin), points, labels }
    };
    let are_choices = results.part == Some(Part::Choices);
    let bars = Bars {
        axis: difference_axis(results.headline()),
        category_title: "Key, and its value now".into(),
        categories: shown
            .iter()
            .map(|effects| format!("{} = {}", effects[0].0.key, text::shorten(&effects[0].0.from, 24)))
            .collect(),
        series: if are_choices {
            vec![of_origin(Origin::Assumed)]
        } else {
            [Origin::Printed, Origin::Assumed, Origin::Ruling].map(of_origin).into()
        },
        style: BarStyle::Grouped,
    };
    let chart = super::chart(
        results,
        name,
        format!(
            "What {} does to {}",
            if are_choices { "each other choice" } else { "one step" },
            results.headline().name
        ),
        Plot::Bars(bars),
    );
    let origins = "Printed: the book states it. Assumed: the book is silent. Ruling: it can be read in two ways.";
    let rest = format!("These are the {} keys that move it most, of {}.", shown.len(), keys.len());
    let chart = chart.note_if(shown.len() < keys.len(), &rest);
    (!shown.is_empty()).then(|| chart.note_if(!are_choices, origins).note("Whiskers show 95% intervals."))
}
