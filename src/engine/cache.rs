//! Shares tables between the cases of an experiment.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The most recently used values, each built once however many threads ask for it.
pub struct Cache<K, V> {
    capacity: usize,
    /// Least recently used first.
    entries: Mutex<Vec<(K, Slot<V>)>>,
}

type Slot<V> = Arc<OnceLock<Arc<V>>>;

impl<K: PartialEq, V> Cache<K, V> {
    pub const fn new(capacity: usize) -> Self {
        Self { capacity, entries: Mutex::new(Vec::new()) }
    }

    /// `key` must hold everything that `build` reads. `build` must not use rayon, as other threads may wait for it.
    pub fn get(&self, key: K, build: impl FnOnce() -> V) -> Arc<V> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let known = entries.iter().rposition(|(known, _)| *known == key);
        let slot = known.map_or_else(Slot::default, |index| entries.remove(index).1);
        if entries.len() == self.capacity {
            entries.remove(0);
        }
        entries.push((key, Arc::clone(&slot)));
        drop(entries);
        Arc::clone(slot.get_or_init(|| Arc::new(build())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_was_used_last() {
        let cache = Cache::new(2);
        let built = [('a', 1), ('b', 2), ('a', 3), ('c', 4), ('a', 5), ('b', 6)].map(|(key, n)| *cache.get(key, || n));
        assert_eq!(built, [1, 2, 1, 4, 1, 6]);
    }
}
