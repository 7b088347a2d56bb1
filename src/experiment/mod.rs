//! The questions that a designer can ask. Each is planned first, which finds every mistake in it, and then played.
//!
//! Experiments know parameters by key and metrics by description, and never a game.

mod candidate;
mod check;
mod compare;
pub mod exact;
mod lab;
mod race;
mod replay;
mod report;
mod run;
mod sensitivity;
mod sweep;
#[cfg(test)]
mod tests;
mod tune;

pub use check::Check;
pub use compare::Compare;
pub use lab::Lab;
pub use race::Target;
pub use replay::{Pick, Replaying};
pub use report::Report;
pub use run::Run;
pub use sensitivity::Sensitivity;
pub use sweep::Sweep;
pub use tune::Tune;
