//! Reads the parameters of sites (places that the party finds and explores), and of the rivals who race it to them.

use super::{BONUS, DIFFICULTY, OBSERVATION_SCOPE};
use crate::dice::Chance;
use crate::error::Error;
use crate::games::dymaxion::rules::terms::{Obstacle, Quality};
use crate::params::{Formula, Listing, Sheet, Word};

/// How many difficulties the rivals have, one of which may be drawn for a race.
pub const RIVAL_DIFFICULTIES: usize = 5;

pub struct Sites {
    pub rate: Chance,
    pub difficulty: Formula,
    pub resistance: i32,
    pub radiation_rate: Chance,
    pub waiver_rate: Chance,
    pub sleep_difficulty: i32,
    pub overdrive_dice: i32,
    /// By obstacle: the quality that is rolled to explore past it.
    pub qualities: [Quality; 4],
    pub rivals: Rivals,
}

pub struct Rivals {
    pub difficulties: [i32; RIVAL_DIFFICULTIES],
    pub plain_rate: Chance,
    pub plain_difficulty: i32,
    /// The chance that a past shared with the rivals gives an advantage or a disadvantage in a race.
    pub past_rate: Chance,
    /// The chance that the shared past is an advantage, given that it matters.
    pub past_favours: Chance,
    pub help_rate: Chance,
    pub help_bonus: i32,
}

impl Sites {
    pub fn read(sheet: &mut Sheet<'_>) -> Self {
        Self {
            rate: sheet.assumed("rules.site_rate", "The chance of a site on a first visit to a zone").rate(0.5),
            difficulty: sheet.assumed("rules.site_difficulty", "To explore a site").formula(
                15,
                DIFFICULTY,
                &OBSERVATION_SCOPE,
            ),
            resistance: sheet
                .assumed("rules.site_resistance", "Progress that exploring a site needs")
                .whole(2, 1..=100),
            radiation_rate: sheet
                .assumed("rules.radiation_rate", "The chance that a failed exploration's hazard is radiation")
                .rate(1.0 / 3.0),
            waiver_rate: sheet
                .assumed(
                    "rules.waiver_rate",
                    "The chance that an explored site waives restocking, and again sheltering",
                )
                .rate(0.5),
            sleep_difficulty: sheet
                .printed("rules.sleep_difficulty", "To stay awake, before the number of the cycle is added")
                .whole(11, DIFFICULTY),
            overdrive_dice: sheet
                .ruling("rules.overdrive_dice", "Dice that must beat the difficulty for overdrive's offer to be kept")
                .whole(2, 1..=20),
            qualities: sheet.listed_as(Listing::Table, |sheet| {
                std::array::from_fn(|index| {
                    let (obstacle, default) = (
                        Obstacle::all()[index],
                        [Quality::Shrewd, Quality::Agile, Quality::Strong, Quality::Vivid][index],
                    );
                    sheet
                        .assumed(&format!("rules.obstacles.{obstacle}"), "The quality rolled to explore past it")
                        .choice(default)
                })
            }),
            rivals: sheet.listed_as(Listing::Table, Rivals::read),
        }
    }
}

impl Rivals {
    fn read(sheet: &mut Sheet<'_>) -> Self {
        let printed = [12, 12, 14, 8, 16];
        let difficulties = sheet
            .printed("rules.rivals.difficulties", "The rivals' own difficulties, one of which is drawn for a race")
            .wholes(&printed, DIFFICULTY, RIVAL_DIFFICULTIES..=RIVAL_DIFFICULTIES);
        let [favourable, unfavourable] = [("advantage", "an"), ("disadvantage", "a")].map(|(what, article)| {
            let meaning = format!("The chance that a shared past gives {article} {what} in a race");
            sheet.assumed(&format!("rules.rivals.{what}_rate"), &meaning).rate(0.1).probability()
        });
        if favourable + unfavourable > 1.0 + 1e-9 {
            let key = if favourable > unfavourable {
                "rules.rivals.advantage_rate"
            } else {
                "rules.rivals.disadvantage_rate"
            };
            sheet.refuse_key(
                key,
                None,
                Error::new("the chances of the rivals' advantage and disadvantage add up to more than 1"),
            );
        }
        Self {
            difficulties: difficulties.try_into().unwrap_or(printed),
            plain_rate: sheet
                .assumed("rules.rivals.plain_rate", "The chance that a race is against the plain difficulty")
                .rate(0.5),
            plain_difficulty: sheet
                .printed("rules.rivals.plain_difficulty", "To win a plain race")
                .whole(11, DIFFICULTY),
            past_rate: Chance::new(favourable + unfavourable),
            past_favours: Chance::new(favourable / (favourable + unfavourable).max(f64::MIN_POSITIVE)),
            help_rate: sheet
                .assumed("rules.rivals.help_rate", "The chance that rivals who won the race help to explore")
                .rate(0.25),
            help_bonus: sheet
                .printed("rules.rivals.help_bonus", "Added by each helping rival; they are as many as the party")
                .whole(1, BONUS),
        }
    }
}
