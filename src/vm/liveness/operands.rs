//! The inputs to liveness analysis: the registers that each instruction reads and writes (its use and def sets), and
//! its successors in the control-flow graph.

use crate::language::builtins::{Builtin, Effect};
use crate::vm::bytecode::{Address, Code, Instruction, ListOperation, Register};

pub struct Operands {
    pub reads: Vec<Register>,
    pub writes: Vec<Register>,
    /// Whether the instruction has no effect but its writes, so that it can be dropped if they are dead. An overflow
    /// that only huge numbers could cause is not counted as an effect.
    pub is_pure: bool,
}

impl Operands {
    /// The operands of an instruction. A call's arguments and its result are left out.
    pub fn of(instruction: Instruction, code: &Code) -> Self {
        use Instruction::*;
        let pure = |to, reads: &[Register]| Self { reads: reads.to_vec(), writes: vec![to], is_pure: true };
        let impure = |writes: &[Register], reads: &[Register]| Self {
            reads: reads.to_vec(),
            writes: writes.to_vec(),
            is_pure: false,
        };
        let is_small_constant = |register: Register| {
            let mut known = code.constants.iter().chain(&code.parameters);
            known.any(|&(its, value)| its == register && value.unsigned_abs() <= i32::MAX as u64)
        };
        match instruction {
            Move(to, from) | Len(to, from) => pure(to, &[from]),
            // Repeated products soon overflow 64 bits, so a product is pure only if one factor is a small constant.
            Multiply(to, a, b) if ![a, b].into_iter().any(is_small_constant) => impure(&[to], &[a, b]),
            MultiplyDivide(to, a, b, divisor) => impure(&[to], &[a, b, divisor]),
            Intrinsic { function, to, arguments } if Builtin::Intrinsic(function).has(Effect::MayFail) => {
                impure(&[to], &arguments)
            }
            Intrinsic { to, arguments, .. } => pure(to, &arguments),
            Add(to, a, b) | Subtract(to, a, b) | Multiply(to, a, b) | Min(to, a, b) | Max(to, a, b) => {
                pure(to, &[a, b])
            }
            Less(to, a, b) | AtMost(to, a, b) | Equal(to, a, b) | Unequal(to, a, b) => pure(to, &[a, b]),
            And(to, a, b) | Or(to, a, b) | Count { to, list: a, value: b, .. } => pure(to, &[a, b]),
            Select { to, test, yes, no } => pure(to, &[test, yes, no]),
            Divide(to, a, b) | Remainder(to, a, b) | Item(to, a, b) | Chance(to, a, b) => impure(&[to], &[a, b]),
            JumpIfLess(a, b, _) | JumpIfAtMost(a, b, _) | JumpIfEqual(a, b, _) | JumpIfUnequal(a, b, _) => {
                impure(&[], &[a, b])
            }
            JumpIfField { owner, .. } => impure(&[], &[owner]),
            RangeStart { counter, first, last, .. } => impure(&[counter], &[first, last]),
            RangeNext { counter, last, .. } => impure(&[counter], &[counter, last]),
            ListStart { item, list, place, .. } => impure(&[item, place], &[list]),
            ListNext { item, list, place, .. } => impure(&[item, place], &[list, place]),
            Tabulation(number, _) => impure(&[], &code.tabulations[number as usize].inputs),
            New(to, _) | ClearScratch(to, _) | Die(to, _) => impure(&[to], &[]),
            Construct { to, first, count, .. } => impure(&[to], &Vec::from_iter(first..first + count)),
            Duplicate(to, from) | Field { to, owner: from, .. } | Cell { to, row: from, .. } => impure(&[to], &[from]),
            Push { list, item } | SetField { owner: list, from: item, .. } => impure(&[], &[list, item]),
            PushIf { list, item, test } => impure(&[], &[list, item, test]),
            SetItem { list, position, from } | SetFieldItem { owner: list, position, from, .. } => {
                impure(&[], &[list, position, from])
            }
            FieldItem { to, owner, position, .. } => impure(&[to], &[owner, position]),
            OnList(operation, to, list, with) => {
                use ListOperation::*;
                match operation {
                    Insert | AddDice | Deal | DealIfWhole => impure(&[], &[to, list, with]),
                    Add | Clear | Extend | Repeat | Sort | Reverse | Truncate => impure(&[], &[list, with]),
                    Remove | Pop | IndexOf | Same | Copy | Draw | Pick | PickByWeight | At | Named | Nearest
                    | Preferred | AnyDistinct | AnyOption => impure(&[to], &[list, with]),
                }
            }
            Roll { to, reading, count, sides, kept, least, .. } => {
                impure(&[to], &[count, sides, kept, if reading.is_a_pool() { to } else { least }])
            }
            RollStored { to, reading, dice, least } => {
                impure(&[to], &[dice, if reading.is_a_pool() { to } else { least }])
            }
            Choose(question) => {
                let question = &code.questions[question as usize];
                let previews = question.previews.iter().map(|it| it.values);
                impure(&[question.chosen], &Vec::from_iter(previews.chain([question.legal, question.chosen])))
            }
            Fail(template) | Say(template) | SayDetail(template) => impure(
                &[],
                &Vec::from_iter(code.templates[template as usize].values.iter().map(|(register, _)| *register)),
            ),
            Track { value, keys: [first, second], .. } => impure(&[], &[value, first, second]),
            Probe(_, value) | FellBack(_, value) => impure(&[], &[value]),
            Jump(_) | Scene | EndTabulation(_) | Snapshot | CountIteration | Call(_) | Return | End(_) | Pause
            | Fired(_) => impure(&[], &[]),
        }
    }
}

/// The addresses that can run next, within the same routine. A tabulation leads only into its region, which writes
/// every register that a draw from its table would.
pub fn successors(mut instruction: Instruction, at: Address) -> impl Iterator<Item = Address> {
    use Instruction::*;
    let falls_through = !matches!(instruction, Jump(_) | Return | End(_) | Fail(_));
    let target = if matches!(instruction, Call(_) | Tabulation(..)) { None } else { instruction.target().copied() };
    target.into_iter().chain(falls_through.then_some(at + 1))
}
