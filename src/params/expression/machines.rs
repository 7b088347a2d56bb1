//! Each thread's interpreters for expressions, and its record of a fault.
//!
//! Setting up an interpreter costs far more than running an expression, so a thread keeps the ones that it has used in
//! a direct-mapped cache. Expressions are numbered as they are compiled, so those of one case never share a slot.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::dice::Dice;
use crate::error::{Error, Result};
use crate::vm::formula::{Evaluator, Formula};

const SLOTS: usize = 512;

thread_local! {
    static CACHE: RefCell<[Option<Loaded>; SLOTS]> = const { RefCell::new([const { None }; SLOTS]) };
    /// The first error since [`catch_fault`] began.
    static FAULT: RefCell<Option<Error>> = const { RefCell::new(None) };
}

pub struct Compiled {
    pub formula: Formula,
    slot: usize,
}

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
        Arc::new(Self { formula, slot: COMPILED_SO_FAR.fetch_add(1, Ordering::Relaxed) % SLOTS })
    }

    /// Returns what `read` makes of the outputs or, after a fault, the default.
    #[inline]
    pub fn run<T: Default>(
        self: &Arc<Self>,
        variables: &[i64],
        dice: &mut impl Dice,
        read: impl FnOnce(&[i64]) -> T,
    ) -> T {
        CACHE.with_borrow_mut(|cache| {
            let loaded = match &mut cache[self.slot] {
                Some(loaded) if Arc::ptr_eq(loaded.borrow_owner(), self) => loaded,
                slot => slot.insert(self.load()),
            };
            let values = self.formula.inputs.iter().map(|&input| variables[input]);
            loaded.with_dependent_mut(|_, evaluator| match evaluator.evaluate(values, dice) {
                Ok(outputs) => read(outputs),
                Err(halt) => {
                    FAULT.with_borrow_mut(|fault| *fault = fault.take().or_else(|| Some(evaluator.error(halt))));
                    T::default()
                }
            })
        })
    }

    #[cold]
    fn load(self: &Arc<Self>) -> Loaded {
        Loaded::new(Arc::clone(self), |compiled| compiled.formula.evaluator())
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
