//! Means, variances and covariances from integer sums, without cancellation.

use ethnum::I256;

use crate::engine::Sample;

pub fn mean(sample: &Sample) -> Option<f64> {
    (sample.count > 0).then(|| sample.sum as f64 / sample.count as f64)
}

pub fn variance(sample: &Sample) -> Option<f64> {
    covariance(sample, sample, sample.squares)
}

/// Of two samples of the same trials, given the sum of their products.
pub fn covariance(x: &Sample, y: &Sample, products: I256) -> Option<f64> {
    covariance_of_sums(x.count, x.sum, y.sum, products)
}

/// Takes out the whole part of each mean in integers, so that large values with a small spread lose no digits.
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
