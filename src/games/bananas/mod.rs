//! Dungeons & Bananas: a party rolls pools of red, blue and yellow dice to empty a pile of stones before trouble
//! passes its limit.

mod adventure;
mod challenge;
mod counters;
mod event;
mod expert;
mod hindrance;
mod marks;
mod modes;
mod narration;
mod odds;
mod outlook;
mod party;
mod policy;
mod pool;
mod position;
mod rules;
mod solver;
mod spending;
#[cfg(test)]
mod tests;
mod trouble_list;

use std::sync::Arc;

use super::earlier::Agent;
use super::built_ins;
use crate::model::{Game, Mode, Outcome};

pub fn game() -> Game {
    Game {
        name: "bananas".into(),
        title: "Dungeons & Bananas".into(),
        credit: "Dungeons & Bananas was designed by Simon Pettersson, with text by Jonatan Kilhamn.".into(),
        caveat: None,
        modes: vec![
            Arc::new(Mode {
                name: "challenge".into(),
                noun: "challenge".into(),
                summary: "One challenge, met by a fresh party".into(),
                cost: 1,
                metrics: challenge::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
            Arc::new(Mode {
                name: "adventure".into(),
                noun: "adventure".into(),
                summary: "Challenges along a list of places, with spending in between".into(),
                cost: 8,
                metrics: adventure::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
            Arc::new(Mode {
                name: "campaign".into(),
                noun: "campaign".into(),
                summary: "Adventures in a row, levelling up after each win".into(),
                cost: 25,
                metrics: adventure::Campaign::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
        ],
        built_ins: built_ins![
            "bananas/challenge",
            "bananas/adventure",
            "bananas/campaign",
            "bananas/sleeping-king",
            "bananas/gorilla-god",
            "bananas/space-emperor",
            "bananas/sanctuary",
            "bananas/finishing-roll",
            "bananas/party-size",
        ],
        agents: Agent::ladder(),
        rulebook: Box::new(modes::read),
    }
}
