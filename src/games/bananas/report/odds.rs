//! Builds the tables of exact probabilities for a single roll: its successes, its trouble, and the cell of the Trouble
//! List that it lands on.

use crate::games::bananas::parameters::{Rules, TABLES};
use crate::games::bananas::rules::roll::{Pool, Roll, Stance};
use crate::games::bananas::rules::trouble_list::ROWS;
use crate::model::{ExactTable, numbered};

const MOST_BLUE: i32 = 8;

/// The tables cover seat 1's best gear with each number of blue dice. Those of successes also cover fewer yellow dice,
/// with two blue. `own_blue` is the number of blue dice that the agent rolls, if that never varies.
pub fn tables(rules: &Rules, own_blue: Option<i32>) -> Vec<ExactTable> {
    let (mut tables, own) = (Vec::new(), own_blue.map(|blue| blue.min(rules.max_blue) as u8));
    for (stance, suffix, when) in [
        (Stance::Normal, "", ""),
        (Stance::Hindered, "_hindered", ", when hindered"),
        (Stance::Banana, "_banana", ", with the banana"),
    ] {
        let (name, title) = (format!("successes{suffix}"), format!("Successes left after the Trouble List{when}"));
        tables.push(PoolOdds::by_both(rules, stance, own).counts(&name, &title, "Successes", 10, |roll| roll.kept));
        if stance != Stance::Hindered {
            let (name, title) = (format!("trouble{suffix}"), format!("Trouble from one roll{when}"));
            tables.push(PoolOdds::by_blue(rules, stance, own).counts(&name, &title, "Trouble", 7, |roll| roll.trouble));
        }
    }
    tables.push(PoolOdds::by_blue(rules, Stance::Normal, own).cells());
    tables
}

/// The pools that a table compares, each with its label and its distribution.
struct PoolOdds {
    labels: Vec<String>,
    odds: Vec<Vec<(Roll, f64)>>,
    /// The index of the pool that the scenario's agent rolls.
    own: Option<usize>,
}

impl PoolOdds {
    /// Seat 1's best gear with each number of blue dice.
    fn by_blue(rules: &Rules, stance: Stance, own: Option<u8>) -> Self {
        Self::of(rules, with_best_gear(rules, stance, own).collect(), own, |pool| format!("{} blue", pool.blue))
    }

    /// Two blue dice with each smaller number of yellow dice, followed by the pools of `by_blue`.
    fn by_both(rules: &Rules, stance: Stance, own: Option<u8>) -> Self {
        let (blue, most_yellow) = (rules.max_blue.min(2) as u8, rules.party.gear[0].yellow_dice() as u8);
        let pools =
            (0..most_yellow).map(|yellow| Pool { blue, yellow, stance }).chain(with_best_gear(rules, stance, own));
        Self::of(rules, pools.collect(), own, |pool| format!("{} blue, {} yellow", pool.blue, pool.yellow))
    }

    fn of(rules: &Rules, pools: Vec<Pool>, own: Option<u8>, label: fn(Pool) -> String) -> Self {
        let (labels, odds) = pools.iter().map(|&pool| (label(pool), rules.dice.odds(pool))).unzip();
        Self { labels, odds, own: pools.iter().rposition(|pool| Some(pool.blue) == own) }
    }

    fn chance(&self, pool: usize, happens: impl Fn(&Roll) -> bool) -> f64 {
        self.odds[pool].iter().filter(|(roll, _)| happens(roll)).map(|(_, chance)| chance).sum()
    }

    /// A table of the distribution of `count` for each pool. Counts of `last` or more share the last column.
    fn counts(&self, name: &str, title: &str, what: &str, last: usize, count: fn(&Roll) -> u8) -> ExactTable {
        let columns = [numbered(0..last), vec![format!("{last}+")]].concat();
        let table = ExactTable::odds(name, title, ("Pool", self.labels.clone()), (what, columns), |pool, column| {
            self.chance(pool, |roll| usize::from(count(roll)).min(last) == column)
        });
        ExactTable { own_row: self.own, ..table }
    }

    /// A table of each pool's chance of landing on each cell of the Trouble List.
    fn cells(&self) -> ExactTable {
        let label = |name, row| format!("{name} {row}{}", if row == ROWS { "+" } else { "" });
        let cells = TABLES.iter().flat_map(|(name, _)| (1..=ROWS).map(move |row| label(name, row))).collect();
        let title = "The cell of the Trouble List that a roll lands on";
        let table = ExactTable::odds("cells", title, ("Cell", cells), ("Pool", self.labels.clone()), |cell, pool| {
            let (red, row) = (cell / ROWS + 1, cell % ROWS + 1);
            self.chance(pool, |roll| usize::from(roll.red) == red && usize::from(roll.trouble).min(ROWS) == row)
        });
        ExactTable { own_column: self.own, ..table }
    }
}

fn with_best_gear(rules: &Rules, stance: Stance, own: Option<u8>) -> impl Iterator<Item = Pool> {
    let yellow = rules.party.gear[0].yellow_dice() as u8;
    let most = MOST_BLUE.min(rules.max_blue) as u8;
    (0..=most).chain(own.filter(|own| *own > most)).map(move |blue| Pool { blue, yellow, stance })
}
