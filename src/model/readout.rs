//! Maps the rows of metrics that a mode produces to the rows that are reported. The mapping adds the designer's own
//! metrics, and selects and rescales columns when different games are compared. [`Readout::of`] applies it by wrapping
//! a [`Binding`].

use std::ops::Range;
use std::sync::Arc;

use super::formula::{RowFormula, RowReader};
use super::{
    Annotated, Binding, Counts, ExactTable, Group, Habit, Habits, LeavesOut, Metric, Metrics, Solution, Spread, Story,
    Strategy, Unsolved, View, WhatIf,
};
use crate::dice::Seed;
use crate::engine::{Control, Fault, Measure, Tally, Worker, WorkerContext};
use crate::error::{Error, Result};
use crate::fraction::Scale;

/// A metric that the designer defines with an expression.
pub struct OwnMetric {
    pub name: String,
    pub meaning: String,
    /// `value` and the condition `given` may name the mode's counted metrics, and earlier own metrics that have no
    /// condition.
    pub value: RowFormula,
    pub given: Option<RowFormula>,
    /// Whether `value` or `given` may divide by zero, directly or through a metric that it names.
    pub may_divide_by_zero: bool,
}

/// The mapping, in two stages: the mode's row plus the own metrics is the *full* row, and a selection of the full row's
/// columns is the *reported* row.
pub struct Readout {
    /// The reported metrics.
    pub metrics: Metrics,
    pub own: Vec<OwnMetric>,
    /// The figures by group that are reported as metrics. Their columns end both the mode's rows and the full row.
    pub groups: Vec<Group>,
    /// The names of the reported metrics that only other cases have. Their columns hold 0, and give no estimate.
    pub lacks: Vec<String>,
    /// The number of the mode's counted metrics.
    width: usize,
    /// The mode's metrics and the designer's own, which lay out the full row.
    full: Metrics,
    /// For each reported column: its index in the full row, and the factor that converts it to the reported scale.
    columns: Vec<(Option<usize>, i64)>,
}

impl Readout {
    /// Reports all the mode's metrics, and the designer's own.
    pub fn new(of_the_mode: &Metrics, own: Vec<OwnMetric>, groups: Vec<Group>) -> Self {
        let mut metrics = of_the_mode.with(&own);
        let pairs = (metrics.layout().width..).step_by(2);
        metrics.0.extend(groups.iter().zip(pairs).map(|(group, of)| group.as_a_metric(of)));
        let columns = (0..metrics.layout().width).map(|column| (Some(column), 1)).collect();
        Self {
            full: metrics.clone(),
            metrics,
            own,
            groups,
            lacks: Vec::new(),
            width: of_the_mode.counted().count(),
            columns,
        }
    }

    /// Reports the `wanted` metrics instead. `wanted` comes from [`Metrics::side_by_side`].
    pub fn narrowed_to(self, wanted: &Metrics) -> Self {
        let columns_of = |metric: &Metric| {
            let index = self.metrics.iter().position(|ours| ours.name == metric.name);
            let factor = index.map_or(1, |index| metric.scale.one() / self.metrics[index].scale.one());
            match metric.measure {
                Measure::Rate | Measure::Ending | Measure::Mean | Measure::Share => vec![(index, factor)],
                Measure::Ratio { .. } | Measure::Gap { .. } => Vec::new(),
                Measure::Given { .. } | Measure::Grouped { .. } => {
                    let (value, is_met) = index.and_then(|index| self.metrics[index].measure.parts()).unzip();
                    vec![(value, factor), (is_met, 1)]
                }
            }
        };
        let columns = wanted.iter().flat_map(columns_of).collect();
        let lacks = wanted.iter().map(|it| it.name.clone()).filter(|name| self.metrics.named(name).is_none()).collect();
        Self { metrics: wanted.clone(), lacks, columns, ..self }
    }

    /// Wraps a fresh binding so that it produces the reported rows.
    pub fn of(self: &Arc<Self>, mut inner: Arc<dyn Binding>) -> Arc<dyn Binding> {
        Arc::get_mut(&mut inner).expect("nothing else has it yet").report_groups(&self.groups);
        Arc::new(ReadoutBinding { inner, readout: Arc::clone(self) })
    }

    fn mapper(&self) -> RowMapper<'_> {
        let mut own = Vec::new();
        for OwnMetric { name, value, given, .. } in &self.own {
            let index = self.full.iter().position(|metric| metric.name == *name).expect("it was laid out with these");
            own.push((index, self.full.reader(value), given.as_ref().map(|given| self.full.reader(given))));
        }
        RowMapper { readout: self, own, row: vec![0; self.full.layout().width], scales: self.metrics.layout().scales }
    }
}

/// One thread's evaluators and buffer for mapping rows.
struct RowMapper<'a> {
    readout: &'a Readout,
    /// For each own metric: its index among the full row's metrics, and the evaluators of its value and its condition.
    own: Vec<(usize, RowReader<'a>, Option<RowReader<'a>>)>,
    /// The full row of the current trial.
    row: Vec<i64>,
    /// The scale of each reported column.
    scales: Vec<Scale>,
}

