//! The limits on the size of a game file, and on the time and memory that one trial may use.

/// The greatest depth of nested blocks, brackets or lists.
pub const NESTING: usize = 32;
/// The most operations that are chained in one expression.
pub const CHAIN: u16 = 200;
/// The most items in a list or a deck, and the most rows in a table.
pub const ITEMS: usize = 1000;
/// The most lists, decks and records that are reachable at once.
pub const OBJECTS: usize = 10_000;
/// The most seats.
pub const SEATS: usize = 8;
/// The most dice in one roll.
pub const DICE: i64 = 1000;
/// The most sides on a die.
pub const SIDES: i64 = 10_000;
/// The largest magnitude of a face on an exploding die, which keeps its total from overflowing.
pub const EXPLODING_FACE: u64 = 1_000_000_000;
/// The most items of nested lists that one trial compares.
pub const COMPARISONS: u64 = 100_000_000;
/// The most loop passes in one trial.
pub const PASSES: u64 = 10_000_000;
/// The most function calls in one trial.
pub const CALLS: u64 = 100_000_000;
/// The range of a fraction, which is a 64-bit count of billionths, in words that complete "… is past".
pub const FRACTION_LIMIT: &str = "the limit of ±9,223,372,036 for a fraction";
/// The largest magnitude of a number that is used as the `by` key of a `track`.
pub const KEY: i64 = 10_000;
/// The same for the rows and for the columns of a `track` that has both, and for the line of its `against`.
pub const KEYS_OF_A_GRID: [i64; 2] = [1000, 100];
pub const MARKED_LINE: i64 = 1_000_000_000;
/// The most `play` blocks in a game.
pub const MODES: usize = 100;
/// The most files in a chain of `extends`.
pub const EXTENDS: usize = 16;
/// The most syntax nodes after monomorphisation, in which a function counts once for each combination of argument types
/// that it is called with.
pub const NODES: usize = 2_000_000;
