//! Builds the tables of exact probabilities for the 2d6 roll and for headhunting, by enumerating every result of the
//! dice.

use std::collections::BTreeSet;

use crate::dice::enumerate;
use crate::games::dungeonauts::parameters::Rules;
use crate::games::dungeonauts::rules::roll::Band;
use crate::games::dungeonauts::rules::staff::{prospects, prospects_band};
use crate::model::{ExactTable, numbered};
use crate::params::Word;

/// How many of the 36 rolls of 2d6 fall in each band at this modifier. Whole counts keep accumulated floating-point
/// error out of the table.
pub fn ways(rules: &Rules, modifier: i32) -> [i32; 3] {
    let odds = enumerate(|dice| rules.roll(modifier, dice).1);
    std::array::from_fn(|band| odds.get(&Band::all()[band]).map_or(0, |chance| (chance * 36.0).round() as i32))
}

pub fn tables(rules: &Rules) -> Vec<ExactTable> {
    let modifiers = Vec::from_iter((-4..=6).chain([rules.party.stat]).collect::<BTreeSet<_>>());
    let names = || ("Band", numbered(Band::all()));
    let by_gap: Vec<_> =
        (1..=6).map(|gap| enumerate(|dice| prospects_band(rules, prospects(rules, gap, dice)))).collect();
    let bands = ExactTable::odds(
        "bands",
        "The bands of 2d6, by modifier",
        ("Modifier", numbered(&modifiers)),
        names(),
        |row, band| f64::from(ways(rules, modifiers[row])[band]) / 36.0,
    );
    vec![
        ExactTable { own_row: modifiers.binary_search(&rules.party.stat).ok(), ..bands },
        ExactTable::odds(
            "headhunting",
            &if rules.staff.offer_on == rules.strong_on {
                "Headhunting, where a strong hit is an offer".to_owned()
            } else {
                format!("Headhunting, where a total of {} or more is strong, and an offer", rules.staff.offer_on)
            },
            ("Levels above the franchise", numbered(1..=6)),
            names(),
            |gap, band| by_gap[gap].get(&Band::all()[band]).copied().unwrap_or(0.0),
        ),
    ]
}
