//! A mergeable histogram of integers in bounded memory. Its bins widen as the range of the values grows.

use serde::{Deserialize, Serialize};

use crate::fraction::Scale;

/// Bins have equal widths and are aligned at zero. The width comes from a series in which each width divides the next:
/// 1, 2, 4 and so on for whole numbers, and 1, 5, 10, 50 and so on billionths for fractions.
///
/// The width in use is the largest one, up to 1, that divides every value. If that needs more than
/// [`Histogram::MAX_BINS`] bins, it is the smallest width that fits. So the result does not depend on the order in
/// which values are added or histograms are merged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    /// The index of the bin width in the series of widths.
    pub shift: u32,
    /// The first bin starts at this many widths from zero.
    pub first: i64,
    pub counts: Vec<u64>,
    pub scale: Scale,
    /// The index in the series of the largest width, up to 1, that divides every value.
    pub exact_shift: u32,
}

impl Histogram {
    pub const MAX_BINS: i64 = 1024;

    pub fn of(scale: Scale) -> Self {
        let shift = Self::widths(scale).take_while(|width| *width < scale.one()).count() as u32;
        Self { shift, scale, exact_shift: shift, ..Self::default() }
    }

    /// The series of possible bin widths, from the narrowest.
    pub fn widths(scale: Scale) -> impl Iterator<Item = i64> {
        (0..if scale.is_whole() { 63 } else { 38 }).map(move |shift| Self::width_at(scale, shift))
    }

    #[inline]
    fn width_at(scale: Scale, shift: u32) -> i64 {
        match scale {
            Scale::Whole => 1 << shift,
            Scale::Billionths => 10i64.pow(shift / 2) * if shift % 2 == 1 { 5 } else { 1 },
        }
    }

    pub fn width(&self) -> i64 {
        Self::width_at(self.scale, self.shift)
    }

    /// The resolution of the values: every value is a multiple of this.
    pub fn step(&self) -> i64 {
        Self::width_at(self.scale, self.exact_shift)
    }

    /// Whether each bin holds just one value.
    pub fn is_exact(&self) -> bool {
        self.shift == self.exact_shift
    }

    /// The lower bound and the count of each non-empty bin.
    pub fn bins(&self) -> impl Iterator<Item = (i64, u64)> + Clone {
        let (bins, width) = ((self.first..).zip(&self.counts).filter(|(_, count)| **count > 0), self.width());
        bins.map(move |(bin, count)| (bin * width, *count))
    }

    /// The least and the greatest value, to within a bin.
    pub fn extremes(&self) -> Option<(i64, i64)> {
        Some((self.bins().next()?.0, self.bins().last()?.0 + self.width() - self.step()))
    }

    #[inline]
    fn bin_of(&self, value: i64) -> i64 {
        if self.scale.is_whole() { value >> self.shift } else { value.div_euclid(self.width()) }
    }

    pub fn add(&mut self, value: i64, count: u64) {
        while self.exact_shift > 0 && value % self.step() != 0 {
            self.refine(self.exact_shift - 1);
        }
        if !(0..self.counts.len() as i64).contains(&(self.bin_of(value) - self.first)) {
            self.extend_to(value);
        }
        let index = (self.bin_of(value) - self.first) as usize;
        self.counts[index] += count;
    }

    pub fn merge(&mut self, other: &Self) {
        if other.exact_shift < self.exact_shift {
            self.refine(other.exact_shift);
        }
        while self.shift < other.shift && !other.is_exact() {
            self.widen_bins();
        }
        other.bins().for_each(|(value, count)| self.add(value, count));
    }

    /// A copy with `zeros` observations of 0 removed.
    pub fn without_zeros(&self, zeros: u64) -> Self {
        let mut rest = self.clone();
        if let Some(count) = usize::try_from(-self.first).ok().and_then(|index| rest.counts.get_mut(index)) {
            *count = count.saturating_sub(zeros);
        }
        rest
    }

    /// The lower bound of the first bin at which the cumulative count reaches `percent`% of the total.
    pub fn percentile(&self, percent: u8) -> Option<i64> {
        let wanted = (u128::from(self.counts.iter().sum::<u64>()) * u128::from(percent)).div_ceil(100) as u64;
        let mut seen = 0;
        let reaches = |&(_, count): &(i64, u64)| {
            seen += count;
            seen >= wanted
        };
        self.bins().find(reaches).map(|(value, _)| value)
    }

    /// Lowers the resolution's index to `exact_shift`, and rebins if each bin holds one value. Bins that hold several
    /// values were widened to fit, so they stay as they are.
    #[cold]
    fn refine(&mut self, exact_shift: u32) {
        if self.is_exact() {
            let coarse = std::mem::replace(self, Self { shift: exact_shift, exact_shift, ..Self::of(self.scale) });
            coarse.bins().for_each(|(value, count)| self.add(value, count));
        }
        self.exact_shift = exact_shift;
    }

    /// Adds bins until `value` is covered, widening them if there would be too many.
    #[cold]
    fn extend_to(&mut self, value: i64) {
        if self.counts.is_empty() {
            self.first = self.bin_of(value);
        }
        loop {
            let bin = self.bin_of(value);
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

    /// Moves to the next width in the series by merging neighbouring bins.
    fn widen_bins(&mut self) {
        let factor = Self::width_at(self.scale, self.shift + 1) / self.width();
        if !self.counts.is_empty() {
            self.counts.splice(0..0, std::iter::repeat_n(0, self.first.rem_euclid(factor) as usize));
        }
        self.counts = self.counts.chunks(factor as usize).map(|narrow| narrow.iter().sum()).collect();
        self.first = self.first.div_euclid(factor);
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

    fn of_fractions(values: &[&str]) -> Histogram {
        let mut histogram = Histogram::of(Scale::Billionths);
        values.iter().for_each(|value| histogram.add(crate::fraction::parse(value).unwrap(), 1));
        histogram
    }

    #[test]
    fn round_fractions_keep_their_exact_values() {
        let halves = of_fractions(&["2", "0.5", "-1.5"]);
        assert_eq!(Vec::from_iter(halves.bins().map(|(value, _)| halves.scale.show(value))), ["-1.5", "0.5", "2"]);
        assert!(halves.is_exact() && !of_fractions(&["2", "0.333333333"]).is_exact());
    }

    #[test]
    fn fractions_merge_to_the_same_bins_in_any_order() {
        let values = ["3", "1", "0.5", "2.25", "-7.125", "40", "0.333333333", "900000", "0"];
        for end in 1..=values.len() {
            for cut in 0..end {
                let (mut early, mut late) = (of_fractions(&values[..cut]), of_fractions(&values[cut..end]));
                early.merge(&of_fractions(&values[cut..end]));
                late.merge(&of_fractions(&values[..cut]));
                assert_eq!((early, late), (of_fractions(&values[..end]), of_fractions(&values[..end])));
            }
        }
    }

    #[test]
    fn a_percentile_is_the_lowest_value_whose_cumulative_share_reaches_it() {
        assert_eq!([10, 50, 100].map(|share| of(&[5, -1, 3, 9]).percentile(share)), [Some(-1), Some(3), Some(9)]);
        assert_eq!(of(&Vec::from_iter(1..=100)).percentile(55), Some(55));
    }
}
