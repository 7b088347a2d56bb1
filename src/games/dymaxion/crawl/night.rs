//! Night: healing, losing those who stayed down, experience, and the end of the crawl.

use super::{Crawl, Ending, Log};
use crate::dice::Dice;
use crate::games::bits::each;
use crate::games::dymaxion::event::Event;
use crate::games::dymaxion::rules::RIVAL_DIFFICULTIES;
use crate::games::dymaxion::terms::{Curber, Perk};

impl<D: Dice, W: Dice, L: Log> Crawl<'_, D, W, L> {
    pub fn night(&mut self) -> Option<Ending> {
        self.tend(Perk::HealingHands, Curber::Trauma);
        self.listen();
        self.tend(Perk::Insects, Curber::Starvation);
        if !self.today.skipped_sleep {
            self.heal_all(Curber::Fatigue, 1);
        }
        self.count_days_down();
        if self.state.day % self.rules.travel.xp_days == 0 {
            self.count_experience();
        }
        self.log.tell(Event::DayEnds(&self.state));

        let (state, travel) = (&self.state, &self.rules.travel);
        if state.party.standing == 0 {
            Some(Ending::WipedOut)
        } else if state.world.zones_visited() >= travel.zones {
            Some(Ending::Won)
        } else if state.world.frontier == 0 {
            Some(Ending::Stranded)
        } else {
            (state.day == travel.days).then_some(Ending::OutOfTime)
        }
    }

    #[inline]
    fn tend(&mut self, perk: Perk, curber: Curber) {
        if self.state.party.holders(perk) != 0 && self.state.party.afflicted(curber) != 0 {
            self.log.tell(Event::PerkActs(perk));
            self.heal_all(curber, i32::MAX);
        }
    }

    fn listen(&mut self) {
        let party = &self.state.party;
        let is_heard = |seat: &usize| party.other_holder(*seat, Perk::Listener).is_some();
        if party.holders(Perk::Listener) != 0
            && let Some(other) = each(party.afflicted(Curber::Despair)).find(is_heard)
        {
            self.log.tell(Event::PerkActs(Perk::Listener));
            self.heal(other, Curber::Despair, i32::MAX);
        }
    }

    fn count_days_down(&mut self) {
        let party = &mut self.state.party;
        for seat in each(party.present & !party.standing) {
            let Some((_, days)) = &mut party.explorers[seat].down else { continue };
            *days += 1;
            if *days >= self.rules.curbers.grace_days {
                party.present &= !(1 << seat);
                self.outcome.gone += 1;
                self.log.tell(Event::Gone(seat));
            }
        }
    }

    #[inline(never)]
    pub fn count_experience(&mut self) {
        let (rules, deeds) = (self.rules, self.state.party.take_deeds());
        for seat in each(self.state.party.present) {
            let gained = 1 + deeds(seat);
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

    /// Two of their difficulties rise, and a third falls.
    fn improve_rivals(&mut self) {
        let mut order: [usize; RIVAL_DIFFICULTIES] = std::array::from_fn(|index| index);
        for (drawn, change) in [1, 1, -1].into_iter().enumerate() {
            order.swap(drawn, drawn + self.dice.pick(RIVAL_DIFFICULTIES - drawn));
            self.state.rivals[order[drawn]] += change;
        }
    }
}
