//! Spending stones between challenges.

use std::hint::select_unpredictable;

use super::challenge::Log;
use super::event::Event;
use super::hindrance::Span;
use super::party::{Kind, MAX_PLAYERS, MAX_RANK, Party, Ranks, Seat};
use super::rules::{Prices, SpendOn};
use crate::games::bits::each;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purchase {
    HealLasting(Seat),
    HealGrave(Seat),
    Unmark(Seat, Kind, i32),
    Item(Seat, i32),
}

/// Goes round the table, one purchase a player, until nobody buys. Returns the stones spent.
pub fn restore(prices: &Prices, party: &mut Party, stones: &mut [i64; MAX_PLAYERS], log: &mut impl Log) -> i64 {
    // No purchase opens a new one to anybody, so a player who passes once is done.
    let (mut spent, mut buyers) = (0, (1u32 << party.players) - 1);
    while buyers != 0 {
        for buyer in each(buyers) {
            let Some(purchase) = wish(prices, party, buyer, stones[buyer]) else {
                buyers &= !(1 << buyer);
                continue;
            };
            let price = purchase.make(prices, party);
            log.tell(Event::Bought { buyer, purchase, price });
            stones[buyer] -= i64::from(price);
            spent += i64::from(price);
        }
    }
    spent
}

/// The first thing that the buyer can afford and may buy. Ties go by seat, from the one after the buyer.
#[inline(always)]
fn wish(prices: &Prices, party: &Party, buyer: Seat, purse: i64) -> Option<Purchase> {
    let first_of = |seats: u64| {
        let later = seats >> (buyer + 1) << (buyer + 1);
        select_unpredictable(later != 0, later, seats).trailing_zeros() as Seat
    };
    let lasting = party.hindrances.seats(Span::Lasting);
    let grave = party.hindrances.seats(Span::Grave) & !lasting;
    if lasting != 0 && purse >= prices.heal_lasting.into() {
        return Some(Purchase::HealLasting(first_of(lasting)));
    }
    if grave != 0 && purse >= prices.heal_grave.into() {
        return Some(Purchase::HealGrave(first_of(grave)));
    }

    let for_self = prices.spend_on == SpendOn::Anyone || party.players == 1;
    let eligible = || {
        party.seats_from(buyer + 1).take(party.players - usize::from(!for_self)).map(|seat| (seat, &party.gear[seat]))
    };
    let affordable = |per_rank: i32| {
        (purse.min(i32::MAX.into()) as u32)
            .checked_div(per_rank as u32)
            .map_or(MAX_RANK, |rank| MAX_RANK.min(rank as i32))
    };

    let marked = eligible().fold([Ranks::default(); 2], |[traits, items], (_, gear)| {
        [traits.or(gear.traits.marked), items.or(gear.items.marked)]
    });
    let [trait_rank, item_rank] = marked.map(|ranks| ranks.up_to(affordable(prices.unmark)).best());
    let (rank, kind) =
        (trait_rank.max(item_rank), select_unpredictable(trait_rank >= item_rank, Kind::Trait, Kind::Item));
    if rank > 0 {
        let owners = eligible().map(|(seat, gear)| u64::from(gear.kit(kind).marked.has(rank)) << seat).sum();
        return Some(Purchase::Unmark(first_of(owners), kind, rank));
    }

    let rank = Some(affordable(prices.item).min(prices.max_item_rank)).filter(|&rank| rank > 0)?;
    let (seat, held) = eligible().map(|(seat, gear)| (seat, gear.items.all().count())).min_by_key(|&(_, held)| held)?;
    (held < prices.max_items).then_some(Purchase::Item(seat, rank))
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
            Self::Unmark(seat, kind, rank) => {
                party.gear[seat].kit_mut(kind).unmark(rank);
                rank * prices.unmark
            }
            Self::Item(seat, rank) => {
                party.gear[seat].items.unmarked.add(rank);
                rank * prices.item
            }
        }
    }
}
