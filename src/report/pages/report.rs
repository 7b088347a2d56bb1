//! The page for `report`, the full balance report: the findings and headline figures, and then a section for each
//! sub-experiment (the ladder of agents, variants, removals, sensitivity and so on).

use super::case::{self, WHISKERS};
use super::glossary::Glossary;
use super::{annotated, breakdowns, changes, check, compare, findings, habits, replay, seats, sensitivity, strategy};
use crate::model::{Form, Topic, View};
use crate::params::Section;
use crate::report::chart::{Axis, BarStyle, Bars, Plot, Series};
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{Case, Part, Results};
use crate::text;

pub fn add(page: &mut Document, results: &Results) {
    let Some(base) = results.cases.first() else { return };
    let glossary = Glossary::of(results);
    page.summary(
        "Findings",
        [Block::Findings(findings::of(results, base)), Block::Aside(findings::scope(results, base))],
    );
    page.summary("Headline figures", case::metrics(results, base));
    if let Some(part) = results.part(Part::HouseRule) {
        let introduction = "The same game without this file's own rules, with the same settings and on the same dice.";
        let overlays = compare::breakdown_overlays(part, &results.charts, ["With the house rule", "Without it"]);
        let blocks = compare::table(part).into_iter().chain(changes::tables(part, Some(["with it", "without it"])));
        page.detail(
            "The house rule",
            [Block::Paragraph(introduction.into())].into_iter().chain(blocks).chain(overlays),
        );
    }
    page.summary("Expectations", check::blocks(results));
    page.summary("Your tactics", case::tactics(base).map(Block::from));
    // The strategy guide includes everything that the habits section would say.
    if results.strategy.is_none() {
        habits::add(page, results);
    }
    page.summary("How to play", strategy::guide(results));
    page.detail("How the expert learnt", strategy::training(results));
    let charts = case::charts(results, base, &views(results, base));
    page.detail("Distributions and breakdowns", charts.into_iter().chain(breakdowns::groups(base)));
    if let Some(ladder) = results.part(Part::Ladder) {
        page.detail("The ladder of agents", self::ladder(ladder));
    }
    page.detail("The seats", strategy::seats(results).into_iter().chain(seats::by_agent(results)));
    page.detail("One seat against the rest", seats::rivalry(results));
    if let Some(choices) = results.part(Part::Choices) {
        let introduction =
            "The fixed agent always makes the same choices, so each can be changed alone to see what it is worth.";
        page.detail(
            "Choices",
            [Block::Paragraph(introduction.into())]
                .into_iter()
                .chain(sensitivity::details(choices, "choices", glossary)),
        );
    }
    if let Some(variants) = results.part(Part::Variants) {
        page.detail(
            "Variants",
            compare::table(variants)
                .into_iter()
                .chain(compare::forest(variants, "variants", glossary).map(Block::from))
                .chain(changes::tables(variants, None)),
        );
    }
    if let Some(removals) = results.part(Part::Removals) {
        let introduction = format!(
            "What each part of the party is worth: the same game without it, where the rules allow that. {}",
            text::capitalize(findings::ONE_SMALLER)
        );
        let chart = compare::forest(removals, "removals", glossary).map(Block::from);
        page.detail(
            "Removals",
            [Block::Paragraph(introduction)].into_iter().chain(compare::table(removals)).chain(chart),
        );
    }
    if let Some(builds) = results.part(Part::Builds) {
        let introduction = "What each seat's role and perk is worth: the same party without it. An explorer without a role \
            still rolls and helps, but has no qualities, skills or perk. A perk that is not modelled is left out.";
        let chart = compare::forest(builds, "builds", glossary).map(Block::from);
        page.detail(
            "Roles and perks",
            [Block::Paragraph(introduction.into())].into_iter().chain(compare::table(builds)).chain(chart),
        );
    }
    if let Some(rules) = results.part(Part::Rules) {
        let introduction = "Each number was moved one step each way and each switch flipped, one at a time. \
            A step is 1 for a number and 0.05 for a chance.";
        let uncertain_rules = sensitivity::tornado(
            rules,
            "guesses",
            "a ruling or an assumption",
            &sensitivity::ranked_uncertain_rules(rules),
            glossary,
        );
        let rulings_for_best_agent = results.part(Part::Rulings).into_iter().flat_map(|rulings| {
            let introduction = format!(
                "A ruling can matter more to good players, so the {} agent tried each too.",
                rulings.subject.agent
            );
            [Block::Paragraph(introduction)].into_iter().chain(sensitivity::details(rulings, "rulings", glossary))
        });
        let blocks =
            [Block::Paragraph(introduction.into())].into_iter().chain(sensitivity::details(rules, "tornado", glossary));
        page.detail(
            "Sensitivity",
            blocks
                .chain(habits::differences(rules, []))
                .chain(uncertain_rules.map(Block::from))
                .chain(rulings_for_best_agent),
        );
    }
    page.detail("The rules, annotated", annotated::blocks(results));
    let replays = (1..).zip(&results.replays).map(|(number, replayed)| {
        Block::Folded(
            format!("{} (trial {})", replayed.title, replayed.trial),
            replay::blocks(results, replayed, &format!("route_{number}")),
        )
    });
    page.detail("Two games, replayed", replays);
}