impl RowMapper<'_> {
    /// Maps the mode's rows, which start at trial number `first`, into `rows`. After a fault, `rows` holds the trials
    /// before the faulty one.
    fn map_rows(&mut self, first: u64, mode_rows: &[i64], rows: &mut Vec<i64>) -> Result<(), Fault> {
        rows.clear();
        let (width, of_groups) = (self.readout.width, 2 * self.readout.groups.len());
        let first_group = self.row.len() - of_groups;
        for (trial, row) in (first..).zip(mode_rows.chunks_exact(width + of_groups)) {
            self.row[..width].copy_from_slice(&row[..width]);
            self.row[first_group..].copy_from_slice(&row[width..]);
            self.add_own_metrics().and_then(|()| self.report(rows)).map_err(|cause| Fault { trial, cause })?;
        }
        Ok(())
    }

    fn add_own_metrics(&mut self) -> Result<()> {
        for (index, value, given) in &mut self.own {
            let is_met = given.as_mut().map_or(Ok(Some(1)), |given| given.of(&self.row))?.is_some_and(|it| it != 0);
            let (metric, value) = (&self.readout.full[*index], if is_met { value.of(&self.row)? } else { None });
            if value.is_some_and(|value| value.unsigned_abs() > metric.scale.limit() as u64) {
                let limit = metric.scale.limit_in_words();
                return Err(Error::new(format!("`{}` passes the limit of {limit} for a metric", metric.name)));
            }
            match metric.measure.parts() {
                Some((of, is_met)) => (self.row[of], self.row[is_met]) = (value.unwrap_or(0), value.is_some().into()),
                None => self.row[*index] = value.unwrap_or(0),
            }
        }
        Ok(())
    }

    /// Appends the reported columns of the current full row to `rows`.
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
    /// These metrics plus the designer's own. An own metric that may exclude trials takes two columns at the end of the
    /// row: its value, and whether the trial is included.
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
            seat: None,
        }
    }
}

/// A decorator that passes a binding's rows through a [`Readout`], and delegates everything else.
struct ReadoutBinding {
    inner: Arc<dyn Binding>,
    readout: Arc<Readout>,
}

impl Binding for ReadoutBinding {
    fn learn(&self, control: &Control) -> Result<Habits, Unsolved> {
        self.inner.learn(control)
    }

    fn learns_from_a_base(&self) -> bool {
        self.inner.learns_from_a_base()
    }

    fn learn_from(&self, start: super::Start<'_>, control: &Control) -> Result<Habits, Unsolved> {
        self.inner.learn_from(start, control)
    }

    fn wrapped(&self) -> Option<&dyn Binding> {
        Some(&*self.inner)
    }

    fn describe(&self, habits: &Habits) -> Vec<Habit> {
        self.inner.describe(habits)
    }

    fn blind_spots(&self, habits: &Habits) -> Vec<String> {
        self.inner.blind_spots(habits)
    }

    fn worker<'a>(&'a self, habits: &'a Habits, context: WorkerContext<'a>) -> Box<dyn Worker<Counts> + 'a> {
        Box::new(ReadoutWorker {
            worker: self.inner.worker(habits, context),
            rows: Vec::new(),
            mapper: self.readout.mapper(),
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
        let (mode_row, mut row) = (self.inner.replay(habits, seed, trial, story, control)?, Vec::new());
        self.readout.mapper().map_rows(trial, &mode_row, &mut row).map(|()| row)
    }

    fn views(&self) -> Vec<View> {
        self.inner.views()
    }

    fn odds(&self) -> Vec<ExactTable> {
        self.inner.odds()
    }

    fn rolls(&self, control: &Control) -> Result<Vec<Spread>, Unsolved> {
        self.inner.rolls(control)
    }

    fn has_a_strategy(&self) -> Result<()> {
        self.inner.has_a_strategy()
    }

    fn strategy(&self, trials: u64, control: &Control) -> Result<Option<Strategy>, Unsolved> {
        self.inner.strategy(trials, control)
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        let mut solution = self.inner.solve(optimal, control)?;
        let groups = self.readout.groups.iter().map(|it| if it.is_a_result { &it.track } else { &it.name });
        let names =
            indexmap::IndexSet::<_>::from_iter(self.readout.own.iter().map(|it| &it.name).chain(groups)).into_iter();
        solution.warnings.extend(names.map(|name| format!("`{name}` is not worked out exactly; `run` estimates it.")));
        Ok(solution)
    }

    fn remarks(&self) -> Vec<String> {
        self.inner.remarks()
    }

    fn not_modelled(&self) -> Vec<String> {
        self.inner.not_modelled()
    }

    fn party_ablations(&self) -> Vec<WhatIf> {
        self.inner.party_ablations()
    }

    fn annotate(&self, habits: &Habits, seed: Seed, trials: u64, control: &Control) -> Option<Annotated> {
        self.inner.annotate(habits, seed, trials, control)
    }
}

/// A decorator that passes a worker's rows through a [`Readout`]. `rows` buffers the inner worker's output.
struct ReadoutWorker<'a> {
    worker: Box<dyn Worker<Counts> + 'a>,
    rows: Vec<i64>,
    mapper: RowMapper<'a>,
}

impl Worker<Counts> for ReadoutWorker<'_> {
    fn play(&mut self, seed: Seed, trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        let played = self.worker.play(seed, trials.clone(), &mut self.rows);
        self.mapper.map_rows(trials.start, &self.rows, rows).and(played)
    }

    fn finish(self: Box<Self>, tally: Tally) -> Counts {
        let mut counts = self.worker.finish(tally);
        let (ranges, columns) = (&mut counts.tally.ranges, self.mapper.readout.columns.iter());
        if !ranges.is_empty() {
            *ranges = columns.map(|&(column, factor)| ranges.get(column?)?.filter(|_| factor == 1)).collect();
        }
        counts
    }
}
