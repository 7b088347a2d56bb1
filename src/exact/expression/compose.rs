//! The distribution of a value, from those of its parts.

use std::cmp::Ordering;

use super::enumeration::Enumerator;
use crate::fraction;
use crate::language::data::CERTAIN;
use crate::language::program::Conversion;
use crate::language::tree::{Arithmetic, Builtin, Comparison, Node, Op};
use crate::language::types::{Type, fraction_scaling};
use crate::vm::odds::distribution::{Distribution, Gaps, Tally};
use crate::vm::odds::{Budget, NoOdds, OddsResult};

/// What a visit to a node costs, in steps.
const VISIT: usize = 8;

pub struct Composer {
    pub enumerator: Enumerator,
    pub(super) budget: Budget,
    /// The variable of each comprehension that is under way, by its slot, with the item that it stands for.
    pub(super) bound: Vec<(usize, i64)>,
}

impl Composer {
    pub fn new(enumerator: Enumerator) -> Self {
        Self { enumerator, budget: Budget::FULL, bound: Vec::new() }
    }

    pub(super) fn odds(&mut self, node: &Node) -> OddsResult {
        self.budget.spend(VISIT)?;
        if !matches!(
            self.enumerator.kind(node),
            Type::Number | Type::Fraction | Type::Truth | Type::Word | Type::Chance
        ) {
            return Err(NoOdds::Unsupported);
        }
        let odds = match self.converted(node) {
            Err(NoOdds::Unsupported) if node.all().all(|part| self.item_of(part).is_none()) => {
                self.enumerator.enumerate(node, &mut self.budget)
            }
            composed => composed,
        }?;
        self.budget.spend(odds.outcomes.len()).map(|()| odds)
    }

    fn item_of(&self, node: &Node) -> Option<i64> {
        self.bound.iter().rev().find(|(slot, _)| node.op == Op::Local(*slot)).map(|&(_, item)| item)
    }

    fn converted(&mut self, node: &Node) -> OddsResult {
        match self.enumerator.conversion(node) {
            None => self.composed(node),
            Some(Conversion::AsACell(value)) => Ok(Distribution::certain(value)),
            Some(Conversion::ToFraction) => self.composed(node)?.mapped(|whole| whole.checked_mul(fraction::ONE)),
        }
    }

