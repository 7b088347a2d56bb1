//! Measures how well each ban holds. An option that is the only legal one is *forced*: it is taken even under its ban. So
//! a player who must spend every coin gets a cheap card sooner or later, and banning it seems to cost nothing.

use std::collections::BTreeMap;

use super::Restricted;
use crate::agents::policy::Players;
use crate::dice::Seed;
use crate::engine::Stopped;
use crate::vm::interpreter::Interpreted;

/// If no option is forced in the first of these numbers of games, the rest are not played.
const GAMES: (usize, usize) = (200, 2000);
/// The most games that are played again under one ban.
const MOST_REPLAYED: usize = 200;
/// A ban does not hold if this share of the option's free picks come back as forced ones, and at least so many do.
const LEAKS: (f64, u64) = (0.25, 5);

#[derive(Clone, Copy)]
pub struct Forcing {
    /// How often the option is still taken under its ban, as a share of how often it is taken with none.
    pub still_taken: f64,
    pub defeats_the_ban: bool,
}

/// How often the restricted side took one option.
#[derive(Clone, Copy, Default)]
struct Picks {
    free: u64,
    forced: u64,
}

impl std::iter::Sum for Picks {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, it| Self { free: sum.free + it.free, forced: sum.forced + it.forced })
    }
}

impl Restricted<'_, '_> {
    /// For each wanted option that is taken at all, unless the choice never forces one. The policy is held.
    pub(super) fn forcings(
        &self,
        seed: Seed,
        trials: &[u64],
        is_wanted: &dyn Fn(i64) -> bool,
    ) -> Result<BTreeMap<i64, Forcing>, Stopped> {
        let (mut interpreter, mut games) = (self.environment.interpreter_of_every_choice(), Vec::new());
        let mut is_any_forced = false;
        for &trial in trials.iter().take(GAMES.1) {
            if games.len() == GAMES.0 && !is_any_forced {
                break;
            }
            let picks = self.picks(&mut interpreter, self.players, seed, trial)?;
            // The value 0 is `none`, which is never banned.
            is_any_forced |= picks.iter().any(|(option, picks)| *option != 0 && picks.forced > 0);
            games.push((trial, picks));
        }
        if !is_any_forced {
            return Ok(BTreeMap::new());
        }

        let mut by_option = BTreeMap::<i64, Vec<(u64, Picks)>>::new();
        for (trial, picks) in games {
            picks.into_iter().for_each(|(option, picks)| by_option.entry(option).or_default().push((trial, picks)));
        }
        let forcing = |(option, mut games): (i64, Vec<(u64, Picks)>)| {
            games.truncate(MOST_REPLAYED);
            let banned = Players { ban: Some(self.ban(option)), ..self.players.clone() };
            let replay = |&(trial, _): &(u64, Picks)| {
                Ok(self.picks(&mut interpreter, &banned, seed, trial)?.remove(&option).unwrap_or_default())
            };
            let after: Picks = games.iter().map(replay).sum::<Result<_, Stopped>>()?;
            let before: Picks = games.iter().map(|(_, picks)| *picks).sum();
            let came_back = after.forced.saturating_sub(before.forced);
            let defeats_the_ban = came_back >= LEAKS.1 && came_back as f64 >= LEAKS.0 * before.free as f64;
            let still_taken = after.forced as f64 / (before.free + before.forced) as f64;
            Ok((option, Forcing { still_taken, defeats_the_ban }))
        };
        by_option.into_iter().filter(|(option, _)| is_wanted(*option)).map(forcing).collect()
    }

    /// What the restricted side takes in one game, by option.
    fn picks(
        &self,
        interpreter: &mut Interpreted<'_>,
        players: &Players,
        seed: Seed,
        trial: u64,
    ) -> Result<BTreeMap<i64, Picks>, Stopped> {
        let (environment, streams, mut all) = (self.environment, seed.trial(trial), BTreeMap::<i64, Picks>::new());
        let is_restricted = self.restriction_in(streams);
        let played =
            players.seated_in(environment).play_watched(environment, interpreter, streams, |decision, taken| {
                if is_restricted(decision) {
                    let picks = all.entry(decision.options()[taken]).or_default();
                    *if decision.options().len() == 1 { &mut picks.forced } else { &mut picks.free } += 1;
                }
            });
        played.expect("the interpreter never bails out");
        environment.problem.control.check_stopped().map(|()| all)
    }
}
