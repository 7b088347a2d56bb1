//! Each thread's interpreters for expressions, and its record of a fault.
//!
//! Setting up an interpreter costs far more than running an expression, so a thread keeps the ones that it has used in
//! a direct-mapped cache. Expressions are numbered as they are compiled, so those of one case never share a slot.
//!
//! An expression without dice is also memoised, as play comes to the same few small inputs again and again.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::dice::Dice;
use crate::error::{Error, Result};
use crate::vm::formula::{Evaluator, Formula};

const SLOTS: usize = 512;
/// A memo has 2 to this power of entries.
const MEMO_BITS: u32 = 12;

thread_local! {
    static CACHE: RefCell<[Option<(Loaded, Memo)>; SLOTS]> = const { RefCell::new([const { None }; SLOTS]) };
    /// The first error since [`catch_fault`] began.
    static FAULT: RefCell<Option<Error>> = const { RefCell::new(None) };
}

pub struct Compiled {
    pub formula: Formula,
    slot: usize,
    /// The bits that each input has in a memo's key. `None` if the expression rolls dice.
    input_bits: Option<u32>,
}

/// A direct-mapped table of keys and their results. No key is 0.
type Memo = Box<[(u64, i64)]>;

self_cell::self_cell! {
    /// An interpreter, with the expression that it borrows its code from.
    struct Loaded {
        owner: Arc<Compiled>,
        #[covariant]
        dependent: Evaluator,
    }
}

impl Compiled {
    pub fn new(formula: Formula) -> Arc<Self> {
        static COMPILED_SO_FAR: AtomicUsize = AtomicUsize::new(0);
        let input_bits = (!formula.rolls()).then(|| 63 / formula.inputs.len().max(1) as u32);
        Arc::new(Self { formula, slot: COMPILED_SO_FAR.fetch_add(1, Ordering::Relaxed) % SLOTS, input_bits })
    }

    /// Returns what `read` makes of the outputs or, after a fault, 0. `read` must be the same in every call.
    #[inline(always)]
    pub fn run(self: &Arc<Self>, variables: &[i64], dice: &mut impl Dice, read: impl FnOnce(&[i64]) -> i64) -> i64 {
        let key = self.key(variables);
        CACHE.with_borrow_mut(|cache| {
            let (loaded, memo) = match &mut cache[self.slot] {
                Some(cached) if Arc::ptr_eq(cached.0.borrow_owner(), self) => cached,
                slot => slot.insert(self.load()),
            };
            // Fibonacci hashing.
            let index = |key: u64| (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - MEMO_BITS)) as usize;
            let entry = key.map(|key| (key, &mut memo[index(key)]));
            if let Some((key, (known, result))) = &entry
                && key == known
            {
                return *result;
            }
            let values = self.formula.inputs.iter().map(|&input| variables[input]);
            loaded.with_dependent_mut(|_, evaluator| match evaluator.evaluate(values, dice) {
                Ok(outputs) => {
                    let result = read(outputs);
                    entry.into_iter().for_each(|(key, entry)| *entry = (key, result));
                    result
                }
                Err(halt) => {
                    FAULT.with_borrow_mut(|fault| *fault = fault.take().or_else(|| Some(evaluator.error(halt))));
                    0
                }
            })
        })
    }

    /// The inputs packed into one word, after a leading 1. `None` if one of them is negative or too large.
    #[inline(always)]
    fn key(&self, variables: &[i64]) -> Option<u64> {
        let (bits, inputs) = (self.input_bits?, self.formula.inputs.iter().map(|&input| variables[input] as u64));
        let (key, union) = inputs.fold((1, 0), |(key, union), value| (key << bits | value, union | value));
        (union >> bits == 0).then_some(key)
    }

    #[cold]
    fn load(self: &Arc<Self>) -> (Loaded, Memo) {
        let loaded = Loaded::new(Arc::clone(self), |compiled| compiled.formula.evaluator());
        (loaded, vec![(0, 0); self.input_bits.map_or(0, |_| 1 << MEMO_BITS)].into())
    }
}

impl fmt::Debug for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.formula.outputs.iter().map(|output| output.place.text())).finish()
    }
}

/// Plays some rules on this thread. If an expression in them fails, returns its error in place of their result.
#[inline]
pub fn catch_fault<T>(play: impl FnOnce() -> T) -> Result<T> {
    let result = play();
    if has_faulted() { FAULT.take().map_or(Ok(result), Err) } else { Ok(result) }
}

/// Whether an expression has failed within the current [`catch_fault`]. What the rules do after that means nothing.
#[inline]
pub fn has_faulted() -> bool {
    FAULT.with_borrow(Option::is_some)
}
