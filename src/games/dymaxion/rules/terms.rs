//! The rulebook's vocabulary as enums: qualities, tasks, curbers, landscapes, roles, perks and vehicle properties. The
//! variants index arrays, so their order matters.

use crate::games::sets::small_set;
use crate::params::words;

words! {
    /// An explorer's attributes. A level's quality point goes to the lowest, and to the first in this order on a tie.
    pub enum Quality { Strong, Hopeful, Enduring, Vivid, Agile, Shrewd }

    /// What the party rolls for. Levels teach new skills in this order.
    pub enum Task { Navigate, Drive, Restock, Shelter, Explore, Race, Treat, Repair }

    /// The afflictions that an explorer can suffer, each counted in steps.
    pub enum Curber { Climate, Despair, Fatigue, Radiation, Starvation, Trauma }

    /// `Ocean` is last, so the first [`LANDS`] variants are the land.
    pub enum Landscape { Polar, Woodlands, Steppe, Desert, Tropics, Mountain, Ocean }

    /// What stands in the way of exploring a site.
    pub enum Obstacle { Lock, Climb, Rubble, Beast }

    /// How the party drives.
    pub enum Mood { Careless, Purposeful, Safe }

    /// What flow can be spent on.
    pub enum Purchase { Advantage, Assist, Heal, Auto }

    pub enum Role { Leader, Paths, Sites, Things, HashSlinger, PestControl, Prepper, Mender, Wikiist, Talent }

    pub enum Group { Leader, Seeker, Fixer, Caregiver }

    /// An explorer's special abilities. `None` and the perks after it have no effect in this model.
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

    /// The index of the pair that this property belongs to. A vehicle never has both properties of a pair.
    pub fn pair(self) -> usize {
        self as usize / 2
    }
}
