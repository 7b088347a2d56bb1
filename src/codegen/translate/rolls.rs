//! Translates rolls, chances and draws from tables of outcomes. The code uses random words exactly as the interpreter
//! does, so a trial has the same result in both.

use super::instructions::on;
use super::{THROWER, Translator};
use crate::codegen::ir::{
    Access, Binary, Builder, Emit, Expr, Function, ListOp, Op, Operand, Slot, Value, Width, max, min,
};
use crate::codegen::memory::{Map, WORD, Word, table};
use crate::codegen::passes::fuel;
use crate::dice::{Chance, MIXING, STRIDES};
use crate::language::limits::{DICE, SIDES};
use crate::language::operators::{Arithmetic, Comparison};
use crate::language::roll_style::{Keep, RollStyle};
use crate::vm::bytecode::{Address, Code, Reading, Shape, TERM};
use crate::vm::tabulation::Outputs;

/// Emits one step of xoroshiro128++, by Blackman and Vigna, and returns the random word.
fn random_word(builder: &mut Builder, state: [Word; 2]) -> Value {
    let [low, high] = state.map(|word| builder.bind(word.access().get()));
    let mixed = low ^ high;
    builder.run(state[0].access().put(low.rotated_left(49) ^ &mixed ^ (&mixed << 21)));
    builder.run(state[1].access().put(mixed.rotated_left(28)));
    builder.bind((low + high).rotated_left(17) + low)
}

fn die(builder: &mut Builder, sides: impl Operand) -> Expr {
    random_word(builder, Word::DICE).scaled_to(sides) + 1
}

/// A list operation on the faces of a roll that has a style, of which the profile knows nothing.
fn on_faces<const N: usize>(operation: ListOp, operands: [Expr; N]) -> Expr {
    Op::List(operation, None).of(operands)
}

fn sort_highest_first(builder: &mut Builder, faces: Value) {
    [ListOp::Sort, ListOp::Reverse].into_iter().for_each(|it| builder.run(on_faces(it, [faces.into()])));
}

