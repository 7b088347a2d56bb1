//! Renders results and errors as JSON events that carry HTML fragments for the page. All markup is made here, with
//! maud, which escapes the designer's text.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;

use maud::{Markup, PreEscaped, html};
use serde_json::{Value, json};

use super::wording::{self, for_the_page, sentence};
use crate::engine::Measure;
use crate::error::{Error, Result};
use crate::model::{Breakdown, Cell, Level, Metric, View};
use crate::render::chart::Width;
use crate::render::html::{self, prose};
use crate::report::chart::Chart;
use crate::report::document::Section;
use crate::report::live::{self, Bins, Spread};
use crate::report::number::Unit;
use crate::results::{Case, Results};
use crate::{report, text};

/// A longer replay keeps only so many lines from its start, and from its end.
const REPLAY_LINES: (usize, usize) = (1500, 100);
/// A track with more figures than this is shown only as a chart.
const MAX_GROUPS_OF_A_TRACK: usize = 30;
/// The table of figures by group starts folded if it is longer than this.
const MAX_GROUPS_UNFOLDED: usize = 12;

pub fn width(is_narrow: bool) -> Width {
    if is_narrow { Width::Phone } else { Width::Page }
}

/// An error or a warning as JSON, with the places and the trial that it is about. A place is in a file, or in the value of
/// a key. Its columns count UTF-16 code units from 0, as JavaScript does.
pub fn problem(error: &Error) -> Value {
    let place = |error: &Error| {
        let place = error.place()?;
        let [from, length] = [place.line_before(), place.text()].map(|it| it.encode_utf16().count());
        Some(
            json!({ "name": place.name(), "line": place.line(), "from": from, "to": from + length, "said": sentence(error) }),
        )
    };
    let places = Vec::from_iter(error.with_the_others().into_iter().filter_map(place));
    json!({ "text": sentence(error), "places": places, "trial": error.trial().map(|trial| trial.number) })
}

pub fn error(error: &Error) -> Value {
    json!({ "error": problem(error) })
}

pub fn render_error(cause: io::Error) -> Error {
    Error::new(format!("cannot draw the results: {cause}"))
}

/// The event for a dialog (sweep, tune, replay or dice): the summary that the command would print, with its charts.
pub fn answer(mut results: Results) -> Result<Value> {
    results.replays.iter_mut().for_each(|replay| shorten(&mut replay.story.lines));
    if results.tuning.is_some() {
        // What else would move the metric is measured on other trials, and would give the best setting a second figure.
        results.parts.clear();
    }
    let (mut page, results) = (report::of(&results), &results);
    wording::fit(&mut page);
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
        @for warning in &results.warnings { p.warning { (prose(&for_the_page(warning))) } }
        @for blocks in blocks.collect::<io::Result<Vec<_>>>().map_err(render_error)? { (blocks) }
    };
    let best = results.tuning.as_ref().and_then(|tuning| results.tuned("", &tuning.best.label));
    Ok(json!({ "answer": markup.into_string(), "best": best.map(|case| &case.settings), "isMet": results.met }))
}

/// Cuts the middle out of a replay that nobody could read, such as that of an endless loop.
fn shorten(lines: &mut Vec<(Level, String)>) {
    let (first, last) = REPLAY_LINES;
    if lines.len() > first + 2 * last {
        let cut = first..lines.len() - last;
        let note = format!("{} lines are left out here", text::thousands(cut.len() as u64));
        lines.splice(cut, [(Level::Scene, note)]);
    }
}

/// The cases that the page sets side by side: the reference pin, if there is one, and then the current settings.
fn now_and_reference(results: &Results) -> Vec<&Case> {
    results.cases.iter().take(2).collect()
}

