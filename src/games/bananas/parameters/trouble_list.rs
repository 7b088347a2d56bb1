//! Reads the Trouble List from a scenario: six tables of five cells, each a list of phrases that name effects. The
//! rulebook's tables are the defaults.

use super::effects::{self, EFFECTS};
use crate::games::bananas::rules::trouble_list::{Effect, ROWS, TroubleList};
use crate::params::{Kind, Listing, Origin, Settings, Sheet, Value};

/// Each table's name and cells as the rulebook prints them, in order of the red die's face.
pub const TABLES: [(&str, [&[&str]; ROWS]); 6] = [
    ("general", [&[], &[], &[], &[], &["lose"]]),
    (
        "stuff",
        [
            &["mark party lowest item"],
            &["erase own cheapest item"],
            &["erase own best item"],
            &["erase party best item"],
            &["erase items worth trouble"],
        ],
    ),
    (
        "damage",
        [
            &[],
            &["hinder self next roll"],
            &["hinder self this challenge"],
            &["hinder self two challenges"],
            &["hinder self this adventure"],
        ],
    ),
    (
        "reinforcements",
        [
            &[],
            &["add 3 stones next round"],
            &["add 3 stones now"],
            &["add 3 stones now", "add 3 stones next round"],
            &["add trouble stones now"],
        ],
    ),
    (
        "it_turns_out",
        [
            &[],
            &["cancel 4s"],
            &["cancel 4s", "cancel 5s"],
            &["cancel 4s", "cancel 5s", "cancel 6s"],
            &["cancel successes", "end round"],
        ],
    ),
    (
        "going_south",
        [
            &[],
            &["hinder neighbour next roll"],
            &["hinder all this round"],
            &["hinder all next roll"],
            &["hinder all this challenge"],
        ],
    ),
];

pub fn read(players: usize, sheet: &mut Sheet<'_>) -> TroubleList {
    let is_played = sheet.printed("rules.trouble_list", "Whether the Trouble List's effects are played").switch(true);
    let tables = sheet.listed_as(Listing::Table, |sheet| std::array::from_fn(|index| read_table(index, sheet)));
    TroubleList::new(players, is_played.then_some(&tables))
}

/// The rulebook's Trouble List, with none of a scenario's changes.
pub fn printed_list(players: usize) -> TroubleList {
    read(players, &mut Sheet::reading(&Settings::default()))
}

fn read_table(index: usize, sheet: &mut Sheet<'_>) -> Vec<Vec<Effect>> {
    let ((name, printed), red) = (TABLES[index], index + 1);
    let key = format!("rules.tables.{name}");
    let (origin, reading) = match name {
        "stuff" => (Origin::Ruling, "; where the book lets any item go, the least useful does"),
        _ => (Origin::Printed, ""),
    };
    let meaning = format!("The Trouble List on a red {red}: the effects of 1, 2, 3, 4 and 5 or more trouble{reading}");
    let kind = Kind::Phrase(EFFECTS.clone()).list(0..=8).list(ROWS..=ROWS);
    let table = sheet.declare(origin, &key, &meaning).value(&printed[..], kind);
    let parse = |phrase: &str| effects::parse(&phrase.split(' ').collect::<Vec<_>>());
    let row = |phrases: &Value| phrases.items().iter().filter_map(Value::text).filter_map(parse).collect();
    table.items().iter().map(row).collect()
}
