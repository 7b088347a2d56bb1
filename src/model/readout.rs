//! What is reported of a mode's trials, where that is not just its own metrics: the designer may add others, and a
//! comparison with another game lays them out in that comparison's columns.

use std::ops::Range;
use std::sync::Arc;

use super::{
    Annotated, Binding, Counts, ExactTable, Habit, Habits, Metric, Metrics, Solution, Spread, Story, Strategy,
    Unsolved, View, WhatIf,
};
use crate::dice::Seed;
use crate::engine::{Control, Fault, MAX_VALUE, Measure, Shift, Tally, Worker};
use crate::error::{Error, Place, Result};
use crate::language::formula::{Registers, RowFormula};

impl Metrics {
    /// An expression over a trial's row.
    pub fn formula(&self, text: &str, place: Option<&Place>) -> Result<RowFormula> {
        let words = || text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let is_named = |metric: &&Metric| words().any(|word| word.eq_ignore_ascii_case(&metric.name));
        if let Some(metric) = self.iter().filter(|metric| !metric.is_counted()).find(is_named) {
            return Err(metric.is_of_no_trial().at(place));
        }
        let is_a_summary = |word: &&str| {
            let is_a_percentile = word.strip_prefix('p').is_some_and(|rank| rank.parse::<u8>().is_ok());
            (is_a_percentile || ["median", "percentile", "mean", "average"].contains(word))
                && self.counted().all(|it| it != *word)
        };
        let no_summary = |word| {
            let help = "name the count alone: its average and median are shown, and percentiles.csv has more";
            Error::new(format!("an expression is about one trial, so it has no `{word}`")).at(place).help(help)
        };
        RowFormula::compile(text, place, &Vec::from_iter(self.counted()))
            .map_err(|error| words().find(is_a_summary).map_or(error, no_summary))
    }
}

impl Metric {
    pub fn is_of_no_trial(&self) -> Error {
        Error::new(match self.measure {
            Measure::Given { .. } => format!("`{}` has a `given`, so not every trial has a value of it", self.name),
            _ => format!("`{}` is a ratio over all trials, so no single trial has one", self.name),
        })
    }
}

/// A metric of the designer's.
pub struct OwnMetric {
    pub name: String,
    pub meaning: String,
    pub is_rate: bool,
    /// Both are over the mode's counted metrics, and then the earlier own ones that have no condition.
    pub value: RowFormula,
    pub given: Option<RowFormula>,
}

pub struct Readout {
    pub metrics: Metrics,
    pub own: Vec<OwnMetric>,
    /// The names of those among `metrics` that only other cases have. Their columns hold 0, and give no figure.
    pub lacks: Vec<String>,
    /// Of the mode's rows.
    width: usize,
    /// Where each reported column is in the full row: the mode's columns, and then the own metrics'.
    columns: Vec<Option<usize>>,
}

impl Readout {
    /// Reports all the mode's metrics, and the designer's own.
    pub fn new(of_the_mode: &Metrics, own: Vec<OwnMetric>) -> Self {
        let (mut metrics, ratios): (Vec<_>, Vec<_>) = of_the_mode.iter().cloned().partition(Metric::is_counted);
        metrics.extend(own.iter().filter(|it| it.given.is_none()).map(OwnMetric::plain));
        let given = own.iter().filter(|it| it.given.is_some()).zip((metrics.len()..).step_by(2));
        let given = given.map(|(it, of)| Metric { measure: Measure::Given { of, is_rate: it.is_rate }, ..it.plain() });
        metrics.extend(ratios.into_iter().chain(given));
        let metrics = Metrics(metrics);
        let columns = (0..metrics.layout().width).map(Some).collect();
        Self { metrics, own, lacks: Vec::new(), width: of_the_mode.counted().count(), columns }
    }

    /// Reports the `wanted` metrics instead, which are [side by side](Metrics::side_by_side) with its own.
    pub fn narrowed_to(self, wanted: &Metrics) -> Self {
        let columns_of = |metric: &Metric| {
            let place = self.metrics.iter().position(|ours| ours.name == metric.name);
            match metric.measure {
                Measure::Rate | Measure::Ending | Measure::Mean => vec![place],
                Measure::Ratio { .. } => Vec::new(),
                Measure::Given { .. } => {
                    let (value, is_met) = place.and_then(|place| self.metrics[place].measure.parts()).unzip();
                    vec![value, is_met]
                }
            }
        };
        let columns = wanted.iter().flat_map(columns_of).collect();
        let lacks = wanted.iter().map(|it| it.name.clone()).filter(|name| self.metrics.named(name).is_none()).collect();
        Self { metrics: wanted.clone(), lacks, columns, ..self }
    }

    pub fn of(self: &Arc<Self>, whole: Arc<dyn Binding>) -> Arc<dyn Binding> {
        Arc::new(Read { whole, readout: Arc::clone(self) })
    }

