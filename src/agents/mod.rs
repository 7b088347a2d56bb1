//! Agents that learn any game file from its rules alone.
//!
//! | step | makes |
//! |---|---|
//! | [`notice`] | a [`vocabulary`] of [`clue`]s, from the variables, the options and what the rules have [`tested`] |
//! | `exact`, or else [`training`] | a teacher who can weigh any option: the best play, or a [`network`] |
//! | [`lessons`], [`induction`] | a [`guide`] of a few rules, which are [`saying`]s and can be put in [`writing`] |
//! | [`contest`] | the steady agent and the expert, from those and the defaults |
//!
//! [`schooling`] takes those steps on a private [`stage`], and a [`study`] measures what came of them.

mod clue;
mod contest;
mod eyes;
mod guide;
mod induction;
mod lessons;
mod map;
mod network;
mod notice;
#[cfg(test)]
mod observations;
mod players;
mod saying;
mod schooling;
mod stage;
mod study;
mod tested;
mod training;
mod vocabulary;
mod writing;

#[cfg(test)]
pub use observations::first_observations;
pub use players::{Manner, Players, Seated};
pub use schooling::{Schooling, solve_quickly};
pub use study::study;
