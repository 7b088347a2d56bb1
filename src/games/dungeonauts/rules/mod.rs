//! The rules of Dungeonauts. Start at `season`, which has the order of play in a week.

pub mod company;
pub mod employee;
pub mod event;
pub mod moves;
pub mod player;
pub mod roll;
pub mod season;
pub mod staff;
