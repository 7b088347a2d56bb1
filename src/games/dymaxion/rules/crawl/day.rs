//! One day of a crawl: morning, then rest or travel, then restocking, shelter and night. Driving, sites and night have
//! files of their own.

use super::{Crawl, Ending, State, Today};
use crate::dice::Dice;
use crate::games::branchless::only_if;
use crate::games::dymaxion::parameters::{Restock, Rules};
use crate::games::dymaxion::rules::deeds::Deed;
use crate::games::dymaxion::rules::event::{Event, Log};
use crate::games::dymaxion::rules::player::Player;
use crate::games::dymaxion::rules::terms::{Curber, Landscape, Perk, Purchase, Task};

impl<D: Dice, P: Player, L: Log> Crawl<'_, D, P, L> {
    /// Plays one day, and returns the ending if the crawl is now over.
    pub fn day(&mut self) -> Option<Ending> {
        self.morning();
        if self.rests() {
            self.treat_everyone();
        } else {
            self.travel();
        }
        if self.today.moved || self.rules.travel.restock == Restock::Daily {
            self.restock();
        }
        self.shelter();
        self.night()
    }

    pub fn morning(&mut self) {
        self.state.day += 1;
        let Rules { travel, sites, curbers, .. } = self.rules;
        let observe = || self.state.observation(self.rules);
        self.today = Today {
            travel_difficulty: travel.difficulty.at(observe, &mut self.dice),
            site_difficulty: sites.difficulty.at(observe, &mut self.dice),
            resist_difficulty: curbers.resist_difficulty.at(observe, &mut self.dice),
            ..Today::default()
        };
        let fired = self.player.plan(observe);
        self.outcome.explorer_days += i64::from(self.state.party.present.count());

        self.log.tell(Event::DayBegins(&self.state));
        self.log.tell(Event::Overruled(fired));
        if self.player.considers(Purchase::Heal) {
            self.heal_with_flow();
        }
    }

    fn heal_with_flow(&mut self) {
        for healer in 0..self.state.party.size {
            let party = &self.state.party;
            if let Some(patient) = party.most_in_need()
                && let Some(curber) = party.explorers[patient].worst()
                && party.is_standing(healer)
                && self.buy(healer, Purchase::Heal)
            {
                self.heal(patient, curber, i32::MAX);
            }
        }
    }

    /// Decides whether the party rests today, by choice or because it is delayed, and uses up any delay.
    pub fn rests(&mut self) -> bool {
        let delayed = std::mem::take(&mut self.state.is_delayed);
        let rests = delayed || self.player.rests(&self.state.party);
        if rests {
            self.outcome.rest_days += 1;
            self.log.tell(Event::Rests { delayed });
        }
        rests
    }

    pub fn treat_everyone(&mut self) {
        for patient in self.state.party.present.iter() {
            if let Some(curber) = self.state.party.explorers[patient].worst()
                && self.attempt(self.job(Task::Treat, self.rules.travel.treat_difficulty)).success
            {
                self.heal(patient, curber, 1);
            }
        }
    }

    pub fn travel(&mut self) {
        let exit = self.navigate();
        let landscape =
            self.state.world.landscapes[self.state.world.zone().neighbours[exit]].unwrap_or_else(|| self.reveal(exit));
        if landscape == Landscape::Ocean {
            return self.log.tell(Event::TurnedBack);
        }

        self.today.moved = true;
        let is_new = self.state.world.enter(exit, landscape);
        self.log.tell(Event::Entered { state: &self.state, is_new });
        if is_new {
            self.state.party.deeds.note(Deed::EnteredZone, self.state.party.present);
            self.read_the_stars();
        }
        self.drive();
        if self.today.found_site || (is_new && self.dice.chance(self.rules.sites.rate)) {
            self.site();
        }
    }

    /// Rolls to navigate, and returns the exit taken: the chosen exit, or a random one if the party gets lost.
    pub fn navigate(&mut self) -> usize {
        let (rules, State { party, world, .. }) = (self.rules, &mut self.state);
        let wanted = self.player.exit(&rules.lands, world, || party.steering_skill(rules));
        let knows_this_landscape = world.visited[world.landscape as usize] > 1;
        let mut job = self.travel_job(Task::Navigate);
        job.bonus += only_if(knows_this_landscape, rules.travel.chronofile_bonus);
        let fails_automatically = std::mem::take(&mut self.state.is_lost);
        let success =
            if fails_automatically { self.without_a_roll(Task::Navigate, false) } else { self.attempt(job).success };
        if success || self.follow_nose() {
            return wanted;
        }
        self.outcome.times_lost += 1;
        self.log.tell(Event::Lost);
        self.dice.pick(3)
    }

    /// The nose perk: a holder with no fatigue suffers a step of it to stop the party getting lost. Returns whether
    /// that happened.
    fn follow_nose(&mut self) -> bool {
        let party = &self.state.party;
        let is_fresh = |seat: &usize| party.explorers[*seat].steps[Curber::Fatigue as usize] == 0;
        let Some(holder) = party.holders(Perk::Nose).first().filter(is_fresh) else { return false };
        self.log.tell(Event::PerkActs(Perk::Nose));
        self.suffer(holder, Curber::Fatigue);
        true
    }

    pub fn reveal(&mut self, exit: usize) -> Landscape {
        let (rules, State { party, world, .. }) = (self.rules, &mut self.state);
        let steering = self.player.steering(&rules.lands, world, exit, || party.steering_skill(rules));
        let landscape = world.reveal(&rules.lands, exit, steering, &mut self.dice);
        self.log.tell(Event::Revealed { zone: world.zone().neighbours[exit], landscape });
        landscape
    }

    /// The stars perk: rolls the landscape of a random neighbouring zone that has none yet.
    pub fn read_the_stars(&mut self) {
        let world = &self.state.world;
        if self.state.party.has(Perk::Stars)
            && let Some(exit) = world.exits(|zone| world.landscapes[zone].is_none()).draw(&mut self.dice)
        {
            self.log.tell(Event::PerkActs(Perk::Stars));
            self.reveal(exit);
        }
    }

    pub fn restock(&mut self) {
        let site_provides = self.today.explored && self.perk_acts(Perk::Resources);
        let success =
            if site_provides { self.without_a_roll(Task::Restock, true) } else { self.camp_task(Task::Restock) };
        if success {
            self.heal_all(Curber::Starvation, 1);
        } else if !self.perk_acts(Perk::Surstromming) {
            self.all_resist(Curber::Starvation);
        }
    }

    pub fn shelter(&mut self) {
        if self.camp_task(Task::Shelter) {
            self.heal_all(Curber::Climate, 1);
        } else {
            self.all_resist(Curber::Climate);
        }
    }

    /// Attempts to restock or to shelter, and returns whether that succeeded. A site explored today may waive the roll.
    #[inline(always)]
    fn camp_task(&mut self, task: Task) -> bool {
        if self.today.explored && self.dice.chance(self.rules.sites.waiver_rate) {
            self.log.tell(Event::Waived(task));
            return self.without_a_roll(task, true);
        }
        self.attempt(self.travel_job(task)).success
    }
}
