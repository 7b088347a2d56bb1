//! Dymaxion's output: statistics counted over trials, narrated replays, exact odds, warnings about a scenario, and the
//! glossary of perks and vehicle properties.

pub mod counters;
mod flow_held;
pub mod glossary;
pub mod narration;
pub mod odds;
pub mod remarks;
mod route_map;
pub mod seats;
pub mod session;
