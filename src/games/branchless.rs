//! Two ways to write an `if` whose condition the dice decide.
//!
//! A processor guesses at every branch, and a wrong guess costs about as much as a roll. These work out both sides.

use std::hint::select_unpredictable;

/// The amount if the condition holds, and otherwise 0.
#[inline]
pub fn only_if(condition: bool, amount: i32) -> i32 {
    select_unpredictable(condition, amount, 0)
}

#[inline]
pub fn either<T>(condition: bool, if_so: T, if_not: T) -> T {
    select_unpredictable(condition, if_so, if_not)
}
