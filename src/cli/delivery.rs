//! Hands results over: as files, on the terminal and in the browser.

use std::path::PathBuf;

use super::args::Output;
use super::console;
use crate::error::{Error, Result};
use crate::files::{self, Folder};
use crate::results::Results;
use crate::text;
use crate::{render, report};

pub fn open_folder(output: &Output, default_name: &str) -> Result<Folder> {
    let folder = Folder::open(&output.out.clone().unwrap_or_else(|| PathBuf::from("reports").join(default_name)))?;
    folder.make_room_for(&[
        "results.json",
        "summary.csv",
        "distributions.csv",
        "breakdowns.csv",
        "report.html",
        "report.md",
    ])?;
    folder.make_room_for(if output.brief { &["brief.md"] } else { &[] })?;
    Ok(folder)
}

/// Writes the files and prints the summary. If the files cannot be written, the summary is still printed.
pub fn deliver(results: &Results, folder: Folder, output: &Output) -> Result<()> {
    let (page, path) = (report::of(results), folder.path().to_owned());
    let options = files::Options { plots: !output.no_plots, brief: output.brief, csv: output.csv };
    let written = files::write(results, &page, &folder, options).and_then(|()| folder.commit());
    if output.json {
        console::write(|out| render::json(results, out))?;
    } else if !output.quiet {
        console::show(&page)?;
    }
    results.warnings.iter().for_each(|warning| console::warn(&Error::new(warning)));

    let (plots, mut files): (Vec<_>, Vec<_>) = written?.into_iter().partition(|name| name.starts_with("plots/"));
    files.extend((!plots.is_empty()).then(|| format!("{} in plots", text::count(plots.len() / 2, "chart"))));
    if !output.quiet {
        console::note(&format!("\nWrote to {}: {}.", text::printable(&path.to_string_lossy()), text::and_list(&files)));
    }
    let page = path.join("report.html");
    if output.open
        && let Err(cause) = open::that_detached(&page)
    {
        console::warn(&Error::file("open", &page, &cause).help("open it from your browser instead"));
    }
    Ok(())
}
