//! Divides a command's work among [`Peers`], which are copies of the program that share no memory.
//!
//! Every peer runs the same command (single program, multiple data). At a costly step each does only its share, and then
//! they all exchange their results. Everything else is repeated by each of them. That is sound because no result depends
//! on timing, so they all come to the same steps in the same order. Without peers, these are ordinary parallel loops.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::runner::{CaseFault, Watch};
use super::{Control, Job, Source, Stopped};
use crate::host::Peers;

/// A peer with less than this left to play finishes its share, as dividing it again takes some milliseconds too.
const WORTH_DIVIDING: Duration = Duration::from_millis(15);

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

    /// The least of the peers' `own` values. A choice that depends on one peer's state, such as its cache or its clock,
    /// must be made by this, or the peers would part ways.
    pub fn least_among_peers<T: Ord + Serialize + DeserializeOwned>(&self, step: &str, own: T) -> Result<T, Stopped> {
        let Some(peers) = self.peers.as_deref() else { return Ok(own) };
        Ok(self.all_gather(peers, step, &own)?.into_iter().fold(own, T::min))
    }

    /// Whether something holds for every peer.
    pub fn holds_for_all_peers(&self, step: &str, holds: bool) -> Result<bool, Stopped> {
        self.least_among_peers(step, holds)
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
    /// Has the peers `play` the trials in shares, and returns what they made of each share, in no fixed order. If peers are
    /// stopped, nothing is returned. `play` must pass its second argument on to [`Job::run`].
    ///
    /// The shares are equal at first. Cores differ in speed, so when one peer has finished, those with much left hand
    /// some of it over (work stealing).
    pub fn divided<T>(&self, play: impl Fn(&Self, Watch<'_>) -> Result<T, CaseFault>) -> Result<Vec<T>, CaseFault>
    where
        T: Serialize + DeserializeOwned,
    {
        let play_whole = |trials| play(&Self { trials, ..*self }, &|_| ControlFlow::Continue(()));
        let Some(peers) = self.control.peers.as_deref() else { return Ok(vec![play_whole(self.trials.clone())?]) };
        let (Range { start, end }, count) = (self.trials.clone(), peers.count() as u64);
        let boundary = |rank: u64| start + (end - start) * rank / count;
        let mut shares = Vec::from_iter((0..count).map(|rank| boundary(rank)..boundary(rank + 1)));

        let (mut results, mut faulty) = (Vec::new(), Vec::new());
        while shares.iter().any(|share| !share.is_empty()) {
            let own = Self { trials: shares[peers.rank()].clone(), ..*self }.play_until_awaited(peers, &play).ok();
            let Ok(all) = self.control.all_gather::<Option<(T, u64)>>(peers, "trials", &own) else {
                return Ok(Vec::new());
            };
            for (rank, (share, played)) in shares.iter_mut().zip(all).enumerate() {
                let Some((result, reached)) = played else {
                    faulty.push(std::mem::take(share));
                    continue;
                };
                if rank != peers.rank() {
                    self.control.count((reached - share.start) * self.cases.len() as u64);
                }
                share.start = reached;
                results.push(result);
            }
            refill(&mut shares);
        }
        // A fault is not sent. Each peer finds it for itself, by playing the first share that has one.
        faulty.sort_by_key(|share| share.start);
        results.into_iter().map(Ok).chain(faulty.into_iter().map(play_whole)).collect()
    }

    /// Plays this share, but breaks off if a peer is idle and enough is left to divide again. Returns the result, and the
    /// first trial that is not played.
    fn play_until_awaited<T>(
        &self,
        peers: &dyn Peers,
        play: impl Fn(&Self, Watch<'_>) -> Result<T, CaseFault>,
    ) -> Result<(T, u64), CaseFault> {
        let (Range { start, end }, started) = (self.trials.clone(), self.control.now());
        let is_worth_dividing = |reached: u64| {
            let time_so_far = (self.control.now() - started).as_secs_f64();
            let time_left = time_so_far * (end - reached) as f64 / (reached - start) as f64;
            end - reached > 1 && time_left > WORTH_DIVIDING.as_secs_f64()
        };
        let reached = AtomicU64::new(start);
        let result = play(self, &|batch| {
            reached.fetch_max(batch.trials.end, Relaxed);
            match peers.is_awaited() && is_worth_dividing(batch.trials.end) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })?;
        Ok((result, reached.into_inner()))
    }
}

/// Gives each peer whose share is empty the second half of the largest share.
fn refill(shares: &mut [Range<u64>]) {
    for idle in 0..shares.len() {
        if shares[idle].is_empty()
            && let Some(largest) = shares.iter_mut().max_by_key(|share| share.end - share.start)
        {
            let middle = largest.start.midpoint(largest.end + 1);
            shares[idle] = middle..std::mem::replace(&mut largest.end, middle);
        }
    }
}
