//! How the simulated company chooses.

use crate::dice::Chance;
use crate::params::{Sheet, words};

words! {
    enum Agent { Fixed }

    pub enum Advance { Heal, Stat, Raise, Retire, Other }
}

pub const ADVANCES: usize = Advance::Other as usize + 1;

/// The company's choices for a week.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub follow: Chance,
    /// In order of preference, filled up with `Other`.
    pub advance: [Advance; ADVANCES],
    pub max_gigs: i32,
    pub smuggle: bool,
    pub reserve: i32,
    pub investments: i32,
    pub counter_offer: bool,
    pub fire_at: i32,
}

pub struct Policy {
    pub fixed: Plan,
}

pub fn preferences(listed: &[Advance]) -> [Advance; ADVANCES] {
    std::array::from_fn(|place| listed.get(place).copied().unwrap_or(Advance::Other))
}

impl Policy {
    pub fn read(is_season: bool, sheet: &mut Sheet<'_>) -> Self {
        sheet.assumed("policy.name", "Who plays").choice(Agent::Fixed);
        let follow = sheet.assumed("policy.follow", "The chance of following a suggestion").rate(1.0);
        let advance = sheet
            .assumed("policy.advance", "The advancements to take; the first that applies wins")
            .choices(&[Advance::Heal, Advance::Stat, Advance::Other], 0..=ADVANCES);
        let fixed = sheet.used_if(is_season, |sheet| Plan {
            follow,
            advance: preferences(&advance),
            max_gigs: sheet.assumed("policy.max_gigs", "The most gigs to take in a week").whole(10, 0..=100),
            smuggle: sheet.assumed("policy.smuggle", "Whether to smuggle hauls past customs").switch(false),
            reserve: sheet.assumed("policy.reserve", "Cash that investment never touches").whole(5, -1000..=1000),
            investments: sheet.assumed("policy.investments", "The most investments in a week").whole(1, 0..=1000),
            counter_offer: sheet
                .assumed("policy.counter_offer", "Whether to keep a headhunted employee with a raise")
                .switch(false),
            fire_at: sheet
                .assumed("policy.fire_at", "Fire an employee with this many injuries; 0 never does")
                .whole(0, 0..=100),
        });
        Self { fixed }
    }
}
