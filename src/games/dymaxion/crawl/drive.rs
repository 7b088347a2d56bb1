//! Driving, and the mishaps of failing at it.

use super::{Crawl, Log};
use crate::dice::Dice;
use crate::games::bits::{each, one_of};
use crate::games::dymaxion::event::Event;
use crate::games::dymaxion::party::{Deed, Seat, Seats};
use crate::games::dymaxion::rules::{Effect, Incident, Who};
use crate::games::dymaxion::terms::{Curber, Mood, Perk, Property, Task};

impl<D: Dice, W: Dice, L: Log> Crawl<'_, D, W, L> {
    pub fn drive(&mut self) {
        let (figures, mood) = (&self.rules.vehicles, self.plan.mood);
        let mut job = self.travel_job(Task::Drive);
        job.difficulty += self.rules.travel.moods[mood as usize];
        job.bonus += self.vehicle_bonus(Property::Versatile, figures.versatile);
        if mood == Mood::Careless {
            job.bonus += self.vehicle_bonus(Property::Fast, figures.fast);
        }
        if self.rules.lands.terrain[self.state.world.landscape as usize].is_difficult {
            job.bonus += self.vehicle_bonus(Property::Manoeuvrable, figures.manoeuvrable);
            job.bonus += self.vehicle_bonus(Property::LightWeight, figures.light_weight);
        }
        let drive = self.attempt(job);
        if !drive.success {
            self.mishap(drive.roller);
        }
    }

    #[inline]
    pub fn vehicle_bonus(&mut self, property: Property, bonus: i32) -> i32 {
        if self.vehicle_acts(property) { bonus } else { 0 }
    }

    pub fn mishap(&mut self, driver: Option<Seat>) {
        self.outcome.mishaps += 1;
        let table = &self.rules.mishaps[self.plan.mood as usize];
        let landing = table.roll(&mut self.dice);
        if landing.face <= self.rules.vehicles.reliable_on && self.vehicle_acts(Property::Reliable) {
            return;
        }
        let (row, mishap) = table.row(landing);
        self.log.tell(Event::Mishap { mood: self.plan.mood, row });
        mishap.effects.iter().for_each(|&effect| self.befall(effect, driver));
    }

    fn befall(&mut self, effect: Effect, driver: Option<Seat>) {
        let party = &self.state.party;
        let mut among = |who, eligible: Seats| {
            let seat = |seat: Option<Seat>| seat.map_or(0, |seat| 1 << seat);
            each(match who {
                Who::All => eligible,
                Who::Driver => eligible & seat(driver),
                Who::One => seat(one_of(eligible, &mut self.dice)),
            })
        };
        match effect {
            Effect::Incident(incident) => self.incident(incident),
            Effect::Delay => self.delay(),
            Effect::Resist(who, curber) => among(who, party.standing).for_each(|seat| self.resist(seat, curber)),
            Effect::Suffer(who, curber) => among(who, party.standing).for_each(|seat| self.suffer(seat, curber)),
            Effect::Heal(who, Some(curber)) => {
                among(who, party.afflicted(curber)).for_each(|seat| self.heal(seat, curber, 1))
            }
            Effect::Heal(who, None) => {
                for seat in among(who, party.hurt()) {
                    self.state.party.explorers[seat].worst().into_iter().for_each(|worst| self.heal(seat, worst, 1));
                }
            }
            Effect::Flow(who, change) => among(who, party.standing).for_each(|seat| self.change_flow(seat, change)),
            Effect::GetLost => self.state.is_lost = true,
            Effect::FindSite => self.today.found_site = true,
        }
    }

    fn change_flow(&mut self, seat: Seat, change: i32) {
        let is_doubled = change > 0 && self.state.party.holds(seat, Perk::Rock) && self.perk_acts(Perk::Rock);
        let change = if is_doubled { change * self.rules.perks.rock_flow } else { change };
        let flow = (self.state.party.explorers[seat].flow + change).clamp(0, self.rules.rolls.max_flow);
        self.set_flow(seat, flow);
        self.outcome.flow_earned += i64::from(change.max(0));
        self.state.party.note(Deed::GainedFlow, u8::from(change > 0) << seat);
        self.log.tell(Event::FlowChanged { seat, flow });
    }

    fn incident(&mut self, incident: Incident) {
        let property = match incident {
            Incident::Malfunction => Property::Enduring,
            Incident::Weather => Property::Streamlined,
            Incident::Obstacle => Property::Powerful,
        };
        if self.state.ignored[incident as usize] < self.rules.vehicles.ignores && self.vehicle_acts(property) {
            self.state.ignored[incident as usize] += 1;
            return;
        }
        self.state.ignored[incident as usize] = 0;
        match incident {
            Incident::Malfunction
                if self.attempt(self.job(Task::Repair, self.rules.travel.repair_difficulty)).success => {}
            Incident::Weather => self.all_resist(Curber::Climate),
            Incident::Obstacle if self.state.party.vehicle_is(property) => self.incident(Incident::Malfunction),
            Incident::Malfunction | Incident::Obstacle => self.delay(),
        }
    }

    fn delay(&mut self) {
        self.state.is_delayed = true;
        self.log.tell(Event::Delayed);
    }
}
