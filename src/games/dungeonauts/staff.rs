//! How employees are hurt, headhunted, fired and replaced.

use super::employee::{Employee, HACKER, Seat};
use super::event::{Event, Leaving, Log};
use super::rules::{Band, Rules};
use super::season::Season;
use crate::dice::Dice;

/// The total of one die for each level above the franchise's. Once a strong hit is certain, no more are rolled.
#[inline]
pub fn prospects(rules: &Rules, gap: i32, dice: &mut impl Dice) -> i32 {
    let faces = dice.up_to_three(6, gap.min(3));
    let first = faces[0] + faces[1] * i32::from(gap > 1) + faces[2] * i32::from(gap > 2);
    first + (3..gap.min(rules.strong_on)).map(|_| dice.roll(6)).sum::<i32>()
}

impl<D: Dice, W: Dice, L: Log> Season<'_, D, W, L> {
    #[inline(always)]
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

    #[inline(always)]
    pub fn review_staff(&mut self) {
        for seat in HACKER..HACKER + 1 + self.rules.staff.dungeonauts {
            let employee = &mut self.company.staff[seat];
            match employee.notice {
                0 => self.headhunt(seat),
                1 => self.replace(seat, Leaving::Headhunted),
                _ => employee.notice -= 1,
            }

            let employee = &mut self.company.staff[seat];
            if self.plan.fire_at > 0 && employee.injuries >= self.plan.fire_at {
                self.replace(seat, Leaving::Fired);
            } else {
                let recovers = self.dice.chance(self.rules.staff.recovery_rate) & (employee.injuries > 0);
                employee.injuries -= i32::from(recovers);
                if recovers {
                    self.log.tell(Event::Recovered(seat));
                }
            }
        }
    }

    #[inline(always)]
    fn headhunt(&mut self, seat: Seat) {
        let employee = &mut self.company.staff[seat];
        let gap = employee.level - self.company.franchise_level;
        if gap <= 0 {
            return;
        }
        let total = prospects(self.rules, gap, &mut self.dice);
        let band = self.rules.band(total);
        self.log.tell(Event::Prospects { seat, gap, total, band });
        if band != Band::Strong {
            return;
        }
        self.outcome.offers += 1;
        if self.plan.counter_offer {
            employee.raises += 1;
            self.log.tell(Event::Countered(seat));
        } else if self.rules.staff.notice_weeks == 0 {
            self.replace(seat, Leaving::Headhunted);
        } else {
            employee.notice = self.rules.staff.notice_weeks;
            self.log.tell(Event::GaveNotice { seat, weeks: employee.notice });
        }
    }

    #[inline(always)]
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