    fn composed(&mut self, node: &Node) -> OddsResult {
        let certain = |value: i64| Ok(Distribution::certain(value));
        match (&node.op, &node.parts[..]) {
            (Op::Number(value) | Op::Fraction(value) | Op::Chance(value), _) => certain(*value),
            (Op::Truth(truth), _) => certain((*truth).into()),
            (Op::Word(word), _) => certain(self.enumerator.word(word)),
            (Op::Local(_), _) => certain(self.item_of(node).ok_or(NoOdds::Unsupported)?),
            (Op::Roll(_), _) => self.with_roll(node, &mut |this, pool| pool.total(&mut this.budget)),
            (Op::Negate, [operand]) => self.odds(operand)?.negated().ok_or(NoOdds::Unsupported),
            (Op::Not, [operand]) => self.odds(operand)?.test(|value| value == 0),
            (Op::And | Op::Or, [left, right]) => {
                let settles = node.op == Op::Or;
                let rest = |this: &mut Self, is_true: bool| {
                    if is_true == settles { certain(settles.into()) } else { this.truth(right) }
                };
                self.given_truth(left, rest).map(Distribution::of_a_test)
            }
            (Op::Arithmetic(operator), [left, right]) => {
                let (left, right) = (self.odds(left)?, self.odds(right)?);
                self.arithmetic(node, *operator, &left, &right)
            }
            (Op::Compare(comparison), [left, right]) => {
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
            (Op::In, [item, list]) => self.is_in(item, list),
            (Op::Item, [list, position]) => self.item(list, position),
            (Op::Builtin(builtin), _) => self.builtin(node, *builtin),
            _ => Err(NoOdds::Unsupported),
        }
    }

    fn builtin(&mut self, node: &Node, builtin: Builtin) -> OddsResult {
        match (builtin, &node.parts[..]) {
            (Builtin::If, [test, yes, no]) => {
                self.given_truth(test, |this, is_true| this.odds(if is_true { yes } else { no }))
            }
            (Builtin::Min | Builtin::Max, values @ [_, _, ..]) => self.extreme(values, builtin),
            (Builtin::Abs, [operand]) => {
                let size = |_: &mut Self, value: i64| {
                    value.checked_abs().map(Distribution::certain).ok_or(NoOdds::Unsupported)
                };
                self.given(operand, size).map(Distribution::of_a_count)
            }
            (Builtin::DivideUp, [number, divisor]) => {
                let (number, divisor) = (self.odds(number)?, self.odds(divisor)?);
                self.pairwise(node, &number, &divisor, |number, divisor| {
                    Some(Arithmetic::Divide.exactly(number, divisor)? + i64::from(number % divisor != 0))
                })
            }
            (Builtin::Roll, [dice]) => self.odds(dice),
            (Builtin::Round | Builtin::Floor | Builtin::Ceil, [number]) => {
                let one = self.enumerator.kind(number).scale().one();
                self.odds(number)?.mapped(|value| match builtin {
                    Builtin::Round => fraction::multiply_divide(value, 1, one),
                    Builtin::Floor => Some(value.div_euclid(one)),
                    _ => Some(value.div_euclid(one) + i64::from(value % one != 0)),
                })
            }
            (Builtin::Pick, [Node { op: Op::List, parts: items, .. }]) if !items.is_empty() => {
                let mut tally = Tally::default();
                for item in items {
                    tally.mix(&self.odds(item)?, 1.0 / items.len() as f64, &mut self.budget)?;
                }
                tally.finish()
            }
            (Builtin::Chance, [share]) if self.enumerator.kind(share) == Type::Fraction => Err(NoOdds::Unsupported),
            (Builtin::Chance, [share]) => self.given(share, |_, share| chance(share, CERTAIN)),
            (Builtin::Chance, [times, out_of]) => self.given(times, |this, times| {
                this.given(out_of, |this, out_of| match out_of {
                    1.. => chance(times, out_of),
                    _ => Err(this.enumerator.fault(node, &[times, out_of])),
                })
            }),
            (_, arguments) => self.of_a_list(builtin, arguments),
        }
    }

    /// What follows from each value of a node, mixed by their chances.
    pub(super) fn given(&mut self, node: &Node, then: impl FnMut(&mut Self, i64) -> OddsResult) -> OddsResult {
        let cases = self.odds(node)?;
        self.mixed(&cases, then)
    }

    pub(super) fn given_truth(
        &mut self,
        test: &Node,
        mut then: impl FnMut(&mut Self, bool) -> OddsResult,
    ) -> OddsResult {
        let cases = self.truth(test)?;
        self.mixed(&cases, |this, value| then(this, value != 0))
    }

    fn truth(&mut self, test: &Node) -> OddsResult {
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

    pub(super) fn extreme(&mut self, values: &[Node], which: Builtin) -> OddsResult {
        let wins = if which == Builtin::Max { Ordering::Greater } else { Ordering::Less };
        let (first, rest) = values.split_first().ok_or(NoOdds::Unsupported)?;
        rest.iter().try_fold(self.odds(first)?, |best, value| {
            self.budget.spend(best.outcomes.len())?;
            best.extreme(&self.odds(value)?, wins)
        })
    }

    fn arithmetic(
        &mut self,
        node: &Node,
        operator: Arithmetic,
        left: &Distribution,
        right: &Distribution,
    ) -> OddsResult {
        let added = match operator {
            Arithmetic::Add => Some(right.clone()),
            Arithmetic::Subtract => right.negated(),
            _ => None,
        };
        if let Some(added) = added.filter(|added| left.can_add(added)) {
            return left.plus(&added, &mut self.budget);
        }
        let scaling = fraction_scaling(operator, [0, 1].map(|side| self.enumerator.kind(&node.parts[side])), false);
        let result = self.pairwise(node, left, right, |left, right| match (operator, scaling) {
            (Arithmetic::Divide, Some(factor)) => fraction::multiply_divide(left, factor, right),
            (_, Some(divisor)) => fraction::multiply_divide(left, right, divisor),
            (_, None) => operator.exactly(left, right),
        })?;
        let is_never_negative = |it: &Distribution| it.lowest() >= 0 && !it.gaps.below;
        let rises_with_both = match operator {
            Arithmetic::Multiply => is_never_negative(left) && is_never_negative(right),
            Arithmetic::Divide => right.only().is_some_and(|divisor| divisor > 0),
            _ => false,
        };
        Ok(Distribution { gaps: if rises_with_both { left.gaps | right.gaps } else { result.gaps }, ..result })
    }

    /// `work_out` gives `None` where the node would fault.
    fn pairwise(
        &mut self,
        node: &Node,
        left: &Distribution,
        right: &Distribution,
        work_out: impl Fn(i64, i64) -> Option<i64>,
    ) -> OddsResult {
        self.budget.spend(left.outcomes.len().saturating_mul(right.outcomes.len()))?;
        let mut tally = Tally::default();
        tally.gaps = Gaps::scattered(left.gaps | right.gaps);
        for &(ours, chance) in &left.outcomes {
            for &(theirs, odds) in &right.outcomes {
                let value = work_out(ours, theirs).ok_or_else(|| self.enumerator.fault(node, &[ours, theirs]))?;
                tally.add(value, chance * odds)?;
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
