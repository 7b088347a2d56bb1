//! Rolls, and dice that are kept for later.

use super::Lowering;
use crate::language::code::{Instruction, ListOperation, Purpose, Reading, Register};
use crate::language::tree::{Builtin, Node, Op, RollStyle};
use crate::language::types::Type;

impl Lowering<'_> {
    pub(super) fn roll(&mut self, to: Register, dice: &Node, reading: Reading, least: Option<&Node>) -> Register {
        let least = |this: &mut Self| if let Some(least) = least { this.value(least) } else { this.constant(0) };
        let instruction = match &dice.op {
            Op::Roll(_)
                if reading == Reading::Total
                    && let Some(sides) = self.lone_die(dice) =>
            {
                Instruction::Die(to, sides)
            }
            Op::Roll(style) => {
                // A call further on might change a global.
                let mut amount =
                    |node: &Node| if matches!(node.op, Op::Global(_)) { self.copied(node) } else { self.value(node) };
                let [count, sides, kept] = [0, 1, 2].map(|part| amount(&dice.parts[part]));
                Instruction::Roll { to, reading, style: self.style(style), count, sides, kept, least: least(self) }
            }
            _ => Instruction::RollKept { to, reading, dice: self.kept(dice), least: least(self) },
        };
        self.emit(instruction);
        to
    }

    /// The sides of a single plain die that nobody is told of.
    fn lone_die(&self, dice: &Node) -> Option<u32> {
        let is_plain = dice.op == Op::Roll(RollStyle::default()) && dice.parts[0].number() == Some(1);
        dice.parts[1].number().filter(|_| is_plain && self.purpose != Purpose::Narrate)?.try_into().ok()
    }

    /// The unrolled dice that a node is, or would roll.
    fn kept(&mut self, dice: &Node) -> Register {
        match (&dice.op, &dice.parts[..]) {
            _ if self.kind(dice) == Type::Dice => self.copied(dice),
            (Op::Parameter(at), _) if self.program.is_dice(self.instance, dice) => self.constant(self.parameters[*at]),
            (Op::Field(_), [row]) if self.program.is_dice(self.instance, dice) => {
                let (owner, to) = (self.value(row), self.reserve(Type::Dice));
                self.emit(Instruction::Field { to, owner, field: self.field(dice) });
                to
            }
            (Op::Builtin(Builtin::Roll), [inner]) => self.kept(inner),
            _ => self.unrolled(dice),
        }
    }

    /// `dice(…)`. Its numbers are worked out now.
    pub(super) fn unrolled(&mut self, sum: &Node) -> Register {
        let list = self.fresh(Type::Dice);
        for (term, factors, is_taken_away) in self.program.terms(self.instance, sum) {
            self.scoped(|this| {
                let (times, zero) = (this.reserve(Type::Number), this.constant(0));
                let is_dice = this.program.is_dice(this.instance, term);
                this.set_number(times, if is_taken_away { -1 } else { 1 });
                for factor in factors.into_iter().chain((!is_dice).then_some(term)) {
                    let factor = this.value(factor);
                    this.emit(Instruction::Multiply(times, times, factor));
                }
                let items = match &term.op {
                    Op::Roll(style) => {
                        let style = this.style(style);
                        [this.values(&term.parts), vec![this.constant(style.into()), times]].concat()
                    }
                    _ if is_dice => {
                        let other = this.kept(term);
                        return this.emit(Instruction::OnList(ListOperation::AddDice, times, list, other));
                    }
                    _ => vec![zero, zero, zero, zero, times],
                };
                items.into_iter().for_each(|item| this.emit(Instruction::Push { list, item }));
            });
        }
        list
    }
}
