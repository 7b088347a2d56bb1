//! Adds up the values of `track` lines over trials.
//!
//! The events of one trial may be correlated, but trials are independent. So each figure is estimated as a ratio of two
//! totals per trial, as in cluster sampling. Only the cells that a trial has touched cost anything at its end.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::shape::{Over, Shape, shapes};
use super::trial::{SmallCollector, Trial};
use crate::engine::{Collector, Sample};
use crate::error::Error;
use crate::fraction::Scale;
use crate::model::{Breakdown, Cell, Clustered, Figure, Group, Grouping, Marker};
use crate::vm::bytecode::Code;
use crate::vm::event::{Event, EventKey};

/// A track's index, and a row and a column of its table.
type Place = (usize, [i64; 2]);

struct Numerator {
    place: Place,
    /// The greatest magnitude that a trial's total may have.
    limit: u64,
    totals: SmallCollector,
    /// The sum over trials of the total times the denominator's.
    products: i128,
    observations: u64,
}

struct Denominator {
    times: i64,
    totals: SmallCollector,
}

/// The cells that make up a [`Group`]. There are several if rows share a name.
#[derive(Default)]
struct Members {
    numerators: Vec<usize>,
    denominators: BTreeSet<usize>,
}

pub struct Totals<'a> {
    /// By the track's index. `None` for a track that the mode cannot reach.
    shapes: Vec<Option<Shape<'a>>>,
    /// The indices of the others, in the order of their tables.
    order: Vec<usize>,
    numerators: Vec<Numerator>,
    denominators: Vec<Denominator>,
    /// The index of each of those.
    numerator_at: FxHashMap<EventKey, usize>,
    denominator_at: FxHashMap<Place, usize>,
    /// It has a cell for each numerator.
    trial: Trial,
    /// Room to list every denominator, and one more.
    touched_denominators: Vec<usize>,
    /// By track, the lowest and the highest value of its `against`.
    lines: Vec<(i64, i64)>,
    groups: Vec<(&'a Group, Members)>,
}

impl<'a> Totals<'a> {
    pub fn new(code: &'a Code, groups: &'a [Group]) -> Self {
        let (tracks, mut order) = (code.program.tracks.len(), Vec::new());
        let mut by_index = Vec::from_iter((0..tracks).map(|_| None));
        for (at, shape) in shapes(code) {
            by_index[at] = Some(shape);
            order.push(at);
        }
        Self {
            shapes: by_index,
            order,
            numerators: Vec::new(),
            denominators: Vec::new(),
            numerator_at: FxHashMap::default(),
            denominator_at: FxHashMap::default(),
            trial: Trial::default(),
            touched_denominators: Vec::new(),
            lines: vec![(i64::MAX, i64::MIN); tracks],
            groups: groups.iter().map(|group| (group, Members::default())).collect(),
        }
    }

