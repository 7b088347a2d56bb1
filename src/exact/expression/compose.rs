//! Builds the distribution of an expression from those of its operands, which are independent: a sum by convolution, a
//! branch as a mixture, and any other function pointwise over the operands' joint distribution.

use std::cmp::Ordering;

use super::enumeration::Enumerator;
use crate::fraction;
use crate::language::builtins::{Builtin, Intrinsic};
use crate::language::data::CERTAIN;
use crate::language::tree::{Arithmetic, BuiltinCall, Comparison, Conversion, Expr, ExprKind, Literal, Slot};
use crate::language::types::{Type, fraction_scaling};
use crate::vm::interpreter::intrinsics;
use crate::vm::odds::distribution::{Distribution, Gaps, Tally};
use crate::vm::odds::{Budget, OddsError, OddsResult};

/// What a visit to an expression costs, in steps.
const VISIT: usize = 8;

pub struct Composer {
    pub enumerator: Enumerator,
    pub(super) budget: Budget,
    /// The variable of each comprehension that is under way, by its slot, with the item that it stands for.
    pub(super) bound: Vec<(Slot, i64)>,
}

impl Composer {
    pub fn new(enumerator: Enumerator) -> Self {
        Self { enumerator, budget: Budget::FULL, bound: Vec::new() }
    }

    pub(super) fn odds(&mut self, expr: &Expr) -> OddsResult {
        self.budget.spend(VISIT)?;
        if !matches!(expr.ty, Type::Number | Type::Fraction | Type::Truth | Type::Word | Type::Chance) {
            return Err(OddsError::Unsupported);
        }
        let odds = match self.converted(expr) {
            Err(OddsError::Unsupported) if expr.walk().all(|part| self.bound_value(part).is_none()) => {
                self.enumerator.enumerate(expr, &mut self.budget)
            }
            composed => composed,
        }?;
        self.budget.spend(odds.outcomes.len()).map(|()| odds)
    }

    fn bound_value(&self, expr: &Expr) -> Option<i64> {
        self.bound.iter().rev().find(|(slot, _)| expr.as_local() == Some(*slot)).map(|&(_, item)| item)
    }

    fn converted(&mut self, expr: &Expr) -> OddsResult {
        match expr.conversion {
            None => self.composed(expr),
            Some(Conversion::AsACell(value)) => Ok(Distribution::certain(value)),
            Some(Conversion::ToFraction) => self.composed(expr)?.mapped(|whole| whole.checked_mul(fraction::ONE)),
        }
    }

    fn composed(&mut self, expr: &Expr) -> OddsResult {
        let certain = |value: i64| Ok(Distribution::certain(value));
        match &expr.kind {
            ExprKind::Literal(Literal::Number(value) | Literal::Fraction(value) | Literal::Chance(value)) => {
                certain(*value)
            }
            ExprKind::Literal(Literal::Truth(truth)) => certain((*truth).into()),
            ExprKind::Literal(Literal::Word(word)) => certain(self.enumerator.word(word)),
            ExprKind::Local(_) => certain(self.bound_value(expr).ok_or(OddsError::Unsupported)?),
            ExprKind::Roll(_) => self.with_roll(expr, &mut |this, pool| pool.total(&mut this.budget)),
            ExprKind::Negate(operand) => self.odds(operand)?.negated().ok_or(OddsError::Unsupported),
            ExprKind::Not(operand) => self.odds(operand)?.test(|value| value == 0),
            ExprKind::Logic { operator, left, right } => {
                let rest = |this: &mut Self, is_true: bool| {
                    if is_true == operator.short_circuits_on() { certain(is_true.into()) } else { this.truth(right) }
                };
                self.given_truth(left, rest).map(Distribution::into_boolean)
            }
            ExprKind::Arithmetic { operator, left, right } => self.arithmetic(expr, *operator, left, right),
            ExprKind::Compare { comparison, left, right } => {
                let holds = match comparison {
                    Comparison::Equal => Ordering::is_eq,
                    Comparison::Unequal => Ordering::is_ne,
                    Comparison::Less => Ordering::is_lt,
                    Comparison::AtMost => Ordering::is_le,
                    Comparison::Greater => Ordering::is_gt,
                    Comparison::AtLeast => Ordering::is_ge,
                };
                self.odds(left)?.compared(&self.odds(right)?, holds)
            }
            ExprKind::In { item, list } => self.is_in(item, list),
            ExprKind::Index { list, position } => self.item(list, position),
            ExprKind::Builtin(call) => self.builtin(expr, call),
            ExprKind::Literal(Literal::None)
            | ExprKind::Global(_)
            | ExprKind::Parameter { .. }
            | ExprKind::Table(_)
            | ExprKind::Call(_)
            | ExprKind::Construct { .. }
            | ExprKind::Field(_)
            | ExprKind::Range { .. }
            | ExprKind::List(_)
            | ExprKind::Comprehension(_) => Err(OddsError::Unsupported),
        }
    }

