//! Counts of whole numbers in bounded memory.

/// Bins are as wide as the smallest power of two that needs at most [`Histogram::MAX_BINS`] of them, and aligned at
/// zero. That depends only on the least and the greatest value, so the order of adding and merging never shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Histogram {
    /// The bins' width is 2 to this power.
    pub shift: u32,
    /// The first bin starts at this many widths from zero.
    pub first: i64,
    pub counts: Vec<u64>,
}

impl Histogram {
    pub const MAX_BINS: i64 = 1024;

    pub fn width(&self) -> i64 {
        1 << self.shift
    }

    /// The least value and the count of each bin that holds anything.
    pub fn bins(&self) -> impl Iterator<Item = (i64, u64)> + Clone {
        let bins = (self.first..).zip(&self.counts).filter(|(_, count)| **count > 0);
        bins.map(|(bin, count)| (bin << self.shift, *count))
    }

    /// The least and the greatest value, to within a bin.
    pub fn extremes(&self) -> Option<(i64, i64)> {
        Some((self.bins().next()?.0, self.bins().last()?.0 + self.width() - 1))
    }

    pub fn add(&mut self, value: i64, count: u64) {
        if !(0..self.counts.len() as i64).contains(&((value >> self.shift) - self.first)) {
            self.stretch(value);
        }
        self.counts[((value >> self.shift) - self.first) as usize] += count;
    }

    pub fn merge(&mut self, other: &Self) {
        while self.shift < other.shift {
            self.widen_bins();
        }
        other.bins().for_each(|(value, count)| self.add(value, count));
    }

    pub fn less_zeros(&self, zeros: u64) -> Self {
        let mut rest = self.clone();
        if let Some(count) = rest.counts.get_mut(-self.first as usize) {
            *count = count.saturating_sub(zeros);
        }
        rest
    }

    /// The least value of the first bin at which this share of all the values is reached.
    pub fn percentile(&self, percent: u8) -> Option<i64> {
        let wanted = (u128::from(self.counts.iter().sum::<u64>()) * u128::from(percent)).div_ceil(100) as u64;
        let mut seen = 0;
        let reaches = |&(_, count): &(i64, u64)| {
            seen += count;
            seen >= wanted
        };
        self.bins().find(reaches).map(|(value, _)| value)
    }

    #[cold]
    fn stretch(&mut self, value: i64) {
        if self.counts.is_empty() {
            self.first = value >> self.shift;
        }
        loop {
            let bin = value >> self.shift;
            let (first, end) = (self.first.min(bin), (self.first + self.counts.len() as i64).max(bin + 1));
            if end - first <= Self::MAX_BINS {
                self.counts.splice(0..0, std::iter::repeat_n(0, (self.first - first) as usize));
                self.counts.resize((end - first) as usize, 0);
                self.first = first;
                return;
            }
            self.widen_bins();
        }
    }

    fn widen_bins(&mut self) {
        if self.first & 1 == 1 && !self.counts.is_empty() {
            self.counts.insert(0, 0);
        }
        self.counts = self.counts.chunks(2).map(|pair| pair.iter().sum()).collect();
        self.first >>= 1;
        self.shift += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(values: &[i64]) -> Histogram {
        let mut histogram = Histogram::default();
        values.iter().for_each(|&value| histogram.add(value, 1));
        histogram
    }

    #[test]
    fn bins_are_the_narrowest_that_fit_and_align_at_zero() {
        assert_eq!(of(&[-24, 999]).width(), 1);
        assert_eq!(of(&[-25, 999]).bins().collect::<Vec<_>>(), [(-26, 1), (998, 1)]);
        assert_eq!(of(&[0, 1 << 40]).width(), 1 << 31);
    }

    #[test]
    fn merging_in_any_order_gives_the_same_bins() {
        let values: Vec<i64> = (-40..60i64).map(|n| n * n * n + n).collect();
        for cut in 0..values.len() {
            let (mut early, mut late) = (of(&values[..cut]), of(&values[cut..]));
            early.merge(&of(&values[cut..]));
            late.merge(&of(&values[..cut]));
            assert_eq!((early, late), (of(&values), of(&values)));
        }
    }

    #[test]
    fn a_percentile_is_the_lowest_value_whose_cumulative_share_reaches_it() {
        assert_eq!([10, 50, 100].map(|share| of(&[5, -1, 3, 9]).percentile(share)), [Some(-1), Some(3), Some(9)]);
        assert_eq!(of(&Vec::from_iter(1..=100)).percentile(55), Some(55));
    }
}
