//! The odds of one roll of a game: as a table to draw from in play, or as a list for a solver.

use indexmap::IndexSet;

use super::Budget;
use super::distribution::Distribution;
use super::pool::{Pool, die};
use crate::dice::OddsTable;
use crate::language::code::{Reading, TERM};
use crate::language::limits::{DICE, SIDES};
use crate::language::tree::RollStyle;

/// For a table, about a millisecond's worth; for a list, a fifth of a second's.
const STEPS_FOR_A_TABLE: usize = 40_000;
const STEPS_FOR_A_LIST: usize = 8_000_000;
/// What a sorted handful costs to list, before the dice that are not kept are dropped.
const STEPS_IN_A_HANDFUL: usize = 20;
/// What an exploding roll may leave out.
const TAIL: f64 = 1e-12;

/// The ways in which something can come out, each a row of values with a chance above 0.
pub struct Ways {
    width: usize,
    values: Vec<i64>,
    chances: Vec<f64>,
    /// Whether an exploding die has lost its tail.
    pub is_cut: bool,
}

impl Ways {
    fn new<R: AsRef<[i64]>>(rows: impl IntoIterator<Item = (R, f64)>, is_cut: bool) -> Self {
        let mut ways = Self { width: 0, values: Vec::new(), chances: Vec::new(), is_cut };
        for (row, chance) in rows.into_iter().filter(|(_, chance)| *chance > 0.0) {
            ways.width = row.as_ref().len();
            ways.values.extend_from_slice(row.as_ref());
            ways.chances.push(chance);
        }
        let total: f64 = ways.chances.iter().sum();
        ways.chances.iter_mut().for_each(|chance| *chance /= total);
        ways
    }

    pub fn by_weight(values: impl IntoIterator<Item = (i64, i64)>) -> Self {
        Self::new(values.into_iter().map(|(value, weight)| ([value], weight as f64)), false)
    }

    pub fn of(table: &OddsTable) -> Self {
        Self::new((0..table.limits.len()).map(|row| (table.values(row), table.chance_of(row))), false)
    }

    pub fn len(&self) -> usize {
        self.chances.len()
    }

    pub fn get(&self, way: usize) -> (&[i64], f64) {
        (&self.values[way * self.width..][..self.width], self.chances[way])
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[i64], f64)> {
        (0..self.len()).map(|way| self.get(way))
    }
}

/// `None` if the roll has too many results, or would stop the run. Its dice do not explode.
pub fn table_for(style: &RollStyle, reading: Reading, [count, sides, kept, least]: [i64; 4]) -> Option<OddsTable> {
    let (numbers, budget) = ([count, sides, kept], &mut Budget(STEPS_FOR_A_TABLE));
    OddsTable::new(match reading {
        Reading::Pool | Reading::Unsorted => with_pool(style, numbers, budget, handfuls)?,
        _ => {
            let odds = with_pool(style, numbers, budget, |pool, budget| read(pool, reading, least, budget))?;
            odds.outcomes.into_iter().map(|(value, chance)| (vec![value], chance)).collect()
        }
    })
}

/// Of unrolled dice that are known to be sound. `None` if there are too many to list.
pub fn ways_of(styles: &IndexSet<RollStyle>, terms: &[[i64; TERM]], reading: Reading, least: i64) -> Option<Ways> {
    let (budget, mut sum) = (&mut Budget(STEPS_FOR_A_LIST), Distribution::certain(0));
    for &[count, sides, kept, style, times] in terms {
        let (style, numbers) = (&styles[style as usize], [count, sides.max(1), kept]);
        if reading.is_a_pool() {
            let is_cut = style.explodes && count > 0;
            return with_pool(style, numbers, budget, |pool, budget| {
                let die = &trimmed(pool.die.clone(), TAIL / count.max(1) as f64);
                Some(Ways::new(handfuls(&Pool { die, ..pool.clone() }, budget)?, is_cut))
            });
        }
        let mut term = match sides {
            0 => Distribution::certain(1),
            _ => with_pool(style, numbers, budget, |pool, budget| read(pool, reading, least, budget))?,
        };
        term.outcomes.iter_mut().try_for_each(|(value, _)| value.checked_mul(times).map(|it| *value = it))?;
        term.outcomes.sort_by_key(|(value, _)| *value);
        term.outcomes.dedup_by(|repeat, first| repeat.0 == first.0 && (first.1 += repeat.1, true).1);
        sum = sum.plus(&term, budget).ok()?;
    }
    let is_cut = sum.gaps.any() && reading == Reading::Total;
    let sum = if is_cut { trimmed(sum, TAIL) } else { sum };
    Some(Ways::new(sum.outcomes.into_iter().map(|(value, chance)| ([value], chance)), is_cut))
}

/// Without its rarest values, up to this chance in all, if it has a tail with no end.
fn trimmed(mut odds: Distribution, mut room: f64) -> Distribution {
    if odds.gaps.any() {
        odds.outcomes.sort_by(|a, b| b.1.total_cmp(&a.1));
        while let Some((_, chance)) = odds.outcomes.pop_if(|(_, chance)| *chance < room) {
            room -= chance;
        }
        odds.outcomes.sort_by_key(|(value, _)| *value);
    }
    odds
}

fn with_pool<T>(
    style: &RollStyle,
    [count, sides, kept]: [i64; 3],
    budget: &mut Budget,
    then: impl FnOnce(&Pool<'_>, &mut Budget) -> Option<T>,
) -> Option<T> {
    let is_modest = style.faces.iter().all(|face| face.unsigned_abs() < 1 << 32);
    let kept = usize::try_from(kept).ok().filter(|_| is_modest)?;
    if !(0..=DICE).contains(&count) || !(1..=SIDES).contains(&sides) {
        return None;
    }
    let die = &die(sides, style, budget).ok()?;
    let all = Pool { die, count: count as usize, kept: 0..count as usize, is_lowest_first: false };
    then(&style.keep.map_or(all.clone(), |keep| all.keeping(keep, kept)), budget)
}

fn read(pool: &Pool<'_>, reading: Reading, least: i64, budget: &mut Budget) -> Option<Distribution> {
    if reading != Reading::Hits || pool.kept.is_empty() {
        return pool.total(budget).ok();
    }
    let hits = pool.die.outcomes.iter().map(|&(face, _)| Distribution::certain(face >= least));
    pool.score(&hits.collect::<Vec<_>>(), budget).ok()
}

/// The faces that may be kept, highest first.
fn handfuls(pool: &Pool<'_>, budget: &mut Budget) -> Option<Vec<(Vec<i64>, f64)>> {
    let mut handfuls = vec![(Vec::new(), 1.0)];
    for dice in 1..=pool.count {
        let mut larger = Vec::new();
        for (faces, chance) in &handfuls {
            for &(face, odds) in pool.die.outcomes.iter().filter(|(face, _)| faces.last().is_none_or(|it| face <= it)) {
                // The new die could have been any one of them, but those that show the same cannot be told apart.
                let alike = 1 + faces.iter().filter(|it| **it == face).count();
                larger.push(([&faces[..], &[face]].concat(), chance * odds * dice as f64 / alike as f64));
            }
            if larger.len() * STEPS_IN_A_HANDFUL.max(dice / 8) > budget.0 {
                return None;
            }
        }
        handfuls = larger;
    }
    let mut kept = indexmap::IndexMap::<_, f64>::new();
    for (faces, chance) in handfuls {
        *kept.entry(faces[pool.kept.clone()].to_vec()).or_default() += chance;
    }
    Some(kept.into_iter().collect())
}
