//! The parameters of Dungeons & Bananas: declares each scenario key with its default and range, and reads the keys into
//! `Rules`.

mod dice;
mod effects;
mod trouble_list;

pub use dice::DiceRules;
pub use trouble_list::{TABLES, printed_list};

use std::sync::Arc;

use super::rules::gear::{Gear, MAX_ITEMS, MAX_RANK, Ranks};
use super::rules::party::{MAX_PLAYERS, Party};
use super::rules::pools::Pools;
use super::rules::roll::MAX_BLUE;
use super::rules::trouble_list::TroubleList;
use crate::language::data::DiceSum;
use crate::params::variables;
use crate::params::{Formula, Listing, Section, Sheet, words};

words! {
    pub enum Mode { Challenge, Adventure, Campaign }

    /// When the roll that empties the pile wins.
    pub enum Finish {
        /// Only if neither its cell of the Trouble List nor the trouble limit loses the challenge.
        TroubleFirst,
        /// After its cell of the Trouble List is played, even if its trouble passes the limit.
        ListThenWin,
        /// At once, which is the book's literal order of steps.
        WinFirst,
    }

    pub enum Payout { Pile, Rolled }

    pub enum SpendOn { Others, Anyone }
}

variables! {
    pub struct FormulaVariables in FORMULA_SCOPE
        "for the pile, the limit and the round's trouble, as each challenge begins",
        words &[],
    {
        players "Players at the table",
        place "The place, from 1",
        places "Places in the adventure",
        last_place "Whether this is the last place",
        challenge "The challenge's number in the adventure, from 1",
        losses "Challenges lost so far",
        adventure "The adventure's number in a campaign, from 1",
    }
}

pub struct Rules {
    pub mode: Mode,
    pub players: usize,
    /// The party as it first sets out.
    pub party: Party,
    pub setup: Setup,
    pub targets: Targets,
    pub boss_extra: i32,
    pub max_blue: i32,
    pub max_rounds: i32,
    pub finish: Finish,
    pub dice: DiceRules,
    pub pools: Arc<Pools>,
    pub trouble_list: TroubleList,
    pub journey: Journey,
    pub prices: Prices,
}

pub struct Setup {
    pub places: i32,
    pub adventures: i32,
}

/// The formulas for a challenge's starting pile, its trouble limit, and the trouble that each round adds.
pub struct Targets {
    pub pile_per_player: Formula,
    pub pile_extra: Formula,
    pub limit_per_player: Formula,
    pub limit_extra: Formula,
    pub round_trouble: Formula,
}

/// How an adventure goes from one challenge to the next.
pub struct Journey {
    pub travel: DiceSum,
    pub pile_growth: DiceSum,
    pub pile_growth_per_player: DiceSum,
    pub max_losses: i32,
    pub payout: Payout,
}

/// The prices, in stones, and the limits on spending between challenges.
pub struct Prices {
    pub spend_on: SpendOn,
    pub unmark: i32,
    pub item: i32,
    pub max_item_rank: i32,
    pub max_items: i32,
    pub heal_grave: i32,
    pub heal_lasting: i32,
}

impl Rules {
    pub fn read(mode: Mode, sheet: &mut Sheet<'_>) -> Self {
        let party = sheet.under(Section::Party, read_party);
        let trouble_list = trouble_list::read(party.players, sheet);
        let (targets, dice) = (Targets::read(sheet), DiceRules::read(&trouble_list, sheet));
        Self {
            mode,
            players: party.players,
            party,
            setup: sheet.under(Section::Setup, |sheet| Setup::read(mode, sheet)),
            targets,
            pools: Pools::shared(&dice),
            dice,
            trouble_list,
            max_blue: sheet
                .assumed("rules.max_blue", "Most blue dice in one roll; the book allows any number")
                .whole(MAX_BLUE, 0..=MAX_BLUE),
            finish: sheet
                .ruling("rules.finish", "Whether the roll that empties the pile can still lose by its trouble")
                .choice(Finish::TroubleFirst),
            max_rounds: sheet
                .assumed("rules.max_rounds", "A challenge still open after this many rounds has stalled, and is lost")
                .whole(100, 1..=1000),
            boss_extra: sheet.listed_as(Listing::HouseRule, |sheet| {
                sheet.assumed("rules.boss_extra", "Stones added to the pile at the last place").whole(0, -1000..=1000)
            }),
            journey: sheet.used_if(mode != Mode::Challenge, Journey::read),
            prices: sheet.used_if(mode != Mode::Challenge, Prices::read),
        }
    }

    /// The trouble limit, if it is the same in every challenge.
    pub fn fixed_limit(&self) -> Option<i32> {
        Some(self.targets.limit_per_player.fixed()? * self.players as i32 + self.targets.limit_extra.fixed()?)
    }
}

