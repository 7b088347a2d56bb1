//! Sample means, variances and covariances from exact integer sums, avoiding catastrophic cancellation.

use ethnum::I256;

use crate::engine::Sample;

pub fn mean(sample: &Sample) -> Option<f64> {
    (sample.count > 0).then(|| sample.sum as f64 / sample.count as f64)
}

pub fn variance(sample: &Sample) -> Option<f64> {
    covariance(sample, sample, sample.squares)
}

/// The sample covariance of two variables from the same trials, given the sum of their products.
pub fn covariance(x: &Sample, y: &Sample, products: I256) -> Option<f64> {
    covariance_of_sums(x.count, x.sum, y.sum, products)
}

/// The sample covariance from the sums of `x`, `y` and their products. `None` for fewer than two observations.
///
/// The integer part of each mean is subtracted before converting to floats, so that large values with a small variance
/// lose no precision.
pub fn covariance_of_sums(count: u64, x: i128, y: i128, products: I256) -> Option<f64> {
    let n = i128::from(count);
    (n > 1).then(|| {
        let centred = products - I256::from(x / n) * y - I256::from(y / n) * (x % n);
        (centred.as_f64() - ((x % n) * (y % n)) as f64 / n as f64) / (n - 1) as f64
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_mean_does_not_swallow_a_small_spread() {
        for centre in [0, -7, 10_000_000_000_000, -10_000_000_000_000] {
            let mut sample = Sample::default();
            sample.add(centre, 500_000_000_000);
            sample.add(centre + 1, 500_000_000_000);
            assert!((variance(&sample).unwrap() - 0.25).abs() < 1e-9);
        }
    }
}
