//! Formats numbers for people. Rates become percentages, and an estimate gets only as many digits as its confidence
//! interval supports.

use crate::fraction::Scale;
use crate::model::Metric;
use crate::stats::Estimate;
use crate::text;

pub const UNKNOWN: &str = "n/a";
const MAX_DECIMALS: usize = 8;

/// How a number is displayed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Plain,
    Percent,
    /// A difference of plain numbers, with its sign.
    Change,
    /// A difference of percentages, in percentage points, with its sign.
    Points,
}

impl Unit {
    pub fn percent_if(is_percent: bool) -> Self {
        if is_percent { Self::Percent } else { Self::Plain }
    }

    pub fn of(metric: &Metric) -> Self {
        Self::percent_if(metric.is_percent())
    }

    /// The factor from a stored value to the displayed number: 100 for percentages and points, otherwise 1.
    pub fn scale(self) -> f64 {
        if matches!(self, Self::Plain | Self::Change) { 1.0 } else { 100.0 }
    }

    /// The unit of a difference between two values in this unit.
    pub fn of_differences(self) -> Self {
        if self.scale() == 1.0 { Self::Change } else { Self::Points }
    }

    /// Formats the absolute size of a difference for a sentence, such as "3.5 points".
    pub fn amount(self, difference: f64) -> String {
        let number = self.short(difference.abs()).replace('+', "");
        if self == Self::Points { text::count(number, "point") } else { number }
    }

    /// Formats a fixed-point integer, as trials and histograms store values, with all its digits.
    pub fn stored(number: i64, scale: Scale) -> String {
        let (sign, digits) = (if number < 0 { "-" } else { "" }, scale.show(number.saturating_abs()));
        let (whole, decimals) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
        format!("{sign}{}{decimals}", whole.parse().map_or_else(|_| whole.to_owned(), text::thousands))
    }

    /// Formats a value without rounding it, up to `MAX_DECIMALS`. For numbers that the user typed, such as a bound.
    pub fn exactly(self, value: f64) -> String {
        let is_enough = |decimals: &usize| {
            let shifted = value * self.scale() * 10f64.powi(*decimals as i32);
            (shifted - shifted.round()).abs() < 1e-6
        };
        self.with_decimals(value, (0..MAX_DECIMALS).find(is_enough).unwrap_or(MAX_DECIMALS))
    }

    /// Formats a value to a given number of decimals. All rounding happens here: halves go away from zero, and a rate
    /// that would round to 0% or 100% without being exactly that is shown as, say, `<0.1%` or `>99.9%`.
    pub fn with_decimals(self, value: f64, decimals: usize) -> String {
        /// An exact half that is a sum of probabilities may fall just short, through floating-point error.
        const TOLERANCE: f64 = 1e-7;
        let per_unit = 10f64.powi(decimals as i32);
        let steps = ((value * self.scale()).abs() * per_unit + TOLERANCE).round();
        if self == Self::Percent && 0.0 < value && value < 1.0 {
            let step = 0.01 / per_unit;
            if steps == 0.0 {
                return format!("<{}", self.with_decimals(step, decimals));
            } else if steps == 100.0 * per_unit {
                return format!(">{}", self.with_decimals(1.0 - step, decimals));
            }
        }
        let digits = format!("{:.decimals$}", steps / per_unit);
        let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
        let whole = whole.parse().map_or_else(|_| whole.to_owned(), text::thousands);
        let sign = match self {
            _ if !digits.contains(|c| ('1'..='9').contains(&c)) => "",
            _ if value < 0.0 => "-",
            Self::Change | Self::Points => "+",
            Self::Plain | Self::Percent => "",
        };
        format!("{sign}{whole}{fraction}{}", if self == Self::Percent { "%" } else { "" })
    }

    /// Formats a value to about three significant digits.
    pub fn short(self, value: f64) -> String {
        let shown = (value * self.scale()).abs();
        let decimals = match shown {
            _ if (shown - shown.round()).abs() < 1e-12 * shown || shown == 0.0 => 0,
            _ if self.scale() == 1.0 && shown < 10.0 => 2.max(first_digit_decimals(shown) + 1),
            _ if self.scale() == 1.0 && shown >= 100.0 => 0,
            _ => 1,
        };
        self.with_decimals(value, decimals.max(self.decimals_to_avoid_boundary(value)).min(MAX_DECIMALS))
    }

