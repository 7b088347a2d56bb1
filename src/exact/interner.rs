//! An interner for short byte strings, such as serialised positions. Each distinct string is stored once, in one shared
//! buffer, and is numbered in the order of insertion.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Default)]
pub struct Interner {
    bytes: Vec<u8>,
    /// Where each string ends in `bytes`.
    ends: Vec<u32>,
    /// The strings' numbers, hashed by the strings' contents.
    numbers: HashTable<u32>,
}

#[inline]
fn entry<'a>(bytes: &'a [u8], ends: &[u32], number: u32) -> &'a [u8] {
    let start = (number as usize).checked_sub(1).map_or(0, |before| ends[before]);
    &bytes[start as usize..ends[number as usize] as usize]
}

impl Interner {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[u8] {
        entry(&self.bytes, &self.ends, number)
    }

    #[inline]
    pub fn find(&self, key: &[u8]) -> Option<u32> {
        self.numbers.find(FxBuildHasher.hash_one(key), |&number| self.get(number) == key).copied()
    }

    /// Adds `key` if it is new, and returns its number.
    #[inline]
    pub fn add(&mut self, key: &[u8]) -> u32 {
        let Self { bytes, ends, numbers } = self;
        let known = |number: &u32| entry(bytes, ends, *number);
        let slot =
            numbers.entry(FxBuildHasher.hash_one(key), |it| known(it) == key, |it| FxBuildHasher.hash_one(known(it)));
        let number = *slot.or_insert(ends.len() as u32).get();
        if number as usize == ends.len() {
            bytes.extend_from_slice(key);
            ends.push(bytes.len() as u32);
        }
        number
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
        self.numbers.clear();
    }

    /// The memory in use.
    pub fn bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&self.ends[..]) + self.numbers.allocation_size()
    }
}
