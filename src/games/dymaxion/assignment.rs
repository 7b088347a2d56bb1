//! Who rolls each task, and what the party adds to it. That changes seldom, so it is worked out once and kept.

use super::party::{Party, Seat, Seats};
use super::rules::Rules;
use super::terms::{Obstacle, Perk, Property, Quality, TASKS, Task};
use crate::games::bits::each;
use crate::params::Word;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assignment {
    seat: u8,
    pub quality: Quality,
    /// Quality, skill, gear and perks.
    pub bonus: i32,
    /// A bit for each perk that has a part in the bonus.
    perks: u32,
    /// Whether the gear comes from a large vehicle.
    pub uses_large: bool,
    /// A byte for each number of helpers, up to all who could help: the seats of the first so many.
    helpers: u64,
    most_helpers: u8,
}

/// By task, and then by obstacle for explorations. `None` if nobody stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Assignments {
    slots: [Option<Assignment>; TASKS + 4],
    /// A bit for each slot that is up to date.
    known: u16,
}

impl Assignments {
    pub fn all(rules: &Rules, party: &Party) -> Self {
        let mut party = *party;
        Task::all().iter().for_each(|&task| _ = party.assignment(rules, task, None));
        Obstacle::all().iter().for_each(|&obstacle| _ = party.assignment(rules, Task::Explore, Some(obstacle)));
        party.assignments
    }

    pub fn clear(&mut self) {
        self.known = 0;
    }
}

impl Assignment {
    #[inline]
    pub fn seat(&self) -> Seat {
        self.seat.into()
    }

    #[inline]
    pub fn perks(&self) -> impl Iterator<Item = Perk> + use<> {
        each(self.perks).map(|perk| Perk::all()[perk])
    }

    /// The next standing explorers after the roller, wrapping round, and how many they are.
    #[inline]
    pub fn helpers(&self, wanted: i32) -> (Seats, i32) {
        let count = wanted.min(self.most_helpers.into());
        ((self.helpers >> (8 * count)) as Seats, count)
    }
}

impl Party {
    #[inline(always)]
    pub fn assignment(&mut self, rules: &Rules, task: Task, obstacle: Option<Obstacle>) -> Option<Assignment> {
        let slot = obstacle.map_or(task as usize, |obstacle| TASKS + obstacle as usize);
        if self.assignments.known >> slot & 1 == 0 {
            self.assignments.slots[slot] = self.assign(rules, task, obstacle);
            self.assignments.known |= 1 << slot;
        }
        debug_assert_eq!(self.assignments.slots[slot], self.assign(rules, task, obstacle));
        self.assignments.slots[slot]
    }

    /// The standing explorer with the highest quality and skill rolls, the first on a tie.
    #[inline(never)]
    fn assign(&self, rules: &Rules, task: Task, obstacle: Option<Obstacle>) -> Option<Assignment> {
        let quality =
            obstacle.map_or(rules.travel.qualities[task as usize], |obstacle| rules.sites.qualities[obstacle as usize]);
        let ability = |seat: Seat| {
            let explorer = &self.explorers[seat];
            explorer.qualities[quality as usize]
                + if self.adapts(seat, task) { explorer.skill_bonus } else { explorer.skill(task) }
        };
        // Ability and seat as one number, so that finding the best takes no branch.
        let best = each(self.standing).map(|seat| seat as i32 - ability(seat) * 8).min()?;
        let (seat, ability) = (best.rem_euclid(8) as Seat, -best.div_euclid(8));
        let others = self.standing & !(1 << seat);

        let own = |perk| self.holds(seat, perk).then_some(perk);
        let anyones = |perk| (self.holders(perk) != 0).then_some(perk);
        let speciality = match (task, obstacle) {
            (Task::Drive, _) => anyones(Perk::Road),
            (Task::Repair, _) => own(Perk::Macgyver),
            (_, Some(Obstacle::Lock)) => own(Perk::Secrets),
            (_, Some(Obstacle::Rubble)) => own(Perk::Honey),
            (_, Some(Obstacle::Beast)) => own(Perk::Pests).or(own(Perk::Traps)),
            _ => None,
        };
        let read_it =
            own(Perk::ReadIt).filter(|_| each(others).all(|other| self.explorers[other].skills[task as usize] == 0));
        let inspiration =
            self.other_holder(seat, Perk::Inspirer).map_or(0, |holder| self.explorers[holder].skill(task));
        let has_gear = rules.crew.gear.contains(&task);
        let toolbox = anyones(Perk::Toolbox).filter(|_| task == Task::Repair && !has_gear);
        let uses_large = task == Task::Restock && !has_gear && self.vehicle_is(Property::Large);
        let bonus = ability
            + inspiration
            + rules.perks.bonus * (i32::from(speciality.is_some()) + i32::from(read_it.is_some()))
            + rules.travel.gear_bonus * i32::from(has_gear || uses_large || toolbox.is_some());
        let perks = [
            speciality,
            read_it,
            toolbox,
            (inspiration != 0).then_some(Perk::Inspirer),
            self.adapts(seat, task).then_some(Perk::Adaptive),
        ];
        let perks = perks.into_iter().flatten().map(|perk| 1 << perk as u32).sum();

        let (mut helpers, mut count) = ([0; 8], 0);
        for helper in each(others >> seat << seat).chain(each(others & ((1 << seat) - 1))) {
            helpers[count + 1] = helpers[count] | 1 << helper;
            count += 1;
        }
        Some(Assignment {
            seat: seat as u8,
            quality,
            bonus,
            perks,
            uses_large,
            helpers: u64::from_le_bytes(helpers),
            most_helpers: count as u8,
        })
    }

    /// Whether an adaptive explorer is covering this task for someone who is down or gone.
    #[inline]
    fn adapts(&self, seat: Seat, task: Task) -> bool {
        self.holds(seat, Perk::Adaptive)
            && self.explorers[seat].skills[task as usize] == 0
            && (0..self.size).any(|other| !self.is_standing(other) && self.explorers[other].skills[task as usize] == 2)
    }
}
