//! The table that stands in for one roll in play.

use super::Budget;
use super::distribution::Distribution;
use super::pool::{Pool, die};
use crate::dice::OddsTable;
use crate::language::code::Reading;
use crate::language::limits::{DICE, SIDES};
use crate::language::tree::RollStyle;

/// About a millisecond's worth.
const STEPS: usize = 40_000;
/// Sorted handfuls that are listed, before the dice that are not kept are dropped.
const MOST_HANDFULS: usize = 2000;

/// `None` if the roll has too many results, or would stop the run. Its dice do not explode.
pub fn table_for(style: &RollStyle, reading: Reading, [count, sides, kept, least]: [i64; 4]) -> Option<OddsTable> {
    let is_modest = style.faces.iter().all(|face| face.unsigned_abs() < 1 << 32);
    let kept = usize::try_from(kept).ok().filter(|_| is_modest)?;
    if !(0..=DICE).contains(&count) || !(1..=SIDES).contains(&sides) {
        return None;
    }
    let budget = &mut Budget(STEPS);
    let die = &die(sides, style, budget).ok()?;
    let all = Pool { die, count: count as usize, kept: 0..count as usize, is_lowest_first: false };
    let pool = style.keep.map_or(all.clone(), |keep| all.keeping(keep, kept));
    let odds = match reading {
        Reading::Hits if !pool.kept.is_empty() => {
            let hits = die.outcomes.iter().map(|&(face, _)| Distribution::certain(face >= least));
            pool.score(&hits.collect::<Vec<_>>(), budget)
        }
        Reading::Total | Reading::Hits => pool.total(budget),
        Reading::Pool | Reading::Unsorted => return OddsTable::new(handfuls(&pool)?),
    };
    OddsTable::new(odds.ok()?.outcomes.into_iter().map(|(value, chance)| (vec![value], chance)).collect())
}

/// The faces that may be kept, highest first.
fn handfuls(pool: &Pool<'_>) -> Option<Vec<(Vec<i64>, f64)>> {
    let mut handfuls = vec![(Vec::new(), 1.0)];
    for dice in 1..=pool.count {
        let mut larger = Vec::new();
        for (faces, chance) in &handfuls {
            for &(face, odds) in pool.die.outcomes.iter().filter(|(face, _)| faces.last().is_none_or(|it| face <= it)) {
                // The new die could have been any one of them, but those that show the same cannot be told apart.
                let alike = 1 + faces.iter().filter(|it| **it == face).count();
                larger.push(([&faces[..], &[face]].concat(), chance * odds * dice as f64 / alike as f64));
            }
            if larger.len() > MOST_HANDFULS {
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
