//! The page for `sensitivity`, a one-at-a-time sensitivity analysis. Each key (parameter) was moved by one step, and
//! the keys are ranked by their effect on the headline metric, in a table and a tornado chart.

use super::compare::{cells, difference_axis};
use super::glossary::Glossary;
use super::habits;
use crate::params::Origin;
use crate::report::chart::{BarStyle, Bars, Chart, Plot, Point, Series};
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{Case, Part, Results, Step};
use crate::stats::Difference;
use crate::text;

/// How many keys a chart shows.
pub const MAX_KEYS: usize = 14;

/// The effect on the headline metric of moving one key by one step.
#[derive(Clone, Copy)]
pub struct Effect<'a> {
    pub step: &'a Step,
    pub case: &'a Case,
    pub difference: &'a Difference,
}

/// Groups the effects by key. Keys with a statistically significant effect come first, and then the rest, each in
/// descending order of effect size.
pub fn ranked(results: &Results) -> Vec<Vec<Effect<'_>>> {
    let mut by_key = indexmap::IndexMap::<&str, Vec<Effect<'_>>>::new();
    for ((step, comparison), case) in results.steps.iter().zip(&results.comparisons).zip(results.cases.iter().skip(1)) {
        if let Some(difference) = comparison.metrics.get(&results.headline().name) {
            by_key.entry(&step.key).or_default().push(Effect { step, case, difference });
        }
    }
    let mut keys: Vec<_> = by_key.into_values().collect();
    // A key is ranked by its largest significant effect or, if it has none, by its largest effect.
    let size = |effects: &[Effect<'_>]| {
        let relevant = effects.iter().filter(|it| it.difference.is_significant() == any_significant(effects));
        relevant.map(|it| it.difference.size()).fold(0.0, f64::max)
    };
    keys.sort_by(|a, b| any_significant(b).cmp(&any_significant(a)).then(size(b).total_cmp(&size(a))));
    keys
}

/// Like [`ranked`], but only for the rules that the rulebook does not settle: the rulings and assumptions.
pub fn ranked_uncertain_rules(results: &Results) -> Vec<Vec<Effect<'_>>> {
    let is_uncertain = |step: &Step| step.origin != Origin::Printed && !step.section.is_chosen_by_players();
    ranked(results).into_iter().filter(|effects| is_uncertain(effects[0].step)).collect()
}

