//! What a trial reports as it plays, in the compact form that both back ends produce.

/// The word of an [`EventKey`], and a value.
pub type Event = [i64; 2];

/// Says what an event is about, in one word: a cell of a track's table, or one of the [`Notice`]s.
///
/// From the highest bits down, it has the track's index, the row's key and the column's key. Each key has
/// [`Self::BIAS`] added, so that it is never negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EventKey(pub i64);

/// An event that is not the value of a `track` line. Its key is negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Notice {
    /// The value is the `against` of the track with this index.
    Line,
    /// The tactic with this number has decided a choice.
    Fired,
    /// The preference with this index named an illegal option.
    FellBack,
    /// Play has reached the probe with this index.
    Probe,
}

impl EventKey {
    pub const KEY_BITS: i64 = 23;
    pub const BIAS: i64 = 1 << (Self::KEY_BITS - 1);
    /// The greatest magnitude of a row's or a column's key.
    pub const MOST: usize = Self::BIAS as usize - 1;

    #[inline]
    pub fn of_a_cell(track: usize, keys: [i64; 2]) -> Self {
        Self(keys.into_iter().fold(track as i64, |packed, key| (packed << Self::KEY_BITS) + key + Self::BIAS))
    }

    pub fn of_a_notice(notice: Notice, number: usize) -> Self {
        Self(!((number as i64) << 2 | notice as i64))
    }

    /// The track's index, and the keys of the row and the column.
    pub fn cell(self) -> (usize, [i64; 2]) {
        let key = |shift: i64| (self.0 >> shift & (2 * Self::BIAS - 1)) - Self::BIAS;
        ((self.0 >> (2 * Self::KEY_BITS)) as usize, [key(Self::KEY_BITS), key(0)])
    }

    /// The notice and its number, unless this is a cell's key.
    #[inline]
    pub fn notice(self) -> Option<(Notice, usize)> {
        use strum::VariantArray;
        (self.0 < 0).then(|| (Notice::VARIANTS[(!self.0 & 3) as usize], (!self.0 >> 2) as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_gives_back_what_it_was_made_from() {
        let most = EventKey::MOST as i64;
        for cell in [(0, [0, 0]), (65_535, [most, -most]), (7, [-1, 1])] {
            let key = EventKey::of_a_cell(cell.0, cell.1);
            assert_eq!((key.cell(), key.notice()), (cell, None));
        }
        assert_eq!(EventKey::of_a_notice(Notice::Line, 0).notice(), Some((Notice::Line, 0)));
        assert_eq!(EventKey::of_a_notice(Notice::Probe, 900).notice(), Some((Notice::Probe, 900)));
    }
}
