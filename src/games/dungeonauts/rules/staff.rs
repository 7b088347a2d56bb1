//! How employees are hurt, headhunted, fired and replaced.

use super::employee::{Employee, HACKER, Seat};
use super::event::{Event, Leaving, Log};
use super::player::Player;
use super::roll::Band;
use super::season::Season;
use crate::dice::Dice;
use crate::games::branchless::{either, only_if};
use crate::games::dungeonauts::parameters::Rules;

/// Rolls an employee's headhunting dice and returns their total. There is one die for each level in `gap`, the
/// employee's lead over the franchise. Dice beyond the number that guarantees an offer are not rolled.
#[inline]
pub fn prospects(rules: &Rules, gap: i32, dice: &mut impl Dice) -> i32 {
    let [first, second, third] = dice.up_to_three(6, gap.min(3));
    let others: i32 = (3..gap.min(rules.staff.offer_on)).map(|_| dice.roll(6)).sum();
    first + only_if(gap > 1, second) + only_if(gap > 2, third) + others
}

/// The band of a headhunting total: strong means that a rival makes an offer, and weak that a rival shows interest.
#[inline]
pub fn prospects_band(rules: &Rules, prospects: i32) -> Band {
    let short_of_an_offer = either(prospects >= rules.weak_on, Band::Weak, Band::Miss);
    either(prospects >= rules.staff.offer_on, Band::Strong, short_of_an_offer)
}

impl<D: Dice, P: Player, L: Log> Season<'_, D, P, L> {
    #[inline]
    pub fn injure(&mut self, seat: Seat) {
        let employee = &mut self.company.staff[seat];
        if employee.is_retiring {
            self.replace(seat, Leaving::Retired);
        } else if employee.injuries < self.rules.staff.max_injuries {
            employee.injuries += 1;
            self.outcome.injuries += 1;
            self.log.tell(Event::Injured { seat, injuries: employee.injuries });
        }
    }

    /// Plays the end of the week for everyone but the manager: headhunting or serving notice, then firing or recovery.
    #[inline]
    pub fn review_staff(&mut self) {
        for seat in HACKER..HACKER + 1 + self.rules.party.dungeonauts {
            let employee = &mut self.company.staff[seat];
            match employee.notice {
                0 => self.headhunt(seat),
                1 => self.replace(seat, Leaving::Headhunted),
                _ => employee.notice -= 1,
            }

            let employee = &mut self.company.staff[seat];
            if self.player.fires(employee) {
                self.replace(seat, Leaving::Fired);
            } else {
                let recovers = self.dice.chance(self.rules.staff.recovery_rate) & (employee.injuries > 0);
                employee.injuries -= only_if(recovers, 1);
                if recovers {
                    self.log.tell(Event::Recovered(seat));
                }
            }
        }
    }

    #[inline]
    fn headhunt(&mut self, seat: Seat) {
        let employee = &mut self.company.staff[seat];
        let gap = employee.level - self.company.franchise_level;
        if gap <= 0 {
            return;
        }
        let total = prospects(self.rules, gap, &mut self.dice);
        let band = prospects_band(self.rules, total);
        self.log.tell(Event::Prospects { seat, gap, total, band });
        if band != Band::Strong {
            return;
        }
        self.outcome.offers += 1;
        if self.player.counters_offer() {
            employee.raises += 1;
            self.log.tell(Event::Countered(seat));
        } else if self.rules.staff.notice_weeks == 0 {
            self.replace(seat, Leaving::Headhunted);
        } else {
            employee.notice = self.rules.staff.notice_weeks;
            self.log.tell(Event::GaveNotice { seat, weeks: employee.notice });
        }
    }

    #[inline]
    fn replace(&mut self, seat: Seat, leaving: Leaving) {
        self.company.staff[seat] = Employee::new(self.rules);
        self.company.cash -= i64::from(self.rules.money.hiring_cost);
        *match leaving {
            Leaving::Headhunted => &mut self.outcome.departures,
            Leaving::Fired => &mut self.outcome.firings,
            Leaving::Retired => &mut self.outcome.retirements,
        } += 1;
        self.log.tell(Event::Replaced(seat, leaving));
    }
}
