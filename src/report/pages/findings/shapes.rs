//! Findings from the breakdowns: the shape of each charted distribution, and the groups that are most uneven.

use super::{Analyser, finding};
use crate::engine::{Histogram, Measure};
use crate::model::{Breakdown, Cell, Form, Marker, Metric, Topic};
use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::report::pages::{breakdowns, spread};
use crate::text;

const MAX_RATES: usize = 4;
const MAX_SHAPES: usize = 2;
const MAX_UNEVEN: usize = 2;
/// Groups are uneven if the highest has at least this many times the figure of the lowest.
const UNEVEN_RATIO: f64 = 1.25;
/// A group's figure must be out of at least this many chances, and the highest must rest on this many events.
const MIN_OBSERVATIONS: u64 = 300;
/// A value is near a marked line if it is within this share of the middle 80%.
const NEAR: f64 = 0.2;

/// One row of a breakdown. Stacked columns are added up.
#[derive(Clone, Copy)]
struct Row<'a> {
    label: &'a str,
    figure: f64,
    margin: f64,
    events: u64,
}

impl Analyser<'_> {
    fn charted(&self) -> impl Iterator<Item = (&Breakdown, &Form)> {
        self.results
            .charts
            .iter()
            .filter_map(|view| Some((self.base.counts.as_ref()?.breakdown(&view.name)?, &view.form)))
    }

    /// The figures that the game declares as one count over another, such as how often a roll earns a reward.
    pub(super) fn rates(&self) -> Option<Finding> {
        let rates =
            self.results.metrics.iter().filter(|it| matches!(it.measure, Measure::Ratio { .. }) && *it != self.metric);
        let describe = |rate: &Metric| {
            let figure = Unit::of(rate).short(self.base.estimate(rate).estimate?);
            Some(format!("“{}” (`{}`) is {figure}", text::uncapitalize(&rate.meaning), rate.name))
        };
        let rates = Vec::from_iter(rates.filter_map(describe).take(MAX_RATES));
        let advice = "To see what moves one, make it the headline with `--metric`.";
        (!rates.is_empty()).then(|| finding("", format!("The game's rates: {}. {advice}", rates.join("; "))))
    }

    pub(super) fn shapes(&self) -> Vec<Finding> {
        let describe = |(table, form): (&Breakdown, &Form)| {
            let sentence = match form {
                Form::SplitHistogram { marker, .. } => histogram(table, breakdowns::marker(table, marker.as_ref()))?,
                Form::Bars | Form::Curve => shares_of_numbers(table)?,
                Form::Spread | Form::StackedBars | Form::Layers | Form::HeatMap => return None,
            };
            Some(finding(&table.name, format!("{}: {sentence}", table.title)))
        };
        self.charted().filter_map(describe).take(MAX_SHAPES).collect()
    }

    /// The charted tables whose rows differ most, as a share of their average.
    pub(super) fn uneven_groups(&self) -> Vec<Finding> {
        let is_of_groups = |(table, form): &(&Breakdown, &Form)| {
            let adds_up = table.columns.len() == 1 || (**form == Form::StackedBars && !table.is_percent());
            let is_of_rules = matches!(table.topic, Topic::Rules | Topic::Players);
            adds_up
                && !is_of_rules
                && !crate::report::pages::seats::groups_the_wins(self.base, table)
                && matches!(form, Form::Bars | Form::StackedBars | Form::Curve)
                && shares_of_numbers(table).is_none()
        };
        let mut found =
            Vec::from_iter(self.charted().filter(is_of_groups).filter_map(|(table, form)| self.uneven(table, form)));
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.into_iter().take(MAX_UNEVEN).map(|(_, finding)| finding).collect()
    }

    fn uneven(&self, table: &Breakdown, form: &Form) -> Option<(f64, Finding)> {
        let rows = Vec::from_iter(table.shown_rows().filter_map(row));
        let by_figure = |a: &&Row<'_>, b: &&Row<'_>| a.figure.total_cmp(&b.figure);
        let (high, low) = (rows.iter().max_by(by_figure)?, rows.iter().min_by(by_figure)?);
        let is_clear = high.events >= MIN_OBSERVATIONS && high.figure - high.margin > low.figure + low.margin;
        if !is_clear || low.figure < 0.0 || high.figure < UNEVEN_RATIO * low.figure {
            return None;
        }
        let unit = Unit::percent_if(table.is_percent());
        let name = |row: &Row<'_>| match row.label.trim_end_matches('+').parse::<f64>() {
            Ok(_) if table.row_title.split(' ').count() > 2 => {
                format!("where “{}” is {}", text::uncapitalize(&table.row_title), row.label)
            }
            Ok(_) => format!("at {} {}", text::uncapitalize(&table.row_title), row.label),
            Err(_) => format!("for “{}”", row.label.replace('_', " ")),
        };
        let [most, least] = [high, low].map(|row| format!("{} {}", unit.short(row.figure), name(row)));
        let place = |row: &Row<'_>| rows.iter().position(|it| it.label == row.label);
        let what = if table.is_percent() { String::new() } else { format!(" ({})", text::uncapitalize(&table.unit)) };
        let how = match (*form == Form::Curve, place(low) < place(high)) {
            (true, true) => format!(
                "it rises from {least} to {most}. If that is too steep, ease the rule that builds up as play goes on"
            ),
            (true, false) => format!(
                "it falls from {most} to {least}. If that is too steep, ease the rule that builds up as play goes on"
            ),
            (false, _) => format!(
                "the highest is {most}, and the lowest is {least}. If they should be closer, look for the rule that sets those two apart"
            ),
        };
        let is_cut = table.shown_rows().any(|(_, cells)| (1..MIN_OBSERVATIONS).contains(&cells[0].chances()));
        let among = if is_cut && *form != Form::Curve { "of those that came up often, " } else { "" };
        let sentence = format!("{}{what}: {among}{how}.", table.title);
        // A curve is meant to rise or fall, so it comes after the groups.
        let average = rows.iter().map(|row| row.figure).sum::<f64>() / rows.len() as f64;
        let weight = if *form == Form::Curve { 0.25 } else { 1.0 };
        Some((weight * (high.figure - low.figure) / average, finding(&table.name, sentence)))
    }
}

