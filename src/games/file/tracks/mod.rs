//! Collects statistics from within trials: the values of `track` lines, how often each tactic fires, and how often a
//! preferred option is not legal. Each becomes a [`Breakdown`], which reports show as a table or a chart.
//!
//! | module | job |
//! |---|---|
//! | [`shape`] | what kind of table a track makes, with its labels, its chart and the names of its figures |
//! | [`trial`] | adds up each cell within a trial |
//! | [`totals`] | adds those up over trials |

mod shape;
mod totals;
mod trial;

pub use shape::{find_group, groups, views};

use crate::engine::{Control, Fault};
use crate::model::{Breakdown, Cell, FALLBACKS, Group, REPLACED_BY, TACTICS, Topic};
use crate::text;
use crate::vm::bytecode::Code;
use crate::vm::event::{Event, EventKey, Notice};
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
    fn track(&mut self, cell: EventKey, value: i64) {
        self.totals.add(cell, value);
    }

    fn is_cancelled(&self) -> bool {
        self.control.is_overdue()
    }

    fn notice(&mut self, notice: Notice, number: usize, value: i64) {
        match notice {
            Notice::Line => self.totals.mark_line(number, value),
            Notice::Fired => self.fired[number] += 1,
            Notice::FellBack => self.fallbacks[number] += 1,
            Notice::Probe => {}
        }
    }
}

impl<'a> Tracks<'a> {
    /// `groups` are the figures that are reported as metrics, and so are needed for every single trial.
    pub fn new(code: &'a Code, tactics: &'a [String], groups: &'a [Group], control: &'a Control) -> Self {
        let (fired, fallbacks) = (vec![0; tactics.len()], vec![0; code.preferences.len()]);
        Self { code, control, totals: Totals::new(code, groups), tactics, fired, fallbacks }
    }

    /// Takes in the events that compiled code has logged.
    #[inline]
    pub fn add(&mut self, mut events: &[Event]) {
        while let [[key, value], rest @ ..] = &events[self.totals.add_known(events)..] {
            match EventKey(*key).notice() {
                None => self.totals.add(EventKey(*key), *value),
                Some((notice, number)) => self.notice(notice, number, *value),
            }
            events = rest;
        }
    }

    /// Closes the trial whose row begins at `start`, and appends the groups' columns to that row.
    #[inline]
    pub fn end_trial(&mut self, trial: u64, rows: &mut Vec<i64>, start: usize) -> Result<(), Fault> {
        self.totals.end_trial(rows).map_err(|cause| {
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
