//! The exact odds of single rolls.

use super::modes::Table;
use super::pool::{Pool, Roll, Stance};
use super::trouble_list::{ROWS, TABLES};
use crate::model::{ExactTable, numbered};

const MOST_BLUE: i32 = 8;

/// For the first seat's best gear with each number of blue dice, and for each number of yellow dice with two blue.
pub fn tables(Table { rules, .. }: &Table) -> Vec<ExactTable> {
    let gear = rules.party.gear[0];
    let yellow = (gear.traits.unmarked.best() + gear.items.unmarked.best()) as u8;
    let blues = 0..=MOST_BLUE.min(rules.max_blue) as u8;
    let pools = |stance, with_yellows: bool| {
        let fewer_yellow =
            (0..yellow).filter(|_| with_yellows).map(|yellow| Pool { blue: 2.min(*blues.end()), yellow, stance });
        let pools: Vec<_> = fewer_yellow.chain(blues.clone().map(|blue| Pool { blue, yellow, stance })).collect();
        let label = |pool: &Pool| {
            if with_yellows {
                format!("{} blue, {} yellow", pool.blue, pool.yellow)
            } else {
                format!("{} blue", pool.blue)
            }
        };
        (
            pools.iter().map(label).collect::<Vec<_>>(),
            pools.iter().map(|&pool| rules.dice.odds(pool)).collect::<Vec<_>>(),
        )
    };
    let chance = |odds: &[(Roll, f64)], happens: &dyn Fn(&Roll) -> bool| {
        odds.iter().filter(|(roll, _)| happens(roll)).map(|(_, chance)| chance).sum::<f64>()
    };
    // Counts from `last` up share a column.
    let counts = |name: String,
                  title: String,
                  (labels, odds): (Vec<String>, Vec<Vec<(Roll, f64)>>),
                  what,
                  last: usize,
                  count: fn(&Roll) -> u8| {
        let columns = [numbered(0..last), vec![format!("{last}+")]].concat();
        ExactTable::odds(&name, &title, ("Pool", labels), (what, columns), |row, column| {
            chance(&odds[row], &|roll| usize::from(count(roll)).min(last) == column)
        })
    };

    let mut tables = Vec::new();
    for (stance, suffix, when) in [
        (Stance::Normal, "", ""),
        (Stance::Hindered, "_hindered", ", when hindered"),
        (Stance::Banana, "_banana", ", with the banana"),
    ] {
        let title = format!("Successes left after the Trouble List{when}");
        tables
            .push(counts(format!("successes{suffix}"), title, pools(stance, true), "Successes", 10, |roll| roll.kept));
        if stance != Stance::Hindered {
            tables.push(counts(
                format!("trouble{suffix}"),
                format!("Trouble from one roll{when}"),
                pools(stance, false),
                "Trouble",
                7,
                |roll| roll.trouble,
            ));
        }
    }
    let (blue_labels, odds) = pools(Stance::Normal, false);
    let cells = TABLES
        .iter()
        .flat_map(|(name, _)| (1..=ROWS).map(move |row| format!("{name} {row}{}", if row == ROWS { "+" } else { "" })));
    tables.push(ExactTable::odds(
        "cells",
        "The cell of the Trouble List that a roll lands on",
        ("Cell", cells.collect()),
        ("Pool", blue_labels),
        |cell, pool| {
            chance(&odds[pool], &|roll| {
                usize::from(roll.red) == cell / ROWS + 1 && usize::from(roll.trouble).min(ROWS) == cell % ROWS + 1
            })
        },
    ));
    tables
}
