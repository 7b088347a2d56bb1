//! The exact distribution of one expression, for `tabletune dice`.
//!
//! The operands of an expression roll their own dice, so they are independent, and [`compose`] builds its distribution
//! from theirs. [`lists`] does the same for questions about a pool or a list. Anything else falls back on
//! [`enumeration`], which plays the expression on the interpreter once for every way that its dice can fall.

mod compose;
mod enumeration;
mod lists;
#[cfg(test)]
mod tests;

use crate::error::{Error, Place, Result};
use crate::fraction::Scale;
use crate::language::check;
use crate::language::types::Type;
use crate::vm::odds::{Distribution, OddsError};
use compose::Composer;
use enumeration::Enumerator;

pub struct Odds {
    pub distribution: Distribution,
    pub scale: Scale,
    /// What each outcome is called, unless they are numbers.
    pub words: Vec<String>,
    pub warnings: Vec<Error>,
}

pub fn of(expression: &Place) -> Result<Odds> {
    let program = check::expression(expression)?;
    let warnings = program.warnings.clone();
    let (enumerator, whole) = Enumerator::new(program)?;
    let kind = whole.ty;
    let refusal = |message: &str, help: &str| Error::new(message).at(expression).help(help);
    match kind {
        Type::Number | Type::Fraction | Type::Truth | Type::Word | Type::Chance => {}
        Type::Dice => return Err(refusal("these dice are kept, and never rolled", "leave out `dice(…)`")),
        Type::Unknown | Type::Nothing | Type::List(_) | Type::Deck(_) | Type::Record(_) | Type::Row(_) => {
            let help = "ask one thing about a list, as in `max(pool(3d6))` or `count(f >= 5 for f in pool(3d6))`";
            return Err(refusal("this is not one number, one word, or true or false", help));
        }
    }
    let mut composer = Composer::new(enumerator);
    let distribution = composer.odds(&whole).map_err(|error| match error {
        OddsError::Fault(fault) => {
            fault.note("this can happen when the expression is played, so it has no odds".into())
        }
        OddsError::TooLarge | OddsError::Unsupported => refusal(
            "this is too large to work out exactly",
            "use fewer or smaller dice; or make it a metric of a game file, which `tabletune run` estimates",
        ),
    })?;
    let is_a_number =
        matches!(kind, Type::Number | Type::Fraction) || (kind == Type::Truth && !distribution.is_within(0..=1));
    let words = if is_a_number { Vec::new() } else { composer.enumerator.names(&distribution, kind)? };
    Ok(Odds { distribution, scale: kind.scale(), words, warnings })
}
