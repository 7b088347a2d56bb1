//! Reads the scenario keys that say which die faces succeed, make trouble and explode (add an extra die).

use crate::games::bananas::rules::roll::Faces;
use crate::games::bananas::rules::trouble_list::{ROWS, TroubleList};
use crate::params::{Listing, Sheet};

/// Everything that decides the result of a roll from its faces.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DiceRules {
    /// The lowest face that succeeds, indexed by `Stance`.
    pub success_on: [i32; 3],
    /// The highest face that makes trouble, indexed by `Stance`.
    pub trouble_on: [i32; 3],
    pub explode_on: i32,
    pub max_trouble: i32,
    /// The faces that the Trouble List cancels, by red face and trouble.
    pub cancels: [[Faces; ROWS + 1]; 6],
}

impl DiceRules {
    pub fn read(list: &TroubleList, sheet: &mut Sheet<'_>) -> Self {
        let success_on = [
            sheet.printed("rules.success_on", "The lowest face that succeeds").whole(4, 1..=7),
            sheet
                .printed("rules.hindered_success_on", "The lowest face that succeeds for a hindered player")
                .whole(5, 1..=7),
            sheet.printed("rules.banana_success_on", "The lowest face that succeeds with the banana").whole(3, 1..=7),
        ];
        let trouble_on =
            sheet.printed("rules.trouble_on", "The highest red or blue face that makes trouble").whole(3, 0..=6);
        let with_banana = sheet
            .printed("rules.banana_trouble_on", "The highest face that makes trouble with the banana")
            .whole(2, 0..=6);
        sheet.listed_as(Listing::HouseRule, |sheet| Self {
            success_on,
            trouble_on: [trouble_on, trouble_on, with_banana],
            explode_on: sheet
                .assumed(
                    "rules.explode_on",
                    "Each die from this face up adds a yellow die, which does not explode; 0 is off",
                )
                .whole(0, 0..=6),
            max_trouble: sheet
                .assumed(
                    "rules.max_trouble_per_roll",
                    "A roll's trouble is cut to this before the list is read; 0 is off",
                )
                .whole(0, 0..=1000),
            cancels: std::array::from_fn(|red| std::array::from_fn(|row| list.cell(red as u8 + 1, row as u8).cancels)),
        })
    }
}
