//! Reads the table of levels (`rules.levels`): the experience that each level needs, its skill bonus, and what it adds.

use super::BONUS;
use crate::error::Error;
use crate::params::{Listing, Sheet, words};

pub const TOP_LEVEL: i32 = 9;

words! {
    /// What a level can add: a skill, a perk, a point of quality, or a property of the vehicle.
    pub enum Gain { Skill, Perk, Quality, Vehicle }
}

pub struct Level {
    pub xp: i32,
    pub skill_bonus: i32,
    pub new: Vec<Gain>,
}

pub fn read(sheet: &mut Sheet<'_>) -> Vec<Level> {
    use Gain::*;
    let printed: [(i32, i32, &[Gain]); TOP_LEVEL as usize] = [
        (20, 2, &[Skill]),
        (50, 2, &[Perk, Quality]),
        (90, 2, &[Skill]),
        (140, 2, &[Skill, Quality, Vehicle]),
        (200, 3, &[Perk]),
        (270, 3, &[Skill, Quality]),
        (350, 3, &[Skill]),
        (460, 3, &[Perk, Quality]),
        (560, 4, &[Skill, Vehicle]),
    ];
    let key = |level: usize, part: &str| format!("rules.levels.{level}.{part}");
    sheet.listed_as(Listing::Table, |sheet| {
        let skill_bonus = sheet.printed(&key(0, "skill_bonus"), "The skill bonus at this level").whole(1, BONUS);
        let mut levels = vec![Level { xp: 0, skill_bonus, new: Vec::new() }];
        for (number, (default_xp, skill_bonus, new)) in (1..).zip(printed) {
            let xp = sheet
                .printed(&key(number, "xp"), "The experience that reaches this level")
                .whole(default_xp, 0..=10_000);
            if xp < levels[number - 1].xp {
                let error = Error::new(format!("level {number} takes {xp} XP, which is less than the level below it"));
                // If this level is at its default, the level below is the one that the scenario changed.
                sheet.refuse_key(&key(number - usize::from(xp == default_xp), "xp"), None, error);
            }
            levels.push(Level {
                xp,
                skill_bonus: sheet
                    .printed(&key(number, "skill_bonus"), "The skill bonus at this level")
                    .whole(skill_bonus, BONUS),
                new: sheet.ruling(&key(number, "new"), "What this level adds").choices(new, 0..=8),
            });
        }
        levels
    })
}
