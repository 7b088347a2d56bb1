//! Counts the game's events over many trials, and turns the counts into breakdowns (tables of statistics) and charts.

use crate::engine::Collector;
use crate::games::agents::Firings;
use crate::games::bananas::agents::Policy;
use crate::games::bananas::parameters::{Mode, Rules, TABLES};
use crate::games::bananas::rules::event::Event;
use crate::games::bananas::rules::party::MAX_PLAYERS;
use crate::games::bananas::rules::trouble_list::{ByRedAndTrouble, ROWS, TROUBLES};
use crate::games::bananas::rules::turn::Ending;
use crate::model::{Breakdown, Cell, Form, Log, Marker, Topic, View};

pub struct Counters {
    rolls: ByRedAndTrouble<u64>,
    /// Final trouble, in challenges won and lost.
    trouble: [Collector; 2],
    trophies: Vec<Collector>,
    trophies_this_trial: [i64; MAX_PLAYERS],
    /// Indexed by the challenge's number in its adventure. Empty except in mode `adventure`.
    challenges: Vec<AtChallenge>,
    /// Adventures won and lost, by the place where they ended.
    endings: Vec<[u64; 2]>,
    /// Adventures won and lost, by their number in a campaign.
    adventures: Vec<[u64; 2]>,
    /// The place of the latest challenge, from 0.
    place: usize,
    tactics: Firings,
}

#[derive(Clone, Default)]
struct AtChallenge {
    wins: u64,
    trouble: Collector,
}

impl Log<Event<'_>> for Counters {
    #[inline(always)]
    fn tell(&mut self, event: Event<'_>) {
        match event {
            Event::TroubleRead { roll, .. } => self.rolls[(roll.red, roll.trouble)] += 1,
            Event::Overruled(fired) => self.tactics.count(fired),
            // A roll that wins under `win_first` counts as making no trouble, whatever its dice showed.
            Event::TroubleSkipped => self.rolls[(1, 0)] += 1,
            Event::TrophiesTaken { seat, trophies, .. } => self.trophies_this_trial[seat] += i64::from(trophies),
            Event::ChallengeEnds { ending, position } => {
                self.trouble[usize::from(ending != Ending::Won)].add(position.trouble);
                self.place = position.challenge.place as usize - 1;
                if let Some(counted) = self.challenges.get_mut(position.challenge.number as usize - 1) {
                    counted.wins += u64::from(ending == Ending::Won);
                    counted.trouble.add(position.trouble);
                }
            }
            Event::AdventureEnds { number, outcome } => {
                self.endings[self.place][usize::from(!outcome.win)] += 1;
                self.adventures[number as usize - 1][usize::from(!outcome.win)] += 1;
            }
            Event::AdventureBegins { .. }
            | Event::ChallengeBegins { .. }
            | Event::Rolled { .. }
            | Event::Marked(_)
            | Event::Erased(_)
            | Event::RoundEnds { .. }
            | Event::ReinforcementsArrive { .. }
            | Event::PaidOut { .. }
            | Event::Bought { .. }
            | Event::SpendingEnds { .. } => {}
        }
    }
}

impl Counters {
    pub fn new(rules: &Rules) -> Self {
        let places = rules.setup.places as usize;
        Self {
            rolls: Default::default(),
            trouble: Default::default(),
            trophies: vec![Collector::default(); rules.players],
            trophies_this_trial: [0; MAX_PLAYERS],
            challenges: vec![AtChallenge::default(); if rules.mode == Mode::Adventure { places } else { 0 }],
            endings: vec![[0; 2]; places],
            adventures: vec![[0; 2]; rules.setup.adventures as usize],
            place: 0,
            tactics: Firings::default(),
        }
    }

    #[inline]
    pub fn end_trial(&mut self) {
        for (trophies, this_trial) in self.trophies.iter_mut().zip(&mut self.trophies_this_trial) {
            trophies.add(std::mem::take(this_trial));
        }
    }

