//! The Trouble List's effects on items: picks the item to mark or erase, and does so.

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
    /// Applies the effect to the party's items. Returns how many items it erased.
    #[inline(never)]
    pub fn apply(self, party: &mut Party, roller: Seat, trouble: i32, log: &mut impl Log) -> i32 {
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

/// Picks the item to mark or erase, from the roller's own items or from the whole party's. `candidate` names each
/// player's item. A tie goes to the first seat, counting from the roller.
#[inline(always)]
fn pick(party: &Party, whose: Whose, roller: Seat, candidate: impl Fn(Kit) -> Candidate) -> Option<Item> {
    let owner = match whose {
        Whose::Own => roller,
        Whose::Party => party.seats_from(roller).min_by_key(|&seat| candidate(party.gear[seat].items).sort_key)?,
    };
    let Candidate { rank, marked, .. } = candidate(party.gear[owner].items);
    (1..=MAX_RANK).contains(&rank).then_some(Item { owner, rank, marked })
}

/// The item that one player would give up. If they have none, the rank is out of range and the candidate sorts last.
struct Candidate {
    rank: i32,
    marked: bool,
    /// The party gives up the candidate with the lowest key.
    sort_key: i32,
}

#[inline]
fn lowest_unmarked(items: Kit) -> Candidate {
    let rank = items.unmarked.lowest();
    Candidate { rank, marked: false, sort_key: rank }
}

/// The cheapest item: marked before unmarked, then the lowest rank.
#[inline]
fn cheapest(items: Kit) -> Candidate {
    let marked = !items.marked.is_empty();
    let rank = either(marked, items.marked, items.unmarked).lowest();
    Candidate { rank, marked, sort_key: either(marked, rank, MAX_RANK + rank) }
}

/// The best item: the highest rank, then marked before unmarked.
#[inline]
fn best(items: Kit) -> Candidate {
    let rank = items.all().best();
    let marked = items.marked.has(rank);
    Candidate { rank, marked, sort_key: -2 * rank - i32::from(marked) }
}
