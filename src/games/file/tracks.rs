//! Collects statistics from within trials: the values of `track` lines, how often each tactic fires, and how often a
//! preferred option is not legal. Each becomes a [`Breakdown`], which reports show as a table or a chart.

use std::collections::BTreeMap;

use crate::engine::{Collector, Control, Sample};
use crate::fraction::Scale;
use crate::language::program::Track;
use crate::language::types::Type;
use crate::model::{Breakdown, Cell, FALLBACKS, Form, REPLACED_BY, TACTICS, Topic, View};
use crate::text;
use crate::vm::bytecode::{Code, Instruction};
use crate::vm::interpreter::Observer;

/// The names of the reports' own charts. A track with one of these names gets the suffix `_tracked`.
const RESERVED_NAMES: [&str; 14] = [
    TACTICS,
    FALLBACKS,
    "endings",
    "ladder",
    "choices",
    "variants",
    "removals",
    "tornado",
    "guesses",
    "rulings",
    "rules",
    "route",
    "differences",
    "distributions",
];

/// Keys from 0 up to this are counted in an array, which is faster than a map but takes 4 kB for each key in use.
const DENSE_KEYS: usize = 32;

/// An observer that accumulates one worker's statistics.
pub struct Tracks<'a> {
    code: &'a Code,
    control: &'a Control,
    /// For each track, the values under its small keys. They are moved into `samples` at the end.
    dense: Vec<[Option<Box<Collector>>; DENSE_KEYS]>,
    /// For each track, its values grouped by their `by` key. A track without `by` has the single key 0, unless it is
    /// categorical.
    samples: Vec<BTreeMap<i64, Sample>>,
    /// For each track, whether it has no `by` and its values are categories, such as words or rows. Each value then
    /// serves as a key, and is only counted.
    is_categorical: Vec<bool>,
    scales: Vec<Scale>,
    tactics: &'a [String],
    /// For each tactic, how often it decided a choice.
    fired: Vec<u64>,
    /// For each of the code's preferences, how often the preferred option was not legal.
    fallbacks: Vec<u64>,
}

/// The type that a track is grouped by: that of its `by` key, or of its values if they are categories. `None` for a
/// track of numbers with no `by`.
fn group_type(code: &Code, track: &Track) -> Option<Type> {
    let types = &code.program.types;
    track
        .key
        .map(|key| types.get(key))
        .or(Some(types.get(track.value)).filter(|kind| !matches!(kind, Type::Number | Type::Fraction | Type::Unknown)))
}

/// The tracks that appear in this mode's bytecode, each with its index.
fn reachable_tracks(code: &Code) -> impl Iterator<Item = (usize, &Track)> {
    let track = |it: &Instruction| if let Instruction::Track { track, .. } = *it { Some(track as usize) } else { None };
    let reached: std::collections::BTreeSet<_> = code.instructions.iter().filter_map(track).collect();
    reached.into_iter().map(|at| (at, &code.program.tracks[at]))
}

/// The name of a track's chart. It is also used in file names, so it keeps only letters, digits and `_`.
fn name_of(track: &Track) -> String {
    let name: String = track.name.text.chars().filter(|c| c.is_alphanumeric() || *c == '_').take(50).collect();
    if RESERVED_NAMES.contains(&name.to_lowercase().as_str()) { name + "_tracked" } else { name }
}

/// Chooses a chart for each track: a histogram if it is not grouped, a curve for numeric keys, and otherwise bars.
pub fn views(code: &Code) -> Vec<View> {
    let form = |track: &Track| match group_type(code, track) {
        None => Form::SplitHistogram { noun: "times".into(), marker: None },
        Some(Type::Number | Type::Unknown) => Form::Curve,
        Some(_) => Form::Bars,
    };
    reachable_tracks(code).map(|(_, track)| View::new(&name_of(track), form(track))).collect()
}

