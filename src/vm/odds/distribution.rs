//! The chance of each value, and what can be done with independent values.

use std::cmp::Ordering;
use std::ops::{BitOr, RangeInclusive};

use super::{Budget, NoOdds, OddsResult};

/// The most values that anything may take.
pub const MOST_VALUES: usize = 250_000;
/// What is possible has at least this chance, so that it never rounds to impossible, nor does the product of two.
const POSSIBLE: f64 = 1e-150;
/// A tail that has no end is followed until this much is left: too little to show, even after a million rolls.
pub const NEGLIGIBLE: f64 = 1e-20;

#[derive(Clone, Debug)]
pub struct Distribution {
    /// Each value with its chance, from the lowest. It is never empty, and all of them can come up.
    pub outcomes: Vec<(i64, f64)>,
    pub gaps: Gaps,
}

/// Where values of negligible chance may be missing. With neither, none is missing anywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gaps {
    pub below: bool,
    pub above: bool,
}

impl Gaps {
    pub fn any(self) -> bool {
        self.below || self.above
    }

    /// After something that may not keep values in their order.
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

/// Gathers outcomes in any order, with repeats.
#[derive(Default)]
pub struct Tally {
    outcomes: Vec<(i64, f64)>,
    pub gaps: Gaps,
}

impl Tally {
    pub fn add(&mut self, value: i64, chance: f64) -> OddsResult<()> {
        self.outcomes.push((value, chance.max(POSSIBLE)));
        if self.outcomes.len() > 3 * MOST_VALUES { self.merge() } else { Ok(()) }
    }

    /// Adds all of a distribution that applies with this chance.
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
        if self.outcomes.len() > MOST_VALUES { Err(NoOdds::TooLarge) } else { Ok(()) }
    }

    pub fn finish(mut self) -> OddsResult {
        self.merge()?;
        self.outcomes.shrink_to_fit();
        if self.outcomes.is_empty() {
            return Err(NoOdds::TooLarge);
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

    /// Its value, if it can have no other.
    pub fn only(&self) -> Option<i64> {
        (self.outcomes.len() == 1 && !self.gaps.any()).then(|| self.lowest())
    }

    /// Of a test: all that can be missing is false or true.
    pub fn of_a_test(self) -> Self {
        let is_missing = |is_absent: bool| self.gaps.any() && is_absent;
        Self { gaps: Gaps { below: is_missing(self.lowest() > 0), above: is_missing(self.highest() < 1) }, ..self }
    }

    /// Of a count: nothing is missing below zero.
    pub fn of_a_count(self) -> Self {
        Self { gaps: Gaps { below: self.gaps.any() && self.lowest() > 0, above: self.gaps.any() }, ..self }
    }

    pub fn test(&self, holds: impl Fn(i64) -> bool) -> OddsResult {
        let mut tally = Tally { gaps: self.gaps, ..Tally::default() };
        self.outcomes.iter().try_for_each(|&(value, chance)| tally.add(holds(value).into(), chance))?;
        tally.finish().map(Self::of_a_test)
    }

    /// `change` must keep values in their order, and gives `None` if one overflows.
    pub fn mapped(&self, change: impl Fn(i64) -> Option<i64>) -> OddsResult {
        let mut tally = Tally { gaps: self.gaps, ..Tally::default() };
        self.outcomes
            .iter()
            .try_for_each(|&(value, chance)| tally.add(change(value).ok_or(NoOdds::Unsupported)?, chance))?;
        tally.finish()
    }

    /// `None` if that overflows.
    pub fn negated(&self) -> Option<Self> {
        let outcomes = self.outcomes.iter().rev().map(|&(value, chance)| Some((value.checked_neg()?, chance)));
        let gaps = Gaps { below: self.gaps.above, above: self.gaps.below };
        Some(Self { outcomes: outcomes.collect::<Option<_>>()?, gaps })
    }

    /// Whether no sum of the two overflows.
    pub fn can_add(&self, other: &Self) -> bool {
        self.lowest().checked_add(other.lowest()).and(self.highest().checked_add(other.highest())).is_some()
    }

    pub fn plus(&self, other: &Self, budget: &mut Budget) -> OddsResult {
        /// Along a row of chances, this many products take as long as one step does.
        const PRODUCTS_IN_A_STEP: usize = 100;
        if !self.can_add(other) {
            return Err(NoOdds::Unsupported);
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

    /// The total of so many, each rolled afresh.
    pub fn repeated(&self, count: usize, budget: &mut Budget) -> OddsResult {
        if count == 0 {
            return Ok(Self::certain(0));
        }
        let half = self.repeated(count / 2, budget)?;
        let even = half.plus(&half, budget)?;
        let mut total = if count % 2 == 1 { even.plus(self, budget)? } else { even };
        // A tail that is already cut would only grow longer and thinner.
        let mut dropped = 0.0;
        while total.gaps.above
            && let Some((_, chance)) = total.outcomes.pop_if(|(_, chance)| dropped + *chance < NEGLIGIBLE)
        {
            dropped += chance;
        }
        Ok(total)
    }

    /// Adds what `outcome` makes of each of our values, by how it compares with theirs.
    fn against(
        &self,
        other: &Self,
        tally: &mut Tally,
        outcome: impl Fn(i64, Ordering) -> Option<i64>,
    ) -> OddsResult<()> {
        let chances = || other.outcomes.iter().map(|&(_, chance)| chance);
        let (from_below, from_above) = (running_totals(chances()), running_totals(chances().rev()));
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

    pub fn compared(&self, other: &Self, holds: fn(Ordering) -> bool) -> OddsResult {
        let mut tally = Tally { gaps: self.gaps | other.gaps, ..Tally::default() };
        self.against(other, &mut tally, |_, order| Some(holds(order).into()))?;
        tally.finish().map(Self::of_a_test)
    }

    /// The greater of the two, or the less.
    pub fn extreme(&self, other: &Self, wins: Ordering) -> OddsResult {
        let mut tally = Tally { gaps: self.gaps | other.gaps, ..Tally::default() };
        self.against(other, &mut tally, |value, order| (order != wins.reverse()).then_some(value))?;
        other.against(self, &mut tally, |value, order| (order == wins).then_some(value))?;
        tally.finish()
    }
}

/// The sum of none, of the first, of the first two, and so on.
pub fn running_totals(chances: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut totals = vec![0.0];
    chances.for_each(|chance| totals.push(totals[totals.len() - 1] + chance));
    totals
}
