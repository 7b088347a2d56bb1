//! Plays trials whose choices are made by a [`Player`]. The interpreter suspends at each `Choose` instruction, asks the
//! player, and resumes. The methods that a player uses to inspect the machine are here too.

use std::hash::{Hash, Hasher};

use super::messages::Trap;
use super::{Context, Machine, Observer};
use crate::dice::Dice;
use crate::error::Error;
use crate::vm::bytecode::{Address, Instruction, Shape};

/// A pending choice: the index of its question, and the address of its `Choose` instruction.
#[derive(Clone, Copy)]
pub struct Asked {
    pub question: usize,
    pub at: usize,
}

/// An agent that makes choices from outside the bytecode, such as a learnt policy.
pub trait Player {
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
        self.reset();
        let mut next = self.restore_snapshot().unwrap_or(self.code.start as usize);
        loop {
            let (at, trap) = match self.run(next, None, &mut context) {
                Ok(ending) => return Ok(ending),
                Err(halt) => halt,
            };
            let asked = self.ask(at).ok_or_else(|| self.fault(at, trap))?;
            self.heap.check_comparisons().map_err(|trap| self.fault(at, trap))?;
            let pick =
                if self.options.len() > 1 { player.choose(self, asked, &mut context.agent_dice) } else { Some(0) };
            let pick = pick.ok_or_else(|| self.fault(at, Trap::Cancelled))?;
            self.set(self.code.questions[asked.question].chosen, self.options[pick]);
            next = at + 1;
        }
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

    /// A hash of the call stack at a choice. It hashes source spans and not addresses, so it is the same under any
    /// parameters.
    pub fn path(&self, asked: Asked) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        self.calls().chain([asked.at as Address]).for_each(|at| self.code.spans[at as usize].hash(&mut hasher));
        hasher.finish()
    }
}