/// The game's own charts, and one for each other breakdown that a finding can be about.
fn views(results: &Results, base: &Case) -> Vec<View> {
    let breakdowns = base.counts.iter().flat_map(|counts| &counts.breakdowns);
    let others = breakdowns.filter(|breakdown| {
        matches!(breakdown.topic, Topic::Rules | Topic::Players)
            && results.charts.iter().all(|view| view.name != breakdown.name)
    });
    results.charts.iter().cloned().chain(others.map(|breakdown| View::new(&breakdown.name, Form::Bars))).collect()
}

/// The agent that every rung of the ladder plays against, if there is an opponent.
pub fn opponent(results: &Results) -> Option<&str> {
    let has_decisions =
        results.strategy.as_ref().is_none_or(|strategy| strategy.choices.iter().any(|advice| advice.is_opposed));
    let key = results.parameters.iter().find(|it| it.section == Section::Opponent && has_decisions)?;
    Some(if key.is_changed() { key.value.trim_matches('"') } else { &results.subject.agent })
}

/// The cases of a ladder, which plays the same scenario with each agent, from the weakest agent up.
pub fn rungs(ladder: &Results) -> Vec<&Case> {
    let agents = ladder.varied.iter().flat_map(|axis| &axis.values);
    agents.filter_map(|agent| ladder.cases.iter().find(|case| case.agent == *agent)).collect()
}

/// The ladder's section: a description of each agent, a chart of the headline metric, and a table of all metrics.
pub fn ladder(ladder: &Results) -> Vec<Block> {
    let (rungs, metric) = (rungs(ladder), ladder.headline());
    let bars = Bars {
        axis: Axis::new(&metric.meaning, Unit::of(metric)),
        category_title: "Agent".into(),
        categories: rungs.iter().map(|case| text::title(&case.agent)).collect(),
        series: vec![Series::of(&metric.name, rungs.iter().map(|case| case.estimate(metric)))],
        style: BarStyle::Grouped,
        reference: None,
    };
    let chart = super::chart(ladder, "ladder", format!("How {} depends on who plays", metric.name), Plot::Bars(bars));
    let columns =
        [("metric", Content::Name)].into_iter().chain(rungs.iter().map(|case| (case.agent.as_str(), Content::Number)));
    let rows = ladder.listed_metrics().map(|metric| {
        [metric.name.clone()]
            .into_iter()
            .chain(rungs.iter().map(|case| Unit::of(metric).figure(&case.estimate(metric))))
    });
    let on_the_ladder = ladder.subject.agents.iter().filter(|agent| rungs.iter().any(|case| case.agent == agent.name));
    let descriptions: Vec<_> = on_the_ladder.map(|it| format!("the {} agent {}", it.name, it.manner)).collect();
    vec![
        Block::Paragraph(format!("{}.", text::capitalize(&text::and_list(&descriptions)))),
        chart.note(WHISKERS).into(),
        Block::Folded("Every metric, by agent".into(), vec![Table::new(columns).rows(rows).into()]),
    ]
}
