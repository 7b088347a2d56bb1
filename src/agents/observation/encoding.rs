//! Feature engineering by rule: picks an [`Encoder`] for a value from its type and its [`Profile`].
//!
//! | value | features |
//! |---|---|
//! | a number | itself, and a thermometer code |
//! | a word or a row | a one-hot code, and a row's cells |
//! | a record | its fields |
//! | a seat | where it sits from the chooser. As an option, also its open fields |
//! | a list | its length, and the sum of its items' features. A short list also has each item by its position |
//! | a face-down list | its length |

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::profile::{Profile, fields};
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Code, row};
use crate::vm::observation::Encoder;

/// Of a longer list, only the length is observed.
const LONGEST_LIST: i64 = 200;
/// The longest list whose items are observed by position, and the most features that this may take.
const LONGEST_POSITIONAL: i64 = 16;
const MOST_POSITIONAL_FEATURES: usize = 128;
/// The most thresholds on a number whose features are summed over a list.
const MOST_POOLED_THRESHOLDS: usize = 4;
/// The most values of a one-hot code: for numbers and words, and for the rows of a table.
const MOST_CATEGORIES: usize = 16;
const MOST_ROWS: usize = 100;
/// A number is shifted right until it has at most this many bits.
const NUMBER_BITS: u32 = 12;

/// How finely a value is encoded.
#[derive(Clone, Copy)]
pub struct Detail {
    /// The length of a number's thermometer code.
    pub thresholds: usize,
    /// How many more lists and records may be looked into.
    pub depth: usize,
    /// Whether the value is part of a list's item, and so is encoded many times over.
    pub is_repeated: bool,
    pub is_a_field: bool,
}

impl Detail {
    /// For what is inside a list or a record.
    fn within(self) -> Self {
        Self { thresholds: self.thresholds.min(4), depth: self.depth - 1, ..self }
    }
}

/// Allocates features to encoders.
pub struct Allocator<'a> {
    pub code: &'a Code,
    pub words: &'a mut IndexSet<String>,
    /// The number of features so far.
    pub width: usize,
    pub is_for_options: bool,
}

/// Joins encoders of one value. `None` if there are none.
pub fn all(encoders: impl IntoIterator<Item = Option<Encoder>>) -> Option<Encoder> {
    let mut encoders = Vec::from_iter(encoders.into_iter().flatten());
    if encoders.len() > 1 { Some(Encoder::All(encoders)) } else { encoders.pop() }
}

