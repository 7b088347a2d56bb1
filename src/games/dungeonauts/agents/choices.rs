//! `Choices`: the settings that decide all of an agent's decisions for one week, or for one move in mode `moves`.

use crate::dice::{Chance, Dice};
use crate::games::dungeonauts::rules::employee::{ADVANCES, Advance};

pub const MOST_GIGS: i32 = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Smuggle {
    Never,
    Always,
    /// Smuggles a haul if the expected cost of smuggling is no more than the duty, allowing for `experience_value`.
    ByTheOdds,
}

impl Smuggle {
    pub fn always_if(smuggles: bool) -> Self {
        if smuggles { Self::Always } else { Self::Never }
    }
}

/// The company's choices for a week.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choices {
    /// The chance of following the Financier's suggestion.
    pub follow: Chance,
    /// The advancements in order of preference, padded with `Other`.
    pub advance: [Advance; ADVANCES],
    pub max_gigs: i32,
    pub smuggle: Smuggle,
    /// The cash value put on the manager's chance of experience from one smuggling move. This is the value at the start
    /// of the season, and it falls linearly to 0 at the end.
    pub experience_value: f32,
    /// Whether to turn down a week's gigs if they are expected to lose money.
    pub skips_losing_gigs: bool,
    /// The cash that investment must leave.
    pub reserve: i32,
    /// The most investments in a week.
    pub investments: i32,
    pub counter_offer: bool,
    /// An employee with this many injuries is fired. With 0, nobody is.
    pub fire_at: i32,
}

impl Choices {
    /// Takes every suggestion and every gig, pays its duty, and spends on nothing.
    pub const THRIFTY: Self = Self {
        follow: Chance::new(1.0),
        advance: [Advance::Stat, Advance::Heal, Advance::Other, Advance::Other, Advance::Other],
        max_gigs: MOST_GIGS,
        smuggle: Smuggle::Never,
        experience_value: 0.0,
        skips_losing_gigs: false,
        reserve: 5,
        investments: 0,
        counter_offer: false,
        fire_at: 0,
    };

    /// Whether a suggestion would be followed on the next move.
    #[inline]
    pub fn follows(&self, agent_dice: &mut impl Dice) -> bool {
        self.follow.is_certain() || agent_dice.chance(self.follow)
    }
}

/// Pads a list of advancements with `Other`, to the length of `Choices::advance`.
pub fn preferences(listed: &[Advance]) -> [Advance; ADVANCES] {
    std::array::from_fn(|place| listed.get(place).copied().unwrap_or(Advance::Other))
}
