//! Dungeonauts: a salvage company works gigs to stay ahead of its debts, while its best employees outgrow it.
//!
//! This file registers the game and its two modes, and connects its rules, agents and reports to the simulator.

mod agents;
mod parameters;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::Arc;

use self::agents::choices::Choices;
use self::agents::players::Players;
use self::agents::{Policy, expert, solver};
use self::parameters::Rules;
use self::report::counters::Counters;
use self::report::narration::Narrator;
use self::report::odds;
use self::rules::event::Log;
use self::rules::season::Season;
use self::rules::{moves, season};
use super::agents::{Agent, describe};
use super::built_ins;
use crate::dice::Streams;
use crate::engine::{Control, Stopped};
use crate::error::Result;
use crate::model::{Binding, Breakdown, ExactTable, Game, Habit, Mode, Outcome, Play, Solution, Story, Unsolved, View};
use crate::params::Sheet;

pub fn game() -> Game {
    Game {
        name: "dungeonauts".into(),
        title: "Dungeonauts".into(),
        credit:
            "Dungeonauts is an unsigned rules draft, which credits InSpectres and Apocalypse World as its influences."
                .into(),
        caveat: Some(
            "The economy is assumed, as the draft prints no sums of money: see `tabletune explain dungeonauts`.".into(),
        ),
        modes: vec![
            Arc::new(Mode {
                name: "season".into(),
                noun: "season".into(),
                summary: "A company works week by week, until the season ends or it goes bankrupt".into(),
                cost: 16,
                metrics: season::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
            Arc::new(Mode {
                name: "moves".into(),
                noun: "session".into(),
                summary: "One dungeonaut makes a session's worth of moves, and advances".into(),
                cost: 2,
                metrics: moves::Outcome::metrics(),
                starter_agent: Some(Agent::Expert.to_string()),
            }),
        ],
        built_ins: built_ins![
            "dungeonauts/season",
            "dungeonauts/moves",
            "dungeonauts/smugglers",
            "dungeonauts/year",
            "dungeonauts/ships-and-docks"
        ],
        agents: Agent::ladder(),
        glossaries: vec![report::rulings::all()],
        rulebook: Box::new(bind),
    }
}

/// Reads a scenario's rules and policy, and returns the named mode, ready to play.
fn bind(mode: &str, sheet: &mut Sheet<'_>) -> Result<Arc<dyn Binding>> {
    let is_season = mode == "season";
    let (rules, policy) = (Rules::read(is_season, sheet), Policy::read(is_season, sheet));
    sheet.verdict()?;
    let changed = sheet.changed_keys();
    Ok(if is_season {
        Arc::new(SeasonMode { rules, policy, changed })
    } else {
        Arc::new(MovesMode { rules, policy, changed })
    })
}

struct SeasonMode {
    rules: Rules,
    policy: Policy,
    /// The keys that are not at their defaults.
    changed: Vec<String>,
}

impl SeasonMode {
    /// Plays one season. Each week has its own random stream, so that variants of the rules get the same dice at the
    /// start of every week (common random numbers).
    fn play(&self, habits: &Choices, streams: Streams, log: impl Log) -> season::Outcome {
        let players = Players::new(&self.rules, &self.policy, habits, streams.agent_dice(1));
        Season::new(&self.rules, streams.scene(1), players, log).play(|season, week| {
            (season.dice, season.player.agent_dice) = (streams.scene(week), streams.agent_dice(week));
        })
    }
}

impl Play for SeasonMode {
    type Outcome = season::Outcome;
    type Counters = Counters;
    type Habits = Choices;

    fn ranges(&self) -> Vec<(&str, RangeInclusive<i32>)> {
        vec![("weeks", 1..=self.rules.setup.weeks), ("cash", i32::MIN..=i32::MAX)]
    }

    fn learn(&self, control: &Control) -> Result<Choices, Stopped> {
        match self.policy.agent {
            Agent::Expert => {
                expert::habits(&self.rules, control, |habits, streams, rolls| self.play(habits, streams, rolls))
            }
            Agent::Novice | Agent::Fixed | Agent::Steady => Ok(Choices::THRIFTY),
        }
    }

    fn describe(&self, habits: &Choices) -> Vec<Habit> {
        if self.policy.agent == Agent::Expert { describe(habits, &expert::SEASON_HABITS) } else { Vec::new() }
    }

    fn blind_spots(&self, habits: &Choices) -> Vec<String> {
        self.policy.agent.warnings(&self.policy.unmet_in_a_season(habits), &self.changed)
    }

    fn counters(&self) -> Counters {
        Counters::new(self.rules.setup.weeks as usize)
    }

    fn count(&self, habits: &Choices, streams: Streams, counters: &mut Counters) -> Self::Outcome {
        self.play(habits, streams, counters)
    }

    fn narrate(&self, habits: &Choices, streams: Streams, story: &mut Story) -> Self::Outcome {
        self.play(habits, streams, Narrator { story, is_season: true })
    }

    fn breakdowns(&self, _: &Choices, counters: Counters, trials: u64) -> Vec<Breakdown> {
        [counters.of_weeks(trials), counters.of_moves(&self.policy, true, trials)].concat()
    }

    fn views(&self) -> Vec<View> {
        Counters::views_of_weeks(&self.rules)
    }

    fn not_modelled(&self) -> Vec<String> {
        self.rules.party.tags.idle_tags.clone()
    }

    fn odds(&self) -> Vec<ExactTable> {
        odds::tables(&self.rules)
    }
}

struct MovesMode {
    rules: Rules,
    policy: Policy,
    /// The keys that are not at their defaults.
    changed: Vec<String>,
}

impl MovesMode {
    fn play(&self, streams: Streams, log: &mut impl Log) -> moves::Outcome {
        let mut players = Players::new(&self.rules, &self.policy, &Choices::THRIFTY, streams.agent_dice(0));
        moves::play(&self.rules, &mut players, &mut streams.scene(0), log)
    }
}

impl Play for MovesMode {
    type Outcome = moves::Outcome;
    type Counters = Counters;
    /// There is nothing here for an expert to learn.
    type Habits = ();

    fn ranges(&self) -> Vec<(&str, RangeInclusive<i32>)> {
        ["strong", "weak", "miss"].map(|band| (band, 0..=self.rules.setup.moves)).into()
    }

    fn learn(&self, _: &Control) -> Result<(), Stopped> {
        Ok(())
    }

    fn blind_spots(&self, _: &()) -> Vec<String> {
        self.policy.agent.warnings(&self.policy.unmet_in_a_move(&Choices::THRIFTY), &self.changed)
    }

    fn counters(&self) -> Counters {
        Counters::new(0)
    }

    fn count(&self, _: &(), streams: Streams, counters: &mut Counters) -> Self::Outcome {
        self.play(streams, counters)
    }

    fn narrate(&self, _: &(), streams: Streams, story: &mut Story) -> Self::Outcome {
        self.play(streams, &mut Narrator { story, is_season: false })
    }

    fn breakdowns(&self, _: &(), counters: Counters, trials: u64) -> Vec<Breakdown> {
        counters.of_moves(&self.policy, false, trials)
    }

    fn views(&self) -> Vec<View> {
        Counters::views_of_moves()
    }

    fn odds(&self) -> Vec<ExactTable> {
        odds::tables(&self.rules)
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        self.policy.agent.check_solvable(optimal)?;
        solver::solve(&self.rules, &self.policy, control)
    }
}
