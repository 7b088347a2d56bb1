//! Expands what follows references through nested objects: comparing lists by their contents, and deep copying. Each
//! type gets a helper function of its own, which may be recursive.

use super::lists::List;
use super::{Expander, Known};
use crate::codegen::ir::{Class, Emit, Expr, Function, Op, Operand, Slot, Type, Value};
use crate::codegen::list_layout::ListLayout;
use crate::codegen::memory::{WORD, Word};
use crate::codegen::passes::flow_graph::Node;
use crate::codegen::passes::fuel;
use crate::vm::bytecode::Member;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Helper {
    Same(Class),
    Copy(Type),
}

impl Expander<'_> {
    fn call(&mut self, helper: Helper, arguments: &[Value]) -> Expr {
        let id = self.first_helper + self.helpers.insert_full(helper).0 as u32;
        self.builder.apply(Op::Call(id, None), arguments).into()
    }

    pub(super) fn helper(&mut self, helper: Helper) -> Function {
        match helper {
            Helper::Same(class) => {
                let lists = self.begin("same", 2);
                let [one, other] = [0, 1].map(|at| self.list(lists[at], class));
                self.compare(one, other);
            }
            Helper::Copy(kind) => {
                let original = self.begin("copy", 1)[0];
                self.copy_once(original, kind);
            }
        }
        self.builder.finish()
    }

    /// The two are of one class.
    pub(super) fn same(&mut self, one: List, other: List) -> Expr {
        let ListLayout::Packed(packed) = one.layout else {
            return self.call(Helper::Same(one.class), &[one.address, other.address]).truth();
        };
        self.builder.consume_fuel(fuel::OF_A_COMPARISON * (1 + packed.lanes()));
        self.word(one, packed).equals(self.word(other, packed))
    }

    /// Whether two lists are equal as items of another: by their contents, except that `none` equals only itself.
    pub(super) fn are_equal(&mut self, class: Class, one: Value, other: Value) -> Expr {
        one.truth().equals(other.truth()) & self.same(self.list(one, class), self.list(other, class))
    }

    fn compare(&mut self, one: List, other: List) {
        self.builder.consume_fuel(fuel::OF_A_COMPARISON);
        self.when(one.address.equals(other.address), 0.1, |this| this.return_value(1));
        let lengths_differ = self.length(one).differs_from(self.length(other));
        self.when(lengths_differ, 0.5, |this| this.return_value(0));
        self.for_each(one, |this, ours, index| {
            this.builder.consume_fuel(fuel::OF_A_COMPARISON);
            let theirs = this.item(other, index);
            let are_equal = match ours.kind {
                Type::List(class) => this.are_equal(class, ours.value, theirs.value),
                Type::Number | Type::Record(_) => ours.equals(theirs),
            };
            this.when(are_equal.equals(0), 0.5, |this| this.return_value(0));
        });
        self.return_value(1);
    }

    pub(super) fn deep_copy(&mut self, original: Known) -> Expr {
        self.run(Word::CopiesEnd.access().put(self.image.map.copies.start));
        self.copy_of(original.value, original.kind)
    }

    fn copy_of(&mut self, value: Value, kind: Type) -> Expr {
        if kind == Type::Number { value.into() } else { self.call(Helper::Copy(kind), &[value]) }
    }

    /// Returns the copy of an object. Sharing is preserved: one that this deep copy has already come to is not copied
    /// again.
    fn copy_once(&mut self, original: Value, kind: Type) {
        let (copies, [originals, duplicates]) =
            (self.image.map.copies.clone(), [0, WORD].map(|it| Slot::Buffer.at(it)));
        self.builder.consume_fuel(fuel::OF_AN_ITERATION);
        self.when(original.equals(0), 0.1, |this| this.return_value(0));
        let (pair, end) = (self.variable(copies.start), self.bind(Word::CopiesEnd.access().get()));
        self.repeat_while(pair.below(end), |this| {
            this.builder.consume_fuel(fuel::OF_AN_ITEM);
            this.when(originals.load(pair, 0).equals(original), 0.01, |this| {
                this.return_value(duplicates.load(pair, 0))
            });
            this.set(pair, pair + 2 * WORD);
        });
        self.require(end.below(copies.end));
        let allocate = |this: &mut Self, bytes: i64| {
            let copy = this.bind(Op::Allocate(bytes, None).of([]));
            this.run(originals.store(end, 0, original));
            this.run(duplicates.store(end, 0, copy));
            this.run(Word::CopiesEnd.access().put(end + 2 * WORD));
            copy
        };
        let copy = match kind {
            Type::Number => unreachable!("a number is its own copy"),
            Type::Record(of) => {
                let fields = self.facts.code.pointer_maps[usize::from(of)].len() as u16;
                let copy = allocate(self, WORD * i64::from(fields));
                for field in (0..fields).map(|offset| Member { of, offset }) {
                    let value = self.bind(field.access().load(original, 0));
                    let value = self.copy_of(value, self.facts.types.of(Node::Slot(Slot::Field(field))));
                    self.run(field.access().store(copy, 0, value));
                }
                copy
            }
            Type::List(class) => {
                let from = self.list(original, class);
                let to = List { address: allocate(self, from.layout.bytes()), ..from };
                self.run(to.header().store(to.address, 0, from.header().load(original, 0)));
                if let ListLayout::Array(_) = from.layout {
                    self.for_each(from, |this, item, index| {
                        let item = this.copy_of(item.value, item.kind);
                        let item = this.bind(item);
                        this.set_item(to, index, item);
                    });
                }
                to.address
            }
        };
        self.return_value(copy);
    }
}
