//! Dungeonauts: a salvage company works gigs to stay ahead of its debts, while its best employees outgrow it.

mod counters;
mod employee;
mod event;
mod expert;
mod moves;
mod narration;
mod odds;
mod policy;
mod rules;
mod season;
mod staff;
mod tags;
#[cfg(test)]
mod tests;

use super::{Game, Mode, built_ins};
use crate::engine::{Outcome, Simulation};
use crate::error::Result;
use crate::params::Sheet;

pub const GAME: Game = Game {
    name: "dungeonauts",
    title: "Dungeonauts",
    credit: "Dungeonauts is an unsigned rules draft, which credits InSpectres and Apocalypse World as its influences.",
    caveat: Some("The economy is assumed, as the draft prints no sums of money: see `tabletune explain dungeonauts`."),
    modes: &[
        Mode {
            name: "season",
            noun: "season",
            summary: "A company works week by week, until the season ends or it goes bankrupt",
            cost: 16,
            metrics: season::Outcome::metrics,
        },
        Mode {
            name: "moves",
            noun: "session",
            summary: "One dungeonaut makes a session's worth of moves, and advances",
            cost: 2,
            metrics: moves::Outcome::metrics,
        },
    ],
    built_ins: built_ins![
        "dungeonauts/season",
        "dungeonauts/moves",
        "dungeonauts/smugglers",
        "dungeonauts/year",
        "dungeonauts/ships-and-docks"
    ],
    read,
    #[cfg(test)]
    foregone: [&["rules.wage=1000"], &["setup.cash=1000"]],
};

/// The rules and the players.
pub struct Table {
    rules: rules::Rules,
    policy: policy::Policy,
    habits: std::sync::OnceLock<policy::Plan>,
}

impl Table {
    fn read(is_season: bool, sheet: &mut Sheet<'_>) -> Self {
        Self {
            rules: rules::Rules::read(is_season, sheet),
            policy: policy::Policy::read(is_season, sheet),
            habits: Default::default(),
        }
    }

    fn habits(&self) -> policy::Plan {
        *self.habits.get_or_init(|| self.policy.habits(|| expert::habits(self)))
    }
}

fn read(mode: &str, sheet: &mut Sheet<'_>) -> Result<Box<dyn Simulation>> {
    let is_season = mode == "season";
    let table = Table::read(is_season, sheet);
    sheet.verdict()?;
    Ok(if is_season { Box::new(table) } else { Box::new(moves::Moves(table)) })
}
