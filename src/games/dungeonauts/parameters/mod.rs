//! The parameters of Dungeonauts: declares each scenario key with its default and range, and reads the keys into
//! `Rules`. The rules draft gives no sums of money, so all such defaults are assumptions.

mod tags;

pub use tags::Effects;

use std::ops::RangeInclusive;

use super::rules::roll::{Band, ByBand};
use crate::dice::Chance;
use crate::error::Error;
use crate::params::variables;
use crate::params::{Declaration, Formula, Section, Sheet, Word};

pub const MAX_DUNGEONAUTS: usize = 10;
/// The range of a sum of money.
const MONEY: RangeInclusive<i32> = 0..=1000;
const SIGNED_MONEY: RangeInclusive<i32> = -1000..=1000;
const MODIFIER: RangeInclusive<i32> = -20..=20;

variables! {
    pub struct FormulaVariables in FORMULA_SCOPE "for the payment and a gig's pay, as each week begins", words &[], {
        week "The week, from 1",
        cash "Cash at the start of the week",
        dungeonauts "Dungeonauts on the staff",
        franchise_level "The franchise's level",
    }
}

pub struct Rules {
    pub party: Party,
    pub setup: Setup,
    pub strong_on: i32,
    pub weak_on: i32,

    pub max_stat: i32,
    pub suggestion_bonus: i32,
    pub suggestion_rate: Chance,
    pub highlight_rate: Chance,
    pub xp_per_level: i32,
    pub gigs: Gigs,
    pub money: Money,
    pub staff: Staff,
}

pub struct Party {
    pub stat: i32,
    pub dungeonauts: usize,
    /// The total effect of the tags of the ship, the dock and the port.
    pub tags: Effects,
}

pub struct Setup {
    /// The number of moves in mode `moves`.
    pub moves: i32,
    pub weeks: i32,
    pub cash: i32,
}

pub struct Gigs {
    pub per_dungeonaut: i32,
    pub offered: ByBand,
    pub pay: ByBand<Formula>,
    pub moves: ByBand,
    pub modifier: ByBand,
    pub strikes: i32,
    pub loot: i32,
    pub complication: i32,
}

pub struct Money {
    pub carries_cash: bool,
    pub credit_limit: i32,
    pub payment: ByBand<Formula>,
    pub duty_percent: i32,
    pub sale: ByBand,
    pub expenses: i32,
    pub wage: i32,
    pub raise: i32,
    pub hiring_cost: i32,
    pub investment: i32,
}

pub struct Staff {
    pub injury_rate: Chance,
    pub recovery_rate: Chance,
    pub max_injuries: i32,
    pub franchise_xp_per_level: i32,
    /// The lowest total of the headhunting dice that is an offer.
    pub offer_on: i32,
    pub notice_weeks: i32,
}

impl Rules {
    pub fn read(is_season: bool, sheet: &mut Sheet<'_>) -> Self {
        let strong_on = sheet.printed("rules.strong_on", "The lowest total that is a strong hit").whole(10, 1..=60);
        let weak_on = sheet.printed("rules.weak_on", "The lowest total that is a weak hit").whole(7, 1..=60);
        if weak_on > strong_on {
            let error =
                Error::new(format!("a weak hit starts at {weak_on}, which is above a strong hit's {strong_on}"));
            sheet.refuse_key(if weak_on == 7 { "rules.strong_on" } else { "rules.weak_on" }, None, error);
        }
        Self {
            party: sheet.under(Section::Party, |sheet| Party::read(is_season, sheet)),
            setup: sheet.under(Section::Setup, |sheet| Setup::read(is_season, sheet)),
            strong_on,
            weak_on,
            max_stat: sheet
                .assumed("rules.max_stat", "The highest that advancement can raise a stat")
                .whole(3, MODIFIER),
            suggestion_bonus: sheet
                .printed("rules.suggestion_bonus", "For following the Financier's suggestion")
                .whole(1, MODIFIER),
            suggestion_rate: sheet
                .assumed("rules.suggestion_rate", "The share of moves that come with a suggestion")
                .rate(0.5),
            highlight_rate: sheet.assumed("rules.highlight_rate", "The share of moves on a highlighted stat").rate(0.4),
            xp_per_level: sheet
                .printed("rules.xp_per_level", "Experience for an employee's advancement")
                .whole(5, 1..=1000),
            gigs: sheet.used_if(is_season, Gigs::read),
            money: sheet.used_if(is_season, Money::read),
            staff: sheet.used_if(is_season, |sheet| Staff::read(strong_on, sheet)),
        }
    }
}

impl Party {
    fn read(is_season: bool, sheet: &mut Sheet<'_>) -> Self {
        let stat = sheet
            .assumed("party.stat", "The modifier that stands for whichever stat a new employee rolls")
            .whole(1, MODIFIER);
        sheet.used_if(is_season, |sheet| Self {
            stat,
            dungeonauts: sheet
                .assumed("party.dungeonauts", "Dungeonauts, beside the one manager and the one hacker")
                .whole(2, 1..=MAX_DUNGEONAUTS as i32) as usize,
            tags: tags::read(sheet),
        })
    }
}

