//! Rolls, and dice that are kept for later.

use std::sync::Arc;

use super::Lowering;
use crate::language::data::{Datum, DiceSum, DiceTerm};
use crate::language::roll_style::RollStyle;
use crate::language::tree::{Builtin, Node, Op};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, ListOperation, Purpose, Reading, Register};
use crate::vm::tabulation::{MOST_INPUTS, Outputs, TableKey, Tabulation};

impl Lowering<'_> {
    /// Returns where the value of `node` is, which is that of reading its `dice`.
    pub(super) fn roll(
        &mut self,
        to: Register,
        node: &Node,
        dice: &Node,
        reading: Reading,
        hit: Option<&Node>,
    ) -> Register {
        let least = |this: &mut Self| if let Some(hit) = hit { this.value(hit) } else { this.constant(0) };
        let place = |this: &mut Self| if reading.is_a_pool() { this.fresh(node) } else { to };
        if let Some(total) = (reading == Reading::Total).then(|| self.plain_parameter(dice)).flatten() {
            return total;
        }
        let Op::Roll(written) = &dice.op else {
            let (dice, least, to) = (self.kept(dice), least(self), place(self));
            self.emit(Instruction::RollKept { to, reading, dice, least });
            return to;
        };
        if let Some(sides) = self.lone_die(dice).filter(|_| reading == Reading::Total) {
            self.emit(Instruction::Die(to, sides));
            return to;
        }
        // A call further on might change a global.
        let mut amount =
            |node: &Node| if matches!(node.op, Op::Global(_)) { self.copied(node) } else { self.value(node) };
        let [count, sides, kept] = [0, 1, 2].map(|part| amount(&dice.parts[part]));
        let (least, to, style) = (least(self), place(self), self.style(written));
        let roll = Instruction::Roll { to, reading, style, count, sides, kept, least };

        let [known_count, known_sides, known_kept] = [0, 1, 2].map(|part| self.known(&dice.parts[part]));
        let numbers = [known_count, known_sides, known_kept, hit.map_or(Some(0), |hit| self.known(hit))];
        let inputs = numbers.iter().zip([count, sides, kept, least]).filter(|(known, _)| known.is_none());
        let inputs: Vec<_> = inputs.map(|(_, register)| register).collect();
        // Two dice are added as fast as they are looked up.
        let few = if reading == Reading::Total && written.keep.is_none() { 2 } else { 1 };
        if written.explosion.is_some() || known_count.is_some_and(|count| count <= few) || inputs.len() > MOST_INPUTS {
            self.emit(roll);
            return to;
        }
        self.with_shortcut(|this| {
            this.emit(roll);
            let outputs = if reading.is_a_pool() { Outputs::Faces(to) } else { Outputs::Values(vec![to]) };
            Tabulation {
                key: Arc::new(TableKey::Roll { style: written.clone(), reading, numbers }),
                inputs,
                outputs,
                gains: Vec::new(),
            }
        });
        to
    }

    /// Rolls a parameter such as `2d6 + 1` as if it were written out, unless somebody is told of it.
    fn plain_parameter(&mut self, dice: &Node) -> Option<Register> {
        let Op::Parameter(at) = dice.op else { return None };
        let Datum::Dice(DiceSum { terms, plus }) = &self.inputs.parameters[at] else { return None };
        let [DiceTerm { count, sides, style, times: 1, .. }] = &terms[..] else { return None };
        if *style != RollStyle::default() || matches!(self.purpose, Purpose::Narrate | Purpose::Enumerate) {
            return None;
        }
        let (to, [zero, plus]) = (self.reserve(Type::Number), [0, *plus].map(|it| self.constant(it)));
        let (count, sides) = (self.constant(*count), self.constant(*sides));
        self.emit(Instruction::Roll { to, reading: Reading::Total, style: 0, count, sides, kept: zero, least: zero });
        self.emit(Instruction::Add(to, to, plus));
        Some(to)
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
            (Op::Parameter(at), _) if self.program.is_dice(self.instance, dice) => self.code.parameters[*at].0,
            (Op::Field(_), [row]) if self.program.is_dice(self.instance, dice) => {
                let (owner, to) = (self.value(row), self.reserve(Type::Dice));
                let field = self.field(dice);
                self.emit(Instruction::Cell { to, row: owner, field });
                to
            }
            (Op::Builtin(Builtin::Roll), [inner]) => self.kept(inner),
            _ => self.unrolled(dice),
        }
    }

    /// `dice(…)`. Its numbers are worked out now.
    pub(super) fn unrolled(&mut self, sum: &Node) -> Register {
        let list = self.new_list(Type::Dice);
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
