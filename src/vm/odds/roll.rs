//! The exact distribution of one roll instruction: as a table to sample from in play, or as a list of outcomes for the
//! solver.

use indexmap::{IndexMap, IndexSet};

use super::Budget;
use super::die::Die;
use super::distribution::{Distribution, Gaps, Tally};
use super::pool::{Group, Pool};
use crate::dice::OddsTable;
use crate::language::limits::{DICE, SIDES};
use crate::language::roll_style::RollStyle;
use crate::vm::bytecode::{Reading, TERM};

/// The budgets of work: about a millisecond for a table, and a fifth of a second for the solver's list.
const STEPS_FOR_A_TABLE: usize = 40_000;
const STEPS_FOR_A_LIST: usize = 8_000_000;
/// The steps that it costs to list one sorted roll, before the dice that are not kept are dropped.
const STEPS_IN_A_SORTED_ROLL: usize = 20;
/// The most probability that an exploding roll may leave out.
pub const TAIL: f64 = 1e-12;

/// The outcomes of a random event. Each is a row of values, with a probability above 0.
pub struct Outcomes {
    values: Vec<i64>,
    /// Where each row starts in `values`, and where the last one ends. A pool that gains dice has rows of many lengths.
    starts: Vec<usize>,
    chances: Vec<f64>,
    /// Whether the infinite tail of an exploding die was truncated.
    pub is_cut: bool,
}

impl Outcomes {
    fn new<R: AsRef<[i64]>>(rows: impl IntoIterator<Item = (R, f64)>, is_cut: bool) -> Self {
        let mut ways = Self { values: Vec::new(), starts: vec![0], chances: Vec::new(), is_cut };
        for (row, chance) in rows.into_iter().filter(|(_, chance)| *chance > 0.0) {
            ways.values.extend_from_slice(row.as_ref());
            ways.starts.push(ways.values.len());
            ways.chances.push(chance);
        }
        let total: f64 = ways.chances.iter().sum();
        ways.chances.iter_mut().for_each(|chance| *chance /= total);
        ways
    }

    /// Makes outcomes from pairs of a value and its weight.
    pub fn by_weight(values: impl IntoIterator<Item = (i64, i64)>) -> Self {
        Self::new(values.into_iter().map(|(value, weight)| ([value], weight as f64)), false)
    }

    pub fn of(table: &OddsTable) -> Self {
        Self::new((0..table.limits.len()).map(|row| (table.values(row), table.chances[row])), false)
    }

    pub fn len(&self) -> usize {
        self.chances.len()
    }

    pub fn get(&self, way: usize) -> (&[i64], f64) {
        (&self.values[self.starts[way]..self.starts[way + 1]], self.chances[way])
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[i64], f64)> {
        (0..self.len()).map(|way| self.get(way))
    }
}

/// Builds the table for a roll whose dice do not explode. `None` if the roll has too many outcomes, or would stop the
/// run.
pub fn table_for(style: &RollStyle, reading: Reading, [count, sides, kept, least]: [i64; 4]) -> Option<OddsTable> {
    let (numbers, budget) = ([count, sides, kept], &mut Budget(STEPS_FOR_A_TABLE));
    OddsTable::new(match reading {
        Reading::Pool | Reading::Unsorted => pool_outcomes(style, numbers, budget)?.0,
        Reading::Total | Reading::Hits => {
            let odds = total_or_hits(style, numbers, (reading, least), budget)?;
            odds.outcomes.into_iter().map(|(value, chance)| (vec![value], chance)).collect()
        }
    })
}

/// The outcomes of rolling these terms, which must be known to be valid. `None` if there are too many to list.
pub fn outcomes_of(
    styles: &IndexSet<RollStyle>,
    terms: &[[i64; TERM]],
    reading: Reading,
    least: i64,
) -> Option<Outcomes> {
    let (budget, mut sum) = (&mut Budget(STEPS_FOR_A_LIST), Distribution::certain(0));
    for &[count, sides, kept, style, times] in terms {
        let (style, numbers) = (&styles[style as usize], [count, sides.max(1), kept]);
        if reading.is_a_pool() {
            return pool_outcomes(style, numbers, budget).map(|(rolls, is_cut)| Outcomes::new(rolls, is_cut));
        }
        let mut term = match sides {
            0 => Distribution::certain(1),
            _ => total_or_hits(style, numbers, (reading, least), budget)?,
        };
        term.outcomes.iter_mut().try_for_each(|(value, _)| value.checked_mul(times).map(|it| *value = it))?;
        term.outcomes.sort_by_key(|(value, _)| *value);
        term.outcomes.dedup_by(|repeat, first| repeat.0 == first.0 && (first.1 += repeat.1, true).1);
        sum = sum.plus(&term, budget).ok()?;
    }
    let adds_dice = terms.iter().any(|&[.., style, _]| styles[style as usize].adds_dice());
    let is_cut = sum.gaps.any() && (reading == Reading::Total || adds_dice);
    let sum = if is_cut { trimmed(sum, TAIL) } else { sum };
    Some(Outcomes::new(sum.outcomes.into_iter().map(|(value, chance)| ([value], chance)), is_cut))
}

