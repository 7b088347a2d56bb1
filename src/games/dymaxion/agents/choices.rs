//! [`Choices`]: the policy settings that an agent fixes each morning, such as its route, its mood and when to rest.
//! Every decision that day follows from them. The expert's learnt habits have the same type.

use crate::games::dymaxion::rules::terms::{Mood, Purchase};
use crate::params::words;

pub const MAX_HELPERS: i32 = 5;
/// The most cycles of sleep that the party can skip before a race.
pub const MAX_PUSH: i32 = 24;

words! {
    /// Whether to head for the nearest unvisited zone, or take any exit that is not known to be ocean.
    pub enum Route { Frontier, Wander }

    pub enum SpendFlow { Hoard, Advantage, Heal, Assist, Auto }

    /// How the navigator's skill bonus is applied to the landscape die.
    pub enum Steer { None, Add, Subtract }
}

/// How the route or the steering is chosen each time that the party leaves a zone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrossingRule<T> {
    Always(T),
    /// Picks the option that is least likely to meet the ocean.
    Safest,
}

/// The party's choices for a day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choices {
    pub route: CrossingRule<Route>,
    pub steer: CrossingRule<Steer>,
    /// The party rests when anyone is down, or it holds this many steps of curbers. At 0 it never chooses to.
    pub rest_at: i32,
    pub flow: SpendFlow,
    /// An explorer spends flow only while holding at least this much. Healing is exempt.
    pub spend_from: i32,
    /// Heals with flow in the morning, whatever else it is spent on.
    pub heals: bool,
    pub mood: Mood,
    pub helpers: i32,
    /// Cycles of sleep skipped before a race, for an advantage in it.
    pub push: i32,
    /// Whether to risk a step of fatigue for an advantage on an exploration.
    pub overdrive: bool,
}

impl Choices {
    /// Everyone helps, nobody takes risks, and flow is kept for its bonus.
    pub const CAREFUL: Self = Self {
        route: CrossingRule::Always(Route::Frontier),
        steer: CrossingRule::Always(Steer::None),
        rest_at: 4,
        flow: SpendFlow::Hoard,
        spend_from: 0,
        heals: false,
        mood: Mood::Safe,
        helpers: MAX_HELPERS,
        push: 0,
        overdrive: false,
    };

    #[inline]
    pub fn spends_on(&self, purchase: Purchase) -> bool {
        match purchase {
            Purchase::Advantage => self.flow == SpendFlow::Advantage,
            Purchase::Assist => self.flow == SpendFlow::Assist,
            Purchase::Heal => self.flow == SpendFlow::Heal || self.heals,
            Purchase::Auto => self.flow == SpendFlow::Auto,
        }
    }
}
