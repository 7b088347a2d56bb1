//! Adds up the values of `track` lines within one trial. A trial may have hundreds of events, so this is a hot loop.

use crate::engine::Collector;
use crate::vm::event::{Event, EventKey};

/// A table may have thousands of cells, so their collectors are small.
pub type SmallCollector = Collector<128>;

const CACHE_BITS: u32 = 12;

/// What the current trial has added to one cell of a table.
pub struct Running {
    pub total: i64,
    pub times: i64,
    /// The index of what its figure is divided by.
    pub denominator: usize,
    /// The single values of all trials, for a mean.
    values: Option<Box<SmallCollector>>,
}

#[derive(Default)]
pub struct Trial {
    cells: Vec<Running>,
    /// A direct-mapped cache of keys, with the index of each one's cell. It is empty until there is a cell.
    cache: Vec<(EventKey, usize)>,
    /// The first `touched_count` of these are the cells that the trial has added to. There is room for one more than
    /// all.
    touched: Vec<usize>,
    touched_count: usize,
}

/// A key's place in the cache, by Fibonacci hashing.
#[inline]
fn place_of(key: EventKey) -> usize {
    ((key.0 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - CACHE_BITS)) as usize
}

impl Trial {
    pub fn add_cell(&mut self, denominator: usize, values: Option<Box<SmallCollector>>) {
        self.cells.push(Running { total: 0, times: 0, denominator, values });
        self.touched.resize(self.cells.len() + 1, 0);
        // No event has this key.
        self.cache.resize(1 << CACHE_BITS, (EventKey(i64::MAX), 0));
    }

    /// Adds to the cell with this index, which has this key.
    pub fn add(&mut self, key: EventKey, at: usize, value: i64) {
        self.cache[place_of(key)] = (key, at);
        self.add_known(&[[key.0, value]]);
    }

    /// Adds the events up to the first whose key is not in the cache, and returns how many that is.
    #[inline]
    pub fn add_known(&mut self, events: &[Event]) -> usize {
        let Some(cache) = self.cache.first_chunk::<{ 1 << CACHE_BITS }>() else { return 0 };
        let (cells, touched, mut count) = (&mut self.cells[..], &mut self.touched[..], self.touched_count);
        let unknown = events.iter().position(|&[key, value]| {
            let (known, at) = cache[place_of(EventKey(key))];
            if known != EventKey(key) {
                return true;
            }
            // Whether the trial has been here before is up to its dice, so a branch on that would be mispredicted.
            let cell = &mut cells[at];
            touched[count] = at;
            count += usize::from(cell.times == 0);
            (cell.total, cell.times) = (cell.total.saturating_add(value), cell.times + 1);
            cell.values.iter_mut().for_each(|values| values.add(value));
            false
        });
        self.touched_count = count;
        unknown.unwrap_or(events.len())
    }

    /// The indices of the cells that the trial has added to, and all the cells. The caller must set those back to 0.
    #[inline]
    pub fn finish(&mut self) -> (&[usize], &mut [Running]) {
        (&self.touched[..std::mem::take(&mut self.touched_count)], &mut self.cells)
    }

    pub fn values_of(&self, at: usize) -> Option<&SmallCollector> {
        self.cells[at].values.as_deref()
    }
}