fn read_party(sheet: &mut Sheet<'_>) -> Party {
    let players = sheet.assumed("party.players", "Players at the table").whole(4, 1..=MAX_PLAYERS as i32) as usize;
    let (ranks, count) = (|| 1..=MAX_RANK, || 0..=MAX_ITEMS);
    let traits =
        sheet.printed("party.traits", "The ranks of each player's traits").wholes(&[3, 2, 1], ranks(), count());
    let items = sheet.printed("party.items", "The ranks of each player's items").wholes(&[2, 1], ranks(), count());
    let gear = |traits: &[i32], items: &[i32]| Gear::new(Ranks::of(traits), Ranks::of(items));
    let seats = std::array::from_fn(|seat| {
        let read = |sheet: &mut Sheet<'_>| {
            let key = |what| format!("party.seats.{}.{what}", seat + 1);
            gear(
                &sheet.assumed(&key("traits"), "One player's own trait ranks").wholes(&traits, ranks(), count()),
                &sheet.assumed(&key("items"), "One player's own item ranks").wholes(&items, ranks(), count()),
            )
        };
        sheet.used_if(seat < players, |sheet| sheet.listed_as(Listing::Seat(seat + 1), read))
    });
    Party::new(players, seats)
}

impl Setup {
    fn read(mode: Mode, sheet: &mut Sheet<'_>) -> Self {
        Self {
            places: sheet.used_if(mode != Mode::Challenge, |sheet| {
                sheet
                    .printed("setup.places", "Places on the adventure's list: 10 for a short game, 20 for a long one")
                    .whole(10, 1..=1000)
            }),
            adventures: sheet.used_if(mode == Mode::Campaign, |sheet| {
                sheet.assumed("setup.adventures", "Adventures in a campaign").whole(5, 1..=100)
            }),
        }
    }
}

impl Targets {
    /// Whether any of the formulas rolls dice.
    pub fn have_dice(&self) -> bool {
        let Self { pile_per_player, pile_extra, limit_per_player, limit_extra, round_trouble } = self;
        [pile_per_player, pile_extra, limit_per_player, limit_extra, round_trouble].into_iter().any(Formula::has_dice)
    }

    fn read(sheet: &mut Sheet<'_>) -> Self {
        let (pile_extra, limit_extra) = sheet.listed_as(Listing::HouseRule, |sheet| {
            let mut extra = |key, meaning| sheet.assumed(key, meaning).formula(0, -1000..=1000, &FORMULA_SCOPE);
            (
                extra("rules.pile_extra", "Stones added to the pile; a late challenge is an early one with more"),
                extra("rules.limit_extra", "Added to the trouble limit"),
            )
        });
        Self {
            pile_per_player: sheet
                .printed("rules.pile_per_player", "Stones in the first challenge pile, per player")
                .formula(4, 0..=1000, &FORMULA_SCOPE),
            pile_extra,
            limit_per_player: sheet
                .printed("rules.limit_per_player", "Trouble that a challenge can take, per player; more loses it")
                .formula(4, 0..=1000, &FORMULA_SCOPE),
            limit_extra,
            round_trouble: sheet.printed("rules.round_trouble", "Trouble per player at the end of each round").formula(
                1,
                0..=1000,
                &FORMULA_SCOPE,
            ),
        }
    }
}

impl Journey {
    fn read(sheet: &mut Sheet<'_>) -> Self {
        Self {
            travel: sheet.printed("rules.travel", "Places moved between challenges; at least 1").dice("1d6"),
            pile_growth: sheet
                .printed("rules.pile_growth", "Stones added to the previous challenge's starting pile")
                .dice("1d6"),
            pile_growth_per_player: sheet.listed_as(Listing::HouseRule, |sheet| {
                sheet.assumed("rules.pile_growth_per_player", "More pile growth, rolled once for each player").dice(0)
            }),
            max_losses: sheet
                .printed("rules.max_losses", "The number of the lost challenge that loses the adventure")
                .whole(3, 1..=1000),
            payout: sheet
                .ruling("rules.payout", "What a win shares out: the whole trouble pile, or only what dice made")
                .choice(Payout::Pile),
        }
    }
}

impl Prices {
    fn read(sheet: &mut Sheet<'_>) -> Self {
        Self {
            spend_on: sheet
                .ruling(
                    "rules.spend_on",
                    "Whom stones may unmark and buy for; a lone player may always help themselves",
                )
                .choice(SpendOn::Others),
            unmark: sheet
                .printed("rules.unmark_cost", "Stones per rank to unmark a trait or an item")
                .whole(1, 0..=1000),
            item: sheet.printed("rules.item_cost", "Stones per rank for a new item").whole(2, 0..=1000),
            max_item_rank: sheet
                .printed("rules.max_item_rank", "The highest rank of item that can be bought")
                .whole(2, 0..=MAX_RANK),
            max_items: sheet
                .assumed("rules.max_items", "Nobody is bought an item while holding this many, marked or not")
                .whole(4, 0..=MAX_ITEMS as i32),
            heal_grave: sheet.printed("rules.heal_grave", "Stones to heal a grave injury").whole(5, 0..=1000),
            heal_lasting: sheet.printed("rules.heal_lasting", "Stones to heal a lasting injury").whole(10, 0..=1000),
        }
    }
}
