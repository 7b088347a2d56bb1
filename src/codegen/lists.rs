//! Emits the code that allocates, reads and changes lists, decks and records. Compiled code uses bump allocation and
//! has no garbage collector: nothing is freed until the next trial.

use super::layout::{WORD, header};
use super::module::{AGENT_DICE, Callee, NEXT_ITEM, NEXT_OBJECT, Writer};
use super::wasm::Width::{I64, U32};
use super::wasm::{Condition, Operand, Value, Variable, min};
use crate::language::limits::ITEMS;
use crate::vm::bytecode::{ListOperation, Register, Shape};

/// The capacity of a new, empty list.
const INITIAL_CAPACITY: i64 = 8;
/// The third operand that tells [`ListOperation::Sort`] that only the list's last item is out of order.
pub const NEARLY_SORTED: i64 = 1;

/// Loads a field of an object's [`header`].
pub fn header_field(object: impl Operand, field: i64) -> Value {
    (object.into() * header::SIZE).load(U32, field)
}

/// The address of an object's items.
pub fn items(object: impl Operand) -> Value {
    header_field(object, header::ITEMS)
}

pub fn length(object: impl Operand) -> Value {
    header_field(object, header::LENGTH)
}

/// Loads the item at this index, from 0, with no bounds check.
pub fn item(object: impl Operand, index: impl Operand) -> Value {
    (items(object) + index.into() * WORD).load(I64, 0)
}

pub fn has_shape(object: impl Operand, shape: i64) -> Condition {
    header_field(object, header::SHAPE).equals(shape)
}

