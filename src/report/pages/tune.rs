//! The outcome of a search for settings.

use indexmap::{IndexMap, IndexSet};

use super::{habits, sensitivity, sweep};
use crate::model::Metric;
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{Case, Judgement, Results, Setting, Target, Tuning};
use crate::text;

/// tuned.csv has them all.
const MOST_STEPS: usize = 20;

pub fn add(page: &mut Document, results: &Results) {
    let Some(tuning) = &results.tuning else { return sweep::add(page, results) };
    let targets: Vec<_> =
        tuning.targets.iter().filter_map(|target| Some((target, results.metric(&target.metric)?))).collect();
    let wanted = text::and_list(&targets.iter().map(|(target, metric)| describe(target, metric)).collect::<Vec<_>>());
    if tuning.each {
        page.summary("The table", for_a_rulebook(results, tuning, &wanted));
    } else {
        the_best(page, results, tuning, &targets, &wanted);
    }
    let steps = tuning.by_condition.iter().filter_map(|setting| stepped_over(results, &targets, setting));
    let table = by_condition(results, tuning, &targets).map(Block::from);
    page.summary("The best setting for each condition", table.into_iter().chain(steps.take(MOST_STEPS)));
    let is_a_point = targets.iter().any(|(target, _)| target.low == target.high);
    if let Some(last) = page.sections.last_mut().filter(|_| is_a_point && !results.met) {
        last.blocks.push(Block::Aside(
            "A single value is met within 1 point for a rate and 2% otherwise, judged by a stricter interval than the one shown. \
             A band, such as 0.55..0.65, is easier to meet."
                .into(),
        ));
    }
    the_others(page, results, tuning, &targets);
}

fn cases_of<'a>(results: &'a Results, label: &str) -> Vec<&'a Case> {
    results.cases.iter().filter(|case| case.label == label).collect()
}

fn the_best(page: &mut Document, results: &Results, tuning: &Tuning, targets: &[(&Target, &Metric)], wanted: &str) {
    let (best, everywhere) =
        (spaced(&tuning.best.label), if tuning.by_condition.is_empty() { "" } else { " under every condition" });
    let verdict = match tuning.best.judgement {
        Judgement::Holds => {
            Block::Paragraph(format!("{best} meets the target of {wanted}{everywhere}, confirmed on fresh trials."))
        }
        Judgement::Undecided => Block::Warning(format!(
            "{best} is nearest to the target of {wanted}, but the trials ran out before they could tell whether it meets it{everywhere}."
        )),
        Judgement::Fails => {
            Block::Warning(format!("No setting meets the target of {wanted}{everywhere}. The nearest is {best}."))
        }
    };
    let is_better_apart = tuning.best.judgement != Judgement::Holds && !tuning.by_condition.is_empty();
    let each =
        is_better_apart.then(|| Block::Paragraph("To give each condition a setting of its own, add `--each`.".into()));
    let cases = cases_of(results, &tuning.best.label);
    let blocks = [verdict].into_iter().chain(stepped_over(results, targets, &tuning.best)).chain(each);
    let blocks = blocks.chain([figures(results, targets, cases.clone()).into()]);
    page.summary("The best setting", blocks.chain(habits::differences(results, cases)));
}

/// Both neighbours of a target that no value hits.
fn stepped_over(results: &Results, targets: &[(&Target, &Metric)], setting: &Setting) -> Option<Block> {
    let (_, metric) = targets.first()?;
    let gives = |label: &String| {
        let figure = Unit::of(metric).figure(&results.tuned(&setting.condition, label)?.estimate(metric));
        Some(format!("{} gives {figure}", spaced(label)))
    };
    let (near, far) = (gives(&setting.label)?, gives(setting.beyond.as_ref()?)?);
    let under =
        if setting.condition.is_empty() { String::new() } else { format!("with {}, ", spaced(&setting.condition)) };
    Some(Block::Paragraph(text::capitalize(&format!("{under}the values step over the target: {near}, and {far}."))))
}

/// The verdict, and the settings in a grid: the last key of the conditions along the top, if there are several.
fn for_a_rulebook(results: &Results, tuning: &Tuning, wanted: &str) -> Vec<Block> {
    let (all, keys) = (tuning.by_condition.len(), Vec::from_iter(results.varied.iter().map(|axis| axis.key.as_str())));
    let verdict = match tuning.by_condition.iter().filter(|setting| setting.judgement != Judgement::Holds).count() {
        0 => Block::Paragraph(format!("Each condition meets the target of {wanted}, confirmed on fresh trials.")),
        missed => Block::Warning(format!(
            "The target of {wanted} is not confirmed for {missed} of {}. A * marks those, which have the nearest setting.",
            text::count(all, "condition")
        )),
    };
    let (mut rows, mut columns, mut across) =
        (IndexMap::<Vec<&str>, IndexMap<&str, String>>::new(), IndexSet::new(), Vec::new());
    for setting in &tuning.by_condition {
        let Some(case) = results.tuned(&setting.condition, &setting.label) else { continue };
        let (own, conditions): (Vec<_>, Vec<_>) =
            case.settings.iter().partition(|(key, _)| keys.contains(&key.as_str()));
        let mut place: Vec<_> = conditions.iter().map(|(_, value)| value.as_str()).collect();
        let column = if place.len() > 1 { place.pop().unwrap_or_default() } else { "" };
        let values: Vec<_> = own.iter().map(|(_, value)| value.as_str()).collect();
        let mark = if setting.judgement == Judgement::Holds { "" } else { "*" };
        rows.entry(place).or_default().insert(column, format!("{}{mark}", values.join(", ")));
        columns.insert(column);
        across = conditions.iter().map(|(key, _)| key.as_str()).collect();
    }
    let top = if across.len() > 1 { across.pop() } else { None };
    let title = |column: &&str| top.map_or_else(|| keys.join(", "), |key| format!("{key} = {column}"));
    let titles = across.iter().map(|key| ((*key).to_owned(), Content::Name));
    let table = Table::new(titles.chain(columns.iter().map(|column| (title(column), Content::Number))));
    let table = table.rows(rows.iter().map(|(place, cells)| {
        let cells = columns.iter().map(|column| cells.get(column).cloned().unwrap_or_default());
        place.iter().map(|value| (*value).to_owned()).chain(cells)
    }));
    vec![verdict, Block::Paragraph(format!("What to set {} to:", text::and_list(&keys))), table.into()]
}

