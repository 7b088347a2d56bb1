//! Renders results and errors as JSON events that carry HTML fragments for the page. All markup is made here, with
//! maud, which escapes the designer's text.

use std::borrow::Cow;
use std::io;

use maud::{Markup, PreEscaped, html};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::model::{Metric, View};
use crate::render::chart::Width;
use crate::render::html::{self, prose};
use crate::report::chart::Chart;
use crate::report::document::{Block, Section};
use crate::report::live::{self, Bins, Spread};
use crate::report::number::Unit;
use crate::results::{Case, Results};
use crate::{report, text};

/// An error's message and its advice, as one sentence.
pub fn sentence(error: &Error) -> String {
    let advice = error.advice().map_or_else(String::new, |advice| format!("; {advice}"));
    let sentence = format!("{}{advice}", error.message());
    if sentence.ends_with(['.', '?']) { sentence } else { sentence + "." }
}

/// An error or a warning as JSON, with the source lines and the trial that it is about.
pub fn problem(error: &Error) -> Value {
    json!({ "text": sentence(error), "lines": error.lines(), "trial": error.trial().map(|trial| trial.number) })
}

pub fn error(error: &Error) -> Value {
    json!({ "error": problem(error) })
}

pub fn render_error(cause: io::Error) -> Error {
    Error::new(format!("cannot draw the results: {cause}"))
}

/// The event for a dialog (sweep, tune, replay or dice): the summary that the command would print, with its charts.
pub fn answer(results: &Results) -> Result<Value> {
    let mut page = report::of(results);
    let is_about_flags = |block: &Block| matches!(block, Block::Aside(text) if text.contains(" --"));
    page.sections.iter_mut().for_each(|section| section.blocks.retain(|block| !is_about_flags(block)));
    let shown =
        page.sections.iter().filter(|it| it.is_summary || it.blocks.iter().any(|block| !block.charts().is_empty()));
    let mut sections: Vec<_> = shown.collect();
    // A sweep is best read from its curve, so its summary goes after its charts.
    sections.sort_by_key(|section| section.is_summary && results.tuning.is_none() && !results.varied.is_empty());
    let section = |(place, it): (usize, &&Section)| {
        let blocks = html::fragment(&page, &it.blocks)?;
        Ok(html! { @if place > 0 { h3 { (it.title) } } (blocks) })
    };
    let blocks = sections.iter().enumerate().map(section).chain([html::fragment(&page, &page.lead)]);
    let markup = html! {
        @for warning in &results.warnings { p.warning { (prose(warning)) } }
        @for blocks in blocks.collect::<io::Result<Vec<_>>>().map_err(render_error)? { (blocks) }
    };
    let best = results.tuning.as_ref().and_then(|tuning| results.tuned("", &tuning.best.label));
    Ok(json!({ "answer": markup.into_string(), "best": best.map(|case| &case.settings), "isMet": results.met }))
}

/// The cases that the page sets side by side: the reference pin, if there is one, and then the current settings.
fn now_and_reference(results: &Results) -> Vec<&Case> {
    results.cases.iter().take(2).collect()
}

/// The `figures` event: the headline estimate and the tables of metrics, with differences from the reference pin.
pub fn figures(results: &Results) -> Value {
    let (cases, metric) = (now_and_reference(results), results.headline());
    let (now, unit) = (cases[cases.len() - 1], Unit::of(metric));
    let change = |case: &Case, metric: &Metric| results.difference(case, metric).map(|it| live::difference(metric, it));
    let points = if metric.is_percent() { " points" } else { "" };
    let headline = html! {
        p.name { code { (metric.name) } " " (metric.meaning) }
        p { strong { (unit.figure(&now.estimate(metric))) } " " span.aside { "95% interval: " (unit.interval(&now.estimate(metric))) } }
        @if let Some([size, interval, verdict]) = change(now, metric).filter(|_| cases.iter().all(|it| it.has(metric))) {
            p.change {
                b { (size) (points) } " from “" (cases[0].name) "”: " (verdict)
                @if !interval.is_empty() && results.difference(now, metric).is_some_and(|it| !it.identical) { " " span.aside { "(" (interval) ")" } }
            }
        }
    };
    let about_counts = live::about_counts(results);
    let has_counts = about_counts.is_some();
    let row = |case: &Case, metric: &Metric| {
        let (unit, estimate) = (Unit::of(metric), case.estimate(metric));
        html! {
            td.n { (unit.figure(&estimate)) }
            @if cases.len() == 1 {
                td.n.aside { (unit.interval(&estimate)) }
                @let middle = results.sample(case, metric).filter(|_| metric.is_a_count()).and_then(|it| live::middle(&it.histogram));
                @if has_counts { @for cell in middle.unwrap_or_default() { td.n.spare { (cell) } } }
            } @else {
                @let [size, interval, verdict] = change(case, metric).unwrap_or_default();
                td.n { (size) } td.n.aside.spare { (interval) } td.verdict { (verdict) }
            }
        }
    };
    let head = |first: &str, figure: &str| {
        html! { thead { tr {
            th { (first) } th.n { (figure) }
            @if cases.len() == 1 { th.n { "95% interval" } @if has_counts { th.n.spare { "median" } th.n.spare { "middle 80%" } } }
            @else { th.n { "difference" } th.n.spare { "95% interval" } th { "verdict" } }
        } } }
    };
    let tables = html! {
        @if results.cases.len() > 2 {
            div.table { table {
                (head("variant", &metric.name))
                tbody { @for case in &results.cases { tr { th scope="row" { (case.name) } (row(case, metric)) } } }
            } }
        }
        div.table { table {
            (head("metric", "estimate"))
            tbody { @for it in results.metrics.iter() { tr {
                th scope="row" {
                    button.link type="button" id={ "metric-" (it.name) } data-metric=(it.name) aria-pressed=(it == metric) { (it.name) }
                    span.aside { (it.meaning) }
                }
                (row(now, it))
            } } }
        } }
        p.aside {
            @if let Some(sentence) = &about_counts { (sentence) " " }
            "Pick a metric to make it the headline."
            @if cases.len() > 1 {
                @if results.plays_the_same_dice() { " All cases play the same dice." }
                " Differences of rates are in percentage points."
            }
        }
        @if let Some(tactics) = live::tactics(now) { (html::table(&tactics)) }
        @for warning in results.subject.caveat.iter().chain(&results.warnings) { p.warning { (prose(warning)) } }
    };
    let played = text::count(text::thousands(now.trials), &results.subject.noun);
    json!({ "figures": { "headline": headline.into_string(), "tables": tables.into_string(), "played": played, "metric": metric.name } })
}

