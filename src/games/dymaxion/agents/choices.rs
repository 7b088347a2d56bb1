//! What an agent has settled on, which answers the rules' questions until it next plans.

use crate::games::dymaxion::rules::terms::{Mood, Purchase};
use crate::params::words;

pub const MOST_HELPERS: i32 = 5;
pub const MOST_PUSH: i32 = 24;

words! {
    pub enum Route { Frontier, Wander }

    pub enum SpendFlow { Hoard, Advantage, Heal, Assist, Auto }

    pub enum Steer { None, Add, Subtract }
}

/// How a choice that comes up at every crossing is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Course<T> {
    Always(T),
    /// Whichever is least likely to meet the ocean.
    Safest,
}

/// The party's choices for a day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choices {
    pub route: Course<Route>,
    pub steer: Course<Steer>,
    /// The party rests when anyone is down, or it holds this many steps of curbers. At 0 it never chooses to.
    pub rest_at: i32,
    pub flow: SpendFlow,
    /// Flow is spent on rolls only by those who hold at least this much.
    pub spend_from: i32,
    /// Heals with flow in the morning, whatever else it is spent on.
    pub heals: bool,
    pub mood: Mood,
    pub helpers: i32,
    pub push: i32,
    pub overdrive: bool,
}

impl Choices {
    /// Everyone helps, nobody takes risks, and flow is kept for its bonus.
    pub const CAREFUL: Self = Self {
        route: Course::Always(Route::Frontier),
        steer: Course::Always(Steer::None),
        rest_at: 4,
        flow: SpendFlow::Hoard,
        spend_from: 0,
        heals: false,
        mood: Mood::Safe,
        helpers: MOST_HELPERS,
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
