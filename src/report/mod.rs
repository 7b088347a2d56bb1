//! Turns results into a [`Document`](document::Document): what is said, in no particular format.
//!
//! It reads nothing but the results, so that saved ones can be told again without the game that made them.

pub mod chart;
pub mod document;
pub mod number;
mod pages;
mod recipe;

pub use pages::{live, of};
pub use recipe::DiceSum;
