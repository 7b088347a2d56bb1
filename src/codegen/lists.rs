//! Lists, decks and records. Nothing is freed within a trial, so making one is two additions.

use super::layout::{WORD, header};
use super::module::{AGENT_DICE, Callee, NEXT_ITEM, NEXT_OBJECT, Writer};
use super::wasm::Width::{Half, Whole};
use super::wasm::{Term, Test, Value, Variable, min};
use crate::language::limits::ITEMS;
use crate::vm::bytecode::{ListOperation, Register, Shape};

/// How many items a new list has room for.
const ROOM: i64 = 8;
/// What [`ListOperation::Sort`] is given for a list that has only its last item out of place.
pub const NEARLY_SORTED: i64 = 1;

pub fn of(object: impl Term, field: i64) -> Value {
    (object.into() * header::SIZE).load(Half, field)
}

/// Their address.
pub fn items(object: impl Term) -> Value {
    of(object, header::ITEMS)
}

pub fn length(object: impl Term) -> Value {
    of(object, header::LENGTH)
}

/// From 0, and unchecked.
pub fn item(object: impl Term, place: impl Term) -> Value {
    (items(object) + place.into() * WORD).load(Whole, 0)
}

pub fn is(object: impl Term, shape: i64) -> Test {
    of(object, header::SHAPE).equals(shape)
}

impl Writer<'_> {
    fn set_header(&mut self, object: impl Term, field: i64, value: impl Term) {
        self.body.store(Half, object.into() * header::SIZE, field, value);
    }

    pub(super) fn set_length(&mut self, list: impl Term, length: impl Term) {
        self.set_header(list, header::LENGTH, length);
    }

    pub(super) fn put(&mut self, list: impl Term, place: impl Term, value: impl Term) {
        self.body.store(Whole, items(list) + place.into() * WORD, 0, value);
    }

    /// With each item and its place. The list does not grow meanwhile.
    pub(super) fn each(&mut self, list: impl Term, write: impl FnOnce(&mut Self, Variable, Variable)) {
        let list = self.body.keep(list);
        let first = self.body.keep(items(list));
        self.times(length(list), |this, place| {
            let item = this.body.keep((first + place * WORD).load(Whole, 0));
            write(this, item, place);
        });
    }

    pub(super) fn check_it_may_change(&mut self, list: impl Term) {
        self.bail_out_if(list.below(self.layout.scratch));
    }

    /// The object, and the address of its items. Those that lie right after it take the place of further headers.
    pub(super) fn make(
        &mut self,
        shape: impl Term,
        length: impl Term,
        room: impl Term,
        is_in_one_piece: bool,
    ) -> (Variable, Variable) {
        let (object, room) = (self.body.keep(NEXT_OBJECT), self.body.keep(room));
        let (first, next) = if is_in_one_piece {
            (self.body.keep((object + 1) * header::SIZE), object + ((room + 3) >> 1))
        } else {
            let first = self.body.keep(NEXT_ITEM);
            self.body.set(NEXT_ITEM, first + room * WORD);
            (first, object + 1)
        };
        self.bail_out_if((&next).above(self.layout.last()));
        self.body.set(NEXT_OBJECT, next);
        self.body.store(Whole, object * header::SIZE, header::ITEMS, first | length.into() << 32);
        self.body.store(Whole, object * header::SIZE, header::ROOM, room | shape.into() << 32);
        (object, first)
    }

    pub(super) fn new_list(&mut self, shape: Shape) -> Variable {
        self.make(self.layout.shape(shape), 0, ROOM, false).0
    }

    pub(super) fn gather(&mut self, shape: Shape, values: Vec<Value>) -> Variable {
        let (object, first) = self.make(self.layout.shape(shape), values.len() as i64, values.len() as i64, true);
        (0..).zip(values).for_each(|(place, value)| self.body.store(Whole, first, WORD * place, value));
        object
    }

    /// Its items are read in play, as they may be parameters.
    pub(super) fn duplicate(&mut self, original: Register) -> Variable {
        let number = self.code.constants.iter().find(|(register, _)| *register == original).map_or(0, |it| it.1);
        let object = &self.code.objects[number as usize];
        if object.items.len() > ROOM as usize {
            return self.list_call(ListOperation::Copy, number, 0, NEXT_OBJECT);
        }
        let first = self.body.keep(items(number));
        self.gather(object.shape, (0..object.items.len() as i64).map(|place| first.load(Whole, WORD * place)).collect())
    }

    /// Moves a list's items to where there is room for so many.
    pub(super) fn grow(&mut self, list: Variable, wanted: Variable) {
        self.check_it_may_change(list);
        self.bail_out_if(wanted.above(ITEMS as i64));
        let (first, room) = (self.body.keep(NEXT_ITEM), self.body.keep(min(wanted * 2, ITEMS as i64)));
        self.body.set(NEXT_ITEM, first + room * WORD);
        self.each(list, |this, item, place| this.body.store(Whole, first + place * WORD, 0, item));
        self.set_header(list, header::ITEMS, first);
        self.set_header(list, header::ROOM, room);
    }

    /// The new items are yet to be put.
    pub(super) fn resize(&mut self, list: Variable, wanted: impl Term) {
        let wanted = self.body.keep(wanted);
        self.when(wanted.above(of(list, header::ROOM)), |this| {
            this.call(Callee::Grow, &[list.into(), wanted.into()]);
        });
        self.set_length(list, wanted);
    }

    pub(super) fn push(&mut self, list: impl Term, value: impl Term) {
        let (list, value) = (self.body.keep(list), self.body.keep(value));
        let place = self.body.keep(length(list));
        self.resize(list, place + 1);
        self.put(list, place, value);
    }

    /// A scratch list has all the room that a list may have.
    pub(super) fn push_on_fresh(&mut self, list: Register, item: Register, is_wanted: Test) {
        let value = self.get(item);
        let Some(&list) = self.scratch.get(&list) else {
            let list = self.get(list);
            return self.when(is_wanted, |this| this.push(list, value));
        };
        let place = self.body.keep(length(list));
        self.bail_out_if(place.at_least(ITEMS as i64));
        self.body.store(Whole, place * WORD, self.layout.items_of_scratch(list), value);
        self.set_length(list, place + is_wanted);
    }

    pub(super) fn list_call(
        &mut self,
        operation: ListOperation,
        list: impl Term,
        other: impl Term,
        third: impl Term,
    ) -> Variable {
        self.call(Callee::List(operation), &[list.into(), other.into(), third.into()])
    }

    /// What is short is written out, and the rest is called.
    pub(super) fn on_list(&mut self, operation: ListOperation, to: Register, list: Register, other: Register) {
        use ListOperation::*;
        let (list, other) = (self.get(list), self.get(other));
        let list = self.body.keep(list);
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
            self.check_it_may_change(list);
        }
        let third: Value = match operation {
            Pick | PickByWeight | Draw => self.word(self.dice).into(),
            AnyOption | AnyDistinct => self.word(AGENT_DICE).into(),
            Insert | AddDice | Deal | DealIfWhole => self.get(to),
            Copy => NEXT_OBJECT.into(),
            _ => 0.into(),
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
            _ => {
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

    fn keep_sorted(&mut self, list: Variable, how: i64) {
        self.when(is(list, header::SORTED), |this| {
            this.list_call(ListOperation::Sort, list, 0, how);
        });
    }
}
