//! The rules of Dungeons & Bananas. Start at `challenge`, which has the order of play; `turn` plays one turn, and
//! `roll` rolls the single dice.

pub mod adventure;
pub mod campaign;
pub mod challenge;
mod chances;
pub mod event;
pub mod gear;
pub mod hindrance;
pub mod items;
pub mod marks;
pub mod party;
pub mod player;
pub mod pools;
pub mod position;
pub mod roll;
pub mod spending;
pub mod trouble_list;
pub mod turn;
