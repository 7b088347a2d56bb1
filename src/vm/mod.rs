//! The virtual machine that plays game files: a register bytecode, its interpreter, and the analyses on it.
//!
//! | module | job |
//! |---|---|
//! | [`lower`] | turns a checked program and one case's parameters into [`bytecode`] |
//! | [`interpreter`] | runs bytecode. It is the reference, which compiled code must agree with |
//! | [`tabulation`] | replaces several dice by one draw from a table of their outcomes |
//! | [`odds`] | works out the exact distribution of a roll, for those tables and for the solver |
//! | [`liveness`] | finds the registers that a position must hold, for the solver |
//! | [`event`] | is the form in which a trial reports its `track` lines |
//! | [`profile`] | is what a few interpreted trials show, from which the compiler guesses |
//! | [`simulator`] | is how an agent plays a trial one choice at a time, on either back end |
//! | [`observation`] | describes how the state at a choice is encoded for a neural network |
//! | [`formula`] | runs a lone expression, such as a tactic or an own metric |

pub mod bytecode;
pub mod event;
pub mod formula;
pub mod interpreter;
pub mod liveness;
pub mod lower;
pub mod observation;
pub mod odds;
pub mod profile;
pub mod simulator;
pub mod tabulation;
