//! Emits the run-time helper functions for the longer list operations, such as searching, sorting and deep copying. A
//! module has only the helpers that its game calls.

use super::layout::{WORD, header};
use super::lists::{NEARLY_SORTED, has_shape, header_field, item, items, length};
use super::module::{COMPARED, NEXT_OBJECT, Writer};
use super::wasm::Width::{I64, U8, U32};
use super::wasm::{Condition, Operand, Value, Variable, max, min};
use crate::language::limits::{COMPARISONS, ITEMS};
use crate::language::operators::Arithmetic;
use crate::vm::bytecode::{ListOperation, TERM, row};

/// Loads a cell of a row, or 0 if the row is `none`.
fn cell(row: Variable, index: usize) -> Value {
    row.equals(0).select(0, item(row, index as i64))
}

impl Writer<'_> {
    /// Emits the body of the helper for one operation. `third` is a third operand or a random word.
    pub(super) fn list_function(&mut self, operation: ListOperation, list: Variable, other: Variable, third: Variable) {
        use ListOperation::*;
        match operation {
            IndexOf => {
                self.when(has_shape(list, header::POINTERS).negated(), |this| {
                    this.for_each_item(list, |this, item, index| this.return_if(item.equals(other), index + 1));
                    this.body.return_value(0);
                });
                self.for_each_item(list, |this, item, index| {
                    let is_same = this.are_equal(list, item, other);
                    this.return_if(is_same, index + 1);
                });
            }
            Same => self.same(list, other),
            Preferred => {
                let position = self.list_call(IndexOf, list, other, 0);
                self.body.return_value(item(list, max(position, 1) - 1));
            }
            Nearest => self.nearest(list, other),
            AnyDistinct => self.any_distinct(list, third),
            PickByWeight => self.pick_by_weight(list, other, third),
            At => self.for_each_item(list, |this, row, _| {
                let fits = cell(row, row::LOWEST).at_most(other).and(other.at_most(cell(row, row::HIGHEST)));
                this.return_if(row.differs_from(0).and(fits), row);
            }),
            Named => self.for_each_item(list, |this, row, _| {
                this.return_if(other.differs_from(0).and(cell(row, row::NAME).equals(other)), row)
            }),
            Copy => self.copy(list, third),
            Draw => {
                let index = self.scaled(third, length(list));
                self.remove_at(list, index);
            }
            Remove => {
                let position = self.list_call(IndexOf, list, other, 0);
                self.bail_out_if(position.equals(0));
                self.remove_at(list, position - 1);
            }
            Insert => {
                let index = self.body.bind(length(list));
                self.bail_out_if((third - 1).above_unsigned(index));
                self.resize(list, index + 1);
                self.repeat_while(index.at_least(third), |this| {
                    this.store_item(list, index, item(list, index - 1));
                    this.body.set(index, index - 1);
                });
                self.store_item(list, index, other);
            }
            Extend | AddDice => {
                let (start, more) = (self.body.bind(length(list)), self.body.bind(length(other)));
                self.resize(list, start + more);
                let (from, to) = (self.body.bind(items(other)), self.body.bind(items(list) + start * WORD));
                self.times(more, |this, index| {
                    let mut value = (from + index * WORD).load(I64, 0);
                    if operation == AddDice {
                        let factor = (index % TERM as i64).equals(TERM as i64 - 1).select(third, 1);
                        value = this.checked(value, Arithmetic::Multiply, factor).into();
                    }
                    this.body.store(I64, to + index * WORD, 0, value);
                });
            }
            Deal | DealIfWhole => self.for_each_item(other, |this, row, _| {
                let whole_tables = if operation == Deal { i64::MAX } else { this.layout.scratch };
                let has_copies = other.below(whole_tables).and(row.differs_from(0));
                this.times(has_copies.select(item(row, third), 1), |this, _| this.push(list, row));
            }),
            Repeat => {
                let once = self.body.bind(length(list));
                self.bail_out_if(other.below(0));
                self.resize(list, min(other, ITEMS as i64 + 1) * once);
                let first = self.body.bind(items(list));
                self.times(length(list) - once, |this, index| {
                    this.body.store(I64, first + (once + index) * WORD, 0, (first + index * WORD).load(I64, 0));
                });
            }
            Sort => self.sort(list, third),
            Reverse => self.times(length(list) >> 1, |this, index| {
                let (opposite, early) = (this.body.bind(length(list) - 1 - index), this.body.bind(item(list, index)));
                this.store_item(list, index, item(list, opposite));
                this.store_item(list, opposite, early);
            }),
            Add | Pop | Clear | Truncate | Pick | AnyOption => unreachable!("these are emitted inline"),
        }
    }

    fn return_if(&mut self, test: Condition, result: impl Operand) {
        self.when(test, |this| this.body.return_value(result));
    }

    /// Emits a test of whether two items of this list are equal: nested lists by their contents, and records by
    /// identity.
    pub(super) fn are_equal(&mut self, list: Variable, one: Variable, other: Variable) -> Condition {
        let is_same = self.body.bind(one.equals(other));
        let are_objects = has_shape(list, header::POINTERS).and(one.differs_from(0)).and(other.differs_from(0));
        self.when(is_same.equals(0).and(are_objects), |this| {
            this.when(header_field(one, header::SHAPE).at_most(header::POINTERS), |this| {
                // The interpreter may make a few times as many comparisons, so this bails out well short of the limit.
                this.body.set(COMPARED, COMPARED + length(one) + 1);
                this.bail_out_if(COMPARED.above(COMPARISONS as i64 / 8));
                let contents = this.list_call(ListOperation::Same, one, other, 0);
                this.body.set(is_same, contents);
            });
        });
        is_same.differs_from(0)
    }

    /// Returns whether two lists have equal contents.
    fn same(&mut self, one: Variable, other: Variable) {
        self.return_if(one.equals(other), 1);
        self.return_if(
            header_field(one, header::SHAPE).above(header::POINTERS).or(length(one).differs_from(length(other))),
            0,
        );
        self.for_each_item(one, |this, ours, index| {
            let theirs = this.body.bind(item(other, index));
            let is_same = this.are_equal(one, ours, theirs);
            this.return_if(is_same.negated(), 0);
        });
        self.body.return_value(1);
    }

    /// Returns the option that is nearest to `preferred`. The lower option wins a tie.
    fn nearest(&mut self, options: Variable, preferred: Variable) {
        let distance = |option: Variable| max(option, preferred) - min(option, preferred);
        self.return_if(length(options).equals(0), 0);
        let best = self.body.bind(item(options, 0));
        self.for_each_item(options, |this, option, _| {
            let wins_a_tie = distance(option).equals(distance(best)).and(option.below(best));
            this.body.set(best, distance(best).above_unsigned(distance(option)).or(wins_a_tie).select(option, best));
        });
        self.body.return_value(best);
    }

    /// Gathers the distinct options in the buffer, and returns the one that the random word selects.
    fn any_distinct(&mut self, options: Variable, word: Variable) {
        let buffer = self.body.bind(self.layout.buffer);
        self.set_length(buffer, 0);
        self.for_each_item(options, |this, option, index| {
            let position = this.list_call(ListOperation::IndexOf, options, option, 0);
            this.when(position.equals(index + 1), |this| this.push(buffer, option));
        });
        let index = self.scaled(word, length(buffer));
        self.body.return_value(item(buffer, index));
    }

    /// Returns a random row, in proportion to its weight. The row's index is the number of cumulative weights that the
    /// draw reaches, which is counted without a branch.
    fn pick_by_weight(&mut self, rows: Variable, weight_at: Variable, word: Variable) {
        let weight = |row: Variable| row.equals(0).select(0, item(row, weight_at));
        let (total, index) = (self.body.bind(0), self.body.bind(0));
        self.for_each_item(rows, |this, row, _| {
            this.body.set(total, total + weight(row));
            this.bail_out_if((weight(row) | total).above_unsigned(i64::from(i32::MAX)));
        });
        self.bail_out_if(total.equals(0));
        let left = self.scaled(word, total);
        self.for_each_item(rows, |this, row, _| {
            this.body.set(left, left - weight(row));
            this.body.set(index, index + left.at_least(0));
        });
        self.body.return_value(item(rows, index));
    }

    /// Removes and returns the item at this index, and shifts the later items down.
    fn remove_at(&mut self, list: Variable, index: impl Operand) {
        let (gap, last) = (self.body.bind(items(list) + index.into() * WORD), self.body.bind(length(list) - 1));
        let (taken, end) = (self.body.bind(gap.load(I64, 0)), self.body.bind(items(list) + last * WORD));
        self.set_length(list, last);
        self.repeat_while(gap.below(end), |this| {
            this.body.store(I64, gap, 0, gap.load(I64, WORD));
            this.body.set(gap, gap + WORD);
        });
        self.body.return_value(taken);
    }

    /// Shellsort, with the gaps 1, 4, 13, 40 and so on. For a short or nearly sorted list, it is a plain insertion
    /// sort.
    fn sort(&mut self, list: Variable, how: Variable) {
        let (first, count, gap) = (self.body.bind(items(list)), self.body.bind(length(list)), self.body.bind(1));
        self.repeat_while(how.differs_from(NEARLY_SORTED).and((gap * 32).below(count)), |this| {
            this.body.set(gap, gap * 3 + 1)
        });
        self.repeat_while(gap.above(0), |this| {
            this.times(count - gap, |this, index| {
                let earlier = this.body.bind(first + index * WORD);
                let moved = this.body.bind((earlier + gap * WORD).load(I64, 0));
                // `and` does not short-circuit, so this may load from before the first item. That is in bounds, as
                // items never lie at the very start of memory.
                this.repeat_while(earlier.at_least(first).and(earlier.load(I64, 0).above(moved)), |this| {
                    this.body.store(I64, earlier + gap * WORD, 0, earlier.load(I64, 0));
                    this.body.set(earlier, earlier - gap * WORD);
                });
                this.body.store(I64, earlier + gap * WORD, 0, moved);
            });
            this.body.set(gap, gap / 3);
        });
    }

    /// Returns a deep copy that preserves sharing. The objects from `first` on are the copies that this `copy(…)` has
    /// made so far.
    ///
    /// The forwarding table is never cleared. As in a sparse set, an entry is trusted only if it names one of those
    /// copies, and that copy's entry points back to the original.
    fn copy(&mut self, original: Variable, first: Variable) {
        let copies = self.layout.copies;
        let forwarding = |object: Variable| object * WORD + copies;
        let known = self.body.bind(forwarding(original).load(U32, 0));
        self.return_if(original.equals(0), 0);
        let is_recent = known.at_least(first).and(known.below(NEXT_OBJECT));
        self.return_if(is_recent.and(forwarding(known).load(U32, 4).equals(original)), known);

        let shape = self.body.bind(header_field(original, header::SHAPE));
        let copy = self.body.local();
        for is_a_record in [false, true] {
            let test = if is_a_record { shape.above(header::POINTERS) } else { shape.at_most(header::POINTERS) };
            self.when(test, |this| {
                let (made, _) = this.allocate(shape, length(original), length(original), is_a_record);
                this.body.set(copy, made);
            });
        }
        // Clear stale back pointers in every object number that the copy takes up, as its inline fields take some too.
        self.times(NEXT_OBJECT - copy, |this, index| this.body.store(U32, (copy + index) * WORD + copies, 4, 0));
        self.body.store(U32, forwarding(original), 0, copy);
        self.body.store(U32, forwarding(copy), 4, original);
        self.for_each_item(original, |this, item, index| {
            let is_an_object =
                shape.above(header::POINTERS).select((shape + index).load(U8, 0), shape.equals(header::POINTERS));
            this.when(is_an_object.differs_from(0), |this| {
                let inner = this.list_call(ListOperation::Copy, item, 0, first);
                this.body.set(item, inner);
            });
            this.store_item(copy, index, item);
        });
        self.body.return_value(copy);
    }
}
