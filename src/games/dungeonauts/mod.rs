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

use std::sync::Arc;

use super::agents::Agent;
use super::built_ins;
use crate::error::Result;
use crate::model::{Binding, Game, Mode, Outcome};
use crate::params::Sheet;

pub fn game() -> Game {
    Game {
        name: "dungeonauts".into(),
        title: "Dungeonauts".into(),
        credit:
            "Dungeonauts is an unsigned rules draft, which credits InSpectres and Apocalypse World as its influences."
                .into(),
        caveat: Some(
            "The economy is assumed, as the draft prints no sums of money: see `tabletune explain dungeonauts`.".into(),
        ),
        modes: vec![
            Arc::new(Mode {
                name: "season".into(),
                noun: "season".into(),
                summary: "A company works week by week, until the season ends or it goes bankrupt".into(),
                cost: 16,
                metrics: season::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
            Arc::new(Mode {
                name: "moves".into(),
                noun: "session".into(),
                summary: "One dungeonaut makes a session's worth of moves, and advances".into(),
                cost: 2,
                metrics: moves::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
        ],
        built_ins: built_ins![
            "dungeonauts/season",
            "dungeonauts/moves",
            "dungeonauts/smugglers",
            "dungeonauts/year",
            "dungeonauts/ships-and-docks"
        ],
        agents: Agent::ladder(),
        rulebook: Box::new(read),
    }
}

/// The rules and the players.
pub struct Table {
    rules: rules::Rules,
    policy: policy::Policy,
}

impl Table {
    fn read(is_season: bool, sheet: &mut Sheet<'_>) -> Self {
        Self { rules: rules::Rules::read(is_season, sheet), policy: policy::Policy::read(is_season, sheet) }
    }
}

fn read(mode: &str, sheet: &mut Sheet<'_>) -> Result<Arc<dyn Binding>> {
    let is_season = mode == "season";
    let table = Table::read(is_season, sheet);
    sheet.verdict()?;
    Ok(if is_season { Arc::new(table) } else { Arc::new(moves::Moves(table)) })
}
