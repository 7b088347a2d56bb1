//! Counts loop iterations, polls for cancellation, and finds the loop to blame when a trial exceeds the limit.
//!
//! The blame goes to the outermost loop that still iterates during the last tenth of the allowed iterations. Any loop
//! around that one is stuck waiting for it, and any loop inside it does end.

use std::collections::BTreeSet;

use super::messages::Trap;
use super::{Machine, Observer, POLL_INTERVAL};
use crate::text;
use crate::vm::bytecode::{Address, Instruction};

impl<const N: usize> Machine<'_, N> {
    /// Counts one iteration of the loop at this address.
    #[inline]
    pub(super) fn count_iteration(&mut self, at: usize, observer: &impl Observer) -> Result<(), Trap> {
        self.iterations += 1;
        if self.iterations > self.next_poll { self.poll(at, observer) } else { Ok(()) }
    }

    /// Checks for cancellation and for the limit. Near the limit, it runs at every iteration to track the outermost
    /// loop.
    #[cold]
    fn poll(&mut self, at: usize, observer: &impl Observer) -> Result<(), Trap> {
        let last_tenth = self.iteration_limit - self.iteration_limit / 10;
        self.next_poll = last_tenth.min(self.iterations + POLL_INTERVAL);
        if self.iterations > last_tenth {
            let loops = self.outermost_loop.into_iter().chain([(self.return_addresses.len(), at)]);
            self.outermost_loop = loops.min_by_key(|&(depth, at)| (depth, self.code.spans[at].start));
        }
        match self.outermost_loop.filter(|_| self.iterations > self.iteration_limit) {
            Some((_, outermost)) => Err(Trap::Iterations(outermost)),
            None if observer.is_cancelled() => Err(Trap::Cancelled),
            None => Ok(()),
        }
    }

    /// The help text for a loop that never ends. It names any choices that the fixed agent always answers in the same
    /// way, in the loop at this address or in the routines that the loop calls.
    pub(super) fn loop_help(&self, at: usize) -> String {
        let code = self.code;
        let goes_back = |end: &usize| {
            matches!(code.instructions[*end], Instruction::Jump(to) if to as usize <= at)
                && code.spans[*end] == code.spans[at]
        };
        let mut within =
            Vec::from_iter((at..code.instructions.len()).rfind(goes_back).map(|end| at as Address..end as Address));
        let (mut called, mut choices) = (BTreeSet::new(), BTreeSet::new());
        while let Some(range) = within.pop() {
            choices.extend(code.constant_choices.iter().filter(|(at, _)| range.contains(at)).map(|(_, said)| said));
            for at in range {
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
