//! What the Trouble List does to items, and which item it picks.

use super::event::{Event, Log};
use super::gear::{Kit, MAX_RANK};
use super::party::{Party, Seat};
use super::trouble_list::Amount;
use crate::games::branchless::either;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemEffect {
    MarkLowest(Whose),
    EraseCheapest(Whose),
    EraseBest(Whose),
    EraseWorth(Amount),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Whose {
    Own,
    Party,
}

/// An item that the Trouble List has picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    pub owner: Seat,
    pub rank: i32,
    pub marked: bool,
}

impl ItemEffect {
    /// Returns how many items it erased.
    #[inline(never)]
    pub fn strike(self, party: &mut Party, roller: Seat, trouble: i32, log: &mut impl Log) -> i32 {
        let mut erase = |party: &mut Party, item: Item| {
            let items = &mut party.gear[item.owner].items;
            either(item.marked, &mut items.marked, &mut items.unmarked).remove(item.rank);
            log.tell(Event::Erased(item));
            1
        };
        match self {
            Self::MarkLowest(whose) => {
                if let Some(item) = pick(party, whose, roller, lowest_unmarked) {
                    party.gear[item.owner].items.mark(item.rank);
                    log.tell(Event::Marked(item));
                }
                0
            }
            Self::EraseCheapest(whose) => pick(party, whose, roller, cheapest).map_or(0, |item| erase(party, item)),
            Self::EraseBest(whose) => pick(party, whose, roller, best).map_or(0, |item| erase(party, item)),
            Self::EraseWorth(worth) => {
                let (mut owed, mut erased) = (worth.at(trouble), 0);
                while owed > 0
                    && let Some(item) = pick(party, Whose::Party, roller, cheapest)
                {
                    owed -= item.rank;
                    erased += erase(party, item);
                }
                erased
            }
        }
    }
}

/// The item that goes first: among the roller's own, or among everyone's with a tie going by seat from the roller.
#[inline(always)]
fn pick(party: &Party, whose: Whose, roller: Seat, offer: impl Fn(Kit) -> Offer) -> Option<Item> {
    let owner = match whose {
        Whose::Own => roller,
        Whose::Party => party.seats_from(roller).min_by_key(|&seat| offer(party.gear[seat].items).reluctance)?,
    };
    let Offer { rank, marked, .. } = offer(party.gear[owner].items);
    (1..=MAX_RANK).contains(&rank).then_some(Item { owner, rank, marked })
}

/// The item that one player would give up. With none to give, the rank is out of range and the reluctance the greatest.
struct Offer {
    rank: i32,
    marked: bool,
    /// The party gives up the offer with the least.
    reluctance: i32,
}

#[inline]
fn lowest_unmarked(items: Kit) -> Offer {
    let rank = items.unmarked.lowest();
    Offer { rank, marked: false, reluctance: rank }
}

/// Marked before unmarked, then the lowest rank.
#[inline]
fn cheapest(items: Kit) -> Offer {
    let marked = !items.marked.is_empty();
    let rank = either(marked, items.marked, items.unmarked).lowest();
    Offer { rank, marked, reluctance: either(marked, rank, MAX_RANK + rank) }
}

/// The highest rank, then marked before unmarked.
#[inline]
fn best(items: Kit) -> Offer {
    let rank = items.all().best();
    let marked = items.marked.has(rank);
    Offer { rank, marked, reluctance: -2 * rank - i32::from(marked) }
}
