//! The game's own nouns.

use crate::games::sets::small_set;
use crate::params::words;

words! {
    /// In the order in which a level's quality point breaks ties.
    pub enum Quality { Strong, Hopeful, Enduring, Vivid, Agile, Shrewd }

    /// In the order in which levels teach skills.
    pub enum Task { Navigate, Drive, Restock, Shelter, Explore, Race, Treat, Repair }

    pub enum Curber { Climate, Despair, Fatigue, Radiation, Starvation, Trauma }

    /// The land comes first.
    pub enum Landscape { Polar, Woodlands, Steppe, Desert, Tropics, Mountain, Ocean }

    pub enum Obstacle { Lock, Climb, Rubble, Beast }

    pub enum Mood { Careless, Purposeful, Safe }

    /// What flow can be spent on.
    pub enum Purchase { Advantage, Assist, Heal, Auto }

    pub enum Role { Leader, Paths, Sites, Things, HashSlinger, PestControl, Prepper, Mender, Wikiist, Talent }

    pub enum Group { Leader, Seeker, Fixer, Caregiver }

    /// Those from `None` on have no bearing on the rolls that are played.
    pub enum Perk {
        Inspirer, Shield, Adaptive, Energy, Nose, Road, Nuclear, Geiger, Stars, Secrets, Honey, Pests, Traps, Macgyver,
        Multipass, Resources, Toolbox, Burger, Surstromming, HealingHands, Listener, Insects, Sacrifice, ReadIt, Rock,
        Jester, None, People, Sights, Powerbank, Fugu, Poison, Clean, Eavesdropper, Prepared, Mirrors, Polyglot, Coffee,
        Guess, Art, Value,
    }

    /// A vehicle's properties, in pairs that exclude each other.
    pub enum Property {
        Fast, Enduring, Versatile, Streamlined, Large, LightWeight, Hot, Reliable, Manoeuvrable, Powerful,
        Inconspicuous, EnergyEfficient,
    }
}

pub const QUALITIES: usize = Quality::Shrewd as usize + 1;
pub const TASKS: usize = Task::Repair as usize + 1;
pub const CURBERS: usize = Curber::Trauma as usize + 1;
pub const LANDS: usize = Landscape::Ocean as usize;
pub const PERKS: usize = Perk::Value as usize + 1;
pub const PROPERTIES: usize = Property::EnergyEfficient as usize + 1;

small_set! {
    pub struct CurberSet(u8);
}

impl Role {
    pub fn group(self) -> Group {
        match self {
            Self::Leader => Group::Leader,
            Self::Paths | Self::Sites | Self::Things => Group::Seeker,
            Self::HashSlinger | Self::PestControl | Self::Prepper => Group::Fixer,
            Self::Mender | Self::Wikiist | Self::Talent => Group::Caregiver,
        }
    }
}

impl Perk {
    pub fn is_modelled(self) -> bool {
        self < Self::None
    }
}

impl Property {
    pub fn is_modelled(self) -> bool {
        !matches!(self, Self::Hot | Self::Inconspicuous | Self::EnergyEfficient)
    }

    pub fn pair(self) -> usize {
        self as usize / 2
    }
}
