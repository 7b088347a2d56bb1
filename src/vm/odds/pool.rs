//! The exact distribution of a sorted pool of which only some dice are kept, such as `4d6kh3`. That is a sum of order
//! statistics, which is found by dynamic programming over the faces, without listing the rolls.

use std::ops::Range;

use super::distribution::{Distribution, MOST_VALUES, Tally, prefix_sums};
use super::{Budget, OddsError, OddsResult};
use crate::language::roll_style::Keep;

/// Independent dice, sorted from the highest, and the ranks among them that are kept.
#[derive(Clone)]
pub struct Pool<'a> {
    /// Each kind of die with its count. Every die of one kind is at least as high as every die of the next. There are
    /// several kinds only where some faces add dice: see [`Die::pools`](super::die::Die::pools).
    pub kinds: Vec<(&'a Distribution, usize)>,
    /// The ranks that are kept, where rank 0 is the highest die.
    pub kept: Range<usize>,
    /// Whether the rules see the kept dice as a list in ascending order.
    pub is_lowest_first: bool,
}

/// The identically distributed dice of one kind in a pool, and the ranks among them that are kept.
pub struct Group<'a> {
    pub die: &'a Distribution,
    pub count: usize,
    pub kept: Range<usize>,
}

impl<'a> Pool<'a> {
    /// Narrows the kept dice further, as `kh3` or `dl1` does.
    pub fn keeping(&self, keep: Keep, number: i64) -> Self {
        let Range { start, end } = keep.places(self.kept.len(), number);
        Self { kept: self.kept.start + start..self.kept.start + end, ..self.clone() }
    }

    /// The pool that keeps only the die at this position of the list, from 1. `None` if there is no such position.
    pub fn item(&self, position: i64) -> Option<Self> {
        let position = usize::try_from(position).ok().filter(|position| (1..=self.kept.len()).contains(position))?;
        let rank = if self.is_lowest_first { self.kept.end - position } else { self.kept.start + position - 1 };
        Some(Self { kept: rank..rank + 1, ..self.clone() })
    }

    /// The groups that have at least one kept die, from the highest. They are independent of each other.
    pub fn groups(&self) -> impl Iterator<Item = Group<'a>> {
        let mut higher = 0;
        let group = move |&(die, count): &(&'a Distribution, usize)| {
            let [start, end] = [self.kept.start, self.kept.end].map(|rank| rank.clamp(higher, higher + count) - higher);
            higher += count;
            Group { die, count, kept: start..end }
        };
        self.kinds.iter().map(group).filter(|group| !group.kept.is_empty())
    }

    /// The distribution of the sum of the kept dice.
    pub fn total(&self, budget: &mut Budget) -> OddsResult {
        let mut groups = self.groups();
        let first = groups.next().map_or(Ok(Distribution::certain(0)), |group| group.total(budget))?;
        groups.try_fold(first, |sum, group| sum.plus(&group.total(budget)?, budget))
    }
}

impl Group<'_> {
    fn total(&self, budget: &mut Budget) -> OddsResult {
        if self.kept.len() == self.count {
            return self.die.repeated(self.count, budget);
        }
        Ok(Distribution { gaps: self.die.gaps, ..self.kept_total(self.die.outcomes.clone(), budget)? })
    }

    /// The distribution of the kept dice's total score. `scores` has the score of each face, from the lowest face.
    pub fn score(&self, scores: &[Distribution], budget: &mut Budget) -> OddsResult {
        let (faces, gaps) = (scores.iter().zip(&self.die.outcomes), self.die.gaps.scattered());
        if self.kept.len() == self.count {
            let mut one = Tally::default();
            one.gaps = gaps;
            faces.into_iter().try_for_each(|(score, &(_, chance))| one.mix(score, chance, budget))?;
            return one.finish()?.repeated(self.count, budget);
        }
        let faces = faces.map(|(score, &(_, chance))| Some((score.only()?, chance))).collect::<Option<_>>();
        Ok(Distribution { gaps, ..self.kept_total(faces.ok_or(OddsError::Unsupported)?, budget)? })
    }

    /// The distribution of the kept dice's total score, by dynamic programming. `faces` has the score and the
    /// probability of each face, from the lowest.
    ///
    /// It visits the faces in order, from the end that is nearer the kept ranks. At each face, the number of remaining
    /// dice that show it is binomial. The state is the number of dice placed so far and their score, and a state is
    /// final once every kept rank is filled.
    fn kept_total(&self, mut faces: Vec<(i64, f64)>, budget: &mut Budget) -> OddsResult {
        let mut kept = self.count - self.kept.end..self.count - self.kept.start;
        if self.kept.end <= kept.end {
            kept = self.kept.clone();
            faces.reverse();
        }
        let rest = prefix_sums(faces.iter().rev().map(|&(_, chance)| chance));
        // `open[n]` is the distribution of the score with `n` dice placed. `filled` gathers the final states.
        let (mut open, mut filled) = (vec![Distribution::certain(0)], Tally::default());
        for (&(score, chance), later) in faces.iter().zip((0..faces.len()).rev()) {
            budget.spend(open.len() * (1 + self.count / 4))?;
            let (success, failure) = (chance / rest[later + 1], rest[later] / rest[later + 1]);
            let ways: Vec<_> = (0..open.len()).map(|placed| binomial(self.count - placed, success, failure)).collect();
            let mut fill = |tally: &mut Tally, up_to: usize| {
                for (placed, (totals, ways)) in open.iter().zip(&ways).enumerate().take(up_to + 1) {
                    budget.spend(totals.outcomes.len())?;
                    let more = up_to - placed;
                    let weight: f64 = if up_to == kept.end { ways[more..].iter().sum() } else { ways[more] };
                    let gain = score.checked_mul(up_to.saturating_sub(placed.max(kept.start)) as i64);
                    for &(total, chance) in &totals.outcomes {
                        tally.add(
                            gain.and_then(|it| it.checked_add(total)).ok_or(OddsError::Unsupported)?,
                            chance * weight,
                        )?;
                    }
                }
                Ok(())
            };
            fill(&mut filled, kept.end)?;
            let (mut next, mut held) = (Vec::new(), 0);
            for up_to in (0..kept.end).filter(|_| later > 0) {
                let mut tally = Tally::default();
                fill(&mut tally, up_to)?;
                next.push(tally.finish()?);
                held += next[up_to].outcomes.len();
                if held > 8 * MOST_VALUES {
                    return Err(OddsError::TooLarge);
                }
            }
            open = next;
        }
        filled.finish()
    }
}

/// The binomial distribution: the probabilities of 0, 1, … `dice` successes. The coefficients fit a float, as there are
/// at most 1,000 dice.
pub fn binomial(dice: usize, success: f64, failure: f64) -> Vec<f64> {
    let mut ways = 1.0;
    let chance = |showing: usize| {
        let chance = ways * success.powi(showing as i32) * failure.powi((dice - showing) as i32);
        ways = ways * (dice - showing) as f64 / (showing + 1) as f64;
        chance
    };
    (0..=dice).map(chance).collect()
}
