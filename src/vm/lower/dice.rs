//! Lowers rolls, and dice values: dice that are stored to be rolled later. A roll of many dice gets a [`Tabulation`], to be drawn from a table.

use std::sync::Arc;

use super::Lowering;
use crate::language::builtins::Builtin;
use crate::language::data::{Datum, DiceSum, DiceTerm};
use crate::language::roll_style::RollStyle;
use crate::language::tree::{Expr, ExprKind, Roll, Term};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, ListOperation, Purpose, Reading, Register};
use crate::vm::tabulation::{MOST_INPUTS, Outputs, TableKey, Tabulation};

impl<'a> Lowering<'a> {
    /// Rolls `dice` for `expr`, which is either those dice or a call such as `pool(dice)`. `hit_threshold` is the second
    /// argument of `hits`. Returns the register that holds the value.
    pub(super) fn roll(
        &mut self,
        to: Register,
        expr: &Expr,
        dice: &Expr,
        reading: Reading,
        hit_threshold: Option<&Expr>,
    ) -> Register {
        let destination = |this: &mut Self| if reading.is_a_pool() { this.empty_list_for(expr) } else { to };
        if let Some(term) = self.lone_term_of_a_parameter(dice, reading) {
            let (least, to) = (self.value_or_zero(hit_threshold), destination(self));
            let threshold = hit_threshold.map_or(Some(0), |it| self.constant_value(it));
            return self.roll_parameter(to, dice, term, reading, (least, threshold));
        }
        let ExprKind::Roll(written) = &dice.kind else {
            let (dice, least, to) = (self.dice_value(dice), self.value_or_zero(hit_threshold), destination(self));
            self.emit(Instruction::RollStored { to, reading, dice, least });
            return to;
        };
        if let Some(sides) = self.sides_of_a_lone_die(written).filter(|_| reading == Reading::Total) {
            self.emit(Instruction::Die(to, sides));
            return to;
        }
        let amounts = [Some(&written.count), Some(&written.sides), written.kept.as_ref()];
        let [count, sides, kept] = amounts.map(|amount| match amount {
            // A global is copied, as a later operand may call a function that changes it.
            Some(global) if global.as_global().is_some() => self.private_value(global),
            Some(_) | None => self.value_or_zero(amount),
        });
        let (least, to) = (self.value_or_zero(hit_threshold), destination(self));
        let numbers = [amounts[0], amounts[1], amounts[2], hit_threshold]
            .map(|it| it.map_or(Some(0), |it| self.constant_value(it)));
        let (registers, style) = ([count, sides, kept, least], self.style(&written.style));
        let roll = Instruction::Roll { to, reading, style, count, sides, kept, least };
        self.draw_or_roll(&[roll], to, (&written.style, reading), numbers, registers);
        to
    }

    /// Emits a roll, within a tabulation if a table would be faster. `registers` hold the count, the sides, the number
    /// kept and the lowest hit, and `numbers` has those of them that are constant.
    fn draw_or_roll(
        &mut self,
        roll: &[Instruction],
        to: Register,
        (style, reading): (&RollStyle, Reading),
        numbers: [Option<i64>; 4],
        registers: [Register; 4],
    ) {
        let varying = numbers.iter().zip(registers).filter(|(constant, _)| constant.is_none());
        let inputs: Vec<_> = varying.map(|(_, register)| register).collect();
        // Summing two dice is as fast as a look-up in a table.
        let most_untabulated = if reading == Reading::Total && style.keep.is_none() { 2 } else { 1 };
        if style.explosion.is_some()
            || numbers[0].is_some_and(|count| count <= most_untabulated)
            || inputs.len() > MOST_INPUTS
        {
            return roll.iter().for_each(|it| self.emit(*it));
        }
        self.tabulated(|this| {
            roll.iter().for_each(|it| this.emit(*it));
            let key = Arc::new(TableKey::Roll { style: style.clone(), reading, numbers });
            let outputs = if reading.is_a_pool() { Outputs::Faces(to) } else { Outputs::Values(vec![to]) };
            Tabulation { key, inputs, outputs, gains: Vec::new() }
        });
    }

    fn value_or_zero(&mut self, expr: Option<&Expr>) -> Register {
        if let Some(expr) = expr { self.value(expr) } else { self.constant(0) }
    }

