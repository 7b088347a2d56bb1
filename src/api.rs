//! The public Rust interface. It is promised for ever, so it is small and its types are opaque.

use std::fmt;
use std::path::Path;

use crate::engine::Control;
use crate::error::{Error, Place};
use crate::experiment::{self, Question, Request, Watcher};
use crate::native::{HOST, REGISTRY};
use crate::{results, scenario, text};

/// A game, a mode, and the settings to play it with.
#[derive(Clone)]
pub struct Scenario(scenario::Scenario);

impl Scenario {
    /// Reads a scenario file, a game file such as `pig.game` or `pig.game/duel`, or a built-in such as `bananas/adventure`.
    pub fn load(source: impl AsRef<Path>) -> Result<Self, Error> {
        scenario::Scenario::load(&REGISTRY, source).map(Self)
    }

    /// Reads the text of a scenario file. A path after `extends` starts from the working directory.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        scenario::Scenario::from_text(&REGISTRY, "scenario", text).map(Self)
    }

    /// Changes one key, as `--set KEY=VALUE` does. After an error the scenario is as it was.
    ///
    /// Rules that span several keys, such as who may be in a party, are checked by [`simulate`](Self::simulate).
    pub fn set(&mut self, key: &str, value: impl fmt::Display) -> Result<(), Error> {
        let mut changed = self.0.clone();
        changed.set_typed(key, None, &Place::new(key, value.to_string().trim()))?;
        self.0 = changed;
        Ok(())
    }

    /// Plays the scenario on all cores, as `tabletune run` does, and writes nothing.
    ///
    /// The keys `run.trials`, `run.precision` and `run.seed` say how much is played.
    pub fn simulate(&self) -> Result<Results, Error> {
        let request = Request::new(Question::Run, self.0.clone());
        experiment::answer(&request, &Watcher::new(&Control::new(HOST, None))).map(Results)
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scenario").field(&self.0.source).finish()
    }
}

/// What a simulation found.
#[derive(Clone, Debug)]
pub struct Results(results::Results);

impl Results {
    /// How many trials were played.
    pub fn trials(&self) -> u64 {
        self.0.total_trials
    }

    /// The names of the metrics, the headline one first.
    pub fn metrics(&self) -> impl Iterator<Item = &str> {
        self.0.metrics.iter().map(|metric| metric.name.as_str())
    }

    /// One metric's figure. It is an error if there is no such metric, or if it is a ratio to something that never
    /// happened.
    pub fn estimate(&self, metric: &str) -> Result<Estimate, Error> {
        let found = self
            .0
            .cases
            .first()
            .and_then(|case| case.metrics.iter().find(|(name, _)| text::fold(name) == text::fold(metric)))
            .map(|(_, figure)| figure);
        let found = found.ok_or_else(|| Error::unknown("metric", metric, self.metrics()))?;
        let value = found
            .estimate
            .ok_or_else(|| Error::new(format!("`{metric}` is a ratio to something that never happened")))?;
        Ok(Estimate { value, interval: found.interval() })
    }
}

/// A simulated figure, and how sure it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    value: f64,
    interval: Option<(f64, f64)>,
}

impl Estimate {
    /// The average over the trials. A rate is a fraction from 0 to 1.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The ends of the 95% interval. Only an average of a single trial has none.
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.interval
    }
}