    pub fn breakdowns(&self, rules: &Rules, policy: &Policy, trials: u64) -> Vec<Breakdown> {
        let count = |red: usize, trouble: usize| self.rolls[(red as u8 + 1, trouble as u8)];
        let making = |trouble| (0..6).map(|red| count(red, trouble)).sum::<u64>();
        let (mode, rolls) = (rules.mode, (0..TROUBLES).map(making).sum());
        let per_trial = if mode == Mode::Challenge { Cell::Mean } else { Cell::Pooled };
        let fired = |red: usize, row: usize| {
            (row + 1..if row + 1 < ROWS { row + 2 } else { TROUBLES }).map(|trouble| count(red, trouble)).sum()
        };
        let mut breakdowns = vec![
            Breakdown::new("final_trouble", "Trouble at the end of a challenge", "Trouble (stones)")
                .rows("Result", ["won", "lost"])
                .column("trouble", |result| per_trial(self.trouble[result].sample())),
            Breakdown::new("trouble_per_roll", "Trouble made by one roll", "Share of rolls")
                .topic(Topic::Counting)
                .rows("Trouble (stones)", 0..TROUBLES)
                .column("share", |trouble| Cell::Share(making(trouble), rolls)),
            Breakdown::new("trouble_list", "How often each cell of the Trouble List comes up", "Share of rolls")
                .topic(if rules.trouble_list.is_played { Topic::Rules } else { Topic::General })
                .rows("Table (red die)", TABLES.map(|(name, _)| name))
                .columns("Trouble rolled", ["1", "2", "3", "4", "5+"])
                .cells(|red, row| Cell::Share(fired(red, row), rolls)),
            Breakdown::new("trophies_by_seat", "Trophies taken by each player", &format!("Trophies per {mode}"))
                .topic(Topic::Players)
                .rows("Seat", 1..=rules.players)
                .column("trophies", |seat| Cell::Mean(self.trophies[seat].sample())),
        ];
        breakdowns.extend(policy.tactics.breakdown(&self.tactics, trials, mode.into()));
        match mode {
            Mode::Challenge => {}
            Mode::Adventure => breakdowns.extend(self.adventure_breakdowns(trials)),
            Mode::Campaign => breakdowns.push(
                Breakdown::new("win_by_adventure", "Win rate by adventure", "Won, of those played")
                    .topic(Topic::Counting)
                    .rows("Adventure number", 1..=self.adventures.len())
                    .column("win", |number| {
                        Cell::Rate(self.adventures[number][0], self.adventures[number].iter().sum())
                    }),
            ),
        }
        breakdowns
    }

    fn adventure_breakdowns(&self, trials: u64) -> [Breakdown; 3] {
        let by_challenge = |name, title, unit| {
            Breakdown::new(name, title, unit).topic(Topic::Counting).rows("Challenge number", 1..=self.challenges.len())
        };
        let troubles: Vec<_> = self.challenges.iter().map(|counted| counted.trouble.sample()).collect();
        [
            by_challenge("win_by_challenge", "The difficulty curve: win rate by challenge", "Won, of those played")
                .column("win", |number| Cell::Rate(self.challenges[number].wins, troubles[number].count)),
            by_challenge("trouble_by_challenge", "Final trouble by challenge", "Trouble (stones)")
                .column("trouble", |number| Cell::Mean(troubles[number].clone())),
            Breakdown::new("ending_by_place", "Where adventures end", "Share of adventures")
                .rows("Place", 1..=self.endings.len())
                .columns("Result", ["won", "lost"])
                .cells(|place, result| Cell::Rate(self.endings[place][result], trials)),
        ]
    }

    pub fn views(rules: &Rules) -> Vec<View> {
        let marker = rules.fixed_limit().map(|limit| Marker { value: limit.into(), label: format!("limit: {limit}") });
        let mut views = vec![
            View::new("final_trouble", Form::SplitHistogram { noun: "challenges".into(), marker }),
            View::new("trouble_list", Form::HeatMap),
        ];
        views.push(match rules.mode {
            Mode::Challenge => View::new("trophies_by_seat", Form::Bars),
            Mode::Adventure => View::new("win_by_challenge", Form::Curve),
            Mode::Campaign => View::new("win_by_adventure", Form::Curve),
        });
        views
    }
}
