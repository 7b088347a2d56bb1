//! Resisting, suffering and healing curbers: afflictions such as fatigue or trauma, which are counted in steps and can
//! put an explorer down.

use super::Crawl;
use crate::dice::Dice;
use crate::games::dymaxion::rules::deeds::Deed;
use crate::games::dymaxion::rules::event::{Event, Log, Purpose};
use crate::games::dymaxion::rules::player::Player;
use crate::games::dymaxion::rules::roll::Check;
use crate::games::dymaxion::rules::seats::{Seat, Seats};
use crate::games::dymaxion::rules::terms::{Curber, Perk, Quality};

/// A cap on the extra dice of a trauma roll. The lowest of this many is almost certainly a 1 already.
const MAX_TRAUMA_DISADVANTAGES: i32 = 400;

impl<D: Dice, P: Player, L: Log> Crawl<'_, D, P, L> {
    pub fn all_resist(&mut self, curber: Curber) {
        (0..self.state.party.size).for_each(|seat| self.resist(seat, curber));
    }

    /// The explorer rolls to resist a curber, and suffers a step on a failure. A holder of the shield perk takes
    /// another explorer's trauma.
    pub fn resist(&mut self, seat: Seat, curber: Curber) {
        if self.is_spared(seat, curber) {
            return;
        }
        let quality = self.rules.curbers.resisted_with[curber as usize];
        let bonus = self.state.party.explorers[seat].qualities[quality as usize];
        let check = Check { difficulty: self.today.resist_difficulty, bonus, advantage: 0 };
        if self.roll(seat, Purpose::Resist(curber), quality, check).success {
            return;
        }
        match self.state.party.other_holder(seat, Perk::Shield).filter(|_| curber == Curber::Trauma) {
            Some(shield) => {
                self.log.tell(Event::PerkActs(Perk::Shield));
                self.take_step(shield, curber);
            }
            None => self.suffer(seat, curber),
        }
    }

    /// The explorer suffers a step, with no roll to resist. A holder of the sacrifice perk may take the step instead.
    pub fn suffer(&mut self, seat: Seat, curber: Curber) {
        if self.is_spared(seat, curber) {
            return;
        }
        let party = &self.state.party;
        let steps = |seat: Seat| party.explorers[seat].steps[curber as usize];
        let can_take = |&holder: &Seat| steps(seat) == 1 && steps(holder) == 0 && !self.is_immune(holder, curber);
        let stand_in = party.other_holder(seat, Perk::Sacrifice).filter(can_take);
        if stand_in.is_some() {
            self.log.tell(Event::PerkActs(Perk::Sacrifice));
        }
        self.take_step(stand_in.unwrap_or(seat), curber);
    }

    fn is_immune(&self, seat: Seat, curber: Curber) -> bool {
        curber == Curber::Despair && self.state.party.holds(seat, Perk::Surstromming)
    }

    fn is_spared(&mut self, seat: Seat, curber: Curber) -> bool {
        !self.state.party.is_standing(seat) || (self.is_immune(seat, curber) && self.perk_acts(Perk::Surstromming))
    }

    /// Adds one step of a curber, which may put the explorer down. The burger perk swaps a step that would do so for a
    /// milder curber.
    fn take_step(&mut self, seat: Seat, mut curber: Curber) {
        let (held, down_at) = (self.state.party.explorers[seat].steps, self.rules.curbers.down_at);
        let milder = [Curber::Fatigue, Curber::Climate, Curber::Starvation, Curber::Radiation];
        if curber != Curber::Trauma
            && held[curber as usize] + 1 >= down_at
            && let Some(instead) = milder.into_iter().find(|&other| held[other as usize] == 0)
            && self.perk_acts(Perk::Burger)
        {
            curber = instead;
        }

        let steps = held[curber as usize] + 1;
        self.state.party.set_steps(seat, curber, steps);
        self.state.party.deeds.note(Deed::Suffered, Seats::only(seat));
        self.log.tell(Event::Suffered { seat, curber, landscape: self.state.world.landscape, steps });
        self.count_step(curber);

        let falls = if curber == Curber::Trauma { self.trauma_fells(seat, steps - 1) } else { steps >= down_at };
        if falls {
            let explorer = &mut self.state.party.explorers[seat];
            (explorer.down, explorer.flow) = (Some((curber, 0)), 0);
            self.state.party.set_standing(seat, false);
            self.outcome.downs += 1;
            self.log.tell(Event::Down(seat));
        }
    }

    fn count_step(&mut self, curber: Curber) {
        let outcome = &mut self.outcome;
        outcome.curbers += 1;
        *match curber {
            Curber::Climate => &mut outcome.curbers_climate,
            Curber::Despair => &mut outcome.curbers_despair,
            Curber::Fatigue => &mut outcome.curbers_fatigue,
            Curber::Radiation => &mut outcome.curbers_radiation,
            Curber::Starvation => &mut outcome.curbers_starvation,
            Curber::Trauma => &mut outcome.curbers_trauma,
        } += 1;
    }

    /// Rolls the trauma die, and returns whether it puts the explorer down. Each step already `held` adds a
    /// disadvantage and a penalty. This is not an ordinary roll: flow, other curbers and natural 1s and 20s do not
    /// apply.
    fn trauma_fells(&mut self, seat: Seat, held: i32) -> bool {
        let rules = &self.rules.curbers;
        let die = (0..=held.min(MAX_TRAUMA_DISADVANTAGES)).fold(20, |lowest, _| self.dice.roll(20).min(lowest));
        let total =
            die + self.state.party.explorers[seat].qualities[Quality::Enduring as usize] - held * rules.trauma_penalty;
        total <= rules.trauma_down_on || (held > 0 && total <= rules.trauma_down_again_on)
    }

    /// Heals up to `steps` of a curber for every explorer who is not gone.
    #[inline]
    pub fn heal_all(&mut self, curber: Curber, steps: i32) {
        self.state.party.afflicted(curber).iter().for_each(|seat| self.heal(seat, curber, steps));
    }

    /// Heals up to `steps` of a curber that the explorer holds.
    pub fn heal(&mut self, seat: Seat, curber: Curber, steps: i32) {
        let party = &mut self.state.party;
        let steps_left = (party.explorers[seat].steps[curber as usize] - steps).max(0);
        party.set_steps(seat, curber, steps_left);
        self.log.tell(Event::Healed { seat, curber, steps_left });
        if party.explorers[seat].down.take_if(|(downed_by, _)| *downed_by == curber).is_some() {
            party.set_standing(seat, true);
            self.log.tell(Event::Stands(seat));
        }
        party.deeds.note(Deed::WasHealed, Seats::only(seat));
    }
}
