//! Decimal fixed-point numbers: a fraction is stored as an `i64` count of billionths.

use serde::{Deserialize, Serialize};

/// The fraction 1.
pub const ONE: i64 = 1_000_000_000;
const DECIMALS: usize = 9;

/// The unit of a stored integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scale {
    #[default]
    Whole,
    Billionths,
}

impl Scale {
    pub fn is_whole(&self) -> bool {
        *self == Self::Whole
    }

    /// The integer that stands for 1.
    pub fn one(self) -> i64 {
        match self {
            Self::Whole => 1,
            Self::Billionths => ONE,
        }
    }

    /// Converts a stored amount to the real number that it represents.
    pub fn of(self, stored: f64) -> f64 {
        stored / self.one() as f64
    }

    /// Formats a stored integer as the number that it represents, with all its digits.
    pub fn show(self, stored: i64) -> String {
        if self.is_whole() { stored.to_string() } else { show(stored) }
    }

    /// The largest magnitude that a metric may have, in stored units. The sum of 10^12 such values fits in 128 bits.
    pub fn limit(self) -> i64 {
        match self {
            Self::Whole => 10_000_000_000_000,
            Self::Billionths => ONE * ONE,
        }
    }

    /// The [`limit`](Self::limit) as text, for an error message.
    pub fn limit_in_words(self) -> &'static str {
        match self {
            Self::Whole => "±10^13",
            Self::Billionths => "±10^9",
        }
    }
}

/// `left * right / divisor` to the nearest whole number, with halves away from zero. `None` for a division by zero, or
/// a result past 64 bits.
pub fn multiply_divide(left: i64, right: i64, divisor: i64) -> Option<i64> {
    let (product, divisor) = (i128::from(left) * i128::from(right), i128::from(divisor));
    let size = (product.abs() + divisor.abs() / 2).checked_div(divisor.abs())?;
    (size * product.signum() * divisor.signum()).try_into().ok()
}

/// Why text could not be parsed as a fraction.
#[derive(Debug, PartialEq)]
pub enum Unreadable {
    NoNumber,
    TooLarge,
    /// The number is so small that rounding it to nine decimals would change it noticeably.
    TooFine,
}

/// Parses a decimal such as `1.5`, `-.25` or `3` into billionths.
pub fn parse(text: &str) -> Result<i64, Unreadable> {
    parse_shifted(text, DECIMALS)
}

/// Parses a percentage without its sign into billionths: `12.5` is the fraction 0.125.
pub fn parse_percent(text: &str) -> Result<i64, Unreadable> {
    parse_shifted(text, DECIMALS - 2)
}

/// Parses a decimal and multiplies it by 10^`decimals`. Extra decimals, as in a spreadsheet's 0.333333333333, are
/// rounded off if at least five significant digits remain, and are otherwise an error.
fn parse_shifted(text: &str, decimals: usize) -> Result<i64, Unreadable> {
    const FIVE_DIGITS: i64 = 10_000;
    let (sign, digits) = text.strip_prefix('-').map_or((1, text.strip_prefix('+').unwrap_or(text)), |rest| (-1, rest));
    let (whole, part) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.len() + part.len() == 0 || !whole.bytes().chain(part.bytes()).all(|byte| byte.is_ascii_digit()) {
        return Err(Unreadable::NoNumber);
    }
    let (kept, dropped) = part.split_at(part.len().min(decimals));
    let size: i64 = format!("{whole}{kept:0<decimals$}").parse().map_err(|_| Unreadable::TooLarge)?;
    if size < FIVE_DIGITS && dropped.bytes().any(|digit| digit != b'0') {
        return Err(Unreadable::TooFine);
    }
    size.checked_add((dropped >= "5").into()).map(|size| sign * size).ok_or(Unreadable::TooLarge)
}

/// Converts billionths to the nearest float, by way of the decimal digits.
pub fn to_float(fraction: i64) -> f64 {
    show(fraction).parse().expect("those are the digits of a number")
}

/// Converts a float to billionths by way of its shortest decimal form, so that 0.1 is exactly a tenth.
pub fn from_float(number: f64) -> Result<i64, Unreadable> {
    parse(&number.to_string())
}

/// Formats billionths without trailing zeros: `1.5`, and `2` for 2.0.
pub fn show(fraction: i64) -> String {
    let (sign, size) = (if fraction < 0 { "-" } else { "" }, fraction.unsigned_abs());
    let digits = format!("{sign}{}.{:0DECIMALS$}", size / ONE as u64, size % ONE as u64);
    digits.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fraction_is_shown_as_it_was_written() {
        for written in ["1.5", "-0.25", "100", "0", "0.000000001", "-9000000000.000000001"] {
            assert_eq!(show(parse(written).unwrap()), written);
        }
    }

    #[test]
    fn further_decimals_are_rounded_only_where_that_changes_little() {
        assert_eq!(parse("0.6666666666667"), Ok(666_666_667));
        assert_eq!(parse("0.0000000014"), Err(Unreadable::TooFine));
        assert_eq!(parse_percent("0.00000001"), Err(Unreadable::TooFine));
        assert_eq!(parse("10000000000.0"), Err(Unreadable::TooLarge));
        assert_eq!([".", "1e5", "1.2.3", "--1"].map(parse), [const { Err(Unreadable::NoNumber) }; 4]);
    }

    #[test]
    fn halves_round_away_from_zero() {
        assert_eq!([5, -5, 4, -4].map(|it| multiply_divide(it, 1, 10).unwrap()), [1, -1, 0, 0]);
        assert_eq!([multiply_divide(1, 1, 0), multiply_divide(i64::MAX, 2, 1)], [None, None]);
    }
}
