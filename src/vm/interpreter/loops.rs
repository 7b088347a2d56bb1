//! Counts the passes of loops, and finds the loop that is to blame when a trial goes past the limit.
//!
//! That is the outermost loop which still goes round in the last tenth of the passes. A loop around it is stuck waiting
//! for it, and one within it ends and starts again.

use std::collections::BTreeSet;

use super::messages::Trap;
use super::{Machine, Observer, POLL_INTERVAL};
use crate::text;
use crate::vm::bytecode::{Address, Instruction};

impl<const N: usize> Machine<'_, N> {
    /// One pass of the loop at this address.
    #[inline]
    pub(super) fn count_passes(&mut self, at: usize, observer: &impl Observer) -> Result<(), Trap> {
        self.passes += 1;
        if self.passes > self.next_look { self.look_up_from_loops(at, observer) } else { Ok(()) }
    }

    #[cold]
    fn look_up_from_loops(&mut self, at: usize, observer: &impl Observer) -> Result<(), Trap> {
        let last_tenth = self.most_passes - self.most_passes / 10;
        self.next_look = last_tenth.min(self.passes + POLL_INTERVAL);
        if self.passes > last_tenth {
            let loops = self.outermost_loop.into_iter().chain([(self.returns.len(), at)]);
            self.outermost_loop = loops.min_by_key(|&(depth, at)| (depth, self.code.spans[at].start));
        }
        match self.outermost_loop.filter(|_| self.passes > self.most_passes) {
            Some((_, outermost)) => Err(Trap::Passes(outermost)),
            None if observer.is_cancelled() => Err(Trap::Cancelled),
            None => Ok(()),
        }
    }

    /// Names the choices within the loop at this address that are always answered in one way.
    pub(super) fn advice_on_a_loop(&self, at: usize) -> String {
        let code = self.code;
        let goes_back = |end: &usize| {
            matches!(code.instructions[*end], Instruction::Jump(to) if to as usize <= at)
                && code.spans[*end] == code.spans[at]
        };
        let mut within =
            Vec::from_iter((at..code.instructions.len()).rfind(goes_back).map(|end| at as Address..end as Address));
        let (mut called, mut choices) = (BTreeSet::new(), BTreeSet::new());
        while let Some(run) = within.pop() {
            choices.extend(code.constant_choices.iter().filter(|(at, _)| run.contains(at)).map(|(_, said)| said));
            for at in run {
                if let Instruction::Call(start) = code.instructions[at as usize]
                    && called.insert(start)
                {
                    within.push(code.routines[code.routine_at(start)].instructions.clone());
                }
            }
        }
        match text::some_of(&Vec::from_iter(choices), 2) {
            none if none.is_empty() => "see that this loop can end".to_owned(),
            choices => format!("see that this loop can end: within it, {choices}"),
        }
    }
}
