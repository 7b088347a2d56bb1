//! The longer operations on lists, each a function that is written only if the game needs it.

use super::layout::{WORD, header};
use super::lists::{NEARLY_SORTED, is, item, items, length, of};
use super::module::{COMPARED, NEXT_OBJECT, Writer};
use super::wasm::Width::{Byte, Half, Whole};
use super::wasm::{Term, Test, Value, Variable, max, min};
use crate::language::limits::{COMPARISONS, ITEMS};
use crate::language::tree::Arithmetic;
use crate::vm::bytecode::{ListOperation, TERM, row};

/// `none` has a 0 in every cell.
fn cell(row: Variable, place: usize) -> Value {
    row.equals(0).pick(0, item(row, place as i64))
}

impl Writer<'_> {
    pub(super) fn list_function(&mut self, operation: ListOperation, list: Variable, other: Variable, third: Variable) {
        use ListOperation::*;
        match operation {
            IndexOf => {
                self.when(is(list, header::POINTERS).fails(), |this| {
                    this.each(list, |this, item, place| this.give_if(item.equals(other), place + 1));
                    this.body.give(0);
                });
                self.each(list, |this, item, place| {
                    let is_same = this.are_equal(list, item, other);
                    this.give_if(is_same, place + 1);
                });
            }
            Same => self.same(list, other),
            Preferred => {
                let position = self.list_call(IndexOf, list, other, 0);
                self.body.give(item(list, max(position, 1) - 1));
            }
            Nearest => self.nearest(list, other),
            AnyDistinct => self.any_distinct(list, third),
            PickByWeight => self.pick_by_weight(list, other, third),
            At => self.each(list, |this, row, _| {
                let fits = cell(row, row::LOWEST).at_most(other).and(other.at_most(cell(row, row::HIGHEST)));
                this.give_if(row.differs_from(0).and(fits), row);
            }),
            Named => self.each(list, |this, row, _| {
                this.give_if(other.differs_from(0).and(cell(row, row::NAME).equals(other)), row)
            }),
            Copy => self.copy(list, third),
            Draw => {
                let place = self.scaled(third, length(list));
                self.take_out(list, place);
            }
            Remove => {
                let position = self.list_call(IndexOf, list, other, 0);
                self.bail_out_if(position.equals(0));
                self.take_out(list, position - 1);
            }
            Insert => {
                let place = self.body.keep(length(list));
                self.bail_out_if((third - 1).beyond(place));
                self.resize(list, place + 1);
                self.repeat_while(place.at_least(third), |this| {
                    this.put(list, place, item(list, place - 1));
                    this.body.set(place, place - 1);
                });
                self.put(list, place, other);
            }
            Extend | AddDice => {
                let (start, more) = (self.body.keep(length(list)), self.body.keep(length(other)));
                self.resize(list, start + more);
                let (from, to) = (self.body.keep(items(other)), self.body.keep(items(list) + start * WORD));
                self.times(more, |this, place| {
                    let mut value = (from + place * WORD).load(Whole, 0);
                    if operation == AddDice {
                        let factor = (place % TERM as i64).equals(TERM as i64 - 1).pick(third, 1);
                        value = this.checked(value, Arithmetic::Multiply, factor).into();
                    }
                    this.body.store(Whole, to + place * WORD, 0, value);
                });
            }
            Deal | DealIfWhole => self.each(other, |this, row, _| {
                let whole_tables = if operation == Deal { i64::MAX } else { this.layout.scratch };
                let has_copies = other.below(whole_tables).and(row.differs_from(0));
                this.times(has_copies.pick(item(row, third), 1), |this, _| this.push(list, row));
            }),
            Repeat => {
                let once = self.body.keep(length(list));
                self.bail_out_if(other.below(0));
                self.resize(list, min(other, ITEMS as i64 + 1) * once);
                let first = self.body.keep(items(list));
                self.times(length(list) - once, |this, place| {
                    this.body.store(Whole, first + (once + place) * WORD, 0, (first + place * WORD).load(Whole, 0));
                });
            }
            Sort => self.sort(list, third),
            Reverse => self.times(length(list) >> 1, |this, place| {
                let (opposite, early) = (this.body.keep(length(list) - 1 - place), this.body.keep(item(list, place)));
                this.put(list, place, item(list, opposite));
                this.put(list, opposite, early);
            }),
            Add | Pop | Clear | Truncate | Pick | AnyOption => unreachable!("these are written out"),
        }
    }

    fn give_if(&mut self, test: Test, result: impl Term) {
        self.when(test, |this| this.body.give(result));
    }

    /// Two items of this list.
    fn are_equal(&mut self, list: Variable, one: Variable, other: Variable) -> Test {
        let is_same = self.body.keep(one.equals(other));
        let are_objects = is(list, header::POINTERS).and(one.differs_from(0)).and(other.differs_from(0));
        self.when(is_same.equals(0).and(are_objects), |this| {
            this.when(of(one, header::SHAPE).at_most(header::POINTERS), |this| {
                // The interpreter may compare the same items a few times more often, so this stops well short of its limit.
                this.body.set(COMPARED, COMPARED + length(one) + 1);
                this.bail_out_if(COMPARED.above(COMPARISONS as i64 / 8));
                let contents = this.list_call(ListOperation::Same, one, other, 0);
                this.body.set(is_same, contents);
            });
        });
        is_same.differs_from(0)
    }

    fn same(&mut self, one: Variable, other: Variable) {
        self.give_if(one.equals(other), 1);
        self.give_if(of(one, header::SHAPE).above(header::POINTERS).or(length(one).differs_from(length(other))), 0);
        self.each(one, |this, ours, place| {
            let theirs = this.body.keep(item(other, place));
            let is_same = this.are_equal(one, ours, theirs);
            this.give_if(is_same.fails(), 0);
        });
        self.body.give(1);
    }

    fn nearest(&mut self, options: Variable, preferred: Variable) {
        let distance = |option: Variable| max(option, preferred) - min(option, preferred);
        self.give_if(length(options).equals(0), 0);
        let best = self.body.keep(item(options, 0));
        self.each(options, |this, option, _| {
            let wins_a_tie = distance(option).equals(distance(best)).and(option.below(best));
            this.body.set(best, distance(best).beyond(distance(option)).or(wins_a_tie).pick(option, best));
        });
        self.body.give(best);
    }

    fn any_distinct(&mut self, options: Variable, word: Variable) {
        let hand = self.body.keep(self.layout.hand);
        self.set_length(hand, 0);
        self.each(options, |this, option, place| {
            let position = this.list_call(ListOperation::IndexOf, options, option, 0);
            this.when(position.equals(place + 1), |this| this.push(hand, option));
        });
        let place = self.scaled(word, length(hand));
        self.body.give(item(hand, place));
    }

    /// The row is the number of running totals that the draw has reached, which needs no branch.
    fn pick_by_weight(&mut self, rows: Variable, weight_at: Variable, word: Variable) {
        let weight = |row: Variable| row.equals(0).pick(0, item(row, weight_at));
        let (total, place) = (self.body.keep(0), self.body.keep(0));
        self.each(rows, |this, row, _| {
            this.body.set(total, total + weight(row));
            this.bail_out_if((weight(row) | total).beyond(i64::from(i32::MAX)));
        });
        self.bail_out_if(total.equals(0));
        let left = self.scaled(word, total);
        self.each(rows, |this, row, _| {
            this.body.set(left, left - weight(row));
            this.body.set(place, place + left.at_least(0));
        });
        self.body.give(item(rows, place));
    }

    fn take_out(&mut self, list: Variable, place: impl Term) {
        let (gap, last) = (self.body.keep(items(list) + place.into() * WORD), self.body.keep(length(list) - 1));
        let (taken, end) = (self.body.keep(gap.load(Whole, 0)), self.body.keep(items(list) + last * WORD));
        self.set_length(list, last);
        self.repeat_while(gap.below(end), |this| {
            this.body.store(Whole, gap, 0, gap.load(Whole, WORD));
            this.body.set(gap, gap + WORD);
        });
        self.body.give(taken);
    }

    /// Shell's method, which for a short list is insertion.
    fn sort(&mut self, list: Variable, how: Variable) {
        let (first, count, gap) = (self.body.keep(items(list)), self.body.keep(length(list)), self.body.keep(1));
        self.repeat_while(how.differs_from(NEARLY_SORTED).and((gap * 32).below(count)), |this| {
            this.body.set(gap, gap * 3 + 1)
        });
        self.repeat_while(gap.above(0), |this| {
            this.times(count - gap, |this, place| {
                let earlier = this.body.keep(first + place * WORD);
                let moved = this.body.keep((earlier + gap * WORD).load(Whole, 0));
                // Items never lie at the very start of memory, so the place before the first can be read.
                this.repeat_while(earlier.at_least(first).and(earlier.load(Whole, 0).above(moved)), |this| {
                    this.body.store(Whole, earlier + gap * WORD, 0, earlier.load(Whole, 0));
                    this.body.set(earlier, earlier - gap * WORD);
                });
                this.body.store(Whole, earlier + gap * WORD, 0, moved);
            });
            this.body.set(gap, gap / 3);
        });
    }

    /// The objects from `first` on are all copies that this one `copy(…)` has made.
    fn copy(&mut self, original: Variable, first: Variable) {
        let copies = self.layout.copies;
        let note = |object: Variable| object * WORD + copies;
        let known = self.body.keep(note(original).load(Half, 0));
        self.give_if(original.equals(0), 0);
        let is_recent = known.at_least(first).and(known.below(NEXT_OBJECT));
        self.give_if(is_recent.and(note(known).load(Half, 4).equals(original)), known);

        let shape = self.body.keep(of(original, header::SHAPE));
        let copy = self.body.local();
        for is_a_record in [false, true] {
            let test = if is_a_record { shape.above(header::POINTERS) } else { shape.at_most(header::POINTERS) };
            self.when(test, |this| {
                let (made, _) = this.make(shape, length(original), length(original), is_a_record);
                this.body.set(copy, made);
            });
        }
        // What was once noted of the numbers that its fields now take must not be believed.
        self.times(NEXT_OBJECT - copy, |this, place| this.body.store(Half, (copy + place) * WORD + copies, 4, 0));
        self.body.store(Half, note(original), 0, copy);
        self.body.store(Half, note(copy), 4, original);
        self.each(original, |this, item, place| {
            let is_an_object =
                shape.above(header::POINTERS).pick((shape + place).load(Byte, 0), shape.equals(header::POINTERS));
            this.when(is_an_object.differs_from(0), |this| {
                let inner = this.list_call(ListOperation::Copy, item, 0, first);
                this.body.set(item, inner);
            });
            this.put(copy, place, item);
        });
        self.body.give(copy);
    }
}
