//! What is made of play: counts, accounts, odds and remarks; and what the game's words do in this model.

pub mod counters;
mod flow_held;
pub mod glossary;
pub mod narration;
pub mod odds;
pub mod remarks;
mod route_map;
pub mod seats;
pub mod session;
