//! What is made of play: counts, accounts, odds and remarks.

pub mod counters;
mod flow_held;
pub mod narration;
pub mod odds;
pub mod remarks;
mod route_map;
pub mod session;
