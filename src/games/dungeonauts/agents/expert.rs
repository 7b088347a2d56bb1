//! The expert agent. It decides whether to smuggle each haul, and whether to work each week's gigs, by expected value.
//! It learns its other settings by hill climbing: it changes one habit at a time, and keeps a change if simulated
//! seasons score better.

use super::choices::{Choices, Smuggle, preferences};
use crate::dice::{Chance, Streams};
use crate::engine::{Control, Stopped};
use crate::games::agents::{HabitOptions, TrialScore, rehearse};
use crate::games::dungeonauts::parameters::Rules;
use crate::games::dungeonauts::rules::company::Company;
use crate::games::dungeonauts::rules::employee::{Advance, HACKER, MANAGER};
use crate::games::dungeonauts::rules::event::Event;
use crate::games::dungeonauts::rules::season;
use crate::model::Log;

/// The most rolls that are simulated while learning the habits for one case.
const ROLL_BUDGET: u64 = 300_000_000;

/// The search space: each habit that the expert learns, with its alternatives.
pub const SEASON_HABITS: [HabitOptions<Choices>; 7] = [
    HabitOptions {
        choice: "takes",
        ways: &[
            ("the gigs that should pay", |it| it.skips_losing_gigs = true),
            ("every gig", |it| it.skips_losing_gigs = false),
        ],
    },
    HabitOptions {
        choice: "moves",
        ways: &[
            ("as the Financier suggests", |it| it.follow = Chance::new(1.0)),
            ("as it pleases", |it| it.follow = Chance::new(0.0)),
        ],
    },
    HabitOptions {
        choice: "smuggles",
        ways: &[
            ("nothing", |it| (it.smuggle, it.experience_value) = (Smuggle::Never, 0.0)),
            ("only good bets", |it| (it.smuggle, it.experience_value) = (Smuggle::ByTheOdds, 0.0)),
            ("near-even bets too", |it| (it.smuggle, it.experience_value) = (Smuggle::ByTheOdds, 1.0)),
            ("poor bets too", |it| (it.smuggle, it.experience_value) = (Smuggle::ByTheOdds, 2.0)),
            ("bad bets too", |it| (it.smuggle, it.experience_value) = (Smuggle::ByTheOdds, 5.0)),
            ("everything", |it| (it.smuggle, it.experience_value) = (Smuggle::Always, 0.0)),
        ],
    },
    HabitOptions {
        choice: "advances",
        ways: &[
            ("by raising stats first", |it| it.advance = preferences(&[Advance::Stat, Advance::Heal])),
            ("by healing first", |it| it.advance = preferences(&[Advance::Heal, Advance::Stat])),
            ("towards retirement", |it| it.advance = preferences(&[Advance::Stat, Advance::Heal, Advance::Retire])),
        ],
    },
    HabitOptions {
        choice: "puts spare cash",
        ways: &[
            ("in the bank", |it| (it.investments, it.reserve) = (0, Choices::THRIFTY.reserve)),
            ("into one investment a week while 30 is left", |it| (it.investments, it.reserve) = (1, 30)),
            ("into one investment a week while 5 is left", |it| (it.investments, it.reserve) = (1, 5)),
            ("into three investments a week while 15 is left", |it| (it.investments, it.reserve) = (3, 15)),
        ],
    },
    HabitOptions {
        choice: "answers a rival's offer",
        ways: &[("with a farewell", |it| it.counter_offer = false), ("with a raise", |it| it.counter_offer = true)],
    },
    HabitOptions {
        choice: "keeps staff",
        ways: &[
            ("until they are injured", |it| it.fire_at = 1),
            ("until they hold 2 injuries", |it| it.fire_at = 2),
            ("until they hold 3 injuries", |it| it.fire_at = 3),
            ("through any injury", |it| it.fire_at = 0),
        ],
    },
];

/// Counts a season's events, as an estimate of its rolls, to charge against the training budget.
#[derive(Default)]
pub struct Rolls(u64);

impl Log<Event> for Rolls {
    #[inline]
    fn tell(&mut self, _: Event) {
        self.0 += 1;
    }
}

/// Learns the expert's habits. A season scores 1 for a win, plus up to 0.1 for the weeks survived, plus between -0.1
/// and 0.1 for the final cash, with diminishing returns.
pub fn habits(
    rules: &Rules,
    control: &Control,
    play: impl Fn(&Choices, Streams, &mut Rolls) -> season::Outcome,
) -> Result<Choices, Stopped> {
    let start = Choices { smuggle: Smuggle::ByTheOdds, skips_losing_gigs: true, fire_at: 2, ..Choices::THRIFTY };
    rehearse(start, &SEASON_HABITS, ROLL_BUDGET, control, |habits, streams| {
        let mut rolls = Rolls::default();
        let season::Outcome { win, weeks, cash, .. } = play(habits, streams, &mut rolls);
        let (time_survived, wealth) =
            (weeks as f64 / f64::from(rules.setup.weeks), cash as f64 / (50.0 + cash.abs() as f64));
        TrialScore { score: f64::from(u8::from(win)) + 0.1 * time_survived + 0.1 * wealth, rolls: rolls.0 }
    })
}

