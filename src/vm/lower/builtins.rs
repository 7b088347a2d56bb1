//! The built-in functions and methods.

use super::{Label, Lowering};
use crate::fraction;
use crate::language::data::CERTAIN;
use crate::language::tree::{Builtin, Comparison, Node, Op};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, ListOperation, Reading, Register};

impl Lowering<'_> {
    /// Returns where the value is, which is `to` if that could be used.
    pub(super) fn builtin(&mut self, to: Register, node: &Node, builtin: Builtin) -> Register {
        use Builtin::*;
        let first = &node.parts[0];
        let instruction = match (builtin, &node.parts[..]) {
            (If, [test, yes, no]) if self.is_harmless(yes) && self.is_harmless(no) => {
                Instruction::Select { to, test: self.value(test), yes: self.value(yes), no: self.value(no) }
            }
            (If, [test, yes, no]) => {
                let (otherwise, done) = (self.label(), self.label());
                self.branch(test, false, otherwise);
                self.value_into(to, yes);
                self.emit(Instruction::Jump(done.0));
                self.place(otherwise);
                self.value_into(to, no);
                self.place(done);
                return to;
            }
            (Len, _) if first.op != Op::Range => Instruction::Len(to, self.value(first)),
            (Sum | Count, _) if let Some((list, comparison, value)) = self.compared_with_one_value(first) => {
                Instruction::Count { to, list: self.value(list), comparison, value: self.value(value) }
            }
            (Len | Sum | Count, _) => return self.total(first, builtin),
            (Any | All, _) => {
                let (answer, done) = (self.reserve(Type::Truth), self.label());
                self.set_number(answer, (builtin == Any).into());
                self.seek(first, builtin == Any, done);
                self.set_number(answer, (builtin != Any).into());
                self.place(done);
                return answer;
            }
            (Min | Max | Least | Most, [list]) => return self.best(node, list, builtin, None),
            (Min | Max, operands) => {
                let (values, pick) =
                    (self.values(operands), if builtin == Min { Instruction::Min } else { Instruction::Max });
                let so_far = if values.len() > 2 { self.reserve(Type::Number) } else { to };
                self.emit(pick(so_far, values[0], values[1]));
                values[2..].iter().for_each(|&value| self.emit(pick(so_far, so_far, value)));
                return so_far;
            }
            (Abs, _) => {
                let (value, zero, opposite) = (self.value(first), self.constant(0), self.reserve(Type::Number));
                self.emit(Instruction::Subtract(opposite, zero, value));
                Instruction::Max(to, value, opposite)
            }
            (DivideUp, operands) => {
                let (number, divisor) = self.pair(operands);
                self.divide_up(to, number, divisor)
            }
            (Round | Floor | Ceil, _) if self.kind(first) != Type::Fraction => return self.value(first),
            (Round | Floor | Ceil, _) => {
                let (value, one) = (self.value(first), self.constant(fraction::ONE));
                match builtin {
                    Round => Instruction::MultiplyDivide(to, value, self.constant(1), one),
                    Floor => Instruction::Divide(to, value, one),
                    _ => self.divide_up(to, value, one),
                }
            }
            (Sorted | Reversed | Highest | Lowest | Deck, _) => return self.rearranged(node, builtin),
            (Copy, _) if !self.kind(node).is_stored() => return self.value(first),

            (Pool, _) if self.uses.is_unsorted(node) => return self.roll(to, node, first, Reading::Unsorted, None),
            (Pool, _) => return self.roll(to, node, first, Reading::Pool, None),
            (Hits, [dice, least]) => return self.roll(to, node, dice, Reading::Hits, Some(least)),
            (Roll, _) if self.program.is_dice(self.instance, first) => {
                return self.roll(to, node, first, Reading::Total, None);
            }
            (Roll, _) => return self.value(first),
            (Dice, _) => return self.unrolled(first),
            (Chance, odds) => {
                let odds = self.values(odds);
                let out_of = odds.get(1).copied().unwrap_or_else(|| self.constant(CERTAIN));
                if self.kind(first) == Type::Fraction {
                    self.check_it_is_a_chance(first, odds[0]);
                }
                self.emit(Instruction::Chance(to, odds[0], out_of));
                return self.came_up(node, to);
            }
            (Pick, _) if first.op == Op::Range => return self.pick_between(node, first),
            (Draw, _) => {
                let list = self.value(first);
                self.emit(Instruction::OnList(ListOperation::Draw, to, list, list));
                return self.came_up(node, to);
            }
            (Pick, _) => {
                let (list, weight) = (self.looked_at(first), self.share_of_each_row(node));
                let operation = if weight.is_some() { ListOperation::PickByWeight } else { ListOperation::Pick };
                self.emit(Instruction::OnList(operation, to, list, weight.unwrap_or(list)));
                return self.came_up(node, to);
            }
            (At, [_, result]) => {
                let (rows, key) = self.pair(&node.parts);
                let row = self.find_row(
                    ListOperation::At,
                    (rows, first),
                    (key, result),
                    "no row of the table is for this result",
                );
                return self.came_up(node, row);
            }
            (Insert, parts) => {
                let values = self.values(parts);
                Instruction::OnList(ListOperation::Insert, values[1], values[0], values[2])
            }
            (_, parts) => {
                let operation = match builtin {
                    IndexOf => ListOperation::IndexOf,
                    Copy => ListOperation::Copy,
                    Add => ListOperation::Add,
                    Remove => ListOperation::Remove,
                    Pop => ListOperation::Pop,
                    _ => ListOperation::Clear,
                };
                let values = self.values(parts);
                if builtin == Remove {
                    self.check_it_is_there(node, values[0], values[1]);
                }
                Instruction::OnList(operation, to, values[0], values[values.len() - 1])
            }
        };
        self.emit(instruction);
        to
    }

    /// The parts of `item >= value for item in list`.
    fn compared_with_one_value<'n>(&self, each: &'n Node) -> Option<(&'n Node, Comparison, &'n Node)> {
        let (Op::Each(item), [list, Node { op: Op::Absent, .. }, test]) = (&each.op, &each.parts[..]) else {
            return None;
        };
        let (Op::Compare(comparison), [left, value]) = (&test.op, &test.parts[..]) else { return None };
        let is_simple =
            left.op == Op::Local(item.slot) && self.is_at_hand(left) && value.op != left.op && self.is_at_hand(value);
        (is_simple && list.op != Op::Range && !self.kind(left).is_stored()).then_some((list, *comparison, value))
    }

    fn came_up(&mut self, node: &Node, value: Register) -> Register {
        self.tell(|this| format!("{}: ", this.program.sources.quote(node.span)), value, self.id(node));
        self.mark_row(self.kind(node), value);
        value
    }

    /// Returns its last instruction.
    fn divide_up(&mut self, to: Register, number: Register, divisor: Register) -> Instruction {
        let ([quotient, rest], zero) = ([(); 2].map(|()| self.reserve(Type::Number)), self.constant(0));
        self.emit(Instruction::Divide(quotient, number, divisor));
        self.emit(Instruction::Remainder(rest, number, divisor));
        self.emit(Instruction::Unequal(rest, rest, zero));
        Instruction::Add(to, quotient, rest)
    }

    /// A fraction such as 12.5 was probably meant as a percentage.
    fn check_it_is_a_chance(&mut self, node: &Node, value: Register) {
        let (one, is_one) = (self.constant(fraction::ONE), self.label());
        self.emit(Comparison::AtMost.jump(value, one, is_one));
        let cause = "a fraction is a chance only up to 1, so multiply a percentage by `1%`";
        self.fail_with(cause, vec![(self.program.sources.quote(node.span), value, self.id(node))]);
        self.place(is_one);
    }

    fn check_it_is_there(&mut self, node: &Node, list: Register, item: Register) {
        let (position, is_there) = (self.reserve(Type::Number), self.label());
        self.emit(Instruction::OnList(ListOperation::IndexOf, position, list, item));
        self.jump_if_zero(position, false, is_there);
        let named = node
            .parts
            .iter()
            .zip([list, item])
            .map(|(part, value)| (self.program.sources.quote(part.span), value, self.id(part)));
        self.fail_with("there is no such item to remove", named.collect());
        self.place(is_there);
    }

    fn pick_between(&mut self, node: &Node, range: &Node) -> Register {
        let ((first, last), one, zero) = (self.pair(&range.parts), self.constant(1), self.constant(0));
        let (to, has_some) = (self.reserve(Type::Number), self.label());
        self.emit(Comparison::AtMost.jump(first, last, has_some));
        self.fail("this range is empty", &[range]);
        self.place(has_some);
        self.emit(Instruction::Subtract(to, last, first));
        self.emit(Instruction::Add(to, to, one));
        self.emit(Instruction::Roll {
            to,
            reading: Reading::Total,
            style: 0,
            count: one,
            sides: to,
            kept: zero,
            least: zero,
        });
        self.emit(Instruction::Subtract(to, to, one));
        self.emit(Instruction::Add(to, to, first));
        self.came_up(node, to)
    }

    fn total(&mut self, list: &Node, builtin: Builtin) -> Register {
        let (total, one, zero) = (self.reserve(Type::Number), self.constant(1), self.constant(0));
        let is_a_test = matches!(list.op, Op::Each(_))
            && matches!(list.parts[2].op, Op::Compare(_) | Op::And | Op::Or | Op::Not | Op::In);
        self.set(total, zero);
        self.fold(list, &mut |this, _, mut value| {
            if builtin == Builtin::Len {
                value = one;
            } else if builtin == Builtin::Count && !is_a_test {
                let item = std::mem::replace(&mut value, this.reserve(Type::Truth));
                this.emit(Instruction::Unequal(value, item, zero));
            }
            this.emit(Instruction::Add(total, total, value));
        });
        total
    }

    /// Jumps at the first item that is true or, if that is sought, false.
    pub(super) fn seek(&mut self, list: &Node, sought: bool, found: Label) {
        // In square brackets, it is a whole list before anything looks at it.
        let is_whole = self.program.sources.text(list.span).starts_with('[');
        self.scoped(|this| match (&list.op, &list.parts[..]) {
            (Op::Each(variable), [source, test, value]) if !is_whole => {
                this.each(source, Some(variable.slot), &list.parts[1..], &mut |this, _, next| {
                    test.given().into_iter().for_each(|test| this.branch(test, false, next));
                    this.branch(value, sought, found);
                });
            }
            _ => this.each(list, None, &[], &mut |this, item, _| this.jump_if_zero(item, !sought, found)),
        });
    }

    /// `if_empty` has another cause for an empty list, and the nodes that it is about.
    pub(super) fn best(
        &mut self,
        node: &Node,
        list: &Node,
        builtin: Builtin,
        if_empty: Option<(&str, &[&Node])>,
    ) -> Register {
        let (winner, [best, is_found]) = (self.reserve(self.kind(node)), [(); 2].map(|()| self.reserve(Type::Number)));
        let wants_less = matches!(builtin, Builtin::Min | Builtin::Least);
        // A roll within the list would otherwise find them holding what was left from elsewhere.
        [winner, best, is_found].into_iter().for_each(|register| self.set_number(register, 0));
        self.fold(list, &mut |this, item, value| {
            let (test, [zero, one]) = (this.reserve(Type::Truth), [0, 1].map(|it| this.constant(it)));
            let yes = if matches!(builtin, Builtin::Min | Builtin::Max) { value } else { item };
            this.emit(if wants_less {
                Instruction::Less(test, value, best)
            } else {
                Instruction::Less(test, best, value)
            });
            this.emit(Instruction::Equal(is_found, is_found, zero));
            this.emit(Instruction::Or(test, test, is_found));
            this.emit(Instruction::Select { to: best, test, yes: value, no: best });
            this.emit(Instruction::Select { to: winner, test, yes, no: winner });
            this.set(is_found, one);
        });
        let done = self.label();
        self.jump_if_zero(is_found, false, done);
        match if_empty {
            Some((cause, about)) => self.fail(cause, about),
            None => self.fail(&format!("`{builtin}` has nothing to pick from, as the list is empty"), &[list]),
        }
        self.place(done);
        winner
    }

    /// A new list or deck of the same items.
    fn rearranged(&mut self, node: &Node, builtin: Builtin) -> Register {
        use ListOperation::{Deal, DealIfWhole, Extend, Reverse, Sort, Truncate};
        let values = self.values(&node.parts);
        let (list, last) = (self.fresh(node), values[values.len() - 1]);
        let (start, third) = match (builtin == Builtin::Deck).then(|| self.share_of_each_row(node)).flatten() {
            Some(copies) => (if values.len() > 1 { Deal } else { DealIfWhole }, copies),
            None => (Extend, list),
        };
        self.emit(Instruction::OnList(start, third, list, values[0]));
        let steps: &[_] = match builtin {
            Builtin::Sorted => &[Sort],
            Builtin::Reversed => &[Reverse],
            Builtin::Highest => &[Sort, Reverse, Truncate],
            Builtin::Lowest => &[Sort, Truncate],
            _ => &[],
        };
        steps.iter().for_each(|&step| self.emit(Instruction::OnList(step, list, list, last)));
        list
    }
}
