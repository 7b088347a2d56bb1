//! Value profiling: records the values that a variable takes in a pilot run, and those of its items and fields.

use std::collections::BTreeSet;

use crate::language::program::Program;
use crate::language::table::Holds;
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::row;
use crate::vm::simulator::Decision;

const MOST_VALUES: usize = 400;
/// The items of a list that are profiled.
const MOST_ITEMS: usize = 64;
/// How many lists and records deep a profile goes.
const DEPTH: usize = 4;

#[derive(Default)]
pub struct Profile {
    /// For a list, its lengths. For a record, 0 for `none` and otherwise 1.
    pub values: BTreeSet<i64>,
    /// The sums of a list of numbers.
    pub sums: BTreeSet<i64>,
    /// One profile for a list's items, or one for each of [`fields`].
    pub parts: Vec<Profile>,
}

/// The index and the type of each field of a record that all can see, or of each plain cell of a row that the rules read.
pub fn fields(program: &Program, kind: Type) -> Vec<(usize, TypeId)> {
    if let Type::Record(record) = kind {
        let all = program.records[record].fields.iter().map(|it| it.type_id).enumerate();
        all.filter(|&(at, _)| !program.is_a_seat(kind) || program.is_open_to_rivals(at)).collect()
    } else if let Type::Row(table) = kind {
        let table = &program.tables[table];
        let columns = table.columns.iter().enumerate().filter(|(at, column)| {
            let is_plain = matches!(
                column.holds,
                Holds::Numbers | Holds::Truths | Holds::Fractions | Holds::Chances | Holds::Words
            );
            is_plain && column.is_read && !table.is_for_drawing(*at) && column.name != crate::language::table::NAME
        });
        columns.map(|(at, column)| (row::CELLS + at, column.type_id)).collect()
    } else {
        Vec::new()
    }
}

impl Profile {
    /// `type_id` is `None` for a temporary, which is a number.
    pub fn record(&mut self, program: &Program, decision: &dyn Decision, type_id: Option<TypeId>, value: i64) {
        match type_id {
            Some(id) => self.record_within(DEPTH, program, decision, id, value),
            None => insert(&mut self.values, value),
        }
    }

    fn record_within(&mut self, depth: usize, program: &Program, decision: &dyn Decision, id: TypeId, value: i64) {
        let kind = program.types.get(id);
        let length = || decision.length(value);
        let summary = if kind.item().is_some() {
            length() as i64
        } else if kind.is_on_the_heap() {
            (value != 0).into()
        } else {
            value
        };
        insert(&mut self.values, summary);
        if depth == 0 || program.is_face_down(id) {
            return;
        }
        if let Some(item_type) = kind.item() {
            self.parts.resize_with(1, Self::default);
            for item in decision.items(value).take(MOST_ITEMS) {
                self.parts[0].record_within(depth - 1, program, decision, item_type, item);
            }
            if !program.types.get(item_type).is_on_the_heap() {
                insert(&mut self.sums, decision.items(value).fold(0, i64::wrapping_add));
            }
        } else if matches!(kind, Type::Record(_) | Type::Row(_)) && value != 0 {
            let fields = fields(program, kind);
            self.parts.resize_with(fields.len(), Self::default);
            for (part, (index, field_type)) in self.parts.iter_mut().zip(fields) {
                part.record_within(depth - 1, program, decision, field_type, decision.item(value, index).unwrap_or(0));
            }
        }
    }

    pub fn varies(&self) -> bool {
        self.values.len() > 1
    }

    pub fn greatest(&self) -> i64 {
        self.values.last().copied().unwrap_or(0)
    }
}

fn insert(values: &mut BTreeSet<i64>, value: i64) {
    // A value beyond the range so far is always kept, so that the ends are right.
    if values.len() < MOST_VALUES || Some(&value) < values.first() || Some(&value) > values.last() {
        values.insert(value);
    }
}
