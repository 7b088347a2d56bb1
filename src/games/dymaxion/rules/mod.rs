//! The rules of Destination Dymaxion. Start at `roll` for a single roll, and at `crawl::day` for the order of a day.

pub mod assignment;
pub mod attempts;
pub mod crawl;
pub mod deeds;
pub mod event;
pub mod globe;
pub mod party;
pub mod player;
pub mod roll;
pub mod seats;
pub mod terms;
pub mod world;
