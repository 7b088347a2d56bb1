//! Gives the scenarios of a comparison one common list of metrics, though their games may count different things.

use indexmap::IndexSet;

use crate::error::{Error, Result};
use crate::model::Metrics;
use crate::scenario::Scenario;
use crate::text;

/// Scenarios that have been brought to a common list of metrics.
pub struct OnCommonMetrics {
    /// Each scenario reports the same metrics, with no figure for a metric that its game lacks.
    pub scenarios: Vec<Scenario>,
    /// The names of the `[[metric]]`s that any of the scenarios defines.
    pub own: Vec<String>,
    /// A warning that names the metrics left out, if any are.
    pub warning: Option<String>,
}

/// Keeps the metrics that all the scenarios have, the `[[metric]]`s of each, and those that the user has `asked` about.
pub fn of(scenarios: &[Scenario], asked: &[String]) -> Result<OnCommonMetrics> {
    let names = |scenario: &Scenario| Vec::from_iter(scenario.metrics().iter().map(|metric| metric.name.clone()));
    let own_names = |it: &Scenario| Vec::from_iter(it.own_metrics().iter().map(|&at| it.metrics()[at].name.clone()));
    let own = Vec::from_iter(scenarios.iter().flat_map(own_names).collect::<IndexSet<_>>());
    let all: Vec<&Metrics> = scenarios.iter().map(Scenario::metrics).collect();
    if all.iter().all(|metrics| *metrics == all[0]) {
        return Ok(OnCommonMetrics { scenarios: scenarios.to_vec(), own, warning: None });
    }

    let common = Metrics::side_by_side(&all, &[asked, &own].concat()).map_err(|name| {
        let owners: Vec<_> = scenarios.iter().filter(|it| names(it).contains(&name)).map(|it| &it.source).collect();
        Error::new(format!("`{name}` is not the same kind of metric in {}", text::and_list(&owners)))
            .help("make it a count in each, a rate in each or the same ratio in each; or rename one")
    })?;
    if common.counted().next().is_none() {
        let has: Vec<_> =
            scenarios.iter().map(|it| format!("{} has {}", it.source, text::some_of(&names(it), 6))).collect();
        return Err(Error::new("these games share no metric to compare them on")
            .help(format!("give one the same name and kind in each: {}", has.join("; "))));
    }
    let left_out: IndexSet<_> = scenarios.iter().flat_map(names).filter(|name| common.named(name).is_none()).collect();
    let warning = (!left_out.is_empty()).then(|| {
        format!(
            "Only the metrics that the games share are compared, which leaves out {}. `--metric` shows a metric for \
             the cases that have it.",
            text::some_of(&Vec::from_iter(&left_out), 8)
        )
    });
    let scenarios = scenarios.iter().map(|scenario| scenario.reporting_only(&common)).collect::<Result<_>>()?;
    Ok(OnCommonMetrics { scenarios, own, warning })
}