impl Allocator<'_> {
    pub fn allocate(&mut self, count: usize) -> usize {
        self.width += count;
        self.width - count
    }

    /// `type_id` is `None` for a temporary. Returns `None` if there is nothing to observe.
    pub fn encoder(&mut self, type_id: Option<TypeId>, profile: &Profile, detail: Detail) -> Option<Encoder> {
        let Some(id) = type_id else {
            return profile.varies().then(|| self.number(&profile.values, detail.thresholds));
        };
        match self.code.program.types.get(id) {
            Type::Number | Type::Truth | Type::Fraction | Type::Chance => {
                Some(self.number(&profile.values, detail.thresholds))
            }
            Type::Word => self.word(id, profile),
            Type::Row(table) => self.row(table, profile, detail),
            Type::Record(_) if detail.depth > 0 => self.record(id, profile, detail),
            Type::List(_) | Type::Deck(_) => self.list(id, profile, detail),
            Type::Record(_) | Type::Unknown | Type::Nothing | Type::Dice => None,
        }
    }

    /// The thresholds are spread over the distinct values, and are closer together at the low end.
    pub fn number(&mut self, values: &BTreeSet<i64>, thresholds: usize) -> Encoder {
        let largest = values.iter().map(|it| it.unsigned_abs()).max().unwrap_or(0);
        let shift = (u64::BITS - largest.leading_zeros()).saturating_sub(NUMBER_BITS) as u8;
        let number = Encoder::Number { at: self.allocate(1), shift };
        if values.len() <= 2 || thresholds == 0 {
            return number;
        }
        let values = Vec::from_iter(values.iter().copied());
        let rank = |step: usize| {
            let share = step as f64 / thresholds as f64;
            ((share * share.sqrt() * (values.len() - 1) as f64) as usize).max(step).min(values.len() - 2)
        };
        let mut thresholds = Vec::from_iter((0..thresholds).map(|step| values[rank(step)]));
        thresholds.dedup();
        Encoder::All(vec![number, Encoder::Thresholds { at: self.allocate(thresholds.len()), thresholds }])
    }

    /// A one-hot code for whole numbers, if their range is small.
    fn one_hot(&mut self, profile: &Profile) -> Option<Encoder> {
        let (least, count) = (*profile.values.first()?, profile.greatest().abs_diff(*profile.values.first()?));
        let count = (1..MOST_CATEGORIES as u64).contains(&count).then_some(count as usize + 1)?;
        Some(Encoder::OneHot { at: self.allocate(count), least, count })
    }

    /// The words that came up, and then any others that the value can hold.
    fn word(&mut self, id: TypeId, profile: &Profile) -> Option<Encoder> {
        let seen = profile.values.iter().filter_map(|value| self.code.words.get((*value as usize).checked_sub(1)?));
        let possible = self.code.program.types.words(id).into_iter().flat_map(|words| &words.known);
        let words: IndexSet<&String> = seen.chain(possible.filter(|_| profile.varies())).collect();
        let words =
            Vec::from_iter(words.into_iter().take(2 * MOST_CATEGORIES).map(|it| self.words.insert_full(it.clone()).0));
        profile.varies().then(|| Encoder::Words { at: self.allocate(words.len()), words })
    }

    fn rows_in(&self, table: usize) -> usize {
        self.code.objects[self.code.tables[table] as usize].items.len()
    }

    /// Rows that never came up get a code too, as better play may reach them.
    fn row(&mut self, table: usize, profile: &Profile, detail: Detail) -> Option<Encoder> {
        let count = self.rows_in(table);
        let most = if detail.is_repeated && detail.depth < 2 { MOST_CATEGORIES } else { MOST_ROWS };
        let identity =
            (2..=most).contains(&count).then(|| Encoder::OneHot { at: self.allocate(count), least: 1, count });
        // Summed over a list, the cells add nothing to the count of each row.
        let has_cells = identity.is_none() || !detail.is_repeated;
        let mut cells = Vec::from_iter(identity.map(|it| (row::NUMBER, it)));
        let columns = fields(&self.code.program, Type::Row(table)).into_iter().zip(&profile.parts);
        for ((index, type_id), part) in columns.filter(|(_, part)| has_cells && part.varies()) {
            cells.extend(self.encoder(Some(type_id), part, Detail { thresholds: 0, ..detail }).map(|it| (index, it)));
        }
        (!cells.is_empty()).then_some(Encoder::Fields(cells))
    }

    fn record(&mut self, id: TypeId, profile: &Profile, detail: Detail) -> Option<Encoder> {
        let program = &self.code.program;
        let (is_a_seat, count, mut encoders) = (program.is_a_seat(program.types.get(id)), self.code.seats, Vec::new());
        let exists = match is_a_seat {
            true => Some(Encoder::Seat { at: self.allocate(count), count }),
            false => profile.varies().then(|| Encoder::Exists { at: self.allocate(1) }),
        };
        if is_a_seat && !self.is_for_options {
            return exists;
        }
        for ((index, type_id), part) in fields(program, program.types.get(id)).into_iter().zip(&profile.parts) {
            // Records that are encoded one by one show only what needs no loop.
            let kind = program.types.get(type_id);
            let is_skipped =
                matches!(kind, Type::Record(_)) || (detail.thresholds == 0 && kind.item().is_some() && part.varies());
            if !(detail.is_repeated && is_skipped) {
                encoders.extend(
                    self.encoder(Some(type_id), part, Detail { is_a_field: true, ..detail.within() })
                        .map(|it| (index, it)),
                );
            }
        }
        all([exists, (!encoders.is_empty()).then_some(Encoder::Fields(encoders))])
    }

    pub fn length(&mut self, profile: &Profile, thresholds: usize) -> Encoder {
        Encoder::Length(self.number(&profile.values, thresholds).into())
    }

    fn list(&mut self, id: TypeId, profile: &Profile, detail: Detail) -> Option<Encoder> {
        let program = &self.code.program;
        let kind = program.types.get(id);
        let is_open = detail.depth > 0 && (1..=LONGEST_LIST).contains(&profile.greatest());
        let (Some(item_type), Some(items)) = (kind.item(), profile.parts.first().filter(|_| is_open)) else {
            return Some(self.length(profile, detail.thresholds));
        };
        let (item_kind, each) = (program.types.get(item_type), Detail { is_repeated: true, ..detail.within() });
        let is_a_number = matches!(item_kind, Type::Number | Type::Truth | Type::Fraction | Type::Chance);
        let is_an_array =
            !profile.varies() && profile.greatest() <= LONGEST_POSITIONAL && matches!(kind, Type::List(_));
        if detail.is_repeated || (detail.is_a_field && is_a_number && !is_an_array) {
            return match is_a_number {
                true if is_an_array => self.positional(item_type, profile, Detail { thresholds: 0, ..each }),
                true if detail.thresholds == 0 => Some(Encoder::Sum(self.number(&profile.sums, 0).into())),
                true => self.one_hot(items).map(|it| Encoder::Pooled(it.into())).or_else(|| {
                    let sum = Encoder::Sum(self.number(&profile.sums, 0).into());
                    all([Some(sum), Some(self.length(profile, 0))])
                }),
                false if detail.thresholds == 0 || item_kind.is_on_the_heap() => Some(self.length(profile, 0)),
                false => all([Some(self.length(profile, 0)), self.pooled(item_type, items, each)]),
            };
        }
        let length = profile.varies().then(|| self.length(profile, detail.thresholds));
        let has_positions = matches!(kind, Type::List(_)) && (is_an_array || !is_a_number && profile.greatest() <= 8);
        let thresholds = if is_a_number { each.thresholds } else { 0 };
        let positional =
            if has_positions { self.positional(item_type, profile, Detail { thresholds, ..each }) } else { None };
        if is_a_number {
            let sum = Encoder::Sum(self.number(&profile.sums, each.thresholds).into());
            let is_a_flag = items.values.len() <= 2;
            let max = (!is_a_flag).then(|| Encoder::Max(self.number(&items.values, each.thresholds).into()));
            let counts = if is_a_flag { None } else { self.one_hot(items).map(|it| Encoder::Pooled(it.into())) };
            return all([length, positional, Some(sum), max, counts]);
        }
        let grouped = if positional.is_none() { self.grouped(item_type, items, each) } else { None };
        let thresholds = each.thresholds.min(MOST_POOLED_THRESHOLDS);
        all([
            length,
            positional,
            grouped,
            self.pooled(item_type, items, Detail { depth: each.depth.max(2), thresholds, ..each }),
        ])
    }

    fn pooled(&mut self, item_type: TypeId, items: &Profile, detail: Detail) -> Option<Encoder> {
        Some(Encoder::Pooled(self.encoder(Some(item_type), items, detail)?.into()))
    }

    /// An encoder with `count` blocks of features, and the width of a block. `None` if that takes too many features.
    fn repeated(
        &mut self,
        count: usize,
        item_type: TypeId,
        items: &Profile,
        detail: Detail,
    ) -> Option<(usize, Encoder)> {
        let start = self.width;
        let encoder = self.encoder(Some(item_type), items, detail);
        let stride = std::mem::replace(&mut self.width, start) - start;
        let encoder = encoder.filter(|_| count * stride <= MOST_POSITIONAL_FEATURES)?;
        self.allocate(count * stride);
        Some((stride, encoder))
    }

    fn positional(&mut self, item_type: TypeId, list: &Profile, detail: Detail) -> Option<Encoder> {
        let count = list.greatest() as usize;
        let (stride, item) = self.repeated(count, item_type, &list.parts[0], detail)?;
        Some(Encoder::Positional { count, stride, item: item.into() })
    }

    /// Pools records by their kind, which is the first field that holds a row of a small table.
    fn grouped(&mut self, item_type: TypeId, items: &Profile, detail: Detail) -> Option<Encoder> {
        let types = &self.code.program.types;
        let record = Some(types.get(item_type)).filter(|kind| matches!(kind, Type::Record(_)))?;
        let kind = |((field, id), part): ((usize, TypeId), &Profile)| {
            let Type::Row(table) = types.get(id) else { return None };
            part.varies().then(|| (field, self.rows_in(table)))
        };
        let (field, count) = fields(&self.code.program, record).into_iter().zip(&items.parts).find_map(kind)?;
        let (stride, record) = self.repeated(count, item_type, items, Detail { thresholds: 0, depth: 1, ..detail })?;
        Some(Encoder::Pooled(Encoder::Grouped { field, count, stride, record: record.into() }.into()))
    }
}
