//! The abstract domain of [range analysis](super::range_analysis): intervals, and the arithmetic on them.
//!
//! An interval alone says nothing of a counter such as `turns += 1`, which has no bound. But [fuel](super::fuel) limits
//! a trial to 2^29 steps, so a number that only moves by up to 2^30 at a step stays within 2^60. The bound [`COUNTER`]
//! stands for that.

use crate::codegen::ir::Binary;
use crate::codegen::list_layout::ListLayout;
use crate::language::operators::Arithmetic;

/// The largest step of a counter. It also bounds most parameters, and every address.
pub(super) const SMALL: i128 = 1 << 30;
/// A bound is either no larger than this, or one of the next two.
const FINITE: i128 = 1 << 59;
/// At most [`FINITE`], plus [`SMALL`] for each step of the trial so far.
const COUNTER: i128 = 1 << 60;
const UNBOUNDED: i128 = 1 << 63;
/// A bound that keeps growing jumps to the next of these.
const THRESHOLDS: [i128; 8] = [0, 1, 7, 127, 32_767, SMALL, COUNTER, UNBOUNDED];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub lowest: i128,
    pub highest: i128,
}

impl Range {
    pub const ANY: Self = Self { lowest: -UNBOUNDED, highest: UNBOUNDED };
    pub(super) const EMPTY: Self = Self { lowest: UNBOUNDED, highest: -UNBOUNDED };

    pub fn new(lowest: i128, highest: i128) -> Self {
        let upper = |bound: i128| if bound > FINITE { UNBOUNDED } else { bound.max(-FINITE) };
        Self { lowest: -upper(-lowest), highest: upper(highest) }
    }

    pub fn of(number: i64) -> Self {
        Self::new(number.into(), number.into())
    }

    /// All that code assumes of a number which it loads, so that it serves other cases too.
    pub fn of_a_loaded(number: i64) -> Self {
        match i128::from(number) {
            0..=SMALL => Self::new(0, SMALL),
            number if number.abs() <= SMALL => Self::new(-SMALL, SMALL),
            _ => Self::ANY,
        }
    }

    pub fn of_a_layout(layout: ListLayout) -> Self {
        Self::new(layout.extent().lowest.into(), layout.extent().highest.into())
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { lowest: self.lowest.max(other.lowest), highest: self.highest.min(other.highest) }
    }

    pub fn is_empty(self) -> bool {
        self.lowest > self.highest
    }

    pub fn is_within(self, lowest: i64, highest: i64) -> bool {
        self.lowest >= i128::from(lowest) && self.highest.min(i64::MAX.into()) <= i128::from(highest)
    }

    pub fn contains(self, number: i64) -> bool {
        (self.lowest..=self.highest).contains(&i128::from(number))
    }

    pub fn only(self) -> Option<i64> {
        (self.lowest == self.highest).then_some(self.lowest as i64)
    }

    pub fn magnitude(self) -> i128 {
        self.highest.max(-self.lowest)
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { lowest: self.lowest.min(other.lowest), highest: self.highest.max(other.highest) }
    }

    /// Widens each bound that has moved since `old`.
    pub(super) fn widened(self, old: Self) -> Self {
        let widened = |old, new| THRESHOLDS.into_iter().find(|it| *it >= new && new != old).unwrap_or(old);
        Self { lowest: -widened(-old.lowest, -self.lowest), highest: widened(old.highest, self.highest) }
    }

    fn negated(self) -> Self {
        Self { lowest: -self.highest, highest: -self.lowest }
    }

    /// The range of a result that has not overflowed, and whether it may overflow.
    pub fn arithmetic(self, operator: Arithmetic, other: Self) -> (Self, bool) {
        let exceeds = |lowest: i128, highest: i128| lowest < -UNBOUNDED || highest >= UNBOUNDED;
        match operator {
            Arithmetic::Add => {
                let (lowest, highest) = (self.lowest + other.lowest, self.highest + other.highest);
                let counts = |a: i128, b: i128| (a.max(b) == COUNTER && a.min(b) <= SMALL).then_some(COUNTER);
                let plain = Self::new(lowest, highest);
                let lower = counts(-self.lowest, -other.lowest).map_or(plain.lowest, |it| -it);
                (
                    Self { lowest: lower, highest: counts(self.highest, other.highest).unwrap_or(plain.highest) },
                    exceeds(lowest, highest),
                )
            }
            Arithmetic::Subtract => self.arithmetic(Arithmetic::Add, other.negated()),
            Arithmetic::Multiply => {
                let corners = [self.lowest, self.highest].map(|a| [a * other.lowest, a * other.highest]);
                let (lowest, highest) =
                    corners.as_flattened().iter().fold((i128::MAX, i128::MIN), |(a, b), &it| (a.min(it), b.max(it)));
                (Self::new(lowest, highest), exceeds(lowest, highest))
            }
            Arithmetic::Divide if other.lowest > 0 => (self.union(Self::of(0)), false),
            Arithmetic::Divide => (self.union(self.negated()), other.contains(-1) && self.contains(i64::MIN)),
            Arithmetic::Remainder => (Self::new((other.lowest + 1).min(0), (other.highest - 1).max(0)), false),
        }
    }

    pub(super) fn binary(self, operation: Binary, other: Self) -> Self {
        use Binary::*;
        let wrapping =
            |operator| Some(self.arithmetic(operator, other)).filter(|it| !it.1).map_or(Self::ANY, |it| it.0);
        let truth = |always: bool, never: bool| Self::new(always.into(), (!never).into());
        let (are_natural, are_apart) =
            (self.lowest >= 0 && other.lowest >= 0, self.highest < other.lowest || other.highest < self.lowest);
        let are_equal = self.only().is_some() && self == other;
        match operation {
            Add => wrapping(Arithmetic::Add),
            Subtract => wrapping(Arithmetic::Subtract),
            Multiply => wrapping(Arithmetic::Multiply),
            ShiftLeft if let Some(bits @ 0..59) = other.only() => self.binary(Multiply, Self::of(1 << bits)),
            Min => Self { lowest: self.lowest.min(other.lowest), highest: self.highest.min(other.highest) },
            Max => Self { lowest: self.lowest.max(other.lowest), highest: self.highest.max(other.highest) },
            MultiplyHighUnsigned if other.lowest >= 0 => Self::new(0, (other.highest - 1).max(0)),
            And if are_natural && self.highest.max(other.highest) <= 1 => self.binary(Min, other),
            Or if are_natural && self.highest.max(other.highest) <= 1 => self.binary(Max, other),
            Equal => truth(are_equal, are_apart),
            Unequal => truth(are_apart, are_equal),
            Less => truth(self.highest < other.lowest, self.lowest >= other.highest),
            AtMost => truth(self.highest <= other.lowest, self.lowest > other.highest),
            LessUnsigned if are_natural => self.binary(Less, other),
            AtMostUnsigned if are_natural => self.binary(AtMost, other),
            LessUnsigned | AtMostUnsigned => truth(false, false),
            MultiplyHigh | MultiplyHighUnsigned | Divide | DivideUnsigned | Remainder | RemainderUnsigned | And
            | Or | Xor | ShiftLeft | ShiftRight | ShiftRightSigned | RotateLeft | Odds => Self::ANY,
        }
    }
}
