//! How the simulated players choose.

use super::challenge::{Choice, Position};
use super::party::{Ranks, Seat};
use super::pool::MAX_BLUE;
use super::rules::{Mode, Rules};
use crate::params::{Sheet, words};

words! {
    enum Agent { Fixed }
    enum UseGear { Best, None }
    enum UseBanana { LastPlace, First, Never }
    enum Spend { Restore, None }
    enum LevelUp { Wide, Tall }
}

/// Levelling raises no trait above this.
const TOP_TRAIT: i32 = 3;

pub struct Policy {
    blue: i32,
    gear: UseGear,
    banana: UseBanana,
    spend: Spend,
    level_up: LevelUp,
}

impl Policy {
    pub fn read(mode: Mode, sheet: &mut Sheet<'_>) -> Self {
        sheet.assumed("policy.name", "Who plays").choice(Agent::Fixed);
        Self {
            blue: sheet.assumed("policy.blue", "Blue dice on every roll").whole(2, 0..=MAX_BLUE),
            gear: sheet
                .assumed("policy.gear", "Whether a roll uses the highest unmarked trait and item")
                .choice(UseGear::Best),
            banana: sheet
                .assumed(
                    "policy.banana",
                    "When each player uses their banana: on their first roll at the last place, or of all",
                )
                .choice(UseBanana::LastPlace),
            spend: sheet.used_if(mode != Mode::Challenge, |sheet| {
                sheet
                    .assumed("policy.spend", "Whether stones are spent: on healing, then unmarking, then items")
                    .choice(Spend::Restore)
            }),
            level_up: sheet.used_if(mode == Mode::Campaign, |sheet| {
                sheet
                    .assumed("policy.level_up", "Whether a level raises the lowest trait below 3, or the highest")
                    .choice(LevelUp::Wide)
            }),
        }
    }

    #[inline(always)]
    pub fn choose(&self, rules: &Rules, position: &Position, seat: Seat) -> Choice {
        let gear = &position.party.gear[seat];
        let (trait_rank, item_rank) = match self.gear {
            UseGear::Best => (gear.traits.unmarked.best(), gear.items.unmarked.best()),
            UseGear::None => (0, 0),
        };
        let wants_banana = match self.banana {
            UseBanana::LastPlace => position.scene.places_left == 0,
            UseBanana::First => true,
            UseBanana::Never => false,
        };
        Choice {
            trait_rank,
            item_rank,
            blue: self.blue.min(rules.max_blue),
            banana: wants_banana && position.party.has_banana(seat),
        }
    }

    pub fn spends(&self) -> bool {
        self.spend == Spend::Restore
    }

    /// Raises one trait by a rank. Raising "rank 0" adds a new trait.
    pub fn level_up(&self, traits: &mut Ranks) {
        let raisable = traits.up_to(TOP_TRAIT - 1);
        let rank = match self.level_up {
            LevelUp::Wide => raisable.lowest().unwrap_or(0),
            LevelUp::Tall => raisable.best(),
        };
        traits.remove(rank);
        traits.add(rank + 1);
    }
}
