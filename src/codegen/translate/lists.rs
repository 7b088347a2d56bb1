//! Translates each of the bytecode's list operations into the few [`ListOp`]s that a layout has to implement.

use super::Translator;
use super::instructions::on;
use crate::codegen::ir::{Emit, Expr, ListOp, Op, Operand, Slot, Value, max, min};
use crate::codegen::memory::{WORD, Word};
use crate::codegen::passes::fuel;
use crate::language::operators::Arithmetic;
use crate::vm::bytecode::{Address, ListOperation, Member, Register, Shape, TERM, row};

impl Translator<'_> {
    pub(super) fn on_list(&mut self, at: Address, operation: ListOperation, [to, list, other]: [Register; 3]) {
        use ListOperation::*;
        let (list, other) = (self.get(list), self.get(other));
        let position = on(at, ListOp::IndexOf, [list.into(), other.into()]);
        if matches!(operation, Pick | PickByWeight | Draw | Pop | Preferred | AnyOption | AnyDistinct) {
            self.require(list.length());
        }
        let value: Expr = match operation {
            IndexOf => position,
            Same => on(at, ListOp::Same, [list.into(), other.into()]),
            Copy => self.deep_copy(at, list).into(),
            Preferred => list.item(max(position, 1) - 1),
            Nearest => self.nearest(list, other),
            Pick => list.item(self.random_word(Word::DICE).scaled_to(list.length())),
            AnyOption => list.item(self.random_word(Word::AGENT_DICE).scaled_to(list.length())),
            AnyDistinct => self.any_distinct(at, list),
            PickByWeight => self.pick_by_weight(list, other),
            At => self.first_row(list, |this, row| {
                let [lowest, highest] = [row::LOWEST, row::HIGHEST].map(|it| this.cell(row, it));
                row.truth() & lowest.at_most(other) & other.at_most(highest)
            }),
            Named => self.first_row(list, |this, row| other.truth() & this.cell(row, row::NAME).equals(other)),
            Draw => {
                let index = self.random_word(Word::DICE).scaled_to(list.length());
                self.remove_at(at, list, index)
            }
            Remove => self.remove_at(at, list, other - 1),
            Pop => self.remove_at(at, list, list.length() - 1),
            Add | Insert | Clear | Extend | Deal | DealIfWhole | AddDice | Repeat | Sort | Reverse | Truncate => {
                return self.change_list(at, operation, [list, other], to);
            }
        };
        self.assign(to, value);
    }

    fn change_list(&mut self, at: Address, operation: ListOperation, [list, other]: [Value; 2], third: Register) {
        use ListOperation::*;
        self.require_mutable(list);
        let truncate = |length: Expr| on(at, ListOp::Truncate, [list.into(), length]);
        match operation {
            Add => self.add(at, list, other, 1),
            Insert => {
                let index = self.get(third) - 1;
                self.require((&index).lies_from_0_to(list.length()));
                self.run(on(at, ListOp::Insert, [list.into(), index, other.into()]));
            }
            Clear => self.run(truncate(0.into())),
            Truncate => {
                self.require(other.at_least(0));
                self.run(truncate(min(list.length(), other)));
            }
            Extend => self.run(on(at, ListOp::Extend, [list.into(), other.into()])),
            Sort => self.run(on(at, ListOp::Sort, [list.into()])),
            Reverse => self.run(on(at, ListOp::Reverse, [list.into()])),
            Deal | DealIfWhole => {
                let offset = self.get(third);
                let is_whole = if operation == Deal { 1.into() } else { on(at, ListOp::IsConstant, [other.into()]) };
                self.for_each(other, |this, row, _| {
                    let copies = (&is_whole & row.truth()).select(this.share(row, offset), 1);
                    this.times(copies, |this, _| {
                        this.builder.consume_fuel(fuel::OF_AN_ITEM);
                        this.add(at, list, row, 1);
                    });
                });
            }
            AddDice => {
                let factor = self.get(third);
                self.for_each(other, |this, number, index| {
                    let is_a_factor = index.checked(Arithmetic::Remainder, TERM as i64).equals(TERM as i64 - 1);
                    this.add(at, list, number.checked(Arithmetic::Multiply, is_a_factor.select(factor, 1)), 1);
                });
            }
            Repeat => self.repeat(at, list, other),
            Remove | Pop | IndexOf | Same | Copy | Draw | Pick | PickByWeight | At | Named | Nearest | Preferred
            | AnyDistinct | AnyOption => unreachable!("these have a result"),
        }
    }

    pub(super) fn require_mutable(&mut self, list: Value) {
        self.require(Op::List(ListOp::IsConstant, None).of([list.into()]).equals(0));
    }

    pub(super) fn add(&mut self, at: Address, list: Value, item: impl Operand, is_wanted: impl Operand) {
        self.run(on(at, ListOp::Add, [list.into(), item.into(), is_wanted.into()]));
    }

    /// The length of a list that is plainly a constant.
    pub(super) fn length_of(&self, list: Value) -> Expr {
        let Op::Object(object) = self.builder.function[list].op else { return list.length() };
        (self.code.objects[object as usize].items.len() as i64).into()
    }

    /// A loop over the items that a list has now. `body` is given each item and its index.
    pub(super) fn for_each(&mut self, list: Value, mut body: impl FnMut(&mut Self, Value, Value)) {
        self.times(self.length_of(list), |this, index| {
            this.builder.consume_fuel(fuel::OF_AN_ITEM);
            let item = this.bind(list.item(index));
            body(this, item, index);
        });
    }

    /// A shallow copy of a constant list. It is made as a new list, so that the two need not share a layout.
    pub(super) fn duplicate(&mut self, at: Address, original: Value) -> Value {
        let Op::Object(object) = self.builder.function[original].op else { unreachable!("it is a constant") };
        let copy = self.bind(on(at, ListOp::New(self.code.objects[object as usize].shape), []));
        self.run(on(at, ListOp::Extend, [copy.into(), original.into()]));
        copy
    }

    fn deep_copy(&mut self, at: Address, original: Value) -> Value {
        let is_flat = |object: i64| self.code.objects[object as usize].shape != Shape::Pointers;
        if matches!(self.builder.function[original].op, Op::Object(object) if is_flat(object)) {
            return self.duplicate(at, original);
        }
        self.bind(on(at, ListOp::Copy, [original.into()]))
    }

    fn remove_at(&mut self, at: Address, list: Value, index: Expr) -> Expr {
        self.require_mutable(list);
        let index = self.bind(index);
        let item = self.bind(list.item(index));
        self.run(on(at, ListOp::RemoveAt, [list.into(), index.into()]));
        item.into()
    }

    /// Repeats a list's items by doubling a copy of them, once for each bit of the count.
    fn repeat(&mut self, at: Address, list: Value, times: Value) {
        self.require(times.at_least(0));
        let (run, left) = (self.bind(on(at, ListOp::New(Shape::Plain), [])), self.variable(times));
        let extend = |to: Value, from: Value| on(at, ListOp::Extend, [to.into(), from.into()]);
        self.run(extend(run, list));
        self.run(on(at, ListOp::Truncate, [list.into(), 0.into()]));
        self.repeat_while(left.truth(), |this| {
            this.when(left & 1, 0.5, |this| this.run(extend(list, run)));
            this.set(left, left >> 1);
            this.when(left, 0.9, |this| this.run(extend(run, run)));
        });
    }

    /// A number that every row has, whatever its table. It is 0 for `none`.
    fn cell(&self, row: Value, offset: usize) -> Expr {
        self.source.map.column(Member { of: Slot::ANY_TABLE, offset: offset as u16 }).load(0, row * WORD)
    }

    /// A row's weight, or its number of copies.
    fn share(&mut self, row: Value, offset: Value) -> Expr {
        let offset = self.constant(offset).expect("lowering knows where a share is");
        self.cell(row, offset as usize)
    }

    /// The first row that fits, or `none`.
    fn first_row(&mut self, rows: Value, fits: impl Fn(&Self, Value) -> Expr) -> Expr {
        let found = self.variable(0);
        self.for_each(rows, |this, row, _| this.set(found, (found.equals(0) & fits(this, row)).select(row, found)));
        found.into()
    }

    /// The option that is nearest to `preferred`. The lower option wins a tie.
    fn nearest(&mut self, options: Value, preferred: Value) -> Expr {
        let distance = |option: Expr| max(&option, preferred) - min(option, preferred);
        self.require(options.length());
        let best = self.variable(options.item(0));
        self.for_each(options, |this, option, _| {
            let [ours, theirs] = [option.into(), best.into()].map(distance);
            let is_nearer = (&ours).indexes(&theirs) | (ours.equals(theirs) & option.below(best));
            this.set(best, is_nearer.select(option, best));
        });
        best.into()
    }

    fn any_distinct(&mut self, at: Address, options: Value) -> Expr {
        let is_a_first =
            |option: Value, index: Value| on(at, ListOp::IndexOf, [options.into(), option.into()]).equals(index + 1);
        let count = self.variable(0);
        self.for_each(options, |this, option, index| this.set(count, count + is_a_first(option, index)));
        let skipped = self.random_word(Word::AGENT_DICE).scaled_to(count);
        self.count_up_to(options, skipped, |_, option, index| is_a_first(option, index))
    }

    fn pick_by_weight(&mut self, rows: Value, offset: Value) -> Expr {
        let total = self.variable(0);
        self.for_each(rows, |this, row, _| {
            let weight = this.share(row, offset);
            this.set(total, total + &weight);
            this.require((weight | total).lies_from_0_to(i64::from(i32::MAX)));
        });
        self.require(total);
        let drawn = self.random_word(Word::DICE).scaled_to(total);
        self.count_up_to(rows, drawn, |this, row, _| this.share(row, offset))
    }

    /// The item at which the running total of the weights passes `drawn`. It is found by counting, with no branch.
    fn count_up_to(&mut self, list: Value, drawn: Expr, weight: impl Fn(&mut Self, Value, Value) -> Expr) -> Expr {
        let (left, passed) = (self.variable(drawn), self.variable(0));
        self.for_each(list, |this, item, index| {
            let weight = weight(this, item, index);
            this.set(left, left - weight);
            this.set(passed, passed + left.at_least(0));
        });
        list.item(passed)
    }
}
