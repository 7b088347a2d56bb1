//! Exact probability distributions of rolls.
//!
//! A [`distribution`] is a list of values with their chances, and independent ones are added by convolution. A [`die`]
//! is one die with its rerolls and explosions, and a [`pool`] is many of them, of which the highest or lowest may be
//! kept. A [`roll`] puts these together for one instruction. All of them spend from one [`Budget`].

pub mod die;
pub mod distribution;
pub mod pool;
mod roll;

pub use distribution::Distribution;
pub use roll::{Outcomes, TAIL, outcomes_of, table_for};

use crate::error::Error;

/// Why a distribution could not be worked out.
pub enum OddsError {
    /// This method does not cover the case, though playing every roll on the interpreter may.
    Unsupported,
    TooLarge,
    /// Some roll would stop the run with this error.
    Fault(Error),
}

pub type OddsResult<T = Distribution> = Result<T, OddsError>;

/// The steps of work that are left. Work is counted and never timed, so every machine answers the same expressions.
pub struct Budget(pub usize);

impl Budget {
    /// About a second's worth.
    pub const FULL: Self = Self(40_000_000);

    pub fn spend(&mut self, steps: usize) -> OddsResult<()> {
        self.0 = self.0.checked_sub(steps).ok_or(OddsError::TooLarge)?;
        Ok(())
    }
}
