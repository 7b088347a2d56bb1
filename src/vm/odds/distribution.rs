//! Discrete probability distributions over integers, and operations on independent ones: sums (by convolution),
//! mixtures, comparisons, minima and maxima.

use std::cmp::Ordering;
use std::ops::{BitOr, RangeInclusive};

use super::{Budget, OddsError, OddsResult};

/// The most distinct values that a distribution may have.
pub const MOST_VALUES: usize = 250_000;
/// The floor on the probability of a possible value, so that neither it nor the product of two underflows to 0.
const LEAST_CHANCE: f64 = 1e-150;
/// An infinite tail is truncated when this much probability is left: too little to show, even after a million rolls.
pub const NEGLIGIBLE: f64 = 1e-20;

/// A probability mass function.
#[derive(Clone, Debug)]
pub struct Distribution {
    /// Each value with its probability, in ascending order. It is never empty, and every probability is above 0.
    pub outcomes: Vec<(i64, f64)>,
    pub gaps: Gaps,
}

/// The sides on which a distribution was truncated, so that values of negligible probability may be missing. If neither
/// is set, the distribution has every possible value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gaps {
    pub below: bool,
    pub above: bool,
}

impl Gaps {
    pub fn any(self) -> bool {
        self.below || self.above
    }

    /// The gaps after a mapping that may not be monotonic: a truncated tail could then lie on either side.
    pub fn scattered(self) -> Self {
        Self { below: self.any(), above: self.any() }
    }
}

impl BitOr for Gaps {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { below: self.below || other.below, above: self.above || other.above }
    }
}

/// Builds a [`Distribution`] from outcomes in any order, and merges equal values.
#[derive(Default)]
pub struct Tally {
    outcomes: Vec<(i64, f64)>,
    pub gaps: Gaps,
}

impl Tally {
    pub fn add(&mut self, value: i64, chance: f64) -> OddsResult<()> {
        self.outcomes.push((value, chance.max(LEAST_CHANCE)));
        if self.outcomes.len() > 3 * MOST_VALUES { self.merge() } else { Ok(()) }
    }

    /// Adds one component of a mixture: every outcome of `part`, with its probability scaled by `weight`.
    pub fn mix(&mut self, part: &Distribution, weight: f64, budget: &mut Budget) -> OddsResult<()> {
        budget.spend(part.outcomes.len())?;
        self.gaps = self.gaps | part.gaps;
        part.outcomes.iter().try_for_each(|&(value, chance)| self.add(value, chance * weight))
    }

    fn merge(&mut self) -> OddsResult<()> {
        self.outcomes.sort_by_key(|&(value, _)| value);
        self.outcomes.dedup_by(|repeat, first| {
            let is_same = repeat.0 == first.0;
            first.1 += if is_same { repeat.1 } else { 0.0 };
            is_same
        });
        if self.outcomes.len() > MOST_VALUES { Err(OddsError::TooLarge) } else { Ok(()) }
    }

    pub fn finish(mut self) -> OddsResult {
        self.merge()?;
        self.outcomes.shrink_to_fit();
        if self.outcomes.is_empty() {
            return Err(OddsError::TooLarge);
        }
        Ok(Distribution { outcomes: self.outcomes, gaps: self.gaps })
    }
}

impl Distribution {
    pub fn certain(value: impl Into<i64>) -> Self {
        Self { outcomes: vec![(value.into(), 1.0)], gaps: Gaps::default() }
    }

    pub fn lowest(&self) -> i64 {
        self.outcomes[0].0
    }

    pub fn highest(&self) -> i64 {
        self.outcomes[self.outcomes.len() - 1].0
    }

    pub fn is_within(&self, range: RangeInclusive<i64>) -> bool {
        range.contains(&self.lowest()) && range.contains(&self.highest())
    }

    /// The value, if the distribution is certain to give it.
    pub fn only(&self) -> Option<i64> {
        (self.outcomes.len() == 1 && !self.gaps.any()).then(|| self.lowest())
    }

    /// Narrows the gaps of a distribution of truth values, from which only 0 or 1 can be missing.
    pub fn into_boolean(self) -> Self {
        let is_missing = |is_absent: bool| self.gaps.any() && is_absent;
        Self { gaps: Gaps { below: is_missing(self.lowest() > 0), above: is_missing(self.highest() < 1) }, ..self }
    }

    /// Narrows the gaps of a distribution of counts, from which nothing below 0 can be missing.
    pub fn into_count(self) -> Self {
        Self { gaps: Gaps { below: self.gaps.any() && self.lowest() > 0, above: self.gaps.any() }, ..self }
    }

    /// The distribution of a predicate of the value, as 0 or 1.
    pub fn test(&self, holds: impl Fn(i64) -> bool) -> OddsResult {
        let mut tally = Tally { gaps: self.gaps, ..Tally::default() };
        self.outcomes.iter().try_for_each(|&(value, chance)| tally.add(holds(value).into(), chance))?;
        tally.finish().map(Self::into_boolean)
    }

    /// The distribution of a function of the value. `change` must be non-decreasing, and returns `None` on overflow.
    pub fn mapped(&self, change: impl Fn(i64) -> Option<i64>) -> OddsResult {
        let mut tally = Tally { gaps: self.gaps, ..Tally::default() };
        self.outcomes
            .iter()
            .try_for_each(|&(value, chance)| tally.add(change(value).ok_or(OddsError::Unsupported)?, chance))?;
        tally.finish()
    }

