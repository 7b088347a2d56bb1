//! What an agent has settled on, which answers the rules' questions until it next plans.

use crate::dice::{Chance, Dice};
use crate::games::dungeonauts::rules::employee::{ADVANCES, Advance};

pub const MOST_GIGS: i32 = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Smuggle {
    Never,
    Always,
    /// Each haul for which that is the better bet.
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
    pub follow: Chance,
    /// In order of preference, filled up with `Other`.
    pub advance: [Advance; ADVANCES],
    pub max_gigs: i32,
    pub smuggle: Smuggle,
    /// What the manager's chance of experience from smuggling is worth as the season opens, in cash.
    pub boldness: f32,
    /// Turns down a week's gigs if they are likely to lose money.
    pub is_choosy: bool,
    pub reserve: i32,
    pub investments: i32,
    pub counter_offer: bool,
    pub fire_at: i32,
}

impl Choices {
    /// Takes every suggestion and every gig, pays its duty, and spends on nothing.
    pub const THRIFTY: Self = Self {
        follow: Chance::new(1.0),
        advance: [Advance::Stat, Advance::Heal, Advance::Other, Advance::Other, Advance::Other],
        max_gigs: MOST_GIGS,
        smuggle: Smuggle::Never,
        boldness: 0.0,
        is_choosy: false,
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

pub fn preferences(listed: &[Advance]) -> [Advance; ADVANCES] {
    std::array::from_fn(|place| listed.get(place).copied().unwrap_or(Advance::Other))
}
