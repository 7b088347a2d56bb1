//! What is reported of a mode's trials, where that is not just its own metrics: the designer may add others, and a
//! comparison with another game lays them out in that comparison's columns.

use std::ops::Range;
use std::sync::Arc;

use super::formula::{RowFormula, RowReader};
use super::{
    Annotated, Binding, Counts, ExactTable, Habit, Habits, LeavesOut, Metric, Metrics, Solution, Spread, Story,
    Strategy, Unsolved, View, WhatIf,
};
use crate::dice::Seed;
use crate::engine::{Control, Fault, Measure, Tally, Worker, WorkerContext};
use crate::error::{Error, Result};
use crate::fraction::Scale;

/// A metric of the designer's.
pub struct OwnMetric {
    pub name: String,
    pub meaning: String,
    /// Both are over the mode's counted metrics, and the earlier own ones that have no condition.
    pub value: RowFormula,
    pub given: Option<RowFormula>,
    /// Whether either may, by itself or by way of a metric that it names.
    pub may_divide_by_zero: bool,
}

pub struct Readout {
    pub metrics: Metrics,
    pub own: Vec<OwnMetric>,
    /// The names of those among `metrics` that only other cases have. Their columns hold 0, and give no figure.
    pub lacks: Vec<String>,
    /// Of the mode's rows.
    width: usize,
    /// The mode's metrics and the designer's own, which lay out the full row.
    full: Metrics,
    /// Where each reported column is in the full row, and what it is multiplied by to be of the reported scale.
    columns: Vec<(Option<usize>, i64)>,
}

impl Readout {
    /// Reports all the mode's metrics, and the designer's own.
    pub fn new(of_the_mode: &Metrics, own: Vec<OwnMetric>) -> Self {
        let metrics = of_the_mode.with(&own);
        let columns = (0..metrics.layout().width).map(|column| (Some(column), 1)).collect();
        Self { full: metrics.clone(), metrics, own, lacks: Vec::new(), width: of_the_mode.counted().count(), columns }
    }