impl Observer for Tracks<'_> {
    fn track(&mut self, track: usize, value: i64, key: i64) {
        let (key, value) = if self.is_categorical[track] { (value, 0) } else { (key, value) };
        let scale = self.scales[track];
        match usize::try_from(key).ok().and_then(|key| self.dense[track].get_mut(key)) {
            Some(collector) => collector.get_or_insert_with(|| Collector::of(scale).into()).add(value),
            None => self.samples[track].entry(key).or_insert_with(|| Sample::of(scale)).add(value, 1),
        }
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
    pub fn new(code: &'a Code, tactics: &'a [String], control: &'a Control) -> Self {
        let tracks = &code.program.tracks;
        let is_categorical =
            tracks.values().map(|track| track.key.is_none() && group_type(code, track).is_some()).collect();
        let (dense, samples) = (vec![Default::default(); tracks.len()], vec![BTreeMap::new(); tracks.len()]);
        let scales = tracks.values().map(|track| code.program.types.get(track.value).scale()).collect();
        let (fired, fallbacks) = (vec![0; tactics.len()], vec![0; code.preferences.len()]);
        Self { code, control, dense, samples, is_categorical, scales, tactics, fired, fallbacks }
    }

    /// Returns a table for each track, and then the tables of tactics and of fallbacks, if the case has any.
    pub fn breakdowns(mut self, trials: u64) -> Vec<Breakdown> {
        for (samples, dense) in self.samples.iter_mut().zip(&self.dense) {
            samples.extend((0..).zip(dense).filter_map(|(key, collector)| Some((key, collector.as_ref()?.sample()))));
        }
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
        reachable_tracks(self.code)
            .map(|(at, track)| self.breakdown(at, track))
            .chain((!self.tactics.is_empty()).then_some(tactics))
            .chain((!followed.is_empty()).then_some(fallbacks))
            .collect()
    }

    /// The table for one track, with a row for each key. A row holds a share for categories and for truth values, and a
    /// mean for numbers.
    fn breakdown(&self, at: usize, track: &Track) -> Breakdown {
        let (code, samples, what) = (self.code, &self.samples[at], text::title(&track.name.text));
        let title = if track.title.trim().is_empty() { &what } else { &track.title };
        let Some(kind) = group_type(code, track) else {
            let all = Breakdown::new(&name_of(track), title, &what).topic(Topic::Distribution).rows("", ["all"]);
            return all.column("mean", |_| {
                Cell::Pooled(samples.get(&0).cloned().unwrap_or_else(|| Sample::of(self.scales[at])))
            });
        };
        let keys: Vec<i64> = match kind {
            Type::Word => (0..=code.words.len() as i64).collect(),
            Type::Row(table) => {
                [0].into_iter().chain(code.objects[code.tables[table] as usize].items.iter().copied()).collect()
            }
            Type::Truth => vec![0, 1],
            Type::Unknown
            | Type::Nothing
            | Type::Number
            | Type::Fraction
            | Type::Chance
            | Type::Dice
            | Type::List(_)
            | Type::Deck(_)
            | Type::Record(_) => samples.keys().copied().collect(),
        };
        let sample = |row: usize| {
            let fits = |key: i64| if kind == Type::Truth { (key != 0) == (row == 1) } else { key == keys[row] };
            let among = if kind == Type::Truth { samples.range(..) } else { samples.range(keys[row]..=keys[row]) };
            among
                .filter(|(key, _)| fits(**key))
                .fold(Sample::of(self.scales[at]), |mut all, (_, more)| (all.merge(more), all).1)
        };
        let rows = |unit: &str, by: &str| {
            Breakdown::new(&name_of(track), title, unit)
                .topic(if self.is_categorical[at] { Topic::Found } else { Topic::Keyed })
                .rows(by, keys.iter().map(|&key| code.show(key, kind)))
        };
        if self.is_categorical[at] {
            let times = samples.values().map(|sample| sample.count).sum();
            return rows("Share of times", &what).column("share", |row| Cell::Share(sample(row).count, times));
        }
        if code.program.types.get(track.value) == Type::Truth {
            let rate = |Sample { count, histogram, .. }| {
                Cell::Share(histogram.bins().filter(|(value, _)| *value != 0).map(|(_, times)| times).sum(), count)
            };
            return rows(&format!("{what}, as a share of times"), &text::title(&track.by))
                .column("rate", |row| rate(sample(row)));
        }
        rows(&format!("{what}, on average"), &text::title(&track.by)).column("mean", |row| Cell::Pooled(sample(row)))
    }
}
