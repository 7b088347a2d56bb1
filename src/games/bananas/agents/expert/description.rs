//! Summarises the expert's table as three habits for reports: how many blue dice it takes in three typical situations.
//!
//! Each habit is read at the piles where the chance of winning is about 50%, so that it describes how the expert plays,
//! and not how hard the case is.

use super::strategy_table::{Situation, StrategyTable};
use crate::games::bananas::rules::roll::Stance;
use crate::model::Habit;

/// "Near the limit" means this much trouble below the limit.
const NEAR_LIMIT: i32 = 2;

pub fn habits(table: &StrategyTable, opening: Situation) -> Vec<Habit> {
    let last_seat = table.bounds.players - 1;
    let situations = [
        ("opens a close challenge with", opening),
        ("backs a banana with", Situation { stance: Stance::Banana, ..opening }),
        (
            "ends a round near the limit with",
            Situation { room: opening.room.min(NEAR_LIMIT), seat: last_seat, ..opening },
        ),
    ];
    situations.map(|(choice, situation)| Habit::new(choice, in_words(usual_blue(table, situation)))).into()
}

/// The median of the best number of blue dice over five piles, centred on the largest pile that is won at least half of
/// the time.
fn usual_blue(table: &StrategyTable, situation: Situation) -> i32 {
    let even = table.chances(situation).iter().rposition(|&chance| chance >= 0.5).unwrap_or(0) as i32;
    let blue_at = |step: i32| table.blue(table.entry(situation, (even + step).clamp(1, table.bounds.pile)));
    let mut blues = [-2, -1, 0, 1, 2].map(blue_at);
    blues.sort_unstable();
    blues[2]
}

/// Puts a number of blue dice into one of three bands. They are wide because neighbouring numbers are often about
/// equally good, and which of them is best tells a designer nothing.
fn in_words(blue: i32) -> &'static str {
    match blue {
        ..=3 => "up to 3 blue dice",
        4..=9 => "4 to 9 blue dice",
        _ => "10 blue dice or more",
    }
}
