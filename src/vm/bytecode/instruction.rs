//! The instruction set of the register machine: arithmetic, control flow, heap objects, dice, choices and logging.

use super::{Address, Register, Shape};
use crate::language::builtins::Intrinsic;
use crate::language::operators::Comparison;

/// One instruction. If it has a result, its first register takes it: `Add(to, a, b)` is `to = a + b`.
///
/// Where a field called `to` is an [`Address`], it is the target of a jump. A `position` counts from 1, as the language
/// does.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Instruction {
    Move(Register, Register),
    Add(Register, Register, Register),
    Subtract(Register, Register, Register),
    Multiply(Register, Register, Register),
    Divide(Register, Register, Register),
    Remainder(Register, Register, Register),
    /// `a * b / divisor`, rounded to the nearest. Fixed-point fractions are multiplied and divided with it.
    MultiplyDivide(Register, Register, Register, Register),
    /// A call to a built-in function that each back end implements for itself.
    Intrinsic {
        function: Intrinsic,
        to: Register,
        arguments: [Register; 3],
    },
    Min(Register, Register, Register),
    Max(Register, Register, Register),
    Less(Register, Register, Register),
    AtMost(Register, Register, Register),
    Equal(Register, Register, Register),
    Unequal(Register, Register, Register),

    /// `and` and `or` without short-circuiting: both operands have already been evaluated.
    And(Register, Register, Register),
    Or(Register, Register, Register),
    /// A conditional move: `to = if test { yes } else { no }`.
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
    /// Jumps if the truth of a record's field equals `when`.
    JumpIfField {
        owner: Register,
        field: Member,
        when: bool,
        to: Address,
    },
    /// Starts a loop over a range: sets `counter` to `first`, and jumps past the loop if the range is empty.
    RangeStart {
        counter: Register,
        first: Register,
        last: Register,
        to: Address,
    },
    /// Starts a loop over a list: loads the first item, or jumps past the loop if the list is empty. `place` is the
    /// loop's cursor.
    ListStart {
        item: Register,
        list: Register,
        place: Register,
        to: Address,
    },
    /// Starts the tabulation with this number. If there is a table for its current inputs, draws its outputs from the
    /// table and jumps past the region that follows. Otherwise falls through into the region.
    Tabulation(u32, Address),
    /// Marks the end of the region of the tabulation with this number.
    EndTabulation(u32),
    /// Marks the end of a set-up that is the same in every trial. The interpreter saves its state here, and starts
    /// later trials from that state.
    Snapshot,
    /// Counts one iteration of a loop towards the trial's limit.
    CountIteration,
    /// Increments `counter` and jumps back to the top of the loop, unless `counter` has reached `last`.
    RangeNext {
        counter: Register,
        last: Register,
        to: Address,
    },
    /// Loads the next item, advances the cursor `place` and jumps back to the top of the loop, unless no item is left.
    ListNext {
        item: Register,
        list: Register,
        place: Register,
        to: Address,
    },
    Call(Address),
    Return,
    /// Ends the trial, with this ending if one is given.
    End(Option<u32>),

    /// Allocates an empty list or deck.
    New(Register, Shape),
    /// Empties the scratch list with this number, and points the register at it.
    ClearScratch(Register, u32),
    /// Allocates a list or record, and fills it from the `count` registers that start at `first`.
    Construct {
        to: Register,
        shape: Shape,
        first: Register,
        count: u16,
    },
    /// Allocates a shallow copy of a constant list.
    Duplicate(Register, Register),
    /// Appends an item to a list that has just been made. Unlike [`ListOperation::Add`], it does not keep a deck
    /// sorted.
    Push {
        list: Register,
        item: Register,
    },
    /// A `Push` that happens only if `test` is true.
    PushIf {
        list: Register,
        item: Register,
        test: Register,
    },
    Len(Register, Register),
    /// Reads a field of a record.
    Field {
        to: Register,
        owner: Register,
        field: Member,
    },
    /// Reads a cell of a table's row.
    Cell {
        to: Register,
        row: Register,
        field: Member,
    },
    SetField {
        owner: Register,
        field: Member,
        from: Register,
    },
    /// `Item(to, list, position)` is `to = list[position]`.
    Item(Register, Register, Register),
    SetItem {
        list: Register,
        position: Register,
        from: Register,
    },
    /// `to = owner.field[position]`: a `Field` and an `Item` fused into one instruction.
    FieldItem {
        to: Register,
        owner: Register,
        field: Member,
        position: Register,
    },
    SetFieldItem {
        owner: Register,
        field: Member,
        position: Register,
        from: Register,
    },
    /// Counts the items of a list for which `item <comparison> value` holds.
    Count {
        to: Register,
        list: Register,
        comparison: Comparison,
        value: Register,
    },
    /// A list operation. Its registers are the result, the list and a second operand.
    OnList(ListOperation, Register, Register, Register),

    /// Rolls one plain die, whose number of sides is a constant that is known to be valid.
    Die(Register, u32),
    /// Rolls `count` dice in the style with this index in [`Code::styles`](super::Code::styles). `kept` is the number
    /// in a suffix such as `kh3`, and `least` is the lowest face that is a hit. For a pool, `to` already holds the
    /// empty list that takes the faces.
    Roll {
        to: Register,
        reading: Reading,
        style: u16,
        count: Register,
        sides: Register,
        kept: Register,
        least: Register,
    },
    /// Like `Roll`, but for unrolled dice that are stored as a value: a list of terms (see [`TERM`](super::TERM)).
    RollStored {
        to: Register,
        reading: Reading,
        dice: Register,
        least: Register,
    },
    /// `Chance(to, times, out_of)` is true with probability `times / out_of`.
    Chance(Register, Register, Register),

    /// Starts the next scene's stream of dice.
    Scene,

    /// Suspends the trial until a player has answered the [`Question`](super::Question) with this number.
    Choose(u32),
    /// Suspends the trial. The solver's copy of the code has it in place of every roll and choice.
    Pause,
    /// Stops the run with an error, whose message is the [`Template`](super::Template) with this number.
    Fail(u32),
    /// Sends the observer a `say` line, from the template with this number.
    Say(u32),
    /// Sends the observer a detail of a replay, such as a card that was drawn, from the template with this number.
    SayDetail(u32),
    /// Sends the observer the value of a `track` line, and its keys. An `against` takes the place of the second key.
    Track {
        track: u32,
        value: Register,
        keys: [Register; 2],
    },
    /// Reports that the tactic (`[[policy.rule]]`) with this number has decided a choice.
    Fired(u32),
    /// If the register is true, reports that the [`Preference`](super::Preference) with this number named an illegal
    /// option.
    FellBack(u32, Register),
    /// Reports that play has reached the [`Probe`](super::Probe) with this number, and the value in the register.
    Probe(u32, Register),
}

