//! Sorts estimates into tiers, so that any two whose intervals overlap share one.

use super::Estimate;

/// Exact figures that differ by less than this share of their size may differ only by rounding.
const ROUNDING: f64 = 1e-9;

/// Each estimate's tier, from 1 for the highest. An estimate with no interval has none.
///
/// A tier ends only where every interval above is more than `gap` over every interval below. So its highest and lowest
/// members can sometimes be told apart, through a chain of others that cannot.
pub fn tiers(estimates: &[Estimate], gap: f64) -> Vec<Option<usize>> {
    let mut intervals = Vec::from_iter(estimates.iter().enumerate().filter_map(|(at, it)| Some((at, it.interval()?))));
    intervals.sort_by(|(_, (_, one)), (_, (_, other))| other.total_cmp(one));
    let (mut tiers, mut tier, mut lowest) = (vec![None; estimates.len()], 0, f64::INFINITY);
    for (at, (low, high)) in intervals {
        tier += usize::from(high + gap + ROUNDING * high.abs().max(1.0) < lowest);
        (tiers[at], lowest) = (Some(tier), lowest.min(low));
    }
    tiers
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(intervals: &[(f64, f64)]) -> Vec<usize> {
        let estimate =
            |&(low, high): &(f64, f64)| Estimate { ci_low: Some(low), ci_high: Some(high), ..Estimate::default() };
        tiers(&Vec::from_iter(intervals.iter().map(estimate)), 0.0).into_iter().flatten().collect()
    }

    #[test]
    fn intervals_that_overlap_share_a_tier_even_through_a_chain() {
        assert_eq!(of(&[(0.0, 2.0), (9.0, 11.0), (1.5, 3.5), (3.0, 5.0), (-3.0, -1.0)]), [2, 1, 2, 2, 3]);
        assert_eq!(of(&[(8.0, 9.0), (0.0, 8.5), (1.0, 2.0)]), [1, 1, 1]);
    }

    #[test]
    fn exact_figures_share_a_tier_only_if_they_are_equal() {
        assert_eq!(of(&[(0.3, 0.3), (0.1 + 0.2, 0.1 + 0.2), (0.299, 0.299)]), [1, 1, 2]);
        assert_eq!(tiers(&[Estimate::default()], 0.0), [None]);
    }
}
