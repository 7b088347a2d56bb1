//! The exact odds of single rolls.

use super::rules::{Band, Rules};
use super::staff::prospects;
use crate::dice::enumerate;
use crate::model::{ExactTable, numbered};
use crate::params::Word;

/// In how many ways out of 36 two dice and a modifier fall in each band.
#[inline]
pub fn bands(rules: &Rules, modifier: i32) -> [i32; 3] {
    let reaching =
        |total: i32| [36, 35, 33, 30, 26, 21, 15, 10, 6, 3, 1, 0][(total - modifier - 2).clamp(0, 11) as usize];
    [reaching(rules.strong_on), reaching(rules.weak_on) - reaching(rules.strong_on), 36 - reaching(rules.weak_on)]
}

pub fn tables(rules: &Rules) -> Vec<ExactTable> {
    const LEAST: i32 = -4;
    let names = || ("Band", numbered(Band::all()));
    let by_gap: Vec<_> = (1..=6).map(|gap| enumerate(|dice| rules.band(prospects(rules, gap, dice)))).collect();
    vec![
        ExactTable::odds(
            "bands",
            "The bands of 2d6, by modifier",
            ("Modifier", numbered(LEAST..=6)),
            names(),
            |row, band| f64::from(bands(rules, LEAST + row as i32)[band]) / 36.0,
        ),
        ExactTable::odds(
            "headhunting",
            "Headhunting, where a strong hit is an offer",
            ("Levels above the franchise", numbered(1..=6)),
            names(),
            |gap, band| by_gap[gap].get(&Band::all()[band]).copied().unwrap_or(0.0),
        ),
    ]
}
