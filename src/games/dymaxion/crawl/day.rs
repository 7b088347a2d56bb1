//! The order of a day, and its plainer steps.

use super::{Crawl, Ending, Log, Today};
use crate::dice::Dice;
use crate::games::bits::{each, one_of};
use crate::games::dymaxion::event::Event;
use crate::games::dymaxion::expert;
use crate::games::dymaxion::party::Deed;
use crate::games::dymaxion::policy::{Route, Seen, SpendFlow, Steer};
use crate::games::dymaxion::rules::{Restock, Rules};
use crate::games::dymaxion::terms::{Curber, Landscape, Perk, Task};

impl<D: Dice, W: Dice, L: Log> Crawl<'_, D, W, L> {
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
        let seen = || Seen::on_crawl(&self.state, travel.days, travel.zones);
        self.today = Today {
            travel_difficulty: travel.difficulty.at(seen),
            site_difficulty: sites.difficulty.at(seen),
            resist_difficulty: curbers.resist_difficulty.at(seen),
            ..Today::default()
        };
        self.plan = self.habits;
        let fired = self.policy.adapt(&mut self.plan, seen, &mut self.agent_dice);
        self.outcome.explorer_days += i64::from(self.state.party.present.count_ones());

        self.log.tell(Event::DayBegins(&self.state));
        self.log.tell(Event::Overruled(fired));
        if self.plan.heals || self.plan.flow == SpendFlow::Heal {
            self.heal_with_flow();
        }
    }

    fn heal_with_flow(&mut self) {
        for healer in 0..self.state.party.size {
            let party = &self.state.party;
            let most_hurt = || each(party.present).min_by_key(|&seat| -party.explorers[seat].all_steps());
            if let Some(patient) = each(party.present & !party.standing).next().or_else(most_hurt)
                && let Some(curber) = party.explorers[patient].worst()
                && party.is_standing(healer)
                && self.buy(healer, SpendFlow::Heal, self.rules.rolls.prices.heal)
            {
                self.heal(patient, curber, i32::MAX);
            }
        }
    }

    pub fn rests(&mut self) -> bool {
        let (party, delayed) = (&self.state.party, std::mem::take(&mut self.state.is_delayed));
        let by_choice =
            || self.plan.rest_at > 0 && (party.standing != party.present || party.all_steps() >= self.plan.rest_at);
        let rests = delayed || by_choice();
        if rests {
            self.outcome.rest_days += 1;
            self.log.tell(Event::Rests { delayed });
        }
        rests
    }

    pub fn treat_everyone(&mut self) {
        for patient in each(self.state.party.present) {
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
            self.state.party.note(Deed::EnteredZone, self.state.party.present);
            self.read_the_stars();
        }
        self.drive();
        if self.today.found_site || (is_new && self.dice.chance(self.rules.sites.rate)) {
            self.site();
        }
    }

    /// Returns the exit that the party ends up taking.
    pub fn navigate(&mut self) -> usize {
        let skill = if self.plan.route.is_none() { self.steering_skill() } else { 0 };
        let world = &self.state.world;
        let mut job = self.travel_job(Task::Navigate);
        job.bonus += self.rules.travel.chronofile_bonus * i32::from(world.visited[world.landscape as usize] > 1);
        let exits = match self.plan.route {
            None => expert::safest_exits(&self.rules.lands, world, skill),
            Some(Route::Frontier) => world.ways_to_frontier(),
            Some(Route::Wander) => world.exits(|zone| !world.is_ocean(zone)),
        };
        let wanted = one_of(exits, &mut self.agent_dice).unwrap_or(0);
        if (!std::mem::take(&mut self.state.is_lost) && self.attempt(job).success) || self.follow_nose() {
            return wanted;
        }
        self.outcome.times_lost += 1;
        self.log.tell(Event::Lost);
        self.dice.pick(3)
    }

    fn follow_nose(&mut self) -> bool {
        let party = &self.state.party;
        let is_fresh = |seat: &usize| party.explorers[*seat].steps[Curber::Fatigue as usize] == 0;
        let Some(holder) = each(party.holders(Perk::Nose)).next().filter(is_fresh) else { return false };
        self.log.tell(Event::PerkActs(Perk::Nose));
        self.suffer(holder, Curber::Fatigue);
        true
    }

    /// The skill bonus of whoever would now navigate.
    fn steering_skill(&mut self) -> i32 {
        let navigator = self.state.party.assignment(self.rules, Task::Navigate, None);
        navigator.map_or(0, |navigator| self.state.party.explorers[navigator.seat()].skill(Task::Navigate))
    }

    pub fn reveal(&mut self, exit: usize) -> Landscape {
        let skill = if self.plan.steer == Some(Steer::None) { 0 } else { self.steering_skill() };
        let steering = match self
            .plan
            .steer
            .unwrap_or_else(|| expert::safest_steering(&self.rules.lands, &self.state.world, exit, skill).0)
        {
            Steer::None => 0,
            Steer::Add => skill,
            Steer::Subtract => -skill,
        };
        let landscape = self.state.world.reveal(&self.rules.lands, exit, steering, &mut self.dice);
        self.log.tell(Event::Revealed { zone: self.state.world.zone().neighbours[exit], landscape });
        landscape
    }

    pub fn read_the_stars(&mut self) {
        let world = &self.state.world;
        if self.state.party.holders(Perk::Stars) != 0
            && let Some(exit) = one_of(world.exits(|zone| world.landscapes[zone].is_none()), &mut self.dice)
        {
            self.log.tell(Event::PerkActs(Perk::Stars));
            self.reveal(exit);
        }
    }

    pub fn restock(&mut self) {
        if (self.today.explored && self.perk_acts(Perk::Resources)) || self.camp_task(Task::Restock) {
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

    /// Restocking or sheltering, either of which an explored site may waive.
    #[inline(always)]
    fn camp_task(&mut self, task: Task) -> bool {
        if self.today.explored && self.dice.chance(self.rules.sites.waiver_rate) {
            self.log.tell(Event::Waived(task));
            return true;
        }
        self.attempt(self.travel_job(task)).success
    }
}
