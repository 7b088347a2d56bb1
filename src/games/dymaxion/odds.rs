//! The exact odds of single rolls.

use indexmap::IndexMap;

use super::roll::{Check, Roll, RollRules, Throw};
use crate::model::{ExactTable, numbered};

/// Every way that a check's dice can fall, adding one die at a time.
pub fn throws(check: Check, flow: i32) -> IndexMap<Throw, f64> {
    let die = |face| Throw { kept: face, beating: i32::from(face >= check.needs(flow)) };
    (0..check.advantage.abs()).fold(
        (1..=20).map(|face| (die(face), 0.05)).collect(),
        |throws: IndexMap<Throw, f64>, _| {
            let mut more = IndexMap::new();
            for ((throw, chance), face) in throws.iter().flat_map(|throw| (1..=20).map(move |face| (throw, face))) {
                *more
                    .entry(Throw { kept: check.keep(throw.kept, face), beating: throw.beating + die(face).beating })
                    .or_default() += chance / 20.0;
            }
            more
        },
    )
}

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
            throws(check, 0)
                .into_iter()
                .filter(|(throw, _)| happens(&rules.resolve(check, 0, *throw)))
                .map(|(_, chance)| chance)
                .sum()
        })
    };
    vec![
        table("success", "The chance that a roll succeeds", |roll| roll.success),
        table("flow", "The chance that a roll earns flow", |roll| roll.earns_flow),
    ]
}
