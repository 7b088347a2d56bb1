//! The outcome of a search for settings.

use super::{habits, sensitivity, sweep};
use crate::model::Metric;

use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{Case, Judgement, Results, Target, Tuning};
use crate::text;

pub fn add(page: &mut Document, results: &Results) {
    let Some(tuning) = &results.tuning else { return sweep::add(page, results) };
    let targets: Vec<_> =
        tuning.targets.iter().filter_map(|target| Some((target, results.metric(&target.metric)?))).collect();
    let wanted = text::and_list(&targets.iter().map(|(target, metric)| describe(target, metric)).collect::<Vec<_>>());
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
    let cases_of = |label: &String| results.cases.iter().filter(|case| case.label == *label).collect::<Vec<_>>();
    let table = |cases: Vec<&Case>| figures(results, &targets, cases).into();
    page.summary(
        "The best setting",
        [verdict, table(cases_of(&tuning.best.label))]
            .into_iter()
            .chain(habits::differences(results, cases_of(&tuning.best.label))),
    );
    page.summary("The best setting for each condition", by_condition(results, tuning, &targets).map(Block::from));
    let runners_up: Vec<_> = tuning.runners_up.iter().flat_map(cases_of).collect();
    page.summary("Runners-up", (!runners_up.is_empty()).then(|| table(runners_up)));
    for levers in &results.parts {
        page.summary(
            "Keys that move the metric most, from the nearest setting",
            sensitivity::summary(levers, "at the nearest setting", 5),
        );
    }

    let chart = sweep::chart(results, "tuning", &results.cases.iter().collect::<Vec<_>>()).map(|mut chart| {
        if let (lines @ [_, ..], Some((target, _))) = (&mut chart.plot.lines_mut()[..], targets.first()) {
            lines.iter_mut().for_each(|lines| lines.target = Some((target.low, target.high)));
            chart.notes.push("The grey line or strip is the target.".into());
        }
        chart.note("Settings far from the target were dropped early, so their figures are rougher.").into()
    });
    page.detail("Everything that was tried", chart);
    page.detail("The tuned scenario", [Block::Code(tuning.scenario.clone())]);
}

fn spaced(label: &str) -> String {
    label.replace('=', " = ").replace(';', ", ")
}

fn describe(target: &Target, metric: &Metric) -> String {
    let [low, high] = [target.low, target.high].map(|value| Unit::of(metric).exactly(value));
    if low == high { format!("{} = {low}", metric.name) } else { format!("{} from {low} to {high}", metric.name) }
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

/// A table for a rulebook.
fn by_condition(results: &Results, tuning: &Tuning, targets: &[(&Target, &Metric)]) -> Option<Table> {
    let winner = |setting: &crate::results::Setting| {
        Some((
            results.cases.iter().find(|case| case.label == setting.label && case.condition == setting.condition)?,
            setting.judgement,
        ))
    };
    let winners: Vec<_> = tuning.by_condition.iter().filter_map(winner).collect();
    let mut table = figures(results, targets, winners.iter().map(|(case, _)| *case).collect());
    table.columns.extend(Table::new([("target", Content::Name)]).columns);
    for (row, (_, judgement)) in table.rows.iter_mut().zip(&winners) {
        row.push(["met", "too close to call", "not met"][*judgement as usize].into());
    }
    (!winners.is_empty()).then_some(table)
}
