//! The Trouble List: six tables of five cells, each a list of effects in words.

use std::sync::{Arc, LazyLock};

use super::hindrance::{Hindrances, Span};
use super::party::{MAX_PLAYERS, Seat, Whose};
use super::pool::MAX_BLUE;
use crate::params::{Kind, Listing, Sheet, Value, Vocabulary};

pub const ROWS: usize = 5;

/// The tables by red face, as printed.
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

static EFFECTS: LazyLock<Arc<Vocabulary>> =
    LazyLock::new(|| Vocabulary::new("effect", FORMS, |words| Effect::parse(words).is_some()));

const FORMS: &[(&str, &str)] = &[
    ("lose", "The challenge is lost"),
    ("end round", "The players yet to act this round are skipped"),
    ("add 3 stones now", "The challenge pile grows by 0 to 100 stones, or by `trouble`: the trouble just rolled"),
    ("add 3 stones next round", "The same, when the next round starts"),
    ("cancel 4s", "Dice of any colour showing this face give no success"),
    ("cancel successes", "The roll gives no successes"),
    ("hinder self next roll", "Hinders `self`, `neighbour` (the next player to roll) or `all` for their next roll"),
    ("hinder all this round", "The same for the rest of the round"),
    ("hinder self this challenge", "The same for the rest of the challenge"),
    ("hinder self two challenges", "A grave injury: this challenge and the next, unless healed"),
    ("hinder self this adventure", "A lasting injury: the rest of the adventure, unless healed"),
    ("mark party lowest item", "Marks the lowest unmarked item: the `party`'s or the roller's `own`"),
    ("erase own cheapest item", "Erases the cheapest item, `own` or `party`: marked before unmarked, then lowest rank"),
    ("erase party best item", "Erases the best item, `own` or `party`: highest rank, then marked before unmarked"),
    ("erase items worth trouble", "Erases the party's cheapest items until their ranks reach `trouble`, or a number"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Effect {
    Lose,
    EndRound,
    StonesNow(Amount),
    StonesNextRound(Amount),
    Cancel(Faces),
    Hinder(Whom, Span),
    Items(ItemEffect),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemEffect {
    MarkLowest(Whose),
    EraseCheapest(Whose),
    EraseBest(Whose),
    EraseWorth(Amount),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Whom {
    Roller,
    Next,
    All,
}

/// A number that may grow with the trouble just rolled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Amount {
    fixed: i32,
    per_trouble: i32,
}

/// A bit for each face of a die, 1 to 6.
pub type Faces = u8;
const ALL_FACES: Faces = 0b111_1110;

/// A cell's effects at one amount of trouble, added together so that play applies them without looking at each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell {
    pub loses: bool,
    pub ends_round: bool,
    pub cancels: Faces,
    pub stones_now: u16,
    pub stones_next_round: u16,
    /// By the roller's seat.
    pub hinders: [Hindrances; MAX_PLAYERS],
    pub items: Vec<ItemEffect>,
}

/// Room for every red face with every amount of trouble. It is a power of two, so a look-up needs no check.
pub const READINGS: usize = 8 * TROUBLES;
pub const TROUBLES: usize = (MAX_BLUE as usize + 2).next_power_of_two();

/// Where a red face and an amount of trouble are in a table of [`READINGS`].
#[inline(always)]
pub fn reading(red: u8, trouble: u8) -> usize {
    usize::from(trouble) % TROUBLES * 8 + usize::from(red) % 8
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TroubleList {
    pub is_played: bool,
    cells: Arc<[Cell; READINGS]>,
}

impl TroubleList {
    pub fn read(players: usize, sheet: &mut Sheet<'_>) -> Self {
        let on = sheet.printed("rules.trouble_list", "Whether the Trouble List's effects are played").switch(true);
        let table = |red: usize| {
            let (name, printed) = TABLES[red];
            let key = format!("rules.tables.{name}");
            let meaning =
                format!("The Trouble List on a red {}: the effects of 1, 2, 3, 4 and 5 or more trouble", red + 1);
            let kind = Kind::Phrase(EFFECTS.clone()).list(0..=8).list(ROWS..=ROWS);
            let table =
                sheet.listed_as(Listing::Table, |sheet| sheet.printed(&key, &meaning).value(&printed[..], kind));
            let parse = |phrase: &str| Effect::parse(&phrase.split(' ').collect::<Vec<_>>());
            let row = |phrases: &Value| phrases.items().iter().filter_map(Value::text).filter_map(parse).collect();
            table.items().iter().map(row).collect()
        };
        let tables: [Vec<Vec<Effect>>; 6] = std::array::from_fn(table);
        let mut cells = vec![Cell::default(); READINGS];
        for (red, rows) in (1..).zip(&tables).filter(|_| on) {
            for trouble in 1..TROUBLES {
                cells[reading(red, trouble as u8)] = Cell::new(players, &rows[trouble.min(ROWS) - 1], trouble as i32);
            }
        }
        Self { is_played: on, cells: Arc::<[Cell]>::from(cells).try_into().expect("a cell for each reading") }
    }

    #[inline(always)]
    pub fn cell(&self, red: u8, trouble: u8) -> &Cell {
        &self.cells[reading(red, trouble)]
    }
}

impl Cell {
    fn new(players: usize, effects: &[Effect], trouble: i32) -> Self {
        let mut cell = Self { ends_round: effects.contains(&Effect::EndRound), ..Self::default() };
        for &effect in effects {
            match effect {
                Effect::Lose => cell.loses = true,
                Effect::EndRound => {}
                Effect::StonesNow(amount) => cell.stones_now += amount.at(trouble) as u16,
                Effect::StonesNextRound(amount) => cell.stones_next_round += amount.at(trouble) as u16,
                Effect::Cancel(faces) => cell.cancels |= faces,
                Effect::Items(effect) => cell.items.push(effect),
                Effect::Hinder(whom, span) => {
                    for roller in 0..players {
                        let next = if cell.ends_round { 0 } else { (roller + 1) % players };
                        whom.seats(roller, next, players).for_each(|seat| cell.hinders[roller].add(seat, span));
                    }
                }
            }
        }
        cell
    }
}

impl Whom {
    fn seats(self, roller: Seat, next: Seat, players: usize) -> std::ops::Range<Seat> {
        match self {
            Self::Roller => roller..roller + 1,
            Self::Next => next..next + 1,
            Self::All => 0..players,
        }
    }
}

impl Amount {
    #[inline]
    pub fn at(self, trouble: i32) -> i32 {
        self.fixed + self.per_trouble * trouble
    }

    fn parse(word: &str) -> Option<Self> {
        match word {
            "trouble" => Some(Self { fixed: 0, per_trouble: 1 }),
            _ => {
                word.parse().ok().filter(|fixed| (0..=100).contains(fixed)).map(|fixed| Self { fixed, per_trouble: 0 })
            }
        }
    }
}

impl Effect {
    fn parse(words: &[&str]) -> Option<Self> {
        let whose = |word: &str| match word {
            "own" => Some(Whose::Own),
            "party" => Some(Whose::Party),
            _ => None,
        };
        Some(match *words {
            ["lose"] => Self::Lose,
            ["end", "round"] => Self::EndRound,
            ["add", amount, "stone" | "stones", "now"] => Self::StonesNow(Amount::parse(amount)?),
            ["add", amount, "stone" | "stones", "next", "round"] => Self::StonesNextRound(Amount::parse(amount)?),
            ["cancel", "successes"] => Self::Cancel(ALL_FACES),
            ["cancel", faces] => {
                Self::Cancel(1 << faces.strip_suffix('s')?.parse::<u8>().ok().filter(|face| (1..=6).contains(face))?)
            }
            ["mark", owner, "lowest", "item"] => Self::Items(ItemEffect::MarkLowest(whose(owner)?)),
            ["erase", owner, "cheapest", "item"] => Self::Items(ItemEffect::EraseCheapest(whose(owner)?)),
            ["erase", owner, "best", "item"] => Self::Items(ItemEffect::EraseBest(whose(owner)?)),
            ["erase", "items", "worth", amount] => Self::Items(ItemEffect::EraseWorth(Amount::parse(amount)?)),
            ["hinder", whom, how, long] => {
                let whom = match whom {
                    "self" => Whom::Roller,
                    "neighbour" | "neighbor" => Whom::Next,
                    "all" => Whom::All,
                    _ => return None,
                };
                let span = match [how, long] {
                    ["next", "roll"] => Span::NextRoll,
                    ["this", "round"] => Span::Round,
                    ["this", "challenge"] => Span::Challenge,
                    ["two", "challenges"] => Span::Grave,
                    ["this", "adventure"] => Span::Lasting,
                    _ => return None,
                };
                Self::Hinder(whom, span)
            }
            _ => return None,
        })
    }
}
