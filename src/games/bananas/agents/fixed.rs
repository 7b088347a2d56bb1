//! The fixed agent: makes the same choices throughout, as set by the scenario's `policy` keys.

use super::shopping;
use crate::dice::Dice;
use crate::games::bananas::parameters::{Mode, Rules};
use crate::games::bananas::rules::campaign::LevelUp;
use crate::games::bananas::rules::event::Log;
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::player::Player;
use crate::games::bananas::rules::position::Position;
use crate::games::bananas::rules::roll::MAX_BLUE;
use crate::games::bananas::rules::spending::{Purchase, Shop};
use crate::games::bananas::rules::turn::Choice;
use crate::params::{Sheet, words};

words! {
    pub enum UseGear { Best, None }
    pub enum UseBanana { LastPlace, First, Never }
    pub enum Spend { Restore, None }
}

pub struct Fixed {
    pub blue: i32,
    pub gear: UseGear,
    pub banana: UseBanana,
    pub spend: Spend,
    pub level_up: LevelUp,
}

impl Fixed {
    pub fn read(mode: Mode, sheet: &mut Sheet<'_>) -> Self {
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
}

impl Player for Fixed {
    #[inline]
    fn choose(&self, rules: &Rules, position: &Position, seat: Seat, _: &mut impl Dice, _: &mut impl Log) -> Choice {
        let gear = match self.gear {
            UseGear::Best => Choice::best_of(&position.party.gear[seat]),
            UseGear::None => Choice::default(),
        };
        let is_last_place = position.challenge.places_left == 0;
        let is_time = (self.banana == UseBanana::First) | (self.banana == UseBanana::LastPlace) & is_last_place;
        Choice { blue: self.blue.min(rules.max_blue), banana: is_time & position.party.has_banana(seat), ..gear }
    }

    #[inline]
    fn spends(&self, _: &Rules, _: &Position, _: &mut impl Log) -> bool {
        self.spend == Spend::Restore
    }

    #[inline(always)]
    fn purchase(&self, shop: &Shop<'_>, buyer: Seat) -> Option<Purchase> {
        shopping::restore(shop, buyer)
    }

    #[inline]
    fn level_up(&self, _: &Rules, _: &Position, _: &mut impl Log) -> LevelUp {
        self.level_up
    }
}