    /// From the mode's rows, which start at trial `first`. After a fault, there is one for each trial before it.
    fn read(&self, first: u64, whole: &[i64], rows: &mut Vec<i64>) -> Result<(), Fault> {
        let (mut known, mut given, registers) = (Vec::new(), Vec::new(), &mut Registers::holding(&[]));
        rows.clear();
        for (trial, row) in (first..).zip(whole.chunks_exact(self.width)) {
            row.clone_into(&mut known);
            for metric in &self.own {
                let is_met = metric.given.as_ref().map(|given| given.of(&known, registers) != 0);
                let value = if is_met == Some(false) { 0 } else { metric.value.of(&known, registers) };
                if !(-MAX_VALUE..=MAX_VALUE).contains(&value) {
                    let cause = Error::new(format!("`{}` passes the limit of ±10^13 for a metric", metric.name));
                    return Err(Fault { trial, cause });
                }
                match is_met {
                    None => known.push(value),
                    Some(is_met) => given.extend([value, is_met.into()]),
                }
            }
            known.append(&mut given);
            rows.extend(self.columns.iter().map(|column| column.map_or(0, |column| known[column])));
        }
        Ok(())
    }
}

impl OwnMetric {
    /// As it is without its condition.
    pub fn plain(&self) -> Metric {
        let measure = if self.is_rate { Measure::Rate } else { Measure::Mean };
        Metric { name: self.name.clone(), meaning: self.meaning.clone(), measure, goal: None }
    }
}

/// A binding or a worker, whose rows go through a readout.
struct Read<T> {
    whole: T,
    readout: Arc<Readout>,
}

impl Binding for Read<Arc<dyn Binding>> {
    fn learn(&self, control: &Control) -> Result<Habits, Unsolved> {
        self.whole.learn(control)
    }

    fn describe(&self, habits: &Habits) -> Vec<Habit> {
        self.whole.describe(habits)
    }

    fn blind_spots(&self, habits: &Habits) -> Vec<String> {
        self.whole.blind_spots(habits)
    }

    fn worker<'a>(&'a self, habits: &'a Habits, shift: Shift<'a>) -> Box<dyn Worker<Counts> + 'a> {
        Box::new(Read { whole: (self.whole.worker(habits, shift), Vec::new()), readout: Arc::clone(&self.readout) })
    }

    fn replay(
        &self,
        habits: &Habits,
        seed: Seed,
        trial: u64,
        story: &mut Story,
        control: &Control,
    ) -> Result<Vec<i64>, Fault> {
        let (whole, mut row) = (self.whole.replay(habits, seed, trial, story, control)?, Vec::new());
        self.readout.read(trial, &whole, &mut row).map(|()| row)
    }

    fn views(&self) -> Vec<View> {
        self.whole.views()
    }

    fn odds(&self) -> Vec<ExactTable> {
        self.whole.odds()
    }

    fn rolls(&self, control: &Control) -> Result<Vec<Spread>, Unsolved> {
        self.whole.rolls(control)
    }

    fn has_a_strategy(&self) -> Result<()> {
        self.whole.has_a_strategy()
    }

    fn strategy(&self, trials: u64, control: &Control) -> Result<Option<Strategy>, Unsolved> {
        self.whole.strategy(trials, control)
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        let mut solution = self.whole.solve(optimal, control)?;
        let unsolved = |it: &OwnMetric| format!("`{}` is not worked out exactly; `run` estimates it.", it.name);
        solution.warnings.extend(self.readout.own.iter().map(unsolved));
        Ok(solution)
    }

    fn remarks(&self) -> Vec<String> {
        self.whole.remarks()
    }

    fn not_modelled(&self) -> Vec<String> {
        self.whole.not_modelled()
    }

    fn parts_of_the_party(&self) -> Vec<WhatIf> {
        self.whole.parts_of_the_party()
    }

    fn annotate(&self, habits: &Habits, seed: Seed, trials: u64, control: &Control) -> Option<Annotated> {
        self.whole.annotate(habits, seed, trials, control)
    }
}

/// The worker has room for its own rows beside it.
impl Worker<Counts> for Read<(Box<dyn Worker<Counts> + '_>, Vec<i64>)> {
    fn play(&mut self, seed: Seed, trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        let (worker, whole) = &mut self.whole;
        let played = worker.play(seed, trials.clone(), whole);
        self.readout.read(trials.start, whole, rows).and(played)
    }

    fn finish(self: Box<Self>, tally: Tally) -> Counts {
        let mut counts = self.whole.0.finish(tally);
        let ranges = &mut counts.tally.ranges;
        if !ranges.is_empty() {
            *ranges = self.readout.columns.iter().map(|&column| *ranges.get(column?)?).collect();
        }
        counts
    }
}
