//! Tables of the exact chance that one roll succeeds or earns flow, by difficulty, advantage and bonus.

use std::collections::BTreeSet;

use crate::games::dymaxion::parameters::RollRules;
use crate::games::dymaxion::rules::roll::{Check, Flow, Roll};
use crate::model::{ExactTable, numbered};

/// The table for success and the table for flow. `own_roll` is the scenario's difficulty and advantage, and `own_bonus`
/// is its bonus. If given, they are added to the standard rows and columns, and marked.
pub fn tables(rules: &RollRules, own_roll: Option<(i32, i32)>, own_bonus: Option<i32>) -> Vec<ExactTable> {
    const DIFFICULTIES: [i32; 5] = [6, 11, 15, 19, 22];
    let rows = DIFFICULTIES.into_iter().flat_map(|difficulty| (-2..=2).map(move |advantage| (difficulty, advantage)));
    let rows = Vec::from_iter(rows.chain(own_roll).collect::<BTreeSet<_>>());
    let bonuses = Vec::from_iter((0..=10).chain(own_bonus).collect::<BTreeSet<_>>());
    let labels = || {
        rows.iter().map(|(difficulty, advantage)| format!("difficulty {difficulty}, advantage {advantage}")).collect()
    };
    let table = |name, title, happens: fn(&Roll) -> bool| {
        let table = ExactTable::odds(
            name,
            title,
            ("Roll", labels()),
            ("Bonus, flow included", numbered(&bonuses)),
            |row, column| {
                let check = Check { difficulty: rows[row].0, bonus: bonuses[column], advantage: rows[row].1 };
                check
                    .throws(0)
                    .into_iter()
                    .filter(|(throw, _)| happens(&rules.resolve(check, Flow { held: 0, added: 0 }, *throw)))
                    .map(|(_, chance)| chance)
                    .sum()
            },
        );
        let own_row = rows.iter().position(|row| Some(*row) == own_roll);
        ExactTable { own_row, own_column: bonuses.iter().position(|bonus| Some(*bonus) == own_bonus), ..table }
    };
    vec![
        table("success", "The chance that a roll succeeds", |roll| roll.success),
        table("flow", "The chance that a roll earns flow", |roll| roll.earns_flow),
    ]
}