impl Translator<'_> {
    pub(super) fn random_word(&mut self, state: [Word; 2]) -> Value {
        random_word(&mut self.builder, state)
    }

    pub(super) fn die(&mut self, sides: impl Operand) -> Expr {
        die(&mut self.builder, sides)
    }

    /// Seeds the next scene's dice, as [`Stream`](crate::dice::Stream) does it.
    pub(super) fn begin_scene(&mut self) {
        for word in Word::DICE {
            let mut mixed = self.bind(Word::Scene.access().get() + STRIDES[0] as i64);
            self.run(Word::Scene.access().put(mixed));
            for (shift, multiplier) in MIXING {
                mixed = self.bind((mixed ^ (mixed >> i64::from(shift))) * multiplier as i64);
            }
            self.run(word.access().put(mixed));
        }
    }

    pub(super) fn chance(&mut self, times: Value, out_of: Value) -> Expr {
        self.require(out_of.above(0));
        let threshold = min(max(times, 0), out_of).binary(Binary::Odds, out_of);
        (self.random_word(Word::DICE) >> i64::from(u64::BITS - Chance::BITS)).below(threshold)
    }

    /// Draws from a tabulation's table, by inverse transform sampling with a guide table, and then jumps to `past`. If
    /// the inputs have no table, it falls through into the region.
    pub(super) fn tabulation(&mut self, at: Address, number: u32, past: Address) {
        let (tabulation, region) = (&self.code.tabulations[number as usize], self.label());
        let (bits, has_none) = (tabulation.bits() as i64, self.source.profile.at(at).branch.likelihood().negated());
        let mut index = Expr::from(0);
        for &input in &tabulation.inputs {
            let offset = self.get(input) - tabulation.lowest();
            self.jump_if((&offset).indexes(1 << bits).equals(0), region, 0.001);
            index = (index << bits) + offset;
        }
        if let (Outputs::Values(outputs), true) = (&tabulation.outputs, self.source.profile.at(at).has_been_missed) {
            let anything = self.bind(Slot::Buffer.at(0).get());
            (0..).zip(outputs).for_each(|(index, _)| self.run(Slot::Output(number, index).at(0).put(anything)));
        }
        let list = if let Outputs::Faces(list) = tabulation.outputs { self.get(list) } else { self.bind(0) };
        let odds = self.bind(on(at, ListOp::FindTable(number), [list.into(), index]));
        self.jump_if(odds.equals(table::NONE), region, has_none);

        let size = match &tabulation.outputs {
            Outputs::Values(outputs) => Expr::from(WORD * (1 + outputs.len() as i64)),
            Outputs::Faces(_) => self.bind(on(at, ListOp::RowSize, [list.into(), odds.into()])).into(),
        };
        let (word, guide) = (self.random_word(Word::DICE), Access { width: Width::U8, ..Slot::Odds.at(table::GUIDE) });
        let row = self.variable(odds + guide.load(odds, word >> (64 - table::GUIDE_BITS)) * &size);
        let is_further_on = Slot::Odds.at(table::ROWS).load(row, 0).indexes(word);
        self.when(&is_further_on, 0.01, |this| {
            let again = this.begin_loop();
            this.set(row, row + size);
            this.jump_if(&is_further_on, again, 0.1);
        });
        match &tabulation.outputs {
            Outputs::Values(outputs) => (0..).zip(outputs).for_each(|(index, &output)| {
                self.assign(
                    output,
                    Slot::Output(number, index).at(table::ROWS + WORD * (1 + i64::from(index))).load(row, 0),
                )
            }),
            Outputs::Faces(_) => self.run(on(at, ListOp::SetFaces, [list.into(), row + (table::ROWS + WORD)])),
        }
        let past = self.label_for(at, past);
        self.jump(past);
        self.place(region);
        if !self.source.profile.at(at + 1).is_reached() {
            self.run(Op::SlowPath(at + 1).of([]));
        }
    }

    /// A table holds only what its region can compute, which is how range analysis comes to know it. The region's code may
    /// rest on guesses, so the host checks each table against those ranges. Once one has failed, nothing is assumed.
    pub(super) fn end_tabulation(&mut self, number: u32) {
        let Outputs::Values(outputs) = &self.code.tabulations[number as usize].outputs else { return };
        for (index, &output) in (0..).zip(outputs) {
            let value = self.get(output);
            self.run(Slot::Output(number, index).at(0).put(value));
        }
    }

    /// `with` is the lowest face that is a hit or, for a pool, the empty list that takes the faces.
    pub(super) fn roll(&mut self, at: Address, dice: [Value; 4], reading: Reading, with: Value) -> Value {
        let [count, sides, _, style] = dice;
        self.require(count.lies_from_0_to(DICE) & sides.lies_within(1, SIDES));
        let total = self.variable(0);
        let take = |this: &mut Self, face: Value, is_sorted: bool| match reading {
            Reading::Total if is_sorted => this.set(total, total.checked(Arithmetic::Add, face)),
            Reading::Total => this.set(total, total + face),
            Reading::Hits => this.set(total, total + face.at_least(with)),
            Reading::Pool if !is_sorted => {
                let index = on(at, ListOp::Count(Comparison::AtLeast), [with.into(), face.into()]);
                this.run(on(at, ListOp::Insert, [with.into(), index, face.into()]));
            }
            Reading::Pool | Reading::Unsorted => this.add(at, with, face, 1),
        };
        let has_a_style = if self.code.styles.len() > 1 { style.truth() } else { 0.into() };
        self.when((&has_a_style).equals(0), 0.9, |this| {
            this.for_each_die(at, count, |this| {
                let face = this.die(sides);
                let face = this.bind(face);
                take(this, face, false);
            })
        });
        self.when(has_a_style, 0.1, |this| {
            let faces = this.bind(on_faces(ListOp::New(Shape::Plain), []));
            this.run(Expr::Apply(Op::Call(THROWER, None), dice.into_iter().chain([faces]).map(Expr::from).collect()));
            if reading == Reading::Pool {
                sort_highest_first(&mut this.builder, faces);
            }
            this.for_each(faces, |this, face, _| take(this, face, true));
        });
        if reading.is_a_pool() { with } else { self.bind(total) }
    }

    /// In a roll that is made often, the first dice are written out, so that their branches can be removed.
    fn for_each_die(&mut self, at: Address, count: Value, body: impl Fn(&mut Self)) {
        let is_hot = self.source.profile.frequency(at) > 0.001;
        let peeled = if is_hot && self.constant(count).is_none() { 2 } else { 0 };
        for (die, chance) in (0..peeled).zip([0.9, 0.5]) {
            self.when(count.above(die), chance, &body);
        }
        self.times(count - peeled, |this, _| {
            this.builder.consume_fuel(fuel::OF_AN_ITEM);
            body(this);
        });
    }

    /// Rolls dice that are stored as a list of terms.
    pub(super) fn roll_stored(&mut self, at: Address, dice: Value, reading: Reading, with: Value) -> Value {
        let term = |this: &mut Self, first: Expr| [0, 1, 2, 3, 4].map(|index| this.bind(dice.item(&first + index)));
        if reading != Reading::Total {
            self.require(dice.length().equals(TERM as i64));
            let [count, sides, kept, style, times] = term(self, 0.into());
            // `dice(0)` is an empty pool.
            let is_nothing = (count | sides | times).equals(0);
            self.require(times.equals(1) | &is_nothing);
            let sides = self.bind(is_nothing.select(1, sides));
            return self.roll(at, [count, sides, kept, style], reading, with);
        }
        // A term with no dice and no sides is a constant. One that comes last is added without a pass of the loop.
        let (length, total, first) = (self.bind(self.length_of(dice)), self.variable(0), self.variable(0));
        self.require(length);
        let [count, sides, _, _, times] = term(self, length - TERM as i64);
        let ends_in_a_number = self.bind((count | sides).equals(0));
        self.repeat_while(first.below(length - ends_in_a_number * TERM as i64), |this| {
            this.builder.consume_fuel(fuel::OF_AN_ITEM);
            let ([count, sides, kept, style, times], rolled) = (term(this, first.into()), this.variable(1));
            this.when(count | sides, 0.999, |this| {
                let sum = this.roll(at, [count, sides, kept, style], reading, with);
                this.set(rolled, sum);
            });
            this.set(total, total.checked(Arithmetic::Add, rolled.checked(Arithmetic::Multiply, times)));
            this.set(first, first + TERM as i64);
        });
        self.bind(total.checked(Arithmetic::Add, ends_in_a_number.select(times, 0)))
    }
}

