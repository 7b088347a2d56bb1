//! What each instruction reads, what it sets, and where it can lead.

use crate::vm::bytecode::{Address, Code, Instruction, ListOperation, Register};

pub struct Operands {
    pub reads: Vec<Register>,
    pub sets: Vec<Register>,
    /// Whether setting those is all that it does, but for an overflow that only huge numbers could cause.
    pub is_pure: bool,
}

impl Operands {
    /// A call's arguments and its result are left out.
    pub fn of(instruction: Instruction, code: &Code) -> Self {
        use Instruction::*;
        let pure = |to, reads: &[Register]| Self { reads: reads.to_vec(), sets: vec![to], is_pure: true };
        let other =
            |sets: &[Register], reads: &[Register]| Self { reads: reads.to_vec(), sets: sets.to_vec(), is_pure: false };
        let is_modest = |register: Register| {
            let mut known = code.constants.iter().chain(&code.parameters);
            known.any(|&(its, value)| its == register && value.unsigned_abs() <= i32::MAX as u64)
        };
        match instruction {
            Move(to, from) | Len(to, from) => pure(to, &[from]),
            // Products outgrow 64 bits within a few steps, unless one side is a modest constant.
            Multiply(to, a, b) if ![a, b].into_iter().any(is_modest) => other(&[to], &[a, b]),
            MultiplyDivide(to, a, b, divisor) => other(&[to], &[a, b, divisor]),
            Add(to, a, b) | Subtract(to, a, b) | Multiply(to, a, b) | Min(to, a, b) | Max(to, a, b) => {
                pure(to, &[a, b])
            }
            Less(to, a, b) | AtMost(to, a, b) | Equal(to, a, b) | Unequal(to, a, b) => pure(to, &[a, b]),
            And(to, a, b) | Or(to, a, b) | Count { to, list: a, value: b, .. } => pure(to, &[a, b]),
            Select { to, test, yes, no } => pure(to, &[test, yes, no]),
            Divide(to, a, b) | Remainder(to, a, b) | Item(to, a, b) | Chance(to, a, b) => other(&[to], &[a, b]),
            JumpIfLess(a, b, _) | JumpIfAtMost(a, b, _) | JumpIfEqual(a, b, _) | JumpIfUnequal(a, b, _) => {
                other(&[], &[a, b])
            }
            JumpIfField { owner, .. } => other(&[], &[owner]),
            RangeStart { counter, first, last, .. } => other(&[counter], &[first, last]),
            RangeNext { counter, last, .. } => other(&[counter], &[counter, last]),
            ListStart { item, list, place, .. } => other(&[item, place], &[list]),
            ListNext { item, list, place, .. } => other(&[item, place], &[list, place]),
            Tabulation(number, _) => other(&[], &code.tabulations[number as usize].inputs),
            New(to, _) | ClearScratch(to, _) | Die(to, _) => other(&[to], &[]),
            Construct { to, first, count, .. } => other(&[to], &Vec::from_iter(first..first + count)),
            Duplicate(to, from) | Field { to, owner: from, .. } | Cell { to, row: from, .. } => other(&[to], &[from]),
            Push { list, item } | SetField { owner: list, from: item, .. } => other(&[], &[list, item]),
            PushIf { list, item, test } => other(&[], &[list, item, test]),
            SetItem { list, position, from } | SetFieldItem { owner: list, position, from, .. } => {
                other(&[], &[list, position, from])
            }
            FieldItem { to, owner, position, .. } => other(&[to], &[owner, position]),
            OnList(operation, to, list, with) => match operation {
                ListOperation::Insert | ListOperation::AddDice | ListOperation::Deal | ListOperation::DealIfWhole => {
                    other(&[], &[to, list, with])
                }
                _ if gives_nothing(operation) => other(&[], &[list, with]),
                _ => other(&[to], &[list, with]),
            },
            Roll { to, reading, count, sides, kept, least, .. } => {
                other(&[to], &[count, sides, kept, if reading.is_a_pool() { to } else { least }])
            }
            RollKept { to, reading, dice, least } => {
                other(&[to], &[dice, if reading.is_a_pool() { to } else { least }])
            }
            Choose(question) => {
                let question = &code.questions[question as usize];
                other(&[question.chosen], &[question.legal, question.chosen])
            }
            Fail(note) | Say(note) | SayDetail(note) => {
                other(&[], &Vec::from_iter(code.templates[note as usize].values.iter().map(|(register, _)| *register)))
            }
            Track { value, key, .. } => other(&[], &[value, key]),
            Probe(_, value) | FellBack(_, value) => other(&[], &[value]),
            Jump(_) | EndTabulation(_) | Snapshot | CountIteration | Call(_) | Return | End(_) | Pause | Fired(_) => {
                other(&[], &[])
            }
        }
    }
}

fn gives_nothing(operation: ListOperation) -> bool {
    use ListOperation::*;
    matches!(operation, Add | Clear | Extend | Repeat | Sort | Reverse | Truncate)
}

/// Within its routine. A shortcut leads the long way, which sets all that its table would.
pub fn successors(mut instruction: Instruction, at: Address) -> impl Iterator<Item = Address> {
    use Instruction::*;
    let goes_on = !matches!(instruction, Jump(_) | Return | End(_) | Fail(_));
    let target = if matches!(instruction, Call(_) | Tabulation(..)) { None } else { instruction.target().copied() };
    target.into_iter().chain(goes_on.then_some(at + 1))
}
