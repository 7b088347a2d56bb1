//! The binary operators, and what they make of two whole numbers.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Arithmetic {
    #[strum(to_string = "+")]
    Add,
    #[strum(to_string = "-")]
    Subtract,
    #[strum(to_string = "*")]
    Multiply,
    #[strum(to_string = "/")]
    Divide,
    #[strum(to_string = "%")]
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// The short-circuiting operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
}

impl Arithmetic {
    /// Checked arithmetic: `None` on overflow, or for a division by zero. Division is floored, so a remainder has the
    /// sign of the divisor.
    #[inline(always)]
    pub fn exactly(self, left: i64, right: i64) -> Option<i64> {
        let was_rounded_up = |rest: i64| rest != 0 && (rest < 0) != (right < 0);
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => Some(left.checked_div(right)? - i64::from(was_rounded_up(left % right))),
            Self::Remainder => (right != 0)
                .then(|| left.wrapping_rem(right))
                .map(|rest| if was_rounded_up(rest) { rest + right } else { rest }),
        }
    }

    pub fn is_additive(self) -> bool {
        matches!(self, Self::Add | Self::Subtract)
    }
}

impl Comparison {
    /// It indexes an array rather than matching, so that a loop over a list has no branch in it.
    #[inline]
    pub fn holds(self, left: i64, right: i64) -> bool {
        [left == right, left != right, left < right, left <= right, left > right, left >= right][self as usize]
    }

    /// The comparison that holds exactly when this one does not.
    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    pub fn as_written(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

impl Logic {
    /// The value of the left operand that decides the result, so that the right one is skipped.
    pub fn short_circuits_on(self) -> bool {
        self == Self::Or
    }
}
