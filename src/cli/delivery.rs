//! Delivers a command's results: writes the output files, prints the summary, and opens the report in a browser if
//! asked.

use std::ffi::OsStr;
use std::path::PathBuf;

use super::args::Output;
use super::console;
use crate::error::{Error, Result};
use crate::output::{self, Folder, RunOutcome};
use crate::results::{Command, Results};
use crate::text;
use crate::{render, report};

/// Opens `--out`, or else `reports/DEFAULT_NAME`, and checks that none of the user's files is in the command's way.
pub fn open_folder(output: &Output, command: Command, default_name: &str) -> Result<Folder> {
    let folder = Folder::open(&output.out.clone().unwrap_or_else(|| PathBuf::from("reports").join(default_name)))?;
    folder.check_for_conflicts(&output::names(command, file_options(output)))?;
    Ok(folder)
}

fn file_options(output: &Output) -> output::Options {
    output::Options { plots: !output.no_plots, brief: output.brief, csv: output.csv }
}

/// Writes the files and prints the summary. A failure of either does not prevent the other.
pub fn deliver(results: &Results, folder: Folder, arrival: RunOutcome, output: &Output) -> Result<()> {
    let (page, path) = (report::of(results), folder.path().to_owned());
    let written = output::write(results, &page, &folder, file_options(output))
        .and_then(|warning| Ok((warning, folder.publish(arrival)?)));
    let shown = match output {
        Output { json: true, .. } => console::write(|out| render::json(results, out)),
        Output { quiet: true, .. } => Ok(()),
        _ => console::show(&page),
    };
    // After SIGHUP there is no terminal, so an interrupted run ignores a failure to print.
    let shown = if arrival == RunOutcome::Interrupted { Ok(()) } else { shown };
    results.warnings.iter().for_each(|warning| console::warn(&Error::new(warning)));

    let (warning, mut published) = written?;
    warning.iter().chain(&published.warnings).for_each(console::warn);
    let (plots, mut files): (Vec<_>, Vec<_>) = published.names.into_iter().partition(|name| name.starts_with("plots/"));
    files.extend((!plots.is_empty()).then(|| format!("{} in plots", text::count(plots.len() / 2, "chart"))));
    if !output.quiet {
        console::note(&format!("\nWrote to {}: {}.", text::printable(&path.to_string_lossy()), text::and_list(&files)));
    }
    if output.open {
        show_in_a_browser(path.join("report.html").as_os_str());
    }
    let last = published.failures.pop();
    published.failures.iter().for_each(console::error);
    last.map_or(shown, Err)
}

/// Opens an address or a file. A failure is only a warning, as the user can open it by hand.
pub fn show_in_a_browser(page: &OsStr) {
    if open::that_detached(page).is_err() {
        let help = format!("open {} in a browser yourself", text::printable(&page.to_string_lossy()));
        console::warn(&Error::new("no browser could be started").help(help));
    }
}
