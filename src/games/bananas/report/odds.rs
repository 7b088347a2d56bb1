//! The exact odds of single rolls.

use crate::games::bananas::parameters::{Rules, TABLES};
use crate::games::bananas::rules::roll::{Pool, Roll, Stance};
use crate::games::bananas::rules::trouble_list::ROWS;
use crate::model::{ExactTable, numbered};

const MOST_BLUE: i32 = 8;

/// For the first seat's best gear with each number of blue dice, and for each number of yellow dice with two blue.
/// `own_blue` is how many the agent rolls, if that is always the same.
pub fn tables(rules: &Rules, own_blue: Option<i32>) -> Vec<ExactTable> {
    let (mut tables, own) = (Vec::new(), own_blue.map(|blue| blue.min(rules.max_blue) as u8));
    for (stance, suffix, when) in [
        (Stance::Normal, "", ""),
        (Stance::Hindered, "_hindered", ", when hindered"),
        (Stance::Banana, "_banana", ", with the banana"),
    ] {
        let (name, title) = (format!("successes{suffix}"), format!("Successes left after the Trouble List{when}"));
        tables.push(Hands::by_both(rules, stance, own).counts(&name, &title, "Successes", 10, |roll| roll.kept));
        if stance != Stance::Hindered {
            let (name, title) = (format!("trouble{suffix}"), format!("Trouble from one roll{when}"));
            tables.push(Hands::by_blue(rules, stance, own).counts(&name, &title, "Trouble", 7, |roll| roll.trouble));
        }
    }
    tables.push(Hands::by_blue(rules, Stance::Normal, own).cells());
    tables
}

/// Some pools, each with its label and its odds.
struct Hands {
    labels: Vec<String>,
    odds: Vec<Vec<(Roll, f64)>>,
    /// The position of the scenario's own.
    own: Option<usize>,
}

impl Hands {
    fn by_blue(rules: &Rules, stance: Stance, own: Option<u8>) -> Self {
        Self::of(rules, with_best_gear(rules, stance, own).collect(), own, |pool| format!("{} blue", pool.blue))
    }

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

    fn chance(&self, hand: usize, happens: impl Fn(&Roll) -> bool) -> f64 {
        self.odds[hand].iter().filter(|(roll, _)| happens(roll)).map(|(_, chance)| chance).sum()
    }

    /// Counts from `last` up share a column.
    fn counts(&self, name: &str, title: &str, what: &str, last: usize, count: fn(&Roll) -> u8) -> ExactTable {
        let columns = [numbered(0..last), vec![format!("{last}+")]].concat();
        let table = ExactTable::odds(name, title, ("Pool", self.labels.clone()), (what, columns), |hand, column| {
            self.chance(hand, |roll| usize::from(count(roll)).min(last) == column)
        });
        ExactTable { own_row: self.own, ..table }
    }

    fn cells(&self) -> ExactTable {
        let label = |name, row| format!("{name} {row}{}", if row == ROWS { "+" } else { "" });
        let cells = TABLES.iter().flat_map(|(name, _)| (1..=ROWS).map(move |row| label(name, row))).collect();
        let title = "The cell of the Trouble List that a roll lands on";
        let table = ExactTable::odds("cells", title, ("Cell", cells), ("Pool", self.labels.clone()), |cell, hand| {
            let (red, row) = (cell / ROWS + 1, cell % ROWS + 1);
            self.chance(hand, |roll| usize::from(roll.red) == red && usize::from(roll.trouble).min(ROWS) == row)
        });
        ExactTable { own_column: self.own, ..table }
    }
}

fn with_best_gear(rules: &Rules, stance: Stance, own: Option<u8>) -> impl Iterator<Item = Pool> {
    let yellow = rules.party.gear[0].yellow_dice() as u8;
    let most = MOST_BLUE.min(rules.max_blue) as u8;
    (0..=most).chain(own.filter(|own| *own > most)).map(move |blue| Pool { blue, yellow, stance })
}
