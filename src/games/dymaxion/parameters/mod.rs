//! Dymaxion's parameters: the numbers, rulings and tables that a scenario can change. Each `read` function declares its
//! keys, with their defaults and ranges, and returns their values.

mod crew;
mod curbers;
mod lands;
mod levels;
mod mishaps;
mod rolls;
mod setup;
mod sites;

pub use crew::{Build, Crew, Perks, Vehicles};
pub use curbers::Curbers;
pub use lands::{Drift, Lands, Ocean};
pub use levels::{Gain, Level};
pub use mishaps::{Effect, Incident, Mishap, Who};
pub use rolls::{FLOW_LIMIT, FlowLasts, RollRules, Session};
pub use setup::Setup;
pub use sites::{RIVAL_DIFFICULTIES, Sites};

use super::rules::terms::{Landscape, Mood, Perk, Quality, Role, TASKS, Task};
use crate::error::Result;
use crate::params::variables;
use crate::params::{Formula, Listing, RolledTable, Section, Sheet, Word, words};

/// The range of a difficulty.
const DIFFICULTY: std::ops::RangeInclusive<i32> = 1..=100;
/// The range of anything that is added to a roll or to a difficulty.
const BONUS: std::ops::RangeInclusive<i32> = -100..=100;

words! {
    pub enum Restock { Zone, Daily }
}

variables! {
    pub struct Observation in OBSERVATION_SCOPE "for tactics and difficulties, each morning; in mode attempts, before each roll", words &[<Landscape as strum::VariantNames>::VARIANTS], {
        day "The day, from 1; in mode attempts, the attempt's number",
        days_left "Days left after this one; in mode attempts, attempts",
        zones "Zones visited",
        zones_left "Zones still to visit",
        landscape "The landscape that the party is in, as in `landscape == desert`",
        latitude "In whole degrees; south is negative",
        drift "Steps north less steps south in this landscape",
        explorers "Explorers who are not gone",
        down "Those of them who are down",
        steps "Steps of curbers that they hold in all",
        flow "Flow that they hold in all",
        most_flow "The most that any one of them holds",
        level "The lowest level among them",
    }
}

/// All the parameters of mode `crawl`.
pub struct Rules {
    pub rolls: RollRules,
    pub setup: Setup,
    pub crew: Crew,
    /// By role.
    builds: Vec<Build>,
    pub perks: Perks,
    pub vehicles: Vehicles,
    pub curbers: Curbers,
    pub lands: Lands,
    pub sites: Sites,
    pub levels: Vec<Level>,
    /// By mood.
    pub mishaps: Vec<RolledTable<Mishap>>,

    pub travel: Travel,
}

/// The parameters of a day's travel. The game's draft rulebook only sketches it, so most are assumed.
pub struct Travel {
    pub difficulty: Formula,
    pub treat_difficulty: i32,
    pub repair_difficulty: i32,
    pub restock: Restock,
    pub gear_bonus: i32,
    pub assist_bonus: i32,
    pub chronofile_bonus: i32,
    pub max_helpers: i32,
    /// By task: whether other explorers may help with it.
    pub takes_helpers: [bool; TASKS],
    pub xp_days: i32,
    /// By mood: added to the difficulty of driving, and to the roll of a race.
    pub moods: [i32; 3],
    /// By task: the quality that is rolled. Exploring uses its obstacle's quality instead.
    pub qualities: [Quality; TASKS],
}

impl Rules {
    /// Reads every parameter of a crawl. Errors are returned only at the end, so that every key is declared even if a
    /// table is invalid.
    pub fn read(rolls: RollRules, sheet: &mut Sheet<'_>) -> Result<Self> {
        let (crew, setup) = (sheet.under(Section::Party, Crew::read), sheet.under(Section::Setup, Setup::read));
        let travel = Travel::read(sheet);
        let builds =
            sheet.listed_as(Listing::Table, |sheet| Role::all().iter().map(|&role| Build::read(role, sheet)).collect());
        let (curbers, sites) = (Curbers::read(sheet), Sites::read(sheet));
        let (perks, vehicles, levels) = (Perks::read(sheet), Vehicles::read(sheet), levels::read(sheet));
        let (lands, mishaps) = (Lands::read(sheet), mishaps::read(sheet));
        let (lands, mishaps) = (lands?, mishaps?);
        Ok(Self { rolls, setup, crew, builds, perks, vehicles, curbers, lands, sites, levels, mishaps, travel })
    }

    pub fn build(&self, role: Role) -> &Build {
        &self.builds[role as usize]
    }

    /// Every perk that someone has or may gain, once each.
    pub fn perks_held(&self) -> indexmap::IndexSet<Perk> {
        let builds = self.crew.roles.iter().map(|&role| self.build(role));
        builds
            .flat_map(|build| [&build.perk].into_iter().chain(&build.later_perks))
            .copied()
            .filter(|&perk| perk != Perk::None)
            .collect()
    }
}

impl Travel {
    fn read(sheet: &mut Sheet<'_>) -> Self {
        use Quality::*;
        Self {
            difficulty: sheet
                .assumed(
                    "rules.travel_difficulty",
                    "To navigate, drive, restock and shelter, before the landscape's figure",
                )
                .formula(11, DIFFICULTY, &OBSERVATION_SCOPE),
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
            takes_helpers: {
                let tasks = sheet
                    .assumed("rules.help_on", "The tasks that others can help with; the draft allows help on any")
                    .choices(&[Task::Restock, Task::Shelter, Task::Repair, Task::Explore], 0..=TASKS);
                std::array::from_fn(|task| tasks.contains(&Task::all()[task]))
            },
            xp_days: sheet.assumed("rules.xp_days", "Experience is counted every so many days").whole(4, 1..=1000),
            moods: sheet.listed_as(Listing::Table, |sheet| {
                [(Mood::Careless, 2), (Mood::Purposeful, 0), (Mood::Safe, -2)].map(|(mood, figure)| {
                    let meaning = format!("Added to the difficulty of driving, and to the roll of a race, when {mood}");
                    sheet.assumed(&format!("rules.moods.{mood}"), &meaning).whole(figure, BONUS)
                })
            }),
            qualities: sheet.listed_as(Listing::Table, |sheet| {
                let defaults = [Shrewd, Agile, Enduring, Strong, Shrewd, Hopeful, Hopeful, Shrewd];
                std::array::from_fn(|index| {
                    let task = Task::all()[index];
                    if task == Task::Explore {
                        return defaults[index];
                    }
                    sheet
                        .assumed(&format!("rules.tasks.{task}"), &format!("The quality rolled to {task}"))
                        .choice(defaults[index])
                })
            }),
        }
    }
}
