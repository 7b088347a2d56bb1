//! Collects statistics from within trials: the values of `track` lines, how often each tactic fires, and how often a
//! preferred option is not legal. Each becomes a [`Breakdown`], which reports show as a table or a chart.
//!
//! | module | job |
//! |---|---|
//! | [`shape`] | what kind of table a track makes, with its labels, its chart and the names of its figures |
//! | [`totals`] | adds up each cell within a trial, and then over trials |

mod shape;
mod totals;

pub use shape::{find_group, groups, views};

use crate::engine::{Control, Fault};
use crate::model::{Breakdown, Cell, FALLBACKS, Group, REPLACED_BY, TACTICS, Topic};
use crate::text;
use crate::vm::bytecode::Code;
use crate::vm::interpreter::Observer;
use totals::Totals;

/// An observer that accumulates one worker's statistics.
pub struct Tracks<'a> {
    code: &'a Code,
    control: &'a Control,
    totals: Totals<'a>,
    tactics: &'a [String],
    /// For each tactic, how often it decided a choice.
    fired: Vec<u64>,
    /// For each of the code's preferences, how often the preferred option was not legal.
    fallbacks: Vec<u64>,
}

impl Observer for Tracks<'_> {
    #[inline]
    fn track(&mut self, track: usize, value: i64, keys: [i64; 2]) {
        self.totals.add(track, value, keys);
    }

    fn end_trial(&mut self) {
        self.totals.end_trial();
    }

    fn is_cancelled(&self) -> bool {
        self.control.is_overdue()
    }

    fn fired(&mut self, rule: usize) {
        self.fired[rule] += 1;
    }

    fn fell_back(&mut self, preferred: usize) {
        self.fallbacks[preferred] += 1;
    }
}

impl<'a> Tracks<'a> {
    /// `groups` are the figures that are reported as metrics, and so are needed for every single trial.
    pub fn new(code: &'a Code, tactics: &'a [String], groups: &'a [Group], control: &'a Control) -> Self {
        let (fired, fallbacks) = (vec![0; tactics.len()], vec![0; code.preferences.len()]);
        Self { code, control, totals: Totals::new(code, groups), tactics, fired, fallbacks }
    }

    /// Appends the groups' columns to a trial's row. It is called once for each trial that has ended, in their order.
    #[inline]
    pub fn finish_row(&mut self, trial: u64, rows: &mut Vec<i64>, start: usize) -> Result<(), Fault> {
        self.totals.take_columns(rows).map_err(|cause| {
            rows.truncate(start);
            Fault { trial, cause }
        })
    }

    /// Returns a table for each track, and then the tables of tactics and of fallbacks, if the case has any.
    pub fn breakdowns(self, trials: u64) -> Vec<Breakdown> {
        let noun = self.code.program.caption("noun").unwrap_or("game");
        let labels =
            (1..).zip(self.tactics).map(|(number, when)| format!("rule {number}: when {}", text::shorten(when, 80)));
        let tactics =
            Breakdown::new(TACTICS, "How often each of your tactics decides something", &format!("Times per {noun}"))
                .topic(Topic::Rules)
                .rows("Tactic", labels)
                .column("times", |rule| Cell::Frequency(self.fired[rule], trials));
        let followed: Vec<_> = self
            .code
            .preferences
            .iter()
            .zip(&self.fallbacks)
            .filter_map(|(preferred, times)| {
                preferred.in_words().map(|(who, instead)| (format!("{who}{REPLACED_BY}{instead}"), *times))
            })
            .collect();
        let fallbacks = Breakdown::new(
            FALLBACKS,
            "How often the option that was asked for is not legal",
            &format!("Times per {noun}"),
        )
        .topic(Topic::Found)
        .rows("Asked for by", followed.iter().map(|(label, _)| label))
        .column("times", |row| Cell::Frequency(followed[row].1, trials));
        (self.totals.breakdowns(trials).into_iter())
            .chain((!self.tactics.is_empty()).then_some(tactics))
            .chain((!followed.is_empty()).then_some(fallbacks))
            .collect()
    }
}
