//! Builds the [`Document`] for a set of results. This file writes the title and opening lines, and hands the body to
//! the submodule for the command that was run.

mod annotated;
mod basis;
mod breakdowns;
mod case;
mod changes;
mod check;
mod compare;
mod dice;
mod even;
mod exact;
mod findings;
mod glossary;
mod habits;

pub mod live;
mod playtests;
mod ranking;
mod replay;
mod report;
mod seats;
mod sensitivity;
mod spread;
mod strategy;
mod sweep;
mod tiers;
mod tournament;
mod tune;

use super::chart::{Chart, Plot};
use crate::params::Section;
use crate::report::document::{Block, Document};
use crate::results::{Command, Results};
use crate::text;

/// Builds the whole document for the results.
pub fn of(results: &Results) -> Document {
    let subject = &results.subject;
    let has_several_scenarios = results.command == Command::Check && !results.parts.is_empty();
    let title = if has_several_scenarios {
        format!("{} scenarios", results.parts.len() + 1)
    } else {
        format!("{}: {}", subject.game_title, subject.title)
    };
    let mut page = Document::new(title);
    page.lead.push(Block::Paragraph(format!("{}.", text::capitalize(&describe_run(results)))));
    if results.command == Command::Report {
        page.lead.extend(subject.notes.clone().map(Block::Quote));
    }
    let changed: Vec<_> = results.parameters.iter().filter(|p| p.is_changed() && p.section != Section::Agent).collect();
    if !changed.is_empty() && !has_several_scenarios {
        let changes: Vec<_> = changed.iter().map(|p| format!("{} = {}", p.key, text::shorten(&p.value, 60))).collect();
        page.lead
            .push(Block::Aside(format!("Changed from the defaults: {}.", text::shorten(&changes.join("; "), 600))));
    }
    let caveats: indexmap::IndexSet<_> = results.with_parts().filter_map(|part| part.subject.caveat.clone()).collect();
    page.lead.extend(caveats.into_iter().chain(incomplete_warning(results)).map(Block::Warning));
    page.lead.extend(results.with_parts().filter(|part| part.part.is_none()).flat_map(case::fallbacks));

    match results.command {
        Command::Run => {
            for case in &results.cases {
                page.summary("Results", case::metrics(results, case));
                page.summary("Figures by group", breakdowns::groups(case));
                page.summary("Your tactics", case::tactics(case).map(Block::from));
                page.detail("Distributions and breakdowns", case::charts(results, case, &results.charts));
            }
        }
        Command::Compare => compare::add(&mut page, results),
        Command::Sweep => sweep::add(&mut page, results),
        Command::Tune if let Some(levelling) = &results.levelling => even::add(&mut page, results, levelling),
        Command::Tune => tune::add(&mut page, results),
        Command::Tiers => tiers::add(&mut page, results),
        Command::Tournament => tournament::add(&mut page, results),
        Command::Playtests => playtests::add(&mut page, results),
        Command::Sensitivity => sensitivity::add(&mut page, results),
        Command::Check => {
            let has_none = results.with_parts().all(|it| it.checks.is_empty());
            page.summary(if has_none { "The rules" } else { "Expectations" }, check::blocks(results));
            let readings: indexmap::IndexSet<_> = results.with_parts().flat_map(|part| &part.readings).collect();
            page.summary("How the files are read", readings.into_iter().cloned().map(Block::Paragraph));
        }
        Command::Report => report::add(&mut page, results),
        Command::Odds | Command::Solve => exact::add(&mut page, results),
        Command::Strategy => strategy::add(&mut page, results),
        Command::Replay => replay::add(&mut page, results),
        // `dice` has no game, agents or parameters, so it shares no part of this page.
        Command::Dice => return dice::page(results),
    }
    if !matches!(results.command, Command::Report | Command::Strategy | Command::Tiers) && results.levelling.is_none() {
        habits::add(&mut page, results);
    }
    page.detail("What it rests on", basis::blocks(results, has_several_scenarios));
    page.deduplicate_chart_names();
    page
}

/// Describes the run, such as "3 cases of 10,000 games each, played by the steady agent, seed 1".
fn describe_run(results: &Results) -> String {
    let trials = |count: u64| text::count(text::thousands(count), &results.subject.noun);
    let played = match (&results.cases[..], results.replays.first()) {
        _ if results.command == Command::Odds => return "exact odds of single rolls".to_owned(),
        _ if results.command == Command::Solve => {
            let agent = Some(&results.subject.agent).filter(|agent| !agent.is_empty());
            return format!(
                "worked out exactly{}",
                agent.map_or_else(String::new, |it| format!(", for the {it} agent"))
            );
        }
        _ if let Some(it) = &results.tournament => {
            return format!("{}, seed {}", tournament::describe(results, it), results.seed);
        }
        _ if let Some(it) = &results.playtests => {
            return format!("{}, seed {}", playtests::describe(results, it), results.seed);
        }
        ([before, _], _) if results.levelling.is_some() => {
            format!("{} before the changes and as many after", trials(before.trials))
        }
        ([], Some(replay)) => format!("trial {}", replay.trial),
        _ if results.command == Command::Check => {
            format!("{} in all", text::count(text::thousands(results.total_trials), "trial"))
        }
        ([], None) => trials(results.total_trials),
        ([only], _) => trials(only.trials),
        ([first, rest @ ..], _) if rest.iter().all(|case| case.trials == first.trials) => {
            format!("{} cases of {} each", text::thousands(results.cases.len() as u64), trials(first.trials))
        }
        (cases, _) => {
            format!("{} cases and {} in all", text::thousands(cases.len() as u64), trials(results.total_trials))
        }
    };
    let parts = results.with_parts().filter(|part| part.command == results.command);
    let mut agents: indexmap::IndexSet<&str> =
        parts.flat_map(|part| &part.cases).map(|case| case.agent.as_str()).collect();
    agents.extend(agents.is_empty().then_some(results.subject.agent.as_str()));
    if results.subject.agents.is_empty() {
        return format!("{played}, seed {}", results.seed);
    }
    let (names, plural) =
        (text::and_list(&Vec::from_iter(&agents)), if agents.len() > 1 || agents[0].contains('/') { "s" } else { "" });
    format!("{played}, played by the {names} agent{plural}, seed {}", results.seed)
}

/// A warning if the results are from an interrupted run or a single shard.
fn incomplete_warning(results: &Results) -> Option<String> {
    match results.shard {
        _ if results.partial => {
            Some("Partial results: the run was interrupted, and these are the trials played until then.".into())
        }
        Some(shard) => Some(format!("Shard {} of {}: join them all with `tabletune render`.", shard.number, shard.of)),
        None => None,
    }
}

/// Makes a chart whose subtitle and notes name the game, the run and any caveats, so that it can be shared on its own.
fn chart(results: &Results, name: &str, title: impl Into<String>, plot: Plot) -> Chart {
    let subject = &results.subject;
    Chart {
        name: name.to_owned(),
        is_from_breakdown: false,
        title: title.into(),
        subtitle: format!("{}: {} · {}", subject.game_title, text::shorten(&subject.title, 100), describe_run(results)),
        notes: subject.caveat.iter().cloned().chain(incomplete_warning(results)).collect(),
        plot,
    }
}
