//! Plays trials whose choices are made by a [`Player`]. The interpreter suspends at each `Choose` instruction, asks the
//! player, and resumes.

use super::messages::Trap;
use super::{Context, Halt, Machine, Observer};
use crate::dice::Dice;
use crate::error::Error;
use crate::vm::bytecode::{Address, Instruction, Register, Shape};
use crate::vm::liveness::Liveness;
use crate::vm::observation::{Observation, Plan};
use crate::vm::simulator::Decision;

/// A pending choice: the index of its question, and the address of its `Choose` instruction.
#[derive(Clone, Copy, Default)]
pub struct Asked {
    pub question: usize,
    pub at: usize,
}

/// Where [`Machine::advance`] has stopped.
pub(super) enum Reached {
    Choice(Asked),
    /// The end of the trial, with this ending if there is one.
    End(Option<usize>),
}

/// An agent that makes choices from outside the bytecode, such as a learnt policy.
pub trait Player {
    /// Called as each trial begins.
    fn begin(&mut self) {}

    /// Returns an index into the machine's [`options`](Machine::options), of which there are at least two. `None`
    /// cancels the trial.
    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, dice: &mut impl Dice) -> Option<usize>;
}

/// The player that always takes the fixed agent's option.
impl Player for () {
    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, _: &mut impl Dice) -> Option<usize> {
        Some(machine.fixed_agent_option(asked))
    }
}

impl<P: Player> Player for Option<P> {
    fn begin(&mut self) {
        self.iter_mut().for_each(P::begin);
    }

    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, dice: &mut impl Dice) -> Option<usize> {
        self.as_mut()?.choose(machine, asked, dice)
    }
}

impl Machine<'_> {
    /// Plays one trial as [`Machine::play`] does, and asks the player at each choice that has more than one option.
    pub fn play_with<D: Dice, A: Dice, W: Observer>(
        &mut self,
        mut context: Context<'_, D, A, W>,
        player: &mut impl Player,
    ) -> Result<Option<usize>, Error> {
        player.begin();
        let mut next = self.begin();
        loop {
            let asked = match self.advance(next, &mut context).map_err(|(at, trap)| self.fault(at, trap))? {
                Reached::Choice(asked) => asked,
                Reached::End(ending) => return Ok(ending),
            };
            let pick = player.choose(self, asked, &mut context.agent_dice);
            next = self.answer(asked, pick.ok_or_else(|| self.fault(asked.at, Trap::Cancelled))?);
        }
    }

    /// Sets up a new trial, and returns the address to run from.
    #[inline]
    pub(super) fn begin(&mut self) -> usize {
        self.reset();
        self.restore_snapshot().unwrap_or(self.code.start as usize)
    }

    /// Runs from the address `next` to the end of the trial, or to a choice that has more than one option.
    #[inline]
    pub(super) fn advance<D: Dice, A: Dice, W: Observer>(
        &mut self,
        mut next: usize,
        context: &mut Context<'_, D, A, W>,
    ) -> Result<Reached, Halt> {
        loop {
            let (at, trap) = match self.run(next, None, context) {
                Ok(ending) => return Ok(Reached::End(ending)),
                Err(halt) => halt,
            };
            let asked = self.ask(at).ok_or((at, trap))?;
            self.heap.check_comparisons().map_err(|trap| (at, trap))?;
            if self.options.len() >= self.fewest_options {
                return Ok(Reached::Choice(asked));
            }
            next = self.answer(asked, 0);
        }
    }

    /// Takes the option with this index, and returns the address to run from.
    pub(super) fn answer(&mut self, asked: Asked, option: usize) -> usize {
        self.set(self.code.questions[asked.question].chosen, self.options[option]);
        asked.at + 1
    }

    /// If the instruction at `at` is a choice, loads its options and returns it.
    pub(super) fn ask(&mut self, at: usize) -> Option<Asked> {
        let Instruction::Choose(question) = self.code.instructions[at] else { return None };
        self.load_options(self.get(self.code.questions[question as usize].legal));
        Some(Asked { question: question as usize, at })
    }

    /// Sets the current options to the items of this list, without duplicates.
    pub(super) fn load_options(&mut self, list: i64) {
        let (items, shape) = (self.heap.items(list), self.heap.shape(list));
        self.options.clear();
        if shape != Shape::Pointers && items.is_sorted_by(|a, b| a < b) {
            return self.options.extend_from_slice(items);
        }
        for &item in items {
            if !self.options.iter().any(|known| self.heap.are_equal(shape, *known, item)) {
                self.options.push(item);
            }
        }
    }

    /// The distinct legal options of the current choice, in the order that the rules list them.
    pub fn options(&self) -> &[i64] {
        &self.options
    }

    /// The index of the option that the fixed agent would take.
    pub fn fixed_agent_option(&self, asked: Asked) -> usize {
        let question = &self.code.questions[asked.question];
        let (shape, usual) = (self.heap.shape(self.get(question.legal)), self.get(question.chosen));
        self.options.iter().position(|option| self.heap.are_equal(shape, *option, usual)).unwrap_or(0)
    }

    /// The items of a list or a deck, or the fields of a record or a row.
    #[inline]
    pub fn items(&self, object: i64) -> &[i64] {
        self.heap.items(object)
    }

    /// The addresses of the active calls, outermost first.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = Address> {
        self.return_addresses.iter().map(|return_address| return_address - 1)
    }
}

/// A machine that is paused at a choice, with the plan by which it is observed.
pub struct Paused<'m, 'c> {
    pub machine: &'m mut Machine<'c>,
    pub asked: Asked,
    pub plan: &'m Plan,
}

/// Implements [`Decision`] for a type that has the fields of [`Paused`].
macro_rules! decide_on_a_machine {
    ($paused:ty) => {
        impl Decision for $paused {
            fn question(&self) -> usize {
                self.asked.question
            }

            fn options(&self) -> &[i64] {
                self.machine.options()
            }

            fn default_option(&self) -> usize {
                self.machine.fixed_agent_option(self.asked)
            }

            fn call_stack(&self, stack: &mut Vec<Address>) {
                stack.extend(self.machine.calls().chain([self.asked.at as Address]));
            }

            fn register(&self, register: Register) -> i64 {
                self.machine.get(register)
            }

            fn length(&self, object: i64) -> usize {
                self.machine.items(object).len()
            }

            fn item(&self, object: i64, index: usize) -> Option<i64> {
                self.machine.items(object).get(index).copied()
            }

            fn observe(&mut self, observation: &mut Observation) {
                self.machine.observe(&self.plan, self.asked, observation);
            }

            fn save_position(&mut self, liveness: &Liveness, bytes: &mut Vec<u8>) -> bool {
                self.machine.save(liveness, self.asked.at, bytes);
                true
            }
        }
    };
}

decide_on_a_machine!(Paused<'_, '_>);
decide_on_a_machine!(super::simulating::Interpreted<'_>);
