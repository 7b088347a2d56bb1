//! Reads and validates a saved `results.json`. The file may be from a later version, truncated or edited, so it is
//! treated as untrusted input.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{FORMAT, Results, soundness};
use crate::encoding;
use crate::error::{Error, Result};
use crate::host::{Disk, FileKind};

/// The one field that every format has.
#[derive(Deserialize)]
struct Header {
    format: u64,
}

/// The path of the results file: `path` itself, or `results.json` inside it if `path` is a folder.
pub fn file_at(disk: &Disk, path: &Path) -> PathBuf {
    if disk.is_folder(path) { path.join("results.json") } else { path.to_owned() }
}

impl Results {
    /// Reads a `results.json`, or the one in a folder.
    pub fn read(disk: &Disk, path: &Path) -> Result<Self> {
        let path = file_at(disk, path);
        let name = path.to_string_lossy();
        if matches!(disk.kind(&path), Some(FileKind::Folder | FileKind::Special)) {
            return Err(Error::new(format!("{name} is not an ordinary file")));
        }
        let bytes =
            disk.read(&path, usize::MAX)?.ok_or_else(|| Error::file("read", &path, &"there is no such file"))?;
        Self::parse(&name, &encoding::decode(&name, &bytes)?)
    }

    pub fn parse(name: &str, json: &str) -> Result<Self> {
        let parsed = serde_json::from_str::<Self>(json);
        let format = match &parsed {
            Ok(results) => Some(results.format.into()),
            Err(_) => serde_json::from_str::<Header>(json).ok().map(|header| header.format),
        };
        if let Some(newer) = format.filter(|format| *format > FORMAT.into()) {
            return Err(Error::new(format!(
                "{name} is in results format {newer}, and this tabletune reads up to {FORMAT}"
            ))
            .help("install a newer tabletune"));
        }
        let problem = match parsed.map(|results| (soundness::invalid_part(&results), results)) {
            Ok((None, mut results)) => {
                results.migrate();
                return Ok(results);
            }
            Ok((Some(part), _)) => format!("its {part} do not add up"),
            Err(cause) => cause.to_string(),
        };
        Err(Error::new(format!("{name} is not a results.json as tabletune wrote it: {problem}"))
            .help("copy the file again, or repeat the command that made it"))
    }
}
