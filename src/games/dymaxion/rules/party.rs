//! The state of the party: each explorer's abilities, flow and curbers, who is still standing, and the vehicle.
//!
//! An explorer is *standing* until a curber puts them *down*, and is *gone* for good after too many days down.

use std::cmp::Reverse;

use super::assignment::AssignmentCache;
use super::deeds::Deeds;
use super::seats::{MAX_EXPLORERS, Seat, Seats};
use super::terms::{CURBERS, Curber, CurberSet, PERKS, PROPERTIES, Perk, Property, QUALITIES, Role, TASKS, Task};
use crate::games::dymaxion::parameters::{Build, Gain, Rules};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Explorer {
    pub qualities: [i32; QUALITIES],
    /// By task, how many times the skill bonus counts: 0 if unskilled, 1 if skilled, 2 if N3rded (the rulebook's word
    /// for a specialist).
    pub skills: [u8; TASKS],
    pub skill_bonus: i32,
    pub level: usize,
    pub xp: i32,
    later_perks_taken: usize,
    pub flow: i32,
    /// Whether their last roll gained flow.
    pub has_just_gained: bool,
    /// By curber: how many steps of it the explorer holds.
    pub steps: [i32; CURBERS],
    /// The curbers of which the explorer holds at least one step.
    pub curbers: CurberSet,
    /// The curber that put them down, and the days that they have been down.
    pub down: Option<(Curber, i32)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Party {
    pub explorers: [Explorer; MAX_EXPLORERS],
    pub size: usize,
    /// The explorers who are not gone, whether standing or down.
    pub present: Seats,
    pub standing: Seats,
    /// By perk: the explorers who have it, whether or not they are standing.
    holders: [Seats; PERKS],
    /// By curber: the explorers who hold at least one step of it.
    afflicted: [Seats; CURBERS],
    /// What each explorer has done to earn experience since it was last counted.
    pub deeds: Deeds,
    /// By property: whether the vehicle has it.
    vehicle: [bool; PROPERTIES],
    /// A cache of who rolls each task. It must be invalidated when anyone goes down, stands up or gains a level, or the
    /// vehicle changes.
    pub assignments: AssignmentCache,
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

    /// The curber that put the explorer down, or else the curber of which they hold most steps.
    pub fn worst(&self) -> Option<Curber> {
        use Curber::*;
        let held = [Trauma, Radiation, Despair, Starvation, Climate, Fatigue]
            .into_iter()
            .filter(|&curber| self.steps[curber as usize] > 0);
        self.down.map(|(curber, _)| curber).or_else(|| held.min_by_key(|&curber| Reverse(self.steps[curber as usize])))
    }
}

impl Party {
    /// The party as it sets out, with the gains of every level up to its starting level.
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
            assignments: AssignmentCache::default(),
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
        self.assignments.invalidate();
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

    /// Gives the vehicle the properties earned by the lowest level among the explorers who are not gone.
    pub fn improve_vehicle(&mut self, rules: &Rules) {
        self.assignments.invalidate();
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

    /// The explorers who are down, but not yet gone.
    #[inline]
    pub fn down(&self) -> Seats {
        self.present.except(self.standing)
    }

    pub fn set_standing(&mut self, seat: Seat, stands: bool) {
        self.standing.set(seat, stands);
        self.assignments.invalidate();
    }

    /// The standing explorers who have this perk. A perk works only while its holder stands.
    #[inline]
    pub fn holders(&self, perk: Perk) -> Seats {
        self.holders[perk as usize].and(self.standing)
    }

    /// Whether any standing explorer has the perk.
    #[inline]
    pub fn has(&self, perk: Perk) -> bool {
        !self.holders(perk).is_empty()
    }

    #[inline]
    pub fn holds(&self, seat: Seat, perk: Perk) -> bool {
        self.holders(perk).contains(seat)
    }

    /// The first standing holder of the perk other than `seat`, for perks that help another explorer.
    #[inline]
    pub fn other_holder(&self, seat: Seat, perk: Perk) -> Option<Seat> {
        self.holders(perk).without(seat).first()
    }

    /// The explorers who hold this curber and are not gone.
    #[inline]
    pub fn afflicted(&self, curber: Curber) -> Seats {
        self.afflicted[curber as usize].and(self.present)
    }

    /// The explorers who hold any curber and are not gone.
    #[inline]
    pub fn hurt(&self) -> Seats {
        self.afflicted.into_iter().fold(Seats::NONE, Seats::or).and(self.present)
    }

    /// The explorer to heal first: the first who is down, or else the first with the most steps of curbers.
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
