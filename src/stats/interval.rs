//! Critical values of Student's t distribution, the Wilson score interval for a proportion, and Tango's score interval
//! for a difference of paired proportions.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// From this many degrees of freedom, the t quantile comes from a Cornish-Fisher expansion around the normal quantile,
/// which is accurate to eight digits. statrs's inverse CDF is slow, and at millions of degrees of freedom it is wrong
/// or never returns.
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
    /// The level for a sequential test with up to ten looks at the data. By the Bonferroni correction, the overall
    /// error rate stays below 5%.
    pub const STRICT: Self = Self { level: 0.995, z: 2.807_033_768_343_811 };

    /// The level at which each of so many intervals must hold, for all to hold at this one (Bonferroni's correction).
    pub fn shared_among(self, intervals: usize) -> Self {
        let level = 1.0 - (1.0 - self.level) / intervals as f64;
        Self { level, z: Normal::standard().inverse_cdf(0.5 + level / 2.0) }
    }

    pub fn z(self) -> f64 {
        self.z
    }

    /// The two-sided critical value of Student's t distribution with `degrees` degrees of freedom.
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

    /// The Wilson score interval for `count` successes in `of` trials. It has a positive width even with no successes
    /// or no failures.
    ///
    /// With ten or fewer successes (or failures), Wilson's bound on that side is too tight, so the Poisson bound is
    /// used if it is wider.
    pub fn wilson_interval(self, count: f64, of: f64) -> (f64, f64) {
        const FEW_EVENTS: f64 = 10.0;
        let square = self.z * self.z;
        let least = |hits: f64| {
            let margin = self.z * (hits * (of - hits) / of + square / 4.0).sqrt();
            let wilson = (hits + square / 2.0 - margin) / (of + square);
            match hits {
                ..=0.0 => 0.0,
                ..=FEW_EVENTS if hits <= of / FEW_EVENTS => wilson.min(self.poisson_lower_bound(hits) / of),
                _ => wilson,
            }
        };
        (least(count), 1.0 - least(of - count))
    }

    /// The lower confidence bound on a Poisson mean after `events` events, by the Wilson-Hilferty approximation.
    fn poisson_lower_bound(self, events: f64) -> f64 {
        events * (1.0 - 1.0 / (9.0 * events) - self.z / (3.0 * events.sqrt())).max(0.0).powi(3)
    }

    /// Tango's score interval for a difference of paired proportions. `up` trials have the event only in the case, and
    /// `down` trials only in the baseline. Each end is found by bisection.
    pub fn tango_interval(self, up: f64, down: f64, trials: f64) -> (f64, f64) {
        let most = |up: f64, down: f64| {
            let is_too_high = |difference: f64| {
                // The maximum likelihood estimate of the share of `down` trials, if the true difference is
                // `difference`.
                let linear = up + down - (2.0 * trials - up + down) * difference;
                let constant = down * difference * (1.0 - difference);
                let lost = (linear + (linear * linear + 8.0 * trials * constant).max(0.0).sqrt()) / (4.0 * trials);
                let variance = trials * (2.0 * lost + difference * (1.0 - difference));
                trials * difference - (up - down) > self.z * variance.max(0.0).sqrt()
            };
            let halve = |(low, high): (f64, f64), _| match f64::midpoint(low, high) {
                middle if is_too_high(middle) => (low, middle),
                middle => (middle, high),
            };
            (0..70).fold(((up - down) / trials, 1.0), halve).1
        };
        (-most(down, up), most(up, down))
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
        let (low, high) = Confidence::USUAL.wilson_interval(5.0, 10.0);
        assert!((low - 0.236593).abs() < 1e-6 && (high - 0.763407).abs() < 1e-6);
        let (low, high) = Confidence::USUAL.wilson_interval(0.0, 10.0);
        assert!(low == 0.0 && (high - 0.277533).abs() < 1e-6);
        assert!(Confidence::USUAL.wilson_interval(1e12, 1e12).0 < 1.0);
    }

    #[test]
    fn with_no_change_tangos_interval_is_wilsons_for_no_event_on_both_sides() {
        let ((low, high), (_, wilson)) =
            (Confidence::USUAL.tango_interval(0.0, 0.0, 50.0), Confidence::USUAL.wilson_interval(0.0, 50.0));
        assert!((high - wilson).abs() < 1e-12 && low == -high);
        assert_eq!(Confidence::USUAL.tango_interval(50.0, 0.0, 50.0).1, 1.0);
    }
}
