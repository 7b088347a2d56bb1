//! The Trouble List: the effects that a roll suffers. The red die's face picks one of six tables, and the amount of
//! trouble picks the row. Each cell's effects are combined in advance, into a look-up table.

use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use super::hindrance::{Hindrances, Span};
use super::items::ItemEffect;
use super::party::{MAX_PLAYERS, Seat};
use super::roll::{Faces, MAX_BLUE};

/// The rows in each table. The last row is for that much trouble or more.
pub const ROWS: usize = 5;
/// The length of an array that is indexed by a roll's trouble: more than any roll can make.
pub const TROUBLES: usize = (MAX_BLUE as usize + 2).next_power_of_two();

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Lose,
    EndRound,
    StonesNow(Amount),
    StonesNextRound(Amount),
    Cancel(Faces),
    Hinder(Whom, Span),
    Items(ItemEffect),
}

/// Who is hindered. `Next` is the next player to roll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Whom {
    Roller,
    Next,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Amount {
    Fixed(i32),
    /// As much as the trouble just rolled.
    Trouble,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TroubleList {
    pub is_played: bool,
    cells: Arc<ByRedAndTrouble<Cell>>,
}

/// A cell's effects at one amount of trouble, combined so that a turn need not loop over them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell {
    pub loses: bool,
    pub ends_round: bool,
    pub cancels: Faces,
    pub stones_now: u16,
    pub stones_next_round: u16,
    /// The hindrances that the cell adds, indexed by the roller's seat.
    pub hinders: [Hindrances; MAX_PLAYERS],
    pub items: Vec<ItemEffect>,
}

impl TroubleList {
    /// Builds the list from the effects in each row of each table. With `None`, the list is not played: every cell is
    /// empty.
    pub fn new(players: usize, tables: Option<&[Vec<Vec<Effect>>; 6]>) -> Self {
        let mut cells = ByRedAndTrouble::default();
        for (red, rows) in (1..).zip(tables.into_iter().flatten()) {
            for trouble in 1..TROUBLES {
                cells[(red, trouble as u8)] = Cell::new(players, &rows[trouble.min(ROWS) - 1], trouble as i32);
            }
        }
        Self { is_played: tables.is_some(), cells: Arc::new(cells) }
    }

    #[inline]
    pub fn cell(&self, red: u8, trouble: u8) -> &Cell {
        &self.cells[(red, trouble)]
    }
}

impl Cell {
    fn new(players: usize, effects: &[Effect], trouble: i32) -> Self {
        let mut cell = Self { ends_round: effects.contains(&Effect::EndRound), ..Self::default() };
        for &effect in effects {
            match effect {
                Effect::Lose => cell.loses = true,
                Effect::EndRound => {}
                Effect::StonesNow(amount) => cell.stones_now += amount.at(trouble) as u16,
                Effect::StonesNextRound(amount) => cell.stones_next_round += amount.at(trouble) as u16,
                Effect::Cancel(faces) => cell.cancels = cell.cancels.or(faces),
                Effect::Items(effect) => cell.items.push(effect),
                Effect::Hinder(whom, span) => {
                    for roller in 0..players {
                        let next = if cell.ends_round { 0 } else { (roller + 1) % players };
                        whom.seats(roller, next, players).for_each(|seat| cell.hinders[roller].add(seat, span));
                    }
                }
            }
        }
        cell
    }
}

impl Whom {
    fn seats(self, roller: Seat, next: Seat, players: usize) -> Range<Seat> {
        match self {
            Self::Roller => roller..roller + 1,
            Self::Next => next..next + 1,
            Self::All => 0..players,
        }
    }
}

impl Amount {
    #[inline]
    pub fn at(self, trouble: i32) -> i32 {
        match self {
            Self::Fixed(amount) => amount,
            Self::Trouble => trouble,
        }
    }
}

/// An array indexed by `(red face, trouble)`. Both lengths are powers of two, so a mask replaces the bounds check.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ByRedAndTrouble<T>([[T; 8]; TROUBLES]);

impl<T: Default> Default for ByRedAndTrouble<T> {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Default::default()))
    }
}

impl<T> Index<(u8, u8)> for ByRedAndTrouble<T> {
    type Output = T;

    #[inline]
    fn index(&self, (red, trouble): (u8, u8)) -> &T {
        &self.0[usize::from(trouble) % TROUBLES][usize::from(red) % 8]
    }
}

impl<T> IndexMut<(u8, u8)> for ByRedAndTrouble<T> {
    #[inline]
    fn index_mut(&mut self, (red, trouble): (u8, u8)) -> &mut T {
        &mut self.0[usize::from(trouble) % TROUBLES][usize::from(red) % 8]
    }
}
