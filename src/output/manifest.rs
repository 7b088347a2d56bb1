//! The hidden list of what tabletune wrote in a folder, by which the next run tells those files from anybody else's,
//! and from those that have been edited since.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

pub const NAME: &str = ".tabletune";
/// Heads the line that says which scenario the files are about.
const ABOUT: &str = "about";
const OWN_NAMES: [&str; 18] = [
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
    /// The scenario, where the folder was named after it.
    pub about: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// A length and a checksum.
    Written(u64, u32),
    /// The first release listed only names, and wrote its list last.
    Listed,
    /// The user has taken it over, by editing it or by using it as an input.
    Adopted,
}

impl Mark {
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

    /// Whether a file that is marked so `now` is as tabletune left it.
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
            // A new list is newer than any edit, so it can no longer vouch for a file by its age.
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

/// The files of such a folder that may be tabletune's. Nothing says that they are unedited.
fn unlisted(folder: &Path) -> impl Iterator<Item = (String, Mark)> {
    let plots = folder.join("plots").read_dir().into_iter().flatten().flatten();
    let plots = plots.map(|picture| format!("plots/{}", picture.file_name().to_string_lossy()));
    let names = OWN_NAMES.map(str::to_owned).into_iter().chain(plots);
    names.filter(|name| is_own_name(name) && folder.join(name).is_file()).map(|name| (name, Mark::Adopted))
}

/// What a file is called when its own name cannot be had.
pub fn spare_name(name: &str) -> String {
    name.replacen('.', ".new.", 1)
}

pub fn is_own_name(name: &str) -> bool {
    let name = name.replacen(".new.", ".", 1);
    let picture =
        name.strip_prefix("plots/").and_then(|file| file.strip_suffix(".svg").or_else(|| file.strip_suffix(".png")));
    OWN_NAMES.contains(&name.as_str())
        || picture.is_some_and(|stem| stem.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)))
}
