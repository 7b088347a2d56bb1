//! The two ways in which a list is laid out in memory. All the lists of a [`Class`](super::ir::Class) have the same
//! one.

use super::ir::Width;
use super::memory::WORD;
use crate::vm::profile::Extent;

/// The bytes that one vector instruction reads or writes.
pub const VECTOR: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListLayout {
    Packed(Packed),
    Array(Array),
}

/// The whole list is one word, which is worked on with the bit tricks known as SWAR (SIMD within a register).
///
/// The top four bits are the length. Each item has a lane of `bits` bits, from the lowest up, in which `lowest` is
/// stored as 1. So a lane that is not in use is 0. A lane's top bit is always clear, to catch the carry of a
/// comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Packed {
    pub bits: i64,
    pub lowest: i64,
}

/// A word for the length, then room for `capacity` items, and then a spare stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub width: Width,
    pub capacity: i64,
    /// How many vectors are searched or moved at a time, with no test of the length. Most lists fit in one such stride.
    pub stride: i64,
}

impl Packed {
    /// The position of the length's lowest bit.
    pub const LENGTH: i64 = 60;

    pub fn lanes(self) -> i64 {
        (Self::LENGTH / self.bits).min(15)
    }

    /// The greatest number that a lane holds.
    pub fn greatest(self) -> i64 {
        (1 << (self.bits - 1)) - 1
    }

    /// A word with 1 in every lane.
    pub fn ones(self) -> i64 {
        (0..self.lanes()).map(|lane| 1 << (lane * self.bits)).sum()
    }

    pub fn word(self, items: &[i64]) -> i64 {
        let lanes = (0..).zip(items).map(|(lane, item)| (item - self.lowest + 1) << (lane * self.bits));
        lanes.fold((items.len() as i64) << Self::LENGTH, |word, lane| word | lane)
    }
}

impl ListLayout {
    /// The most that such a list can hold.
    pub fn extent(self) -> Extent {
        let (longest, lowest, highest) = match self {
            Self::Packed(packed) => (packed.lanes(), packed.lowest, packed.lowest + packed.greatest() - 1),
            Self::Array(Array { width, capacity, .. }) => {
                let highest = i64::MAX >> (64 - 8 * width.bytes());
                (capacity, !highest, highest)
            }
        };
        Extent { longest: longest as usize, lowest, highest }
    }

    pub fn holds(self, extent: Extent) -> bool {
        self.extent().union(extent) == self.extent()
    }

    pub fn bytes(self) -> i64 {
        match self {
            Self::Packed(_) => WORD,
            Self::Array(Array { width, capacity, stride }) => {
                WORD + (capacity * width.bytes() + stride * VECTOR + WORD - 1) / WORD * WORD
            }
        }
    }

    /// The bytes of a list with these items, as far as its last item, in whole words.
    pub fn encode(self, items: &[i64]) -> Vec<u8> {
        match self {
            Self::Packed(packed) => packed.word(items).to_le_bytes().to_vec(),
            Self::Array(Array { width, .. }) => {
                let mut bytes = (items.len() as i64).to_le_bytes().to_vec();
                items.iter().for_each(|item| bytes.extend(&item.to_le_bytes()[..width.bytes() as usize]));
                bytes.resize(bytes.len().next_multiple_of(WORD as usize), 0);
                bytes
            }
        }
    }

    /// `word_at` reads the word at an offset from the list's address.
    pub fn length(self, word_at: impl Fn(i64) -> i64) -> usize {
        match self {
            Self::Packed(_) => (word_at(0) as u64 >> Packed::LENGTH) as usize,
            Self::Array(_) => word_at(0) as usize,
        }
    }

    pub fn item(self, word_at: impl Fn(i64) -> i64, index: i64) -> i64 {
        match self {
            Self::Packed(packed) => (word_at(0) >> (index * packed.bits) & packed.greatest()) + packed.lowest - 1,
            Self::Array(Array { width, .. }) => {
                let unused = 64 - 8 * width.bytes();
                word_at(WORD + index * width.bytes()) << unused >> unused
            }
        }
    }
}
