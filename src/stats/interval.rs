//! Critical values, and Wilson's interval.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// statrs's Student distribution is slow to invert, and wrong or endless at millions of degrees of freedom. From
/// here on a series around the normal distribution is good to eight digits.
const MANY_DEGREES: u64 = 200;

/// A two-sided confidence level.
#[derive(Clone, Copy, Debug)]
pub struct Confidence {
    level: f64,
    /// The normal distribution's critical value.
    z: f64,
}

impl Confidence {
    pub const USUAL: Self = Self { level: 0.95, z: 1.959_963_984_540_054 };
    /// For each of ten looks at the same question, which together err less than one time in twenty.
    pub const STRICT: Self = Self { level: 0.995, z: 2.807_033_768_343_811 };

    /// Student's critical value.
    pub fn t(self, degrees: u64) -> f64 {
        let (z, n) = (self.z, degrees as f64);
        match StudentsT::new(0.0, 1.0, n) {
            Ok(student) if degrees < MANY_DEGREES => student.inverse_cdf(0.5 + self.level / 2.0),
            _ => {
                let square = z * z;
                let third = (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0;
                let second = ((5.0 * square + 16.0) * square + 3.0) / 96.0;
                z * (1.0 + ((square + 1.0) / 4.0 + (second + third / n) / n) / n)
            }
        }
    }

    /// The interval for `count` out of `of`, which has some width even at none or all.
    pub fn wilson(self, count: u64, of: u64) -> (f64, f64) {
        let (hits, trials, square) = (count as f64, of as f64, self.z * self.z);
        let centre = (hits + square / 2.0) / (trials + square);
        let margin = self.z * (hits * (trials - hits) / trials + square / 4.0).sqrt() / (trials + square);
        (if count == 0 { 0.0 } else { centre - margin }, if count == of { 1.0 } else { centre + margin })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_continues_students_distribution() {
        for degrees in [MANY_DEGREES, 1000] {
            let student = StudentsT::new(0.0, 1.0, degrees as f64).unwrap();
            assert!((student.cdf(Confidence::USUAL.t(degrees)) - 0.975).abs() < 1e-9);
        }
        assert!((Confidence::USUAL.t(1) - 12.706205).abs() < 1e-5);
        assert!((Confidence::USUAL.t(1_000_000_000_000) - 1.959964).abs() < 1e-6);
    }

    #[test]
    fn wilson_is_never_zero_wide() {
        let (low, high) = Confidence::USUAL.wilson(5, 10);
        assert!((low - 0.236593).abs() < 1e-6 && (high - 0.763407).abs() < 1e-6);
        let (low, high) = Confidence::USUAL.wilson(0, 10);
        assert!(low == 0.0 && (high - 0.277533).abs() < 1e-6);
        assert!(Confidence::USUAL.wilson(1_000_000_000_000, 1_000_000_000_000).0 < 1.0);
    }
}