impl Writer<'_> {
    fn set_header(&mut self, object: impl Operand, field: i64, value: impl Operand) {
        self.body.store(U32, object.into() * header::SIZE, field, value);
    }

    pub(super) fn set_length(&mut self, list: impl Operand, length: impl Operand) {
        self.set_header(list, header::LENGTH, length);
    }

    pub(super) fn copy_shape(&mut self, from: impl Operand, to: impl Operand) {
        self.set_header(to, header::SHAPE, header_field(from, header::SHAPE));
    }

    pub(super) fn store_item(&mut self, list: impl Operand, index: impl Operand, value: impl Operand) {
        self.body.store(I64, items(list) + index.into() * WORD, 0, value);
    }

    /// Emits a loop over a list. `write` emits the body, and is given the item and its index. The body must not grow
    /// the list.
    pub(super) fn for_each_item(&mut self, list: impl Operand, write: impl FnOnce(&mut Self, Variable, Variable)) {
        let list = self.body.bind(list);
        let first = self.body.bind(items(list));
        self.times(length(list), |this, index| {
            let item = this.body.bind((first + index * WORD).load(I64, 0));
            write(this, item, index);
        });
    }

    /// Emits code that bails out if the list is a constant object.
    pub(super) fn check_mutable(&mut self, list: impl Operand) {
        self.bail_out_if(list.below(self.layout.scratch));
    }

    /// Emits a bump allocation, and returns the object's number and the address of its items. If `is_inline`, the items
    /// directly follow the header, in the space of the next few headers. Otherwise they are in the arena.
    pub(super) fn allocate(
        &mut self,
        shape: impl Operand,
        length: impl Operand,
        capacity: impl Operand,
        is_inline: bool,
    ) -> (Variable, Variable) {
        let (object, capacity) = (self.body.bind(NEXT_OBJECT), self.body.bind(capacity));
        let (first, next) = if is_inline {
            (self.body.bind((object + 1) * header::SIZE), object + ((capacity + 3) >> 1))
        } else {
            let first = self.body.bind(NEXT_ITEM);
            self.body.set(NEXT_ITEM, first + capacity * WORD);
            (first, object + 1)
        };
        self.bail_out_if((&next).above(self.layout.object_limit()));
        self.body.set(NEXT_OBJECT, next);
        self.body.store(I64, object * header::SIZE, header::ITEMS, first | length.into() << 32);
        self.body.store(I64, object * header::SIZE, header::CAPACITY, capacity | shape.into() << 32);
        (object, first)
    }

    pub(super) fn new_list(&mut self, shape: Shape) -> Variable {
        self.allocate(self.layout.shape(shape), 0, INITIAL_CAPACITY, false).0
    }

    /// Emits the allocation of an object with these items, stored inline.
    pub(super) fn construct(&mut self, shape: Shape, values: Vec<Value>) -> Variable {
        let (object, first) = self.allocate(self.layout.shape(shape), values.len() as i64, values.len() as i64, true);
        (0..).zip(values).for_each(|(index, value)| self.body.store(I64, first, WORD * index, value));
        object
    }

    /// Emits a copy of a constant list. Its items are loaded at run time and not folded, because they may be
    /// parameters.
    pub(super) fn duplicate(&mut self, original: Register) -> Variable {
        let number = self.code.constants.iter().find(|(register, _)| *register == original).map_or(0, |it| it.1);
        let object = &self.code.objects[number as usize];
        if object.items.len() > INITIAL_CAPACITY as usize {
            return self.list_call(ListOperation::Copy, number, 0, NEXT_OBJECT);
        }
        let first = self.body.bind(items(number));
        self.construct(
            object.shape,
            (0..object.items.len() as i64).map(|index| first.load(I64, WORD * index)).collect(),
        )
    }

    /// Emits the body of [`Callee::Grow`], which moves a list's items to new space in the arena. The new capacity is
    /// twice `wanted`, up to the limit on items.
    pub(super) fn grow(&mut self, list: Variable, wanted: Variable) {
        self.check_mutable(list);
        self.bail_out_if(wanted.above(ITEMS as i64));
        let (first, capacity) = (self.body.bind(NEXT_ITEM), self.body.bind(min(wanted * 2, ITEMS as i64)));
        self.body.set(NEXT_ITEM, first + capacity * WORD);
        self.for_each_item(list, |this, item, index| this.body.store(I64, first + index * WORD, 0, item));
        self.set_header(list, header::ITEMS, first);
        self.set_header(list, header::CAPACITY, capacity);
    }

    /// Emits code that sets a list's length, and grows the list if need be. Any new items are uninitialised.
    pub(super) fn resize(&mut self, list: Variable, wanted: impl Operand) {
        let wanted = self.body.bind(wanted);
        self.when(wanted.above(header_field(list, header::CAPACITY)), |this| {
            this.call(Callee::Grow, &[list.into(), wanted.into()]);
        });
        self.set_length(list, wanted);
    }

    pub(super) fn push(&mut self, list: impl Operand, value: impl Operand) {
        let (list, value) = (self.body.bind(list), self.body.bind(value));
        let index = self.body.bind(length(list));
        self.resize(list, index + 1);
        self.store_item(list, index, value);
    }

    /// Emits a conditional push onto a list that has just been made. A scratch list already has the largest capacity,
    /// so a push onto it needs no growth and no branch on `is_wanted`.
    pub(super) fn push_on_fresh(&mut self, list: Register, item: Register, is_wanted: Condition) {
        let value = self.get(item);
        let Some(&list) = self.scratch.get(&list) else {
            let list = self.get(list);
            return self.when(is_wanted, |this| this.push(list, value));
        };
        let index = self.body.bind(length(list));
        self.bail_out_if(index.at_least(ITEMS as i64));
        self.body.store(I64, index * WORD, self.layout.items_of_scratch(list), value);
        self.set_length(list, index + is_wanted);
    }

    /// Emits a call to the helper function for a list operation.
    pub(super) fn list_call(
        &mut self,
        operation: ListOperation,
        list: impl Operand,
        other: impl Operand,
        third: impl Operand,
    ) -> Variable {
        self.call(Callee::List(operation), &[list.into(), other.into(), third.into()])
    }

    /// Emits a list operation: inline if it is short, and otherwise as a call to its helper function.
    pub(super) fn on_list(&mut self, operation: ListOperation, to: Register, list: Register, other: Register) {
        use ListOperation::*;
        let (list, other) = (self.get(list), self.get(other));
        let list = self.body.bind(list);
        if matches!(operation, Pick | PickByWeight | Draw | Pop | Preferred | AnyOption | AnyDistinct) {
            self.bail_out_if(length(list).equals(0));
        }
        if matches!(
            operation,
            Add | Insert
                | Remove
                | Pop
                | Clear
                | Extend
                | Deal
                | DealIfWhole
                | AddDice
                | Repeat
                | Sort
                | Reverse
                | Truncate
                | Draw
        ) {
            self.check_mutable(list);
        }
        let third: Value = match operation {
            Pick | PickByWeight | Draw => self.random_word(self.dice).into(),
            AnyOption | AnyDistinct => self.random_word(AGENT_DICE).into(),
            Insert | AddDice | Deal | DealIfWhole => self.get(to),
            Copy => NEXT_OBJECT.into(),
            Add | Remove | Pop | Clear | Extend | Repeat | Sort | Reverse | Truncate | IndexOf | Same | At | Named
            | Nearest | Preferred => 0.into(),
        };
        let value: Value = match operation {
            Pick | AnyOption => item(list, self.scaled(third, length(list))),
            Pop => {
                self.set_length(list, length(list) - 1);
                item(list, length(list))
            }
            Clear => return self.set_length(list, 0),
            Truncate => {
                self.bail_out_if((&other).below(0));
                return self.set_length(list, min(length(list), other));
            }
            Add => {
                self.push(list, other);
                self.consume_fuel(length(list) >> 2);
                return self.keep_sorted(list, NEARLY_SORTED);
            }
            Insert | Remove | Extend | Deal | DealIfWhole | AddDice | Repeat | Sort | Reverse | IndexOf | Same
            | Copy | Draw | PickByWeight | At | Named | Nearest | Preferred | AnyDistinct => {
                let value = self.list_call(operation, list, other, third);
                self.consume_fuel(if operation == AnyDistinct { length(list) * length(list) } else { length(list) });
                if matches!(operation, Insert | Extend | Deal | DealIfWhole | AddDice | Repeat | Sort | Reverse) {
                    return self.keep_sorted(list, 0);
                }
                value.into()
            }
        };
        self.set(to, value);
    }

    /// Emits code that sorts the list again if it is a deck. `how` is [`NEARLY_SORTED`] or 0.
    fn keep_sorted(&mut self, list: Variable, how: i64) {
        self.when(has_shape(list, header::SORTED), |this| {
            this.list_call(ListOperation::Sort, list, 0, how);
        });
    }
}
