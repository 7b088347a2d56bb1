//! Dice, which spend their random words just as the interpreter's do.

use super::layout::{WORD, style, table};
use super::lists::{item, items, length};
use super::module::{Callee, Writer};
use super::wasm::Width::{Byte, Half, Whole};
use super::wasm::{Label, Term, Test, Value, Variable, max, min};
use crate::dice::{Chance, OddsTable};
use crate::language::limits::{DICE, SIDES};
use crate::language::roll_style::Keep;
use crate::language::tree::Arithmetic;
use crate::vm::bytecode::{ListOperation, Reading, TERM};
use crate::vm::tabulation::Outputs;

impl Writer<'_> {
    /// One step of xoroshiro128++, by Blackman and Vigna.
    pub(super) fn word(&mut self, [low, high]: [Variable; 2]) -> Variable {
        let (word, mixed) = (self.body.keep((low + high).rotated(17) + low), self.body.keep(low ^ high));
        self.body.set(low, low.rotated(49) ^ mixed ^ (mixed << 21));
        self.body.set(high, mixed.rotated(28));
        word
    }

    /// A random word as a number from 0, below `count`.
    pub(super) fn scaled(&mut self, word: impl Term, count: impl Term) -> Variable {
        self.body.multiply(word, count, false)[1]
    }

    pub(super) fn die(&mut self, sides: impl Term) -> Value {
        let word = self.word(self.dice);
        self.scaled(word, sides) + 1
    }

    pub(super) fn chance(&mut self, times: Value, out_of: Value) -> Test {
        self.bail_out_if((&out_of).at_most(0));
        let limit = min(max(times, 0), &out_of).share_of(&out_of, (1u64 << Chance::BITS) as f64);
        (self.word(self.dice) >> i64::from(u64::BITS - Chance::BITS)).below(limit)
    }

    pub(super) fn tabulation(&mut self, number: usize, past: Label) {
        let tabulation = &self.code.tabulations[number];
        let (long_way, bits) = (self.body.open_block(), tabulation.bits() as i64);
        let steps: Vec<_> = tabulation.inputs.iter().map(|&input| self.get(input) - tabulation.lowest()).collect();
        self.body
            .jump_if((steps.iter().fold(Value::from(0), |all, step| all | step) >> bits).differs_from(0), long_way);
        let place = steps.iter().fold(Value::from(0), |place, step| place << bits | step);
        let odds = self.body.keep((place * 4).load(Half, self.layout.directories[number]));
        self.when(odds.at_most(table::NONE), |this| {
            this.bail_out_if(odds.equals(table::UNKNOWN));
            this.body.jump(long_way);
        });

        let width = match &tabulation.outputs {
            Outputs::Values(outputs) => self.body.keep(outputs.len() as i64),
            Outputs::Faces(_) => self.body.keep(odds.load(Whole, table::WIDTH)),
        };
        let (word, row_size) = (self.word(self.dice), (width + 1) * WORD);
        let guess = (odds + (word >> i64::from(OddsTable::GUIDE_SHIFT))).load(Byte, table::GUIDE);
        let row = self.body.keep(odds + guess * &row_size);
        self.repeat_while(word.beyond(row.load(Whole, table::ROWS)), |this| this.body.set(row, row + row_size));

        match &tabulation.outputs {
            Outputs::Values(outputs) => {
                (1..)
                    .zip(outputs)
                    .for_each(|(place, &output)| self.set(output, row.load(Whole, table::ROWS + WORD * place)));
            }
            Outputs::Faces(list) => {
                let list = self.get(*list);
                let list = self.body.keep(list);
                self.resize(list, width);
                self.times(width, |this, place| {
                    this.put(list, place, (row + place * WORD).load(Whole, table::ROWS + WORD))
                });
            }
        }
        self.body.jump(past);
        self.body.close();
    }

    fn check_dice(&mut self, count: impl Term + Clone, sides: impl Term) {
        self.bail_out_if(count.clone().beyond(DICE).or((sides.into() - 1).outside(SIDES)));
        self.consume_fuel(count);
    }

    /// `with` is the least face that is a hit, or the empty list that takes a pool.
    pub(super) fn roll(&mut self, reading: Reading, style: u16, [count, sides, kept, with]: [Value; 4]) -> Variable {
        if style != 0 || reading.is_a_pool() {
            self.call_with_dice(Callee::Throw, &[count, sides, kept, i64::from(style).into()]);
            return self.read_the_hand(reading, with);
        }
        self.check_dice(&count, &sides);
        let (total, sides) = (self.body.keep(0), self.body.keep(sides));
        self.times(count, |this, _| {
            let face = this.die(sides);
            this.body.set(total, total + if reading == Reading::Hits { face.at_least(with).into() } else { face });
        });
        total
    }

    fn read_the_hand(&mut self, reading: Reading, with: Value) -> Variable {
        let (hand, total) = (self.layout.hand, self.body.keep(0));
        match reading {
            Reading::Total => self.each(hand, |this, face, _| this.add_to(total, face)),
            Reading::Hits => self.each(hand, |this, face, _| this.body.set(total, total + face.at_least(with))),
            Reading::Pool | Reading::Unsorted => {
                if reading == Reading::Pool {
                    self.sort_the_hand();
                }
                self.list_call(ListOperation::Extend, &with, hand, 0);
                self.body.set(total, with);
            }
        }
        total
    }

    fn add_to(&mut self, total: Variable, more: impl Term) {
        let sum = self.checked(total, Arithmetic::Add, more);
        self.body.set(total, sum);
    }

    fn sort_the_hand(&mut self) {
        for step in [ListOperation::Sort, ListOperation::Reverse] {
            self.list_call(step, self.layout.hand, 0, 0);
        }
    }

    /// Leaves the faces that are kept in the hand.
    pub(super) fn throw(&mut self, [count, sides, kept, style]: [Variable; 4]) -> Value {
        let (hand, about) = (self.layout.hand, style * style::SIZE + self.layout.styles);
        let mut read = |field: i64| self.body.keep((&about).load(Whole, field));
        let [faces, is_once, on_top, adds_a_die, minimum, keep] =
            [style::FACES, style::IS_ONCE, style::EXPLODES_ON_TOP, style::ADDS_A_DIE, style::MINIMUM, style::KEEP]
                .map(&mut read);
        let (rerolled, exploding) = (style::REROLLED.map(&mut read), style::EXPLODING.map(&mut read));
        self.check_dice(count, sides);
        self.bail_out_if(kept.below(0));
        exploding.into_iter().for_each(|end| self.body.set(end, on_top.differs_from(0).pick(sides, end)));
        let (place, face) = (self.body.keep(0), self.body.local());
        let shows = |[lowest, highest]: [Variable; 2]| face.at_least(lowest).and(face.at_most(highest));
        let throw = |this: &mut Self| {
            let side = this.die(sides);
            this.body.set(face, side);
            this.when(faces.differs_from(0), |this| this.body.set(face, (faces + (face - 1) * WORD).load(Whole, 0)));
        };
        let repeat = |this: &mut Self, from: Label| {
            this.consume_fuel(1);
            this.check_fuel();
            this.body.jump(from);
        };
        self.repeat_while(place.below(count), |this| {
            let (total, explode) = (this.body.keep(0), this.body.open_loop());
            let (is_final, reroll) = (this.body.keep(0), this.body.open_loop());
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
            this.put(hand, place, max(total, minimum));
            this.body.set(place, place + 1);
        });
        self.set_length(hand, count);
        self.when(keep.differs_from(0), |this| {
            let (number, is) = (this.body.keep(min(kept, count)), |which: Keep| keep.equals(which as i64 + 1));
            let first = is(Keep::Lowest).pick(count - number, is(Keep::AllButHighest).pick(number, 0));
            this.sort_the_hand();
            this.set_length(hand, is(Keep::Highest).or(is(Keep::Lowest)).pick(number, count - number));
            this.times(length(hand), |this, place| this.put(hand, place, item(hand, first + place)));
        });
        0.into()
    }

    pub(super) fn roll_kept(&mut self, reading: Reading, dice: Value, with: Value) -> Variable {
        if reading == Reading::Total {
            let dice = self.body.keep(dice);
            return self.total_of_kept(dice);
        }
        self.bail_out_if(length(&dice).differs_from(TERM as i64));
        let [count, sides, kept, style, times] = [0, 1, 2, 3, 4].map(|place| self.body.keep(item(&dice, place)));
        let is_nothing = (count | sides | times).equals(0);
        self.bail_out_if(times.differs_from(1).and(is_nothing.clone().fails()));
        self.call_with_dice(Callee::Throw, &[count.into(), is_nothing.pick(1, sides), kept.into(), style.into()]);
        self.read_the_hand(reading, with)
    }

    /// Most dice are one plain handful, perhaps with a number added, which needs no call.
    fn total_of_kept(&mut self, dice: Variable) -> Variable {
        let (total, done, first) = (self.body.local(), self.body.open_block(), self.body.keep(items(dice)));
        let [count, sides, _, style, times, more, more_sides, _, _, plus] =
            std::array::from_fn(|place| first.load(Whole, WORD * place as i64));
        let [is_alone, has_a_number] = [1, 2].map(|terms| length(dice).equals(terms * TERM as i64));
        let is_plain = (style | (times - 1)).equals(0).and((&sides).above(0));
        self.when(is_plain.and(is_alone.or(has_a_number.clone().and((more | more_sides).equals(0)))), |this| {
            let sum = this.roll(Reading::Total, 0, [count, sides, 0.into(), 0.into()]);
            this.add_to(sum, has_a_number.pick(plus, 0));
            this.body.set(total, sum);
            this.body.jump(done);
        });
        let sum = self.call_with_dice(Callee::RollKept, &[dice.into()]);
        self.body.set(total, sum);
        self.body.close();
        total
    }

    pub(super) fn total_of_terms(&mut self, dice: Variable) -> Value {
        let (total, term) = (self.body.keep(0), self.body.keep(items(dice)));
        let end = self.body.keep(term + length(dice) * WORD);
        self.repeat_while(term.below(end), |this| {
            let [count, sides, kept, style, times] = std::array::from_fn(|place| term.load(Whole, WORD * place as i64));
            let (rolled, has_dice) = (this.body.keep(1), (&count | &sides).differs_from(0));
            let is_plain = (&style).equals(0);
            this.when(has_dice.clone().and(is_plain.clone()), |this| {
                let sum = this.roll(Reading::Total, 0, [count.clone(), sides.clone(), 0.into(), 0.into()]);
                this.body.set(rolled, sum);
            });
            if this.code.styles.len() > 1 {
                this.when(has_dice.and(is_plain.fails()), |this| {
                    this.call_with_dice(Callee::Throw, &[count, sides, kept, style]);
                    let sum = this.read_the_hand(Reading::Total, 0.into());
                    this.body.set(rolled, sum);
                });
            }
            let worth = this.checked(rolled, Arithmetic::Multiply, times);
            this.add_to(total, worth);
            this.body.set(term, term + WORD * TERM as i64);
        });
        total.into()
    }
}
