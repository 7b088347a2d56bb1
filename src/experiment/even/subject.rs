//! What `tune --even` levels: the figures of one track or of each seat, or the worths of a choice's options.

use std::ops::Range;

use super::keys::Key;
use crate::dice::Seed;
use crate::engine::Control;
use crate::error::{Error, Place, Result};
use crate::experiment::Watcher;
use crate::experiment::candidate::Candidate;
use crate::experiment::paired_sampler::{CacheBudget, PairedSampler};
use crate::experiment::race::Target;
use crate::experiment::tiers::{self, rankable};
use crate::language::table;
use crate::model::{Bans, Metric, OptionWorth, Ranking, Simulation, Unsolved};
use crate::results::Case;
use crate::scenario::Scenario;
use crate::stats::Estimate;
use crate::text;

/// The default tolerance of a percentage: so many points, but no more than this share of the mean.
const TOLERANCE_OF_A_RATE: (f64, f64) = (0.03, 0.12);
/// That of any other figure, as a share of the mean.
const TOLERANCE_OF_A_MEAN: f64 = 0.05;
const LEAST_SHRINKAGE: f64 = 0.01;
/// How the name of each track of wins by a field of the seats begins.
const WINS: &str = "win_by_";

#[derive(Clone)]
pub enum Subject {
    /// The name that the metrics share, and each one's own.
    Figures(String, Vec<String>),
    Choice(String),
}

/// One figure to be levelled.
#[derive(Clone)]
pub struct Figure {
    pub name: String,
    /// The key of its table and its index there, if it is an option's worth.
    row: Option<(String, usize)>,
}

/// What one case came to.
pub struct Measured {
    /// `None` if only worths were measured.
    pub case: Option<Case>,
    pub ranking: Option<Ranking>,
    /// The middle option's worth, or 0.
    pub median_worth: f64,
    is_a_rate: bool,
}

/// How much is to be measured.
pub struct Sample<'a> {
    pub trials: Range<u64>,
    /// Whether the case's metrics are wanted, even if the subject is a choice.
    pub has_metrics: bool,
    pub ranked: Ranked<'a>,
    pub adapts: bool,
}

/// The options whose worths are measured, if the subject is a choice.
#[derive(Clone, Copy, PartialEq)]
pub enum Ranked<'a> {
    All,
    Only(&'a str),
    Nothing,
}

impl Subject {
    /// Finds what was typed, and makes metrics of a track's figures. A choice is ranked by the expert, unless the scenario
    /// sets an agent.
    pub fn find(scenario: &mut Scenario, typed: &Place) -> Result<Self> {
        let tracks = scenario.grouped_figures()?;
        if let Some(name) = tracks.iter().find(|name| text::fold(name) == text::fold(typed.text())) {
            return Ok(Self::Figures(name.clone(), scenario.measure_groups_of(name)?));
        }
        let choice = rankable(&*scenario.bind()?).and_then(|it| it.choices_to_rank(Some(typed)));
        let choice = choice.map_err(|error| {
            let quoted = Vec::from_iter(tracks.iter().map(|it| format!("`{it}`")));
            let figures = match &quoted[..] {
                [] => "the game has no figure by group, such as `track wins = won by me.faction` gives".to_owned(),
                names => format!("the figures by group are {}", text::some_of(names, 8)),
            };
            let help = error.advice().map_or(figures.clone(), |advice| format!("{figures}; {advice}"));
            match error.message().starts_with("there is no choice") {
                true => {
                    Error::new(format!("there is no figure by group or choice `{}`", text::shorten(typed.text(), 60)))
                        .at(typed)
                }
                false => error,
            }
            .help(help)
        })?;
        *scenario = scenario.played_unless_set_by(tiers::RANKER)?;
        Ok(Self::Choice(choice[0].clone()))
    }

    pub fn name(&self) -> &str {
        let (Self::Figures(name, _) | Self::Choice(name)) = self;
        name
    }

    /// `None` if it is stopped.
    pub fn measure(&self, candidate: &Candidate, sample: &Sample<'_>, control: &Control) -> Result<Option<Measured>> {
        let is_a_rate = candidate.scenario.metrics().objective().is_percent();
        let mut measured = Measured { case: None, ranking: None, median_worth: 0.0, is_a_rate };
        if sample.has_metrics || matches!(self, Self::Figures(..)) {
            let mut sampler = PairedSampler::new(std::slice::from_ref(candidate), &Watcher::new(control));
            sampler.extend(sample.trials.clone(), &CacheBudget::new(true))?;
            measured.case = sampler.into_cases().next();
        }
        if let (Self::Choice(choice), Some(Simulation { binding, habits })) = (self, candidate.simulation(control)?)
            && sample.ranked != Ranked::Nothing
        {
            let (seed, trials) = (Seed::new(candidate.scenario.seed()), sample.trials.clone());
            let only = if let Ranked::Only(option) = sample.ranked { Some(option) } else { None };
            let bans = Bans { choice, only, adapts: sample.adapts, seed, trials };
            measured.ranking = Unsolved::settle(rankable(&*binding)?.rank(&habits, &bans, control))?;
        }
        let ranked = measured.ranking.iter().flat_map(|it| &it.options).filter(|it| it.can_be_ranked());
        measured.median_worth = median(ranked.filter_map(|it| it.worth.estimate).collect()).max(0.0);
        Ok((!control.is_stopped()).then_some(measured))
    }

