//! Reinforcement learning agents that learn any game file from its rules alone.
//!
//! | module | job |
//! |---|---|
//! | [`environment`] | plays episodes, on either back end |
//! | [`observation`] | decides which features of a game the network sees |
//! | [`network`] | the actor-critic network, and its optimiser |
//! | [`training`] | trains the network by self-play |
//! | [`guide`] | distils a policy into decision lists that a person could follow |
//! | [`policy`] | plays any of those, or the exact solution |
//! | [`evaluation`] | compares policies |
//! | [`examination`] | picks the expert from among them |
//! | [`pipeline`] | runs all that, to make the steady agent and the expert |
//! | [`habits`], [`study`] | describe what was learnt, briefly and in full |
//! | [`restriction`] | measures what each option is worth, by a [`ban`] on it |

mod ban;
mod environment;
mod evaluation;
mod examination;
mod guide;
mod habits;
mod network;
mod observation;
mod pipeline;
mod policy;
mod restriction;
mod study;
#[cfg(test)]
pub mod testing;
mod training;

pub use environment::Environment;
pub use pipeline::{Base, Learnt, Task, solve_quickly};
pub use policy::{Players, Policy, Seated};
pub use restriction::Restricted;
pub use study::study;
