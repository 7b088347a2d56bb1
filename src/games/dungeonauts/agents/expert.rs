//! The expert: weighs each haul and each week's gigs by their odds, and rehearses the rest of its habits.

use super::choices::{Choices, Smuggle, preferences};
use crate::dice::{Chance, Streams};
use crate::engine::{Control, Stopped};
use crate::games::agents::{Dilemma, Rehearsed, rehearse};
use crate::games::dungeonauts::parameters::Rules;
use crate::games::dungeonauts::rules::company::Company;
use crate::games::dungeonauts::rules::employee::{Advance, HACKER, MANAGER};
use crate::games::dungeonauts::rules::event::Event;
use crate::games::dungeonauts::rules::season;
use crate::model::Log;

/// The most rolls that are rehearsed for one case.
const BUDGET: u64 = 300_000_000;

pub const IN_A_SEASON: [Dilemma<Choices>; 7] = [
    Dilemma {
        choice: "takes",
        ways: &[("the gigs that should pay", |it| it.is_choosy = true), ("every gig", |it| it.is_choosy = false)],
    },
    Dilemma {
        choice: "moves",
        ways: &[
            ("as the Financier suggests", |it| it.follow = Chance::new(1.0)),
            ("as it pleases", |it| it.follow = Chance::new(0.0)),
        ],
    },
    Dilemma {
        choice: "smuggles",
        ways: &[
            ("nothing", |it| (it.smuggle, it.boldness) = (Smuggle::Never, 0.0)),
            ("only good bets", |it| (it.smuggle, it.boldness) = (Smuggle::ByTheOdds, 0.0)),
            ("near-even bets too", |it| (it.smuggle, it.boldness) = (Smuggle::ByTheOdds, 1.0)),
            ("poor bets too", |it| (it.smuggle, it.boldness) = (Smuggle::ByTheOdds, 2.0)),
            ("bad bets too", |it| (it.smuggle, it.boldness) = (Smuggle::ByTheOdds, 5.0)),
            ("everything", |it| (it.smuggle, it.boldness) = (Smuggle::Always, 0.0)),
        ],
    },
    Dilemma {
        choice: "advances",
        ways: &[
            ("by raising stats first", |it| it.advance = preferences(&[Advance::Stat, Advance::Heal])),
            ("by healing first", |it| it.advance = preferences(&[Advance::Heal, Advance::Stat])),
            ("towards retirement", |it| it.advance = preferences(&[Advance::Stat, Advance::Heal, Advance::Retire])),
        ],
    },
    Dilemma {
        choice: "puts spare cash",
        ways: &[
            ("in the bank", |it| (it.investments, it.reserve) = (0, Choices::THRIFTY.reserve)),
            ("into one investment a week while 30 is left", |it| (it.investments, it.reserve) = (1, 30)),
            ("into one investment a week while 5 is left", |it| (it.investments, it.reserve) = (1, 5)),
            ("into three investments a week while 15 is left", |it| (it.investments, it.reserve) = (3, 15)),
        ],
    },
    Dilemma {
        choice: "answers a rival's offer",
        ways: &[("with a farewell", |it| it.counter_offer = false), ("with a raise", |it| it.counter_offer = true)],
    },
    Dilemma {
        choice: "keeps staff",
        ways: &[
            ("until they are injured", |it| it.fire_at = 1),
            ("until they hold 2 injuries", |it| it.fire_at = 2),
            ("until they hold 3 injuries", |it| it.fire_at = 3),
            ("through any injury", |it| it.fire_at = 0),
        ],
    },
];

/// Counts events, which are about one for each roll.
#[derive(Default)]
pub struct Rolls(u64);

impl Log<Event> for Rolls {
    #[inline]
    fn tell(&mut self, _: Event) {
        self.0 += 1;
    }
}

