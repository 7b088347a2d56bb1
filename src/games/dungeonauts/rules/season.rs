//! Plays mode `season`, week by week: the debt and job rolls, gigs, customs and sales, the books, investment, and
//! changes of staff. The company wins if it never goes bankrupt.

use super::company::Company;
use super::employee::{HACKER, MANAGER, Purpose, Seat};
use super::event::{Event, Log};
use super::player::Player;
use super::roll::{Band, Throw};
use crate::dice::Dice;
use crate::games::branchless::{either, only_if};
use crate::games::dungeonauts::parameters::{FormulaVariables, Rules};
use crate::model::metrics;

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

/// A season being played.
pub struct Season<'a, D, P, L> {
    pub rules: &'a Rules,
    pub company: Company,
    pub outcome: Outcome,
    pub dice: D,
    pub player: P,
    pub log: L,
}

impl<'a, D: Dice, P: Player, L: Log> Season<'a, D, P, L> {
    #[inline]
    pub fn new(rules: &'a Rules, dice: D, player: P, log: L) -> Self {
        Self { rules, company: Company::new(rules), outcome: Outcome::default(), dice, player, log }
    }

    /// Plays until the season ends or the company is bankrupt. `new_dice` is called before each week after the first,
    /// with the week's number, to switch to that week's random stream.
    #[inline]
    pub fn play(mut self, new_dice: impl Fn(&mut Self, u32)) -> Outcome {
        let win = loop {
            let is_solvent = self.week();
            if !is_solvent || self.company.week == self.rules.setup.weeks {
                break is_solvent;
            }
            let next_week = self.company.week as u32 + 1;
            new_dice(&mut self, next_week);
        };
        let Company { week, cash, franchise_level, .. } = self.company;
        self.log.tell(Event::SeasonEnds { cash, is_solvent: win });
        Outcome {
            win,
            bankrupt: !win,
            weeks: week.into(),
            cash,
            franchise_level: franchise_level.into(),
            ..self.outcome
        }
    }

    /// Plays one week. Returns whether the company is still solvent.
    #[inline]
    pub fn week(&mut self) -> bool {
        self.open_week();
        let workable = self.rules.gigs.per_dungeonaut * self.rules.party.dungeonauts as i32;
        let available = self.rules.gigs.offered[self.company.jobs].min(workable);
        for number in 0..self.player.gigs_taken(available) {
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

    /// Starts the next week: makes the debt roll and the job roll, and lets the player plan.
    #[inline]
    pub fn open_week(&mut self) {
        let (rules, company) = (self.rules, &mut self.company);
        (company.week, company.next_up) = (company.week + 1, HACKER);
        if !rules.money.carries_cash {
            company.cash = rules.setup.cash.into();
        }
        self.log.tell(Event::WeekBegins { week: company.week, cash: company.cash });

        let (week, cash, dungeonauts) = (company.week.into(), company.cash, rules.party.dungeonauts as i64);
        let variables =
            || FormulaVariables { week, cash, dungeonauts, franchise_level: company.franchise_level.into() };
        let (total, band) = rules.roll(rules.party.tags.debt, &mut self.dice);
        company.payment = rules.money.payment[band].at(variables, &mut self.dice);
        self.log.tell(Event::DebtRolled { total, band, payment: company.payment });

        let (total, band) = rules.roll(rules.party.tags.jobs, &mut self.dice);
        (company.jobs, company.gig_pay) = (band, rules.gigs.pay[band].at(variables, &mut self.dice));
        self.log.tell(Event::JobsRolled { total, band, offered: rules.gigs.offered[band], pay: company.gig_pay });

        self.player.plan_week(company, &mut self.log);
    }

    #[inline(always)]
    fn make_move(&mut self, seat: Seat, purpose: Purpose, modifier: i32) -> Band {
        let throw = Throw::roll(self.rules, self.player.follows_suggestion(), &mut self.dice);
        let made = self.company.staff[seat].make_move(
            self.rules,
            &self.player,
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

    /// Plays one gig. Returns the value of its haul, or `None` if too many misses sink the gig.
    #[inline]
    pub fn gig(&mut self) -> Option<i64> {
        let (gigs, jobs) = (&self.rules.gigs, self.company.jobs);
        let (mut haul, mut strikes) = (self.company.gig_pay + self.rules.party.tags.haul, 0);
        for _ in 0..gigs.moves[jobs] {
            let seat = self.company.take_turn(self.rules);
            let band = self.make_move(seat, Purpose::Gig, gigs.modifier[jobs]);
            haul += only_if(band == Band::Strong, gigs.loot);
            self.company.cash -= i64::from(only_if(band == Band::Weak, gigs.complication));
            strikes += only_if(band == Band::Miss, 1);
            // Drawn even when it is not needed, so that variants of the rules stay at the same point in the stream.
            let is_dangerous = self.dice.chance(self.rules.staff.injury_rate);
            // The hacker is never injured, so `HACKER` also serves to mean "no victim".
            let victim = either((band == Band::Miss) & is_dangerous, seat, HACKER);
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
    #[inline]
    pub fn bring_home(&mut self, haul: i64) {
        let money = &self.rules.money;
        let mut duty = haul * i64::from(money.duty_percent) / 100;
        if self.player.smuggles(&self.company, haul, duty) {
            let band = self.make_move(MANAGER, Purpose::Customs, self.rules.party.tags.customs);
            if band == Band::Miss {
                self.outcome.hauls_seized += 1;
                return self.log.tell(Event::HaulSeized(haul));
            }
            let half_rounded_up = (duty + 1) / 2;
            duty = either(band == Band::Weak, half_rounded_up, 0);
        }
        let sale = self.make_move(MANAGER, Purpose::Sale, 0);
        let price = (haul - duty + i64::from(money.sale[sale])).max(0);
        self.company.cash += price;
        self.log.tell(Event::Sold { haul, duty, price, cash: self.company.cash });
    }

    /// Pays the week's debt, expenses and wages, and returns whether the company is still solvent. This is the only
    /// time that it can go bankrupt.
    #[inline]
    pub fn do_the_books(&mut self) -> bool {
        let (money, company) = (&self.rules.money, &mut self.company);
        let staff = &company.staff[..2 + self.rules.party.dungeonauts];
        let raises: i64 = staff.iter().map(|employee| i64::from(employee.raises)).sum();
        let wages = staff.len() as i64 * i64::from(money.wage) + raises * i64::from(money.raise);
        let expenses = (money.expenses + self.rules.party.tags.expenses).max(0);
        company.cash -= i64::from(company.payment + expenses) + wages;
        self.log.tell(Event::BooksDone { payment: company.payment, expenses, wages, cash: company.cash });
        company.cash >= -i64::from(money.credit_limit)
    }

    #[inline]
    pub fn invest(&mut self) {
        let (company, price) = (&mut self.company, i64::from(self.rules.money.investment));
        for made in 0.. {
            if !self.player.invests(made, company.cash - price) {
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