    /// The dice of a parameter such as `3d6 + 1`, and the number that is added, if it has one kind of dice and can be
    /// read in this way.
    fn lone_term_of_a_parameter(&self, dice: &Expr, reading: Reading) -> Option<(&'a DiceTerm, i64)> {
        let ExprKind::Parameter { index, .. } = dice.kind else { return None };
        let Datum::Dice(DiceSum { terms, plus }) = &self.inputs.parameters[index] else { return None };
        let [term @ DiceTerm { times: 1, sides: 1.., .. }] = &terms[..] else { return None };
        (reading == Reading::Total || *plus == 0).then_some((term, *plus))
    }

    /// Rolls a parameter as if its dice were written out. A replay and an enumeration roll the parameter itself, so that
    /// they can show it whole.
    fn roll_parameter(
        &mut self,
        to: Register,
        dice: &Expr,
        (term, plus): (&DiceTerm, i64),
        reading: Reading,
        (least, threshold): (Register, Option<i64>),
    ) -> Register {
        let [count, sides, kept, added] = [term.count, term.sides, term.kept, plus].map(|it| self.constant(it));
        let mut roll =
            vec![Instruction::Roll { to, reading, style: self.style(&term.style), count, sides, kept, least }];
        if matches!(self.purpose, Purpose::Narrate | Purpose::Enumerate) {
            roll[0] = Instruction::RollStored { to, reading, dice: self.dice_value(dice), least };
            // A table holds the dice alone.
            roll.extend((plus != 0).then_some(Instruction::Subtract(to, to, added)));
        }
        let numbers = [Some(term.count), Some(term.sides), Some(term.kept), threshold];
        self.draw_or_roll(&roll, to, (&term.style, reading), numbers, [count, sides, kept, least]);
        if plus != 0 {
            self.emit(Instruction::Add(to, to, added));
        }
        to
    }

    /// A single plain die has a faster instruction, which a replay cannot use as it reports nothing.
    fn sides_of_a_lone_die(&self, roll: &Roll) -> Option<u32> {
        let is_plain = roll.style == RollStyle::default() && roll.count.number() == Some(1);
        roll.sides.number().filter(|_| is_plain && self.purpose != Purpose::Narrate)?.try_into().ok()
    }

    /// Evaluates an expression to a dice value, without rolling it.
    fn dice_value(&mut self, dice: &Expr) -> Register {
        if dice.ty == Type::Dice {
            self.private_value(dice)
        } else if let ExprKind::Parameter { index, holds_dice: true } = dice.kind {
            self.code.parameters[index].0
        } else if let Some(cell) = dice.as_field().filter(|cell| cell.holds_dice) {
            let (row, to) = (self.value(&cell.owner), self.temporary(Type::Dice));
            self.emit(Instruction::Cell { to, row, field: cell.member() });
            to
        } else if let Some(call) = dice.call_to(&[Builtin::Roll]) {
            self.dice_value(call.first())
        } else {
            self.dice_value_of_sum(dice)
        }
    }

    /// `dice(sum)`, as a list of [terms](crate::vm::bytecode::TERM). Its numbers are evaluated now.
    pub(super) fn dice_value_of_sum(&mut self, sum: &Expr) -> Register {
        let list = self.new_list(Type::Dice);
        sum.terms().into_iter().for_each(|term| self.scoped(|this| this.push_term(list, term)));
        list
    }

    fn push_term(&mut self, list: Register, Term { value, factors, is_negated }: Term<'_>) {
        let (times, zero) = (self.temporary(Type::Number), self.constant(0));
        self.set_number(times, if is_negated { -1 } else { 1 });
        for factor in factors.into_iter().chain((!value.is_dice()).then_some(value)) {
            let factor = self.value(factor);
            self.emit(Instruction::Multiply(times, times, factor));
        }
        let items = if let ExprKind::Roll(roll) = &value.kind {
            let (style, amounts) = (self.style(&roll.style), self.values(value.operands()));
            // A term with no dice and no sides would be read as a constant.
            if self.constant_value(&roll.sides).is_none_or(|sides| sides == 0) {
                let is_a_roll = self.label();
                amounts[..2].iter().for_each(|&amount| self.jump_if_register(amount, true, is_a_roll));
                self.fail("a die needs at least one side", &[value]);
                self.place(is_a_roll);
            }
            [amounts[0], amounts[1], amounts.get(2).copied().unwrap_or(zero), self.constant(style.into()), times]
        } else if value.is_dice() {
            let other = self.dice_value(value);
            return self.emit(Instruction::OnList(ListOperation::AddDice, times, list, other));
        } else {
            [zero, zero, zero, zero, times]
        };
        items.into_iter().for_each(|item| self.emit(Instruction::Push { list, item }));
    }
}
