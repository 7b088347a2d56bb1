//! What is made of play: counts, accounts and odds; and the readings that it rests on.

pub mod counters;
pub mod narration;
pub mod odds;
pub mod rulings;
