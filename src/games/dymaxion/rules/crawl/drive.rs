//! The day's driving roll. A failure rolls on the mishap table for the party's mood, and applies that row's effects.

use super::Crawl;
use crate::dice::Dice;
use crate::games::dymaxion::parameters::{Effect, Incident, Who};
use crate::games::dymaxion::rules::deeds::Deed;
use crate::games::dymaxion::rules::event::{Event, Log};
use crate::games::dymaxion::rules::player::Player;
use crate::games::dymaxion::rules::seats::{Seat, Seats};
use crate::games::dymaxion::rules::terms::{Curber, Mood, Perk, Property, Task};

impl<D: Dice, P: Player, L: Log> Crawl<'_, D, P, L> {
    pub fn drive(&mut self) {
        let (vehicles, mood) = (&self.rules.vehicles, self.player.mood());
        let mut job = self.travel_job(Task::Drive);
        job.difficulty += self.rules.travel.moods[mood as usize];
        job.bonus += self.vehicle_bonus(Property::Versatile, vehicles.versatile);
        if mood == Mood::Careless {
            job.bonus += self.vehicle_bonus(Property::Fast, vehicles.fast);
        }
        if self.rules.lands.terrain[self.state.world.landscape as usize].is_difficult {
            job.bonus += self.vehicle_bonus(Property::Manoeuvrable, vehicles.manoeuvrable);
            job.bonus += self.vehicle_bonus(Property::LightWeight, vehicles.light_weight);
        }
        let drive = self.attempt(job);
        if !drive.success {
            self.mishap(drive.roller);
        }
    }

    /// Returns `bonus` if the vehicle has the property, and otherwise 0.
    #[inline]
    pub fn vehicle_bonus(&mut self, property: Property, bonus: i32) -> i32 {
        if self.vehicle_acts(property) { bonus } else { 0 }
    }

    pub fn mishap(&mut self, driver: Option<Seat>) {
        self.outcome.mishaps += 1;
        let table = &self.rules.mishaps[self.player.mood() as usize];
        let landing = table.roll(&mut self.dice);
        if landing.face <= self.rules.vehicles.reliable_on && self.vehicle_acts(Property::Reliable) {
            return;
        }
        let (row, mishap) = table.row(landing);
        self.log.tell(Event::Mishap { mood: self.player.mood(), row });
        mishap.effects.iter().for_each(|&effect| self.apply_effect(effect, driver));
    }

    fn apply_effect(&mut self, effect: Effect, driver: Option<Seat>) {
        let party = &self.state.party;
        let mut among = |who, eligible: Seats| {
            let seats = match who {
                Who::All => eligible,
                Who::Driver => eligible.and(Seats::of(driver)),
                Who::One => Seats::of(eligible.draw(&mut self.dice)),
            };
            seats.iter()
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
        self.state.party.deeds.note(Deed::GainedFlow, Seats::only_if(change > 0, seat));
        self.log.tell(Event::FlowChanged { seat, flow });
    }

    /// Plays a malfunction, bad weather or an obstacle. A vehicle with the matching property ignores several, suffers
    /// the next, and then starts counting again.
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