/// If the distribution has a truncated tail, drops its rarest values, up to a total probability of `allowance`.
fn trimmed(mut odds: Distribution, mut allowance: f64) -> Distribution {
    if odds.gaps.any() {
        odds.outcomes.sort_by(|a, b| b.1.total_cmp(&a.1));
        while let Some((_, chance)) = odds.outcomes.pop_if(|(_, chance)| *chance < allowance) {
            allowance -= chance;
        }
        odds.outcomes.sort_by_key(|(value, _)| *value);
    }
    odds
}

/// The distribution of one die of a roll. `None` if the roll would stop the run, or is too large to work out.
fn die(style: &RollStyle, [count, sides, kept]: [i64; 3], budget: &mut Budget) -> Option<Die> {
    let is_modest = style.faces.iter().chain(&style.minimum).all(|face| face.unsigned_abs() < 1 << 32);
    let is_valid = (0..=DICE).contains(&count) && (1..=SIDES).contains(&sides) && kept >= 0;
    (is_modest && is_valid && !style.never_ends(sides)).then(|| Die::new(sides, style, budget).ok())?
}

/// The distribution of a roll's total or, for [`Reading::Hits`], of the number of dice that show `least` or more.
fn total_or_hits(
    style: &RollStyle,
    numbers @ [count, _, kept]: [i64; 3],
    (reading, least): (Reading, i64),
    budget: &mut Budget,
) -> Option<Distribution> {
    let hits = |pool: &Pool<'_>, budget: &mut Budget| {
        pool.groups().try_fold(Distribution::certain(0), |sum, group| {
            let hits = group.die.outcomes.iter().map(|&(face, _)| Distribution::certain(face >= least));
            sum.plus(&group.score(&hits.collect::<Vec<_>>(), budget)?, budget)
        })
    };
    let (die, mut tally) = (die(style, numbers, budget)?, Tally::default());
    tally.gaps = Gaps { below: false, above: die.adds_dice() && count > 0 };
    for (pool, chance) in die.pools(count as usize, kept, budget).ok()? {
        let odds = if reading == Reading::Hits { hits(&pool, budget) } else { pool.total(budget) }.ok()?;
        tally.mix(&odds, chance, &mut Budget(usize::MAX)).ok()?;
    }
    tally.finish().ok()
}

/// Lists of faces, highest first, each with its chance.
type SortedRolls = Vec<(Vec<i64>, f64)>;

/// Every list of kept faces that a pool can give, and whether the rarest explosions were left out.
fn pool_outcomes(
    style: &RollStyle,
    numbers @ [count, _, kept]: [i64; 3],
    budget: &mut Budget,
) -> Option<(SortedRolls, bool)> {
    let (die, mut all, mut allowance) = (die(style, numbers, budget)?, IndexMap::<_, f64>::new(), TAIL);
    let mut pools = die.pools(count as usize, kept, budget).ok()?;
    while let Some((_, chance)) = pools.pop_if(|(_, chance)| *chance < allowance) {
        allowance -= chance;
    }
    for (pool, chance) in pools {
        let mut joined = vec![(Vec::new(), chance)];
        for group in pool.groups() {
            let lower =
                sorted_faces(&Group { die: &trimmed(group.die.clone(), TAIL / count as f64), ..group }, budget)?;
            budget.spend(joined.len().saturating_mul(lower.len()).saturating_mul(1 + pool.kept.len() / 4)).ok()?;
            let pairs = joined.iter().flat_map(|higher| lower.iter().map(move |lower| (higher, lower)));
            joined = pairs.map(|(higher, lower)| ([&higher.0[..], &lower.0].concat(), higher.1 * lower.1)).collect();
        }
        joined.into_iter().for_each(|(faces, chance)| *all.entry(faces).or_default() += chance);
    }
    Some((all.into_iter().collect(), style.explosion.is_some() && count > 0))
}

/// Lists every multiset of faces that a group can roll, with its multinomial probability, and keeps the faces at the
/// kept ranks. `None` if there are too many for the budget.
fn sorted_faces(group: &Group<'_>, budget: &Budget) -> Option<SortedRolls> {
    let mut rolls = vec![(Vec::new(), 1.0)];
    for dice in 1..=group.count {
        let mut larger = Vec::new();
        for (faces, chance) in &rolls {
            for &(face, odds) in group.die.outcomes.iter().filter(|(face, _)| faces.last().is_none_or(|it| face <= it))
            {
                // Builds the multinomial coefficient: the new die could be any of the dice so far, but dice with equal
                // faces cannot be told apart.
                let alike = 1 + faces.iter().filter(|it| **it == face).count();
                larger.push(([&faces[..], &[face]].concat(), chance * odds * dice as f64 / alike as f64));
            }
            if larger.len() * STEPS_IN_A_SORTED_ROLL.max(dice / 8) > budget.0 {
                return None;
            }
        }
        rolls = larger;
    }
    let mut kept = IndexMap::<_, f64>::new();
    for (faces, chance) in rolls {
        *kept.entry(faces[group.kept.clone()].to_vec()).or_default() += chance;
    }
    Some(kept.into_iter().collect())
}
