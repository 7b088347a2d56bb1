//! The expert: weighs each haul and each week's gigs by their odds, and rehearses the rest of its habits.

use super::Table;
use super::employee::{HACKER, MANAGER};
use super::odds::bands;
use super::policy::{Advance, Plan, preferences};
use super::rules::Rules;
use super::season::{Company, Outcome};
use crate::dice::Chance;
use crate::engine::{Control, Stopped};
use crate::games::agents::rehearse;

pub fn habits(table: &Table, control: &Control) -> Result<Plan, Stopped> {
    let changes: [fn(&mut Plan); _] = [
        |plan| plan.boldness = 2.0,
        |plan| plan.boldness = 5.0,
        |plan| plan.boldness = 0.0,
        |plan| plan.smuggle = Some(true),
        |plan| plan.smuggle = Some(false),
        |plan| plan.is_choosy = false,
        |plan| plan.advance = preferences(&[Advance::Heal, Advance::Stat]),
        |plan| plan.advance = preferences(&[Advance::Stat, Advance::Heal, Advance::Retire]),
        |plan| plan.counter_offer = true,
        |plan| plan.fire_at = 0,
        |plan| plan.fire_at = 3,
        |plan| plan.fire_at = 1,
        |plan| (plan.investments, plan.reserve) = (1, 30),
        |plan| (plan.investments, plan.reserve) = (1, 5),
        |plan| (plan.investments, plan.reserve) = (3, 15),
        |plan| plan.follow = Chance::new(0.0),
    ];
    // Survival comes first. Cash counts for a little, and less the more of it there is.
    let (rules, weeks) = (&table.rules, f64::from(table.rules.weeks));
    let score = |played: Outcome| {
        f64::from(u8::from(played.win))
            + 0.1 * played.weeks as f64 / weeks
            + 0.1 * played.cash as f64 / (50.0 + played.cash.abs() as f64)
    };
    let length =
        rules.weeks as u64 * (10 + rules.gigs.offered.most() as u64 * (2 + rules.gigs.moves.most() as u64)) / 2;
    let start = Plan { smuggle: None, boldness: 1.0, is_choosy: true, fire_at: 2, ..Plan::THRIFTY };
    rehearse(start, &changes, length, control, |habits, streams| score(table.play(*habits, streams, ())))
}

/// This week's plan. Late in the season, nothing that takes weeks to pay for itself is worth its price.
#[inline(never)]
pub fn adapt(rules: &Rules, company: &Company, plan: &mut Plan) {
    const PAYBACK_WEEKS: i32 = 2;
    let weeks_left = rules.weeks - company.week;
    plan.counter_offer &= weeks_left > rules.staff.notice_weeks + PAYBACK_WEEKS;
    if weeks_left <= PAYBACK_WEEKS {
        (plan.fire_at, plan.investments) = (0, 0);
    }
    if plan.is_choosy && !is_worth_working(rules, company) {
        plan.max_gigs = 0;
    }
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
pub fn should_smuggle(rules: &Rules, company: &Company, plan: &Plan, haul: i64, duty: i64) -> bool {
    let [_, weak, miss] = chances(rules, company.staff[MANAGER].stat + rules.tags.customs);
    let season_left = 1.0 - company.week as f32 / rules.weeks as f32;
    weak * ((duty + 1) / 2) as f32 + miss * haul as f32 <= duty as f32 + plan.boldness * season_left
}

/// Whether a gig this week can be expected to bring in more than its complications cost.
fn is_worth_working(rules: &Rules, company: &Company) -> bool {
    let (gigs, crew) = (&rules.gigs, &company.staff[HACKER..=HACKER + rules.staff.dungeonauts]);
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
    let haul = (company.gig_pay + rules.tags.haul) as f32 + strong * (moves * gigs.loot) as f32;
    afloat.iter().sum::<f32>() * haul >= made * weak * gigs.complication as f32
}
