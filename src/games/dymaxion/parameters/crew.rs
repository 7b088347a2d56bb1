//! Reads and validates the party's parameters: its roles and vehicle, each role's abilities, and the numbers behind
//! perks and vehicle properties.

use super::BONUS;
use super::levels::TOP_LEVEL;
use crate::error::Error;
use crate::games::dymaxion::rules::seats::MAX_EXPLORERS;
use crate::games::dymaxion::rules::terms::{Group, Perk, Property, Quality, Role, Task};
use crate::params::{Listing, Sheet, Word};

/// The `party` keys: who sets out, and with what.
pub struct Crew {
    pub roles: Vec<Role>,
    pub level: usize,
    pub gear: Vec<Task>,
    pub vehicle: Vec<Property>,
    pub later_vehicle: Vec<Property>,
}

/// A role's starting qualities, skills and perk, and the perks that later levels add.
pub struct Build {
    pub plus_two: Vec<Quality>,
    pub plus_one: Vec<Quality>,
    /// The tasks in which the role is N3rded: its skill bonus counts twice.
    pub n3rded: Vec<Task>,
    pub skilled: Vec<Task>,
    pub perk: Perk,
    pub later_perks: Vec<Perk>,
}

/// Whether perks are played, and the numbers that they use.
pub struct Perks {
    pub on: bool,
    pub bonus: i32,
    pub jester_bonus: i32,
    pub energy_cycles: i32,
    pub multipass_on: i32,
    pub rock_flow: i32,
}

/// The numbers that the vehicle's properties use.
pub struct Vehicles {
    pub versatile: i32,
    pub fast: i32,
    pub manoeuvrable: i32,
    pub light_weight: i32,
    pub ignores: i32,
    pub reliable_on: i32,
}

impl Crew {
    pub fn read(sheet: &mut Sheet<'_>) -> Self {
        use Role::*;
        let crew = Self {
            roles: sheet
                .assumed("party.roles", "The explorers, in seat order")
                .choices(&[Leader, Paths, Prepper, Mender], 1..=MAX_EXPLORERS),
            level: sheet.printed("party.level", "The level that everyone starts at").whole(0, 0..=TOP_LEVEL) as usize,
            gear: sheet.assumed("party.gear", "The tasks that the party has gear for").choices(&[], 0..=8),
            vehicle: sheet
                .assumed("party.vehicle", "The vehicle's properties; never both of a pair")
                .choices(&[Property::Versatile, Property::Reliable], 0..=12),
            later_vehicle: sheet
                .assumed("party.later_vehicle", "The properties that levels add, in order")
                .choices(&[], 0..=12),
        };
        crew.check_roles(sheet);
        crew.check_vehicle(sheet);
        crew
    }

    /// Every property that the vehicle has or may gain.
    pub fn properties(&self) -> impl Iterator<Item = Property> {
        self.vehicle.iter().chain(&self.later_vehicle).copied()
    }

    fn check_roles(&self, sheet: &mut Sheet<'_>) {
        let seats = |group: Group| {
            self.roles.iter().enumerate().filter(move |(_, role)| role.group() == group).map(|(seat, _)| seat)
        };
        let leaders = seats(Group::Leader).count();
        if leaders != 1 {
            let error = Error::new(format!("a party has exactly one leader, and this one has {leaders}"));
            sheet.refuse_key("party.roles", seats(Group::Leader).nth(1), error);
        }
        let groups = [Group::Seeker, Group::Fixer, Group::Caregiver];
        let missing = groups.into_iter().find(|&group| seats(group).next().is_none());
        let doubled = groups.into_iter().find_map(|group| Some((group, seats(group).nth(1)?)));
        if let (Some(missing), Some((doubled, seat))) = (missing, doubled) {
            let error =
                Error::new(format!("a party takes no second {doubled} until it has a seeker, a fixer and a caregiver"));
            let roles: Vec<&str> =
                Role::all().iter().filter(|role| role.group() == missing).map(|&role| role.into()).collect();
            sheet.refuse_key(
                "party.roles",
                Some(seat),
                error.help(format!("it has no {missing}: add {}", crate::text::or_list(&roles))),
            );
        }
    }

    fn check_vehicle(&self, sheet: &mut Sheet<'_>) {
        for (index, property) in self.properties().enumerate() {
            let Some(earlier) = self.properties().take(index).find(|earlier| earlier.pair() == property.pair()) else {
                continue;
            };
            let error = Error::new(if earlier == property {
                format!("the vehicle is {property} twice")
            } else {
                format!("a vehicle is never both of a pair, and {earlier} and {property} are one")
            });
            match index.checked_sub(self.vehicle.len()) {
                Some(later) => sheet.refuse_key("party.later_vehicle", Some(later), error),
                None => sheet.refuse_key("party.vehicle", Some(index), error),
            }
        }
    }
}