/// A field of a record, or a cell of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Member {
    /// The index of the record's declaration, or of the table.
    pub of: u16,
    /// Its position among the object's items.
    pub offset: u16,
}

impl Member {
    pub fn new(of: usize, offset: usize) -> Self {
        Self { of: of as u16, offset: offset as u16 }
    }
}

/// How the faces of a roll become its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    /// The sum of the faces.
    Total,
    /// The number of faces that reach a threshold.
    Hits,
    /// A list of the faces, highest first.
    Pool,
    /// A list of the faces in any order, for rules that do not depend on the order.
    Unsorted,
}

/// What [`Instruction::OnList`] does. An operation with no result may read a third operand from the result's register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListOperation {
    Add,
    /// Inserts the second operand at the position that the third gives.
    Insert,
    /// Removes the item at a position that is known to be valid.
    Remove,
    Pop,
    Clear,
    Extend,
    /// Appends several copies of each row of another list. The third operand is the index, within a row, of its number
    /// of copies.
    Deal,
    /// A `Deal` if the other list is a whole table. Any other list has been dealt already, so this is then an `Extend`.
    DealIfWhole,
    /// Appends the terms of other unrolled dice, each multiplied by the third operand.
    AddDice,
    Repeat,
    Sort,
    Reverse,
    Truncate,
    /// The position of the first item that equals the second operand, from 1, or 0 if there is no such item.
    IndexOf,
    /// Whether two lists have equal contents.
    Same,
    /// A deep copy.
    Copy,
    /// Removes and returns a random item.
    Draw,
    /// Returns a random item, and leaves it in the list.
    Pick,
    /// Picks a row in proportion to its weight. The second operand is the index of the weight within a row.
    PickByWeight,
    /// The first row whose range of results contains the second operand, or `none`.
    At,
    /// The first row whose name is the second operand, or `none`.
    Named,
    /// The option that is nearest to a preferred number. The lower option wins a tie.
    Nearest,
    /// The option that equals the preferred one, or else the first option.
    Preferred,
    /// A uniformly random option, drawn with the agents' dice. Equal options count as one.
    AnyDistinct,
    /// A faster `AnyDistinct`, for options that are known to be distinct.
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
        matches!(self, Die(..) | Roll { .. } | RollStored { .. } | Chance(..) | Tabulation(..) | Choose(_))
            || matches!(self, OnList(Draw | Pick | PickByWeight | AnyDistinct | AnyOption, ..))
    }

    /// The address that this instruction may jump to or call.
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
            Move(..) | Add(..) | Subtract(..) | Multiply(..) | Divide(..) | Remainder(..) | MultiplyDivide(..) => None,
            Min(..) | Max(..) | Less(..) | AtMost(..) | Equal(..) | Unequal(..) | And(..) | Or(..) => None,
            Intrinsic { .. } | Select { .. } | EndTabulation(_) | Snapshot | CountIteration | Return | End(_) => None,
            New(..) | ClearScratch(..) | Construct { .. } | Duplicate(..) | Push { .. } | PushIf { .. } => None,
            Len(..) | Field { .. } | Cell { .. } | SetField { .. } | Item(..) | SetItem { .. } => None,
            FieldItem { .. } | SetFieldItem { .. } | Count { .. } | OnList(..) => None,
            Die(..) | Roll { .. } | RollStored { .. } | Chance(..) | Scene | Choose(_) | Pause | Fail(_) => None,
            Say(_) | SayDetail(_) | Track { .. } | Fired(_) | FellBack(..) | Probe(..) => None,
        }
    }
}
