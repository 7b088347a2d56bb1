//! Reads the parameters of a single roll and of flow, which both modes use, and the setup of mode `attempts`.

use crate::games::dymaxion::rules::roll::Check;
use crate::games::dymaxion::rules::terms::Purchase;
use crate::params::{Origin, Sheet, words};

/// The most flow that any scenario lets an explorer hold.
pub const FLOW_LIMIT: i32 = 20;

words! {
    pub enum FlowLasts { UntilFailure, NextRoll }
}

#[derive(Clone, Copy)]
pub struct RollRules {
    pub flow_lasts: FlowLasts,
    pub flow_on: i32,
    pub max_flow: i32,
    pub extra_progress_on: i32,
    pub prolonged_failures: i32,
    /// By purchase: its price in flow.
    prices: [i32; 4],
}

impl RollRules {
    pub fn read(is_crawl: bool, sheet: &mut Sheet<'_>) -> Self {
        let price = |sheet: &mut Sheet<'_>, origin, purchase: Purchase, what: &str, default| {
            let (key, meaning) = (format!("rules.flow_prices.{purchase}"), format!("Flow that it costs to {what}"));
            let is_used = is_crawl || matches!(purchase, Purchase::Advantage | Purchase::Auto);
            sheet.used_if(is_used, |sheet| sheet.declare(origin, &key, &meaning).whole(default, 0..=FLOW_LIMIT))
        };
        Self {
            prices: [
                price(sheet, Origin::Printed, Purchase::Advantage, "buy an advantage on one's own roll", 1),
                price(sheet, Origin::Printed, Purchase::Assist, "give another's roll a bonus", 1),
                price(sheet, Origin::Ruling, Purchase::Heal, "heal a curber, which is read as every step of it", 3),
                price(
                    sheet,
                    Origin::Printed,
                    Purchase::Auto,
                    "succeed at a whole attempt without a roll; on a crawl, only at an exploration",
                    5,
                ),
            ],
            flow_on: sheet.printed("rules.flow_on", "A success with this total or more gains flow").whole(20, 1..=100),
            max_flow: sheet
                .printed("rules.max_flow", "The most flow that an explorer can hold")
                .whole(5, 0..=FLOW_LIMIT),
            flow_lasts: sheet
                .ruling(
                    "rules.flow_lasts",
                    "Whether flow adds to every roll, or only to the one after a roll that gained flow",
                )
                .choice(FlowLasts::UntilFailure),
            extra_progress_on: sheet
                .ruling(
                    "rules.extra_progress_on",
                    "A success with this total, or a natural 20, makes one more progress",
                )
                .whole(20, 1..=100),
            prolonged_failures: sheet
                .assumed("rules.prolonged_failures", "Failed rolls that fail an attempt with a resistance above 1")
                .whole(1, 1..=100),
        }
    }

    /// The flow that a purchase costs.
    #[inline]
    pub fn price(&self, purchase: Purchase) -> i32 {
        self.prices[purchase as usize]
    }
}

/// The parameters of mode `attempts`: how many attempts the lone explorer makes, and how hard each is.
pub struct Session {
    pub rolls: RollRules,
    pub attempts: i32,
    pub check: Check,
    pub resistance: i32,
}

impl Session {
    pub fn read(rolls: RollRules, sheet: &mut Sheet<'_>) -> Self {
        Self {
            rolls,
            attempts: sheet.assumed("setup.attempts", "Attempts in a session").whole(20, 1..=1000),
            check: Check {
                difficulty: sheet
                    .assumed("setup.difficulty", "6 is easy, 11 medium, 15 hard, 19 nightmare and 22 impossible")
                    .whole(11, 1..=100),
                bonus: sheet.assumed("setup.bonus", "Quality, skill and gear together").whole(3, -100..=100),
                advantage: sheet.assumed("setup.advantage", "Advantages less disadvantages").whole(0, -20..=20),
            },
            resistance: sheet.assumed("setup.resistance", "Progress that each attempt needs").whole(1, 1..=100),
        }
    }
}
