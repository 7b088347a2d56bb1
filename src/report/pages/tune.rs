//! The page for `tune`, which searches for parameter values that put metrics on target. It shows the best setting,
//! whether fresh trials confirmed it, the runners-up, and a chart of every candidate.

use indexmap::{IndexMap, IndexSet};

use super::{habits, sensitivity, sweep};
use crate::model::Metric;
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{Case, Judgement, Results, Setting, Target, Tuning};
use crate::text;

/// The most "values step over the target" notes that are shown. tuned.csv has them all.
const MAX_STEPS: usize = 20;

pub fn add(page: &mut Document, results: &Results) {
    let Some(tuning) = &results.tuning else { return sweep::add(page, results) };
    let targets: Vec<_> =
        tuning.targets.iter().filter_map(|target| Some((target, results.metric(&target.metric)?))).collect();
    let wanted =
        text::and_list(&targets.iter().map(|(target, metric)| describe_target(target, metric)).collect::<Vec<_>>());
    if tuning.each {
        page.summary("The table", lookup_table(results, tuning, &wanted));
    } else {
        add_best_setting(page, results, tuning, &targets, &wanted);
    }
    let steps = tuning.by_condition.iter().filter_map(|setting| stepped_over(results, &targets, setting));
    let table = by_condition(results, tuning, &targets).map(Block::from);
    page.summary("The best setting for each condition", table.into_iter().chain(steps.take(MAX_STEPS)));
    let is_a_point = targets.iter().any(|(target, _)| target.low == target.high);
    if let Some(last) = page.sections.last_mut().filter(|_| is_a_point && !results.met) {
        last.blocks.push(Block::Aside(
            "A single value is met within 1 point for a rate and 2% otherwise, judged by a stricter interval than the one shown. \
             A band, such as 0.55..0.65, is easier to meet."
                .into(),
        ));
    }
    add_other_sections(page, results, tuning, &targets);
}

fn cases_of<'a>(results: &'a Results, label: &str) -> Vec<&'a Case> {
    results.cases.iter().filter(|case| case.label == label).collect()
}

/// Adds the section on the best setting. `wanted` is the targets in words.
fn add_best_setting(
    page: &mut Document,
    results: &Results,
    tuning: &Tuning,
    targets: &[(&Target, &Metric)],
    wanted: &str,
) {
    let (best, everywhere) = (
        readable_label(&tuning.best.label),
        if tuning.by_condition.is_empty() { "" } else { " under every condition" },
    );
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
    let should_suggest_each = tuning.best.judgement != Judgement::Holds && !tuning.by_condition.is_empty();
    let each = should_suggest_each
        .then(|| Block::Paragraph("To give each condition a setting of its own, add `--each`.".into()));
    let cases = cases_of(results, &tuning.best.label);
    let blocks = [verdict].into_iter().chain(stepped_over(results, targets, &tuning.best)).chain(each);
    let blocks = blocks.chain([estimates(results, targets, cases.clone()).into()]);
    page.summary("The best setting", blocks.chain(habits::differences(results, cases)));
}

/// If two adjacent values bracket the target and neither meets it, a sentence that gives the result of each.
fn stepped_over(results: &Results, targets: &[(&Target, &Metric)], setting: &Setting) -> Option<Block> {
    let (_, metric) = targets.first()?;
    let gives = |label: &String| {
        let figure = Unit::of(metric).figure(&results.tuned(&setting.condition, label)?.estimate(metric));
        Some(format!("{} gives {figure}", readable_label(label)))
    };
    let (near, far) = (gives(&setting.label)?, gives(setting.beyond.as_ref()?)?);
    let under = if setting.condition.is_empty() {
        String::new()
    } else {
        format!("with {}, ", readable_label(&setting.condition))
    };
    Some(Block::Paragraph(text::capitalize(&format!("{under}the values step over the target: {near}, and {far}."))))
}

