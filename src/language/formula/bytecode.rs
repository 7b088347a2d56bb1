//! What an expression is compiled to, and how it is worked out.

use super::dice::MOST_DICE;
use crate::dice::Dice;
use crate::language::data::Handful;
use crate::language::tree::Arithmetic;

pub const REGISTERS: usize = 64;
/// Always holds 0, so that a constant is this register plus an offset.
const ZERO: u8 = REGISTERS as u8 - 1;

/// The variables come first, then what the dice showed, and then intermediate results.
pub struct Registers([i64; REGISTERS]);

impl Registers {
    #[inline(always)]
    pub fn holding(variables: &[i64]) -> Self {
        let mut registers = [0; REGISTERS];
        registers[..variables.len()].copy_from_slice(variables);
        Self(registers)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, register: usize, value: i64) {
        self.0[register % REGISTERS] = value;
    }

    #[inline(always)]
    fn get(&self, operand: Operand) -> i64 {
        self.0[usize::from(operand.register) % REGISTERS] | operand.constant
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    register: u8,
    constant: i64,
}

impl Operand {
    pub fn constant(constant: i64) -> Self {
        Self { register: ZERO, constant }
    }

    /// `None` if there is no such register.
    pub fn register(number: usize) -> Option<Self> {
        u8::try_from(number).ok().filter(|&register| register < ZERO).map(|register| Self { register, constant: 0 })
    }

    pub fn as_constant(self) -> Option<i64> {
        (self.register == ZERO).then_some(self.constant)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    DivideUp,
    Remainder,
    /// Divides by 2 to the power of the right operand, which is from 0 to 62.
    Halve,
    Equal,
    Unequal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Min,
    Max,
    /// The size of the left operand.
    Abs,
    /// The right operand if the left is true, else 0.
    Then,
    /// The right operand if the left is false, else 0.
    Else,
}

impl Operator {
    /// Results stop at the largest and smallest 64-bit numbers. Division rounds down, and by zero gives 0.
    #[inline(always)]
    pub fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Add => left.saturating_add(right),
            Self::Subtract => left.saturating_sub(right),
            Self::Multiply => left.saturating_mul(right),
            Self::Divide if right == 0 => 0,
            Self::Divide => Arithmetic::Divide.exactly(left, right).unwrap_or(i64::MAX),
            Self::DivideUp => {
                Self::Divide.apply(left, right).saturating_add((Self::Remainder.apply(left, right) != 0).into())
            }
            Self::Remainder => Arithmetic::Remainder.exactly(left, right).unwrap_or(0),
            Self::Halve => left >> (right & 63),
            Self::Equal => (left == right).into(),
            Self::Unequal => (left != right).into(),
            Self::Less => (left < right).into(),
            Self::LessOrEqual => (left <= right).into(),
            Self::Greater => (left > right).into(),
            Self::GreaterOrEqual => (left >= right).into(),
            Self::And => ((left != 0) & (right != 0)).into(),
            Self::Or => ((left != 0) | (right != 0)).into(),
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::Abs => left.saturating_abs(),
            Self::Then => right * i64::from(left != 0),
            Self::Else => right * i64::from(left == 0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instruction {
    pub operator: Operator,
    pub left: Operand,
    pub right: Operand,
    pub into: Operand,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    pub(super) instructions: Box<[Instruction]>,
    pub(super) result: Operand,
    pub(super) rolls: Box<[Roll]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Roll {
    pub count: Expression,
    pub dice: Handful,
    pub into: usize,
}

impl Expression {
    pub fn constant(value: i64) -> Self {
        Self { instructions: Box::default(), result: Operand::constant(value), rolls: Box::default() }
    }

    pub fn has_dice(&self) -> bool {
        !self.rolls.is_empty()
    }

    /// Rolls its dice, and works it out.
    pub fn roll(&self, registers: &mut Registers, dice: &mut impl Dice) -> i64 {
        for roll in &self.rolls {
            let count = roll.count.evaluate(registers).clamp(0, MOST_DICE);
            registers.set(roll.into, roll.dice.total(count, dice));
        }
        self.evaluate(registers)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.result.as_constant()
    }

    /// Leaves the variables as they were.
    #[inline(always)]
    pub fn evaluate(&self, registers: &mut Registers) -> i64 {
        for Instruction { operator, left, right, into } in &self.instructions {
            registers.set(into.register.into(), operator.apply(registers.get(*left), registers.get(*right)));
        }
        registers.get(self.result)
    }
}
