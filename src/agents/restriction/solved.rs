//! Restricted play in a game that is small enough to solve. Each ban is solved afresh, so its cost is exact.

use super::Restricted;
use crate::agents::ban::Ban;
use crate::agents::policy::Policy;
use crate::engine::Stopped;
use crate::exact::{Answer, ChoiceCallback, Refusal};
use crate::vm::interpreter::Paused;

impl Restricted<'_, '_> {
    pub(super) fn plays_perfectly(&self, side: usize) -> bool {
        matches!(self.players.sides[side], Policy::Optimal(_) | Policy::BestResponse)
    }

    /// The restricted side's mean score under perfect play. With seats, it is averaged over which of the two is
    /// restricted. `None` if the game cannot be solved under this ban.
    pub(super) fn solve(&self, ban: Option<&Ban>) -> Result<Option<f64>, Stopped> {
        let (environment, problem) = (self.environment, self.environment.problem);
        let seats = if environment.has_seats() { vec![0, 1] } else { vec![self.side()] };
        let mut total = 0.0;
        for &seat in &seats {
            let answering = || -> ChoiceCallback<'_> {
                let open = [0, 1].map(|side| self.plays_perfectly(side));
                let mut freely = self.players.answering(problem.code, &environment.plan, open);
                Box::new(move |machine, asked| {
                    let paused = Paused { machine, asked, plan: &environment.plan };
                    let banned =
                        ban.and_then(|ban| ban.index_at(&paused)).filter(|_| environment.seat_of(&paused) == seat);
                    banned.map_or_else(|| freely(machine, asked), Answer::BestBut)
                })
            };
            // The solver's outcome is the first side's, and the other side loses what that gains.
            let sign = problem.mode.sign() * if seat == 0 { 1.0 } else { -1.0 };
            match problem.solve(self.solving, &answering) {
                Ok(solved) => total += sign * solved.outcome(),
                Err(Refusal::Stopped) => return Err(Stopped),
                Err(Refusal::TooLarge(_) | Refusal::Flawed(_)) => return Ok(None),
            }
        }
        Ok(Some(total / seats.len() as f64).filter(|mean| mean.is_finite()))
    }
}
