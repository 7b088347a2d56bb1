//! How large a game and a trial may be.

/// Blocks within blocks, brackets within brackets, and lists within lists.
pub const NESTING: usize = 32;
/// Operations that are chained in one expression.
pub const CHAIN: u16 = 200;
pub const ITEMS: usize = 1000;
/// Lists, decks and records that are in reach at once.
pub const OBJECTS: usize = 10_000;
pub const DICE: i64 = 1000;
pub const SIDES: i64 = 10_000;
pub const EXPLODING_FACE: u64 = 1_000_000_000;
/// Items of nested lists that a trial compares.
pub const COMPARISONS: u64 = 100_000_000;
/// Passes of loops in a trial.
pub const PASSES: u64 = 10_000_000;
/// Calls of functions in a trial.
pub const CALLS: u64 = 100_000_000;
/// A fraction is 64 bits of billionths. This completes "… is past".
pub const FRACTION_LIMIT: &str = "the limit of ±9,223,372,036 for a fraction";
/// The size of a number that `track` sorts by.
pub const KEY: i64 = 10_000;
pub const MODES: usize = 100;
/// Files that extend each other.
pub const EXTENDS: usize = 16;
/// Parts of expressions and statements, where a function counts once for each mix of kinds that it is called with.
pub const NODES: usize = 2_000_000;
