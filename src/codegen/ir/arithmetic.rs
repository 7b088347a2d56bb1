//! The machine's arithmetic and comparisons.

use crate::dice::Chance;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    CountOnes,
    TrailingZeros,
}

/// Arithmetic wraps. A comparison gives 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// The high half of the 128-bit product.
    MultiplyHigh,
    MultiplyHighUnsigned,
    /// They round towards 0. A guard must have ruled out a divisor of 0, and an overflow.
    Divide,
    DivideUnsigned,
    Remainder,
    RemainderUnsigned,
    Min,
    Max,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    RotateLeft,
    Equal,
    Unequal,
    Less,
    AtMost,
    LessUnsigned,
    AtMostUnsigned,
    /// `(times, out_of)`: the [`Chance`] of that, as a threshold for a random number.
    Odds,
}

impl Binary {
    pub fn is_a_comparison(self) -> bool {
        use Binary::*;
        matches!(self, Equal | Unequal | Less | AtMost | LessUnsigned | AtMostUnsigned)
    }

    pub fn is_a_division(self) -> bool {
        matches!(self, Self::Divide | Self::DivideUnsigned | Self::Remainder | Self::RemainderUnsigned)
    }

    pub fn is_commutative(self) -> bool {
        use Binary::*;
        matches!(
            self,
            Add | Multiply | MultiplyHigh | MultiplyHighUnsigned | Min | Max | And | Or | Xor | Equal | Unequal
        )
    }

    /// The opposite comparison, if its operands are swapped too.
    pub fn opposite(self) -> Option<Self> {
        use Binary::*;
        let pairs = [(Equal, Unequal), (Less, AtMost), (LessUnsigned, AtMostUnsigned)];
        pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|it| it.0 == self).map(|it| it.1)
    }

    /// `None` for a division that would trap.
    pub fn evaluate(self, a: i64, b: i64) -> Option<i64> {
        let (unsigned_a, unsigned_b) = (a as u64, b as u64);
        Some(match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::MultiplyHigh => ((i128::from(a) * i128::from(b)) >> 64) as i64,
            Self::MultiplyHighUnsigned => ((u128::from(unsigned_a) * u128::from(unsigned_b)) >> 64) as i64,
            Self::Divide => a.checked_div(b)?,
            Self::DivideUnsigned => unsigned_a.checked_div(unsigned_b)? as i64,
            Self::Remainder => a.checked_rem(b)?,
            Self::RemainderUnsigned => unsigned_a.checked_rem(unsigned_b)? as i64,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => unsigned_a.wrapping_shr(b as u32) as i64,
            Self::ShiftRightSigned => a.wrapping_shr(b as u32),
            Self::RotateLeft => a.rotate_left(b as u32),
            Self::Equal => (a == b).into(),
            Self::Unequal => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::AtMost => (a <= b).into(),
            Self::LessUnsigned => (unsigned_a < unsigned_b).into(),
            Self::AtMostUnsigned => (unsigned_a <= unsigned_b).into(),
            Self::Odds => (a as f64 / b as f64 * (1u64 << Chance::BITS) as f64) as i64,
        })
    }
}
