//! Reads saved results back. The file may be from a later version, cut short or edited, so nothing in it is trusted.

use std::path::Path;

use serde::Deserialize;

use super::{FORMAT, Results};
use crate::engine::{Figures, Metric, View};
use crate::error::{Error, Result};
use crate::scenario::{MAX_TRIALS, decode};
use crate::stats::Estimate;

/// The one field that every format has.
#[derive(Deserialize)]
struct Header {
    format: u64,
}

impl Results {
    /// Reads a `results.json`, or the one in a folder.
    pub fn read(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join("results.json") } else { path.to_owned() };
        let name = path.to_string_lossy();
        if path.exists() && !path.is_file() {
            return Err(Error::new(format!("{name} is not an ordinary file")));
        }
        let bytes = std::fs::read(&path).map_err(|cause| Error::file("read", &path, &cause))?;
        // PowerShell saves what `--json` prints as UTF-16.
        if bytes.starts_with(b"{\"") {
            Self::parse(&name, &bytes)
        } else {
            Self::parse(&name, decode(&name, &bytes)?.as_bytes())
        }
    }

    pub fn parse(name: &str, json: &[u8]) -> Result<Self> {
        let parsed = serde_json::from_slice::<Self>(json);
        let format = match &parsed {
            Ok(results) => Some(results.format.into()),
            Err(_) => serde_json::from_slice::<Header>(json).ok().map(|header| header.format),
        };
        if let Some(newer) = format.filter(|format| *format > FORMAT.into()) {
            return Err(Error::new(format!(
                "{name} is in results format {newer}, and this tabletune reads up to {FORMAT}"
            ))
            .help("install a newer tabletune"));
        }
        let fault = match parsed {
            Ok(results) => match results.fault() {
                None => return Ok(results),
                Some(part) => format!("its {part} do not add up"),
            },
            Err(cause) => cause.to_string(),
        };
        Err(Error::new(format!("{name} is not a results.json as tabletune wrote it: {fault}"))
            .help("copy the file again, or repeat the command that made it"))
    }

    /// The first part that no experiment could have left as it is.
    pub(super) fn fault(&self) -> Option<&'static str> {
        if !Metric::are_sound(&self.metrics) || self.headline >= self.metrics.len() {
            return Some("metrics");
        }
        let tallies = || self.cases.iter().filter_map(|case| case.tally.as_ref());
        let is_paired = |case: &super::Case| case.baseline.is_none_or(|baseline| baseline < self.cases.len());
        let differences = self.comparisons.iter().flat_map(|comparison| comparison.metrics.values());
        let estimates = self.cases.iter().flat_map(|case| case.metrics.values());
        let mut estimates =
            estimates.chain(differences.map(|it| &it.estimate)).chain(self.checks.iter().map(|it| &it.estimate));
        let mut wishes = self.tuning.iter().flat_map(|tuning| &tuning.targets).flat_map(|wish| [wish.low, wish.high]);
        let breakdowns = tallies().flat_map(|tally| &tally.breakdowns).map(|breakdown| &breakdown.name);
        let mut names = self
            .charts
            .iter()
            .map(|view| &view.name)
            .chain(self.tables.iter().map(|table| &table.name))
            .chain(breakdowns);
        let is_file_name =
            |name: &String| name.len() <= 60 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let checks = [
            ("tallies", tallies().all(|tally| tally.is_sound(&self.metrics))),
            ("cases", self.cases.iter().all(|case| is_paired(case) && case.trials <= MAX_TRIALS)),
            (
                "estimates",
                estimates.all(Estimate::is_sound) && wishes.all(|wish| Estimate::bare(Some(wish)).is_sound()),
            ),
            ("tables", self.tables.iter().all(Figures::is_sound)),
            ("charts", self.charts.iter().all(View::is_sound)),
            ("chart names", names.all(is_file_name)),
            ("shard numbers", self.shard.is_none_or(|shard| (1..=shard.of).contains(&shard.number))),
        ];
        let own = checks.into_iter().find(|(_, is_sound)| !is_sound).map(|(part, _)| part);
        own.or_else(|| self.parts.iter().find_map(Self::fault))
    }
}
