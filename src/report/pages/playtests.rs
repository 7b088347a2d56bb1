//! The page for `playtests`: where real sessions and the model disagree, which agent the players resemble, and which
//! sessions are unusual.

use crate::model::Metric;
use crate::report::chart::{Axis, BarStyle, Bars, Chart, Plot, Point, Scatter, Series};
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{CHANCE, Fit, MetricFit, Playtests, Results, Session, SheetMean};
use crate::stats::Estimate;
use crate::text;

/// With fewer sessions than this, only a glaring difference would show.
const FEW_SESSIONS: usize = 10;
/// A difference of this many standard errors is seen about four times in five.
const NOTICEABLE: f64 = 3.0;
/// Two agents play alike if each of their means differs by no more than this many standard deviations.
const ALIKE: f64 = 0.05;
const MOST_LISTED: usize = 15;
const MOST_PANELS: usize = 8;

pub fn add(page: &mut Document, results: &Results) {
    let Some(playtests) = &results.playtests else { return };
    let writer =
        Writer { results, playtests, metrics: playtests.metrics.iter().filter_map(|it| results.metric(it)).collect() };
    let findings = [Some(writer.verdict()), writer.resemblance(), writer.what_could_hide()];
    let findings = findings.into_iter().flatten().map(Block::Paragraph);
    let rest = [writer.table().into(), Block::Aside(writer.explanation()), writer.means().into()];
    page.summary("The sessions against the model", findings.chain(rest));
    page.summary("Single sessions", writer.unusual_sessions().into_iter().chain([writer.percentiles().into()]));
    page.summary("How the sheet was read", [Block::Paragraph(writer.reading())]);
}

/// Such as "12 sessions from log.csv, set against 50,000 games of each agent".
pub fn describe(results: &Results, playtests: &Playtests) -> String {
    let games = text::count(text::thousands(playtests.trials), &results.subject.noun);
    let each = if playtests.fits.len() > 1 { " of each agent" } else { "" };
    format!(
        "{} from {}, set against {games}{each}",
        text::count(text::thousands(playtests.sessions.len() as u64), "session"),
        playtests.file
    )
}

struct Writer<'a> {
    results: &'a Results,
    playtests: &'a Playtests,
    metrics: Vec<&'a Metric>,
}

fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    text::some_of(&Vec::from_iter(names.into_iter().map(|it| format!("`{}`", text::shorten(it.as_ref(), 40)))), 12)
}

fn play_alike(one: &Fit, other: &Fit) -> bool {
    let is_near = |(one, other): (&MetricFit, &MetricFit)| {
        (one.mean.unwrap_or(0.0) - other.mean.unwrap_or(0.0)).abs() <= ALIKE * one.sd
    };
    one.metrics.iter().zip(&other.metrics).all(is_near)
}

