//! A mode that reports only some of its metrics, so that it can be compared with another game's.

use std::ops::Range;
use std::sync::Arc;

use super::{
    Binding, Counts, ExactTable, Game, Habit, Habits, Metric, Metrics, Mode, Rulebook, Solution, Story, Unsolved, View,
    Written,
};
use crate::dice::Seed;
use crate::engine::{Control, Fault, Measure, Shift, Tally, Worker};
use crate::error::Result;
use crate::params::Sheet;

impl Metrics {
    /// Those that are of the same name and kind in both, in this one's order.
    pub fn shared_with(&self, other: &Self) -> Self {
        let parts = |all: &Self, metric: &Metric| match metric.measure {
            Measure::Ratio { of, per, .. } => Some([of, per].map(|part| all[part].name.clone())),
            _ => None,
        };
        let twin = |ours: &Metric| {
            other.iter().find(|it| {
                it.name == ours.name && it.is_rate() == ours.is_rate() && parts(other, it) == parts(self, ours)
            })
        };
        let endings = |all: &Self| {
            all.iter()
                .filter(|it| it.measure == Measure::Ending)
                .map(|it| it.name.clone())
                .collect::<std::collections::BTreeSet<_>>()
        };
        let mut shared: Vec<Metric> = Vec::new();
        for metric in self.iter().filter(|metric| twin(metric).is_some()) {
            let position = |part: usize| shared.iter().position(|it| it.name == self[part].name);
            let measure = match metric.measure {
                Measure::Ending if endings(self) != endings(other) => Some(Measure::Rate),
                Measure::Ratio { of, per, share } => {
                    position(of).zip(position(per)).map(|(of, per)| Measure::Ratio { of, per, share })
                }
                measure => Some(measure),
            };
            shared.extend(measure.map(|measure| Metric { measure, ..metric.clone() }));
        }
        Self(shared)
    }
}

pub fn narrowed(whole: &Arc<Game>, mode: &Mode, shared: &Metrics) -> (Arc<Game>, Arc<Mode>) {
    let columns = shared.counted().filter_map(|name| mode.metrics.counted().position(|own| own == name)).collect();
    let narrow = Narrow { whole: Arc::clone(whole), columns, width: mode.metrics.counted().count() };
    let mode = Arc::new(Mode { metrics: shared.clone(), ..mode.clone() });
    let game = Game {
        name: whole.name.clone(),
        title: whole.title.clone(),
        credit: whole.credit.clone(),
        caveat: whole.caveat.clone(),
        modes: vec![Arc::clone(&mode)],
        agents: whole.agents.clone(),
        built_ins: Vec::new(),
        glossaries: Vec::new(),
        rulebook: Box::new(narrow),
    };
    (Arc::new(game), mode)
}

/// A game, a binding or a worker, of whose rows only some columns are kept.
struct Narrow<T> {
    whole: T,
    columns: Arc<[usize]>,
    width: usize,
}

impl<T> Narrow<T> {
    fn around<U>(&self, whole: U) -> Narrow<U> {
        Narrow { whole, columns: Arc::clone(&self.columns), width: self.width }
    }

    fn cut(&self, rows: &[i64]) -> Vec<i64> {
        rows.chunks_exact(self.width).flat_map(|row| self.columns.iter().map(|&column| row[column])).collect()
    }
}

impl Rulebook for Narrow<Arc<Game>> {
    fn bind(&self, mode: &str, sheet: &mut Sheet<'_>) -> Result<Arc<dyn Binding>> {
        Ok(Arc::new(self.around(self.whole.rulebook.bind(mode, sheet)?)))
    }

    fn written(&self) -> Option<&Written> {
        self.whole.written()
    }
}

impl Binding for Narrow<Arc<dyn Binding>> {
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
        Box::new(self.around(self.whole.worker(habits, shift)))
    }

    fn replay(
        &self,
        habits: &Habits,
        seed: Seed,
        trial: u64,
        story: &mut Story,
        control: &Control,
    ) -> Result<Vec<i64>, Fault> {
        self.whole.replay(habits, seed, trial, story, control).map(|row| self.cut(&row))
    }

    fn views(&self) -> Vec<View> {
        self.whole.views()
    }

    fn odds(&self) -> Vec<ExactTable> {
        self.whole.odds()
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        self.whole.solve(optimal, control)
    }

    fn remarks(&self) -> Vec<String> {
        self.whole.remarks()
    }
}

impl Worker<Counts> for Narrow<Box<dyn Worker<Counts> + '_>> {
    fn play(&mut self, seed: Seed, trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        let played = self.whole.play(seed, trials, rows);
        *rows = self.cut(rows);
        played
    }

    fn finish(self: Box<Self>, tally: Tally) -> Counts {
        let mut counts = self.whole.finish(tally);
        counts.tally.ranges =
            self.columns.iter().filter_map(|&column| counts.tally.ranges.get(column).copied()).collect();
        counts
    }
}
