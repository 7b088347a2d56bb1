//! What is made of play: counts, accounts and odds.

pub mod counters;
pub mod narration;
pub mod odds;
