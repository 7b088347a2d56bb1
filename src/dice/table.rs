//! Samples a discrete distribution from one random 64-bit word, by inverse transform sampling with a guide table.
//!
//! The outcomes are sorted, so a higher word never gives a lower outcome, in any table. That keeps two variants correlated
//! under common random numbers, which an [`AliasTable`](super::AliasTable) would not.

/// A distribution over rows. Each row is one outcome, made of `width` integers.
#[derive(Debug, PartialEq)]
pub struct OddsTable {
    /// The cumulative distribution: for each row, the highest word that selects it.
    pub limits: Vec<u64>,
    /// For each value of a word's top byte, the row at which the linear search starts.
    pub guide: [u8; 256],
    /// Each row's probability before rounding to a range of words. Exact solvers use these.
    pub chances: Vec<f64>,
    /// How many values a row has.
    pub width: usize,
    values: Vec<i64>,
}

const TWO_TO_THE_64: f64 = (1u128 << u64::BITS) as f64;

impl OddsTable {
    pub const MOST_ROWS: usize = 256;
    pub const GUIDE_SHIFT: u32 = u64::BITS - u8::BITS;

    /// Builds a table that gives each outcome its probability to within 10^-13. `None` if there are no outcomes, or
    /// more than [`Self::MOST_ROWS`].
    pub fn new(mut outcomes: Vec<(Vec<i64>, f64)>) -> Option<Self> {
        let width = outcomes.first().filter(|_| outcomes.len() <= Self::MOST_ROWS)?.0.len();
        outcomes.sort_by(|(one, _), (other, _)| one.cmp(other));
        let mut so_far = 0.0;
        let limit = |(_, chance): &(Vec<i64>, f64)| {
            so_far += chance;
            (so_far * TWO_TO_THE_64) as u64
        };
        let limits: Vec<_> = outcomes[..outcomes.len() - 1].iter().map(limit).chain([u64::MAX]).collect();
        let guide =
            std::array::from_fn(|top| limits.partition_point(|it| *it < (top as u64) << Self::GUIDE_SHIFT) as u8);
        let chances = outcomes.iter().map(|(_, chance)| *chance).collect();
        Some(Self {
            limits,
            guide,
            chances,
            width,
            values: outcomes.into_iter().flat_map(|(values, _)| values).collect(),
        })
    }

    /// Maps a uniformly random word to a row index.
    #[inline]
    pub fn row_for(&self, word: u64) -> usize {
        let mut row = usize::from(self.guide[(word >> Self::GUIDE_SHIFT) as usize]);
        while word > self.limits[row] {
            row += 1;
        }
        row
    }

    #[inline]
    pub fn values(&self, row: usize) -> &[i64] {
        &self.values[row * self.width..][..self.width]
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.limits[..])
            + size_of_val(&self.chances[..])
            + size_of_val(&self.values[..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_outcome_has_its_own_range_of_words() {
        for count in [1, 2, 3, 64, 256] {
            let weights: Vec<f64> = (0..count).map(|i| 0.93f64.powi(i) * f64::from(1 + i % 7)).collect();
            let total: f64 = weights.iter().sum();
            let outcomes = (0..count).rev().map(|i| (vec![i.into()], weights[i as usize] / total));
            let table = OddsTable::new(outcomes.collect()).unwrap();
            for (row, &limit) in table.limits.iter().enumerate() {
                assert_eq!(table.values(row), [row as i64]);
                let words = limit - row.checked_sub(1).map_or(0, |below| table.limits[below]);
                assert!((words as f64 / TWO_TO_THE_64 - weights[row] / total).abs() < 1e-13);
                assert_eq!(table.row_for(limit), row);
                assert!(limit.checked_add(1).is_none_or(|word| table.row_for(word) == row + 1));
            }
        }
    }
}
