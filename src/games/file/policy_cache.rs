//! Keeps what has been learnt: in memory for the cases of one command, and in the host's cache from one command to the
//! next. Learning is deterministic, so a hit and a miss give the same result.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;

use super::play::BoundMode;
use crate::agents::{Learnt, Task};
use crate::engine::{Control, Stopped};
use crate::model::Unsolved;

/// A solved game's entry can take up to 100 MB.
const KEPT_IN_MEMORY: usize = 4;

/// The latest cases that were learnt, by their keys, from the oldest.
#[derive(Default)]
pub struct Recent(Mutex<IndexMap<String, Arc<Learnt>>>);

impl Recent {
    fn entries(&self) -> MutexGuard<'_, IndexMap<String, Arc<Learnt>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Peers learn together. So if one of them must learn, they all do.
fn if_all_peers_have<T>(entry: Option<T>, control: &Control) -> Result<Option<T>, Stopped> {
    let all_have_it = control.holds_for_all_peers("the cache", entry.is_some())?;
    Ok(entry.filter(|_| all_have_it))
}

impl BoundMode {
    /// Looks up `key`, which must describe all that `learn` depends on, or else learns and stores the result.
    pub(super) fn cached(
        &self,
        recent: &Recent,
        key: &str,
        replica: u64,
        control: &Control,
        learn: &dyn Fn(Task<'_>) -> Result<Learnt, Stopped>,
    ) -> Result<Arc<Learnt>, Unsolved> {
        let known = recent.entries().get(key).cloned();
        if let Some(learnt) = if_all_peers_have(known, control)? {
            return Ok(learnt);
        }
        let learnt = self.as_a_task(replica, control, |task| {
            let stored =
                control.cache.and_then(|cache| postcard::from_bytes::<Learnt>(&cache.load(key.as_bytes())?).ok());
            let stored = stored.map(|it| it.with_its_solution(task.problem)).transpose()?.flatten();
            if let Some(learnt) = if_all_peers_have(stored, control)? {
                return Ok(learnt);
            }
            let learnt = learn(task)?;
            if let Some((cache, bytes)) = control.cache.zip(postcard::to_stdvec(&learnt).ok()) {
                cache.store(key.as_bytes(), &bytes);
            }
            Ok(learnt)
        })?;
        let (learnt, mut entries) = (Arc::new(learnt), recent.entries());
        entries.insert(key.to_owned(), Arc::clone(&learnt));
        if entries.len() > KEPT_IN_MEMORY {
            entries.shift_remove_index(0);
        }
        Ok(learnt)
    }
}
