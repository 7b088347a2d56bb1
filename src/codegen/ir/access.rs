//! The places in memory that loads and stores use, as alias analysis tells them apart.

use super::Class;
use crate::codegen::memory::Word;
use crate::vm::bytecode::{Address, Member, Register};

/// A kind of place in memory. A load is only ever affected by stores to its own slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    Global(Register),
    Field(Member),
    /// The length of a list of this class, or the whole of it if it is packed.
    Header(Class),
    Items(Class),
    /// A register's value for an agent to see, at the call or choice with this address.
    Published(Address, Register),
    /// The options of the question with this index.
    Options(u32),
    /// One of the values in a row of the tables of a tabulation. A store here only says what a row can hold.
    Output(u32, u32),
    Runtime(Word),
    /// The events of trials. Only the host reads them, up to the end of the log.
    Log,
    /// Whatever else goes to the host or comes from it, or is only used within one helper.
    Buffer,

    // The rest never change during play.
    Parameter(u32),
    /// A column of a table. [`Member::of`] is [`Slot::ANY_TABLE`] if the rows may be of any.
    Cell(Member),
    /// The tables of outcomes, and the faces of custom dice.
    Odds,
}

/// The size of a number in memory. All but `U8` are signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Width {
    U8,
    I8,
    I16,
    I32,
    I64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Access {
    pub slot: Slot,
    pub width: Width,
    pub offset: i64,
}

impl Width {
    pub fn bytes(self) -> i64 {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::I16 => 2,
            Self::I32 => 4,
            Self::I64 => 8,
        }
    }
}

impl Slot {
    pub const ANY_TABLE: u16 = u16::MAX;

    /// An access to a whole word.
    pub fn at(self, offset: i64) -> Access {
        Access { slot: self, width: Width::I64, offset }
    }

    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Parameter(_) | Self::Cell(_) | Self::Odds)
    }

    /// Whether it holds values of the rules, whose types and ranges follow from what is stored there.
    pub fn is_traced(self) -> bool {
        !matches!(self, Self::Runtime(_) | Self::Log | Self::Buffer | Self::Odds)
    }
}
