//! Reads the fixed agent's choices from the scenario's `policy` keys. That agent makes the same choices every day.

use super::choices::{Choices, CrossingRule, MAX_HELPERS, MAX_PUSH, Route, SpendFlow, Steer};
use crate::games::dymaxion::rules::terms::Mood;
use crate::params::Sheet;

pub fn read(is_crawl: bool, sheet: &mut Sheet<'_>) -> Choices {
    let flow = sheet
        .assumed("policy.flow", "What flow is spent on; a lone explorer can buy only advantage or auto")
        .choice(SpendFlow::Hoard);
    sheet.used_if(is_crawl, |sheet| Choices {
        flow,
        route: CrossingRule::Always(
            sheet.assumed("policy.route", "Whether to head for unvisited zones, or any land").choice(Route::Frontier),
        ),
        rest_at: sheet
            .assumed(
                "policy.rest_at",
                "Rest when anyone is down or the party holds this many steps; 0 never rests by choice",
            )
            .whole(4, 0..=1000),
        mood: sheet.assumed("policy.mood", "How the party drives").choice(Mood::Purposeful),
        helpers: sheet
            .assumed("policy.helpers", "Explorers who help with each task that can be helped with")
            .whole(1, 0..=MAX_HELPERS),
        push: sheet
            .assumed("policy.push", "Cycles of sleep skipped for an advantage in each race")
            .whole(0, 0..=MAX_PUSH),
        overdrive: sheet
            .assumed("policy.overdrive", "Whether to stake a step of fatigue on each exploration")
            .switch(false),
        steer: CrossingRule::Always(
            sheet
                .assumed("policy.steer", "How the navigator's skill is applied to the landscape die")
                .choice(Steer::None),
        ),
        ..Choices::CAREFUL
    })
}
