//! Expands the draws from tables of outcomes. A table holds each pool in the layout of the list that it is drawn into,
//! so a packed pool comes from its table as one word.

use super::lists::List;
use super::{Expander, Known};
use crate::codegen::ir::{Access, Cause, Emit, Expr, Op, Operand, Slot, Type, Value, Width};
use crate::codegen::list_layout::ListLayout;
use crate::codegen::memory::{WORD, table};
use crate::vm::bytecode::{Address, Instruction};

pub(super) fn row_size(pool: List, odds: Value) -> Expr {
    match pool.layout {
        ListLayout::Packed(_) => (2 * WORD).into(),
        ListLayout::Array(_) => Slot::Odds.at(table::ROW_SIZE).load(odds, 0),
    }
}

impl Expander<'_> {
    pub(super) fn find_table(&mut self, tabulation: u32, pool: Known, index: Value) -> Expr {
        let class = if let Type::List(class) = pool.kind { Some(class) } else { None };
        let directory = self.image.directory(self.facts.code, tabulation, class);
        let odds = self.bind(Access { width: Width::I32, ..Slot::Odds.at(directory) }.load(0, index * 4));
        self.when(odds.below(table::NONE), 0.0, |this| {
            for (code, cause) in
                class.iter().flat_map(|&it| [(table::TOO_LONG, Cause::Length(it)), (table::TOO_WIDE, Cause::Item(it))])
            {
                this.run(Op::Guard(cause).of([odds.differs_from(code)]));
            }
            let is_the_start =
                |it: &Instruction| matches!(*it, Instruction::Tabulation(number, _) if number == tabulation);
            let start = this.facts.code.instructions.iter().position(is_the_start).unwrap_or_default();
            this.run(Op::Guard(Cause::SlowPath(start as Address)).of([odds.differs_from(table::OUT_OF_RANGE)]));
            this.require(0);
        });
        odds.into()
    }

    pub(super) fn set_faces(&mut self, list: List, faces: Value) {
        let header = self.bind(Slot::Odds.at(0).load(faces, 0));
        self.run(list.header().store(list.address, 0, header));
        if let ListLayout::Array(array) = list.layout {
            self.copy_items((list, array), 0.into(), (faces, 0.into()), header);
        }
    }
}