    /// The distribution of the negated value, or `None` if that overflows.
    pub fn negated(&self) -> Option<Self> {
        let outcomes = self.outcomes.iter().rev().map(|&(value, chance)| Some((value.checked_neg()?, chance)));
        let gaps = Gaps { below: self.gaps.above, above: self.gaps.below };
        Some(Self { outcomes: outcomes.collect::<Option<_>>()?, gaps })
    }

    /// Whether no sum of the two overflows.
    pub fn can_add(&self, other: &Self) -> bool {
        self.lowest().checked_add(other.lowest()).and(self.highest().checked_add(other.highest())).is_some()
    }

    /// The distribution of the sum of two independent values, by convolution. It uses dense arrays, unless the values
    /// are so spread out that listing the pairs is cheaper.
    pub fn plus(&self, other: &Self, budget: &mut Budget) -> OddsResult {
        /// In the dense convolution, this many multiplications take as long as one step of the budget.
        const PRODUCTS_IN_A_STEP: usize = 100;
        if !self.can_add(other) {
            return Err(OddsError::Unsupported);
        }
        let mut tally = Tally { gaps: self.gaps | other.gaps, ..Tally::default() };
        let width = |it: &Self| usize::try_from(it.highest().abs_diff(it.lowest())).unwrap_or(usize::MAX);
        let sums = width(self).saturating_add(width(other)).saturating_add(1);
        let pairs = self.outcomes.len().saturating_mul(other.outcomes.len());
        if sums > pairs.min(4 * MOST_VALUES) {
            budget.spend(pairs)?;
            for &(ours, chance) in &self.outcomes {
                other.outcomes.iter().try_for_each(|&(theirs, odds)| tally.add(ours + theirs, chance * odds))?;
            }
            return tally.finish();
        }
        budget.spend(sums + self.outcomes.len().saturating_mul(width(other)) / PRODUCTS_IN_A_STEP)?;
        let (mut row, mut totals) = (vec![0.0; width(other) + 1], vec![0.0; sums]);
        other.outcomes.iter().for_each(|&(value, chance)| row[(value - other.lowest()) as usize] = chance);
        for &(value, chance) in &self.outcomes {
            for (total, odds) in totals[(value - self.lowest()) as usize..].iter_mut().zip(&row) {
                *total += chance * odds;
            }
        }
        for (step, chance) in (0..).zip(totals).filter(|(_, chance)| *chance > 0.0) {
            tally.add(self.lowest() + other.lowest() + step, chance)?;
        }
        tally.finish()
    }

    /// The distribution of the sum of `count` independent copies, by repeated doubling.
    pub fn repeated(&self, count: usize, budget: &mut Budget) -> OddsResult {
        if count == 0 {
            return Ok(Self::certain(0));
        }
        let half = self.repeated(count / 2, budget)?;
        let even = half.plus(&half, budget)?;
        let mut total = if count % 2 == 1 { even.plus(self, budget)? } else { even };
        // Trim a tail that is already truncated, or it would grow longer and thinner with each doubling.
        let mut dropped = 0.0;
        while total.gaps.above
            && let Some((_, chance)) = total.outcomes.pop_if(|(_, chance)| dropped + *chance < NEGLIGIBLE)
        {
            dropped += chance;
        }
        Ok(total)
    }

    /// For each value of `self`, and each way that it can compare with a value of `other`, adds
    /// `outcome(value, ordering)` to the tally with the probability of that case. A `None` is skipped.
    fn tally_comparisons(
        &self,
        other: &Self,
        tally: &mut Tally,
        outcome: impl Fn(i64, Ordering) -> Option<i64>,
    ) -> OddsResult<()> {
        let chances = || other.outcomes.iter().map(|&(_, chance)| chance);
        let (from_below, from_above) = (prefix_sums(chances()), prefix_sums(chances().rev()));
        for &(value, chance) in &self.outcomes {
            let lower = other.outcomes.partition_point(|&(theirs, _)| theirs < value);
            let equal = other.outcomes.get(lower).filter(|(theirs, _)| *theirs == value).map(|&(_, odds)| odds);
            let higher = other.outcomes.len() - lower - usize::from(equal.is_some());
            let ways = [
                (Ordering::Greater, from_below[lower]),
                (Ordering::Equal, equal.unwrap_or(0.0)),
                (Ordering::Less, from_above[higher]),
            ];
            for (order, odds) in ways.into_iter().filter(|(_, odds)| *odds > 0.0) {
                outcome(value, order).map_or(Ok(()), |outcome| tally.add(outcome, chance * odds))?;
            }
        }
        Ok(())
    }

    /// The distribution of a comparison between two independent values, as 0 or 1.
    pub fn compared(&self, other: &Self, holds: fn(Ordering) -> bool) -> OddsResult {
        let mut tally = Tally { gaps: self.gaps | other.gaps, ..Tally::default() };
        self.tally_comparisons(other, &mut tally, |_, order| Some(holds(order).into()))?;
        tally.finish().map(Self::into_boolean)
    }

    /// The distribution of the maximum of two independent values if `wins` is `Greater`, or of the minimum if it is
    /// `Less`.
    pub fn extreme(&self, other: &Self, wins: Ordering) -> OddsResult {
        let mut tally = Tally { gaps: self.gaps | other.gaps, ..Tally::default() };
        self.tally_comparisons(other, &mut tally, |value, order| (order != wins.reverse()).then_some(value))?;
        other.tally_comparisons(self, &mut tally, |value, order| (order == wins).then_some(value))?;
        tally.finish()
    }
}

/// The prefix sums, starting with 0: `[a, b]` gives `[0, a, a + b]`.
pub fn prefix_sums(chances: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut totals = vec![0.0];
    chances.for_each(|chance| totals.push(totals[totals.len() - 1] + chance));
    totals
}
