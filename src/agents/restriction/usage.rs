//! Plays with no ban, and records how each option of one choice is used.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Restricted;
use crate::agents::environment::Outcome;
use crate::dice::Seed;
use crate::engine::Stopped;

const TRIALS_IN_A_PART: usize = 512;

#[derive(Default)]
pub struct Usage {
    /// Counts of decisions.
    pub offered: u64,
    pub taken: u64,
    pub games_offered: u64,
    /// The games in which it was taken, in order, as indices into the trials.
    pub taken_in: Vec<usize>,
    last_offered_in: Option<usize>,
}

#[derive(Default)]
pub struct FreePlay {
    pub outcomes: Vec<Outcome>,
    /// By option.
    pub usages: BTreeMap<i64, Usage>,
}

impl FreePlay {
    /// `offers` has each option of each of the game's decisions, and whether it was taken.
    fn add(&mut self, game: usize, outcome: Outcome, offers: &[(i64, bool)]) {
        self.outcomes.push(outcome);
        for &(option, is_taken) in offers {
            let usage = self.usages.entry(option).or_default();
            usage.offered += 1;
            usage.taken += u64::from(is_taken);
            usage.games_offered += u64::from(usage.last_offered_in.replace(game) != Some(game));
            usage.taken_in.extend((is_taken && usage.taken_in.last() != Some(&game)).then_some(game));
        }
    }

    fn followed_by(mut self, later: Self) -> Self {
        self.outcomes.extend(later.outcomes);
        for (option, more) in later.usages {
            let usage = self.usages.entry(option).or_default();
            usage.offered += more.offered;
            usage.taken += more.taken;
            usage.games_offered += more.games_offered;
            usage.taken_in.extend(more.taken_in);
        }
        self
    }
}

impl Restricted<'_, '_> {
    /// Counts only the decisions of the side that is to be restricted.
    pub(super) fn play_freely(&self, seed: Seed, trials: &[u64]) -> Result<FreePlay, Stopped> {
        let (environment, control) = (self.environment, self.environment.problem.control);
        let part = |(number, trials): (usize, &[u64])| {
            let (mut seated, mut play, mut offers) =
                (self.players.seated_in(environment), FreePlay::default(), Vec::new());
            environment.with_backends(|backends| {
                for (game, &trial) in (number * TRIALS_IN_A_PART..).zip(trials).take_while(|_| !control.is_stopped()) {
                    let streams = seed.trial(trial);
                    let is_restricted = self.restriction_in(streams);
                    let outcome = environment.run(backends, self.players.can_be_compiled(), |simulator| {
                        offers.clear();
                        seated.play_watched(environment, simulator, streams, |decision, taken| {
                            if is_restricted(decision) {
                                offers.extend(decision.options().iter().enumerate().map(|(at, it)| (*it, at == taken)));
                            }
                        })
                    });
                    play.add(game, outcome, &offers);
                }
            });
            play
        };
        let parts = trials.par_chunks(TRIALS_IN_A_PART).enumerate().map(part);
        let all = parts.reduce(FreePlay::default, FreePlay::followed_by);
        control.check_stopped().map(|()| all)
    }
}