impl Build {
    pub fn read(role: Role, sheet: &mut Sheet<'_>) -> Self {
        use {Quality::*, Task::*};
        let (plus_two, plus_one, n3rded, skilled, perk): (_, _, &[Task], _, _) = match role {
            Role::Leader => ([Hopeful, Agile], [Vivid, Strong], &[Drive], Race, Perk::Inspirer),
            Role::Paths => ([Shrewd, Agile], [Enduring, Vivid], &[Navigate], Drive, Perk::Road),
            Role::Sites => ([Agile, Strong], [Shrewd, Hopeful], &[Explore], Race, Perk::Secrets),
            Role::Things => ([Shrewd, Strong], [Agile, Vivid], &[Repair], Explore, Perk::Toolbox),
            Role::HashSlinger => ([Enduring, Hopeful], [Strong, Vivid], &[Restock], Treat, Perk::Surstromming),
            Role::PestControl => ([Agile, Enduring], [Shrewd, Strong], &[Explore], Restock, Perk::Insects),
            Role::Prepper => ([Enduring, Strong], [Shrewd, Vivid], &[Shelter], Restock, Perk::Macgyver),
            Role::Mender => ([Hopeful, Vivid], [Shrewd, Enduring], &[Treat], Explore, Perk::HealingHands),
            Role::Wikiist => ([Shrewd, Vivid], [Hopeful, Enduring], &[Explore, Drive], Navigate, Perk::ReadIt),
            Role::Talent => ([Hopeful, Agile], [Vivid, Enduring], &[Race], Treat, Perk::Rock),
        };
        let key = |part| format!("rules.roles.{role}.{part}");
        let build = Self {
            plus_two: sheet.assumed(&key("plus_two"), "The role's qualities at +2").choices(&plus_two, 0..=6),
            plus_one: sheet.assumed(&key("plus_one"), "The role's qualities at +1").choices(&plus_one, 0..=6),
            n3rded: sheet.assumed(&key("n3rded"), "Tasks in which its skill bonus is doubled").choices(n3rded, 0..=8),
            skilled: sheet.assumed(&key("skilled"), "Other tasks in which it has a skill").choices(&[skilled], 0..=8),
            perk: sheet.assumed(&key("perk"), "The role's perk").choice(perk),
            later_perks: sheet.assumed(&key("later_perks"), "The perks that levels add, in order").choices(&[], 0..=9),
        };
        if let Some(twice) = build.plus_one.iter().find(|quality| build.plus_two.contains(quality)) {
            let error = Error::new(format!("the {role} has {twice} at both +2 and +1"))
                .help("set `plus_two` and `plus_one` together");
            let changed = if build.plus_one == plus_one { "plus_two" } else { "plus_one" };
            sheet.refuse_key(&key(changed), None, error);
        }
        build
    }
}

impl Perks {
    pub fn read(sheet: &mut Sheet<'_>) -> Self {
        let on = sheet.printed("rules.perks", "Whether perks are played").switch(true);
        sheet.listed_as(Listing::Table, |sheet| Self {
            on,
            bonus: sheet
                .printed(
                    "rules.perk_figures.bonus",
                    "What road, secrets, honey, pests, traps, macgyver and read_it add",
                )
                .whole(2, BONUS),
            jester_bonus: sheet
                .ruling(
                    "rules.perk_figures.jester",
                    "Added to others' first roll of the day, which is read as one joke a day",
                )
                .whole(1, BONUS),
            energy_cycles: sheet
                .printed("rules.perk_figures.energy", "Cycles of missed sleep that need no roll")
                .whole(6, 0..=100),
            multipass_on: sheet
                .ruling("rules.perk_figures.multipass", "A lock opens from this face of a d20 up")
                .whole(6, 1..=21),
            rock_flow: sheet
                .printed("rules.perk_figures.rock", "Flow that the holder gains at a time")
                .whole(2, 1..=20),
        })
    }
}

impl Vehicles {
    pub fn read(sheet: &mut Sheet<'_>) -> Self {
        sheet.listed_as(Listing::Table, |sheet| Self {
            versatile: sheet.printed("rules.vehicles.versatile", "Added to driving and racing").whole(1, BONUS),
            fast: sheet
                .ruling("rules.vehicles.fast", "Added to fast driving, which is read as racing and careless driving")
                .whole(3, BONUS),
            manoeuvrable: sheet
                .printed("rules.vehicles.manoeuvrable", "Added to driving in difficult terrain")
                .whole(3, BONUS),
            light_weight: sheet
                .printed("rules.vehicles.light_weight", "Added to driving in difficult terrain")
                .whole(1, BONUS),
            ignores: sheet
                .printed(
                    "rules.vehicles.ignores",
                    "Incidents that enduring, streamlined and powerful ignore before suffering one",
                )
                .whole(3, 0..=1000),
            reliable_on: sheet
                .assumed("rules.vehicles.reliable", "A mishap die up to this face does nothing")
                .whole(2, 0..=20),
        })
    }
}