impl Setup {
    fn read(is_season: bool, sheet: &mut Sheet<'_>) -> Self {
        let moves =
            sheet.used_if(!is_season, |sheet| sheet.assumed("setup.moves", "Moves in a session").whole(20, 1..=1000));
        sheet.used_if(is_season, |sheet| Self {
            moves,
            weeks: sheet.assumed("setup.weeks", "Weeks in a season").whole(12, 1..=1000),
            cash: sheet.assumed("setup.cash", "Cash at the start").whole(10, SIGNED_MONEY),
        })
    }
}

/// Declares `KEY.strong`, `KEY.weak` and `KEY.miss`.
fn by_band<T>(
    sheet: &mut Sheet<'_>,
    key: &str,
    [what, roll]: [&str; 2],
    defaults: [i32; 3],
    read: fn(Declaration<'_, '_>, i32) -> T,
) -> ByBand<T> {
    ByBand(std::array::from_fn(|index| {
        let (band, result) = (Band::all()[index], ["a strong", "a weak", "a missed"][index]);
        read(sheet.assumed(&format!("{key}.{band}"), &format!("{what} after {result} {roll}")), defaults[index])
    }))
}

impl Gigs {
    fn read(sheet: &mut Sheet<'_>) -> Self {
        Self {
            per_dungeonaut: sheet
                .assumed("rules.gigs_per_dungeonaut", "The most gigs that each can work in a week")
                .whole(2, 0..=100),
            strikes: sheet.assumed("rules.strikes", "Misses that sink a gig").whole(2, 1..=100),
            loot: sheet.assumed("rules.loot", "Added to the haul by a strong hit").whole(1, MONEY),
            complication: sheet.assumed("rules.complication", "Paid at once on a weak hit").whole(1, MONEY),
            offered: by_band(sheet, "rules.gigs", ["Gigs on offer", "job roll"], [6, 3, 3], |it, n| {
                it.whole(n, 0..=100)
            }),
            pay: by_band(sheet, "rules.gig_pay", ["What a gig pays", "job roll"], [7, 6, 5], |it, n| {
                it.formula(n, MONEY, &FORMULA_SCOPE)
            }),
            moves: by_band(sheet, "rules.gig_moves", ["Moves in a gig", "job roll"], [3, 3, 4], |it, n| {
                it.whole(n, 0..=100)
            }),
            modifier: by_band(
                sheet,
                "rules.gig_modifier",
                ["Added to a gig's moves", "job roll"],
                [0, 0, -1],
                |it, n| it.whole(n, MODIFIER),
            ),
        }
    }
}

impl Money {
    fn read(sheet: &mut Sheet<'_>) -> Self {
        Self {
            carries_cash: sheet
                .ruling(
                    "rules.carry_cash",
                    "Whether cash carries over; if not, each week begins with the starting cash",
                )
                .switch(true),
            credit_limit: sheet
                .assumed("rules.credit_limit", "Owing more than this when the books are done is bankruptcy")
                .whole(20, MONEY),
            duty_percent: sheet.assumed("rules.duty_percent", "Customs duty, as a percentage of the haul").percent(25),
            expenses: sheet.assumed("rules.expenses", "Running costs each week").whole(1, MONEY),
            wage: sheet.assumed("rules.wage", "A new employee's weekly wage").whole(1, MONEY),
            raise: sheet.assumed("rules.raise", "What a raise or a counter-offer adds to a wage").whole(1, MONEY),
            hiring_cost: sheet.assumed("rules.hiring_cost", "Paid to replace an employee").whole(2, MONEY),
            investment: sheet.assumed("rules.investment", "Paid for one franchise XP").whole(2, MONEY),
            payment: by_band(sheet, "rules.payment", ["Owed this week", "debt roll"], [2, 5, 9], |it, n| {
                it.formula(n, MONEY, &FORMULA_SCOPE)
            }),
            sale: by_band(sheet, "rules.sale", ["Added to a haul", "sale"], [1, 0, -1], |it, n| {
                it.whole(n, SIGNED_MONEY)
            }),
        }
    }
}

impl Staff {
    fn read(strong_on: i32, sheet: &mut Sheet<'_>) -> Self {
        Self {
            injury_rate: sheet
                .assumed("rules.injury_rate", "The chance that a dungeonaut's miss on a gig injures them")
                .rate(0.25),
            recovery_rate: sheet.assumed("rules.recovery_rate", "The chance of healing one injury each week").rate(0.5),
            max_injuries: sheet
                .assumed("rules.max_injuries", "The most injuries at once; each is -1 on moves")
                .whole(3, 0..=100),
            franchise_xp_per_level: sheet
                .printed("rules.franchise_xp_per_level", "Investments for a franchise advancement")
                .whole(5, 1..=1000),
            offer_on: match sheet
                .ruling(
                    "rules.offer_on",
                    "The lowest total of the headhunting dice that is an offer; 0 is a strong hit",
                )
                .whole(0, 0..=60)
            {
                0 => strong_on,
                total => total,
            },
            notice_weeks: sheet.printed("rules.notice_weeks", "Weeks between an offer and leaving").whole(2, 0..=1000),
        }
    }
}
