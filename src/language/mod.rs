//! The front end of the game language: from the text of a game to a checked [`Program`](program::Program).
//!
//! It reads no file and knows no game. [`check`] runs the passes in this order:
//!
//! | pass | makes |
//! |---|---|
//! | [`lexer`], [`parser`] | each file's declarations, as an [`ast`] |
//! | [`link`] | one set of declarations from all the files, with the [`table`]s |
//! | [`seats`] | ordinary rules that rank the seats and report them; and later, what each seat can see |
//! | [`resolve`], [`call_graph`] | a [`program`] in which every name stands for something, and nothing is recursive |
//! | [`infer`] | the [`types`], and a typed [`tree`] for each instance of each routine |
//! | [`secrets`] | which variables the players cannot see, and which lists show only their size |
//! | [`effects`] | what each instance may roll, choose or change |
//! | [`legality`], [`lint`] | errors for defaults that are never legal, and warnings |
//!
//! The built-in functions are all in one table, in [`builtins`]. Running a program is the job of [`vm`](crate::vm).

pub mod ast;
pub mod builtins;
mod call_graph;
pub mod check;
pub mod data;
mod desugaring;
mod effects;
pub mod formula;
mod infer;
mod legality;
mod lexer;
pub mod limits;
pub mod link;
mod lint;
mod measure;
pub mod operators;
mod parser;
pub mod program;
mod resolve;
pub mod roll_style;
pub mod seats;
mod secrets;
pub mod source;
pub mod symbols;
pub mod table;
pub mod tree;
pub mod types;

/// The newest format of game files.
pub const FORMAT: u64 = 1;