/// Adjusts the learnt choices for this week. Near the end of the season it stops counter-offers, firing and investment,
/// which take weeks to pay back. It may also turn down gigs that are expected to lose money.
#[inline(never)]
pub fn adapt(rules: &Rules, company: &Company, choices: &mut Choices) {
    const PAYBACK_WEEKS: i32 = 2;
    let weeks_left = rules.setup.weeks - company.week;
    choices.counter_offer &= weeks_left > rules.staff.notice_weeks + PAYBACK_WEEKS;
    if weeks_left <= PAYBACK_WEEKS {
        (choices.fire_at, choices.investments) = (0, 0);
    }
    if choices.skips_losing_gigs && !is_worth_working(rules, company) {
        choices.max_gigs = 0;
    }
}

/// How many of the 36 rolls of 2d6 give a strong hit, a weak hit and a miss at this modifier. It uses a table of
/// cumulative counts, because it is called for every haul.
#[inline]
pub fn bands(rules: &Rules, modifier: i32) -> [i32; 3] {
    let reaching =
        |total: i32| [36, 35, 33, 30, 26, 21, 15, 10, 6, 3, 1, 0][(total - modifier - 2).clamp(0, 11) as usize];
    [reaching(rules.strong_on), reaching(rules.weak_on) - reaching(rules.strong_on), 36 - reaching(rules.weak_on)]
}

/// The chances of a strong hit, a weak hit and a miss at this modifier, if each Financier's suggestion is followed.
fn chances(rules: &Rules, modifier: i32) -> [f32; 3] {
    let (suggested, plain, rate) = (
        bands(rules, modifier + rules.suggestion_bonus),
        bands(rules, modifier),
        rules.suggestion_rate.probability() as f32,
    );
    [0, 1, 2].map(|band| (rate * suggested[band] as f32 + (1.0 - rate) * plain[band] as f32) / 36.0)
}

/// Whether the expected cost of smuggling (half the duty on a weak hit, the whole haul on a miss) is no more than the
/// duty plus the value of the experience that the roll may earn the manager. That value falls linearly over the season.
#[inline(never)]
pub fn should_smuggle(rules: &Rules, company: &Company, choices: &Choices, haul: i64, duty: i64) -> bool {
    let [_, weak, miss] = chances(rules, company.staff[MANAGER].stat + rules.party.tags.customs);
    let season_left = 1.0 - company.week as f32 / rules.setup.weeks as f32;
    weak * ((duty + 1) / 2) as f32 + miss * haul as f32 <= duty as f32 + choices.experience_value * season_left
}

/// Whether a gig's expected haul is at least the expected cost of its complications. It is an approximation: every move
/// uses the crew's mean modifier, rounded.
fn is_worth_working(rules: &Rules, company: &Company) -> bool {
    let (gigs, crew) = (&rules.gigs, &company.staff[HACKER..=HACKER + rules.party.dungeonauts]);
    let ability = crew.iter().map(|employee| employee.stat - employee.injuries).sum::<i32>() as f32 / crew.len() as f32;
    let [strong, weak, miss] = chances(rules, (ability + 100.5) as i32 - 100 + gigs.modifier[company.jobs]);
    // An absorbing Markov chain on the number of misses: `gigs.strikes` of them sink (fail) the gig. `unsunk[n]` is the
    // chance of n misses so far with the gig not sunk, and `made` is the expected number of moves made. There are only
    // four states, so a gig that takes more than four misses to sink is treated as never sinking.
    let (moves, mut unsunk, mut made) = (gigs.moves[company.jobs], [0.0; 4], 0.0);
    unsunk[0] = 1.0;
    for _ in 0..moves {
        made += unsunk.iter().sum::<f32>();
        unsunk = [0, 1, 2, 3].map(|misses| match misses {
            _ if misses as i32 >= gigs.strikes => 0.0,
            0 => unsunk[0] * (1.0 - miss),
            3 if gigs.strikes > 4 => unsunk[3] + unsunk[2] * miss,
            _ => unsunk[misses] * (1.0 - miss) + unsunk[misses - 1] * miss,
        });
    }
    let haul = (company.gig_pay + rules.party.tags.haul) as f32 + strong * (moves * gigs.loot) as f32;
    unsunk.iter().sum::<f32>() * haul >= made * weak * gigs.complication as f32
}
