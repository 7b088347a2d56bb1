//! Spending stones between challenges: players take turns to pay for healing, unmarking and new items.

use super::event::{Event, Log};
use super::gear::{MAX_RANK, TraitOrItem};
use super::hindrance::Span;
use super::marks::Marks;
use super::party::{Party, Purses, Seat, Seats};
use super::player::Player;
use crate::games::bananas::parameters::{Prices, SpendOn};

/// What is bought, for whom, and at which rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purchase {
    HealLasting(Seat),
    HealGrave(Seat),
    Unmark(Seat, TraitOrItem, i32),
    Item(Seat, i32),
}

/// What a buyer can see when choosing a purchase.
pub struct Shop<'a> {
    pub prices: &'a Prices,
    pub party: &'a mut Party,
    pub marks: Marks,
    stones: &'a mut Purses,
}

/// Goes round the table, one purchase a player, until nobody buys. Returns the stones spent.
pub fn spend_in_turns(
    prices: &Prices,
    party: &mut Party,
    stones: &mut Purses,
    player: &impl Player,
    log: &mut impl Log,
) -> i64 {
    let cheapest = prices.unmark.min(prices.item).min(prices.heal_grave).min(prices.heal_lasting);
    let (mut buyers, mut buyer, mut spent) = (party.everyone(), party.players - 1, 0);
    let mut shop = Shop { prices, marks: Marks::of(party), party, stones };
    while !buyers.is_empty() {
        buyer = buyers.next_after(buyer);
        // A purchase never makes another purchase possible, so a player who passes once is done.
        let Some(purchase) = player.purchase(&shop, buyer) else {
            buyers.remove(buyer);
            continue;
        };
        let price = shop.apply_purchase(purchase);
        log.tell(Event::Bought { buyer, purchase, price });
        shop.stones[buyer] -= i64::from(price);
        spent += i64::from(price);
        buyers.remove_if(!shop.can_afford(buyer, cheapest), buyer);
    }
    spent
}

impl Shop<'_> {
    #[inline]
    pub fn can_afford(&self, buyer: Seat, price: i32) -> bool {
        self.stones[buyer] >= price.into()
    }

    /// The highest rank that the buyer can pay for, or 0.
    #[inline]
    pub fn affordable_rank(&self, buyer: Seat, price_per_rank: i32) -> i32 {
        let stones = self.stones[buyer].min(i32::MAX.into()) as u32;
        stones.checked_div(price_per_rank as u32).map_or(MAX_RANK, |rank| MAX_RANK.min(rank as i32))
    }

    /// The players for whom the buyer may unmark gear and buy items. Healing has no such limit.
    #[inline]
    pub fn may_equip(&self, buyer: Seat) -> Seats {
        let only_others = (self.prices.spend_on == SpendOn::Others) & (self.party.players > 1);
        self.party.everyone().except(Seats::only_if(only_others, buyer))
    }

    /// Applies a purchase to the party, and returns its price.
    #[inline(always)]
    fn apply_purchase(&mut self, purchase: Purchase) -> i32 {
        match purchase {
            Purchase::HealLasting(seat) => {
                self.party.hindrances.remove(seat, Span::Lasting);
                self.party.hindrances.remove(seat, Span::Grave);
                self.prices.heal_lasting
            }
            Purchase::HealGrave(seat) => {
                self.party.hindrances.remove(seat, Span::Grave);
                self.prices.heal_grave
            }
            Purchase::Unmark(seat, which, rank) => {
                self.marks.unmark(self.party, seat, which, rank);
                rank * self.prices.unmark
            }
            Purchase::Item(seat, rank) => {
                self.party.gear[seat].items.unmarked.add(rank);
                rank * self.prices.item
            }
        }
    }
}
