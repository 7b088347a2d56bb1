//! Reads the parameters of curbers (afflictions such as fatigue): how each is resisted, which rolls it hinders, and
//! when it puts an explorer down.

use super::{BONUS, DIFFICULTY, OBSERVATION_SCOPE};
use crate::games::dymaxion::rules::terms::{CURBERS, Curber, CurberSet, QUALITIES, Quality};
use crate::params::{Formula, Listing, Origin, Sheet, Word, words};

words! {
    enum Hinder { Relevant, All, None }
}

pub struct Curbers {
    pub resist_difficulty: Formula,
    pub down_at: i32,
    pub grace_days: i32,
    /// By curber: the quality that is rolled to resist it.
    pub resisted_with: [Quality; CURBERS],
    /// By quality: the curbers that are a disadvantage on its rolls.
    pub hindering: [CurberSet; QUALITIES],
    pub trauma_penalty: i32,
    pub trauma_down_on: i32,
    pub trauma_down_again_on: i32,
}

impl Curbers {
    pub fn read(sheet: &mut Sheet<'_>) -> Self {
        use Quality::*;
        let hinder = sheet
            .ruling("rules.curbers_hinder", "Which rolls each curber held is a disadvantage on")
            .choice(Hinder::Relevant);
        let mut hindering = [CurberSet::NONE; QUALITIES];
        let read = |index: usize| {
            let curber = Curber::all()[index];
            let (resisted_with, relevant): (_, &[_]) = match curber {
                Curber::Despair => (Vivid, &[Hopeful, Vivid, Shrewd]),
                Curber::Fatigue => (Enduring, Quality::all()),
                Curber::Trauma => (Agile, &[Strong, Enduring, Agile]),
                Curber::Climate | Curber::Radiation | Curber::Starvation => (Enduring, &[Strong, Enduring, Agile]),
            };
            sheet.listed_as(Listing::Table, |sheet| {
                let key = |part| format!("rules.curbers.{curber}.{part}");
                let relevant =
                    sheet.ruling(&key("hinders"), "The qualities that it is relevant to").choices(relevant, 0..=6);
                for quality in Quality::all() {
                    let hinders = hinder == Hinder::All || (hinder == Hinder::Relevant && relevant.contains(quality));
                    hindering[*quality as usize].set(index, hinders);
                }
                let is_printed = matches!(curber, Curber::Despair | Curber::Fatigue | Curber::Starvation);
                sheet
                    .declare(
                        if is_printed { Origin::Printed } else { Origin::Assumed },
                        &key("resist"),
                        "The quality that resists it",
                    )
                    .choice(resisted_with)
            })
        };
        Self {
            resisted_with: std::array::from_fn(read),
            hindering,
            resist_difficulty: sheet.assumed("rules.resist_difficulty", "To resist a curber").formula(
                11,
                DIFFICULTY,
                &OBSERVATION_SCOPE,
            ),
            down_at: sheet
                .printed("rules.down_at", "How many steps of one curber put an explorer down; trauma has its own rule")
                .whole(2, 1..=100),
            grace_days: sheet
                .assumed("rules.grace_days", "Days down after which an explorer is gone")
                .whole(3, 1..=1000),
            trauma_penalty: sheet
                .printed("rules.trauma.penalty", "Taken off the trauma die for each step already held")
                .whole(4, 0..=100),
            trauma_down_on: sheet
                .assumed("rules.trauma.down_on", "A trauma die of this total or less puts an explorer down")
                .whole(1, BONUS),
            trauma_down_again_on: sheet
                .assumed("rules.trauma.down_again_on", "The same, for an explorer who already held trauma")
                .whole(10, BONUS),
        }
    }
}