    /// A function with no rule here or in [`lists`](super::lists) is enumerated, which is slower but as exact.
    fn builtin(&mut self, expr: &Expr, call: &BuiltinCall) -> OddsResult {
        match (call.function, &call.arguments[..]) {
            (Builtin::Intrinsic(function), arguments) => {
                let mut odds = |at: usize| arguments.get(at).map_or(Ok(Distribution::certain(0)), |it| self.odds(it));
                let operands = [odds(0)?, odds(1)?, odds(2)?];
                let result =
                    self.pointwise(expr, operands.each_ref(), |values| intrinsics::evaluate(function, values).ok())?;
                Ok(if function == Intrinsic::Abs { result.into_count() } else { result })
            }
            (Builtin::If, [test, yes, no]) => {
                self.given_truth(test, |this, is_true| this.odds(if is_true { yes } else { no }))
            }
            (Builtin::Min | Builtin::Max, values @ [_, _, ..]) => self.extreme(values, call.function),
            (Builtin::Roll, [dice]) => self.odds(dice),
            (Builtin::Round, [number]) => self.rounded(number, |value, one| fraction::multiply_divide(value, 1, one)),
            (Builtin::Floor, [number]) => self.rounded(number, |value, one| Some(value.div_euclid(one))),
            (Builtin::Ceil, [number]) => {
                self.rounded(number, |value, one| Some(value.div_euclid(one) + i64::from(value % one != 0)))
            }
            (Builtin::Pick, [list]) if let Some(items @ [_, ..]) = list.as_list() => {
                let mut tally = Tally::default();
                for item in items {
                    tally.mix(&self.odds(item)?, 1.0 / items.len() as f64, &mut self.budget)?;
                }
                tally.finish()
            }
            (Builtin::Chance, [share]) if share.ty == Type::Fraction => Err(OddsError::Unsupported),
            (Builtin::Chance, [share]) => self.given(share, |_, share| chance(share, CERTAIN)),
            (Builtin::Chance, [times, out_of]) => self.given(times, |this, times| {
                this.given(out_of, |this, out_of| match out_of {
                    1.. => chance(times, out_of),
                    _ => Err(this.enumerator.fault(expr, &[times, out_of])),
                })
            }),
            (function, arguments) => self.of_a_list(function, arguments),
        }
    }

    /// `round` is given the stored value, and how 1 is stored.
    fn rounded(&mut self, number: &Expr, round: impl Fn(i64, i64) -> Option<i64>) -> OddsResult {
        self.odds(number)?.mapped(|value| round(value, number.ty.scale().one()))
    }

    /// Conditions on an expression: the mixture of what follows from each of its values.
    pub(super) fn given(&mut self, expr: &Expr, then: impl FnMut(&mut Self, i64) -> OddsResult) -> OddsResult {
        let cases = self.odds(expr)?;
        self.mixed(&cases, then)
    }

    pub(super) fn given_truth(
        &mut self,
        test: &Expr,
        mut then: impl FnMut(&mut Self, bool) -> OddsResult,
    ) -> OddsResult {
        let cases = self.truth(test)?;
        self.mixed(&cases, |this, value| then(this, value != 0))
    }

