//! The end of a day: overnight healing, losing explorers who have been down too long, counting experience, and checking
//! whether the crawl is over.

use super::{Crawl, Ending};
use crate::dice::Dice;
use crate::games::dymaxion::parameters::RIVAL_DIFFICULTIES;
use crate::games::dymaxion::rules::event::{Event, Log};
use crate::games::dymaxion::rules::player::Player;
use crate::games::dymaxion::rules::terms::{Curber, Perk};

impl<D: Dice, P: Player, L: Log> Crawl<'_, D, P, L> {
    pub fn night(&mut self) -> Option<Ending> {
        self.heal_all_by_perk(Perk::HealingHands, Curber::Trauma);
        self.listen();
        self.heal_all_by_perk(Perk::Insects, Curber::Starvation);
        if !self.today.skipped_sleep {
            self.heal_all(Curber::Fatigue, 1);
        }
        self.count_days_down();
        if self.state.day % self.rules.travel.xp_days == 0 {
            self.count_experience();
        }
        self.log.tell(Event::DayEnds(&self.state));

        let (state, setup) = (&self.state, &self.rules.setup);
        if state.party.standing.is_empty() {
            Some(Ending::WipedOut)
        } else if state.world.zones_visited() >= setup.zones {
            Some(Ending::Won)
        } else if state.world.frontier == 0 {
            Some(Ending::Stranded)
        } else {
            (state.day == setup.days).then_some(Ending::OutOfTime)
        }
    }

    /// Heals every step of `curber` for the whole party, if a standing explorer has `perk`.
    #[inline]
    fn heal_all_by_perk(&mut self, perk: Perk, curber: Curber) {
        if self.state.party.has(perk) && !self.state.party.afflicted(curber).is_empty() {
            self.log.tell(Event::PerkActs(perk));
            self.heal_all(curber, i32::MAX);
        }
    }

    /// The listener perk: heals all the despair of one other explorer.
    fn listen(&mut self) {
        let party = &self.state.party;
        let is_heard = |seat: &usize| party.other_holder(*seat, Perk::Listener).is_some();
        if party.has(Perk::Listener)
            && let Some(other) = party.afflicted(Curber::Despair).iter().find(is_heard)
        {
            self.log.tell(Event::PerkActs(Perk::Listener));
            self.heal(other, Curber::Despair, i32::MAX);
        }
    }

    fn count_days_down(&mut self) {
        let party = &mut self.state.party;
        for seat in party.down().iter() {
            let Some((_, days)) = &mut party.explorers[seat].down else { continue };
            *days += 1;
            if *days >= self.rules.curbers.grace_days {
                party.present.remove(seat);
                self.outcome.gone += 1;
                self.log.tell(Event::Gone(seat));
            }
        }
    }

    #[inline(never)]
    pub fn count_experience(&mut self) {
        let (rules, deeds) = (self.rules, std::mem::take(&mut self.state.party.deeds));
        for seat in self.state.party.present.iter() {
            let gained = 1 + deeds.count(seat);
            self.outcome.xp += i64::from(gained);
            let explorer = &mut self.state.party.explorers[seat];
            explorer.xp += gained;
            let (xp, next) = (explorer.xp, explorer.level + 1);
            for level in (next..rules.levels.len()).take_while(|&level| xp >= rules.levels[level].xp) {
                self.state.party.gain_level(rules, seat, rules.crew.roles[seat]);
                self.log.tell(Event::GainedLevel { seat, level });
                self.improve_rivals();
            }
        }
        if !rules.crew.later_vehicle.is_empty() {
            self.state.party.improve_vehicle(rules);
        }
    }

    /// Raises two of the rivals' difficulties by 1 and lowers a third, drawn by a partial Fisher-Yates shuffle.
    fn improve_rivals(&mut self) {
        let mut order: [usize; RIVAL_DIFFICULTIES] = std::array::from_fn(|index| index);
        for (drawn, change) in [1, 1, -1].into_iter().enumerate() {
            order.swap(drawn, drawn + self.dice.pick(RIVAL_DIFFICULTIES - drawn));
            self.state.rivals[order[drawn]] += change;
        }
    }
}