/// Survival comes first. Cash counts for a little, and less the more of it there is.
pub fn habits(
    rules: &Rules,
    control: &Control,
    play: impl Fn(&Choices, Streams, &mut Rolls) -> season::Outcome,
) -> Result<Choices, Stopped> {
    let start = Choices { smuggle: Smuggle::ByTheOdds, is_choosy: true, fire_at: 2, ..Choices::THRIFTY };
    rehearse(start, &IN_A_SEASON, BUDGET, control, |habits, streams| {
        let mut rolls = Rolls::default();
        let season::Outcome { win, weeks, cash, .. } = play(habits, streams, &mut rolls);
        let (time_survived, wealth) =
            (weeks as f64 / f64::from(rules.setup.weeks), cash as f64 / (50.0 + cash.abs() as f64));
        Rehearsed { score: f64::from(u8::from(win)) + 0.1 * time_survived + 0.1 * wealth, rolls: rolls.0 }
    })
}

/// This week's choices. Late in the season, nothing that takes weeks to pay for itself is worth its price.
#[inline(never)]
pub fn adapt(rules: &Rules, company: &Company, choices: &mut Choices) {
    const PAYBACK_WEEKS: i32 = 2;
    let weeks_left = rules.setup.weeks - company.week;
    choices.counter_offer &= weeks_left > rules.staff.notice_weeks + PAYBACK_WEEKS;
    if weeks_left <= PAYBACK_WEEKS {
        (choices.fire_at, choices.investments) = (0, 0);
    }
    if choices.is_choosy && !is_worth_working(rules, company) {
        choices.max_gigs = 0;
    }
}

/// In how many ways out of 36 two dice and a modifier fall in each band, worked out fast enough for every haul.
#[inline]
pub fn bands(rules: &Rules, modifier: i32) -> [i32; 3] {
    let reaching =
        |total: i32| [36, 35, 33, 30, 26, 21, 15, 10, 6, 3, 1, 0][(total - modifier - 2).clamp(0, 11) as usize];
    [reaching(rules.strong_on), reaching(rules.weak_on) - reaching(rules.strong_on), 36 - reaching(rules.weak_on)]
}

/// The chances of the three bands for a move at this modifier, if every suggestion is followed.
fn chances(rules: &Rules, modifier: i32) -> [f32; 3] {
    let (suggested, plain, rate) = (
        bands(rules, modifier + rules.suggestion_bonus),
        bands(rules, modifier),
        rules.suggestion_rate.probability() as f32,
    );
    [0, 1, 2].map(|band| (rate * suggested[band] as f32 + (1.0 - rate) * plain[band] as f32) / 36.0)
}

#[inline(never)]
pub fn should_smuggle(rules: &Rules, company: &Company, choices: &Choices, haul: i64, duty: i64) -> bool {
    let [_, weak, miss] = chances(rules, company.staff[MANAGER].stat + rules.party.tags.customs);
    let season_left = 1.0 - company.week as f32 / rules.setup.weeks as f32;
    weak * ((duty + 1) / 2) as f32 + miss * haul as f32 <= duty as f32 + choices.boldness * season_left
}

/// Whether a gig this week can be expected to bring in more than its complications cost.
fn is_worth_working(rules: &Rules, company: &Company) -> bool {
    let (gigs, crew) = (&rules.gigs, &company.staff[HACKER..=HACKER + rules.party.dungeonauts]);
    let ability = crew.iter().map(|employee| employee.stat - employee.injuries).sum::<i32>() as f32 / crew.len() as f32;
    let [strong, weak, miss] = chances(rules, (ability + 100.5) as i32 - 100 + gigs.modifier[company.jobs]);
    // Moves are made until so many misses; this follows the chance of each count of them so far.
    let (moves, mut afloat, mut made) = (gigs.moves[company.jobs], [0.0; 4], 0.0);
    afloat[0] = 1.0;
    for _ in 0..moves {
        made += afloat.iter().sum::<f32>();
        afloat = [0, 1, 2, 3].map(|misses| match misses {
            _ if misses as i32 >= gigs.strikes => 0.0,
            0 => afloat[0] * (1.0 - miss),
            3 if gigs.strikes > 4 => afloat[3] + afloat[2] * miss,
            _ => afloat[misses] * (1.0 - miss) + afloat[misses - 1] * miss,
        });
    }
    let haul = (company.gig_pay + rules.party.tags.haul) as f32 + strong * (moves * gigs.loot) as f32;
    afloat.iter().sum::<f32>() * haul >= made * weak * gigs.complication as f32
}
