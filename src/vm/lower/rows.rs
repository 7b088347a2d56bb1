//! Lowers the look-ups of a table's rows, by name and by the result of a roll. A look-up with a constant key is folded,
//! one in a whole table indexes a precomputed list, and any other is a linear search.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::Lowering;
use crate::language::limits::ITEMS;
use crate::language::tree::{BuiltinCall, Comparison, Expr};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, ListOperation, Member, Purpose, Register, row};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LookUp {
    /// `table["name"]`
    ByName,
    /// `table.at(result)`
    ByResult,
}

/// An expression, with the register that holds its value.
type Operand<'e> = (Register, &'e Expr);

impl Lowering<'_> {
    /// Each row's object, and that object's items.
    fn rows(&self, table: usize) -> impl Iterator<Item = (i64, &[i64])> + Clone {
        let rows = &self.code.objects[self.code.tables[table] as usize].items;
        rows.iter().map(|&row| (row, &self.code.objects[row as usize].items[..]))
    }

    /// The row that a search would find in play, or 0 if there is none.
    fn row_for(&self, table: usize, look_up: LookUp, key: i64) -> i64 {
        let fits = |cells: &[i64]| match look_up {
            LookUp::ByName => key != 0 && cells[row::NAME] == key,
            LookUp::ByResult => (cells[row::LOWEST]..=cells[row::HIGHEST]).contains(&key),
        };
        self.rows(table).find(|(_, cells)| fits(cells)).map_or(0, |(row, _)| row)
    }

    /// Folds `table["name"]`, unless its look-ups are being counted or would fail.
    pub(super) fn constant_row(&self, list: &Expr, key: &Expr) -> Option<i64> {
        let (table, name) = (list.as_table()?, self.word(key.as_word()?));
        let row = self.row_for(table, LookUp::ByName, name);
        (row != 0 && self.purpose != Purpose::Annotate && !self.has_namesakes(table, Some(name))).then_some(row)
    }

    /// Whether two rows that differ share this name or, given `None`, any name.
    fn has_namesakes(&self, table: usize, name: Option<i64>) -> bool {
        let is_relevant = |cells: &&[i64]| cells[row::NAME] != 0 && name.is_none_or(|it| it == cells[row::NAME]);
        let (mut firsts, mut rows) = (HashMap::new(), self.rows(table).map(|(_, cells)| cells).filter(is_relevant));
        rows.any(|cells| *firsts.entry(cells[row::NAME]).or_insert(cells[row::FIRST_ALIKE]) != cells[row::FIRST_ALIKE])
    }

    /// Stops the run unless the name is of one row, or of several that are alike.
    pub(super) fn find_named_row(&mut self, (rows, list): Operand<'_>, (name, key): Operand<'_>) -> Register {
        let found = self.find_row(LookUp::ByName, (rows, list), (name, key));
        let Type::Row(table) = self.item_type(list.ty) else { return found };
        if !self.has_namesakes(table, None) {
            return found;
        }
        let [row, place, ours, theirs] = [(); 4].map(|()| self.temporary(Type::Number));
        let [top, next] = [(); 2].map(|()| self.label());
        let cell = |to, row, field: usize| Instruction::Cell { to, row, field: Member::new(table, field) };
        self.emit(cell(ours, found, row::FIRST_ALIKE));
        self.emit(Instruction::ListStart { item: row, list: rows, place, to: top.0 });
        self.place(top);
        self.jump_if_register(row, false, next);
        self.emit(cell(theirs, row, row::NAME));
        self.emit(Comparison::Unequal.jump(theirs, name, next));
        self.emit(cell(theirs, row, row::FIRST_ALIKE));
        self.emit(Comparison::Equal.jump(theirs, ours, next));
        self.fail_showing("two rows that differ have this name", vec![self.shown(key, name)]);
        self.place(next);
        self.emit(Instruction::ListNext { item: row, list: rows, place, to: top.0 });
        found
    }

    /// Stops the run if no row fits the key.
    pub(super) fn find_row(
        &mut self,
        look_up: LookUp,
        (rows, list): Operand<'_>,
        (key, written): Operand<'_>,
    ) -> Register {
        let (row, found) = (self.temporary(Type::Number), self.label());
        let (search, cause) = match look_up {
            LookUp::ByName => (ListOperation::Named, "no row has this name"),
            LookUp::ByResult => (ListOperation::At, "no row of the table is for this result"),
        };
        if let Some(table) = list.as_table()
            && let Some(keys) = self.range_of_keys(table, look_up)
        {
            let index = self.index(table, look_up, keys.clone());
            let [first, last, before] =
                [*keys.start(), *keys.end(), keys.start() - 1].map(|number| self.constant(number));
            let mut clamped = key;
            if look_up == LookUp::ByResult {
                self.emit(Instruction::Max(row, key, first));
                self.emit(Instruction::Min(row, row, last));
                clamped = row;
            }
            self.emit(Instruction::Subtract(row, clamped, before));
            self.emit(Instruction::Item(row, index, row));
        } else {
            self.emit(Instruction::OnList(search, row, rows, key));
        }
        self.jump_if_register(row, true, found);
        self.fail_showing(cause, vec![self.shown(written, key)]);
        self.place(found);
        row
    }

    /// The keys that an index needs, if they are few enough. Any key beyond either end finds what that end does.
    fn range_of_keys(&self, table: usize, look_up: LookUp) -> Option<RangeInclusive<i64>> {
        let ends = self.rows(table).flat_map(|(_, cells)| [cells[row::LOWEST], cells[row::HIGHEST]]);
        let ends = ends.filter(|end| ![i64::MIN, i64::MAX].contains(end));
        let (first, last) = match look_up {
            LookUp::ByName => (0, self.code.words.len() as i64),
            LookUp::ByResult => (ends.clone().min()? - 1, ends.max()? + 1),
        };
        (first.unsigned_abs().max(last.unsigned_abs()) < ITEMS as u64 / 2).then_some(first..=last)
    }

    /// A constant list of the row for each key.
    fn index(&mut self, table: usize, look_up: LookUp, keys: RangeInclusive<i64>) -> Register {
        if let Some(&index) = self.indexes.get(&(table, look_up)) {
            return index;
        }
        let rows = keys.map(|key| self.row_for(table, look_up, key)).collect();
        let index = self.constant_list(Type::Nothing, rows);
        *self.indexes.entry((table, look_up)).or_insert(index)
    }

    /// For a call of `deck` or `pick`: where each row keeps its share. `None` if all items count alike.
    pub(super) fn offset_of_shares(&mut self, call: &BuiltinCall) -> Option<Register> {
        let (share, Type::Row(table)) = (call.share?, self.item_type(call.first().ty)) else { return None };
        let table = &self.program.tables[table];
        let offset = row::CELLS + table.columns.len() + table.shares.iter().position(|known| *known == share)?;
        Some(self.constant(offset as i64))
    }

    /// Where a position is needed, a row stands for its number.
    pub(super) fn as_a_position(&mut self, value: Register, expr: &Expr) -> Register {
        let Type::Row(table) = expr.ty else { return value };
        let to = self.temporary(Type::Number);
        self.emit(Instruction::Cell { to, row: value, field: Member::new(table, row::NUMBER) });
        to
    }
}
