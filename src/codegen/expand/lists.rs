//! Expands the operations on lists. What depends on the layout is in [`packed`](super::packed) and
//! [`arrays`](super::arrays).

use super::{Expander, Known};
use crate::codegen::ir::{Access, Cause, Class, Emit, Expr, ListOp, Op, Operand, Slot, Type, Value, max};
use crate::codegen::list_layout::{ListLayout, Packed};
use crate::codegen::passes::fuel;
use crate::codegen::passes::range::Range;
use crate::language::operators::Comparison;

#[derive(Clone, Copy)]
pub(super) struct List {
    pub address: Value,
    pub class: Class,
    pub layout: ListLayout,
    /// The index of the constant list that it plainly is.
    pub object: Option<i64>,
}

impl List {
    /// The access to its first word.
    pub fn header(self) -> Access {
        Slot::Header(self.class).at(0)
    }
}

impl Expander<'_> {
    pub(super) fn list(&self, address: Value, class: Class) -> List {
        List { address, class, layout: self.image.class(class).layout, object: None }
    }

    fn known_list(&self, known: Known) -> List {
        let Type::List(class) = known.kind else { unreachable!("inference has made it a list") };
        List { object: known.object, ..self.list(known.value, class) }
    }

    pub(super) fn on_a_list(&mut self, operation: ListOp, operands: &[Known], result: Type) -> Expr {
        use ListOp::*;
        let list = |this: &Self, at: usize| this.known_list(operands[at]);
        match operation {
            New(_) => {
                let Type::List(class) = result else { unreachable!("inference has made it a list") };
                let address = self.bind(Op::Allocate(self.image.class(class).layout.bytes(), None).of([]));
                self.run(self.list(address, class).header().store(address, 0, 0));
                return address.into();
            }
            IsConstant => {
                let lists = &self.image.class(list(self, 0).class).lists;
                let may_be = lists.may_be_none || !lists.objects.is_empty();
                return if may_be { operands[0].below(self.image.constants.end) } else { 0.into() };
            }
            Length => return self.guessed_length(list(self, 0)),
            Item => return self.item(list(self, 0), operands[1].value).into(),
            Count(comparison) => return self.count(list(self, 0), comparison, operands[1]),
            IndexOf => return self.index_of(list(self, 0), operands[1]),
            Same => return self.same(list(self, 0), list(self, 1)),
            Copy => return self.deep_copy(operands[0]),
            RowSize => return super::tables::row_size(list(self, 0), operands[1].value),
            FindTable(number) => return self.find_table(number, operands[0], operands[1].value),
            SetItem => {
                self.require_fit(list(self, 0), operands[2], 1.into());
                self.set_item(list(self, 0), operands[1].value, operands[2].value);
            }
            Add => self.add(list(self, 0), operands[1], operands[2].value),
            Insert if self.is_sorted(list(self, 0)) => {
                let always = self.bind(1);
                self.add(list(self, 0), operands[2], always);
            }
            Insert => self.insert(list(self, 0), operands[1].value, operands[2]),
            RemoveAt => match list(self, 0).layout {
                ListLayout::Packed(packed) => self.packed_remove(list(self, 0), packed, operands[1].value),
                ListLayout::Array(array) => self.array_remove(list(self, 0), array, operands[1].value),
            },
            Truncate => self.truncate(list(self, 0), operands[1].value),
            Extend => self.extend(list(self, 0), list(self, 1)),
            Sort | Reverse if self.is_sorted(list(self, 0)) => {}
            Sort => self.sort(list(self, 0)),
            Reverse => self.reverse(list(self, 0)),
            SetFaces => self.set_faces(list(self, 0), operands[1].value),
        }
        0.into()
    }

    fn is_sorted(&self, list: List) -> bool {
        self.image.class(list.class).lists.is_sorted
    }

    /// The items of a constant list of numbers.
    pub(super) fn constant_items(&self, list: List) -> Option<&[i64]> {
        let object = list.object.filter(|_| self.image.class(list.class).lists.item == Type::Number)?;
        Some(&self.facts.code.objects[object as usize].items)
    }

    pub(super) fn length(&mut self, list: List) -> Value {
        let length = match (self.constant_items(list), list.layout) {
            (Some(items), _) => (items.len() as i64).into(),
            (None, ListLayout::Packed(packed)) => self.word(list, packed) >> Packed::LENGTH,
            (None, ListLayout::Array(_)) => list.header().load(list.address, 0),
        };
        self.bind(length)
    }

    fn guessed_length(&mut self, list: List) -> Expr {
        let (length, class) = (self.length(list), self.image.class(list.class));
        let is_proved = class.lengths.most == Some(class.lengths.least);
        let Some(usual) = class.usual_length.filter(|_| self.may_guess && !is_proved) else { return length.into() };
        let cause = Cause::SlowPath(class.lists.origins[0]);
        self.run(Op::Guard(cause).of([length.equals(usual as i64)]));
        (usual as i64).into()
    }

    pub(super) fn item(&mut self, list: List, index: Value) -> Known {
        let constant = self.constant(index).and_then(|index| self.constant_items(list)?.get(index as usize).copied());
        let item = match (constant, list.layout) {
            (Some(item), _) => item.into(),
            (None, ListLayout::Packed(packed)) => packed.item_of(self.word(list, packed), index),
            (None, ListLayout::Array(array)) => array.items(list).load(list.address, array.offset(index)),
        };
        Known { kind: self.image.class(list.class).lists.item, ..self.number(item, self.range_of_items(list)) }
    }

    /// What analysis has proved of a list's items, within what its layout can hold.
    pub(super) fn range_of_items(&self, list: List) -> Range {
        let held = Range::of_a_layout(list.layout);
        let both = self.facts.ranges.of_items(list.class).intersection(held);
        if both.is_empty() { held } else { both }
    }

    pub(super) fn set_item(&mut self, list: List, index: Value, item: Value) {
        match list.layout {
            ListLayout::Packed(packed) => self.packed_set(list, packed, index, item),
            ListLayout::Array(array) => self.run(array.items(list).store(list.address, array.offset(index), item)),
        }
    }

    /// A loop over the items that a list has now.
    pub(super) fn for_each(&mut self, list: List, mut body: impl FnMut(&mut Self, Known, Value)) {
        let length = self.length(list);
        self.times(length, |this, index| {
            this.builder.consume_fuel(fuel::OF_AN_ITEM);
            let item = this.item(list, index);
            body(this, item, index);
        });
    }

    /// Guards the guess at the range of a list's items.
    fn require_fit(&mut self, list: List, item: Known, is_wanted: Expr) {
        let extent = list.layout.extent();
        if item.kind == Type::Number && !item.range.is_within(extent.lowest, extent.highest) {
            self.run(
                Op::Guard(Cause::Item(list.class))
                    .of([is_wanted.equals(0) | item.lies_within(extent.lowest, extent.highest)]),
            );
        }
    }

    /// Guards the guess at a list's capacity. At the language's limit on items, it is no guess.
    pub(super) fn require_room(&mut self, list: List, length: impl Operand) {
        let capacity = list.layout.extent().longest;
        let cause = if capacity < crate::language::limits::ITEMS { Cause::Length(list.class) } else { Cause::Other };
        if self.image.class(list.class).lengths.most.is_none() {
            self.run(Op::Guard(cause).of([length.at_most(capacity as i64)]));
        }
    }

    fn count(&mut self, list: List, comparison: Comparison, value: Known) -> Expr {
        match (comparison, list.layout) {
            (Comparison::Unequal | Comparison::Less | Comparison::AtMost, _) => {
                self.length(list) - self.count(list, comparison.negated(), value)
            }
            (_, ListLayout::Packed(packed)) => self.packed_count(list, packed, comparison, value),
            (_, ListLayout::Array(array)) => self.array_count(list, array, comparison, value),
        }
    }

    fn index_of(&mut self, list: List, sought: Known) -> Expr {
        match (self.image.class(list.class).lists.item, list.layout) {
            (Type::List(class), _) => {
                let (position, done) = (self.variable(0), self.label());
                self.for_each(list, |this, item, index| {
                    let are_equal = this.are_equal(class, item.value, sought.value);
                    this.when(are_equal, 0.1, |this| {
                        this.set(position, index + 1);
                        this.jump(done);
                    });
                });
                self.place(done);
                position.into()
            }
            (_, ListLayout::Packed(packed)) => self.packed_index_of(list, packed, sought),
            (_, ListLayout::Array(array)) => self.array_index_of(list, array, sought),
        }
    }

    fn add(&mut self, list: List, item: Known, is_wanted: Value) {
        if !self.is_sorted(list) {
            return self.push(list, item, is_wanted);
        }
        self.when(is_wanted, 0.5, |this| this.insert_in_order(list, item));
    }

    /// Puts an item at the end, even of a deck.
    fn push(&mut self, list: List, item: Known, is_wanted: Value) {
        let length = self.length(list);
        self.require_fit(list, item, is_wanted.into());
        self.require_room(list, length + is_wanted);
        match list.layout {
            ListLayout::Packed(packed) => self.packed_push(list, packed, item.value, is_wanted),
            ListLayout::Array(_) => {
                self.set_item(list, length, item.value);
                self.run(list.header().store(list.address, 0, length + is_wanted));
            }
        }
    }

    fn insert_in_order(&mut self, list: List, item: Known) {
        let done = self.label();
        // A deck is mostly dealt in order, and an array is slow to search straight after it has been written.
        if let ListLayout::Array(_) = list.layout {
            let (length, always) = (self.length(list), self.bind(1));
            let last = self.bind(max(length - 1, 0));
            let goes_last = self.item(list, last).at_most(item);
            self.when(goes_last, 0.99, |this| {
                this.push(list, item, always);
                this.jump(done);
            });
        }
        let index = self.count(list, Comparison::AtMost, item);
        let index = self.bind(index);
        self.insert(list, index, item);
        self.place(done);
    }

    fn insert(&mut self, list: List, index: Value, item: Known) {
        let length = self.length(list);
        self.require_fit(list, item, 1.into());
        self.require_room(list, length + 1);
        match list.layout {
            ListLayout::Packed(packed) => self.packed_insert(list, packed, index, item.value),
            ListLayout::Array(array) => self.array_insert(list, array, index, item.value),
        }
    }

    fn truncate(&mut self, list: List, length: Value) {
        match list.layout {
            ListLayout::Packed(packed) => self.packed_truncate(list, packed, length),
            ListLayout::Array(_) => self.run(list.header().store(list.address, 0, length)),
        }
    }

    /// The two may be the same list.
    fn extend(&mut self, list: List, other: List) {
        const MOST_INSERTED_ONE_BY_ONE: i64 = 15;
        let (always, is_sorted) = (self.bind(1), self.is_sorted(list));
        if is_sorted && list.class != other.class && other.layout.extent().longest as i64 <= MOST_INSERTED_ONE_BY_ONE {
            return self.for_each(other, |this, item, _| this.insert_in_order(list, item));
        }
        let is_done = match list.layout {
            ListLayout::Packed(packed) => self.packed_extend(list, packed, other),
            ListLayout::Array(array) => self.array_extend(list, array, other),
        };
        if !is_done {
            self.for_each(other, |this, item, _| this.push(list, item, always));
        }
        is_sorted.then(|| self.sort(list));
    }

    fn sort(&mut self, list: List) {
        let packed = match list.layout {
            ListLayout::Packed(packed) => packed,
            ListLayout::Array(array) => return self.array_sort(list, array),
        };
        let (length, word, zero) = (self.length(list), self.word(list, packed), self.bind(0));
        self.truncate(list, zero);
        self.times(length, |this, index| {
            let item = this.number(packed.item_of(word, index), this.range_of_items(list));
            this.insert_in_order(list, item);
        });
    }

    fn reverse(&mut self, list: List) {
        let length = self.length(list);
        self.times(length >> 1, |this, early| {
            this.builder.consume_fuel(fuel::OF_AN_ITEM);
            let late = this.bind(length - 1 - early);
            let [first, second] = [early, late].map(|index| this.item(list, index).value);
            this.set_item(list, early, second);
            this.set_item(list, late, first);
        });
    }
}
