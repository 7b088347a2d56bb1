//! Turns results into a [`Document`](document::Document): the text, tables and charts of a report, in no particular
//! format. The `render` module then writes it as HTML, Markdown or terminal text.
//!
//! This module reads nothing but the results, so a saved `results.json` can be reported without the game that made it.

pub mod chart;
pub mod document;
pub mod number;
mod pages;
mod recipe;

pub use pages::{live, of};
pub use recipe::Recipe;
