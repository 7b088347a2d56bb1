//! The expert's advice in a few words: how many blue dice it takes in three situations where that matters.
//!
//! Each is read at the piles that make it an even fight, so it says how the expert plays and not how hard a case is.

use super::advice::{Advice, Situation};
use crate::games::bananas::rules::roll::Stance;
use crate::model::Habit;

/// The room under the limit that counts as near it.
const BRINK: i32 = 2;

pub fn habits(advice: &Advice, opening: Situation) -> Vec<Habit> {
    let last_seat = advice.extent.players - 1;
    let situations = [
        ("opens a close challenge with", opening),
        ("backs a banana with", Situation { stance: Stance::Banana, ..opening }),
        ("ends a round near the limit with", Situation { room: opening.room.min(BRINK), seat: last_seat, ..opening }),
    ];
    situations.map(|(choice, situation)| Habit::new(choice, in_words(usual_blue(advice, situation)))).into()
}

/// The median over the five piles around the largest at which a win is as likely as not.
fn usual_blue(advice: &Advice, situation: Situation) -> i32 {
    let even = advice.chances(situation).iter().rposition(|&chance| chance >= 0.5).unwrap_or(0) as i32;
    let blue_at = |step: i32| advice.blue(advice.entry(situation, (even + step).clamp(1, advice.extent.pile)));
    let mut blues = [-2, -1, 0, 1, 2].map(blue_at);
    blues.sort_unstable();
    blues[2]
}

/// Coarse, as neighbouring numbers are often about as good, and which of them is best says nothing to a designer.
fn in_words(blue: i32) -> &'static str {
    match blue {
        ..=3 => "up to 3 blue dice",
        4..=9 => "4 to 9 blue dice",
        _ => "10 blue dice or more",
    }
}
