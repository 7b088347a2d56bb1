//! Who rolls each task, and what the party adds to it. That changes seldom, so it is worked out once and kept.

use std::cmp::Reverse;

use super::party::Party;
use super::seats::{MAX_EXPLORERS, Seat, Seats};
use super::terms::{Obstacle, Perk, Property, Quality, TASKS, Task};
use crate::games::branchless::only_if;
use crate::games::dymaxion::parameters::Rules;
use crate::games::sets::small_set;
use crate::params::Word;

small_set! {
    /// Of the perks that are modelled.
    struct PerkSet(u32);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assignment {
    seat: u8,
    pub quality: Quality,
    /// Quality, skill, gear and perks.
    pub bonus: i32,
    /// Those that have a part in the bonus.
    perks: PerkSet,
    /// Whether the gear comes from a large vehicle.
    pub uses_large: bool,
    /// By how many are willing.
    helpers: [Seats; MAX_EXPLORERS],
    most_helpers: u8,
}

impl Assignment {
    #[inline]
    pub fn seat(&self) -> Seat {
        self.seat.into()
    }

    #[inline]
    pub fn perks(&self) -> impl Iterator<Item = Perk> + use<> {
        self.perks.iter().map(|perk| Perk::all()[perk])
    }

    /// The next standing explorers after the roller, wrapping round, and how many they are.
    #[inline]
    pub fn helpers(&self, willing: i32) -> (Seats, i32) {
        let count = willing.min(self.most_helpers.into());
        (self.helpers[count as usize], count)
    }
}

small_set! {
    struct Slots(u16);
}

/// A slot for each task, and then one for exploring past each obstacle. It holds `None` if nobody stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Assignments {
    slots: [Option<Assignment>; TASKS + 4],
    up_to_date: Slots,
}

impl Assignments {
    pub fn clear(&mut self) {
        self.up_to_date = Slots::NONE;
    }
}

impl Party {
    #[inline]
    pub fn assignment(&mut self, rules: &Rules, task: Task, obstacle: Option<Obstacle>) -> Option<Assignment> {
        let slot = obstacle.map_or(task as usize, |obstacle| TASKS + obstacle as usize);
        if !self.assignments.up_to_date.contains(slot) {
            self.assignments.slots[slot] = self.assign(rules, task, obstacle);
            self.assignments.up_to_date.insert(slot);
        }
        debug_assert_eq!(self.assignments.slots[slot], self.assign(rules, task, obstacle));
        self.assignments.slots[slot]
    }

    pub fn assign_everything(&mut self, rules: &Rules) {
        Task::all().iter().for_each(|&task| _ = self.assignment(rules, task, None));
        Obstacle::all().iter().for_each(|&obstacle| _ = self.assignment(rules, Task::Explore, Some(obstacle)));
    }

    /// The skill bonus of whoever would now navigate.
    #[inline]
    pub fn steering_skill(&mut self, rules: &Rules) -> i32 {
        let navigator = self.assignment(rules, Task::Navigate, None);
        navigator.map_or(0, |navigator| self.explorers[navigator.seat()].skill(Task::Navigate))
    }

    /// The standing explorer with the highest quality and skill rolls, the first on a tie.
    #[inline(never)]
    fn assign(&self, rules: &Rules, task: Task, obstacle: Option<Obstacle>) -> Option<Assignment> {
        let quality =
            obstacle.map_or(rules.travel.qualities[task as usize], |obstacle| rules.sites.qualities[obstacle as usize]);
        let ability = |seat: Seat| {
            let explorer = &self.explorers[seat];
            let skill = if self.adapts(seat, task) { explorer.skill_bonus } else { explorer.skill(task) };
            explorer.qualities[quality as usize] + skill
        };
        let seat = self.standing.iter().min_by_key(|&seat| Reverse(ability(seat)))?;
        let others = self.standing.without(seat);

        let speciality = self.speciality(seat, task, obstacle);
        let has_read_it = self.holds(seat, Perk::ReadIt)
            && others.iter().all(|other| self.explorers[other].skills[task as usize] == 0);
        let inspiration =
            self.other_holder(seat, Perk::Inspirer).map_or(0, |holder| self.explorers[holder].skill(task));
        let has_gear = rules.crew.gear.contains(&task);
        let uses_toolbox = task == Task::Repair && !has_gear && self.has(Perk::Toolbox);
        let uses_large = task == Task::Restock && !has_gear && self.vehicle_is(Property::Large);
        let bonus = ability(seat)
            + inspiration
            + only_if(speciality.is_some(), rules.perks.bonus)
            + only_if(has_read_it, rules.perks.bonus)
            + only_if(has_gear || uses_toolbox || uses_large, rules.travel.gear_bonus);

        let mut perks = speciality.map_or(PerkSet::NONE, |perk| PerkSet::only(perk as usize));
        perks.set(Perk::ReadIt as usize, has_read_it);
        perks.set(Perk::Toolbox as usize, uses_toolbox);
        perks.set(Perk::Inspirer as usize, inspiration != 0);
        perks.set(Perk::Adaptive as usize, self.adapts(seat, task));

        let mut helpers = [Seats::NONE; MAX_EXPLORERS];
        for (before, helper) in others.round_from(seat).enumerate() {
            helpers[before + 1] = helpers[before].or(Seats::only(helper));
        }
        Some(Assignment {
            seat: seat as u8,
            quality,
            bonus,
            perks,
            uses_large,
            helpers,
            most_helpers: others.count() as u8,
        })
    }

    /// The perk that is made for this very task or obstacle, if it helps this roller.
    #[inline]
    fn speciality(&self, seat: Seat, task: Task, obstacle: Option<Obstacle>) -> Option<Perk> {
        let own = |perk| self.holds(seat, perk).then_some(perk);
        match (task, obstacle) {
            (Task::Drive, _) => self.has(Perk::Road).then_some(Perk::Road),
            (Task::Repair, _) => own(Perk::Macgyver),
            (_, Some(Obstacle::Lock)) => own(Perk::Secrets),
            (_, Some(Obstacle::Rubble)) => own(Perk::Honey),
            (_, Some(Obstacle::Beast)) => own(Perk::Pests).or(own(Perk::Traps)),
            _ => None,
        }
    }

    /// Whether an adaptive explorer is covering this task for someone who is down or gone.
    #[inline]
    fn adapts(&self, seat: Seat, task: Task) -> bool {
        self.holds(seat, Perk::Adaptive)
            && self.explorers[seat].skills[task as usize] == 0
            && (0..self.size).any(|other| !self.is_standing(other) && self.explorers[other].skills[task as usize] == 2)
    }
}
