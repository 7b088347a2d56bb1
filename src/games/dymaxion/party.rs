//! The explorers and their vehicle.

use super::assignment::Assignments;
use super::roll::Roll;
use super::rules::{Build, Gain, Rules};
use super::terms::{CURBERS, Curber, PERKS, PROPERTIES, Perk, Property, QUALITIES, Role, TASKS, Task};
use crate::games::bits::each;

pub const MAX_EXPLORERS: usize = 6;

/// A place at the table, from 0.
pub type Seat = usize;
/// A bit for each seat.
pub type Seats = u8;

/// What earns experience, once each between counts.
#[derive(Clone, Copy)]
pub enum Deed {
    EnteredZone,
    FoundSite,
    Failed,
    Succeeded,
    Suffered,
    WasHealed,
    Helped,
    Raced,
    WorkedWithRivals,
    GainedFlow,
}

const DEEDS: usize = Deed::GainedFlow as usize + 1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Explorer {
    pub qualities: [i32; QUALITIES],
    /// How many times the skill bonus counts: 0 unskilled, 1 skilled, 2 N3rded.
    pub skills: [u8; TASKS],
    pub skill_bonus: i32,
    pub level: usize,
    pub xp: i32,
    later_perks_taken: usize,
    pub flow: i32,
    pub steps: [i32; CURBERS],
    /// The curber that put them down, and the days that they have been down.
    pub down: Option<(Curber, i32)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Party {
    pub explorers: [Explorer; MAX_EXPLORERS],
    pub size: usize,
    /// Those who are not gone.
    pub present: Seats,
    pub standing: Seats,
    /// By perk.
    holders: [Seats; PERKS],
    /// By curber, filled up to a word: those who hold any steps of it.
    afflicted: [Seats; 8],
    /// A bit for each deed and seat.
    deeds: u64,
    /// By property.
    vehicle: [bool; PROPERTIES],
    /// Must be cleared when anyone falls, stands or gains a level, or the vehicle changes.
    pub assignments: Assignments,
}

impl Explorer {
    fn new(build: &Build) -> Self {
        let mut explorer = Self::default();
        build.plus_one.iter().for_each(|&quality| explorer.qualities[quality as usize] = 1);
        build.plus_two.iter().for_each(|&quality| explorer.qualities[quality as usize] = 2);
        build.skilled.iter().for_each(|&task| explorer.skills[task as usize] = 1);
        build.n3rded.iter().for_each(|&task| explorer.skills[task as usize] = 2);
        explorer
    }

    #[inline]
    pub fn skill(&self, task: Task) -> i32 {
        i32::from(self.skills[task as usize]) * self.skill_bonus
    }

    pub fn all_steps(&self) -> i32 {
        self.steps.iter().sum()
    }

    /// The curber that put them down, else the one with most steps.
    pub fn worst(&self) -> Option<Curber> {
        use Curber::*;
        let held = [Trauma, Radiation, Despair, Starvation, Climate, Fatigue]
            .into_iter()
            .filter(|&curber| self.steps[curber as usize] > 0);
        self.down.map(|(curber, _)| curber).or_else(|| held.min_by_key(|&curber| -self.steps[curber as usize]))
    }
}

impl Party {
    /// The party as it sets out, with all that its level brings.
    pub fn new(rules: &Rules) -> Self {
        let everyone = (1 << rules.crew.roles.len()) - 1;
        let mut party = Self {
            explorers: [Explorer::default(); MAX_EXPLORERS],
            size: rules.crew.roles.len(),
            present: everyone,
            standing: everyone,
            holders: [0; PERKS],
            afflicted: [0; _],
            deeds: 0,
            vehicle: [false; PROPERTIES],
            assignments: Assignments::default(),
        };
        rules.crew.vehicle.iter().for_each(|&property| party.vehicle[property as usize] = true);
        for (seat, &role) in rules.crew.roles.iter().enumerate() {
            let build = rules.crew.build(role);
            party.explorers[seat] = Explorer {
                xp: rules.levels[rules.crew.level].xp,
                skill_bonus: rules.levels[0].skill_bonus,
                ..Explorer::new(build)
            };
            party.holders[build.perk as usize] |= Seats::from(rules.perks.on) << seat;
            (0..rules.crew.level).for_each(|_| party.gain_level(rules, seat, role));
        }
        party.improve_vehicle(rules);
        party.assignments = Assignments::all(rules, &party);
        party
    }

    pub fn gain_level(&mut self, rules: &Rules, seat: Seat, role: Role) {
        self.assignments.clear();
        let explorer = &mut self.explorers[seat];
        explorer.level += 1;
        explorer.skill_bonus = rules.levels[explorer.level].skill_bonus;
        for gain in &rules.levels[explorer.level].new {
            match gain {
                Gain::Skill => {
                    explorer.skills.iter_mut().filter(|skill| **skill == 0).take(1).for_each(|skill| *skill = 1)
                }
                Gain::Quality => explorer.qualities.iter_mut().min().into_iter().for_each(|quality| *quality += 1),
                Gain::Perk => {
                    if let Some(&perk) = rules.crew.build(role).later_perks.get(explorer.later_perks_taken) {
                        self.holders[perk as usize] |= Seats::from(rules.perks.on) << seat;
                    }
                    explorer.later_perks_taken += 1;
                }
                Gain::Vehicle => {}
            }
        }
    }

    /// Adds the properties of the levels that all who are not gone have reached.
    pub fn improve_vehicle(&mut self, rules: &Rules) {
        self.assignments.clear();
        let level = each(self.present).map(|seat| self.explorers[seat].level).min().unwrap_or(0);
        let earned = rules.levels[..=level].iter().flat_map(|level| &level.new).filter(|gain| **gain == Gain::Vehicle);
        rules.crew.later_vehicle.iter().zip(earned).for_each(|(&property, _)| self.vehicle[property as usize] = true);
    }

    #[inline]
    pub fn vehicle_is(&self, property: Property) -> bool {
        self.vehicle[property as usize]
    }

    #[inline]
    pub fn is_standing(&self, seat: Seat) -> bool {
        self.standing >> seat & 1 == 1
    }

    pub fn set_standing(&mut self, seat: Seat, stands: bool) {
        self.standing = self.standing & !(1 << seat) | Seats::from(stands) << seat;
        self.assignments.clear();
    }

    /// Those whose perk this is, and for whom it works now.
    #[inline]
    pub fn holders(&self, perk: Perk) -> Seats {
        self.holders[perk as usize] & self.standing
    }

    #[inline]
    pub fn holds(&self, seat: Seat, perk: Perk) -> bool {
        self.holders(perk) >> seat & 1 == 1
    }

    #[inline]
    pub fn other_holders(&self, seat: Seat, perk: Perk) -> Seats {
        self.holders(perk) & !(1 << seat)
    }

    /// The holder who acts on the explorer at `seat`: the first other.
    #[inline]
    pub fn other_holder(&self, seat: Seat, perk: Perk) -> Option<Seat> {
        each(self.other_holders(seat, perk)).next()
    }

    #[inline]
    pub fn note(&mut self, deed: Deed, seats: Seats) {
        self.deeds |= u64::from(seats) << (deed as usize * MAX_EXPLORERS);
    }

    #[cfg(test)]
    pub fn who_did(&self, deed: Deed) -> Seats {
        (self.deeds >> (deed as usize * MAX_EXPLORERS)) as Seats & ((1 << MAX_EXPLORERS) - 1)
    }

    /// Notes what a roll shows of the explorer who made it.
    #[inline(always)]
    pub fn note_roll(&mut self, seat: Seat, roll: &Roll) {
        let bit = |deed: Deed, is_done: bool| u64::from(is_done) << (deed as usize * MAX_EXPLORERS);
        self.deeds |= (bit(Deed::Succeeded, roll.success)
            | bit(Deed::Failed, !roll.success)
            | bit(Deed::GainedFlow, roll.earns_flow))
            << seat;
    }

    /// How many kinds of deed each explorer has done since this was last asked.
    #[inline]
    pub fn take_deeds(&mut self) -> impl Fn(Seat) -> i32 + use<> {
        const FIRST_SEAT: u64 = ((1 << (DEEDS * MAX_EXPLORERS)) - 1) / ((1 << MAX_EXPLORERS) - 1);
        let deeds = std::mem::take(&mut self.deeds);
        move |seat| (deeds >> seat & FIRST_SEAT).count_ones() as i32
    }

    /// Those who hold this curber and are not gone.
    #[inline]
    pub fn afflicted(&self, curber: Curber) -> Seats {
        self.afflicted[curber as usize] & self.present
    }

    /// Those who hold any curber and are not gone.
    #[inline]
    pub fn hurt(&self) -> Seats {
        self.afflicted[..CURBERS].iter().fold(0, |hurt, seats| hurt | seats) & self.present
    }

    #[inline]
    pub fn set_steps(&mut self, seat: Seat, curber: Curber, steps: i32) {
        self.explorers[seat].steps[curber as usize] = steps;
        self.afflicted[curber as usize] =
            self.afflicted[curber as usize] & !(1 << seat) | Seats::from(steps > 0) << seat;
    }

    /// How many of the curbers that `hinder` the explorer holds.
    #[inline]
    pub fn disadvantages(&self, seat: Seat, hinder: [bool; 8]) -> i32 {
        // Each curber has a byte, so one multiplication adds them up.
        let held = u64::from_le_bytes(self.afflicted) >> seat & u64::from_le_bytes(hinder.map(u8::from));
        (held.wrapping_mul(0x0101_0101_0101_0101) >> 56) as i32
    }

    /// Steps of curbers held by all who are not gone.
    pub fn all_steps(&self) -> i32 {
        each(self.hurt()).map(|seat| self.explorers[seat].all_steps()).sum()
    }
}
