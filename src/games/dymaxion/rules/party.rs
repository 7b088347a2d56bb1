//! The explorers and their vehicle.

use std::cmp::Reverse;

use super::assignment::Assignments;
use super::deeds::Deeds;
use super::seats::{MAX_EXPLORERS, Seat, Seats};
use super::terms::{CURBERS, Curber, CurberSet, PERKS, PROPERTIES, Perk, Property, QUALITIES, Role, TASKS, Task};
use crate::games::dymaxion::parameters::{Build, Gain, Rules};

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
    /// Whether their last roll gained flow.
    pub has_just_gained: bool,
    pub steps: [i32; CURBERS],
    /// Those of which they hold any steps.
    pub curbers: CurberSet,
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
    /// By curber: those who hold any steps of it.
    afflicted: [Seats; CURBERS],
    /// Since experience was last counted.
    pub deeds: Deeds,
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
        self.down.map(|(curber, _)| curber).or_else(|| held.min_by_key(|&curber| Reverse(self.steps[curber as usize])))
    }
}

impl Party {
    /// The party as it sets out, with all that its level brings.
    pub fn new(rules: &Rules) -> Self {
        let everyone = Seats::below(rules.crew.roles.len());
        let mut party = Self {
            explorers: [Explorer::default(); MAX_EXPLORERS],
            size: rules.crew.roles.len(),
            present: everyone,
            standing: everyone,
            holders: [Seats::NONE; PERKS],
            afflicted: [Seats::NONE; CURBERS],
            deeds: Deeds::default(),
            vehicle: [false; PROPERTIES],
            assignments: Assignments::default(),
        };
        rules.crew.vehicle.iter().for_each(|&property| party.vehicle[property as usize] = true);
        for (seat, &role) in rules.crew.roles.iter().enumerate() {
            let build = rules.build(role);
            party.explorers[seat] = Explorer {
                xp: rules.levels[rules.crew.level].xp,
                skill_bonus: rules.levels[0].skill_bonus,
                ..Explorer::new(build)
            };
            party.holders[build.perk as usize].set(seat, rules.perks.on);
            (0..rules.crew.level).for_each(|_| party.gain_level(rules, seat, role));
        }
        party.improve_vehicle(rules);
        party.assign_everything(rules);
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
                    if let Some(&perk) = rules.build(role).later_perks.get(explorer.later_perks_taken) {
                        self.holders[perk as usize].set(seat, rules.perks.on);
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
        let level = self.present.iter().map(|seat| self.explorers[seat].level).min().unwrap_or(0);
        let earned = rules.levels[..=level].iter().flat_map(|level| &level.new).filter(|gain| **gain == Gain::Vehicle);
        rules.crew.later_vehicle.iter().zip(earned).for_each(|(&property, _)| self.vehicle[property as usize] = true);
    }

    #[inline]
    pub fn vehicle_is(&self, property: Property) -> bool {
        self.vehicle[property as usize]
    }

    #[inline]
    pub fn is_standing(&self, seat: Seat) -> bool {
        self.standing.contains(seat)
    }

    /// Those who are down, but not yet gone.
    #[inline]
    pub fn down(&self) -> Seats {
        self.present.except(self.standing)
    }

    pub fn set_standing(&mut self, seat: Seat, stands: bool) {
        self.standing.set(seat, stands);
        self.assignments.clear();
    }

    /// Those whose perk this is, and for whom it works now.
    #[inline]
    pub fn holders(&self, perk: Perk) -> Seats {
        self.holders[perk as usize].and(self.standing)
    }

    /// Whether the perk works for anyone.
    #[inline]
    pub fn has(&self, perk: Perk) -> bool {
        !self.holders(perk).is_empty()
    }

    #[inline]
    pub fn holds(&self, seat: Seat, perk: Perk) -> bool {
        self.holders(perk).contains(seat)
    }

    /// The holder who acts on the explorer at `seat`: the first other.
    #[inline]
    pub fn other_holder(&self, seat: Seat, perk: Perk) -> Option<Seat> {
        self.holders(perk).without(seat).first()
    }

    /// Those who hold this curber and are not gone.
    #[inline]
    pub fn afflicted(&self, curber: Curber) -> Seats {
        self.afflicted[curber as usize].and(self.present)
    }

    /// Those who hold any curber and are not gone.
    #[inline]
    pub fn hurt(&self) -> Seats {
        self.afflicted.into_iter().fold(Seats::NONE, Seats::or).and(self.present)
    }

    /// The first who is down, else the first of those with most steps.
    pub fn most_in_need(&self) -> Option<Seat> {
        self.down().first().or_else(|| self.hurt().iter().min_by_key(|&seat| Reverse(self.explorers[seat].all_steps())))
    }

    #[inline]
    pub fn set_steps(&mut self, seat: Seat, curber: Curber, steps: i32) {
        self.explorers[seat].steps[curber as usize] = steps;
        self.explorers[seat].curbers.set(curber as usize, steps > 0);
        self.afflicted[curber as usize].set(seat, steps > 0);
    }

    /// Steps of curbers held by all who are not gone.
    pub fn all_steps(&self) -> i32 {
        self.hurt().iter().map(|seat| self.explorers[seat].all_steps()).sum()
    }
}
