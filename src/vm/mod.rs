//! The virtual machine that plays game files: a register bytecode, its interpreter, and the analyses on it.
//!
//! | module | job |
//! |---|---|
//! | [`lower`] | turns a checked program and one case's parameters into [`bytecode`] |
//! | [`interpreter`] | runs bytecode. It is the reference, which compiled code must agree with |
//! | [`tabulation`] | replaces several dice by one draw from a table of their outcomes |
//! | [`odds`] | works out the exact distribution of a roll, for those tables and for the solver |
//! | [`liveness`] | finds the registers that a position must hold, for the solver |
//! | [`formula`] | runs a lone expression, such as a tactic or an own metric |

pub mod bytecode;
pub mod formula;
pub mod interpreter;
pub mod liveness;
pub mod lower;
pub mod odds;
pub mod tabulation;
