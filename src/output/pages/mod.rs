//! What each command has to say, as a [`Document`].

mod case;
pub mod reference;
mod replay;

use super::chart::{Chart, Plot};
use super::document::{Block, Document};
use crate::results::{Command, Results};
use crate::text;

pub fn of(results: &Results) -> Document {
    let subject = &results.subject;
    let mut page = Document::new(format!("{}: {}", subject.game_title, subject.title));
    page.lead.push(Block::Paragraph(format!("{}.", text::capitalize(&effort(results)))));
    let changed: Vec<_> = results.parameters.iter().filter(|p| p.is_changed() && p.key != "policy.name").collect();
    if !changed.is_empty() {
        let changes: Vec<_> = changed.iter().map(|p| format!("{} = {}", p.key, text::shorten(&p.value, 60))).collect();
        page.lead.push(Block::Aside(format!("Changed from the defaults: {}.", changes.join("; "))));
    }
    page.lead.extend(subject.caveat.clone().map(Block::Warning));

    match results.command {
        Command::Run => {
            for case in &results.cases {
                page.summary("Results", case::metrics(results, case));
                page.detail("Distributions and breakdowns", case::charts(results, case));
            }
        }
        Command::Replay => replay::add(&mut page, results),
    }
    page
}

/// How much was played, and by whom.
fn effort(results: &Results) -> String {
    let (subject, seed) = (&results.subject, results.seed);
    let played = match (results.replays.first(), results.cases.first()) {
        (Some(replay), None) => format!("trial {}", replay.trial),
        (_, case) => text::count(text::thousands(case.map_or(results.total_trials, |case| case.trials)), &subject.noun),
    };
    format!("{played}, played by the {} agent, seed {seed}", subject.agent)
}

/// A chart that says what it is about, so that it can travel alone.
fn chart(results: &Results, name: &str, title: impl Into<String>, plot: Plot) -> Chart {
    let subject = &results.subject;
    Chart {
        name: name.to_owned(),
        title: title.into(),
        subtitle: format!("{}: {} · {}", subject.game_title, text::shorten(&subject.title, 100), effort(results)),
        notes: subject.caveat.iter().cloned().collect(),
        plot,
    }
}
