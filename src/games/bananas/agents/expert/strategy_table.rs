//! The expert's look-up table (a tabular policy and value function): for each situation and size of the pile, the best
//! number of blue dice and the chance of winning with that number. `study` fills it in.

use std::ops::Range;

use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::roll::{STANCES, Stance};

/// The state that the expert considers before a roll, apart from the size of the pile.
#[derive(Clone, Copy)]
pub struct Situation {
    /// How much more trouble can be added without passing the limit.
    pub room: i32,
    pub seat: Seat,
    pub yellow: i32,
    pub stance: Stance,
}

/// The largest party, room, pile and number of yellow dice that the table covers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub players: usize,
    pub room: i32,
    pub pile: i32,
    pub yellow: i32,
}

impl Bounds {
    /// Maps a real position to the most similar (seat, room, pile) in the table. Seats are matched by `turns_left`, the
    /// number of turns left in the round, counting this one.
    #[inline]
    pub fn fit(&self, turns_left: usize, room: i32, pile: i32) -> (Seat, i32, i32) {
        // If more turns are left than the table has seats, shrink the room and the pile in the same ratio.
        let share = |whole: i32| (i64::from(whole) * self.players as i64 / turns_left as i64) as i32;
        let (room, pile) = if turns_left > self.players { (share(room), share(pile).max(1)) } else { (room, pile) };
        let (room, pile) = self.scale_down(room, pile);
        (self.players.saturating_sub(turns_left), room, pile)
    }

    /// Shrinks the room and the pile to fit the table, keeping about the same ratio between them.
    #[inline]
    fn scale_down(&self, room: i32, pile: i32) -> (i32, i32) {
        if room <= self.room && pile <= self.pile {
            return (room, pile);
        }
        let scale = (f64::from(self.room + 1) / f64::from(room + 1)).min(f64::from(self.pile) / f64::from(pile));
        (((f64::from(room) * scale) as i32).min(self.room), ((f64::from(pile) * scale) as i32).max(1))
    }

    /// The length of a row: one entry for each pile, from 0.
    #[inline]
    pub fn piles(&self) -> usize {
        self.pile as usize + 1
    }

    /// The indices of a situation's entries, one for each size of the pile.
    #[inline]
    fn row(&self, Situation { room, seat, yellow, stance }: Situation) -> Range<usize> {
        let hand = (room as usize * self.players + seat) * (self.yellow as usize + 1) + yellow as usize;
        let row = hand * STANCES.len() + stance as usize;
        row * self.piles()..(row + 1) * self.piles()
    }
}

pub struct StrategyTable {
    pub bounds: Bounds,
    blues: Vec<u8>,
    chances: Vec<f64>,
}

/// The index of one situation and pile in a [`StrategyTable`].
#[derive(Clone, Copy)]
pub struct Entry(usize);

impl StrategyTable {
    pub fn blank(bounds: Bounds) -> Self {
        let size = bounds.row(Situation { room: bounds.room + 1, seat: 0, yellow: 0, stance: Stance::Normal }).start;
        Self { bounds, blues: vec![0; size], chances: vec![0.0; size] }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.blues) + size_of_val(&*self.chances)
    }

    #[inline]
    pub fn entry(&self, situation: Situation, pile: i32) -> Entry {
        Entry(self.bounds.row(situation).start + pile as usize)
    }

    #[inline]
    pub fn blue(&self, entry: Entry) -> i32 {
        self.blues[entry.0].into()
    }

    pub fn most_blue(&self) -> i32 {
        self.blues.iter().copied().max().unwrap_or(0).into()
    }

    #[inline]
    pub fn chance(&self, entry: Entry) -> f64 {
        self.chances[entry.0]
    }

    /// The chance of winning in a situation, indexed by the size of the pile.
    pub fn chances(&self, situation: Situation) -> &[f64] {
        &self.chances[self.bounds.row(situation)]
    }

    pub fn write(&mut self, situation: Situation, blues: &[u8], chances: &[f64]) {
        self.blues[self.bounds.row(situation)].copy_from_slice(blues);
        self.chances[self.bounds.row(situation)].copy_from_slice(chances);
    }
}