    fn shape(&self, track: usize) -> &Shape<'a> {
        self.shapes[track].as_ref().expect("only a track that the mode reaches is played")
    }

    pub fn mark_line(&mut self, track: usize, line: i64) {
        let (lowest, highest) = self.lines[track];
        self.lines[track] = (lowest.min(line), highest.max(line));
    }

    #[inline]
    pub fn add(&mut self, key: EventKey, value: i64) {
        let at = self.numerator_at.get(&key).copied().unwrap_or_else(|| self.add_cell(key));
        self.trial.add(key, at, value);
    }

    /// A faster [`add`](Self::add) for the events at the start of these whose cells it has met lately. Returns their number.
    #[inline]
    pub fn add_known(&mut self, events: &[Event]) -> usize {
        self.trial.add_known(events)
    }

    /// The place that a cell shares with all those that have the same denominator.
    fn place_of_denominator(&self, (track, [row, column]): Place) -> Place {
        match self.shape(track).over {
            Over::ItsCell => (track, [row, column]),
            Over::ItsRow => (track, [row, 0]),
            Over::TheTable | Over::Trials => (track, [0, 0]),
        }
    }

    #[cold]
    fn add_cell(&mut self, key: EventKey) -> usize {
        let place @ (track, keys) = key.cell();
        let (at, shared) = (self.numerators.len(), self.place_of_denominator(place));
        let denominator = *self.denominator_at.entry(shared).or_insert_with(|| {
            self.denominators.push(Denominator { times: 0, totals: Collector::of(Scale::Whole) });
            self.denominators.len() - 1
        });
        let shape = self.shapes[track].as_ref().expect("it has just been played");
        for (group, members) in self.groups.iter_mut().filter(|(group, _)| group.track == shape.track.name.text) {
            let fits = |axis: usize| {
                shape.axes.get(axis).map(|it| shape.label(it, keys[axis])).as_ref() == group.labels.get(axis)
            };
            members.numerators.extend((fits(0) && fits(1)).then_some(at));
            let is_shared = match shape.over {
                Over::ItsCell => fits(0) && fits(1),
                Over::ItsRow => fits(0),
                Over::TheTable | Over::Trials => true,
            };
            members.denominators.extend(is_shared.then_some(denominator));
        }
        let totals = Collector::of(shape.scale);
        self.touched_denominators.resize(self.denominators.len() + 1, 0);
        self.trial.add_cell(denominator, (shape.figure == Figure::Mean).then(|| totals.clone().into()));
        self.numerators.push(Numerator {
            place,
            limit: shape.scale.limit() as u64,
            totals,
            products: 0,
            observations: 0,
        });
        self.numerator_at.insert(key, at);
        at
    }

    /// Adds the trial's totals to those over all trials, and appends two columns to its row for each group.
    #[inline]
    pub fn end_trial(&mut self, row: &mut Vec<i64>) -> Result<(), Error> {
        let (touched, cells) = self.trial.finish();
        // As for the cells, each denominator that the trial has added to is listed once, with no branch.
        let mut listed = 0;
        for &at in touched {
            let denominator = &mut self.denominators[cells[at].denominator];
            self.touched_denominators[listed] = cells[at].denominator;
            listed += usize::from(denominator.times == 0);
            denominator.times += cells[at].times;
        }
        for (group, members) in &self.groups {
            let total = members.numerators.iter().fold(0i64, |all, &at| all.saturating_add(cells[at].total));
            let times = members.denominators.iter().map(|&at| self.denominators[at].times).sum();
            row.extend([total, if group.figure == Figure::PerTrial { 1 } else { times }]);
        }
        for &at in touched {
            let (cell, total) = (&mut self.numerators[at], std::mem::take(&mut cells[at].total));
            if total.unsigned_abs() > cell.limit {
                let track = cell.place.0;
                return Err(self.past_the_limit(track));
            }
            cell.totals.add(total);
            cell.products += i128::from(total) * i128::from(self.denominators[cells[at].denominator].times);
            cell.observations += std::mem::take(&mut cells[at].times) as u64;
        }
        for &at in &self.touched_denominators[..listed] {
            let Denominator { times, totals } = &mut self.denominators[at];
            totals.add(std::mem::take(times));
        }
        Ok(())
    }

    #[cold]
    fn past_the_limit(&self, track: usize) -> Error {
        let Shape { track, scale, .. } = self.shape(track);
        let (name, limit) = (&track.name.text, scale.limit_in_words());
        Error::new(format!("the total of `track {name}` in one trial passes the limit of {limit}"))
    }

    pub fn breakdowns(&self, trials: u64) -> Vec<Breakdown> {
        self.order.iter().map(|&track| self.breakdown(track, trials)).collect()
    }

    fn breakdown(&self, track: usize, trials: u64) -> Breakdown {
        let (shape, own) = (self.shape(track), || self.numerators.iter().filter(|cell| cell.place.0 == track));
        let [(row_ranks, rows), (column_ranks, columns)]: [(Vec<_>, Vec<_>); 2] = [0, 1].map(|axis| {
            let (rank, seen) = (shape.ranking(axis), own().map(|cell| cell.place.1[axis]));
            let keys = seen.chain((axis >= shape.axes.len()).then_some(0));
            keys.map(|key| (rank(key), key)).collect::<BTreeSet<_>>().into_iter().unzip()
        });
        // A row that no trial has come to.
        let blank = self.cell((track, [-EventKey::BIAS; 2]), trials);
        let (lowest, highest) = self.lines[track];
        let marker = |label: &String| (Marker { value: lowest, label: label.replace('_', " ") }, highest);
        let grouping = Grouping {
            track: shape.track.name.text.clone(),
            axes: shape.axes.len(),
            ranks: [row_ranks, column_ranks],
            is_by_row: shape.over == Over::ItsRow,
            blank,
            line: shape.track.against.as_ref().filter(|_| lowest <= highest).map(marker),
        };
        let table = Breakdown { grouping: Some(grouping.into()), ..shape.breakdown([&rows, &columns]) };
        table.cells(|row, column| Cell::Clustered(self.cell((track, [rows[row], columns[column]]), trials).into()))
    }

    fn cell(&self, place @ (track, keys): Place, trials: u64) -> Clustered {
        let (shape, at) = (self.shape(track), self.numerator_at.get(&EventKey::of_a_cell(track, keys)));
        let cell = at.map(|&at| &self.numerators[at]);
        // The trials that did not touch it have a total of 0.
        let padded = |totals: Option<&SmallCollector>, scale| {
            let mut sample = totals.map_or_else(|| Sample::of(scale), Collector::sample);
            sample.pad_to(trials);
            sample
        };
        let shared =
            self.denominator_at.get(&self.place_of_denominator(place)).map(|&at| &self.denominators[at].totals);
        let values = at.and_then(|&at| self.trial.values_of(at));
        Clustered {
            figure: shape.figure,
            totals: padded(cell.map(|it| &it.totals), shape.scale),
            denominators: (shape.over != Over::Trials).then(|| padded(shared, Scale::Whole)),
            products: cell.map_or(0, |it| it.products).into(),
            observations: cell.map_or(0, |it| it.observations),
            values: (shape.figure == Figure::Mean)
                .then(|| values.map_or_else(|| Sample::of(shape.scale), Collector::sample)),
        }
    }
}
