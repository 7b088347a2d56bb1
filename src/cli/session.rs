//! What every simulating command does around its experiment: load, open the folder, play, write, report.

use std::path::{Path, PathBuf};

use super::args::{Output, Shared};
use super::{Exit, console};
use crate::error::{Error, Place, Result};
use crate::experiment::Lab;
use crate::output::{self, Folder, pages};
use crate::results::{Command, Results};
use crate::scenario::Scenario;
use crate::text;

pub struct Session<'a> {
    pub shared: &'a Shared,
    pub lab: Lab,
}

impl<'a> Session<'a> {
    pub fn new(shared: &'a Shared) -> Result<Self> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(shared.threads.map_or(0, usize::from));
        threads.build_global().map_err(|cause| Error::new(format!("cannot start that many threads: {cause}")))?;
        Ok(Self { shared, lab: Lab::default() })
    }

    /// A scenario with the flags laid over it.
    pub fn load(&self, source: &Path) -> Result<Scenario> {
        let mut scenario = Scenario::load(source)?;
        self.shared.set.iter().try_for_each(|change| scenario.set_flag("--set", change))?;
        for (flag, key, value) in
            [("--trials", "run.trials", &self.shared.trials), ("--seed", "run.seed", &self.shared.seed)]
        {
            if let Some(value) = value {
                scenario.set_typed(key, None, &Place::new(flag, value.trim()))?;
            }
        }
        scenario.idle_settings().iter().for_each(console::warn);
        Ok(scenario)
    }

    /// Plays a planned experiment and delivers its results. The folder is opened first, so that no work is lost to it.
    pub fn conduct(
        &self,
        command: Command,
        scenario: &Scenario,
        play: impl FnOnce(&Folder) -> Result<Results>,
    ) -> Result<Exit> {
        let output = &self.shared.output;
        let folder = open_folder(output, &format!("{}-{command}", text::slug(&scenario.short_name())))?;
        let mut results = console::with_progress(&self.lab.control, !output.quiet, || play(&folder))?;
        results.reproduce = command_line();
        deliver(&results, folder, output)?;
        Ok(Exit::Done)
    }
}

pub fn open_folder(output: &Output, default_name: &str) -> Result<Folder> {
    let folder = Folder::open(&output.out.clone().unwrap_or_else(|| PathBuf::from("reports").join(default_name)))?;
    folder.make_room_for(&["results.json", "summary.csv", "distributions.csv", "breakdowns.csv"])?;
    Ok(folder)
}

/// Writes the files and prints the summary. If the files cannot be written, the summary is still printed.
pub fn deliver(results: &Results, folder: Folder, output: &Output) -> Result<()> {
    let (page, path) = (pages::of(results), folder.path().to_owned());
    let options = output::Options { plots: !output.no_plots, csv: output.csv };
    let written = output::write(results, &page, &folder, options).and_then(|()| folder.commit());
    if output.json {
        console::write(|out| output::write_json(results, out))?;
    } else if !output.quiet {
        console::show(&page)?;
    }
    results.warnings.iter().for_each(|warning| console::warn(&Error::new(warning)));

    let (plots, mut files): (Vec<_>, Vec<_>) = written?.into_iter().partition(|name| name.starts_with("plots/"));
    files.extend((!plots.is_empty()).then(|| format!("{} in plots", text::count(plots.len() / 2, "chart"))));
    if !output.quiet {
        console::note(&format!("\nWrote to {}: {}.", text::printable(&path.to_string_lossy()), text::and_list(&files)));
    }
    Ok(())
}

/// The command as typed, without the flags that cannot change a figure.
fn command_line() -> String {
    const WITH_VALUE: [&str; 3] = ["--out", "--threads", "--csv"];
    const ALONE: [&str; 6] = ["--json", "--quiet", "-q", "--no-plots", "--raw", "--open"];
    let mut words = vec!["tabletune".to_owned()];
    let mut arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    while let Some(argument) = arguments.next() {
        if WITH_VALUE.contains(&argument.as_str()) {
            arguments.next();
        } else if !ALONE.contains(&argument.as_str())
            && !WITH_VALUE.iter().any(|flag| argument.starts_with(&format!("{flag}=")))
        {
            let is_plain = argument.chars().all(|c| c.is_alphanumeric() || "-_=.,/:+%".contains(c));
            words.push(if is_plain { argument } else { format!("'{}'", argument.replace('\'', r"'\''")) });
        }
    }
    words.join(" ")
}
