//! Mode `season`: a company's weeks, from the debt roll to the books.

use std::hint::select_unpredictable;

use super::counters::Counters;
use super::employee::{Employee, HACKER, MANAGER, Purpose, Seat, Throw, two_dice};
use super::event::{Event, Log};
use super::narration::Narrator;
use super::policy::{Plan, Policy, Seen};
use super::rules::{Band, MAX_DUNGEONAUTS, Rules, Stage};
use super::{Table, expert, odds};
use crate::dice::{Dice, Streams};
use crate::engine::{Control, Stopped};
use crate::games::agents::Agent;
use crate::model::{Breakdown, ExactTable, Play, Story, View, metrics};

metrics! {
    pub struct Outcome {
        win: Ending "Never went bankrupt", goal: Maximise;
        bankrupt: Ending "Went bankrupt";
        weeks: Mean "Weeks begun";
        cash: Mean "Cash at the end";
        gigs_done: Mean "Gigs not sunk, even if the haul was seized";
        gigs_sunk: Mean "Gigs sunk by misses";
        hauls_seized: Mean "Smuggled hauls lost to customs";
        injuries: Mean "Injuries taken";
        levels: Mean "Levels gained by all employees, past ones too";
        franchise_level: Mean "The franchise's level at the end";
        offers: Mean "Offers from rivals, countered or not";
        departures: Mean "Employees who left for a rival";
        firings: Mean "Employees fired";
        retirements: Mean "Glorious deaths";
    }
}

/// All that the players can see.
pub struct Company {
    /// From 1; 0 before the season.
    pub week: i32,
    pub cash: i64,
    pub staff: [Employee; 2 + MAX_DUNGEONAUTS],
    pub franchise_level: i32,
    pub franchise_xp: i32,
    /// This week's job roll.
    pub jobs: Band,
    /// Owed this week.
    pub payment: i32,
    pub gig_pay: i32,
    /// Who makes the next move on a gig.
    pub next_up: Seat,
}

/// A season being played.
pub struct Season<'a, D, W, L> {
    pub rules: &'a Rules,
    policy: &'a Policy,
    habits: Plan,
    pub plan: Plan,
    pub company: Company,
    pub outcome: Outcome,
    pub dice: D,
    /// The policy's own random choices.
    pub agent_dice: W,
    pub log: L,
}

impl<'a, D: Dice, W: Dice, L: Log> Season<'a, D, W, L> {
    #[inline(always)]
    pub fn new(Table { rules, policy, .. }: &'a Table, habits: Plan, dice: D, agent_dice: W, log: L) -> Self {
        let company = Company {
            week: 0,
            cash: rules.money.cash.into(),
            staff: [Employee::new(rules); _],
            franchise_level: 0,
            franchise_xp: 0,
            jobs: Band::Weak,
            payment: 0,
            gig_pay: 0,
            next_up: HACKER,
        };
        Self { rules, policy, habits, plan: habits, company, outcome: Outcome::default(), dice, agent_dice, log }
    }

    /// Returns whether the company is still solvent.
    #[inline(always)]
    pub fn week(&mut self) -> bool {
        self.open_week();
        let workable = self.rules.gigs.per_dungeonaut * self.rules.staff.dungeonauts as i32;
        for number in 0..self.rules.gigs.offered[self.company.jobs].min(workable).min(self.plan.max_gigs) {
            self.log.tell(Event::GigBegins(number + 1));
            if let Some(haul) = self.gig() {
                self.bring_home(haul);
            }
        }
        let is_solvent = self.do_the_books();
        if is_solvent {
            self.invest();
            self.review_staff();
        }
        self.log.tell(Event::WeekEnds { week: self.company.week, cash: self.company.cash, is_solvent });
        is_solvent
    }

    #[inline(always)]
    pub fn open_week(&mut self) {
        let (rules, company) = (self.rules, &mut self.company);
        (company.week, company.next_up) = (company.week + 1, HACKER);
        self.log.tell(Event::WeekBegins { week: company.week, cash: company.cash });

        let (week, cash, dungeonauts) = (company.week.into(), company.cash, rules.staff.dungeonauts as i64);
        let stage = || Stage { week, cash, dungeonauts, franchise_level: company.franchise_level.into() };
        let total = two_dice(&mut self.dice) + rules.tags.debt;
        company.payment = rules.money.payment[rules.band(total)].at(stage);
        self.log.tell(Event::DebtRolled { total, band: rules.band(total), payment: company.payment });

        let total = two_dice(&mut self.dice) + rules.tags.jobs;
        let band = rules.band(total);
        (company.jobs, company.gig_pay) = (band, rules.gigs.pay[band].at(stage));
        self.log.tell(Event::JobsRolled { total, band, offered: rules.gigs.offered[band], pay: company.gig_pay });

        self.plan = self.habits;
        if self.policy.agent == Agent::Expert {
            expert::adapt(rules, company, &mut self.plan);
        }
        let fired = self.policy.adapt(rules, &mut self.plan, || Seen::in_season(rules, company), &mut self.agent_dice);
        self.log.tell(Event::Overruled(fired));
    }

    #[inline(always)]
    fn make_move(&mut self, seat: Seat, purpose: Purpose, modifier: i32) -> Band {
        let throw = Throw::roll(self.rules, self.plan.follows(&mut self.agent_dice), &mut self.dice);
        let made = self.company.staff[seat].make_move(
            (self.rules, &self.plan),
            (seat, purpose),
            modifier,
            throw,
            &mut self.log,
        );
        if made.levels_up {
            self.outcome.levels += 1;
        }
        made.band
    }

