//! The instruction set.

use super::{Address, Register, Shape};
use crate::language::tree::Comparison;

/// The first register of each takes the result.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Move(Register, Register),
    Add(Register, Register, Register),
    Subtract(Register, Register, Register),
    Multiply(Register, Register, Register),
    Divide(Register, Register, Register),
    Remainder(Register, Register, Register),
    /// A product over a divisor, rounded to the nearest: the arithmetic of fractions.
    MultiplyDivide(Register, Register, Register, Register),
    Min(Register, Register, Register),
    Max(Register, Register, Register),
    Less(Register, Register, Register),
    AtMost(Register, Register, Register),
    Equal(Register, Register, Register),
    Unequal(Register, Register, Register),

    /// `and` and `or`, of values that have both been worked out.
    And(Register, Register, Register),
    Or(Register, Register, Register),
    /// The first value if the test holds, and else the second.
    Select {
        to: Register,
        test: Register,
        yes: Register,
        no: Register,
    },

    Jump(Address),
    JumpIfLess(Register, Register, Address),
    JumpIfAtMost(Register, Register, Address),
    JumpIfEqual(Register, Register, Address),
    JumpIfUnequal(Register, Register, Address),
    /// If this field is true or, with `when` false, if it is not.
    JumpIfField {
        owner: Register,
        field: u16,
        when: bool,
        to: Address,
    },
    /// Starts a loop over a range, or goes past it if that is empty.
    RangeStart {
        counter: Register,
        first: Register,
        last: Register,
        to: Address,
    },
    /// The same for a loop over a list.
    ListStart {
        item: Register,
        list: Register,
        place: Register,
        to: Address,
    },
    /// Draws what follows from a table and jumps past it, if there is one.
    Tabulation(u32, Address),
    /// Where a shortcut comes out.
    EndTabulation(u32),
    /// The globals have been set up, in a way that is the same in every trial.
    Snapshot,
    /// Counts a pass of a loop.
    CountIteration,
    /// Adds one and goes round again, unless the counter is at its last.
    RangeNext {
        counter: Register,
        last: Register,
        to: Address,
    },
    /// Takes the item after `place` and goes round again, unless there is none.
    ListNext {
        item: Register,
        list: Register,
        place: Register,
        to: Address,
    },
    Call(Address),
    Return,
    /// With this ending, or with none.
    End(Option<u32>),

    New(Register, Shape),
    /// This scratch list, emptied.
    ClearScratch(Register, u32),
    /// A new list or record with the values of so many registers, from `first` on.
    Construct {
        to: Register,
        shape: Shape,
        first: Register,
        count: u16,
    },
    /// A new list with the items of one that never changes.
    Duplicate(Register, Register),
    /// These two are only for a list that has just been made.
    Push {
        list: Register,
        item: Register,
    },
    PushIf {
        list: Register,
        item: Register,
        test: Register,
    },
    Len(Register, Register),
    Field {
        to: Register,
        owner: Register,
        field: u16,
    },
    /// The same for a row.
    Cell {
        to: Register,
        row: Register,
        field: u16,
    },
    SetField {
        owner: Register,
        field: u16,
        from: Register,
    },
    Item(Register, Register, Register),
    SetItem {
        list: Register,
        position: Register,
        from: Register,
    },
    /// An item of the list in a field.
    FieldItem {
        to: Register,
        owner: Register,
        field: u16,
        position: Register,
    },
    SetFieldItem {
        owner: Register,
        field: u16,
        position: Register,
        from: Register,
    },
    /// How many items compare like this with a value.
    Count {
        to: Register,
        list: Register,
        comparison: Comparison,
        value: Register,
    },
    /// The result, a list, and another value.
    OnList(ListOperation, Register, Register, Register),

    /// One plain die, with a number of sides that is known to be sound.
    Die(Register, u32),
    /// `least` is for [`Reading::Hits`]. For a pool, `to` holds the empty list that takes it.
    Roll {
        to: Register,
        reading: Reading,
        style: u16,
        count: Register,
        sides: Register,
        kept: Register,
        least: Register,
    },
    RollKept {
        to: Register,
        reading: Reading,
        dice: Register,
        least: Register,
    },
    /// True so many times out of so many.
    Chance(Register, Register, Register),

    /// Waits for the answer to this question.
    Choose(u32),
    /// Stands in for a roll while a game is solved.
    Pause,
    /// Stops the run with this note.
    Fail(u32),
    Say(u32),
    SayDetail(u32),
    Track {
        track: u32,
        value: Register,
        key: Register,
    },
    /// This `[[policy.rule]]` has decided something.
    Fired(u32),
    /// If the register is true, this wish was not legal.
    FellBack(u32, Register),
    Probe(u32, Register),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    Total,
    Hits,
    Pool,
    /// A pool whose order nobody looks at.
    Unsorted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListOperation {
    Add,
    /// The result's register holds the position.
    Insert,
    Remove,
    Pop,
    Clear,
    Extend,
    /// Extends with each row so many times. The result's register holds the place of that number in a row.
    Deal,
    /// The same if the rows are a whole table. Any other list has been dealt already, and is taken as it is.
    DealIfWhole,
    /// Extends with the terms of other dice, times the result's register.
    AddDice,
    Repeat,
    Sort,
    Reverse,
    Truncate,
    IndexOf,
    /// Whether two lists have equal contents.
    Same,
    Copy,
    Draw,
    Pick,
    /// The other value is the place of the weight in a row.
    PickByWeight,
    /// The row for a result, or of a name; `none` if there is none.
    At,
    Named,
    /// The option that is nearest to a wish, the one that equals it or else the first, and any at all.
    Nearest,
    Preferred,
    AnyDistinct,
    /// The same, of options that are known to differ.
    AnyOption,
}

impl Reading {
    pub fn is_a_pool(self) -> bool {
        matches!(self, Self::Pool | Self::Unsorted)
    }
}

impl Instruction {
    /// Whether play can go more than one way from here, by chance or by choice.
    pub fn forks(self) -> bool {
        use Instruction::*;
        use ListOperation::{AnyDistinct, AnyOption, Draw, Pick, PickByWeight};
        matches!(self, Die(..) | Roll { .. } | RollKept { .. } | Chance(..) | Tabulation(..) | Choose(_))
            || matches!(self, OnList(Draw | Pick | PickByWeight | AnyDistinct | AnyOption, ..))
    }

    pub fn target(&mut self) -> Option<&mut Address> {
        use Instruction::*;
        match self {
            Jump(to) | JumpIfLess(.., to) | JumpIfAtMost(.., to) | JumpIfEqual(.., to) | JumpIfUnequal(.., to) => {
                Some(to)
            }
            JumpIfField { to, .. } | RangeStart { to, .. } | RangeNext { to, .. } | ListNext { to, .. } | Call(to) => {
                Some(to)
            }
            ListStart { to, .. } | Tabulation(_, to) => Some(to),
            _ => None,
        }
    }
}
