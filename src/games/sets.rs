//! Bitsets of small integers, such as seats or exits. `small_set!` declares a type for each kind of set, so that the
//! rules use set operations in place of bit arithmetic.

use crate::dice::Dice;

/// Declares a bitset type, as in `small_set! { pub struct Seats(u8); }`. A `u8` set also gets `draw`.
macro_rules! small_set {
    ($(#[$doc:meta])* $visibility:vis struct $name:ident(u8);) => {
        small_set! { @declare $(#[$doc])* $visibility $name u8 }

        #[allow(dead_code, reason = "not every set is drawn from")]
        impl $name {
            /// A member drawn uniformly at random, or `None` if the set is empty.
            #[inline]
            pub fn draw(self, dice: &mut impl $crate::dice::Dice) -> Option<usize> {
                $crate::games::sets::one_of(self.0, dice)
            }
        }
    };
    ($(#[$doc:meta])* $visibility:vis struct $name:ident($bits:ident);) => {
        small_set! { @declare $(#[$doc])* $visibility $name $bits }
    };
    (@declare $(#[$doc:meta])* $visibility:vis $name:ident $bits:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        $visibility struct $name($bits);

        #[allow(dead_code, reason = "each set uses some of these")]
        impl $name {
            pub const NONE: Self = Self(0);

            #[inline]
            pub fn only(member: usize) -> Self {
                Self(1 << member)
            }

            /// The set of just `member` if `is_in`, and otherwise the empty set.
            #[inline]
            pub fn only_if(is_in: bool, member: usize) -> Self {
                Self($bits::from(is_in) << member)
            }

            /// The set `0..end`.
            #[inline]
            pub fn below(end: usize) -> Self {
                Self((1 << end) - 1)
            }

            #[inline]
            pub fn contains(self, member: usize) -> bool {
                self.0 >> member & 1 == 1
            }

            #[inline]
            pub fn is_empty(self) -> bool {
                self.0 == 0
            }

            #[inline]
            pub fn count(self) -> i32 {
                self.0.count_ones() as i32
            }

            #[inline]
            pub fn insert(&mut self, member: usize) {
                self.0 |= 1 << member;
            }

            #[inline]
            pub fn remove(&mut self, member: usize) {
                self.0 &= !(1 << member);
            }

            #[inline]
            pub fn remove_if(&mut self, leaves: bool, member: usize) {
                *self = self.except(Self::only_if(leaves, member));
            }

            #[inline]
            pub fn set(&mut self, member: usize, is_in: bool) {
                *self = self.without(member).or(Self::only_if(is_in, member));
            }

            #[inline]
            pub fn without(self, member: usize) -> Self {
                self.except(Self::only(member))
            }

            /// The intersection.
            #[inline]
            pub fn and(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }

            /// The union.
            #[inline]
            pub fn or(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }

            /// The difference: the members that are not in `other`.
            #[inline]
            pub fn except(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }

            /// The members that are greater than `member`.
            #[inline]
            pub fn after(self, member: usize) -> Self {
                Self(self.0 & (!1 << member))
            }

            #[inline]
            pub fn first(self) -> Option<usize> {
                self.iter().next()
            }

            /// The lowest member greater than `member`, wrapping round to the lowest of all. The set must not be empty.
            #[inline]
            pub fn next_after(self, member: usize) -> usize {
                let later = self.after(member);
                std::hint::select_unpredictable(later.is_empty(), self.0, later.0).trailing_zeros() as usize
            }

            /// The members in ascending order.
            #[inline]
            pub fn iter(mut self) -> impl Iterator<Item = usize> + Clone {
                std::iter::from_fn(move || {
                    let lowest = (self.0 != 0).then(|| self.0.trailing_zeros() as usize);
                    self.0 &= self.0.wrapping_sub(1);
                    lowest
                })
            }

            /// The raw bits, for the types that pack several sets into one word.
            #[inline]
            pub fn bits(self) -> u64 {
                self.0.into()
            }

            #[inline]
            pub fn from_bits(bits: u64) -> Self {
                Self(bits as $bits)
            }
        }
    };
}
pub(crate) use small_set;

/// The index of a set bit, drawn uniformly at random, or `None` if no bit is set.
#[inline]
pub fn one_of(bits: u8, dice: &mut impl Dice) -> Option<usize> {
    /// A look-up table with a row for each byte: the indices of its set bits in ascending order, and their count at
    /// index 8.
    const POSITIONS: [[u8; 9]; 256] = {
        let (mut table, mut index) = ([[0; 9]; 256], 0);
        while index < 256 * 8 {
            let (row, bit) = (&mut table[index / 8], index % 8);
            if (index / 8) >> bit & 1 == 1 {
                row[row[8] as usize] = bit as u8;
                row[8] += 1;
            }
            index += 1;
        }
        table
    };
    let positions = &POSITIONS[usize::from(bits)];
    (bits != 0).then(|| usize::from(positions[dice.pick(usize::from(positions[8]))]))
}
