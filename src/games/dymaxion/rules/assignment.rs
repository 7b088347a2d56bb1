//! Works out which explorer rolls each task, with what bonus and which helpers. The answer seldom changes, so it is
//! cached until the party changes.

use std::cmp::Reverse;

use super::party::Party;
use super::seats::{MAX_EXPLORERS, Seat, Seats};
use super::terms::{Obstacle, Perk, Property, Quality, TASKS, Task};
use crate::games::branchless::only_if;
use crate::games::dymaxion::parameters::Rules;
use crate::games::sets::small_set;
use crate::params::Word;

small_set! {
    /// A set of perks. Only the modelled perks fit in its 32 bits.
    struct PerkSet(u32);
}

/// The explorer who rolls a task, and what the party adds to the roll.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assignment {
    seat: u8,
    pub quality: Quality,
    /// The total bonus from quality, skill, gear and perks.
    pub bonus: i32,
    /// The perks that contribute to the bonus.
    perks: PerkSet,
    /// Whether the gear comes from a large vehicle.
    pub uses_large: bool,
    /// `helpers[n]` is the set of explorers who help when `n` are willing.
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

    /// The helpers and their number: up to `willing` standing explorers, taken round the table from the roller.
    #[inline]
    pub fn helpers(&self, willing: i32) -> (Seats, i32) {
        let count = willing.min(self.most_helpers.into());
        (self.helpers[count as usize], count)
    }
}

small_set! {
    /// A set of indices into the cache's slots.
    struct Slots(u16);
}

/// The cache. It has a slot for each task, and then one for exploring past each obstacle. A slot holds `None` if nobody
/// is standing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AssignmentCache {
    slots: [Option<Assignment>; TASKS + 4],
    up_to_date: Slots,
}

impl AssignmentCache {
    pub fn invalidate(&mut self) {
        self.up_to_date = Slots::NONE;
    }
}

impl Party {
    /// The assignment for a task, from the cache if that is up to date. `None` if nobody is standing.
    #[inline]
    pub fn assignment(&mut self, rules: &Rules, task: Task, obstacle: Option<Obstacle>) -> Option<Assignment> {
        let slot = obstacle.map_or(task as usize, |obstacle| TASKS + obstacle as usize);
        if !self.assignments.up_to_date.contains(slot) {
            self.assignments.slots[slot] = self.assign(rules, task, obstacle);
            self.assignments.up_to_date.insert(slot);
        }
        #[cfg(test)]
        assert_eq!(self.assignments.slots[slot], self.assign(rules, task, obstacle));
        self.assignments.slots[slot]
    }

    /// Fills the cache, so that every trial's copy of the starting party has it ready.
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

    /// Computes an assignment. The standing explorer with the highest quality plus skill rolls, the first seat on a
    /// tie.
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

    /// The perk, if any, that gives this roller a bonus on this particular task or obstacle.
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