fn row<'a>((label, cells): (&'a str, &[Cell])) -> Option<Row<'a>> {
    let mut row = Row { label, figure: 0.0, margin: 0.0, events: 0 };
    for cell in cells.iter().take_while(|_| cells[0].chances() >= MIN_OBSERVATIONS) {
        let estimate = cell.estimate();
        row.figure += estimate.estimate?;
        // Without an interval, allow the margin of a Poisson count.
        row.margin += estimate.reach().unwrap_or(2.0 * estimate.estimate? / (cell.count().max(1) as f64).sqrt());
        row.events += cell.count();
    }
    (cells[0].chances() >= MIN_OBSERVATIONS).then_some(row)
}

/// Where a distribution lies, how its parts differ, and how it stands to its marked line.
fn histogram(table: &Breakdown, marker: Option<Marker>) -> Option<String> {
    let parts = Vec::from_iter(table.shown_rows().filter_map(|(label, cells)| Some((label, cells[0].sample()?))));
    let mut all = parts.first()?.1.histogram.clone();
    parts[1..].iter().for_each(|(_, sample)| all.merge(&sample.histogram));
    let [median, middle] = spread::middle(&all).filter(|_| parts.iter().any(|(_, it)| it.count >= MIN_OBSERVATIONS))?;
    let mut sentence = format!("the median is {median}, and the middle 80% is {middle}.");
    let medians = parts.iter().filter(|(_, sample)| sample.count >= MIN_OBSERVATIONS / 10);
    let medians = Vec::from_iter(medians.filter_map(|(label, it)| {
        Some(format!("{} for “{}”", spread::middle(&it.histogram)?[0], label.replace('_', " ")))
    }));
    if (2..=4).contains(&medians.len()) {
        sentence += &format!(" The median is {}.", text::and_list(&medians));
    }
    Some(sentence + &marker.and_then(|it| near_the_line(&all, &it)).unwrap_or_default())
}

fn near_the_line(all: &Histogram, Marker { value: line, label }: &Marker) -> Option<String> {
    let total = all.bins().map(|(_, count)| count).sum::<u64>() as f64;
    let share = |from: i64, to: i64| {
        all.bins().filter(|(it, _)| (from..=to).contains(it)).map(|it| it.1).sum::<u64>() as f64 / total
    };
    let reach = ((NEAR * (all.percentile(90)? - all.percentile(10)?) as f64).round() as i64).max(1);
    // The side that most values are on is taken to be the usual one.
    let (side, crossed, near) = match share(line + 1, i64::MAX) {
        above @ ..=0.5 => ("above", above, share(line - reach + 1, *line)),
        above => ("at or below", 1.0 - above, share(line + 1, line + reach)),
    };
    let [crossed, near] = [crossed, near].map(|it| Unit::Percent.short(it));
    all.is_exact().then(|| {
        format!(
            " It is {side} the line ({label}) {crossed} of the time. Another {near} of the time it is a close call, \
             within {reach} of that. Moving the line changes those first."
        )
    })
}

/// For a table of how often each number comes up: the commonest, the mean and the highest.
fn shares_of_numbers(table: &Breakdown) -> Option<String> {
    let share = |(label, cells): (&str, &[Cell])| Some((label.parse::<i64>().ok()?, cells[0].estimate().estimate?));
    let shares = table.shown_rows().map(share).collect::<Option<Vec<_>>>()?;
    let is_of_one_total = table.cells.iter().all(|cell| cell.chances() == table.cells[0].chances());
    let adds_up = (shares.iter().map(|it| it.1).sum::<f64>() - 1.0).abs() < 1e-9;
    if !(table.is_percent() && table.columns.len() == 1 && is_of_one_total && adds_up) {
        return None;
    }
    let (commonest, highest) =
        (shares.iter().max_by(|a, b| a.1.total_cmp(&b.1))?, shares.iter().rfind(|it| it.1 > 0.0)?);
    let mean = Unit::Plain.short(shares.iter().map(|(value, share)| *value as f64 * share).sum());
    let often = |(value, share): &(i64, f64)| format!("{value} ({} of the time)", Unit::Percent.short(*share));
    let top = if highest == commonest { String::new() } else { format!(", and the highest is {}", often(highest)) };
    let advice = match commonest.1 > 0.5 {
        true => format!(" So a rule that needs anything but {} comes into play less than half the time.", commonest.0),
        false => String::new(),
    };
    Some(format!("the average is {mean}. The commonest is {}{top}.{advice}", often(commonest)))
}
