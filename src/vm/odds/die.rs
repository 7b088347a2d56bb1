//! The odds of one die with its rerolls, explosions and minimum, and the pools that several of them make.

use super::distribution::{Distribution, Gaps, NEGLIGIBLE, Tally};
use super::pool::{Pool, binomial};
use super::{Budget, NoOdds, OddsResult};
use crate::language::limits::DICE;
use crate::language::roll_style::{Keep, RollStyle};

pub struct Die {
    /// What it comes to if it falls above the faces that add a die, among them, or below them; each with the chance of
    /// that. A die that adds no dice has only the last.
    parts: [Option<(Distribution, f64)>; 3],
    keep: Option<Keep>,
}

/// Each face with the chance that a throw leaves it showing, after any rerolls.
fn faces(sides: i64, style: &RollStyle) -> Vec<(i64, f64)> {
    let is_rerolled = |face: i64| style.reroll.as_ref().is_some_and(|reroll| reroll.faces.contains(&face));
    let (all, rerolled) = (sides as f64, style.all_faces(sides).filter(|face| is_rerolled(*face)).count() as f64);
    let is_once = style.reroll.as_ref().is_some_and(|reroll| reroll.is_once);
    let with_chance = |face: i64| match (is_once, is_rerolled(face)) {
        (true, true) => Some((face, rerolled / (all * all))),
        (true, false) => Some((face, (all + rerolled) / (all * all))),
        (false, true) => None,
        (false, false) => Some((face, 1.0 / (all - rerolled))),
    };
    style.all_faces(sides).filter_map(with_chance).collect()
}

impl Die {
    /// It must be able to end.
    pub fn new(sides: i64, style: &RollStyle, budget: &mut Budget) -> OddsResult<Self> {
        let (faces, minimum) = (faces(sides, style), style.minimum.unwrap_or(i64::MIN));
        let mut parts = [None, None, None];
        match style.exploding_faces(sides) {
            Some(adding) if style.adds_dice() => {
                budget.spend(faces.len())?;
                let part_of = |face: i64| usize::from(face <= *adding.end()) + usize::from(face < *adding.start());
                for (number, part) in parts.iter_mut().enumerate() {
                    let own = || faces.iter().filter(|(face, _)| part_of(*face) == number);
                    let (share, mut tally) = (own().map(|(_, chance)| chance).sum::<f64>(), Tally::default());
                    own().try_for_each(|&(face, chance)| tally.add(face.max(minimum), chance / share))?;
                    *part = (share > 0.0).then(|| tally.finish()).transpose()?.map(|values| (values, share));
                }
            }
            top => parts[2] = Some((compounded(&faces, top.map(|it| *it.end()), minimum, budget)?, 1.0)),
        }
        Ok(Self { parts, keep: style.keep })
    }

    /// Whether the pools leave out some that are negligibly rare.
    pub fn adds_dice(&self) -> bool {
        self.parts[1].is_some()
    }

    /// Every pool that so many of these dice can make, with its chance.
    ///
    /// However many dice are added, exactly `count` end on a face that adds none. So the number of the others has a
    /// negative binomial distribution, and given how many dice fall in each part, their values are independent.
    pub fn pools(&self, count: usize, kept: i64, budget: &mut Budget) -> OddsResult<Vec<(Pool<'_>, f64)>> {
        let [above, adding, below] = [0, 1, 2].map(|part| self.parts[part].as_ref().map_or(0.0, |(_, share)| *share));
        let splits = match (above, below) {
            (0.0, _) => vec![(0, 1.0)],
            (_, 0.0) => vec![(count, 1.0)],
            _ => binomial(count, above / (above + below), below / (above + below)).into_iter().enumerate().collect(),
        };
        let (mut pools, mut chance) = (Vec::new(), (above + below).powi(count as i32));
        for added in 0..=DICE as usize - count {
            budget.spend(10 * splits.len())?;
            for &(high, share) in &splits {
                let counts = self.parts.iter().zip([high, added, count - high]);
                let kinds = counts.filter_map(|(part, count)| Some((&part.as_ref()?.0, count))).collect();
                let all = Pool { kinds, kept: 0..count + added, is_lowest_first: false };
                pools.push((self.keep.map_or(all.clone(), |keep| all.keeping(keep, kept)), chance * share));
            }
            let decay = adding * (count + added) as f64 / (added + 1) as f64;
            chance *= decay;
            if chance < NEGLIGIBLE * (1.0 - decay) {
                return Ok(pools);
            }
        }
        Err(NoOdds::TooLarge)
    }
}

/// With every further throw that its `top` face calls for added in.
fn compounded(faces: &[(i64, f64)], top: Option<i64>, minimum: i64, budget: &mut Budget) -> OddsResult {
    let again: f64 = faces.iter().filter(|(face, _)| Some(*face) == top).map(|(_, chance)| chance).sum();
    let (mut tally, mut so_far, mut reached) = (Tally::default(), 0i64, 1.0);
    while reached >= NEGLIGIBLE {
        budget.spend(faces.len())?;
        for &(face, chance) in faces.iter().filter(|(face, _)| Some(*face) != top) {
            tally.add(so_far.checked_add(face).ok_or(NoOdds::Unsupported)?.max(minimum), reached * chance)?;
        }
        so_far = so_far.checked_add(top.unwrap_or(0)).ok_or(NoOdds::Unsupported)?;
        reached *= again;
    }
    let top = top.filter(|_| again > 0.0).unwrap_or(0);
    tally.gaps = Gaps { below: top < 0, above: top > 0 };
    tally.finish()
}