    /// The figures that came up often enough to be levelled.
    pub fn figures(&self, measured: &Measured) -> Vec<Figure> {
        match self {
            Self::Figures(_, names) => {
                let all = names.iter().map(|name| Figure { name: name.clone(), row: None });
                all.filter(|it| measured.estimate(it).estimate.is_some()).collect()
            }
            Self::Choice(_) => measured.options(OptionWorth::can_be_ranked),
        }
    }

    /// The metric whose unit the figures have.
    pub fn metric(&self, scenario: &Scenario) -> Metric {
        let first = if let Self::Figures(_, names) = self { names.first() } else { None };
        first.and_then(|name| scenario.metrics().named(name)).cloned().unwrap_or_else(|| scenario.metrics().objective())
    }

    /// If the figures are shares of the wins, what each should be.
    pub fn fair_share(&self, scenario: &Scenario, measured: &Measured) -> Option<f64> {
        let seats = measured.case.as_ref()?.estimate(&scenario.metrics()[scenario.metrics().seat_count()?]).estimate?;
        matches!(self, Self::Figures(name, _) if name == "win" || name.starts_with(WINS)).then(|| 1.0 / seats)
    }

    /// The default tolerance, for figures that should come to about `centre`.
    pub fn tolerance(&self, metric: &Metric, measured: &Measured, centre: f64) -> f64 {
        let tolerance = match measured.ranking.as_ref().map(|ranking| tiers::FLOOR * ranking.deviation) {
            Some(floor) => (centre / 2.0).clamp(floor / 2.0, floor),
            None if metric.is_percent() => TOLERANCE_OF_A_RATE.0.min(TOLERANCE_OF_A_RATE.1 * centre),
            None => TOLERANCE_OF_A_MEAN * centre.abs(),
        };
        if tolerance > 0.0 { tolerance } else { 0.01 }
    }
}

/// The lower, if there are two in the middle, and 0 if there are none.
pub fn median(mut worths: Vec<f64>) -> f64 {
    worths.sort_by(f64::total_cmp);
    worths.get(worths.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

impl Measured {
    /// The share that is left of what any option could be worth, as a rate has come nearer to 0 or 1 than it was `before`.
    /// That is the ratio of the variances, as on the scale of log-odds. If the rate has come nearer to a half, it is over 1,
    /// and has grown as the tolerance has. It is 1 unless worths were measured in a rate.
    pub fn shrinkage(&self, before: &Self) -> f64 {
        let ratio = self.ranking.as_ref().zip(before.ranking.as_ref()).map(|(now, was)| now.deviation / was.deviation);
        ratio.filter(|it| self.is_a_rate && it.is_finite()).map_or(1.0, |it| it.powi(2).min(it).max(LEAST_SHRINKAGE))
    }

    pub fn options(&self, is_wanted: impl Fn(&OptionWorth) -> bool) -> Vec<Figure> {
        let Some(Ranking { options, table, .. }) = &self.ranking else { return Vec::new() };
        let figure = |it: &OptionWorth| Figure { name: it.name.clone(), row: table.clone().zip(it.row) };
        options.iter().filter(|it| is_wanted(it)).map(figure).collect()
    }

    /// What a target's metric came to.
    pub fn value_of(&self, target: &Target) -> Option<f64> {
        self.case.as_ref()?.metrics.get(&target.name)?.estimate
    }

    /// As in [`OptionWorth`], or 0 if the figure is not an option's.
    pub fn still_taken(&self, figure: &Figure) -> f64 {
        let mut options = self.ranking.iter().flat_map(|it| &it.options);
        options.find(|it| it.name == figure.name).map_or(0.0, |it| it.still_taken)
    }

    /// An option that is never offered is worth nothing.
    pub fn estimate(&self, figure: &Figure) -> Estimate {
        let worth = |it: &OptionWorth| if it.offered == 0 { Estimate::bare(Some(0.0)) } else { it.worth };
        match &self.ranking {
            Some(ranking) => ranking.options.iter().find(|it| it.name == figure.name).map(worth),
            None => self.case.as_ref().and_then(|case| case.metrics.get(&figure.name).copied()),
        }
        .unwrap_or_default()
    }
}

impl Figure {
    /// Whether this is the figure of the row that the key is in.
    pub fn is_of(&self, key: &Key) -> bool {
        key.cell.as_ref().is_some_and(|cell| match &self.row {
            Some((table, row)) => (table, *row) == (&cell.table, cell.row.1),
            None => table::key(self.name.split_once('.').map_or(&self.name, |(_, group)| group)) == cell.row.0,
        })
    }
}
