//! The language of game files: text, then a tree, then a checked program, interpreted or compiled.
//!
//! It reads no file and knows no game. The passes, in their order:
//!
//! | pass | makes |
//! |---|---|
//! | [`lexer`], [`parser`] | each file's declarations, as a [`tree`] |
//! | [`link`] | one set of them from all the files, with the [`table`]s |
//! | [`resolve`], [`order`] | a [`program`] in which every name stands for something, and nothing calls itself |
//! | [`infer`] | its [`types`] |
//! | [`secrets`] | which variables the players cannot see, and which lists show only their size |
//! | [`effects`], [`legality`], [`lint`] | what may roll, choose or change the game; wishes that are never legal; and warnings |
//! | [`lower`] | [`code`] for one case's parameters, with its [`shortcut`]s, which the [`machine`] runs |
//! | `compile` | machine code from that, by way of WebAssembly |
//!
//! [`odds`] works out the exact distribution of a lone expression. A [`survey`] of code finds what a position must hold.

pub mod check;

pub mod data;
mod effects;
pub mod formula;
mod infer;
mod legality;
mod lexer;
pub mod limits;
pub mod link;
mod lint;

mod call_graph;
mod measure;
mod parser;
pub mod program;
mod resolve;
pub mod roll_style;
mod secrets;

pub mod source;

pub mod table;
pub mod tree;
pub mod types;

/// The newest format of game files.
pub const FORMAT: u64 = 1;
