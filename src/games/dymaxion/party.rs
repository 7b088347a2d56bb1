//! The explorers and their vehicle.

use super::rules::{Build, Gain, Rules};
use super::terms::{CURBERS, Curber, PERKS, PROPERTIES, Perk, Property, QUALITIES, Quality, Role, TASKS, Task};
use super::world::each;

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

pub const DEEDS: usize = Deed::GainedFlow as usize + 1;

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
    /// A bit for each curber with any steps.
    pub curbers: u8,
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
    /// By deed.
    pub deeds: [Seats; DEEDS],
    /// By property.
    vehicle: [bool; PROPERTIES],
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
            deeds: [0; DEEDS],
            vehicle: [false; PROPERTIES],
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
        party
    }

    pub fn gain_level(&mut self, rules: &Rules, seat: Seat, role: Role) {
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

    /// Those whose perk this is, and for whom it works now.
    #[inline]
    pub fn holders(&self, perk: Perk) -> Seats {
        self.holders[perk as usize] & self.standing
    }

    #[inline]
    pub fn holds(&self, seat: Seat, perk: Perk) -> bool {
        self.holders(perk) >> seat & 1 == 1
    }

    /// The holder who acts on the explorer at `seat`: the first other.
    #[inline]
    pub fn other_holder(&self, seat: Seat, perk: Perk) -> Option<Seat> {
        each(self.holders(perk) & !(1 << seat)).next()
    }

    #[inline]
    pub fn note(&mut self, deed: Deed, seats: Seats) {
        self.deeds[deed as usize] |= seats;
    }

    /// Those who hold this curber and are not gone.
    #[inline]
    pub fn afflicted(&self, curber: Curber) -> Seats {
        let holding =
            self.explorers.iter().enumerate().map(|(seat, explorer)| (explorer.curbers >> curber as usize & 1) << seat);
        holding.sum::<Seats>() & self.present
    }

    /// Steps of curbers held by all who are not gone.
    pub fn all_steps(&self) -> i32 {
        each(self.present).map(|seat| self.explorers[seat].all_steps()).sum()
    }

    /// Whether an adaptive explorer is covering this task for someone who is down or gone.
    #[inline]
    pub fn adapts(&self, seat: Seat, task: Task) -> bool {
        self.holds(seat, Perk::Adaptive)
            && self.explorers[seat].skills[task as usize] == 0
            && (0..self.size).any(|other| !self.is_standing(other) && self.explorers[other].skills[task as usize] == 2)
    }

    /// The standing explorer with the highest quality and skill, the first on a tie, and what those come to.
    #[inline]
    pub fn roller(&self, task: Task, quality: Quality) -> Option<(Seat, i32)> {
        let ability = |seat: Seat| {
            let explorer = &self.explorers[seat];
            explorer.qualities[quality as usize]
                + if self.adapts(seat, task) { explorer.skill_bonus } else { explorer.skill(task) }
        };
        each(self.standing).map(|seat| (seat, ability(seat))).min_by_key(|&(_, ability)| -ability)
    }

    /// The next `count` standing explorers after the roller, wrapping round.
    #[inline]
    pub fn helpers(&self, roller: Seat, count: i32) -> Seats {
        let (before, after) = (self.standing & ((1 << roller) - 1), self.standing >> (roller + 1) << (roller + 1));
        each(after).chain(each(before)).take(count as usize).map(|seat| 1 << seat).sum()
    }
}
