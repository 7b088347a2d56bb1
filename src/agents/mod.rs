//! Reinforcement learning agents that learn any game file from its rules alone.
//!
//! | step | modules | makes |
//! |---|---|---|
//! | feature discovery | [`notice`], [`tested`] | a [`vocabulary`] of features ([`clue`]s) for each choice |
//! | solving, or else self-play | `exact`, [`training`] | a teacher: the optimal policy, or a [`network`] |
//! | policy distillation | [`lessons`], [`induction`] | a decision list ([`guide`]) that imitates the teacher |
//! | policy selection | [`contest`] | the steady agent and the expert, from those and the defaults |
//!
//! [`schooling`] runs those steps in a training environment ([`stage`]), and [`study`] evaluates the result. A decision
//! list can be put in English ([`saying`]) or written as tactics ([`writing`]).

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
