//! What this game reports: statistics counted during trials, the narration of one trial, and the exact odds of rolls.

pub mod counters;
pub mod narration;
pub mod odds;
