//! Merges the shards of an experiment into the results that a single machine would have produced.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Case, Results, Shard, soundness};
use crate::error::{Error, Result};
use crate::host::Disk;
use crate::text;

/// Reads one complete results file, or reads and merges every shard of an experiment. At most two files' results are in
/// memory at a time.
pub fn join(disk: &Disk, paths: &[PathBuf]) -> Result<Results> {
    let mut joined = Results::read(disk, &paths[0])?;
    if paths.len() == 1 && joined.shard.is_none() {
        return Ok(joined);
    }
    let first = paths[0].display();
    let Shard { number, of, .. } = finished_shard(&joined, &paths[0])?;
    let mut seen = BTreeMap::from([(number, &paths[0])]);
    for path in &paths[1..] {
        let (results, name) = (Results::read(disk, path)?, path.display());
        let number = finished_shard(&results, path)?.number;
        if let Some(difference) = results.difference_from(&joined) {
            return Err(Error::new(format!("{name} is a shard of another experiment than {first}: {difference}")));
        }
        if let Some(earlier) = seen.insert(number, path) {
            return Err(Error::new(format!("shard {number} of {of} is repeated: {} and {name}", earlier.display())));
        }
        joined.merge_shard(results);
        if let Some(part) = soundness::invalid_part(&joined) {
            return Err(Error::new(format!("with {name}, the {part} do not add up")));
        }
    }
    let missing: Vec<_> =
        (1..=of).filter(|number| !seen.contains_key(number)).take(11).map(|number| number.to_string()).collect();
    if !missing.is_empty() {
        let more = if missing.len() > 10 { " (and perhaps more)" } else { "" };
        let (shards, are) = if missing.len() == 1 { ("shard", "is") } else { ("shards", "are") };
        return Err(Error::new(format!("{shards} {}{more} of {of} {are} missing", text::and_list(&missing)))
            .help(format!("play it with --shard {}/{of}, and name every shard's results.json", missing[0])));
    }
    let estimate = |mut case: Case| match case.counts.take() {
        Some(counts) => case.estimated_from(&joined.metrics, counts),
        None => case,
    };
    joined.cases = std::mem::take(&mut joined.cases).into_iter().map(estimate).collect();
    joined.shard = None;
    joined.conclude();
    joined.drop_tallies();
    Ok(joined)
}

fn finished_shard(results: &Results, path: &std::path::Path) -> Result<Shard> {
    let name = path.display();
    match results.shard {
        None => Err(Error::new(format!("{name} is not a shard"))
            .help("only shards are joined; render whole results one at a time")),
        Some(Shard { number, of, .. }) if results.partial => {
            Err(Error::new(format!("{name} was interrupted")).help(format!("play --shard {number}/{of} again")))
        }
        Some(shard) => Ok(shard),
    }
}

impl Results {
    /// The first reason why these results and `other` are not shards of the same experiment, if any.
    fn difference_from(&self, other: &Self) -> Option<&'static str> {
        let split = |results: &Self| results.shard.map(|shard| (shard.of, shard.trials));
        let compared = |results: &Self| {
            Vec::from_iter(results.asked.iter().flat_map(|asked| &asked.inputs).skip(1).map(|it| it.scenario.clone()))
        };
        let is_same = |(ours, theirs): (&Case, &Case)| {
            (&ours.name, &ours.settings, ours.baseline) == (&theirs.name, &theirs.settings, theirs.baseline)
                && ours
                    .counts
                    .as_ref()
                    .zip(theirs.counts.as_ref())
                    .is_some_and(|(ours, theirs)| soundness::can_merge(ours, theirs))
        };
        let checks = [
            ("another version of tabletune played it", self.version == other.version),
            ("its command differs", self.command == other.command),
            ("only one of them is --summary-only", self.summary_only == other.summary_only),
            ("its seed differs", self.seed == other.seed),
            ("its number of trials or of shards differs", split(self) == split(other)),
            ("its scenario differs", self.scenario == other.scenario && self.metrics == other.metrics),
            ("a scenario that it compares differs", compared(self) == compared(other)),
            (
                "its cases differ",
                self.cases.len() == other.cases.len() && self.cases.iter().zip(&other.cases).all(is_same),
            ),
        ];
        checks.into_iter().find(|(_, is_same)| !is_same).map(|(difference, _)| difference)
    }

    fn merge_shard(&mut self, other: Self) {
        self.total_trials = self.total_trials.saturating_add(other.total_trials);
        for (case, more) in self.cases.iter_mut().zip(other.cases) {
            if let (Some(counts), Some(more)) = (&mut case.counts, &more.counts) {
                counts.merge(more);
            }
        }
    }
}
