//! Emits the code for rolls, chances and draws from tables of outcomes. The code consumes random words exactly as the
//! interpreter does, so a trial has the same result in both.

use super::layout::{WORD, style, table};
use super::lists::{item, items, length};
use super::module::{Callee, SCENE, Writer};
use super::wasm::Width::{I64, U8, U32};
use super::wasm::{Condition, Label, Operand, Value, Variable, max, min};
use crate::dice::{Chance, MIXING, OddsTable, STRIDES};
use crate::language::limits::{DICE, SIDES};
use crate::language::operators::Arithmetic;
use crate::language::roll_style::Keep;
use crate::vm::bytecode::{ListOperation, Reading, TERM};
use crate::vm::tabulation::Outputs;

impl Writer<'_> {
    /// Emits one step of xoroshiro128++, by Blackman and Vigna, and returns the random 64-bit word.
    pub(super) fn random_word(&mut self, [low, high]: [Variable; 2]) -> Variable {
        let (word, mixed) = (self.body.bind((low + high).rotated_left(17) + low), self.body.bind(low ^ high));
        self.body.set(low, low.rotated_left(49) ^ mixed ^ (mixed << 21));
        self.body.set(high, mixed.rotated_left(28));
        word
    }

    /// Emits the seeding of the next scene's dice, as [`Stream`](crate::dice::Stream) does it.
    pub(super) fn begin_scene(&mut self) {
        for word in self.dice {
            self.body.set(SCENE, SCENE + STRIDES[0] as i64);
            self.body.set(word, SCENE);
            for (shift, multiplier) in MIXING {
                self.body.set(word, (word ^ (word >> i64::from(shift))) * multiplier as i64);
            }
        }
    }

    /// Maps a random word to `0..count` by multiply-shift: the high half of `word * count`.
    pub(super) fn scaled(&mut self, word: impl Operand, count: impl Operand) -> Variable {
        self.body.multiply(word, count, false)[1]
    }

    pub(super) fn die(&mut self, sides: impl Operand) -> Value {
        let word = self.random_word(self.dice);
        self.scaled(word, sides) + 1
    }

    pub(super) fn chance(&mut self, times: Value, out_of: Value) -> Condition {
        self.bail_out_if((&out_of).at_most(0));
        let limit = min(max(times, 0), &out_of).share_of(&out_of, (1u64 << Chance::BITS) as f64);
        (self.random_word(self.dice) >> i64::from(u64::BITS - Chance::BITS)).below(limit)
    }

    /// Emits a draw from a tabulation's table, by inverse transform sampling with a guide table, and then a jump to
    /// `past`. If the inputs have no table, the code falls through into the region. If the table has not been copied in
    /// yet, it bails out.
    pub(super) fn tabulation(&mut self, number: usize, past: Label) {
        let tabulation = &self.code.tabulations[number];
        let (region, bits) = (self.body.open_block(), tabulation.bits() as i64);
        let offsets: Vec<_> = tabulation.inputs.iter().map(|&input| self.get(input) - tabulation.lowest()).collect();
        self.body
            .jump_if((offsets.iter().fold(Value::from(0), |all, offset| all | offset) >> bits).differs_from(0), region);
        let index = offsets.iter().fold(Value::from(0), |index, offset| index << bits | offset);
        let odds = self.body.bind((index * 4).load(U32, self.layout.directories[number]));
        self.when(odds.at_most(table::NONE), |this| {
            this.bail_out_if(odds.equals(table::UNKNOWN));
            this.body.jump(region);
        });

        let width = match &tabulation.outputs {
            Outputs::Values(outputs) => self.body.bind(outputs.len() as i64),
            Outputs::Faces(_) => self.body.bind(odds.load(I64, table::WIDTH)),
        };
        let (word, row_size) = (self.random_word(self.dice), (width + 1) * WORD);
        let guess = (odds + (word >> i64::from(OddsTable::GUIDE_SHIFT))).load(U8, table::GUIDE);
        let row = self.body.bind(odds + guess * &row_size);
        self.repeat_while(word.above_unsigned(row.load(I64, table::ROWS)), |this| this.body.set(row, row + row_size));

        match &tabulation.outputs {
            Outputs::Values(outputs) => {
                (1..)
                    .zip(outputs)
                    .for_each(|(index, &output)| self.set(output, row.load(I64, table::ROWS + WORD * index)));
            }
            Outputs::Faces(list) => {
                let list = self.get(*list);
                let list = self.body.bind(list);
                self.resize(list, width);
                self.times(width, |this, index| {
                    this.store_item(list, index, (row + index * WORD).load(I64, table::ROWS + WORD))
                });
            }
        }
        self.body.jump(past);
        self.body.close();
    }

    /// Emits a check that the count and the sides are within the limits, and charges fuel for the dice.
    fn check_dice(&mut self, count: impl Operand + Clone, sides: impl Operand) {
        self.bail_out_if(count.clone().above_unsigned(DICE).or((sides.into() - 1).at_least_unsigned(SIDES)));
        self.consume_fuel(count);
    }

    /// Emits a roll. A plain total or count of hits is inline, and any other roll calls [`Callee::Throw`]. `with` is
    /// the lowest face that is a hit or, for a pool, the empty list that takes the faces.
    pub(super) fn roll(&mut self, reading: Reading, style: u16, [count, sides, kept, with]: [Value; 4]) -> Variable {
        if style != 0 || reading.is_a_pool() {
            self.call_with_dice(Callee::Throw, &[count, sides, kept, i64::from(style).into()]);
            return self.read_buffer(reading, with);
        }
        self.check_dice(&count, &sides);
        let (total, sides) = (self.body.bind(0), self.body.bind(sides));
        self.times(count, |this, _| {
            let face = this.die(sides);
            this.body.set(total, total + if reading == Reading::Hits { face.at_least(with).into() } else { face });
        });
        total
    }

    /// Emits code that turns the faces in the buffer into a total, a count of hits or a pool.
    fn read_buffer(&mut self, reading: Reading, with: Value) -> Variable {
        let (buffer, total) = (self.layout.buffer, self.body.bind(0));
        match reading {
            Reading::Total => self.for_each_item(buffer, |this, face, _| this.add_to(total, face)),
            Reading::Hits => {
                self.for_each_item(buffer, |this, face, _| this.body.set(total, total + face.at_least(with)))
            }
            Reading::Pool | Reading::Unsorted => {
                if reading == Reading::Pool {
                    self.sort_buffer();
                }
                self.list_call(ListOperation::Extend, &with, buffer, 0);
                self.body.set(total, with);
            }
        }
        total
    }

    fn add_to(&mut self, total: Variable, more: impl Operand) {
        let sum = self.checked(total, Arithmetic::Add, more);
        self.body.set(total, sum);
    }

    /// Emits code that sorts the buffer, highest first.
    fn sort_buffer(&mut self) {
        for operation in [ListOperation::Sort, ListOperation::Reverse] {
            self.list_call(operation, self.layout.buffer, 0, 0);
        }
    }

    /// Emits the body of [`Callee::Throw`], which throws dice with their rerolls and explosions, and leaves the kept
    /// faces in the buffer.
    pub(super) fn throw(&mut self, [count, sides, kept, style]: [Variable; 4]) -> Value {
        let (buffer, style_address) = (self.layout.buffer, style * style::SIZE + self.layout.styles);
        let mut read = |field: i64| self.body.bind((&style_address).load(I64, field));
        let [faces, is_once, on_top, adds_a_die, minimum, keep] =
            [style::FACES, style::IS_ONCE, style::EXPLODES_ON_TOP, style::ADDS_A_DIE, style::MINIMUM, style::KEEP]
                .map(&mut read);
        let (rerolled, exploding) = (style::REROLLED.map(&mut read), style::EXPLODING.map(&mut read));
        self.check_dice(count, sides);
        self.bail_out_if(kept.below(0));
        exploding.into_iter().for_each(|end| self.body.set(end, on_top.differs_from(0).select(sides, end)));
        let (index, face) = (self.body.bind(0), self.body.local());
        let shows = |[lowest, highest]: [Variable; 2]| face.at_least(lowest).and(face.at_most(highest));
        let throw = |this: &mut Self| {
            let side = this.die(sides);
            this.body.set(face, side);
            this.when(faces.differs_from(0), |this| this.body.set(face, (faces + (face - 1) * WORD).load(I64, 0)));
        };
        let repeat = |this: &mut Self, from: Label| {
            this.consume_fuel(1);
            this.check_fuel();
            this.body.jump(from);
        };
        self.repeat_while(index.below(count), |this| {
            let (total, explode) = (this.body.bind(0), this.body.open_loop());
            let (is_final, reroll) = (this.body.bind(0), this.body.open_loop());
            throw(this);
            this.when(shows(rerolled).and(is_final.equals(0)), |this| {
                this.body.set(is_final, is_once);
                repeat(this, reroll);
            });
            this.body.close();
            this.add_to(total, face);
            this.when(shows(exploding), |this| {
                this.when(adds_a_die.equals(0), |this| repeat(this, explode));
                this.body.set(count, count + 1);
                this.bail_out_if(count.above(DICE));
            });
            this.body.close();
            this.store_item(buffer, index, max(total, minimum));
            this.body.set(index, index + 1);
        });
        self.set_length(buffer, count);
        self.when(keep.differs_from(0), |this| {
            let (number, is) = (this.body.bind(min(kept, count)), |which: Keep| keep.equals(which as i64 + 1));
            let first = is(Keep::Lowest).select(count - number, is(Keep::AllButHighest).select(number, 0));
            this.sort_buffer();
            this.set_length(buffer, is(Keep::Highest).or(is(Keep::Lowest)).select(number, count - number));
            this.times(length(buffer), |this, index| this.store_item(buffer, index, item(buffer, first + index)));
        });
        0.into()
    }

    /// Emits a roll of unrolled dice that are stored as a list of terms.
    pub(super) fn roll_stored(&mut self, reading: Reading, dice: Value, with: Value) -> Variable {
        if reading == Reading::Total {
            let dice = self.body.bind(dice);
            return self.total_of_stored(dice);
        }
        self.bail_out_if(length(&dice).differs_from(TERM as i64));
        let [count, sides, kept, style, times] = [0, 1, 2, 3, 4].map(|index| self.body.bind(item(&dice, index)));
        let is_nothing = (count | sides | times).equals(0);
        self.bail_out_if(times.differs_from(1).and(is_nothing.clone().negated()));
        self.call_with_dice(Callee::Throw, &[count.into(), is_nothing.select(1, sides), kept.into(), style.into()]);
        self.read_buffer(reading, with)
    }

    /// Emits the total of stored dice. The common forms, such as `3d6` and `3d6 + 2`, have an inline fast path.
    fn total_of_stored(&mut self, dice: Variable) -> Variable {
        let (total, done, first) = (self.body.local(), self.body.open_block(), self.body.bind(items(dice)));
        let [count, sides, _, style, times, more, more_sides, _, _, plus] =
            std::array::from_fn(|index| first.load(I64, WORD * index as i64));
        let [is_alone, has_a_number] = [1, 2].map(|terms| length(dice).equals(terms * TERM as i64));
        let is_plain = (style | (times - 1)).equals(0).and((&sides).above(0));
        self.when(is_plain.and(is_alone.or(has_a_number.clone().and((more | more_sides).equals(0)))), |this| {
            let sum = this.roll(Reading::Total, 0, [count, sides, 0.into(), 0.into()]);
            this.add_to(sum, has_a_number.select(plus, 0));
            this.body.set(total, sum);
            this.body.jump(done);
        });
        let sum = self.call_with_dice(Callee::TotalOfTerms, &[dice.into()]);
        self.body.set(total, sum);
        self.body.close();
        total
    }

    /// Emits the body of [`Callee::TotalOfTerms`], which rolls each term and adds them up.
    pub(super) fn total_of_terms(&mut self, dice: Variable) -> Value {
        let (total, term) = (self.body.bind(0), self.body.bind(items(dice)));
        let end = self.body.bind(term + length(dice) * WORD);
        self.repeat_while(term.below(end), |this| {
            let [count, sides, kept, style, times] = std::array::from_fn(|index| term.load(I64, WORD * index as i64));
            let (rolled, has_dice) = (this.body.bind(1), (&count | &sides).differs_from(0));
            let is_plain = (&style).equals(0);
            this.when(has_dice.clone().and(is_plain.clone()), |this| {
                let sum = this.roll(Reading::Total, 0, [count.clone(), sides.clone(), 0.into(), 0.into()]);
                this.body.set(rolled, sum);
            });
            if this.code.styles.len() > 1 {
                this.when(has_dice.and(is_plain.negated()), |this| {
                    this.call_with_dice(Callee::Throw, &[count, sides, kept, style]);
                    let sum = this.read_buffer(Reading::Total, 0.into());
                    this.body.set(rolled, sum);
                });
            }
            let scaled = this.checked(rolled, Arithmetic::Multiply, times);
            this.add_to(total, scaled);
            this.body.set(term, term + WORD * TERM as i64);
        });
        total.into()
    }
}