/// The `figures` event: the headline estimate and the tables of metrics, with differences from the reference pin.
/// `stands_in` says that they are shown only until an agent has learnt.
pub fn figures(results: &Results, stands_in: bool) -> Value {
    let (cases, metric) = (now_and_reference(results), results.headline());
    let (now, unit) = (cases[cases.len() - 1], Unit::of(metric));
    let change = |case: &Case, metric: &Metric| results.difference(case, metric).map(|it| live::difference(metric, it));
    let points = if metric.is_percent() { " points" } else { "" };
    let headline = html! {
        p.name { code { (metric.name) } " " (metric.meaning) }
        p { strong { (unit.figure(&now.estimate(metric))) } " " span.aside { "95% interval: " (unit.interval(&now.estimate(metric))) } }
        @if stands_in { p.standing-in { "These are the " (now.agent) " agent's figures, shown until the learning is done." } }
        @if let Some([size, interval, verdict]) = change(now, metric).filter(|_| cases.iter().all(|it| it.has(metric))) {
            p.change {
                b { (size) (points) } " from “" (cases[0].name) "”: " (verdict)
                @if !interval.is_empty() && results.difference(now, metric).is_some_and(|it| !it.identical) { " " span.aside { "(" (interval) ")" } }
            }
            @if cases[0].agent != now.agent {
                p.standing-in { "The players differ too: " (now.agent) " now, and " (cases[0].agent) " in “" (cases[0].name) "”." }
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
    let heading = |name: &str, meaning: &str, id: &str| {
        html! { th scope="row" {
            button.link type="button" id={ (id) (name) } data-metric=(name) aria-pressed=(name == metric.name) { (name) }
            span.aside { (meaning) }
        } }
    };
    // Beside a pin, only the groups that both cases have are metrics, with a difference to show.
    let group = |table: &Breakdown, name: &str, cell: &Cell| {
        let (unit, estimate) = (Unit::percent_if(table.is_percent()), cell.estimate());
        html! { tr {
            (heading(name, &table.title, "group-"))
            @if let Some(it) = results.metrics.iter().find(|it| it.name == name) { (row(now, it)) }
            @else { td.n { (unit.figure(&estimate)) } @if cases.len() == 1 { td.n.aside { (unit.interval(&estimate)) } } }
        } }
    };
    let tracks = now.counts.iter().flat_map(|counts| &counts.breakdowns);
    let tracks = tracks.filter(|table| table.groups().count() <= MAX_GROUPS_OF_A_TRACK);
    let groups = Vec::from_iter(tracks.flat_map(|table| table.groups().map(|(name, cell)| group(table, &name, cell))));
    let warnings = Vec::from_iter(results.subject.caveat.iter().chain(&results.warnings).map(|it| for_the_page(it)));
    let tables = html! {
        @if results.cases.len() > 2 {
            div.table { table {
                (head("variant", &metric.name))
                tbody { @for case in &results.cases { tr { th scope="row" { (case.name) } (row(case, metric)) } } }
            } }
        }
        div.table { table {
            (head("metric", "estimate"))
            tbody { @for it in results.listed_metrics().filter(|it| !it.is_grouped() || *it == metric) { tr {
                (heading(&it.name, &it.meaning, "metric-"))
                (row(now, it))
            } } }
        } }
        @if !groups.is_empty() {
            details.numbers #groups open[groups.len() <= MAX_GROUPS_UNFOLDED] {
                summary { "Figures by group" }
                div.table { table { (head("figure", "estimate")) tbody { @for group in groups { (group) } } } }
            }
        }
        p.aside {
            @if let Some(sentence) = &about_counts { (sentence) " " }
            "Pick a metric to make it the headline."
            @if cases.len() > 1 {
                @if results.plays_the_same_dice() { " All cases play the same dice." }
                " Differences of rates are in percentage points."
            }
        }
        @if let Some(tactics) = live::tactics(now) { (html::table(&tactics)) }
        @for warning in &warnings { p.warning { (prose(warning)) } }
    };
    let played = text::count(text::thousands(now.trials), &results.subject.noun);
    json!({ "figures": {
        "headline": headline.into_string(),
        "tables": tables.into_string(),
        "played": played,
        "metric": metric.name,
        "warnings": warnings,
        "standsIn": stands_in,
    } })
}

/// The event with the charts: the clickable histogram and any wins by seat as `spread`, and all the others as `charts`.
pub fn charts(results: &Results, views: &[View], width: Width) -> Result<Value> {
    // A chart's subtitle counts the cases, so those that are not drawn are left out.
    let (cases, mut drawn) = (now_and_reference(results), Cow::Borrowed(results));
    if cases.len() < results.cases.len() {
        drawn.to_mut().cases.truncate(cases.len());
    }
    let results = &*drawn;
    let now = cases[cases.len() - 1];
    let spread = live::count(results, now).and_then(|metric| Some((metric, Spread::of(results, metric, &cases)?)));
    // Who wins comes before the histogram, unless that is of the headline.
    let is_of_the_headline = spread.as_ref().is_some_and(|(metric, _)| *metric == results.headline());
    let (wins, others): (Vec<_>, Vec<_>) = live::charts(results, &cases, views)
        .into_iter()
        .partition(|chart| chart.name == live::WINS_BY_SEAT && !is_of_the_headline);
    let (mut first, mut figures) = (Vec::from_iter(wins.iter().map(|chart| figure(chart, width, &[]))), Vec::new());
    if let Some((metric, spread)) = &spread {
        let mut starts = BTreeMap::<i64, Vec<&str>>::new();
        for case in cases.iter().rev().filter(|_| metric.is_counted()) {
            let sample = results.sample(case, metric);
            for (value, _) in sample.iter().flat_map(|it| it.histogram.bins()) {
                let names = starts.entry(value - value.rem_euclid(spread.bins.width)).or_default();
                names.extend((!names.contains(&&*case.name)).then_some(&*case.name));
            }
        }
        let hint = format!(
            "Pick a {} to replay one such {}.",
            if cases.len() > 1 { "value" } else { "bar" },
            results.subject.noun
        );
        let chart = spread.histogram("spread").note_if(!starts.is_empty(), &hint);
        let bars =
            Vec::from_iter(starts.iter().map(|(&start, names)| Bar::new(&metric.name, spread.bins, start, names)));
        first.push(figure(&chart, width, &bars));
        figures.extend(is_of_the_headline.then(|| figure(&spread.at_least("at_least"), width, &[])));
    }
    let with_replays = |chart: &Chart| {
        let is_of_endings = chart.name == "endings" && !chart.is_from_breakdown;
        Ok(html! { (figure(chart, width, &[])?) @if is_of_endings { (replays_of_endings(results, &cases)) } })
    };
    figures.extend(others.iter().map(with_replays));
    let joined = |figures: Vec<io::Result<Markup>>| {
        figures.into_iter().map(|it| it.map(Markup::into_string)).collect::<io::Result<String>>().map_err(render_error)
    };
    Ok(json!({ "spread": joined(first)?, "charts": joined(figures)? }))
}

/// A button for each ending that came up, which replays a trial that ends so.
fn replays_of_endings(results: &Results, cases: &[&Case]) -> Markup {
    let came_to = |ending: &Metric| {
        let cases = cases.iter().rev().filter(|case| case.estimate(ending).estimate > Some(0.0));
        Vec::from_iter(cases.map(|case| &case.name))
    };
    let endings = results.metrics.iter().filter(|it| it.measure == Measure::Ending).map(|it| (it, came_to(it)));
    html! { p.replays {
        span.aside { "Replay one " (results.subject.noun) " that ends so:" }
        @for (ending, names) in endings.filter(|(_, names)| !names.is_empty()) {
            " " button.link type="button" data-where=(ending.name) data-cases=(json!(names)) { (ending.meaning) }
        }
    } }
}

/// A bar of a histogram.
struct Bar {
    /// Its two edges on the x axis.
    edges: [f64; 2],
    /// What selects its trials, such as `turns == 7`.
    condition: String,
    /// The names of the cases that have such a trial, as a JSON list.
    cases: String,
}

impl Bar {
    fn new(metric: &str, bins: Bins, start: i64, cases: &[&str]) -> Self {
        let [low, high, next] =
            [start, start + bins.width - bins.step, start + bins.width].map(|it| bins.scale.show(it));
        let condition = match () {
            () if low == high => format!("{metric} == {low}"),
            () if bins.scale.is_whole() => format!("{metric} >= {low} and {metric} <= {high}"),
            () => format!("{metric} >= {low} and {metric} < {next}"),
        };
        let edges = [-0.5, 0.5].map(|side| bins.middle(start) + side * bins.drawn_width());
        Self { edges, condition, cases: json!(cases).to_string() }
    }
}

pub fn chart(chart: &Chart, width: Width) -> io::Result<String> {
    figure(chart, width, &[]).map(Markup::into_string)
}

/// Draws a chart as an HTML `<figure>`. Each of the `bars` becomes a button that replays a trial from that bar.
fn figure(chart: &Chart, width: Width, bars: &[Bar]) -> io::Result<Markup> {
    let canvas = chart.draw(width);
    let button = |(place, Bar { edges: [left, right], condition, cases }): (usize, &Bar)| {
        let [x, y, width, height] = canvas.strip(*left, *right)?;
        Some(html! {
            rect x=(x) y=(y) width=(width) height=(height) role="button" tabindex=(if place == 0 { 0 } else { -1 }) data-where=(condition) data-cases=(cases) {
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
