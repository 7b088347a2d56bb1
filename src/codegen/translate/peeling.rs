//! Decides how many iterations of each `for` loop to peel off. A processor seldom predicts where a short loop ends.
//! Once its iterations are written out, constants fold through them and
//! [if-conversion](crate::codegen::passes::if_conversion) can remove their branches. The loop itself stays behind them,
//! unless the profile makes a longer run unlikely.

use super::{Translator, function_of};
use crate::vm::bytecode::{Address, Instruction};

const MOST_ITERATIONS: usize = 10;
/// The most instructions that peeling one loop may add.
const MOST_ADDED: f32 = 600.0;
/// It may add this many instructions for each share of all the steps played that are iterations of the loop.
const ADDED_BY_FREQUENCY: f32 = 100_000.0;

impl Translator<'_> {
    /// The number of iterations to peel off the loop between these addresses, and about how many instructions it then
    /// has.
    pub(super) fn peeled(&self, first: Address, last: Address) -> (usize, usize) {
        let (profile, mut size, mut at) = (self.source.profile, 4, first + 1);
        while at < last {
            if let Some(&inner) = self.source.loop_ends.get(&at) {
                (size, at) = (size + self.peeled(at, inner).1, inner);
            } else if profile.at(at).is_reached() {
                size += self.size_at(at);
            }
            at += 1;
        }
        let repeats = profile.at(last).iterations.iter().take_while(|it| it.taken > 0).count();
        let (longest, allowed) = (repeats + 1, MOST_ADDED.min(ADDED_BY_FREQUENCY * profile.frequency(first + 1)));
        // In a set-up, a loop that is written out gives its lists known lengths and its records fixed places.
        let runs = [first, last].map(|at| u64::from(profile.at(at).branch.runs));
        let is_set_up = profile.trials > 0 && runs == [profile.trials, longest as u64 * profile.trials];
        let allowed = if is_set_up { MOST_ADDED } else { allowed };
        let pauses = self.source.pauses.range(first..last).next().is_some();
        let peeled =
            if longest <= MOST_ITERATIONS && (longest * size) as f32 <= allowed && !pauses { longest } else { 0 };
        (peeled, (peeled + 1) * size)
    }

    /// Whether to guess that a loop never has more than so many iterations. If the longest runs seen were few, there
    /// may well be longer.
    pub(super) fn never_goes_past(&self, last: Address, iterations: usize) -> bool {
        const ENOUGH_RUNS: u32 = 12;
        let counts = self.source.profile.at(last);
        let longest = iterations.checked_sub(1).and_then(|last| counts.iterations.get(last));
        longest.is_some_and(|it| it.runs >= ENOUGH_RUNS) && !counts.has_been_missed
    }

    fn size_at(&self, at: Address) -> usize {
        let instruction = self.code.instructions[at as usize];
        if let Instruction::Call(start) = instruction {
            (self.inlined_size)(at, function_of(self.code.routine_at(start)))
        } else if let Instruction::Construct { count, .. } = instruction {
            count.into()
        } else if instruction.forks() || matches!(instruction, Instruction::OnList(..) | Instruction::Track { .. }) {
            15
        } else {
            2
        }
    }
}
