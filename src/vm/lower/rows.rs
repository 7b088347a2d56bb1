//! Finding a table's rows, and using a row as a position.

use std::collections::HashMap;

use super::Lowering;
use crate::language::limits::ITEMS;
use crate::language::tree::{Comparison, Node, Op};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, ListOperation, Purpose, Register, row};

impl Lowering<'_> {
    fn rows(&self, table: usize) -> impl Iterator<Item = (i64, &[i64])> + Clone {
        let rows = &self.code.objects[self.code.tables[table] as usize].items;
        rows.iter().map(|&row| (row, &self.code.objects[row as usize].items[..]))
    }

    /// As the operation would find it in play; 0 if there is none.
    fn row_for(&self, table: usize, operation: ListOperation, key: i64) -> i64 {
        let fits = |cells: &[i64]| match operation {
            ListOperation::Named => key != 0 && cells[row::NAME] == key,
            _ => (cells[row::LOWEST]..=cells[row::HIGHEST]).contains(&key),
        };
        self.rows(table).find(|(_, cells)| fits(cells)).map_or(0, |(row, _)| row)
    }

    /// `table["name"]`, unless its lookups are counted.
    pub(super) fn known_row(&self, node: &Node) -> Option<i64> {
        let [Node { op: Op::Table(table), .. }, Node { op: Op::Word(name), .. }] = &node.parts[..] else { return None };
        let row = self.row_for(*table, ListOperation::Named, self.word(name));
        (row != 0 && self.purpose != Purpose::Annotate && !self.has_namesakes(*table, Some(self.word(name))))
            .then_some(row)
    }

    /// Whether two rows that differ have the same name: this one, or else any.
    fn has_namesakes(&self, table: usize, name: Option<i64>) -> bool {
        let mut firsts = HashMap::new();
        let mut named = self
            .rows(table)
            .map(|(_, cells)| cells)
            .filter(|cells| cells[row::NAME] != 0 && name.is_none_or(|it| it == cells[row::NAME]));
        named.any(|cells| *firsts.entry(cells[row::NAME]).or_insert(cells[row::FIRST_ALIKE]) != cells[row::FIRST_ALIKE])
    }

    /// Stops the run unless the name is of one row, or of several that are alike.
    pub(super) fn find_named_row(
        &mut self,
        (rows, list): (Register, &Node),
        (name, written): (Register, &Node),
    ) -> Register {
        let found = self.find_row(ListOperation::Named, (rows, list), (name, written), "no row has this name");
        if !matches!(self.item_kind(list), Type::Row(table) if self.has_namesakes(table, None)) {
            return found;
        }
        let [row, place, ours, theirs] = [(); 4].map(|()| self.reserve(Type::Number));
        let [top, next] = [(); 2].map(|()| self.label());
        let cell = |to, row, field: usize| Instruction::Cell { to, row, field: field as u16 };
        self.emit(cell(ours, found, row::FIRST_ALIKE));
        self.emit(Instruction::ListStart { item: row, list: rows, place, to: top.0 });
        self.place(top);
        self.jump_if_zero(row, true, next);
        self.emit(cell(theirs, row, row::NAME));
        self.emit(Comparison::Unequal.jump(theirs, name, next));
        self.emit(cell(theirs, row, row::FIRST_ALIKE));
        self.emit(Comparison::Equal.jump(theirs, ours, next));
        self.fail_with(
            "two rows that differ have this name",
            vec![(self.program.sources.quote(written.span), name, self.id(written))],
        );
        self.place(next);
        self.emit(Instruction::ListNext { item: row, list: rows, place, to: top.0 });
        found
    }

    /// For a call of `deck` or `pick`: the place of each row's share, unless all items count alike.
    pub(super) fn share_of_each_row(&mut self, call: &Node) -> Option<Register> {
        let Type::Row(table) = self.item_kind(&call.parts[0]) else { return None };
        let table = &self.program.tables[table];
        let share = table.share_for(call).ok()??;
        let place = row::CELLS + table.columns.len() + table.shares.iter().position(|known| *known == share)?;
        Some(self.constant(place as i64))
    }

    /// The keys beyond which nothing changes, if they are few.
    fn span_of_keys(&self, table: usize, operation: ListOperation) -> Option<(i64, i64)> {
        let ends = self.rows(table).flat_map(|(_, cells)| [cells[row::LOWEST], cells[row::HIGHEST]]);
        let ends = ends.filter(|end| ![i64::MIN, i64::MAX].contains(end));
        let (first, last) = match operation {
            ListOperation::Named => (0, self.code.words.len() as i64),
            _ => (ends.clone().min()? - 1, ends.max()? + 1),
        };
        (first.unsigned_abs().max(last.unsigned_abs()) < ITEMS as u64 / 2).then_some((first, last))
    }

    /// In a whole table it takes no search.
    pub(super) fn find_row(
        &mut self,
        operation: ListOperation,
        (rows, list): (Register, &Node),
        (key, written): (Register, &Node),
        cause: &str,
    ) -> Register {
        let (row, found) = (self.reserve(Type::Number), self.label());
        if let Op::Table(table) = list.op
            && let Some((first, last)) = self.span_of_keys(table, operation)
        {
            let index = self.index(table, operation, first..=last);
            let [first, last, before] = [first, last, first - 1].map(|number| self.constant(number));
            let mut place = key;
            if operation == ListOperation::At {
                self.emit(Instruction::Max(row, key, first));
                self.emit(Instruction::Min(row, row, last));
                place = row;
            }
            self.emit(Instruction::Subtract(row, place, before));
            self.emit(Instruction::Item(row, index, row));
        } else {
            self.emit(Instruction::OnList(operation, row, rows, key));
        }
        self.jump_if_zero(row, false, found);
        self.fail_with(cause, vec![(self.program.sources.quote(written.span), key, self.id(written))]);
        self.place(found);
        row
    }

    fn index(&mut self, table: usize, operation: ListOperation, keys: impl Iterator<Item = i64>) -> Register {
        if let Some(&index) = self.indexes.get(&(table, operation)) {
            return index;
        }
        let rows = keys.map(|key| self.row_for(table, operation, key)).collect();
        let index = self.fixed_list(Type::Nothing, rows);
        *self.indexes.entry((table, operation)).or_insert(index)
    }

    /// A row stands for its number.
    pub(super) fn as_a_position(&mut self, value: Register, written: &Node) -> Register {
        if !self.is_a_row(written) {
            return value;
        }
        let to = self.reserve(Type::Number);
        self.emit(Instruction::Cell { to, row: value, field: row::NUMBER as u16 });
        to
    }
}
