//! Divides a command's work among [`Peers`], which are copies of the program that share no memory.
//!
//! Every peer runs the same command (single program, multiple data). At a costly step each does only its share, and then
//! they all exchange their results. Everything else is repeated by each of them. That is sound because no result depends
//! on timing, so they all come to the same steps in the same order. Without peers, these are ordinary parallel loops.

use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::runner::CaseFault;
use super::{Control, Job, Source, Stopped};
use crate::host::Peers;

impl Control {
    /// Every peer's `own` value, in the order of their ranks. `step` names the place in the program, which must be the
    /// same for all.
    fn all_gather<T: DeserializeOwned>(
        &self,
        peers: &dyn Peers,
        step: &str,
        own: &impl Serialize,
    ) -> Result<Vec<T>, Stopped> {
        // A share that was cut short must never be taken for a whole one.
        self.check_stopped()?;
        let sent = postcard::to_stdvec(&(step, own)).expect("plain data can be serialised");
        let messages = peers.all_gather(&sent).ok_or(Stopped).inspect_err(|_| self.stop())?;
        let read = |message: &Vec<u8>| {
            let (their_step, value) = postcard::take_from_bytes::<&str>(message).expect("a peer names its step");
            assert_eq!(their_step, step, "the peers have come to different steps");
            postcard::from_bytes(value).expect("peers at the same step send the same type")
        };
        Ok(messages.iter().map(read).collect())
    }

    /// Whether something holds for every peer. A choice that depends on one peer's state, such as its cache, must be made
    /// by this, or the peers would part ways.
    pub fn holds_for_all_peers(&self, step: &str, holds: bool) -> Result<bool, Stopped> {
        let Some(peers) = self.peers.as_deref() else { return Ok(holds) };
        Ok(!self.all_gather::<bool>(peers, step, &holds)?.contains(&false))
    }

    /// Calls `fill` on each part with its index, on all threads and peers. After a stop, some parts may be left as they
    /// were.
    pub fn fill_in_parallel<T>(&self, step: &str, parts: &mut [T], fill: impl Fn(usize, &mut T) + Sync)
    where
        T: Serialize + DeserializeOwned + Send,
    {
        let (rank, count) = self.peers.as_deref().map_or((0, 1), |peers| (peers.rank(), peers.count()));
        let own = parts.par_iter_mut().enumerate().skip(rank).step_by(count);
        own.with_max_len(1).for_each(|(index, part)| fill(index, part));

        let Some(peers) = self.peers.as_deref() else { return };
        let own = Vec::from_iter(parts.iter().skip(rank).step_by(count));
        let shares: Vec<Vec<T>> = self.all_gather(peers, step, &own).unwrap_or_default();
        for (other, share) in shares.into_iter().enumerate().filter(|(other, _)| *other != rank) {
            parts.iter_mut().skip(other).step_by(count).zip(share).for_each(|(part, filled)| *part = filled);
        }
    }
}

impl<S: Source> Job<'_, S> {
    /// Has each peer `play` a consecutive share of the trials, and returns what they made of them, in order. If peers are
    /// stopped, nothing is returned.
    pub fn divided<T>(&self, play: impl Fn(&Self) -> Result<T, CaseFault>) -> Result<Vec<T>, CaseFault>
    where
        T: Serialize + DeserializeOwned,
    {
        let Some(peers) = self.control.peers.as_deref() else { return Ok(vec![play(self)?]) };
        let (Range { start, end }, count) = (self.trials.clone(), peers.count() as u64);
        let boundary = |rank: usize| start + (end - start) * rank as u64 / count;
        let share = |rank: usize| Self { trials: boundary(rank)..boundary(rank + 1), ..*self };

        let own = share(peers.rank());
        let Ok(shares) = self.control.all_gather::<Option<T>>(peers, "trials", &play(&own).ok()) else {
            return Ok(Vec::new());
        };
        let by_others = (end - start) - (own.trials.end - own.trials.start);
        self.control.count(by_others * self.cases.len() as u64);
        // A fault is not sent. Each peer finds it for itself, by playing the first share that has one.
        shares.into_iter().enumerate().map(|(rank, played)| played.map_or_else(|| play(&share(rank)), Ok)).collect()
    }
}
