//! Writes results into the output folder as JSON, CSV, HTML, Markdown and charts. Files are written to a staging folder
//! and then renamed into place, so each appears whole or not at all.

mod folder;
mod manifest;
mod png;
mod publish;
mod raw;
pub mod size;

use std::collections::BTreeSet;
use std::io::Write;

pub use folder::Folder;
pub use publish::RunOutcome;
pub use raw::RawTrials;
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::render::{self, brief, chart, csv, html, markdown};
use crate::report::document::Document;
use crate::results::{Command, Levelling, Results};
use crate::system::FileNames;
use crate::text;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub plots: bool,
    pub brief: bool,
    pub csv: csv::Dialect,
}

/// The names of the files that a command may write, so that a conflict is found before any trial is played. The charts
/// are listed only as `plots/`, as their names are not yet known.
pub fn names(command: Command, options: Options) -> Vec<&'static str> {
    let own: &[&str] = match command {
        Command::Compare => &["comparison.csv"],
        Command::Tune => &["tuned.toml", "tuned.csv", "sensitivity.csv", "changes.csv", "levelled.csv"],
        Command::Tiers => &["tiers.csv"],
        Command::Tournament => &["tournament.csv", "ranking.csv"],
        Command::Playtests => &["playtests.csv"],
        Command::Sensitivity => &["sensitivity.csv"],
        Command::Report => &["comparison.csv", "sensitivity.csv", "sensitivity_by_agent.csv"],
        Command::Odds => &["odds.csv"],
        Command::Dice => &["dice.csv"],
        Command::Solve => &["probabilities.csv"],
        Command::Strategy => &["comparison.csv", "strategy.toml"],
        Command::Run | Command::Sweep | Command::Check | Command::Replay => &[],
    };
    let always = [
        "results.json",
        "summary.csv",
        "distributions.csv",
        "percentiles.csv",
        "breakdowns.csv",
        "report.html",
        "report.md",
    ];
    let wanted = [options.brief.then_some("brief.md"), options.plots.then_some("plots/")];
    always.iter().chain(own).copied().chain(wanted.into_iter().flatten()).collect()
}

/// Writes `tuned.toml`, and the changed copy of each of the designer's files.
fn write_levelled(levelling: &Levelling, is_met: bool, folder: &Folder) -> Result<()> {
    let verdict = if is_met { "this levels" } else { "this is the nearest found, but is not confirmed to level" };
    let heading = format!("# Written by `tabletune tune`: {verdict} `{}`.", text::printable(&levelling.name));
    folder.add("tuned.toml", |file| write!(file, "{heading}\n{}", levelling.scenario))?;
    let mut names = FileNames::default();
    levelling.files.iter().try_for_each(|copy| {
        let (stem, extension) = copy.name.rsplit_once('.').unwrap_or((&copy.name, ""));
        let stem = text::shorten(stem, 60).replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
        let ending = manifest::TUNED_COPIES[usize::from(extension.eq_ignore_ascii_case("game"))];
        folder
            .add(&format!("{}{ending}", names.claim(&stem, '-')), |file| file.write_all(&copy.form.encode(&copy.text)))
    })
}

/// Renders all the output files, in parallel, into the folder's staging area. Returns a warning if the PNG charts lack
/// a font for some character.
pub fn write(results: &Results, document: &Document, folder: &Folder, options: Options) -> Result<Option<Error>> {
    if let Some(tuning) = &results.tuning {
        let verdict =
            if results.met { "meets the target" } else { "is the nearest found, but does not meet the target" };
        let summary = match (tuning.each, results.met) {
            (true, true) => "each variant meets the target".to_owned(),
            (true, false) => "each variant is the nearest found, and tuned.csv says which meet the target".to_owned(),
            (false, _) => format!("{} {verdict}", text::printable(&tuning.best.label)),
        };
        folder
            .add("tuned.toml", |file| write!(file, "# Written by `tabletune tune`: {summary}.\n{}", tuning.scenario))?;
    }
    if let Some(levelling) = &results.levelling {
        write_levelled(levelling, results.met, folder)?;
    }
    if let Some(scenario) = &results.guided_scenario {
        let heading = "# Written by `tabletune strategy`: the steady agent's rules of thumb, as tactics to edit.";
        folder.add("strategy.toml", |file| write!(file, "{heading}\n{scenario}"))?;
    }
    let tables = || {
        csv::tables(results)
            .try_for_each(|table| folder.add(table.name, |file| table.write(results, options.csv, file)))
    };
    let texts = || {
        folder.add("results.json", |file| render::json(results, file))?;
        folder.add("report.html", |file| file.write_all(html::render(document, options.plots)?.as_bytes()))?;
        folder.add("report.md", |file| file.write_all(markdown::render(document, options.plots).as_bytes()))?;
        if options.brief {
            folder.add("brief.md", |file| file.write_all(brief::render(results, document).as_bytes()))?;
        }
        Ok(())
    };
    let plots = || {
        let charts: Vec<_> = document.charts().filter(|_| options.plots).collect();
        // A picture takes some megabytes while it is drawn, so only a few are drawn at once.
        charts
            .par_iter()
            .with_min_len(charts.len().div_ceil(4))
            .map(|chart| {
                let (svg_name, png_name) = (format!("plots/{}.svg", chart.name), format!("plots/{}.png", chart.name));
                let svg = chart.draw(chart::Width::Page).svg().map_err(|cause| folder.failed(&svg_name, &cause))?;
                folder.add(&svg_name, |file| file.write_all(svg.as_bytes()))?;
                let (png, missing) = png::from_svg(&svg).map_err(|cause| folder.failed(&png_name, &cause))?;
                folder.add(&png_name, |file| file.write_all(&png)).map(|()| missing)
            })
            .try_reduce(BTreeSet::new, |some, more| Ok(&some | &more))
    };
    let ((tables, texts), plots) = rayon::join(|| rayon::join(tables, texts), plots);
    let missing: String = tables.and(texts).and(plots)?.into_iter().collect();
    Ok((!missing.is_empty()).then(|| {
        Error::new(format!("the PNG charts cannot show `{}`, as no font here draws it", text::shorten(&missing, 20)))
            .help("install a font that does, such as one of Noto; report.html and the SVG charts use your browser's")
    }))
}
