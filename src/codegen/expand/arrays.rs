//! The operations on a list that is an [`Array`]. Searching and moving items take a few 16-byte vectors at a time, so
//! in a short list they need no loop.

use super::lists::List;
use super::{Expander, Known};
use crate::codegen::ir::{Access, Binary, Emit, Expr, Op, Operand, Slot, Type, Unary, Value, max, min};
use crate::codegen::list_layout::{Array, ListLayout, VECTOR};
use crate::codegen::memory::WORD;
use crate::codegen::passes::fuel;
use crate::language::operators::Comparison;
use crate::vm::profile::Extent;

impl Array {
    pub(super) fn items(self, list: List) -> Access {
        Access { slot: Slot::Items(list.class), width: self.width, offset: WORD }
    }

    /// The bytes that so many items take up.
    pub(super) fn offset(self, index: impl Operand) -> Expr {
        index.into() * self.width.bytes()
    }

    /// The index within a stride of each vector's first item.
    fn vectors(self) -> impl Iterator<Item = i64> {
        (0..self.stride).map(move |vector| vector * self.items_in_a_vector())
    }

    fn items_in_a_vector(self) -> i64 {
        VECTOR / self.width.bytes()
    }
}

impl Expander<'_> {
    /// A loop over the strides that hold the first `count` items, and over the first in any case. `body` is given the
    /// index of a stride's first item.
    fn for_each_stride(&mut self, array: Array, count: Value, body: impl Fn(&mut Self, Value)) {
        let (step, zero) = (array.stride * array.items_in_a_vector(), self.bind(0));
        body(self, zero);
        self.when(if array.capacity > step { count.above(step) } else { 0.into() }, 0.1, |this| {
            let (index, again) = (this.variable(step), this.begin_loop());
            this.builder.consume_fuel(array.stride * fuel::OF_AN_ITEM);
            let first = this.bind(index);
            body(this, first);
            this.set(index, first + step);
            this.jump_if(index.below(count), again, 0.5);
        });
    }

    /// Goes through the first `length` items with a bit for each that compares so with the value, which the layout must
    /// be able to hold.
    fn for_each_mask(
        &mut self,
        (list, array, length): (List, Array, Value),
        (comparison, value): (Comparison, Value),
        body: impl Fn(&mut Self, Expr, Value),
    ) {
        self.for_each_stride(array, length, |this, first| {
            let compare = |lane: i64| {
                Op::Compare(array.items(list), comparison).of([
                    list.address.into(),
                    array.offset(first + lane),
                    value.into(),
                ]) << lane
            };
            let bits = array.vectors().map(compare).fold(Expr::from(0), |all, more| all | more);
            let left = if array.capacity < 64 { length - first } else { min(length - first, 63) };
            let bits = this.bind(bits & ((Expr::from(1) << left) - 1));
            body(this, bits.into(), first);
        });
    }

    /// The lowest and the highest item that the layout holds, if the value may lie outside them.
    fn ends_passed(list: List, value: Known) -> Option<(i64, i64)> {
        let Extent { lowest, highest, .. } = list.layout.extent();
        (value.kind == Type::Number && !value.range.is_within(lowest, highest)).then_some((lowest, highest))
    }

    fn count_among(&mut self, items: (List, Array, Value), test: (Comparison, Value)) -> Value {
        let count = self.variable(0);
        self.for_each_mask(items, test, |this, bits, _| this.set(count, count + bits.unary(Unary::CountOnes)));
        self.bind(count)
    }

    /// The comparison is `==`, `>` or `>=`.
    pub(super) fn array_count(&mut self, list: List, array: Array, comparison: Comparison, value: Known) -> Expr {
        let length = self.length(list);
        let count = self.count_among((list, array, length), (comparison, value.value));
        let Some((lowest, highest)) = Self::ends_passed(list, value) else { return count.into() };
        let if_lower = if comparison == Comparison::Equal { self.bind(0) } else { length };
        value.lies_within(lowest, highest).select(count, value.below(0).select(if_lower, 0))
    }

    pub(super) fn array_index_of(&mut self, list: List, array: Array, sought: Known) -> Expr {
        let (position, done) = (self.variable(0), self.label());
        if let Some((lowest, highest)) = Self::ends_passed(list, sought) {
            self.jump_if(sought.lies_within(lowest, highest).equals(0), done, 0.0);
        }
        let length = self.length(list);
        self.for_each_mask((list, array, length), (Comparison::Equal, sought.value), |this, bits, first| {
            this.set(position, (&bits).select(first + (&bits).unary(Unary::TrailingZeros) + 1, 0));
            this.jump_if(bits, done, 0.9);
        });
        self.place(done);
        position.into()
    }

    fn copy_vector(&mut self, list: List, array: Array, to: Expr, (source, from): (Value, Expr)) {
        self.run(Op::Copy(array.items(list)).of([
            list.address.into(),
            array.offset(to),
            source.into(),
            array.offset(from),
        ]));
    }

    /// Copies `count` items from an array of the same width, which may be this one if they move down.
    pub(super) fn copy_items(
        &mut self,
        (list, array): (List, Array),
        to: Expr,
        (source, from): (Value, Expr),
        count: Value,
    ) {
        self.for_each_stride(array, count, |this, first| {
            array
                .vectors()
                .for_each(|lane| this.copy_vector(list, array, &to + first + lane, (source, &from + first + lane)))
        });
    }

    pub(super) fn array_remove(&mut self, list: List, array: Array, index: Value) {
        let length = self.length(list);
        let (length, later) = (self.bind(length - 1), self.bind(length - 1 - index));
        self.copy_items((list, array), index.into(), (list.address, index + 1), later);
        self.run(list.header().store(list.address, 0, length));
    }

    /// The later items move up a vector at a time, from the last.
    pub(super) fn array_insert(&mut self, list: List, array: Array, index: Value, item: Value) {
        let (length, step) = (self.length(list), array.items_in_a_vector());
        if array.capacity > step {
            let first = self.variable(index + (max(length - index - 1, 0) & -step));
            self.repeat_while(first.above(index), |this| {
                this.builder.consume_fuel(fuel::OF_AN_ITEM);
                this.copy_vector(list, array, first + 1, (list.address, first.into()));
                this.set(first, first - step);
            });
        }
        self.copy_vector(list, array, index + 1, (list.address, index.into()));
        self.set_item(list, index, item);
        self.run(list.header().store(list.address, 0, length + 1));
    }

    /// Appends an array of the same width. Returns false for any other list, and for a short constant, which is better
    /// appended one item at a time.
    pub(super) fn array_extend(&mut self, list: List, array: Array, other: List) -> bool {
        let is_short = self.constant_items(other).is_some_and(|items| items.len() <= 4);
        if is_short || !matches!(other.layout, ListLayout::Array(it) if it.width == array.width) {
            return false;
        }
        let [ours, theirs] = [list, other].map(|it| self.length(it));
        self.require_room(list, ours + theirs);
        self.copy_items((list, array), ours.into(), (other.address, 0.into()), theirs);
        self.run(list.header().store(list.address, 0, ours + theirs));
        true
    }

    pub(super) fn array_sort(&mut self, list: List, array: Array) {
        const MOST_VECTORS_TO_RANK: i64 = 16;
        if array.capacity <= MOST_VECTORS_TO_RANK * array.items_in_a_vector() {
            self.rank_sort(list, array)
        } else {
            self.shellsort(list)
        }
    }

    /// Each item's place is the number of items that are lower, or are equal and earlier. No branch depends on the
    /// items.
    fn rank_sort(&mut self, list: List, array: Array) {
        let (length, address) = (self.length(list), self.bind(Op::Allocate(list.layout.bytes(), None).of([])));
        let unsorted = self.list(address, list.class);
        self.copy_items((unsorted, array), 0.into(), (list.address, 0.into()), length);
        self.times(length, |this, index| {
            let item = this.item(unsorted, index).value;
            let not_lower = this.count_among((unsorted, array, length), (Comparison::AtLeast, item));
            let equal_and_earlier = this.count_among((unsorted, array, index), (Comparison::Equal, item));
            let place = this.bind(length - not_lower + equal_and_earlier);
            this.builder.consume_fuel(fuel::OF_AN_ITEM);
            this.set_item(list, place, item);
        });
    }

    /// Shellsort, with the gaps 1, 4, 13, 40 and so on.
    fn shellsort(&mut self, list: List) {
        let (length, gap) = (self.length(list), self.variable(1));
        self.repeat_while((gap * 32).below(length), |this| this.set(gap, gap * 3 + 1));
        self.repeat_while(gap.truth(), |this| {
            this.times(length - gap, |this, earlier| {
                let later = this.bind(earlier + gap);
                let (moved, hole, is_placed) = (this.item(list, later), this.variable(later), this.label());
                let again = this.begin_loop();
                this.builder.consume_fuel(fuel::OF_AN_ITEM);
                let (to, from) = (this.bind(hole), this.bind(hole - gap));
                let passed = this.item(list, from);
                this.jump_if(passed.at_most(moved), is_placed, 0.5);
                this.set_item(list, to, passed.value);
                this.set(hole, from);
                this.jump_if(from.at_least(gap), again, 0.9);
                this.place(is_placed);
                let hole = this.bind(hole);
                this.set_item(list, hole, moved.value);
            });
            this.set(gap, gap.binary(Binary::DivideUnsigned, 3));
        });
    }
}
