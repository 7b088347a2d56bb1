//! The exact odds of single rolls.

use crate::games::dymaxion::parameters::RollRules;
use crate::games::dymaxion::rules::roll::{Check, Flow, Roll};
use crate::model::{ExactTable, numbered};

pub fn tables(rules: &RollRules) -> Vec<ExactTable> {
    const DIFFICULTIES: [i32; 5] = [6, 11, 15, 19, 22];
    let rows: Vec<(i32, i32)> = DIFFICULTIES
        .into_iter()
        .flat_map(|difficulty| (-2..=2).map(move |advantage| (difficulty, advantage)))
        .collect();
    let labels = || {
        rows.iter().map(|(difficulty, advantage)| format!("difficulty {difficulty}, advantage {advantage}")).collect()
    };
    let table = |name, title, happens: fn(&Roll) -> bool| {
        ExactTable::odds(name, title, ("Roll", labels()), ("Bonus, flow included", numbered(0..=10)), |row, bonus| {
            let check = Check { difficulty: rows[row].0, bonus: bonus as i32, advantage: rows[row].1 };
            check
                .throws(0)
                .into_iter()
                .filter(|(throw, _)| happens(&rules.resolve(check, Flow { held: 0, added: 0 }, *throw)))
                .map(|(_, chance)| chance)
                .sum()
        })
    };
    vec![
        table("success", "The chance that a roll succeeds", |roll| roll.success),
        table("flow", "The chance that a roll earns flow", |roll| roll.earns_flow),
    ]
}
