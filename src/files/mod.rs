//! Writes results into a folder, so that its files appear whole or not at all.

mod folder;
mod raw;

use std::io::Write;

pub use folder::Folder;
pub use raw::RawTrials;
use rayon::prelude::*;

use crate::error::Result;
use crate::render::{self, brief, chart, csv, html, markdown};
use crate::report::document::Document;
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
        charts.par_iter().with_min_len(charts.len().div_ceil(4)).try_for_each(|chart| {
            let (svg_name, png_name) = (format!("plots/{}.svg", chart.name), format!("plots/{}.png", chart.name));
            let svg = chart.draw(chart::Width::Page).svg().map_err(|cause| folder.failed(&svg_name, &cause))?;
            folder.add(&svg_name, |file| file.write_all(svg.as_bytes()))?;
            folder.add(&png_name, |file| file.write_all(&chart::png(&svg)?))
        })
    };
    let ((tables, texts), plots) = rayon::join(|| rayon::join(tables, texts), plots);
    tables.and(texts).and(plots)
}