    /// Reports the `wanted` metrics instead, which are [side by side](Metrics::side_by_side) with its own.
    pub fn narrowed_to(self, wanted: &Metrics) -> Self {
        let columns_of = |metric: &Metric| {
            let place = self.metrics.iter().position(|ours| ours.name == metric.name);
            let factor = place.map_or(1, |place| metric.scale.one() / self.metrics[place].scale.one());
            match metric.measure {
                Measure::Rate | Measure::Ending | Measure::Mean => vec![(place, factor)],
                Measure::Ratio { .. } => Vec::new(),
                Measure::Given { .. } => {
                    let (value, is_met) = place.and_then(|place| self.metrics[place].measure.parts()).unzip();
                    vec![(value, factor), (is_met, 1)]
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

    fn reader(&self) -> Reader<'_> {
        let mut own = Vec::new();
        for OwnMetric { name, value, given, .. } in &self.own {
            let place = self.full.iter().position(|metric| metric.name == *name).expect("it was laid out with these");
            own.push((place, self.full.reader(value), given.as_ref().map(|given| self.full.reader(given))));
        }
        Reader { readout: self, own, row: vec![0; self.full.layout().width], scales: self.metrics.layout().scales }
    }
}

/// One thread's means of making the reported rows.
struct Reader<'a> {
    readout: &'a Readout,
    /// For each own metric: its position among all, its value and its condition.
    own: Vec<(usize, RowReader<'a>, Option<RowReader<'a>>)>,
    /// The full row in hand.
    row: Vec<i64>,
    /// Of the reported columns.
    scales: Vec<Scale>,
}

impl Reader<'_> {
    /// From the mode's rows, which start at trial `first`. After a fault, there is one for each trial before it.
    fn read(&mut self, first: u64, whole: &[i64], rows: &mut Vec<i64>) -> Result<(), Fault> {
        rows.clear();
        for (trial, row) in (first..).zip(whole.chunks_exact(self.readout.width)) {
            self.row[..row.len()].copy_from_slice(row);
            self.add_own_metrics().and_then(|()| self.report(rows)).map_err(|cause| Fault { trial, cause })?;
        }
        Ok(())
    }

    fn add_own_metrics(&mut self) -> Result<()> {
        for (place, value, given) in &mut self.own {
            let is_met = given.as_mut().map_or(Ok(Some(1)), |given| given.of(&self.row))?.is_some_and(|it| it != 0);
            let (metric, value) = (&self.readout.full[*place], if is_met { value.of(&self.row)? } else { None });
            if value.is_some_and(|value| value.unsigned_abs() > metric.scale.limit() as u64) {
                let limit = metric.scale.limit_in_words();
                return Err(Error::new(format!("`{}` passes the limit of {limit} for a metric", metric.name)));
            }
            match metric.measure.parts() {
                Some((of, is_met)) => (self.row[of], self.row[is_met]) = (value.unwrap_or(0), value.is_some().into()),
                None => self.row[*place] = value.unwrap_or(0),
            }
        }
        Ok(())
    }

    fn report(&self, rows: &mut Vec<i64>) -> Result<()> {
        let start = rows.len();
        let value =
            |&(column, factor): &(Option<usize>, i64)| column.map_or(0, |it| self.row[it].saturating_mul(factor));
        rows.extend(self.readout.columns.iter().map(value));
        if rows[start..].iter().zip(&self.scales).any(|(value, scale)| value.unsigned_abs() > scale.limit() as u64) {
            rows.truncate(start);
            let limit = Scale::Billionths.limit_in_words();
            return Err(Error::new(format!(
                "a metric that is a fraction in another case passes the limit of {limit} for one"
            )));
        }
        Ok(())
    }
}

impl Metrics {
    /// These and a designer's own. One that may leave trials out has two columns, after all the others.
    pub fn with(&self, own: &[OwnMetric]) -> Self {
        let (mut metrics, ratios): (Vec<_>, Vec<_>) = self.iter().cloned().partition(Metric::is_counted);
        let (partial, whole): (Vec<_>, Vec<_>) = own.iter().partition(|it| it.given.is_some() || it.may_divide_by_zero);
        metrics.extend(
            whole.into_iter().map(|it| it.measured_as(if it.value.is_a_test { Measure::Rate } else { Measure::Mean })),
        );
        let partial = partial.into_iter().zip((metrics.len()..).step_by(2));
        metrics.extend(
            ratios
                .into_iter()
                .chain(partial.map(|(it, of)| it.measured_as(Measure::Given { of, is_rate: it.value.is_a_test }))),
        );
        Self(metrics)
    }
}

impl OwnMetric {
    fn measured_as(&self, measure: Measure) -> Metric {
        let leaves_out = match (self.may_divide_by_zero, &self.given) {
            (false, _) => LeavesOut::Unmet,
            (true, None) => LeavesOut::DivisionsByZero,
            (true, Some(_)) => LeavesOut::Both,
        };
        Metric {
            name: self.name.clone(),
            meaning: self.meaning.clone(),
            measure,
            scale: self.value.scale,
            leaves_out,
            goal: None,
        }
    }
}

/// A binding whose rows go through a readout.
struct Read {
    whole: Arc<dyn Binding>,
    readout: Arc<Readout>,
}

impl Binding for Read {
    fn learn(&self, control: &Control) -> Result<Habits, Unsolved> {
        self.whole.learn(control)
    }

    fn describe(&self, habits: &Habits) -> Vec<Habit> {
        self.whole.describe(habits)
    }

    fn blind_spots(&self, habits: &Habits) -> Vec<String> {
        self.whole.blind_spots(habits)
    }

    fn worker<'a>(&'a self, habits: &'a Habits, shift: WorkerContext<'a>) -> Box<dyn Worker<Counts> + 'a> {
        Box::new(ReadWorker {
            worker: self.whole.worker(habits, shift),
            rows: Vec::new(),
            reader: self.readout.reader(),
        })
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
        self.readout.reader().read(trial, &whole, &mut row).map(|()| row)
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

/// The same for a worker, with room for its own rows.
struct ReadWorker<'a> {
    worker: Box<dyn Worker<Counts> + 'a>,
    rows: Vec<i64>,
    reader: Reader<'a>,
}

impl Worker<Counts> for ReadWorker<'_> {
    fn play(&mut self, seed: Seed, trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        let played = self.worker.play(seed, trials.clone(), &mut self.rows);
        self.reader.read(trials.start, &self.rows, rows).and(played)
    }

    fn finish(self: Box<Self>, tally: Tally) -> Counts {
        let mut counts = self.worker.finish(tally);
        let (ranges, columns) = (&mut counts.tally.ranges, self.reader.readout.columns.iter());
        if !ranges.is_empty() {
            *ranges = columns.map(|&(column, factor)| ranges.get(column?)?.filter(|_| factor == 1)).collect();
        }
        counts
    }
}
