//! The exact odds of single rolls.

use crate::games::bananas::parameters::{Rules, TABLES};
use crate::games::bananas::rules::roll::{Pool, Roll, Stance};
use crate::games::bananas::rules::trouble_list::ROWS;
use crate::model::{ExactTable, numbered};

const MOST_BLUE: i32 = 8;

/// For the first seat's best gear with each number of blue dice, and for each number of yellow dice with two blue.
pub fn tables(rules: &Rules) -> Vec<ExactTable> {
    let mut tables = Vec::new();
    for (stance, suffix, when) in [
        (Stance::Normal, "", ""),
        (Stance::Hindered, "_hindered", ", when hindered"),
        (Stance::Banana, "_banana", ", with the banana"),
    ] {
        let (name, title) = (format!("successes{suffix}"), format!("Successes left after the Trouble List{when}"));
        tables.push(Hands::by_both(rules, stance).counts(&name, &title, "Successes", 10, |roll| roll.kept));
        if stance != Stance::Hindered {
            let (name, title) = (format!("trouble{suffix}"), format!("Trouble from one roll{when}"));
            tables.push(Hands::by_blue(rules, stance).counts(&name, &title, "Trouble", 7, |roll| roll.trouble));
        }
    }
    tables.push(Hands::by_blue(rules, Stance::Normal).cells());
    tables
}

/// Some pools, each with its label and its odds.
struct Hands {
    labels: Vec<String>,
    odds: Vec<Vec<(Roll, f64)>>,
}

impl Hands {
    fn by_blue(rules: &Rules, stance: Stance) -> Self {
        Self::of(rules, with_best_gear(rules, stance), |pool| format!("{} blue", pool.blue))
    }

    fn by_both(rules: &Rules, stance: Stance) -> Self {
        let (blue, most_yellow) = (rules.max_blue.min(2) as u8, rules.party.gear[0].yellow_dice() as u8);
        let pools = (0..most_yellow).map(|yellow| Pool { blue, yellow, stance }).chain(with_best_gear(rules, stance));
        Self::of(rules, pools, |pool| format!("{} blue, {} yellow", pool.blue, pool.yellow))
    }

    fn of(rules: &Rules, pools: impl Iterator<Item = Pool>, label: fn(Pool) -> String) -> Self {
        let (labels, odds) = pools.map(|pool| (label(pool), rules.dice.odds(pool))).unzip();
        Self { labels, odds }
    }

    fn chance(&self, hand: usize, happens: impl Fn(&Roll) -> bool) -> f64 {
        self.odds[hand].iter().filter(|(roll, _)| happens(roll)).map(|(_, chance)| chance).sum()
    }

    /// Counts from `last` up share a column.
    fn counts(&self, name: &str, title: &str, what: &str, last: usize, count: fn(&Roll) -> u8) -> ExactTable {
        let columns = [numbered(0..last), vec![format!("{last}+")]].concat();
        ExactTable::odds(name, title, ("Pool", self.labels.clone()), (what, columns), |hand, column| {
            self.chance(hand, |roll| usize::from(count(roll)).min(last) == column)
        })
    }

    fn cells(&self) -> ExactTable {
        let label = |name, row| format!("{name} {row}{}", if row == ROWS { "+" } else { "" });
        let cells = TABLES.iter().flat_map(|(name, _)| (1..=ROWS).map(move |row| label(name, row))).collect();
        let title = "The cell of the Trouble List that a roll lands on";
        ExactTable::odds("cells", title, ("Cell", cells), ("Pool", self.labels.clone()), |cell, hand| {
            let (red, row) = (cell / ROWS + 1, cell % ROWS + 1);
            self.chance(hand, |roll| usize::from(roll.red) == red && usize::from(roll.trouble).min(ROWS) == row)
        })
    }
}

fn with_best_gear(rules: &Rules, stance: Stance) -> impl Iterator<Item = Pool> {
    let yellow = rules.party.gear[0].yellow_dice() as u8;
    (0..=MOST_BLUE.min(rules.max_blue) as u8).map(move |blue| Pool { blue, yellow, stance })
}
