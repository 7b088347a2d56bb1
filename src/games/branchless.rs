//! Branchless selection (conditional moves), for conditions that depend on the dice.
//!
//! The processor cannot predict such a branch, and a misprediction costs about as much as a roll. These functions take
//! both values ready-made and select one.

use std::hint::select_unpredictable;

/// The amount if the condition holds, and otherwise 0.
#[inline]
pub fn only_if(condition: bool, amount: i32) -> i32 {
    select_unpredictable(condition, amount, 0)
}

/// `if condition { if_so } else { if_not }`, without a branch.
#[inline]
pub fn either<T>(condition: bool, if_so: T, if_not: T) -> T {
    select_unpredictable(condition, if_so, if_not)
}