    /// Returns the haul, unless the gig is sunk.
    #[inline(always)]
    pub fn gig(&mut self) -> Option<i64> {
        let (gigs, jobs) = (&self.rules.gigs, self.company.jobs);
        let (mut haul, mut strikes) = (self.company.gig_pay + self.rules.tags.haul, 0);
        for _ in 0..gigs.moves[jobs] {
            let seat = self.company.next_up;
            self.company.next_up =
                select_unpredictable(seat == HACKER + self.rules.staff.dungeonauts, HACKER, seat + 1);
            let band = self.make_move(seat, Purpose::Gig, gigs.modifier[jobs]);
            haul += select_unpredictable(band == Band::Strong, gigs.loot, 0);
            self.company.cash -= i64::from(select_unpredictable(band == Band::Weak, gigs.complication, 0));
            strikes += i32::from(band == Band::Miss);
            // Drawn whether or not it is needed, so that variants stay in step and a miss is no branch.
            let is_dangerous = self.dice.chance(self.rules.staff.injury_rate);
            let victim = select_unpredictable((band == Band::Miss) & is_dangerous, seat, HACKER);
            if victim > HACKER {
                self.injure(victim);
            }
            if strikes == gigs.strikes {
                self.outcome.gigs_sunk += 1;
                self.log.tell(Event::GigSunk);
                return None;
            }
        }
        self.outcome.gigs_done += 1;
        Some(haul.max(0).into())
    }

    /// Takes a haul through customs, and sells it.
    #[inline(always)]
    pub fn bring_home(&mut self, haul: i64) {
        let money = &self.rules.money;
        let mut duty = haul * i64::from(money.duty_percent) / 100;
        if self
            .plan
            .smuggle
            .unwrap_or_else(|| expert::should_smuggle(self.rules, &self.company, &self.plan, haul, duty))
        {
            let band = self.make_move(MANAGER, Purpose::Customs, self.rules.tags.customs);
            if band == Band::Miss {
                self.outcome.hauls_seized += 1;
                return self.log.tell(Event::HaulSeized(haul));
            }
            duty = (duty + 1) / 2 * i64::from(band == Band::Weak);
        }
        let price = (haul - duty + i64::from(money.sale[self.make_move(MANAGER, Purpose::Sale, 0)])).max(0);
        self.company.cash += price;
        self.log.tell(Event::Sold { haul, duty, price, cash: self.company.cash });
    }

    /// Returns whether the company is still solvent. This is the only time that it can go bankrupt.
    #[inline(always)]
    pub fn do_the_books(&mut self) -> bool {
        let (money, company) = (&self.rules.money, &mut self.company);
        let staff = &company.staff[..2 + self.rules.staff.dungeonauts];
        let raises: i64 = staff.iter().map(|employee| i64::from(employee.raises)).sum();
        let wages = staff.len() as i64 * i64::from(money.wage) + raises * i64::from(money.raise);
        let expenses = (money.expenses + self.rules.tags.expenses).max(0);
        company.cash -= i64::from(company.payment + expenses) + wages;
        self.log.tell(Event::BooksDone { payment: company.payment, expenses, wages, cash: company.cash });
        company.cash >= -i64::from(money.credit_limit)
    }

    #[inline(always)]
    pub fn invest(&mut self) {
        let (company, price) = (&mut self.company, i64::from(self.rules.money.investment));
        for _ in 0..self.plan.investments {
            if company.cash - price < self.plan.reserve.into() {
                return;
            }
            company.cash -= price;
            company.franchise_xp += 1;
            if company.franchise_xp == self.rules.staff.franchise_xp_per_level {
                (company.franchise_xp, company.franchise_level) = (0, company.franchise_level + 1);
            }
            self.log.tell(Event::Invested { level: company.franchise_level, xp: company.franchise_xp });
        }
    }
}

impl Table {
    pub(super) fn play(&self, habits: Plan, streams: Streams, log: impl Log) -> Outcome {
        let mut season = Season::new(self, habits, streams.scene(1), streams.agent_dice(1), log);
        let win = loop {
            let is_solvent = season.week();
            if !is_solvent || season.company.week == self.rules.weeks {
                break is_solvent;
            }
            let next = season.company.week as u32 + 1;
            (season.dice, season.agent_dice) = (streams.scene(next), streams.agent_dice(next));
        };
        let Company { week, cash, franchise_level, .. } = season.company;
        season.log.tell(Event::SeasonEnds { cash, is_solvent: win });
        Outcome {
            win,
            bankrupt: !win,
            weeks: week.into(),
            cash,
            franchise_level: franchise_level.into(),
            ..season.outcome
        }
    }
}

impl Play for Table {
    type Outcome = Outcome;
    type Counters = Counters;
    type Habits = Plan;

    fn learn(&self, control: &Control) -> Result<Plan, Stopped> {
        self.policy.habits(|| expert::habits(self, control))
    }

    fn counters(&self) -> Counters {
        Counters::new(self.rules.weeks as usize)
    }

    fn count(&self, habits: &Self::Habits, streams: Streams, counters: &mut Counters) -> Outcome {
        self.play(*habits, streams, counters)
    }

    fn narrate(&self, habits: &Self::Habits, streams: Streams, story: &mut Story) -> Outcome {
        self.play(*habits, streams, Narrator { story, is_season: true })
    }

    fn breakdowns(&self, _: &Self::Habits, counters: Counters, trials: u64) -> Vec<Breakdown> {
        [counters.of_weeks(trials), counters.of_moves(&self.policy, true, trials)].concat()
    }

    fn views(&self) -> Vec<View> {
        Counters::views(&self.rules)
    }

    fn odds(&self) -> Vec<ExactTable> {
        odds::tables(&self.rules)
    }
}
