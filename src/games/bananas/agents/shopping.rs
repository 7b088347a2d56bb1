//! The greedy rule by which every agent spends its stones between challenges.

use crate::games::bananas::rules::hindrance::Span;
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::spending::{Purchase, Shop};

/// The first purchase that the buyer can afford, in this order: heal a lasting injury; heal a grave one; unmark the
/// highest rank; buy the best item for whoever has fewest. Ties go by seat, starting after the buyer.
#[inline(always)]
pub fn restore(shop: &Shop<'_>, buyer: Seat) -> Option<Purchase> {
    let (prices, party) = (shop.prices, &*shop.party);
    let lasting = party.hindrances.seats(Span::Lasting);
    if !lasting.is_empty() && shop.can_afford(buyer, prices.heal_lasting) {
        return Some(Purchase::HealLasting(lasting.next_after(buyer)));
    }
    let grave = party.hindrances.seats(Span::Grave).except(lasting);
    if !grave.is_empty() && shop.can_afford(buyer, prices.heal_grave) {
        return Some(Purchase::HealGrave(grave.next_after(buyer)));
    }

    let friends = shop.may_equip(buyer);
    if let Some((rank, which, owners)) = shop.marks.highest(shop.affordable_rank(buyer, prices.unmark), friends) {
        return Some(Purchase::Unmark(owners.next_after(buyer), which, rank));
    }

    let rank = Some(shop.affordable_rank(buyer, prices.item).min(prices.max_item_rank)).filter(|&rank| rank > 0)?;
    let (seat, held) = party
        .seats_from(buyer + 1)
        .filter(|&seat| friends.contains(seat))
        .map(|seat| (seat, party.gear[seat].items.all().count()))
        .min_by_key(|&(_, held)| held)?;
    (held < prices.max_items).then_some(Purchase::Item(seat, rank))
}
