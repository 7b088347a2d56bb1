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

use super::{Game, Mode, built_ins};
use crate::engine::{Outcome, Simulation};
use crate::error::Result;
use crate::params::Sheet;

pub const GAME: Game = Game {
    name: "dymaxion",
    title: "Destination Dymaxion",
    credit: "Destination Dymaxion is by Martin Ackerfors.",
    caveat: None,
    modes: &[
        Mode {
            name: "crawl",
            noun: "expedition",
            summary: "A party crosses the globe day by day, until it has seen enough zones",
            cost: 40,
            metrics: crawl::Outcome::metrics,
        },
        Mode {
            name: "attempts",
            noun: "session",
            summary: "One explorer makes a session's worth of attempts, gaining and losing flow",
            cost: 2,
            metrics: attempts::Outcome::metrics,
        },
    ],
    built_ins: built_ins![
        "dymaxion/crawl",
        "dymaxion/attempts",
        "dymaxion/long-expedition",
        "dymaxion/no-caregiver",
        "dymaxion/ocean-and-drift",
        "dymaxion/spending-flow"
    ],
    read,
    #[cfg(test)]
    foregone: [&["setup.days=2"], &["setup.zones=1", "rules.down_at=9", "rules.trauma.down_on=-100"]],
};

fn read(mode: &str, sheet: &mut Sheet<'_>) -> Result<Box<dyn Simulation>> {
    let is_crawl = mode == "crawl";
    let rolls = roll::RollRules::read(is_crawl, sheet);
    let policy = policy::Policy::read(is_crawl, sheet);
    let setup = sheet.used_if(!is_crawl, attempts::Setup::read);
    let rules = sheet.used_if(is_crawl, |sheet| rules::Rules::read(rolls, sheet));
    sheet.verdict()?;
    Ok(if is_crawl {
        Box::new(crawl::Table::new(rules?, policy))
    } else {
        Box::new(attempts::Attempts::new(rolls, setup, policy))
    })
}
