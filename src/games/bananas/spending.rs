//! Spending stones between challenges.

use std::hint::select_unpredictable;

use super::event::{Event, Log};
use super::hindrance::Span;
use super::marks::Marks;
use super::party::{Kind, MAX_PLAYERS, MAX_RANK, Party, Seat};
use super::rules::{Prices, SpendOn};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purchase {
    HealLasting(Seat),
    HealGrave(Seat),
    Unmark(Seat, Kind, i32),
    Item(Seat, i32),
}

/// The first of `seats` after this one, going round the table.
#[inline(always)]
fn next_of(seats: u64, after: Seat) -> Seat {
    let later = seats & (!1 << after);
    select_unpredictable(later != 0, later, seats).trailing_zeros() as Seat
}

/// Goes round the table, one purchase a player, until nobody buys. Returns the stones spent.
pub fn restore(prices: &Prices, party: &mut Party, stones: &mut [i64; MAX_PLAYERS], log: &mut impl Log) -> i64 {
    let (mut spent, mut marks) = (0, Marks::of(party));
    let cheapest = i64::from(prices.unmark.min(prices.item).min(prices.heal_grave).min(prices.heal_lasting));
    let (players, for_self) = (party.players, prices.spend_on == SpendOn::Anyone || party.players == 1);
    let everyone = (1u64 << players) - 1;
    let (mut buyers, mut buyer) = (everyone, players - 1);
    while buyers != 0 {
        buyer = next_of(buyers, buyer);
        let eligible = everyone & !(u64::from(!for_self) << buyer);
        // No purchase opens a new one to anybody, so a player who passes once is done.
        let Some(purchase) = wish(prices, party, &marks, (buyer, eligible), stones[buyer]) else {
            buyers &= !(1 << buyer);
            continue;
        };
        let price = purchase.make(prices, party, &mut marks);
        log.tell(Event::Bought { buyer, purchase, price });
        stones[buyer] -= i64::from(price);
        spent += i64::from(price);
        // One who can afford nothing more need not be asked again.
        buyers &= !(u64::from(stones[buyer] < cheapest) << buyer);
    }
    spent
}

/// The first thing that the buyer can afford: healing for anyone, or gear for the `eligible` seats. Ties go by seat,
/// from the one after the buyer.
#[inline(always)]
fn wish(prices: &Prices, party: &Party, marks: &Marks, (buyer, eligible): (Seat, u64), purse: i64) -> Option<Purchase> {
    let lasting = party.hindrances.seats(Span::Lasting);
    let grave = party.hindrances.seats(Span::Grave) & !lasting;
    if lasting != 0 && purse >= prices.heal_lasting.into() {
        return Some(Purchase::HealLasting(next_of(lasting, buyer)));
    }
    if grave != 0 && purse >= prices.heal_grave.into() {
        return Some(Purchase::HealGrave(next_of(grave, buyer)));
    }

    let affordable = |per_rank: i32| {
        let purse = purse.min(i32::MAX.into()) as u32;
        purse.checked_div(per_rank as u32).map_or(MAX_RANK, |rank| MAX_RANK.min(rank as i32))
    };

    if let Some((rank, kind, owners)) = marks.highest(affordable(prices.unmark), eligible) {
        return Some(Purchase::Unmark(next_of(owners, buyer), kind, rank));
    }

    let rank = Some(affordable(prices.item).min(prices.max_item_rank)).filter(|&rank| rank > 0)?;
    let (seat, held) = party
        .seats_from(buyer + 1)
        .filter(|seat| eligible >> seat & 1 == 1)
        .map(|seat| (seat, party.gear[seat].items.all().count()))
        .min_by_key(|&(_, held)| held)?;
    (held < prices.max_items).then_some(Purchase::Item(seat, rank))
}

impl Purchase {
    /// Returns the price.
    #[inline(always)]
    fn make(self, prices: &Prices, party: &mut Party, marks: &mut Marks) -> i32 {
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
                marks.unmark(party, seat, kind, rank);
                rank * prices.unmark
            }
            Self::Item(seat, rank) => {
                party.gear[seat].items.unmarked.add(rank);
                rank * prices.item
            }
        }
    }
}
