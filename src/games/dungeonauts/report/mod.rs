//! What this game reports: statistics counted during trials, the narration of one trial, the exact odds of rolls, and
//! the rulings that the model assumes.

pub mod counters;
pub mod narration;
pub mod odds;
pub mod rulings;