/// The function that throws dice with their rerolls and explosions. It takes their count, their sides, the number kept,
/// their style, and an empty list in which it leaves the kept faces.
pub fn thrower(code: &Code, map: &Map) -> Function {
    let (mut builder, parameters) = Builder::new("throw", 5);
    let [count, sides, kept, number, faces] = parameters[..] else { unreachable!("it has five") };
    builder.require(kept.at_least(0));
    for (index, style) in code.styles.iter().enumerate().skip(1) {
        builder.when(number.equals(index as i64), 0.5, |builder| {
            throw(builder, (style, map.faces[index]), [count, sides], faces);
            style.keep.into_iter().for_each(|keep| keep_only(builder, keep, kept, faces));
            builder.return_value(0);
        });
    }
    builder.finish()
}

/// It must agree with [`RollStyle::throw`]. The style comes with the address of its custom faces.
fn throw(builder: &mut Builder, (style, custom): (&RollStyle, i64), [count, sides]: [Value; 2], faces: Value) {
    let (count, face) = (builder.variable(count), builder.new_variable());
    let shows = |faces: &std::ops::RangeInclusive<i64>| face.at_least(*faces.start()) & face.at_most(*faces.end());
    let throw_once = |builder: &mut Builder| {
        builder.consume_fuel(fuel::OF_AN_ITERATION);
        let side = die(builder, sides);
        builder.set(face, if style.faces.is_empty() { side } else { Slot::Odds.at(custom).load(0, (side - 1) * WORD) });
    };
    let explodes = match style.exploding_faces(0) {
        None => 0.into(),
        // The top side explodes, whatever the number of sides.
        Some(faces) if Some(&faces) != style.exploding_faces(1).as_ref() => face.equals(sides),
        Some(faces) => shows(&faces),
    };
    builder.repeat_while(faces.length().below(count), |builder| {
        let (total, again) = (builder.variable(0), builder.begin_loop());
        throw_once(builder);
        match &style.reroll {
            Some(reroll) if reroll.is_once => builder.when(shows(&reroll.faces), 0.2, throw_once),
            Some(reroll) => builder.repeat_while(shows(&reroll.faces), throw_once),
            None => {}
        }
        builder.set(total, total.checked(Arithmetic::Add, face));
        if style.adds_dice() {
            builder.set(count, count + &explodes);
            builder.require(count.at_most(DICE));
        } else {
            builder.jump_if(&explodes, again, 0.2);
        }
        builder.run(on_faces(ListOp::Add, [faces.into(), max(total, style.minimum.unwrap_or(i64::MIN)), 1.into()]));
    });
}

/// Leaves the kept faces, highest first.
fn keep_only(builder: &mut Builder, keep: Keep, number: Value, faces: Value) {
    let reverse = || on_faces(ListOp::Reverse, [faces.into()]);
    let keeps_the_lowest = matches!(keep, Keep::Lowest | Keep::AllButHighest);
    builder.run(on_faces(ListOp::Sort, [faces.into()]));
    (!keeps_the_lowest).then(|| builder.run(reverse()));
    let number = min(number, faces.length());
    let kept = if matches!(keep, Keep::Highest | Keep::Lowest) { number } else { faces.length() - number };
    builder.run(on_faces(ListOp::Truncate, [faces.into(), kept]));
    keeps_the_lowest.then(|| builder.run(reverse()));
}
