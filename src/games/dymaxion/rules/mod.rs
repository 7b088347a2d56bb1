//! The numbers, readings and tables of a crawl that a scenario can change.

mod crew;
mod curbers;
mod lands;
mod levels;
mod mishaps;
mod sites;

pub use crew::{Build, Crew, Perks, Vehicles};
pub use curbers::Curbers;
pub use lands::{Drift, Lands, Ocean};
pub use levels::{Gain, Level};
pub use mishaps::{Effect, Incident, Mishap, Who};
pub use sites::{RIVAL_DIFFICULTIES, Sites};

use super::roll::RollRules;
use super::terms::{Mood, Property, Quality, TASKS, Task};
use crate::error::Result;
use crate::games::dymaxion::policy::SEEN;
use crate::params::{Formula, Landing, Listing, RolledTable, Section, Sheet, Word, words};
use crate::text;

/// The range of a difficulty.
const DIFFICULTY: std::ops::RangeInclusive<i32> = 1..=100;
/// The range of anything that is added to a roll or to a difficulty.
const BONUS: std::ops::RangeInclusive<i32> = -100..=100;

words! {
    pub enum Restock { Zone, Daily }
}

pub struct Rules {
    pub rolls: RollRules,
    pub crew: Crew,
    pub perks: Perks,
    pub vehicles: Vehicles,
    pub curbers: Curbers,
    pub lands: Lands,
    pub sites: Sites,
    pub levels: Vec<Level>,
    /// By mood.
    pub mishaps: Vec<RolledTable<Mishap>>,
    /// The moods whose mishaps are the scenario's own.
    pub own_mishaps: Vec<Mood>,
    pub travel: Travel,
}

/// The travel day, which the draft only sketches.
pub struct Travel {
    pub zones: i32,
    pub days: i32,
    pub difficulty: Formula,
    pub treat_difficulty: i32,
    pub repair_difficulty: i32,
    pub restock: Restock,
    pub gear_bonus: i32,
    pub assist_bonus: i32,
    pub chronofile_bonus: i32,
    pub max_helpers: i32,
    pub xp_days: i32,
    /// By mood: added to the difficulty of driving, and to the roll of a race.
    pub moods: [i32; 3],
    /// By task. Exploring goes by its obstacle instead.
    pub qualities: [Quality; TASKS],
}

impl Rules {
    /// Declares everything before it gives up on anything.
    pub fn read(rolls: RollRules, sheet: &mut Sheet<'_>) -> Result<Self> {
        let (travel, crew, curbers, sites) =
            (Travel::read(sheet), Crew::read(sheet), Curbers::read(sheet), Sites::read(sheet));
        let (perks, vehicles, levels) = (Perks::read(sheet), Vehicles::read(sheet), levels::read(sheet));
        let (lands, mishaps) = (Lands::read(sheet), mishaps::read(sheet));
        let (lands, (mishaps, own_mishaps)) = (lands?, mishaps?);
        Ok(Self { rolls, crew, perks, vehicles, curbers, lands, sites, levels, mishaps, own_mishaps, travel })
    }

    pub fn remarks(&self) -> Vec<String> {
        let perks =
            self.crew.perks().into_iter().filter(|perk| !perk.is_modelled()).map(|perk| format!("the perk {perk}"));
        let properties = self.crew.properties().filter(|property| !property.is_modelled());
        let idle: Vec<_> = perks.chain(properties.map(|property| format!("the vehicle property {property}"))).collect();
        let unmodelled = (!idle.is_empty())
            .then(|| format!("Not modelled, and so without effect on these figures: {}.", text::and_list(&idle)));

        let faces = if self.crew.properties().any(|property| property == Property::Reliable) {
            self.vehicles.reliable_on
        } else {
            0
        };
        let cancelled = self.mishaps.iter().flat_map(|table| (1..=faces).map(|face| table.row(Landing::on(face)).1));
        let surprising =
            cancelled.filter(|mishap| !mishap.effects.contains(&Effect::Incident(Incident::Malfunction))).take(1);
        let shrugged_off = surprising.map(|mishap| {
            format!("A reliable vehicle ignores a mishap die up to {faces}, and there the table has \"{}\", which is no malfunction.", mishap.name)
        });
        unmodelled.into_iter().chain(shrugged_off).collect()
    }
}

impl Travel {
    fn read(sheet: &mut Sheet<'_>) -> Self {
        use Quality::*;
        Self {
            zones: sheet.under(Section::Setup, |sheet| {
                sheet.assumed("setup.zones", "Zones to visit, the start included, to win").whole(20, 1..=420)
            }),
            days: sheet.under(Section::Setup, |sheet| {
                sheet.assumed("setup.days", "Days before time runs out").whole(60, 1..=1000)
            }),
            difficulty: sheet
                .assumed(
                    "rules.travel_difficulty",
                    "To navigate, drive, restock and shelter, before the landscape's figure",
                )
                .formula(11, DIFFICULTY, &SEEN),
            treat_difficulty: sheet
                .assumed("rules.treat_difficulty", "To treat a curber on a rest day")
                .whole(11, DIFFICULTY),
            repair_difficulty: sheet
                .assumed("rules.repair_difficulty", "To repair a malfunction")
                .whole(11, DIFFICULTY),
            restock: sheet
                .printed("rules.restock", "Whether to restock only after moving, or every day")
                .choice(Restock::Zone),
            gear_bonus: sheet
                .assumed("rules.gear_bonus", "Added to a task that the party has gear for")
                .whole(1, BONUS),
            assist_bonus: sheet
                .printed("rules.assist_bonus", "What flow spent on another's roll adds to it")
                .whole(2, BONUS),
            chronofile_bonus: sheet
                .ruling(
                    "rules.chronofile_bonus",
                    "Added to navigating a landscape that the party has seen another zone of",
                )
                .whole(1, BONUS),
            max_helpers: sheet
                .assumed("rules.max_helpers", "The most helpers on one attempt; the draft sets no cap")
                .whole(5, 0..=5),
            xp_days: sheet.assumed("rules.xp_days", "Experience is counted every so many days").whole(4, 1..=1000),
            moods: sheet.listed_as(Listing::Table, |sheet| {
                [(Mood::Careless, 2), (Mood::Purposeful, 0), (Mood::Safe, -2)].map(|(mood, figure)| {
                    let meaning = format!("Added to the difficulty of driving, and to the roll of a race, when {mood}");
                    sheet.assumed(&format!("rules.moods.{mood}"), &meaning).whole(figure, BONUS)
                })
            }),
            qualities: sheet.listed_as(Listing::Table, |sheet| {
                let defaults = [Shrewd, Agile, Enduring, Strong, Shrewd, Hopeful, Hopeful, Shrewd];
                std::array::from_fn(|index| match Task::all()[index] {
                    Task::Explore => defaults[index],
                    task => sheet
                        .assumed(&format!("rules.tasks.{task}"), &format!("The quality rolled to {task}"))
                        .choice(defaults[index]),
                })
            }),
        }
    }
}
