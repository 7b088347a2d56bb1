//! Adds up the values of `track` lines: first within a trial, and then over trials.
//!
//! The events of one trial may be correlated, but trials are independent. So each figure is estimated as a ratio of two
//! totals per trial, as in cluster sampling. Only the cells that a trial has touched cost anything at its end.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::shape::{Over, Shape, shapes};
use crate::engine::{Collector, Sample};
use crate::error::Error;
use crate::fraction::Scale;
use crate::language::types::Type;
use crate::model::{Breakdown, Cell, Clustered, Figure, Group, Grouping, Marker};
use crate::vm::bytecode::Code;

/// A table may have thousands of cells, so their collectors are small.
type SmallCollector = Collector<128>;

/// A track's index, and a row and a column of its table.
type Place = (usize, [i64; 2]);

struct Numerator {
    place: Place,
    denominator: usize,
    /// The total and the number of observations in the current trial.
    total: i64,
    times: u64,
    totals: SmallCollector,
    /// The sum over trials of the total times the denominator's.
    products: i128,
    observations: u64,
    /// The single values, for a mean.
    values: Option<Box<SmallCollector>>,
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
    numerator_at: FxHashMap<Place, usize>,
    denominator_at: FxHashMap<Place, usize>,
    /// The numerators that the current trial has added to.
    touched: Vec<usize>,
    /// By track, the lowest and the highest value of its `against`.
    lines: Vec<(i64, i64)>,
    groups: Vec<(&'a Group, Members)>,
    /// Two columns for each group, for each trial that has ended and whose row is not yet finished.
    columns: VecDeque<i64>,
    /// How many such trials there are; and, if a total in one passed its limit, how many come before it, and the track.
    unfinished: usize,
    overflow: Option<(usize, usize)>,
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
            touched: Vec::new(),
            lines: vec![(i64::MAX, i64::MIN); tracks],
            groups: groups.iter().map(|group| (group, Members::default())).collect(),
            columns: VecDeque::new(),
            unfinished: 0,
            overflow: None,
        }
    }

    fn shape(&self, track: usize) -> &Shape<'a> {
        self.shapes[track].as_ref().expect("only a track that the mode reaches is played")
    }

    #[inline]
    pub fn add(&mut self, track: usize, mut value: i64, mut keys: [i64; 2]) {
        if self.shape(track).track.against.is_some() {
            let (line, (lowest, highest)) = (std::mem::take(&mut keys[1]), self.lines[track]);
            self.lines[track] = (lowest.min(line), highest.max(line));
        }
        let shape = self.shape(track);
        if shape.is_a_category {
            keys[shape.axes.len() - 1] = std::mem::replace(&mut value, 1);
        } else if shape.figure == Figure::Rate {
            value = (value != 0).into();
        }
        for (key, _) in keys.iter_mut().zip(&shape.axes).filter(|(_, axis)| axis.kind == Type::Truth) {
            *key = (*key != 0).into();
        }
        let at = self.numerator_at.get(&(track, keys)).copied().unwrap_or_else(|| self.add_cell((track, keys)));
        let cell = &mut self.numerators[at];
        if cell.times == 0 {
            self.touched.push(at);
        }
        (cell.total, cell.times) = (cell.total.saturating_add(value), cell.times + 1);
        cell.values.iter_mut().for_each(|values| values.add(value));
        self.denominators[cell.denominator].times += 1;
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
    fn add_cell(&mut self, place @ (track, keys): Place) -> usize {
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
        let (totals, values) =
            (Collector::of(shape.scale), (shape.figure == Figure::Mean).then(|| Collector::of(shape.scale).into()));
        self.numerators.push(Numerator {
            place,
            denominator,
            total: 0,
            times: 0,
            totals,
            products: 0,
            observations: 0,
            values,
        });
        self.numerator_at.insert(place, at);
        at
    }

    pub fn end_trial(&mut self) {
        for (group, members) in &self.groups {
            let total = members.numerators.iter().fold(0i64, |all, &at| all.saturating_add(self.numerators[at].total));
            let times = members.denominators.iter().map(|&at| self.denominators[at].times).sum();
            self.columns.extend([total, if group.figure == Figure::PerTrial { 1 } else { times }]);
        }
        for &at in &self.touched {
            let cell = &mut self.numerators[at];
            let (total, track) = (std::mem::take(&mut cell.total), cell.place.0);
            if self.shapes[track].as_ref().is_some_and(|it| total.unsigned_abs() > it.scale.limit() as u64) {
                self.overflow.get_or_insert((self.unfinished, track));
                continue;
            }
            cell.totals.add(total);
            cell.products += i128::from(total) * i128::from(self.denominators[cell.denominator].times);
        }
        for at in self.touched.drain(..) {
            let cell = &mut self.numerators[at];
            cell.observations += std::mem::take(&mut cell.times);
            let Denominator { times, totals } = &mut self.denominators[cell.denominator];
            if *times > 0 {
                totals.add(std::mem::take(times));
            }
        }
        self.unfinished += 1;
    }

    /// Appends the groups' columns for the earliest trial that has ended and has not been asked for.
    #[inline]
    pub fn take_columns(&mut self, row: &mut Vec<i64>) -> Result<(), Error> {
        // Rules with no tracks do not mark the ends of their trials, and have none of any group's events.
        if self.order.is_empty() {
            row.extend(self.groups.iter().flat_map(|_| [0, 0]));
            self.columns.clear();
            return Ok(());
        }
        if let Some((0, track)) = self.overflow {
            let Shape { track, scale, .. } = self.shape(track);
            let (name, limit) = (&track.name.text, scale.limit_in_words());
            return Err(Error::new(format!("the total of `track {name}` in one trial passes the limit of {limit}")));
        }
        self.overflow.iter_mut().for_each(|(earlier, _)| *earlier -= 1);
        self.unfinished -= 1;
        row.extend(self.columns.drain(..2 * self.groups.len()));
        Ok(())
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
        let blank = self.cell((track, [i64::MIN; 2]), trials);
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

    fn cell(&self, place @ (track, _): Place, trials: u64) -> Clustered {
        let (shape, cell) = (self.shape(track), self.numerator_at.get(&place).map(|&at| &self.numerators[at]));
        // The trials that did not touch it have a total of 0.
        let padded = |totals: Option<&SmallCollector>, scale| {
            let mut sample = totals.map_or_else(|| Sample::of(scale), Collector::sample);
            sample.pad_to(trials);
            sample
        };
        let shared =
            self.denominator_at.get(&self.place_of_denominator(place)).map(|&at| &self.denominators[at].totals);
        let values = cell.and_then(|it| it.values.as_deref());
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
