//! The manifest, `.tabletune`: the name, length and checksum of each file that tabletune wrote in an output folder. The
//! next run uses it to tell those files from the user's own, and to notice which have been edited since.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

pub const NAME: &str = ".tabletune";
/// The key of the manifest's line that names the scenario.
const ABOUT: &str = "about";
/// How the name of a changed copy of a table ends, and of a game file.
pub const TUNED_COPIES: [&str; 2] = [".tuned.csv", ".tuned.game"];
/// The name of every file that tabletune can write, apart from those and the charts.
const OWN_NAMES: [&str; 24] = [
    "results.json",
    "summary.csv",
    "distributions.csv",
    "breakdowns.csv",
    "comparison.csv",
    "sensitivity.csv",
    "sensitivity_by_agent.csv",
    "odds.csv",
    "dice.csv",
    "trials.csv",
    "tuned.toml",
    "tuned.csv",
    "changes.csv",
    "levelled.csv",
    "tiers.csv",
    "tournament.csv",
    "ranking.csv",
    "playtests.csv",
    "percentiles.csv",
    "strategy.toml",
    "probabilities.csv",
    "report.html",
    "report.md",
    "brief.md",
];

#[derive(Clone, Default, PartialEq)]
pub struct Manifest {
    pub files: BTreeMap<String, Mark>,
    /// Identifies the scenario, if the folder was named after it.
    pub about: Option<String>,
}

/// What is known about a file's contents.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// The file's length and CRC-32.
    Written(u64, u32),
    /// Only the name is known, as in the first release's manifests. That release wrote the manifest last, so a file
    /// that is no newer than the manifest is unedited.
    Listed,
    /// The user has taken the file over, by editing it or by using it as an input, or may have done so.
    Adopted,
}

impl Mark {
    /// Reads a file, and returns its length and checksum.
    pub fn of(path: &Path) -> io::Result<Self> {
        let (mut file, mut length, mut checksum) = (BufReader::new(File::open(path)?), 0, crc32fast::Hasher::new());
        while let bytes @ [_, ..] = file.fill_buf()? {
            let count = bytes.len();
            checksum.update(bytes);
            length += count as u64;
            file.consume(count);
        }
        Ok(Self::Written(length, checksum.finalize()))
    }

    fn parse(text: &str) -> Self {
        let written =
            |(length, checksum): (&str, &str)| Some(Self::Written(length.parse().ok()?, checksum.parse().ok()?));
        text.split_once(' ').and_then(written).unwrap_or(Self::Adopted)
    }
}

impl Manifest {
    /// Reads a folder's manifest. If the folder has results but no manifest, one is inferred from the files' names.
    pub fn read(folder: &Path) -> Self {
        let mut manifest = Self::default();
        let Ok(text) = fs::read_to_string(folder.join(NAME)) else {
            manifest.files.extend(holds_results(folder).then(|| unlisted(folder)).into_iter().flatten());
            return manifest;
        };
        for line in text.lines() {
            match line.split_once('\t') {
                Some((ABOUT, scenario)) => manifest.about = Some(scenario.to_owned()),
                Some((name, mark)) => drop(manifest.files.insert(name.to_owned(), Mark::parse(mark))),
                None => drop(manifest.files.insert(line.to_owned(), Mark::Listed)),
            }
        }
        manifest.files.retain(|name, _| is_own_name(name));
        manifest
    }

    /// Whether the file `name` is as tabletune left it, given its present length and checksum, `now`.
    pub fn is_untouched(&self, folder: &Path, name: &str, now: Mark) -> bool {
        let modified = |name: &str| folder.join(name).metadata().and_then(|file| file.modified()).ok();
        match self.files.get(name) {
            Some(Mark::Listed) => modified(name).zip(modified(NAME)).is_some_and(|(file, list)| file <= list),
            mark => mark == Some(&now),
        }
    }
}

impl fmt::Display for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.about.iter().try_for_each(|scenario| writeln!(f, "{ABOUT}\t{scenario}"))?;
        self.files.iter().try_for_each(|(name, mark)| match mark {
            Mark::Written(length, checksum) => writeln!(f, "{name}\t{length} {checksum}"),
            // A rewritten manifest is newer than any edit, so modification times no longer show a file to be unedited.
            Mark::Listed | Mark::Adopted => writeln!(f, "{name}\tadopted"),
        })
    }
}

/// Recognises an output folder that was copied without its hidden manifest.
fn holds_results(folder: &Path) -> bool {
    let mut start = Vec::new();
    File::open(folder.join("results.json")).and_then(|file| file.take(200).read_to_end(&mut start)).ok();
    ["\"format\"", "\"command\"", "\"reproduce\""].iter().all(|key| String::from_utf8_lossy(&start).contains(key))
}

/// The files that may be tabletune's in a folder without a manifest. They count as adopted, as they may be edited.
fn unlisted(folder: &Path) -> impl Iterator<Item = (String, Mark)> {
    let plots = folder.join("plots").read_dir().into_iter().flatten().flatten();
    let plots = plots.map(|picture| format!("plots/{}", picture.file_name().to_string_lossy()));
    let names = OWN_NAMES.map(str::to_owned).into_iter().chain(plots);
    names.filter(|name| is_own_name(name) && folder.join(name).is_file()).map(|name| (name, Mark::Adopted))
}

/// The name to use when a file cannot be replaced: `summary.csv` becomes `summary.new.csv`.
pub fn fallback_name(name: &str) -> String {
    name.replacen('.', ".new.", 1)
}

/// Whether tabletune could have written a file of this name.
pub fn is_own_name(name: &str) -> bool {
    let name = name.replacen(".new.", ".", 1);
    let picture =
        name.strip_prefix("plots/").and_then(|file| file.strip_suffix(".svg").or_else(|| file.strip_suffix(".png")));
    let copy = TUNED_COPIES.iter().find_map(|ending| name.strip_suffix(ending));
    OWN_NAMES.contains(&name.as_str())
        || picture.or(copy).is_some_and(|stem| stem.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)))
}
