//! Hands results over: as files, on the terminal and in the browser.

use std::path::PathBuf;

use super::args::Output;
use super::console;
use crate::error::{Error, Result};
use crate::output::{self, Arrival, Folder};
use crate::results::{Command, Results};
use crate::text;
use crate::{render, report};

pub fn open_folder(output: &Output, command: Command, default_name: &str) -> Result<Folder> {
    let folder = Folder::open(&output.out.clone().unwrap_or_else(|| PathBuf::from("reports").join(default_name)))?;
    folder.make_room_for(&output::names(command, file_options(output)))?;
    Ok(folder)
}

fn file_options(output: &Output) -> output::Options {
    output::Options { plots: !output.no_plots, brief: output.brief, csv: output.csv }
}

/// Writes the files and prints the summary. If either cannot be done, the other still is.
pub fn deliver(results: &Results, folder: Folder, arrival: Arrival, output: &Output) -> Result<()> {
    let (page, path) = (report::of(results), folder.path().to_owned());
    let written = output::write(results, &page, &folder, file_options(output))
        .and_then(|warning| Ok((warning, folder.publish(arrival)?)));
    let shown = match output {
        Output { json: true, .. } => console::write(|out| render::json(results, out)),
        Output { quiet: true, .. } => Ok(()),
        _ => console::show(&page),
    };
    // After a hang-up there is no terminal to print to, and that is no failure.
    let shown = if arrival == Arrival::Interrupted { Ok(()) } else { shown };
    results.warnings.iter().for_each(|warning| console::warn(&Error::new(warning)));

    let (warning, mut published) = written?;
    warning.iter().chain(&published.warnings).for_each(console::warn);
    let (plots, mut files): (Vec<_>, Vec<_>) = published.names.into_iter().partition(|name| name.starts_with("plots/"));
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
    let last = published.failures.pop();
    published.failures.iter().for_each(console::error);
    last.map_or(shown, Err)
}