/// The event with the charts: the clickable histogram as `spread`, and all the others as `charts`.
pub fn charts(results: &Results, views: &[View], width: Width) -> Result<Value> {
    // A chart's subtitle counts the cases, so those that are not drawn are left out.
    let (cases, mut drawn) = (now_and_reference(results), Cow::Borrowed(results));
    if cases.len() < results.cases.len() {
        drawn.to_mut().cases.truncate(cases.len());
    }
    let results = &*drawn;
    let now = cases[cases.len() - 1];
    let spread = live::count(results, now).and_then(|metric| Some((metric, Spread::of(results, metric, &cases)?)));
    let (mut first, mut figures) = (None, Vec::new());
    if let Some((metric, spread)) = &spread {
        let bins =
            results.sample(now, metric).filter(|_| metric.is_counted()).map(|it| Vec::from_iter(it.histogram.bins()));
        let mut starts =
            Vec::from_iter(bins.into_iter().flatten().map(|(value, _)| value - value.rem_euclid(spread.bins.width)));
        starts.dedup();
        let hint = format!(
            "Pick a {} to replay one such {}.",
            if cases.len() > 1 { "value" } else { "bar" },
            results.subject.noun
        );
        let chart = spread.histogram("spread").note_if(!starts.is_empty(), &hint);
        let bars = Vec::from_iter(starts.iter().map(|&start| Bar::new(&metric.name, spread.bins, start)));
        first = Some(figure(&chart, width, &bars).map_err(render_error)?.into_string());
        figures.extend((*metric == results.headline()).then(|| figure(&spread.at_least("at_least"), width, &[])));
    }
    figures.extend(live::charts(results, &cases, views).iter().map(|chart| figure(chart, width, &[])));
    let figures = figures.into_iter().collect::<io::Result<Vec<_>>>().map_err(render_error)?;
    Ok(
        json!({ "spread": first.unwrap_or_default(), "charts": html! { @for figure in figures { (figure) } }.into_string() }),
    )
}

/// A bar of a histogram: its two edges on the x axis, and the condition that selects its trials, such as `turns == 7`.
struct Bar([f64; 2], String);

impl Bar {
    fn new(metric: &str, bins: Bins, start: i64) -> Self {
        let [low, high, next] =
            [start, start + bins.width - bins.step, start + bins.width].map(|it| bins.scale.show(it));
        let condition = match () {
            () if low == high => format!("{metric} == {low}"),
            () if bins.scale.is_whole() => format!("{metric} >= {low} and {metric} <= {high}"),
            () => format!("{metric} >= {low} and {metric} < {next}"),
        };
        Self([-0.5, 0.5].map(|side| bins.middle(start) + side * bins.drawn_width()), condition)
    }
}

/// Draws a chart as an HTML `<figure>`. Each of the `bars` becomes a button that replays a trial from that bar.
fn figure(chart: &Chart, width: Width, bars: &[Bar]) -> io::Result<Markup> {
    let canvas = chart.draw(width);
    let button = |(place, Bar([left, right], condition)): (usize, &Bar)| {
        let [x, y, width, height] = canvas.strip(*left, *right)?;
        Some(html! {
            rect x=(x) y=(y) width=(width) height=(height) role="button" tabindex=(if place == 0 { 0 } else { -1 }) data-where=(condition) {
                title { "Replay one where " (condition) }
            }
        })
    };
    Ok(html! {
        figure {
            div.picture {
                div role="img" aria-label=(chart.in_words()) { (PreEscaped(canvas.svg()?)) }
                @if !bars.is_empty() {
                    svg.bars viewBox={ "0 0 " (canvas.width) " " (canvas.height) } role="toolbar" aria-label="Replay" {
                        @for button in bars.iter().enumerate().filter_map(button) { (button) }
                    }
                }
            }
            @if let Some(numbers) = chart.numbers() {
                details.numbers { summary { "The numbers in this chart" } (html::table(&numbers)) }
            }
        }
    })
}
