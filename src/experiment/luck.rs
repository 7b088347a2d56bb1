//! The luck of learning: how much a case's figures depend on the random numbers that its agent was fine-tuned on.
//!
//! Two fine-tunings of one network play a little differently, however many trials are played. To measure that, the base
//! is fine-tuned several more times, and these *replicas* play the same trials. What their figures vary by, beyond the
//! luck of the dice, is a further variance component, which widens the intervals of the base and its variants.

use indexmap::{IndexMap, IndexSet};

use super::Watcher;
use super::candidate::Candidate;
use super::outline::Outline;
use super::paired_sampler::{CacheBudget, PairedSampler};
use crate::error::Result;
use crate::results::Case;
use crate::stats::{self, Confidence};

const REPLICAS: u64 = 4;
/// The limits on the trials that each replica plays. Within them, it plays as many as a case does.
const TRIALS: (u64, u64) = (2000, 100_000);

/// Widens the intervals of the cases whose agent was fine-tuned from `base`, in any of them.
pub fn allow_for(cases: &mut [Case], base: &Candidate, outline: &Outline, watcher: &Watcher<'_>) -> Result<()> {
    let tuned: IndexSet<String> =
        cases.iter().filter(|case| case.is_fine_tuned).map(|case| case.agent.clone()).collect();
    for name in tuned {
        // A table of several agents has no one agent's name.
        let agent = base.scenario.game.agents.iter().find(|agent| agent.name == name);
        let own = (base.scenario.agent_name() == name).then(|| Ok(base.clone()));
        let Some(played) = agent.map(|agent| base.played_by(agent)).or(own).transpose()? else { continue };
        let margins = margins(&played, outline, watcher)?;
        let its = cases.iter_mut().filter(|case| case.agent == name);
        its.for_each(|case| case.allow_for_luck(outline.metrics(), &margins));
    }
    Ok(())
}

/// For each metric that has any luck in it, the 95% margin of one case's figure.
fn margins(base: &Candidate, outline: &Outline, watcher: &Watcher<'_>) -> Result<IndexMap<String, f64>> {
    let replicas = Vec::from_iter([base.clone()].into_iter().chain((1..=REPLICAS).map(|number| base.replica(number))));
    let mut sampler = PairedSampler::new(&replicas, &Watcher::new(watcher.control));
    // Every shard must find the same margins.
    sampler.extend(0..outline.trials_in_all_shards().clamp(TRIALS.0, TRIALS.1), &CacheBudget::new(false))?;
    let (metrics, tallies) = (outline.metrics(), Vec::from_iter(sampler.counts.iter().map(|counts| &counts.tally)));
    let margin = |index: usize| {
        let figures = tallies.iter().map(|tally| metrics.estimate(index, tally, Confidence::USUAL).estimate);
        let differences =
            tallies.get(1..)?.iter().map(|tally| metrics.difference(index, tally, tallies[0]).estimate.sd);
        stats::margin_between_replicas(&figures.collect::<Option<Vec<_>>>()?, differences, tallies[0].trials)
    };
    Ok(metrics.iter().enumerate().filter_map(|(index, metric)| Some((metric.name.clone(), margin(index)?))).collect())
}
