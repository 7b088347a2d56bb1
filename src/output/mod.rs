//! Turns saved results into files and text. Nothing here knows a game.

mod brief;
pub mod chart;
pub mod csv;
mod document;
mod folder;
mod html;
pub mod markdown;
mod number;
pub mod pages;
pub mod schema;
pub mod template;
pub mod terminal;

use std::io::Write;

pub use document::Document;
pub use folder::Folder;
use rayon::prelude::*;

use crate::error::Result;
use crate::results::Results;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub plots: bool,
    pub brief: bool,
    pub csv: csv::Dialect,
}

/// Adds everything that `results` hold to the folder.
pub fn write(results: &Results, document: &Document, folder: &Folder, options: Options) -> Result<()> {
    if let Some(tuning) = &results.tuning {
        let verdict =
            if results.met { "meets the target" } else { "is the nearest found, but does not meet the target" };
        let (setting, scenario) = (crate::text::printable(&tuning.best.label), &tuning.scenario);
        folder.add("tuned.toml", |file| {
            write!(file, "# Written by `tabletune tune`: {setting} {verdict}.\n{scenario}")
        })?;
    }
    let tables = || csv::write_all(results, folder, options.csv);
    let texts = || {
        folder.add("results.json", |file| write_json(results, file))?;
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
        charts.par_iter().with_min_len(charts.len().div_ceil(4)).try_for_each(|chart| {
            let canvas = chart.draw(chart::Width::Page);
            folder.add(&format!("plots/{}.svg", chart.name), |file| file.write_all(canvas.svg()?.as_bytes()))?;
            folder.add(&format!("plots/{}.png", chart.name), |file| canvas.write_png(file))
        })
    };
    let ((tables, texts), plots) = rayon::join(|| rayon::join(tables, texts), plots);
    tables.and(texts).and(plots)
}

pub fn write_json(results: &Results, mut sink: impl Write) -> std::io::Result<()> {
    serde_json::to_writer(&mut sink, results)?;
    writeln!(sink)
}
