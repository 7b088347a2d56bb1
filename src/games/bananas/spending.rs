//! Spending stones between challenges.

use super::challenge::Log;
use super::event::Event;
use super::hindrance::Span;
use super::party::{MAX_PLAYERS, MAX_RANK, Party, Seat};
use super::rules::{Prices, SpendOn};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purchase {
    HealLasting(Seat),
    HealGrave(Seat),
    UnmarkTrait(Seat, i32),
    UnmarkItem(Seat, i32),
    Item(Seat, i32),
}

/// Goes round the table, one purchase a player, until nobody buys. Returns the stones spent.
pub fn restore(prices: &Prices, party: &mut Party, stones: &mut [i64; MAX_PLAYERS], log: &mut impl Log) -> i64 {
    let mut spent = 0;
    loop {
        let mut bought = false;
        for (buyer, purse) in stones.iter_mut().enumerate().take(party.players) {
            if let Some(purchase) = wish(prices, party, buyer, *purse) {
                let price = purchase.make(prices, party);
                log.tell(Event::Bought { buyer, purchase, price });
                *purse -= i64::from(price);
                spent += i64::from(price);
                bought = true;
            }
        }
        if !bought {
            return spent;
        }
    }
}

/// The first thing that the buyer can afford and may buy. Ties go by seat, from the one after the buyer.
#[inline(always)]
fn wish(prices: &Prices, party: &Party, buyer: Seat, purse: i64) -> Option<Purchase> {
    let anyone = party.seats_from(buyer + 1);
    let first_of = |seats: u64| anyone.clone().find(|seat| seats >> seat & 1 == 1);
    let lasting = party.hindrances.seats(Span::Lasting);
    let grave = party.hindrances.seats(Span::Grave) & !lasting;
    if lasting != 0 && purse >= prices.heal_lasting.into() {
        return first_of(lasting).map(Purchase::HealLasting);
    }
    if grave != 0 && purse >= prices.heal_grave.into() {
        return first_of(grave).map(Purchase::HealGrave);
    }

    let for_self = prices.spend_on == SpendOn::Anyone || party.players == 1;
    let eligible = anyone.take(party.players - usize::from(!for_self));
    let affordable = |per_rank: i32| (1..=MAX_RANK).filter(|rank| i64::from(rank * per_rank) <= purse).count() as i32;

    let within_reach = affordable(prices.unmark);
    let (mut best, mut unmark) = (0, None);
    for seat in eligible.clone() {
        let gear = &party.gear[seat];
        let (trait_rank, item_rank) =
            (gear.traits.marked.up_to(within_reach).best(), gear.items.marked.up_to(within_reach).best());
        // At equal rank a trait goes before an item, whoever holds them.
        if trait_rank > 0 && 2 * trait_rank + 1 > best {
            (best, unmark) = (2 * trait_rank + 1, Some(Purchase::UnmarkTrait(seat, trait_rank)));
        }
        if 2 * item_rank > best {
            (best, unmark) = (2 * item_rank, Some(Purchase::UnmarkItem(seat, item_rank)));
        }
    }
    unmark.or_else(|| {
        let rank = Some(affordable(prices.item).min(prices.max_item_rank)).filter(|&rank| rank > 0)?;
        let (seat, held) =
            eligible.map(|seat| (seat, party.gear[seat].items.all().count())).min_by_key(|&(_, held)| held)?;
        (held < prices.max_items).then_some(Purchase::Item(seat, rank))
    })
}

impl Purchase {
    /// Returns the price.
    #[inline(always)]
    fn make(self, prices: &Prices, party: &mut Party) -> i32 {
        match self {
            Self::HealLasting(seat) => {
                party.hindrances.remove(seat, Span::Lasting);
                party.hindrances.remove(seat, Span::Grave);
                prices.heal_lasting
            }
            Self::HealGrave(seat) => {
                party.hindrances.remove(seat, Span::Grave);
                prices.heal_grave
            }
            Self::UnmarkTrait(seat, rank) => {
                party.gear[seat].traits.unmark(rank);
                rank * prices.unmark
            }
            Self::UnmarkItem(seat, rank) => {
                party.gear[seat].items.unmark(rank);
                rank * prices.unmark
            }
            Self::Item(seat, rank) => {
                party.gear[seat].items.unmarked.add(rank);
                rank * prices.item
            }
        }
    }
}
