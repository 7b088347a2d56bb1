//! The operations of the intermediate representation.
//!
//! Translation makes both kinds of operation. [Expansion](crate::codegen::expand) then replaces each *high-level* one
//! by *low-level* ones, which are close to WebAssembly's.

use super::{Access, Binary, FunctionId, Slot, Unary};
use crate::language::operators::{Arithmetic, Comparison};
use crate::vm::bytecode::{Address, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(i64),
    /// A parameter of a block.
    Parameter,
    /// Reads and writes a mutable variable. [SSA construction](crate::codegen::passes::ssa_construction) removes both.
    Get(Variable),
    Set(Variable),

    Unary(Unary),
    Binary(Binary),
    /// `(test, yes, no)`
    Select,
    /// `(a, b, divisor)`: `a * b / divisor` in floating point, truncated to an integer.
    Estimate,
    /// Bails out unless its operand is true.
    Guard(Cause),
    /// It takes the callee's arguments. The address is that of the bytecode's call, if there is one.
    Call(FunctionId, Site),
    /// Returns to the host, which later resumes the trial here.
    Pause,

    /// `(base, index)`. The address is their sum, with the access's offset.
    Load(Access),
    /// `(base, index, value)`
    Store(Access),
    /// `(base, index, value)`: compares each item of the 16 bytes there with the value, and gives a bit for each.
    Compare(Access, Comparison),
    /// `(base, index, source, source's index)`: copies 16 bytes. The offset applies to both.
    Copy(Access),
    /// `(address, bytes)`: fills with zeros.
    Clear(Slot),
    /// Makes room for an object of this many bytes, which may be a record of the type with this index.
    Allocate(i64, Option<u16>),

    // The rest are high-level.
    /// The constant list with this index in [`Code::objects`](crate::vm::bytecode::Code::objects).
    Object(i64),
    /// The language's arithmetic, which bails out where [`Arithmetic::exactly`] has no result.
    Checked(Arithmetic),
    /// `(a, b, divisor)`: [`multiply_divide`](crate::fraction::multiply_divide).
    MultiplyDivide,
    /// `(counter, last)`: one more than a loop's counter, which is below `last`.
    Successor,
    /// Bails out with [`Cause::SlowPath`]. What follows it is kept until expansion, for the analyses to read.
    SlowPath(Address),
    List(ListOp, Site),
}

/// The address of the bytecode that an operation comes from, by which the profile knows it.
pub type Site = Option<Address>;

/// The first operand is the list, unless said. An index counts from 0, and is not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListOp {
    /// It has no operand. If it has no site either, it may come to hold anything.
    New(Shape),
    /// Whether it is a constant or `none`, which may not be changed.
    IsConstant,
    Length,
    /// `(list, index)`
    Item,
    /// `(list, value)`: how many items compare so with the value.
    Count(Comparison),
    /// `(list, item)`: the position of the first equal item, from 1, or 0.
    IndexOf,
    /// `(list, other)`: whether they have equal contents.
    Same,
    /// A deep copy. Its operand may be a record too.
    Copy,
    /// `(list, index, item)`
    SetItem,
    /// `(list, item, is_wanted)`. In a deck, the item goes to its place in the order.
    Add,
    /// `(list, index, item)`
    Insert,
    /// `(list, index)`
    RemoveAt,
    /// `(list, length)`, which is no more than it has.
    Truncate,
    /// `(list, other)`
    Extend,
    Sort,
    Reverse,
    /// `(list, index)`: the address of one table of the tabulation with this number, or 0 if it has none. Its rows are
    /// pools for lists like this one. If the list is `none`, they are plain values.
    FindTable(u32),
    /// `(list, address)`: the bytes in each row of such a table.
    RowSize,
    /// `(list, address)`: fills an empty list with the pool in a row of such a table.
    SetFaces,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub u32);

/// Why a guard fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// A fault in the rules, a limit, or a table of outcomes that is not there yet.
    Other,
    /// A list of this class is longer than was guessed.
    Length(Class),
    /// A list of this class is given an item outside the range that was guessed.
    Item(Class),
    /// Play has come to a slow path at this address, which was left out because the profile never did.
    SlowPath(Address),
}

impl Cause {
    /// The number by which compiled code tells the host. It is 0 unless a guess has failed.
    pub fn code(self) -> i64 {
        match self {
            Self::Other => 0,
            Self::Length(class) => 4 * i64::from(class.0) + 1,
            Self::Item(class) => 4 * i64::from(class.0) + 2,
            Self::SlowPath(at) => 4 * i64::from(at) + 3,
        }
    }

    pub fn with_code(code: i64) -> Self {
        let number = (code / 4) as u32;
        [Self::Other, Self::Length(Class(number)), Self::Item(Class(number)), Self::SlowPath(number)][code as usize % 4]
    }
}

/// A set of lists that no other list is ever mixed with, and that share one layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Class(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Also a word, a truth or a table's row.
    Number,
    Record(u16),
    List(Class),
}

impl ListOp {
    /// Whether it does nothing but give a value.
    pub fn only_reads(self) -> bool {
        use ListOp::*;
        matches!(self, New(_) | IsConstant | Length | Item | Count(_) | IndexOf | Same | RowSize)
    }
}

impl Op {
    /// Whether it belongs to no block.
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Object(_))
    }

    /// Whether running it again with the same operands would make no difference.
    pub fn is_idempotent(self) -> bool {
        match self {
            Self::Constant(_) | Self::Object(_) | Self::Unary(_) | Self::Binary(_) | Self::Select | Self::Estimate => {
                true
            }
            Self::Guard(_) | Self::Checked(_) | Self::MultiplyDivide | Self::Successor => true,
            Self::Load(access) => access.slot.is_read_only(),
            Self::List(operation, _) => operation == ListOp::IsConstant,
            Self::Parameter | Self::Get(_) | Self::Set(_) | Self::Call(..) | Self::Pause => false,
            Self::Store(_)
            | Self::Compare(..)
            | Self::Copy(_)
            | Self::Clear(_)
            | Self::Allocate(..)
            | Self::SlowPath(_) => false,
        }
    }

    /// Whether it must run even if its value is not used.
    pub fn has_an_effect(self) -> bool {
        match self {
            Self::Set(_) | Self::Guard(_) | Self::Call(..) | Self::Pause | Self::Checked(_) | Self::MultiplyDivide => {
                true
            }
            Self::Store(_) | Self::Copy(_) | Self::Clear(_) | Self::SlowPath(_) => true,
            Self::List(operation, _) => !operation.only_reads(),
            Self::Constant(_) | Self::Object(_) | Self::Parameter | Self::Get(_) | Self::Unary(_) | Self::Binary(_) => {
                false
            }
            Self::Select
            | Self::Estimate
            | Self::Load(_)
            | Self::Compare(..)
            | Self::Allocate(..)
            | Self::Successor => false,
        }
    }

    /// The memory that it reads or writes, if its first two operands are a base and an index.
    pub fn access(self) -> Option<Access> {
        if let Self::Load(it) | Self::Store(it) | Self::Compare(it, _) | Self::Copy(it) = self {
            Some(it)
        } else {
            None
        }
    }

    pub fn written_slot(self) -> Option<Slot> {
        if let Self::Store(Access { slot, .. }) | Self::Copy(Access { slot, .. }) | Self::Clear(slot) = self {
            Some(slot)
        } else {
            None
        }
    }
}