impl Writer<'_> {
    fn own(&self) -> &Fit {
        &self.playtests.fits[0]
    }

    fn model(&self) -> String {
        if self.own().agent.is_empty() {
            "the model".to_owned()
        } else {
            format!("the model (played by the {} agent)", self.own().agent)
        }
    }

    fn verdict(&self) -> String {
        let differences = (0..self.metrics.len()).filter(|&at| self.own().metrics[at].disagrees()).map(|at| {
            let (metric, fit, unit) = (self.metrics[at], &self.own().metrics[at], Unit::of(self.metrics[at]));
            let [table, model] =
                [self.playtests.means[at].mean.estimate, fit.mean].map(|it| unit.short(it.unwrap_or(0.0)));
            format!("`{}` is {} ({table} against {model})", metric.name, if fit.z > 0.0 { "higher" } else { "lower" })
        });
        let (differences, count) = (Vec::from_iter(differences), self.playtests.sessions.len());
        let sessions = text::count(text::thousands(count as u64), "session");
        match count < FEW_SESSIONS {
            _ if !differences.is_empty() => format!(
                "The sessions disagree with {}. At the table, {}.",
                self.model(),
                text::some_of(&differences, 6)
            ),
            true => format!(
                "There are too few sessions to tell whether the table agrees with {}. With {sessions}, only a glaring difference would show, and none does.",
                self.model()
            ),
            false => format!("These {sessions} show no disagreement with {}.", self.model()),
        }
    }

    fn what_could_hide(&self) -> Option<String> {
        let hidden = |((metric, fit), mean): ((&&Metric, &MetricFit), &SheetMean)| {
            let size = NOTICEABLE * fit.sd / (mean.sessions as f64).sqrt();
            let two_digits: f64 = format!("{size:.1e}").parse().ok().filter(|it: &f64| it.is_finite() && *it > 0.0)?;
            let size = if metric.is_percent() { two_digits.min(1.0) } else { two_digits };
            Some(format!("{} in `{}`", Unit::of(metric).of_differences().amount(size), metric.name))
        };
        let all = self.metrics.iter().zip(&self.own().metrics).zip(&self.playtests.means);
        let sizes = Vec::from_iter(all.filter_map(hidden).take(3));
        (!sizes.is_empty() && !self.own().is_ruled_out()).then(|| {
            format!(
                "A difference of up to about {} could go unnoticed; four times the sessions would halve that.",
                text::or_list(&sizes)
            )
        })
    }

    fn resemblance(&self) -> Option<String> {
        let mut fits = Vec::from_iter(&self.playtests.fits);
        fits.sort_by(|a, b| a.is_ruled_out().cmp(&b.is_ruled_out()).then(a.distance().total_cmp(&b.distance())));
        let (nearest, others) = fits.split_first().filter(|(_, others)| !others.is_empty())?;
        let (unlike, fitting): (Vec<&Fit>, Vec<&Fit>) = others.iter().partition(|it| it.is_ruled_out());
        let (alike, open): (Vec<&Fit>, Vec<&Fit>) = fitting.into_iter().partition(|it| play_alike(it, nearest));
        let agents =
            |fits: &[&Fit]| format!("the {} agent", text::or_list(&Vec::from_iter(fits.iter().map(|it| &it.agent))));
        let name = agents(&[nearest]);
        let verdict = match (&open[..], &unlike[..]) {
            _ if nearest.is_ruled_out() => {
                let doubt =
                    "The players resemble none of the agents, so the rules at the table may differ from the model's.";
                return Some(format!("{doubt} The nearest is {name}."));
            }
            ([], _) => format!("The players most resemble {name}."),
            (_, []) => format!(
                "There are too few sessions to tell which agent the players resemble. The nearest so far is {name}."
            ),
            (open, _) => format!(
                "The players most resemble {name}, but there are too few sessions to tell it from {}.",
                agents(open)
            ),
        };
        let alike =
            (!alike.is_empty()).then(|| format!(" In these metrics, it hardly differs from {}.", agents(&alike)));
        let unlike = (!unlike.is_empty()).then(|| format!(" The players do not play like {}.", agents(&unlike)));
        Some([verdict].into_iter().chain(alike).chain(unlike).collect())
    }

    /// From the weakest agent.
    fn fits(&self) -> Vec<&Fit> {
        let mut fits = Vec::from_iter(&self.playtests.fits);
        fits.sort_by_key(|fit| self.results.subject.agents.iter().position(|agent| agent.name == fit.agent));
        fits
    }

    fn table(&self) -> Table {
        let (fits, numbers) = (self.fits(), ["sessions", "at the table", "95% interval"]);
        let agents = fits.iter().map(|it| if it.agent.is_empty() { "model" } else { &it.agent });
        let columns = numbers.into_iter().chain(agents).map(|title| (title, Content::Number));
        let row = |(at, metric): (usize, &&Metric)| {
            let (unit, sheet) = (Unit::of(metric), &self.playtests.means[at]);
            let model = |fit: &&Fit| {
                let mark = if fit.metrics[at].disagrees() { "*" } else { "" };
                fit.metrics[at].mean.map_or_else(String::new, |mean| format!("{mark}{}", unit.compact(mean)))
            };
            let own =
                [metric.name.clone(), sheet.sessions.to_string(), unit.figure(&sheet.mean), unit.interval(&sheet.mean)];
            Vec::from_iter(own.into_iter().chain(fits.iter().map(model)))
        };
        Table::new([("metric", Content::Name)].into_iter().chain(columns))
            .rows(self.metrics.iter().enumerate().map(row))
    }

    fn explanation(&self) -> String {
        let settings =
            if self.playtests.keys.is_empty() { "" } else { " The model plays each session's own settings." };
        format!("A * marks a figure that the sessions differ from by more than chance would explain.{settings}")
    }

    fn unusual_sessions(&self) -> Vec<Block> {
        let sessions = &self.playtests.sessions;
        let mut unusual = Vec::from_iter(sessions.iter().filter(|it| it.is_unusual()));
        let opening = format!(
            "{} of {} {} unusual for {}. By chance alone, about {} would be.",
            unusual.len(),
            text::count(text::thousands(sessions.len() as u64), "session"),
            if unusual.len() == 1 { "is" } else { "are" },
            self.model(),
            Unit::Percent.short(CHANCE)
        );
        unusual.sort_by(|a, b| a.rarity.total_cmp(&b.rarity));
        let row = |session: &&Session| {
            let known =
                (0..self.metrics.len()).filter_map(|at| Some((at, session.values[at]?, session.percentiles[at]?)));
            let (at, value, percentile) = known.max_by(|a, b| (a.2 - 0.5).abs().total_cmp(&(b.2 - 0.5).abs()))?;
            let percentile = Unit::Percent.compact(percentile).replace('%', "");
            Some([session.row.to_string(), self.metrics[at].name.clone(), Unit::Plain.exactly(value), percentile])
        };
        let columns = [
            ("row", Content::Number),
            ("metric", Content::Name),
            ("value", Content::Number),
            ("percentile", Content::Number),
        ];
        let table = (!unusual.is_empty())
            .then(|| Table::new(columns).rows(unusual.iter().filter_map(row).take(MOST_LISTED)).into());
        let cut = (unusual.len() > MOST_LISTED)
            .then(|| Block::Aside(format!("These are the {MOST_LISTED} rarest; playtests.csv has them all.")));
        [Block::Paragraph(opening)].into_iter().chain(table).chain(cut).chain(self.never_seen()).collect()
    }

    fn never_seen(&self) -> Option<Block> {
        let cells = self.playtests.sessions.iter().flat_map(|session| {
            let is_beyond = |(_, percentile): &(_, &Option<f64>)| [Some(0.0), Some(1.0)].contains(percentile);
            let metrics = self.metrics.iter().zip(&session.percentiles).filter(is_beyond);
            metrics.map(|(metric, _)| format!("`{}` in row {}", metric.name, session.row))
        });
        let cells = Vec::from_iter(cells);
        (!cells.is_empty()).then(|| {
            let cells = text::some_of(&cells, 6);
            Block::Paragraph(format!(
                "The model never went as far as {cells}. Look for a slip in the sheet, or a rule that differs."
            ))
        })
    }

    fn reading(&self) -> String {
        let Playtests { metrics, keys, ignored, .. } = self.playtests;
        let lists = [("Metrics", metrics), ("Settings", keys), ("Ignored, as no metric or key has the name", ignored)];
        let sentences = lists
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(what, names)| format!("{what}: {}.", quoted(names)));
        Vec::from_iter(sentences).join(" ")
    }

    /// A chart with a panel for each of the first few metrics.
    fn panels(&self, name: &str, title: &str, plot: impl Fn(usize, &Metric) -> Plot) -> Chart {
        let panels = self.metrics.iter().enumerate().take(MOST_PANELS).map(|(at, it)| (it.name.clone(), plot(at, it)));
        let cut = format!("These are the first {MOST_PANELS} metrics; playtests.csv has them all.");
        super::chart(self.results, name, title, Plot::Panels(panels.collect()))
            .note_if(self.metrics.len() > MOST_PANELS, &cut)
    }

    fn means(&self) -> Chart {
        let fits = self.fits();
        let chart = self.panels("playtests", "The sessions beside the model", |at, metric| {
            let agents =
                fits.iter().map(|it| if it.agent.is_empty() { "The model".to_owned() } else { text::title(&it.agent) });
            let means = fits.iter().map(|it| Estimate::bare(it.metrics[at].mean));
            Plot::Bars(Bars {
                axis: Axis::new(text::shorten(&metric.meaning, 80), Unit::of(metric)),
                category_title: String::new(),
                categories: ["The sessions".to_owned()].into_iter().chain(agents).collect(),
                series: vec![Series::of(&metric.name, [self.playtests.means[at].mean].into_iter().chain(means))],
                style: BarStyle::Dots,
                reference: None,
            })
        });
        chart.note("The whisker shows the 95% interval of the sessions' average.")
    }

    fn percentiles(&self) -> Chart {
        let chart = self.panels("percentiles", "Where each session lies in the model", |at, _| {
            let point = |it: &Session| Point::new(it.row as f64, &Estimate::bare(it.percentiles[at]));
            Plot::Scatter(Scatter {
                x: Axis::new("Row of the sheet", Unit::Plain),
                y: Axis::new("Percentile", Unit::Percent),
                series: Series::new("percentile", self.playtests.sessions.iter().filter_map(point)),
            })
        });
        chart.note("If the model fits, the sessions average 50%. A metric of yes or no has only two percentiles.")
    }
}