fn any_significant(effects: &[Effect<'_>]) -> bool {
    effects.iter().any(|it| it.difference.is_significant())
}

pub fn add(page: &mut Document, results: &Results) {
    let summary = summary(results, "as the scenario stands", MAX_KEYS);
    page.summary("What moves the result", summary.into_iter().chain(habits::differences(results, [])));
    page.detail("The tornado", details(results, "tornado", Glossary::of(results)));
}

fn table(results: &Results, keys: &[Vec<Effect<'_>>]) -> Table {
    let columns = [
        ("key", Content::Name),
        ("origin", Content::Name),
        ("step", Content::Prose),
        ("difference", Content::Number),
        ("95% interval", Content::Number),
    ];
    Table::new(columns).rows(keys.iter().flatten().map(|Effect { step, case, difference }| {
        let [figure, interval, _] = cells(results.headline(), difference);
        let adapted = habits::change(case, &results.cases[0]).map_or("", |_| ", with other habits");
        let moved = format!("{} → {}{adapted}", text::shorten(&step.from, 24), text::shorten(&step.to, 24));
        [step.key.clone(), step.origin.to_string(), moved, figure, interval]
    }))
}

/// A count of the keys that matter, and a table of the largest effects. `start` names the baseline, to complete "win is
/// 60% …", as in "as the scenario stands".
pub fn summary(results: &Results, start: &str, max_keys: usize) -> Vec<Block> {
    let (keys, metric) = (ranked(results), results.headline());
    let Some(base) = results.cases.first() else { return Vec::new() };
    let significant = keys.iter().filter(|effects| any_significant(effects)).count();
    let inert = keys.iter().filter(|effects| effects.iter().all(|it| it.difference.identical)).count();
    let insignificant = keys.len().saturating_sub(significant + inert);
    let [change, make] = [(significant, "change"), (insignificant, "make")]
        .map(|(keys, verb)| if keys == 1 { format!("{verb}s") } else { verb.into() });
    let mut blocks = vec![Block::Paragraph(format!(
        "{} is {} {start}. Of {} moved, {significant} clearly {change} it, {insignificant} {make} no \
         difference that these trials can see, and {inert} changed it in no trial.",
        metric.name,
        Unit::of(metric).figure(&base.estimate(metric)),
        text::count(keys.len(), "key"),
    ))];
    blocks.extend((significant > 0).then(|| table(results, &keys[..significant.min(max_keys)]).into()));
    let cut = if significant > max_keys { format!("These are the largest {max_keys}. ") } else { String::new() };
    let points = if metric.is_percent() { "Differences are in percentage points. " } else { "" };
    blocks.push(Block::Aside(format!(
        "{cut}{points}A step is 1 for a number and 0.05 for a chance. House rules that are off, and words in tables, are not moved."
    )));
    blocks
}

/// The tornado chart, called `name`, and a collapsed table of every step.
pub fn details(results: &Results, name: &str, glossary: Glossary<'_>) -> Vec<Block> {
    let keys = ranked(results);
    let every_step = Block::Folded("Every step".into(), vec![table(results, &keys).into()]);
    let steps = match results.part {
        Some(Part::Choices) => "each other choice",
        Some(Part::Rulings) => "each other ruling",
        _ => "one step",
    };
    tornado(results, name, steps, &keys, glossary).map(Block::from).into_iter().chain([every_step]).collect()
}

/// A tornado chart of the leading keys, coloured by each key's origin. `steps` completes its title, "What … does".
pub fn tornado(
    results: &Results,
    name: &str,
    steps: &str,
    keys: &[Vec<Effect<'_>>],
    glossary: Glossary<'_>,
) -> Option<Chart> {
    let significant = keys.iter().filter(|effects| any_significant(effects)).count();
    let shown = &keys[..significant.clamp(3, MAX_KEYS).min(keys.len())];
    let of_origin = |origin: Origin| {
        let effects = shown.iter().enumerate().flat_map(|(row, effects)| effects.iter().map(move |it| (row, it)));
        let point = |(row, Effect { step, difference, .. }): (usize, &Effect<'_>)| {
            Some((Point::new(row as f64, &difference.estimate)?, format!("at {}", text::shorten(&step.to, 14))))
        };
        let (points, labels) = effects.filter(|(_, it)| it.step.origin == origin).filter_map(point).unzip();
        Series { name: text::title(origin), points, labels }
    };
    let are_choices = results.part == Some(Part::Choices);
    let category = |Step { key, from, .. }: &Step| format!("{}, now {}", glossary.title(key), text::shorten(from, 24));
    let origins: &[_] =
        if are_choices { &[Origin::Assumed] } else { &[Origin::Printed, Origin::Assumed, Origin::Ruling] };
    let bars = Bars {
        axis: difference_axis(results.headline()),
        category_title: String::new(),
        categories: shown.iter().map(|effects| category(effects[0].step)).collect(),
        series: origins.iter().copied().map(of_origin).collect(),
        style: BarStyle::Grouped,
        reference: None,
    };
    let chart =
        super::chart(results, name, format!("What {steps} does to {}", results.headline().name), Plot::Bars(bars));
    let origins = "Printed: the rules state it. Assumed: they are silent. Ruling: they can be read in two ways.";
    let cut =
        format!("These are {} of the {} keys that were moved; the report lists every step.", shown.len(), keys.len());
    let chart = chart.note_if(!are_choices, origins).note("Whiskers show 95% intervals.");
    (!shown.is_empty()).then(|| chart.note_if(shown.len() < keys.len(), &cut))
}
