//! The exact distribution of one die with its rerolls, explosions and minimum, and of the pools that several such dice
//! make. Explosions have no upper limit, so their tails are truncated at a negligible probability.

use super::distribution::{Distribution, Gaps, NEGLIGIBLE, Tally};
use super::pool::{Pool, binomial};
use super::{Budget, OddsError, OddsResult};
use crate::language::limits::DICE;
use crate::language::roll_style::{Keep, RollStyle};

pub struct Die {
    /// The die's faces, in three parts: above, within and below the range of faces that add a die. Each
    /// part has the distribution of the value given that part, and the part's probability. A die that never adds dice
    /// has only the last part.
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
    /// Works out a die's distribution. The caller must have ruled out a die that [never ends](RollStyle::never_ends).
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
            exploding => parts[2] = Some((compounded(&faces, exploding.map(|it| *it.end()), minimum, budget)?, 1.0)),
        }
        Ok(Self { parts, keep: style.keep })
    }

    /// Whether some faces add a die to the pool. If so, [`Self::pools`] leaves out the pools that are negligibly rare.
    pub fn adds_dice(&self) -> bool {
        self.parts[1].is_some()
    }

    /// Every pool that a roll of `count` of these dice can make, with its probability.
    ///
    /// However many dice are added, exactly `count` dice end on a face that adds none. So the number of added dice has
    /// a negative binomial distribution. Given how many dice fall in each part, their values are independent.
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
            let term_ratio = adding * (count + added) as f64 / (added + 1) as f64;
            chance *= term_ratio;
            // The ratio only falls from here, so a geometric series bounds the rest of the tail.
            if chance < NEGLIGIBLE * (1.0 - term_ratio) {
                return Ok(pools);
            }
        }
        Err(OddsError::TooLarge)
    }
}

/// The distribution of a compounding die, which is thrown again and added to whenever it shows `top`. With no `top`,
/// this is an ordinary die.
fn compounded(faces: &[(i64, f64)], top: Option<i64>, minimum: i64, budget: &mut Budget) -> OddsResult {
    let again: f64 = faces.iter().filter(|(face, _)| Some(*face) == top).map(|(_, chance)| chance).sum();
    let (mut tally, mut so_far, mut chance_of_reaching) = (Tally::default(), 0i64, 1.0);
    while chance_of_reaching >= NEGLIGIBLE {
        budget.spend(faces.len())?;
        for &(face, chance) in faces.iter().filter(|(face, _)| Some(*face) != top) {
            tally.add(
                so_far.checked_add(face).ok_or(OddsError::Unsupported)?.max(minimum),
                chance_of_reaching * chance,
            )?;
        }
        so_far = so_far.checked_add(top.unwrap_or(0)).ok_or(OddsError::Unsupported)?;
        chance_of_reaching *= again;
    }
    let top = top.filter(|_| again > 0.0).unwrap_or(0);
    tally.gaps = Gaps { below: top < 0, above: top > 0 };
    tally.finish()
}
