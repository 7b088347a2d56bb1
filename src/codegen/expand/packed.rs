//! The operations on a list that is [packed](Packed) in one word. None of them has a loop or a branch.

use super::lists::List;
use super::{Expander, Known};
use crate::codegen::ir::{Binary, Emit, Expr, Operand, Unary, Value, max, min};
use crate::codegen::list_layout::{ListLayout, Packed};
use crate::language::operators::Comparison;
use crate::vm::profile::Extent;

/// What one more item adds to the length, and the mask for all but the length.
const ONE_MORE: i64 = 1 << Packed::LENGTH;
const LANES: i64 = ONE_MORE - 1;

impl Packed {
    pub(super) fn item_of(self, word: Value, index: Value) -> Expr {
        (word >> (index * self.bits) & self.greatest()) + (self.lowest - 1)
    }

    /// An item as its lane holds it.
    fn stored(self, item: impl Operand) -> Expr {
        item.into() - (self.lowest - 1)
    }

    /// The mask for the lanes before this index.
    fn before(self, index: Value) -> Expr {
        (Expr::from(1) << (index * self.bits)) - 1
    }

    fn top_bits(self) -> i64 {
        self.ones() << (self.bits - 1)
    }
}

impl Expander<'_> {
    pub(super) fn word(&mut self, list: List, packed: Packed) -> Value {
        let constant = self.constant_items(list).map(|items| packed.word(items).into());
        self.bind(constant.unwrap_or(list.header().load(list.address, 0)))
    }

    fn set_word(&mut self, list: List, word: Expr) {
        self.run(list.header().store(list.address, 0, word));
    }

    /// The top bit of each lane that holds this value. Any other lane carries into its top bit.
    fn equal_lanes(&mut self, list: List, packed: Packed, value: Known) -> Expr {
        let (word, Extent { lowest, highest, .. }) = (self.word(list, packed), list.layout.extent());
        let differences = word ^ (packed.stored(value) * packed.ones());
        let equal = ((differences + packed.greatest() * packed.ones()) ^ -1) & packed.top_bits();
        if value.range.is_within(lowest, highest) { equal } else { value.lies_within(lowest, highest).select(equal, 0) }
    }

    /// The comparison is `==`, `>` or `>=`. For the last two, adding to each lane makes those that are high enough
    /// carry.
    pub(super) fn packed_count(&mut self, list: List, packed: Packed, comparison: Comparison, value: Known) -> Expr {
        if comparison == Comparison::Equal {
            return self.equal_lanes(list, packed, value).unary(Unary::CountOnes);
        }
        let (word, extra) = (self.word(list, packed), i64::from(comparison == Comparison::Greater));
        let Extent { lowest, highest, .. } = list.layout.extent();
        let (lowest, highest) = (lowest - extra, highest + 1 - extra);
        let mut limit = Expr::from(value);
        limit = if value.range.lowest < i128::from(lowest) { max(limit, lowest) } else { limit };
        limit = if value.range.highest > i128::from(highest) { min(limit, highest) } else { limit };
        ((word + (Expr::from(highest) - limit) * packed.ones()) & packed.top_bits()).unary(Unary::CountOnes)
    }

    pub(super) fn packed_index_of(&mut self, list: List, packed: Packed, sought: Known) -> Expr {
        let equal = self.equal_lanes(list, packed, sought);
        let index = (&equal).unary(Unary::TrailingZeros).binary(Binary::DivideUnsigned, packed.bits);
        equal.select(index, -1) + 1
    }

    pub(super) fn packed_set(&mut self, list: List, packed: Packed, index: Value, item: Value) {
        let (word, shift) = (self.word(list, packed), index * packed.bits);
        self.set_word(list, (word & ((Expr::from(packed.greatest()) << &shift) ^ -1)) | (packed.stored(item) << shift));
    }

    pub(super) fn packed_push(&mut self, list: List, packed: Packed, item: Value, is_wanted: Value) {
        let word = self.word(list, packed);
        let more = (packed.stored(item) << ((word >> Packed::LENGTH) * packed.bits)) + ONE_MORE;
        self.set_word(list, word + is_wanted.select(more, 0));
    }

    pub(super) fn packed_insert(&mut self, list: List, packed: Packed, index: Value, item: Value) {
        let word = self.word(list, packed);
        let later = word & (packed.before(index) ^ LANES);
        self.set_word(
            list,
            word - &later + (later << packed.bits) + (packed.stored(item) << (index * packed.bits)) + ONE_MORE,
        );
    }

    pub(super) fn packed_remove(&mut self, list: List, packed: Packed, index: Value) {
        let (word, later) = (self.word(list, packed), packed.before(index) ^ LANES);
        self.set_word(list, word - (word & &later) + ((word & LANES) >> packed.bits & later) - ONE_MORE);
    }

    pub(super) fn packed_truncate(&mut self, list: List, packed: Packed, length: Value) {
        let word = self.word(list, packed);
        self.set_word(list, (word & packed.before(length)) | (length << Packed::LENGTH));
    }

    /// Appends a list that is packed alike, or a constant that can be. Returns false for any other.
    pub(super) fn packed_extend(&mut self, list: List, packed: Packed, other: List) -> bool {
        let fits = self.constant_items(other).is_some_and(|items| list.layout.holds(Extent::of(items)));
        if !fits && other.layout != ListLayout::Packed(packed) {
            return false;
        }
        let (ours, theirs) = (self.word(list, packed), self.word(other, packed));
        let length = ours >> Packed::LENGTH;
        self.require_room(list, &length + (theirs >> Packed::LENGTH));
        self.set_word(list, ours + ((theirs & LANES) << (length * packed.bits)) + (theirs & !LANES));
        true
    }
}