    /// Like [`Self::short`], but a percentage has at most one decimal, to fit a crowded table: `<0.1%`, not `0.004%`.
    pub fn compact(self, value: f64) -> String {
        if self == Self::Percent && !self.is_boundary(value) { self.with_decimals(value, 1) } else { self.short(value) }
    }

    /// Formats the point estimate, to the precision that its confidence interval supports.
    pub fn figure(self, estimate: &Estimate) -> String {
        match (estimate.estimate, self.decimals(estimate)) {
            (None, _) => UNKNOWN.to_owned(),
            (Some(value), Some(decimals)) if !self.is_boundary(value) && estimate.sd != Some(0.0) => {
                self.with_decimals(value, decimals)
            }
            (Some(value), _) => self.short(value),
        }
    }

    /// Formats the confidence interval, such as "72.3% to 74.0%".
    pub fn interval(self, estimate: &Estimate) -> String {
        match (estimate.interval(), self.decimals(estimate)) {
            (Some(_), _) if self == Self::Plain && estimate.sd == Some(0.0) => "never varied".to_owned(),
            (Some((low, high)), Some(decimals)) => {
                let end = |value| self.with_decimals(value, if self.is_boundary(value) { 0 } else { decimals });
                format!("{} to {}", end(low), end(high))
            }
            (Some(_), None) => "never varied".to_owned(),
            (None, _) => UNKNOWN.to_owned(),
        }
    }

    /// The decimals needed to show the first digit of the interval's half-width. `None` if the interval has no width.
    fn decimals(self, estimate: &Estimate) -> Option<usize> {
        let half_width = estimate.half_width().filter(|half| *half > 1e-12)? * self.scale();
        let decimals = first_digit_decimals(half_width).max(usize::from(half_width < 10.0));
        let ends = if self == self.of_differences() { 0 } else { self.decimals_to_avoid_boundary(estimate.estimate?) };
        Some(decimals.max(ends).min(MAX_DECIMALS))
    }

    /// Whether the value is exactly 0, or exactly 100%.
    fn is_boundary(self, value: f64) -> bool {
        value == 0.0 || (self == Self::Percent && value == 1.0)
    }

    /// The decimals needed to keep a value from rounding to 0 or to 100%.
    fn decimals_to_avoid_boundary(self, value: f64) -> usize {
        let gap = if self == Self::Percent { value.abs().min((1.0 - value).abs()) } else { value.abs() };
        first_digit_decimals(gap * self.scale())
    }
}

/// The decimals needed to show a number's first significant digit: 3 for 0.004, and 0 for 1 or more.
pub fn first_digit_decimals(number: f64) -> usize {
    if number > 0.0 { (-number.log10() - 1e-9).ceil().clamp(0.0, 20.0) as usize } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(unit: Unit, value: f64, low: f64, high: f64) -> String {
        let estimate = Estimate { estimate: Some(value), ci_low: Some(low), ci_high: Some(high), sd: None };
        format!("{} ({})", unit.figure(&estimate), unit.interval(&estimate))
    }

    #[test]
    fn digits_follow_the_interval() {
        assert_eq!(show(Unit::Percent, 0.73123, 0.7225, 0.7399), "73.1% (72.3% to 74.0%)");
        assert_eq!(show(Unit::Plain, -1234.5678, -1234.59, -1234.54), "-1,234.57 (-1,234.59 to -1,234.54)");
        assert_eq!(show(Unit::Plain, 20.0, 20.0, 20.0), "20 (never varied)");
    }

    #[test]
    fn a_half_rounds_the_same_way_however_it_was_added_up() {
        for half in [0.5775, 0.5774999999999999, 0.5775000000000001] {
            assert_eq!([Unit::Percent.compact(half), Unit::Points.short(-half)], ["57.8%", "-57.8"]);
        }
    }

    #[test]
    fn what_is_nearly_certain_does_not_round_to_certainty() {
        assert_eq!([0.99999999998, 2e-11].map(|rate| Unit::Percent.with_decimals(rate, 4)), [">99.9999%", "<0.0001%"]);
        assert_eq!(Unit::Percent.short(1.0 - 1e-13), ">99.99999999%");
    }

    #[test]
    fn only_never_and_always_read_as_0_and_100() {
        assert_eq!(show(Unit::Percent, 0.0, 0.0, 3.8e-6), "0% (0% to 0.0004%)");
        assert_eq!(
            [0.99996, 0.00004, 1.0, 0.0].map(|rate| Unit::Percent.short(rate)),
            ["99.996%", "0.004%", "100%", "0%"]
        );
    }
}
