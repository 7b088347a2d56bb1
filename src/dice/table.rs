//! Draws one of many outcomes with one random word.
//!
//! The outcomes lie in order along the range of the word, so a high word is a high result in any table. Two variants
//! that share their dice therefore stay alike, which an [`AliasTable`](super::AliasTable) would not keep.

#[derive(Debug, PartialEq)]
pub struct OddsTable {
    /// For each row, the highest word that gives it.
    pub limits: Vec<u64>,
    /// For each value of a word's top byte, the first row that it can give.
    pub guide: [u8; 256],
    /// For each row, its chance before that was rounded to whole words. Exact answers use these.
    pub chances: Vec<f64>,
    /// How many values a row has.
    pub width: usize,
    values: Vec<i64>,
}

const WORDS: f64 = (1u128 << u64::BITS) as f64;

impl OddsTable {
    pub const MOST_ROWS: usize = 256;
    pub const GUIDE_SHIFT: u32 = u64::BITS - u8::BITS;

    /// Each outcome gets its probability to within 10^-13. `None` if there are too many.
    pub fn new(mut odds: Vec<(Vec<i64>, f64)>) -> Option<Self> {
        let width = odds.first().filter(|_| odds.len() <= Self::MOST_ROWS)?.0.len();
        odds.sort_by(|(one, _), (other, _)| one.cmp(other));
        let mut so_far = 0.0;
        let limit = |(_, chance): &(Vec<i64>, f64)| {
            so_far += chance;
            (so_far * WORDS) as u64
        };
        let limits: Vec<_> = odds[..odds.len() - 1].iter().map(limit).chain([u64::MAX]).collect();
        let guide =
            std::array::from_fn(|top| limits.partition_point(|it| *it < (top as u64) << Self::GUIDE_SHIFT) as u8);
        let chances = odds.iter().map(|(_, chance)| *chance).collect();
        Some(Self { limits, guide, chances, width, values: odds.into_iter().flat_map(|(values, _)| values).collect() })
    }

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
    fn each_outcome_has_its_own_stretch_of_words() {
        for count in [1, 2, 3, 64, 256] {
            let weights: Vec<f64> = (0..count).map(|i| 0.93f64.powi(i) * f64::from(1 + i % 7)).collect();
            let total: f64 = weights.iter().sum();
            let odds = (0..count).rev().map(|i| (vec![i.into()], weights[i as usize] / total));
            let table = OddsTable::new(odds.collect()).unwrap();
            for (row, &limit) in table.limits.iter().enumerate() {
                assert_eq!(table.values(row), [row as i64]);
                let words = limit - row.checked_sub(1).map_or(0, |below| table.limits[below]);
                assert!((words as f64 / WORDS - weights[row] / total).abs() < 1e-13);
                assert_eq!(table.row_for(limit), row);
                assert!(limit.checked_add(1).is_none_or(|word| table.row_for(word) == row + 1));
            }
        }
    }
}
