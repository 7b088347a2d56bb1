//! What `track` lines and tactics count within trials.

use std::collections::BTreeMap;

use crate::engine::{Collector, Control, Sample};
use crate::fraction::Scale;
use crate::language::program::Track;
use crate::language::types::Type;
use crate::model::{Breakdown, Cell, FALLBACKS, Form, REPLACED_BY, TACTICS, Topic, View};
use crate::text;
use crate::vm::bytecode::{Code, Instruction};
use crate::vm::interpreter::Observer;

/// The names of the reports' own charts.
const TAKEN: [&str; 14] = [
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

/// The keys from 0 up to this are counted the quick way, which takes 4 kB for each that comes up.
const QUICK_KEYS: usize = 32;

pub struct Tracks<'a> {
    code: &'a Code,
    control: &'a Control,
    quick: Vec<[Option<Box<Collector>>; QUICK_KEYS]>,
    /// For each track, its values by their key. Without `by` there is one key, unless the values are labels themselves.
    samples: Vec<BTreeMap<i64, Sample>>,
    are_labels: Vec<bool>,
    scales: Vec<Scale>,
    tactics: &'a [String],
    fired: Vec<u64>,
    /// For each of the code's wishes, how often it was not legal.
    fallbacks: Vec<u64>,
}

/// The type of what a track's rows stand for, if it has rows.
fn sorted_by(code: &Code, track: &Track) -> Option<Type> {
    let types = &code.program.types;
    track
        .key
        .map(|key| types.get(key))
        .or(Some(types.get(track.value)).filter(|kind| !matches!(kind, Type::Number | Type::Fraction | Type::Unknown)))
}

/// Those that this mode can reach.
fn in_play(code: &Code) -> impl Iterator<Item = (usize, &Track)> {
    let track = |it: &Instruction| if let Instruction::Track { track, .. } = *it { Some(track as usize) } else { None };
    let reached: std::collections::BTreeSet<_> = code.instructions.iter().filter_map(track).collect();
    reached.into_iter().map(|at| (at, &code.program.tracks[at]))
}

/// It also names files.
fn name_of(track: &Track) -> String {
    let name: String = track.name.text.chars().filter(|c| c.is_alphanumeric() || *c == '_').take(50).collect();
    if TAKEN.contains(&name.to_lowercase().as_str()) { name + "_tracked" } else { name }
}

pub fn views(code: &Code) -> Vec<View> {
    let form = |track: &Track| match sorted_by(code, track) {
        None => Form::SplitHistogram { noun: "times".into(), marker: None },
        Some(Type::Number | Type::Unknown) => Form::Curve,
        Some(_) => Form::Bars,
    };
    in_play(code).map(|(_, track)| View::new(&name_of(track), form(track))).collect()
}

impl Observer for Tracks<'_> {
    fn track(&mut self, track: usize, value: i64, key: i64) {
        let (key, value) = if self.are_labels[track] { (value, 0) } else { (key, value) };
        let scale = self.scales[track];
        match usize::try_from(key).ok().and_then(|key| self.quick[track].get_mut(key)) {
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
        let are_labels = tracks.values().map(|track| track.key.is_none() && sorted_by(code, track).is_some()).collect();
        let (quick, samples) = (vec![Default::default(); tracks.len()], vec![BTreeMap::new(); tracks.len()]);
        let scales = tracks.values().map(|track| code.program.types.get(track.value).scale()).collect();
        let (fired, fallbacks) = (vec![0; tactics.len()], vec![0; code.preferences.len()]);
        Self { code, control, quick, samples, are_labels, scales, tactics, fired, fallbacks }
    }

    pub fn breakdowns(mut self, trials: u64) -> Vec<Breakdown> {
        for (samples, quick) in self.samples.iter_mut().zip(&self.quick) {
            samples.extend((0..).zip(quick).filter_map(|(key, collector)| Some((key, collector.as_ref()?.sample()))));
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
        in_play(self.code)
            .map(|(at, track)| self.breakdown(at, track))
            .chain((!self.tactics.is_empty()).then_some(tactics))
            .chain((!followed.is_empty()).then_some(fallbacks))
            .collect()
    }

    fn breakdown(&self, at: usize, track: &Track) -> Breakdown {
        let (code, samples, what) = (self.code, &self.samples[at], text::title(&track.name.text));
        let title = if track.title.trim().is_empty() { &what } else { &track.title };
        let Some(kind) = sorted_by(code, track) else {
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
            _ => samples.keys().copied().collect(),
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
                .topic(if self.are_labels[at] { Topic::Found } else { Topic::Keyed })
                .rows(by, keys.iter().map(|&key| code.show(key, kind)))
        };
        if self.are_labels[at] {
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
