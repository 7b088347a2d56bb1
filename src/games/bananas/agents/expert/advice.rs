//! What the expert knows: for each situation and pile, the best number of blue dice and the chance of winning with it.

use std::ops::Range;

use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::roll::{STANCES, Stance};

/// All that the expert looks at before a roll, beside the pile.
#[derive(Clone, Copy)]
pub struct Situation {
    /// The trouble that the challenge can still take.
    pub room: i32,
    pub seat: Seat,
    pub yellow: i32,
    pub stance: Stance,
}

/// The most of each that there is advice for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Extent {
    pub players: usize,
    pub room: i32,
    pub pile: i32,
    pub yellow: i32,
}

impl Extent {
    /// The seat, room and pile within it that are most like those of a player with this many turns left in the round.
    #[inline]
    pub fn fit(&self, turns_left: usize, room: i32, pile: i32) -> (Seat, i32, i32) {
        // A larger party than was studied is taken for that party, with its share of the room and the pile.
        let share = |whole: i32| (i64::from(whole) * self.players as i64 / turns_left as i64) as i32;
        let (room, pile) = if turns_left > self.players { (share(room), share(pile).max(1)) } else { (room, pile) };
        let (room, pile) = self.scale_down(room, pile);
        (self.players.saturating_sub(turns_left), room, pile)
    }

    /// A room and a pile that fit, in about the same proportion.
    #[inline]
    fn scale_down(&self, room: i32, pile: i32) -> (i32, i32) {
        if room <= self.room && pile <= self.pile {
            return (room, pile);
        }
        let scale = (f64::from(self.room + 1) / f64::from(room + 1)).min(f64::from(self.pile) / f64::from(pile));
        (((f64::from(room) * scale) as i32).min(self.room), ((f64::from(pile) * scale) as i32).max(1))
    }

    #[inline]
    pub fn piles(&self) -> usize {
        self.pile as usize + 1
    }

    /// Where a situation's entries are, by pile.
    #[inline]
    fn row(&self, Situation { room, seat, yellow, stance }: Situation) -> Range<usize> {
        let hand = (room as usize * self.players + seat) * (self.yellow as usize + 1) + yellow as usize;
        let row = hand * STANCES.len() + stance as usize;
        row * self.piles()..(row + 1) * self.piles()
    }
}

pub struct Advice {
    pub extent: Extent,
    blues: Vec<u8>,
    chances: Vec<f64>,
}

/// Where the advice for one situation and pile is.
#[derive(Clone, Copy)]
pub struct Entry(usize);

impl Advice {
    pub fn blank(extent: Extent) -> Self {
        let size = extent.row(Situation { room: extent.room + 1, seat: 0, yellow: 0, stance: Stance::Normal }).start;
        Self { extent, blues: vec![0; size], chances: vec![0.0; size] }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.blues) + size_of_val(&*self.chances)
    }

    #[inline]
    pub fn entry(&self, situation: Situation, pile: i32) -> Entry {
        Entry(self.extent.row(situation).start + pile as usize)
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

    /// By pile.
    pub fn chances(&self, situation: Situation) -> &[f64] {
        &self.chances[self.extent.row(situation)]
    }

    pub fn write(&mut self, situation: Situation, blues: &[u8], chances: &[f64]) {
        self.blues[self.extent.row(situation)].copy_from_slice(blues);
        self.chances[self.extent.row(situation)].copy_from_slice(chances);
    }
}
