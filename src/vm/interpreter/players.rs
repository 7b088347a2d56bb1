//! Trials whose choices are made from outside the code.

use std::hash::{Hash, Hasher};

use super::messages::Trap;
use super::{Context, Machine, Observer};
use crate::dice::Dice;
use crate::error::Error;
use crate::vm::bytecode::{Address, Instruction, Shape};

/// A question, and the address at which it is put.
#[derive(Clone, Copy)]
pub struct Asked {
    pub question: usize,
    pub at: usize,
}

pub trait Player {
    /// A position among the machine's [`options`](Machine::options), of which there are at least two. `None` gives
    /// the trial up.
    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, dice: &mut impl Dice) -> Option<usize>;
}

/// It takes the fixed agent's option.
impl Player for () {
    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, _: &mut impl Dice) -> Option<usize> {
        Some(machine.usual_option(asked))
    }
}

impl<P: Player> Player for Option<P> {
    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, dice: &mut impl Dice) -> Option<usize> {
        self.as_mut()?.choose(machine, asked, dice)
    }
}

impl Machine<'_> {
    pub fn play_with<D: Dice, A: Dice, W: Observer>(
        &mut self,
        mut table: Context<'_, D, A, W>,
        player: &mut impl Player,
    ) -> Result<Option<usize>, Error> {
        self.reset();
        let mut next = self.open().unwrap_or(self.code.start as usize);
        loop {
            let (at, trap) = match self.run(next, None, &mut table) {
                Ok(ending) => return Ok(ending),
                Err(halt) => halt,
            };
            let asked = self.ask(at).ok_or_else(|| self.fault(at, trap))?;
            self.heap.check_comparisons().map_err(|trap| self.fault(at, trap))?;
            let pick = if self.options.len() > 1 { player.choose(self, asked, &mut table.agent_dice) } else { Some(0) };
            let pick = pick.ok_or_else(|| self.fault(at, Trap::Cancelled))?;
            self.set(self.code.questions[asked.question].chosen, self.options[pick]);
            next = at + 1;
        }
    }

    /// Sets out the options, if this instruction is a choice.
    pub(super) fn ask(&mut self, at: usize) -> Option<Asked> {
        let Instruction::Choose(question) = self.code.instructions[at] else { return None };
        self.offer(self.get(self.code.questions[question as usize].legal));
        Some(Asked { question: question as usize, at })
    }

    pub(super) fn offer(&mut self, list: i64) {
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

    /// Those that are legal and differ, in their order.
    pub fn options(&self) -> &[i64] {
        &self.options
    }

    /// The position of the option that the fixed agent would take.
    pub fn usual_option(&self, asked: Asked) -> usize {
        let question = &self.code.questions[asked.question];
        let (shape, usual) = (self.heap.shape(self.get(question.legal)), self.get(question.chosen));
        self.options.iter().position(|option| self.heap.are_equal(shape, *option, usual)).unwrap_or(0)
    }

    /// Of a list or a deck; or the fields of a record or a row.
    #[inline]
    pub fn items(&self, object: i64) -> &[i64] {
        self.heap.items(object)
    }

    /// The calls that are under way, from the outermost.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = Address> {
        self.returns.iter().map(|back| back - 1)
    }

    /// A number for the way by which the text has led to a choice, which is the same under any parameters.
    pub fn path(&self, asked: Asked) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        self.calls().chain([asked.at as Address]).for_each(|at| self.code.spans[at as usize].hash(&mut hasher));
        hasher.finish()
    }
}