/// For `--each`: the verdict, and a look-up table of the best setting for each condition, as a rulebook would print it.
/// If the conditions have several keys, the last key gives the columns and the others give the rows.
fn lookup_table(results: &Results, tuning: &Tuning, wanted: &str) -> Vec<Block> {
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
        let (tuned, conditions): (Vec<_>, Vec<_>) =
            case.settings.iter().partition(|(key, _)| keys.contains(&key.as_str()));
        let mut row_key: Vec<_> = conditions.iter().map(|(_, value)| value.as_str()).collect();
        let column = if row_key.len() > 1 { row_key.pop().unwrap_or_default() } else { "" };
        let values: Vec<_> = tuned.iter().map(|(_, value)| value.as_str()).collect();
        let mark = if setting.judgement == Judgement::Holds { "" } else { "*" };
        rows.entry(row_key).or_default().insert(column, format!("{}{mark}", values.join(", ")));
        columns.insert(column);
        across = conditions.iter().map(|(key, _)| key.as_str()).collect();
    }
    let top = if across.len() > 1 { across.pop() } else { None };
    let title = |column: &&str| top.map_or_else(|| keys.join(", "), |key| format!("{key} = {column}"));
    let titles = across.iter().map(|key| ((*key).to_owned(), Content::Name));
    let table = Table::new(titles.chain(columns.iter().map(|column| (title(column), Content::Number))));
    let table = table.rows(rows.iter().map(|(row_key, cells)| {
        let cells = columns.iter().map(|column| cells.get(column).cloned().unwrap_or_default());
        row_key.iter().map(|value| (*value).to_owned()).chain(cells)
    }));
    vec![verdict, Block::Paragraph(format!("What to set {} to:", text::and_list(&keys))), table.into()]
}

/// Adds the remaining sections: runners-up, sensitivity at the nearest setting, the chart, and the tuned scenario.
fn add_other_sections(page: &mut Document, results: &Results, tuning: &Tuning, targets: &[(&Target, &Metric)]) {
    let runners_up: Vec<_> = tuning.runners_up.iter().flat_map(|label| cases_of(results, label)).collect();
    page.summary("Runners-up", (!runners_up.is_empty()).then(|| estimates(results, targets, runners_up).into()));
    let keys = cases_of(results, &tuning.best.label).into_iter().take(1).flat_map(|case| case.settings.keys());
    let conditions: Vec<_> = keys.filter(|key| results.varied.iter().all(|axis| axis.key != **key)).collect();
    let start = match &conditions[..] {
        [] => "at the nearest setting".to_owned(),
        keys => format!("at the nearest setting with the scenario's own {}", text::and_list(keys)),
    };
    for part in &results.parts {
        page.summary("Keys that move the metric most, from the nearest setting", sensitivity::summary(part, &start, 5));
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

/// A case's label for a sentence: `a=1;b=2` becomes `a = 1, b = 2`.
fn readable_label(label: &str) -> String {
    label.replace('=', " = ").replace(';', ", ")
}

pub fn describe_target(target: &Target, metric: &Metric) -> String {
    let name = &metric.name;
    match [target.low, target.high].map(|end| end.map(|value| Unit::of(metric).exactly(value))) {
        [Some(low), Some(high)] if low == high => format!("{name} = {low}"),
        [Some(low), Some(high)] => format!("{name} from {low} to {high}"),
        [Some(low), None] => format!("{name} at {low} or more"),
        [None, high] => format!("{name} at {} or less", high.unwrap_or_default()),
    }
}

/// A table with a row for each case: its settings, its estimates of the target metrics, and its number of trials.
fn estimates(results: &Results, targets: &[(&Target, &Metric)], cases: Vec<&Case>) -> Table {
    let keys: Vec<&String> = cases
        .first()
        .map_or_else(|| results.varied.iter().map(|axis| &axis.key).collect(), |case| case.settings.keys().collect());
    let metrics = targets
        .iter()
        .flat_map(|(_, metric)| [(metric.name.as_str(), Content::Number), ("95% interval", Content::Number)]);
    let columns =
        keys.iter().map(|key| (key.as_str(), Content::Name)).chain(metrics).chain([("trials", Content::Number)]);
    Table::new(columns).rows(cases.iter().map(|case| {
        let estimates = targets.iter().flat_map(|(_, metric)| {
            [Unit::of(metric).figure(&case.estimate(metric)), Unit::of(metric).interval(&case.estimate(metric))]
        });
        keys.iter()
            .map(|key| case.settings.get(*key).cloned().unwrap_or_default())
            .chain(estimates)
            .chain([text::thousands(case.trials)])
            .collect::<Vec<_>>()
    }))
}

/// A table of each condition's best setting, and whether it meets the target. `None` if there are no conditions.
fn by_condition(results: &Results, tuning: &Tuning, targets: &[(&Target, &Metric)]) -> Option<Table> {
    let winner = |setting: &Setting| Some((results.tuned(&setting.condition, &setting.label)?, setting.verdict()));
    let winners: Vec<_> = tuning.by_condition.iter().filter_map(winner).collect();
    let mut table = estimates(results, targets, winners.iter().map(|(case, _)| *case).collect());
    table.columns.extend(Table::new([("target", Content::Name)]).columns);
    for (row, (_, verdict)) in table.rows.iter_mut().zip(&winners) {
        row.push((*verdict).into());
    }
    (!winners.is_empty()).then_some(table)
}
