//! Visiting a site: the party races its rivals there, tries to explore it, and faces a hazard if the exploration fails.

use super::Crawl;
use super::tasks::Job;
use crate::dice::Dice;
use crate::games::branchless::only_if;
use crate::games::dymaxion::parameters::RIVAL_DIFFICULTIES;
use crate::games::dymaxion::rules::deeds::Deed;
use crate::games::dymaxion::rules::event::{Event, Log, Purpose};
use crate::games::dymaxion::rules::player::Player;
use crate::games::dymaxion::rules::roll::Check;
use crate::games::dymaxion::rules::seats::Seats;
use crate::games::dymaxion::rules::terms::{Curber, Obstacle, Perk, Property, Quality, Task};
use crate::params::Word;

impl<D: Dice, P: Player, L: Log> Crawl<'_, D, P, L> {
    pub fn site(&mut self) {
        self.outcome.sites += 1;
        self.state.party.deeds.note(Deed::FoundSite, self.state.party.present);
        self.log.tell(Event::SiteFound);
        if self.player.cycles_skipped() > 0 {
            self.skip_sleep();
        }
        let won_race = self.race();
        if !self.explore(won_race) {
            self.hazard();
        }
    }

    /// Each standing explorer rolls to stay awake, once for each cycle of sleep skipped, and suffers fatigue at the
    /// first failure. The Energy perk excuses its holder from the first cycles' rolls.
    pub fn skip_sleep(&mut self) {
        self.today.skipped_sleep = true;
        for seat in 0..self.state.party.size {
            if !self.state.party.is_standing(seat) {
                continue;
            }
            let has_energy = self.state.party.holds(seat, Perk::Energy) && self.perk_acts(Perk::Energy);
            let bonus = self.state.party.explorers[seat].qualities[Quality::Enduring as usize];
            let mut cycles =
                1 + if has_energy { self.rules.perks.energy_cycles } else { 0 }..=self.player.cycles_skipped();
            let stays_awake = cycles.all(|cycle| {
                let check = Check { difficulty: self.rules.sites.sleep_difficulty + cycle, bonus, advantage: 0 };
                self.roll(seat, Purpose::StayAwake, Quality::Enduring, check).success
            });
            if !stays_awake {
                self.suffer(seat, Curber::Fatigue);
            }
        }
    }

    /// Races the rivals to the site, and returns whether the party won.
    pub fn race(&mut self) -> bool {
        let (rivals, vehicles) = (&self.rules.sites.rivals, &self.rules.vehicles);
        let is_plain = self.dice.chance(rivals.plain_rate);
        let difficulty =
            if is_plain { rivals.plain_difficulty } else { self.state.rivals[self.dice.pick(RIVAL_DIFFICULTIES)] };
        let mut job = self.job(Task::Race, difficulty);
        job.bonus = self.rules.travel.moods[self.player.mood() as usize]
            + self.vehicle_bonus(Property::Versatile, vehicles.versatile)
            + self.vehicle_bonus(Property::Fast, vehicles.fast);
        job.advantage = i32::from(self.today.skipped_sleep);
        if self.dice.chance(rivals.past_rate) {
            job.advantage += if self.dice.chance(rivals.past_favours) { 1 } else { -1 };
        }
        let race = self.attempt(job);
        self.state.party.deeds.note(Deed::Raced, Seats::of(race.roller));
        self.outcome.races_won += i64::from(race.success);
        race.success
    }

    /// Draws an obstacle, tries to explore past it, and returns whether that succeeded.
    pub fn explore(&mut self, won_race: bool) -> bool {
        let sites = &self.rules.sites;
        let obstacle = Obstacle::all()[self.dice.pick(Obstacle::all().len())];
        let rivals_help = !won_race && self.dice.chance(sites.rivals.help_rate);
        self.log.tell(Event::Exploring { obstacle, rivals_help });
        self.today.explored = if self.multipass_opens(obstacle) {
            self.without_a_roll(Task::Explore, true)
        } else {
            let attempt = self.attempt(Job {
                obstacle: Some(obstacle),
                resistance: sites.resistance,
                bonus: only_if(rivals_help, sites.rivals.help_bonus * self.state.party.size as i32),
                advantage: i32::from(won_race),
                overdrive: self.player.overdrives(),
                ..self.job(Task::Explore, self.today.site_difficulty)
            });
            if let Some(roller) = attempt.roller {
                self.state.party.deeds.note(Deed::WorkedWithRivals, Seats::only_if(rivals_help, roller));
                // Overdrive causes fatigue unless enough dice of the first roll beat the difficulty.
                if self.player.overdrives() && attempt.first_beating < sites.overdrive_dice {
                    self.suffer(roller, Curber::Fatigue);
                }
            }
            attempt.success
        };
        self.outcome.sites_explored += i64::from(self.today.explored);
        self.today.explored
    }

    fn multipass_opens(&mut self, obstacle: Obstacle) -> bool {
        obstacle == Obstacle::Lock
            && self.state.party.has(Perk::Multipass)
            && self.dice.roll(20) >= self.rules.perks.multipass_on
            && self.perk_acts(Perk::Multipass)
    }

    /// The party must resist either radiation or the terrain's own hazard. The Nuclear and Geiger perks stop radiation.
    pub fn hazard(&mut self) {
        let local = self.rules.lands.terrain[self.state.world.landscape as usize].hazard;
        let hazard = if self.dice.chance(self.rules.sites.radiation_rate) { Curber::Radiation } else { local };
        if hazard != Curber::Radiation || !(self.perk_acts(Perk::Nuclear) || self.perk_acts(Perk::Geiger)) {
            self.all_resist(hazard);
        }
    }
}