    fn truth(&mut self, test: &Expr) -> OddsResult {
        self.odds(test)?.test(|value| value != 0)
    }

    fn mixed(&mut self, cases: &Distribution, mut then: impl FnMut(&mut Self, i64) -> OddsResult) -> OddsResult {
        if let Some(value) = cases.only() {
            return then(self, value);
        }
        let mut tally = Tally::default();
        tally.gaps = cases.gaps.scattered();
        for &(value, chance) in &cases.outcomes {
            tally.mix(&then(self, value)?, chance, &mut self.budget)?;
        }
        tally.finish()
    }

    pub(super) fn extreme(&mut self, values: &[Expr], which: Builtin) -> OddsResult {
        let wins = if which == Builtin::Max { Ordering::Greater } else { Ordering::Less };
        let (first, rest) = values.split_first().ok_or(OddsError::Unsupported)?;
        rest.iter().try_fold(self.odds(first)?, |best, value| {
            self.budget.spend(best.outcomes.len())?;
            best.extreme(&self.odds(value)?, wins)
        })
    }

    fn arithmetic(&mut self, expr: &Expr, operator: Arithmetic, left: &Expr, right: &Expr) -> OddsResult {
        let scaling = fraction_scaling(operator, [left.ty, right.ty], false);
        let (left, right) = (self.odds(left)?, self.odds(right)?);
        let added = match operator {
            Arithmetic::Add => Some(right.clone()),
            Arithmetic::Subtract => right.negated(),
            Arithmetic::Multiply | Arithmetic::Divide | Arithmetic::Remainder => None,
        };
        if let Some(added) = added.filter(|added| left.can_add(added)) {
            return left.plus(&added, &mut self.budget);
        }
        let result =
            self.pointwise(expr, [&left, &right, &Distribution::certain(0)], |[left, right, _]| match scaling {
                Some(factor) if operator == Arithmetic::Divide => fraction::multiply_divide(left, factor, right),
                Some(divisor) => fraction::multiply_divide(left, right, divisor),
                None => operator.exactly(left, right),
            })?;
        let is_never_negative = |it: &Distribution| it.lowest() >= 0 && !it.gaps.below;
        let is_monotonic = match operator {
            Arithmetic::Multiply => is_never_negative(&left) && is_never_negative(&right),
            Arithmetic::Divide => right.only().is_some_and(|divisor| divisor > 0),
            Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Remainder => false,
        };
        Ok(Distribution { gaps: if is_monotonic { left.gaps | right.gaps } else { result.gaps }, ..result })
    }

    /// Applies a function to every combination of the operands' values. It gives `None` where the expression would fault.
    fn pointwise(
        &mut self,
        expr: &Expr,
        operands: [&Distribution; 3],
        function: impl Fn([i64; 3]) -> Option<i64>,
    ) -> OddsResult {
        self.budget.spend(operands.iter().fold(1, |product: usize, it| product.saturating_mul(it.outcomes.len())))?;
        let ([first, second, third], mut tally) = (operands, Tally::default());
        tally.gaps = Gaps::scattered(first.gaps | second.gaps | third.gaps);
        for &(a, chance_of_a) in &first.outcomes {
            for &(b, chance_of_b) in &second.outcomes {
                for &(c, chance_of_c) in &third.outcomes {
                    let value = function([a, b, c]).ok_or_else(|| self.enumerator.fault(expr, &[a, b, c]))?;
                    tally.add(value, chance_of_a * chance_of_b * chance_of_c)?;
                }
            }
        }
        tally.finish()
    }
}

fn chance(times: i64, out_of: i64) -> OddsResult {
    let (times, mut tally) = (times.clamp(0, out_of), Tally::default());
    for (value, ways) in [(0, out_of - times), (1, times)].into_iter().filter(|(_, ways)| *ways > 0) {
        tally.add(value, ways as f64 / out_of as f64)?;
    }
    tally.finish()
}
