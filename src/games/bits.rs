//! Small sets, such as seats or exits, kept as the bits of a number.

use crate::dice::Dice;

/// The positions of the set bits, from the lowest.
#[inline]
pub fn each(bits: impl Into<u64>) -> impl Iterator<Item = usize> + Clone {
    let mut bits: u64 = bits.into();
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// One of the set bits, drawn evenly.
#[inline(always)]
pub fn one_of(bits: u8, dice: &mut impl Dice) -> Option<usize> {
    /// Each byte's set bits from the lowest, and in the last place how many there are.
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
