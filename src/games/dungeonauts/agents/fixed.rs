//! The fixed agent: reads its choices from the scenario's `policy` keys, and never varies them.

use super::choices::{Choices, MOST_GIGS, Smuggle, preferences};
use crate::games::dungeonauts::rules::employee::{ADVANCES, Advance};
use crate::params::Sheet;

pub fn read(is_season: bool, sheet: &mut Sheet<'_>) -> Choices {
    let follow = sheet.assumed("policy.follow", "The chance of following a suggestion").rate(1.0);
    let advance = sheet
        .assumed("policy.advance", "The advancements to take; the first that applies wins")
        .choices(&[Advance::Heal, Advance::Stat, Advance::Other], 0..=ADVANCES);
    sheet.used_if(is_season, |sheet| Choices {
        follow,
        advance: preferences(&advance),
        max_gigs: sheet.assumed("policy.max_gigs", "The most gigs to take in a week").whole(10, 0..=MOST_GIGS),
        smuggle: Smuggle::always_if(
            sheet.assumed("policy.smuggle", "Whether to smuggle hauls past customs").switch(false),
        ),
        reserve: sheet.assumed("policy.reserve", "Cash that investment never touches").whole(5, -1000..=1000),
        investments: sheet.assumed("policy.investments", "The most investments in a week").whole(1, 0..=1000),
        counter_offer: sheet
            .assumed("policy.counter_offer", "Whether to keep a headhunted employee with a raise")
            .switch(false),
        fire_at: sheet
            .assumed("policy.fire_at", "Fire an employee with this many injuries; 0 never does")
            .whole(0, 0..=100),
        ..Choices::THRIFTY
    })
}
