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

use super::{Game, Mode, built_ins};
use crate::engine::Outcome;

pub const GAME: Game = Game {
    name: "bananas",
    title: "Dungeons & Bananas",
    credit: "Dungeons & Bananas was designed by Simon Pettersson, with text by Jonatan Kilhamn.",
    caveat: None,
    modes: &[
        Mode {
            name: "challenge",
            noun: "challenge",
            summary: "One challenge, met by a fresh party",
            cost: 1,
            metrics: challenge::Outcome::metrics,
        },
        Mode {
            name: "adventure",
            noun: "adventure",
            summary: "Challenges along a list of places, with spending in between",
            cost: 8,
            metrics: adventure::Outcome::metrics,
        },
        Mode {
            name: "campaign",
            noun: "campaign",
            summary: "Adventures in a row, levelling up after each win",
            cost: 25,
            metrics: adventure::Campaign::metrics,
        },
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
    read: modes::read,
    #[cfg(test)]
    foregone: [&["rules.pile_extra=1000"], &["rules.limit_extra=1000"]],
};
