//! The distributions of questions about a pool or a list, without listing the ways that it can come out. Most questions
//! are the total of a score for each item, which is a convolution. The rest are order statistics of a [`Pool`].

use super::compose::Composer;
use crate::language::builtins::Builtin;
use crate::language::limits::{DICE, ITEMS, SIDES};
use crate::language::roll_style::Keep;
use crate::language::tree::{Arithmetic, Expr, ExprKind, Roll};
use crate::vm::odds::die::Die;
use crate::vm::odds::distribution::{Distribution, Gaps, Tally};
use crate::vm::odds::pool::Pool;
use crate::vm::odds::{OddsError, OddsResult};

type Score<'a> = &'a mut dyn FnMut(&mut Composer, i64) -> OddsResult;
type Reading<'a> = &'a mut dyn FnMut(&mut Composer, Pool<'_>) -> OddsResult;

impl Composer {
    pub(super) fn of_a_list(&mut self, builtin: Builtin, arguments: &[Expr]) -> OddsResult {
        match (builtin, arguments) {
            (Builtin::Hits, [dice, least]) => self.given(least, |this, least| {
                let mut hit = |_: &mut Self, face| Ok(Distribution::certain(face >= least));
                let hits = this.with_roll(dice, &mut |this, pool| {
                    let hits = this.scored(&pool, &mut hit)?;
                    let is_whole = hits.outcomes.len() == pool.kept.len() + 1;
                    Ok(if is_whole { Distribution { gaps: Gaps::default(), ..hits } } else { hits })
                });
                hits.map(Distribution::into_count)
            }),
            (Builtin::Sum, [list]) if list.as_builtin().is_some() => {
                self.with_pool(list, &mut |this, pool| pool.total(&mut this.budget))
            }
            (Builtin::Sum, [list]) => self.total(list, &mut |_, item| Ok(Distribution::certain(item))),
            (Builtin::Len, [list]) => self.count(list, |_| true),
            (Builtin::Count, [list]) => self.count(list, |item| item != 0),
            (Builtin::Any | Builtin::All, [list]) => {
                let sought = builtin == Builtin::Any;
                match self.count(list, |item| (item != 0) == sought) {
                    // They stop at the first item that settles it, so a later one's fault may never be reached.
                    Err(OddsError::Fault(_)) => Err(OddsError::Unsupported),
                    found => found?.test(|found| (found > 0) == sought),
                }
            }
            (Builtin::Min | Builtin::Max, [list]) if let Some(items) = list.as_list() => self.extreme(items, builtin),
            (Builtin::Min | Builtin::Max, [list]) => self.with_pool(list, &mut |this, pool| {
                let best = Pool { is_lowest_first: builtin == Builtin::Min, ..pool }.item(1);
                best.ok_or(OddsError::Unsupported)?.total(&mut this.budget)
            }),
            _ => Err(OddsError::Unsupported),
        }
    }

    pub(super) fn is_in(&mut self, item: &Expr, list: &Expr) -> OddsResult {
        let answer = match list.as_range() {
            Some((first, last)) => {
                let item = self.odds(item)?;
                self.given(first, |this, first| {
                    this.given(last, |this, last| {
                        this.budget.spend(item.outcomes.len())?;
                        item.test(|item| (first..=last).contains(&item))
                    })
                })
            }
            None => self.given(item, |this, item| this.count(list, |other| other == item)?.test(|found| found > 0)),
        };
        answer.map(Distribution::into_boolean)
    }

    pub(super) fn item(&mut self, list: &Expr, position: &Expr) -> OddsResult {
        self.with_pool(list, &mut |this, pool| {
            this.given(position, |this, position| {
                pool.item(position).ok_or(OddsError::Unsupported)?.total(&mut this.budget)
            })
        })
    }

    fn count(&mut self, list: &Expr, counts: impl Fn(i64) -> bool) -> OddsResult {
        self.total(list, &mut |_, item| Ok(Distribution::certain(counts(item)))).map(Distribution::into_count)
    }

    /// The sum of a score for each item of a list.
    fn total(&mut self, list: &Expr, score: Score<'_>) -> OddsResult {
        let nothing = || Distribution::certain(0);
        if let Some(items) = list.as_list() {
            items
                .iter()
                .try_fold(nothing(), |total, item| total.plus(&self.given(item, &mut *score)?, &mut self.budget))
        } else if let Some((first, last)) = list.as_range() {
            self.given(first, |this, first| {
                this.given(last, |this, last| {
                    if last.saturating_sub(first) >= ITEMS as i64 {
                        return Err(OddsError::Unsupported);
                    }
                    (first..=last).try_fold(nothing(), |total, item| total.plus(&score(this, item)?, &mut this.budget))
                })
            })
        } else if let Some((left, right)) = list.operands_of(Arithmetic::Add) {
            self.total(left, score)?.plus(&self.total(right, score)?, &mut self.budget)
        } else if let Some(each) = list.as_comprehension() {
            self.total(&each.source, &mut |this, item| {
                let mut kept = |this: &mut Self, is_kept: bool| {
                    if is_kept { this.given(&each.value, &mut *score) } else { Ok(nothing()) }
                };
                this.bound.push((each.variable, item));
                let scored = if let Some(test) = &each.test { this.given_truth(test, kept) } else { kept(this, true) };
                this.bound.pop();
                scored
            })
        } else {
            self.with_pool(list, &mut |this, pool| this.scored(&pool, score))
        }
    }

    fn scored(&mut self, pool: &Pool<'_>, score: Score<'_>) -> OddsResult {
        let mut total = Distribution::certain(0);
        for group in pool.groups() {
            let mut scores = Vec::new();
            for &(face, _) in &group.die.outcomes {
                let scored = score(self, face)?;
                // All of them are held at once, so they cost more than the time that they take.
                self.budget.spend(8 * scored.outcomes.len())?;
                scores.push(scored);
            }
            total = total.plus(&group.score(&scores, &mut self.budget)?, &mut self.budget)?;
        }
        Ok(total)
    }

    /// Reads a list that is some of the dice of one roll.
    fn with_pool(&mut self, list: &Expr, read: Reading<'_>) -> OddsResult {
        let call = list.as_builtin().ok_or(OddsError::Unsupported)?;
        let builtin = call.function;
        match (builtin, &call.arguments[..]) {
            (Builtin::Pool, [dice]) => self.with_roll(dice, read),
            (Builtin::Sorted | Builtin::Reversed, [list]) => self.with_pool(list, &mut |this, pool| {
                read(this, Pool { is_lowest_first: builtin == Builtin::Sorted || !pool.is_lowest_first, ..pool })
            }),
            (Builtin::Highest | Builtin::Lowest, [list, number]) => self.with_pool(list, &mut |this, pool| {
                let keep = if builtin == Builtin::Highest { Keep::Highest } else { Keep::Lowest };
                this.given(number, |this, number| {
                    let kept =
                        pool.keeping(keep, Some(number).filter(|number| *number >= 0).ok_or(OddsError::Unsupported)?);
                    read(this, Pool { is_lowest_first: keep == Keep::Lowest, ..kept })
                })
            }),
            _ => Err(OddsError::Unsupported),
        }
    }

    /// Reads a roll, for each count, number of sides and number kept that it can have.
    pub(super) fn with_roll(&mut self, roll: &Expr, read: Reading<'_>) -> OddsResult {
        let ExprKind::Roll(dice) = &roll.kind else { return Err(OddsError::Unsupported) };
        let Roll { count, sides, kept, style } = &**dice;
        let mut rolled = |this: &mut Self, count: i64, sides: i64, kept: i64| {
            if !(0..=DICE).contains(&count) || !(1..=SIDES).contains(&sides) || kept < 0 || style.never_ends(sides) {
                return Err(this.enumerator.fault(roll, &[count, sides, kept]));
            }
            let (die, mut tally) = (Die::new(sides, style, &mut this.budget)?, Tally::default());
            // The pools that are left out have more dice, which lower no total unless a face is negative.
            let is_cut = die.adds_dice() && count > 0;
            tally.gaps = Gaps { below: is_cut && style.faces.iter().any(|face| *face < 0), above: is_cut };
            for (pool, chance) in die.pools(count as usize, kept, &mut this.budget)? {
                tally.mix(&read(this, pool)?, chance, &mut this.budget)?;
            }
            tally.finish()
        };
        self.given(count, |this, count| {
            this.given(sides, |this, sides| match kept {
                Some(kept) => this.given(kept, |this, kept| rolled(this, count, sides, kept)),
                None => rolled(this, count, sides, 0),
            })
        })
    }
}