fn the_others(page: &mut Document, results: &Results, tuning: &Tuning, targets: &[(&Target, &Metric)]) {
    let runners_up: Vec<_> = tuning.runners_up.iter().flat_map(|label| cases_of(results, label)).collect();
    page.summary("Runners-up", (!runners_up.is_empty()).then(|| figures(results, targets, runners_up).into()));
    let keys = cases_of(results, &tuning.best.label).into_iter().take(1).flat_map(|case| case.settings.keys());
    let conditions: Vec<_> = keys.filter(|key| results.varied.iter().all(|axis| axis.key != **key)).collect();
    let start = match &conditions[..] {
        [] => "at the nearest setting".to_owned(),
        keys => format!("at the nearest setting with the scenario's own {}", text::and_list(keys)),
    };
    for levers in &results.parts {
        page.summary(
            "Keys that move the metric most, from the nearest setting",
            sensitivity::summary(levers, &start, 5),
        );
    }

    let chart = sweep::chart(results, results.headline(), "tuning", &results.cases.iter().collect::<Vec<_>>()).map(
        |mut chart| {
            if let (lines @ [_, ..], Some((target, _))) = (&mut chart.plot.lines_mut()[..], targets.first()) {
                lines
                    .iter_mut()
                    .for_each(|lines| lines.target = target.low.or(target.high).zip(target.high.or(target.low)));
                let is_open = target.low.xor(target.high).is_some();
                chart.notes.push(
                    if is_open {
                        "The grey line is where the target begins."
                    } else {
                        "The grey line or strip is the target."
                    }
                    .into(),
                );
            }
            chart.note("Settings far from the target were dropped early, so their figures are rougher.").into()
        },
    );
    page.detail("Everything that was tried", chart);
    page.detail("The tuned scenario", [Block::Code(tuning.scenario.clone())]);
}

fn spaced(label: &str) -> String {
    label.replace('=', " = ").replace(';', ", ")
}

fn describe(target: &Target, metric: &Metric) -> String {
    let name = &metric.name;
    match [target.low, target.high].map(|end| end.map(|value| Unit::of(metric).exactly(value))) {
        [Some(low), Some(high)] if low == high => format!("{name} = {low}"),
        [Some(low), Some(high)] => format!("{name} from {low} to {high}"),
        [Some(low), None] => format!("{name} at {low} or more"),
        [None, high] => format!("{name} at {} or less", high.unwrap_or_default()),
    }
}

fn figures(results: &Results, targets: &[(&Target, &Metric)], cases: Vec<&Case>) -> Table {
    let keys: Vec<&String> = cases
        .first()
        .map_or_else(|| results.varied.iter().map(|axis| &axis.key).collect(), |case| case.settings.keys().collect());
    let metrics = targets
        .iter()
        .flat_map(|(_, metric)| [(metric.name.as_str(), Content::Number), ("95% interval", Content::Number)]);
    let columns =
        keys.iter().map(|key| (key.as_str(), Content::Name)).chain(metrics).chain([("trials", Content::Number)]);
    Table::new(columns).rows(cases.iter().map(|case| {
        let figures = targets.iter().flat_map(|(_, metric)| {
            [Unit::of(metric).figure(&case.estimate(metric)), Unit::of(metric).interval(&case.estimate(metric))]
        });
        keys.iter()
            .map(|key| case.settings.get(*key).cloned().unwrap_or_default())
            .chain(figures)
            .chain([text::thousands(case.trials)])
            .collect::<Vec<_>>()
    }))
}

fn by_condition(results: &Results, tuning: &Tuning, targets: &[(&Target, &Metric)]) -> Option<Table> {
    let winner = |setting: &Setting| Some((results.tuned(&setting.condition, &setting.label)?, setting.verdict()));
    let winners: Vec<_> = tuning.by_condition.iter().filter_map(winner).collect();
    let mut table = figures(results, targets, winners.iter().map(|(case, _)| *case).collect());
    table.columns.extend(Table::new([("target", Content::Name)]).columns);
    for (row, (_, verdict)) in table.rows.iter_mut().zip(&winners) {
        row.push((*verdict).into());
    }
    (!winners.is_empty()).then_some(table)
}
