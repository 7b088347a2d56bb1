//! The three modes, as the engine plays them.

use std::sync::Arc;

use super::challenge;
use super::counters::Counters;
use super::event::Log;
use super::expert::Expert;
use super::narration::Narrator;
use super::party::MAX_PLAYERS;
use super::policy::Policy;
use super::pool::Pools;
use super::position::{Position, Scene};
use super::rules::{Mode, Rules};
use super::{adventure, odds, solver};
use crate::dice::Streams;
use crate::engine::{Control, Stopped};
use crate::error::Result;
use crate::games::earlier::Agent;
use crate::model::{Binding, Breakdown, ExactTable, Outcome, Play, Solution, Story, Unsolved, View};
use crate::params::{Sheet, Word};

/// The rules, the players and the dice.
pub struct Table {
    pub mode: Mode,
    pub rules: Rules,
    pub policy: Policy,
    pub pools: Arc<Pools>,
    lone_challenge: Scene,
}

impl Table {
    pub fn read(mode: Mode, sheet: &mut Sheet<'_>) -> Self {
        let rules = Rules::read(mode, sheet);
        Self {
            mode,
            policy: Policy::read(mode, sheet),
            pools: Pools::shared(&rules.dice),
            lone_challenge: Scene::first(&rules, 1),
            rules,
        }
    }
}

pub fn read(mode: &str, sheet: &mut Sheet<'_>) -> Result<Arc<dyn Binding>> {
    let table = Table::read(Mode::named(mode).expect("a registered mode"), sheet);
    sheet.verdict()?;
    Ok(match table.mode {
        Mode::Challenge => Playing::<challenge::Outcome>::boxed(table),
        Mode::Adventure => Playing::<adventure::Outcome>::boxed(table),
        Mode::Campaign => Playing::<adventure::Campaign>::boxed(table),
    })
}

/// A mode, known by what it comes to.
trait Trial: Outcome + Send + Sync + 'static {
    fn play(table: &Table, expert: Option<&Expert>, streams: Streams, log: &mut impl Log) -> Self;
}

impl Trial for challenge::Outcome {
    #[inline(always)]
    fn play(table: &Table, expert: Option<&Expert>, streams: Streams, log: &mut impl Log) -> Self {
        let mut position = Position::new(table.rules.party, table.lone_challenge);
        challenge::play(
            table,
            expert,
            &mut position,
            &mut [0; MAX_PLAYERS],
            (&mut streams.scene(0), &mut streams.agent_dice(0)),
            log,
        )
        .outcome
    }
}

impl Trial for adventure::Outcome {
    fn play(table: &Table, expert: Option<&Expert>, streams: Streams, log: &mut impl Log) -> Self {
        adventure::Adventure::new(&table.rules, table.rules.party, 1).play(table, expert, streams, log)
    }
}

impl Trial for adventure::Campaign {
    fn play(table: &Table, expert: Option<&Expert>, streams: Streams, log: &mut impl Log) -> Self {
        adventure::campaign(table, expert, streams, log)
    }
}

struct Playing<T> {
    table: Table,
    trial: std::marker::PhantomData<T>,
}

impl<T: Trial> Playing<T> {
    fn boxed(table: Table) -> Arc<dyn Binding> {
        Arc::new(Self { table, trial: std::marker::PhantomData })
    }
}

impl<T: Trial> Play for Playing<T> {
    type Outcome = T;
    type Counters = Counters;
    type Habits = Option<Arc<Expert>>;

    fn learn(&self, control: &Control) -> Result<Self::Habits, Stopped> {
        (self.table.policy.agent == Agent::Expert).then(|| Expert::shared(&self.table.rules, control)).transpose()
    }

    fn bytes(habits: &Self::Habits) -> usize {
        habits.as_deref().map_or(0, Expert::bytes)
    }

    fn counters(&self) -> Counters {
        Counters::new(&self.table)
    }

    #[inline(always)]
    fn count(&self, habits: &Self::Habits, streams: Streams, counters: &mut Counters) -> T {
        let outcome = T::play(&self.table, habits.as_deref(), streams, counters);
        counters.end_trial();
        outcome
    }

    fn narrate(&self, habits: &Self::Habits, streams: Streams, story: &mut Story) -> T {
        T::play(&self.table, habits.as_deref(), streams, &mut Narrator { table: &self.table, story })
    }

    fn breakdowns(&self, _: &Self::Habits, counters: Counters, trials: u64) -> Vec<Breakdown> {
        counters.breakdowns(&self.table, trials)
    }

    fn views(&self) -> Vec<View> {
        Counters::views(&self.table)
    }

    fn odds(&self) -> Vec<ExactTable> {
        odds::tables(&self.table)
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        let expert = if optimal { None } else { Play::learn(self, control)? };
        solver::solve(&self.table, expert.as_deref(), optimal, control)
    }
}
