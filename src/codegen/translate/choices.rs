//! Translates the choices that are left to an agent. The trial lists the distinct options, publishes the variables that
//! the agent may look at, and pauses until the host resumes it with an answer.

use std::collections::BTreeSet;

use super::Translator;
use super::instructions::on;
use crate::codegen::ir::{Access, Emit, Expr, ListOp, Op, Operand, Slot, Value, max};
use crate::codegen::memory::{PAUSED, PEEK, WORD, Word};
use crate::codegen::passes::fuel;
use crate::language::types::Type;
use crate::vm::bytecode::{Address, Instruction, Question};

impl Translator<'_> {
    /// Evaluates the call or the pause at this address. Meanwhile, the host and the observer can see that the routine
    /// has come here, and can read its variables.
    pub(super) fn while_published(&mut self, at: Address, step: Expr) -> Value {
        let (code, map) = (self.code, self.source.map);
        let mut registers =
            BTreeSet::from_iter(code.locals_at(at).iter().filter(|it| !it.is_hidden).map(|it| it.register));
        registers.extend(self.source.unit.plan.frames.get(&at).iter().flat_map(|it| &it.variables).map(|it| it.1));
        if let Instruction::Choose(question) = code.instructions[at as usize] {
            registers.extend(code.questions[question as usize].previews.iter().map(|it| it.values));
        }
        for &register in registers.range(self.result()..) {
            let value = self.get(register);
            self.run(map.published(at, register).put(value));
        }
        self.run(map.frame(self.routine).put(i64::from(at) + 1));
        let result = self.bind(step);
        self.run(map.frame(self.routine).put(0));
        result
    }

    pub(super) fn choose(&mut self, at: Address, number: u32) {
        let (question, [only_one, done]) = (&self.code.questions[number as usize], [(); 2].map(|()| self.label()));
        let (legal, options) = (self.get(question.legal), Slot::Options(number).at(self.source.map.options));
        self.jump_if(legal.length().below(2), only_one, 0.1);

        // For a peek, it is enough to know that there is a choice.
        let count = self.variable(0);
        let are_plainly_two = match question.are_distinct {
            true => 1.into(),
            false => self.are_equal(at, question, legal.item(0), legal.item(1)).equals(0),
        };
        self.when((Word::Command.access().get().at_least(PEEK) & are_plainly_two).equals(0), 0.5, |this| {
            let listed = this.list_options(at, question, legal, options);
            this.set(count, listed);
            this.jump_if(listed.below(2), only_one, 0.01);
        });
        self.run(Word::OptionCount.access().put(count));
        self.run(Word::Question.access().put(i64::from(number)));
        self.run(Word::Ending.access().put(PAUSED));
        self.while_published(at, Op::Pause.of([]));
        self.assign(question.chosen, options.load(0, (Word::Command.access().get() & (PEEK - 1)) * WORD));
        self.jump(done);

        self.place(only_one);
        self.assign(question.chosen, legal.item(0));
        self.place(done);
    }

    /// Writes out the distinct options and the index of the default, and returns how many there are.
    fn list_options(&mut self, at: Address, question: &Question, legal: Value, options: Access) -> Value {
        let default = self.get(question.chosen);
        let [count, default_index, greatest] = [0, 0, i64::MIN].map(|it| self.variable(it));
        self.for_each(legal, |this, option, _| {
            let next = this.label();
            if !question.are_distinct {
                // Numbers that ascend cannot repeat.
                let is_a_number = !this.code.program.types.get(question.option).is_on_the_heap();
                this.when(if is_a_number { option.at_most(greatest) } else { 1.into() }, 0.1, |this| {
                    this.times(count, |this, earlier| {
                        this.builder.consume_fuel(fuel::OF_AN_ITEM);
                        let is_a_repeat = this.are_equal(at, question, options.load(0, earlier * WORD), option.into());
                        this.jump_if(is_a_repeat, next, 0.01);
                    })
                });
                is_a_number.then(|| this.set(greatest, max(greatest, option)));
            }
            let is_the_default = this.are_equal(at, question, option.into(), default.into());
            this.set(default_index, is_the_default.select(count, default_index));
            this.run(options.store(0, count * WORD, option));
            this.set(count, count + 1);
            this.place(next);
        });
        self.run(Word::DefaultOption.access().put(default_index));
        self.bind(count)
    }

    /// Lists are equal by their contents, except that `none` equals only itself.
    fn are_equal(&mut self, at: Address, question: &Question, one: Expr, other: Expr) -> Expr {
        let (one, other) = (self.bind(one), self.bind(other));
        if !matches!(self.code.program.types.get(question.option), Type::List(_) | Type::Deck(_) | Type::Dice) {
            return one.equals(other);
        }
        one.truth().equals(other.truth()) & on(at, ListOp::Same, [one.into(), other.into()])
    }
}
