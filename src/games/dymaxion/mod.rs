//! Destination Dymaxion: explorers cross a globe of triangles, gaining flow when they roll well and curbers when
//! they do not.

mod assignment;
mod attempts;
mod counters;
mod crawl;
mod event;
mod expert;
mod globe;
mod narration;
mod odds;
mod party;
mod policy;
mod roll;
mod route_map;
mod rules;
mod terms;
#[cfg(test)]
mod tests;
mod world;

use std::sync::Arc;

use super::built_ins;
use super::earlier::Agent;
use crate::error::Result;
use crate::model::{Binding, Game, Mode, Outcome};
use crate::params::{Section, Sheet};

pub fn game() -> Game {
    Game {
        name: "dymaxion".into(),
        title: "Destination Dymaxion".into(),
        credit: "Destination Dymaxion is by Martin Ackerfors.".into(),
        caveat: None,
        modes: vec![
            Arc::new(Mode {
                name: "crawl".into(),
                noun: "expedition".into(),
                summary: "A party crosses the globe day by day, until it has seen enough zones".into(),
                cost: 40,
                metrics: crawl::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
            Arc::new(Mode {
                name: "attempts".into(),
                noun: "session".into(),
                summary: "One explorer makes a session's worth of attempts, gaining and losing flow".into(),
                cost: 2,
                metrics: attempts::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
        ],
        built_ins: built_ins![
            "dymaxion/crawl",
            "dymaxion/attempts",
            "dymaxion/long-expedition",
            "dymaxion/no-caregiver",
            "dymaxion/ocean-and-drift",
            "dymaxion/spending-flow"
        ],
        agents: Agent::ladder(),
        rulebook: Box::new(read),
    }
}

fn read(mode: &str, sheet: &mut Sheet<'_>) -> Result<Arc<dyn Binding>> {
    let is_crawl = mode == "crawl";
    let rolls = roll::RollRules::read(is_crawl, sheet);
    let policy = policy::Policy::read(is_crawl, sheet);
    let setup = sheet.under(Section::Setup, |sheet| sheet.used_if(!is_crawl, attempts::Setup::read));
    let rules = sheet.used_if(is_crawl, |sheet| rules::Rules::read(rolls, sheet));
    sheet.verdict()?;
    Ok(if is_crawl {
        Arc::new(crawl::Table::new(rules?, policy))
    } else {
        Arc::new(attempts::Attempts::new(rolls, setup, policy))
    })
}
