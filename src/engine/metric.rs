//! What a mode measures in each trial.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    pub name: String,
    pub meaning: String,
    pub measure: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The share of trials in which something happens.
    Rate,
    /// A rate that is one of the ways in which a trial ends. Exactly one of them holds in each trial.
    Ending,
    /// The average of a whole number.
    Mean,
    /// One metric's total over another's, both by position. A `share` is shown as a percentage.
    Ratio { of: usize, per: usize, share: bool },
}

impl Metric {
    pub fn is_rate(&self) -> bool {
        matches!(self.measure, Measure::Rate | Measure::Ending)
    }

    /// Whether each trial has a value of its own. These metrics come first, in the order of a trial's row.
    pub fn is_counted(&self) -> bool {
        !matches!(self.measure, Measure::Ratio { .. })
    }

    pub fn is_percent(&self) -> bool {
        self.is_rate() || matches!(self.measure, Measure::Ratio { share: true, .. })
    }
}

/// One trial's results. Declare one with [`metrics!`].
pub trait Outcome {
    /// How many metrics are counted.
    const WIDTH: usize;

    fn metrics() -> Vec<Metric>;

    /// Writes the counted metrics. Each stays within ±10^13, so that squares summed over 10^12 trials fit 128 bits.
    fn write(&self, row: &mut [i64]);
}

/// Declares a struct with a field for each counted metric, and the ratios between them.
macro_rules! metrics {
    (
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident { $($field:ident: $measure:ident $meaning:literal,)+ }
        $(ratios { $($ratio:ident = $of:ident / $per:ident, share: $share:literal, $ratio_meaning:literal,)+ })?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        $visibility struct $name {
            $(#[doc = $meaning] pub $field: $crate::engine::metrics!(@type $measure),)+
        }

        impl $crate::engine::Outcome for $name {
            const WIDTH: usize = [$(stringify!($field)),+].len();

            fn metrics() -> Vec<$crate::engine::Metric> {
                use $crate::engine::{Measure, Metric};
                let metric = |name: &str, meaning: &str, measure| {
                    Metric { name: name.to_owned(), meaning: meaning.to_owned(), measure }
                };
                let metrics = vec![$(metric(stringify!($field), $meaning, Measure::$measure)),+];
                $(
                    let column = |name| metrics.iter().position(|m| m.name == name).expect("a counted metric");
                    let ratios = vec![$(metric(stringify!($ratio), $ratio_meaning, Measure::Ratio {
                        of: column(stringify!($of)),
                        per: column(stringify!($per)),
                        share: $share,
                    })),+];
                    let metrics = [metrics, ratios].concat();
                )?
                metrics
            }

            #[inline]
            fn write(&self, row: &mut [i64]) {
                row.copy_from_slice(&[$(i64::from(self.$field)),+]);
            }
        }
    };
    (@type Mean) => { i64 };
    (@type $rate:ident) => { bool };
}
pub(crate) use metrics;
