//! The exact odds of one expression.
//!
//! The parts of an expression roll their own dice, so [`compose`] builds its [`distribution`] from theirs, and [`pool`]
//! reads many dice without listing their rolls. A part that neither knows is played by the [`interpreter`], once for
//! every way that its dice can fall. All of them draw on one [`Budget`].

mod compose;
mod die;
mod distribution;
mod handful;
mod interpreter;
mod lists;
mod pool;
#[cfg(test)]
mod tests;

use super::check;
use super::types::Type;
use crate::error::{Error, Place, Result};
use crate::fraction::Scale;
use compose::Composer;
pub use distribution::Distribution;
pub use handful::{Ways, table_for, ways_of};
use interpreter::Interpreter;

pub struct Odds {
    pub distribution: Distribution,
    pub scale: Scale,
    /// What each outcome is called, unless they are numbers.
    pub words: Vec<String>,
    pub warnings: Vec<Error>,
}

/// Why a part has no distribution.
enum Halt {
    /// Only the interpreter knows what it does.
    Unknown,
    TooLarge,
    Fault(Error),
}

type Found<T = Distribution> = Result<T, Halt>;

/// The steps that are left. Work is counted and never timed, so every machine answers the same expressions.
struct Budget(usize);

impl Budget {
    /// About a second's worth.
    const FULL: Self = Self(40_000_000);

    fn spend(&mut self, steps: usize) -> Found<()> {
        self.0 = self.0.checked_sub(steps).ok_or(Halt::TooLarge)?;
        Ok(())
    }
}

pub fn of(expression: &Place) -> Result<Odds> {
    let program = check::expression(expression)?;
    let warnings = program.warnings.clone();
    let (interpreter, whole) = Interpreter::new(program);
    let kind = interpreter.kind(&whole);
    let refusal = |message: &str, help: &str| Error::new(message).at(expression).help(help);
    match kind {
        Type::Number | Type::Fraction | Type::Truth | Type::Word | Type::Chance => {}
        Type::Dice => return Err(refusal("these dice are kept, and never rolled", "leave out `dice(…)`")),
        _ => {
            let help = "ask one thing about a list, as in `max(pool(3d6))` or `count(f >= 5 for f in pool(3d6))`";
            return Err(refusal("this is not one number, one word, or true or false", help));
        }
    }
    let mut composer = Composer::new(interpreter);
    let distribution = composer.odds(&whole).map_err(|halt| match halt {
        Halt::Fault(fault) => fault.note("this can happen when the expression is played, so it has no odds".into()),
        Halt::TooLarge | Halt::Unknown => refusal(
            "this is too large to work out exactly",
            "use fewer or smaller dice; or make it a metric of a game file, which `tabletune run` estimates",
        ),
    })?;
    let is_a_number =
        matches!(kind, Type::Number | Type::Fraction) || (kind == Type::Truth && !distribution.is_within(0..=1));
    let words = if is_a_number { Vec::new() } else { composer.interpreter.words(&distribution, kind)? };
    Ok(Odds { distribution, scale: kind.scale(), words, warnings })
}
